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

// Step is a struct of a step's fields, with the tags that package spec reads.
type Step interface {
	Build(env Env, in rel.Node) (rel.Node, error)
}

// Env is what a step may ask of the session that plans it.
type Env interface {
	infer.Sampler
	// Rows passes visit all rows of a node, in order, for a step whose columns
	// depend on them. In a first preview, it reads only the first rows of each source.
	Rows(node rel.Node, visit engine.Emit) error
	// Formula compiles a formula that gives a column, and Condition one that is true or false.
	Formula(text spec.Formula, schema rel.Schema) (rel.Expr, error)
	Condition(text spec.Formula, schema rel.Schema) (rel.Expr, error)
	// FormulaForEach compiles a formula once for each of some columns, which it calls cell.
	FormulaForEach(text spec.Formula, schema rel.Schema, columns []int) ([]rel.Expr, error)
	// Query plans a SELECT over some tables.
	Query(text spec.Template, tables []rel.Table) (rel.Node, error)
	// Open plans another source, with its own steps.
	Open(source spec.Source) (rel.Node, error)
	// Use plans the steps of another recipe over a node.
	Use(other Inclusion, in rel.Node) (rel.Node, error)
}

// Kind declares a step.
type Kind struct {
	Name string
	// Summary is one line for the menu, and Details says more in the reference.
	Summary, Details string
	// Aliases are other tools' names for the step, in any language. The menu's search finds them too.
	Aliases []string
	// Rank places it in the menu, lowest first.
	Rank int
	New  func() Step
	// Says tells what a step with some fields does, in a few words for the list of steps. It returns nothing if they do not tell yet.
	Says func(fields *spec.Value) string
	// Propose fills a new step's form in from the data. It may be nil.
	Propose func(View) *spec.Value
	// Server is set for a step that may ask a server. It returns the address in the fields as written, or nothing.
	Server func(fields *spec.Value) string
	// Whole reports whether the step, with these fields, means something only for all rows of its input together. It may be nil.
	Whole   func(fields *spec.Value) bool
	Example Example
}

// Example shows a step at work. It runs as a test, and stands in the reference.
type Example struct {
	// Input and Output are CSV, and Fields is the step's YAML.
	Input, Fields, Output string
	// Files holds other files that the fields name.
	Files map[string]string
}

// kinds is filled by the init function of each step's file, and never changes afterwards.
var kinds []*Kind

func register(kind Kind) {
	kinds = append(kinds, &kind)
	slices.SortFunc(kinds, func(a, b *Kind) int { return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Name, b.Name)) })
}

// Kinds returns every step, in the menu's order.
func Kinds() []*Kind { return kinds }

// Find returns the named step.
func Find(name string) (*Kind, error) {
	if name == Todo {
		return TodoKind, nil
	}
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
	out, err := (&aliasing{Env: env}).build(step, in)
	// A JSON source with no records has no columns. The recipe must still run on it,
	// so each column that the step asks for is added, empty, and the step is built again.
	for mayBeUnseen(in, subjectOf(err)) {
		in = withUnseenColumn(in, subjectOf(err))
		out, err = step.Build(env, in)
	}
	if err != nil {
		return nil, err
	}
	return out, cmp.Or(checkColumns(out.Schema()), refuseOrderAsText(out))
}

// subjectOf returns the name that a step's error is about, if there is one.
func subjectOf(err error) string {
	if within, ok := errors.AsType[*formula.Error](err); ok {
		return within.Name
	}
	if usage := diag.AsUsage(err); usage != nil {
		return usage.Subject
	}
	return ""
}

// mayBeUnseen reports whether in may lack the named column only because its JSON source had no records.
func mayBeUnseen(in rel.Node, name string) bool {
	return name != "" && !strings.Contains(name, "*") && in.Schema().Index(name) < 0 && engine.Keyless(in)
}

func withUnseenColumn(in rel.Node, name string) rel.Node {
	note := "there is no JSON record to name the columns, so " + diag.Quote(name) + " is taken to be empty"
	return withNotes(withColumn(in, rel.Field{Name: name, Expr: rel.Null}), []string{note})
}

// withUnseenColumns adds an empty column for each of some names that mayBeUnseen.
func withUnseenColumns(in rel.Node, names []string) rel.Node {
	for _, name := range names {
		if mayBeUnseen(in, name) {
			in = withUnseenColumn(in, name)
		}
	}
	return in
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

// ExampleStep returns the example as an item of a recipe's steps.
func (k *Kind) ExampleStep() string {
	if strings.HasPrefix(k.Example.Fields, "{") {
		return "- " + k.Name + ": " + k.Example.Fields + "\n"
	}
	return "- " + k.Name + ":\n    " + strings.ReplaceAll(k.Example.Fields, "\n", "\n    ") + "\n"
}
