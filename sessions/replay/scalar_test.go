package replay_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// sameAsFormula checks that some steps give the rows that others with a formula do.
func sameAsFormula(t *testing.T, input, steps, withFormula string) {
	t.Helper()
	got, _, err := tidyCSV(t, input, steps)
	if err != nil {
		t.Fatal(err)
	}
	want, _, err := tidyCSV(t, input, withFormula)
	if err != nil {
		t.Fatal(err)
	}
	if got != want {
		t.Errorf("%s gives\n%s\nbut %s gives\n%s", steps, got, withFormula, want)
	}
}

// A cluster runs the formula that a step's function stands for, so the two have to agree.
func TestTextStepsAgreeWithFormulas(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	letters := []rune("aAbk  ßẞİıǅΣςſ\u212a'’1２\u3000\u00a0\u200b\ufeff\t\n,\\$中\u0301\u0345ⓐ½Ⅷ𐐀😀")
	var input strings.Builder
	input.WriteString("k,v\n1,\n")
	for range 400 {
		text := make([]rune, random.IntN(8))
		for i := range text {
			text[i] = letters[random.IntN(len(letters))]
		}
		fmt.Fprintf(&input, "1,\"%s\"\n", string(text))
	}
	const space = `\pZ\t\n`
	for step, formula := range map[string]string{
		`clean: {columns: v}`:                                                   `regexp_replace(v, '^[` + space + `\p{Cf}]+|[` + space + `\p{Cf}]+$', '', 'g')`,
		`clean: {columns: v, trim: false, collapse: true}`:                      `regexp_replace(v, '[` + space + `]+', ' ', 'g')`,
		`clean: {columns: v, trim: false, case: upper}`:                         `upper(v)`,
		`clean: {columns: v, trim: false, case: lower}`:                         `lower(v)`,
		`clean: {columns: v, trim: false, case: title}`:                         `initcap(v)`,
		`replace: {columns: v, find: ' ', with: ','}`:                           `replace(v, ' ', ',')`,
		`replace: {columns: v, find: k, with: $1, ignore_case: true}`:           `regexp_replace(v, '(?i)k', '$1', 'g')`,
		`replace: {columns: v, find: 'a*', with: '-', regex: true}`:             `regexp_replace(v, 'a*', '-', 'g')`,
		`replace: {columns: v, find: '(a)|(b)', with: '\2$1a\\1', regex: true}`: `regexp_replace(v, '(a)|(b)', '\2\1a\\1', 'g')`,
	} {
		sameAsFormula(t, input.String(), step, fmt.Sprintf("derive: {name: v, formula: %q}", formula))
	}
}

func TestWindowsAgreeWithFormulas(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	var input strings.Builder
	input.WriteString("k,t\n1,\n")
	for range 200 { // on both sides of 1970 and of 2000, from which windows are counted
		fmt.Fprintf(&input, "1,%s\n", time.Unix(random.Int64N(4e9)-2e9, 0).UTC().Format(time.DateTime))
	}
	for size, origin := range map[string]string{"7 minutes": "1970-01-01", "3 days": "1970-01-01", "2 weeks": "1970-01-05", "5 months": "2000-01-01"} {
		start := fmt.Sprintf("time_bucket(interval '%s', t, timestamp '%s')", size, origin)
		sameAsFormula(t, input.String(), fmt.Sprintf("group: {window: {column: t, size: %s}}", size), fmt.Sprintf(
			"{derive: {name: window_start, formula: %q}}, {derive: {name: window_end, formula: window_start + interval '%s'}}, "+
				"{group: {by: [window_start, window_end]}}", start, size))
	}
}

func TestTextThatOutgrowsItsBatch(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 5000)
	var input, want strings.Builder
	for row := range 4000 {
		fmt.Fprintf(&input, "a%d\n", row)
		fmt.Fprintf(&want, "%s%d\n", long, row)
	}
	got, _, err := tidyCSV(t, "v\n"+input.String(), "replace: {columns: v, find: a, with: "+long+"}")
	if err != nil || got != "v\n"+want.String() {
		t.Errorf("got %d bytes and %v, want %d", len(got), err, want.Len()+2)
	}
}

// Each of these steps looks at the first rows that the one before gave. They must not be taken for all rows.
func TestLateCellAfterManyEdits(t *testing.T) {
	t.Parallel()
	input := "v\n" + strings.Repeat("a1\n", 300_000) + "a0.5\n"
	got, _, err := tidyCSV(t, input, "{replace: {columns: v, find: a, with: b}}, {clean: {columns: v, case: upper}}, "+
		"{replace: {columns: v, find: B}}, {group: {aggregates: [{name: s, op: sum, column: v}]}}")
	if want := "s\n300000.5\n"; err != nil || got != want {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}
