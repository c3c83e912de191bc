package sqlgen

import (
	"fmt"
	"slices"

	casting "decant/engine/cast"
	"decant/engine/cells"
	"decant/engine/rel"
)

// cast is package cast in SQL. Numbers are respelt as text, since a cast of Spark's would round them.
func (s *spark) cast(node *rel.Cast) *Relation {
	in := s.input(node, node.Input)
	out := new(*in)
	out.Columns = slices.Clone(in.Columns)
	if node.OnError != rel.Fail {
		s.loses()
	}
	for _, at := range node.Converted {
		from := in.Columns[at]
		if node.To == rel.Text && node.Format == "" {
			out.Columns[at] = &Column{Cell: from.Cell, Quoted: named("true")}
			continue
		}
		c := caster{spark: s, Conversion: node.Conversion, from: node.Input.Schema()[at], rows: out}
		c.text = s.bind(out, "nullif("+s.trimmed(from.Cell())+", '')")
		column := &Column{}
		converted, complaint := c.convert(from, column)
		cell := s.bind(out, converted)
		failed := cell + " IS NULL AND " + c.text + " IS NOT NULL"
		if node.To == rel.JSON {
			failed += " AND " + c.text + " <> 'null'"
		}
		switch node.OnError {
		case rel.Fail:
			out = s.where(out, "if("+failed+", "+c.complain(complaint)+", true)")
		case rel.Reject:
			out = s.where(out, "NOT ("+failed+")")
		case rel.Blank:
		}
		column.Cell, out.Columns[at] = named(cell), column
	}
	return out
}

// caster converts one column. Its SQL gives null for a cell that does not convert.
type caster struct {
	*spark
	rel.Conversion
	from rel.Column
	rows *Relation
	text string // the trimmed cell
}

func (c caster) complain(complaint string) string {
	return c.raise("", c.text, fmt.Sprintf(" in column %q %s", c.from.Name, complaint))
}

// epochDigits holds the number of digits that lie between each epoch's unit and a microsecond.
var epochDigits = map[string]int{rel.EpochSeconds: 6, rel.EpochMilliseconds: 3}

// convert returns the new cell and what is wrong where there is none, and sets the form of to.
func (c caster) convert(from, to *Column) (cell, complaint string) {
	const notDate = "is not a date in a known spelling; a format, such as %Y%m%d or epoch_seconds, reads others"
	zone, digits := c.Text(c.Zone.String()), epochDigits[c.Format]
	if c.To == rel.Text {
		to.Quoted = named("true")
	}
	spellTime := func(value string) string { return text(cast(value, c.TypeName(rel.Of(c.To)), false)) }
	switch {
	case c.To.IsTime() && digits > 0:
		micros := fmt.Sprintf("try_cast(try_cast(%s AS DECIMAL(28,12)) * 1e%dBD AS BIGINT)", c.number(c.text), digits)
		wall := c.fill("if(abs(@1) < 1e18, from_utc_timestamp(timestamp_micros(@1), @2), NULL)", micros, zone)
		return spellTime(c.fill("if(year(@1) BETWEEN 1 AND 9999, @1, NULL)", wall)), "is no moment of the years 1 to 9999 in this unit"
	case c.To.IsTime() && c.Format != "":
		return spellTime(c.readTime(c.text, c.Format)), "is not a date in format " + c.Format
	case c.To.IsTime():
		return spellTime(c.known()), notDate
	case digits > 0:
		c.Mark = '.'
		count := c.bind(c.rows, fmt.Sprintf("concat(unix_micros(to_utc_timestamp(%s, %s)), 'e-%d')", c.known(), zone, digits))
		cell, complaint = c.spell(c.number(count))
		return cell, "is not a date, or as a count " + complaint
	case c.Format != "":
		return c.writeTime(c.known(), c.Format), notDate
	case c.To == rel.Boolean:
		words := func(value bool, number string) string {
			return fmt.Sprintf(" WHEN lower(%s) IN (%s) OR @1 = '%s' THEN '%t'", c.text, c.texts(casting.BooleanWords(value)), number, value)
		}
		return c.fill("CASE"+words(true, "1")+words(false, "0")+" END", c.number(c.text)), "is not true or false"
	case c.To == rel.JSON:
		kept := "false"
		if c.from.Type.Kind == rel.JSON {
			kept = quotedOf(from) + " IS TRUE"
		}
		to.Quoted = named("(" + kept + " OR startswith(" + c.text + `, '"'))`)
		return "CASE WHEN " + kept + " THEN " + from.Cell() + " WHEN " + c.jsonValid(c.text) + " THEN " + c.jsonCell(c.text) + " END", "is not JSON"
	case c.from.Type.Kind == rel.Boolean:
		return c.spell(c.number(c.bind(c.rows, c.fill("CASE lower(@1) WHEN 'true' THEN '1' WHEN 'false' THEN '0' ELSE @1 END", c.text))))
	}
	number := c.number(c.text)
	if t := c.from.Type; c.Mark == 0 && (!t.Kind.IsNumber() || t.Spelling == rel.PointOrComma) { // a point is only presumed
		doubt := c.complain(casting.ErrAmbiguous.Error() + `; say which the decimal mark is, with decimal: "," or decimal: "."`)
		*c.rows = *c.where(c.rows, "if("+number+" IS NULL AND "+c.plainNumber(c.text, rel.DecimalComma)+" IS NOT NULL, "+doubt+", true)")
	}
	return c.spell(number)
}

// known reads a date in any known spelling. One that could be two dates stops the run, whatever on_error says.
func (c caster) known() string {
	ambiguous := c.complain(casting.ErrAmbiguous.Error() + "; give a format that tells the order of day, month and year, such as %d/%m/%Y")
	read := func(order rel.Spelling) string {
		t := rel.Type{Kind: rel.Timestamp, Spelling: order}
		return c.bind(c.rows, c.quickly(c.text, t, func(value string) string { return value }, func(text string) string { return c.moment(text, t) }))
	}
	const shortYear = `(?:\d\d?/\d\d?/|\d\d?([-/. ])` + monthName + `\1)\d\d(?:,?[ T]\d\d?:\d.*)?`
	short := "CASE WHEN " + c.matches(c.text, shortYear) + " THEN " + ambiguous
	if order := c.from.Type.Spelling; order == rel.DayFirst || order == rel.MonthFirst {
		return short + " ELSE " + read(order) + " END"
	}
	dayFirst, monthFirst := read(rel.DayFirst), read(rel.MonthFirst)
	return short + " WHEN " + dayFirst + " <> " + monthFirst + " THEN " + ambiguous + " ELSE coalesce(" + dayFirst + ", " + monthFirst + ") END"
}

// number returns the name of a number's shortest spelling with no exponent, given the name of its text.
func (c caster) number(text string) string {
	spelling := c.from.Type.Spelling
	if c.Mark != 0 && c.Mark != cells.DecimalMark(spelling) {
		spelling = map[byte]rel.Spelling{',': rel.DecimalComma, '.': rel.Plain}[c.Mark]
	}
	// The pieces are the sign, the digits before and after the point, and the exponent.
	const pieces = `split(regexp_replace(@1, r'\A(-?)(\d*)\.?(\d*)[eE]', '$1;$2;$3;'), ';')`
	const moved = "concat(@1[0], overlay(concat(repeat('0', -int(@1[3])), @1[1], @1[2], repeat('0', int(@1[3])))" +
		" PLACING '.' FROM length(@1[1]) + greatest(int(@1[3]), 0) + 1 FOR 0))"
	full := c.let(c.plainNumber(text, spelling), func(plain string) string {
		return "CASE WHEN NOT " + plain + " RLIKE '[eE]' THEN " + plain + " WHEN " + plain + ` RLIKE r'[eE][-+]?0*\d{1,4}\z' THEN ` + c.fill(moved, c.fill(pieces, plain)) + " END"
	})
	return c.bind(c.rows, `regexp_replace(regexp_replace(regexp_replace(regexp_replace(`+full+
		`, r'\A(-?)\.', r'$1\0.'), r'\A(-?)0+(?=\d)', '$1'), r'(\.\d*[1-9])0+\z|\.0*\z', '$1'), r'\A-0\z', '0')`)
}

// spell writes a number, given the name of its shortest spelling.
func (c caster) spell(number string) (cell, complaint string) {
	const noRounding = ", and cast does not round; round() it in a derive step first"
	exact := func(scale int) string {
		fits := c.matches(number, fmt.Sprintf(`-?\d{1,%d}(?:\.\d{0,%d})?`, rel.WideDigits-scale, scale))
		return "if(" + fits + ", " + text(cast(number, c.TypeName(rel.Exact(scale)), false)) + ", NULL)"
	}
	switch {
	case c.To == rel.Float:
		return c.float(number), "is not a number that a float holds; cast it to decimal or text"
	case c.To == rel.Integer:
		return exact(0), "is not a whole number of at most 38 digits" + noRounding
	case c.To == rel.Decimal && c.Scale != rel.ShortestScale:
		return exact(c.Scale), fmt.Sprintf("is not a number with at most %d decimals", c.Scale) + noRounding
	}
	return fmt.Sprintf("if(length(translate(%[1]s, '-.', '')) <= %d, %[1]s, NULL)", number, rel.WideDigits), "is not a number of at most 38 digits"
}

// float takes a number if the nearest float gives its digits back.
func (c caster) float(number string) string {
	digitsOf := func(text string) string {
		return `trim(BOTH '0' FROM regexp_replace(` + text + `, r'E.*|\D', ''))`
	}
	value, digits := c.bind(c.rows, "double("+number+")"), c.bind(c.rows, digitsOf(number))
	// Up to 15 digits always come back, and Java prints no more than it needs, so only those between cannot be told.
	return fmt.Sprintf("CASE WHEN %[2]s = '' OR length(%[2]s) <= 15 AND abs(%[1]s) BETWEEN 1e-307 AND 1e308 OR %[2]s = %[3]s THEN %[4]s "+
		"WHEN length(%[2]s) <= 17 AND abs(%[1]s) BETWEEN 1e-323 AND 1.7e308 THEN %[5]s END", value, digits, digitsOf(text(value)),
		c.Spell(value, rel.Of(rel.Float)), c.complain("may have more digits than a float holds; cast it to decimal or text"))
}
