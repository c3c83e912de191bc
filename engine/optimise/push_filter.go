package optimise

import (
	"slices"

	"decant/engine"
	"decant/engine/rel"
)

// pushFilter tells a source of the parts of a filter that set a column against constants. The filter stays.
func (o *optimiser) pushFilter(node rel.Node) rel.Node {
	filter, ok := node.(*rel.Filter)
	if !ok {
		return node
	}
	r := o.routeToSource(filter.Input)
	if r == nil {
		return node
	}
	implied, _ := o.implied(r, filter.Where, true)
	if implied == nil {
		return node
	}
	return o.over(filter, o.ask(r, engine.Request{Where: []engine.Condition{*implied}}))
}

// comparison is the test that an operator stands for where it is true, where it is false, and the operator with its operands swapped.
type comparison struct {
	ifTrue, ifFalse engine.Test
	swapped         string
}

var comparisons = map[string]comparison{
	"=": {engine.OneOf, engine.NoneOf, "="}, "<>": {engine.NoneOf, engine.OneOf, "<>"}, "in": {engine.OneOf, engine.NoneOf, ""},
	"<": {engine.Less, engine.AtLeast, ">"}, "<=": {engine.AtMost, engine.Greater, ">="},
	">": {engine.Greater, engine.AtMost, "<"}, ">=": {engine.AtLeast, engine.Less, "<="},
	"is null":     {engine.IsNull, engine.IsNotNull, ""},
	"starts_with": {ifTrue: engine.StartsWith}, "contains": {ifTrue: engine.Contains},
}

// implied returns a condition that every row meets in which an expression has the given outcome, or nil if it knows none.
// isAll says that no other row meets it.
func (o *optimiser) implied(r *route, e rel.Expr, outcome bool) (c *engine.Condition, isAll bool) {
	call, ok := e.(rel.Call)
	switch {
	case !ok:
		return nil, false
	case call.Name == "not":
		return o.implied(r, call.Args[0], !outcome)
	case call.Name == "and" || call.Name == "or":
		c, isAll = &engine.Condition{Test: engine.AnyOf}, true
		if (call.Name == "and") == outcome {
			c.Test = engine.AllOf
		}
		for _, arg := range call.Args {
			part, isWhole := o.implied(r, arg, outcome)
			isAll = isAll && isWhole
			if part != nil {
				c.Parts = append(c.Parts, *part)
			} else if c.Test == engine.AnyOf {
				return nil, false
			}
		}
		if c.Parts == nil {
			return nil, false
		}
		return c, isAll
	}
	c = o.compared(r, comparisons[call.Name], call.Args, outcome)
	if c == nil && len(call.Args) == 2 {
		c = o.compared(r, comparisons[comparisons[call.Name].swapped], []rel.Expr{call.Args[1], call.Args[0]}, outcome)
	}
	return c, c != nil
}

// compared is implied for a comparison of a column, which comes first, with constants.
func (o *optimiser) compared(r *route, operator comparison, args []rel.Expr, outcome bool) *engine.Condition {
	c := &engine.Condition{Test: operator.ifFalse}
	if outcome {
		c.Test = operator.ifTrue
	}
	if c.Test == "" || !readColumn(c, args[0]) || r.columns[c.Column] < 0 {
		return nil
	}
	c.Column = r.columns[c.Column]
	scan, isScan := r.end.(*engine.Scan)
	if isScan && c.Test == engine.IsNull && scan.Nulls != nil && scan.Nulls[c.Column] != nil { // the source takes those words for values
		return nil
	}
	for _, arg := range args[1:] {
		value, ok := o.constant(arg)
		if !ok {
			return nil
		}
		c.Values = append(c.Values, value)
	}
	return c
}

// readColumn fills in the column that an expression reads, and reports whether it does no more than that.
func readColumn(c *engine.Condition, e rel.Expr) bool {
	switch e := e.(type) {
	case rel.Cell:
		c.Column, c.As = e.Index, rel.Text
		return true
	case rel.Value:
		c.Column, c.As, c.AnyZone = e.Index, e.T.Kind, c.AnyZone || e.T.Zoned
		return true
	case rel.Convert:
		from := e.Arg.Type()
		widens := from.Kind.IsExact() && e.T.Kind.IsExact() && e.T.Scale >= from.Scale || from.Kind.IsTime() && e.T.Kind == rel.Timestamp
		return widens && readColumn(c, e.Arg)
	case rel.Call:
		c.AnyZone = true
		return slices.Contains([]string{rel.ToClock, rel.ToInstant}, e.Name) && len(e.Args) == 1 && readColumn(c, e.Args[0])
	}
	return false
}

// constant returns the plain spelling of an expression that reads no column. That of an instant is in UTC.
func (o *optimiser) constant(e rel.Expr) (string, bool) {
	if convert, ok := e.(rel.Convert); ok && convert.T.Kind.IsExact() && convert.Arg.Type().Kind.IsExact() &&
		convert.T.Scale >= convert.Arg.Type().Scale {
		return o.constant(convert.Arg)
	}
	if literal, ok := e.(rel.Literal); ok {
		return literal.Text, literal.T.Kind != rel.Unknown
	}
	if rel.ReadsColumn(e) {
		return "", false
	}
	if e.Type().Zoned {
		e = rel.Convert{Arg: e, T: rel.Of(rel.Timestamp)}
	}
	return o.Evaluate(e)
}
