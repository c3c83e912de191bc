package spark

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"decant/engine/spark"
	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sources/database/dbtest"
)

// many returns more lines than planning looks at. In the format, the first argument is the line's number and the second a digit.
func many(format string) string {
	var text strings.Builder
	for i := range spark.HeadRows + 100 {
		fmt.Fprintf(&text, format+"\n", i, i*7%10)
	}
	return text.String()
}

func TestRowsThatMayBeNoDataStopACluster(t *testing.T) {
	url := clusterURL(t, "16KB")
	for _, row := range []string{"Grand Total,5", `"合计",5`, ",5", "a,b", "---,---", "Source: a register,", "These are rounded figures,"} {
		fails(t, url, overCSV(t, "a,b\nx,2\ny,3\n"+row+"\n", "select: {columns: [a, b]}"), "may be a total, a note")
	}
}

func TestFiles(t *testing.T) {
	url := clusterURL(t, "16KB")
	chinese, _ := simplifiedchinese.GB18030.NewEncoder().String("名,价\n苹果,1\n")
	const documents = `{"id":1.10,"o":{"名":"\u4e2d\n","n":"7"},"l":[{"x":2.50},{"x":{"y": [1, "a ]"]}}]}` + "\n\n" +
		`{"id":2,"l":[],"o":{}}` + "\r\n" + `{"\u540d":true,"l":[3]}`
	for name, test := range map[string]struct {
		inputs files
		recipe string
	}{
		"as saved by Excel": {
			files{"in.csv": "\ufeffsep=;\r\na;b;\r\n1,5;\"x\"\"\";\r\n;;\r\n\r\n2; \"\" ;\r\n"},
			"source: {file: in.csv}\nsteps:\n- derive: {name: c, formula: a * 2}",
		},
		"rows of nulls": {files{"in.csv": "a,b\n1,2\n,\n3,4\n"}, "source: {file: in.csv, blank_rows: keep}"},
		"kept totals":   {files{"in.csv": "a,b\nx,2\ny,3\nTotal,5\nNote: z,\n"}, "source: {file: in.csv, totals: keep, footer: 0}"},
		"blank rows":    {files{"in.csv": "\ufeffa,b\n1,2\n,\n3,4\n"}, "source: {file: in.csv}"},
		"two decimal marks": {
			files{"in.csv": "a;b\n1,5;x\n", "b.csv": "a,b\n2.25,y\n"},
			"source: {file: in.csv}\nsteps:\n- append: {with: {file: b.csv}}\n- derive: {name: c, formula: a * 2}",
		},
		"one column": {files{"in.csv": "a\n\n\"\"\n12\" pipe\n"}, "source: {file: in.csv}"},
		"no header":  {files{"in.tsv": "1\tNA\n2\t x\n"}, "source: {file: in.tsv, header: false, nulls: [NA, x]}"},
		"encoded":    {files{"in [1] ${x}.csv": chinese}, "source: {file: 'in [1] $${x}.csv', encoding: gbk}"},
		"a glob": {
			files{"a/2.csv": "a,b\n" + many("%d,%d"), "a/1 é.csv": "a,b\n9,9\n", "a/10.csv": "a,b\n8,8\n"},
			"source: {file: 'a/*.csv'}",
		},
		"a late line break": {files{"in.csv": "a,b\n" + many("%d,%d") + "1,\"x\r\n\n2,\"\"y\"\n3,4\n"}, "source: {file: in.csv}"},
		"a late decimal": {
			files{"in.csv": "a,b\n" + many("%d,%d") + "1,0.125\n"},
			"source: {file: in.csv}\nsteps:\n- group: {aggregates: [{name: s, op: sum, column: b}]}",
		},
		"a late code": {
			files{"in.csv": "a,b\n" + many("%d,1%d") + "1,007\n2,9\n"},
			"source: {file: in.csv}\nsteps:\n- sort: {by: [b]}",
		},
		"a late day": {
			files{"in.csv": "a,b\n" + many("%d,02/01/202%d") + "1,01/13/2020\n"},
			"source: {file: in.csv}\nsteps:\n- sort: {by: [b]}",
		},
		"a late pivot key": {
			files{"in.csv": "a,b\n" + many("%d,k%d") + "1,\n"},
			"source: {file: in.csv}\nsteps:\n- pivot: {by: [], key: b, value: a, op: max}",
		},
		"records": {files{"in.jsonl": documents}, "source: {file: in.jsonl}\noutput: {file: '-', format: jsonl}"},
		"fields": {
			files{"in.jsonl": documents},
			"source: {file: in.jsonl, fields: {id: $.id, n: $.o.n, x: '$.l[*].x'}}\noutput: {file: '-', format: json}",
		},
		"a late key in JSON": {files{"in.jsonl": many(`{"a":%d,"b":{"c":%d}}`) + `{"b":{"z":"1"},"y":[]}` + "\n"}, "source: {file: in.jsonl}"},
		"inline":             {nil, "source: {inline: [{a: 1, b: \"it's ${env:HOME}\"}, {a: null, c: ''}]}"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			agree(t, url, load(t, test.inputs, test.recipe+"\n"))
		})
	}
}

func TestFaultsInLateRows(t *testing.T) {
	url := clusterURL(t, "1MB")
	for want, last := range map[string]string{
		`"NA" in column "b" is not a number`:           "1,NA",
		`the row "1,2,3" does not have the header's 2`: "1,2,3",
		"is not UTF-8": "1,\xff",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			r := overCSV(t, "a,b\n"+many("%d,%d")+last+"\n", "derive: {name: c, formula: b + 1}")
			fails(t, url, into(r, "out"), want)
			if _, err := os.Stat(filepath.Join(r.Folder, "out")); err == nil {
				t.Error("the failed run has left its folder")
			}
		})
	}
}

func into(r *recipe.Recipe, name string) *recipe.Recipe {
	return r.WithOutputs(recipe.NewOutput(spec.Mapping("file", name)))
}

// parts returns the text of each part in a folder, in the order of their names.
func parts(t *testing.T, r *recipe.Recipe, name string) (texts []string) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(r.Folder, name, "part-*"))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	return texts
}

func TestFolders(t *testing.T) {
	url := clusterURL(t, "16KB")
	input := "id,n,t,c1,day\n" + many("%d,%d.50,x,true,2025-01-02 03:04:05") + "1,+.5,\"a,\"\"é\"\"\n\",,\n2,,\"\",false,\n"
	sorted := func(t *testing.T) *recipe.Recipe {
		return overCSV(t, input, "sort: {by: [{column: n, descending: true}]}")
	}
	t.Run("csv", func(t *testing.T) {
		t.Parallel()
		r := sorted(t)
		must(t, url, into(r, "out"))
		written := parts(t, r, "out")
		header, want, _ := strings.Cut(must(t, "", r), "\n")
		for i, part := range written {
			if !strings.HasPrefix(part, header+"\n") {
				t.Errorf("part %d starts with %.20q", i, part)
			}
		}
		compare(t, strings.ReplaceAll(strings.Join(written, ""), header+"\n", ""), want)
		readBack := r.Main().WithSource(recipe.Source{Fields: spec.Mapping("file", "out", "format", "csv")})
		compare(t, must(t, url, r.WithMain(readBack)), header+"\n"+want)
		fails(t, url, into(r, "out"), "exists already")
		if again := parts(t, r, "out"); strings.Join(again, "") != strings.Join(written, "") {
			t.Error("the refused run has changed the folder")
		}
	})
	t.Run("no rows", func(t *testing.T) {
		t.Parallel()
		r := overCSV(t, "a,b\n1,2\n", "filter: {where: a > 1}")
		must(t, url, into(r, "out"))
		compare(t, strings.Join(parts(t, r, "out"), ""), "a,b\n")
	})
	t.Run("jsonl", func(t *testing.T) {
		t.Parallel()
		r := sorted(t)
		must(t, url, into(r, "out.jsonl"))
		toStdout := r.WithOutputs(recipe.NewOutput(spec.Mapping("file", "-", "format", "jsonl")))
		compare(t, strings.Join(parts(t, r, "out.jsonl"), ""), must(t, "", toStdout))
	})
	t.Run("parquet", func(t *testing.T) {
		t.Parallel()
		r := sorted(t)
		must(t, url, into(r, "out.parquet"))
		must(t, "", into(r, "local.parquet"))
		reading := func(path string) *recipe.Recipe {
			return recipe.New(recipe.Source{Fields: spec.Mapping("file", filepath.Join(r.Folder, path))})
		}
		want := must(t, "", reading("local.parquet"))
		compare(t, must(t, "", reading("out.parquet/part-*")), want)
		compare(t, must(t, url, reading("out.parquet")), want)
		compare(t, must(t, url, reading("local.parquet")), want)
		must(t, url, into(r, "sales/shop=007"))
		fails(t, url, recipe.New(recipe.Source{Fields: spec.Mapping("file", filepath.Join(r.Folder, "sales"), "format", "parquet")}), "names of folders")
	})
}

func TestDatabases(t *testing.T) {
	url := clusterURL(t, "1MB")
	for name, test := range map[string]struct {
		open           func(testing.TB) dbtest.Database
		columns, cells string
	}{
		"mysql": {
			dbtest.MariaDB, "b TINYINT(1), f FLOAT, x VARBINARY(4), bits BIT(9), z INT(4) ZEROFILL, ts TIMESTAMP NULL",
			"2, 0.1234567, 0x00ff, 300, 7, '2025-01-02 03:04:05'",
		},
		"postgresql": {
			dbtest.PostgreSQL, "b BOOLEAN, f REAL, x BYTEA, c CHAR(3), l INT[], ts TIMESTAMPTZ",
			`true, 0.1234567, '\x00ff', 'a', '{1,2}', '2025-01-02 03:04:05+08'`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := test.open(t)
			// The keys lie far apart, so that several tasks read them.
			db.Run(t, "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(9), price DECIMAL(9,2), "+test.columns+");"+
				"INSERT INTO t VALUES (250000, '栏目', 1.10, "+test.cells+");"+
				"INSERT INTO t (id, name, price) VALUES (-5, 'a', 2), (120000, 'A', NULL), (7, '', 3)")
			source := fmt.Sprintf("source: {database: %q, ", db.URL)
			agree(t, url, load(t, nil, source+"table: t}\nsteps:\n- filter: {where: name <> 'a'}\n- derive: {name: twice, formula: price * 2}\n"))
			agree(t, url, load(t, nil, source+"query: 'SELECT name, id FROM t ORDER BY id DESC -- last first'}\n"))

			const rows = "id,price,ok,day,ts,f,name\n1,1.10,true,2025-01-02,2025-01-02 03:04:05.678901,1e-7,栏目😀\n2,,false,,,,\"\"\n"
			writing := func(input, fields string) *recipe.Recipe {
				return load(t, files{"in.csv": input}, fmt.Sprintf("source: {file: in.csv}\noutput: {database: %q, keys: [id], %s}\n", db.URL, fields))
			}
			table := func(name string) string { return must(t, "", load(t, nil, source+"table: "+name+"}\n")) }
			must(t, "", writing(rows, "table: here"))
			must(t, url, writing(rows, "table: there"))
			compare(t, table("there"), table("here"))
			must(t, "", writing("id,name\n2,new\n", "table: here, mode: upsert"))
			must(t, url, writing("id,name\n2,new\n", "table: there, mode: upsert"))
			compare(t, table("there"), table("here"))
			fails(t, url, writing("id\n1\n1\n", "table: twice"), "uplicate")
			left := "SELECT count(*) FROM information_schema.tables WHERE table_name = 'twice' OR table_name LIKE '%decant%'"
			if count := db.Text(t, left); count != "0" {
				t.Errorf("the failed run has left %s tables", count)
			}
		})
	}
}
