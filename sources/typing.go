package sources

import (
	"context"
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
)

// Typing is the fields that say how any source's cells are read.
type Typing struct {
	Nulls   spec.Map[[]string] `spec:"any" help:"Words that mean null: a list, or a list for each column pattern"`
	Types   spec.Map[string]   `help:"A type for each column or pattern, where it should not be found from the cells"`
	Decimal string             `choices:".|," help:"The decimal mark; by default found from the cells"`
}

// Plan returns the typed rows of a scan. A column that has a type keeps it unless the recipe states another.
func (t Typing) Plan(sampler infer.Sampler, scan rel.Scan, marks cells.Marks) (rel.Node, error) {
	if given, ok := map[string]cells.Marks{".": cells.PointMark, ",": cells.CommaMark}[t.Decimal]; ok {
		marks = given
	}
	hints := make([]cells.Hint, len(scan.Columns))
	for i, column := range scan.Columns {
		hints[i] = cells.Hint{Known: column.Type.Kind != rel.Unknown, Marks: marks}
	}
	source := &typedSource{Source: scan.Source.(engine.Source), marks: marks, nulls: make([][]string, len(scan.Columns))}
	// A field that names no column is only a warning, since saving pins columns that a later file may lack.
	match := func(field, pattern string) []int {
		positions, err := spec.Columns{spec.Column(pattern)}.In(scan.Columns)
		if err != nil && len(scan.Columns) > 0 {
			source.warnings = append(source.warnings, field+": "+err.Error())
		}
		return positions
	}
	for _, entry := range t.Nulls {
		for _, i := range match("nulls", entry.Key) {
			source.nulls[i] = append(source.nulls[i], entry.Value...)
			hints[i].Known = hints[i].Known && scan.Columns[i].Type.Kind != rel.Text // it may be numbers once those are gone
		}
	}
	for _, entry := range t.Types {
		pin, err := cells.ParsePin(entry.Value)
		if err != nil {
			return nil, err
		}
		for _, i := range match("types", entry.Key) {
			hints[i].Pin, hints[i].Known = pin, hints[i].Known && scan.Columns[i].Type.Kind == pin.Kind
		}
	}
	scan.Source = source
	return infer.Types(sampler, &scan, hints)
}

// typedSource blanks the words that the recipe names as null.
type typedSource struct {
	engine.Source
	marks    cells.Marks
	nulls    [][]string // for each column
	warnings []string
}

// Marks tells infer.SourceMarks what is known of the decimal mark.
func (s *typedSource) Marks() cells.Marks { return s.marks }

func (s *typedSource) Rows(ctx context.Context, pass engine.Pass, uses []rel.Use) (engine.Stream, error) {
	for _, warning := range s.warnings {
		pass.Log.Warnf(0, "%s", warning)
	}
	rows, err := s.Source.Rows(ctx, pass, uses)
	if err != nil || !slices.ContainsFunc(s.nulls, func(words []string) bool { return words != nil }) {
		return rows, err
	}
	type scratch struct {
		batch engine.Batch
		cells [][]engine.Cell
	}
	return engine.Map(rows, func(b *engine.Batch, out *scratch, emit engine.Emit) error {
		out.batch = engine.Batch{Rows: b.Rows, Positions: b.Positions, Columns: append(out.batch.Columns[:0], b.Columns...)}
		out.cells = engine.Resize(out.cells, len(b.Columns))
		for i, words := range s.nulls {
			if words == nil || uses[i] == 0 {
				continue
			}
			out.cells[i] = append(out.cells[i][:0], b.Columns[i].Cells...)
			out.batch.Columns[i].Cells = out.cells[i]
			for row, cell := range out.cells[i] {
				text := cell.In(b.Columns[i].Data)
				if slices.ContainsFunc(words, func(word string) bool { return word == string(text) || word == string(cells.Trim(text)) }) {
					out.cells[i][row] = 0
				}
			}
		}
		return emit(&out.batch)
	}), nil
}
