package steps

import (
	"cmp"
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
		Aliases: []string{"melt", "normaliser", "normalizer", "pivot_longer", "gather", "wide to long", "stack", "列转行", "行转列", "逆透视"},
		New:     func() Step { return &unpivotStep{} },
		Says:    says("Unpivot {columns}", "Unpivot {mapping}", "Unpivot all but {keep}"),
		Propose: proposeUnpivot,
		Example: Example{
			Input:  "shop,month1,month2\nA,5,7\nB,,2\n",
			Fields: `{columns: ["month*"], key: month, key_pattern: 'month(\d+)', value: count}`,
			Output: "shop,month,count\nA,1,5\nA,2,7\nB,1,\nB,2,2\n",
		},
	})
}

type unpivotStep struct {
	Columns    spec.Columns `label:"Columns to rows" help:"The columns that become rows; by default all that are not kept"`
	Keep       spec.Columns `label:"Columns that stay" help:"The columns that stay; by default all that do not become rows"`
	Key        string       `label:"Names go in" default:"key" help:"The new column for the labels"`
	KeyPattern string       `label:"Name pattern" form:"more" help:"A regular expression whose group is the label in a column's name"`
	Value      string       `label:"Values go in" default:"value" help:"The new column for the values"`
	DropNulls  bool         `label:"Skip empty cells" help:"Leave out rows with no value"`
	Mapping    []placement  `label:"Column by column" form:"more" help:"A label and a value column for each column, instead of columns and key_pattern"`
}

type placement struct {
	Column spec.Column `spec:"required" help:"The input column"`
	Key    string      `label:"Label" spec:"required" help:"Its label"`
	Value  string      `label:"Values go in" help:"The value column that it goes to"`
}

// destination is where one input column goes: its labels fill the key columns, and its cells the named value column.
type destination struct {
	column int
	labels []string
	value  string
}

func (s *unpivotStep) Build(_ Env, in rel.Node) (rel.Node, error) {
	schema := in.Schema()
	locate := s.byPattern
	if s.Mapping != nil {
		locate = s.byMapping
	}
	keys, destinations, err := locate(schema)
	if err != nil {
		return nil, err
	}
	if len(destinations) == 0 {
		return nil, diag.Usagef("no column is left to turn into rows")
	}
	values := valueColumns(schema, destinations)
	node := &rel.Unpivot{Unary: rel.Over(in), DropNulls: s.DropNulls}
	node.Turns, err = turnsOf(schema, destinations, values)
	if err != nil {
		return nil, err
	}
	node.Keep, err = s.kept(schema, destinations)
	if err != nil {
		return nil, err
	}
	node.Columns = slices.Concat(schema.Pick(node.Keep), labelColumns(keys, node.Turns), values)
	return node, nil
}

// kept returns the columns that stay, in the input's order.
func (s *unpivotStep) kept(schema rel.Schema, destinations []destination) ([]int, error) {
	if s.Keep != nil {
		kept, err := s.Keep.In(schema)
		slices.Sort(kept)
		return kept, err
	}
	var turned []int
	for _, d := range destinations {
		turned = append(turned, d.column)
	}
	return schema.Except(turned...), nil
}

// valueColumns returns the new value columns, each with a type that holds all the input columns that go to it.
func valueColumns(schema rel.Schema, destinations []destination) (values rel.Schema) {
	for _, d := range destinations {
		at := values.Index(d.value)
		if at < 0 {
			at = len(values)
			values = append(values, rel.Column{Name: d.value})
		}
		values[at].Type = unifyMeasures(values[at].Type, schema[d.column].Type)
	}
	return values
}

// turnsOf returns the rows that each input row becomes: one for each set of labels.
func turnsOf(schema rel.Schema, destinations []destination, values rel.Schema) (turns []rel.Turn, err error) {
	byLabels := map[string]int{}
	for _, d := range destinations {
		labels := strings.Join(d.labels, "\x00")
		if _, seen := byLabels[labels]; !seen {
			byLabels[labels] = len(turns)
			turns = append(turns, rel.Turn{Labels: d.labels, Values: slices.Repeat([]int{-1}, len(values))})
		}
		slot := &turns[byLabels[labels]].Values[values.Index(d.value)]
		switch {
		case *slot < 0:
			*slot = d.column
		case len(values) == 1: // With one value column, a label may come twice.
			turns = append(turns, rel.Turn{Labels: d.labels, Values: []int{d.column}})
		default:
			return nil, diag.Usagef("columns %q and %q would both be the %s of %s",
				schema[*slot].Name, schema[d.column].Name, d.value, diag.List(d.labels))
		}
	}
	return turns, nil
}

// unifyMeasures is rel.Unify for columns that hold different things. Codes such as 007 in one column
// do not turn another's numbers into text, since those would then sort as text after a filter by key.
func unifyMeasures(a, b rel.Type) rel.Type {
	if a.Spelling == rel.Padded && b.Kind != rel.Text && b.Kind != rel.Unknown {
		a.Spelling = rel.Plain
	} else if b.Spelling == rel.Padded && a.Kind != rel.Text && a.Kind != rel.Unknown {
		b.Spelling = rel.Plain
	}
	return rel.Unify(a, b)
}

// byMapping returns the name of the key column, and where the mapping sends each input column.
func (s *unpivotStep) byMapping(schema rel.Schema) (keys []string, destinations []destination, err error) {
	if s.Columns != nil || s.Keep != nil || s.KeyPattern != "" {
		return nil, nil, diag.Usagef("mapping goes instead of columns, keep and key_pattern")
	}
	for _, entry := range s.Mapping {
		column, err := entry.Column.In(schema)
		if err != nil {
			return nil, nil, err
		}
		destinations = append(destinations, destination{column, []string{entry.Key}, cmp.Or(entry.Value, s.Value)})
	}
	return []string{s.Key}, destinations, nil
}

// byPattern returns the names of the key columns, and where key_pattern sends each input column.
func (s *unpivotStep) byPattern(schema rel.Schema) (keys []string, destinations []destination, err error) {
	columns, err := s.turned(schema)
	if err != nil {
		return nil, nil, err
	}
	pattern, err := s.pattern()
	if err != nil {
		return nil, nil, err
	}
	for _, column := range columns {
		d := destination{column: column, value: s.Value}
		match := pattern.FindStringSubmatch(schema[column].Name)
		if match == nil {
			return nil, nil, diag.About(s.KeyPattern, "key_pattern does not match column %q", schema[column].Name)
		}
		keys = nil
		for i, group := range pattern.SubexpNames()[1:] {
			switch {
			case group == "value":
				d.value = match[i+1]
			case group != "":
				keys = append(keys, group)
				d.labels = append(d.labels, match[i+1])
			case pattern.NumSubexp() == 1:
				keys = []string{s.Key}
				d.labels = match[1:]
			}
		}
		destinations = append(destinations, d)
	}
	return keys, destinations, nil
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
