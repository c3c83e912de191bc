package cells

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"decant/engine"
	"decant/engine/rel"
)

// verdictCells is how many cells it takes for a majority of words to settle a column as text.
const verdictCells = 1000

// Hint is what is known of a column before its cells are seen.
type Hint struct {
	// Known means that the column has its type already, so its cells are not looked at.
	Known bool
	// Pin is the kind, and for dates the spelling, that the recipe states. It is Unknown if there is none.
	Pin   rel.Type
	Marks rel.Marks
	// Stored means that the source holds numbers as numbers, so a long one is not taken for an id.
	Stored bool
	// SimpleIsStored means that the source holds some numbers as numbers and some as text, as a workbook does,
	// and marks the former engine.Simple. Like JSON's, they have a point whatever mark the text has.
	SimpleIsStored bool
}

// Guesser finds a column's type from its cells, which it must see in order.
type Guesser struct {
	Hint Hint

	settled bool // the column is text, whatever follows
	padded  bool // some number is spelt like a code

	point, comma       numberStatistics // the cells as read with each decimal mark
	twoReadings        bool             // some cell is a different number with each mark
	long               bool             // some whole number from text may be an id
	storedPoint        bool             // some number was stored as one, and has a fraction
	textMarks          bool             // some other number has a decimal mark or groups of digits
	numerals           numeralStatistics
	amounts            amountStatistics
	dates              dateStatistics
	durations          durationStatistics
	months, inOrder    int  // months such as Jan 2025, and those such as 2025-01, which are in order as text
	monthOrDay         bool // one of the months is such as Jan-25
	unreadDates        int
	bools, documents   int
	total, placeholder int // the cells that are not empty, and the placeholders among them
}

type numberStatistics struct {
	count, digits, scale int
	exponent, grouped    bool
}

func (t *numberStatistics) add(n *Number) {
	t.count++
	t.digits = max(t.digits, n.Digits)
	t.scale = max(t.scale, n.Scale)
	t.exponent = t.exponent || n.Exponent
	t.grouped = t.grouped || n.Grouped
}

// numeralStatistics is about the JSON strings that hold numbers.
type numeralStatistics struct {
	count, digits int
	// uneven says that one has a sign, or another number of digits before its point, so that text does not order them.
	uneven bool
}

func (t *numeralStatistics) add(text []byte) bool {
	var n Number
	_, isNumber := n.ParseAmount(text, '.')
	if !isNumber {
		_, isNumber = n.ParseAmount(text, ',')
	}
	if !isNumber || n.Padded {
		return false
	}
	t.uneven = t.uneven || n.Negative || t.count > 0 && max(n.Digits, 1) != t.digits
	t.count, t.digits = t.count+1, max(n.Digits, 1)
	return true
}

// maxUnits is how many words may stand behind a column's numbers for those to be units, and not names of streets.
const maxUnits = 4

type amountStatistics struct {
	count    int
	unit     string // the first currency or percent sign
	twoUnits bool
	// bareWhole says that some number with no unit is 1 or more. Beside 10%, it may be a percentage that lacks its sign.
	bareWhole bool
	labels    int // cells such as (3), (1.2) and 3-, which are negative only among other numbers

	measures     int // numbers with a unit that is not known
	unknownUnits []string
}

func (a *amountStatistics) add(n *Number, unit, text []byte) {
	a.count++
	const cents = 2
	last, _ := utf8.DecodeLastRune(text)
	switch {
	case unit == nil && n.Scale != cents && !n.Grouped && strings.ContainsRune(")）-－", last):
		a.labels++
	case a.unit == "":
		a.unit = string(unit)
	case unit != nil && a.unit != string(unit):
		a.twoUnits = true
	}
}

func (a *amountStatistics) addMeasure(text []byte) {
	if len(a.unknownUnits) > maxUnits {
		return
	}
	unit := UnknownUnit(text)
	if unit == "" {
		return
	}
	a.measures++
	if !slices.Contains(a.unknownUnits, unit) {
		a.unknownUnits = append(a.unknownUnits, unit)
	}
	if len(a.unknownUnits) > maxUnits {
		a.measures = 0
	}
}

// Settled reports whether no further cell can change the type.
func (g *Guesser) Settled() bool { return g.settled || g.Hint.Known || g.Hint.Pin.Kind.IsText() }

// Add looks at the next cells.
func (g *Guesser) Add(v engine.Vector) {
	for _, cell := range v.Cells {
		if g.Settled() {
			return
		}
		// Once the verdict has been passed, a short whole number only has to be counted.
		if value, whole := Short(v.Data, cell, 0); whole && cell.Form() != engine.Quoted && g.total-g.placeholder >= verdictCells {
			number := Number{Digits: cell.Size()}
			g.total++
			g.amounts.bareWhole = g.amounts.bareWhole || value != 0
			g.point.add(&number)
			g.comma.add(&number)
		} else if text := Trim(cell.In(v.Data)); len(text) > 0 {
			g.add(text, cell)
		}
	}
}

func (g *Guesser) add(text []byte, cell engine.Cell) {
	g.total++
	form := cell.Form()
	pinned := g.Hint.Pin.Kind != rel.Unknown
	var datetime DateTime
	var duration Duration
	var month Month
	literal := form != engine.Quoted || pinned // a JSON string is no number or boolean, unless the recipe says so
	switch {
	case literal && g.addNumber(text, cell):
		g.settled = g.padded && !pinned
	case !pinned && isNationalID(text):
		g.padded, g.settled = true, true
	case !literal && g.numerals.add(text):
	case form == engine.Literal && (text[0] == '{' || text[0] == '['):
		g.documents++
	case datetime.Parse(text) && g.dates.add(&datetime):
	case duration.Parse(text):
		g.durations.add(&duration)
	case isRatio(text):
		g.durations.ratios++
	case literal && isBool(text):
		g.bools++
	case IsPlaceholder(text):
		g.placeholder++
		return
	case literal && g.addAmount(text, form):
		g.settled = g.padded && !pinned
	case month.Parse(text):
		g.monthOrDay = g.monthOrDay || month.OrDay
		if month.InOrder {
			g.inOrder++
		} else {
			g.months++
		}
	case isUnreadDate(text):
		g.unreadDates++
	default:
		g.amounts.addMeasure(text)
	}
	if !pinned && g.total-g.placeholder == verdictCells && g.Type().Kind == rel.Text {
		g.settled = g.settled || 2*g.inOrder < verdictCells // 2025-1 may still follow 2024-12
	}
}

func (g *Guesser) addNumber(text []byte, cell engine.Cell) bool {
	var point, comma Number
	isPoint, isComma := point.Parse(text, '.'), false
	switch {
	case isPoint && point.Scale == 0 && !point.Grouped:
		comma, isComma = point, true
	case isPoint && (cell.Form() == engine.Literal || g.Hint.SimpleIsStored && cell.IsSimple()):
		g.storedPoint = true
	default:
		isComma = comma.Parse(text, ',')
		g.textMarks = g.textMarks || isPoint || isComma
	}
	g.amounts.bareWhole = g.amounts.bareWhole || isPoint && point.Digits > 0 || isComma && comma.Digits > 0
	return g.addReadings(&point, &comma, isPoint, isComma, cell.Form())
}

func (g *Guesser) addAmount(text []byte, form engine.Form) bool {
	var point, comma Number
	pointUnit, isPoint := point.ParseAmount(text, '.')
	commaUnit, isComma := comma.ParseAmount(text, ',')
	if isPoint {
		g.amounts.add(&point, pointUnit, text)
	} else if isComma {
		g.amounts.add(&comma, commaUnit, text)
	}
	g.textMarks = g.textMarks || (isPoint || isComma) && bytes.ContainsAny(text, ".,")
	return g.addReadings(&point, &comma, isPoint, isComma, form)
}

// addReadings counts a cell as read with each decimal mark, and reports whether it is a number with either.
func (g *Guesser) addReadings(point, comma *Number, isPoint, isComma bool, form engine.Form) bool {
	count := func(seen *numberStatistics, n *Number) {
		seen.add(n)
		g.padded = g.padded || n.Padded
		g.long = g.long || n.IsLong() && form != engine.Literal && !g.Hint.Stored
	}
	if isPoint {
		count(&g.point, point)
	}
	if isComma {
		count(&g.comma, comma)
	}
	g.twoReadings = g.twoReadings || isPoint && isComma && point.Scale != comma.Scale
	return isPoint || isComma
}

// numbers returns how many cells speak for a column of numbers.
func (g *Guesser) numbers() int {
	count := max(g.point.count, g.comma.count)
	if count == g.amounts.labels {
		count = 0
	}
	return count
}

func isBool(text []byte) bool {
	_, ok := ParseBool(text)
	return ok
}

// hasCommas reports whether the cells so far are numbers that could only have a decimal comma.
func (g *Guesser) hasCommas() bool { return g.comma.count > g.point.count && g.Type().Kind.IsNumber() }

// Type returns the type of the cells so far.
func (g *Guesser) Type() rel.Type {
	pin := g.Hint.Pin
	numbers, meant := g.numbers(), g.total-g.placeholder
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
	case most(g.durations.count) && g.durations.areRatios():
		return rel.Of(rel.Text)
	case pin.Kind == rel.Duration || most(g.durations.count):
		return g.durationType()
	case pin.Kind == rel.Boolean || most(g.bools) && g.bools == meant:
		return rel.Type{Kind: rel.Boolean, HasInvalid: g.bools < g.total}
	case most(numbers + g.amounts.measures + g.durations.count):
		return rel.Type{Kind: rel.Text, Spelling: rel.Measured}
	case g.unreadDates > 0 && most(g.unreadDates+g.dates.count):
		return rel.Type{Kind: rel.Text, Spelling: rel.UnreadDates}
	case g.numerals.uneven && most(g.numerals.count+numbers):
		return rel.Type{Kind: rel.Text, Spelling: rel.Numerals}
	case pin.Kind == rel.Unknown && g.months > 0 && 2*g.months >= meant-g.inOrder:
		if g.monthOrDay {
			return rel.Type{Kind: rel.Text, Spelling: rel.MonthsOrDays}
		}
		return rel.Type{Kind: rel.Text, Spelling: rel.Months}
	case g.total == 0:
		return rel.Type{}
	}
	return rel.Of(rel.Text)
}

// marks returns what is known of the decimal mark apart from the cells. A pin that states one overrules the source.
func (g *Guesser) marks() rel.Marks {
	switch g.Hint.Pin.Spelling {
	case rel.DecimalComma:
		return rel.CommaMark
	case rel.Grouped:
		return rel.PointMark
	default:
		return g.Hint.Marks
	}
}

// Presumes reports whether the column is read with a point only for want of any sign of a comma,
// as 1.234 is between tabs, and "1,234" between commas.
func (g *Guesser) Presumes() bool {
	isOpen := g.marks() == rel.EitherMark || g.marks() == rel.PointLikely && g.point.grouped && g.point.scale == 0
	return isOpen && g.twoReadings && g.point.count == g.comma.count && g.Type().Kind.IsNumber()
}

// numberSpelling chooses the decimal mark, and returns the statistics of the cells as read with it.
func (g *Guesser) numberSpelling() (numberStatistics, rel.Spelling) {
	seen, spelling := g.point, rel.Plain
	marks, commaTells := g.marks(), g.comma.count > g.point.count
	oddMoney := g.amounts.unit != "" && g.amounts.unit != percent && g.point.scale > 0 && // 1.234 € is more likely thousands
		(marks == rel.EitherMark || marks == rel.PointLikely && !slices.Contains(pointCurrencies, g.amounts.unit))
	switch {
	case marks == rel.PointMark, g.storedPoint && !g.textMarks:
	case g.storedPoint && (marks == rel.CommaMark || commaTells):
		seen.digits, seen.scale, spelling = max(seen.digits, g.comma.digits), max(seen.scale, g.comma.scale), rel.PointOrComma
		seen.count = 0 // a cell such as 1.234 is invalid
	case marks == rel.MixedMarks && (commaTells || g.twoReadings):
		spelling = rel.Unclear
		if commaTells {
			seen = g.comma
		}
	case marks == rel.CommaMark, commaTells && marks != rel.PointLikely, marks == rel.CommaLikely && g.comma.count == g.point.count:
		seen, spelling = g.comma, rel.DecimalComma
	case commaTells && !g.twoReadings && g.point.scale == 0: // 1,5 may be a list until a step computes on it
		seen, spelling = g.comma, rel.PointOrComma
	case commaTells:
		seen, spelling = g.comma, rel.Unclear
	case (marks == rel.OpenMark || oddMoney) && g.twoReadings && g.point.count == g.comma.count:
		spelling = rel.Unclear
	}
	if spelling == rel.Plain && seen.grouped {
		spelling = rel.Grouped
	} else if spelling == rel.DecimalComma && !seen.grouped && seen.scale == 0 {
		spelling = rel.Plain
	}
	return seen, spelling
}

func (g *Guesser) numberType() rel.Type {
	seen, spelling := g.numberSpelling()
	t := rel.Type{Kind: rel.Integer, Spelling: spelling, HasInvalid: seen.count < g.total || g.amounts.twoUnits}
	t.Amounts, t.Unit, t.Long = g.amounts.count > 0, g.amounts.unit, g.long
	if t.Unit == percent && g.amounts.bareWhole {
		t.Unit, t.HasInvalid = "", true
	}
	digits := max(seen.digits, 1) + seen.scale
	switch {
	case g.Hint.Pin.Kind == rel.Float || seen.exponent:
		t.Kind, t.HasInvalid = rel.Float, t.HasInvalid || t.Long // one 12E3 must not round a column of ids
		return t
	case digits > rel.WideDigits && g.Hint.Pin.Kind == rel.Unknown && seen.scale == 0:
		return rel.Type{Kind: rel.Text, Spelling: rel.Padded} // too long to be anything but a code
	case digits > rel.WideDigits:
		// A float would round in silence, so computing stops at the first cell that does not fit.
		seen.scale = min(seen.scale, rel.WideDigits-1, max(rel.WideDigits-seen.digits, rel.NarrowDigits))
		t.HasInvalid = true
	}
	if seen.scale > 0 || g.Hint.Pin.Kind == rel.Decimal {
		t.Kind = rel.Decimal
	}
	t.Scale = seen.scale
	t.Wide = digits > rel.NarrowDigits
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

// Types returns the type of each column. Decimal commas in one column never decide another's mark,
// but they put in doubt a point that was only presumed.
func Types(guessers []Guesser) []rel.Type {
	commas := slices.ContainsFunc(guessers, func(g Guesser) bool { return g.hasCommas() })
	types := make([]rel.Type, len(guessers))
	for i, g := range guessers {
		if commas && g.Presumes() {
			g.Hint.Marks = rel.OpenMark
		}
		types[i] = g.Type()
	}
	return types
}
