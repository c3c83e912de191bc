package layout

import (
	"context"
	"strconv"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/content"
	"decant/sources/formats"
)

// Fields is the options of every format whose table lies in a grid of cells.
type Fields struct {
	Header    string `help:"The line that names the columns, or false if none does; by default the first below any titles"`
	OnBadRow  string `choices:"fail|reject" help:"Whether a row with too many cells or a stray quote stops the run, as by default, or is left out"`
	BlankRows string `choices:"skip|keep" help:"Whether a row of empty cells is skipped or is a row of nulls; by default skipped, unless the file is laid out as decant writes one"`
}

// Check implements formats.Checker.
func (f Fields) Check() error {
	_, err := f.Options()
	return err
}

// Options returns what the fields say.
func (f Fields) Options() (Options, error) {
	header, err := parseHeader(f.Header)
	return Options{
		Header: header, KeepBlank: f.BlankRows == "keep", SkipBlank: f.BlankRows == "skip", Reject: f.OnBadRow == "reject",
	}, err
}

func parseHeader(text string) (int, error) {
	switch strings.ToLower(text) {
	case "":
		return 0, nil
	case "true":
		return 1, nil
	case "false":
		return NoHeader, nil
	}
	line, err := strconv.Atoi(text)
	if err != nil || line < 1 {
		return 0, diag.About(text, "header is a line's number or false, not %q", text)
	}
	return line, nil
}

// Complete fills in the table of a file whose columns' names were found on the given line.
func (f Fields) Complete(
	table *formats.Table, names []string, header int, rows func(content.Content, *engine.Log) (engine.Stream, error),
) {
	if f.Header == "" && header > 1 {
		table.Detect("header", strconv.Itoa(header))
	}
	table.Columns = rel.Untyped(names)
	table.Rejects = f.OnBadRow == "reject"
	table.Rows = func(_ context.Context, file content.Content, pass engine.Pass, _ []rel.Use) (engine.Stream, error) {
		all, err := rows(file, pass.Log)
		if err != nil {
			return all, err
		}
		return pass.Bound(all), nil
	}
}
