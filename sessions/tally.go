package sessions

import (
	"bytes"
	"context"
	"hash/maphash"
	"math"
	"math/big"
	"slices"
	"time"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
)

// maxBins is the most steps that a column's range is cut into.
const maxBins = 24

// Binned reports whether a type's values lie on a scale, so that its figures have Bins.
func Binned(t rel.Type) bool {
	return (t.Kind.IsNumber() || t.Kind.IsTime()) && t.Spelling != rel.Unclear
}

// Counted reports whether a type's header shows its commonest cells.
func Counted(t rel.Type) bool { return !Binned(t) && t.Kind != rel.JSON }

var textSeed = maphash.MakeSeed()

// tally gathers one column's figures in fixed memory: first counts and range, and then the bins.
type tally struct {
	Statistics
	of          rel.Type
	zone        *time.Location
	values      int64
	least, most []byte
	low, high   float64
	sum, step   float64
	texts       map[uint64]struct{} // hashes of the different ones, until the column is Varied
}

// tally reads a plan, twice if a column has bins, and returns a tally for each column.
func (r *Result) tally(ctx context.Context, plan rel.Node) ([]*tally, error) {
	var tallies []*tally
	for _, column := range plan.Schema() {
		tallies = append(tallies, &tally{of: column.Type, zone: r.zone, texts: map[uint64]struct{}{}})
	}
	pass := func(add func(*tally, engine.Vector)) error {
		rows, err := r.open(ctx, plan)
		if err != nil {
			return err
		}
		return engine.Each(ctx, rows, func(b *engine.Batch) error {
			for i, t := range tallies {
				add(t, b.Columns[i])
			}
			return nil
		})
	}
	if err := pass((*tally).count); err != nil {
		return nil, err
	}
	for _, t := range tallies {
		t.cut()
	}
	if !slices.ContainsFunc(tallies, func(t *tally) bool { return t.Bins != nil }) {
		return tallies, nil
	}
	return tallies, pass((*tally).bin)
}

func (t *tally) count(column engine.Vector) {
	for _, cell := range column.Cells {
		text := cells.Trim(cell.In(column.Data))
		if cell.IsNull() {
			t.Nulls++
			continue
		} else if len(text) == 0 {
			t.Empty++
			continue
		} else if len(text) < cell.Size() {
			t.Spaced++
		}
		if Counted(t.of) && !t.Varied {
			t.texts[maphash.Bytes(textSeed, cell.In(column.Data))] = struct{}{}
			t.Varied = len(t.texts) > MostCounted
		}
		value, fits := t.read(text)
		if !fits {
			t.Invalid++
			continue
		}
		if t.values == 0 || value < t.low || value == t.low && t.compare(text, t.least) < 0 {
			t.low, t.least = value, append(t.least[:0], text...)
		}
		if t.values == 0 || value > t.high || value == t.high && t.compare(text, t.most) > 0 {
			t.high, t.most = value, append(t.most[:0], text...)
		}
		t.values, t.sum = t.values+1, t.sum+value
	}
}

// read returns where trimmed text lies on the column's scale: a number, or days. All text lies at 0.
func (t *tally) read(text []byte) (value float64, fits bool) {
	if !Binned(t.of) {
		return 0, true
	} else if t.of.Kind.IsTime() {
		var moment cells.DateTime
		if !moment.Parse(text) || !moment.Valid(t.of.Spelling) {
			return 0, false
		}
		return float64(moment.Wall(t.of.Spelling, t.zone).UnixMicro()) / float64((24 * time.Hour).Microseconds()), true
	}
	var number cells.Number
	if !number.Parse(text, cells.DecimalMark(t.of.Spelling)) {
		return 0, false
	} else if number.Fits(rel.Of(rel.Integer)) {
		return float64(number.Narrow(0)), true
	}
	value = number.Float()
	return value, !math.IsInf(value, 0)
}

// compare orders two cells that lie at one point of the scale, as numbers too long for a float do.
func (t *tally) compare(a, b []byte) int {
	if order := bytes.Compare(a, b); order == 0 || !Binned(t.of) || !t.of.Kind.IsExact() {
		return order
	}
	exact := func(text []byte) (value big.Rat) {
		var number cells.Number
		number.Parse(text, cells.DecimalMark(t.of.Spelling))
		value.SetString(string(number.AppendPlain(nil)))
		return value
	}
	x, y := exact(a), exact(b)
	return x.Cmp(&y)
}

// cut sets the bins up. Whole numbers and days get whole steps, or else an even spread would look like a comb.
func (t *tally) cut() {
	if !Binned(t.of) || t.values == 0 {
		return
	}
	span, bins := t.high-t.low, float64(maxBins)
	if t.step = t.high/maxBins - t.low/maxBins; span == 0 || t.step == 0 {
		t.step, bins = 1, 1
	} else if t.of.Kind == rel.Integer || t.of.Kind == rel.Date {
		t.step = math.Ceil((span + 1) / maxBins)
		bins = math.Ceil((span + 1) / t.step)
	}
	t.Bins = make([]int64, min(max(int(bins), 1), maxBins))
}

func (t *tally) bin(column engine.Vector) {
	if t.Bins == nil {
		return
	}
	for _, cell := range column.Cells {
		if text := cells.Trim(cell.In(column.Data)); len(text) > 0 {
			if value, fits := t.read(text); fits {
				t.Bins[min(max(int((value-t.low)/t.step), 0), len(t.Bins)-1)]++
			}
		}
	}
}

func (t *tally) figures() Statistics {
	f := t.Statistics
	if f.Min, f.Max = string(t.least), string(t.most); t.values > 0 && t.of.Kind.IsNumber() {
		f.Mean = t.sum / float64(t.values)
	}
	return f
}
