package parquet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/rel"
	"decant/sources/formats/encode"
)

// The size of a row group, which DuckDB holds in memory: its own default, but fewer rows when they are large.
const groupRows, groupBytes = 122_880, 64 << 20

// write writes rows as Parquet.
func write(ctx context.Context, w io.Writer, schema rel.Schema, rows engine.Stream, pass engine.Pass) error {
	if err := checkNames(schema); err != nil {
		return err
	}
	for _, note := range cells.UnitNotes(schema) {
		pass.Log.Add(0, note)
	}
	columns, rows, err := chooseTypes(ctx, schema, withJSONText(rows, schema), pass.Log)
	if err != nil {
		return err
	}
	s, err := start(nil)
	if err != nil {
		return err
	}
	defer s.close()
	if err := s.copy(ctx, columns, rows, pass); err != nil {
		return err
	}
	file, err := os.Open(s.path)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}

func checkNames(schema rel.Schema) error {
	if len(schema) == 0 {
		return errors.New("there is no column to write, and Parquet needs one")
	}
	seen := map[string]string{}
	for _, column := range schema {
		if other, taken := seen[strings.ToLower(column.Name)]; taken {
			return diag.Usagef("columns %q and %q differ only by case, which readers of Parquet confuse", other, column.Name).
				Hintf("rename one")
		}
		if column.Name == "" || strings.Contains(column.Name, "\x00") {
			return diag.Usagef("%q cannot name a column in Parquet", column.Name).Hintf("rename it")
		}
		seen[strings.ToLower(column.Name)] = column.Name
	}
	return nil
}

// withJSONText returns rows whose json columns hold nothing but JSON text.
func withJSONText(rows engine.Stream, schema rel.Schema) engine.Stream {
	return engine.Map(rows, func(b *engine.Batch, out *engine.Batch, emit engine.Emit) error {
		*out = engine.Batch{Rows: b.Rows, Positions: b.Positions, Columns: append(out.Columns[:0], b.Columns...)}
		for i, column := range schema {
			if column.Type.Kind == rel.JSON {
				out.Columns[i] = asJSON(b.Columns[i])
			}
		}
		return emit(out)
	})
}

// asJSON returns a json column with every cell as JSON text. Some may be a string's bare content.
func asJSON(column engine.Vector) engine.Vector {
	out := engine.Vector{Cells: make([]engine.Cell, len(column.Cells))}
	for row, cell := range column.Cells {
		if !cell.IsNull() {
			start := len(out.Data)
			out.Data = encode.AppendJSON(out.Data, cell.In(column.Data), cell.Form(), rel.Of(rel.JSON))
			out.Cells[row] = engine.NewCell(start, len(out.Data)-start, engine.Literal)
		}
	}
	return out
}

// copy writes the session's file.
//
// DuckDB can deadlock if a COPY is given up while a row group is on its way to the disk. So it is never
// interrupted or told of an error: the feed ends early, and the short file is thrown away.
func (s *session) copy(ctx context.Context, columns []outputColumn, rows engine.Stream, pass engine.Pass) error {
	const cellBytes = 16 // what DuckDB takes for a cell, besides its text
	feed := make([]duck.FeedColumn, len(columns))
	items := make([]string, len(columns))
	for i, column := range columns {
		feed[i] = duck.FeedColumn{Name: "c" + strconv.Itoa(i), Reading: column.reading(), Index: i, Column: column.Column}
		items[i] = column.valueSQL(feed[i].Name) + " AS " + dialect.Identifier(column.Name)
	}
	pump := duck.StartPump(ctx, feed, rows, pass)
	defer pump.Close()
	next := pump.Next
	pump.Next = func() (*duck.Block, error) {
		block, _ := next() // Failure keeps the error
		return block, nil
	}
	rowsInGroup := min(groupRows, 1+groupBytes/(pump.AwaitRows()+cellBytes*len(columns)))
	err := s.Exec(context.WithoutCancel(ctx),
		fmt.Sprintf("COPY (SELECT %s FROM %s) TO %s (FORMAT parquet, USE_TMP_FILE false, ROW_GROUP_SIZE %d)",
			strings.Join(items, ", "), pump.Open(), dialect.Text(s.path), rowsInGroup))
	return cmp.Or(pump.Failure(), ctx.Err(), explainWrite(err))
}

// writeFailure finds the system's reason in DuckDB's message, which may be wrapped in JSON.
var writeFailure = regexp.MustCompile(`Could not write file .*?": ([^"\\]+)`)

func explainWrite(err error) error {
	if failure, ok := errors.AsType[*duck.Error](err); ok {
		if match := writeFailure.FindStringSubmatch(failure.Message); match != nil {
			return diag.Errorf("no room for the Parquet file in %s, where it is made: %s", os.TempDir(), strings.ToLower(match[1])).
				Hintf("set TMPDIR to a folder with more room")
		}
	}
	return err
}
