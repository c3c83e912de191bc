package kettle

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"decant/engine/formula"
	"decant/engine/spec"
)

// sortedGroupBy translates Group by, which expects the rows of a group to come together.
func sortedGroupBy(s *step) { s.groupBy(s.runsOf) }

func memoryGroupBy(s *step) {
	s.note("groups come in order of first appearance, where Kettle's order is left to chance")
	s.unsort()
	matchCase(s.columns)
	s.groupBy(s.groupsOf)
}

// aggregation is how one of Kettle's aggregates is worked out: by the group step's op if there is one, and otherwise in SQL.
// There, X is the subject, TEXT its text, ROW the row's number, ARG the aggregate's setting, and GROUP the keys, each with a comma.
type aggregation struct {
	op, sql string
	gives   kind // unknown for the subject's own
}

const lastValues = "(partition by GROUP X is null order by ROW rows ARG - 1 preceding)"

var aggregations = map[string]aggregation{
	"SUM":             {"sum", "sum(X)", unknown},
	"AVERAGE":         {"mean", "avg(X)", unknown},
	"MEDIAN":          {"median", "median(cast(X as double))", number},
	"MIN":             {"min", "min(X)", unknown},
	"MAX":             {"max", "max(X)", unknown},
	"COUNT_ALL":       {"count", "count(X)", integer},
	"COUNT_ANY":       {"count", "count(ROW)", integer},
	"COUNT_DISTINCT":  {"count_distinct", "count(distinct X)", integer},
	"FIRST_INCL_NULL": {"first", "arg_min_null(X, ROW)", unknown},
	"LAST_INCL_NULL":  {"last", "arg_max_null(X, ROW)", unknown},
	"FIRST":           {"", "arg_min(X, ROW)", unknown},
	"LAST":            {"", "arg_max(X, ROW)", unknown},
	"CONCAT_STRING":   {"concat", "string_agg(TEXT, ARG order by ROW)", text},
	"CONCAT_DISTINCT": {"", "array_to_string(list_sort(list(distinct X)), ARG)", text},
	"STD_DEV":         {"", "stddev_pop(X)", number},
	"STD_DEV_SAMPLE":  {"stddev", "stddev_samp(X)", number},
	// Kettle interpolates at p(n + 1), which is not where SQL's quantile_cont does.
	"PERCENTILE": {"", "list_transform([list_sort(list(cast(X as double)) filter (where X is not null))], lambda v: " +
		"list_transform([least(greatest(ARG * (len(v) + 1), 1), len(v))], lambda p: " +
		"v[floor(p)::int] + (p - floor(p)) * (v[ceil(p)::int] - v[floor(p)::int]))[1])[1]", number},
	"PERCENTILE_NEAREST_RANK": {"", "quantile_disc(X, ARG)", number},
	"CUM_SUM":                 {"", "sum(X) over so_far", unknown},
	"CUM_AVG":                 {"", "avg(X) over so_far", number},
	// It is null until there are ARG values, and nulls do not count.
	"MOVING_AVG": {"", "if(count(X) over " + lastValues + " = ARG, avg(X) over " + lastValues + ", null)", number},
}

// aggregate is one of a step's aggregates.
type aggregate struct {
	aggregation
	result, subject column
	setting         string // as a recipe's text
	only            string // a filter clause
	group           string // what GROUP stands for
}

func (a aggregate) isRunning() bool { return strings.Contains(a.sql, ") over ") }

// truncates reports whether it is the mean of integers, which Kettle keeps an integer.
func (a aggregate) truncates() bool { return a.op == "mean" && a.subject.kind == integer }

func (s *step) aggregate(code, name, subject, setting string) aggregate {
	if separator, ok := map[string]string{"CONCAT_COMMA": ", ", "CONCAT_STRING_CRLF": "\r\n"}[code]; ok {
		code, setting = "CONCAT_STRING", separator
	}
	a := aggregate{aggregation: aggregations[code], setting: s.recipeText(setting)}
	if a.sql == "" {
		s.refuse("the aggregate %s cannot be carried over", code)
	} else if code != "COUNT_ANY" {
		a.subject = s.column(subject)
	}
	a.result = column{name: s.resolve(name), format: format{kind: a.gives}}
	switch {
	case a.gives == unknown:
		a.result.format = a.subject.format
		a.result.raw = a.subject.raw && (a.op == "first" || a.op == "last")
	case strings.HasPrefix(code, "PERCENTILE"):
		percent, err := strconv.ParseFloat(strings.TrimSpace(s.resolve(setting)), 64)
		a.setting = fmt.Sprint(percent / 100)
		if err != nil {
			s.refuse("the percentile %q is no number", setting)
		}
	case code == "MOVING_AVG":
		a.setting = strconv.Itoa(max(s.intSetting(setting, 1), 1))
	case code == "STD_DEV_SAMPLE":
		a.result.nan = true
		s.note("a standard deviation that has too few values is null, and NaN as text")
	case a.op == "count_distinct" && a.subject.raw, a.op == "concat" && !a.subject.isWrittenAsRead():
		a.op = "" // The group step takes cells as they were read, and Kettle takes their values, so this needs SQL.
	}
	if a.op == "mean" && a.subject.kind == unknown {
		s.note("if %q holds integers, Kettle cuts their average short and the recipe does not", subject)
	}
	return a
}

// isWrittenAsRead reports whether a column's cells are already the text that Kettle would write for them.
func (c column) isWrittenAsRead() bool {
	return c.kind.mayBeText() || c.kind == integer && !c.raw
}

// lastOf returns the aggregate that gives a key from the last row of its group, which is the one that Kettle shows.
func lastOf(key column) aggregate {
	return aggregate{aggregation: aggregations["LAST_INCL_NULL"], result: key, subject: key}
}

// selectItem returns an aggregate as an item of a select list.
func (s *step) selectItem(a aggregate, row column) string {
	setting := a.setting
	var asText string
	if a.gives == text {
		setting = quoted(setting)
		asText = s.asText(a.subject)
	}
	sql := strings.NewReplacer("TEXT", asText, "X", a.subject.ref(), "ROW", row.ref(), "ARG", setting, "GROUP ", a.group).Replace(a.sql) + a.only
	if a.truncates() {
		sql = "cast(trunc(" + sql + ") as bigint)"
	}
	return sql + " as " + a.result.ref()
}

func (s *step) groupBy(group func([]column) grouping) {
	keys := s.columnsAt("group/field/name")
	g := group(keys)
	var aggregates []aggregate
	for _, e := range s.all("fields/field") {
		aggregates = append(aggregates, s.aggregate(e.get("type"), e.get("aggregate"), e.get("subject"), e.get("valuefield")))
	}
	allRows := s.on("all_rows")
	lineNumbers := s.on("add_linenr")
	always := s.on("give_back_row")
	for i := range keys {
		keys[i] = s.column(keys[i].name)
	}
	switch {
	case allRows:
		s.keepAllRows(g, aggregates, lineNumbers)
	case slices.ContainsFunc(aggregates, aggregate.isRunning):
		s.refuse("a cumulative or moving aggregate needs all_rows")
	case always && keys != nil, slices.ContainsFunc(aggregates, func(a aggregate) bool { return a.op == "" }):
		s.groupInSQL(keys, g, aggregates, always)
	default:
		s.groupStep(keys, g, aggregates, always)
	}
}

// groupStep groups with a recipe's group step. With always, no rows still give one row.
func (s *step) groupStep(keys []column, g grouping, aggregates []aggregate, always bool) {
	columns := slices.Clone(g.by)
	var working []string
	if g.working != nil { // The step groups by working columns alone, and the keys come back as aggregates.
		columns = slices.DeleteFunc(columns, func(c column) bool { return !slices.Contains(g.working, c.name) })
		for _, key := range slices.Backward(keys) {
			aggregates = slices.Insert(aggregates, 0, lastOf(key))
		}
		for _, c := range g.by {
			if !slices.Contains(g.working, c.name) {
				columns = append(columns, s.derive(s.freeName("_key"), c.format, c.ref()))
			}
		}
		working = names(columns)
	} else if keys == nil && !always { // A count tells whether there were any rows.
		rows := column{name: s.freeName("_rows")}
		aggregates = append(aggregates, aggregate{aggregation: aggregations["COUNT_ANY"], result: rows})
		working = []string{rows.name}
	}
	by := names(columns)
	var items []*spec.Value
	for _, a := range aggregates {
		item := []any{"name", a.result.name, "op", a.op}
		if a.subject.name != "" {
			item = append(item, "column", a.subject.name)
		}
		if a.op == "concat" {
			item = append(item, "separator", a.setting)
		}
		items = append(items, spec.Mapping(item...))
		columns = append(columns, a.result)
	}
	s.add("group", "by", by, "aggregates", items)
	s.setColumns(columns)
	if keys == nil && !always {
		s.filter(formula.Name(working[0]) + " > 0")
	}
	s.drop(working...)
	for _, a := range aggregates {
		if a.truncates() {
			s.derive(a.result.name, a.result.format, asInteger(a.result.ref(), bigNumber))
		}
	}
}

func (s *step) groupInSQL(keys []column, g grouping, aggregates []aggregate, always bool) {
	row := s.numberRows()
	var items []string
	for _, key := range keys {
		items = append(items, s.selectItem(lastOf(key), row))
	}
	columns := slices.Clone(keys)
	for _, a := range aggregates {
		items = append(items, s.selectItem(a, row))
		columns = append(columns, a.result)
	}
	from := "input"
	if always { // With no rows, this leaves one of nulls.
		from = "(select 1) left join input on true"
	}
	from += clause(" group by", refs(g.by, "input."))
	if !always && keys == nil {
		from += " having count(*) > 0"
	}
	s.setColumns(columns)
	s.query(fmt.Sprintf("select\n  %s\nfrom %s\norder by min(%s)", strings.Join(items, ",\n  "), from, row.ref()))
}

// keepAllRows keeps every row, and adds its group's aggregates.
func (s *step) keepAllRows(g grouping, aggregates []aggregate, lineNumbers bool) {
	row := s.numberRows()
	inner := []string{"count(*) as _rows"}
	matches := []string{"true"}
	for i, c := range g.by {
		inner = append(inner, fmt.Sprintf("%s as _by%d", c.ref(), i))
		matches = append(matches, fmt.Sprintf("input.%s is not distinct from _by%d", c.ref(), i))
	}
	working := slices.Concat(g.working, []string{row.name})
	items := []string{"input.* exclude (" + strings.Join(working, ", ") + ")"}
	for _, a := range aggregates {
		a.result.name = s.freeName(a.result.name)
		if a.isRunning() {
			a.group = strings.Join(append(refs(g.by, "input."), ""), ", ")
			items = append(items, s.selectItem(a, row))
		} else {
			items = append(items, "totals."+a.result.ref())
			inner = append(inner, s.selectItem(a, row))
		}
		s.set(a.result)
	}
	if name := s.get("linenr_fieldname"); lineNumbers && name != "" {
		line := s.set(column{name: s.freeName(name), format: format{kind: integer}})
		items = append(items, "row_number() over so_far as "+line.ref())
	}
	s.forget(working...)
	s.query(fmt.Sprintf("with totals as (\n  select\n    %s\n  from input%s)\nselect\n  %s\nfrom input join totals on %s\n"+
		"window so_far as (%s order by %s rows unbounded preceding)\norder by %[6]s",
		strings.Join(inner, ",\n    "), clause(" group by", refs(g.by, "input.")), strings.Join(items, ",\n  "),
		strings.Join(matches, " and "), clause("partition by", refs(g.by, "input.")), row.ref()))
}
