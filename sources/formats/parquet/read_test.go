package parquet

import (
	"os"
	"strings"
	"testing"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
	"decant/sources/content"
)

// readFile returns a file's cells, a row on a line. It reads the first columns only.
func readFile(t *testing.T, path string, columns int) (string, error) {
	t.Helper()
	stored, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = stored.Close() })
	file := content.Held(stored)
	opened, err := open(t.Context(), file, engine.Origin{Name: "in.parquet"})
	if err != nil {
		t.Fatal(err)
	}
	uses := make([]rel.Use, len(opened.columns))
	for i := range columns {
		uses[i] = rel.UseType
	}
	rows, err := opened.rows(t.Context(), file, engine.Pass{Log: new(engine.Log)}, uses)
	if err != nil {
		return "", err
	}
	var lines []string
	err = engine.Each(t.Context(), rows, func(b *engine.Batch) error {
		for row := range b.Rows {
			var line []string
			for _, column := range b.Columns[:columns] {
				line = append(line, string(column.Bytes(row)))
			}
			lines = append(lines, strings.Join(line, "|"))
		}
		return nil
	})
	return strings.Join(lines, "\n"), err
}

func TestValuesKeepTheirDigits(t *testing.T) {
	for value, want := range map[string]string{
		`'\xFF\x00a'::BLOB`:  `\xff0061`,
		`'abc'::BLOB`:        `\x616263`,
		`-0.5::DECIMAL(2,2)`: `-0.50`,
		`{'f': 0.1::FLOAT, 'd': 1.10, 'small': 0.5::DECIMAL(2,2)}`: `{"f":0.1,"d":1.10,"small":0.50}`,
		`['nan'::DOUBLE, 'inf', '-inf', NULL, 1.5]`:                `["NaN","Infinity","-Infinity",null,1.5]`,
		`{'a "(, b': [[1.10], [], NULL], 'DOUBLE': 'NaN'}`:         `{"a \"(, b":[[1.10],[],null],"DOUBLE":"NaN"}`,
		`[{'b': '\xFF'::BLOB}, NULL, {'b': NULL}]`:                 `[{"b":"\\xff"},null,{"b":null}]`,
		`MAP {1.10: MAP {'k"': 0.1::FLOAT}}`:                       `{"1.10":{"k\"":0.1}}`,
		`{'j': E'[1.10,\n2]'::JSON, 'none': NULL::JSON}`:           `{"j":[1.10,2],"none":null}`,
		`NULL::STRUCT(d DOUBLE)`:                                   ``,
	} {
		s, err := start(nil)
		if err != nil {
			t.Fatal(err)
		}
		defer s.close()
		if err := s.Exec(t.Context(), "COPY (SELECT "+value+" AS v) TO "+dialect.Text(s.path)+" (USE_TMP_FILE false)"); err != nil {
			t.Fatal(err)
		}
		if got, err := readFile(t, s.path, 1); got != want || err != nil {
			t.Errorf("%s: got %s, want %s: %v", value, got, want, err)
		}
	}
}

// The files in testdata were written by pyarrow.

func TestInt96KeepsNanosecondsAndFarYears(t *testing.T) {
	want := `2025-01-02 03:04:05.123456789|9999-12-31 23:59:59|["2025-01-02 03:04:05.123456789",null]` + "\n|0001-01-01 00:00:00|"
	if got, err := readFile(t, "testdata/int96.parquet", 3); got != want || err != nil {
		t.Errorf("got %s: %v", got, err)
	}
}

func TestInstantsInNanosecondsAreNotText(t *testing.T) {
	s, err := start(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer s.close()
	const instant = "2025-03-01 18:30:00.123456789+00"
	if err := s.Exec(t.Context(), "COPY (SELECT '"+instant+"'::TIMESTAMPTZ_NS AS v) TO "+dialect.Text(s.path)+" (USE_TMP_FILE false)"); err != nil {
		t.Fatal(err)
	}
	var opened table
	if err := opened.describe(t.Context(), s); err != nil || opened.columns[0].Type.Kind != rel.Unknown {
		t.Fatalf("its cells do not tell the type of %v: %v", opened.columns, err)
	}
	if got, err := readFile(t, s.path, 1); got != instant || !cells.TypeOf(got).Zoned {
		t.Errorf("got %s: %v", got, err)
	}
}

func TestWideDecimalIsRefusedOnlyIfUsed(t *testing.T) {
	const path = "testdata/wide_decimal.parquet"
	if got, err := readFile(t, path, 1); got != "1" || err != nil {
		t.Errorf("got %s: %v", got, err)
	}
	if got, err := readFile(t, path, 2); err == nil || !strings.Contains(err.Error(), `"amount" of in.parquet holds decimals of 50 digits`) {
		t.Errorf("got %s: %v", got, err)
	}
}
