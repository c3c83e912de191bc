package infer

import (
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

// Typing is the fields that say how any source's cells are read.
type Typing struct {
	Columns []string           `label:"Expected columns" form:"more" help:"The columns to expect, which find the header; one that is new or gone is a warning. With header: false they are the names"`
	Aliases spec.Map[[]string] `label:"Other names" form:"more" help:"For a column, the other names that it may come under"`
	Nulls   spec.Map[[]string] `label:"Words for null" spec:"any" form:"more" help:"Words that mean null: a list, or a list for each column pattern"`
	Types   spec.Map[string]   `label:"Column types" form:"more" help:"A type for each column or pattern, where it should not be found from the cells"`
	Decimal string             `label:"Decimal mark" choices:".|," form:"more" help:"The decimal mark; by default found from the cells"`
}

// Plan returns the typed rows of a scan. A column that has a type keeps it unless the recipe states another.
func (t Typing) Plan(sampler Sampler, scan engine.Scan, marks rel.Marks) (rel.Node, error) {
	if given, ok := map[string]rel.Marks{".": rel.PointMark, ",": rel.CommaMark}[t.Decimal]; ok {
		marks = given
	}
	hints := make([]cells.Hint, len(scan.Columns))
	for i, column := range scan.Columns {
		hints[i] = cells.Hint{Known: column.Type.Kind != rel.Unknown, Marks: marks, Stored: scan.Stored, SimpleIsStored: scan.SimpleIsStored}
	}
	scan.Marks = marks
	scan.Nulls = make([][]string, len(scan.Columns))
	columns, renames := t.Unalias(scan.Columns)
	scan.Columns, scan.Expected = columns, t.Columns
	scan.Notes = slices.Concat(scan.Notes, renames, driftOf(&scan).warnings(scan.Source.String()))
	// A field that names no column is only a warning, since saving pins columns that a later file may lack.
	match := func(field, pattern string) []int {
		if at := scan.Columns.Alike(pattern); at >= 0 {
			scan.Notes = append(scan.Notes, diag.Notef("%s: %s", field, diag.TakenFor(pattern, scan.Columns[at].Name)))
			return []int{at}
		}
		indexes, err := spec.Columns{spec.Column(pattern)}.In(scan.Columns)
		if err != nil && len(scan.Columns) > 0 {
			failure := diag.From(err)
			scan.Notes = append(scan.Notes, diag.Warnf("%s: %s", field, failure.Reason).Hintf("%s", failure.Hint))
		}
		return indexes
	}
	for _, entry := range t.Nulls {
		for _, i := range match("nulls", entry.Key) {
			scan.Nulls[i] = append(scan.Nulls[i], entry.Value...)
			hints[i].Known = hints[i].Known && scan.Columns[i].Type.Kind != rel.Text // it may be numbers once those are gone
		}
	}
	for _, entry := range t.Types {
		pin, err := cells.ParsePin(entry.Value)
		if err != nil {
			return nil, err
		}
		for _, i := range match("types", entry.Key) {
			pin := pin
			if scan.Columns[i].Type.Kind.IsNumber() && pin.Kind.IsNumber() { // the source has spelt these numbers, and no person
				pin.Spelling = rel.Grouped
			}
			hints[i].Pin = pin
			hints[i].Known = hints[i].Known && scan.Columns[i].Type.Kind == pin.Kind
		}
	}
	if earlier, ok := sampler.(Recaller); ok {
		for i, column := range scan.Columns {
			earlier.Recall(column.Name, &hints[i])
		}
	}
	return Types(sampler, &scan, hints)
}

// Pin returns a source's fields with the types stated that were found from its cells and that the outcome depends on.
func Pin(fields *spec.Value, source *rel.Typed, uses []rel.Use) *spec.Value {
	types := fields.Get("types")
	for i, use := range uses {
		column := source.Columns[i]
		open := column.Type.Spelling == rel.Unclear || column.Type.Spelling.MisleadsAsText() // a pin would answer for the user
		if !use.Typed() || !source.Found[i] || column.Type.Kind == rel.Unknown || open {
			continue
		}
		types = types.With(spec.Plain(column.Name), spec.Scalar(cells.PinName(pinned(source, i))))
	}
	return fields.With("types", types)
}

// pinned returns the type to state for a column. It has the decimal mark if another file could leave that open to doubt.
func pinned(source *rel.Typed, column int) rel.Type {
	t := source.Columns[column].Type
	scan := scanOf(source)
	if !t.Kind.IsNumber() || scan == nil {
		return t
	}
	showsPoint := t.Spelling == rel.Grouped || t.Spelling == rel.Plain && t.Kind != rel.Integer
	switch {
	case scan.Marks == rel.PointMark || scan.Marks == rel.CommaMark:
		return rel.Of(t.Kind)
	case t.Spelling == rel.DecimalComma:
		return t
	case slices.Contains(source.Presumed, column), showsPoint && (scan.Marks == rel.OpenMark || scan.Marks == rel.MixedMarks):
		return rel.Type{Kind: t.Kind, Spelling: rel.Grouped}
	}
	return rel.Of(t.Kind)
}
