package cells

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"decant/engine"
	"decant/engine/rel"
)

func readValue(t *testing.T, text string, typ rel.Type) Value {
	t.Helper()
	var value [1]Value
	column := engine.Vector{Data: []byte(text), Cells: []engine.Cell{engine.NewCell(0, len(text), engine.Bare)}}
	if ReadValues(value[:], column, typ, time.UTC, false) != 1 {
		t.Fatalf("%q is no %s", text, typ)
	}
	return value[0]
}

func TestValuesRiseWithTheirCellsAndAreWrittenBack(t *testing.T) {
	for typ, texts := range map[rel.Type][]string{
		rel.Exact(2):          {"-999999999999999999999999999999999999.99", "-184467440737095516.16", "-0.01", "0", "1.5", "92233720368547758.08"},
		rel.Of(rel.Float):     {"-1e+300", "-2.5", "-1e-05", "0", "5e-324", "0.0001", "9999999999999998", "1e+16"},
		rel.Of(rel.Date):      {"0001-01-01", "1969-12-31", "1970-01-01", "9999-12-31"},
		rel.Of(rel.Timestamp): {"1969-12-31 23:59:59.999999", "2025-01-02 00:00:00", "2025-01-02 00:00:00.5"},
		rel.Of(rel.Duration):  {"-01:00:00", "00:00:00.25", "136:30:00"},
		rel.Of(rel.Boolean):   {"false", "true"},
	} {
		for i, text := range texts {
			value := readValue(t, text, typ)
			if got := string(value.Append(nil, typ, time.UTC)); got != text {
				t.Errorf("%s is written as %s", text, got)
			}
			if i > 0 && !readValue(t, texts[i-1], typ).Less(value) {
				t.Errorf("%s is not above %s", text, texts[i-1])
			}
		}
	}
	if Float(math.Copysign(0, -1)) != Float(0) {
		t.Error("zero has a sign")
	}
}

func TestSumsAreExactTo38Digits(t *testing.T) {
	random, limit := rand.New(rand.NewPCG(1, 2)), new(big.Int).Exp(big.NewInt(10), big.NewInt(rel.WideDigits), nil)
	number := func() *big.Int {
		n := big.NewInt(random.Int64N(3))
		if shift := random.UintN(130); shift < 127 {
			n.Rsh(limit, shift+1).Add(n, big.NewInt(random.Int64N(3)))
		} else {
			n.Sub(limit, n).Sub(n, big.NewInt(1))
		}
		return n.Mul(n, big.NewInt(1-2*random.Int64N(2)))
	}
	var outcomes []bool
	for range 20_000 {
		a, b := number(), number()
		want := new(big.Int).Add(a, b)
		sum, fits := readValue(t, a.String(), rel.Exact(0)).Add(readValue(t, b.String(), rel.Exact(0)))
		if fits != (want.CmpAbs(limit) < 0) || fits && string(sum.AppendExact(nil, 0)) != want.String() {
			t.Fatalf("%s + %s gave %s, %v", a, b, sum.AppendExact(nil, 0), fits)
		}
		outcomes = append(outcomes, fits)
	}
	if !slices.Contains(outcomes, false) {
		t.Error("no sum was too large")
	}
}
