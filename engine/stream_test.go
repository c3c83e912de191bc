package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"decant/engine/diag"
	"decant/engine/rel"
)

func TestMain(m *testing.M) {
	// Drain starts a worker for each core, and a small machine has too few to mix the morsels up.
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), 4))
	os.Exit(m.Run())
}

// forSeeds runs a property once for each seed. synctest fails it if it deadlocks or leaves a goroutine behind.
func forSeeds(t *testing.T, seeds int, property func(t *testing.T, g *generator)) {
	for seed := range seeds {
		passed := t.Run(strconv.Itoa(seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), t: t}
				property(t, g)
				g.checkProtocol()
			})
		})
		if !passed {
			return
		}
	}
}

// A pipeline is a stream of rising numbers, with the rows and the error that reading it has to give.
type pipeline struct {
	open func() Stream
	rows []int
	err  error
}

// generator makes random pipelines, and watches how their sources are treated.
type generator struct {
	*rand.Rand
	t *testing.T
	// fail, if set, is what a faulty morsel does with its error. Without it, no source is faulty.
	fail    func(error) error
	noTake  bool
	nextRow int

	mu     sync.Mutex
	opened []*watch
}

type watch struct{ taken, started, ended, finished, closed atomic.Int32 }

func returnError(err error) error { return err }

func yield(times int) {
	for range times {
		runtime.Gosched()
	}
}

func emitNumbers(numbers []int, emit Emit) error { return numbersMorsel(numbers)(emit) }

func numbersMorsel(numbers []int) Morsel {
	b := NewBuilder(1)
	for _, n := range numbers {
		b.AddRow([]Cell{b.AddString(strconv.Itoa(n), Bare)}, Position(n))
	}
	return b.Morsel()
}

func numbersOf(t *testing.T, b *Batch) []int {
	if b.Rows == 0 {
		t.Error("a batch has no row")
	}
	numbers := make([]int, b.Rows)
	for row := range numbers {
		n, err := strconv.Atoi(string(b.Columns[0].Bytes(row)))
		if err != nil || b.Position(row) != Position(n) {
			t.Errorf("the cell %q has the position %d", b.Columns[0].Bytes(row), b.Position(row))
		}
		numbers[row] = n
	}
	return numbers
}

// source returns morsels of random sizes that take random times. Several may be faulty.
func (g *generator) source() pipeline {
	type plan struct {
		batches [][]int
		delay   int
		err     error
		inNext  bool // Next fails, and not the morsel
	}
	var p pipeline
	plans := make([]plan, g.IntN(24))
	for i := range plans {
		m := &plans[i]
		m.delay = g.IntN(4) * g.IntN(20)
		if g.fail != nil && g.IntN(20) == 0 {
			m.err = fmt.Errorf("failure %d after row %d", i, g.nextRow)
			m.inNext = g.IntN(3) == 0
		}
		for n := g.IntN(3); n > 0 && !m.inNext; n-- {
			batch := make([]int, 1+g.IntN(9))
			for row := range batch {
				g.nextRow++
				batch[row] = g.nextRow
			}
			m.batches = append(m.batches, batch)
		}
		if p.err == nil {
			p.rows = append(p.rows, slices.Concat(m.batches...)...)
			p.err = m.err
		}
	}
	p.open = func() Stream {
		w := g.watch()
		next := func() (Morsel, error) {
			if int(w.taken.Load()) == len(plans) {
				return nil, io.EOF
			}
			m := plans[w.taken.Load()]
			if m.inNext {
				return nil, m.err
			}
			w.taken.Add(1)
			return func(emit Emit) error {
				w.started.Add(1)
				defer w.ended.Add(1)
				for _, batch := range m.batches {
					yield(m.delay)
					if err := emitNumbers(batch, emit); err != nil {
						return err
					}
				}
				if m.err != nil {
					return g.fail(m.err)
				}
				return nil
			}, nil
		}
		finish := func() error {
			w.finished.Add(1)
			return nil
		}
		return Stream{Next: next, OnFinish: finish, OnClose: func() {
			if w.started.Load() != w.ended.Load() {
				g.t.Error("a source was closed while a morsel ran")
			}
			w.closed.Add(1)
		}}
	}
	return p
}

func (g *generator) watch() *watch {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.opened = append(g.opened, &watch{})
	return g.opened[len(g.opened)-1]
}

func (g *generator) checkProtocol() {
	for i, w := range g.opened {
		if w.taken.Load() != w.ended.Load() || w.closed.Load() != 1 || w.finished.Load() > 1 {
			g.t.Errorf("source %d: %d morsels were taken and %d run; it was finished %d times and closed %d times",
				i, w.taken.Load(), w.ended.Load(), w.finished.Load(), w.closed.Load())
		}
	}
}

// pipeline returns a source under depth random operators.
func (g *generator) pipeline(depth int) pipeline {
	if depth == 0 {
		return g.source()
	}
	in := g.pipeline(depth - 1)
	out := in
	switch g.IntN(6) {
	case 0:
		delay := g.IntN(10)
		out.open = func() Stream {
			return Map(in.open(), func(b *Batch, own *[]int, emit Emit) error {
				*own = numbersOf(g.t, b)
				yield(delay)
				return emitNumbers(*own, emit)
			})
		}
	case 1:
		out.open = func() Stream { return g.checkOrder(in.open()) }
	case 2:
		out.open = func() Stream { return Coalesce(in.open(), []rel.Use{rel.UseCell}) }
	case 3:
		out.open = func() Stream { return g.relay(in.open()) }
	case 4:
		parts := []pipeline{in, g.pipeline(g.IntN(depth))}
		if in.err == nil {
			out.rows, out.err = slices.Concat(in.rows, parts[1].rows), parts[1].err
		}
		out.open = func() Stream { return Concat(len(parts), func(i int) (Stream, error) { return parts[i].open(), nil }) }
	case 5:
		if g.noTake {
			break
		}
		skip, count := g.IntN(len(in.rows)/2+2), 1+g.IntN(len(in.rows)+2)
		if skip+count <= len(in.rows) {
			out.err = nil
		}
		out.rows = in.rows[min(skip, len(in.rows)):min(skip+count, len(in.rows))]
		out.open = func() Stream { return Take(in.open(), int64(skip), int64(count)) }
	}
	return out
}

func (g *generator) checkOrder(s Stream) Stream {
	last := 0
	return InOrder(s, func(b *Batch, emit Emit) error {
		numbers := numbersOf(g.t, b)
		if numbers[0] <= last {
			g.t.Errorf("InOrder gave row %d after row %d", numbers[0], last)
		}
		last = numbers[len(numbers)-1]
		return emit(b)
	})
}

// relay passes a stream through Produce.
func (g *generator) relay(s Stream) Stream {
	return Produce(g.t.Context(), func(ctx context.Context, send func(Morsel) error) error {
		return Each(ctx, s, func(b *Batch) error { return send(numbersMorsel(numbersOf(g.t, b))) })
	})
}

// collect drains a stream through both of Drain's functions. after sees the rows so far, and may stop the reading.
func collect(ctx context.Context, t *testing.T, s Stream, after func(rows []int) error) (rows []int, err error) {
	prepare := func(b *Batch, _ int, own *[]int) error {
		*own = numbersOf(t, b)
		return nil
	}
	err = Drain(ctx, s, prepare, func(_ *Batch, own *[]int) error {
		rows = append(rows, *own...)
		if after == nil {
			return nil
		}
		return after(rows)
	})
	return rows, err
}

func isPrefix(part, whole []int) bool {
	return len(part) <= len(whole) && slices.Equal(part, whole[:len(part)])
}

func TestRowsComeInOrder(t *testing.T) {
	forSeeds(t, 300, func(t *testing.T, g *generator) {
		g.noTake = g.IntN(2) == 0
		p := g.pipeline(g.IntN(6))
		rows, err := collect(t.Context(), t, p.open(), nil)
		if err != nil || !slices.Equal(rows, p.rows) {
			t.Errorf("got %v, %v\nwant %v", rows, err, p.rows)
		}
		if g.noTake && slices.ContainsFunc(g.opened, func(w *watch) bool { return w.finished.Load() != 1 }) {
			t.Error("a source that was read to its end was not finished")
		}
	})
}

func TestTheFirstErrorInStreamOrderWins(t *testing.T) {
	forSeeds(t, 500, func(t *testing.T, g *generator) {
		g.fail = returnError
		p := g.pipeline(g.IntN(6))
		rows, err := collect(t.Context(), t, p.open(), nil)
		if !errors.Is(err, p.err) || !slices.Equal(rows, p.rows) {
			t.Errorf("got %v, %v\nwant %v, %v", rows, err, p.rows, p.err)
		}
	})
}

func TestAPanicInAMorselBecomesAnError(t *testing.T) {
	forSeeds(t, 300, func(t *testing.T, g *generator) {
		g.fail = func(err error) error { panic(err) }
		g.noTake = true // Take hides errors beyond its rows, but not bugs
		p := g.pipeline(g.IntN(6))
		rows, err := collect(t.Context(), t, p.open(), nil)
		if bug, ok := errors.AsType[*diag.Bug](err); ok {
			err, _ = bug.Value.(error)
		}
		if !errors.Is(err, p.err) || !slices.Equal(rows, p.rows) {
			t.Errorf("got %v, %v\nwant %v, %v", rows, err, p.rows, p.err)
		}
	})
}

func TestAPanicElsewhereBecomesAnError(t *testing.T) {
	one := func() Stream { return Morsels(numbersMorsel([]int{1})) }
	for name, read := range map[string]func(ctx context.Context) error{
		"Next": func(ctx context.Context) error {
			return Each(ctx, Stream{Next: func() (Morsel, error) { panic("oops") }}, nil)
		},
		"prepare": func(ctx context.Context) error {
			return Drain(ctx, one(), func(*Batch, int, *int) error { panic("oops") }, nil)
		},
		"commit": func(ctx context.Context) error { return Each(ctx, one(), func(*Batch) error { panic("oops") }) },
		"Produce": func(ctx context.Context) error {
			return Each(ctx, Produce(ctx, func(context.Context, func(Morsel) error) error { panic("oops") }), nil)
		},
		"Parallel": func(context.Context) error {
			return diag.Catch(func() error {
				Parallel(8, func(int) { panic("oops") })
				return nil
			})
		},
	} {
		err := read(t.Context())
		if _, ok := errors.AsType[*diag.Bug](err); !ok || !strings.Contains(err.Error(), "oops") {
			t.Errorf("a panic in %s gave %v", name, err)
		}
	}
}

func TestTheConsumerCanStopAtAnyRow(t *testing.T) {
	errStop := errors.New("stop")
	forSeeds(t, 400, func(t *testing.T, g *generator) {
		p := g.pipeline(g.IntN(6))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		stopAt, cancels := 1+g.IntN(len(p.rows)+1), g.IntN(2) == 0
		stopped := false
		rows, err := collect(ctx, t, p.open(), func(rows []int) error {
			if stopped {
				t.Error("a batch was committed after the stop")
			}
			stopped = len(rows) >= stopAt
			switch {
			case stopped && cancels:
				cancel()
			case stopped:
				return errStop
			}
			return nil
		})
		// Cancelling at the last batch may come too late to be noticed.
		complete := err == nil && len(rows) == len(p.rows) && (cancels || !stopped)
		cut := cancels && errors.Is(err, context.Canceled) || !cancels && errors.Is(err, errStop)
		if !isPrefix(rows, p.rows) || !complete && !cut {
			t.Errorf("got %v, %v\nwant the start of %v", rows, err, p.rows)
		}
	})
}

func TestAStreamCanBeClosedUnread(t *testing.T) {
	forSeeds(t, 50, func(t *testing.T, g *generator) {
		p := g.pipeline(g.IntN(6))
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if rows, err := collect(ctx, t, p.open(), nil); rows != nil || !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, %v", rows, err)
		}
	})
}

func TestTakeStopsAnEndlessStream(t *testing.T) {
	next := 0
	endless := Stream{Next: func() (Morsel, error) {
		next += 2
		return numbersMorsel([]int{next - 1, next}), nil
	}}
	rows, err := collect(t.Context(), t, Take(endless, 3, 4), nil)
	if err != nil || !slices.Equal(rows, []int{4, 5, 6, 7}) {
		t.Errorf("got %v, %v", rows, err)
	}
}

func TestFinishAndCloseRunInTheOrderOfWrapping(t *testing.T) {
	var calls []string
	errLate := errors.New("late")
	finish := func(name string, err error) func() error {
		return func() error {
			calls = append(calls, name)
			return err
		}
	}
	s := Morsels().AfterFinish(finish("first", nil)).AfterFinish(finish("second", errLate)).AfterFinish(finish("third", nil))
	s = s.AfterClose(func() { calls = append(calls, "close") }).CloseOnce()
	err := Each(t.Context(), s, nil)
	s.Close()
	if !errors.Is(err, errLate) || !slices.Equal(calls, []string{"first", "second", "close"}) {
		t.Errorf("got %v after %v", err, calls)
	}
}

func TestHeadGivesTheFirstMorsel(t *testing.T) {
	errLate := errors.New("late")
	first, second := []int{1, 2}, []int{3}
	failingNext := func(s Stream) Stream {
		next := s.Next
		s.Next = func() (Morsel, error) {
			morsel, err := next()
			if err != nil {
				return nil, errLate
			}
			return morsel, nil
		}
		return s
	}
	for name, c := range map[string]struct {
		stream  Stream
		rows    []int
		partial bool
	}{
		"no morsel":     {Morsels(), nil, false},
		"one morsel":    {Morsels(numbersMorsel(first)), first, false},
		"two morsels":   {Morsels(numbersMorsel(first), numbersMorsel(second)), first, true},
		"a later error": {failingNext(Morsels(numbersMorsel(first))), first, true},
	} {
		log := NewLog(&Origins{})
		finished, closed := false, 0
		s := c.stream.AfterClose(func() { closed++ }).AfterFinish(func() error {
			finished = true
			return nil
		})
		rows, err := collect(t.Context(), t, Head(s, log), nil)
		if err != nil || !slices.Equal(rows, c.rows) || log.Partial() != c.partial || finished == c.partial || closed != 1 {
			t.Errorf("%s: got %v, %v; partial %t, finished %t, closed %d times", name, rows, err, log.Partial(), finished, closed)
		}
	}
}

func TestRejectedRowsAreLoggedInOrder(t *testing.T) {
	forSeeds(t, 100, func(t *testing.T, g *generator) {
		g.fail = returnError
		p := g.source()
		log := NewLog(&Origins{})
		s := MapRejecting(p.open(), log, func(b *Batch, _ *struct{}, reject Reject, emit Emit) error {
			var kept []int
			for row, n := range numbersOf(t, b) {
				if n%3 == 0 {
					reject(b.Position(row), "thrice", RowText(b.Columns, row))
				} else {
					kept = append(kept, n)
				}
			}
			return emitNumbers(kept, emit)
		})
		rows, err := collect(t.Context(), t, s, nil)
		var kept []int
		rejects := "step,line,reason,row\n"
		for _, n := range p.rows {
			if n%3 == 0 {
				rejects += fmt.Sprintf("source,,thrice,%d\n", n)
			} else {
				kept = append(kept, n)
			}
		}
		if !errors.Is(err, p.err) || !slices.Equal(rows, kept) {
			t.Errorf("got %v, %v\nwant %v, %v", rows, err, kept, p.err)
		}
		if got := rejectsOf(t, log); got != rejects {
			t.Errorf("got the rejects\n%s\nwant\n%s", got, rejects)
		}
	})
}

func TestCoalesceJoinsBatchesAndDropsUnusedColumns(t *testing.T) {
	var morsels []Morsel
	for n := range 100 {
		b := NewBuilder(2)
		b.AddRow([]Cell{b.AddString(strconv.Itoa(n), Bare), b.AddString("unused", Bare)}, Position(n))
		morsels = append(morsels, b.Morsel())
	}
	batches, rows := 0, 0
	err := Each(t.Context(), Coalesce(Morsels(morsels...), []rel.Use{rel.UseCell, 0}), func(b *Batch) error {
		batches++
		rows += len(numbersOf(t, b))
		if b.Rows > 1 && b.Columns[1].Cells != nil {
			t.Error("the unused column was copied")
		}
		return nil
	})
	if err != nil || rows != 100 || batches > 50+runtime.GOMAXPROCS(0) {
		t.Errorf("got %d rows in %d batches, %v", rows, batches, err)
	}
}

func TestConcatDoesNotFinishAPartThatFailed(t *testing.T) {
	broken := errors.New("broken")
	finished, closed := false, false
	s := Concat(1, func(int) (Stream, error) {
		part := Morsels(func(Emit) error { return broken })
		part.OnFinish = func() error {
			finished = true
			return nil
		}
		return part.AfterClose(func() { closed = true }), nil
	})
	failing, _ := s.Next()
	ending, _ := s.Next()
	if err := errors.Join(failing(nil), ending(nil)); !errors.Is(err, broken) || finished || !closed {
		t.Errorf("got %v; finished: %v, closed: %v", err, finished, closed)
	}
}
