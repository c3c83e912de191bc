package file

import (
	"context"
	"errors"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/formats"
)

// part is a document whose columns are known.
type part struct {
	document
	columns rel.Schema
	rows    formats.Rows
	spare   []int
	rejects bool
	keyed   *formats.Keyed
}

// sequence is the rows of some documents in turn, lined up by column name. It is an engine.Source.
type sequence struct {
	name       string
	parts      []part
	columns    rel.Schema
	indexes    map[string]int // of the columns, by name
	fileColumn bool           // the last column tells each row's file
	// rejects says that parts reject rows, so one has to end before the next starts.
	rejects bool
}

// headParts is the most documents that a look at the first rows opens.
const headParts = 16

// scanOf returns the scan of parts. Its columns come in order of first appearance, and then fileColumn if that is set.
func scanOf(name string, parts []part, fileColumn string) (engine.Scan, error) {
	q := &sequence{name: name, parts: parts, indexes: map[string]int{}, fileColumn: fileColumn != ""}
	q.rejects = slices.ContainsFunc(parts, func(p part) bool { return p.rejects })
	untyped := map[string]bool{} // the columns that have no type in some part, so their cells have to tell it
	for _, part := range parts {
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
	if _, taken := q.indexes[fileColumn]; taken && q.fileColumn {
		return engine.Scan{}, diag.About(fileColumn, "file_column: %s has a column %q already", name, fileColumn)
	}
	if q.fileColumn {
		q.columns = append(q.columns, rel.Column{Name: fileColumn, Type: rel.Of(rel.Text)})
	}
	return engine.Scan{Source: q, Columns: q.columns, Added: q.columns[len(q.indexes):].Names()}, nil
}

func (q *sequence) String() string { return q.name }

func (q *sequence) Rows(ctx context.Context, pass engine.Pass, uses []rel.Use) (engine.Stream, error) {
	if len(q.parts) == 1 {
		return q.partRows(ctx, &q.parts[0], pass, uses)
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
		rows, err := q.partRows(ctx, &q.parts[i], pass, uses)
		ending := make(chan struct{})
		ended = ending
		return rows.AfterClose(func() { close(ending) }).CloseOnce(), err
	}), nil
}

func (q *sequence) partRows(ctx context.Context, p *part, pass engine.Pass, uses []rel.Use) (engine.Stream, error) {
	from := slices.Repeat([]int{-1}, len(q.indexes))
	ownUses := make([]rel.Use, len(p.columns))
	for i, column := range p.columns {
		at := q.indexes[column.Name]
		from[at] = i
		ownUses[i] = uses[at]
	}
	q.noteMissing(p, from, pass.Log)
	c, err := p.open(ctx, pass.Retain)
	if err != nil {
		return engine.Stream{}, err
	}
	pass.Retain = false // the source keeps the stored bytes, so what this pass unpacks can be forgotten
	rows, err := p.rows(ctx, c, pass, ownUses)
	if err != nil {
		return rows, errors.Join(p.orChanged(err), c.Close())
	}
	rows = p.verified(rows).AfterClose(func() { _ = c.Close() }) // it was only read
	if !q.fileColumn && len(p.columns) == len(from) && slices.IsSorted(from) {
		return rows, nil
	}
	return q.lineUp(rows, from, []byte(p.short)), nil
}

func (q *sequence) noteMissing(p *part, from []int, log *engine.Log) {
	if len(p.columns) == 0 && len(q.parts) > 1 && p.format.Syntax == "" {
		log.Add(p.origin.Start, diag.Countf(1, "empty file", "skipped %s"))
		return
	}
	for at, own := range from {
		if own < 0 {
			name := diag.Quote(q.columns[at].Name)
			log.Add(p.origin.Start, diag.Countf(1, "file", "%s had no column %s, so it is null there", name).AsWarning())
		}
	}
}

// lineUp gives a part's rows the sequence's columns. from has the part's index for each, or -1.
func (q *sequence) lineUp(rows engine.Stream, from []int, file []byte) engine.Stream {
	type scratch struct {
		batch        engine.Batch
		nulls, files []engine.Cell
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
		if q.fileColumn {
			for len(s.files) < b.Rows {
				s.files = append(s.files, engine.NewCell(0, len(file), engine.Bare))
			}
			s.batch.Columns = append(s.batch.Columns, engine.Vector{Data: file, Cells: s.files[:b.Rows]})
		}
		return emit(&s.batch)
	})
}
