package sessions_test

import "testing"

func TestMeanOfDecimalsIsRoundedOnce(t *testing.T) {
	got, err := runSteps(t, "k,v\na,0.1\na,0.2\na,0.3\nb,-0.05\nc,\n", "- group: {by: [k], aggregates: [{name: m, op: mean, column: v}]}\n")
	if want := "k,m\na,0.2\nb,-0.05\nc,\n"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
