package file

import (
	"context"
	"slices"
	"sync"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/formats"
)

// part is a document, or one of its sheets, whose columns are known.
type part struct {
	document
	columns  rel.Schema
	rows     formats.Rows
	filtered func(engine.Condition) (formats.Rows, engine.Filtering)
	spare    []int
	rejects  bool
	keyed    *formats.Keyed
	// book is nil unless it is a sheet.
	book  *formats.Book
	sheet string
}

// sequence is the rows of some documents in turn, lined up by column name. It is an engine.Source.
type sequence struct {
	name    string
	parts   []part
	columns rel.Schema
	indexes map[string]int // of the columns, by name
	// labels gives the text of each of the last columns, which tell where a row is from.
	labels []func(*part) string
	// rejects says that parts reject rows, so one has to end before the next starts.
	rejects bool
}

// headParts is the most documents that a look at the first rows opens.
const headParts = 16

// scanOf returns the scan of parts. Its columns come in order of first appearance, and then those that tell each row's file and sheet.
func scanOf(name string, parts []part, fileColumn string) (engine.Scan, error) {
	q := &sequence{name: name, parts: parts, indexes: map[string]int{}}
	q.rejects = slices.ContainsFunc(parts, func(p part) bool { return p.rejects })
	untyped := map[string]bool{} // the columns that have no type in some part, so their cells have to tell it
	var schemas []rel.Schema
	for _, part := range parts {
		schemas = append(schemas, part.columns)
		for _, column := range part.columns {
			at, known := q.indexes[column.Name]
			if !known {
				at = len(q.columns)
				q.indexes[column.Name] = at
				q.columns = append(q.columns, column)
			}
			untyped[column.Name] = untyped[column.Name] || column.Type.Kind == rel.Unknown
			q.columns[at].Type = rel.Unify(q.columns[at].Type, column.Type)
			if untyped[column.Name] {
				q.columns[at].Type = rel.Type{}
			}
		}
	}
	if len(q.columns) > rel.MaxColumns {
		return engine.Scan{}, diag.Place{Name: name}.Errorf("%s are more than the limit of %s",
			diag.Count(len(q.columns), "column"), diag.Number(rel.MaxColumns))
	}
	if err := q.label("file_column", fileColumn, func(p *part) string { return p.short }); err != nil {
		return engine.Scan{}, err
	}
	if at := slices.IndexFunc(parts, func(p part) bool { return p.book != nil }); at >= 0 {
		if err := q.label("sheet_column", parts[at].book.Column, func(p *part) string { return p.sheet }); err != nil {
			return engine.Scan{}, err
		}
	}
	return engine.Scan{Source: q, Columns: q.columns, Added: q.columns[len(q.indexes):].Names(), Parts: schemas}, nil
}

// label adds the column that a field names, if it names one.
func (q *sequence) label(field, name string, text func(*part) string) error {
	if name == "" {
		return nil
	}
	if slices.Contains(q.columns.Names(), name) {
		return diag.About(name, "%s: %s has a column %q already", field, q.name, name)
	}
	q.columns = append(q.columns, rel.Column{Name: name, Type: rel.Of(rel.Text)})
	q.labels = append(q.labels, text)
	return nil
}

func (q *sequence) String() string { return q.name }

func (q *sequence) Rows(ctx context.Context, pass engine.Pass, uses []rel.Use) (engine.Stream, error) {
	files := &opener{retain: pass.Retain}
	if len(q.parts) == 1 {
		defer files.close()
		return q.partRows(ctx, &q.parts[0], files, pass, uses)
	}
	var ended chan struct{} // closed once the part before has ended
	return engine.Concat(len(q.parts), func(i int) (engine.Stream, error) {
		if pass.Head && i > 0 && (i >= headParts || pass.Log.Partial()) {
			pass.Log.MarkPartial()
			return engine.Morsels(), nil
		}
		if q.rejects && ended != nil {
			<-ended
		}
		rows, err := q.partRows(ctx, &q.parts[i], files, pass, uses)
		ending := make(chan struct{})
		ended = ending
		return rows.AfterClose(func() { close(ending) }).CloseOnce(), err
	}).AfterClose(files.close), nil
}

// Filtered implements engine.Filterable.
func (q *sequence) Filtered(c engine.Condition) (source engine.Source, how engine.Filtering) {
	narrow, exactParts := *q, 0
	narrow.parts = slices.Clone(q.parts)
	for i, p := range q.parts {
		if p.filtered == nil {
			continue
		}
		own, ok := c.Renumbered(func(column int) int { return slices.Index(p.columns.Names(), q.columns[column].Name) })
		if !ok {
			continue
		}
		if rows, part := p.filtered(own); rows != nil {
			narrow.parts[i].rows, source, how.Test = rows, &narrow, part.Test
			if part.Exact {
				exactParts++
			}
		}
	}
	how.Exact = exactParts == len(q.parts)
	return source, how
}

func (q *sequence) partRows(ctx context.Context, p *part, files *opener, pass engine.Pass, uses []rel.Use) (engine.Stream, error) {
	from := slices.Repeat([]int{-1}, len(q.indexes))
	ownUses := make([]rel.Use, len(p.columns))
	for i, column := range p.columns {
		at := q.indexes[column.Name]
		from[at] = i
		ownUses[i] = uses[at]
	}
	q.noteMissing(p, from, pass.Log)
	c, letGo, err := files.open(ctx, p)
	if err != nil {
		return engine.Stream{}, err
	}
	pass.Retain = false // the source keeps the stored bytes, so what this pass unpacks can be forgotten
	rows, err := p.rows(ctx, c, pass, ownUses)
	if err != nil {
		defer letGo()
		return rows, p.orChanged(err)
	}
	rows = p.verified(rows).AfterClose(sync.OnceFunc(letGo))
	if len(p.columns) != len(from) || !slices.IsSorted(from) {
		rows = lineUp(rows, from)
	}
	if len(q.labels) == 0 {
		return rows, nil
	}
	labels := make([]string, len(q.labels))
	for i, text := range q.labels {
		labels[i] = text(p)
	}
	return withConstants(rows, labels), nil
}

func (q *sequence) noteMissing(p *part, from []int, log *engine.Log) {
	noun := "file"
	if p.book != nil {
		noun = "sheet"
	}
	if len(p.columns) == 0 && len(q.parts) > 1 && p.format.Syntax == "" {
		log.Add(p.origin.Start, diag.Countf(1, "empty "+noun, "skipped %s"))
		return
	}
	for at, own := range from {
		if own < 0 {
			name := diag.Quote(q.columns[at].Name)
			log.Add(p.origin.Start, diag.Countf(1, noun, "%s had no column %s, so it is null there", name).AsWarning())
		}
	}
}

// lineUp gives a part's rows the sequence's columns. from has the part's index for each, or -1.
func lineUp(rows engine.Stream, from []int) engine.Stream {
	type scratch struct {
		batch engine.Batch
		nulls []engine.Cell
	}
	return engine.Map(rows, func(b *engine.Batch, s *scratch, emit engine.Emit) error {
		s.batch = engine.Batch{Rows: b.Rows, Positions: b.Positions, Columns: s.batch.Columns[:0]}
		s.nulls = engine.Resize(s.nulls, b.Rows)
		for _, own := range from {
			column := engine.Vector{Cells: s.nulls}
			if own >= 0 {
				column = b.Columns[own]
			}
			s.batch.Columns = append(s.batch.Columns, column)
		}
		return emit(&s.batch)
	})
}

// withConstants adds a column for each value, which every row has. An empty value is null.
func withConstants(rows engine.Stream, values []string) engine.Stream {
	type scratch struct {
		batch   engine.Batch
		columns []engine.Vector
	}
	return engine.Map(rows, func(b *engine.Batch, s *scratch, emit engine.Emit) error {
		s.batch = engine.Batch{Rows: b.Rows, Positions: b.Positions, Columns: append(s.batch.Columns[:0], b.Columns...)}
		s.columns = engine.Resize(s.columns, len(values))
		for i, value := range values {
			column := &s.columns[i]
			if len(column.Cells) < b.Rows {
				var cell engine.Cell
				if value != "" {
					cell = engine.NewCell(0, len(value), engine.Bare)
				}
				*column = engine.Vector{Data: []byte(value), Cells: slices.Repeat([]engine.Cell{cell}, b.Rows)}
			}
			s.batch.Columns = append(s.batch.Columns, engine.Vector{Data: column.Data, Cells: column.Cells[:b.Rows]})
		}
		return emit(&s.batch)
	})
}
