package examples

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"decant/internal/lazy"
)

// span is a run of whole tokens that a cell shares with its example.
type span struct {
	example       int
	before, after []token
	tokens        []token
}

func (s span) size() int { return s.tokens[len(s.tokens)-1].end() - s.tokens[0].start }

// coverage says how much a column shares with the examples.
func coverage(spans []span) float64 {
	if len(spans) == 0 {
		return 0
	}
	return float64(spans[0].size())
}

// spansOf returns the longest spans of a column, from the longest down.
// It looks at only so many characters of a cell.
func (c *collector) spansOf(column *expr, farthest int) (spans []span) {
	const most, mostExamples, mostStarts = 8, 3, 200
	for example, value := range firstOf(column.values, mostExamples) {
		want := c.folded[example]
		wanted := words(want)
		text := leftOf(value.Text, farthest)
		folded := strings.ToLower(text)
		if !slices.ContainsFunc(firstOf(wanted, mostStarts), func(t token) bool { return t.class != sign && strings.Contains(folded, t.text) }) {
			continue
		}
		places := map[string][]int{}
		for i, t := range wanted {
			if t.class != sign && len(places[t.text]) < most {
				places[t.text] = append(places[t.text], i)
			}
		}
		tokens := words(text)
		for from, starts := 0, 0; from < len(tokens) && starts < mostStarts; from++ {
			length := 0
			for _, at := range places[strings.ToLower(tokens[from].text)] {
				n := 1
				for from+n < len(tokens) && at+n < len(wanted) && strings.EqualFold(tokens[from+n].text, wanted[at+n].text) {
					n++
				}
				length = max(length, n)
			}
			if length == 0 {
				continue
			}
			to := from + length
			if tokens[to-1].class == sign {
				to--
			}
			spans = append(spans, span{example: example, before: tokens[:from], tokens: tokens[from:to], after: tokens[to:]})
			from, starts = to-1, starts+1
		}
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(b.size(), a.size()) })
	return firstOf(spans, most)
}

// withBrackets adds the sign on either side of a span, where the example has that too.
func (s span) withBrackets(text, want string) (span, bool) {
	start, end := s.tokens[0].start, s.tokens[len(s.tokens)-1].end()
	size := end - start
	takes := func(char string, from, to int) bool {
		r, _ := utf8.DecodeRuneInString(char)
		return char != "" && char != " " && classOf(r) == sign && strings.Contains(want, strings.ToLower(text[from:to]))
	}
	if char := lastChar(text[:start]); takes(char, start-len(char), end) {
		start -= len(char)
	}
	if char := firstChar(text[end:]); takes(char, start, end+len(char)) {
		end += len(char)
	}
	if end-start == size {
		return s, false
	}
	from := 0
	if len(s.before) > 3 {
		from = s.before[len(s.before)-3].start
	}
	s.before, s.tokens, s.after = words(text[from:start]), words(text[start:end]), words(leftOf(text[end:], longCell))
	for i := range s.tokens {
		s.tokens[i].start += start
	}
	return s, true
}

// fragment is a part of a regular expression.
type fragment struct {
	text string
	cost float64
}

var classPatterns = map[class]string{digit: `\d`, letter: `\p{L}`, han: `\p{Han}`}

var runOfSpaces = lazy.Regexp(`  +`)

func literalPattern(text string) string {
	return runOfSpaces().ReplaceAllString(regexp.QuoteMeta(text), " +")
}

// shapePattern matches what has the same signs and classes as some tokens and, if counted, as many digits and capitals.
func shapePattern(tokens []token, counted bool) string {
	var pattern strings.Builder
	for _, t := range tokens {
		count := "{" + strconv.Itoa(min(utf8.RuneCountInString(t.text), 1000)) + "}"
		switch {
		case t.class == sign:
			pattern.WriteString(literalPattern(t.text))
		case counted && t.class == digit:
			pattern.WriteString(`\d` + strings.TrimPrefix(count, "{1}"))
		case counted && t.class == letter && t.text == strings.ToUpper(t.text):
			pattern.WriteString(`\p{Lu}` + strings.TrimPrefix(count, "{1}"))
		default:
			pattern.WriteString(classPatterns[t.class] + "+")
		}
	}
	return pattern.String()
}

// bodies returns patterns for the span itself.
func (s span) bodies() []fragment {
	const mostTokens = 12
	first, last := s.tokens[0], s.tokens[len(s.tokens)-1]
	opening, closing := cmp.Or(classPatterns[first.class], literalPattern(first.text)), cmp.Or(classPatterns[last.class], literalPattern(last.text))
	bodies := []fragment{{`.*`, 0.1}, {`.*?`, 0.2}, {`\S+`, 0.3}, {opening + `.*`, 0.6}, {opening + `.*?`, 0.7}, {`.*` + closing, 0.9}}
	runs := slices.CompactFunc(slices.Clone(s.tokens), func(a, b token) bool { return a.class == han && b.class == han })
	if len(runs) <= mostTokens {
		length := 0.04 * float64(len(runs))
		bodies = append(bodies, fragment{shapePattern(runs, false), length}, fragment{shapePattern(runs, true), 0.1 + length})
	}
	if last.class == han && len(s.tokens) > 1 { // as in 深圳市
		bodies = append(bodies, fragment{`.*?` + last.text, 0.2})
	}
	if first.class == digit {
		bodies = append(bodies, fragment{`[\d.]+`, 0.3})
	}
	if len(s.after) > 0 && s.after[0].class == sign {
		stop := `[^` + regexp.QuoteMeta(firstChar(cmp.Or(strings.TrimSpace(s.after[0].text), " "))) + `]*`
		bodies = append(bodies, fragment{stop, 0.2}, fragment{opening + stop, 0.5})
	}
	return bodies
}

// contexts returns patterns for what stands on one side of a span. near holds the tokens there, the nearest first.
func contexts(near []token, isBefore bool) []fragment {
	join, nearest, edge := func(a, b string) string { return a + b }, firstChar, "$"
	if isBefore {
		join, nearest, edge = func(a, b string) string { return b + a }, lastChar, "^"
	}
	found := []fragment{{}}
	if len(near) == 0 {
		return append(found, fragment{edge, 0.2})
	}
	signs := ""
	if near[0].class == sign {
		char := regexp.QuoteMeta(nearest(near[0].text))
		signs, near = literalPattern(near[0].text), near[1:]
		found = append(found, fragment{char, 0.3}, fragment{signs, 0.35})
		if isBefore {
			found = append(found, fragment{".*" + signs, 0.7})
		}
	}
	if len(near) == 0 {
		return append(found, fragment{join(signs, edge), 0.5})
	}
	const longestLabel = 24
	if word := near[0]; word.class != digit && len(word.text) <= longestLabel {
		found = append(found, fragment{join(signs, word.text), 0.4})
	}
	return append(found, fragment{join(signs, classPatterns[near[0].class]), 0.7})
}

// offerPatterns offers regular expressions that find a column's spans by their shape, or by what stands beside them.
func (c *collector) offerPatterns(column *expr, spans []span, budget int) {
	const baseCost = 1.8
	type candidate struct {
		fragment
		span     span
		hasGroup bool
	}
	for _, s := range spans {
		if wider, ok := s.withBrackets(column.values[s.example].Text, c.folded[s.example]); ok {
			spans = append(spans, wider)
		}
	}
	var candidates []candidate
	for _, s := range spans {
		before := slices.Clone(s.before[max(len(s.before)-2, 0):])
		slices.Reverse(before)
		lefts, rights := contexts(before, true), contexts(s.after, false)
		for _, body := range s.bodies() {
			for _, l := range lefts {
				for _, r := range rights {
					next := candidate{fragment{l.text + body.text + r.text, baseCost + l.cost + body.cost + r.cost}, s, false}
					if strings.TrimPrefix(l.text, "^") != "" || strings.TrimSuffix(r.text, "$") != "" {
						next.text, next.hasGroup = l.text+"("+body.text+")"+r.text, true
					}
					candidates = append(candidates, next)
				}
			}
		}
	}
	cheapestFirst(candidates, func(k candidate) float64 { return k.cost - float64(k.span.size())/coverage(spans) })
	text, _ := column.longest()
	budget = budget * longCell / max(len(text), longCell)
	tried := map[string]bool{}
	for _, k := range candidates {
		if len(tried) > budget {
			return
		}
		if tried[k.text] {
			continue
		}
		tried[k.text] = true
		pattern, err := regexp.Compile(k.text)
		if err != nil {
			continue
		}
		found := column.then(extract(pattern, k.hasGroup, k.cost))
		if trimmed := found.then(trim); len(trimmed.values[k.span.example].Text) >= k.span.size() {
			c.offerCased(found)
			c.offerCased(trimmed)
		}
	}
}

// extract gives a pattern's first match, or the one group of that.
func extract(pattern *regexp.Regexp, group bool, cost float64) op {
	if !group {
		return nthMatch(pattern, 1, cost)
	}
	return call("regexp_extract", cost, func(text string) string {
		if match := pattern.FindStringSubmatch(text); match != nil {
			return match[1]
		}
		return ""
	}, quote(pattern.String()), "1")
}
