package engine

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"decant/engine/diag"
	"decant/engine/rel"
)

// Source gives the rows of a file, a table or a service.
type Source interface {
	// String names the source for people. It holds no password.
	fmt.Stringer
	// Rows returns the rows for one pass. It may leave out the columns that have no use.
	Rows(ctx context.Context, pass Pass, uses []rel.Use) (Stream, error)
}

// Scan is the leaf of a plan: the rel.Node that reads a source.
type Scan struct {
	Source  Source
	Columns rel.Schema
	// Provisional means that the columns were found in the first rows only.
	Provisional bool
	// Keyless means that the columns are the keys of JSON records, and no record had any.
	Keyless bool
	// Ragged means that the columns are the keys that the records happen to have, and Stated that the recipe itself names them.
	Ragged, Stated bool
	// Added names the columns that the recipe adds to the source's own, and Expected those that it says the source has.
	Added, Expected []string
	// Parts holds the columns of each file or sheet.
	Parts []rel.Schema
	// Marks is what is known of the decimal mark in the source's numbers.
	Marks rel.Marks
	// Stored means that the source holds numbers as numbers, as a database does.
	Stored bool
	// SimpleIsStored means that it does so for the cells that are Simple, as a workbook does.
	SimpleIsStored bool
	// Nulls holds, for each column, the words that the recipe names as null. It may be nil.
	Nulls [][]string
	// Declare asks a database what it declares of the columns. It is nil for any other source.
	Declare func(context.Context) (rel.Declaration, error)
	// Notes holds what planning found about the source, which each pass tells.
	Notes []diag.Note
	// Request is what a Selective source is asked for.
	Request Request
	// Filter is the test by which a Filterable source was told to leave rows out, as explain shows it.
	Filter string
}

// Schema implements rel.Node.
func (s *Scan) Schema() rel.Schema { return s.Columns }

// Inputs implements rel.Node.
func (*Scan) Inputs() []rel.Node { return nil }

// Needs implements rel.Node.
func (*Scan) Needs([]rel.Use) [][]rel.Use { return nil }

func (s *Scan) String() string { return "read " + s.Source.String() }

// HasNullWords reports whether the recipe names words for null in any column.
func (s *Scan) HasNullWords() bool {
	return slices.ContainsFunc(s.Nulls, func(words []string) bool { return words != nil })
}

// Rows reads the source in this process, and makes null the words in Nulls.
func (s *Scan) Rows(ctx context.Context, pass Pass, uses []rel.Use) (Stream, error) {
	for _, note := range s.Notes {
		pass.Log.Add(0, note)
	}
	rows, err := s.read(ctx, pass, uses)
	if err != nil || !s.HasNullWords() {
		return rows, err
	}
	type scratch struct {
		batch Batch
		cells [][]Cell
	}
	return Map(rows, func(b *Batch, out *scratch, emit Emit) error {
		out.batch = Batch{Rows: b.Rows, Positions: b.Positions, Columns: append(out.batch.Columns[:0], b.Columns...)}
		out.cells = Resize(out.cells, len(b.Columns))
		for i, words := range s.Nulls {
			if words != nil && uses[i] != 0 {
				out.cells[i] = appendWithout(out.cells[i][:0], b.Columns[i], words)
				out.batch.Columns[i].Cells = out.cells[i]
			}
		}
		return emit(&out.batch)
	}), nil
}

func (s *Scan) read(ctx context.Context, pass Pass, uses []rel.Use) (Stream, error) {
	if source, ok := s.Source.(Selective); ok {
		return source.Select(ctx, pass, uses, s.Request)
	}
	return s.Source.Rows(ctx, pass, uses)
}

// appendWithout appends a column's cells, with null for each that is one of words, with or without blanks around it.
func appendWithout(out []Cell, column Vector, words []string) []Cell {
	for _, cell := range column.Cells {
		text := cell.In(column.Data)
		trimmed := bytes.TrimSpace(text)
		if slices.ContainsFunc(words, func(word string) bool { return word == string(text) || word == string(trimmed) }) {
			cell = 0
		}
		out = append(out, cell)
	}
	return out
}

// Keyless reports whether a plan may lack columns only because no JSON record was there to name them.
func Keyless(root rel.Node) bool {
	switch node := root.(type) {
	case *Scan:
		return node.Keyless
	case *rel.Extract:
		if len(node.Columns) == len(node.Keep) {
			return true
		}
	}
	inputs := root.Inputs()
	return len(inputs) > 0 && !slices.ContainsFunc(inputs, func(input rel.Node) bool { return !Keyless(input) })
}
