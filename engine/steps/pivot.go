package steps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "pivot", Rank: 2,
		Summary: "Turn rows of key and value into columns",
		Details: "Rows and new columns come in order of first appearance. Cells are compared as in group, " +
			"and a new column is named by its key's first spelling. A null key gives the column (blank), " +
			"and empty text (empty). A name that is taken gets a suffix, with a note. " +
			"Values that mix words and numbers get a type for each key. Without an op, cells stay as they are, " +
			"and two rows for one cell stop the run. Without keys, the columns are found anew on each run, " +
			"so list them if later steps or an output table rely on them. The result may have " + diag.Count(rel.MaxColumns, "column") + ".",
		Aliases: []string{
			"denormaliser", "denormalizer", "pivot_wider", "spread", "crosstab", "unstack", "long to wide", "dcast",
			"行转列", "列转行", "透视", "透视列",
		},
		New:     func() Step { return &pivotStep{} },
		Says:    says("Pivot[ {op} of][ {value}] by {key}"),
		Propose: proposePivot,
		Example: Example{
			Input:  "shop,month,count\nA,Jan,5\nA,Feb,7\nB,Feb,2\n",
			Fields: `{by: [shop], key: month, value: count}`,
			Output: "shop,Jan,Feb\nA,5,7\nB,,2\n",
		},
	})
}

type pivotStep struct {
	By         spec.Columns `label:"One row for each" help:"The columns whose cells make a row; by default all but key and value"`
	Key        spec.Column  `label:"One column for each" spec:"required" help:"The column whose cells name the new columns"`
	Value      spec.Columns `label:"Fill cells from" help:"The column that fills them, or several; op count needs none"`
	Op         rel.Op       `label:"Combine several by" choices:"count|count_distinct|sum|mean|median|percentile|min|max|stddev|first|last|concat|list" help:"What to make of several values for one cell, as in group"`
	At         string       `label:"Percentile" when:"op=percentile" help:"Which percentile, from 0 to 100"`
	Separator  string       `label:"With between" default:"," when:"op=concat" help:"What concat puts between values"`
	Names      string       `label:"Name columns as" form:"more" help:"The new columns' names; by default {key}, or {value}_{key} for several values"`
	Keys       []string     `label:"Only these columns" form:"more" help:"A fixed list of keys, outside which a key is an error; by default those in the data"`
	DropOthers bool         `label:"Leave out others" form:"more" help:"Leave out the values whose key is not in keys"`
	Fill       *string      `label:"In empty cells put" form:"more" help:"What goes in a cell that no row gives; by default null"`
}

// The names that stand for a null key and for an empty one.
const (
	blankKey = "(blank)"
	emptyKey = "(empty)"
)

func (s *pivotStep) Build(env Env, in rel.Node) (rel.Node, error) {
	node, err := s.resolveColumns(in)
	if err != nil {
		return nil, err
	}
	pattern, err := s.pattern(len(node.Values))
	if err != nil {
		return nil, err
	}
	node.Keys, err = s.keys(env, node)
	if err != nil {
		return nil, err
	}
	mixesWords, err := s.valuesMixWords(env, node)
	if err != nil {
		return nil, err
	}
	if s.Op != "" {
		if err := s.aggregate(node); err != nil {
			return nil, err
		}
	}
	var keys []int
	node.Input, keys = readKeys(node.Input, append(slices.Clip(node.By), node.Key))
	node.ByKeys, node.KeyKeys = keys[:len(node.By)], keys[len(node.By)]
	schema := node.Input.Schema()
	node.Columns = schema.Pick(node.By)
	for _, value := range schema.Pick(node.Values) {
		t := s.filledType(value.Type)
		for _, key := range node.Keys {
			name := strings.NewReplacer("{key}", keyName(key), "{value}", value.Name).Replace(pattern)
			node.Columns = append(node.Columns, rel.Column{Name: name, Type: t})
		}
	}
	if len(node.Columns) == 0 {
		return nil, diag.Typef("there is no key to make a column of").Hintf("list the keys, or give columns under by")
	}
	var notes []string
	for i, name := range rel.FreeNames(node.Columns.Names()) {
		if taken := node.Columns[i].Name; name != taken {
			node.Columns[i].Name = name
			notes = append(notes, fmt.Sprintf("the name %q is taken, so the new column is %q", taken, name))
		}
	}
	typed, err := typeEachKey(env, node, mixesWords)
	return withNotes(typed, notes), err
}

// resolveColumns returns the pivot with its by, key and value columns set. It has no keys yet.
func (s *pivotStep) resolveColumns(in rel.Node) (node *rel.Pivot, err error) {
	schema := in.Schema()
	node = &rel.Pivot{Unary: rel.Over(in), DropOthers: s.DropOthers, Fill: s.Fill}
	node.Key, err = s.Key.In(schema)
	if err != nil {
		return nil, err
	}
	node.Values, err = s.Value.In(schema)
	if err != nil {
		return nil, err
	}
	if len(node.Values) == 0 && s.Op != rel.Count {
		return nil, diag.Usagef("value is missing: the column that fills the new ones")
	}
	node.By = schema.Except(append([]int{node.Key}, node.Values...)...)
	if s.By != nil {
		node.By, err = s.By.In(schema)
	}
	if slices.Contains(node.By, node.Key) {
		return nil, diag.About(string(s.Key), "column %q is the key, so it cannot stand under by too", s.Key)
	}
	return node, err
}

func (s *pivotStep) pattern(values int) (string, error) {
	switch {
	case s.Names == "" && values > 1:
		return "{value}_{key}", nil
	case s.Names == "":
		return "{key}", nil
	case !strings.Contains(s.Names, "{key}") || values > 1 && !strings.Contains(s.Names, "{value}"):
		return "", diag.About(s.Names, "names needs {key} in it, and {value} too if there are several values")
	}
	return s.Names, nil
}

func keyName(key rel.PivotKey) string {
	if key.Null {
		return blankKey
	}
	return cmp.Or(key.Text, emptyKey)
}

// keyNamed is the inverse of keyName.
func keyNamed(name string) rel.PivotKey {
	switch name {
	case blankKey:
		return rel.PivotKey{Null: true}
	case emptyKey:
		return rel.PivotKey{}
	}
	return rel.PivotKey{Text: name}
}

// keys returns the listed keys, or else those of all rows.
func (s *pivotStep) keys(env Env, node *rel.Pivot) (keys []rel.PivotKey, err error) {
	limit := (rel.MaxColumns - len(node.By)) / max(len(node.Values), 1)
	seen := map[rel.PivotKey]bool{}
	add := func(key, spelt rel.PivotKey) error {
		seen[key] = true
		keys = append(keys, spelt)
		if len(keys) <= limit {
			return nil
		}
		return diag.About(string(s.Key), "column %q has more than %s, and a result may have %s",
			s.Key, diag.Count(limit, "different key"), diag.Count(rel.MaxColumns, "column")).
			Hintf("is it an id, which belongs under by?")
	}
	keyType := node.Input.Schema()[node.Key].Type
	keyer := cells.NewKeyer(keyType, rel.Grouping, time.UTC)
	for _, name := range s.Keys {
		key := keyNamed(name)
		key.Text = string(keyer.Key([]byte(key.Text)))
		if seen[key] {
			return nil, diag.About(name, "keys has %q twice", name)
		}
		if err := add(key, keyNamed(name)); err != nil {
			return nil, err
		}
	}
	if keys != nil {
		return keys, nil
	}
	if s.DropOthers {
		return nil, diag.Usagef("drop_others goes with a list of keys")
	}
	// The cells are cast to text, so that a wrong guess at their column's type cannot stop this pass. The run checks it.
	var rows rel.Node = rel.NewCast(pick(node.Input, []int{node.Key}), []int{0}, rel.Conversion{To: rel.Text}, rel.Fail)
	if !cells.GroupsAsRead(keyType) {
		rows = &rel.Keyed{Unary: rel.Over(rows), Keys: []rel.Key{{As: keyType}}, Rule: rel.Grouping}
	}
	err = env.Rows(rows, func(b *engine.Batch) error {
		for row, cell := range b.Columns[0].Cells {
			// The lookup builds a key of its own, so that only a new key's text is copied.
			text := b.Columns[len(b.Columns)-1].Bytes(row)
			if seen[rel.PivotKey{Text: string(text), Null: cell.IsNull()}] {
				continue
			}
			spelt := rel.PivotKey{Text: string(b.Columns[0].Bytes(row)), Null: cell.IsNull()}
			if err := add(rel.PivotKey{Text: string(text), Null: cell.IsNull()}, spelt); err != nil {
				return err
			}
		}
		return nil
	})
	return keys, err
}

// aggregate groups the pivot's input by its by and key columns, so that one row is left for each new cell.
func (s *pivotStep) aggregate(node *rel.Pivot) error {
	schema := node.Input.Schema()
	var aggs []rel.Agg
	names := schema.Pick(node.Values).Names()
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		agg, err := aggregate{Name: name, Op: s.Op, Column: spec.Column(name), At: s.At, Separator: s.Separator}.build(schema)
		if err != nil {
			return err
		}
		aggs = append(aggs, agg)
	}
	group := groupBy(node.Input, append(slices.Clip(node.By), node.Key), nil, aggs)
	key := len(node.By)
	all := group.Schema().All()
	node.Input = group
	node.By = all[:key]
	node.Key = key
	node.Values = all[key+1:]
	return nil
}

// filledType returns the type that holds both the values and the fill.
func (s *pivotStep) filledType(values rel.Type) rel.Type {
	if s.Fill == nil || values.Kind.IsText() {
		return values
	}
	return rel.Unify(values, cells.TypeOf(*s.Fill))
}

// valuesMixWords reports whether the text values are text because some of them are words, as in a table of keys and values.
// Each new column may then have a type of its own. Values that are all digits, such as the code 007, stay text for every key.
func (s *pivotStep) valuesMixWords(env Env, node *rel.Pivot) (bool, error) {
	texts := slices.DeleteFunc(slices.Clone(node.Values), func(at int) bool { return node.Input.Schema()[at].Type.Kind != rel.Text })
	if len(texts) == 0 || !slices.Contains([]rel.Op{"", rel.First, rel.Last}, s.Op) {
		return false, nil
	}
	guessers := make([]cells.Guesser, len(texts))
	for i := range guessers {
		// With this pin, a code counts as a number and any word is an invalid value.
		guessers[i].Hint.Pin = rel.Of(rel.Decimal)
	}
	quoted, err := guessFromText(env, node.Input, texts, guessers)
	if quoted && s.Op != "" { // After grouping, a JSON string of digits could not be told from a number.
		return false, err
	}
	return !slices.ContainsFunc(guessers, func(g cells.Guesser) bool { return !g.Type().HasInvalid }), err
}

// typeEachKey types each new column by its own cells, if the values mix numbers or dates with words.
// One key may have only numbers, and another only words.
func typeEachKey(env Env, node *rel.Pivot, mixesWords bool) (rel.Node, error) {
	hints := slices.Repeat([]cells.Hint{{Known: true}}, len(node.Columns))
	marks := infer.SourceMarks(node)
	for i := len(node.By); i < len(hints); i++ {
		switch t := node.Columns[i].Type; {
		case t.HasInvalid && t.Spelling == rel.DecimalComma:
			hints[i] = cells.Hint{Marks: rel.CommaMark}
		case t.HasInvalid && (t.Spelling == rel.Plain || t.Spelling == rel.Grouped):
			hints[i] = cells.Hint{}
		case t.Kind == rel.Text && mixesWords:
			hints[i] = cells.Hint{Marks: marks}
		}
	}
	anyUntyped := slices.ContainsFunc(hints, func(hint cells.Hint) bool { return !hint.Known })
	if !anyUntyped || len(node.Columns) > rel.MaxColumns {
		return node, nil
	}
	return infer.Types(env, node, hints)
}
