package examples

import (
	"context"
	"slices"
	"strings"

	"decant/engine/formula"
)

// condition is a test of one column. It does not hold for null, unless it asks for that.
type condition struct {
	text   string
	column int
	cost   float64
	holds  func(cell) bool
}

// conditionsOn returns the tests that some of the examples' cells suggest.
func conditionsOn(c *column, examples []Example) []condition {
	const mostSeparators, mostWords = 6, 4
	name := formula.Name(c.Name)
	found := []condition{{name + " is null", c.index, 0.5, func(value cell) bool { return value.Null }}}
	add := func(function, part string, cost float64, test func(text, part string) bool) {
		holds := func(value cell) bool { return test(value.Text, part) }
		// A word that only the example has would tell that row, and nothing of the others.
		if count := len(slices.DeleteFunc(slices.Clone(c.sample()), func(value cell) bool { return !holds(value) })); count < 2 {
			if tokenize(part)[0].class != sign {
				return
			}
			cost += 3
		}
		found = append(found, condition{function + "(" + name + ", " + quote(part) + ")", c.index, cost, holds})
	}
	for _, example := range examples {
		tokens := words(leftOf(example.Row[c.index].Text, longCell))
		if len(tokens) == 0 {
			continue
		}
		text := example.Row[c.index].Text
		for _, separator := range separatorsIn(mostSeparators, text) {
			add("contains", separator, 1, strings.Contains)
		}
		for _, t := range firstOf(tokens, 2*mostWords) {
			if t.class == letter || t.class == han {
				add("contains", t.text, 2, strings.Contains)
			}
		}
		add("starts_with", firstChar(text), 1.5+constantCost(firstChar(text))/4, strings.HasPrefix)
		if last := tokens[len(tokens)-1]; last.class != digit {
			add("ends_with", lastChar(last.text), 1.5+constantCost(lastChar(last.text))/4, strings.HasSuffix)
		}
		for _, separator := range separatorsIn(2, text) {
			if count := strings.Count(text, separator); count > 1 {
				part := splitPart(separator, count+1)
				found = append(found, condition{part.head + name + part.tail + " <> ''", c.index, 1.5, func(value cell) bool { return part.on(value).Text != "" }})
			}
		}
		length := len([]rune(text))
		found = append(found, condition{"length(" + name + ") = " + decimalText(float64(length)), c.index, 2.5,
			func(value cell) bool { return len([]rune(value.Text)) == length }})
	}
	return append(found, condition{"regexp_matches(" + name + `, '\d')`, c.index, 1.5, func(value cell) bool { return strings.ContainsAny(value.Text, "0123456789") }})
}

// branches returns formulas that choose between two others, for the likeliest ways to part the examples.
func (l *Learner) branches(ctx context.Context, examples []Example) (found []Formula) {
	const mostPartings, branchCost = 3, 5
	var conditions []condition
	for _, c := range l.columns {
		conditions = append(conditions, conditionsOn(c, examples)...)
	}
	cheapestFirst(conditions, func(k condition) float64 { return k.cost })
	tried := map[uint]bool{0: true}
	for _, k := range conditions {
		var with, without []Example
		var parting uint
		for i, example := range examples {
			holds := k.holds(example.Row[k.column])
			if holds {
				with = append(with, example)
			} else {
				without = append(without, example)
			}
			if holds != k.holds(examples[0].Row[k.column]) {
				parting |= 1 << i
			}
		}
		if tried[parting] || len(tried) > mostPartings {
			continue
		}
		tried[parting] = true
		then, ok := l.branch(ctx, k, true, with)
		if !ok {
			continue
		}
		if otherwise, ok := l.branch(ctx, k, false, without); ok {
			found = append(found, choose(k, then, otherwise, branchCost))
		}
	}
	return found
}

// branch returns the best formula for the rows on one side of a condition, if it is plain and takes much of its text from them.
// Any two examples could be given by two constants, or pieced together from scraps.
func (l *Learner) branch(ctx context.Context, k condition, side bool, examples []Example) (Formula, bool) {
	const mostRows, leastCopied, mostCost = 500, 0.4, 22
	var rows []Row
	for _, row := range firstOf(l.columns[0].rows, 10*mostRows) {
		if len(rows) < mostRows && k.holds(row[k.column]) == side {
			rows = append(rows, row)
		}
	}
	narrowed := &Learner{effort: branchEffort}
	for _, c := range l.columns {
		narrowed.columns = append(narrowed.columns, newColumn(c.Column, c.index, rows, c.zone))
	}
	found := narrowed.joins(ctx, examples)
	if len(found) == 0 {
		return Formula{}, false
	}
	return found[0], len(found[0].Columns) > 0 && found[0].copied > leastCopied && found[0].cost < mostCost
}

func choose(k condition, then, otherwise Formula, cost float64) Formula {
	f := Formula{Text: "if(" + k.text + ", " + then.asText + ", " + otherwise.asText + ")", cost: cost + k.cost + then.cost + otherwise.cost}
	for _, column := range slices.Concat([]int{k.column}, then.Columns, otherwise.Columns) {
		f.Columns = appendNew(f.Columns, column)
	}
	f.apply = func(row Row) (string, bool) {
		if k.holds(row[k.column]) {
			return then.apply(row)
		}
		return otherwise.apply(row)
	}
	return f
}

// lookups returns formulas that give each of a column's few values a constant of its own.
func (l *Learner) lookups(examples []Example) (found []Formula) {
	const mostValues, lookedAt, lookupCost = 12, 200, 10
	for _, c := range l.columns {
		cells := c.spread(lookedAt)
		var values []cell
		for _, value := range cells {
			if len(values) <= mostValues {
				values = appendNew(values, value)
			}
		}
		// Values that stand only in their examples would tell those rows, and nothing of the others.
		repeats := func(example Example) bool {
			first := slices.Index(cells, example.Row[c.index])
			return first >= 0 && slices.Contains(cells[first+1:], cells[first])
		}
		if len(values) > mostValues || 2*len(values) > len(cells) || !slices.ContainsFunc(examples, repeats) {
			continue
		}
		if f, ok := lookup(c, examples); ok {
			f.cost = lookupCost + float64(len(values))
			found = append(found, f)
		}
	}
	return found
}

func lookup(c *column, examples []Example) (Formula, bool) {
	name := formula.Name(c.Name)
	if !c.Type.Kind.IsText() {
		name = "cast(" + name + " as text)"
	}
	text, wants, differ := "case "+name, map[string]string{}, false
	for _, example := range examples {
		key := example.Row[c.index].Text
		want, known := wants[key]
		if key == "" || known && want != example.Want {
			return Formula{}, false
		}
		if !known {
			wants[key], text = example.Want, text+" when "+quote(key)+" then "+quote(example.Want)
		}
		differ = differ || example.Want != examples[0].Want
	}
	return Formula{Text: text + " end", Columns: []int{c.index}, apply: func(row Row) (string, bool) {
		want, known := wants[row[c.index].Text]
		return want, known
	}}, differ
}
