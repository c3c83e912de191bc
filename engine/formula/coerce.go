package formula

import (
	"fmt"

	"decant/engine/diag"
	"decant/engine/rel"
)

func (b *binder) typeOf(t term) rel.Type {
	switch {
	case t.form == columnTerm:
		return b.schema[t.index].Type
	case t.flexible():
		return rel.Of(rel.Text)
	}
	return t.expr.Type()
}

func (b *binder) describe(t term) string {
	switch t.form {
	case columnTerm:
		return fmt.Sprintf("%s column %q", b.typeOf(t), b.schema[t.index].Name)
	case quotedTerm, paramTerm:
		return diag.Quote(t.text)
	case numberTerm:
		return "the number " + t.text
	case computedTerm:
	}
	return describeKind(b.typeOf(t).Kind)
}

// asText reads a term as text: a column as its cell.
func (b *binder) asText(t term) rel.Expr {
	switch kind := b.typeOf(t).Kind; {
	case t.form == columnTerm:
		return rel.Cell{Index: t.index}
	case t.form != computedTerm:
		return rel.TextOf(t.text)
	case kind == rel.Text:
		return t.expr
	case t.chosen != nil && sizeOf(t.chosen.cell) <= maxSize:
		return t.chosen.cell
	case t.nested:
		return rel.Format{Arg: rel.Apply("to_json", rel.JSON, t.expr)}
	}
	return rel.Format{Arg: t.expr}
}

// asIs reads a term where its type does not matter.
func (b *binder) asIs(t term) rel.Expr {
	if t.form == computedTerm {
		return t.expr
	}
	return b.asText(t)
}

// asValue reads a term by its own type. A parameter has the type that its spelling suggests.
func (b *binder) asValue(t term) rel.Expr {
	switch t.form {
	case columnTerm:
		value, err := ValueOf(b.schema, t.index)
		if err != nil {
			return b.fail(t.at, err)
		}
		return onClock(value)
	case paramTerm:
		for _, kind := range []rel.Kind{rel.Decimal, rel.Date, rel.Boolean} {
			if literal, ok := literalOf(t.text, kind); ok && !isPadded(t.text) {
				return literal
			}
		}
		return rel.TextOf(t.text)
	case quotedTerm:
		return rel.TextOf(t.text)
	case computedTerm, numberTerm:
	}
	return t.expr
}

// as reads a term as a value of a kind's family.
func (b *binder) as(t term, kind rel.Kind, what string) rel.Expr {
	if t.flexible() {
		if literal, ok := literalOf(t.text, kind); ok {
			return literal
		}
		return b.fail(t.at, diag.Usagef("%s is not %s", b.describe(t), what).Hintf("%s", b.conversionHint(t, kind)))
	}
	value := b.asValue(t)
	switch own := value.Type().Kind; {
	case own == rel.Unknown:
		return rel.Convert{Arg: value, T: rel.Of(kind)}
	case family(own) == family(kind):
		return value
	}
	return b.fail(t.at, diag.Typef("%s is not %s", b.describe(t), what).Hintf("%s", b.conversionHint(t, kind)))
}

func (b *binder) asNumber(t term) rel.Expr { return b.as(t, rel.Integer, "a number") }

func (b *binder) asTime(t term) rel.Expr { return b.as(t, rel.Date, "a date") }

func (b *binder) condition(t term) rel.Expr { return b.as(t, rel.Boolean, "true or false") }

// column reads a term as a whole formula's result.
func (b *binder) column(t term) rel.Expr {
	if t.form == columnTerm {
		return b.schema.Ref(t.index)
	}
	value := b.asValue(t)
	if instant, ok := instantIn(value); ok {
		value = instant
	}
	if t.chosen != nil {
		return rel.Chosen{Cell: t.chosen.cell, Value: value, T: t.chosen.typ}
	}
	if literal, ok := value.(rel.Literal); ok && literal.T.Kind == rel.Decimal { // a constant stays as it was written
		literal.T.Spelling = rel.FixedScale
		return literal
	}
	if t.nested {
		return rel.Apply("to_json", rel.JSON, value)
	}
	if elapsed, ok := between(value); ok {
		return elapsed
	}
	if value.Type().Kind == rel.Other {
		return rel.Format{Arg: value}
	}
	return value
}

// family returns one kind for all the kinds that can be compared with each other.
func family(kind rel.Kind) rel.Kind {
	switch {
	case kind.IsNumber():
		return rel.Float
	case kind.IsTime():
		return rel.Timestamp
	case kind.IsText():
		return rel.Text
	case kind == rel.Other:
		return rel.Duration
	}
	return kind
}

// common reads terms as values of one type that holds them all. If there is none, it returns a term that clashes.
func (b *binder) common(terms []term) (_ []rel.Expr, _ rel.Type, clash *term) {
	terms = b.inOneUnit(terms, true)
	kind := rel.Unknown
	for i, t := range terms {
		own := b.typeOf(t).Kind
		switch {
		case t.flexible() || own == rel.Unknown:
		case kind != rel.Unknown && family(own) != family(kind):
			return nil, rel.Type{}, &terms[i]
		case kind != rel.Text && kind != rel.Duration:
			kind = own
		}
	}
	values := make([]rel.Expr, len(terms))
	var t rel.Type
	for i, one := range terms {
		ok := true
		if one.flexible() && kind != rel.Unknown {
			values[i], ok = literalOf(one.text, kind)
		} else {
			values[i] = b.asValue(one)
		}
		if !ok {
			return nil, t, &terms[i]
		}
		if kind == rel.Duration && values[i].Type().Kind == rel.Other {
			values[i] = rel.Apply(rel.Elapsed, rel.Duration, values[i])
		}
		if own := values[i].Type().Kind; t.Kind != rel.Unknown && own != rel.Unknown && family(t.Kind) != family(own) {
			return nil, t, &terms[i]
		}
		t = rel.Unify(t, values[i].Type().Computed()).Computed()
	}
	t.Zoned = meetAsInstants(values)
	for i, value := range values {
		if t.Zoned {
			values[i] = toInstant(value)
		} else {
			values[i] = convert(value, t)
		}
	}
	return values, t, nil
}

// convert widens a value. DuckDB's own choice of a common type may round.
func convert(value rel.Expr, t rel.Type) rel.Expr {
	if value.Type().Computed() == t || t.Kind == rel.Other || t.Kind == rel.Unknown {
		return value
	}
	return rel.Convert{Arg: value, T: t}
}

// stillMisleading gives text that is passed on the spelling, such as that of months, which keeps it from being ordered as text.
func (b *binder) stillMisleading(t rel.Type, from []term) rel.Type {
	for _, one := range from {
		if own := b.typeOf(one); t.Kind == rel.Text && own.Spelling.MisleadsAsText() {
			t = rel.Unify(t, own)
		}
	}
	return t
}

// blend is common for values that end up in one column: if they have no common type, they are text.
func (b *binder) blend(terms []term) ([]rel.Expr, rel.Type) {
	if values, t, clash := b.common(terms); clash == nil {
		return values, b.stillMisleading(t, terms)
	}
	texts := each(terms, b.asText)
	for i, t := range terms {
		if t.form == columnTerm {
			texts[i] = rel.Cell{Index: t.index, ByType: true}
		} else if t.chosen != nil {
			texts[i] = t.chosen.cell
		}
		if sizeOf(texts[i]) > maxSize { // a chosen cell can hold its value's expression twice
			texts[i] = b.fail(t.at, diag.Usagef("the formula nests too many choices").Hintf("split it over several derive steps"))
		}
	}
	return texts, rel.Of(rel.Text)
}
