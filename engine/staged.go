package engine

import (
	"cmp"
	"sync"

	"decant/engine/rel"
)

// Stages is an operator that has to see rows in order, but for only a part of its work. Each stage gets the same
// batch and scratch. One that fails may first shorten the batch to the rows above the fault, which still go on.
type Stages[Scratch any] struct {
	// Prepare runs on all cores, Step for one batch at a time and in order, and Finish on all cores again.
	// Prepare may be nil, and so may Finish, which then passes the batch on as it is.
	Prepare, Step func(b *Batch, scratch *Scratch) error
	Finish        func(b *Batch, scratch *Scratch, emit Emit) error
}

// Over passes a stream through the stages. It leaves out the columns that have no use.
func (stages Stages[Scratch]) Over(s Stream, uses []rel.Use) Stream {
	const heldBytes = 2 << 20
	type worker struct {
		joined
		scratch Scratch
	}
	var queue Sequencer
	var spare FreeList[worker]
	return s.Wrap(func(morsel Morsel) Morsel {
		turn := queue.Join()
		// A morsel's rows are copied and held until it ends, since only then can its turn be left for the next.
		return func(emit Emit) error {
			leave := sync.OnceFunc(turn.Leave)
			defer leave()
			w := spare.Get()
			defer spare.Put(w)
			held := 0
			flush := func(afterStep func()) error {
				held = 0
				return w.flush(func(b *Batch) error { return stages.run(*b, &w.scratch, turn, afterStep, emit) })
			}
			err := morsel(func(b *Batch) error {
				return b.Bounded(func(part *Batch, textBytes int) error {
					if held > heldBytes {
						if err := flush(func() {}); err != nil {
							return err
						}
					}
					w.add(part, uses)
					held += textBytes + part.footprint()
					return nil
				})
			})
			return cmp.Or(flush(leave), err)
		}
	})
}

func (stages Stages[Scratch]) run(b Batch, scratch *Scratch, turn Turn, afterStep func(), emit Emit) error {
	var fault error
	for i, stage := range []func(*Batch, *Scratch) error{stages.Prepare, stages.Step} {
		if stage == nil {
			continue
		}
		if i > 0 {
			turn.Wait()
		}
		rows := b.Rows
		if err := stage(&b, scratch); err != nil && (b.Rows == rows || b.Rows == 0) {
			return err
		} else if err != nil {
			fault = err
		}
	}
	afterStep()
	if stages.Finish == nil {
		return cmp.Or(emit(&b), fault)
	}
	return cmp.Or(stages.Finish(&b, scratch, emit), fault)
}
