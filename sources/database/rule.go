package database

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"regexp"
	"time"
	"unicode/utf8"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/formats/encode"
)

// declared is a table's column as its catalog describes it.
type declared struct {
	name, typeName, fullType string
	// length and scale are unlimited if the type has none. A time's scale is the digits of its seconds.
	length, scale int
	takesNull     bool
}

const unlimited = math.MaxInt32

// floatDigits is how many digits a float always holds.
const floatDigits = 15

// holds is the sort of value that a column holds.
type holds uint8

const (
	holdsOther holds = iota // the server reads the text, and refuses what it cannot hold
	holdsText
	holdsJSON
	holdsBytes
	holdsExact
	holdsBits
	holdsFloat32
	holdsFloat64
	holdsBoolean
	holdsClock
	holdsDate
	holdsTimestamp
	holdsInstant
	holdsAny // SQLite keeps a number as a number, and anything else as text
)

// rule says how a column takes values. Servers round and trim without a word, so that is caught here.
type rule struct {
	holds holds
	// keepsZeros says that 007 stays 007.
	keepsZeros bool
	// coerces says that text which looks like a number becomes one.
	coerces bool
	// check may refuse a value for a reason of the dialect's own.
	check func(value []byte) error
}

// target is a column of the rows, and the table's column that it goes to.
type target struct {
	declared
	rule
	from rel.Column
	// zone is the recipe's. Instants are sent as the time on clock, in layout.
	zone, clock *time.Location
	layout      string
	// takesIntegers says that a whole number of a few digits needs no closer look.
	takesIntegers bool
}

var (
	errRounded   = errors.New("would be rounded")
	errCut       = errors.New("would be cut")
	errNoNumber  = errors.New("is not a number")
	errNoDate    = errors.New("is not a date")
	errZerosLost = errors.New("would lose its leading zeros or sign")
)

// convert spells rows as their columns take them, and fails on a value that one would change.
// Numbers and bytes come out as engine.Literal, and bytes are written \x00ff.
func convert(rows engine.Stream, columns []target, log *engine.Log) engine.Stream {
	return engine.Map(rows, func(b *engine.Batch, _ *struct{}, emit engine.Emit) error {
		return b.Bounded(func(b *engine.Batch, _ int) error {
			out, values := engine.NewBuilder(len(columns)), make([]engine.Cell, len(columns))
			for row := range b.Rows {
				for i := range columns {
					var err error
					values[i], err = columns[i].add(out, b.Columns[i].Cells[row], b.Columns[i].Data)
					if err != nil {
						return log.Place(b.Position(row)).Errorf("%w", err)
					}
				}
				out.AddRow(values, b.Position(row))
			}
			return out.Morsel()(emit)
		})
	})
}

func (t *target) add(out *engine.Builder, cell engine.Cell, data []byte) (engine.Cell, error) {
	text := cell.In(data)
	if t.takesIntegers && isSmallInteger(text) {
		return out.Add(text, engine.Literal), nil
	}
	if cell.IsNull() || t.isBlank(text) {
		if !t.takesNull {
			return 0, fmt.Errorf("column %q takes no null", t.name)
		}
		return 0, nil
	}
	start := len(out.Data)
	spelt, form, err := t.appendValue(out.Data, text, cell.Form())
	if err == nil && t.check != nil {
		err = t.check(spelt[start:])
	}
	if errors.Is(err, errNoNumber) || errors.Is(err, errNoDate) {
		return 0, diag.Errorf("%s %w in column %q (%s)", diag.Quote(text), err, t.name, t.fullType).Hintf("%s", cells.InvalidHint)
	}
	if err != nil {
		return 0, fmt.Errorf("%s %w in column %q (%s)", diag.Quote(text), err, t.name, t.fullType)
	}
	out.Data = spelt
	return engine.NewCell(start, len(spelt)-start, form), nil
}

func isSmallInteger(text []byte) bool {
	for _, c := range text {
		if c-'0' > 9 {
			return false
		}
	}
	return len(text) == 1 || len(text) > 1 && len(text) <= floatDigits && text[0] != '0'
}

// isBlank reports whether text is empty among numbers or times, where it has no value.
func (t *target) isBlank(text []byte) bool {
	return t.holds >= holdsExact && len(cells.Trim(text)) == 0 && (t.holds != holdsAny || !t.from.Type.Kind.IsText())
}

func (t *target) appendValue(out, text []byte, form engine.Form) (_ []byte, _ engine.Form, err error) {
	switch t.holds {
	case holdsExact, holdsBits, holdsFloat32, holdsFloat64:
		out, err = t.appendNumber(out, cells.Trim(text), t.holds)
		return out, engine.Literal, err
	case holdsDate, holdsTimestamp, holdsInstant:
		out, err = t.appendTime(out, cells.Trim(text), t.holds)
		return out, engine.Bare, err
	case holdsAny:
		return t.appendAny(out, text, form)
	case holdsBytes:
		if !isHex(text) {
			return appendHex(out, text), engine.Literal, nil
		}
		return append(out, text...), engine.Literal, nil
	case holdsJSON:
		if t.from.Type.Kind == rel.JSON && form == engine.Quoted {
			return encode.AppendJSON(out, text, form, t.from.Type), engine.Bare, nil
		}
	case holdsBoolean:
		text = cells.Trim(text)
	case holdsClock:
		if secondsDigits(text) > t.scale {
			err = errRounded
		}
	case holdsText:
		if len(text) > t.length && utf8.RuneCount(text) > t.length {
			err = errCut
		}
	}
	return append(out, text...), engine.Bare, err
}

func isHex(text []byte) bool {
	digits, ok := bytes.CutPrefix(text, []byte(`\x`))
	if !ok {
		return false
	}
	_, err := hex.AppendDecode(nil, digits)
	return err == nil
}

// appendAny follows the type of the rows, as far as the column's affinity lets it.
func (t *target) appendAny(out, text []byte, form engine.Form) (_ []byte, _ engine.Form, err error) {
	kind, trimmed := t.from.Type.Kind, cells.Trim(text)
	var number cells.Number
	var moment cells.DateTime
	_, isBoolean := cells.ParseBool(trimmed)
	switch {
	case (t.from.Type == bytesType || t.typeName == "BLOB") && isHex(text):
		return append(out, text...), engine.Literal, nil
	case kind == rel.Boolean && isBoolean, (t.coerces || kind.IsNumber() && form != engine.Quoted) && parseNumber(&number, trimmed, t.from.Type):
		as := holdsFloat64
		if t.typeName != "REAL" && isInt64(&number) {
			as = holdsExact
		}
		out, err = t.appendNumber(out, trimmed, as)
		return out, engine.Literal, err
	case kind.IsTime() && moment.Parse(trimmed) && moment.Valid(t.from.Type.Spelling) && !isoDate.Match(trimmed):
		as := holdsDate
		if moment.HasTime {
			as = holdsTimestamp
		}
		out, err = t.appendTime(out, trimmed, as) // SQLite's date functions read no other spelling
		return out, engine.Bare, err
	}
	return append(out, text...), engine.Bare, nil
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
