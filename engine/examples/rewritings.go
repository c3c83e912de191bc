package examples

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// rewrite replaces every match of a pattern. In with, \1 and \2 stand for its groups.
func rewrite(pattern, with string, cost float64) op {
	compiled, template := regexp.MustCompile(pattern), strings.NewReplacer(`\1`, "${1}", `\2`, "${2}").Replace(with)
	apply := func(text string) string { return compiled.ReplaceAllString(text, template) }
	return call("regexp_replace", cost, apply, quote(pattern), quote(with), "'g'")
}

var digitsOnly = sync.OnceValue(func() op { return rewrite(`\D`, "", 1.7) })

// cleanings returns the other ops that rewrite a whole text.
var cleanings = sync.OnceValue(func() []op {
	const wordBreak = `(\p{Ll})(\p{Lu})`
	return []op{
		rewrite(`[^\d.-]`, "", 2), rewrite(`\d`, "", 2), rewrite(`[^\p{L}\d]`, "", 2.1), rewrite(`\s+`, " ", 1.8),
		rewrite(`\P{Lu}`, "", 2.2), rewrite(`(\S)\S*\s*`, `\1`, 2.6), rewrite(`(\S)\S*\s*`, `\1.`, 3),
		rewrite(wordBreak, `\1 \2`, 2.6), rewrite(wordBreak, `\1_\2`, 2.6), rewrite(wordBreak, `\1-\2`, 2.6),
		call("ltrim", 1.6, func(text string) string { return strings.TrimLeft(text, "0") }, "'0'"),
	}
})

// replacements returns the ops that remove one of some separators, or put one of the first example's in its place.
func (c *collector) replacements(separators []string) (ops []op) {
	wanted := separatorsIn(4, c.examples[0].Want)
	for _, old := range separators {
		ops = append(ops, replace(old, "", 1.5))
		for _, with := range wanted {
			ops = append(ops, replace(old, with, 1.6))
		}
	}
	return ops
}

// offerRewritings offers a column with some kind of character removed or replaced throughout.
func (c *collector) offerRewritings(column *expr, separators []string) {
	if text, example := column.longest(); len(text) > longCell+2*len(c.folded[example]) {
		return
	}
	// The digits alone are what phone numbers and the like are cut from.
	if digits := column.then(digitsOnly()); !slices.Equal(digits.values, column.values) {
		if !digits.uneven() && column.uneven() {
			digits.total -= digits.cost / 2
		}
		c.offerText(digits)
	}
	c.offerRewritten(column, slices.Concat(cleanings(), c.replacements(separators)))
}

// offerRewritten offers an expression with each of some ops that changes it.
func (c *collector) offerRewritten(e *expr, ops []op) {
	for _, o := range ops {
		if rewritten := e.then(o); !slices.Equal(rewritten.values, e.values) {
			c.offerCased(rewritten)
			c.offerCased(rewritten.then(trim))
		}
	}
}

// offerWithoutAffixes offers an expression without what stands before or after an example in it, such as www. or 有限公司.
// That has to be a word which other rows have too.
func (c *collector) offerWithoutAffixes(e *expr) {
	const longestAffix, cost = 24, 2.2
	var patterns []string
	add := func(affix, pattern string, has func(text, affix string) bool) {
		if len(affix) > longestAffix || strings.Contains(affix, "$") || !strings.ContainsFunc(affix, func(r rune) bool { return classOf(r) > digit }) {
			return
		}
		lacks := func(other cell) bool { return !has(other.Text, affix) }
		if len(slices.DeleteFunc(slices.Clone(e.onSample()), lacks)) > 1 {
			patterns = appendNew(patterns, pattern)
		}
	}
	for i, value := range e.values {
		if affix, found := strings.CutSuffix(value.Text, c.examples[i].Want); found {
			add(affix, "^"+regexp.QuoteMeta(affix), strings.HasPrefix)
		}
		if affix, found := strings.CutPrefix(value.Text, c.examples[i].Want); found {
			add(affix, regexp.QuoteMeta(affix)+"$", strings.HasSuffix)
		}
	}
	for _, pattern := range patterns {
		c.offer(piece{expr: e.then(rewrite(pattern, "", cost))})
	}
}

// offerMasks offers a run of stars that is as long as a column's cell, less the characters that the example shows.
// It costs more than a constant run, and so is taken once two examples differ in their stars.
func (c *collector) offerMasks(column *expr) {
	const star, cost = "*", 2.5
	stars := strings.Count(c.examples[0].Want, star)
	shown := utf8.RuneCountInString(column.values[0].Text) - stars
	if stars == 0 || shown < 0 {
		return
	}
	mask := op{head: "repeat(" + quote(star) + ", length(", tail: ") - " + strconv.Itoa(shown) + ")", cost: cost, apply: func(text string) cell {
		return cell{Text: strings.Repeat(star, max(utf8.RuneCountInString(text)-shown, 0))}
	}}
	c.offer(piece{expr: column.then(mask), computed: true})
}
