package sparksql

import (
	"fmt"
	"slices"
	"time"

	"decant/engine/cells"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// mayCompose matches every character that NFC may change, or join to the one before it. Spark has no function for that form.
const mayCompose = `[\p{M}\x{374}\x{37E}\x{387}\x{958}-\x{95F}\x{9DC}-\x{9DF}\x{A33}-\x{A5E}\x{B5C}\x{B5D}\x{F43}-\x{F69}` +
	`\x{1160}-\x{11FF}\x{1F71}-\x{1FFD}\x{2000}\x{2001}\x{2126}\x{212A}\x{212B}\x{2329}\x{232A}\x{2ADC}\x{F900}-\x{FB4E}` +
	`\x{10000}-\x{1D1C0}\x{2F800}-\x{2FA1F}]`

// keyed is cells.Keyer for cells in a plain spelling. Any other stops the run.
func (s *spark) keyed(node *rel.Keyed) *sqlgen.Relation {
	in := s.Input(node, node.Input)
	c, out := s.Over(in, "")
	out.Columns = slices.Clone(in.Columns)
	for _, key := range node.Keys {
		column := in.Columns[key.Column]
		if node.Rule == rel.Matching || !cells.GroupsAsRead(key.As) {
			sql := s.let(text(column.Cell()), func(cell string) string { return s.key(cell, in.Names[key.Column], key.As, node.Rule) })
			column = &sqlgen.Column{Cell: named(s.Add(c, sql))}
		}
		out.Columns = append(out.Columns, column)
	}
	for i, key := range node.Keys {
		if node.Twins == rel.StopAtTwins && key.MayHaveTwins() {
			name, cell := in.Names[key.Column], text(in.Columns[key.Column].Cell())
			least := s.bind(out, "min("+cell+") OVER (PARTITION BY "+out.Columns[node.ColumnOf(i)].Cell()+")")
			twins := s.stop("'the other side has both '", quoted(least), "' and '", quoted(cell), s.faultText(fault{
				reason: fmt.Sprintf(" in column %q, which may be one number or two versions", name), hint: cells.TwinsHint(name),
			}))
			out = s.where(out, "if("+least+" <> "+cell+", "+twins+", true)")
		}
	}
	return out
}

func (s *spark) key(cell, name string, t rel.Type, rule rel.KeyRule) string {
	plain, isText := "", "true"
	switch {
	case t.Kind.IsNumber() && t.Spelling != rel.Unclear:
		plain, isText = s.plainNumberKey(cell, t, rule), s.matches(cell, `\P{Nd}*|0\d+`)
	case t.Kind == rel.Duration && t.Spelling != rel.Unclear:
		isText = s.matches(cell, `\P{Nd}*`)
		if t.Spelling != rel.MinutesFirst {
			plain = "WHEN " + s.matches(cell, `\d\d(?::[0-5]\d){1,2}`) + " THEN regexp_replace(" + cell + `, r'(:\d\d):00\z', '$1') `
		}
	case t.Kind.IsTime():
		plain, isText = s.plainTimeKey(cell, t), s.matches(cell, `\P{Nd}*`)
		if t.Spelling == rel.Unclear {
			isText = s.matches(cell, `\P{Nd}*|\d\d?[-/]\d\d?[-/]\d{4}`)
		}
	}
	if rule == rel.Matching {
		isText += " AND NOT (" + cell + " RLIKE " + s.Text(mayCompose) + ")"
	}
	refusal := s.raise("cannot run on a cluster: the key ", cell, fault{
		reason: fmt.Sprintf(" in column %q is not in a plain spelling", name), hint: "cast or clean the column first, or run without --engine",
	})
	return "CASE " + plain + "WHEN " + cell + " IS NULL OR " + isText + " THEN " + cell + " ELSE " + refusal + " END"
}

// plainNumberKey returns the branch of a CASE that gives the key of a plain number which the type holds.
func (s *spark) plainNumberKey(cell string, t rel.Type, rule rel.KeyRule) string {
	whole, fraction := digitsOf(t)
	pattern, key := fmt.Sprintf(`(?!-[0.]*\z)-?(?:0|[1-9]\d{0,%d})`, max(whole-1, 0)), cell
	if fraction > 0 && cells.DecimalMark(t.Spelling) == '.' {
		pattern += fmt.Sprintf(`(?:\.\d{1,%d})?`, fraction)
		if rule == rel.Matching {
			key = withoutFractionZeros(cell)
		}
	}
	return "WHEN " + s.matches(cell, pattern) + " THEN " + key + " "
}

// plainTimeKey returns the branches of a CASE that give the key of a time in the form of ISO 8601.
func (s *spark) plainTimeKey(cell string, t rel.Type) string {
	const date = `[1-9]\d{3}-\d\d-\d\d`
	branches := "WHEN " + s.matches(cell, date) + " THEN " + cell + " "
	if t.Kind != rel.Timestamp {
		return branches
	}
	pattern := date + `[ T](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6})?`
	if s.Zone == time.UTC {
		pattern += "Z?"
	}
	exists := sqlgen.Cast("left("+cell+", 10)", "DATE", true) + " IS NOT NULL"
	key := "regexp_replace(" + withoutFractionZeros("translate("+cell+", 'TZ', ' ')") + `, r' 00:00:00\z', '')`
	return branches + "WHEN " + s.matches(cell, pattern) + " AND " + exists + " THEN " + key + " "
}

func withoutFractionZeros(text string) string {
	return "if(contains(" + text + ", '.'), " + withoutZeros(text) + ", " + text + ")"
}
