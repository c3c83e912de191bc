package sparksql

import (
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

var update = flag.Bool("update", false, "write the generated SQL to the golden files")

// tableSource is a source that only a cluster reads.
type tableSource struct {
	engine.Source
	table *Table
}

func (s tableSource) Table() *Table { return s.table }

func scanOf(layout Layout, names ...string) *engine.Scan {
	return &engine.Scan{Source: tableSource{table: &Table{Name: "in", Layout: layout}}, Columns: rel.Untyped(names)}
}

// guessing gives a scan's columns types that were guessed from its first rows.
func guessing(scan *engine.Scan, kinds ...rel.Kind) rel.Node {
	typed := &rel.Typed{Unary: rel.Over(scan), Pinned: make([]bool, len(kinds)), Found: make([]bool, len(kinds))}
	for i, kind := range kinds {
		typed.Columns = append(typed.Columns, rel.Column{Name: scan.Columns[i].Name, Type: rel.Of(kind)})
		typed.Guessed = append(typed.Guessed, true)
	}
	return typed
}

// The golden files of e2e/spark cover every step. These are the queries that a recipe gives only with a cluster or a database at hand.
func TestGeneratedSQL(t *testing.T) {
	one, several := Files{Path: "s3a://bucket/in"}, Files{Path: "s3a://bucket/*", Several: true}
	plain := &Delimited{Files: one, Delimiter: ",", Header: "a,b"}
	cells := func(q *Query) string { sql, _ := q.Cells(0); return sql }
	firstCells := func(q *Query) string { sql, _ := q.Cells(100); return sql }
	parquetTypes := []string{"bigint", "decimal(9,2)", "float", "timestamp", "binary", "array<int>"}
	for name, test := range map[string]struct {
		plan  rel.Node
		write func(*Query) string
	}{
		"several_files":      {scanOf(&Delimited{Files: several, Delimiter: ",", Header: "a,b"}, "a", "b"), cells},
		"line_breaks":        {scanOf(&Delimited{Files: several, Delimiter: ",", Header: "a,b", Multiline: true}, "a", "b"), cells},
		"parquet":            {scanOf(Parquet{Files: one, Types: parquetTypes}, "n", "d", "f", "ts", "bytes", "a `list`"), firstCells},
		"database_by_key":    {scanOf(Database{Key: "position_key", Singles: []int{1}}, "a", "b"), cells},
		"database_in_order":  {scanOf(Database{}, "a"), cells},
		"guessed_types":      {guessing(scanOf(Database{}, "n", "day", "ok", "word"), rel.Integer, rel.Date, rel.Boolean, rel.Text), cells},
		"witnesses":          {scanOf(plain, "a", "b"), (*Query).Witnesses},
		"json_value_pattern": {scanOf(JSONLines{Files: one}), cells},
	} {
		t.Run(name, func(t *testing.T) {
			query, err := Compile(test.plan, diag.Step{}, Options{Zone: time.UTC, SplitBytes: 1000, Use: rel.UseType})
			if err != nil {
				t.Fatal(err)
			}
			path, got := filepath.Join("testdata", name+".sql"), []byte(test.write(query)+"\n")
			if *update {
				if err := os.WriteFile(path, got, 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if changes := diff.Diff(path, want, "generated", got); changes != nil {
				t.Errorf("the SQL has changed; if it should have, -update records it\n%s", changes)
			}
		})
	}
}
