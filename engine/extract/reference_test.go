package extract

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"decant/engine/rel"
)

func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "300")
	os.Exit(m.Run())
}

var memberNames = rapid.SampledFrom([]string{"a", "b", "c"})

func drawValue(t *rapid.T, depth int) any {
	switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); {
	case depth > 0 && kind < 3:
		object := map[string]any{}
		for range rapid.IntRange(0, 4).Draw(t, "members") {
			object[memberNames.Draw(t, "name")] = drawValue(t, depth-1)
		}
		return object
	case depth > 0 && kind < 5:
		array := []any{}
		for range rapid.IntRange(0, 3).Draw(t, "elements") {
			array = append(array, drawValue(t, depth-1))
		}
		return array
	}
	return rapid.SampledFrom([]any{nil, true, json.Number("1.10"), json.Number("-7e3"), "", "栏目", `}{"x`, "a\n\\ "}).Draw(t, "scalar")
}

func encoded(value any) string {
	text, _ := json.Marshal(value) // it sorts members, which gives the reference their order
	return string(text)
}

func membersOf(value any) []any {
	object, _ := value.(map[string]any)
	members, _ := value.([]any)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		members = append(members, object[name])
	}
	return members
}

func member(value any, name string) any {
	object, _ := value.(map[string]any)
	return object[name]
}

// referenceLevel takes one column, and goes on to the members of one list, or else to all that holds the next level's column.
type referenceLevel struct {
	column, list string
	descend      bool
}

func holders(value any, names ...string) (found []any) {
	object, _ := value.(map[string]any)
	if slices.ContainsFunc(names, func(name string) bool { _, held := object[name]; return held }) {
		found = append(found, value)
	}
	for _, inner := range membersOf(value) {
		found = append(found, holders(inner, names...)...)
	}
	return found
}

// referenceRows is the rules for JSON paths, on decoded values.
func referenceRows(value any, levels []referenceLevel, outermost bool) (rows [][]string) {
	own := encoded(member(value, levels[0].column))
	if len(levels) == 1 {
		return [][]string{{own}}
	}
	matches := membersOf(member(value, levels[0].list))
	if levels[0].descend {
		names := []string{levels[1].column}
		if len(levels) > 2 {
			names = append(names, levels[1].list)
		}
		matches = holders(member(value, levels[0].list), names...)
	}
	if len(matches) == 0 && !outermost {
		matches = []any{nil}
	}
	for _, match := range matches {
		for _, inner := range referenceRows(match, levels[1:], false) {
			rows = append(rows, append([]string{own}, inner...))
		}
	}
	return rows
}

func TestStreamingEqualsTheReference(t *testing.T) {
	rapid.Check(t, func(draw *rapid.T) {
		levels := make([]referenceLevel, rapid.IntRange(1, 3).Draw(draw, "levels"))
		var paths []string
		prefix := "$."
		for i := range levels {
			levels[i] = referenceLevel{memberNames.Draw(draw, "column"), memberNames.Draw(draw, "list"), rapid.Bool().Draw(draw, "descend")}
			paths = append(paths, prefix+levels[i].column)
			prefix += levels[i].list + map[bool]string{true: "..", false: ".*."}[levels[i].descend]
		}
		var text bytes.Buffer
		var want [][]string
		for range rapid.IntRange(1, 4).Draw(draw, "documents") {
			document := map[string]any{"a": drawValue(draw, 4), "b": drawValue(draw, 4), "c": drawValue(draw, 1)}
			want = append(want, referenceRows(document, levels, true)...)
			if rapid.Bool().Draw(draw, "indent") {
				_ = json.Indent(&text, []byte(encoded(document)), "", " ")
			} else {
				text.WriteString(encoded(document))
			}
			text.WriteString(rapid.SampledFrom([]string{"", " ", "\r\n"}).Draw(draw, "between"))
		}
		for _, window := range []int{0, 8, 40, 200} {
			got, err := extractRows(t, rel.Paths{Fields: paths, KeepEmpty: true}, text.Bytes(), window)
			if err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
				draw.Fatalf("%s with window %d on %s\ngave %s, %v\nwant %s", paths, window, &text, got, err, want)
			}
		}
	})
}

// FuzzDocuments holds the tape to encoding/json on what is valid, and streaming to the tape.
func FuzzDocuments(f *testing.F) {
	f.Add([]byte(`{"a":[1.10,{"b":"\u00e9\n"},null,true]} {"a":{"b":-0e+1}}` + "\n[]"))
	f.Fuzz(func(t *testing.T, text []byte) {
		decoder, valid := json.NewDecoder(bytes.NewReader(text)), utf8.Valid(text)
		for valid {
			err := decoder.Decode(&json.RawMessage{})
			if errors.Is(err, io.EOF) {
				break
			}
			valid = err == nil
		}
		paths := rel.Paths{Fields: []string{"$..*", "$..*~"}}
		whole, err := extractRows(t, paths, text, 0)
		// encoding/json reads 01 as two documents, and nests deeper.
		stricter := err != nil && (strings.Contains(err.Error(), "leading zero") || strings.Contains(err.Error(), "depth"))
		if !stricter && (err == nil) != valid {
			t.Fatalf("valid is %v, and the error %v", valid, err)
		}
		streamed, failure := extractRows(t, paths, text, 16)
		if (err == nil) != (failure == nil) || err == nil && fmt.Sprint(streamed) != fmt.Sprint(whole) {
			t.Fatalf("streaming gave %v, %v; the tape %v, %v", streamed, failure, whole, err)
		}
	})
}

func FuzzPaths(f *testing.F) {
	for _, path := range []string{"$.a[*].b", "$..b~", "$.a[-1:0:-1]", "$.a[?@.b>$.n]['b',0]", `$.a[?(@.b*2>1&&@.c=~/x/i||@.c in ['y'])]`} {
		f.Add(path)
	}
	document := []byte(`{"a":[{"b":1,"c":"x"},{"b":[2,{"b":null}]},3,"four"],"n":0}`)
	f.Fuzz(func(t *testing.T, path string) {
		paths := rel.Paths{Fields: []string{path}, KeepEmpty: true}
		whole, err := extractRows(t, paths, document, 0)
		streamed, failure := extractRows(t, paths, document, 8)
		if strings.Contains(fmt.Sprint(err, failure), "a bug in decant") || fmt.Sprint(whole, err) != fmt.Sprint(streamed, failure) {
			t.Fatalf("streaming gave %v, %v; the tape %v, %v", streamed, failure, whole, err)
		}
	})
}
