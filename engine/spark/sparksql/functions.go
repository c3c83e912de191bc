package sparksql

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// function writes a call, given its arguments' SQL. The meaning to keep is DuckDB's.
type function func(s *spark, call rel.Call, args []string) string

// by returns the function that fills in one of some templates, chosen by the number of arguments.
func by(templates ...string) function {
	return func(s *spark, call rel.Call, args []string) string {
		for _, template := range templates {
			if strings.Contains(template, "@"+strconv.Itoa(len(args))) && !strings.Contains(template, "@"+strconv.Itoa(len(args)+1)) {
				return s.fill(template, args...)
			}
		}
		return s.refuse("%s() does not take %d arguments there", call.Name, len(args))
	}
}

// listing returns the function that writes any number of arguments after the given start of a call.
func listing(start string) function {
	return func(_ *spark, _ rel.Call, args []string) string { return start + strings.Join(args, ", ") + ")" }
}

// either returns the function that has one template for floats and another for exact numbers.
func either(float, exact string) function {
	return func(s *spark, call rel.Call, args []string) string {
		if call.Args[0].Type().Kind == rel.Float {
			return by(float)(s, call, args)
		}
		return by(exact)(s, call, args)
	}
}

const (
	// spaces are what trim removes unless it is told otherwise.
	spaces = "' \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000'"
	// Java turns some letters into two, and looks at a sigma's place in its word. DuckDB maps each letter to one.
	upper = "if(length(upper(@1)) = length(@1), upper(@1), array_join(transform(regexp_extract_all(@1, '(?s).', 0), " +
		"letter -> CASE WHEN letter = 'ß' THEN 'ẞ' WHEN length(upper(letter)) = 1 THEN upper(letter) ELSE letter END), ''))"
	lower = "lower(replace(replace(@1, 'İ', 'i'), 'Σ', 'σ'))"
	like  = `(@1 LIKE replace(@2, '\\', '\\\\'))`
	// Spark's floor gives a 64-bit integer, and a float beyond those is whole already.
	whole = "if(abs(@1) < 1e18, double(%s), @1)"
	// substrFrom is where substr starts, counted from 0. It may lie before the text.
	substrFrom = "CASE WHEN @2 < 0 THEN length(@1) + @2 ELSE @2 - 1 END"
)

// functions holds the functions by DuckDB's names for them.
var functions = allFunctions()

func allFunctions() map[string]function {
	all := map[string]function{
		rel.SmallInteger: by("int(@1)"),
		rel.Interval:     func(s *spark, call rel.Call, _ []string) string { return s.spanOf(call).times("1") },
		"error":          func(s *spark, _ rel.Call, args []string) string { return s.stop(args...) },
		"/":              by("try_divide(@1, @2)"),
		"%":              by("try_mod(@1, @2)"),
		"//":             by("bigint(@1) div nullif(bigint(@2), 0)"),
		"nullif":         by("nullif(@1, @2)"),
		"greatest":       listing("greatest(NULL, "),
		"least":          listing("least(NULL, "),

		"length":  by("length(@1)"),
		"upper":   by(upper),
		"lower":   by(lower),
		"initcap": (*spark).initcap,
		"trim":    by("trim(BOTH "+spaces+" FROM @1)", "trim(BOTH @2 FROM @1)"),
		"ltrim":   by("trim(LEADING "+spaces+" FROM @1)", "trim(LEADING @2 FROM @1)"),
		"rtrim":   by("trim(TRAILING "+spaces+" FROM @1)", "trim(TRAILING @2 FROM @1)"),
		"left":    by("left(@1, if(@2 < 0, length(@1) + @2, @2))"),
		"right":   by("if(@2 IS NULL, NULL, right(@1, if(@2 < 0, length(@1) + @2, @2)))"),
		"substr": by("substr(@1, @2)",
			"substr(left(@1, "+substrFrom+" + greatest(@3, 0)), if(@3 IS NULL, NULL, greatest("+substrFrom+" + least(@3, 0), 0) + 1))"),
		"lpad":      by("lpad(@1, @2, @3)"),
		"rpad":      by("rpad(@1, @2, @3)"),
		"repeat":    by("repeat(@1, @2)"),
		"reverse":   by(`array_join(reverse(regexp_extract_all(@1, r'\X', 0)), '')`),
		"replace":   by("replace(@1, @2, @3)"),
		"translate": by("translate(@1, @2, @3)"),
		"concat":    listing("concat_ws('', "),
		"concat_ws": listing("concat_ws("),
		"split_part": by("if(@1 IS NULL OR @2 IS NULL OR @3 IS NULL, NULL, " +
			"coalesce(try_element_at(" + splitBy + ", nullif(int(@3), 0)), ''))"),
		"string_split":  by("if(@2 IS NULL AND @1 IS NOT NULL, array(@1), " + splitBy + ")"),
		"array_extract": (*spark).arrayExtract,
		"contains":      by("contains(@1, @2)"),
		"starts_with":   by("startswith(@1, @2)"),
		"ends_with":     by("endswith(@1, @2)"),
		"strpos":        by("instr(@1, @2)"),
		"md5":           by("md5(@1)"),
		"sha256":        by("sha2(@1, 256)"),
		"~~":            by(like),
		"!~~":           by("NOT " + like),
		"~~*":           (*spark).likeAnyCase,
		"!~~*":          func(s *spark, call rel.Call, args []string) string { return "NOT " + s.likeAnyCase(call, args) },

		"regexp_matches":    (*spark).regexpMatches,
		"regexp_full_match": (*spark).regexpMatches,
		"regexp_extract":    (*spark).regexpExtract,
		"regexp_replace":    (*spark).regexpReplace,

		"abs":   by("abs(@1)"),
		"sign":  by("signum(@1)"),
		"round": (*spark).round,
		"floor": either(fmt.Sprintf(whole, "floor(@1)"), "floor(@1)"),
		"ceil":  either(fmt.Sprintf(whole, "ceil(@1)"), "ceil(@1)"),
		"trunc": either(fmt.Sprintf(whole, "bigint(@1)"), "@1 - @1 % 1"),
		"sqrt":  (*spark).partial,
		"ln":    (*spark).partial,
		"log10": (*spark).partial,
		"pow":   by("pow(@1, @2)"),
		"exp":   by("exp(@1)"),

		"last_day":     by("last_day(@1)"),
		"make_date":    by("make_date(@1, @2, @3)"),
		"epoch":        by("unix_micros(timestamp(@1)) / 1e6"),
		"to_timestamp": by("timestamp_micros(bigint(bround(@1 * 1e6)))"),
		"date_part":    (*spark).datePart,
		"date_trunc":   (*spark).dateTrunc,
		"date_diff":    (*spark).dateDiff,
		"strptime":     (*spark).strptime,
		rel.TimeBucket: (*spark).timeBucket,
		"strftime": func(s *spark, call rel.Call, args []string) string {
			return s.writeTime(args[0], s.constant(call, 1, "format"))
		},
		"timezone":       by("from_utc_timestamp(@2, @1)"),
		rel.ToClock:      (*spark).toClock,
		rel.ToInstant:    (*spark).toInstant,
		rel.AtOffsetOf:   (*spark).atOffsetOf,
		rel.Later:        (*spark).moveInstant,
		rel.Earlier:      (*spark).moveInstant,
		rel.SpellInstant: (*spark).spellInstant,
		rel.ReadInstant:  (*spark).readInstant,

		"json_valid": func(s *spark, _ rel.Call, args []string) string { return s.jsonValid(args[0]) },
		"to_json": func(s *spark, call rel.Call, args []string) string {
			if isList(call.Args[0]) {
				return "to_json(" + args[0] + ")"
			}
			if call.Args[0].Type().Kind != rel.Text {
				return s.refuse("to_json() takes only text there")
			}
			return s.let(args[0], func(text string) string { return "if(" + text + " IS NULL, NULL, " + s.jsonQuote(text) + ")" })
		},
	}
	for _, part := range []string{"year", "quarter", "month", "week", "day", "isodow", "hour", "minute", "second"} {
		all[part] = (*spark).datePart
	}
	for name, unit := range spanUnits { // INTERVAL 3 DAY is to_days(3)
		all["to_"+name+"s"] = func(s *spark, _ rel.Call, args []string) string { return s.let(args[0], unit.times) }
	}
	return all
}

// Functions returns the names of the functions that a cluster has, besides the operators of standard SQL.
func Functions() []string { return slices.Sorted(maps.Keys(functions)) }

// Call implements Dialect.
func (s *spark) Call(call rel.Call, args []string) (string, error) {
	if sql, ok := sqlgen.InUTC(call, args, s.Zone, s); ok {
		return sql, nil
	}
	isTime := func(e rel.Expr) bool { return e.Type().Kind.IsTime() || e.Type().Kind == rel.Other }
	write, listed := functions[call.Name]
	sql, isOperator := sqlgen.Operator(call.Name, args)
	switch {
	case slices.ContainsFunc(call.Args, isList) && call.Name != "array_extract" && call.Name != "to_json":
		return s.refuse("%s() takes no list there", call.Name), nil
	case (call.Name == "+" || call.Name == "-" || call.Name == "*" || call.Name == "/") && slices.ContainsFunc(call.Args, isTime):
		sql = s.timeArithmetic(call, args)
	case listed:
		sql = write(s, call, args)
	case !isOperator:
		return s.refuse("it has no function %s()", call.Name), nil
	}
	if kind := call.T.Kind; kind.IsNumber() || kind.IsTime() { // Spark's own choice of type differs
		return sqlgen.Cast(sql, s.TypeName(call.T), false), nil
	}
	if listed {
		return "(" + sql + ")", nil
	}
	return sql, nil
}

// Let implements Dialect.
func (s *spark) Let(name string, values []string, body func(variables []string) string) string {
	if len(values) == 0 {
		return body(nil)
	}
	return s.let(values[0], func(first string) string {
		return s.Let(name, values[1:], func(rest []string) string { return body(append([]string{first}, rest...)) })
	})
}

// number returns a constant whole argument, or 0 if the call has none.
func (s *spark) number(call rel.Call, i int, what string) int {
	number, _ := strconv.Atoi(s.constant(call, i, what))
	return number
}

const splitBy = `if(@2 = '' AND @1 <> '', regexp_extract_all(@1, '(?s).', 0), split(@1, regexp_replace(@2, r'[\p{Punct}]', r'\\$0'), -1))`

func isList(e rel.Expr) bool {
	call, ok := e.(rel.Call)
	return ok && call.Name == "string_split"
}

func (s *spark) arrayExtract(call rel.Call, args []string) string {
	if !isList(call.Args[0]) {
		return s.refuseWith(Refuse("only string_split() takes an index there").Hintf("use substr()"))
	}
	return s.fill("try_element_at(@1, nullif(int(@2), 0))", args...)
}

func (s *spark) likeAnyCase(_ rel.Call, args []string) string {
	return s.fill(like, s.fill(lower, args[0]), s.fill(lower, args[1]))
}

func (s *spark) initcap(_ rel.Call, args []string) string {
	return "array_join(transform(regexp_extract_all(" + args[0] + ", " + s.Text(sqlgen.WordOrSign) + ", 0), word -> concat(" +
		s.fill(upper, "left(word, 1)") + ", " + s.fill(lower, "substr(word, 2)") + ")), '')"
}

func (s *spark) round(call rel.Call, args []string) string {
	digits := s.number(call, 1, "digits")
	switch {
	case call.Args[0].Type().Kind != rel.Float:
		return fmt.Sprintf("round(%s, %d)", args[0], digits)
	case digits < 0:
		return fmt.Sprintf("round(%s / 1e%d) * 1e%[2]d", args[0], -digits)
	}
	// Spark would round the float's shortest spelling, and DuckDB does this.
	return fmt.Sprintf("round(%s * 1e%d) / 1e%[2]d", args[0], digits)
}

// partial writes a function that has no value below zero, where Spark would give NaN or null.
func (s *spark) partial(call rel.Call, args []string) string {
	outside := " <= 0"
	if call.Name == "sqrt" {
		outside = " < 0"
	}
	return s.let(args[0], func(x string) string {
		return "if(" + x + outside + ", " + s.raise(call.Name+"() has no value for ", text(x), fault{}) + ", " + call.Name + "(" + x + "))"
	})
}

// Convert implements Dialect.
func (s *spark) Convert(convert rel.Convert, arg string) string {
	from, to := convert.Arg.Type().Kind, convert.T
	converted := func(value string) string { return sqlgen.Cast(value, s.TypeName(to), convert.OrNull) }
	switch {
	case from == rel.Other, from != rel.Unknown && !from.IsText() && !to.Kind.IsText() && from.IsTime() != to.Kind.IsTime():
		return s.refuse("it does not cast %s to %s", from, to.Kind)
	case to.Kind.IsText() && !from.IsText() && from != rel.Unknown:
		return s.FormatValue(arg, rel.Type{Kind: from, Spelling: rel.FixedScale})
	case to.Kind == rel.Integer && !to.Wide && from != rel.Integer && from != rel.Unknown: // Spark would cut the fraction off
		return converted(sqlgen.Cast(arg, s.TypeName(rel.Exact(0)), convert.OrNull))
	case to.Kind == rel.Boolean && from.IsText():
		return converted(s.fill("if(@1 = trim(@1), @1, concat('`', @1, '`'))", arg))
	case to.Kind.IsTime() && from.IsText():
		// Spark's cast takes 2025 for a date, and the two engines accept different rare forms.
		return s.let(arg, func(text string) string {
			const usual = `\s*\d{4}([-/])\d\d?\1\d\d?(?:[ T](?:[01]?\d|2[0-3]):\d\d(?::[0-5]\d(?:\.\d+)?)?)?\s*`
			const rare = `(?is)\s*-?(?:\d+[-/\\ ]\d\d?[-/\\ ]\d\d?(?!\d)|inf|epoch).*`
			otherwise := s.raise("", text, fault{reason: " is not a " + to.Kind.String()})
			if convert.OrNull {
				otherwise = "NULL"
			}
			return "CASE WHEN " + s.matches(text, usual) + " THEN " + converted("replace("+text+", '/', '-')") +
				" WHEN " + s.matches(text, rare) + " THEN " + s.raise("a formula on a cluster does not cast ", text, fault{hint: "use a cast step"}) +
				" WHEN " + text + " IS NOT NULL THEN " + otherwise + " END"
		})
	}
	return converted(arg)
}

// constant returns the text of argument i of a call, and refuses one that is no constant. A missing argument gives "".
func (s *spark) constant(call rel.Call, i int, what string) string {
	if i >= len(call.Args) {
		return ""
	}
	arg := call.Args[i]
	for {
		switch e := arg.(type) {
		case rel.Literal:
			if e.T.Kind != rel.Unknown {
				return e.Text
			}
		case rel.Convert:
			arg = e.Arg
			continue
		case rel.Call:
			if e.Name == rel.SmallInteger {
				arg = e.Args[0]
				continue
			}
		}
		s.refuse("the %s of %s() has to be a constant there", what, call.Name)
		return ""
	}
}
