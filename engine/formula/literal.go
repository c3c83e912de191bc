package formula

import (
	"strconv"
	"time"

	"decant/engine/cells"
	"decant/engine/rel"
)

func numberLiteral(text string) (rel.Expr, bool) {
	var number cells.Number
	if !number.Parse(cells.Trim([]byte(text)), '.') || number.Grouped {
		return nil, false
	}
	t := rel.Exact(number.Scale)
	t.Wide = max(number.Digits, 1)+number.Scale > rel.NarrowDigits
	if number.Exponent {
		t = rel.Of(rel.Float)
	}
	return rel.Literal{Text: string(number.AppendPlain(nil)), T: t}, number.Exponent || number.Fits(t)
}

func isPadded(text string) bool {
	var number cells.Number
	return number.Parse([]byte(text), '.') && number.Padded
}

// literalOf reads text as a constant of a kind's family, with every digit kept.
func literalOf(text string, kind rel.Kind) (rel.Expr, bool) {
	trimmed := cells.Trim([]byte(text))
	switch {
	case kind.IsNumber():
		return numberLiteral(text)
	case kind.IsTime():
		var datetime cells.DateTime
		reader := cells.NewReader(rel.Of(rel.Timestamp), time.UTC)
		if !reader.Time(trimmed, &datetime) {
			return nil, false
		}
		if datetime.Zoned() {
			return instantLiteral(reader.Instant(&datetime)), true
		}
		if datetime.HasTime {
			return rel.Literal{Text: reader.Wall(&datetime).Format(cells.TimestampLayout), T: rel.Of(rel.Timestamp)}, true
		}
		return rel.Literal{Text: reader.Wall(&datetime).Format(cells.DateLayout), T: rel.Of(rel.Date)}, true
	case kind == rel.Duration:
		return durationLiteral(text, rel.Of(rel.Duration))
	case kind == rel.Boolean:
		value, ok := cells.ParseBool(trimmed)
		return rel.Literal{Text: strconv.FormatBool(value), T: rel.Of(rel.Boolean)}, ok
	}
	return rel.TextOf(text), true
}
