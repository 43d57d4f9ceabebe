// Package templates holds the files that are built into the program.
package templates

import "embed"

// Files holds every template, by its file name.
//
//go:embed *.tmpl
var Files embed.FS

// Stylesheet is the look of every HTML page.
//
//go:embed page.css
var Stylesheet string
