// Package examples embeds the worked examples that decant demo offers. Their data is made up.
package examples

import "embed"

//go:generate go run ./generate

// Files holds each example's recipe and data.
//
//go:embed *.yaml *.csv *.json *.xlsx
var Files embed.FS
