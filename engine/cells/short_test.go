package cells

import (
	"math/rand/v2"
	"testing"

	"decant/engine"
	"decant/engine/rel"
)

func TestShortAgreesWithParse(t *testing.T) {
	const alphabet = "00112345678999..-+,e /:\xc3"
	random, accepted := rand.New(rand.NewPCG(1, 1)), 0
	for range 200_000 {
		data := make([]byte, 20)
		for i := range data {
			data[i] = alphabet[random.IntN(len(alphabet))]
		}
		cell, kind := engine.NewCell(2, random.IntN(10), engine.Bare), rel.Type{Kind: rel.Decimal, Scale: random.IntN(len(powersOfTen))}
		units, ok := Short(data, cell, kind.Scale)
		if !ok {
			continue
		}
		accepted++
		var number Number
		if !number.Parse(cell.In(data), '.') || !number.Fits(kind) || number.Padded || number.Narrow(kind.Scale) != units {
			t.Fatalf("%q at scale %d gave %d", cell.In(data), kind.Scale, units)
		}
	}
	if accepted < 10_000 {
		t.Errorf("only %d cells were read", accepted)
	}
}
