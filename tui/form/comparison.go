package form

import (
	"regexp"
	"slices"
	"strings"

	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/spec"
)

// comparison is a column, a test and a value, as the user gave it.
type comparison struct {
	column rel.Column
	test   *test
	value  string
}

// operands is how many values a test takes.
type operands int

const (
	one operands = iota
	none
	two
	several
)

type test struct {
	name string
	// formula has {column} and {value} in it. If there is an ofText, a column of text takes that.
	formula, ofText string
	operands        operands
	// textual says that the test reads any column as text.
	textual bool
}

var tests = []*test{
	{name: "is", formula: "{column} = {value}"},
	{name: "is not", formula: "{column} <> {value} or {column} is null"},
	{name: "is one of", formula: "{column} in ({value})", operands: several},
	{name: ">", formula: "{column} > {value}"},
	{name: ">=", formula: "{column} >= {value}"},
	{name: "<", formula: "{column} < {value}"},
	{name: "<=", formula: "{column} <= {value}"},
	{name: "between", formula: "{column} between {value}", operands: two},
	{name: "contains", formula: "contains({column}, {value})", textual: true},
	{name: "lacks", formula: "not contains({column}, {value}) or {column} is null", textual: true},
	{name: "starts with", formula: "starts_with({column}, {value})", textual: true},
	{name: "ends with", formula: "ends_with({column}, {value})", textual: true},
	{name: "is empty", formula: "{column} is null", ofText: "{column} is null or {column} = ''", operands: none},
	{name: "is not empty", formula: "{column} is not null", ofText: "{column} <> ''", operands: none},
}

// testName is the name of one of the tests.
type testName string

// Choices implements spec.Chooser.
func (testName) Choices() (names []string) {
	for _, t := range tests {
		names = append(names, t.name)
	}
	return names
}

func findTest(name string) *test {
	if at := slices.Index(testName("").Choices(), name); at >= 0 {
		return tests[at]
	}
	return nil
}

var plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?`)

// formula writes the comparison. Whatever the value holds, it stays a value.
func (c comparison) formula() string {
	name, pattern, kind := formula.Name(c.column.Name), c.test.formula, c.column.Type.Kind
	if kind == rel.Text && c.test.ofText != "" {
		pattern = c.test.ofText
	}
	if kind != rel.Text && c.test.textual {
		name = "cast(" + name + " as text)"
	}
	values := c.values()
	for i, value := range values {
		if c.test.textual {
			values[i] = formula.Text(value)
		} else {
			values[i] = formula.Bound(c.column, value)
		}
	}
	separator := ", "
	if c.test.operands == two {
		separator = " and "
	}
	return strings.NewReplacer("{column}", name, "{value}", strings.Join(values, separator)).Replace(pattern)
}

// values returns the operands that the value holds. The ends of a range have "and" between them, since an amount may hold commas.
func (c comparison) values() []string {
	switch c.test.operands {
	case several:
		return splitList(c.value)
	case two:
		if least, most, found := strings.Cut(c.value, " and "); found {
			return []string{strings.TrimSpace(least), strings.TrimSpace(most)}
		}
	case one, none:
	}
	return []string{c.value}
}

// complete reports whether the value holds as many operands as the test takes.
func (c comparison) complete() bool {
	switch values := c.values(); c.test.operands {
	case two:
		return len(values) == 2 && !slices.Contains(values, "")
	case several:
		return len(values) > 0
	default:
		return true
	}
}

// allOf joins conditions with and.
func allOf(terms []string) string {
	if len(terms) == 1 {
		return terms[0]
	}
	operands := make([]string, len(terms))
	for i, term := range terms {
		operands[i] = operand(term)
	}
	return strings.Join(operands, " and ")
}

// operand returns a condition as it can stand beside an and.
func operand(term string) string {
	tokens := token().FindAllString(strings.ToLower(term), -1)
	if strings.Contains(strings.Join(slices.DeleteFunc(slices.Clone(tokens), isQuoted), ""), "--") {
		return "(" + term + "\n)" // A comment runs to the end of its line.
	}
	if slices.Contains(tokens, "or") {
		return "(" + term + ")"
	}
	return term
}

func isQuoted(token string) bool { return token[0] == '\'' || token[0] == '"' }

// readComparisons returns the comparisons that would be written as exactly the given formula, or nil if there are none.
func readComparisons(text string, columns rel.Schema) (read []comparison) {
	byName := make(map[string]rel.Column, len(columns))
	for _, column := range columns {
		byName[formula.Name(column.Name)] = column
	}
	for _, term := range splitAtAnd(text) {
		c, found := readComparison(term, byName)
		if !found {
			return nil
		}
		read = append(read, c)
	}
	return read
}

func splitAtAnd(text string) (terms []string) {
	start, inRange := 0, false
	for _, at := range token().FindAllStringIndex(text, -1) {
		switch word := text[at[0]:at[1]]; {
		case word == "between":
			inRange = true
		case word == "and" && inRange:
			inRange = false
		case word == "and":
			terms, start = append(terms, strings.TrimSpace(text[start:at[0]])), at[1]
		}
	}
	return append(terms, strings.TrimSpace(text[start:]))
}

// readComparison tries each test with the columns and the values that a term mentions.
func readComparison(term string, byName map[string]rel.Column) (comparison, bool) {
	var columns []rel.Column
	var values []string
	end := 0
	for _, at := range token().FindAllStringIndex(term, -1) {
		part, number := term[at[0]:at[1]], plainNumber.FindString(term[at[0]:])
		switch column, named := byName[part]; {
		case at[0] < end: // It is a part of the last number.
		case named:
			columns = append(columns, column)
		case number != "":
			values, end = append(values, number), at[0]+len(number)
		case part[0] == '\'':
			text := strings.ReplaceAll(strings.TrimSuffix(part[1:], "'"), "''", "'")
			values = append(values, spec.Params{}.TextOrWritten(text))
		}
	}
	for _, column := range columns[:min(len(columns), 3)] { // A column may share its name with a function that stands before it.
		for _, t := range tests {
			c := comparison{column: column, test: t, value: joinList(values)}
			if t.operands == one && len(values) > 0 {
				c.value = values[0]
			} else if t.operands == two {
				c.value = strings.Join(values, " and ")
			}
			if written := c.formula(); term == written || term == operand(written) {
				return c, true
			}
		}
	}
	return comparison{}, false
}
