package examples

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// spelling is a way to write a number, as a mask of format_number tells it.
type spelling struct {
	wholeDigits int // the least
	// decimals is how many always show, and mostDecimals where it is rounded.
	decimals, mostDecimals int
	group, point           string
}

// plain is how a formula writes a number unasked. No product of ours has more decimals.
var plain = spelling{wholeDigits: 1, mostDecimals: 40, point: "."}

// unrounded stands for as many decimals as a number has.
const unrounded = 10

func (s spelling) isPlain() bool { return s == plain }

func (s spelling) cost() float64 {
	if s.isPlain() {
		return 0.6
	}
	cost := 1.1
	switch s.mostDecimals {
	case s.decimals:
	case unrounded:
		cost += 0.2
	default:
		cost += 0.3
	}
	if s.point != "." {
		cost += 0.4
	}
	return cost
}

// text returns what stands before and after the number in a formula.
func (s spelling) text() (head, tail string) {
	if s.isPlain() {
		return "", ""
	}
	pattern := strings.Repeat("0", s.wholeDigits)
	if s.group != "" {
		pattern = "#,##" + pattern
	}
	if s.mostDecimals > 0 {
		pattern += "." + strings.Repeat("0", s.decimals) + strings.Repeat("#", s.mostDecimals-s.decimals)
	}
	head, tail = "format_number(", ", "+quote(pattern)+")"
	switch {
	case s.group == "" && s.point != ".":
		return "replace(" + head, tail + ", '.', " + quote(s.point) + ")"
	case s.group != "" && s.group != ",":
		return "translate(" + head, tail + ", ',.', " + quote(s.group+s.point) + ")"
	}
	return head, tail
}

func (s spelling) write(x *big.Rat, isFloat bool) string {
	if isFloat {
		nearest, _ := x.Float64()
		x = rational(decimalText(nearest))
	}
	digits, negative := strings.CutPrefix(x.FloatString(s.mostDecimals), "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	fraction = fraction[:max(len(strings.TrimRight(fraction, "0")), s.decimals)]
	whole = strings.Repeat("0", max(s.wholeDigits-len(whole), 0)) + whole
	for at := len(whole) - 3; at > 0; at -= 3 {
		whole = whole[:at] + s.group + whole[at:]
	}
	if negative && strings.Trim(digits, "0.") != "" {
		whole = "-" + whole
	}
	if fraction == "" {
		return whole
	}
	return whole + s.point + fraction
}

// writtenNumber is one reading of some digits in an example.
type writtenNumber struct {
	value float64
	spelling
}

// writtenNumbers holds the numbers of each example. It is empty if some example has none.
type writtenNumbers [][]writtenNumber

type notation struct {
	group, point string
	pattern      *regexp.Regexp
}

var notations = sync.OnceValue(func() []notation {
	all := []notation{{"", ".", regexp.MustCompile(`(\d+)(?:\.(\d+))?`)}, {"", ".", regexp.MustCompile(`(\d+)()`)}, {"", ",", regexp.MustCompile(`(\d+),(\d+)`)}}
	for _, marks := range []string{",.", ".,", " ,", " .", "'."} {
		group, point := marks[:1], marks[1:]
		pattern := `(\d{1,3}(?:` + regexp.QuoteMeta(group) + `\d{3})+)(?:` + regexp.QuoteMeta(point) + `(\d+))?`
		all = append(all, notation{group, point, regexp.MustCompile(pattern)})
	}
	return all
})

func findNumbers(examples []Example) (w writtenNumbers) {
	const most, mostDigits = 8, 18
	for _, example := range examples {
		var numbers []writtenNumber
		for _, n := range notations() {
			for _, match := range n.pattern.FindAllStringSubmatch(example.Want, most) {
				whole, fraction := strings.ReplaceAll(match[1], n.group, ""), match[2]
				if len(whole) > mostDigits || len(fraction) > unrounded {
					continue
				}
				s := spelling{wholeDigits: 1, decimals: len(fraction), mostDecimals: len(fraction), group: n.group, point: n.point}
				if whole[0] == '0' {
					s.wholeDigits = len(whole)
				}
				value := nearestFloat(rational(whole + "." + fraction + "0"))
				numbers = appendNew(numbers, writtenNumber{value, s})
			}
		}
		if numbers == nil {
			return nil
		}
		w = append(w, numbers)
	}
	return w
}

// spellingsNear returns the spellings in which a computation may give a number of every example. The signs are not compared.
func (w writtenNumbers) spellingsNear(k computation, inputs []float64) (spellings []spelling) {
	var near []spelling
	for i, numbers := range w {
		result, before := math.Abs(k.estimate(inputs[i])), len(near)
		for _, number := range numbers {
			tolerance := result * 1e-9
			if k.step == 0 {
				tolerance += 0.5001 / math.Pow10(number.decimals)
			}
			if math.Abs(result-number.value) <= tolerance {
				near = append(near, number.spelling)
			}
		}
		if len(near) == before {
			return nil
		}
	}
	// One example may show the padding, another the grouping, and a third how many decimals there can be.
	spellings = append(spellings, plain)
	for _, s := range near {
		for _, other := range near {
			s.wholeDigits = max(s.wholeDigits, other.wholeDigits)
			for _, decimals := range [][2]int{{s.decimals, s.decimals}, {0, other.decimals}, {s.decimals, other.decimals}, {0, unrounded}} {
				variant := s
				variant.decimals, variant.mostDecimals = decimals[0], decimals[1]
				if decimals[0] <= decimals[1] && !slices.Contains(spellings, variant) {
					spellings = append(spellings, variant)
				}
			}
		}
	}
	return spellings
}
