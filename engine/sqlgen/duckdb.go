package sqlgen

import (
	"fmt"
	"strings"
	"time"

	"decant/engine/rel"
)

// DuckDB is the dialect of the local engine, and the one that formulas are written in.
type DuckDB struct {
	Standard
	Zone *time.Location // the recipe's; nil is UTC
}

// Text implements Dialect.
func (d DuckDB) Text(text string) string {
	quoted := d.Standard.Text(text)
	if strings.Contains(text, "\x00") { // it would end the query's C string
		return "(" + strings.ReplaceAll(quoted, "\x00", "' || chr(0) || '") + ")"
	}
	return quoted
}

// Identifier quotes a name.
func (DuckDB) Identifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// FreeParameter returns the name of a DuckDB parameter that stands nowhere in some SQL, and so is the start of none there.
func FreeParameter(sql string) string {
	name := "$q"
	for strings.Contains(sql, name) {
		name += "q"
	}
	return name
}

// TypeName implements Dialect.
func (d DuckDB) TypeName(t rel.Type) string {
	if t.Kind == rel.Integer && t.Wide {
		return "HUGEINT"
	}
	return d.Standard.TypeName(t)
}

// Call implements Dialect.
func (d DuckDB) Call(call rel.Call, args []string) (string, error) {
	if sql, ok := Operator(call.Name, args); ok {
		return sql, nil
	}
	if sql, ok := InUTC(call, args, d.Zone, d); ok {
		return sql, nil
	}
	switch call.Name {
	case rel.ToClock, rel.ToInstant, rel.AtOffsetOf, rel.Later, rel.Earlier, rel.SpellInstant:
		return d.onInstants(call.Name, args), nil
	case rel.SmallInteger:
		return "CAST(" + args[0] + " AS INTEGER)", nil
	case rel.Interval:
		return "CAST(" + args[0] + " AS INTERVAL)", nil
	case rel.TimeOfDay:
		return durationOf(microseconds("CAST(" + args[0] + " AS TIME)")), nil
	case rel.Elapsed:
		return durationOf(microseconds(args[0])), nil
	case "initcap":
		return "array_to_string(list_transform(regexp_extract_all(" + args[0] + ", " + d.Text(WordOrSign) +
			"), lambda w: upper(left(w, 1)) || lower(substr(w, 2))), '')", nil
	case "format_number":
		return args[0], nil
	case "try":
		return "TRY(" + args[0] + ")", nil
	case "array_slice":
		return "(" + args[0] + ")[" + strings.Join(args[1:], ":") + "]", nil
	}
	return d.Identifier(call.Name) + "(" + strings.Join(args, ", ") + ")", nil
}

func (d DuckDB) onInstants(name string, args []string) string {
	zone := d.Text(d.Zone.String())
	if len(args) > 1 && (name == rel.ToClock || name == rel.ToInstant) {
		zone = args[1]
	}
	toClock := func(instant string) string { return "timezone(" + zone + ", timezone('UTC', " + instant + "))" }
	toInstant := func(clock string) string { return "timezone('UTC', timezone(" + zone + ", " + clock + "))" }
	switch name {
	case rel.ToClock:
		return toClock(args[0])
	case rel.ToInstant:
		return toInstant(args[0])
	case rel.AtOffsetOf:
		return "(" + args[0] + " + (" + args[1] + " - " + toClock(args[1]) + "))"
	case rel.SpellInstant:
		return "decant_spell_instant(" + args[0] + ", " + zone + ")"
	}
	span := args[1]
	if name == rel.Earlier {
		span = "- " + span
	}
	return d.Let("move", []string{args[0], span}, func(move []string) string {
		start, span := move[0], move[1]
		days := "date_trunc('day', " + span + ")"
		return fmt.Sprintf("CASE WHEN %s = INTERVAL 0 DAY THEN %s ELSE %s END + (%s - %[1]s)", days, start, toInstant(toClock(start)+" + "+days), span)
	})
}

// Let implements Dialect. A lambda names the values, so that they are still worked out only for the rows that reach it.
func (DuckDB) Let(name string, values []string, body func(variables []string) string) string {
	fields, variables := make([]string, len(values)), make([]string, len(values))
	for i, value := range values {
		fields[i], variables[i] = fmt.Sprintf("'f%d': %s", i, value), fmt.Sprintf("%s['f%d']", name, i)
	}
	return "list_transform([{" + strings.Join(fields, ", ") + "}], lambda " + name + ": " + body(variables) + ")[1]"
}

// Convert implements Dialect.
func (d DuckDB) Convert(convert rel.Convert, arg string) string {
	return Cast(arg, d.TypeName(convert.T), convert.OrNull)
}

// FormatValue implements Dialect.
func (d DuckDB) FormatValue(value string, t rel.Type) string {
	switch {
	case t.Kind == rel.Text:
		return value
	case t.Kind.IsExact() && t.Spelling != rel.FixedScale:
		return "decant_spell(CAST(" + value + " AS " + d.TypeName(rel.Exact(t.Scale)) + "))"
	case t.Spelling.TwoParts():
		return "regexp_replace(CAST(" + value + ` AS VARCHAR), '(:\d\d):00$', '\1')`
	case t.Kind == rel.Float: // adding zero turns -0 into 0; only a whole number ends in ".0"
		return "replace(replace(CAST(" + value + " + CAST(0 AS DOUBLE) AS VARCHAR) || ';', '.0;', ''), ';', '')"
	}
	return "CAST(" + value + " AS VARCHAR)"
}

// DuckDB would carry hours into days, so durations are worked on as microseconds.

func microseconds(duration string) string { return "epoch_us(" + duration + ")" }

func durationOf(microseconds string) string {
	return "to_microseconds(CAST(" + microseconds + " AS BIGINT))"
}
