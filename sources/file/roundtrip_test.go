package file

import (
	"flag"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"decant/engine/cells"
	"decant/engine/rel"
)

var awkwardText = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"a", "Z", "7", " ", ",", ";", "|", "\t", `"`, "\n", "\r", "\r\n", "，", "中", "𠮷",
	"=", "<", "&", "_x000D_", "_x0041", "\x01", `\`, "#", "]]>",
}), 0, 5), func(parts []string) string { return strings.Join(parts, "") })

// valuesOf holds, for each type, cells in the form that every format gives back.
var valuesOf = map[rel.Type]*rapid.Generator[string]{
	rel.Of(rel.Text):    awkwardText,
	rel.Of(rel.Boolean): rapid.Map(rapid.Bool(), strconv.FormatBool),
	rel.Exact(0):        rapid.StringMatching(`-?[1-9][0-9]{0,30}`),
	rel.Of(rel.Integer): rapid.StringMatching(`-?[1-9][0-9]{0,17}`),
	rel.Exact(2):        rapid.StringMatching(`-?[1-9][0-9]{0,20}\.[0-9][1-9]`),
	rel.Of(rel.Float):   rapid.Map(rapid.Float64Range(0.01, 1e14), func(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }),
	rel.Of(rel.Date):    rapid.Map(datetimes, func(m time.Time) string { return m.Format(cells.DateLayout) }),
	rel.Of(rel.Timestamp): rapid.Custom(func(t *rapid.T) string {
		return datetimes.Draw(t, "datetime").
			Truncate(rapid.SampledFrom([]time.Duration{1, time.Millisecond, time.Second}).Draw(t, "unit")).Format(cells.TimestampLayout)
	}),
}

var datetimes = rapid.Map(rapid.Int64Range(-3e15, 2e17), func(micros int64) time.Time { return time.UnixMicro(micros).UTC() })

func drawTable(t *rapid.T) (schema rel.Schema, rows [][]string) {
	types := []rel.Type{
		rel.Of(rel.Text), rel.Of(rel.Boolean), rel.Exact(0), rel.Of(rel.Integer), rel.Exact(2),
		rel.Of(rel.Float), rel.Of(rel.Date), rel.Of(rel.Timestamp),
	}
	for i := range rapid.IntRange(1, 4).Draw(t, "columns") {
		name := fmt.Sprintf("c%sc%d", awkwardText.Draw(t, "name"), i)
		schema = append(schema, rel.Column{Name: name, Type: types[max(0, rapid.IntRange(-4, len(types)-1).Draw(t, "type"))]})
	}
	for range rapid.IntRange(1, 6).Draw(t, "rows") {
		var row []string
		for _, column := range schema {
			row = append(row, rapid.OneOf(valuesOf[column.Type], valuesOf[column.Type], rapid.Just(null)).Draw(t, "cell"))
		}
		rows = append(rows, row)
	}
	if rapid.IntRange(0, 29).Draw(t, "size") == 17 { // so that rows lie across the ends of blocks
		rows = slices.Repeat(rows, 30_000/len(rows))
	}
	return schema, rows
}

func TestEachFormatReadsBackWhatItWrote(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		if err := seed.Value.Set("3"); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ file, output, source string }{
		{"t.csv", "", "blank_rows: keep"},
		{"t.tsv.gz", "line_ending: crlf, encoding: utf-16be", "blank_rows: keep"},
		{"t.csv.zst", `delimiter: "||", bom: true`, `delimiter: "||", blank_rows: keep`},
		{"t.csv.zip", "delimiter: ，, encoding: gb18030, quote: all", "delimiter: ，, encoding: gb18030, blank_rows: keep"},
		{"t.json", "encoding: utf-16le", ""},
		{"t.jsonl", "line_ending: crlf", ""},
		{"t.xlsx", "", "blank_rows: keep"},
		{"t.parquet", "", ""},
	} {
		t.Run(c.file, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), c.file)
			rapid.Check(t, func(t *rapid.T) {
				schema, rows := drawTable(t)
				if err := writeRows(fieldsFor(path, c.output), schema, rows); err != nil {
					t.Fatal(err)
				}
				r := readSource(fieldsFor(path, c.source))
				if r.failure != nil || !slices.Equal(r.schema.Names(), schema.Names()) || !reflect.DeepEqual(r.rows, rows) {
					t.Fatalf("wrote %q %q\nread  %q %q, %v",
						schema.Names(), rows[:min(len(rows), 6)], r.schema.Names(), r.rows[:min(len(r.rows), 6)], r.failure)
				}
			})
		})
	}
}
