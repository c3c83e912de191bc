package database

import (
	"bytes"
	"errors"
	"regexp"
	"time"
	"unicode/utf8"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/database/driver"
	"decant/sources/formats/encode"
)

// target is a column of the rows, and the table's column that it goes to.
type target struct {
	driver.ColumnDefinition
	driver.Rule
	// from is the type of the cells.
	from rel.Type
	// reader shows a time that has an offset in the recipe's zone, and utcReader shows it in UTC.
	reader, utcReader cells.Reader
	// zone is the recipe's. An instant is sent as the time in offset.
	zone, offset *time.Location
	// serverZone says that a time with no offset is the server's. Its zone is then clock, if that has to be known.
	serverZone bool
	clock      *time.Location
	// takesIntegers says that a whole number of a few digits needs no closer look.
	takesIntegers bool
	// isKey says that rows are matched by the column.
	isKey bool
}

func (w *writer) newTarget(from rel.Type, definition driver.ColumnDefinition) target {
	t := target{
		ColumnDefinition: definition, Rule: w.dialect.Rule(definition),
		from: from, reader: cells.NewReader(from, w.zone), utcReader: cells.NewReader(from, time.UTC),
		zone: w.zone, offset: w.offset, serverZone: w.given.serverZone, clock: w.Clock(),
	}
	t.takesIntegers = t.Check == nil && t.Scale >= 0 && (t.Class == driver.ClassExact || t.Class == driver.ClassFloat64 || t.Coerces)
	return t
}

var (
	errNoNumber  = errors.New("is not a number")
	errNoDate    = errors.New("is not a date")
	errZerosLost = errors.New("would lose its leading zeros or sign")
	errRespelt   = errors.New("is text, and would become a number with other digits")
)

// convert formats rows as their columns take them, and fails on a value that one would change.
// Numbers and bytes come out as engine.Literal, and bytes are written \x00ff.
func convert(rows engine.Stream, columns []target, log *engine.Log) engine.Stream {
	return engine.Map(rows, func(b *engine.Batch, _ *struct{}, emit engine.Emit) error {
		return b.Bounded(func(b *engine.Batch, _ int) error {
			out := engine.NewBuilder(len(columns))
			values := make([]engine.Cell, len(columns))
			for row := range b.Rows {
				if refusal := convertRow(out, values, columns, b, row); refusal != nil {
					return log.Place(b.Position(row)).Errorf("%w", refusal)
				}
				out.AddRow(values, b.Position(row))
			}
			return out.Morsel()(emit)
		})
	})
}

// convertRow stores a row in out as its columns take it, and sets its values.
func convertRow(out *engine.Builder, values []engine.Cell, columns []target, b *engine.Batch, row int) *driver.Refusal {
	for i := range columns {
		var err error
		values[i], err = columns[i].add(out, b.Columns[i].Cells[row], b.Columns[i].Data)
		if err != nil {
			return &driver.Refusal{Cause: err}
		}
	}
	return nil
}

// add stores a cell in out as the column takes it.
func (t *target) add(out *engine.Builder, cell engine.Cell, data []byte) (engine.Cell, error) {
	text := cell.In(data)
	if t.takesIntegers && isSmallInteger(text) {
		return out.Add(text, engine.Literal), nil
	}
	if cell.IsNull() || t.isBlank(text) {
		if !t.Nullable {
			return 0, diag.Errorf("column %q takes no null", t.Name)
		}
		return 0, nil
	}
	start := len(out.Data)
	formatted, form, err := t.appendValue(out.Data, text, cell.Form())
	if err == nil && t.Check != nil {
		err = t.Check(formatted[start:])
	}
	if err != nil {
		refusal := diag.Errorf("%s %w in column %q (%s)", diag.Quote(text), err, t.Name, t.FullType)
		switch {
		case errors.Is(err, errNoNumber), errors.Is(err, errNoDate):
			refusal = refusal.Hintf("%s", cells.InvalidHint)
		case errors.Is(err, errRespelt):
			refusal = refusal.Hintf("declare the table's column as TEXT, or if these are numbers, cast them to decimal")
		case errors.Is(err, driver.ErrShownTwice):
			refusal = refusal.Hintf(driver.ShownTwiceHint)
		}
		return 0, refusal
	}
	out.Data = formatted
	return engine.NewCell(start, len(formatted)-start, form), nil
}

func isSmallInteger(text []byte) bool {
	for _, c := range text {
		if c-'0' > 9 {
			return false
		}
	}
	return len(text) == 1 || len(text) > 1 && len(text) <= driver.FloatDigits && text[0] != '0'
}

// isBlank reports whether text is empty among numbers or times, where it has no value.
func (t *target) isBlank(text []byte) bool {
	return t.Class.Typed() && len(cells.Trim(text)) == 0 && (t.Class != driver.ClassAny || !t.from.Kind.IsText())
}

func (t *target) appendValue(out, text []byte, form engine.Form) (_ []byte, _ engine.Form, err error) {
	switch t.Class {
	case driver.ClassExact, driver.ClassBits, driver.ClassFloat32, driver.ClassFloat64:
		out, err = t.appendNumber(out, cells.Trim(text), t.Class)
		return out, engine.Literal, err
	case driver.ClassDate, driver.ClassTimestamp, driver.ClassInstant:
		out, err = t.appendTime(out, cells.Trim(text), t.Class)
		return out, engine.Bare, err
	case driver.ClassAny:
		return t.appendAny(out, text, form)
	case driver.ClassBinary:
		if !cells.IsHex(text) {
			return driver.AppendHex(out, text), engine.Literal, nil
		}
		return append(out, text...), engine.Literal, nil
	case driver.ClassJSON:
		if t.from.Kind == rel.JSON && form == engine.Quoted {
			return encode.AppendJSON(out, text, form, t.from), engine.Bare, nil
		}
	case driver.ClassBoolean:
		text = cells.Trim(text)
	case driver.ClassTime:
		if secondsDigits(text) > t.Scale {
			err = driver.ErrRounded
		}
	case driver.ClassText:
		if len(text) > t.Length && utf8.RuneCount(text) > t.Length {
			err = driver.ErrCut
		}
	}
	return append(out, text...), engine.Bare, err
}

// appendAny follows the type of the rows, as far as the column's affinity lets it.
func (t *target) appendAny(out, text []byte, form engine.Form) (_ []byte, _ engine.Form, err error) {
	kind := t.from.Kind
	trimmed := cells.Trim(text)
	var number cells.Number
	var datetime cells.DateTime
	_, isBoolean := t.reader.Bool(trimmed)
	mayBeNumber := t.Coerces || kind.IsNumber() && form != engine.Quoted
	switch {
	case (t.from == driver.BinaryType() || t.TypeName == "BLOB") && cells.IsHex(text):
		return append(out, text...), engine.Literal, nil
	case t.isKey && !t.Coerces && losesZeros.Match(text): // as numbers, the versions 1.1 and 1.10 would be one key
	case kind == rel.Boolean && isBoolean, mayBeNumber && t.parseNumber(trimmed, &number):
		as := driver.ClassFloat64
		if t.TypeName != "REAL" && isInt64(&number) {
			as = driver.ClassExact
		}
		start := len(out)
		out, err = t.appendNumber(out, trimmed, as)
		isText := t.Declared == rel.Text || kind.IsText() && (t.isKey || t.Declared != rel.Decimal)
		if err == nil && isText && (number.Exponent || number.Scale > 0 && bytes.HasSuffix(trimmed, []byte("0")) || !bytes.Equal(out[start:], trimmed)) {
			err = errRespelt
		}
		return out, engine.Literal, err
	case kind.IsTime() && t.reader.ParseTime(trimmed, &datetime) && !isoDate.Match(trimmed):
		as := driver.ClassDate
		if datetime.HasTime {
			as = driver.ClassTimestamp
		}
		out, err = t.appendTime(out, trimmed, as) // SQLite's date functions read no other spelling
		return out, engine.Bare, err
	}
	return append(out, text...), engine.Bare, nil
}

var (
	isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
	// losesZeros matches the decimals that a float does not give back as they are. It gives 1.0 back.
	losesZeros = regexp.MustCompile(`^-?\d+\.\d+0$`)
)
