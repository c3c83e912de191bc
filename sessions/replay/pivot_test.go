package replay_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"decant/engine/rel"
	"decant/sessions/planner"
	"decant/sessions/recipe"
)

func TestPivot(t *testing.T) {
	t.Parallel()
	const input = "店,k,v\nB,y,1.10\n,x,2\nB,x,3\n\"\",y,4\nB,y,5\n"
	pivot := func(fields string) string { return "- pivot: {key: k, " + fields + "}" }
	var ids strings.Builder
	for n := range rel.MaxColumns + 1 {
		fmt.Fprintf(&ids, "%d,1\n", n)
	}
	checkSteps(t, []stepCase{
		{name: "a clash", input: input, steps: pivot("value: v"), says: `in.csv:6|店 is "B", k is "y"`},
		{name: "sum and fill", input: input, steps: pivot("value: v, op: sum, fill: 0"), want: "店,y,x\nB,6.1,3\n,0,2\n\"\",4,0\n", quiet: true},
		{name: "first keeps spelling", input: input, steps: pivot("by: [], value: v, op: first, names: 'v {key}'"), want: "v y,v x\n1.10,2\n"},
		{name: "count needs no value", input: input, steps: pivot("by: [店], op: count"), want: "店,y,x\nB,2,1\n,,1\n\"\",1,\n"},
		{name: "another key", input: input, steps: pivot("value: v, keys: [x]"), says: `"y"|drop_others`},
		{name: "drop others", input: input, steps: pivot("value: v, keys: [x, z], drop_others: true"), want: "店,x,z\nB,3,\n,2,\n\"\",,\n", says: "3 values"},
		{name: "names that are taken", input: "id,k,v\n1,id,a\n1,,b\n1,\"\",c\n1,(blank),d\n", steps: pivot("value: v"), want: "id,id_2,(blank),(empty),(blank)_2\n1,a,b,c,d\n", says: "id_2"},
		{name: "a null is not filled", input: "id,k,v\n1,a,\n2,b,3\n", steps: pivot("value: v, fill: '-'"), want: "id,a,b\n1,,-\n2,-,3\n"},
		{name: "mixed values get a type each", input: "id,k,v\n1,name,Lin\n1,age,30\n1,kg,60\n", steps: pivot("value: v") + "\n- filter: {where: name > 'A' and age > 9}" + asJSONLines, want: `{"id":1,"name":"Lin","age":30,"kg":60}` + "\n"},
		{name: "a late key", input: "k,v\n" + strings.Repeat("aaa,1\n", pastTheHead) + "b,0.5\n", steps: pivot("value: v, op: sum"), want: fmt.Sprintf("aaa,b\n%d,0.5\n", pastTheHead)},
		{name: "no rows", input: "id,k,v\n", steps: pivot("value: v"), want: "id\n"},
		{name: "an id", input: "k,v\n" + ids.String(), steps: pivot("value: v"), says: "20,000", usage: true},
	})
}

func TestPivotUndoesUnpivot(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	names := rapid.SampledFrom([]string{"a", "A", "月", "1", "1.0", "007", "a b", "{key}", "x,y"})
	values := rapid.SampledFrom([]string{`null`, `7`, `"7"`, `1.10`, `""`, `"007"`, `true`, `"true"`, `"北京"`, `"a\nb"`, `[1,"x"]`, `18000000000000000007`, `"NA"`})
	rapid.Check(t, func(draw *rapid.T) {
		columns := rapid.SliceOfNDistinct(names, 1, 6, rapid.ID).Draw(draw, "columns")
		var input strings.Builder
		for _, id := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{`null`, `""`, `"b"`, `"B"`, `10`, `9`, `9.0`, `"北"`}), 1, 8, rapid.ID).Draw(draw, "ids") {
			input.WriteString(`{"id":` + id)
			for _, column := range columns {
				name, _ := json.Marshal(column)
				fmt.Fprintf(&input, ",%s:%s", name, values.Draw(draw, "value"))
			}
			input.WriteString("}\n")
		}
		r, err := load(t, map[string]string{"in.csv": input.String()}, "- unpivot: {keep: [id]}\n- pivot: {key: key, value: value}"+asJSONLines)
		if err != nil {
			draw.Fatal(err)
		}
		if got, err := run(t, readingJSON(r), planner.Options{}); err != nil || got != input.String() {
			draw.Fatalf("got %s%v\nwant %s", got, err, input.String())
		}
	})
}

func readingJSON(r *recipe.Recipe) *recipe.Recipe {
	return r.WithMain(r.Main().WithSource(r.Main().Source.WithText("format", "jsonl")))
}
