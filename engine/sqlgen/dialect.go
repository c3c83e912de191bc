package sqlgen

import (
	"fmt"
	"strings"
	"time"

	"decant/engine/rel"
)

// Dialect is what differs between SQL engines.
type Dialect interface {
	// Text returns a string constant.
	Text(text string) string
	// TypeName returns the SQL type of values of t.
	TypeName(t rel.Type) string
	// Call writes a function or operator, given its arguments' SQL.
	Call(call rel.Call, args []string) (string, error)
	// Convert writes a change of type, given its argument's SQL.
	Convert(convert rel.Convert, arg string) string
	// Let writes body's SQL, in which variables stand for values. name is free for use.
	Let(name string, values []string, body func(variables []string) string) string
	// FormatValue writes a value of type t as text in its shortest form.
	FormatValue(value string, t rel.Type) string
}

// Standard writes what the dialects have in common. A Dialect embeds it, and overrides what differs.
type Standard struct{}

// Text implements Dialect.
func (Standard) Text(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// TypeName implements Dialect.
func (Standard) TypeName(t rel.Type) string {
	switch t.Kind {
	case rel.Integer:
		if t.Wide {
			return fmt.Sprintf("DECIMAL(%d,0)", rel.WideDigits)
		}
		return "BIGINT"
	case rel.Decimal:
		if t.Wide {
			return fmt.Sprintf("DECIMAL(%d,%d)", rel.WideDigits, t.Scale)
		}
		return fmt.Sprintf("DECIMAL(%d,%d)", rel.NarrowDigits, t.Scale)
	case rel.Float:
		return "DOUBLE"
	case rel.Boolean:
		return "BOOLEAN"
	case rel.Date:
		return "DATE"
	case rel.Timestamp:
		return "TIMESTAMP"
	case rel.Duration:
		return "INTERVAL"
	case rel.Unknown, rel.Text, rel.JSON, rel.Other:
	}
	return "VARCHAR"
}

// Operator writes the calls that standard SQL has syntax for, and reports whether name is one.
func Operator(name string, args []string) (string, bool) {
	switch name {
	case "and", "or", "=", "<>", "<", "<=", ">", ">=", "+", "*", "/", "%", "||", "is distinct from", "is not distinct from":
		if len(args) > 1 {
			return "(" + strings.Join(args, " "+strings.ToUpper(name)+" ") + ")", true
		}
		return args[0], true
	case "-":
		if len(args) == 1 {
			return "(- " + args[0] + ")", true
		}
		return "(" + args[0] + " - " + args[1] + ")", true
	case "not":
		return "(NOT " + args[0] + ")", true
	case "is null":
		return "(" + args[0] + " IS NULL)", true
	case "in":
		return "(" + args[0] + " IN (" + strings.Join(args[1:], ", ") + "))", true
	case "coalesce":
		return "COALESCE(" + strings.Join(args, ", ") + ")", true
	}
	return "", false
}

// InUTC writes a call on instants for a recipe whose zone is UTC, and reports whether it is such a call.
func InUTC(call rel.Call, args []string, zone *time.Location, d Dialect) (string, bool) {
	if zone.String() != time.UTC.String() {
		return "", false
	}
	switch call.Name {
	case rel.ToClock, rel.ToInstant, rel.ReadInstant:
		return args[0], len(args) == 1
	case rel.AtOffsetOf:
		return args[0], true
	case rel.Later:
		return Operator("+", args)
	case rel.Earlier:
		return Operator("-", args)
	case rel.SpellInstant:
		return d.FormatValue(args[0], rel.Of(rel.Timestamp)), true
	}
	return "", false
}

// Cast writes a conversion to a type. With orNull, a value that does not convert gives null instead of an error.
func Cast(value, typeName string, orNull bool) string {
	if orNull {
		return "TRY_CAST(" + value + " AS " + typeName + ")"
	}
	return "CAST(" + value + " AS " + typeName + ")"
}

// WordOrSign is the pattern that cuts text into words and single other characters. initcap starts each piece with a capital.
const WordOrSign = `(?s)[\p{Ll}\p{Lu}\p{Lt}\pN][\p{Ll}\p{Lu}\p{Lt}\pM\pN'’]*|.`
