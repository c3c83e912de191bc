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
	span
	typ       rel.Type
	reader    cells.Reader
	sum, step float64
	bins      []span
	texts     map[uint64]struct{} // hashes of the different ones, until the column is Varied
}

// span is the number of some values, and the outermost: as cells, and as points of the column's scale.
type span struct {
	values      int64
	least, most []byte
	low, high   float64
}

// widen adds a value to a span.
func (a *accumulator) widen(s *span, value float64, text []byte) {
	if s.values == 0 || value < s.low || value == s.low && a.compare(text, s.least) < 0 {
		s.low, s.least = value, append(s.least[:0], text...)
	}
	if s.values == 0 || value > s.high || value == s.high && a.compare(text, s.most) > 0 {
		s.high, s.most = value, append(s.most[:0], text...)
	}
	s.values++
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
	if !slices.ContainsFunc(accumulators, func(a *accumulator) bool { return a.bins != nil }) {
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
		a.widen(&a.span, value, text)
		a.sum += value
	}
}

// read returns where trimmed text lies on the column's scale: a number, days or seconds. All text lies at 0.
func (a *accumulator) read(text []byte) (value float64, valid bool) {
	if !Binned(a.typ) { // a column whose spelling is unclear has no invalid cell to point at
		return 0, a.typ.Spelling == rel.Unclear || a.reader.Valid(text)
	}
	if a.typ.Kind == rel.Duration {
		length, ok := a.reader.Duration(text)
		return length.Seconds(), ok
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
		value.SetString(a.plain(text))
		return value
	}
	x, y := exact(first), exact(second)
	return x.Cmp(&y)
}

// plain returns a value as a formula would write it, whatever the column's spelling.
func (a *accumulator) plain(text []byte) string {
	var number cells.Number
	var datetime cells.DateTime
	switch kind := a.typ.Kind; {
	case kind.IsNumber() && a.reader.Number(text, &number):
		return string(number.AppendPlain(nil))
	case kind == rel.Date && a.reader.Time(text, &datetime):
		return a.reader.Wall(&datetime).Format(time.DateOnly)
	case kind == rel.Timestamp && a.reader.Time(text, &datetime):
		return a.reader.Wall(&datetime).Format(time.DateTime + ".999999999")
	}
	return string(text)
}

// makeBins sets the bins up. Whole numbers and days get whole steps, or else an even spread would look like a comb.
func (a *accumulator) makeBins() {
	if !Binned(a.typ) || a.values == 0 {
		return
	}
	width, bins := a.high-a.low, float64(maxBins)
	a.step = a.high/maxBins - a.low/maxBins
	if width == 0 || a.step == 0 {
		a.step, bins = 1, 1
	} else if a.typ.Kind == rel.Integer || a.typ.Kind == rel.Date {
		a.step = math.Ceil((width + 1) / maxBins)
		bins = math.Ceil((width + 1) / a.step)
	}
	a.bins = make([]span, min(max(int(bins), 1), maxBins))
}

func (a *accumulator) bin(column engine.Vector) {
	if a.bins == nil {
		return
	}
	for _, cell := range column.Cells {
		if text := cells.Trim(cell.In(column.Data)); len(text) > 0 {
			if value, valid := a.read(text); valid {
				a.widen(&a.bins[min(max(int((value-a.low)/a.step), 0), len(a.bins)-1)], value, text)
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
	for _, bin := range a.bins {
		s.Bins = append(s.Bins, Bin{Count: bin.values, Least: a.plain(bin.least), Most: a.plain(bin.most)})
	}
	return s
}
