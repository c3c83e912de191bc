package form

import (
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources"
)

type order struct {
	Name    string
	Columns []spec.Column
	Prices  spec.Map[string]
	Where   spec.Formula
	Secret  spec.Secret
}

func columnsNamed(names ...string) func() rel.Schema {
	return func() rel.Schema { return rel.Untyped(names) }
}

func typeText(f *Form, text string) {
	for _, r := range text {
		f.Update(tea.KeyPressMsg{Code: r, Text: string(r)})
	}
}

// drawn returns the form's lines without styles, and with runs of spaces as one.
func drawn(f *Form, height int) (lines []string, cursorLine int) {
	f.Layout(60, height)
	lines, cursor := f.View()
	for i, line := range lines {
		lines[i] = strings.Join(strings.Fields(ansi.Strip(line)), " ")
	}
	return lines, cursor.Y
}

func TestTypedTextBecomesValues(t *testing.T) {
	f := New(spec.Describe(&order{}), nil)
	for _, text := range []string{`""`, `a，"b, c" ,d`, "tea", "2", "rice", "3"} {
		typeText(f, text)
		f.Step(1)
	}
	want := spec.Mapping("name", "", "columns", []string{"a", "b, c", "d"}, "prices", spec.Mapping("tea", "2", "rice", "3"))
	if got := f.Values(); got.Fingerprint() != want.Fingerprint() {
		t.Errorf("got %s, want %s", got.OneLine(), want.OneLine())
	}
	f.Focus("prices")
	f.ClearRow()
	if prices := f.Values().Get("prices"); prices.Len() != 1 || prices.Get("rice") == nil {
		t.Errorf("with its first row cleared, the table is %s", prices.OneLine())
	}
}

func TestTabCompletesAColumnButNotInsideText(t *testing.T) {
	for typed, want := range map[string]string{
		"1 < unit": `1 < "unit price"`, "'unit": "'unit", "year(date.e": `year("date.entered"`, "date.entered": `"date.entered"`,
		"a and Unit p": `a and "unit price"`, `"date.`: `"date.entered"`, "x > 2": "x > 2", "2024 s": `"2024 sales"`, "1+数": "1+数量",
		"'it''s unit": "'it''s unit", "coale": "coalesce(",
		"a is null": "a is null", "nulli": "nullif(", "case when a then 1 END": "case when a then 1 END", "1 + end": "1 + end_day",
	} {
		f := New(spec.Describe(&order{}), nil)
		f.UseColumns(columnsNamed("unit price", "date.entered", "2024 sales", "数量", "end_day"))
		f.Focus("where")
		typeText(f, typed)
		f.Finish()
		if got := f.Value().Text(); got != want {
			t.Errorf("%s became %s, want %s", typed, got, want)
		}
	}
}

func TestTheFocusScrollsIntoViewAndSecretsAreHidden(t *testing.T) {
	f := New(spec.Describe(&order{}), spec.Mapping("name", "mysql://ada:pw1@host/db", "secret", "pw2"))
	if lines, at := drawn(f, 3); lines[at] != "▸ Name mysql://ada:•••@host/db" || !strings.HasSuffix(lines[1], "↓ more") {
		t.Errorf("at first it shows %q", lines)
	}
	f.StepRow(-1)
	if lines, at := drawn(f, 3); len(lines) != 3 || lines[at] != "▸ Secret •••" {
		t.Errorf("on the last field it shows %q", lines)
	}
}

func TestANarrowedFormFollowsThePath(t *testing.T) {
	values := spec.Mapping("file", "out.", "encoding", "big5")
	kind, err := sources.Outputs.Of(values)
	if err != nil {
		t.Fatal(err)
	}
	f := NewNarrowed(kind.Fields(), values, kind.FieldsFor)
	before, _ := drawn(f, 30)
	typeText(f, "xlsx")
	after, at := drawn(f, 30)
	hasDelimiter := func(line string) bool { return strings.HasPrefix(line, "Delimiter") }
	if !slices.ContainsFunc(before, hasDelimiter) || slices.ContainsFunc(after, hasDelimiter) || !slices.Contains(after, "Text encoding big5") {
		t.Errorf("it went from %q to %q", before, after)
	}
	if after[at] != "▸ File out.xlsx" || len(after) != len(before) {
		t.Errorf("the focus or the height has moved: %q", after)
	}
	for range kind.Fields().Fields {
		f.Step(1)
		if f.Field().Name == "delimiter" {
			t.Fatal("the focus went to a hidden input")
		}
	}
	// An input that is emptied stays for as long as it has the focus.
	f.Focus("encoding")
	f.ClearRow()
	if lines, at := drawn(f, 30); !strings.HasPrefix(lines[at], "▸ Text encoding") {
		t.Errorf("the input in focus is hidden: %q", lines)
	}
}
