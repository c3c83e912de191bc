package cells

import (
	"bytes"
	"slices"

	"decant/engine"
	"decant/engine/rel"
)

// verdictCells is how many cells it takes for a majority of words to settle a column as text.
const verdictCells = 1000

// Guesser finds a column's type from its cells, which it must see in order.
type Guesser struct {
	Hint Hint

	settled bool // as text, whatever follows
	padded  bool

	point, comma       numberTally // the cells as read with each decimal mark
	twoReadings        bool        // some cell is a different number with each mark
	dates              dateTally
	bools, documents   int
	total, placeholder int
}

type numberTally struct {
	count, digits, scale int
	exponent, grouped    bool
}

func (t *numberTally) add(n *Number) {
	t.count++
	t.digits, t.scale = max(t.digits, n.Digits), max(t.scale, n.Scale)
	t.exponent, t.grouped = t.exponent || n.Exponent, t.grouped || n.Grouped
}

type dateTally struct {
	count                    int
	either, shortYear, clock bool
	finer                    bool // than a timestamp holds, so typed outputs keep the cells as text
	onlyDay, onlyMonth       bool // some cell is a date only with the day, or the month, first
}

func (t *dateTally) add(m *DateTime) bool {
	day, month := m.Valid(rel.DayFirst), m.Valid(rel.MonthFirst)
	if !day && !month && !m.ShortYear {
		return false
	}
	t.count++
	t.either, t.shortYear, t.clock = t.either || m.Either, t.shortYear || m.ShortYear, t.clock || m.HasTime
	t.finer = t.finer || m.Finer
	t.onlyDay, t.onlyMonth = t.onlyDay || day && !month, t.onlyMonth || month && !day
	return true
}

// Settled reports whether no further cell can change the type.
func (g *Guesser) Settled() bool { return g.settled || g.Hint.Known || g.Hint.Pin.Kind.IsText() }

// Add looks at the next cells.
func (g *Guesser) Add(v engine.Vector) {
	for _, cell := range v.Cells {
		if g.Settled() {
			return
		}
		if _, whole := Short(v.Data, cell, 0); whole && cell.Form() != engine.Quoted && g.total-g.placeholder >= verdictCells {
			number := Number{Digits: cell.Size()}
			g.total++
			g.point.add(&number)
			g.comma.add(&number)
		} else if text := Trim(cell.In(v.Data)); len(text) > 0 {
			g.add(text, cell.Form())
		}
	}
}

func (g *Guesser) add(text []byte, form engine.Form) {
	g.total++
	pinned := g.Hint.Pin.Kind != rel.Unknown
	var moment DateTime
	switch literal := form != engine.Quoted || pinned; {
	case literal && g.addNumber(text):
		g.settled = g.padded && !pinned
	case form == engine.Literal && (text[0] == '{' || text[0] == '['):
		g.documents++
	case moment.Parse(text) && g.dates.add(&moment):
	case literal && isBool(text):
		g.bools++
	case IsPlaceholder(text) || literal && isOddNegative(text):
		g.placeholder++
		return
	}
	if !pinned && g.total-g.placeholder == verdictCells && g.Type().Kind == rel.Text {
		g.settled = true
	}
}

func (g *Guesser) addNumber(text []byte) bool {
	var point, comma Number
	isPoint := point.Parse(text, '.')
	if isPoint {
		g.point.add(&point)
		g.padded = g.padded || point.Padded
		if point.Scale == 0 && !point.Grouped {
			g.comma.add(&point)
			return true
		}
	}
	if !comma.Parse(text, ',') {
		return isPoint
	}
	g.comma.add(&comma)
	g.twoReadings = g.twoReadings || isPoint && point.Scale != comma.Scale
	g.padded = g.padded || comma.Padded
	return true
}

// isOddNegative reports whether text is a negative number as accountants or typesetters write it: (5), 5- or −5.
// It is not read, but however many there are, the numbers beside them are never ordered as text.
func isOddNegative(text []byte) bool {
	size, odd := bytes.CutPrefix(text, []byte("−"))
	if last := len(text) - 1; text[last] == '-' {
		size, odd = text[:last], true
	} else if text[0] == '(' && text[last] == ')' {
		size, odd = text[1:last], true
	}
	var number Number
	return odd && (number.Parse(size, '.') || number.Parse(size, ','))
}

func isBool(text []byte) bool {
	_, ok := ParseBool(text)
	return ok
}

var placeholders = []string{
	"NA", "N/A", "#N/A", "n.a.", "NaN", "null", "(null)", "nil", "none", `\N`, "-", "--", "—", "–", "/", "?", ".", "..", "...",
	"unknown", "missing", "TBD", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "inf", "-inf",
	"无", "空", "暂无", "未知",
}

// IsPlaceholder reports whether trimmed text is a word that people write for "no value".
// Such words never make a column text, however many there are.
func IsPlaceholder(text []byte) bool {
	return len(text) <= 7 && slices.ContainsFunc(placeholders, func(word string) bool {
		return len(word) == len(text) && bytes.EqualFold(text, []byte(word))
	})
}

// Leaning returns the decimal mark that the cells so far could only have, or OpenMark.
func (g *Guesser) Leaning() rel.Marks {
	switch {
	case !g.Type().Kind.IsNumber() || g.point.count == g.comma.count:
		return rel.OpenMark
	case g.point.count > g.comma.count:
		return rel.PointMark
	}
	return rel.CommaMark
}

// Type returns the type of the cells so far.
func (g *Guesser) Type() rel.Type {
	pin := g.Hint.Pin
	numbers, meant := max(g.point.count, g.comma.count), g.total-g.placeholder
	most := func(count int) bool { return pin.Kind == rel.Unknown && count > 0 && 2*count >= meant }
	switch {
	case pin.Kind.IsText():
		return pin
	case g.padded && pin.Kind == rel.Unknown:
		return rel.Type{Kind: rel.Text, Spelling: rel.Padded}
	case g.documents > 0 && pin.Kind == rel.Unknown:
		return rel.Of(rel.JSON)
	case pin.Kind.IsNumber() || most(numbers):
		return g.numberType()
	case pin.Kind.IsTime() || most(g.dates.count):
		return g.dateType()
	case pin.Kind == rel.Boolean || most(g.bools) && g.bools == meant:
		return rel.Type{Kind: rel.Boolean, HasInvalid: g.bools < g.total}
	case g.total == 0:
		return rel.Type{}
	}
	return rel.Of(rel.Text)
}

func (g *Guesser) numberType() rel.Type {
	tally, spelling := g.point, rel.Plain
	marks, commaTells := g.Hint.Marks, g.comma.count > g.point.count
	switch {
	case marks == rel.PointMark:
	case marks == rel.MixedMarks && (commaTells || g.twoReadings):
		spelling = rel.Unclear
		if commaTells {
			tally = g.comma
		}
	case marks == rel.CommaMark, commaTells && marks != rel.PointLikely, marks == rel.CommaLikely && g.comma.count == g.point.count:
		tally, spelling = g.comma, rel.DecimalComma
	case commaTells && !g.twoReadings && g.point.scale == 0: // 1,5 may be a list until a step computes on it
		tally, spelling = g.comma, rel.PointOrComma
	case commaTells:
		tally, spelling = g.comma, rel.Unclear
	case marks == rel.OpenMark && g.twoReadings && g.point.count == g.comma.count:
		spelling = rel.Unclear
	}
	if spelling == rel.Plain && tally.grouped {
		spelling = rel.Grouped
	} else if spelling == rel.DecimalComma && !tally.grouped && tally.scale == 0 {
		spelling = rel.Plain
	}
	t := rel.Type{Kind: rel.Integer, Spelling: spelling, HasInvalid: tally.count < g.total}
	digits := max(tally.digits, 1) + tally.scale
	switch {
	case g.Hint.Pin.Kind == rel.Float || tally.exponent:
		t.Kind = rel.Float
		return t
	case digits > rel.WideDigits && g.Hint.Pin.Kind == rel.Unknown && tally.scale == 0:
		return rel.Type{Kind: rel.Text, Spelling: rel.Padded} // too long to be anything but a code
	case digits > rel.WideDigits:
		// A float would round in silence, so computing stops at the first cell that does not fit.
		tally.scale, t.HasInvalid = min(tally.scale, rel.WideDigits-1, max(rel.WideDigits-tally.digits, rel.NarrowDigits)), true
	}
	if tally.scale > 0 || g.Hint.Pin.Kind == rel.Decimal {
		t.Kind = rel.Decimal
	}
	t.Scale, t.Wide = tally.scale, digits > rel.NarrowDigits
	return t
}

func (g *Guesser) dateType() rel.Type {
	dates := g.dates
	t := rel.Type{Kind: max(rel.Date, g.Hint.Pin.Kind), Spelling: g.Hint.Pin.Spelling, HasInvalid: dates.count < g.total || dates.finer}
	if dates.clock {
		t.Kind = rel.Timestamp
	}
	switch {
	case dates.shortYear:
		t.Spelling = rel.Unclear
	case t.Spelling != rel.Plain:
		t.HasInvalid = t.HasInvalid || dates.onlyMonth && t.Spelling == rel.DayFirst || dates.onlyDay && t.Spelling == rel.MonthFirst
	case !dates.either:
	case dates.onlyDay == dates.onlyMonth:
		t.Spelling = rel.Unclear
	case dates.onlyDay:
		t.Spelling = rel.DayFirst
	default:
		t.Spelling = rel.MonthFirst
	}
	return t
}

// TypeOf returns the type of a column of the given texts, such as labels that a recipe states.
func TypeOf(texts ...string) rel.Type {
	var g Guesser
	for _, text := range texts {
		g.Add(engine.Vector{Data: []byte(text), Cells: []engine.Cell{engine.NewCell(0, len(text), engine.Bare)}})
	}
	return g.Type()
}

// Types returns the type of each column. A column whose own cells do not tell its
// decimal mark takes that of the others, if they agree.
func Types(guessers []Guesser) []rel.Type {
	told := map[rel.Marks]bool{}
	for i := range guessers {
		told[guessers[i].Leaning()] = true
	}
	types := make([]rel.Type, len(guessers))
	for i, g := range guessers {
		if open := g.Hint.Marks == rel.OpenMark || g.Hint.Marks == rel.EitherMark; open && g.Leaning() == rel.OpenMark && told[rel.PointMark] != told[rel.CommaMark] {
			g.Hint.Marks = rel.PointMark
			if told[rel.CommaMark] {
				g.Hint.Marks = rel.CommaMark
			}
		}
		types[i] = g.Type()
	}
	return types
}

// AllFit reports whether a type that was guessed from earlier cells holds for these too.
func AllFit(v engine.Vector, t rel.Type, pinned bool) bool {
	if !t.Trusted() {
		return false
	}
	var number Number
	var moment DateTime
	reader, short := NewReader(t, nil), ReadsShort(t)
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
			fits = fits && reader.Number(text, &number) && (pinned || !number.Padded) && (t.Spelling != rel.Plain || !number.Grouped)
		case rel.Date, rel.Timestamp:
			fits = reader.Time(text, &moment) && !moment.Finer
		case rel.Boolean:
			fits = fits && reader.Valid(text)
		case rel.Text:
			var alone Guesser
			alone.add(text, cell.Form())
			fits = alone.Type() == rel.Of(rel.Text)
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
