package parquet

import (
	"fmt"
	"os"
	"testing"

	"decant/engine"
	"decant/engine/rel"
	"decant/sources/content"
)

func TestAFilterLeavesOutOnlyRowsThatAreSafeToLose(t *testing.T) {
	for _, c := range []struct {
		values, constant string
		want             string // the rows that come, or nothing if the file takes no filter
	}{
		{"1, 5, NULL, 3", "2", "[2 4]"},
		{"1, 5", "2.5", ""},
		{"1::UBIGINT, 18446744073709551615", "-1", "[1 2]"},
		{"1.25, 1.26", "1.25", "[2]"},
		{"1.25, 1.26", "1.255", ""},
		{"1.25, 1.26", "10", ""},
		{"'b', 'B', 'a''', '王'", "a'", "[1 4]"},
		{"DATE '2025-01-02', '2025-01-03', '-infinity', '0001-01-01 (BC)'", "2025-01-02", "[2 3 4]"},
		{"DATE '2025-01-02'", "2025-01-01 12:00:00", ""},
		{"TIMESTAMP '2025-01-02', '2025-01-02 00:00:01', '-infinity'", "2025-01-02", "[2 3]"},
		{"TIMESTAMPTZ '2025-01-02'", "2025-01-02", ""},
		{"1::DOUBLE, 'nan'", "2", ""},
		{"'\\xFF'::BLOB", "a", ""},
	} {
		s, err := start(nil)
		if err != nil {
			t.Fatal(err)
		}
		defer s.close()
		if err := s.Exec(t.Context(), "COPY (SELECT unnest(["+c.values+"]) AS v) TO "+dialect.Text(s.path)); err != nil {
			t.Fatal(err)
		}
		stored, err := os.Open(s.path)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = stored.Close() })
		opened, err := open(t.Context(), content.Held(stored), engine.Origin{Name: "in.parquet"})
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if read, _ := opened.filtered(engine.Condition{Test: engine.Greater, As: opened.columns[0].Type.Kind, Values: []string{c.constant}}); read != nil {
			rows, err := read(t.Context(), content.Held(stored), engine.Pass{Log: new(engine.Log)}, []rel.Use{rel.UseType})
			if err != nil {
				t.Fatal(err)
			}
			var lines []engine.Position
			err = engine.Each(t.Context(), rows, func(b *engine.Batch) error {
				lines = append(lines, b.Positions...)
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
			got = fmt.Sprint(lines)
		}
		if got != c.want {
			t.Errorf("%s over %s: got %q, want %q", c.values, c.constant, got, c.want)
		}
	}
}
