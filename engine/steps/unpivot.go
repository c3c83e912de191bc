package steps

import (
	"regexp"
	"slices"
	"strings"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "unpivot", Rank: 1,
		Summary: "Turn columns into rows of key and value",
		Details: "Rows come out one input row at a time, and nulls are kept. In key_pattern, one group gives the label; " +
			"named groups give several key columns, and the group named value names the value column. " +
			"With mapping, each column is placed by its key and value, and the other columns are kept.",
		Aliases: []string{"melt", "normaliser", "normalizer", "pivot_longer", "gather", "wide to long", "stack", "列转行", "逆透视"},
		New:     func() Step { return &unpivotStep{} },
		Propose: proposeUnpivot,
		Example: Example{
			Input:  "shop,month1,month2\nA,5,7\nB,,2\n",
			Fields: `{columns: ["month*"], key: month, key_pattern: 'month(\d+)', value: count}`,
			Output: "shop,month,count\nA,1,5\nA,2,7\nB,1,\nB,2,2\n",
		},
	})
}

type unpivotStep struct {
	Columns    spec.Columns `help:"The columns that become rows; by default all that are not kept"`
	Keep       spec.Columns `help:"The columns that stay; by default all that do not become rows"`
	Key        string       `default:"key" help:"The new column for the labels"`
	KeyPattern string       `help:"A regular expression whose group is the label in a column's name"`
	Value      string       `default:"value" help:"The new column for the values"`
	DropNulls  bool         `help:"Leave out rows with no value"`
	Mapping    []placement  `help:"A label and a value column for each column, instead of columns and key_pattern"`
}

type placement struct {
	Column spec.Column `spec:"required" help:"The input column"`
	Key    string      `spec:"required" help:"Its label"`
	Value  string      `help:"The value column that it goes to"`
}

// placed is where one input column goes.
type placed struct {
	column int
	labels []string
	value  string
}

func (s *unpivotStep) Build(_ Env, in rel.Node) (rel.Node, error) {
	schema := in.Schema()
	keys, places, err := s.place(schema)
	if err != nil {
		return nil, err
	}
	if len(places) == 0 {
		return nil, diag.Usagef("no column is left to turn into rows")
	}
	node := &rel.Unpivot{Unary: rel.Over(in), DropNulls: s.DropNulls}
	var values rel.Schema
	var turned []int
	for _, p := range places {
		turned = append(turned, p.column)
		if values.Index(p.value) < 0 {
			values = append(values, rel.Column{Name: p.value})
		}
	}
	turns := map[string]int{}
	for _, p := range places {
		label := strings.Join(p.labels, "\x00")
		if _, seen := turns[label]; !seen {
			turns[label] = len(node.Turns)
			node.Turns = append(node.Turns, rel.Turn{Labels: p.labels, Values: slices.Repeat([]int{-1}, len(values))})
		}
		v := values.Index(p.value)
		slot := &node.Turns[turns[label]].Values[v]
		if *slot >= 0 && len(values) > 1 {
			return nil, diag.Usagef("columns %q and %q would both be the %s of %s", schema[*slot].Name, schema[p.column].Name, p.value, diag.List(p.labels))
		}
		if *slot >= 0 { // with one value column, a label may simply come twice
			node.Turns = append(node.Turns, rel.Turn{Labels: p.labels, Values: []int{p.column}})
		} else {
			*slot = p.column
		}
		values[v].Type = unifyMeasures(values[v].Type, schema[p.column].Type)
	}
	node.Keep = schema.Except(turned...)
	if s.Keep != nil {
		node.Keep, err = s.Keep.In(schema)
		slices.Sort(node.Keep)
	}
	node.Columns = slices.Concat(schema.Pick(node.Keep), labelColumns(keys, node.Turns), values)
	return node, err
}

// unifyMeasures is rel.Unify for columns that hold different things. Codes such as 007 in one
// of them do not make another's numbers text, which would be ordered as text once filtered by key.
func unifyMeasures(a, b rel.Type) rel.Type {
	if a.Spelling == rel.Padded && b.Kind != rel.Text && b.Kind != rel.Unknown {
		a.Spelling = rel.Plain
	} else if b.Spelling == rel.Padded && a.Kind != rel.Text && a.Kind != rel.Unknown {
		b.Spelling = rel.Plain
	}
	return rel.Unify(a, b)
}

// place returns the names of the key columns, and where each column goes.
func (s *unpivotStep) place(schema rel.Schema) (keys []string, places []placed, err error) {
	if s.Mapping != nil {
		if s.Columns != nil || s.Keep != nil || s.KeyPattern != "" {
			return nil, nil, diag.Usagef("mapping goes instead of columns, keep and key_pattern")
		}
		for _, entry := range s.Mapping {
			column, err := entry.Column.In(schema)
			if err != nil {
				return nil, nil, err
			}
			if entry.Value == "" {
				entry.Value = s.Value
			}
			places = append(places, placed{column, []string{entry.Key}, entry.Value})
		}
		return []string{s.Key}, places, nil
	}
	columns, err := s.turned(schema)
	if err != nil {
		return nil, nil, err
	}
	pattern, err := s.pattern()
	if err != nil {
		return nil, nil, err
	}
	for _, column := range columns {
		p := placed{column: column, value: s.Value}
		match := pattern.FindStringSubmatch(schema[column].Name)
		if match == nil {
			return nil, nil, diag.About(s.KeyPattern, "key_pattern does not match column %q", schema[column].Name)
		}
		keys = nil
		for i, group := range pattern.SubexpNames()[1:] {
			switch {
			case group == "value":
				p.value = match[i+1]
			case group != "":
				keys, p.labels = append(keys, group), append(p.labels, match[i+1])
			case pattern.NumSubexp() == 1:
				keys, p.labels = []string{s.Key}, match[1:]
			}
		}
		places = append(places, p)
	}
	return keys, places, nil
}

func (s *unpivotStep) turned(schema rel.Schema) ([]int, error) {
	if s.Columns != nil && s.Keep != nil {
		return nil, diag.Usagef("give columns or keep, not both")
	}
	if s.Columns != nil {
		return s.Columns.In(schema)
	}
	kept, err := s.Keep.In(schema)
	return schema.Except(kept...), err
}

func (s *unpivotStep) pattern() (*regexp.Regexp, error) {
	if s.KeyPattern == "" {
		return regexp.MustCompile(`(?s)(.*)`), nil
	}
	pattern, err := regexp.Compile(s.KeyPattern)
	if err != nil {
		return nil, diag.About(s.KeyPattern, "key_pattern: %w", err)
	}
	if groups := pattern.SubexpNames()[1:]; len(groups) == 0 || len(groups) > 1 && slices.Contains(groups, "") {
		return nil, diag.About(s.KeyPattern, `key_pattern needs one group, as in month(\d+), or else a name on each, as in (?P<year>\d+)`)
	}
	return pattern, nil
}

// labelColumns types the key columns by their labels.
func labelColumns(names []string, turns []rel.Turn) rel.Schema {
	columns := rel.Untyped(names)
	for i := range columns {
		labels := make([]string, len(turns))
		for n, turn := range turns {
			labels[n] = turn.Labels[i]
		}
		columns[i].Type = cells.TypeOf(labels...)
	}
	return columns
}
