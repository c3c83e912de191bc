package sqlgen

import (
	"fmt"
	"strings"

	"decant/engine/cells"
	"decant/engine/rel"
)

// This file is package cells in SQL: the same spellings, read to the same values.

// trimmed returns a cell without its blanks. Most have none, and looking for each kind is slow.
func (s *spark) trimmed(cell string) string {
	return s.fill(`if(@1 RLIKE r'\A[!-~](?s:.*)(?<=[!-~])\z', @1, regexp_replace(@1, r'(?U)\A\s+|\s+\z', ''))`, cell)
}

func (s *spark) matches(value, pattern string) string {
	return "(" + value + " RLIKE " + s.Text(`\A(?:`+pattern+`)\z`) + ")"
}

// parse reads a cell by its column's type. A cell that is no value of it stops the run.
func (s *spark) parse(cell string, column rel.Column) string {
	what := "a " + column.Type.Kind.String()
	if column.Type.Kind.IsNumber() {
		what = "a number that fits the column's type, " + column.Type.String()
	}
	complaint := fmt.Sprintf(" in column %q is not %s; %s", column.Name, what, cells.InvalidHint)
	return s.quickly(cell, column.Type, func(value string) string { return value }, func(text string) string {
		return "CASE WHEN " + text + " <> '' THEN coalesce(" + s.read(text, column.Type) + ", " + s.raise("", text, complaint) + ") END"
	})
}

// quickly gives usual's SQL for a cell that is spelt as Spark's own cast reads it, which nearly
// all are, and otherwise's for the trimmed text of any other.
func (s *spark) quickly(cell string, t rel.Type, usual, otherwise func(string) string) string {
	pattern := ""
	switch {
	case t.Kind.IsNumber() && t.Spelling != rel.DecimalComma && t.Spelling != rel.PointOrComma:
		whole, fraction := digitsOf(t)
		pattern = fmt.Sprintf(`-?(?:0|[1-9]\d{0,%d})`, max(whole-1, 0))
		if fraction > 0 {
			pattern += fmt.Sprintf(`(?:\.\d{1,%d})?`, fraction)
		}
	case t.Kind.IsTime():
		pattern = `[1-9]\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])`
		if t.Kind == rel.Timestamp {
			pattern += `(?:[ T](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6})?)?`
		}
	default:
		return s.let(s.trimmed(cell), otherwise)
	}
	return s.let(cell, func(cell string) string {
		return "if(" + s.matches(cell, pattern) + ", " + usual(cast(cell, s.TypeName(t), false)) + ", " + s.let(s.trimmed(cell), otherwise) + ")"
	})
}

// digitsOf returns how many digits a type holds before and after the point.
func digitsOf(t rel.Type) (whole, fraction int) {
	switch {
	case t.Kind == rel.Float:
		return rel.WideDigits, rel.WideDigits
	case t.Wide:
		return rel.WideDigits - t.Scale, t.Scale
	}
	return rel.NarrowDigits - t.Scale, t.Scale
}

// read returns the value of trimmed text, or null if it is none of the type.
func (s *spark) read(text string, t rel.Type) string {
	switch {
	case t.Kind.IsTime():
		const finer = `r':\d\d?\.\d{6}0{0,2}[1-9]'` // than a timestamp holds
		return "if(" + text + " RLIKE " + finer + ", NULL, " + s.moment(text, t) + ")"
	case t.Kind == rel.Boolean:
		return "CASE lower(" + text + ") WHEN 'true' THEN true WHEN 'false' THEN false END"
	case t.Kind == rel.Float:
		return s.fill("if(abs(@1) < double('inf'), @1, NULL)", cast(s.plainNumber(text, t.Spelling), "DOUBLE", true))
	}
	whole, fraction := digitsOf(t)
	fits := fmt.Sprintf(`-?0*\d{0,%d}(?:\.\d{0,%d})?`, whole, fraction)
	return s.let(s.plainNumber(text, t.Spelling), func(plain string) string {
		return "if(" + s.matches(plain, fits) + ", " + cast(plain, s.TypeName(t), false) + ", NULL)"
	})
}

const groupMarks = ",. '\u00a0\u202f’"

// plainNumber returns trimmed text as a number with a point and no groups, or null.
func (s *spark) plainNumber(text string, spelling rel.Spelling) string {
	if spelling == rel.PointOrComma { // a cell that is another number with each mark is none
		return s.fill("if(@1 <> @2, NULL, coalesce(@1, @2))", s.plainNumber(text, rel.Plain), s.plainNumber(text, rel.DecimalComma))
	}
	mark := string(cells.DecimalMark(spelling))
	groups := strings.Replace(groupMarks, mark, "", 1)
	pattern := `[-+]?(?:(?:\d+|[1-9]\d{0,2}([` + groups + `])\d{3}(?:\1\d{3})*+)(?:[` + mark + `]\d+)?|[` + mark + `]\d+)(?:[eE][-+]?\d+)?`
	return "if(" + s.matches(text, pattern) + ", translate(trim(LEADING '+' FROM " + text + "), " + s.Text(mark+groups) + ", '.'), NULL)"
}

// padded matches a number that is spelt like a code.
const padded = `[-+]?0\d.*|\+\d{8,}`

// mayHaveType matches the text that a Guesser might take for something other than a word.
const mayHaveType = `(?s:[-+.,]*\d.*|\w{3,9} \d.*)|(?i:true|false)`

// fits returns a condition like cells.AllFit. It may be false for a cell that does fit, which only costs a second plan.
func (s *spark) fits(column *Column, t rel.Type, pinned bool) string {
	if !t.Trusted() {
		return "false"
	}
	if t.Kind == rel.JSON {
		return "true"
	}
	fits := s.quickly(column.Cell(), t, func(string) string { return "true" }, func(text string) string {
		holds := "false"
		switch {
		case t.Kind == rel.Text:
			holds = "NOT " + s.matches(text, mayHaveType)
		case t.Kind != rel.Unknown:
			holds = s.read(text, t) + " IS NOT NULL"
		}
		if t.Kind.IsNumber() && !pinned {
			holds += " AND NOT " + s.matches(text, padded)
		}
		return "(coalesce(" + text + ", '') = '' OR " + holds + ")"
	})
	switch {
	case column.Quoted == nil || pinned || t.Kind.IsTime():
		return fits
	case t.Kind == rel.Text:
		return "(" + fits + " AND " + column.Quoted() + " IS NOT FALSE)"
	}
	return "(" + fits + " AND " + column.Quoted() + " IS NOT TRUE)"
}

// typed checks the guessed types that the outcome depends on.
func (s *spark) typed(node *rel.Typed) *Relation {
	in := s.input(node, node.Input)
	out, before := new(*in), node.Input.Schema()
	out.Columns = make([]*Column, len(in.Columns))
	var checks []string
	for i, column := range in.Columns {
		t := node.Columns[i].Type
		out.Columns[i] = column
		if t != before[i].Type {
			out.Columns[i] = &Column{Cell: column.Cell, Quoted: column.Quoted}
		}
		if node.Guessed[i] && s.uses[node][i].Typed() {
			checks = append(checks, s.fits(column, t, node.Pinned[i]))
		}
	}
	return s.checked(out, checks)
}

// checked returns in, whose run ends as a wrong guess unless every condition holds for every row.
func (s *spark) checked(in *Relation, conditions []string) *Relation {
	if len(conditions) > 0 {
		in = s.where(in, "if("+strings.Join(conditions, " AND ")+", true, raise_error('"+WrongGuess+"'))")
	}
	return in
}

// Convert implements Dialect.
func (s *spark) Convert(convert rel.Convert, arg string) string {
	from, to := convert.Arg.Type().Kind, convert.T
	converted := func(value string) string { return cast(value, s.TypeName(to), convert.OrNull) }
	switch {
	case from == rel.Other, from != rel.Unknown && !from.IsText() && !to.Kind.IsText() && from.IsTime() != to.Kind.IsTime():
		return s.refuse("it does not cast %s to %s", from, to.Kind)
	case to.Kind.IsText() && !from.IsText() && from != rel.Unknown:
		return s.Spell(arg, rel.Type{Kind: from, Spelling: rel.FixedScale})
	case to.Kind == rel.Integer && !to.Wide && from != rel.Integer && from != rel.Unknown: // Spark would cut the fraction off
		return converted(cast(arg, s.TypeName(rel.Exact(0)), convert.OrNull))
	case to.Kind == rel.Boolean && from.IsText():
		return converted(s.fill("if(@1 = trim(@1), @1, concat('`', @1, '`'))", arg))
	case to.Kind.IsTime() && from.IsText():
		// Spark's cast takes 2025 for a date, and the two engines accept different rare forms.
		return s.let(arg, func(text string) string {
			const usual = `\s*\d{4}([-/])\d\d?\1\d\d?(?:[ T](?:[01]?\d|2[0-3]):\d\d(?::[0-5]\d(?:\.\d+)?)?)?\s*`
			const rare = `(?is)\s*-?(?:\d+[-/\\ ]\d\d?[-/\\ ]\d\d?(?!\d)|inf|epoch).*`
			otherwise := s.raise("", text, " is not a "+to.Kind.String())
			if convert.OrNull {
				otherwise = "NULL"
			}
			return "CASE WHEN " + s.matches(text, usual) + " THEN " + converted("replace("+text+", '/', '-')") +
				" WHEN " + s.matches(text, rare) + " THEN " + s.raise("a formula on a cluster does not cast ", text, "; use a cast step") +
				" WHEN " + text + " IS NOT NULL THEN " + otherwise + " END"
		})
	}
	return converted(arg)
}
