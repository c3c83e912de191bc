package replay_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"decant/engine/diag"
	"decant/sessions"
	"decant/sessions/planner"
	"decant/sessions/replay/replaytest"
)

// stepCase is a replay of some steps over in.csv, which may name other.csv.
type stepCase struct {
	name, input, other, steps string
	// want is standard output. It is empty for a run that fails.
	want string
	// says lists, with | between them, what the error or the notes hold; quiet, that there are no notes.
	says         string
	quiet, usage bool
}

func checkSteps(t *testing.T, cases []stepCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			r, err := load(t, map[string]string{"in.csv": c.input, "other.csv": c.other}, c.steps)
			if err != nil {
				t.Fatal(err)
			}
			got, notes, err := replaytest.Run(t.Context(), r, planner.Options{})
			told := fmt.Sprint(err, notes)
			if got != c.want || (err != nil) != (c.want == "") || (diag.AsUsage(err) != nil) != c.usage {
				t.Errorf("got %.400q, %s, of usage: %v\nwant %.400q", got, told, diag.AsUsage(err) != nil, c.want)
			}
			for part := range strings.SplitSeq(c.says, "|") {
				if !strings.Contains(told, part) {
					t.Errorf("%q lacks %q", told, part)
				}
			}
			if c.quiet && len(notes) > 0 {
				t.Errorf("told %s", told)
			}
		})
	}
}

// pastTheHead is a number of short rows that reaches beyond what a plan is guessed from.
const pastTheHead = 80_000

const asJSONLines = "\noutput: {file: '-', format: jsonl}"

func TestJoin(t *testing.T) {
	t.Parallel()
	const left, right = "k,名\n2,a\n,b\n1,c\n9,d\n", "k,名\n1,x\n,y\n2,z\n1,w\n10,v\n"
	join := func(fields string) string { return "- join: {with: {file: other.csv}, keys: [k]" + fields + "}" }
	checkSteps(t, []stepCase{
		{name: "left", input: left, other: right, steps: join(""), want: "k,名,right_名\n2,a,z\n,b,\n1,c,x\n1,c,w\n9,d,\n", says: "no match for 2 of 4 rows|added 1 row"},
		{name: "inner", input: left, other: right, steps: join(", kind: inner, prefix: 右"), want: "k,名,右名\n2,a,z\n1,c,x\n1,c,w\n", says: "leaves out"},
		{name: "right", input: left, other: right, steps: join(", kind: right"), want: "k,名,right_名\n2,a,z\n1,c,x\n1,c,w\n,,y\n10,,v\n"},
		{name: "full keeps the keys numbers", input: left, other: right, steps: join(", kind: full, columns: []") + "\n- sort: {by: [k]}", want: "k,名\n1,c\n1,c\n2,a\n9,d\n10,\n,b\n,\n"},
		{name: "semi", input: left, other: right, steps: join(", kind: semi"), want: "k,名\n2,a\n1,c\n"},
		{name: "anti", input: left, other: right, steps: join(", kind: anti"), want: "k,名\n,b\n9,d\n", quiet: true},
		{name: "many to one", input: left, other: right, steps: join(", expect: many_to_one"), says: `other.csv:5|k is "1"`},
		{name: "null keys are no repeats", input: "k\n1\n", other: "k,v\n,a\n,b\n1,c\n", steps: join(", expect: many_to_one"), want: "k,v\n1,c\n", quiet: true},
		{name: "trailing zeros", input: "k\n10\n", other: "k,v\n1,a\n10.0,b\n", steps: join(""), want: "k,v\n10,b\n", quiet: true},
		{name: "leading zeros", input: "k\n007\n", other: "k,v\n7,a\n", steps: join(", kind: anti"), want: "k\n007\n", says: "spelling"},
		{name: "case, width and spaces", input: "k\n\"ab1 \"\n", other: "k,v\nＡB１,a\n", steps: join(""), want: "k,v\nab1 ,\n", says: "spelling"},
		{name: "no rows on the right", input: "k\n1\n", other: "k,v\n", steps: join(""), want: "k,v\n1,\n"},
		{name: "no rows on the left", input: "k\n", other: right, steps: join(""), want: "k,名\n", quiet: true},
		{name: "itself", input: "k,v\n1,a\n", steps: "- join: {with: {file: in.csv}, keys: [k]}", want: "k,v,right_v\n1,a,a\n"},
		{name: "a missing key", input: left, other: "key\n1\n", steps: join(""), says: "other side", usage: true},
	})
}

func TestAppendAndDistinct(t *testing.T) {
	t.Parallel()
	const appendOther = "- append: {with: {file: other.csv}}"
	checkSteps(t, []stepCase{
		{name: "one-sided columns", input: "a,b\n1,2\n", other: "B,a\n3,4\n", steps: appendOther, want: "a,b,B\n1,2,\n4,,3\n", says: `"B"|"b"`},
		{name: "types widen", input: "a\n10\n", other: "a\n9.5\n", steps: appendOther + "\n- sort: {by: [a]}", want: "a\n9.5\n10\n", quiet: true},
		{name: "an empty file", input: "a\n1\n", steps: appendOther, want: "a\n1\n"},
		{name: "a later assertion prints nothing", input: "a\n1\n", other: "a\n2\n", steps: "- append: {with: {file: other.csv, steps: [{assert: {where: a < 2}}]}}", says: "other.csv:2"},
		{name: "distinct as read", input: "a,b\n1,\n1.0,\n1,\n1,\"\"\n,x\n,x\n", steps: "- distinct: {}", want: "a,b\n1,\n1.0,\n1,\"\"\n,x\n"},
		{name: "distinct after a sort", input: "k,v\na,1\nb,2\na,3\n", steps: "- sort: {by: [{column: v, descending: true}]}\n- distinct: {columns: [k]}", want: "k,v\na,3\nb,2\n"},
		{name: "distinct of nothing", input: "a\n", steps: "- distinct: {}", want: "a\n"},
	})
}

func TestTimeWindows(t *testing.T) {
	t.Parallel()
	var cases []stepCase
	for _, c := range [][3]string{
		{"2025-01-05 23:59:59", "week", "2024-12-30 00:00:00,2025-01-06 00:00:00"}, {"2025/1/6", "1w", "2025-01-06,2025-01-13"},
		{"2024年2月29日", "month", "2024-02-01,2024-03-01"}, {"2025-08-31", "3 months", "2025-07-01,2025-10-01"},
		{"1969-12-31 23:59:59.5", "10s", "1969-12-31 23:59:50,1970-01-01 00:00:00"}, {"1999-06-01", "year", "1999-01-01,2000-01-01"},
		{"2025-01-01", "90 min", "2025-01-01 00:00:00,2025-01-01 01:30:00"}, {"2025-01-01T17:00:00Z", "day", "2025-01-02 00:00:00,2025-01-03 00:00:00"},
	} {
		cases = append(cases, stepCase{
			name: c[1], input: "at,v\n,1\n" + c[0] + ",2\n", want: "window_start,window_end,count\n,,1\n" + c[2] + ",1\n",
			steps: "- group: {window: {column: at, size: " + c[1] + "}, aggregates: [{op: count}]}\ntimezone: Asia/Shanghai",
		})
	}
	checkSteps(t, append(cases,
		stepCase{name: "no times", input: "at,v\n,1\n", steps: "- group: {window: {column: at, size: 1h}}", want: "window_start,window_end\n,\n"},
		stepCase{name: "1M", input: "at\n2025-01-01\n", steps: "- group: {window: {column: at, size: 1M}}", says: "no size", usage: true},
		stepCase{name: "words", input: "at\nsoon\n", steps: "- group: {window: {column: at, size: 1h}}", says: "not a date", usage: true},
	))
}

func TestAssert(t *testing.T) {
	t.Parallel()
	const input = "id,qty\n1,0\n1,5\n,7\n2,\n1,9\n"
	long := "n\n" + strings.Repeat("1234\n", pastTheHead)
	checkSteps(t, []stepCase{
		{name: "where", input: input, steps: "- assert: {where: qty > 0}", says: `in.csv:2|qty > 0|qty is "0"`},
		{name: "a null condition", input: input, steps: "- assert: {where: qty >= 0}", says: "in.csv:5"},
		{name: "not null", input: input, steps: "- assert: {not_null: ['*']}", says: `in.csv:4|"id" is null`},
		{name: "unique", input: input, steps: "- assert: {unique: [id]}", says: "in.csv:3|not unique"},
		{name: "holds", input: input, steps: "- assert: {unique: [id, qty], min_rows: 5, max_rows: 5}", want: input, quiet: true},
		{name: "reject", input: input, steps: "- assert: {where: qty > 0, unique: [id], on_error: reject}", want: "id,qty\n1,5\n,7\n", says: "rejected 3 rows"},
		{name: "too few are left", input: input, steps: "- assert: {where: qty > 8, min_rows: 2, on_error: reject}", says: "found 1 row"},
		{name: "no rows", input: "a\n", steps: "- assert: {min_rows: 1}", says: "found 0 rows"},
		{name: "max_rows 0", input: input, steps: "- assert: {max_rows: 0}", says: "found 5 rows"},
		{name: "late, behind a limit", input: long + "-1\n", steps: "- assert: {where: n > 0}\n- limit: {rows: 1}", says: fmt.Sprint("in.csv:", pastTheHead+2)},
		{name: "a sample is not counted", input: long, steps: fmt.Sprintf("- assert: {min_rows: %d}\n- extract: {column: n, fields: {m: $}}\n- distinct: {}", pastTheHead), want: "m\n1234\n"},
		{name: "nothing to check", input: input, steps: "- assert: {}", says: "something to check", usage: true},
	})
}

func TestAssertLetsTheFirstPreviewPass(t *testing.T) {
	t.Parallel()
	r, err := load(t, map[string]string{"in.csv": "n\n" + strings.Repeat("1234\n", pastTheHead)}, fmt.Sprintf("- assert: {min_rows: %d}", pastTheHead+1))
	if err != nil {
		t.Fatal(err)
	}
	session := sessions.New(t.Context(), planner.Options{})
	defer session.Close()
	var failed []bool
	session.Preview(t.Context(), sessions.PreviewRequest{Recipe: r}, func(outcome sessions.Outcome) {
		if outcome.Stage == 1 {
			failed = append(failed, outcome.Err != nil)
		}
	})
	if !slices.Equal(failed, []bool{false, true}) {
		t.Errorf("the first and the exact preview failed: %v", failed)
	}
}

func TestSQL(t *testing.T) {
	t.Parallel()
	const input = "名,price,odd,day,none\nb,1.10,NA,01/02/2025,\n007,2.50,3,03/04/2025,\n"
	sql := func(query string) string {
		return fmt.Sprintf("- sql: {query: %q, tables: {o: {file: other.csv}}}\nparams: {n: 1.5, who: \"b' or '1'='1\", code: 007}\ntimezone: Asia/Shanghai", query)
	}
	var cases []stepCase
	for query, want := range map[string]string{
		"select 名, price * price as p from input order by 1; -- done":                "名,p\n007,6.25\nb,1.21\n",
		"select count(*) as n from input a, input b, o":                              "n\n4\n",
		"select 1/0 a, 4/2 b, 0.1::float c, [1] d, to_timestamp(0) e, null f, 1>0 g": "a,b,c,d,e,f,g\n,2,0.1,[1],1970-01-01 08:00:00,,true\n",
		"select 名 from input where price > ${n} and 名 = ${code} or 名 = ${who}":       "名\n007\n",
		"select '<${who}>' as a, 1-${n} as b -- ${who}":                              "a,b\n<b' or '1'='1>,-0.5\n",
		"select odd from input where price > 2":                                      "odd\n3\n",
		"select sum(none) s, max(upper(none)) u from input where none = 'x'":         "s,u\n,\n",
		"select j, j->>'a' as a from o":                                              "j,a\n\"{\"\"a\"\":1}\",1\n",
	} {
		cases = append(cases, stepCase{name: query, steps: sql(query), want: want})
	}
	for query, says := range map[string]string{
		"select 1; select 2": "one SELECT", "copy input to 'x.csv'": "one SELECT", "drop view input": "one SELECT", "select from from": "syntax error",
		"select * from 'other.csv'": "no file", "select * from read_text('in.csv')": "no file", "select prise from input": "price",
		"select * from decant_feed(1)": "no function", "select $1": "${name}", "select $t$ ${who} $t$": "single quotes", "select 1 a, 2 a": "two columns",
	} {
		cases = append(cases, stepCase{name: query, steps: sql(query), says: says, usage: true})
	}
	cases = append(cases,
		stepCase{name: "an odd word", steps: sql("select sum(odd) from input"), says: `in.csv:2|"NA"|nulls`},
		stepCase{name: "unclear dates", steps: sql("select max(day) from input"), says: "cannot be told"})
	for i := range cases {
		cases[i].input, cases[i].other = input, "j\n\"{\"\"a\"\":1}\"\n"
	}
	const all = "- sql: {query: select * from input}"
	var long strings.Builder
	for n := range 4 * pastTheHead {
		fmt.Fprintln(&long, n)
	}
	checkSteps(t, append(cases,
		stepCase{name: "order, and a late decimal", input: "n\n" + long.String() + "0.5\n", steps: all, want: "n\n" + long.String() + "0.5\n"},
		stepCase{name: "no rows", input: "a,b\n", steps: all, want: "a,b\n"},
		stepCase{name: "case", input: "a,A\n1,2\n", steps: all, says: "rename", usage: true},
	))
}
