package store

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"decant/engine"
	"decant/engine/rel"
)

const width = 2

type row struct {
	texts [width]string
	forms [width]engine.Form
	at    engine.Position
}

// randomRows returns rows with cells of up to longest bytes, in every form, whose positions go both up and down.
func randomRows(random *rand.Rand, count, longest int) []row {
	rows := make([]row, count)
	for i := range rows {
		rows[i].at = engine.Position(random.Uint64N(1 << 44))
		for column := range width {
			form := engine.Form(random.IntN(4))
			if form != engine.Null {
				rows[i].forms[column] = form
				rows[i].texts[column] = strings.Repeat(string(rune('a'+random.IntN(26))), random.IntN(1+random.IntN(longest)))
			}
		}
	}
	return rows
}

func streamOf(rows []row, morselRows int) engine.Stream {
	var morsels []engine.Morsel
	for part := range slices.Chunk(rows, morselRows) {
		b := engine.NewBuilder(width)
		for _, r := range part {
			b.AddRow([]engine.Cell{b.AddString(r.texts[0], r.forms[0]), b.AddString(r.texts[1], r.forms[1])}, r.at)
		}
		morsels = append(morsels, b.Morsel())
	}
	return engine.Morsels(morsels...)
}

func rowsOf(t *testing.T, s engine.Stream) (rows []row) {
	t.Helper()
	err := engine.Each(t.Context(), s, func(b *engine.Batch) error {
		for i := range b.Rows {
			r := row{at: b.Position(i)}
			for column, v := range b.Columns {
				if v.Cells != nil {
					r.texts[column], r.forms[column] = string(v.Bytes(i)), v.Cells[i].Form()
				}
			}
			rows = append(rows, r)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
	return rows
}

func TestATableGivesBackAnyRangeOfItsRows(t *testing.T) {
	for _, longest := range []int{20, 8000} {
		random := rand.New(rand.NewPCG(uint64(longest), 1))
		rows, table := randomRows(random, 1500, longest), NewTable(width)
		for _, part := range [][]row{rows[:700], rows[700:]} {
			if err := table.Append(t.Context(), streamOf(part, 1+random.IntN(200))); err != nil {
				t.Fatal(err)
			}
		}
		if spilled := table.file != nil; spilled != (table.Bytes() > memoryBytes) || spilled != (longest > 20) {
			t.Errorf("with %d bytes, spilled is %t", table.Bytes(), spilled)
		}
		if table.Len() != int64(len(rows)) || !slices.Equal(rowsOf(t, table.Rows()), rows) {
			t.Fatalf("cells of up to %d bytes did not come back", longest)
		}
		for range 40 {
			from := random.IntN(len(rows) + 10)
			to := from + random.IntN(1+random.IntN(500))
			want := slices.Clone(rows[min(from, len(rows)):min(to, len(rows))])
			if !slices.Equal(rowsOf(t, table.Range(int64(from), int64(to))), want) {
				t.Fatalf("rows %d to %d differ", from, to)
			}
			for i := range want {
				want[i].texts[0], want[i].forms[0] = "", engine.Null
			}
			if !slices.Equal(rowsOf(t, table.Part(int64(from), int64(to), []rel.Use{0, rel.UseCell})), want) {
				t.Fatalf("the second column of rows %d to %d differs", from, to)
			}
		}
	}
}

func TestATableCanBeReadWhileItGrows(t *testing.T) {
	rows, table := randomRows(rand.New(rand.NewPCG(2, 1)), 1500, 8000), NewTable(width)
	done := make(chan error, 1)
	go func() { done <- table.Append(t.Context(), streamOf(rows, 20)) }()
	for growing := true; growing; {
		growing = len(done) == 0
		to := table.Len()
		from := max(to-30, 0)
		if !slices.Equal(rowsOf(t, table.Range(from, to)), rows[from:to]) {
			t.Fatalf("rows %d to %d differ", from, to)
		}
	}
	if err := <-done; err != nil || table.Len() != int64(len(rows)) {
		t.Errorf("stored %d rows, %v", table.Len(), err)
	}
}

func TestARecorderServesEachPassOrRefusesIt(t *testing.T) {
	const morselRows, refused = 10, -1
	head, retained, last := engine.Pass{Head: true, Retain: true}, engine.Pass{Retain: true}, engine.Pass{}
	for name, c := range map[string]struct {
		rows   int
		passes []engine.Pass
		want   []int // the number of rows in each pass
	}{
		"a replay":              {35, []engine.Pass{head, head, last}, []int{10, 10, 35}},
		"rows that are kept":    {35, []engine.Pass{head, retained, head, last, last}, []int{10, 35, 10, 35, 35}},
		"rows that are not":     {35, []engine.Pass{last, head, last, retained}, []int{35, 10, refused, refused}},
		"one morsel is all":     {7, []engine.Pass{head, last, last}, []int{7, 7, 7}},
		"a stream with no rows": {0, []engine.Pass{head, last, last}, []int{0, 0, 0}},
	} {
		rows := randomRows(rand.New(rand.NewPCG(3, 1)), c.rows, 20)
		live := streamOf(rows, morselRows).AfterClose(func() { t.Errorf("%s: the recorder closed its stream", name) })
		recorder := NewRecorder(t.Context(), live, width)
		for i, pass := range c.passes {
			pass.Log = engine.NewLog(&engine.Origins{})
			s, err := recorder.Rows(t.Context(), pass)
			if (err != nil) != (c.want[i] == refused) {
				t.Fatalf("%s: pass %d gave the error %v", name, i, err)
			}
			if err != nil {
				continue
			}
			if got := rowsOf(t, s); !slices.Equal(got, rows[:c.want[i]]) || pass.Log.Partial() != (len(got) < len(rows)) {
				t.Errorf("%s: pass %d gave %d rows, and partial is %t", name, i, len(got), pass.Log.Partial())
			}
		}
	}
}

func TestCancellingAPassLeavesTheRecordingRunning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rows := randomRows(rand.New(rand.NewPCG(4, 1)), 50, 20)
		resume, taken := make(chan struct{}), 0
		live := streamOf(rows, 10).Wrap(func(morsel engine.Morsel) engine.Morsel {
			taken++
			slow := taken == 3
			return func(emit engine.Emit) error {
				if slow {
					<-resume
				}
				return morsel(emit)
			}
		})
		recorder := NewRecorder(t.Context(), live, width)
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			synctest.Wait()
			cancel()
		}()
		if _, err := recorder.Rows(ctx, engine.Pass{Retain: true}); !errors.Is(err, context.Canceled) {
			t.Errorf("the cancelled pass gave %v", err)
		}
		close(resume)
		s, err := recorder.Rows(t.Context(), engine.Pass{})
		if err != nil || !slices.Equal(rowsOf(t, s), rows) {
			t.Errorf("the next pass did not get all rows: %v", err)
		}
	})
}

func TestARecorderHoldsBackAnErrorThatFollowsTheHead(t *testing.T) {
	errLost := errors.New("the connection was lost")
	rows := randomRows(rand.New(rand.NewPCG(5, 1)), 10, 20)
	first := streamOf(rows, 10)
	live := engine.Stream{Next: func() (engine.Morsel, error) {
		morsel, err := first.Next()
		if errors.Is(err, io.EOF) {
			return nil, errLost
		}
		return morsel, err
	}}
	recorder := NewRecorder(t.Context(), live, width)
	s, err := recorder.Rows(t.Context(), engine.Pass{Head: true, Retain: true, Log: engine.NewLog(&engine.Origins{})})
	if err != nil || !slices.Equal(rowsOf(t, s), rows) {
		t.Errorf("the head did not come: %v", err)
	}
	for range 2 {
		if _, err := recorder.Rows(t.Context(), engine.Pass{Retain: true}); !errors.Is(err, errLost) {
			t.Errorf("a full pass gave %v", err)
		}
	}
}
