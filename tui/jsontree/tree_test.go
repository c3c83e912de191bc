package jsontree

import (
	"strings"
	"testing"

	"decant/engine/extract"
)

func TestTicksBecomePaths(t *testing.T) {
	const shop = `{"total":2,"orders":[{"id":1,"to":{"城市":"北京"},"lines":[{"id":7,"unit price":2}],"pay":[{"sum":2}],"tags":["a"]}],
		"users":{"u1":{"age":3},"u2":{"age":4}},"billing":{"zip":1},"shipping":{"zip":2}}`
	long := `{"first":[` + strings.Repeat(`{"a":"`+strings.Repeat("x", 99)+`"},`, 20_000) + `{"late":1}],"second":[{"b":1}]}`
	for _, c := range []struct{ name, json, ticks, want string }{
		{"nothing ticked", shop, "", "$.orders[*]"},
		{"a whole list", shop, "orders", "$.orders[*]"},
		{"any depth", shop, "total 城市 unit", "total=$.total to.城市=$.orders[*].to.城市 unit price=$.orders[*].lines[*]['unit price']"},
		{"names that clash", shop, "id lines", "id=$.orders[*].id lines.id=$.orders[*].lines[*].id unit price=$.orders[*].lines[*]['unit price']"},
		{"a list of values", shop, "tags", "tags=$.orders[*].tags[*]"},
		{"keyed by id", shop, "users", "key=$.users.*~ age=$.users.*.age"},
		{"two records that are alike", `{"billing":{"zip":1},"shipping":{"zip":2}}`, "shipping", "shipping.zip=$.shipping.zip"},
		{"keyed by date", `{"2025-01":3,"2025-02":4}`, "", "key=$.*~ value=$.*"},
		{"side by side", shop, "id sum unit",
			"id=$.orders[*].id sum=$.orders[*].pay[*].sum | id=$.orders[*].id unit price=$.orders[*].lines[*]['unit price']"},
		{"JSON Lines", "{\"a\":1}\n{\"b\":2}\n", "", "$"},
		{"after a long list", long, "second", "$.second[*]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			shape, err := extract.ShapeOf(t.Context(), extract.Text{ReaderAt: strings.NewReader(c.json)})
			if err != nil {
				t.Fatal(err)
			}
			tree := New(shape)
			if tree.Seek("late") {
				t.Error("the sample has reached the end of a long list")
			}
			for name := range strings.FieldsSeq(c.ticks) {
				tree.cursor = tree.root
				if !tree.Seek(name) {
					t.Fatalf("the tree has no %s", name)
				}
				tree.Toggle()
			}
			if got := written(tree); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			again := New(shape)
			again.Load(tree.Tables()[0].Into(nil))
			if got, want := written(again), strings.Split(c.want, " | ")[0]; got != want {
				t.Errorf("opened again, it gives %s, not %s", got, want)
			}
		})
	}
}

func written(tree *Tree) string {
	var tables []string
	for _, table := range tree.Tables() {
		fields := table.Into(nil)
		text := fields.Get("rows").Text()
		for name, path := range fields.Get("fields").Pairs() {
			text += " " + name + "=" + path.Text()
		}
		tables = append(tables, strings.TrimSpace(text))
	}
	return strings.Join(tables, " | ")
}
