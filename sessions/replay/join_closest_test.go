package replay_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agnivade/levenshtein"

	"decant/sessions/planner"
	"decant/sessions/replay/replaytest"
)

func joinOther(fields string) string { return "- join: {with: {file: other.csv}, " + fields + "}" }

func TestLooseAndSimilarJoins(t *testing.T) {
	t.Parallel()
	const loose, similar = "keys: [{left: k, match: loose}]", "keys: [{left: k, match: similar, similarity: 0.8}]"
	checkSteps(t, []stepCase{
		{
			name: "case, accents, width and spaces", steps: joinOther(loose), says: "no match for 3 of 9",
			input: "k\nZURICH  re\nstrasse\nlodz\nΟΔΟΣ\n张 三（ＡＢ）\nｶﾞｽ\nカス\nмой\nZurich-Re\n",
			other: "k,v\nZürich Re,1\nStraße,2\nŁódź,3\nοδός,4\n张三(ab),5\nガス,6\nмои,7\n",
			want:  "k,v\nZURICH  re,1\nstrasse,2\nlodz,3\nΟΔΟΣ,4\n张 三（ＡＢ）,5\nｶﾞｽ,6\nカス,\nмой,\nZurich-Re,\n",
		},
		{name: "loose takes every match", input: "k\na\n", other: "k,v\nA,1\n a,2\n", steps: joinOther(loose + ", columns: [k, v]"), want: "k,right_k,v\na,A,1\na, a,2\n"},
		{name: "loose is no remedy for zeros", input: "k\n007\n", other: "k,v\n7,a\n", steps: joinOther(loose), want: "k,v\n007,\n", says: "cast or clean the key"},
		{name: "loose numbers are values", input: "k\n1.50\n", other: "k,v\n1.5,a\n", steps: joinOther(loose), want: "k,v\n1.50,a\n", quiet: true},
		{
			name: "the closest text and its score", steps: joinOther(similar + ", score: s"), says: "matched 2 rows by a text that is only similar; the lowest score is 0.83",
			input: "k\nGlobex Limted\nINITECH\n北京华为技朮有限公司\nnobody\n", other: "k\nGlobe Limited\nGlobex Limited\nInitech\n北京华为技术有限公司\n",
			want: "k,right_k,s\nGlobex Limted,Globex Limited,0.92\nINITECH,Initech,1\n北京华为技朮有限公司,北京华为技术有限公司,0.83\nnobody,,\n",
		},
		{
			name: "numbers have to agree", steps: joinOther(similar), input: "k\nStore 12\nStoer No 013\nStore\n市第一人民医院\n",
			other: "k\nStore 13\nStore No 13\nStore 1\n市第二人民医院\n", want: "k,right_k\nStore 12,\nStoer No 013,\nStore,\n市第一人民医院,\n",
		},
		{name: "leading zeros are only edits", input: "k\nStore 013\n", other: "k\nStore 13\n", steps: joinOther(similar), want: "k,right_k\nStore 013,Store 13\n"},
		{name: "a score at the threshold", input: "k\nabcde\n", other: "k\nabcdx\n", steps: joinOther("keys: [{left: k, match: similar, similarity: 80%}], kind: semi"), want: "k\nabcde\n"},
		{
			name: "common words make no firms alike", steps: joinOther("keys: [{left: k, match: similar}], kind: inner, score: s"),
			input: "k\nABC Holdings Limited\nSony Corporation\n\"Delta Trading Co., Ltd.\"\n深圳市华联国际贸易有限公司\n北京小米科技有限责任公司\n" +
				"Globx Limited\nGlobex Limted\nAcme Inc\n深圳市腾迅计算机系统有限公司\n",
			other: "k\nABD Holdings Limited\nTony Corporation\n\"Delco Trading Co., Ltd.\"\n深圳市华润国际贸易有限公司\n北京小桔科技有限责任公司\n" +
				"Globex Limited\nAcme Inc.\n深圳市腾讯计算机系统有限公司\n",
			want: "k,right_k,s\nGlobx Limited,Globex Limited,0.87\nGlobex Limted,Globex Limited,0.92\nAcme Inc,Acme Inc.,0.85\n" +
				"深圳市腾迅计算机系统有限公司,深圳市腾讯计算机系统有限公司,0.88\n",
		},
		{name: "blanks match nothing", input: "k,n\n\" \",1\n,2\n", other: "k,v\n\" \",a\n,b\n", steps: joinOther(similar + ", kind: anti"), want: "k,n\n ,1\n,2\n"},
		{name: "a tie goes to the first", input: "k\nsmith\n", other: "k\nsmyth\nsmeth\n", steps: joinOther(similar), want: "k,right_k\nsmith,smyth\n", says: "equally close matches for 1 row"},
		{
			name: "a row of the other side alone", input: "k\nsmith\n", other: "k,v\nsmyth,1\njones,2\n", steps: joinOther(similar + ", kind: right, columns: [v], score: s, status: side"),
			want: "k,v,s,side\nsmith,1,0.8,both\njones,2,,right\n",
		},
		{name: "too long", input: "k\na\n" + strings.Repeat("a", 1001) + "\n", other: "k\nb\n", steps: joinOther(similar), says: "in.csv:3|1,000 characters"},
		{name: "numbers", input: "k\n1\n", other: "k\n2\n", steps: joinOther(similar), says: "match: nearest", usage: true},
		{name: "80", input: "k\na\n", other: "k\nb\n", steps: joinOther("keys: [{left: k, match: similar, similarity: 80}]"), says: "at most 1", usage: true},
		{name: "a score of nothing", input: "k\na\n", other: "k\nb\n", steps: joinOther("keys: [k], score: s"), says: "match: similar", usage: true},
		{name: "a stray similarity", input: "k\na\n", other: "k\nb\n", steps: joinOther("keys: [{left: k, similarity: 0.9}]"), says: "match: similar", usage: true},
	})
}

func TestNearJoins(t *testing.T) {
	t.Parallel()
	near := func(key string) string { return joinOther("keys: [{left: k, match: " + key + "}], columns: [v]") }
	const days, rates = "k,n\n2025-01-02,1\n2025-01-03,2\n,3\n2025-01-05,4\n2025-01-20,5\n", "k,v\n2025年1月7日,c\n2025年1月3日,a\n2025年1月3日,b\n,d\n"
	found := func(cells ...any) string {
		return fmt.Sprintf("k,n,v\n2025-01-02,1,%s\n2025-01-03,2,%s\n,3,\n2025-01-05,4,%s\n2025-01-20,5,%s\n", cells...)
	}
	checkSteps(t, []stepCase{
		{name: "before takes the last entry", input: days, other: rates, steps: near("before"), want: found("", "b", "b", "c"), says: "equally close matches for 2 rows"},
		{name: "after", input: days, other: rates, steps: near("after"), want: found("a", "a", "c", "")},
		{name: "nearest takes the earlier", input: days, other: rates, steps: near("nearest, within: 2 days"), want: found("a", "a", "a", "")},
		{name: "a bare number of days", input: days, other: rates, steps: near("before, within: 1"), want: found("", "b", "", "")},
		{name: "scales and spellings", input: "k\n\"$1,000.05\"\n$7.00\n", other: "k,v\n1000,a\n6.949,b\n", steps: near("nearest, within: 0.05"), want: "k,v\n\"$1,000.05\",a\n$7.00,\n"},
		{name: "a finer within", input: "k\n10\n", other: "k,v\n9,a\n", steps: near("nearest, within: 0.999"), want: "k,v\n10,\n"},
		{name: "floats", input: "k\n1.1e0\n", other: "k,v\n1.05,a\n", steps: near("nearest, within: 0.05"), want: "k,v\n1.1e0,a\n"},
		{name: "no twins", input: "k\n2\n", other: "k,v\n1.1,a\n1.10,b\n", steps: near("before"), want: "k,v\n2,b\n"},
		{
			name: "instants", input: "k\n2025-10-26T02:10:00+01:00\n", other: "k,v\n2025-10-26T02:50:00+02:00,a\n2025-10-26T01:20:00Z,b\n",
			steps: near("before") + "\ntimezone: Europe/Berlin", want: "k,v\n2025-10-26T02:10:00+01:00,a\n",
		},
		{
			name: "an instant's day", input: "k\n2025-01-02T17:00:00Z\n", other: "k,v\n2025-01-02,a\n2025-01-03,b\n",
			steps: near("before") + "\ntimezone: Asia/Shanghai", want: "k,v\n2025-01-02T17:00:00Z,b\n",
		},
		{
			name: "nanoseconds", input: "k\n1969-01-01 00:00:00.000000005\n", other: "k,v\n1969-01-01 00:00:00.000000004,a\n1969-01-01 00:00:00.000000006,b\n",
			steps: near("before, within: 1ms"), want: "k,v\n1969-01-01 00:00:00.000000005,a\n",
		},
		{name: "times of day", input: "k\n9:05 AM\n1:00 PM\n", other: "k,v\n09:00:00,a\n", steps: near("nearest, within: 5m"), want: "k,v\n9:05 AM,a\n1:00 PM,\n"},
		{name: "no rows", input: "k\n5\n", other: "k,v\n", steps: near("nearest, within: 1"), want: "k,v\n5,\n"},
		{name: "no rows at all", input: "k\n", other: "k,v\n", steps: near("nearest, within: 1 day"), want: "k,v\n"},
		{name: "a late decimal", input: "k\n" + strings.Repeat("1\n", pastTheHead) + "2.6\n", other: "k,v\n2,a\n3,b\n", steps: near("nearest, within: 0.5") + "\n- filter: {where: v is not null}", want: "k,v\n2.6,b\n"},
		{name: "a word", input: "k\n1\n2\n3\nn/a\n", other: "k,v\n1,a\n", steps: near("before"), says: "in.csv:5|not a number"},
		{name: "text", input: "k\na\n", other: "k,v\nb,a\n", steps: near("before"), says: "numbers or times|'%Y-%m'", usage: true},
		{name: "two currencies", input: "k\n$1\n", other: "k,v\n€1,a\n", steps: near("nearest"), says: "amounts in €", usage: true},
		{name: "days of numbers", input: "k\n1\n", other: "k,v\n1,a\n", steps: near("nearest, within: 3 days"), says: "plain number", usage: true},
		{name: "a repeated key", input: days, other: rates, steps: joinOther("keys: [{left: k, match: before}], expect: many_to_one"), says: "other.csv:4"},
		{
			name: "two near keys", input: "a,d\n10.00,2025-01-10\n", other: "a,d\n10.00,2025-02-01\n10.02,2025-01-10\n10.01,2025-01-12\n10.01,2025-01-11\n",
			steps: joinOther("keys: [{left: a, match: nearest, within: 0.05}, {left: d, match: nearest, within: 3 days}], expect: many_to_one, status: s"),
			want:  "a,d,right_a,right_d,s\n10.00,2025-01-10,10.01,2025-01-11,both\n",
		},
	})
}

func TestOnceStatusAndSecondJoins(t *testing.T) {
	t.Parallel()
	const left, right = "k,n\n1,a\n,b\n1,c\n1,d\n2,e\n", "k,n\n2,v\n1,w\n,x\n2,y\n1,z\n"
	checkSteps(t, []stepCase{
		{
			name: "equal keys pair in order", input: left, other: right, steps: joinOther("keys: [k], once: true, kind: full, status: s"),
			want: "k,n,right_n,s\n1,a,w,both\n,b,,left\n1,c,z,both\n1,d,,left\n2,e,v,both\n,,x,right\n2,,y,right\n",
		},
		{name: "what is left over", input: left, other: right, steps: joinOther("keys: [k], once: true, kind: anti"), want: "k,n\n,b\n1,d\n"},
		{name: "a status of null rows", input: "k\n1\n\"\"\n", other: "k,v\n,a\n1,\n", steps: joinOther("keys: [k], kind: full, status: s, columns: []") + "\n- select: {columns: [s]}", want: "s\nboth\nleft\nright\n"},
		{name: "a later row is closer", input: "k\n1\n4\n", other: "k\n3\n-5\n", steps: joinOther("keys: [{left: k, match: nearest}], once: true") + "\n- limit: {rows: 1}", want: "k,right_k\n1,-5\n"},
		{name: "a status of a filter", input: left, other: right, steps: joinOther("keys: [k], kind: semi, status: s"), says: "status", usage: true},
		{
			name: "three joins", input: "k,n\n1,a\n", other: "k,n,m\n1,b,c\n", steps: strings.Repeat(joinOther("keys: [k]")+"\n", 3),
			want: "k,n,right_n,m,right2_n,right2_m,right3_n,right3_m\n1,a,b,c,b,c,b,c\n", quiet: true,
		},
		{name: "the other side has been joined", input: "k,n\n1,a\n", other: "k,n,right_n\n1,b,c\n", steps: joinOther("keys: [k]"), want: "k,n,right2_n,right_n\n1,a,b,c\n"},
	})
}

// ledgerRow is a row of either side of a random join. A group below 0 is null.
type ledgerRow struct {
	id, group, at int
	name          string
}

func randomLedger(random *rand.Rand, rows, groups, spread int) (all []ledgerRow, csv string) {
	var text strings.Builder
	text.WriteString("id,n,g,at,name\n")
	for id := range rows {
		row := ledgerRow{id: id, group: random.IntN(groups+1) - random.IntN(20)/19, at: random.IntN(spread), name: "firm"}
		for range 3 + random.IntN(3) {
			row.name += string([]rune("ab华美")[random.IntN(4)])
		}
		all = append(all, row)
		fmt.Fprintf(&text, "%d,%d,%s,%d,%s\n", id, id, strings.TrimSuffix(fmt.Sprint(row.group), "-1"), row.at, row.name)
	}
	return all, text.String()
}

// partnersByAllPairs returns each left row's partner. distance ranks a pair, and is nil if it may not pair.
func partnersByAllPairs(left, right []ledgerRow, once bool, distance func(a, b ledgerRow, r int) []int) map[int]int {
	var pairs [][]int
	for l, a := range left {
		for r, b := range right {
			if a.group != b.group || a.group < 0 {
				continue
			}
			if rank := distance(a, b, r); rank != nil {
				pairs = append(pairs, append(rank, l, r))
			}
		}
	}
	slices.SortFunc(pairs, slices.Compare)
	partners, taken := map[int]int{}, map[int]bool{}
	for _, pair := range pairs {
		l, r := pair[len(pair)-2], pair[len(pair)-1]
		if _, isPaired := partners[l]; !isPaired && !taken[r] {
			partners[l], taken[r] = r, once
		}
	}
	return partners
}

func joinedIDs(kind string, partners map[int]int, lefts, rights int) string {
	var text strings.Builder
	text.WriteString("id,right_id,s\n")
	taken := map[int]bool{}
	for l := range lefts {
		if r, ok := partners[l]; ok {
			taken[r] = true
			fmt.Fprintf(&text, "%d,%d,both\n", l, r)
		} else if kind == "left" || kind == "full" {
			fmt.Fprintf(&text, "%d,,left\n", l)
		}
	}
	for r := range rights {
		if !taken[r] && (kind == "right" || kind == "full") {
			fmt.Fprintf(&text, ",%d,right\n", r)
		}
	}
	return text.String()
}

func TestClosestJoinsAgreeWithAllPairs(t *testing.T) {
	t.Parallel()
	rankIf := func(holds bool, rank ...int) []int {
		if !holds {
			return nil
		}
		return rank
	}
	nearest := func(a, b ledgerRow, _ int) []int {
		gap := max(a.at-b.at, b.at-a.at)
		return rankIf(gap <= 30, gap, b.at, a.at)
	}
	similar := func(a, b ledgerRow, _ int) []int {
		longer := max(len([]rune(a.name)), len([]rune(b.name)))
		edited := 2520 * levenshtein.ComputeDistance(a.name, b.name) / longer // every length divides that
		return rankIf(edited <= 2520/4, edited)
	}
	const nearKey, similarKey = ", {left: at, match: nearest, within: 30}", ", {left: name, match: similar, similarity: 0.75}"
	for i, c := range []struct {
		keys                  string
		once                  bool
		lefts, rights, groups int
		distance              func(a, b ledgerRow, r int) []int
	}{
		{"", true, 3000, 3000, 400, func(ledgerRow, ledgerRow, int) []int { return []int{} }},
		{nearKey, true, 3000, 3000, 2, nearest},
		{nearKey, false, 600, 40_000, 0, nearest}, // its window moves
		{", {left: at, match: before, within: 5}", false, 600, 40_000, 0, func(a, b ledgerRow, r int) []int { return rankIf(b.at <= a.at && a.at-b.at <= 5, -b.at, -r) }},
		{nearKey, false, 20_000, 900, 0, nearest},
		{", {left: at, match: after}", true, 3000, 3000, 100, func(a, b ledgerRow, _ int) []int { return rankIf(b.at >= a.at, b.at-a.at, b.at, a.at) }},
		{", {left: n, match: after}" + nearKey, true, 3000, 3000, 0, func(a, b ledgerRow, r int) []int {
			return rankIf(r >= a.id && max(a.at-b.at, b.at-a.at) <= 30, r-a.id, max(a.at-b.at, b.at-a.at), r)
		}},
		{similarKey, false, 3000, 3000, 60, similar},
		{similarKey, true, 3000, 3000, 60, similar},
	} {
		t.Run(fmt.Sprint(c.keys, c.once), func(t *testing.T) {
			t.Parallel()
			random, kind := rand.New(rand.NewPCG(uint64(i), 0)), []string{"full", "left", "right", "inner"}[i%4]
			left, input := randomLedger(random, c.lefts, c.groups, 30_000)
			right, other := randomLedger(random, c.rights, c.groups, 30_000)
			steps := joinOther(fmt.Sprintf("keys: [g%s], once: %v, kind: %s, status: s", c.keys, c.once, kind)) + "\n- select: {columns: [id, right_id, s]}"
			r, err := load(t, map[string]string{"in.csv": input, "other.csv": other}, steps)
			if err != nil {
				t.Fatal(err)
			}
			want := joinedIDs(kind, partnersByAllPairs(left, right, c.once, c.distance), c.lefts, c.rights)
			for _, memory := range []int64{1 << 30, 64 << 10} {
				got, _, err := replaytest.Run(t.Context(), r, planner.Options{Memory: memory})
				if got != want || strings.Count(got, "both") < c.lefts/4 {
					t.Errorf("with %d bytes, got %v\n%.300s\nwant\n%.300s", memory, err, got, want)
				}
			}
		})
	}
}

func TestASimilarJoinStopsAtItsShareOfMemory(t *testing.T) {
	t.Parallel()
	var names strings.Builder
	for i := range 4000 {
		fmt.Fprintf(&names, "%s\n", strings.Repeat(string(rune('丂'+i)), 250))
	}
	r, err := load(t, map[string]string{"in.csv": "k\nacme\n", "other.csv": "k\n" + names.String()}, joinOther("keys: [{left: k, match: similar}]"))
	if err != nil {
		t.Fatal(err)
	}
	_, _, err = replaytest.Run(t.Context(), r, planner.Options{Memory: scarce})
	if told := fmt.Sprint(err); !strings.Contains(told, "16 MiB") || !strings.Contains(told, "--memory") {
		t.Error(told)
	}
}
