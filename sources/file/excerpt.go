package file

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"decant/engine"
	"decant/sources/content"
	"decant/sources/layout"
)

// excerpt keeps the lines that a survey shows.
type excerpt struct {
	around   layout.Lines
	headOnly bool
	// kept holds the lines at the start and around the fault, and tail the latest of those after them.
	kept, tail []Line
}

// errEnough ends the reading of an excerpt that needs no more lines.
var errEnough = errors.New("the start has been read")

// shownBytes bounds what is kept of one line.
const shownBytes = 4096

func around(fault int) layout.Lines {
	const reach = 100
	return layout.Lines{First: fault - reach, Last: fault + reach}
}

func (e *excerpt) add(line Line) error {
	switch {
	case line.Number > layout.TracedLines && e.headOnly:
		return errEnough
	case line.Number <= layout.TracedLines || e.around.Has(line.Number):
		e.kept, e.tail = append(e.kept, line), e.tail[:0]
	case len(e.tail) == 2*layout.TracedLines:
		e.tail = append(slices.Delete(e.tail, 0, layout.TracedLines), line)
	default:
		e.tail = append(e.tail, line)
	}
	return nil
}

func (e *excerpt) all() []Line {
	return slices.Concat(e.kept, e.tail[max(len(e.tail)-layout.TracedLines, 0):])
}

func (e *excerpt) addRows(rows *engine.Batch) error {
	for row := range rows.Rows {
		line := Line{Number: int(rows.Positions[row].Line())}
		reach := len(rows.Columns)
		for reach > 0 && rows.Columns[reach-1].Cells[row].Size() == 0 {
			reach--
		}
		for _, column := range rows.Columns[:reach] {
			const cellBytes = 128
			text := column.Bytes(row)
			line.Cells = append(line.Cells, string(text[:min(len(text), cellBytes)]))
		}
		if err := e.add(line); err != nil {
			return err
		}
	}
	return nil
}

// addText counts lines as the readers do: each ends in LF, CRLF or CR.
func (e *excerpt) addText(ctx context.Context, text content.Content) error {
	scanner := bufio.NewScanner(io.NewSectionReader(text, 0, 1<<62))
	scanner.Buffer(make([]byte, 256<<10), engine.MaxCellBytes)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end := bytes.IndexAny(data, "\r\n")
		switch {
		case end < 0 && atEOF && len(data) > 0:
			return len(data), data, nil
		case end < 0 || data[end] == '\r' && end+1 == len(data) && !atEOF:
			return 0, nil, ctx.Err()
		case bytes.HasPrefix(data[end:], []byte("\r\n")):
			return end + 2, data[:end], nil
		}
		return end + 1, data[:end], nil
	})
	for number := 1; scanner.Scan(); number++ {
		line := scanner.Bytes()
		if err := e.add(Line{Number: number, Text: string(line[:min(len(line), shownBytes)])}); err != nil {
			return err
		}
	}
	return scanner.Err()
}
