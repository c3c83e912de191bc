package steps

import (
	"cmp"
	"slices"
	"testing"

	"decant/engine/spec"
)

func TestLabelsSayWhatAStepDoes(t *testing.T) {
	for _, c := range []struct{ step, fields, want string }{
		{"group", "{by: [Region], aggregates: [{op: sum, column: Amount}, {op: count}]}", "Sum Amount, count rows by Region"},
		{"group", "{window: {column: at, size: month}, aggregates: [{op: percentile, at: 95, column: ms}]}", "P95 of ms by month"},
		{"group", "{by: Region}", "Group by Region"},
		{"join", "{with: {file: data/customers.csv}, keys: [{right: no, left: id}]}", "Join customers on id"},
		{"join", "{with: {from: paid}, keys: [id], kind: anti}", "Keep if not in paid on id"},
		{"join", "{keys: [id]}", "Join"},
		{"append", "{with: {url: 'https://ada:secret@host/rows'}}", "Append url rows"},
		{"running", "{op: share, column: Amount, by: [Region]}", "Share of Amount by Region"},
		{"running", "{op: mean, column: qty, rows: 3}", "Moving mean qty"},
		{"sort", "{by: [a, {column: b, descending: true}]}", "Sort by a, b ↓"},
		{"limit", "{rows: 3, by: [shop], order: [qty]}", "Top 3 by qty per shop"},
		{"limit", "{rows: 1}", "Keep the first 1"},
		{"filter", `{where: "a[1] = '{x}'\n  or b"}`, "Keep a[1] = '{x}' or b"},
		{"rename", "{columns: {a: a, b: c}}", "Rename b to c"},
		{"rename", "{style: snake}", "Names to snake case"},
		{"drop", "{empty: true}", "Drop empty columns"},
		{"replace", "{columns: [a], find: ' '}", "Replace “ ” in a"},
		{"edit", "{cells: [{row: {id: 1}}], delete: [{row: {id: 2}, of: 2}]}", "Edit 1 cell, delete 2 rows"},
	} {
		kind, err := Find(c.step)
		if err != nil {
			t.Fatal(err)
		}
		if got := kind.Label(spec.ParseLine(c.fields)); got != c.want {
			t.Errorf("%s %s is %q, want %q", c.step, c.fields, got, c.want)
		}
	}
}

func TestEveryStepHasALabel(t *testing.T) {
	for _, kind := range Kinds() {
		if kind.Says == nil || kind.Label(nil) == "" {
			t.Errorf("%s does not say what it does", kind.Name)
		}
	}
}

// A misspelt name in a tag would hide a field for good.
func TestFormTagsNameFieldsAndChoices(t *testing.T) {
	var check func(record *spec.Field)
	check = func(record *spec.Field) {
		for _, field := range record.Fields {
			for _, name := range append([]string{field.Form.When}, field.Form.Tells...) {
				if name != "" && record.Field(name) == nil {
					t.Fatalf("%s names %s, which is no field beside it", field.Name, name)
				}
			}
			for _, value := range field.Form.WhenIs {
				if choices := record.Field(field.Form.When).Choices; choices != nil && !slices.Contains(choices, value) {
					t.Errorf("%s waits for %s, which is no choice", field.Name, value)
				}
			}
			for choice := range field.Form.Means {
				if !slices.Contains(field.Choices, choice) {
					t.Errorf("%s explains %s, which is no choice", field.Name, choice)
				}
			}
			check(cmp.Or(field.Item, &field))
		}
	}
	for _, kind := range Kinds() {
		check(kind.Fields())
	}
}
