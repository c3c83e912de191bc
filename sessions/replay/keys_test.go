package replay_test

import (
	"strings"
	"testing"
)

func TestJoinKeys(t *testing.T) {
	const join = "- join: {with: {file: other.csv}, keys: [k]}"
	with := func(fields string) string { return strings.TrimSuffix(join, "}") + ", " + fields + "}" }
	checkSteps(t, []stepCase{
		{
			name: "numbers", input: "k\n\"3,141.40\"\n500.00\nNA\n", other: "k,v\n500,b\n3141.4,a\nNA,c\n", steps: join,
			want: "k,v\n\"3,141.40\",a\n500.00,b\nNA,c\n", quiet: true,
		},
		{
			name: "a day and its midnight", input: "k\n16/03/2024\n", other: "k,v\n2024-03-16 00:00,a\n2024-03-16 09:00,b\n", steps: join,
			want: "k,v\n16/03/2024,a\n", quiet: true,
		},
		{
			name: "instants", input: "k\n2025-01-02T08:00+08:00\n", other: "k,v\n2025-01-02T00:00:00Z,a\n2025-01-02T08:00Z,b\n", steps: join,
			want: "k,v\n2025-01-02T08:00+08:00,a\n", quiet: true,
		},
		{name: "Unicode forms", input: "k\nJose\u0301\n", other: "k,v\nJosé,a\n", steps: join, want: "k,v\nJose\u0301,a\n", quiet: true},
		{name: "codes", input: "k\n007\n8\n", other: "k,v\n7,a\n8,b\n", steps: join, want: "k,v\n007,\n8,b\n", says: "only in spelling"},
		{name: "versions", input: "k\n1.10\n", other: "k,v\n1.1,a\n1.10,b\n", steps: join, says: `other.csv:3|"1.1" and "1.10"|types`},
		{
			name: "versions as text", input: "k\n1.10\n", other: "k,v\n1.1,a\n1.10,b\n",
			steps: "- join: {with: {file: other.csv, types: {k: text}}, keys: [k]}", want: "k,v\n1.10,b\n", quiet: true,
		},
		{
			name: "one amount with and without groups", input: "k\n1000.5\n", other: "k,v\n1000.50,a\n\"1,000.50\",b\n", steps: join,
			want: "k,v\n1000.5,a\n1000.5,b\n",
		},
		{name: "one side unclear", input: "k\n2025-02-01\n", other: "k,v\n01/02/2025,a\n", steps: join, says: "other side|day-first", usage: true},
		{name: "both unclear", input: "k\n01/02/2025\n", other: "k,v\n02/01/2025,a\n01/02/2025,b\n", steps: join, want: "k,v\n01/02/2025,b\n"},
		{name: "semi", input: "k\n1.50\n2\n", other: "k,v\n1.5,a\n", steps: with("kind: semi"), want: "k\n1.50\n"},
		{name: "right", input: "k\n1.50\n", other: "k,v\n1.5,a\n2.0,b\n", steps: with("kind: right"), want: "k,v\n1.5,a\n2.0,b\n"},
		{name: "full", input: "k\n1.50\n", other: "k,v\n1.5,a\n2.0,b\n", steps: with("kind: full"), want: "k,v\n1.50,a\n2.0,b\n"},
		{
			name: "many_to_one", input: "k\n2025-03-04\n", other: "k,v\n2025-03-04,a\n2025/3/4,b\n", steps: with("expect: many_to_one"),
			says: `repeats a key|"2025/3/4"`,
		},
		{
			name: "a late code makes the column text", input: "k\n1.50\n" + strings.Repeat("2.25\n", pastTheHead) + "007\n", other: "k,v\n1.5,a\n",
			steps: with("kind: inner"), want: "k,v\n",
		},
		{
			name: "a late code makes versions text", input: "k\n1.10\n", steps: join, want: "k,v\n1.10,b\n",
			other: "k,v\n1.1,a\n1.10,b\n" + strings.Repeat("2.25,c\n", pastTheHead) + "007,d\n",
		},
	})
}

func TestGroupKeys(t *testing.T) {
	const days = "k,n\n2025/3/4,1\n2025-03-05,\n2025-03-04,\n,4\n"
	const count = "- group: {by: [k], aggregates: [{name: n, op: count}]}"
	checkSteps(t, []stepCase{
		{name: "days", input: days, steps: count, want: "k,n\n2025/3/4,2\n2025-03-05,1\n,1\n", quiet: true},
		{name: "groups of digits", input: "k\n\"1,000.5\"\n1000.5\n", steps: count, want: "k,n\n\"1,000.5\",2\n", quiet: true},
		{name: "versions", input: "k\n1.1\n1.10\n", steps: count, want: "k,n\n1.1,1\n1.10,1\n", says: `"1.1" and "1.10"|kept apart`},
		{name: "versions in rows that differ anyway", input: "k,v\n1.1,a\n1.10,b\n", steps: "- distinct: {}", want: "k,v\n1.1,a\n1.10,b\n", quiet: true},
		{
			name: "late groups of digits", input: "k\n" + strings.Repeat("1000\n", pastTheHead) + "\"1,000\"\n", steps: "- distinct: {}",
			want: "k\n1000\n",
		},
		{name: "count_distinct", input: days, steps: "- group: {aggregates: [{name: n, op: count_distinct, column: k}]}", want: "n\n2\n"},
		{name: "distinct", input: days, steps: "- distinct: {columns: [k]}", want: "k,n\n2025/3/4,1\n2025-03-05,\n,4\n"},
		{name: "unique", input: days, steps: "- assert: {unique: [k]}", says: `in.csv:4|not unique: k is "2025-03-04"`},
		{name: "fill", input: days, steps: "- fill: {columns: [n], by: [k]}", want: "k,n\n2025/3/4,1\n2025-03-05,\n2025-03-04,1\n,4\n"},
		{
			name: "running", input: days, steps: "- running: {name: r, op: row_number, by: [k]}",
			want: "k,n,r\n2025/3/4,1,1\n2025-03-05,,1\n2025-03-04,,2\n,4,1\n",
		},
		{
			name: "runs", input: "k\n2025/3/4\n2025-03-04\n2025-03-05\n", steps: "- running: {name: r, op: run_number, by: [k]}",
			want: "k,r\n2025/3/4,1\n2025-03-04,1\n2025-03-05,2\n",
		},
		{name: "nest", input: "k,n\n2025/3/4,1\n2025-03-04,2\n", steps: "- nest: {by: [k]}", want: "k,rows\n2025/3/4,\"[{\"\"n\"\":1},{\"\"n\"\":2}]\"\n"},
		{
			name: "pivot by", input: "k,c,n\n2025/3/4,a,1\n2025-03-05,a,2\n2025-03-04,b,3\n", steps: "- pivot: {key: c, value: n}",
			want: "k,a,b\n2025/3/4,1,3\n2025-03-05,2,\n",
		},
		{name: "pivot key", input: days, steps: "- pivot: {by: [], key: k, op: count}", want: "2025/3/4,2025-03-05,(blank)\n2,1,1\n"},
		{
			name: "listed pivot keys", input: "c,k,n\na,2025/3/4,1\nb,2025-03-04,2\n", steps: "- pivot: {key: k, value: n, keys: [4 Mar 2025]}",
			want: "c,4 Mar 2025\na,1\nb,2\n",
		},
	})
}
