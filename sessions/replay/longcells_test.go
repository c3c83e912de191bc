package replay_test

import (
	"fmt"
	"strings"
	"testing"
)

// DuckDB gives 2,048 rows at a time however long they are, so such a chunk is cut into several batches.
func TestLongCellsComeBackWhole(t *testing.T) {
	t.Parallel()
	const rows = 150
	var input, want strings.Builder
	line := func(n int) (given, derived string) {
		if n%7 == 0 {
			return fmt.Sprintf("%d,", n), ""
		}
		return fmt.Sprintf("%d,%s", n, strings.Repeat(fmt.Sprint("x", n), 20_000)), strings.Repeat(fmt.Sprint("X", n), 20_000)
	}
	for n := range rows {
		given, _ := line(n)
		input.WriteString(given + "\n")
		given, derived := line(rows - 1 - n)
		want.WriteString(given + "," + derived + "\n")
	}
	const derive, sort = "- derive: {name: loud, formula: upper(text)}\n", "- sort: {by: [{column: n, descending: true}]}\n"
	for _, list := range []string{derive + sort, derive + "- limit: {rows: 999}\n" + sort} { // as one query, and with one for each batch first
		if got, err := runSteps(t, "n,text\n"+input.String(), list); err != nil || got != "n,text,loud\n"+want.String() {
			t.Errorf("%s gave %d bytes, %v", list, len(got), err)
		}
	}
}
