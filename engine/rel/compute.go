package rel

import "slices"

// Computing is a node that evaluates expressions.
type Computing interface {
	Node
	// Exprs returns the expressions that the node evaluates over each input.
	Exprs() [][]Expr
}

// Field is a named expression.
type Field struct {
	Name string
	Expr Expr
}

// Refs returns a field that passes on each of the given columns.
func (s Schema) Refs(indexes []int) []Field {
	fields := make([]Field, len(indexes))
	for i, index := range indexes {
		fields[i] = Field{Name: s[index].Name, Expr: s.Ref(index)}
	}
	return fields
}

func fieldExprs(fields []Field) []Expr {
	exprs := make([]Expr, len(fields))
	for i, field := range fields {
		exprs[i] = field.Expr
	}
	return exprs
}

func fieldSchema(fields []Field) Schema {
	schema := make(Schema, len(fields))
	for i, field := range fields {
		schema[i] = Column{Name: field.Name, Type: field.Expr.Type()}
	}
	return schema
}

// passOrRead adds to needs what an output column asks of the input: a Ref hands its use on.
func passOrRead(needs []Use, expr Expr, use Use) {
	if ref, ok := expr.(Ref); ok {
		needs[ref.Index] |= use
	} else {
		Reads(needs, expr)
	}
}

// Project gives one column for each field.
type Project struct {
	Unary
	Fields []Field
	// Alike, if set, lets an engine work faster. It lists all computed fields, in sets that have one formula. In that each field
	// reads the input column at its own index, and those have one type. Every other field passes its own column on.
	Alike   [][]int
	columns Schema
}

// NewProject returns the projection of input onto fields.
func NewProject(input Node, fields []Field) *Project {
	return &Project{Unary: Over(input), Fields: fields, columns: fieldSchema(fields)}
}

// Schema implements Node.
func (p *Project) Schema() Schema { return p.columns }

// Exprs implements Computing.
func (p *Project) Exprs() [][]Expr { return [][]Expr{fieldExprs(p.Fields)} }

// OnlyPicks reports whether every field is a Ref, so that nothing is computed.
func (p *Project) OnlyPicks() bool {
	return !slices.ContainsFunc(p.Fields, func(f Field) bool { _, isRef := f.Expr.(Ref); return !isRef })
}

// Needs implements Node.
func (p *Project) Needs(out []Use) [][]Use {
	needs := p.unused()
	for i, field := range p.Fields {
		passOrRead(needs, field.Expr, out[i])
	}
	return [][]Use{needs}
}

// FanOut implements Rearranging.
func (p *Project) FanOut() int {
	if p.OnlyPicks() {
		return 1
	}
	return 0
}

// Over implements Rearranging.
func (p *Project) Over(input Node) Node { return NewProject(input, p.Fields) }

func (p *Project) String() string {
	if p.OnlyPicks() {
		return "pick"
	}
	return "compute"
}

// Filter keeps the rows for which Where is true.
type Filter struct {
	Unary
	Where Expr
}

// Exprs implements Computing.
func (f *Filter) Exprs() [][]Expr { return [][]Expr{{f.Where}} }

// Needs implements Node.
func (f *Filter) Needs(out []Use) [][]Use { return [][]Use{Reads(slices.Clone(out), f.Where)} }

func (*Filter) String() string { return "filter" }
