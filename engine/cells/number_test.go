package cells

import (
	"cmp"
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"decant/engine"
	"decant/engine/rel"
)

func TestShortAgreesWithParse(t *testing.T) {
	const alphabet = "00112345678999..-+,e /:\xc3"
	random, accepted := rand.New(rand.NewPCG(1, 1)), 0
	for range 200_000 {
		data := make([]byte, 24)
		for i := range data {
			data[i] = alphabet[random.IntN(len(alphabet))]
			if random.IntN(3) > 0 {
				data[i] = '0' + byte(random.IntN(10))
			}
		}
		cell, kind := engine.NewCell(2, random.IntN(19), engine.Bare), rel.Type{Kind: rel.Decimal, Scale: random.IntN(len(powersOfTen))}
		units, ok := Short(data, cell, kind.Scale)
		if !ok {
			continue
		}
		accepted++
		var number Number
		if !number.Parse(cell.In(data), '.') || !number.Fits(kind) || number.Padded || number.IsLong() || number.Narrow(kind.Scale) != units {
			t.Fatalf("%q at scale %d gave %d", cell.In(data), kind.Scale, units)
		}
	}
	if accepted < 10_000 {
		t.Errorf("only %d cells were read", accepted)
	}
}

// numberPattern is the grammar of a number, written apart from the parser. It gives the sign,
// the digits before the mark with their separators, those after it, and the exponent.
func numberPattern(mark byte) *regexp.Regexp {
	wholes := []string{`[0-9]*`}
	for _, group := range GroupMarks() {
		if group != string(mark) {
			wholes = append(wholes, `[1-9][0-9]{0,2}(?:`+regexp.QuoteMeta(group)+`[0-9]{3})+`)
		}
	}
	return regexp.MustCompile(`^([-+]?)(` + strings.Join(wholes, "|") + `)(?:[` + string(mark) + `]([0-9]+))?(?:[eE]([-+]?[0-9]+))?$`)
}

var (
	numberPatterns = map[byte]*regexp.Regexp{'.': numberPattern('.'), ',': numberPattern(',')}
	notDigit       = regexp.MustCompile(`[^0-9]`)
)

// checkNumber compares all that Number and Short say of a text with numberPattern and math/big.
func checkNumber(t *testing.T, text string, mark byte) (accepted bool) {
	var number Number
	accepted = number.Parse([]byte(text), mark)
	parts := numberPatterns[mark].FindStringSubmatch(text)
	valid := parts != nil && parts[2]+parts[3] != ""
	var whole, fraction, plain string
	var nearest float64
	if valid {
		whole, fraction = notDigit.ReplaceAllString(parts[2], ""), parts[3]
		plain = parts[1] + "0" + whole + "." + fraction + "0e" + cmp.Or(parts[4], "0")
		nearest, _ = strconv.ParseFloat(plain, 64)
		_, err := strconv.ParseInt(cmp.Or(parts[4], "0"), 10, 16)
		valid = parts[4] == "" || err == nil && !math.IsInf(nearest, 0)
	}
	if accepted != valid {
		t.Fatalf("%q with mark %c: accepted is %t", text, mark, accepted)
	}
	if mark == '.' {
		checkShort(t, text)
	}
	if !accepted {
		return false
	}
	if number.Digits != len(strings.TrimLeft(whole, "0")) || number.Scale != len(fraction) ||
		number.Grouped != (whole != parts[2]) || number.Exponent != (parts[4] != "") || number.Float() != nearest {
		t.Fatalf("%q with mark %c was read as %+v", text, mark, number)
	}
	want, _ := new(big.Rat).SetString(plain)
	written := number.AppendPlain(nil)
	if got, ok := new(big.Rat).SetString(string(written)); !ok || got.Cmp(want) != 0 || !json.Valid(written) {
		t.Fatalf("%q has the plain form %s", text, written)
	}
	if !number.Exponent {
		checkExact(t, text, &number, want)
	}
	return true
}

func checkExact(t *testing.T, text string, number *Number, want *big.Rat) {
	shortest := strings.TrimSuffix(strings.TrimRight(new(big.Rat).Abs(want).FloatString(number.Scale+1), "0"), ".")
	if number.Negative {
		shortest = "-" + shortest
	}
	if got := string(number.AppendShortest(nil)); got != shortest {
		t.Fatalf("%q has the shortest form %s, want %s", text, got, shortest)
	}
	for _, scale := range []int{number.Scale, number.Scale + 3} {
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
		units := new(big.Rat).Mul(want, new(big.Rat).SetInt(unit)).Num()
		if number.Fits(rel.Type{Kind: rel.Decimal, Scale: scale}) && big.NewInt(number.Narrow(scale)).Cmp(units) != 0 {
			t.Fatalf("%q at scale %d is %d in 64 bits", text, scale, number.Narrow(scale))
		}
		if !number.Fits(rel.Exact(scale)) {
			continue
		}
		low, high := number.Wide(scale)
		wide := new(big.Int).Lsh(big.NewInt(int64(high)), 64)
		if wide.Add(wide, new(big.Int).SetUint64(low)).Cmp(units) != 0 {
			t.Fatalf("%q at scale %d is %d in 128 bits", text, scale, wide)
		}
	}
}

// checkShort puts digits around the cell, which Short loads but must not count.
func checkShort(t *testing.T, text string) {
	data := []byte("99" + text + "99999999999999999")
	for scale := range powersOfTen {
		units, ok := Short(data, engine.NewCell(2, len(text), engine.Bare), scale)
		if !ok {
			continue
		}
		var number Number
		reader := NewReader(rel.Type{Kind: rel.Decimal, Scale: scale}, nil)
		if !reader.Number([]byte(text), &number) || number.Padded || number.Narrow(scale) != units {
			t.Fatalf("Short read %q at scale %d as %d", text, scale, units)
		}
	}
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{
		"", "0", "-0.0", "+7", "007", ".5", "5.", "12345678", "1234.567", "1,234,567.89", "1.234,5", "1 234", "1\u202f234", "1’234.5",
		"1,23", "1,234 567", "0,123", "1e3", "-1.5E-7", "1e999", "0e40000", "1e", "--1", "999999999999999999", "18446744073709551616",
		"-99999999999999999999999999999999999999", "0.00000000000000000000000000000000000001", "1_000", "0x10", "NaN",
	} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, comma bool) {
		mark := byte('.')
		if comma {
			mark = ','
		}
		checkNumber(t, text, mark)
	})
}

func TestRandomNumbersAgreeWithBig(t *testing.T) {
	pieces := []string{"0", "0", "1", "7", "25", "900", "123", "999999999", ".", ",", ",000", ".500", " 123", "\u00a0456", "'", "-", "+", "e"}
	random, accepted := rand.New(rand.NewPCG(2, 1)), 0
	for range 10_000 {
		var text string
		for range 1 + random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		if checkNumber(t, text, ".,"[random.IntN(2)]) {
			accepted++
		}
	}
	if accepted < 2000 {
		t.Errorf("only %d texts were numbers", accepted)
	}
}

func TestAppendShortest(t *testing.T) {
	for _, c := range []struct {
		negative bool
		digits   string
		scale    int
		want     string
	}{
		{false, "", 2, "0"}, {false, "", -2, "0"}, {false, "150", 2, "1.5"}, {true, "100", 2, "-1"}, {false, "100", 1, "10"},
		{false, "25", 2, "0.25"}, {true, "50", 4, "-0.005"}, {false, "12", -3, "12000"},
	} {
		if got := string(AppendShortest([]byte("x0"), c.negative, []byte(c.digits), c.scale)); got != "x0"+c.want {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}
