package steps

import (
	"fmt"
	"slices"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

// Compare names the step that tells what has changed.
const Compare = "compare"

func init() {
	register(Kind{
		Name: Compare, Rank: 16,
		Summary: "List what has changed since an older copy of the rows",
		Details: "Rows pair by their keys and columns by their names, in any order. The result has a row for each changed cell and " +
			"for each added or removed row, in the order of the new rows, with the removed ones last. " +
			"Numbers and times compare by value, so 5.00 is 5. Notes name the columns that came or went, and count the changes. " +
			"A key that one side has twice stops the run. [What changed?](compare.md) has the rules.",
		Aliases: []string{
			"diff", "difference", "changes", "delta", "merge rows (diff)", "what changed", "比较", "对比", "差异", "合并记录",
		},
		New:     func() Step { return &compareStep{} },
		Says:    says("Compare with {with}[ by {keys}]"),
		Propose: func(View) *spec.Value { return spec.Mapping() },
		Whole:   func(*spec.Value) bool { return true },
		Example: Example{
			Input:  "id,amount\n4,8\n2,6.5\n1,5\n",
			Files:  map[string]string{"old.csv": "id,amount\n1,5.00\n2,6.00\n3,7.00\n"},
			Fields: `{with: {file: old.csv}, keys: [id]}`,
			Output: "change,id,column,old,new\nadded,4,,,\nchanged,2,amount,6.00,6.5\nremoved,3,,,\n",
		},
	})
}

type compareStep struct {
	With   spec.Source  `spec:"required" label:"Old rows" help:"The old rows: a source, which may have steps of its own"`
	Keys   spec.Columns `label:"Rows pair by" help:"The columns that together tell the rows apart"`
	Ignore spec.Columns `label:"Do not compare" help:"Columns whose changes do not count: names or * patterns"`
	Show   string       `default:"cells" choices:"cells|rows" means:"cells=a row for each changed cell|rows=whole rows" help:"cells gives a row for each changed cell; rows gives whole rows, with the old cells that changed as JSON"`
	Exact  bool         `label:"Compare as spelt" form:"more" help:"Compare cells as they are spelt, so that 5.00 is not 5"`
}

// ShowRows is the choice that gives whole rows.
const ShowRows = "rows"

func (s *compareStep) Build(env Env, in rel.Node) (rel.Node, error) {
	old, err := env.Open(s.With)
	if err != nil {
		return nil, err
	}
	if len(s.Keys) == 0 {
		return nil, askForKeys(env, in, old)
	}
	in, old = withColumnsOf(in, old), withColumnsOf(old, in)
	keys, err := s.Keys.In(in.Schema())
	if err != nil {
		return nil, diag.Errorf("in the new rows, %w", err)
	}
	old = withUnseenColumns(old, in.Schema().Pick(keys).Names())
	c := &comparison{env: env, new: in, old: old, partners: partnersOf(in.Schema(), old.Schema())}
	for _, key := range keys {
		if c.partners[key] < 0 {
			name := in.Schema()[key].Name
			return nil, diag.Errorf("in the old rows, %w", ofOtherSide(old, diag.NoColumn(name, diag.Suggest(name, old.Schema().Names()))))
		}
	}
	// A column may be ignored that only one side has.
	ignored, err := s.Ignore.In(slices.Concat(in.Schema(), old.Schema().Pick(c.gone())))
	if err != nil {
		return nil, err
	}
	c.noteColumns(ignored)
	node, err := c.plan(s, keys, ignored)
	if err != nil {
		return nil, err
	}
	return withNotes(node, c.notes), nil
}

// withColumnsOf gives a side that has no columns, as an empty file has none, those of the other side.
func withColumnsOf(side, other rel.Node) rel.Node {
	if len(side.Schema()) > 0 {
		return side
	}
	var fields []rel.Field
	for _, name := range other.Schema().Names() {
		fields = append(fields, rel.Field{Name: name, Expr: rel.Null})
	}
	return rel.NewProject(side, fields)
}

// partnersOf returns, for each new column, the old one of its name, or else one that differs only in case or spaces, or -1.
func partnersOf(is, was rel.Schema) []int {
	partners := was.Indexes(is)
	alike := map[string][]int{}
	for _, at := range unpaired(was, partners) {
		folded := rel.Fold(was[at].Name)
		alike[folded] = append(alike[folded], at)
	}
	for i, column := range is {
		if folded := rel.Fold(column.Name); partners[i] < 0 && len(alike[folded]) == 1 {
			partners[i] = alike[folded][0]
			delete(alike, folded)
		}
	}
	return partners
}

func unpaired(was rel.Schema, partners []int) []int {
	return was.Except(slices.DeleteFunc(slices.Clone(partners), func(at int) bool { return at < 0 })...)
}

// comparison is a compare step while it is built.
type comparison struct {
	env      Env
	new, old rel.Node
	partners []int
	notes    []string
}

// gone returns the columns that only the old rows have.
func (c *comparison) gone() []int { return unpaired(c.old.Schema(), c.partners) }

// noteColumns tells of the columns that came, went or are spelt otherwise. ignored counts the gone columns after the new ones.
func (c *comparison) noteColumns(ignored []int) {
	is, was := c.new.Schema(), c.old.Schema()
	var came, went, respelt []string
	for i, partner := range c.partners {
		switch {
		case partner < 0 && !slices.Contains(ignored, i):
			came = append(came, diag.Quote(is[i].Name))
		case partner >= 0 && was[partner].Name != is[i].Name:
			respelt = append(respelt, diag.Quote(is[i].Name)+" was "+diag.Quote(was[partner].Name))
		}
	}
	for i, at := range c.gone() {
		if !slices.Contains(ignored, len(is)+i) {
			went = append(went, diag.Quote(was[at].Name))
		}
	}
	if respelt != nil {
		c.notes = append(c.notes, "column "+diag.List(respelt)+" in the old rows")
	}
	if came != nil {
		c.notes = append(c.notes, fmt.Sprintf("added %s: %s", diag.Count(len(came), "column"), diag.List(came)))
	}
	if went != nil {
		c.notes = append(c.notes, fmt.Sprintf("removed %s: %s", diag.Count(len(went), "column"), diag.List(went)))
	}
}

func (c *comparison) plan(s *compareStep, keys, ignored []int) (rel.Node, error) {
	is, was := c.new.Schema(), c.old.Schema()
	node := &rel.Compare{Exact: s.Exact, Whole: s.Show == ShowRows}
	newSide, oldSide := &rel.Keyed{Rule: rel.Matching}, &rel.Keyed{Rule: rel.Matching}
	var newFields, oldFields []rel.Field
	var shown rel.Schema
	for i, column := range slices.Concat(keys, is.Except(keys...)) {
		partner, isKey, at := c.partners[column], i < len(keys), len(newFields)
		isCompared := !isKey && partner >= 0 && !slices.Contains(ignored, column)
		if !isKey && !isCompared && !node.Whole {
			continue
		}
		name, both, oldCell := is[column].Name, is[column].Type, rel.Null
		if partner >= 0 {
			both, oldCell = rel.Unify(both, was[partner].Type), was.Ref(partner)
		}
		newFields, oldFields = append(newFields, rel.Field{Name: name, Expr: is.Ref(column)}), append(oldFields, rel.Field{Name: name, Expr: oldCell})
		if isKey || node.Whole {
			node.Shown, shown = append(node.Shown, at), append(shown, rel.Column{Name: name, Type: both})
		}
		if !isKey && !isCompared {
			continue
		}
		newAs, oldAs, err := c.readAs(column, s.Exact)
		if err != nil {
			return nil, err
		}
		if isCompared {
			node.Compared = append(node.Compared, rel.Compared{Column: at, NewAs: newAs, OldAs: oldAs})
			continue
		}
		node.Keys = append(node.Keys, at)
		newSide.Keys, oldSide.Keys = append(newSide.Keys, rel.Key{Column: at, As: newAs}), append(oldSide.Keys, rel.Key{Column: at, As: oldAs})
	}
	newSide.Input, oldSide.Input = rel.NewProject(c.new, newFields), rel.NewProject(c.old, oldFields)
	node.New, node.Old, node.Columns = newSide, oldSide, changeColumns(shown, node.Whole)
	return node, nil
}

// changeColumns returns the result's columns. The rows' own keep their names, and the step's give way.
func changeColumns(shown rel.Schema, whole bool) rel.Schema {
	own := func(name string, kind rel.Kind) rel.Column {
		return rel.Column{Name: freeName(shown, name), Type: rel.Of(kind)}
	}
	columns := append(rel.Schema{own("change", rel.Text)}, shown...)
	if whole {
		return append(columns, own("old", rel.JSON))
	}
	return append(columns, own("column", rel.Text), own("old", rel.Text), own("new", rel.Text))
}

// readAs returns the types by which a column's new and old cells are read.
func (c *comparison) readAs(column int, exact bool) (newAs, oldAs rel.Type, err error) {
	text := rel.Of(rel.Text)
	if exact {
		return text, text, nil
	}
	is, was := c.new.Schema()[column], c.old.Schema()[c.partners[column]]
	// MySQL and SQLite keep a boolean as 1 or 0.
	holdsBooleans := func(a, b rel.Kind) bool { return a == rel.Boolean && (b == rel.Boolean || b == rel.Integer) }
	if holdsBooleans(is.Type.Kind, was.Type.Kind) || holdsBooleans(was.Type.Kind, is.Type.Kind) {
		return is.Type, was.Type, nil
	}
	if is.Type.Kind == rel.JSON && was.Type.Kind == rel.JSON {
		return is.Type, was.Type, nil
	}
	// A side that is text only because of stray words or quotes is read by the other side's type.
	var borrowsType bool
	switch {
	case is.Type == text && hasDistance(was.Type):
		borrowsType, err = c.mayHoldValues(c.new, column)
	case was.Type == text && hasDistance(is.Type):
		borrowsType, err = c.mayHoldValues(c.old, c.partners[column])
	}
	if err != nil {
		return text, text, err
	}
	if borrowsType && is.Type == text {
		is.Type = was.Type
	} else if borrowsType {
		was.Type = is.Type
	}
	newAs, oldAs, unclear := cells.MatchAs(is, was)
	switch {
	case unclear != nil:
		c.notes = append(c.notes, fmt.Sprintf("compared column %s as text, since one side's spelling cannot be told", diag.Quote(is.Name)))
		return text, text, nil
	case newAs == text && (hasDistance(is.Type) || hasDistance(was.Type)) && is.Type.Kind != rel.Unknown && was.Type.Kind != rel.Unknown:
		const note = "compared column %s as text, since it held %s and now holds %s"
		c.notes = append(c.notes, fmt.Sprintf(note, diag.Quote(is.Name), contentsOf(was.Type), contentsOf(is.Type)))
	}
	return newAs, oldAs, nil
}

// mayHoldValues reports whether a column is text only because of words among its cells, or of JSON's quotes.
// Its numbers and times are then read as the other side's are.
func (c *comparison) mayHoldValues(side rel.Node, column int) (bool, error) {
	guessers := make([]cells.Guesser, 1)
	quoted, err := guessFromText(c.env, side, []int{column}, guessers)
	return quoted || !isStatedText(guessers[0].Type()), err
}

func contentsOf(t rel.Type) string {
	if t.Kind.IsText() {
		return t.String()
	}
	return kindAndUnit(t)
}
