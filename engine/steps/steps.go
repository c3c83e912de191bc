// Package steps declares each step in one file: its fields, help and example, and
// how it builds operators over its input. No step writes SQL or knows its engine.
package steps

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/formula"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
)

// Step is a step's fields, as a struct that package spec describes.
type Step interface {
	Build(env Env, in rel.Node) (rel.Node, error)
}

// Env is what a step may ask of the session that plans it.
type Env interface {
	infer.Sampler
	// Rows passes visit all rows of a node, in order, for a step whose columns
	// depend on them. In a first preview, that is all that the first rows give.
	Rows(node rel.Node, visit engine.Emit) error
	// Formula compiles a formula that gives a column, and Condition one that is true or false.
	Formula(text spec.Formula, schema rel.Schema) (rel.Expr, error)
	Condition(text spec.Formula, schema rel.Schema) (rel.Expr, error)
	// Query plans a SELECT over some tables.
	Query(text spec.Template, tables []rel.Table) (rel.Node, error)
	// Open plans another source, with its own steps.
	Open(source spec.Source) (rel.Node, error)
}

// Kind declares a step.
type Kind struct {
	Name string
	// Summary is one line for the menu, and Details says more in the reference.
	Summary, Details string
	// Aliases are other tools' words for it, in any language, which the menu knows.
	Aliases []string
	// Rank places it in the menu, lowest first.
	Rank int
	New  func() Step
	// Propose fills a new step's form in from the data. It may be nil.
	Propose func(View) *spec.Value
	// Server is set for a step that may ask a server. It returns the address in the fields as written, or nothing.
	Server  func(fields *spec.Value) string
	Example Example
}

// Example shows a step at work. It runs as a test, and stands in the reference.
type Example struct {
	// Input and Output are CSV, and Fields is the step's YAML.
	Input, Fields, Output string
	// Files holds other files that the fields name.
	Files map[string]string
}

// View is what the user is looking at when a step is added.
type View struct {
	Columns rel.Schema
	// Column is the cursor's, and Cell the text under it. Columns is never empty.
	Column int
	Cell   string
	// Rows holds some of the first rows. Null is empty text.
	Rows [][]string
}

// Name returns the name of the cursor's column, as a recipe writes it.
func (v View) Name() string { return spec.Plain(v.Columns[v.Column].Name) }

var kinds []*Kind

func register(kind Kind) {
	kinds = append(kinds, &kind)
	slices.SortFunc(kinds, func(a, b *Kind) int { return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Name, b.Name)) })
}

// Kinds returns every step, in the menu's order.
func Kinds() []*Kind { return kinds }

// Find returns the named step.
func Find(name string) (*Kind, error) {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = kind.Name
		if name == kind.Name {
			return kind, nil
		}
	}
	for _, kind := range kinds {
		if slices.Contains(kind.Aliases, name) {
			return nil, diag.About(name, "no step %q", name).Hintf("did you mean %q?", kind.Name)
		}
	}
	return nil, diag.Unknown("step", name, names)
}

// Fields describes the step's fields.
func (k *Kind) Fields() *spec.Field { return spec.Describe(k.New()) }

// Build decodes a step's fields and builds it over in.
func (k *Kind) Build(env Env, fields *spec.Value, params spec.Params, in rel.Node) (rel.Node, error) {
	step := k.New()
	if err := spec.Decode(fields, step, params); err != nil {
		return nil, err
	}
	out, err := step.Build(env, in)
	// On a day with no records, a step's columns are not wrong but unseen.
	for isUnseen(in, subjectOf(err)) {
		in = withUnseen(in, subjectOf(err))
		out, err = step.Build(env, in)
	}
	if err != nil {
		return nil, err
	}
	return out, checkColumns(out.Schema())
}

// subjectOf returns the name that a step's complaint is about, if there is one.
func subjectOf(err error) string {
	if within, ok := errors.AsType[*formula.Error](err); ok {
		return within.Name
	}
	if usage := diag.AsUsage(err); usage != nil {
		return usage.Subject
	}
	return ""
}

// isUnseen reports whether a name may be that of a column which no JSON record was there to show.
func isUnseen(in rel.Node, name string) bool {
	return name != "" && !strings.Contains(name, "*") && in.Schema().Index(name) < 0 && engine.Keyless(in)
}

func withUnseen(in rel.Node, name string) rel.Node {
	note := "there is no JSON record to name the columns, so " + diag.Quote(name) + " is taken to be empty"
	return remarking(withColumn(in, rel.Field{Name: name, Expr: rel.Null}), []string{note})
}

func checkColumns(schema rel.Schema) error {
	if len(schema) > rel.MaxColumns {
		return diag.Usagef("the result would have %s", diag.Count(len(schema), "column")).
			Hintf("the limit is %s", diag.Number(rel.MaxColumns))
	}
	seen := make(map[string]bool, len(schema))
	for _, column := range schema {
		if column.Name == "" {
			return diag.Usagef("a new column needs a name")
		}
		if seen[column.Name] {
			return diag.About(column.Name, "two columns would be named %q", column.Name).
				Hintf("choose another name, or rename the first")
		}
		seen[column.Name] = true
	}
	return nil
}

// freeName returns name, with a suffix if a column has it.
func freeName(schema rel.Schema, name string) string {
	return rel.FreeNames(append(schema.Names(), name))[len(schema)]
}

// pick returns the given columns of in.
func pick(in rel.Node, positions []int) rel.Node {
	return rel.NewProject(in, in.Schema().Refs(positions))
}

// remarking returns in with some notes that each run tells.
func remarking(in rel.Node, notes []string) rel.Node {
	if notes == nil {
		return in
	}
	return &rel.Note{Unary: rel.Over(in), Notes: notes}
}

// withColumn returns in with a column replaced, or else added at the end.
func withColumn(in rel.Node, field rel.Field) rel.Node {
	fields := in.Schema().Refs(in.Schema().All())
	if at := in.Schema().Index(field.Name); at >= 0 {
		fields[at] = field
	} else {
		fields = append(fields, field)
	}
	return rel.NewProject(in, fields)
}

// ExampleStep returns the example as an item of a recipe's steps.
func (k *Kind) ExampleStep() string {
	if strings.HasPrefix(k.Example.Fields, "{") {
		return "- " + k.Name + ": " + k.Example.Fields + "\n"
	}
	return "- " + k.Name + ":\n    " + strings.ReplaceAll(k.Example.Fields, "\n", "\n    ") + "\n"
}
