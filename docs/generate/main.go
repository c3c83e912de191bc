// Command generate writes the reference pages from the declarations of steps, sources, functions and keys.
package main

import (
	"fmt"
	"os"
	"path/filepath"
)

//go:generate go run . ..

// pages holds each generated page by its name in docs. Each adds itself from its own file.
var pages = map[string]func() string{}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: generate FOLDER")
		os.Exit(2)
	}
	for name, page := range pages {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), []byte(page()), 0o644); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}
