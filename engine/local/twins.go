package local

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/store"
)

// twinEntryBytes is about what it takes to remember one key, besides its text.
const twinEntryBytes = 64

// warnOfTwins passes on rows with keys under rel.Grouping, and warns of the first two that only a number's digits keep apart.
// Once it holds a few megabytes of keys it stores the rest, and goes through those at the end unless their digits rule twins out.
func (r run) warnOfTwins(node *rel.Keyed, rows engine.Stream) engine.Stream {
	const earlyBytes = 16 << 20
	f := &twinFinder{keys: node.Keys, keyers: r.keyers(node.Keys, rel.Matching), schema: node.Schema(), firsts: map[string][]string{}}
	styles, late := make([]digitStyle, len(node.Keys)), store.NewTable(2*len(node.Keys))
	var keys engine.Batch
	return engine.InOrder(rows, func(b *engine.Batch, emit engine.Emit) error {
		if f.found != nil {
			return emit(b)
		}
		keys = engine.Batch{Rows: b.Rows, Positions: b.Positions, Columns: append(keys.Columns[:0], b.Columns[node.ColumnOf(0):]...)}
		for i, key := range node.Keys {
			keys.Columns = append(keys.Columns, b.Columns[key.Column])
			if key.MayHaveTwins() {
				styles[i].see(keys.Columns[i])
			}
		}
		if f.bytes < earlyBytes {
			f.search(&keys, 0, 1)
			if f.found != nil {
				r.Log.Add(f.at, *f.found)
			}
			return emit(b)
		}
		if err := late.Append(r.ctx, engine.Morsels(func(add engine.Emit) error { return add(&keys) })); err != nil {
			return err
		}
		return emit(b)
	}).AfterFinish(func() error {
		if late.Len() == 0 || !slices.ContainsFunc(styles, digitStyle.allowsTwins) {
			return nil
		}
		parts := uint64(1 + (late.Bytes()+late.Len()*int64(twinEntryBytes*len(node.Keys)))/max(earlyBytes, r.engine.memory/4))
		f.early, f.seed = f.firsts, maphash.MakeSeed()
		for part := range parts {
			f.firsts, f.row = map[string][]string{}, 0
			err := engine.Each(r.ctx, late.Rows(), func(b *engine.Batch) error {
				f.search(b, part, parts)
				return nil
			})
			if err != nil {
				return err
			}
		}
		if f.found != nil {
			r.Log.Add(f.at, *f.found)
		}
		return nil
	})
}

// twinFinder searches batches that hold the keys, and then the cells that they were read from.
type twinFinder struct {
	keys   []rel.Key
	keyers []cells.Keyer
	schema rel.Schema
	seed   maphash.Seed
	// firsts holds the first keys for each row of values, and early those from before any were stored.
	firsts, early map[string][]string
	bytes         int
	values        []byte

	found *diag.Note
	at    engine.Position
	// row counts the rows of a search, which need not go past the one at which an earlier part's twin was found.
	row, foundRow int
}

// search looks at the rows whose values fall into one of some parts.
func (f *twinFinder) search(b *engine.Batch, part, parts uint64) {
	for row := 0; row < b.Rows && (f.found == nil || f.row < f.foundRow); row, f.row = row+1, f.row+1 {
		f.values = f.values[:0]
		for i, key := range f.keys {
			value := b.Columns[i].Bytes(row)
			if key.MayHaveTwins() {
				value = f.keyers[i].Key(b.Columns[len(f.keys)+i].Bytes(row))
			}
			f.values = append(binary.AppendUvarint(f.values, uint64(len(value))), value...)
		}
		if parts == 1 || maphash.Bytes(f.seed, f.values)%parts == part {
			f.compare(b, row)
		}
	}
}

// compare sets a row's keys against the first that had its values.
func (f *twinFinder) compare(b *engine.Batch, row int) {
	first := f.firsts[string(f.values)]
	if first == nil {
		first = f.early[string(f.values)]
	}
	if first == nil {
		first = make([]string, len(f.keys))
		for i, key := range f.keys {
			if key.MayHaveTwins() {
				first[i] = string(b.Columns[i].Bytes(row))
			}
		}
		f.firsts[string(f.values)] = first
		f.bytes += len(f.values) + twinEntryBytes*len(first)
		return
	}
	for i, key := range f.keys {
		if later := b.Columns[i].Bytes(row); key.MayHaveTwins() && first[i] != string(later) {
			const reason = "%s and %s in column %q are kept apart, though they are the same number"
			warning := diag.Warnf(reason, diag.Quote(first[i]), diag.Quote(later), f.schema[key.Column].Name).
				Hintf("cast the column to text if they differ, or to decimal if they are the same")
			f.found, f.at, f.foundRow = &warning, b.Position(row), f.row
			return
		}
	}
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

// allowsTwins is false if all keys have as many decimals, or each as few as it can.
func (s digitStyle) allowsTwins() bool { return s.uneven && s.padded || s.unusual }
