package extract

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"slices"
	"testing"

	"decant/engine"
	"decant/engine/rel"
	"decant/internal/shareddata"
)

// TestJSONPathCompliance runs the RFC 9535 compliance suite through the code that sources and steps use.
// The suite is from jsonpath-standard/jsonpath-compliance-test-suite.
func TestJSONPathCompliance(t *testing.T) {
	data, err := os.ReadFile(shareddata.Path(t, "jsonpath-cts.json"))
	var suite struct {
		Tests []struct {
			Name, Selector string
			Invalid        bool `json:"invalid_selector"`
			Document       json.RawMessage
			Result         []any
			Results        [][]any
		}
	}
	if err := errors.Join(err, json.Unmarshal(data, &suite)); err != nil || len(suite.Tests) == 0 {
		t.Fatal("the suite has no cases: ", err)
	}
	for _, c := range suite.Tests {
		t.Run(c.Name, func(t *testing.T) {
			if _, err := Compile(rel.Paths{Fields: []string{c.Selector}}); (err != nil) != c.Invalid {
				t.Fatalf("%s: invalid is %v, and the error %v", c.Selector, c.Invalid, err)
			}
			if c.Invalid {
				return
			}
			if c.Results == nil {
				c.Results = [][]any{c.Result}
			}
			for _, window := range []int{0, 8} { // on a tape, and streamed
				got := matches(t, c.Selector, c.Document, window)
				if !slices.ContainsFunc(c.Results, func(want []any) bool { return reflect.DeepEqual(got, want) }) {
					t.Errorf("%s with window %d gave %v; want one of %v", c.Selector, window, got, c.Results)
				}
			}
		})
	}
}

// matches returns the values that a path selects. Its ~ tells a null from a miss.
func matches(t *testing.T, path string, document []byte, window int) []any {
	t.Helper()
	paths := rel.Paths{Fields: []string{path, path + "~"}}
	if path == "$" {
		paths.Fields[1] = path
	}
	rows, err := extractRows(t, paths, document, window)
	if err != nil {
		t.Fatal(err)
	}
	values := []any{}
	for _, row := range rows {
		if row[1] != "null" {
			var value any
			if err := json.Unmarshal([]byte(row[0]), &value); err != nil {
				t.Fatal(err)
			}
			values = append(values, value)
		}
	}
	return values
}

// extractRows returns each cell as JSON text.
func extractRows(t testing.TB, paths rel.Paths, document []byte, window int) (rows [][]string, err error) {
	plan, err := Compile(paths)
	if err != nil {
		return nil, err
	}
	origins := &engine.Origins{}
	text := Text{ReaderAt: bytes.NewReader(document), Origin: origins.Named("in.json"), window: window}
	err = engine.Each(t.Context(), plan.Start(engine.NewLog(origins)).Documents(t.Context(), text, nil), func(b *engine.Batch) error {
		for row := range b.Rows {
			cells := make([]string, len(b.Columns))
			for i, column := range b.Columns {
				cells[i] = string(column.Bytes(row))
				switch column.Cells[row].Form() {
				case engine.Null:
					cells[i] = "null"
				case engine.Quoted:
					cells[i] = string(quote(column.Bytes(row)))
				default:
				}
			}
			rows = append(rows, cells)
		}
		return nil
	})
	return rows, err
}
