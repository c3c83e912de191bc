package local

import (
	"bytes"
	"math/bits"
	"slices"
	"time"
	"unicode/utf8"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/local/closest"
	"decant/engine/local/records"
	"decant/engine/rel"
	"decant/engine/store"
)

// sideKeys is the keys of one side of a pairing, sorted. Each holds the keys that have to be equal, the numbers in
// the similar text, that text, the bands and values of the near keys, and the row's number. A row that lacks any of them is left out.
type sideKeys struct {
	*sortedKeys
	run      run
	rule     *closest.Rule
	operands []operand
	equal    int // how many of them have to be equal
	similar  bool
	width    int // of the side

	// These are the parts of the current key.
	group []byte
	point closest.Key
	row   int64
	text  []byte
}

// newSideKeys takes 0 for a join's left side, and 1 for its right.
func (r run) newSideKeys(node *rel.Join, rule *closest.Rule, side int) *sideKeys {
	s := &sideKeys{sortedKeys: r.newSortedKeys(), run: r, rule: rule, equal: len(node.LeftKeys), similar: node.Similar != nil}
	schema := node.Inputs()[side].Schema()
	s.width = len(schema)
	for _, key := range node.Exprs()[side] {
		s.operands = append(s.operands, operandOf(key, schema))
	}
	for i, key := range node.Near {
		s.operands[len(s.operands)-len(node.Near)+i].refined = countsNanoseconds(key)
	}
	s.point.Values = make([]cells.Value, len(rule.Banded())+len(node.Near))
	return s
}

func countsNanoseconds(key rel.NearKey) bool { return key.Left.T.Finer || key.Right.T.Finer }

// nanoseconds returns a value of cells.Refine as one number.
func nanoseconds(refined cells.Value) cells.Value {
	high, low := bits.Mul64(uint64(refined.High), 1000)
	sum, _ := cells.Value{Low: low, High: int64(high) + refined.High>>63*1000}.Add(cells.Int(refined.Int64()))
	return sum
}

func ruleOf(node *rel.Join) closest.Rule {
	rule := closest.Rule{Once: node.Once}
	if node.Similar != nil {
		rule.Similarity = node.Similar.Least
	}
	for _, key := range node.Near {
		t := rel.Exact(key.Left.T.Scale)
		if key.Left.T.Kind == rel.Float {
			t = rel.Of(rel.Float)
		}
		within := []cells.Value{cells.NoValue()}
		text := engine.Vector{Data: []byte(key.Within), Cells: []engine.Cell{engine.NewCell(0, len(key.Within), engine.Bare)}}
		cells.ReadValues(within, text, t, time.UTC, false)
		if countsNanoseconds(key) && key.Within != "" {
			within[0] = nanoseconds(cells.Value{High: within[0].Int64()})
		}
		rule.Axes = append(rule.Axes, closest.Axis{Direction: key.Direction, Within: within[0], Floats: t.Kind == rel.Float})
	}
	return rule
}

// keyPacking is the memory for making one batch into keys.
type keyPacking struct {
	packing
	numbers  result
	ordinals []cells.Value
	bands    []records.Part
	whole    []int32 // the rows that lack no key
}

// sort reads the keys of all rows, and moves to the first.
func (s *sideKeys) sort(rows *store.Table) error {
	uses := make([]rel.Use, s.width)
	for _, o := range s.operands {
		uses[o.index] = rel.UseCell
	}
	numbered := relation{rows.Part(0, rows.Len(), uses), uses}.numbered()
	err := engine.Drain(s.run.ctx, numbered.Stream, s.pack, func(_ *engine.Batch, p *keyPacking) error { return s.add(p.block, len(p.whole)) })
	if err != nil {
		return err
	}
	if err := s.start(); err != nil {
		return err
	}
	s.cut()
	return nil
}

func (s *sideKeys) pack(b *engine.Batch, _ int, p *keyPacking) error {
	if _, err := s.run.read(s.operands, b, &p.reading); err != nil {
		return err
	}
	p.whole, p.ordinals = engine.Resize(p.whole, b.Rows)[:0], engine.Resize(p.ordinals, b.Rows)
	for row := range b.Rows {
		p.ordinals[row] = cells.Int(ordinalAt(b.Columns[len(b.Columns)-1], row))
		isBlank := s.similar && p.parts[s.equal].Text.Cells[row].Size() == 0
		if !isBlank && !slices.ContainsFunc(p.parts, func(part records.Part) bool { return part.IsNull(row) }) {
			p.whole = append(p.whole, int32(row))
		}
	}
	firstNear := len(s.operands) - len(s.rule.Axes)
	s.readyValues(p, firstNear)
	all := slices.Concat(p.parts[:firstNear], p.bands, p.parts[firstNear:], []records.Part{{Values: p.ordinals}})
	if s.similar {
		if err := s.findNumbers(b, &p.numbers); err != nil {
			return err
		}
		all = slices.Insert(all, s.equal, records.Part{Text: p.numbers.cells})
	}
	p.Encode(all, b.Rows)
	p.block = p.Pack(records.Layout{}, b, &p.Keys, p.whole)
	return nil
}

// readyValues makes each near value one number, and finds its band.
func (s *sideKeys) readyValues(p *keyPacking, firstNear int) {
	for i := firstNear; i < len(s.operands); i++ {
		if s.operands[i].refined {
			refined := p.parts[i].Values
			p.parts[i].Values = make([]cells.Value, len(refined)) // two keys of one column share what was read
			for _, row := range p.whole {
				p.parts[i].Values[row] = nanoseconds(refined[row])
			}
		}
	}
	banded := s.rule.Banded()
	p.bands = engine.Resize(p.bands, len(banded))
	for i, axis := range banded {
		values, bands := p.parts[firstNear+axis].Values, &p.bands[i]
		bands.Values = engine.Resize(bands.Values, len(values))
		for _, row := range p.whole {
			bands.Values[row] = s.rule.Axes[axis].Band(values[row])
		}
	}
}

// findNumbers gives the numbers in each similar text, which have to be equal too.
func (s *sideKeys) findNumbers(b *engine.Batch, into *result) error {
	into.reset()
	texts, numbers := &b.Columns[s.operands[s.equal].index], &into.cells
	for row := range b.Rows {
		text, start := texts.Bytes(row), len(numbers.Data)
		if utf8.RuneCount(text) > closest.MostCharacters {
			const reason = "%s is too long for a similar key, which has at most %s characters"
			err := s.run.Log.Place(b.Position(row)).Errorf(reason, diag.Quote(text), diag.Number(closest.MostCharacters))
			return diag.InStep(err, s.run.Log.Step())
		}
		numbers.Data = closest.AppendNumbers(numbers.Data, text)
		numbers.Cells = append(numbers.Cells, engine.NewCell(start, len(numbers.Data)-start, engine.Bare))
	}
	return nil
}

func (s *sideKeys) next() error {
	err := s.advance()
	s.cut()
	return err
}

// cut takes the current key apart.
func (s *sideKeys) cut() {
	if s.key == nil {
		return
	}
	rest := s.key
	for range len(s.operands) - len(s.rule.Axes) { // the numbers take the place of a similar text
		s.text, rest = records.CutText(s.text[:0], rest)
	}
	s.group = s.key[:len(s.key)-len(rest)]
	if s.similar {
		s.text, rest = records.CutText(s.text[:0], rest)
		if s.point.Text != string(s.text) {
			s.point.Text = string(s.text)
		}
	}
	for i := range s.point.Values {
		s.point.Values[i], rest = records.CutValue(rest)
	}
	row, _ := records.CutValue(rest)
	s.row = row.Int64()
}

func (s *sideKeys) isIn(group []byte) bool { return s.key != nil && bytes.Equal(s.group, group) }
