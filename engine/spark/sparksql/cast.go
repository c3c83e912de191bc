package sparksql

import (
	"fmt"
	"slices"

	casting "decant/engine/cast"
	"decant/engine/cells"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// cast is package cast in SQL. Numbers are rewritten as text, since Spark's own cast would round them.
func (s *spark) cast(node *rel.Cast) *sqlgen.Relation {
	if node.Language != "" {
		return s.refused(node, "it names months in English only, and not in the language %s", node.Language)
	}
	if node.Format == rel.ExcelSerial {
		return s.refused(node, "it has no format %s", node.Format)
	}
	in := s.Input(node, node.Input)
	out := new(*in)
	out.Columns = slices.Clone(in.Columns)
	if node.OnError != rel.Fail {
		s.markUncounted()
	}
	for _, at := range node.Converted {
		from := in.Columns[at]
		if node.To == rel.Text && node.Format == "" {
			out.Columns[at] = &sqlgen.Column{Cell: from.Cell, Quoted: named("true")}
			continue
		}
		c := caster{spark: s, Conversion: node.Conversion, from: node.Input.Schema()[at], rows: out}
		if c.from.Type.Amounts {
			return s.refused(node, "column %q holds amounts, such as $1,200.00 or 12%%, which a cast does not read there", c.from.Name)
		}
		if node.To == rel.Duration {
			return s.refused(node, noDurations)
		}
		c.text = s.bind(out, "nullif("+s.trimmed(from.Cell())+", '')")
		column := &sqlgen.Column{}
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
		column.Cell = named(cell)
		out.Columns[at] = column
	}
	return out
}

// caster converts one column. Its SQL gives null for a cell that does not convert.
type caster struct {
	*spark
	rel.Conversion
	from rel.Column
	rows *sqlgen.Relation
	text string // the trimmed cell
}

// complain returns SQL that stops the run, with a reason that names the cell and its column first.
func (c caster) complain(complaint fault) string {
	complaint.reason = fmt.Sprintf(" in column %q %s", c.from.Name, complaint.reason)
	return c.raise("", c.text, complaint)
}

// convert returns the new cell, and the complaint about a cell that does not convert. It sets to.Quoted.
func (c caster) convert(from, to *sqlgen.Column) (cell string, complaint fault) {
	notDate := fault{reason: "is not a date in a known spelling", hint: "a format, such as %Y%m%d or epoch_seconds, reads others"}
	zone := c.Text(c.Zone.String())
	digits := casting.EpochDigits(c.Format)
	if c.To == rel.Text {
		to.Quoted = named("true")
	}
	formatTime := func(value string) string { return text(sqlgen.Cast(value, c.TypeName(rel.Of(c.To)), false)) }
	switch {
	case c.To.IsTime() && digits > 0:
		micros := fmt.Sprintf("try_cast(try_cast(%s AS DECIMAL(28,12)) * 1e%dBD AS BIGINT)", c.number(c.text), digits)
		wall := c.fill("if(abs(@1) < 1e18, from_utc_timestamp(timestamp_micros(@1), @2), NULL)", micros, zone)
		return formatTime(c.fill("if(year(@1) BETWEEN 1 AND 9999, @1, NULL)", wall)),
			fault{reason: "is no moment of the years 1 to 9999 in this unit"}
	case c.To.IsTime() && c.Format != "":
		return formatTime(c.readTime(c.text, c.Format)), fault{reason: "is not a date in format " + c.Format}
	case c.To.IsTime():
		return formatTime(c.anyDate()), notDate
	case digits > 0:
		c.Mark = '.'
		count := c.bind(c.rows, fmt.Sprintf("concat(unix_micros(to_utc_timestamp(%s, %s)), 'e-%d')", c.anyDate(), zone, digits))
		cell, complaint = c.formatNumber(c.number(count))
		complaint.reason = "is not a date, or as a count " + complaint.reason
		return cell, complaint
	case c.Format != "":
		return c.writeTime(c.anyDate(), c.Format), notDate
	case c.To == rel.Boolean:
		words := func(value bool, number string) string {
			return fmt.Sprintf(" WHEN lower(%s) IN (%s) OR @1 = '%s' THEN '%t'", c.text, c.texts(casting.BooleanWords(value)), number, value)
		}
		return c.fill("CASE"+words(true, "1")+words(false, "0")+" END", c.number(c.text)), fault{reason: "is not true or false"}
	case c.To == rel.JSON:
		kept := "false"
		if c.from.Type.Kind == rel.JSON {
			kept = quotedOf(from) + " IS TRUE"
		}
		to.Quoted = named("(" + kept + " OR startswith(" + c.text + `, '"'))`)
		cell = "CASE WHEN " + kept + " THEN " + from.Cell() + " WHEN " + c.jsonValid(c.text) + " THEN " + c.jsonCell(c.text) + " END"
		return cell, fault{reason: "is not JSON"}
	case c.from.Type.Kind == rel.Boolean:
		return c.formatNumber(c.number(c.bind(c.rows, c.fill("CASE lower(@1) WHEN 'true' THEN '1' WHEN 'false' THEN '0' ELSE @1 END", c.text))))
	}
	number := c.number(c.text)
	if t := c.from.Type; c.Mark == 0 && (!t.Kind.IsNumber() || t.Spelling == rel.PointOrComma) { // a point is only presumed
		doubt := c.complain(fault{reason: casting.ErrAmbiguous.Error(), hint: casting.MarkHint})
		*c.rows = *c.where(c.rows, "if("+number+" IS NULL AND "+c.plainNumber(c.text, rel.DecimalComma)+" IS NOT NULL, "+doubt+", true)")
	}
	return c.formatNumber(number)
}

// anyDate reads a date in any known spelling. One that could be two dates stops the run, whatever on_error says.
func (c caster) anyDate() string {
	ambiguous := c.complain(fault{reason: casting.ErrAmbiguous.Error(), hint: casting.OrderHint})
	read := func(order rel.Spelling) string {
		t := rel.Type{Kind: rel.Timestamp, Spelling: order}
		return c.bind(c.rows, c.withFastPath(c.text, t, unchanged, func(text string) string { return c.datetime(text, t) }))
	}
	const shortYear = `(?:\d\d?/\d\d?/|\d\d?-\d\d?-|\d\d?([-/. ])` + monthName + `\1)\d\d(?:,?[ T]\d\d?:\d.*)?`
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
		return "CASE WHEN NOT " + plain + " RLIKE '[eE]' THEN " + plain + " WHEN " + plain +
			` RLIKE r'[eE][-+]?0*\d{1,4}\z' THEN ` + c.fill(moved, c.fill(pieces, plain)) + " END"
	})
	return c.bind(c.rows, `regexp_replace(regexp_replace(regexp_replace(regexp_replace(`+full+
		`, r'\A(-?)\.', r'$1\0.'), r'\A(-?)0+(?=\d)', '$1'), r'(\.\d*[1-9])0+\z|\.0*\z', '$1'), r'\A-0\z', '0')`)
}

// formatNumber writes a number, given the name of its shortest spelling.
func (c caster) formatNumber(number string) (cell string, complaint fault) {
	needsRounding := func(reason string) fault {
		return fault{reason: reason + ", and cast does not round", hint: "round() it in a derive step first"}
	}
	exact := func(scale int) string {
		fits := c.matches(number, fmt.Sprintf(`-?\d{1,%d}(?:\.\d{0,%d})?`, rel.WideDigits-scale, scale))
		return "if(" + fits + ", " + text(sqlgen.Cast(number, c.TypeName(rel.Exact(scale)), false)) + ", NULL)"
	}
	switch {
	case c.To == rel.Float:
		return c.float(number), fault{reason: "is not a number that a float holds", hint: keepDigitsHint}
	case c.To == rel.Integer:
		return exact(0), needsRounding("is not a whole number of at most 38 digits")
	case c.To == rel.Decimal && c.Scale != rel.ShortestScale:
		return exact(c.Scale), needsRounding(fmt.Sprintf("is not a number with at most %d decimals", c.Scale))
	}
	cell = fmt.Sprintf("if(length(translate(%[1]s, '-.', '')) <= %d, %[1]s, NULL)", number, rel.WideDigits)
	return cell, fault{reason: "is not a number of at most 38 digits"}
}

const keepDigitsHint = "cast it to decimal or text"

// float converts a number only if the nearest float is written with the same digits.
func (c caster) float(number string) string {
	digitsOf := func(text string) string {
		return `trim(BOTH '0' FROM regexp_replace(` + text + `, r'E.*|\D', ''))`
	}
	value := c.bind(c.rows, "double("+number+")")
	digits := c.bind(c.rows, digitsOf(number))
	// Up to 15 digits always survive. With 16 or 17, Java may write other digits than Go, so a mismatch stops the run.
	return fmt.Sprintf("CASE WHEN %[2]s = '' OR length(%[2]s) <= 15 AND abs(%[1]s) BETWEEN 1e-307 AND 1e308 OR %[2]s = %[3]s THEN %[4]s "+
		"WHEN length(%[2]s) <= 17 AND abs(%[1]s) BETWEEN 1e-323 AND 1.7e308 THEN %[5]s END", value, digits, digitsOf(text(value)),
		c.FormatValue(value, rel.Of(rel.Float)), c.complain(fault{reason: "may have more digits than a float holds", hint: keepDigitsHint}))
}
