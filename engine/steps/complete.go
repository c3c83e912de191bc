package steps

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/scalar"
	"decant/engine/spec"
	"decant/internal/lazy"
)

func init() {
	register(Kind{
		Name: "complete", Rank: 28,
		Summary: "Add a row for each missing day, month, hour or number",
		Details: "Groups come in order of first appearance, each sorted by the column, with nulls last. No row is changed or dropped. " +
			"A day, month or other span is missing if no row falls in it. Its new row has the same place in it as the group's first row has in its own, " +
			"so month ends give month ends, and is spelt like the row before. " +
			"Months such as 2025-01, days such as 20250131 and codes such as 007 need no cast. " +
			"A lone fill goes in the other columns of its kind, such as 0 in those of numbers, or in all of them if there is none. " +
			"A gap of more than max_gap rows stops the run, since it is most often a mistyped value.",
		Aliases: []string{
			"missing dates", "missing rows", "fill gaps", "gapfill", "calendar", "date spine", "upsample", "reindex", "densify",
			"补全", "补齐日期", "缺失日期", "连续日期",
		},
		New:     func() Step { return &completeStep{} },
		Says:    says("Add missing {column}[ by {by}]"),
		Propose: proposeComplete,
		Example: Example{
			Input:  "day,qty\n2025-02-27,3\n2025-03-02,2\n",
			Fields: `{column: day, every: day, fill: 0}`,
			Output: "day,qty\n2025-02-27,3\n2025-02-28,0\n2025-03-01,0\n2025-03-02,2\n",
		},
	})
}

// proposeComplete takes the column under the cursor, or if that holds no times the first that does.
func proposeComplete(view View) *spec.Value {
	isTime := func(column rel.Column) bool { return column.Type.Kind.IsTime() }
	at := slices.IndexFunc(view.Columns, isTime)
	if at < 0 {
		return spec.Mapping("column", view.Name(), "every", 1)
	}
	if isTime(view.Columns[view.Column]) {
		at = view.Column
	}
	return spec.Mapping("column", spec.Plain(view.Columns[at].Name), "every", "day")
}

type completeStep struct {
	Column spec.Column      `label:"Fill gaps in" spec:"required" help:"The column of dates, times or numbers"`
	Every  string           `label:"A row every" help:"How far apart the rows are: day, week, month, quarter, year, hour, 15 minutes or a number; by default a day, or 1"`
	By     spec.Columns     `label:"Within each" help:"Complete each group of rows that have the same cells in these columns"`
	Fill   spec.Map[string] `label:"Other cells get" spec:"any" help:"What an added row has in the other columns: one value, or one for each column; by default null"`
	Range  string           `label:"From and to" default:"group" choices:"group|all" means:"group=each group's own ends|all=those of all rows" form:"more" help:"Go from each group's own first value to its last, or from the first of all rows to the last"`
	MaxGap int              `label:"Longest gap" form:"more" help:"The most rows to add in one place; by default 36,500 days or longer spans, and 1,000,000 of any other"`
}

func (s *completeStep) Build(_ Env, in rel.Node) (rel.Node, error) {
	schema := in.Schema()
	at, err := s.Column.In(schema)
	if err != nil {
		return nil, err
	}
	node := &rel.Complete{Throughout: s.Range == "all"}
	node.By, err = s.By.In(schema)
	if err != nil {
		return nil, err
	}
	if slices.Contains(node.By, at) {
		return nil, diag.About(string(s.Column), "column %q is to be completed, so it cannot stand under by too", s.Column)
	}
	read := slices.Clone(schema)
	read[at].Type, node.Coded = s.readAs(schema[at].Type)
	node.Column, node.Every, err = s.spacing(read, at)
	if err != nil {
		return nil, err
	}
	node.MaxGap, err = s.maxGap(node)
	if err != nil {
		return nil, err
	}
	others := schema.Except(append([]int{at}, node.By...)...)
	node.Fills, err = s.fills(schema, others)
	if err != nil {
		return nil, err
	}
	if len(node.Fills) > 0 {
		in = askTypes(in, others)
	}
	if len(node.By) > 0 {
		var group rel.Cell
		in, group = withGroupOrder(withKeys(in, node.By))
		node.Group = []int{group.Index}
	}
	node.Input, node.Columns = in, slices.Clone(in.Schema())
	if !node.Coded {
		node.Columns[at].Type = node.Column.T
	}
	for column, text := range node.Fills {
		node.Columns[column].Type = withFill(schema[column].Type, text)
		node.Fills[column] = formatFor(schema[column].Type, text)
	}
	return pick(node, schema.All()), nil
}

func (s *completeStep) maxGap(node *rel.Complete) (int64, error) {
	const centuryOfDays, ofOthers = 36_500, 1_000_000
	switch {
	case s.MaxGap < 0:
		return 0, diag.Usagef("max_gap cannot be negative")
	case s.MaxGap > 0:
		return int64(s.MaxGap), nil
	case node.Column.T.Kind.IsTime() && (node.Every.Months > 0 || node.Every.Length >= cells.DayMicroseconds):
		return centuryOfDays, nil
	}
	return ofOthers, nil
}

var plainNumber = lazy.Regexp(`^(\d*)(?:\.(\d+))?$`)

// readAs returns the type that a column's values have here, and whether its cells are codes for them, such as 2025-01 or 007.
func (s *completeStep) readAs(t rel.Type) (_ rel.Type, coded bool) {
	_, err := parseSize(s.Every)
	switch inTime := err == nil; {
	case inTime && (t.Kind == rel.Text || t.Kind == rel.Integer):
		return rel.Of(rel.Date), true
	case t.Spelling == rel.Padded && !strings.Contains(s.Every, "."):
		return rel.Of(rel.Integer), true
	}
	return t, false
}

// spacing returns how a column is read, and its spans.
func (s *completeStep) spacing(schema rel.Schema, at int) (value rel.Value, every rel.Spacing, err error) {
	read, err := formula.ValueOf(schema, at)
	if err != nil {
		return value, every, err
	}
	value = read.(rel.Value)
	kind, size := value.T.Kind, cmp.Or(strings.TrimSpace(s.Every), "1")
	number := plainNumber().FindStringSubmatch(size)
	switch {
	case kind == rel.Unknown: // There are no values, so nothing is missing.
	case kind.IsExact() && number != nil:
		every.Length, err = inUnits(&value.T, number[1], number[2])
	case kind.IsExact():
		err = diag.Typef("column %q holds numbers, so every is a number above 0, not %q", s.Column, size)
	case kind.IsTime() && number != nil:
		every, err = timeSpacing(size+" days", schema[at])
	case kind.IsTime() || kind == rel.Duration:
		every, err = timeSpacing(size, schema[at])
	default:
		err = diag.Typef("column %q is %s, but complete takes dates, times or exact numbers", s.Column, kind).
			Hintf("for months such as 2025-01, add every: month; otherwise cast it to date, integer or decimal first")
	}
	return value, every, err
}

// inUnits returns a number in units of a type's last digit. It first raises the type's scale, if the number has more decimals.
func inUnits(t *rel.Type, whole, fraction string) (int64, error) {
	if len(fraction) > t.Scale {
		t.Kind, t.Scale, t.Wide = rel.Decimal, len(fraction), true
	}
	digits := strings.TrimLeft(whole+fraction+strings.Repeat("0", t.Scale-len(fraction)), "0")
	if digits == "" || len(digits) > rel.NarrowDigits || t.Scale > rel.NarrowDigits {
		return 0, diag.Usagef("every is above 0, and has at most %d digits with the column's decimals", rel.NarrowDigits)
	}
	return strconv.ParseInt(digits, 10, 64)
}

// timeSpacing returns spans of some size, which start where the windows of a group step would.
func timeSpacing(size string, column rel.Column) (every rel.Spacing, err error) {
	unit, err := parseSize(size)
	if err != nil {
		return every, diag.About(size, "every is a length of time, not %q", size).
			Hintf("write day, week, month, quarter, year or hour, or a count and a unit, as in 15 minutes")
	}
	every.Origin = unit.origin.UnixMicro()
	switch unit.of {
	case scalar.Months:
		every.Months = unit.count
	case scalar.Days:
		every.Length = unit.count * cells.DayMicroseconds
	case scalar.Milliseconds:
		every.Length = unit.count * time.Millisecond.Microseconds()
	}
	switch t := column.Type; {
	case t.Kind == rel.Date && every.Length%cells.DayMicroseconds != 0:
		err = diag.Typef("column %q holds dates, which cannot be %s apart", column.Name, size).Hintf("cast it to timestamp first")
	case t.Kind == rel.Duration && every.Months > 0:
		err = diag.Typef("column %q holds times, which have no months", column.Name)
	case t.Spelling == rel.NoSeconds && !t.Clock:
		err = diag.Typef("in column %q, a time like 4:35 may be hours or minutes", column.Name).
			Hintf("add types: {%s: time hours-first} or minutes-first to the source", column.Name)
	}
	return every, err
}

// fills returns an added row's text for each of the other columns that gets one. A value for named columns goes before the lone one.
func (s *completeStep) fills(schema rel.Schema, others []int) (map[int]string, error) {
	fills, named := map[int]string{}, map[int]string{}
	for _, entry := range s.Fill {
		if entry.Key == "*" {
			for _, at := range columnsTaking(entry.Value, schema, others) {
				fills[at] = entry.Value
			}
			continue
		}
		columns, err := spec.Columns{spec.Column(entry.Key)}.In(schema)
		if err != nil {
			return nil, err
		}
		for _, at := range columns {
			if slices.Contains(others, at) {
				named[at] = entry.Value
			} else if !strings.Contains(entry.Key, "*") {
				return nil, diag.About(entry.Key, "an added row has its own cell in column %q, so that takes no fill", entry.Key)
			}
		}
	}
	maps.Copy(fills, named)
	return fills, nil
}

// columnsTaking returns those of some columns that are empty or hold values like the given one, or all of them if none holds such values.
func columnsTaking(value string, schema rel.Schema, columns []int) []int {
	own := cells.TypeOf(value).Kind
	isAlike := func(at int) bool {
		kind := schema[at].Type.Kind
		return kind == own || kind.IsNumber() && own.IsNumber() || kind.IsTime() && own.IsTime()
	}
	if !slices.ContainsFunc(columns, isAlike) {
		return columns
	}
	return slices.DeleteFunc(slices.Clone(columns), func(at int) bool { return !isAlike(at) && schema[at].Type.Kind != rel.Unknown })
}

// withFill returns the type that holds both a column's values and a fill, once formatFor has spelt that as they are.
func withFill(values rel.Type, fill string) rel.Type {
	if values.Kind.IsText() {
		return values
	}
	own := cells.TypeOf(fill)
	if formatFor(values, fill) != fill {
		own.Spelling = values.Spelling
	}
	return rel.Unify(values, own)
}
