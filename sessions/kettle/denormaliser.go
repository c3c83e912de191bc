package kettle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// target is one of the columns that a denormaliser fills.
type target struct {
	aggregate
	key string // as a recipe's text
	as  format
}

// denormalise gives one row for each run of a group. Its other fields are those of the run's last row.
func denormalise(s *step) {
	keys := s.columnsAt("group/field/name")
	label := s.column(s.get("key_field"))
	if label.raw && label.kind == integer {
		label = s.derive(label.name, label.format, asKey(label))
	}
	var targets []target
	used := []string{label.name}
	for _, e := range s.all("fields/field") {
		t := s.targetOf(e)
		if t.subject.kind == text && t.as.kind.isNumber() && (t.op == "sum" || t.op == "mean") {
			t.subject.name = s.convertCopy(t.subject, t.as).name
			t.subject.format = t.as
			t.result.format = t.as
			used = append(used, t.subject.name)
		}
		if t.op == "mean" && t.as.kind != integer { // Kettle adds in the target's type, so the mean is not cut short.
			t.subject.kind = number
			t.result.kind = number
		}
		used = appendOnce(used, s.column(e.get("field_name")).name)
		targets = append(targets, t)
	}
	if targets == nil {
		s.refuse("it has no target fields")
		return
	}
	g := s.runsOf(keys)
	if s.fitsPivot(keys, used, targets) {
		s.pivot(g, label, used, targets)
	} else {
		s.pivotInSQL(g, label, used, targets)
	}
	for _, t := range targets {
		s.convert(s.column(t.result.name), t.as)
	}
}

// targetOf reads a target field. It maps the denormaliser's aggregates to those of Group by.
func (s *step) targetOf(e *element) target {
	code := cmp.Or(e.get("target_aggregation_type"), "-")
	setting := ""
	switch code {
	case "-", "NONE":
		code = "LAST_INCL_NULL"
	case "CONCAT_COMMA":
		code, setting = "CONCAT_STRING", ","
	case "COUNT_ALL":
		code = "COUNT_ANY"
	}
	return target{
		aggregate: s.aggregate(code, e.get("target_name"), e.get("field_name"), setting),
		key:       s.recipeText(e.get("key_value")),
		as:        s.formatOf(e),
	}
}

func (s *step) convertCopy(c column, to format) column {
	return s.convert(s.derive(s.freeName("_value"), c.format, c.ref()), to)
}

// fitsPivot reports whether the pivot step can do it: one value, one op, and no fields beside the group's.
func (s *step) fitsPivot(keys []column, used []string, targets []target) bool {
	seen := map[string]bool{}
	for _, t := range targets {
		opFits := t.op == targets[0].op && t.op != "" && t.op != "count" && !t.truncates()
		keyFits := !seen[t.key] && s.index(t.key) < 0 && !strings.Contains(t.key, "$")
		if !opFits || !keyFits {
			return false
		}
		seen[t.key] = true
	}
	others := slices.DeleteFunc(slices.Clone(s.columns), func(c column) bool {
		return slices.Contains(used, c.name) || slices.Contains(names(keys), c.name) && !c.ignoresCase || c.name == "_run"
	})
	return !s.open && len(used) == 2 && len(others) == 0 && keys != nil
}

func (s *step) pivot(g grouping, label column, used []string, targets []target) {
	s.forget(used...)
	by := names(s.columns)
	var keys, as []string
	for _, t := range targets {
		keys = append(keys, t.key)
		as = append(as, t.result.name)
		t.result.name = t.key
		s.columns = append(s.columns, t.result)
	}
	s.add("pivot", "by", by, "key", label.name, "value", used[1], "op", targets[0].op, "keys", keys, "drop_others", true)
	s.drop(g.working...)
	s.rename(keys, as)
}

func (s *step) pivotInSQL(g grouping, label column, used []string, targets []target) {
	row := s.numberRows()
	gone := slices.Concat(used, g.working, []string{row.name})
	s.forget(gone...)
	items := []string{"max(" + row.ref() + ") as _last"}
	for _, t := range targets {
		t.only = fmt.Sprintf(" filter (where cast(%s as text) = %s)", label.ref(), quoted(t.key))
		items = append(items, s.selectItem(t.aggregate, row))
		s.set(t.result)
	}
	for i, name := range gone {
		gone[i] = column{name: name}.ref()
	}
	s.query(fmt.Sprintf("with targets as (\n  select\n    %s\n  from input%s)\nselect input.* exclude (%s), targets.* exclude (_last)\n"+
		"from input join targets on %s = _last\norder by _last",
		strings.Join(items, ",\n    "), clause(" group by", refs(g.by, "input.")), strings.Join(gone, ", "), row.ref()))
}
