package database

import (
	"context"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"

	"decant/engine"
	"decant/engine/rel"
)

// query uses the driver directly: database/sql would lock and convert once more for each cell.
func (c *Conn) query(ctx context.Context, sql string, args ...any) (driver.Rows, error) {
	if len(args) == 0 {
		return c.conn.(driver.QueryerContext).QueryContext(ctx, sql, nil)
	}
	statement, err := c.conn.(driver.ConnPrepareContext).PrepareContext(ctx, sql) // it goes with the connection
	if err != nil {
		return nil, err
	}
	values := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		values[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	return statement.(driver.StmtQueryContext).QueryContext(ctx, values)
}

// strings returns the one column of a small query.
func (c *Conn) strings(ctx context.Context, sql string, args ...any) (texts []string, err error) {
	rows, err := c.query(ctx, sql, args...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.address, err)
	}
	row := make([]driver.Value, 1)
	for err = rows.Next(row); err == nil; err = rows.Next(row) {
		texts = append(texts, fmt.Sprintf("%s", row[0]))
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return texts, errors.Join(err, rows.Close())
}

// Read starts a query and streams its rows, whose places are counted under name.
// Closing the stream closes the connection.
func (c *Conn) Read(ctx context.Context, name, sql string, args ...any) (rel.Schema, engine.Stream, error) {
	ctx, cancel := context.WithCancel(ctx)
	rows, err := c.query(ctx, sql, args...)
	if err != nil {
		cancel()
		return nil, engine.Stream{}, fmt.Errorf("%s: %w", c.address, err)
	}
	schema, binary := rel.Untyped(rel.FreeNames(rows.Columns())), make([]bool, len(rows.Columns()))
	for i := range schema {
		schema[i].Type, binary[i] = columnType(rows, i)
	}
	stream := engine.Produce(ctx, func(_ context.Context, send func(engine.Piece) error) error {
		values, row := make([]driver.Value, len(schema)), make([]engine.Cell, len(schema))
		out, place := engine.NewBuilder(len(schema)), engine.Origin(name)
		for {
			if err := rows.Next(values); errors.Is(err, io.EOF) {
				return send(out.Piece())
			} else if err != nil {
				return fmt.Errorf("%s: reading %s broke off after row %d: %w", c.address, name, place.Line(), err)
			} else if out.Full() {
				if err := send(out.Piece()); err != nil {
					return err
				}
				out = engine.NewBuilder(len(schema))
			}
			for i, value := range values {
				row[i] = addCell(out, value, schema[i].Type.Kind, binary[i])
			}
			place++
			out.AddRow(row, place)
		}
	})
	produced := stream
	stream.Close = func() {
		cancel() // closing the rows instead would read them all
		produced.Release()
		c.Close()
	}
	return schema, stream, nil
}

func addCell(out *engine.Builder, value driver.Value, kind rel.Kind, binary bool) engine.Cell {
	start := len(out.Data)
	switch value := value.(type) {
	case nil:
		return 0
	case int64:
		out.Data = strconv.AppendInt(out.Data, value, 10)
	case uint64:
		out.Data = strconv.AppendUint(out.Data, value, 10)
	case float32:
		out.Data = strconv.AppendFloat(out.Data, float64(value), 'f', -1, 32)
	case float64:
		out.Data = strconv.AppendFloat(out.Data, value, 'f', -1, 64)
	case []byte:
		switch {
		case !binary:
			return out.Add(value, engine.Bare)
		case kind == rel.Integer:
			var bits uint64
			for _, b := range value {
				bits = bits<<8 | uint64(b)
			}
			out.Data = strconv.AppendUint(out.Data, bits, 10)
		default:
			out.Data = hex.AppendEncode(append(out.Data, `\x`...), value)
		}
	default:
		return out.AddString(fmt.Sprint(value), engine.Bare)
	}
	return engine.NewCell(start, len(out.Data)-start, engine.Bare|engine.Simple)
}
