package database

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"math/big"
	"slices"
	"strings"
	"time"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/steps"
	"decant/engine/store"
	"decant/sources"
)

// lookback is how far below the cursor's last value rows may still appear: a span of time, or else an amount.
type lookback struct {
	span   time.Duration
	amount *big.Rat
}

func parseLookback(text string) (lookback, error) {
	if amount, ok := new(big.Rat).SetString(text); ok && amount.Sign() > 0 {
		return lookback{amount: amount}, nil
	}
	span, err := steps.ParseSpan(text)
	return lookback{span: span}, err
}

func (l lookback) isZero() bool { return l == lookback{} }

// digestBytes makes a digest a whole number of base64's groups, so that digests can be joined as text.
const digestBytes = 15

type digest [digestBytes]byte

// overlap tells new rows from those that are read again. Rows may yet come with the cursor's last
// value, or within the lookback, so a position stays below those and remembers each row above it.
type overlap struct {
	from   sources.Position
	back   lookback
	cursor rel.Column
	// byCount takes no row of the last cursor value unless there are more of them than before.
	byCount bool

	recent []recentRow // those that the next read gives again
	behind string      // the cursor's cell in the row before them
}

type recentRow struct {
	cursor string
	digest digest
}

// sift reads rows in the cursor's order, and returns the new ones, or nil if there are none.
func (o *overlap) sift(ctx context.Context, rows engine.Stream, width, column int) (*engine.Stream, error) {
	seen := map[string]int{}
	size := base64.StdEncoding.EncodedLen(digestBytes)
	for text := o.from.Seen; len(text) >= size; text = text[size:] {
		seen[text[:size]]++
	}
	var packed []byte
	var tied, tiedFresh int // the rows that have the last value of the read before
	fresh := store.NewTable(width)
	err := fresh.Append(ctx, engine.InOrder(rows, func(b *engine.Batch, emit engine.Emit) error {
		return emitWhere(b, emit, func(row int) (bool, error) {
			packed = packed[:0]
			for _, v := range b.Columns {
				packed = append(binary.AppendUvarint(packed, uint64(v.Cells[row].Size())<<2|uint64(v.Cells[row].Form())), v.Bytes(row)...)
			}
			sum := sha256.Sum256(packed)
			r := recentRow{string(b.Columns[column].Bytes(row)), digest(sum[:digestBytes])}
			key := r.digest.String()
			isNew := seen[key] == 0
			if !isNew {
				seen[key]--
			}
			if r.cursor == o.from.Last {
				tied++
				if isNew {
					tiedFresh++
				}
			}
			return isNew, o.add(r)
		})
	}))
	if err != nil {
		return nil, err
	}
	skipsTied := o.byCount && tied <= len(o.from.Seen)/size
	if fresh.Len() == 0 || skipsTied && fresh.Len() == int64(tiedFresh) {
		return nil, nil
	}
	return new(engine.Map(fresh.Rows(), func(b *engine.Batch, _ *struct{}, emit engine.Emit) error {
		return emitWhere(b, emit, func(row int) (bool, error) {
			return !skipsTied || string(b.Columns[column].Bytes(row)) != o.from.Last, nil
		})
	})), nil
}

// emitWhere passes on the rows that keep picks, asking it once for each, in order.
func emitWhere(b *engine.Batch, emit engine.Emit, keep func(row int) (bool, error)) error {
	var kept []int32
	for row := range b.Rows {
		keeps, err := keep(row)
		if err != nil {
			return err
		}
		if keeps {
			kept = append(kept, int32(row))
		}
	}
	if kept == nil {
		return nil
	}
	out := engine.Batch{Rows: len(kept), Columns: slices.Clone(b.Columns), Positions: engine.Gather(nil, b.Positions, kept)}
	for i, column := range b.Columns {
		out.Columns[i].Cells = engine.Gather(nil, column.Cells, kept)
	}
	return emit(&out)
}

func (d digest) String() string { return base64.StdEncoding.EncodeToString(d[:]) }

// add remembers a row, and forgets those that it leaves behind.
func (o *overlap) add(r recentRow) error {
	o.recent = append(o.recent, r)
	for {
		// An empty text cannot be a position, so its rows stay until later ones go too.
		first := slices.IndexFunc(o.recent, func(r recentRow) bool { return r.cursor != "" })
		if first < 0 {
			return nil
		}
		behind, err := o.isBehind(o.recent[first].cursor, r.cursor)
		if !behind {
			return err
		}
		o.behind, o.recent = o.recent[first].cursor, o.recent[first+1:]
	}
}

// isBehind reports whether a cursor value lies more than the lookback below a later one.
func (o *overlap) isBehind(value, last string) (bool, error) {
	if o.back.isZero() {
		return value != last, nil
	}
	if o.back.amount != nil {
		from, fromOK := new(big.Rat).SetString(value)
		to, toOK := new(big.Rat).SetString(last)
		if fromOK && toOK {
			return to.Sub(to, from).Cmp(o.back.amount) > 0, nil
		}
	} else {
		from, fromLayout := parseTime(value)
		to, toLayout := parseTime(last)
		span := o.back.span
		if o.cursor.Type.Kind == rel.Timestamp { // the clocks may have been put forward between the two
			span += 2 * time.Hour
		}
		if fromLayout != "" && toLayout != "" {
			return to.Sub(from) > span, nil
		}
		if o.cursor.Type.Kind.IsTime() { // as 0000-00-00 is
			return value != last, nil
		}
	}
	return false, diag.Usagef("the lookback does not suit %s in the cursor column %q", diag.Quote(last), o.cursor.Name).
		Hintf("give a span such as 10m for times, or an amount such as 100 for numbers")
}

// parseTime returns a time as a database writes it, and its layout, which is empty for any other text.
func parseTime(text string) (time.Time, string) {
	const clock = time.DateTime + ".999999999"
	for _, layout := range []string{clock, clock + "Z07:00", clock + "Z07", time.DateOnly} {
		if at, err := time.Parse(layout, strings.Replace(text, "T", " ", 1)); err == nil {
			return at, layout
		}
	}
	return time.Time{}, ""
}

// position returns where the next read starts, given the cursor's last value as the server writes it.
func (o *overlap) position(last string) sources.Position {
	if len(o.recent) == 0 {
		return o.from
	}
	var seen strings.Builder
	for _, r := range o.recent {
		seen.WriteString(r.digest.String())
	}
	at := sources.Position{Cursor: o.behind, Seen: seen.String(), Last: o.recent[len(o.recent)-1].cursor}
	end, layout := parseTime(last)
	switch {
	case o.cursor.Type.Kind == rel.Timestamp && layout != "": // the cells may be on other clocks than the server's
		// No server keeps less than a microsecond. Rows below the old position are not remembered, so it never moves back.
		start := end.Add(-o.back.span - time.Microsecond)
		at.Cursor = start.Format(layout)
		if old, _ := parseTime(o.from.Cursor); old.After(start) {
			at.Cursor = o.from.Cursor
		}
	case at.Last != last: // the server would not know its own values by these cells, as with a FLOAT
		return sources.Position{Cursor: last}
	case o.behind == "":
		at.Cursor = o.from.Cursor
	}
	return at
}
