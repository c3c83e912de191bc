package database

import (
	"context"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/database/driver"
)

// firstMorselRows keeps the first morsels small, so that a preview does not wait for a slow query.
const firstMorselRows = 1024

// stream hands the connection over to the stream of a result's rows.
func (c *conn) stream(origin engine.Origin, result *driver.Result) engine.Stream {
	ended := make(chan struct{})
	produced := engine.Produce(c.ctx, func(_ context.Context, send func(engine.Morsel) error) error {
		defer close(ended)
		defer c.Close() // at once, so that an open workbench holds no lock
		position := origin.Start
		row := make([]engine.Cell, len(result.Columns))
		for morsels := 0; ; morsels++ {
			out := engine.NewBuilder(len(row))
			var err error
			for !out.Full() && (morsels > 1 || out.Rows() < firstMorselRows) {
				err = result.Next(out, row)
				if err != nil {
					break
				}
				position++
				out.AddRow(row, position)
			}
			if err != nil && !errors.Is(err, io.EOF) {
				return c.explain(diag.Errorf("reading %s broke off after row %s: %w", origin.Name, diag.Number(position.Line()), err))
			}
			if out.Rows() == 0 {
				return nil
			}
			if failure := send(morsel(out, result.Columns, origin)); failure != nil {
				c.stop()
				return failure
			}
			if err != nil {
				return nil
			}
		}
	})
	stream := produced
	stream.OnClose = func() {
		select {
		case <-ended:
		default:
			c.stop()
		}
		produced.Close()
	}
	return stream.CloseOnce()
}

// morsel finishes the cells on whichever core runs it, so that the connection can go on reading.
func morsel(out *engine.Builder, columns []driver.Column, origin engine.Origin) engine.Morsel {
	return func(emit engine.Emit) error {
		for i, vector := range out.Batch().Columns {
			if err := finish(columns[i], out, vector.Cells, origin); err != nil {
				return err
			}
		}
		return out.Morsel()(emit)
	}
}

// finish formats a column's cells, checks that text is UTF-8, and marks the cells that are engine.Simple.
func finish(column driver.Column, out *engine.Builder, cells []engine.Cell, origin engine.Origin) error {
	if column.Format == nil && column.Simple() && !column.Type.HasInvalid {
		return nil
	}
	for row, cell := range cells {
		switch {
		case cell.IsNull():
		case column.Format != nil:
			start := len(out.Data)
			out.Data = column.Format(out.Data, cell.In(out.Data))
			cells[row] = engine.NewCell(start, len(out.Data)-start, engine.Bare|engine.Simple)
		case !cell.IsSimple():
			text := cell.In(out.Data)
			if !utf8.Valid(text) {
				return origin.Place(out.Batch().Position(row)).Errorf("%s in column %q is not UTF-8", diag.Quote(text), column.Name)
			}
			if len(text) > 0 && !slices.ContainsFunc(text, needsQuotes) {
				cells[row] |= engine.Cell(engine.Simple)
			}
		}
	}
	return nil
}

func needsQuotes(c byte) bool { return c <= ',' && (c == ',' || c == '"' || c == '\n' || c == '\r') }
