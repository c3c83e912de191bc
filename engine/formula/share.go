package formula

import (
	"slices"

	"decant/engine/rel"
)

const (
	// repeatedSize is the size up to which an expression is written again, which is faster than naming it.
	repeatedSize = 24
	// maxSize is far more than a formula of maxFormulaBytes comes to if it grows with its length.
	maxSize = 500_000
)

func sizeOf(e rel.Expr) (size int) {
	rel.Walk(e, func(rel.Expr) { size++ })
	return size
}

func isLarge(e rel.Expr) bool { return sizeOf(e) > repeatedSize }

// share returns body's expression, which may use values[:repeated] several times without doubling in size at each level
// of nesting. Its other operands are to be among values too, since DuckDB binds the body of a Let twice.
func (b *binder) share(values []rel.Expr, repeated int, body func([]rel.Expr) rel.Expr) rel.Expr {
	if !slices.ContainsFunc(values[:repeated], isLarge) {
		return body(values)
	}
	b.lets++
	let, names := rel.Let{ID: b.lets}, slices.Clone(values)
	for i, value := range values {
		if isLarge(value) {
			value, _ = instantIn(value)
			names[i] = onClock(rel.Variable{ID: let.ID, Index: len(let.Args), T: value.Type(), Constant: !rel.ReadsColumn(value)})
			let.Args = append(let.Args, value)
		}
	}
	let.Body = body(names)
	return let
}

// shareFirst is share for terms that are not yet typed, of which body repeats only the first.
func (b *binder) shareFirst(terms []term, body func([]term) rel.Expr) rel.Expr {
	return b.share(each(terms, func(t term) rel.Expr { return t.expr }), 1, func(values []rel.Expr) rel.Expr {
		named := slices.Clone(terms)
		for i, value := range values {
			named[i].expr = value
		}
		return body(named)
	})
}

// outline returns what has the SQL type of argument i of a call, so that typing the call does not bind all that is inside it again.
func (b *binder) outline(i int, arg rel.Expr) rel.Expr {
	_, converted := arg.(rel.Convert)
	t := arg.Type().Computed()
	told := converted || t.Kind == rel.Text || t.Kind == rel.Float || t.Kind == rel.Boolean || t.Kind.IsTime()
	if !told || !isLarge(arg) || !rel.ReadsColumn(arg) {
		return arg
	}
	return rel.Value{Index: len(b.schema) + i, T: t}
}
