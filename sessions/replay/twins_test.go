package replay_test

import (
	"fmt"
	"strings"
	"testing"

	"decant/sessions/planner"
	"decant/sessions/replay/replaytest"
)

func TestTwinsAreFoundAmongAnyNumberOfKeys(t *testing.T) {
	var many strings.Builder
	for i := range 500_000 {
		fmt.Fprintf(&many, "%d.5\n", i)
	}
	for last, want := range map[string]string{
		"499999.50\n499998.50\n499997.50": `"499999.5" and "499999.50"`, "0.50": `"0.5" and "0.50"`, "0.60": "",
	} {
		r, err := load(t, map[string]string{"in.csv": "k\n" + many.String() + last + "\n"}, "- distinct: {}")
		if err != nil {
			t.Fatal(err)
		}
		_, notes, err := replaytest.Run(t.Context(), r, planner.Options{Memory: 128 << 20})
		if err != nil || (want == "") != (len(notes) == 0) || !strings.Contains(fmt.Sprint(notes), want) {
			t.Errorf("after %q: got %v, %v; want %s", last, notes, err, want)
		}
	}
}
