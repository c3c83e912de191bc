package sqlgen

import (
	"fmt"
	"strings"

	"decant/engine/rel"
)

// expr writes an expression over the columns of in. A Ref gives its cell.
func (q *Query) expr(e rel.Expr, in *Relation) string {
	dialect := q.target.Dialect
	switch e := e.(type) {
	case rel.Ref:
		return in.Columns[e.Index].Cell()
	case rel.Cell:
		return in.Columns[e.Index].Cell()
	case rel.Value:
		if e.T.Kind.IsText() || e.T.Kind == rel.Unknown {
			return in.Columns[e.Index].Cell()
		}
		if in.Columns[e.Index].Value == nil {
			return q.spark.parse(in.Columns[e.Index].Cell(), rel.Column{Name: in.Names[e.Index], Type: e.T})
		}
		return in.Columns[e.Index].Value()
	case rel.Quoted:
		if quoted := in.Columns[e.Index].Quoted; quoted != nil {
			return quoted()
		}
		return "CAST(NULL AS BOOLEAN)"
	case rel.Literal:
		switch {
		case e.T.Kind == rel.Unknown:
			return "NULL"
		case e.T.Kind.IsText():
			return dialect.Text(e.Text)
		}
		return "CAST(" + dialect.Text(e.Text) + " AS " + dialect.TypeName(e.T) + ")"
	case rel.Call:
		args := make([]string, len(e.Args))
		for i, arg := range e.Args {
			args[i] = q.expr(arg, in)
		}
		sql, err := dialect.Call(e, args)
		if err != nil {
			q.fail(err)
		}
		return sql
	case rel.Case:
		var sql strings.Builder
		for i := range e.When {
			fmt.Fprintf(&sql, " WHEN %s THEN %s", q.expr(e.When[i], in), q.expr(e.Then[i], in))
		}
		return "CASE" + sql.String() + " ELSE " + q.expr(e.Else, in) + " END"
	case rel.Convert:
		return dialect.Convert(e, q.expr(e.Arg, in))
	case rel.Format:
		return dialect.Spell(q.expr(e.Arg, in), e.Arg.Type())
	}
	panic(fmt.Sprintf("sqlgen: no SQL for expression %T", e))
}

func cast(value, typeName string, orNull bool) string {
	if orNull {
		return "TRY_CAST(" + value + " AS " + typeName + ")"
	}
	return "CAST(" + value + " AS " + typeName + ")"
}

// exactMean divides two whole numbers, so that the result is rounded only once: 0.2 for 0.1, 0.2 and 0.3.
func exactMean(d Dialect, arg string, scale int) string {
	total := cast("sum("+cast(arg, d.TypeName(rel.Exact(scale)), false)+")", d.TypeName(rel.Of(rel.Text)), false)
	return fmt.Sprintf("(CAST(replace(%s, '.', '') AS DOUBLE) / nullif(count(%s) * 1e%d, 0))", total, arg, scale)
}

// Probe returns a query that selects e from columns of the right types, for asking an engine e's type.
func Probe(e rel.Expr, dialect Dialect) (string, error) {
	q, in, columns := &Query{target: Target{Dialect: dialect}}, &Relation{}, &cte{items: []string{"1"}}
	rel.Walk(e, func(e rel.Expr) {
		index := -1
		switch e := e.(type) {
		case rel.Cell:
			index = e.Index
		case rel.Value:
			index = e.Index
		}
		for len(in.Columns) <= index {
			in.Columns = append(in.Columns, &Column{Cell: once(func() string {
				return q.add(columns, "CAST(NULL AS "+dialect.TypeName(rel.Of(rel.Text))+")")
			})})
		}
		if value, ok := e.(rel.Value); ok {
			in.Columns[index].Value = once(func() string { return q.add(columns, "CAST(NULL AS "+dialect.TypeName(value.T)+")") })
		}
	})
	sql := q.expr(e, in)
	// WHERE refuses what works on more than one row, such as an aggregate.
	return "SELECT " + sql + " FROM (SELECT " + strings.Join(columns.items, ", ") + ") WHERE " + sql + " IS NULL", q.err
}

// operator writes the calls that standard SQL has syntax for, and reports whether name is one.
func operator(name string, args []string) (string, bool) {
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
