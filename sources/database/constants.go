package database

import (
	"slices"
	"strings"

	"decant/internal/lazy"
	"decant/sources/database/driver"
)

// This file finds the constants in some SQL, and what each is compared with. It knows no more grammar than that takes.

// constant is a literal or an argument.
type constant struct {
	text string
	// quoted says that it is a literal in quotes. argument is nil for a literal.
	quoted   bool
	argument *driver.Argument
	// operand is the SQL that it is compared with, if it stands alone on its side and in no subquery.
	operand string
	// ordered says that the comparison is by order, and asText that the constant is a pattern or goes to a function of text.
	ordered, asText bool
}

// term is a token, or the terms between two parentheses.
type term struct {
	// sql is the whole of its text, with what leads up to it from the term before.
	sql      string
	word     string // in lower case; "(" for parentheses
	constant *constant
	inner    []term
}

var (
	plainToken = lazy.Regexp(`[?$]\d*|\d{4}-\d\d?-\d\d?\b|\d\d?[-/]\d\d?[-/]\d{4}\b|\d+(\.\d+)?\b|[\pL\w]+|->>?|#>>?|@>|<@|<<|>>|[<>=!]+|\S`)

	clauseEnds    = strings.Fields(", and or xor not case when then else end select from where on having")
	equalities    = strings.Fields("= == <=> <> != in is")
	orderings     = strings.Fields("< <= > >= between")
	patternTests  = strings.Fields("like ilike glob regexp rlike similar ~")
	textFunctions = strings.Fields("str_to_date to_date to_timestamp concat left lower replace right split_part substr substring substring_index upper")
)

// constantsOf returns the constants of SQL that bind has given, in their order.
func constantsOf(s driver.Syntax, sql string, args []driver.Argument) []*constant {
	tokens := tokensOf(s, sql, args)
	var all []*constant
	for _, token := range tokens {
		if token.constant != nil {
			all = append(all, token.constant)
		}
	}
	terms, _ := nest(tokens)
	pair(terms, false)
	return all
}

func tokensOf(s driver.Syntax, sql string, args []driver.Argument) (tokens []term) {
	done, bound := 0, 0
	add := func(start, end int, c *constant) {
		tokens = append(tokens, term{sql: sql[done:end], word: strings.ToLower(sql[start:end]), constant: c})
		done = end
	}
	addPlain := func(from, to int) {
		for _, match := range plainToken().FindAllStringIndex(sql[from:to], -1) {
			var c *constant
			switch text := sql[from:to][match[0]:match[1]]; {
			case bound < len(args) && text == s.Placeholder(bound+1):
				c = &constant{text: args[bound].Text, argument: &args[bound]}
				bound++
			case text[0]-'0' <= 9:
				c = &constant{text: text}
			}
			add(from+match[0], from+match[1], c)
		}
	}
	pattern, from := s.Tokens(), 0
	for _, match := range pattern.FindAllStringSubmatchIndex(sql, -1) {
		addPlain(from, match[0])
		from = match[1]
		switch {
		case match[2*pattern.SubexpIndex("text")] >= 0:
			add(match[0], match[1], &constant{text: s.Unquote(sql[match[0]:match[1]]), quoted: true})
		case match[2*pattern.SubexpIndex("name")] >= 0:
			add(match[0], match[1], nil)
		}
	}
	addPlain(from, len(sql))
	return tokens
}

// nest makes terms of the tokens up to a parenthesis that they do not open, and counts those that it has taken.
func nest(tokens []term) (terms []term, taken int) {
	for taken < len(tokens) && tokens[taken].word != ")" {
		next, size := tokens[taken], 1
		if next.word == "(" {
			next.inner, size = nest(tokens[taken+1:])
			size = min(size+len("()"), len(tokens)-taken)
			next.sql = sqlOf(tokens[taken : taken+size])
		}
		terms, taken = append(terms, next), taken+size
	}
	return terms, taken
}

func sqlOf(terms []term) string {
	var sql strings.Builder
	for _, t := range terms {
		sql.WriteString(t.sql)
	}
	return sql.String()
}

// pair tells the constants among some terms what they are compared with. The names in a subquery are another table's.
func pair(terms []term, inSubquery bool) {
	inSubquery = inSubquery || len(terms) > 0 && (terms[0].word == "select" || terms[0].word == "with")
	sides, test := [][]term{nil}, ""
	for i, t := range terms {
		before := terms[max(i-1, 0)].word
		negates := t.word == "not" && (before == "is" || i+1 < len(terms) && isTest(terms[i+1].word))
		pair(t.inner, inSubquery)
		if slices.Contains(textFunctions, before) || slices.Contains(patternTests, test) {
			markAsText(t)
		}
		switch last := &sides[len(sides)-1]; {
		case negates:
		case isTest(t.word):
			sides, test = append(sides, nil), t.word
		case t.word == "and" && test == "between" && len(sides) == 2:
			sides = append(sides, nil)
		case slices.Contains(clauseEnds, t.word):
			pairSides(sides, test, inSubquery)
			sides, test = [][]term{nil}, ""
		case t.word == "(" && before == "in":
			sides = append(sides[:len(sides)-1], splitList(t.inner)...)
		default:
			*last = append(*last, t)
		}
	}
	pairSides(sides, test, inSubquery)
}

func isTest(word string) bool {
	return slices.Contains(equalities, word) || slices.Contains(orderings, word) || slices.Contains(patternTests, word)
}

func markAsText(t term) {
	if t.constant != nil {
		t.constant.asText = true
	}
	for _, inner := range t.inner {
		markAsText(inner)
	}
}

func splitList(terms []term) [][]term {
	items := [][]term{nil}
	for _, t := range terms {
		if t.word == "," {
			items = append(items, nil)
		} else {
			items[len(items)-1] = append(items[len(items)-1], t)
		}
	}
	return items
}

// pairSides gives each side of one comparison that is a constant the first side that is none.
func pairSides(sides [][]term, test string, inSubquery bool) {
	other := slices.IndexFunc(sides, func(side []term) bool { return len(side) > 0 && loneConstant(side) == nil })
	for _, side := range sides {
		c := loneConstant(side)
		if c == nil || other < 0 {
			continue
		}
		c.ordered = slices.Contains(orderings, test)
		if !inSubquery {
			c.operand = strings.TrimSpace(sqlOf(sides[other]))
		}
	}
}

// loneConstant returns the constant that is all of a side, if one is.
func loneConstant(side []term) *constant {
	switch {
	case len(side) != 1:
		return nil
	case side[0].word == "(":
		return loneConstant(side[0].inner)
	}
	return side[0].constant
}
