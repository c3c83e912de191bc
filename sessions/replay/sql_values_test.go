package replay_test

import "testing"

func TestSQLSeesInstants(t *testing.T) {
	const input = "id,seen\n1,2025-10-26T02:10:00+01:00\n2,2025-10-26T01:30:00+02:00\n3,2025-10-26T02:50:00+02:00\n"
	for query, want := range map[string]string{
		"select id from input order by seen":                                   "2|3|1",
		"select max(seen) - min(seen) from input":                              "01:40:00",
		"select hour(seen), seen::date from input where id = 2":                "1,2025-10-26",
		"select seen at time zone 'UTC' from input where id = 1":               "2025-10-26 01:10:00",
		"select seen from input":                                               "2025-10-26 02:10:00+01:00|2025-10-26 01:30:00|2025-10-26 02:50:00+02:00",
		"select id from input where seen < timestamp '2025-10-26 01:45'":       "2",
		"select 'infinity'::timestamptz, null::timestamptz from input limit 1": "infinity,",
	} {
		checkCells(t, input, "- sql: {query: \""+query+"\"}\ntimezone: Europe/Paris", want)
	}
	checkCells(t, input, "- sql: {query: from input}\n- sort: {by: [seen]}\n- select: {columns: [id]}\ntimezone: Europe/Paris", "2|3|1")
}

func TestSQLStopsOnlyAtTheInvalidValuesThatItReads(t *testing.T) {
	const (
		input = "id;point;comma\n1;2.5;1,5\n2;1.234;3,25\n"
		both  = "- unpivot: {columns: [point, comma], key: k, value: v}\n"
	)
	checkCells(t, input, both+"- sql: {query: select sum(v) from input where id = 1}", "4")
	checkCells(t, input, both+"- sql: {query: select sum(v) from input}", `!in.csv:3: "1.234" can be read in two ways`)
}

func TestADistanceInBytesIsRefusedBeyondASCII(t *testing.T) {
	const steps = "- derive: {name: d, formula: 'levenshtein(a, b)'}\n- select: {columns: [d]}"
	checkCells(t, "a,b\nkitten,sitting\n", steps, "3")
	checkCells(t, "a,b\n张三,李三\n", steps, "!takes only ASCII text")
}
