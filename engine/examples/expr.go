package examples

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"decant/engine/formula"
	"decant/engine/scalar"
)

// op is a function from text to text. A formula has its argument between head and tail.
type op struct {
	head, tail string
	cost       float64
	apply      func(string) cell
}

func (o op) on(c cell) cell {
	if c.Null {
		return null
	}
	return o.apply(c.Text)
}

// expr is a column with any number of ops applied to it.
type expr struct {
	op
	arg    *expr // nil for the column itself
	column *column
	total  float64 // the cost of all its ops
	values []cell  // for the examples
	others []cell  // for the column's sample, once they are asked for
}

func columnExpr(c *column, examples []Example) *expr {
	e := &expr{op: op{head: formula.Name(c.Name)}, column: c}
	for _, example := range examples {
		e.values = append(e.values, example.Row[c.index])
	}
	return e
}

func (e *expr) then(o op) *expr { return e.giving(o, applyAll(o, e.values)) }

// giving is then for a caller that has the values already.
func (e *expr) giving(o op, values []cell) *expr {
	return &expr{op: o, arg: e, column: e.column, total: e.total + o.cost, values: values}
}

func applyAll(o op, cells []cell) []cell {
	results := make([]cell, len(cells))
	for i, c := range cells {
		results[i] = o.on(c)
	}
	return results
}

func (e *expr) String() string {
	if e.arg == nil {
		return e.head
	}
	return e.head + e.arg.String() + e.tail
}

func (e *expr) eval(c cell) cell {
	if e.arg == nil {
		return c
	}
	return e.on(e.arg.eval(c))
}

func (e *expr) onSample() []cell {
	if e.arg == nil {
		return e.column.sample()
	}
	if e.others == nil {
		e.others = applyAll(e.op, e.arg.onSample())
	}
	return e.others
}

// longest returns the longest of its values, and that example's index.
func (e *expr) longest() (text string, example int) {
	for i, value := range e.values {
		if len(value.Text) > len(text) {
			text, example = value.Text, i
		}
	}
	return text, example
}

// uneven reports whether its values for other rows differ in length.
func (e *expr) uneven() bool {
	text, _ := e.longest()
	length := utf8.RuneCountInString(text)
	return slices.ContainsFunc(e.onSample(), func(other cell) bool { return utf8.RuneCountInString(other.Text) != length })
}

// quote writes text for a formula. It never holds ${, so the formula reads the same inside a recipe and out.
func quote(text string) string {
	before, after, found := strings.Cut(text, "${")
	if found {
		return "(" + formula.Text(before+"$") + " || " + quote("{"+after) + ")"
	}
	return formula.Text(text)
}

// call returns the op for a function that is never null, given its further arguments.
func call(name string, cost float64, apply func(string) string, args ...string) op {
	tail := ")"
	if len(args) > 0 {
		tail = ", " + strings.Join(args, ", ") + ")"
	}
	return op{head: name + "(", tail: tail, cost: cost, apply: func(text string) cell { return cell{Text: apply(text)} }}
}

var (
	trim = call("trim", 0.4, func(text string) string {
		return strings.TrimFunc(text, func(r rune) bool { return unicode.Is(unicode.Zs, r) })
	})
	upper       = call("upper", 0.7, scalar.UpperText)
	lower       = call("lower", 0.7, strings.ToLower)
	letterCases = []op{lower, upper, call("initcap", 0.8, scalar.TitleText)}
)

// leftOf returns the first characters of a text or, with a negative count, all but the last.
func leftOf(text string, count int) string {
	if count < 0 {
		count = max(utf8.RuneCountInString(text)+count, 0)
	}
	for at := range text {
		if count == 0 {
			return text[:at]
		}
		count--
	}
	return text
}

func left(count int, cost float64) op {
	return call("left", cost, func(text string) string { return leftOf(text, count) }, strconv.Itoa(count))
}

func right(count int, cost float64) op {
	return call("right", cost, func(text string) string { return text[len(leftOf(text, -count)):] }, strconv.Itoa(count))
}

// without leaves out the first characters.
func without(count int, cost float64) op {
	return call("substr", cost, func(text string) string { return text[len(leftOf(text, count)):] }, strconv.Itoa(count+1))
}

func substr(skip, count int, cost float64) op {
	apply := func(text string) string { return leftOf(text[len(leftOf(text, skip)):], count) }
	return call("substr", cost, apply, strconv.Itoa(skip+1), strconv.Itoa(count))
}

// splitPart counts from 1, or from the end if the index is negative.
func splitPart(separator string, index int) op {
	return call("split_part", 0.9+placeCost(index), func(text string) string {
		wanted := index
		if index < 0 {
			wanted += strings.Count(text, separator) + 2
		}
		for part := range strings.SplitSeq(text, separator) {
			wanted--
			if wanted == 0 {
				return part
			}
		}
		return ""
	}, quote(separator), strconv.Itoa(index))
}

// placeCost prefers the first and the last, and then those near them.
func placeCost(index int) float64 {
	if index < 0 {
		return 0.05 + 0.3*float64(-index-1)
	}
	return min(0.15*float64(index-1), 0.6)
}

func replace(old, with string, cost float64) op {
	return call("replace", cost, func(text string) string { return strings.ReplaceAll(text, old, with) }, quote(old), quote(with))
}

// pad is lpad or rpad, which also cut.
func pad(name string, length int, fill string) op {
	return call(name, 1.8, func(text string) string {
		filling := strings.Repeat(fill, max(length-utf8.RuneCountInString(text), 0))
		if name == "lpad" {
			return leftOf(filling+text, length)
		}
		return leftOf(text+filling, length)
	}, strconv.Itoa(length), quote(fill))
}
