package formula

import (
	"slices"

	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// unrepeatable are the functions that would make two runs of a recipe differ.
var unrepeatable = []string{
	"random", "uuid", "uuidv4", "uuidv7", "gen_random_uuid", "setseed", "nextval", "sleep_ms",
	"current_connection_id", "current_query", "current_query_id", "current_transaction_id", "txid_current", "current_setting",
}

// bytewise are the functions that compare texts byte by byte, where a character may have several.
var bytewise = []string{
	"levenshtein", "editdist3", "damerau_levenshtein", "hamming", "mismatches", "jaccard", "jaro_similarity", "jaro_winkler_similarity",
}

// onASCII calls a function that is bytewise, and stops at a text for which it would be wrong.
func (b *binder) onASCII(t term, name string, args []term) term {
	call, ok := b.typed(t, name, each(args, b.asText)).expr.(rel.Call)
	if !ok {
		t.expr = rel.Null
		return t
	}
	t.expr = b.share(call.Args, len(args), func(texts []rel.Expr) rel.Expr {
		beyond := rel.Apply("regexp_matches", rel.Boolean, rel.Apply("||", rel.Text, texts...), rel.TextOf("[^[:ascii:]]"))
		refusal := rel.Apply("error", rel.Unknown, rel.TextOf(name+"() counts bytes, so it takes only ASCII text"))
		return rel.If(beyond, refusal, rel.Call{Name: name, Args: texts, T: call.T})
	})
	return t
}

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
	case name == "&" && b.joinsNumbers(args):
		t.expr = b.fail(t.at, diag.Usagef("& would take the bits that two numbers share").Hintf("%s; bits are tested with a constant, as in flags & 4", joinHint))
	case slices.Contains(unrepeatable, name):
		t.expr = b.fail(t.at, diag.Usagef("%s() would give another result on each run", name).
			Hintf("the sample step takes a seed"))
	case len(args) > 1 && slices.Contains([]string{"strptime", "try_strptime", "strftime"}, name) && !b.checkFormat(name, args[1]):
		t.expr = rel.Null
	case slices.Contains(bytewise, name) && len(args) == 2:
		return b.onASCII(t, name, args)
	case !listed:
		if timed, ok := b.unlistedOnTimes(t, name, args); ok {
			return timed
		}
		return b.unlisted(t, name, args)
	case !function.takes(len(args)):
		t.expr = b.fail(t.at, diag.Usagef("%s does not take %s", name, diag.Count(len(args), "argument")).
			Hintf("it is called as %s", function.Signature))
	default:
		return b.listed(t, function, args)
	}
	return t
}

// tidying lists the functions after which months, or numbers with a unit, are still out of order as text.
var tidying = []string{"trim", "ltrim", "rtrim", "upper", "lower"}

func (b *binder) listed(t term, function Function, args []term) term {
	name := function.Name()
	switch name {
	case "if":
		return b.choice(t, args[:1], args[1:])
	case "nullif":
		return b.nullIf(t, args[0], args[1])
	case "coalesce":
		return b.pick(t, name, args)
	case "greatest", "least":
		return b.extreme(t, name, args)
	case "format_number":
		return b.formatNumber(t, args[0], args[1])
	}
	if timed, ok := b.onDurations(t, name, args); ok {
		return timed
	}
	values := make([]rel.Expr, len(args))
	for i, arg := range args {
		values[i] = b.argument(arg, function.class(i))
	}
	if b.err != nil && len(args) > 1 && isWord().MatchString(name) {
		b.advise("%s is called as %s", name, function.Signature)
	}
	switch {
	case name == "timezone":
		t.expr = atTimeZone(values[1], values[0])
	case slices.Contains(tidying, name) && len(args) == 1 && b.typeOf(args[0]).Spelling.MisleadsAsText():
		t.expr = rel.Call{Name: name, Args: values, T: b.typeOf(args[0])}
	case name == "round":
		return b.round(t, values)
	case name == "date_diff":
		return b.dateDiff(t, values[0], values[1], values[2])
	case name == "date_trunc":
		return b.dateTrunc(t, values[0], values[1])
	case name == "date_part" && unitOf(values[0]) == "epoch":
		return b.typed(t, "epoch", []rel.Expr{toInstant(values[1])})
	default:
		return b.typed(t, name, values)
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
		return toInstant(b.asTime(arg))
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
	readings := []func(term) rel.Expr{narrow, asCount, asRead}
	if slices.ContainsFunc(args, func(arg term) bool { return b.typeOf(arg).Kind == rel.Unknown }) {
		// A column with no value in it is of whichever kind the function takes.
		for _, kind := range []rel.Kind{rel.Integer, rel.Timestamp, rel.Boolean} {
			readings = append(readings, func(arg term) rel.Expr {
				if b.typeOf(arg).Kind == rel.Unknown {
					return small(b.as(arg, kind, ""))
				}
				return asCount(arg)
			})
		}
	}
	var first error
	for _, read := range readings {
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
	outlined := rel.Call{Name: name}
	for i, arg := range args {
		outlined.Args = append(outlined.Args, b.outline(i, arg))
	}
	sql, err := sqlgen.Probe(outlined, sqlgen.DuckDB{})
	if err != nil {
		b.fail(t.at, err)
		return t
	}
	result, err := b.probe(sql)
	if err != nil {
		b.fail(t.at, b.refusedCall(err, call))
		return t
	}
	call.T = result.Type
	t.expr, t.nested = call, result.Nested
	if result.Zoned {
		t.expr = onClock(rel.InstantOf("timezone", rel.TextOf("UTC"), call))
	} else if call.T.Kind == rel.Decimal { // DuckDB's own widths can lose the zero before the point
		t.expr = rel.Convert{Arg: call, T: rel.Exact(call.T.Scale)}
	}
	return t
}

// probe returns the column that a query gives. A formula for many columns asks the same again and again.
func (b *binder) probe(sql string) (duck.ResultColumn, error) {
	if known, ok := b.probed[sql]; ok {
		return known, nil
	}
	statement, err := b.conn.Prepare(sql)
	if err != nil {
		return duck.ResultColumn{}, err
	}
	defer statement.Close()
	b.probed[sql] = statement.Columns()[0]
	return b.probed[sql], nil
}
