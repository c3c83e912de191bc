package engine

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"decant/engine/diag"
)

func rejectsOf(t *testing.T, log *Log) string {
	var text strings.Builder
	if err := log.WriteRejects(&text); err != nil {
		t.Error(err)
	}
	return text.String()
}

func checkNotes(t *testing.T, log *Log, want ...string) {
	t.Helper()
	var got []string
	for _, note := range log.Notes() {
		got = append(got, note.String())
	}
	if !slices.Equal(got, want) {
		t.Errorf("got the notes %q\nwant %q", got, want)
	}
}

func TestPositionsKeepTheirOriginAndLine(t *testing.T) {
	var origins Origins
	const lastLine = 1<<lineBits - 1
	Parallel(200, func(i int) {
		name := "file" + strconv.Itoa(i%20)
		origin := origins.Named(name)
		if origin != origins.Named(name) {
			t.Errorf("%s has two origins", name)
		}
		for _, line := range []int{0, i, lastLine} {
			want := diag.Place{Name: name, Line: int64(line)}
			if at := origin.At(line); origins.Place(at) != want || origin.Place(at) != want {
				t.Errorf("%v came back as %v and %v", want, origins.Place(at), origin.Place(at))
			}
		}
	})
	if place := origins.Place(0); place != (diag.Place{}) {
		t.Errorf("the unknown position is at %v", place)
	}
}

func TestNotesDoNotDependOnWhichCoreCameFirst(t *testing.T) {
	var origins Origins
	file := origins.Named("a.csv")
	log := NewLog(&origins)
	step := log.For(diag.Step{Name: "split"})
	Parallel(100, func(i int) {
		step.Add(file.At(109-i), diag.Countf(2, "cell", "cut %s"))
		step.Add(file.At(1), diag.Countf(0, "cell", "cut %s"))
		log.Add(file.At(7), diag.Notef("skipped a title").Hintf("set skip"))
		step.Add(0, diag.Notef("found %d parts", 2+i%2))
	})
	checkNotes(t, log, "split: found 2 parts", "split: found 3 parts", "a.csv:7: skipped a title; set skip", "a.csv:10: cut 200 cells")
}

func TestAFreshLogSharesOnlyOriginsAndStep(t *testing.T) {
	var origins Origins
	log := NewLog(&origins).For(diag.Step{Name: "cast"})
	log.Add(0, diag.Notef("old"))
	log.For(diag.Step{}).MarkPartial()
	fresh := log.Fresh()
	fresh.Add(0, diag.Notef("new"))
	fresh.Add(origins.Named("a.csv").At(2), diag.Notef("placed"))
	checkNotes(t, log, "cast: old")
	checkNotes(t, fresh, "cast: new", "a.csv:2: placed")
	if !log.Partial() || fresh.Partial() {
		t.Errorf("partial is %t, and %t in the fresh log", log.Partial(), fresh.Partial())
	}
}

func TestRejectsAreWrittenFromTheFirstStepToTheLast(t *testing.T) {
	var origins Origins
	file := origins.Named("a.csv")
	reject := func(log *Log, line int, row string) {
		if err := log.Reject(file.At(line), "bad", row); err != nil {
			t.Fatal(err)
		}
	}
	earlier := NewLog(&origins)
	reject(earlier, 9, "x")

	log := NewLog(&origins)
	last, first := log.For(diag.Step{Name: "assert"}), log.For(diag.Step{Name: "cast"})
	reject(last, 2, "1,2")
	reject(first, 5, "3")
	log.Include(earlier)
	want := "step,line,reason,row\nsource,a.csv:9,bad,x\ncast,a.csv:5,bad,3\nassert,a.csv:2,bad,\"1,2\"\n"
	if got := rejectsOf(t, log); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	const note = ": rejected 1 row; --rejects writes them to a file"
	checkNotes(t, log, "a.csv:2"+note, "a.csv:5"+note, "a.csv:9"+note)
}
