package formula

import (
	"slices"

	"decant/engine/rel"
	"decant/engine/scalar"
)

// chosen is the other reading of a choice among cells: as they were spelt.
type chosen struct {
	cell rel.Expr // null where the value is
	// before is the cell before any nullif around it, so that nested ones test their value only once.
	before rel.Expr
	typ    rel.Type
	// pair is the value and the cell as one row, if they can be worked out together.
	pair rel.Expr
}

// choice returns the result of the first condition that holds, or the last result.
func (b *binder) choice(t term, conditions, results []term) term {
	values, typ := b.blend(results)
	when, last := each(conditions, b.condition), len(values)-1
	choose := func(arms []rel.Expr, typ rel.Type) rel.Expr {
		return rel.Case{When: when, Then: arms[:last], Else: arms[last], T: typ}
	}
	t.expr = onClock(choose(values, typ))
	t.chosen = b.choose(results, values, typ, func(cells []rel.Expr) rel.Expr { return choose(cells, rel.Of(rel.Text)) })
	if t.chosen != nil && slices.ContainsFunc(results, func(arm term) bool { return arm.chosen != nil && arm.chosen.pair != nil }) {
		t.chosen.pair = choose(b.armPairs(results), rel.Of(rel.Other))
	}
	return t
}

// armPairs returns the value and the cell of each result of a choice as one row. Each is worked out only if it is chosen.
func (b *binder) armPairs(results []term) []rel.Expr {
	lets, named := make([]rel.Let, len(results)), make([]term, len(results))
	for i, arm := range results {
		b.lets++
		lets[i].ID = b.lets
		named[i] = nameIn(&lets[i], arm)
	}
	values, _ := b.blend(named)
	pairs := make([]rel.Expr, len(results))
	for i, let := range lets {
		cell, _ := b.spelling(named[i], values[i])
		pairs[i] = rel.Apply("row", rel.Other, values[i], cell)
		if let.Args != nil {
			let.Body = pairs[i]
			pairs[i] = let
		}
	}
	return pairs
}

// extreme binds greatest and least. They find their cell by their value, so a deep nest of them would work out
// each level's value again at every level above it. There each level hands up the two together.
func (b *binder) extreme(t term, name string, args []term) term {
	const longestRepeated = 1000
	t = b.pick(t, name, args)
	if t.chosen == nil {
		return t
	}
	b.lets++
	let, named := rel.Let{ID: b.lets}, make([]term, len(args))
	for i, arg := range args {
		named[i] = nameIn(&let, arg)
	}
	if let.Args != nil {
		let.Body = b.pick(t, name, named).pair()
		t.chosen.pair = let
		if sizeOf(t.chosen.cell) > longestRepeated {
			t.chosen.cell = partOf(let, "2", rel.Of(rel.Text))
			t.chosen.before = t.chosen.cell
		}
	}
	return t
}

// nameIn adds a choice or a large term to the arguments of a Let, and returns what stands for it in the body.
func nameIn(let *rel.Let, t term) term {
	if t.form != computedTerm || t.chosen == nil && !isLarge(t.expr) {
		return t
	}
	value, _ := instantIn(t.expr)
	variable := rel.Variable{ID: let.ID, Index: len(let.Args), T: value.Type(), Constant: !rel.ReadsColumn(value)}
	if t.chosen == nil {
		let.Args, t.expr = append(let.Args, value), onClock(variable)
		return t
	}
	variable.T = rel.Of(rel.Other)
	let.Args, t.expr = append(let.Args, t.pair()), onClock(partOf(variable, "1", value.Type()))
	t.chosen = &chosen{cell: partOf(variable, "2", rel.Of(rel.Text)), typ: t.chosen.typ}
	return t
}

// pair returns a choice's value and cell as one row.
func (t term) pair() rel.Expr {
	if t.chosen.pair != nil {
		return t.chosen.pair
	}
	value, _ := instantIn(t.expr)
	return rel.Apply("row", rel.Other, value, t.chosen.cell)
}

func partOf(row rel.Expr, position string, t rel.Type) rel.Expr {
	return rel.Call{Name: "struct_extract_at", Args: []rel.Expr{row, rel.Literal{Text: position, T: rel.Of(rel.Integer)}}, T: t}
}

// pick binds coalesce, greatest and least.
func (b *binder) pick(t term, name string, args []term) term {
	values, typ := b.blend(args)
	if _, _, clash := b.common(args); clash != nil && name != "coalesce" {
		b.compare("<", args) // for its error: values with no common type have no order
	}
	picked := rel.Call{Name: name, Args: values, T: typ}
	t.expr = onClock(picked)
	t.chosen = b.choose(args, values, typ, func(cells []rel.Expr) rel.Expr {
		if name == "coalesce" {
			return rel.Apply(name, rel.Text, cells...)
		}
		last := len(values) - 1
		if last == 0 {
			return cells[0]
		}
		return b.share(slices.Concat([]rel.Expr{picked}, values[:last], cells), 1, func(shared []rel.Expr) rel.Expr {
			picked, values, cells := shared[0], shared[1:1+last], shared[1+last:]
			picked, _ = instantIn(picked)
			when := make([]rel.Expr, last)
			for i := range when {
				value, _ := instantIn(values[i])
				when[i] = rel.Apply("=", rel.Boolean, value, picked)
			}
			return rel.Case{When: when, Then: cells[:last], Else: cells[last], T: rel.Of(rel.Text)}
		})
	})
	return t
}

func (b *binder) nullIf(t, first, second term) term {
	asRead := b.comparesAsRead([]term{first, second})
	value := b.shareFirst([]term{first, second}, func(terms []term) rel.Expr {
		equal := b.compare("=", terms)
		if asRead {
			return rel.If(equal, rel.Null, b.asText(terms[0]))
		}
		values, _ := b.blend(terms[:1])
		return rel.If(equal, rel.Null, values[0])
	})
	t.expr = onClock(value)
	t.chosen = b.choose([]term{first}, []rel.Expr{value}, value.Type(), func(cells []rel.Expr) rel.Expr { return cells[0] })
	if t.chosen != nil {
		if first.chosen != nil {
			t.chosen.before = first.chosen.before
		}
		t.chosen.cell = rel.If(rel.Apply("is null", rel.Boolean, value), rel.Null, t.chosen.before)
	}
	return t
}

// choose returns the cell that among takes from those of the arms, whose values are of type common.
// It returns nil if no arm has a spelling of its own, or if their spellings could not be read as one column.
func (b *binder) choose(arms []term, values []rel.Expr, common rel.Type, among func(cells []rel.Expr) rel.Expr) *chosen {
	hasValues := common.Kind.IsNumber() || common.Kind.IsTime() || common.Kind == rel.Duration || common.Kind == rel.Boolean
	if !hasValues || !slices.ContainsFunc(arms, func(arm term) bool { return arm.form == columnTerm || arm.chosen != nil }) {
		return nil
	}
	var typ rel.Type
	cells := make([]rel.Expr, len(arms))
	for i, arm := range arms {
		var own rel.Type
		cells[i], own = b.spelling(arm, values[i])
		typ = rel.Unify(typ, own)
	}
	if typ.Doubtful() {
		return nil
	}
	typ.Scale, typ.Wide, typ.Zoned = common.Scale, common.Wide, common.Zoned
	cell := among(cells)
	return &chosen{cell: cell, before: cell, typ: typ}
}

// spelling returns the cell for one arm of a choice, and the type that reads it.
func (b *binder) spelling(arm term, value rel.Expr) (rel.Expr, rel.Type) {
	own := b.typeOf(arm)
	switch {
	case arm.chosen != nil:
		return arm.chosen.cell, arm.chosen.typ
	case arm.form == columnTerm:
		cell := rel.Cell{Index: arm.index, ByType: true}
		empty := rel.Apply("is null", rel.Boolean, b.asValue(arm))
		if own.HasInvalid || own.Kind == rel.Unknown { // passing an odd cell on is no computing
			empty = rel.Apply("=", rel.Boolean, rel.Apply("trim", rel.Text, cell, rel.TextOf(scalar.Spaces)), rel.TextOf(""))
		}
		return rel.If(empty, rel.Null, cell), own
	case own.Kind == rel.Unknown:
		return rel.Format{Arg: value}, own
	case own.Kind.IsTime() || arm.flexible() && !value.Type().Kind.IsNumber():
		return rel.Format{Arg: value}, value.Type()
	case arm.flexible():
		value, _ = numberLiteral(arm.text)
	default:
		value = arm.expr
	}
	if literal, ok := value.(rel.Literal); ok {
		return rel.TextOf(literal.Text), literal.T
	}
	return rel.Format{Arg: value}, own
}
