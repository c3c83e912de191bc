package formula

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clipperhouse/displaywidth"

	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/rel"
	"decant/engine/spec"
)

var schema = rel.Schema{
	{Name: "n", Type: rel.Of(rel.Integer)},
	{Name: "price", Type: rel.Type{Kind: rel.Decimal, Scale: 2}},
	{Name: "x", Type: rel.Of(rel.Float)},
	{Name: "name", Type: rel.Of(rel.Text)},
	{Name: "day", Type: rel.Of(rel.Date)},
	{Name: "score", Type: rel.Type{Kind: rel.Integer, HasInvalid: true}},
	{Name: "when", Type: rel.Type{Kind: rel.Date, Spelling: rel.Unclear}},
	{Name: "单价", Type: rel.Of(rel.Integer)},
	{Name: `a "b"`, Type: rel.Of(rel.Text)},
}

func newCompiler(t *testing.T) Compiler {
	db, err := duck.Open(duck.Options{Memory: 256 << 20})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	params := spec.Params{Values: map[string]spec.Param{
		"least": {Name: "least", Value: "2.5"}, "code": {Name: "code", Value: "007"}, "quote": {Name: "quote", Value: "it's, n"},
	}}
	return Compiler{Connect: db.Connect, Params: params, Now: time.Date(2025, 3, 4, 5, 6, 7, 0, time.UTC)}
}

// leaves lists what an expression reads: "cell n" for a column as read, "value n" for one by its type, and its constants.
func leaves(expr rel.Expr) string {
	var found []string
	rel.Walk(expr, func(e rel.Expr) {
		switch e := e.(type) {
		case rel.Ref:
			found = append(found, "ref "+schema[e.Index].Name)
		case rel.Cell:
			found = append(found, "cell "+schema[e.Index].Name)
		case rel.Value:
			found = append(found, "value "+schema[e.Index].Name)
		case rel.Literal:
			found = append(found, e.T.String()+" "+e.Text)
		}
	})
	return strings.Join(found, "; ")
}

func TestFormulasGetTheirTypes(t *testing.T) {
	compiler := newCompiler(t)
	float, text := rel.Of(rel.Float), rel.Of(rel.Text)
	for formula, want := range map[string]rel.Type{
		"n + 1":                      rel.Exact(0),
		"price + 0.125":              rel.Exact(3),
		"price * price":              rel.Exact(4),
		"price / n":                  float,
		"price + x":                  float,
		"n // 2":                     rel.Exact(0),
		"1.50":                       {Kind: rel.Decimal, Scale: 2, Spelling: rel.FixedScale},
		"round(price, 1)":            rel.Exact(1),
		"cast(x as decimal(10, 3))":  {Kind: rel.Decimal, Scale: 3, Wide: true, Spelling: rel.FixedScale},
		"cast(name as datetime)":     rel.Of(rel.Timestamp),
		"name::bool":                 rel.Of(rel.Boolean),
		"day + 1":                    rel.Of(rel.Date),
		"date_trunc('month', day)":   rel.Of(rel.Date),
		"upper(n) || name":           text,
		"coalesce(n, 'none')":        text,
		"if(n > 1, n, price)":        rel.Exact(2),
		"string_split(name, ',')":    rel.Of(rel.JSON),
		"n between 1 and 2 or x > 0": rel.Of(rel.Boolean),
		"null":                       {},
	} {
		expr, err := compiler.Value(t.Context(), formula, schema)
		if err != nil {
			t.Errorf("%s: %v", formula, err)
		} else if expr.Type() != want {
			t.Errorf("%s has the type %#v, want %#v", formula, expr.Type(), want)
		}
	}
}

func TestColumnsAreReadAsCellsOrAsValues(t *testing.T) {
	compiler := newCompiler(t)
	for formula, want := range map[string]string{
		"price":                "ref price",
		"n = 7":                "value n; integer 7",
		"n = '7'":              "value n; integer 7",
		"n = '007'":            "cell n; text 007",
		"score = 'NA'":         "cell score; text NA",
		"score = '7'":          "cell score; text 7",
		"score > '7'":          "value score; integer 7",
		"n = name":             "cell n; cell name",
		"length(price)":        "cell price",
		`"when" is null`:       "cell when",
		"day < 'Jan 2, 2025'":  "value day; date 2025-01-02",
		"day < today()":        "value day; date 2025-03-04",
		"price > ${least}":     "value price; decimal 2.5",
		"${code}":              "text 007",
		"name = ${quote}":      "value name; text it's, n",
		"concat('<${quote}>')": "text <it's, n>",
	} {
		expr, err := compiler.Value(t.Context(), formula, schema)
		if err != nil || leaves(expr) != want {
			t.Errorf("%s reads %s, %v; want %s", formula, leaves(expr), err, want)
		}
	}
}

func TestErrorsPointAtTheirCause(t *testing.T) {
	compiler := newCompiler(t)
	// In each formula, ^ stands before the text that is at fault.
	for _, c := range []struct{ formula, reason, hint string }{
		{"n + ^prise > 1", `no column "prise"`, `did you mean "price"?`},
		{`name = ^"Oslo"`, `no column "Oslo"`, "text goes in single quotes: 'Oslo'"},
		{"单价 > 1 and\n  单价 < ^nope", `no column "nope"`, `did you mean "name"?`},
		{"${least} + ${least} > ^nope", `no column "nope"`, `did you mean "name"?`},
		{"n + ^name > 1", `text column "name" is not a number`, "add a cast step"},
		{"n > ^'many'", `integer column "n" cannot be compared with "many"`, "write a number as 1234.5"},
		{"name > ^1", `text column "name" cannot be compared with the number 1`, "put the value in single quotes"},
		{`today() > ^"when"`, "the order of day, month and year", "day-first"},
		{"n > 1 and ^price", `decimal column "price" is not true or false`, "compare it with something"},
		{"name = ^uper(name)", `no function "uper"`, `did you mean "upper"?`},
		{"name = ^left(name)", "left does not take 1 argument", "left(text, count)"},
		{"1 < ^sum(n)", "a formula works on one row", "group"},
		{"x < ^random()", "would give another result on each run", "seed"},
		{"cast(^n as decimal) > 1", "say how many decimals to keep", ""},
		{"cast(^n as intger) > 1", `no type "intger"`, `did you mean "integer"?`},
		{"n > 1 ^) or x", "a ) has no ( before it", ""},
		{"^n > 1, x > 1", "a formula is one expression", "double quotes"},
		{"^n > 1 from t", "a formula is one expression", "double quotes"},
	} {
		offset, formula := strings.Index(c.formula, "^"), strings.Replace(c.formula, "^", "", 1)
		_, err := compiler.Condition(t.Context(), formula, schema)
		located, ok := errors.AsType[*Error](err)
		usage := diag.AsUsage(err)
		if !ok || usage == nil {
			t.Errorf("%s gave %v", formula, err)
			continue
		}
		if located.Offset != offset || !strings.Contains(usage.Reason, c.reason) || !strings.Contains(usage.Hint, c.hint) {
			t.Errorf("%s gave the reason %q and the hint %q at %d", c.formula, usage.Reason, usage.Hint, located.Offset)
		}
	}
}

func TestThePointerCountsColumnsOfTheScreen(t *testing.T) {
	const formula = "n > 1 and\n单价 < nope\nor x"
	text, pointer := (&Error{Formula: formula, Offset: strings.Index(formula, "nope")}).Pointer(80)
	if text != "单价 < nope" || pointer != "       ^" {
		t.Errorf("got\n%s\n%s", text, pointer)
	}
}

func TestThePointerStaysInViewInALongFormula(t *testing.T) {
	for _, c := range [][2]string{{"", "…数量 + 数量 + nope"}, {strings.Repeat(" + n", 9), "… 数量 + nope + n"}} {
		formula := strings.Repeat("数量 + ", 30) + "nope" + c[0]
		text, pointer := (&Error{Formula: formula, Offset: strings.Index(formula, "nope")}).Pointer(20)
		before, _, _ := strings.Cut(text, "nope")
		if !strings.HasPrefix(text, c[1]) || len(pointer) != displaywidth.String(before)+1 {
			t.Errorf("got\n%s\n%s", text, pointer)
		}
	}
}

func TestEveryListedFunctionCompiles(t *testing.T) {
	compiler := newCompiler(t)
	arguments := map[class]string{
		textClass: "name", countClass: "1", numberClass: "price", floatClass: "x", timeClass: "day", instantClass: "day", valueClass: "n",
	}
	constants := map[string]string{"condition": "true", "unit": "'day'", "format": "'%Y'", "flags": "'i'", "pattern": "'(a)'", "mask": "'0.0'"}
	for _, function := range Functions() {
		names, _ := function.parameters()
		args := make([]string, len(names))
		for i, name := range names {
			args[i] = cmp.Or(constants[strings.Trim(name, "[]")], arguments[function.class(i)])
		}
		formula := function.Name() + "(" + strings.Join(args, ", ") + ")"
		if _, err := compiler.Value(t.Context(), formula, schema); err != nil {
			t.Errorf("%s: %v", formula, err)
		}
	}
}

func TestWrittenConditionsCompile(t *testing.T) {
	compiler := newCompiler(t)
	for _, c := range []struct{ column, cell, written, reads string }{
		{"price", "1.50", "price = 1.50", "value price; decimal 1.50"},
		{"score", "7", "score = '7'", "cell score; text 7"},
		{"when", "", `"when" is null`, "cell when"},
		{"单价", "1,234", "单价 = '1,234'", "cell 单价; text 1,234"},
		{`a "b"`, "it's ${code}", `"a ""b""" = 'it''s $${code}'`, `value a "b"; text it's ${code}`},
	} {
		written := Equals(schema[schema.Index(c.column)], c.cell)
		expr, err := compiler.Condition(t.Context(), written, schema)
		if written != c.written || err != nil || leaves(expr) != c.reads {
			t.Errorf("got %s, which reads %s, %v; want %s", written, leaves(expr), err, c.written)
		}
	}
}

func TestEveryKeywordCanNameAColumn(t *testing.T) {
	compiler := newCompiler(t)
	conn, err := compiler.Connect()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	keywords, err := conn.Strings(t.Context(), "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'")
	if err != nil || len(keywords) == 0 {
		t.Fatal(keywords, err)
	}
	for _, keyword := range slices.Concat(keywords...) {
		columns := rel.Schema{{Name: keyword, Type: rel.Of(rel.Integer)}}
		if _, err := compiler.Condition(t.Context(), Equals(columns[0], "1"), columns); err != nil {
			t.Errorf("%s: %v", Equals(columns[0], "1"), err)
		}
	}
}
