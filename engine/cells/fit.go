package cells

import (
	"bytes"

	"decant/engine"
	"decant/engine/rel"
)

// AllFit reports whether a type that was guessed from earlier cells holds for these too.
// It may be false for cells that would not change the guess, which only costs a second plan.
// With pinned, the recipe states the kind, so JSON strings and codes such as 007 count as numbers.
func AllFit(v engine.Vector, t rel.Type, pinned bool) bool {
	if !t.Trusted() {
		return false
	}
	var number Number
	var datetime DateTime
	var duration Duration
	reader, short := NewReader(t, nil), ReadsShort(t) && t.Unit != percent
	for _, cell := range v.Cells {
		if short && (pinned || cell.Form() != engine.Quoted) {
			if _, ok := Short(v.Data, cell, t.Scale); ok {
				continue
			}
		}
		text := Trim(cell.In(v.Data))
		if len(text) == 0 {
			continue
		}
		fits := cell.Form() != engine.Quoted || pinned
		switch t.Kind {
		case rel.Integer, rel.Decimal, rel.Float:
			fits = fits && reader.Number(text, &number) && (pinned || !number.Padded) && (t.Spelling != rel.Plain || !number.Grouped) &&
				(t.Long || !number.IsLong() || cell.Form() == engine.Literal) &&
				(t.Unit != percent || number.Digits == 0 || bytes.Contains(text, []byte(percent)))
			mayBeStored := cell.Form() == engine.Literal || cell.IsSimple()
			fits = fits && (t.Spelling != rel.DecimalComma || !mayBeStored || !number.Grouped)
		case rel.Date, rel.Timestamp:
			fits = reader.Time(text, &datetime) && !datetime.Finer && (t.Zoned || !datetime.Zoned())
		case rel.Duration:
			fits = duration.Parse(text) && duration.fits(t)
		case rel.Boolean:
			fits = fits && reader.Valid(text)
		case rel.Text:
			var alone Guesser
			alone.add(text, cell)
			fits = !t.Spelling.MisleadsAsText() && alone.Type() == rel.Of(rel.Text) && alone.amounts.count == 0 && alone.numerals.count == 0
			if t.Spelling == rel.Months || t.Spelling == rel.MonthsOrDays {
				fits = alone.months+alone.inOrder > 0 && (!alone.monthOrDay || t.Spelling == rel.MonthsOrDays)
			}
		case rel.JSON:
			fits = true
		case rel.Unknown, rel.Other:
			fits = false
		}
		if !fits {
			return false
		}
	}
	return true
}
