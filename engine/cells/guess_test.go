package cells

import (
	"math/rand/v2"
	"strings"
	"testing"

	"decant/engine"
	"decant/engine/rel"
)

// column returns the cells that stand between bars. One in double quotes is a JSON string, and one in brackets is JSON.
func column(cells string) (v engine.Vector) {
	for cell := range strings.SplitSeq(cells, "|") {
		form := engine.Bare
		if strings.HasPrefix(cell, `"`) {
			cell, form = strings.Trim(cell, `"`), engine.Quoted
		} else if strings.HasPrefix(cell, "[") {
			form = engine.Literal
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
		{cells: strings.Repeat("9", 19), want: rel.Exact(0)},
		{cells: strings.Repeat("9", 39), want: code},
		{cells: "1|2|007", want: code},
		{cells: "1|NA|n/a|(5)|5-", want: invalid(rel.Integer)},
		{cells: "1|2|x|y", want: invalid(rel.Integer)},
		{cells: "1|x|y", want: text},
		{cells: "NA|-", want: text},
		{cells: `"1"|"2"`, want: text},
		{cells: "[1]|x|2", want: rel.Of(rel.JSON)},
		{cells: "true|FALSE", want: rel.Of(rel.Boolean)},
		{cells: "true|NA", want: invalid(rel.Boolean)},
		{cells: "true|false|maybe", want: text},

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
		{cells: "2025-01-02 03:04:05.1234567", want: invalid(rel.Timestamp)},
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

func TestEnoughWordsSettleAColumnAsText(t *testing.T) {
	numbers := strings.Repeat("1|", 3*verdictCells)
	for words, want := range map[int]rel.Kind{verdictCells / 2: rel.Integer, verdictCells: rel.Text} {
		g := guess(Hint{}, strings.Repeat("x|", words)+numbers)
		if g.Type().Kind != want || g.Settled() != (want == rel.Text) {
			t.Errorf("after %d words the column is %v, and settled is %t", words, g.Type(), g.Settled())
		}
	}
}

func TestAColumnTakesTheDecimalMarkOfTheOthers(t *testing.T) {
	for others, want := range map[string]rel.Spelling{"1,5": rel.DecimalComma, "1.5": rel.Plain, "1,5;1.5": rel.Unclear, "x": rel.Unclear} {
		var guessers []Guesser
		for cells := range strings.SplitSeq("1.234;"+others, ";") {
			guessers = append(guessers, guess(Hint{Marks: rel.OpenMark}, cells))
		}
		if got := Types(guessers)[0].Spelling; got != want {
			t.Errorf("beside %s, 1.234 has spelling %d, want %d", others, got, want)
		}
	}
}

func TestCellsThatFitDoNotChangeAGuess(t *testing.T) {
	pool := []string{
		"", "1", "-25", "007", "1.5", "2.25", "1,234", "1e3", strings.Repeat("9", 19), `"3"`, "NA", "x", "true",
		"2025-01-02", "13/2/2025", "2/13/2025", "1/2/2025", "2025-01-02 03:04", "2025-01-02 03:04:05.1234567",
	}
	fitted := 0
	random := rand.New(rand.NewPCG(1, 1))
	pick := func() string { return pool[random.IntN(len(pool))] + "|" + pool[random.IntN(len(pool))] }
	for range 20_000 {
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
