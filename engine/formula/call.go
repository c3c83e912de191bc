package formula

import (
	"errors"
	"slices"
	"strings"
	"time"

	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// unrepeatable are the functions that would make two runs of a recipe differ.
var unrepeatable = []string{"random", "uuid", "uuidv4", "uuidv7", "gen_random_uuid", "setseed", "nextval", "sleep_ms", "decant_tally"}

func (b *binder) call(t term, name string, args []term) term {
	if now, ok := b.clock(name); ok && len(args) == 0 {
		t.expr = now
		return t
	}
	function, listed := lookup(name)
	switch {
	case b.err != nil:
		t.expr = rel.Null
	case slices.Contains([]string{"+", "-", "*", "/", "//", "%"}, name):
		return b.arithmetic(t, name, args)
	case slices.Contains(unrepeatable, name):
		t.expr = b.fail(t.at, diag.Usagef("%s() would give another result on each run", name).
			Hintf("the sample step takes a seed"))
	case !listed:
		return b.unlisted(t, name, args)
	case !function.takes(len(args)):
		t.expr = b.fail(t.at, diag.Usagef("%s is called as %s", name, function.Signature))
	default:
		return b.listed(t, function, args)
	}
	return t
}

func (b *binder) listed(t term, function Function, args []term) term {
	name := function.Name()
	switch name {
	case "if":
		t.expr = b.choice(args[:1], args[1:])
	case "nullif":
		t.expr = b.choice([]term{{expr: b.compare("=", args)}}, []term{{expr: rel.Null}, args[0]})
		if b.comparesAsRead(args) {
			t.expr = rel.If(b.compare("=", args), rel.Null, b.asText(args[0]))
		}
	case "coalesce", "greatest", "least":
		values, result := b.blend(args)
		if _, _, clash := b.common(args); clash != nil && name != "coalesce" {
			b.compare("<", args) // for its error: values with no common type have no order
		}
		t.expr = rel.Call{Name: name, Args: values, T: result}
	default:
		values := make([]rel.Expr, len(args))
		for i, arg := range args {
			values[i] = b.argument(arg, function.class(i))
		}
		t = b.typed(t, name, values)
		if name == "date_trunc" && values[1].Type().Kind == rel.Date { // DuckDB would add a time of day
			t.expr = convert(t.expr, rel.Of(rel.Date))
		}
	}
	return t
}

func (b *binder) argument(arg term, class class) rel.Expr {
	switch class {
	case countClass:
		value := b.asNumber(arg)
		if value.Type().Kind != rel.Integer {
			value = b.castExact(term{expr: value}, rel.Exact(0), false)
		}
		return small(value)
	case numberClass: // DuckDB would take an integer as a float
		value := b.asNumber(arg)
		if t := value.Type(); t.Kind == rel.Integer {
			return rel.Convert{Arg: value, T: rel.Type{Kind: rel.Decimal, Wide: true}}
		}
		return value
	case floatClass:
		return convert(b.asNumber(arg), rel.Of(rel.Float))
	case timeClass:
		return b.asTime(arg)
	case instantClass:
		value := convert(b.asTime(arg), rel.Of(rel.Timestamp))
		if zone := b.now.Location(); zone != time.UTC {
			return rel.Apply("timezone", rel.Other, rel.TextOf(zone.String()), value)
		}
		return value
	case valueClass:
		return b.asValue(arg)
	case textClass:
	}
	if arg.nested {
		return arg.expr
	}
	return b.asText(arg)
}

// unlisted calls any other of DuckDB's functions, with the first reading of its arguments that it accepts.
func (b *binder) unlisted(t term, name string, args []term) term {
	narrow := func(arg term) rel.Expr {
		if value := b.asValue(arg); value.Type().Kind != rel.Integer {
			return value
		}
		return convert(b.asValue(arg), rel.Of(rel.Integer))
	}
	asCount := func(arg term) rel.Expr { return small(b.asValue(arg)) }
	asRead := func(arg term) rel.Expr {
		if arg.form == columnTerm {
			return rel.Cell{Index: arg.index, ByType: true}
		}
		return small(b.asValue(arg))
	}
	var first error
	for _, read := range []func(term) rel.Expr{narrow, asCount, asRead} {
		typed := b.typed(t, name, each(args, read))
		if b.err == nil {
			return typed
		}
		if first == nil {
			first = b.err
		}
		b.err = nil
	}
	b.err, t.expr = first, rel.Null
	return t
}

// typed asks DuckDB for the type of a call.
func (b *binder) typed(t term, name string, args []rel.Expr) term {
	t.form, t.expr = computedTerm, rel.Null
	if b.err != nil {
		return t
	}
	call := rel.Call{Name: name, Args: args}
	sql, err := sqlgen.Probe(call, sqlgen.DuckDB{})
	if err != nil {
		b.fail(t.at, err)
		return t
	}
	statement, err := b.conn.Prepare(sql)
	if err != nil {
		b.fail(t.at, reword(err, call))
		return t
	}
	defer statement.Close()
	result := statement.Columns()[0]
	call.T = result.Type
	t.expr, t.nested = call, result.Nested
	if result.Zoned {
		t.expr = rel.Apply("timezone", rel.Timestamp, rel.TextOf(b.now.Location().String()), call)
	} else if call.T.Kind == rel.Decimal { // DuckDB's own widths can lose the zero before the point
		t.expr = rel.Convert{Arg: call, T: rel.Exact(call.T.Scale)}
	}
	return t
}

// reword turns DuckDB's error about a call into one in the terms of a formula.
func reword(err error, call rel.Call) error {
	failure, ok := errors.AsType[*duck.Error](err)
	switch {
	case !ok:
		return err
	case failure.Class == "Catalog":
		return diag.Usagef("no function %q", call.Name).Hintf("%s", nearFunction(call.Name))
	case strings.Contains(failure.Message, "WHERE clause") || strings.Contains(failure.Message, "UNNEST"):
		return diag.Usagef("a formula works on one row, and %s() on many", call.Name).Hintf("use a group or sql step")
	case strings.Contains(failure.Message, "No function matches"):
		kinds := make([]string, len(call.Args))
		for i, arg := range call.Args {
			kinds[i] = arg.Type().String()
		}
		return diag.Typef("%s does not take %s", call.Name, strings.Join(kinds, " and "))
	}
	return diag.Usagef("%s: %w", call.Name, err)
}

func nearFunction(name string) string {
	var names []string
	for _, function := range Functions() {
		names = append(names, function.Name())
	}
	if _, isSlip := diag.Nearest(name, names); isSlip {
		return diag.Suggest(name, names)
	}
	return ""
}
