// Package examples embeds the worked examples that decant demo offers. Their data is made up.
package examples

import "embed"

// Files holds each example's recipe and data.
//
//go:embed *.yaml *.csv *.json
var Files embed.FS
