package local

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/local/records"
	"decant/engine/rel"
)

// joining is a hash join. The right side is the build side, and the left's rows probe it on all cores as they pass.
type joining struct {
	run
	node                *rel.Join
	leftKeys, rightKeys []operand
	leftUses, rightUses []rel.Use
	// outUses is for the left's columns and then, unless the join only filters, the right's and the status.
	outUses []rel.Use

	mu        sync.Mutex
	counts    rel.JoinCounts
	unmatched *unmatchedKeys // nil if keys cannot differ in spelling alone
}

// buildSide is the right side's rows, or as many as fit in memory.
type buildSide struct {
	*records.Table
	// matched is nil unless the join keeps the rows that only this side has.
	matched []atomic.Bool
}

func (r run) join(node *rel.Join) (engine.Stream, error) {
	r.limited = r.limited && !node.PicksOne()
	left, err := r.input(node.Left)
	if err != nil {
		return engine.Stream{}, err
	}
	left, right, err := r.lookUp(node, left)
	if err != nil {
		return engine.Stream{}, err
	}
	j := &joining{run: r, node: node, outUses: r.uses[node]}
	if node.PicksOne() {
		return j.joinPartners(left, right)
	}
	j.leftKeys, j.rightKeys, j.unmatched = textOperands(node.LeftKeys...), textOperands(node.RightKeys...), unmatchedKeysOf(node)
	return j.joinEqual(left, right)
}

// joinEqual joins the rows whose leftKeys and rightKeys are the same.
func (j *joining) joinEqual(left, right relation) (engine.Stream, error) {
	j.leftUses, j.rightUses = left.uses, right.uses
	build, later, err := j.build(right.Stream)
	if err != nil {
		left.Close()
		return engine.Stream{}, err
	}
	if later != nil {
		rows, err := j.joinSpilled(left.Stream, later)
		return rows.AfterFinish(j.report), err
	}
	return j.probeAll(left.Stream, build, nil).AfterClose(build.Release).AfterFinish(j.report), nil
}

func (j *joining) newBuildSide(uses []rel.Use) *buildSide {
	return &buildSide{Table: records.NewTable(layoutOf(uses, false), j.engine.budget)}
}

// pack readies a batch of the right side for a table of some layout.
func (j *joining) pack(layout records.Layout) func(*engine.Batch, int, *packing) error {
	return func(b *engine.Batch, _ int, p *packing) error {
		_, err := j.hashKeys(j.rightKeys, b, &p.reading)
		p.block = p.Pack(layout, b, &p.Keys, nil)
		return err
	}
}

// build reads the right side into a table, or into a spill if it does not fit.
func (j *joining) build(right engine.Stream) (build *buildSide, later *spill, err error) {
	build = j.newBuildSide(j.rightUses)
	err = engine.Drain(j.ctx, right, j.pack(build.Layout), func(b *engine.Batch, p *packing) (err error) {
		if later != nil {
			return later.add(later.mark(b, &p.Keys))
		}
		build.Append(p.block, &p.Keys)
		if build.Full() {
			later, err = j.spillBuildSide(build)
			build = j.newBuildSide(nil)
		}
		return err
	})
	if err != nil {
		build.Release()
		if later != nil {
			later.Close()
		}
	}
	return build, later, err
}

// probeAll joins rows of the left side with a build side. With a ledger, that is one of several, and each row has its ordinal last.
func (j *joining) probeAll(left engine.Stream, build *buildSide, ledger *ledger) engine.Stream {
	build.Index()
	rows := engine.Map(left, func(b *engine.Batch, p *prober, emit engine.Emit) error {
		p.joining, p.build, p.ledger = j, build, ledger
		return b.Bounded(func(part *engine.Batch, _ int) error { return p.probe(part, emit) })
	})
	if j.node.Kind != rel.RightJoin && j.node.Kind != rel.FullJoin {
		return rows
	}
	build.matched = make([]atomic.Bool, build.Len())
	return engine.Then(rows, func(emit engine.Emit) error {
		p := &prober{joining: j, build: build, ledger: ledger}
		return p.emitUnmatched(emit)
	})
}

// prober is one core's memory for probing.
type prober struct {
	*joining
	build  *buildSide
	ledger *ledger

	keys     reading
	found    []int32
	out      gathered
	rows     []int32 // for each pair that is yet to be passed on, its left row
	ids      []int32 // and its record
	unpacker records.Unpacker
	lone     []int32
}

func (p *prober) probe(b *engine.Batch, emit engine.Emit) error {
	if _, err := p.hashKeys(p.leftKeys, b, &p.keys); err != nil {
		return err
	}
	p.found = p.build.Find(&p.keys.Keys, p.found)
	for _, key := range p.keys.parts {
		for row, cell := range key.Text.Cells {
			if cell.IsNull() {
				p.found[row] = records.Missing
			}
		}
	}
	kind, most := p.node.Kind, max(b.Rows, records.BatchRows(len(p.leftUses)))
	keepsLone := kind == rel.LeftJoin || kind == rel.FullJoin || kind == rel.AntiJoin
	var matched, pairs int64
	p.rows, p.ids, p.lone = p.rows[:0], p.ids[:0], p.lone[:0]
	for row, id := range p.found {
		isFirst, isLone := id != records.Missing, id == records.Missing
		if p.ledger != nil {
			isFirst, isLone = p.ledger.settle(b, row, isFirst)
		}
		if isFirst {
			matched++
		} else if isLone {
			p.lone = append(p.lone, int32(row))
		}
		if isLone && keepsLone || isFirst && kind == rel.SemiJoin {
			p.rows, p.ids = append(p.rows, int32(row)), append(p.ids, records.Missing)
		}
		for ; id != records.Missing && !p.node.OnlyFilters(); id = p.build.Next(id) {
			if len(p.rows) >= most {
				if err := p.flush(b, emit); err != nil {
					return err
				}
			}
			p.rows, p.ids = append(p.rows, int32(row)), append(p.ids, id)
			pairs++
			if p.build.matched != nil {
				p.build.matched[id].Store(true)
			}
		}
	}
	p.count(matched, pairs)
	return p.flush(b, emit)
}

func (p *prober) count(matched, pairs int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts.LeftRows += matched + int64(len(p.lone))
	p.counts.Unmatched += int64(len(p.lone))
	if !p.node.OnlyFilters() {
		p.counts.Repeated += pairs - matched
	}
	if p.unmatched != nil {
		p.unmatched.add(p.keys.parts, p.lone)
	}
}

// flush passes on the pairs so far. With no batch, they have no left row.
func (p *prober) flush(left *engine.Batch, emit engine.Emit) error {
	uses, width := p.outUses, len(p.leftUses)
	for done := 0; done < len(p.ids); done += p.out.batch.Rows {
		right := p.build.Rows(p.ids[done:], &p.unpacker)
		p.out.rows = p.rows[done : done+right.Rows]
		p.out.start(cmp.Or(left, &engine.Batch{}), len(uses)+1, p.positions)
		for i, use := range uses {
			switch {
			case use == 0:
			case i == width+len(p.rightUses):
				p.markSides(i, p.ids[done:], left != nil)
			case i >= width:
				p.out.batch.Columns[i] = right.Columns[i-width]
			case left == nil:
				clear(p.out.blank(i, nil))
			default:
				p.out.take(i, left.Columns[i])
			}
		}
		switch {
		case p.ledger == nil:
			p.out.batch.Columns = p.out.batch.Columns[:len(uses)]
		case left == nil:
			p.out.batch.Columns[len(uses)] = right.Columns[len(right.Columns)-1]
		default:
			p.out.take(len(uses), left.Columns[len(left.Columns)-1])
		}
		if err := cmp.Or(p.ctx.Err(), emit(&p.out.batch)); err != nil {
			return err
		}
	}
	p.rows, p.ids = p.rows[:0], p.ids[:0]
	return nil
}

// statusWords holds the cells of a status column.
var statusWords = []byte("bothleftright")

// markSides fills the status column, given the rows' records.
func (p *prober) markSides(column int, ids []int32, hasLeft bool) {
	const form = engine.Bare | engine.Simple
	status := p.out.blank(column, statusWords)
	for row := range status {
		switch {
		case !hasLeft:
			status[row] = engine.NewCell(len("bothleft"), len("right"), form)
		case ids[row] == records.Missing:
			status[row] = engine.NewCell(len("both"), len("left"), form)
		default:
			status[row] = engine.NewCell(0, len("both"), form)
		}
	}
}

// emitUnmatched passes on the rows that only the build side has.
func (p *prober) emitUnmatched(emit engine.Emit) error {
	for id := range int32(p.build.Len()) {
		if !p.build.matched[id].Load() {
			p.ids = append(p.ids, id)
		}
	}
	p.rows = slices.Grow(p.rows, len(p.ids))[:len(p.ids)]
	return p.flush(nil, emit)
}

func (j *joining) report() error {
	if j.node.Report == nil {
		return nil
	}
	for _, note := range j.node.Report(j.counts) {
		j.Log.Add(0, diag.Notef("%s", note))
	}
	return j.warnOfSpellings()
}
