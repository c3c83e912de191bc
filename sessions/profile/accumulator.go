package profile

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

// Binned reports whether a type's values lie on a scale, so that its statistics have Bins.
func Binned(t rel.Type) bool {
	return (t.Kind.IsNumber() || t.Kind.IsTime() || t.Kind == rel.Duration) && t.Spelling != rel.Unclear
}

// Counted reports whether a type's header shows its commonest cells.
func Counted(t rel.Type) bool { return !Binned(t) && t.Kind != rel.JSON }

var textSeed = maphash.MakeSeed()

// accumulator gathers one column's statistics in fixed memory: first counts and range, and then the bins.
type accumulator struct {
	Statistics
	typ         rel.Type
	reader      cells.Reader
	values      int64
	least, most []byte
	low, high   float64
	sum, step   float64
	texts       map[uint64]struct{} // hashes of the different ones, until the column is Varied
}

// accumulate reads a plan, twice if a column has bins, and returns an accumulator for each column.
func (t Table) accumulate(ctx context.Context, plan rel.Node) ([]*accumulator, error) {
	var accumulators []*accumulator
	for _, column := range plan.Schema() {
		accumulators = append(accumulators, &accumulator{
			typ: column.Type, reader: cells.NewReader(column.Type, t.Zone), texts: map[uint64]struct{}{},
		})
	}
	pass := func(add func(*accumulator, engine.Vector)) error {
		rows, err := t.Open(ctx, plan)
		if err != nil {
			return err
		}
		return engine.Each(ctx, rows, func(b *engine.Batch) error {
			for i, a := range accumulators {
				add(a, b.Columns[i])
			}
			return nil
		})
	}
	if err := pass((*accumulator).count); err != nil {
		return nil, err
	}
	for _, a := range accumulators {
		a.makeBins()
	}
	if !slices.ContainsFunc(accumulators, func(a *accumulator) bool { return a.Bins != nil }) {
		return accumulators, nil
	}
	return accumulators, pass((*accumulator).bin)
}

func (a *accumulator) count(column engine.Vector) {
	for _, cell := range column.Cells {
		text := cells.Trim(cell.In(column.Data))
		if cell.IsNull() {
			a.Nulls++
			continue
		}
		if len(text) == 0 {
			a.Empty++
			continue
		}
		if len(text) < cell.Size() {
			a.Spaced++
		}
		if Counted(a.typ) && !a.Varied {
			a.texts[maphash.Bytes(textSeed, cell.In(column.Data))] = struct{}{}
			a.Varied = len(a.texts) > MostCounted
		}
		value, valid := a.read(text)
		if !valid {
			a.Invalid++
			continue
		}
		if a.values == 0 || value < a.low || value == a.low && a.compare(text, a.least) < 0 {
			a.low, a.least = value, append(a.least[:0], text...)
		}
		if a.values == 0 || value > a.high || value == a.high && a.compare(text, a.most) > 0 {
			a.high, a.most = value, append(a.most[:0], text...)
		}
		a.values, a.sum = a.values+1, a.sum+value
	}
}

// read returns where trimmed text lies on the column's scale: a number, days or seconds. All text lies at 0.
func (a *accumulator) read(text []byte) (value float64, valid bool) {
	if !Binned(a.typ) { // a column whose spelling is unclear has no invalid cell to point at
		return 0, a.typ.Spelling == rel.Unclear || a.reader.Valid(text)
	}
	if a.typ.Kind == rel.Duration {
		span, ok := a.reader.Duration(text)
		return span.Seconds(), ok
	}
	if a.typ.Kind.IsTime() {
		var datetime cells.DateTime
		if !a.reader.Time(text, &datetime) {
			return 0, false
		}
		return float64(a.reader.Wall(&datetime).UnixMicro()) / float64((24 * time.Hour).Microseconds()), true
	}
	var number cells.Number
	if !a.reader.Number(text, &number) {
		return 0, false
	}
	if number.Fits(rel.Of(rel.Integer)) {
		return float64(number.Narrow(0)), true
	}
	value = number.Float()
	return value, !math.IsInf(value, 0)
}

// compare orders two cells that lie at one point of the scale, as numbers too long for a float do.
func (a *accumulator) compare(first, second []byte) int {
	if order := bytes.Compare(first, second); order == 0 || !Binned(a.typ) || !a.typ.Kind.IsExact() {
		return order
	}
	exact := func(text []byte) (value big.Rat) {
		var number cells.Number
		a.reader.Number(text, &number)
		value.SetString(string(number.AppendPlain(nil)))
		return value
	}
	x, y := exact(first), exact(second)
	return x.Cmp(&y)
}

// makeBins sets the bins up. Whole numbers and days get whole steps, or else an even spread would look like a comb.
func (a *accumulator) makeBins() {
	if !Binned(a.typ) || a.values == 0 {
		return
	}
	span, bins := a.high-a.low, float64(maxBins)
	a.step = a.high/maxBins - a.low/maxBins
	if span == 0 || a.step == 0 {
		a.step, bins = 1, 1
	} else if a.typ.Kind == rel.Integer || a.typ.Kind == rel.Date {
		a.step = math.Ceil((span + 1) / maxBins)
		bins = math.Ceil((span + 1) / a.step)
	}
	a.Bins = make([]int64, min(max(int(bins), 1), maxBins))
}

func (a *accumulator) bin(column engine.Vector) {
	if a.Bins == nil {
		return
	}
	for _, cell := range column.Cells {
		if text := cells.Trim(cell.In(column.Data)); len(text) > 0 {
			if value, valid := a.read(text); valid {
				a.Bins[min(max(int((value-a.low)/a.step), 0), len(a.Bins)-1)]++
			}
		}
	}
}

func (a *accumulator) statistics() Statistics {
	s := a.Statistics
	s.Min, s.Max = string(a.least), string(a.most)
	if a.values > 0 && a.typ.Kind.IsNumber() {
		s.Mean = a.sum / float64(a.values)
	}
	return s
}
