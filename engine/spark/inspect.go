package spark

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/spark/connect"
	"decant/engine/spark/sparksql"
)

// This file holds the small queries by which planning inspects files that stay on the cluster.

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
		sparksql.Identifier(path)+" WHERE length > 0 ORDER BY name LIMIT 2")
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
	if file.Bytes <= enoughBytes {
		return e.firstLines(ctx, file, HeadRows)
	}
	// A few lines show how long lines are, and so how many to ask for.
	text, whole, err = e.firstLines(ctx, file, fewLines)
	if err != nil || whole {
		return text, whole, err
	}
	return e.firstLines(ctx, file, min(max(enoughBytes*bytes.Count(text, []byte{'\n'})/len(text), fewLines), HeadRows))
}

func (e *Engine) firstLines(ctx context.Context, file File, count int) (text []byte, whole bool, err error) {
	rows, err := e.texts(ctx, fmt.Sprintf("SELECT substr(binary(value), 1, %d) FROM %s LIMIT %d",
		maxFirstLineBytes+1, sparksql.TextRelation(file.Path), count))
	if err != nil {
		return nil, false, err
	}
	for _, row := range rows {
		if len(row[0]) > maxFirstLineBytes {
			return nil, false, sparksql.Refuse("it splits a file by lines, and one of the first is longer than %d MB", maxFirstLineBytes>>20)
		}
		text = append(append(text, row[0]...), '\n')
	}
	return text, len(rows) < count, nil
}

// ParquetColumns returns the names of the columns of Parquet files, and Spark's names for their types.
func (e *Engine) ParquetColumns(ctx context.Context, path string) (names, types []string, err error) {
	rows, err := e.texts(ctx, "DESCRIBE QUERY SELECT * FROM parquet."+sparksql.Identifier(path))
	for _, row := range rows {
		names = append(names, row[0])
		types = append(types, row[1])
	}
	return names, types, err
}
