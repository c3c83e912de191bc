// Package lines reads text that is no table, such as a log, as one column of its lines.
package lines

import (
	"bytes"
	"context"

	"decant/engine"
	"decant/engine/rel"
	"decant/internal/lazy"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/formats/decode"
)

// Format is any text. Each line is a row, also an empty one.
var Format = &formats.Format{Name: "lines", Title: "lines of text", NewReader: func() formats.Reader { return &reader{} }}

// logLine matches a line in which words follow a time of day before any delimiter does.
var logLine = lazy.Regexp(`^(?:<\d+>)?[^,;\t|"{<=]{0,100}?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d)?` +
	`(?:\]:? +\S|:? +[^\s,;|]+ +[^\s\d,;|]| +[A-Z]{4,}\b)|^\[(?i:debug|info|notice|warn|warning|error|fatal)\] |^(?:DEBUG|INFO|WARNING|ERROR|CRITICAL):[\w.]+:`)

// IsLog reports whether a text starts as a log does, whatever else its lines may look like.
func IsLog(start []byte) bool {
	const enough = 300
	first, _, _ := bytes.Cut(bytes.TrimSpace(start), []byte{'\n'})
	return logLine().Match(first[:min(len(first), enough)])
}

type reader struct{}

// Open implements formats.Reader.
func (*reader) Open(_ context.Context, file content.Content, origin engine.Origin) (*formats.Table, error) {
	rows := func(_ context.Context, file content.Content, pass engine.Pass, _ []rel.Use) (engine.Stream, error) {
		return pass.Bound(stream(file, origin)), nil
	}
	_, _, err := decode.Start(file, origin)
	return &formats.Table{Columns: rel.Untyped([]string{"line"}), Rows: rows}, err
}

// Follow implements formats.Follower.
func (*reader) Follow(formats.Beginning) (*formats.Growth, error) {
	return &formats.Growth{Whole: decode.LinesEnd}, nil
}

func stream(file content.Content, origin engine.Origin) engine.Stream {
	var spare engine.FreeList[engine.Batch]
	return decode.Stream(file, origin, func(data []byte, first engine.Position) engine.Morsel {
		return func(emit engine.Emit) error {
			b := spare.Get()
			defer spare.Put(b)
			b.Columns = engine.Resize(b.Columns, 1)
			cells, positions := b.Columns[0].Cells[:0], b.Positions[:0]
			for at, line := range decode.Lines(data) {
				cells = append(cells, engine.NewCell(at, len(line), engine.Bare))
				positions = append(positions, first+engine.Position(len(positions)))
			}
			b.Rows, b.Columns[0], b.Positions = len(cells), engine.Vector{Data: data, Cells: cells}, positions
			if b.Rows == 0 {
				return nil
			}
			return emit(b)
		}
	})
}
