package examples

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// longCell is the size past which a cell's parts are not counted from its end, or searched character by character.
const longCell = 300

// tokenOps returns the ops that take the nth match of a common pattern.
var tokenOps = sync.OnceValue(func() (ops [][]op) {
	for _, kind := range []struct {
		pattern string
		cost    float64
	}{
		{`\d+`, 1.2}, {`\p{L}+`, 1.3}, {`\S+`, 1.3}, {numberPattern, 1.4}, {`\p{Han}+`, 1.25}, {`[\p{L}\d]+`, 1.6}, {`\D+`, 1.7},
		{`\p{Lu}`, 1.9}, {`\p{Lu}+`, 1.8}, {`\p{Lu}\p{Ll}+`, 1.7}, {`\p{Ll}+`, 2}, {`[A-Za-z]+`, 1.9}, {`[^\p{L}\d\s]+`, 2},
	} {
		pattern := regexp.MustCompile(kind.pattern)
		var nth []op
		for _, index := range []int{1, 2, -1, 3, -2, 4, 5} {
			nth = append(nth, nthMatch(pattern, index, kind.cost))
		}
		ops = append(ops, nth)
	}
	return ops
})

// nthMatch counts from 1, or from the end if the index is negative.
func nthMatch(pattern *regexp.Regexp, index int, cost float64) op {
	if index == 1 {
		return call("regexp_extract", cost, pattern.FindString, quote(pattern.String()))
	}
	return op{
		head: "regexp_extract_all(", tail: ", " + quote(pattern.String()) + ")[" + strconv.Itoa(index) + "]",
		cost: cost + 0.4 + 1.5*placeCost(index),
		apply: func(text string) cell {
			matches := pattern.FindAllString(text, index)
			at := index - 1
			if index < 0 {
				at = len(matches) + index
			}
			if at < 0 || at >= len(matches) {
				return null
			}
			return cell{Text: matches[at]}
		},
	}
}

// offerParts offers a column's parts between separators. A thorough search adds their parts, its tokens and its rewritings.
func (c *collector) offerParts(column *expr, thorough bool) {
	const fromStart, fromEnd, mostSeparators, mostSplitAgain, mostRewritten = 12, 3, 10, 40, 24
	var texts []string
	for _, value := range slices.Concat(column.values, column.onSample()) {
		texts = append(texts, value.Text)
	}
	separators := separatorsIn(mostSeparators, texts...)
	parts := splits(column, separators, fromStart, fromEnd)
	for _, part := range parts {
		c.offerText(part)
	}
	if !thorough {
		return
	}
	cheapestFirst(parts, func(e *expr) float64 { return e.total })
	for _, part := range firstOf(parts, mostSplitAgain) {
		if text, _ := part.longest(); len(text) <= longCell {
			for _, inner := range splits(part, separatorsIn(4, text), 2, 1) {
				c.offerCased(inner)
				c.offerCased(inner.then(trim))
				c.offerCased(inner.then(left(1, initialCost)))
			}
		}
	}
	text, _ := column.longest()
	for _, nth := range tokenOps() {
		if len(text) > longCell {
			nth = nth[:1]
		}
		for _, o := range nth {
			part := column.then(o)
			if found, _ := part.longest(); found == "" {
				break
			}
			c.offerText(part)
		}
	}
	c.offerRewritings(column, separators)
	c.offerWithoutAffixes(column)
	c.offerMasks(column)
	for _, part := range firstOf(parts, mostRewritten) {
		if text, _ := part.longest(); len(text) <= longCell {
			c.offerRewritten(part, c.replacements(separatorsIn(2, text)))
			c.offerWithoutAffixes(part)
		}
	}
}

func splits(e *expr, separators []string, fromStart, fromEnd int) (parts []*expr) {
	for _, separator := range separators {
		count := 1
		for _, value := range e.values {
			count = max(count, strings.Count(value.Text, separator)+1)
		}
		for index := 1; index <= min(count, fromStart); index++ {
			parts = append(parts, e.then(splitPart(separator, index)))
		}
		for index := 1; index <= min(count-1, fromEnd); index++ {
			parts = append(parts, e.then(splitPart(separator, -index)))
		}
	}
	return parts
}

const initialCost = 1.1

// offerText offers an expression whole, trimmed, padded, and cut at fixed places.
func (c *collector) offerText(e *expr) {
	c.offerCased(e)
	trimmed := e.then(trim)
	c.offerCased(trimmed)
	c.offerPadded(e)
	c.offerCuts(e)
	if !slices.Equal(trimmed.values, e.values) {
		c.offerCuts(trimmed)
	}
}

func (c *collector) offerCuts(e *expr) {
	const shortCut, fewDropped, shortCode = 10, 4, 40
	text, example := e.longest()
	if len(text) > longCell+2*len(c.folded[example]) {
		text = leftOf(text, longCell)
	}
	text = strings.ToLower(text)
	var starts []int
	for at := range text {
		starts = append(starts, at)
	}
	length := len(starts)
	starts = append(starts, len(text))
	wanted := func(from, to int) bool {
		return from >= 0 && to <= length && strings.Contains(c.folded[example], text[starts[from]:starts[to]])
	}
	// A lone character from anywhere but the front mostly matches by chance.
	chance := func(count int) float64 { return 2.5 / float64(count*count) }
	for n := 1; n < length && n <= longCell && wanted(0, n); n++ {
		if n == 1 {
			c.offerCased(e.then(left(1, initialCost)))
		} else if n <= shortCut || !wanted(0, n+1) {
			c.offerCased(e.then(left(n, 2.1)))
		}
	}
	for n := 1; n < length && n <= longCell && wanted(length-n, length); n++ {
		if n <= shortCut || !wanted(length-n-1, length) {
			c.offerCased(e.then(right(n, 2.1+chance(n)/2)))
		}
	}
	for n := 1; n < length && n <= shortCut; n++ {
		if n <= fewDropped && wanted(0, length-n) {
			c.offerCased(e.then(left(-n, 2.4+chance(length-n))))
		}
		if wanted(n, length) {
			c.offerCased(e.then(without(n, 2.1+0.05*float64(n)+chance(length-n)/2)))
		}
	}
	if length > shortCode || e.total > 2 {
		return
	}
	// A place in the middle means little unless the cells have one length.
	unevenCost := 0.0
	if e.uneven() {
		unevenCost = 0.6
	}
	for from := 1; from < length; from++ {
		for n := 1; from+n < length && wanted(from, from+n); n++ {
			if n <= fewDropped && (n > 1 || e.arg == nil) || n > 1 && !wanted(from, from+n+1) {
				c.offerCased(e.then(substr(from, n, 2.7+chance(n)+unevenCost)))
			}
		}
	}
}

// offerPadded offers an expression filled up to the length that it has in an example, unless that would cut any row's.
func (c *collector) offerPadded(e *expr) {
	for i, value := range e.values {
		before, after, found := strings.Cut(c.examples[i].Want, value.Text)
		if !found || value.Text == "" {
			return
		}
		for _, fill := range []string{"0", " ", "*"} {
			fills := map[string]int{"lpad": len(before) - len(strings.TrimRight(before, fill)), "rpad": len(after) - len(strings.TrimLeft(after, fill))}
			for _, name := range []string{"lpad", "rpad"} {
				length := utf8.RuneCountInString(value.Text) + fills[name]
				tooLong := func(other cell) bool { return utf8.RuneCountInString(other.Text) > length }
				if (fills[name] > 1 || fills[name] == 1 && fill == "0") && !slices.ContainsFunc(e.onSample(), tooLong) {
					c.offer(piece{expr: e.then(pad(name, length, fill))})
				}
			}
		}
	}
}
