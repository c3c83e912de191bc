package examples

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"decant/engine/cells"
	"decant/engine/rel"
	"decant/internal/lazy"
)

const numberPattern = `-?\d+(?:\.\d+)?`

// numberSource is a way to read a number from some text.
type numberSource struct {
	from       *expr
	head, tail string
	cost       float64
	read       func(string) *big.Rat // nil is null
	isFloat    bool
}

var numberTokens = sync.OnceValue(func() (ops []op) {
	decimal, whole := regexp.MustCompile(numberPattern), regexp.MustCompile(`\d+`)
	return []op{
		nthMatch(decimal, 1, 1), nthMatch(decimal, -1, 1), nthMatch(decimal, 2, 1),
		nthMatch(whole, 1, 1.1), nthMatch(whole, 2, 1.1), nthMatch(whole, 3, 1.1),
	}
})

var (
	// decimalComma finds a comma that cannot part groups of digits, whether of three or, as in 1,25,000, of two.
	decimalComma  = lazy.Regexp(`\d,\d\d?(?:[^\d,]|$)`)
	groupingComma = lazy.Regexp(`\d,\d{3}`)
)

// numberSources returns the column itself if it holds numbers, and otherwise the numbers within its text.
func numberSources(column *expr) (sources []numberSource) {
	if t := column.column.Type; t.Kind.IsNumber() && !t.HasInvalid && t.Spelling != rel.Unclear {
		return []numberSource{{from: column, isFloat: t.Kind == rel.Float, read: func(text string) *big.Rat {
			var number cells.Number
			if reader := cells.NewReader(t, nil); !reader.Number([]byte(text), &number) {
				return nil
			}
			if t.Kind == rel.Float {
				return new(big.Rat).SetFloat64(number.Float())
			}
			return rational(string(number.AppendPlain(nil)))
		}}}
	}
	text, _ := column.longest()
	if len(text) > longCell || !strings.ContainsAny(text, "0123456789") {
		return nil
	}
	from := []*expr{column}
	someCell := func(pattern *regexp.Regexp) bool {
		return slices.ContainsFunc(slices.Concat(column.values, column.onSample()), func(value cell) bool { return pattern.MatchString(value.Text) })
	}
	switch {
	case someCell(decimalComma()): // Without its comma, 12,50 would be 1250.
		from = append(from, column.then(replace(",", ".", 0.8)), column.then(replace(".", "", 0.2)).then(replace(",", ".", 0.8)))
	case someCell(groupingComma()):
		from = append(from, column.then(replace(",", "", 0.8)))
	}
	const decimals, wholeDigits = 10, 28
	for _, e := range from {
		for _, token := range numberTokens() {
			sources = append(sources, numberSource{
				from: e.then(token), head: "try_cast(", tail: " as decimal(38, " + strconv.Itoa(decimals) + "))", cost: 1,
				read: func(text string) *big.Rat {
					whole, fraction, _ := strings.Cut(text, ".")
					if len(strings.TrimRight(fraction, "0")) > decimals || len(strings.TrimLeft(whole, "-0")) > wholeDigits {
						return nil
					}
					return rational(text)
				},
			})
		}
	}
	return sources
}

func rational(text string) *big.Rat {
	value, _ := new(big.Rat).SetString(text) // nil if it is no number
	return value
}

func nearestFloat(x *big.Rat) float64 {
	value, _ := x.Float64()
	return value
}

// asFloat rounds as a float does.
func asFloat(x *big.Rat) *big.Rat { return new(big.Rat).SetFloat64(nearestFloat(x)) }

// stepCost is that of rounding to a step, which both ends of a band share.
const stepCost = 2.8

// computation multiplies a number, rounds it to a multiple of a step, and adds to it. Each may be left out.
type computation struct {
	factor   float64
	rounding string // round, floor or ceil
	step     float64
	offset   float64
	cost     float64
}

var computations = sync.OnceValue(func() []computation {
	all := []computation{{factor: 1}}
	for _, factor := range []float64{100, 0.01, 1e3, 1e-3, 1e-6, 1e-4, 10, 0.1, 1e6, 1e-8, 1e-9, -1} {
		cost := 1.5 + 0.02*float64(len(all))
		all = append(all, computation{factor: factor, cost: cost},
			computation{factor: factor, rounding: "floor", step: 1, cost: cost}, computation{factor: factor, rounding: "ceil", step: 1, cost: cost})
	}
	// The rounder a step, the earlier it stands.
	for rank, step := range []float64{1, 10, 100, 1000, 5, 0.5, 50, 0.1, 0.01, 500, 25, 0.25, 20, 1e4, 0.05, 2, 200, 250, 5000, 1e5, 15, 0.001} {
		add := func(rounding string, cost float64, offsets ...float64) {
			for i, offset := range offsets {
				if i < 2 || step > 2 {
					all = append(all, computation{1, rounding, step, offset, cost + 0.03*float64(rank) + 0.4*float64(min(i, 1))})
				}
			}
		}
		add("round", 0, 0)
		add("floor", 0.1, 0, step, step-1, 1)
		add("ceil", 0.15, 0, -step, 1-step, -1)
	}
	return all
})

var roundings = map[string]func(float64) float64{"round": math.Round, "floor": math.Floor, "ceil": math.Ceil}

// estimate is apply in floats, which is enough to rule most computations out.
func (k computation) estimate(x float64) float64 {
	x *= k.factor
	if k.step > 0 {
		const noise = 1e9
		x = roundings[k.rounding](math.Round(x/k.step*noise)/noise) * k.step
	}
	return x + k.offset
}

func decimalText(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// text returns what stands before and after the number in a formula. Only a step above 1 divides, as that gives a float.
func (k computation) text() (head, tail string) {
	if k.factor != 1 {
		tail = " * " + decimalText(k.factor)
	}
	switch {
	case k.step == 0:
		return "", tail
	case k.step == 1:
		tail += ")"
	case k.step < 1:
		tail += " * " + decimalText(math.Round(1/k.step)) + ") * " + decimalText(k.step)
	default:
		tail += " / " + decimalText(k.step) + ") * " + decimalText(k.step)
	}
	if k.offset > 0 {
		tail += " + " + decimalText(k.offset)
	} else if k.offset < 0 {
		tail += " - " + decimalText(-k.offset)
	}
	return k.rounding + "(", tail
}

func (k computation) apply(x *big.Rat, isFloat bool) *big.Rat {
	if k.factor != 1 {
		factor := rational(decimalText(k.factor))
		if isFloat {
			x = asFloat(factor.Mul(x, asFloat(factor)))
		} else {
			x = factor.Mul(x, factor)
		}
	}
	if k.step == 0 {
		return x
	}
	step := rational(decimalText(k.step))
	steps := new(big.Rat).Quo(x, step)
	if k.step > 1 {
		steps = asFloat(steps)
	}
	steps.SetInt(toWhole(steps, k.rounding))
	return steps.Add(steps.Mul(steps, step), rational(decimalText(k.offset)))
}

func toWhole(x *big.Rat, rounding string) *big.Int {
	if rounding == "round" {
		whole, _ := new(big.Int).SetString(x.FloatString(0), 10)
		return whole
	}
	whole := new(big.Int).Div(x.Num(), x.Denom())
	if rounding == "ceil" && !x.IsInt() {
		whole.Add(whole, big.NewInt(1))
	}
	return whole
}

func (c *collector) offerNumbers(column *expr) {
	if len(c.numbers) == 0 {
		return
	}
	var seen []string
	for _, source := range numberSources(column) {
		if key := keyOf(source.from.values) + keyOf(source.from.onSample()); !slices.Contains(seen, key) {
			seen = append(seen, key)
			c.offerComputed(source)
		}
	}
}

// offerComputed offers each computation that comes near a number of every example, in the spellings that those have.
func (c *collector) offerComputed(source numberSource) {
	const most, floatDigits = 40, 1e12
	numbers, estimates := make([]*big.Rat, len(c.examples)), make([]float64, len(c.examples))
	for i, value := range source.from.values {
		if value.Text != "" {
			numbers[i] = source.read(value.Text)
		}
		if numbers[i] == nil {
			return
		}
		estimates[i] = nearestFloat(numbers[i])
	}
	large := slices.ContainsFunc(slices.Concat(source.from.values, source.from.onSample()), func(value cell) bool {
		x := source.read(value.Text)
		return x != nil && math.Abs(nearestFloat(x)) > floatDigits
	})
	bases, tried := map[computation]*basis{}, 0
	for _, k := range computations() {
		inexact := source.isFloat && k.step > 0 || large && (source.isFloat || k.step > 1 || k.factor > 1)
		spellings := c.numbers.spellingsNear(k, estimates)
		if inexact || len(spellings) == 0 || tried == most {
			continue
		}
		tried++
		shared := computation{factor: k.factor, rounding: k.rounding, step: k.step}
		if k.step > 0 && bases[shared] == nil {
			bases[shared] = &basis{cost: stepCost}
		}
		results := make([]*big.Rat, len(numbers))
		for i, number := range numbers {
			results[i] = k.apply(number, source.isFloat)
		}
		for _, s := range spellings {
			values := make([]cell, len(results))
			for i, result := range results {
				values[i].Text = s.write(result, source.isFloat)
			}
			if c.fits(values) && (!s.isPlain() || !source.isFloat) {
				c.offer(piece{expr: source.from.giving(numberOp(source, k, s), values), basis: bases[shared], computed: true})
			}
		}
	}
}

func numberOp(source numberSource, k computation, s spelling) op {
	head, tail := k.text()
	if s.isPlain() && head+tail+source.head == "" { // The bare column would be the cell as it is written.
		tail = " + 0"
		k.cost++
	}
	outerHead, outerTail := s.text()
	return op{
		head: outerHead + head + source.head, tail: source.tail + tail + outerTail, cost: source.cost + k.cost + s.cost(),
		apply: func(text string) cell {
			number := source.read(text)
			if number == nil {
				return null
			}
			return cell{Text: s.write(k.apply(number, source.isFloat), source.isFloat)}
		},
	}
}
