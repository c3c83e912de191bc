package sessions

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"decant/engine"
	"decant/engine/examples"
	"decant/sessions/result"
)

// oddCells stand among the regular ones, so that a formula meets what it was not made for.
var oddCells = []string{
	"", "", " ", "x", "n/a", "0", "-0.004", "007", "1.005", "99999999999", "31/02/2020", "2/3/04", "24:00", "12:00 am", " 1 May  2020 ",
	"ß İ ǆ", "a\tb\u3000", "O'Neil, d'arc", "${x} 100%", "a\nb", "张 三", "e\u0301 👍", `C:\a\b`, "1,5", "[-]",
}

// cellKind is a kind of column, with formulas that make plausible examples from it.
type cellKind struct {
	cell     func(*rand.Rand) string
	formulas []string
}

func oneOf(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func timesIn(layouts ...string) func(*rand.Rand) string {
	return func(r *rand.Rand) string { return time.Unix(r.Int64N(2e9), 0).UTC().Format(oneOf(r, layouts...)) }
}

func readAs(format string, formulas ...string) (all []string) {
	for _, formula := range formulas {
		all = append(all, strings.ReplaceAll(formula, "@", format))
	}
	return all
}

var (
	dateFormulas = []string{
		"strftime(@, '%A %-d %B %y')", "'Q' || quarter(@) || strftime(@, ' W%V %j')", "upper(strftime(@, '%b'))", "floor(year(@) / 10) * 10",
		"strftime(date_trunc('week', @), '%m/%d') || strftime(date_trunc('week', @) + interval 6 day, ' - %m/%d')", "strftime(last_day(@), '%d.%m.%Y')",
		"'周' || substr('一二三四五六日', isodow(@), 1)", "day(@) || case day(@) when 1 then 'st' when 2 then 'nd' else 'th' end",
	}
	clockFormulas = []string{
		"strftime(@, '%-I.%M %p')", "strftime(time_bucket(interval 15 minute, @ + interval 450 second), '%H:%M')",
		"strftime(time_bucket(interval 2 hour, @), '%-I%p-') || strftime(time_bucket(interval 2 hour, @) + interval 2 hour, '%-I%p')",
	}
	numberFormulas = []string{
		"format_number(@, '#,##0.0')", "format_number(@ * 100, '000000') || '%'", "round(@ / 5) * 5", "format_number(round(@ * 2) * 0.5, '0.00')",
		"floor(@ / 10) * 10 || '~' || (floor(@ / 10) * 10 + 9)", "translate(format_number(@, '#,##0.0#'), ',.', '.,')", "@ * 0.001", "ceil(@)",
	}
	amount = func(r *rand.Rand) string {
		return strconv.FormatFloat(float64(r.IntN(4e6)-1e6)/1000, 'f', 1+r.IntN(3), 64)
	}

	cellKinds = []cellKind{
		{func(r *rand.Rand) string {
			return oneOf(r, "Omar", "chloé", "Eva Maria", "STRAßE") + " " + oneOf(r, "Wu", "García", "O'Hara") + oneOf(r, ", ", ",") + oneOf(r, "ab-12", "Z-345", "q-6")
		}, []string{
			"upper(left(v, 1)) || '. ${ ' || split_part(split_part(v, ',', 1), ' ', -1)", "initcap(split_part(v, ',', 1))", "trim(split_part(v, ',', 2))",
			"lpad(regexp_extract(v, '\\d+'), 5, '0')", "replace(v, ' ', '_')", "right(v, 3) || substr(v, 2, 2)", "regexp_extract(v, ' (.*),', 1)",
			"if(contains(v, ', '), upper(v), split_part(v, ',', 1))", "regexp_replace(v, '\\P{Lu}', '', 'g')", "left(v, -2)",
			"upper(replace(split_part(v, ',', 1), ' ', '.'))", "regexp_replace(v, '^Omar ', '')", "left(v, 2) || repeat('*', length(v) - 2)",
		}},
		{func(r *rand.Rand) string {
			return oneOf(r, "广东", "黑龙江") + "省" + oneOf(r, "深圳", "哈尔滨", "佛山") + "市" + strconv.Itoa(r.IntN(300)) + "号"
		}, []string{"regexp_extract(v, '省(.*市)', 1)", "left(v, 1) || '**' || regexp_extract(v, '\\d+')"}},
		{amount, readAs("v", numberFormulas...)},
		{func(r *rand.Rand) string { return fmt.Sprintf("%de-3", r.IntN(1e5)*5) }, readAs("v", "format_number(@, '0.00')", "format_number(@ * 100, '0') || '%'")},
		{func(r *rand.Rand) string { return "net " + amount(r) + " kg" }, readAs(`try_cast(regexp_extract(v, '-?[\d.]+') as decimal(18, 3))`, numberFormulas...)},
		{timesIn(time.DateOnly), readAs("v", dateFormulas...)},
		{timesIn(time.RFC3339), readAs("v", clockFormulas...)},
		{timesIn("2 Jan 06", "January 2, 2006", "01022006", "2006年1月2日"), readAs("try_strptime(v, ['%d %b %y', '%B %d, %Y', '%m%d%Y', '%Y年%m月%d日'])", dateFormulas...)},
		{timesIn("3:04 PM", "15:04:05"), readAs("try_strptime(v, ['%I:%M %p', '%H:%M:%S'])", clockFormulas...)},
		{func(r *rand.Rand) string { return fmt.Sprintf("%d,%02d €", r.IntN(900), r.IntN(100)) }, readAs("v", numberFormulas...)},
	}
)

func rowsOf(t *testing.T, r *result.Result) []examples.Row {
	var scan examples.Scan
	err := engine.Each(t.Context(), r.Rows(t.Context(), 0, r.Len()), func(b *engine.Batch) error {
		for n := range b.Rows {
			scan.Add(b, n)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return scan.Rows
}

func TestLearntFormulasGiveWhatWasPredicted(t *testing.T) {
	t.Parallel()
	const regularRows = 12
	learnt, tried := 0, 0
	for seed := range 2 * len(cellKinds) {
		r, kind := rand.New(rand.NewPCG(uint64(seed), 19)), cellKinds[seed/2]
		var text strings.Builder
		text.WriteString("v,id,same\n")
		table := csv.NewWriter(&text)
		var cells []string
		for range regularRows {
			cells = append(cells, kind.cell(r))
		}
		cells = append(cells, "")
		if seed%2 == 1 {
			cells = append(cells, oddCells...)
		}
		for n, cell := range cells {
			_ = table.Write([]string{cell, "r" + strconv.Itoa(n), "k"}) // A builder takes any text.
		}
		table.Flush()
		regular, _, _ := strings.Cut(text.String(), ",r"+strconv.Itoa(regularRows)+",")
		teacher, w := newWorkbench(t, regular), newWorkbench(t, text.String())
		derive := func(w workbench, formula string) []examples.Row {
			return rowsOf(t, w.preview("derive: {name: out, formula: "+strconv.Quote(formula)+"}").Result)
		}
		source := w.preview("select: {columns: [v]}").Result
		rows := rowsOf(t, source)
		learner := examples.NewLearner(source.Columns, []int{0}, rows, time.UTC)
		for _, meant := range kind.formulas {
			var given []examples.Example
			for n, row := range derive(teacher, strings.ReplaceAll(meant, "${", "$${"))[:1+r.IntN(4)] {
				if want := row[len(row)-1].Text; want != "" {
					given = append(given, examples.Example{Row: rows[n], Want: want})
				}
			}
			if given == nil {
				continue
			}
			tried++
			found, err := learner.Learn(t.Context(), given)
			if err != nil {
				t.Logf("seed %d: nothing for %s", seed, meant)
				continue
			}
			learnt++
			for _, example := range given {
				if got := found.Guess(example.Row).Text; got != example.Want {
					t.Errorf("seed %d: %s gives %q for the example %q", seed, found.Text, got, example.Want)
				}
			}
			for n, row := range derive(w, found.Text) {
				if got, want := row[len(row)-1].Text, found.Guess(rows[n]).Text; got != want {
					t.Errorf("seed %d: %s gives %q for %q, and %q was predicted", seed, found.Text, got, rows[n][0].Text, want)
				}
			}
		}
	}
	if learnt < tried*9/10 {
		t.Errorf("only %d formulas were found for %d sets of examples", learnt, tried)
	}
}
