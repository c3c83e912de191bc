package file

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"decant/engine/duck"
	"decant/engine/rel"
)

// onFile runs SQL that has $PATH for a path, and returns its first row.
func onFile(t *testing.T, path, sql string) string {
	t.Helper()
	db, err := duck.Open(duck.Options{Memory: 1 << 28, Files: true})
	must(t, err)
	defer db.Close()
	conn, err := db.Connect()
	must(t, err)
	defer conn.Close()
	sql = strings.ReplaceAll(sql, "$PATH", "'"+path+"'")
	if strings.HasPrefix(sql, "COPY") {
		must(t, conn.Exec(t.Context(), sql))
		return ""
	}
	rows, err := conn.Strings(t.Context(), sql)
	must(t, err)
	return strings.Join(rows[0], " ")
}

func TestParquetValuesAreNotRounded(t *testing.T) {
	for value, want := range map[string]string{
		"0.1::FLOAT":                    "float 0.1",
		"2::DOUBLE":                     "float 2",
		"'nan'::DOUBLE":                 "float nan",
		"1.10":                          "decimal 1.10",
		"'007'":                         "text 007",
		"'\\xFFa'::BLOB":                `text \xff61`,
		"'[1.10]'::JSON":                "json [1.10]",
		"TIME '03:04:05'":               "time 03:04:05",
		"18446744073709551615::UBIGINT": "integer 18446744073709551615",
		"'2025-01-02 03:04:05.123456789'::TIMESTAMP_NS": "timestamp 2025-01-02 03:04:05.123456789",
		"'2025-01-02 08:00:00+08'::TIMESTAMPTZ":         "timestamp 2025-01-02 00:00:00+00",
		"{'a': [12345678901234567890.123], 'b': 'x\"'}": `json {"a":[12345678901234567890.123],"b":"x\""}`,
		"MAP {'k': 9007199254740993}":                   `json {"k":9007199254740993}`,
	} {
		path := filepath.Join(t.TempDir(), "in.parquet")
		onFile(t, path, "COPY (SELECT "+value+" AS v) TO $PATH (USE_TMP_FILE false)")
		if r := readSource(fieldsFor(path, "")); r.failure != nil || r.schema[0].Type.String()+" "+r.rows[0][0] != want {
			t.Errorf("%s: got %v %s", value, r.schema, r)
		}
	}
}

func TestParquetNamesSurvive(t *testing.T) {
	path := filepath.Join(t.TempDir(), "in.parquet")
	onFile(t, path, "COPY (SELECT {'a': [1]} AS nest, 1 AS qty, 2 AS QTZ) TO $PATH (USE_TMP_FILE false)")
	data, err := os.ReadFile(path)
	must(t, err)
	// DuckDB writes no such names itself, and would take this file's for a pattern and a partition.
	check(t, fieldsFor(fileWith(t, "k=[1]*.parquet", strings.ReplaceAll(string(data), "QTZ", "QTY")), ""), `nest·qty·QTY / {"a":[1]}·1·2`, "")
	check(t, fieldsFor(fileWith(t, "cut.parquet", string(data[:len(data)/2])), ""), "fails: cut.parquet cannot be read as Parquet", "")
	clash := rel.Untyped([]string{"qty", "QTY"})
	if err := writeRows(fieldsFor(path, ""), clash, nil); err == nil || !strings.Contains(err.Error(), "only by case") {
		t.Errorf("got %v", err)
	}
}

func TestParquetIsWrittenTyped(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.parquet")
	schema := rel.Untyped(strings.Fields("count huge price odd day ratio nested"))
	for i, typ := range []rel.Type{
		rel.Exact(0), rel.Exact(0), {Kind: rel.Decimal, Scale: 2}, {Kind: rel.Integer, HasInvalid: true},
		{Kind: rel.Date, Spelling: rel.DayFirst}, rel.Of(rel.Float), rel.Of(rel.JSON),
	} {
		schema[i].Type = typ
	}
	must(t, writeRows(fieldsFor(path, ""), schema, [][]string{{"1", "9223372036854775808", "1.5", "NA", "02/01/2025", "inf", `{"a":1.10}`}}))
	if got := onFile(t, path, "SELECT typeof(COLUMNS(*)) FROM $PATH"); got != "BIGINT DECIMAL(38,0) DECIMAL(18,2) VARCHAR DATE DOUBLE JSON" {
		t.Errorf("the types are %s", got)
	}
	check(t, fieldsFor(path, ""), `count·huge·price·odd·day·ratio·nested / 1·9223372036854775808·1.50·NA·2025-01-02·inf·{"a":1.10}`, "")
}
