package local

import (
	"bytes"
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/store"
)

// Twins are two numbers of one value whose digits differ, such as 1.1 and 1.10.

// watchForTwins stores the cells of a node's keys as they pass. At the end it searches them, unless their digits rule twins out.
// It waits for that since any row may show that a column was wrongly guessed to hold numbers.
func (r run) watchForTwins(node *rel.Keyed, in engine.Stream) engine.Stream {
	type scratch struct {
		keyers []cells.Keyer
		spare  engine.Vector
		styles []digitStyle
		cells  engine.Batch
	}
	styles, stored := make([]digitStyle, len(node.Keys)), store.NewTable(len(node.Keys))
	return engine.Stages[scratch]{
		Prepare: func(b *engine.Batch, s *scratch) error {
			s.styles, s.cells = s.styles[:0], engine.Batch{Rows: b.Rows, Positions: b.Positions, Columns: s.cells.Columns[:0]}
			for i, key := range node.Keys {
				if i == len(s.keyers) {
					s.keyers = append(s.keyers, cells.NewKeyer(key.As, rel.Grouping, r.Zone))
				}
				s.styles, s.cells.Columns = append(s.styles, digitStyle{}), append(s.cells.Columns, b.Columns[key.Column])
				if key.MayHaveTwins() {
					s.styles[i].see(keysOf(&s.keyers[i], b.Columns[key.Column], &s.spare))
				}
			}
			return nil
		},
		Step: func(_ *engine.Batch, s *scratch) error {
			for i, style := range s.styles {
				styles[i].merge(style)
			}
			return stored.Add(&s.cells)
		},
	}.Over(in, r.uses[node.Input]).AfterFinish(func() error {
		var suspects []int
		for i, style := range styles {
			if style.allowsTwins() {
				suspects = append(suspects, i)
			}
		}
		return r.tellOfTwins(node, stored, suspects)
	})
}

// twins is the first two cells that are twins, and where the later one was read.
type twins struct {
	first, later, column string
	at                   engine.Position
}

func (r run) tellOfTwins(node *rel.Keyed, stored *store.Table, suspects []int) error {
	if node.Twins == rel.WarnOfTwins {
		found, err := r.findTwins(node, stored, make(rel.Schema, len(node.Keys)).All(), suspects)
		if found != nil {
			const reason = "%s and %s in column %q are kept apart, though they are the same number"
			r.Log.Add(found.at, diag.Warnf(reason, found.first, found.later, found.column).
				Hintf("cast the column to text if they differ, or to decimal if they are the same"))
		}
		return err
	}
	if r.isPartial() {
		return nil
	}
	for _, suspect := range suspects {
		found, err := r.findTwins(node, stored, []int{suspect}, []int{suspect})
		if found != nil {
			const reason = "the other side has both %s and %s in column %q, which may be one number or two versions"
			failure := r.Log.Place(found.at).Errorf(reason, found.first, found.later, found.column)
			err = diag.InStep(failure.Hintf("%s", cells.TwinsHint(found.column)), r.Log.Step())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// findTwins searches the suspects among the stored columns, in rows that have the same values in those of by.
func (r run) findTwins(node *rel.Keyed, stored *store.Table, by, suspects []int) (found *twins, err error) {
	if suspects == nil {
		return nil, nil
	}
	width, w := len(node.Keys), &windowing{}
	var keys []rel.Key
	var keyers []cells.Keyer
	for i, column := range by {
		keys, w.by = append(keys, rel.Key{Column: column, As: node.Keys[column].As}), append(w.by, operand{index: width + i})
	}
	for _, column := range suspects {
		w.added = append(w.added, sliding{WindowColumn: rel.WindowColumn{Op: firstCell}, arg: operand{index: column}})
		keyers = append(keyers, cells.NewKeyer(node.Keys[column].As, rel.Grouping, r.Zone))
	}
	values := r.withKeys(stored.Rows(), keys, func(key rel.Key) rel.KeyRule {
		if key.MayHaveTwins() {
			return rel.Matching
		}
		return rel.Grouping
	})
	rows := r.slide(relation{}.widened(values, width+len(keys)), w)
	err = engine.Each(r.ctx, rows.Stream, func(b *engine.Batch) error {
		for row := range b.Rows {
			for i, column := range suspects {
				first, later := b.Columns[width+len(keys)+i].Bytes(row), b.Columns[column].Bytes(row)
				if !bytes.Equal(first, later) && !bytes.Equal(bytes.Clone(keyers[i].Key(first)), keyers[i].Key(later)) {
					found = &twins{diag.Quote(first), diag.Quote(later), node.Input.Schema()[node.Keys[column].Column].Name, b.Position(row)}
					return errFound
				}
			}
		}
		return nil
	})
	if found != nil {
		return found, nil
	}
	return nil, err
}

// digitStyle is how a column's keys write their decimals.
type digitStyle struct {
	seen     bool
	decimals int  // of the first key
	uneven   bool // they differ in number
	padded   bool // some end in a zero
	unusual  bool // some key has an exponent, or is a zero with a sign
}

func (s *digitStyle) see(keys engine.Vector) {
	for _, cell := range keys.Cells {
		key := cell.In(keys.Data)
		if len(key) == 0 {
			continue
		}
		_, fraction, _ := bytes.Cut(key, []byte("."))
		if !s.seen {
			s.seen, s.decimals = true, len(fraction)
		}
		s.uneven = s.uneven || len(fraction) != s.decimals
		s.padded = s.padded || len(fraction) > 0 && key[len(key)-1] == '0'
		s.unusual = s.unusual || slices.ContainsFunc(key, func(c byte) bool { return c|0x20 == 'e' }) ||
			key[0] == '-' && len(bytes.Trim(key[1:], "0.")) == 0
	}
}

func (s *digitStyle) merge(other digitStyle) {
	if !s.seen {
		*s = other
		return
	}
	s.uneven = s.uneven || other.uneven || other.seen && other.decimals != s.decimals
	s.padded, s.unusual = s.padded || other.padded, s.unusual || other.unusual
}

// allowsTwins is false if all keys have as many decimals, or each as few as it can.
func (s digitStyle) allowsTwins() bool { return s.uneven && s.padded || s.unusual }
