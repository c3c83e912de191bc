package spark

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spark/connect"
	"decant/engine/sqlgen"
)

// This file holds the small queries by which planning looks at data that stays on the cluster.

// HeadRows is the most rows or lines of a source that planning fetches.
const HeadRows = 5000

// maxFirstLineBytes keeps a large file that is all one line from being fetched.
const maxFirstLineBytes = 16 << 20

// texts returns the rows of a small query.
func (e *Engine) texts(ctx context.Context, sql string) (rows [][]string, err error) {
	if err := e.Reach(ctx); err != nil {
		return nil, err
	}
	err = e.client.Query(ctx, connect.SQL(sql), func(b *engine.Batch) error {
		for row := range b.Rows {
			cells := make([]string, len(b.Columns))
			for i := range b.Columns {
				cells[i] = string(b.Columns[i].Bytes(row))
			}
			rows = append(rows, cells)
		}
		return nil
	})
	return rows, e.reword(err)
}

// File is the first of the files at a path, by name. Empty files do not count.
type File struct {
	// Path matches just this file.
	Path      string
	Bytes     int64
	HasOthers bool
}

// Literal returns the path that matches just the given name. Spark takes every path for a glob.
func Literal(name string) string {
	return strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, "*", `\*`, "?", `\?`).Replace(name)
}

// First looks for the files at a path, which may be a folder or a glob.
func (e *Engine) First(ctx context.Context, path string) (File, error) {
	rows, err := e.texts(ctx, "SELECT url_decode(replace(path, '+', '%2B')) AS name, string(length) FROM binaryFile."+
		sqlgen.SparkName(path)+" WHERE length > 0 ORDER BY name LIMIT 2")
	if err != nil {
		return File{}, err
	}
	if len(rows) == 0 {
		return File{}, diag.Errorf("%s: the cluster finds no file with anything in it", path).
			Hintf("Spark passes over names that start with _ or a dot")
	}
	size, err := strconv.ParseInt(rows[0][1], 10, 64)
	return File{Path: Literal(rows[0][0]), Bytes: size, HasOthers: len(rows) > 1}, err
}

// Start returns a file's first lines, about a megabyte at most unless they are very long, and whether they are all.
func (e *Engine) Start(ctx context.Context, file File) (text []byte, whole bool, err error) {
	const enoughBytes, fewLines = 1 << 20, 8
	fetch := func(lines int) {
		var rows [][]string
		rows, err = e.texts(ctx, fmt.Sprintf("SELECT substr(binary(value), 1, %d) FROM %s LIMIT %d", maxFirstLineBytes+1, sqlgen.TextRelation(file.Path), lines))
		text, whole = nil, len(rows) < lines
		for _, row := range rows {
			text = append(append(text, row[0]...), '\n')
			if len(row[0]) > maxFirstLineBytes {
				err = sqlgen.Refuse("it splits a file by lines, and one of the first is longer than %d MB", maxFirstLineBytes>>20)
			}
		}
	}
	lines := HeadRows
	if file.Bytes > enoughBytes {
		fetch(fewLines)
		if err != nil || whole {
			return text, whole, err
		}
		lines = min(max(enoughBytes*bytes.Count(text, []byte{'\n'})/len(text), fewLines), HeadRows)
	}
	fetch(lines)
	return text, whole, err
}

// ParquetColumns returns the names of the columns of Parquet files, and Spark's names for their types.
func (e *Engine) ParquetColumns(ctx context.Context, path string) (names, types []string, err error) {
	rows, err := e.texts(ctx, "DESCRIBE QUERY SELECT * FROM parquet."+sqlgen.SparkName(path))
	for _, row := range rows {
		names, types = append(names, row[0]), append(types, row[1])
	}
	return names, types, err
}

// witness is a cell that stands for count others of its shape.
type witness struct {
	cell  engine.Cell
	count int64
}

// Summarize passes visit a few made-up rows whose cells have the types, and JSON keys, that all of a plan's would show.
// It costs the cluster one pass over the data.
func (e *Engine) Summarize(ctx context.Context, plan rel.Node, pass engine.Pass, visit engine.Emit) error {
	columns := make([][]witness, len(plan.Schema()))
	if len(columns) == 0 {
		return nil
	}
	out := engine.NewBuilder(len(columns))
	defer out.Release()
	err := e.run(ctx, plan, pass, rel.UseCell, func(query *sqlgen.SparkQuery) error {
		return e.client.Query(ctx, connect.SQL(query.Witnesses()), func(b *engine.Batch) error {
			for row := range b.Rows {
				position, _ := strconv.Atoi(string(b.Columns[0].Bytes(row))) // the query wrote both numbers
				count, _ := strconv.ParseInt(string(b.Columns[3].Bytes(row)), 10, 64)
				columns[position] = append(columns[position], witness{out.Add(b.Columns[1].Bytes(row), formOf(b.Columns[2].Bytes(row))), count})
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	batch := &engine.Batch{Rows: 1}
	for _, witnesses := range columns {
		batch.Columns = append(batch.Columns, engine.Vector{Data: out.Data, Cells: inProportion(witnesses)})
		batch.Rows = max(batch.Rows, len(batch.Columns[len(batch.Columns)-1].Cells))
	}
	for i := range batch.Columns {
		column := &batch.Columns[i]
		column.Cells = append(column.Cells, make([]engine.Cell, batch.Rows-len(column.Cells))...)
	}
	return visit(batch)
}

// inProportion returns each witness once, and then the common ones again, since a type goes by the majority.
func inProportion(witnesses []witness) (cells []engine.Cell) {
	const repeats = 2000
	var total int64
	for _, w := range witnesses {
		cells, total = append(cells, w.cell), total+w.count
	}
	slices.SortStableFunc(witnesses, func(a, b witness) int { return cmp.Compare(b.count, a.count) })
	for _, w := range witnesses {
		cells = append(cells, slices.Repeat([]engine.Cell{w.cell}, int((w.count-1)*repeats/max(total, repeats)))...)
	}
	return cells
}
