package cells

import (
	"math/rand/v2"
	"strings"
	"testing"

	"decant/engine"
	"decant/engine/rel"
)

// column returns the cells that stand between bars. One in double quotes is a JSON string, one in brackets is JSON,
// and one after = is a number of JSON.
func column(cells string) (v engine.Vector) {
	for cell := range strings.SplitSeq(cells, "|") {
		form := engine.Bare
		if strings.HasPrefix(cell, `"`) {
			cell, form = strings.Trim(cell, `"`), engine.Quoted
		} else if strings.HasPrefix(cell, "[") {
			form = engine.Literal
		} else if strings.HasPrefix(cell, "=") {
			cell, form = cell[1:], engine.Literal
		}
		v.Cells = append(v.Cells, engine.NewCell(len(v.Data), len(cell), form))
		v.Data = append(v.Data, cell...)
	}
	return v
}

func guess(hint Hint, cells string) Guesser {
	g := Guesser{Hint: hint}
	g.Add(column(cells))
	return g
}

func TestGuesser(t *testing.T) {
	text, code := rel.Of(rel.Text), rel.Type{Kind: rel.Text, Spelling: rel.Padded}
	decimal := func(scale int, spelling rel.Spelling) rel.Type {
		return rel.Type{Kind: rel.Decimal, Scale: scale, Spelling: spelling}
	}
	date := func(spelling rel.Spelling) rel.Type { return rel.Type{Kind: rel.Date, Spelling: spelling} }
	invalid := func(kind rel.Kind) rel.Type { return rel.Type{Kind: kind, HasInvalid: true} }
	for _, c := range []struct {
		cells string
		hint  Hint
		want  rel.Type
	}{
		{cells: "| |", want: rel.Type{}},
		{cells: "1| -2 |", want: rel.Of(rel.Integer)},
		{cells: "1|2.50", want: decimal(2, rel.Plain)},
		{cells: "1|2e3", want: rel.Of(rel.Float)},
		{cells: "1,234.5|2", want: decimal(1, rel.Grouped)},
		{cells: strings.Repeat("9", 19), want: rel.Type{Kind: rel.Integer, Wide: true, Long: true}},
		{cells: strings.Repeat("9", 19), hint: Hint{Stored: true}, want: rel.Exact(0)},
		{cells: strings.Repeat("9", 19) + "|12E3", want: rel.Type{Kind: rel.Float, Long: true, HasInvalid: true}},
		{cells: strings.Repeat("9", 39), want: code},
		{cells: "1|2|007", want: code},
		{cells: "1|NA|n/a|1e-400", want: invalid(rel.Integer)},
		{cells: "1|2|x|y", want: invalid(rel.Integer)},
		{cells: "1|x|y", want: text},
		{cells: "NA|-", want: text},
		{cells: `"1"|"2"`, want: text},
		{cells: "[1]|x|2", want: rel.Of(rel.JSON)},
		{cells: "true|FALSE", want: rel.Of(rel.Boolean)},
		{cells: "true|NA", want: invalid(rel.Boolean)},
		{cells: "true|false|maybe", want: text},

		{cells: "1|(5)|5-", want: rel.Type{Kind: rel.Integer, Amounts: true}},
		{cells: "(1)|（2）|(2.1)", want: text},
		{cells: "1.234 €|900 €", hint: Hint{Marks: rel.EitherMark}, want: rel.Type{
			Kind: rel.Decimal, Scale: 3, Spelling: rel.Unclear, Amounts: true, Unit: "€",
		}},
		{cells: "$1.50|2", want: rel.Type{Kind: rel.Decimal, Scale: 2, Amounts: true, Unit: "$"}},
		{cells: "5%|12.5%", want: rel.Type{Kind: rel.Decimal, Scale: 3, Amounts: true, Unit: "%"}},
		{cells: "$1|€2", want: rel.Type{Kind: rel.Integer, Amounts: true, Unit: "$", HasInvalid: true}},
		{cells: "12 kg|3kg|500 g", want: rel.Type{Kind: rel.Text, Spelling: rel.Measured}},
		{cells: "1 Elm|2 Oak|3 Ash|4 Fir|5 Yew", want: text},
		{cells: "3A|12B|1st|2nd", want: text},
		{cells: "RM 900.00|RM1,200.00", want: rel.Type{Kind: rel.Text, Spelling: rel.Measured}},
		{cells: "Rm 900|E11.65|E11.21", want: text},
		{cells: "Rp 900|Rp 12", want: rel.Type{Kind: rel.Integer, Amounts: true, Unit: "Rp"}},
		{cells: "$5.00|$-|$ -", want: rel.Type{Kind: rel.Decimal, Scale: 2, Amounts: true, Unit: "$"}},
		{cells: "5%|-%", want: rel.Type{Kind: rel.Decimal, Scale: 2, Amounts: true, Unit: "%", HasInvalid: true}},
		{cells: "10%|15", want: rel.Type{Kind: rel.Decimal, Scale: 2, Amounts: true, HasInvalid: true}},
		{cells: "10%|0|0.15", want: rel.Type{Kind: rel.Decimal, Scale: 2, Amounts: true, Unit: "%"}},
		{cells: "1.200 €|900 €", want: rel.Type{Kind: rel.Decimal, Scale: 3, Spelling: rel.Unclear, Amounts: true, Unit: "€"}},
		{cells: "$3.459", want: rel.Type{Kind: rel.Decimal, Scale: 3, Amounts: true, Unit: "$"}},
		{cells: "110101199003071234|110101199003071235|11010119900307123X", want: code},
		{cells: `"9"|"10.50"`, want: rel.Type{Kind: rel.Text, Spelling: rel.Numerals}},
		{cells: `"$9.00"|"$10.00"`, want: rel.Type{Kind: rel.Text, Spelling: rel.Numerals}},
		{cells: `"9,5"|"10,5"`, want: rel.Type{Kind: rel.Text, Spelling: rel.Numerals}},
		{cells: `"9 kg"|"10 kg"`, want: rel.Type{Kind: rel.Text, Spelling: rel.Measured}},
		{cells: `"007"|"10"`, want: text},
		{cells: "=1.234|=2", hint: Hint{Marks: rel.CommaMark}, want: decimal(3, rel.Plain)},
		{cells: `=2.5|"1,25"`, hint: Hint{Pin: decimal(0, rel.DecimalComma)}, want: rel.Type{
			Kind: rel.Decimal, Scale: 2, Spelling: rel.PointOrComma, HasInvalid: true,
		}},

		{cells: "1.234", hint: Hint{Marks: rel.OpenMark, Pin: decimal(0, rel.Grouped)}, want: decimal(3, rel.Plain)},
		{cells: "1,234", hint: Hint{Marks: rel.PointMark, Pin: decimal(0, rel.DecimalComma)}, want: decimal(3, rel.DecimalComma)},
		{cells: "1.234", want: decimal(3, rel.Plain)},
		{cells: "1,5|2", want: decimal(1, rel.PointOrComma)},
		{cells: "1.234,5|1.234", want: decimal(1, rel.Unclear)},
		{cells: "1,5|2", hint: Hint{Marks: rel.EitherMark}, want: decimal(1, rel.DecimalComma)},
		{cells: "1.234", hint: Hint{Marks: rel.OpenMark}, want: decimal(3, rel.Unclear)},
		{cells: "1.234|1.5", hint: Hint{Marks: rel.OpenMark}, want: decimal(3, rel.Plain)},
		{cells: "1.234", hint: Hint{Marks: rel.CommaLikely}, want: rel.Type{Kind: rel.Integer, Spelling: rel.DecimalComma}},
		{cells: "1,5", hint: Hint{Marks: rel.MixedMarks}, want: decimal(1, rel.Unclear)},
		{cells: "1|2", hint: Hint{Marks: rel.CommaMark}, want: rel.Of(rel.Integer)},

		{cells: `2025-01-02|"Jan 3, 2025"`, want: date(rel.Plain)},
		{cells: "2025-01-02|2025-01-02 03:04", want: rel.Of(rel.Timestamp)},
		{cells: "2025-01-02 03:04:05.1234567", want: rel.Type{Kind: rel.Timestamp, HasInvalid: true, Finer: true}},
		{cells: "2025-01-02|2025-02-30", want: invalid(rel.Date)},
		{cells: "1/2/2025|13/2/2025", want: date(rel.DayFirst)},
		{cells: "1/2/2025|2/13/2025", want: date(rel.MonthFirst)},
		{cells: "1/2/2025", want: date(rel.Unclear)},
		{cells: "13/2/2025|2/13/2025", want: date(rel.Unclear)},
		{cells: "13/2/25", want: date(rel.Unclear)},

		{cells: "1|2", hint: Hint{Pin: text}, want: text},
		{cells: `007|"8"`, hint: Hint{Pin: rel.Of(rel.Integer)}, want: rel.Of(rel.Integer)},
		{cells: "x|y|1", hint: Hint{Pin: rel.Of(rel.Float)}, want: invalid(rel.Float)},
		{cells: "1/2/2025", hint: Hint{Pin: date(rel.DayFirst)}, want: date(rel.DayFirst)},
	} {
		g := guess(c.hint, c.cells)
		if got := g.Type(); got != c.want {
			t.Errorf("%s with %+v: got %#v\nwant %#v", c.cells, c.hint, got, c.want)
		}
	}
}

func TestDatesThatAreNotReadAreNotPlainText(t *testing.T) {
	for _, cell := range []string{
		"5. März 2025", "Mar 5th, 2025", "Wed, 5 Mar 2025 10:00:00 GMT", "Wednesday, March 5, 2025", "Mar. 5, 2025", "5 de marzo de 2025",
		"05.03.25", "05MAR2025", "2025年3月5日 星期三", "2025. 3. 5.", "2025년 3월 5일", "Wed Mar 05 10:00:00 CST 2025", "Wed Mar  5 10:00:00 2025",
		"3/5/2025 10:00 EST", "5. 3. 2025", "3月5日", "Q4 2024",
	} {
		if got := TypeOf(cell); got.Spelling != rel.UnreadDates {
			t.Errorf("%s has the type %#v", cell, got)
		}
	}
	for _, cell := range []string{"2025-03-05 10:00 CST", "1.2.10", "10.20.30", "INV-2025-001", "INV-12-2024", "12-ABC-2024", "Windows 2019", "12 Elm Road", "2025 Q1"} {
		if got := TypeOf(cell); got != rel.Of(rel.Text) {
			t.Errorf("%s has the type %#v", cell, got)
		}
	}
}

func TestEnoughWordsSettleAColumnAsText(t *testing.T) {
	numbers := strings.Repeat("1|", 3*verdictCells)
	for words, want := range map[int]rel.Kind{verdictCells / 2: rel.Integer, verdictCells: rel.Text} {
		g := guess(Hint{}, strings.Repeat("x|", words)+numbers)
		if g.Type().Kind != want || g.Settled() != (want == rel.Text) {
			t.Errorf("after %d words the column is %v, and settled is %t", words, g.Type(), g.Settled())
		}
	}
}

func TestOtherColumnsNeverDecideADecimalMark(t *testing.T) {
	for _, c := range []struct {
		marks  rel.Marks
		beside string
		want   rel.Spelling
	}{
		{rel.OpenMark, "1,5", rel.Unclear}, {rel.OpenMark, "1.5", rel.Unclear},
		{rel.EitherMark, "1,5", rel.Unclear}, {rel.EitherMark, "1.5", rel.Plain}, {rel.EitherMark, "x", rel.Plain},
	} {
		hint := Hint{Marks: c.marks}
		if got := Types([]Guesser{guess(hint, "1.234"), guess(hint, c.beside)})[0].Spelling; got != c.want {
			t.Errorf("with marks %d and beside %s, 1.234 has spelling %d, want %d", c.marks, c.beside, got, c.want)
		}
	}
	for beside, want := range map[string]rel.Spelling{"2,5": rel.Unclear, "2.5": rel.Grouped} {
		if got := Types([]Guesser{guess(Hint{}, "1,250"), guess(Hint{}, beside)})[0].Spelling; got != want {
			t.Errorf("between commas and beside %s, 1,250 has spelling %d, want %d", beside, got, want)
		}
	}
}

func TestCellsThatFitDoNotChangeAGuess(t *testing.T) {
	pool := []string{
		"", "1", "-25", "007", "1.5", "2.25", "1,234", "1e3", strings.Repeat("9", 19), `"3"`, "NA", "x", "true",
		`"12"`, "5 mars 2025", "0", "$5", "€5", "(5)", "5%", "3 kg", "Jan 2025", "Jan-25", "2025-10", "1,25,000", strings.Repeat("9", 16),
		"2025-01-02", "13/2/2025", "2/13/2025", "1/2/2025", "2025-01-02 03:04", "2025-01-02 03:04:05.1234567",
	}
	fitted := 0
	random := rand.New(rand.NewPCG(1, 1))
	pick := func() string { return pool[random.IntN(len(pool))] + "|" + pool[random.IntN(len(pool))] }
	for range 40_000 {
		head, rest := pick(), pick()
		early, late := guess(Hint{}, head), guess(Hint{}, head+"|"+rest)
		if !AllFit(column(rest), early.Type(), false) {
			continue
		}
		fitted++
		if early.Type() != late.Type() {
			t.Fatalf("%s fits the type of %s, but changes it from %#v to %#v", rest, head, early.Type(), late.Type())
		}
	}
	if fitted < 300 {
		t.Errorf("only %d pairs fitted", fitted)
	}
}

func TestPinNamesComeBack(t *testing.T) {
	for _, name := range PinNames() {
		if pin, err := ParsePin(strings.ToUpper(name)); err != nil || PinName(pin) != name {
			t.Errorf("%s came back as %s, %v", name, PinName(pin), err)
		}
	}
}
