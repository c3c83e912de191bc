package formula

import (
	"errors"
	"slices"
	"strings"
	"time"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/rel"
)

// binder types one formula. It keeps its first error and goes on with nulls, so its methods return none.
type binder struct {
	conn    *duck.Conn
	schema  rel.Schema
	formula string
	params  map[string]string // by marker
	now     time.Time
	lets    int                          // how many rel.Let it has made
	cell    *int                         // the column that CellName stands for, if any
	probed  map[string]duck.ResultColumn // the results of calls, by the SQL that asked for them
	err     error
}

// term is a part of a formula that is not yet typed. What it stands in decides whether it is read as text or as a value.
type term struct {
	form   termForm
	expr   rel.Expr // for a computed term and a number
	index  int      // for a column
	text   string   // for quoted text, a parameter and a number
	nested bool     // a list or struct
	chosen *chosen  // for a choice among cells
	at     int      // its offset in the formula
}

type termForm uint8

const (
	computedTerm termForm = iota
	columnTerm
	quotedTerm
	paramTerm
	numberTerm
)

// flexible reports whether the term is text that takes the type of what it meets, as '2025-01-02' does beside a date.
func (t term) flexible() bool { return t.form == quotedTerm || t.form == paramTerm }

func (b *binder) fail(at int, err error) rel.Expr {
	if b.err == nil {
		b.err = b.located(at, err)
	}
	return rel.Null
}

func (b *binder) bindAll(nodes ...*syntax) []term {
	terms := make([]term, len(nodes))
	for i, node := range nodes {
		terms[i] = b.bind(node)
	}
	return terms
}

var comparisons = map[string]string{
	"COMPARE_EQUAL": "=", "COMPARE_NOTEQUAL": "<>", "COMPARE_LESSTHAN": "<", "COMPARE_LESSTHANOREQUALTO": "<=",
	"COMPARE_GREATERTHAN": ">", "COMPARE_GREATERTHANOREQUALTO": ">=",
	"COMPARE_DISTINCT_FROM": "is distinct from", "COMPARE_NOT_DISTINCT_FROM": "is not distinct from",
}

func (b *binder) bind(node *syntax) term {
	t := term{at: node.offset()}
	switch node.Class {
	case "COLUMN_REF":
		return b.name(t, b.withParams(strings.Join(node.ColumnNames, ".")))
	case "CONSTANT":
		return b.constant(t, node.Literal.Kind, node.Literal.Text)
	case "PARAMETER":
		value, known := b.params["$"+node.Identifier]
		t.form, t.text = paramTerm, value
		if !known {
			b.fail(t.at, diag.Usagef("a parameter is written ${name}").Hintf("an amount is written without its currency, as in 1234.5"))
		}
	case "FUNCTION":
		args := make([]*syntax, len(node.Arguments))
		for i, argument := range node.Arguments {
			args[i] = argument.Expression
			if argument.Name != "" {
				b.fail(t.at, diag.Usagef("arguments are given by position, not by name"))
			}
		}
		return b.call(t, strings.ToLower(node.FunctionName), b.bindAll(args...))
	case "COMPARISON":
		if !strings.Contains(node.Type, "DISTINCT") {
			b.refuseNull(node.Left, node.Right)
		}
		t.expr = b.compare(comparisons[node.Type], b.bindAll(node.Left, node.Right))
	case "BETWEEN":
		t.expr = b.shareFirst(b.bindAll(node.Input, node.Lower, node.Upper), func(terms []term) rel.Expr {
			return rel.Apply("and", rel.Boolean, b.compare(">=", terms[:2]), b.compare("<=", []term{terms[0], terms[2]}))
		})
	case "CONJUNCTION":
		operator := strings.ToLower(strings.TrimPrefix(node.Type, "CONJUNCTION_"))
		t.expr = rel.Apply(operator, rel.Boolean, each(b.bindAll(node.Children...), b.condition)...)
	case "OPERATOR":
		if node.Type == "COMPARE_IN" || node.Type == "COMPARE_NOT_IN" {
			b.refuseNull(node.Children...)
		}
		return b.operator(t, node.Type, b.bindAll(node.Children...))
	case "CASE":
		var whens, thens []term
		for _, check := range node.Checks {
			whens = append(whens, b.bind(check.When))
			thens = append(thens, b.bind(check.Then))
		}
		return b.choice(t, whens, append(thens, b.bind(node.Else)))
	case "CAST":
		t.expr = b.cast(b.bind(node.Child), node.TypeExpr, node.TryCast)
	case "STAR":
		t.expr = b.fail(t.at, diag.Usagef("* does not stand for columns here").Hintf("list them under the derive step's columns, and call each %s", CellName))
	default:
		t.expr = b.fail(t.at, diag.Usagef("a formula works on one row and has no %s", strings.ToLower(node.Class)).
			Hintf("use a group, running or sql step"))
	}
	return t
}

func each(terms []term, read func(term) rel.Expr) []rel.Expr {
	exprs := make([]rel.Expr, len(terms))
	for i, t := range terms {
		exprs[i] = read(t)
	}
	return exprs
}

func (b *binder) name(t term, name string) term {
	if b.cell != nil && strings.EqualFold(name, CellName) {
		t.form, t.index = columnTerm, *b.cell
		return t
	}
	t.index = b.schema.Index(name)
	if t.index >= 0 {
		t.form = columnTerm
		return t
	}
	// Of the clock's names, only those such as current_date may go without brackets.
	if now, ok := b.clock(strings.ToLower(name)); ok && strings.Contains(name, "_") {
		t.expr = now
		return t
	}
	// The parser takes a full-width sign for a letter.
	if sign, ok := errors.AsType[*Error](b.wideSign()); ok && b.err == nil && hasWideSign(name) {
		sign.Name, b.err = name, sign
	}
	t.expr = b.fail(t.at, b.noColumn(name))
	return t
}

// clock returns the present as a constant, so that every row of a run sees the same one.
func (b *binder) clock(name string) (rel.Expr, bool) {
	switch name {
	case "today", "current_date":
		return rel.Literal{Text: b.now.Format(cells.DateLayout), T: rel.Of(rel.Date)}, true
	case "now", "current_timestamp", "get_current_timestamp", "transaction_timestamp":
		return instantLiteral(b.now.Truncate(time.Second)), true
	case "current_localtimestamp":
		return rel.Literal{Text: b.now.Format(time.DateTime), T: rel.Of(rel.Timestamp)}, true
	}
	return nil, false
}

func (b *binder) constant(t term, kind, text string) term {
	switch kind {
	case "NULL_LITERAL":
		t.expr = rel.Null
	case "BOOLEAN":
		t.expr = rel.Literal{Text: text, T: rel.Of(rel.Boolean)}
	case "STRING":
		t.form, t.text = quotedTerm, b.withParams(text)
	default:
		var ok bool
		t.expr, ok = numberLiteral(strings.ReplaceAll(text, "_", ""))
		if !ok {
			t.expr = b.fail(t.at, diag.Usagef("%s is not a number of at most %d digits", text, rel.WideDigits))
		}
		t.form, t.text = numberTerm, text
	}
	return t
}

func (b *binder) operator(t term, kind string, args []term) term {
	not := func(e rel.Expr) rel.Expr { return rel.Apply("not", rel.Boolean, e) }
	switch kind {
	case "OPERATOR_NOT":
		t.expr = not(b.condition(args[0]))
	case "OPERATOR_IS_NULL":
		t.expr = rel.Apply("is null", rel.Boolean, b.asIs(args[0]))
	case "OPERATOR_IS_NOT_NULL":
		t.expr = not(rel.Apply("is null", rel.Boolean, b.asIs(args[0])))
	case "COMPARE_IN":
		t.expr = b.compare("in", args)
	case "COMPARE_NOT_IN":
		t.expr = not(b.compare("in", args))
	default:
		return b.call(t, strings.ToLower(strings.TrimPrefix(kind, "OPERATOR_")), args)
	}
	return t
}

func (b *binder) compare(operator string, terms []term) rel.Expr {
	equality := !strings.ContainsAny(operator, "<>") || operator == "<>"
	if equality && b.comparesAsRead(terms) {
		return rel.Apply(operator, rel.Boolean, each(terms, b.asText)...)
	}
	values, _, clash := b.common(terms)
	if clash != nil {
		other := terms[0]
		if other.at == clash.at {
			other = terms[1]
		}
		return b.fail(clash.at, diag.Typef("%s cannot be compared with %s", b.describe(other), b.describe(*clash)).
			Hintf("%s", b.comparisonHint(other, *clash)))
	}
	return rel.Apply(operator, rel.Boolean, values...)
}

// comparesAsRead reports whether a test for equality is about spelling: it sets a
// column against text, such as 'NA' or '007', that is no value of the column's type.
func (b *binder) comparesAsRead(terms []term) bool {
	at := slices.IndexFunc(terms, func(t term) bool { return t.form == columnTerm && !b.typeOf(t).Kind.IsText() })
	if at < 0 || slices.ContainsFunc(terms, func(t term) bool { return t.form == numberTerm }) {
		return false
	}
	column := b.typeOf(terms[at])
	return slices.ContainsFunc(terms, func(t term) bool {
		_, fits := literalOf(t.text, column.Kind)
		switch t.form {
		case quotedTerm:
			return !fits || !column.Trusted() && (column.Kind.IsNumber() || column.Kind == rel.Duration) || isPadded(t.text)
		case paramTerm:
			return !fits && column.HasInvalid || isPadded(t.text) && column.HasInvalid
		case computedTerm, columnTerm, numberTerm:
		}
		return b.typeOf(t).Kind.IsText()
	})
}
