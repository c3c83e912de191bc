package sqlgen

import (
	"fmt"
	"strings"
	"sync"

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
		return b.value(e, in)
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
		return b.call(e, b.exprs(e.Args, in)...)
	case rel.Native:
		return b.Expr(e.Formula(), in)
	case rel.Case:
		var sql strings.Builder
		for i := range e.When {
			fmt.Fprintf(&sql, " WHEN %s THEN %s", b.Expr(e.When[i], in), b.Expr(e.Then[i], in))
		}
		return "CASE" + sql.String() + " ELSE " + b.Expr(e.Else, in) + " END"
	case rel.Convert:
		if e.Arg.Type().Kind == rel.Unknown && e.Arg != rel.Null { // a column with no value may hold empty text
			e.OrNull = true
		}
		return dialect.Convert(e, b.Expr(e.Arg, in))
	case rel.Format:
		return b.format(b.Expr(e.Arg, in), e.Arg.Type())
	case rel.Let:
		return dialect.Let(b.NewName("v"), b.exprs(e.Args, in), func(variables []string) string {
			b.variables[e.ID] = variables
			return b.Expr(e.Body, in)
		})
	case rel.Variable:
		return b.variables[e.ID][e.Index]
	}
	panic(fmt.Sprintf("sqlgen: no SQL for expression %T", e))
}

func (b *Builder) exprs(exprs []rel.Expr, in *Relation) []string {
	sql := make([]string, len(exprs))
	for i, e := range exprs {
		sql[i] = b.Expr(e, in)
	}
	return sql
}

func (b *Builder) value(e rel.Value, in *Relation) string {
	column := in.Columns[e.Index]
	switch {
	case e.T.Kind.IsText() || e.T.Kind == rel.Unknown:
		return column.Cell()
	case column.Value == nil:
		value := b.target.Parse(column.Cell(), rel.Column{Name: in.Names[e.Index], Type: e.T})
		if e.Instant {
			return b.call(rel.Call{Name: rel.ReadInstant, T: e.Type()}, value)
		}
		return value
	case e.T.Zoned && !e.Instant:
		return b.call(rel.Call{Name: rel.ToClock, T: e.Type()}, column.Value())
	}
	return column.Value()
}

func (b *Builder) call(call rel.Call, args ...string) string {
	sql, err := b.target.Dialect.Call(call, args)
	if err != nil {
		b.Fail(err)
	}
	return sql
}

func (b *Builder) format(value string, t rel.Type) string {
	if t.Zoned {
		return b.call(rel.Call{Name: rel.SpellInstant, T: rel.Of(rel.Text)}, value)
	}
	return b.target.Dialect.FormatValue(value, t)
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
			in.Columns = append(in.Columns, &Column{Cell: sync.OnceValue(func() string {
				return b.Add(columns, "CAST(NULL AS "+dialect.TypeName(rel.Of(rel.Text))+")")
			})})
		}
		if value, ok := e.(rel.Value); ok {
			in.Columns[index].Value = sync.OnceValue(func() string { return b.Add(columns, "CAST(NULL AS "+dialect.TypeName(value.T)+")") })
		}
	})
	sql := b.Expr(e, in)
	// WHERE refuses what works on more than one row, such as an aggregate.
	return "SELECT " + sql + " FROM (SELECT " + strings.Join(columns.Items, ", ") + ") WHERE " + sql + " IS NULL", b.err
}

// Constant returns a query that selects the cell of an expression that reads no column.
func Constant(e rel.Expr, dialect Dialect) (string, error) {
	b := NewBuilder(Target{Dialect: dialect}, diag.Step{})
	return "SELECT " + b.Expr(rel.Format{Arg: e}, &Relation{}), b.err
}
