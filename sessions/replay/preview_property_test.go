package replay_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"decant/engine/diag"
	"decant/sessions"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/sources/formats/csv"
	"decant/sources/formats/encode"
)

const firstRows = "limit: {rows: 3}"

// Each of these keeps the columns k, n and s, so they follow one another in any order.
var chainable = []string{
	"filter: {where: n > 2}",
	"filter: {where: \"s <> 'b' or k is null\"}",
	"filter: {where: \"n <> 'NA'\"}",
	"derive: {name: n, formula: n * 1.5 - 1}",
	"derive: {name: n, formula: n / 3}",
	"derive: {name: s, formula: k || n}",
	"derive: {name: k, formula: 'coalesce(n, 0) % 3'}",
	"sort: {by: [{column: n, descending: true}]}",
	"sort: {by: [k, s]}",
	"rename: {columns: {k: s, s: k}}",
	"group: {by: [k], aggregates: [{name: n, op: sum, column: n}, {name: s, op: concat, column: s, distinct: true}]}",
	"group: {by: [n, k], aggregates: [{name: s, op: last, column: s}]}",
	"group: {by: [s], aggregates: [{name: n, op: mean, column: n}, {name: k, op: first, column: n}]}",
	"unpivot: {keep: [n], key: k, value: s, drop_nulls: true}",
	"clean: {columns: [s, k], case: upper}",
	"replace: {columns: [n], find: '1', with: '2'}",
	"replace: {columns: [s], values: {a: b}}",
	"cast: {columns: [n], to: decimal, on_error: reject}",
	"cast: {columns: [k], to: text}",
	"fill: {columns: [n, s], direction: down, by: [k]}",
	"fill: {columns: [n], value: 0}",
	"distinct: {columns: [k, s]}",
	"filter: {where: \"s = 'A' or s = 'a'\"}",
	"filter: {where: k between 1 and 2}",
	firstRows,
	"limit: {rows: 1, by: [k], order: [{column: n, descending: true}]}",
	"sort: {by: [{column: s, collate: zh}]}",
	"select: {columns: [s, n, k]}",
	"derive: {columns: [n, k], formula: cell * 2}",
	"classify: {name: s, rules: [{where: n > 2, value: a}], otherwise: b}",
	"split: {column: s, separator: 京, rows: true}",
	"complete: {column: k, every: 1, by: [s]}",
	"assert: {where: n < 12, on_error: reject}",
	"append: {with: {file: in.csv, steps: [{drop: {columns: [padding]}}]}}",
	"join: {with: {file: in.csv}, keys: [k], kind: semi}",
	"join: {with: {inline: [{k: 1}, {k: 9}]}, keys: [{left: k, match: nearest}], kind: anti, once: true}",
	"group: {by: [k, s], aggregates: [{name: n, op: percentile, at: 30, column: n}]}",
	"running: {name: r, op: share, column: n, by: [s]}\n- drop: {columns: [n]}\n- rename: {columns: {r: n}}",
	"running: {name: r, op: change, column: n, order: [k]}\n- drop: {columns: [n]}\n- rename: {columns: {r: n}}",
	"running: {name: r, op: rank, order: [n]}\n- filter: {where: r <= 2}\n- drop: {columns: [r]}",
	"pivot: {by: [k], key: s, value: [n], op: max}\n- unpivot: {keep: [k], key: s, value: n}",
	"combine: {columns: [k, s], name: s}\n- derive: {name: k, formula: length(s)}",
}

// A replay fuses steps and guesses types; a preview keeps each step's rows and knows the types.
func TestExactPreviewEqualsReplay(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	row := func(t *rapid.T, numbers ...string) string {
		return rapid.SampledFrom([]string{"1", "2", "", "10"}).Draw(t, "k") + "," + rapid.SampledFrom(numbers).Draw(t, "n") + "," +
			rapid.SampledFrom([]string{"a", "b", "", `""`, "北京"}).Draw(t, "s") + ","
	}
	rapid.Check(t, func(draw *rapid.T) {
		// Long first rows push the later ones, which may be of another type, past the part that is guessed from.
		input, padding := "k,n,s,padding\n", strings.Repeat("x", rapid.SampledFrom([]int{0, 100_000}).Draw(draw, "padding"))
		for range 6 {
			input += row(draw, "1", "3", "12", "") + padding + "\n"
		}
		for range rapid.IntRange(0, 4).Draw(draw, "later rows") {
			input += row(draw, "5", "2.50", "0.125", "-7", "4", "99999999999999999999", "007", "NA") + "\n"
		}
		list := rapid.SliceOfN(rapid.SampledFrom(chainable), 1, 4).Draw(draw, "steps")
		r, err := load(t, map[string]string{"in.csv": input}, "- drop: {columns: [padding]}\n- "+strings.Join(list, "\n- "))
		if err != nil {
			draw.Fatal(err)
		}
		session := sessions.New(t.Context(), planner.Options{})
		defer session.Close()
		var last sessions.Outcome
		session.Preview(t.Context(), sessions.PreviewRequest{Recipe: r}, func(o sessions.Outcome) { last = o })
		var previewed strings.Builder
		if last.Err == nil {
			style := csv.Style{Header: true, Delimiter: ",", LineEnd: "\n"}
			last.Err = encode.Write(t.Context(), &previewed, last.Result.Rows(t.Context(), 0, last.Result.Len()), style.Layout(last.Result.Columns))
		}
		out := t.TempDir() + "/out.csv"
		_, err = run(t, r.WithOutputs(recipe.NewOutput(sources.Named(out))), planner.Options{})
		replayed, _ := os.ReadFile(out)
		if bug, crashed := errors.AsType[*diag.Bug](errors.Join(err, last.Err)); crashed {
			draw.Fatalf("%v\n%s", bug, bug.Stack)
		}
		if err == nil && last.Err != nil && slices.Contains(list, firstRows) { // A replay reads no further than a limit needs.
			return
		}
		if (err == nil) != (last.Err == nil) || string(replayed) != previewed.String() {
			draw.Fatal(fmt.Sprint("the preview gave\n", &previewed, last.Err, "\nand the replay\n", string(replayed), err))
		}
	})
}
