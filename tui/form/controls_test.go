package form

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"decant/engine/rel"
	"decant/engine/spec"
	"decant/tui/theme"
)

type summary struct {
	By      spec.Columns `label:"One row for each"`
	Comment string       `form:"more"`
	Op      string       `spec:"required" choices:"sum|mean|percentile|count_distinct" means:"mean=average"`
	At      string       `when:"op=percentile"`
	Column  spec.Column
	Name    string       `tells:"op"`
	Trim    bool         `default:"true"`
	Where   spec.Formula `form:"more,condition"`
}

func summaryForm(focus string, pairs ...any) *Form {
	f := New(spec.Describe(&summary{}), spec.Mapping(pairs...))
	f.UseColumns(columnsNamed("paid", "id", "Unit", "Unit Price", "a, b", "q1", "q2", "q3", "${x}", "地区"))
	f.Propose()
	f.Focus(focus)
	return f
}

// press types text in which ← and → move through the options, ⌫ is backspace, ⇥ is tab and ↓ is down.
func press(f *Form, keys string) {
	for _, r := range keys {
		switch r {
		case '←':
			f.MoveOption(-1)
		case '→':
			f.MoveOption(1)
		case '⌫':
			f.Update(tea.KeyPressMsg{Code: tea.KeyBackspace})
		case '⇥':
			f.Step(1)
		case '↓':
			f.StepRow(1)
		default:
			typeText(f, string(r))
		}
	}
}

func TestTickingColumns(t *testing.T) {
	for keys, want := range map[string][]string{
		"id":               {"id"},
		",id":              {"q1", "id"},
		"ai":               {"paid"},
		"id, 地":            {"id", "地区"},
		"unit p":           {"Unit Price"},
		"unit，price":       {"Unit", "Unit Price"},
		"unit→":            {"Unit Price"},
		"price 地 ":         {"Unit Price", "地区"},
		"a, b":             {"a, b"},
		"→ → ←← ":          {"q2", "q3"},
		"id,地,⌫":           {"id"},
		"idx⌫":             {"id"},
		"q*":               {"q*"},
		"q*,q2 ":           {"q1", "q3"},
		"{x":               {"$${x}"},
		"${p}":             {"${p}"},
		"no such, id":      {"no such", "id"},
		`"ai",id,id,"x,y"`: {"ai", "id", "x,y"},
	} {
		f := summaryForm("by", "by", []string{"q1"})
		press(f, keys)
		if got := f.Values().Get("by"); got.Fingerprint() != spec.Of(want).Fingerprint() {
			t.Errorf("%q gave %s, want %q", keys, got.OneLine(), want)
		}
	}
}

func TestPickingAndReplacingAProposal(t *testing.T) {
	for _, c := range []struct{ field, keys, want string }{
		{"op", "m", "mean"}, {"op", "aver", "mean"}, {"op", "count d", "count_distinct"}, {"op", "total", "total"},
		{"op", "→", "mean"}, {"op", "←", "count_distinct"}, {"op", " ", "mean"}, {"op", "⌫", ""},
		{"column", "id", "id"}, {"column", "id→", "paid"}, {"column", "→", "paid"},
		{"trim", " ", "false"}, {"trim", "n", "false"}, {"trim", "false", "false"}, {"trim", "  ", ""},
		{"name", "ab", "ab"}, {"name", "⌫s", "totas"}, {"name", " ", " "},
		{"where", "id", "id"}, {"where", " or q1", "paid or q1"},
	} {
		f := summaryForm(c.field, "op", "sum", "name", "total", "where", "paid")
		press(f, c.keys)
		if got := f.Values().Get(c.field).Text(); got != c.want {
			t.Errorf("%q in %s gave %q, want %q", c.keys, c.field, got, c.want)
		}
	}
}

func TestOnlyAProposedNameGoesWithItsOp(t *testing.T) {
	f := summaryForm("op", "op", "sum", "name", "total")
	press(f, "m")
	if name := f.Values().Get("name"); name != nil {
		t.Errorf("the mean is named %s", name.Text())
	}
	press(f, "⇥⇥mine")
	f.Focus("op")
	press(f, "s")
	if name := f.Values().Get("name").Text(); name != "mine" {
		t.Errorf("the name that was typed became %q", name)
	}
}

func expectLines(t *testing.T, f *Form, shown bool, wanted ...string) {
	t.Helper()
	lines, _ := drawn(f, 20)
	for _, want := range wanted {
		if slices.Contains(lines, want) != shown {
			t.Errorf("that %q is among %q should be %v", want, lines, shown)
		}
	}
}

func TestFoldingHidesNoValue(t *testing.T) {
	f := summaryForm("op")
	expectLines(t, f, true, "One row for each", "Trim yes", "↓ More Comment · Where")
	expectLines(t, f, false, "Comment", "At")
	press(f, "p↓95")
	expectLines(t, f, true, "▸ At 95")
	f.Focus("op")
	press(f, "s↓↓↓↓↓  x\u3000")
	expectLines(t, f, true, "Op sum", "At 95", "▸ Comment ␣␣x␣", "Where")
	expectLines(t, summaryForm("op", "comment", "kept"), true, "Comment kept")
}

func TestEnterGoesToWhatIsMissing(t *testing.T) {
	f := summaryForm("by")
	if !f.FocusMissing() || f.Field().Name != "op" || f.FocusMissing() {
		t.Errorf("the focus is on %s", f.Field().Name)
	}
	f = summaryForm("where", "op", "sum")
	press(f, "↓id")
	if !f.FocusMissing() || f.Field().Name != "value" || !f.FocusMissing() {
		t.Errorf("a test with no value was let through, with the focus on %s", f.Field().Name)
	}
}

func TestTheBuilderAddsToATypedFormula(t *testing.T) {
	for typed, want := range map[string]string{
		"q1 + q2 > 3":      "q1 + q2 > 3 and id = 'x'",
		"q1 > 1 OR q2 > 2": "(q1 > 1 OR q2 > 2) and id = 'x'",
		"q1 > q2 -- why":   "(q1 > q2 -- why\n) and id = 'x'",
	} {
		f := summaryForm("where")
		press(f, typed+"⇥id⇥⇥x")
		if got := f.Values().Get("where").Text(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheBuilderTakesValuesAsTheColumnSpellsThem(t *testing.T) {
	day := rel.Column{Name: "day", Type: rel.Type{Kind: rel.Date, Spelling: rel.DayFirst}}
	paid := rel.Column{Name: "paid", Type: rel.Type{Kind: rel.Decimal, Amounts: true}}
	for want, c := range map[string]comparison{
		"day > '2026-01-03'":                        {day, findTest(">"), "03/01/2026"},
		"day between '2026-01-14' and '2026-02-01'": {day, findTest("between"), "14/01/2026 and 2026-02-01"},
		"paid between 5 and 1200":                   {paid, findTest("between"), "$5 and $1,200"},
	} {
		if got := c.formula(); got != want || !c.complete() {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if (comparison{paid, findTest("between"), "1,200"}).complete() {
		t.Error("a range with one end was let through")
	}
}

func TestEveryBuiltConditionIsReadBack(t *testing.T) {
	columns := rel.Schema{
		{Name: "contains", Type: rel.Type{Kind: rel.Text}}, {Name: `a "and" b`, Type: rel.Type{Kind: rel.Decimal}}, {Name: "列2", Type: rel.Type{Kind: rel.Date}},
	}
	for _, column := range columns {
		for _, test := range tests {
			for _, value := range []string{"-1.5", "it's and ${x}", "{column}, 2", "' or ''='"} {
				if test.operands == two {
					value = "0 and " + value
				}
				term := comparison{column, test, value}.formula()
				text := allOf([]string{term, term})
				var terms []string
				for _, c := range readComparisons(text, columns) {
					terms = append(terms, c.formula())
				}
				if allOf(terms) != text {
					t.Errorf("%s was read as %q", text, terms)
				}
			}
		}
	}
}

func TestANumberIsReadAsItsColumnSpellsIt(t *testing.T) {
	for _, c := range []struct {
		spelling    rel.Spelling
		typed, want string
	}{
		{rel.DecimalComma, "1.200", "1200"}, {rel.DecimalComma, "30.5", "30.5"}, {rel.Plain, "1.200", "1.200"},
		{rel.Grouped, "(1,200)", "-1200"}, {rel.Plain, "1 or true", "'1 or true'"},
	} {
		column := rel.Column{Name: "n", Type: rel.Type{Kind: rel.Decimal, Spelling: c.spelling}}
		if got := (comparison{column, findTest("is"), c.typed}).formula(); got != "n = "+c.want {
			t.Errorf("%s gave %s, want %s", c.typed, got, c.want)
		}
	}
}

func TestAFormulaWrapsAndTheCursorGoesByLines(t *testing.T) {
	text := strings.Repeat("地区 = '华北' or ", 8) + "\n" + strings.Repeat("x", 70)
	f := New(spec.Describe(&order{}), spec.Mapping("where", text))
	f.Focus("where")
	lines, last := drawn(f, 20)
	if all := strings.ReplaceAll(strings.Join(lines, ""), " ", ""); !strings.Contains(all, strings.Join(strings.Fields(text), "")) {
		t.Errorf("some of the formula is not in %q", lines)
	}
	for y := last - 1; f.Field().Name == "where"; y-- {
		f.StepRow(-1)
		if lines, at := drawn(f, 20); f.Field().Name == "where" && at != y {
			t.Fatalf("the cursor is on line %d of %q, want %d", at, lines, y)
		}
	}
}

func TestAFormKeepsToItsSize(t *testing.T) {
	for _, size := range [][2]int{{38, 2}, {38, 5}, {78, 12}} {
		f := summaryForm("by", "by", []string{strings.Repeat("长", 60)}, "where", strings.Repeat("id > 1 or ", 40))
		for range 20 {
			f.Layout(size[0], size[1])
			lines, cursor := f.View()
			tooWide := slices.ContainsFunc(lines, func(line string) bool { return theme.Width(line) > size[0] })
			if tooWide || len(lines) > size[1] || cursor.X >= size[0] || cursor.Y < 0 || cursor.Y >= len(lines) {
				t.Fatalf("in %v, with the cursor at %v: %q", size, cursor, lines)
			}
			f.Step(1)
		}
	}
}

func BenchmarkAKeyAmongManyColumns(b *testing.B) {
	names := make([]string, 2000)
	for i := range names {
		names[i] = fmt.Sprint("Column 列 ", i)
	}
	f, columns := New(spec.Describe(&summary{}), nil), rel.Untyped(names)
	f.UseColumns(func() rel.Schema { return columns })
	for b.Loop() {
		for _, key := range []string{"c", "⌫"} {
			press(f, key)
			f.Layout(78, 12)
			f.View()
		}
	}
}
