package replay_test

import "testing"

func TestFillLeavesEmptyTextAlone(t *testing.T) {
	checkSteps(t, []stepCase{
		{name: "with nothing to copy", input: "k,v\na,\"\"\nb,x\nc,\"\"\n", steps: "- fill: {columns: [v], empty: true}", want: "k,v\na,\"\"\nb,x\nc,x\n"},
		{
			name: "in a later sum", input: "k,v\na,5\nb,\nc,\"\"\nd,\n",
			steps: "- fill: {columns: [v]}\n- group: {aggregates: [{op: sum, column: v}]}", want: "sum_v\n10\n",
		},
	})
}

func TestDistinctAggregatesCompareKeys(t *testing.T) {
	checkSteps(t, []stepCase{{
		name: "in each window", input: "t,v\n2025-01-02,$5\n2025/1/2,5\n2025-02-01,5\n",
		steps: "- group: {window: {column: t, size: month}, aggregates: [{op: concat, column: v, distinct: true}, {op: list, column: t, distinct: true}]}\n" +
			"- select: {columns: [concat_v, list_t]}",
		want: "concat_v,list_t\n$5,\"[\"\"2025-01-02\"\"]\"\n5,\"[\"\"2025-02-01\"\"]\"\n",
	}})
}
