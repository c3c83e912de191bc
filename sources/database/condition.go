package database

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
	"decant/internal/lazy"
	"decant/sources/database/driver"
)

// conditions writes the SQL that picks at least the rows which meet a condition. Where the server might
// judge a row otherwise than decant does, it writes a looser test or none, which is empty.
type conditions struct {
	driver.Traits
	columns []driver.Column
	// repertoires holds, by a column's name, the last code point up to which it holds them all.
	repertoires map[string]rune
}

func (w conditions) sql(c engine.Condition) string {
	if c.Test == engine.AllOf || c.Test == engine.AnyOf {
		return w.joined(c)
	}
	column := w.columns[c.Column]
	name := w.Quote(column.Name)
	switch {
	case column.Compares == 0:
		return ""
	case c.Test == engine.IsNull || c.Test == engine.IsNotNull:
		return name + " " + string(c.Test)
	case len(c.Values) == 0:
		return "0 = 1"
	case column.Compares == driver.AsNumber && c.As.IsExact():
		return compare(name, c.Test, c.Values, numberLiteral)
	case column.Compares == driver.AsTime && c.As.IsTime() && !c.AnyZone:
		return compare(name, c.Test, c.Values, timeLiteral)
	case column.Compares == driver.AsTime && c.As == rel.Text && c.Test == engine.OneOf: // cells that are spelt alike are the same time
		return compare(name, c.Test, c.Values, timeLiteral)
	case (column.Compares == driver.AsTime || column.Compares == driver.AsInstant) && c.As.IsTime():
		return inAnyZone(name, c)
	case column.Compares == driver.AsText && c.As == rel.Text:
		return w.text(column, c)
	case column.Compares == driver.AsUUID && c.As == rel.Text && c.Test == engine.OneOf:
		return compare(name, c.Test, c.Values, uuidLiteral)
	}
	return ""
}

func (w conditions) joined(c engine.Condition) string {
	var parts []string
	for _, part := range c.Parts {
		sql := w.sql(part)
		switch {
		case sql == "" && c.Test == engine.AnyOf:
			return ""
		case sql != "" && part.Test == engine.AnyOf:
			parts = append(parts, "("+sql+")")
		case sql != "":
			parts = append(parts, sql)
		}
	}
	return strings.Join(parts, " "+string(c.Test)+" ")
}

// compare sets an operand against values, unless literal gives nothing for one of them.
func compare(operand string, test engine.Test, values []string, literal func(string) string) string {
	list := make([]string, len(values))
	for i, value := range values {
		list[i] = literal(value)
	}
	switch {
	case slices.Contains(list, ""):
		return ""
	case test == engine.OneOf && len(list) == 1:
		return operand + " = " + list[0]
	case test == engine.OneOf || test == engine.NoneOf:
		return operand + " " + string(test) + " (" + strings.Join(list, ", ") + ")"
	}
	return operand + " " + string(test) + " " + list[0]
}

var (
	// These match what every server reads in full.
	exactNumber = lazy.Regexp(`^-?\d{1,35}(\.\d{1,30})?$`)
	exactTime   = lazy.Regexp(`^[1-8]\d{3}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d{1,6})?)?$`)
	uuid        = lazy.Regexp(`^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$`)
)

func numberLiteral(value string) string { return exactNumber().FindString(value) }

func exactTimeOf(value string) (_ time.Time, ok bool) {
	at, err := time.Parse(time.DateTime[:min(len(value), len(time.DateTime))], value)
	return at, err == nil && exactTime().MatchString(value)
}

func timeLiteral(value string) string {
	if _, ok := exactTimeOf(value); !ok {
		return ""
	}
	if len(value) == len(time.DateOnly) {
		return "DATE '" + value + "'"
	}
	return "TIMESTAMP '" + value + "'"
}

func uuidLiteral(value string) string {
	if !uuid().MatchString(value) {
		return ""
	}
	return "'" + value + "'"
}

// textLiteral leaves out text that a server's settings could make mean something else: a backslash may or may not
// escape, and MariaDB can take empty text for null.
func textLiteral(value string) string {
	if value == "" || strings.Contains(value, `\`) || strings.ContainsFunc(value, unicode.IsControl) {
		return ""
	}
	return "'" + strings.ReplaceAll(value, "'", "''") + "'"
}

// inAnyZone widens a test of times by more than the clocks of any two zones differ.
func inAnyZone(name string, c engine.Condition) string {
	const margin = 27 * time.Hour
	bound := func(test engine.Test, value string, by time.Duration) string {
		at, _ := exactTimeOf(value)
		return compare(name, test, []string{at.Add(by).Format(cells.TimestampLayout)}, timeLiteral)
	}
	if slices.ContainsFunc(c.Values, func(value string) bool { return timeLiteral(value) == "" }) {
		return ""
	}
	from, to := bound(engine.AtLeast, slices.Min(c.Values), -margin), bound(engine.AtMost, slices.Max(c.Values), margin)
	switch {
	case c.Test == engine.Greater || c.Test == engine.AtLeast:
		return from
	case c.Test == engine.Less || c.Test == engine.AtMost:
		return to
	case c.Test == engine.OneOf && from != "" && to != "":
		return from + " AND " + to
	}
	return ""
}

// mostListedBytes keeps a query well below max_allowed_packet, which is 4 MB or more by default.
const mostListedBytes = 1 << 20

var likeEscapes = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")

// text writes only tests for likeness. A collation may take more texts for equal than decant does, and orders them in its own way.
func (w conditions) text(column driver.Column, c engine.Condition) string {
	operand, last := w.Quote(column.Name), w.repertoires[column.Name]
	if last == 0 { // MariaDB sends types such as UUID as text, and compares them in ways of their own
		return ""
	}
	all := strings.Join(c.Values, "")
	if len(all) > mostListedBytes {
		return ""
	}
	if strings.ContainsFunc(all, func(r rune) bool { return r > last }) { // the server would refuse it
		if w.AsUnicode == "" {
			return ""
		}
		operand = fmt.Sprintf(w.AsUnicode, operand)
	}
	pattern := likeEscapes.Replace(c.Values[0]) + "%"
	switch {
	case c.Test == engine.OneOf:
		return compare(operand, c.Test, c.Values, textLiteral)
	case c.Test != engine.StartsWith && c.Test != engine.Contains, textLiteral(pattern) == "":
		return ""
	case c.Test == engine.Contains:
		pattern = "%" + pattern
	}
	return fmt.Sprintf(w.Like, operand) + " LIKE " + textLiteral(pattern) + " ESCAPE '!'"
}
