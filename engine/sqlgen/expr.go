package sqlgen

import (
	"fmt"
	"strings"

	"decant/engine/diag"
	"decant/engine/rel"
)

// Expr writes an expression over the columns of in. A Ref gives its cell.
func (b *Builder) Expr(e rel.Expr, in *Relation) string {
	dialect := b.target.Dialect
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
			return b.target.Parse(in.Columns[e.Index].Cell(), rel.Column{Name: in.Names[e.Index], Type: e.T})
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
			args[i] = b.Expr(arg, in)
		}
		sql, err := dialect.Call(e, args)
		if err != nil {
			b.Fail(err)
		}
		return sql
	case rel.Case:
		var sql strings.Builder
		for i := range e.When {
			fmt.Fprintf(&sql, " WHEN %s THEN %s", b.Expr(e.When[i], in), b.Expr(e.Then[i], in))
		}
		return "CASE" + sql.String() + " ELSE " + b.Expr(e.Else, in) + " END"
	case rel.Convert:
		return dialect.Convert(e, b.Expr(e.Arg, in))
	case rel.Format:
		return dialect.FormatValue(b.Expr(e.Arg, in), e.Arg.Type())
	}
	panic(fmt.Sprintf("sqlgen: no SQL for expression %T", e))
}

// Probe returns a query that selects e from columns of the right types, for asking an engine e's type.
func Probe(e rel.Expr, dialect Dialect) (string, error) {
	b := NewBuilder(Target{Dialect: dialect}, diag.Step{})
	in := &Relation{}
	columns := &CTE{Items: []string{"1"}}
	rel.Walk(e, func(e rel.Expr) {
		index := -1
		switch e := e.(type) {
		case rel.Cell:
			index = e.Index
		case rel.Value:
			index = e.Index
		}
		for len(in.Columns) <= index {
			in.Columns = append(in.Columns, &Column{Cell: Once(func() string {
				return b.Add(columns, "CAST(NULL AS "+dialect.TypeName(rel.Of(rel.Text))+")")
			})})
		}
		if value, ok := e.(rel.Value); ok {
			in.Columns[index].Value = Once(func() string { return b.Add(columns, "CAST(NULL AS "+dialect.TypeName(value.T)+")") })
		}
	})
	sql := b.Expr(e, in)
	// WHERE refuses what works on more than one row, such as an aggregate.
	return "SELECT " + sql + " FROM (SELECT " + strings.Join(columns.Items, ", ") + ") WHERE " + sql + " IS NULL", b.err
}
