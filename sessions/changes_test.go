package sessions

import (
	"reflect"
	"testing"
)

func TestAKeysFirstSpellingIsNoChange(t *testing.T) {
	w := newWorkbench(t, "day,n\n2025/3/4,1\n2025-03-04,2\n")
	got := w.preview("group: {by: [day], aggregates: [{name: n, op: sum, column: n}]}").Changes
	if want := (Changes{Changed: []string{"n"}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
