package replay_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// wideTable has 40 columns c0, c1… of whole numbers, decimals and amounts, with some nulls.
func wideTable(rows int, lastCell string) string {
	const width = 40
	random := rand.New(rand.NewPCG(1, 2))
	var lines []string
	for row := range rows + 1 {
		cells := make([]string, width)
		for i := range cells {
			if row == 0 {
				cells[i] = fmt.Sprint("c", i)
			} else if random.IntN(9) > 0 {
				cells[i] = fmt.Sprintf([]string{"%d", "%d.50", "$%d"}[i%3], random.IntN(99))
			}
		}
		if row == rows {
			cells[width-1] = lastCell
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	return strings.Join(lines, "\n") + "\n"
}

func TestManyColumnsGiveWhatEachGivesAlone(t *testing.T) {
	input := wideTable(300, "1")
	for _, formula := range []string{"cell / 8", "coalesce(cell, 0)", "cell || c0", "if(c1 > 50, cell, c0)", "7", "cell"} {
		each := ""
		for _, columns := range []string{`"c2*"`, `"c3*"`, `c4, c5, c6, c7, c8, c9`, `"c1*", c0`} { // few enough for a plain query
			each += fmt.Sprintf("  - derive: {columns: [%s], formula: %q}\n", columns, formula)
		}
		const before, after = "  - filter: {where: c3 + 1 > 9}\n", "  - filter: {where: length(c6) < 9}\n"
		want, err := runSteps(t, input, before+each+after)
		if err != nil {
			t.Fatal(err)
		}
		got, err := runSteps(t, input, before+fmt.Sprintf("  - derive: {columns: ['*'], formula: %q}\n", formula)+after)
		if err != nil || got != want || strings.Count(got, "\n") < 100 {
			t.Errorf("%s gave %v\n%.600s\nwant\n%.600s", formula, err, got, want)
		}
	}
}

func TestAFaultAmongManyColumnsNamesItsCell(t *testing.T) {
	const step = "  - derive: {columns: ['*'], formula: sqrt(cell)}\n"
	for _, odd := range []string{"-1", "NA"} {
		input := wideTable(30, odd)
		if _, err := runSteps(t, input, step); err == nil || !strings.Contains(err.Error(), "in.csv:31") || !strings.Contains(err.Error(), `"c39"`) {
			t.Errorf("%s gave %v", odd, err)
		}
		if out, err := runSteps(t, input, step+"  - limit: {rows: 29}\n"); err != nil || strings.Count(out, "\n") != 30 {
			t.Errorf("the rows above %s gave %v", odd, err)
		}
	}
}
