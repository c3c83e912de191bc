package formula

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/rel"
	"decant/internal/lazy"
)

// This file words the errors about names and types, in the terms of our functions and the user's columns.

const (
	joinHint    = "to join text, write a || b or concat(a, b)"
	runningHint = "the running step looks at other rows"
)

// equivalents says what to write for the functions and operators of spreadsheets and other languages.
var equivalents = map[string]string{
	"&": joinHint, "concatenate": "write concat(a, b)", "textjoin": "write concat_ws(', ', a, b)",
	"&&": "write and", "|": "write or", "!": "write not", "=>": "write >=", "=<": "write <=", "===": "write =", "!==": "write <>", "><": "write <>",
	"iif": ifHint, "ifs": caseHint, "switch": caseHint,
	"iferror": "try_cast gives null for what it cannot convert, and coalesce(a, 0) replaces a null",
	"isblank": "write a is null", "isnull": "write a is null, or coalesce(a, 0) to replace a null", "isempty": "write a is null",
	"isnumber": "write try_cast(a as double) is not null",
	"mid":      "write substr(text, start, count)", "substitute": "write replace(text, old, new)", "rept": "write repeat(text, count)",
	"find": "write strpos(text, part)", "search": "write strpos(lower(text), part)", "proper": "the clean step has case: title",
	"text": "write strftime(date, '%Y-%m-%d') for a date, or cast(a as text)", "to_char": "write strftime(date, '%Y-%m-%d')",
	"date_format": "write strftime(date, '%Y-%m-%d')", "str": "write cast(a as text)",
	"value": "write cast(a as decimal(18, 2)), or add a cast step", "to_number": "write cast(a as decimal(18, 2)), or add a cast step",
	"datevalue": "write cast(a as date), or add a cast step", "to_date": "write strptime(text, '%d/%m/%Y'), or add a cast step",
	"roundup": "write ceil(number)", "rounddown": "write trunc(number)",
	"datedif": "write date_diff('day', first, second)", "eomonth": "write last_day(date)",
	"edate": "write date + interval 1 month", "dateadd": "write date + interval 1 month", "date_add": "write date + interval 1 month",
	"sum": "write a + b within a row; a group step adds rows up", "sumif": "use a filter and a group step", "countif": "use a filter and a group step",
	"average": "write (a + b) / 2 within a row; a group step has mean", "avg": "write (a + b) / 2 within a row; a group step has mean",
	"max": "write greatest(a, b) within a row; a group step has max", "min": "write least(a, b) within a row; a group step has min",
	"vlookup": "a join step looks values up in another table", "xlookup": "a join step looks values up in another table",
	"lag": runningHint, "lead": runningHint, "rank": runningHint, "row_number": runningHint,
}

var (
	isWord      = lazy.Regexp(`^\w+$`)
	cellAddress = lazy.Regexp(`^[A-Z]{1,2}\d+$`)
)

// advise puts a hint before any that the binder's error has.
func (b *binder) advise(format string, args ...any) {
	if usage := diag.AsUsage(b.err); usage != nil {
		usage.Hint = strings.TrimSuffix(fmt.Sprintf(format, args...)+"; "+usage.Hint, "; ")
	}
}

// noColumn returns the error for a name that is no column's.
func (b *binder) noColumn(name string) error {
	names := b.schema.Names()
	_, isSlip := diag.Nearest(name, names)
	function, isFunction := lookup(strings.ToLower(name))
	inQuotes := strings.Contains(b.formula, `"`+name+`"`)
	hint := diag.Suggest(name, names)
	switch {
	case isFunction && function.takes(0):
		hint = "the function is called as " + function.Signature
	case name == CellName:
		hint = "only a derive step that has columns calls them " + CellName
	case isSlip && inQuotes:
		hint += " Text goes in single quotes: " + Text(name)
	case isSlip:
	case inQuotes:
		hint = "text goes in single quotes: " + Text(name)
	case cellAddress().MatchString(name):
		hint = "a formula calls a column by its name; " + hint
	default:
		hint = strings.TrimSuffix("if it is text, write "+Text(name)+"; "+hint, "; ")
	}
	return diag.NoColumn(name, hint)
}

// quotedColumnHint is for a term that is text, but was probably meant for a column. It is empty for any other.
func (b *binder) quotedColumnHint(t term) string {
	if t.form != quotedTerm || b.schema.Index(t.text) < 0 {
		return ""
	}
	return "single quotes make text; for the column, write " + Name(t.text)
}

// conversionHint says what to do about a term that is not of the kind that is needed.
func (b *binder) conversionHint(t term, needed rel.Kind) string {
	own := b.typeOf(t).Kind
	switch {
	case b.quotedColumnHint(t) != "":
		return b.quotedColumnHint(t)
	case needed == rel.Boolean && t.flexible():
		return "each side of AND or OR is a whole comparison; for several values, write city in ('Oslo', 'Pune')"
	case needed == rel.Boolean:
		return "compare it with something, as in qty > 0 or name is not null"
	case needed.IsTime() && t.form != columnTerm && !own.IsText(), needed.IsTime() && t.flexible():
		return dateHint
	case t.flexible():
		return "write a number as 1234.5"
	case own == rel.Boolean && needed.IsNumber():
		return "write if(condition, 1, 0)"
	case own.IsTime() && needed.IsNumber():
		return "year(), month() and day() give a date's parts"
	case t.form != columnTerm:
		return fmt.Sprintf("convert it with cast(… as %s)", needed)
	case own.IsText():
		return "if it has odd words, list them under the source's nulls, or else state its type under types or add a cast step"
	}
	return "add a cast step to convert it"
}

// comparisonHint says what to do about two terms that cannot be compared.
func (b *binder) comparisonHint(first, second term) string {
	for _, pair := range [][2]term{{first, second}, {second, first}} {
		one, other := pair[0], pair[1]
		kind, otherKind := b.typeOf(one).Kind, b.typeOf(other).Kind
		call, _ := other.expr.(rel.Call)
		switch {
		case call.Name == "||":
			return "|| joins text; for either of two conditions, write or"
		case kind.IsTime() && otherKind.IsNumber():
			return dateHint + ", or compare a part of it, such as year()"
		case other.flexible() && kind == rel.Duration:
			return "write a time as '09:30' or '09:30:00'"
		case other.flexible() && kind == rel.Boolean:
			return "write true or false"
		case other.flexible():
			return b.conversionHint(other, kind)
		case one.form == columnTerm && kind.IsText() && other.form == numberTerm:
			return "put the value in single quotes to compare text; if the column has an odd word, " + cells.InvalidHint
		case one.form == columnTerm && kind.IsText():
			return "convert the text column with a cast step, or list its odd words under the source's nulls"
		}
	}
	return "convert one of them with cast(… as text), or with a cast step"
}

// describeValue is describe for an argument that has been read.
func (b *binder) describeValue(e rel.Expr) string {
	e, _ = instantIn(e)
	switch e := e.(type) {
	case rel.Value:
		return b.describe(term{form: columnTerm, index: e.Index})
	case rel.Cell:
		return b.describe(term{form: columnTerm, index: e.Index})
	case rel.Literal:
		if e.T.Kind.IsNumber() {
			return "the number " + e.Text
		} else if e.T.Kind.IsText() {
			return diag.Quote(e.Text)
		}
	case rel.Call:
		if e.Name == rel.SmallInteger {
			return b.describeValue(e.Args[0])
		}
	}
	return describeKind(e.Type().Kind)
}

func describeKind(kind rel.Kind) string {
	switch {
	case kind.IsNumber():
		return "a number"
	case kind == rel.Other:
		return "a list or an interval"
	case kind == rel.Boolean:
		return "a condition"
	case kind == rel.Unknown:
		return "null"
	case kind.IsText():
		return kind.String()
	}
	return "a " + kind.String()
}

var wrongArguments = lazy.Regexp(`No function matches|best candidate|does not support the supplied arguments|explicit (type )?cast`)

// refusedCall turns DuckDB's error about a call into one in the terms of a formula.
func (b *binder) refusedCall(err error, call rel.Call) error {
	failure, ok := errors.AsType[*duck.Error](err)
	if !ok {
		return err
	}
	hint, known := equivalents[call.Name]
	otherwise := func(general string) string {
		if known {
			return hint
		}
		return general
	}
	switch {
	case failure.Class == "Catalog" && !isWord().MatchString(call.Name):
		return diag.Usagef("no operator %s", call.Name).Hintf("%s", otherwise("put a space between two operators"))
	case failure.Class == "Catalog":
		return diag.Usagef("no function %q", call.Name).Hintf("%s", otherwise(nearFunction(call.Name)))
	case strings.Contains(failure.Message, "WHERE clause") || strings.Contains(failure.Message, "UNNEST") || strings.Contains(failure.Message, "Window functions"):
		return diag.Usagef("a formula works on one row, and %s() on many", call.Name).Hintf("%s", otherwise("use a group, running or sql step"))
	case wrongArguments().MatchString(failure.Message):
		return diag.Typef("%s does not take %s", call.Name, b.describeArguments(call.Args)).Hintf("%s", otherwise(b.argumentsHint(call)))
	}
	return diag.Usagef("%s: %w", call.Name, Reword(err))
}

func (b *binder) describeArguments(args []rel.Expr) string {
	if len(args) == 0 {
		return "empty brackets"
	}
	described := make([]string, len(args))
	for i, arg := range args {
		described[i] = b.describeValue(arg)
	}
	return strings.Join(described, " and ")
}

func (b *binder) argumentsHint(call rel.Call) string {
	has := func(kind rel.Kind) bool {
		return slices.ContainsFunc(call.Args, func(arg rel.Expr) bool { return arg.Type().Kind == kind })
	}
	function, listed := lookup(call.Name)
	bracketed := diag.AsUsage(b.bracketedColumn())
	switch {
	case bracketed != nil:
		return bracketed.Reason + "; " + bracketed.Hint
	case listed && isWord().MatchString(call.Name):
		return "it is called as " + function.Signature
	case isWord().MatchString(call.Name):
		return "check the number of its arguments; a cast step gives a column another type"
	case (call.Name == "+" || call.Name == "-") && (has(rel.Date) || has(rel.Timestamp)):
		return "move a time with + interval 1 day or - interval 2 hours, and measure between two with date_diff('day', first, second)"
	case has(rel.Date) || has(rel.Timestamp):
		return "year(), month() and day() give a date's parts as numbers"
	}
	return ""
}

func nearFunction(name string) string {
	var names []string
	for _, function := range Functions() {
		names = append(names, function.Name())
	}
	if _, isSlip := diag.Nearest(name, names); isSlip {
		return diag.Suggest(name, names)
	}
	return "docs/functions.md lists the functions"
}
