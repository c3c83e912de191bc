package replay_test

import (
	"strings"
	"testing"
)

func TestMonthsAreOrderedByTheCalendar(t *testing.T) {
	t.Parallel()
	const sort = "- sort: {by: [m]}"
	checkSteps(t, []stepCase{
		{
			name: "a change", input: "m,v\nFeb 2025,2\nJan 2025,1\nDecember 2024,5\n", steps: "- running: {op: change, column: v, order: [m]}",
			want: "m,v,change\nFeb 2025,2,1\nJan 2025,1,-4\nDecember 2024,5,\n",
		},
		{name: "Chinese", input: "m\n2025年10月\n2025年9月\n2025年11月\n2025年12月\n", steps: sort, want: "m\n2025年9月\n2025年10月\n2025年11月\n2025年12月\n"},
		{name: "the year first", input: "m\n2025/10\n2025/9\n", steps: sort, want: "m\n2025/9\n2025/10\n"},
		{name: "the year last", input: "m\n01/2025\n12/2024\n", steps: sort, want: "m\n12/2024\n01/2025\n"},
		{name: "a word and a null", input: "m,v\n,1\nAll,2\nFeb-2025,3\nJan-2025,4\n", steps: sort, want: "m,v\nJan-2025,4\nFeb-2025,3\nAll,2\n,1\n"},
		{name: "the latest", input: "m\nSep 2025\nOct 2025\n", steps: "- limit: {rows: 1, order: [{column: m, descending: true}]}", want: "m\nOct 2025\n"},
		{name: "headers", input: "k,Feb 2025,Jan 2025\na,2,1\n", steps: "- unpivot: {columns: ['*2025'], key: m, value: v}\n" + sort, want: "k,m,v\na,Jan 2025,1\na,Feb 2025,2\n"},
		{name: "a few among words", input: "m\nLot 2025\nMay 2025\nKit 2025\n", steps: sort, want: "m\nKit 2025\nLot 2025\nMay 2025\n"},
		{name: "a max", input: "m\nSep 2025\nOct 2025\n", steps: "- group: {aggregates: [{op: max, column: m}]}", says: "holds months|cast it to date", usage: true},
		{name: "a comparison", input: "m\nSep 2025\nOct 2025\n", steps: `- filter: {where: "m > 'Sep 2025'"}`, says: "holds months", usage: true},
		{name: "a year or a day", input: "m\nFeb-25\nJan-26\n", steps: sort, says: "may be months or days|%b-%y", usage: true},
		{name: "cast as the error says", input: "m\nJan-26\nFeb-25\n", steps: "- cast: {columns: [m], to: date, format: '%b-%y'}\n" + sort, want: "m\n2025-02-01\n2026-01-01\n"},
		{name: "equality", input: "m\nSep 2025\nOct 2025\n", steps: `- filter: {where: "m = 'Sep 2025'"}`, want: "m\nSep 2025\n"},
		{name: "a max of those that are in order", input: "m\n2025-09\n2025-10\n", steps: "- group: {aggregates: [{op: max, column: m}]}", want: "max_m\n2025-10\n"},
		{
			name: "the cast that the error names", input: "a,b\nSep 2025,2025年9月\n", want: "a,b\n2025-09-01,2025-09-01\n",
			steps: "- cast: {columns: [a], to: date, format: '%b %Y'}\n- cast: {columns: [b], to: date, format: '%Y年%m月'}",
		},
		{name: "a late one", input: "m\n" + strings.Repeat("2025-10\n", pastTheHead) + "2025-9\n", steps: sort + "\n- limit: {rows: 1}", want: "m\n2025-9\n"},
	})
}
