package closest

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agnivade/levenshtein"

	"decant/engine/cells"
	"decant/engine/rel"
)

func pointsOf(rule Rule, keys []Key) *Points {
	keys, order := slices.Clone(keys), make([]int, len(keys))
	for i, key := range keys {
		var bands []cells.Value
		for _, axis := range rule.Banded() {
			bands = append(bands, rule.Axes[axis].Band(key.Values[axis]))
		}
		order[i], keys[i].Values = i, slices.Concat(bands, key.Values)
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(strings.Compare(keys[a].Text, keys[b].Text), slices.CompareFunc(keys[a].Values, keys[b].Values, compareValues))
	})
	points := &Points{}
	for _, row := range order {
		points.Add(keys[row], int64(row))
	}
	return points
}

func pairsOf(tb testing.TB, rule Rule, left, right []Key) map[int64]Pair {
	tb.Helper()
	pairs := map[int64]Pair{}
	err := (&Pairer{Rule: rule}).Pair(tb.Context(), pointsOf(rule, left), pointsOf(rule, right), func(pair Pair) error {
		if _, known := pairs[pair.Left]; known {
			tb.Errorf("row %d has two partners", pair.Left)
		}
		pairs[pair.Left] = pair
		return nil
	})
	if err != nil {
		tb.Fatal(err)
	}
	return pairs
}

// closeness returns what ranks a pair before its values and rows do, or nil if the rule forbids the pair.
func closeness(rule Rule, a, b Key) []int64 {
	rank := []int64{-rel.FullScore}
	if rule.Similarity > 0 {
		score := cells.MeasureName(a.Text).Score(levenshtein.ComputeDistance(a.Text, b.Text), cells.MeasureName(b.Text))
		if score < rule.Similarity {
			return nil
		}
		rank[0] = -int64(score)
	}
	for i, axis := range rule.Axes {
		ahead := b.Values[i].Int64() - a.Values[i].Int64()
		size := max(ahead, -ahead)
		if axis.Direction == rel.Before && ahead > 0 || axis.Direction == rel.After && ahead < 0 || !axis.Within.IsNull() && size > axis.Within.Int64() {
			return nil
		}
		rank = append(rank, size)
	}
	return rank
}

// allPairs ranks every pair, and takes them in that order.
func allPairs(rule Rule, left, right []Key) map[int64]Pair {
	type ranked struct {
		Pair
		closeness, rank []int64
	}
	var all []ranked
	lastWins := !rule.Once && slices.ContainsFunc(rule.Axes, func(axis Axis) bool { return axis.Direction == rel.Before })
	for l, a := range left {
		for r, b := range right {
			c := closeness(rule, a, b)
			if c == nil {
				continue
			}
			rank := slices.Clone(c)
			for _, value := range slices.Concat(b.Values, a.Values) {
				rank = append(rank, value.Int64())
			}
			rank = append(rank, int64(l), int64(r))
			if lastWins {
				rank[len(rank)-1] *= -1
			}
			all = append(all, ranked{Pair{Left: int64(l), Right: int64(r), Score: int(-c[0])}, c, rank})
		}
	}
	slices.SortFunc(all, func(a, b ranked) int { return slices.Compare(a.rank, b.rank) })
	pairs, best, taken := map[int64]Pair{}, map[int64][]int64{}, map[int64]bool{}
	for _, candidate := range all {
		pair, isPaired := pairs[candidate.Left]
		switch {
		case isPaired && !rule.Once && slices.Equal(best[pair.Left], candidate.closeness):
			pair.Tied = true
			pairs[pair.Left] = pair
		case !isPaired && !taken[candidate.Right]:
			pairs[candidate.Left], best[candidate.Left], taken[candidate.Right] = candidate.Pair, candidate.closeness, rule.Once
		}
	}
	return pairs
}

func misspelt(random *rand.Rand, text string, alphabet []rune, edits int) string {
	runes := []rune(text)
	for range edits {
		at, r := random.IntN(len(runes)), alphabet[random.IntN(len(alphabet))]
		switch kind := random.IntN(3); {
		case kind == 0:
			runes[at] = r
		case kind == 1 && len(runes) > 1:
			runes = slices.Delete(runes, at, at+1)
		default:
			runes = slices.Insert(runes, at+random.IntN(2), r)
		}
	}
	return string(runes)
}

func randomCase(random *rand.Rand) (rule Rule, sides [2][]Key) {
	rule.Once = random.IntN(2) == 0
	axes, rows := 1+random.IntN(3), 150
	alphabet := []rune([]string{"ab", "abcdefghijklmnopqrstuvwxyz", "北京上海华为美的有限公司ab", "aá𠮷\u0bb7"}[random.IntN(4)])
	var stems []string
	if random.IntN(3) > 0 {
		rule.Similarity, axes = []int{100_000, 500_000, 666_666, 750_000, 800_000, 900_000, rel.FullScore}[random.IntN(7)], random.IntN(4)/2
		longest := []int{3, 8, 8, 20, 20, 20, 100, 400}[random.IntN(8)]
		rows = min(rows, 4000/longest+20)
		for range 1 + random.IntN(20) {
			stems = append(stems, misspelt(random, "a", alphabet, random.IntN(3*longest))+[]string{"", "ltd", "有限公司", "holdingslimited"}[random.IntN(4)])
		}
	}
	for range axes {
		axis := Axis{Direction: []rel.Direction{rel.Before, rel.After, rel.Nearest}[random.IntN(3)], Within: cells.NoValue()}
		if random.IntN(2) == 0 {
			axis.Within = cells.Int(random.Int64N(6))
		}
		rule.Axes = append(rule.Axes, axis)
	}
	spread := []int64{3, 20, 400}[random.IntN(3)]
	for side := range sides {
		for range 1 + random.IntN(rows) {
			var key Key
			if stems != nil {
				stem := stems[random.IntN(len(stems))]
				key.Text = misspelt(random, stem, alphabet, random.IntN(2+len(stem)/6))
			}
			for range axes {
				key.Values = append(key.Values, cells.Int(random.Int64N(spread)-spread/2))
			}
			sides[side] = append(sides[side], key)
		}
	}
	return rule, sides
}

func TestPairsAreThoseOfComparingAll(t *testing.T) {
	paired := 0
	for seed := range uint64(300) {
		rule, sides := randomCase(rand.New(rand.NewPCG(seed, 0)))
		got, want := pairsOf(t, rule, sides[0], sides[1]), allPairs(rule, sides[0], sides[1])
		if !maps.Equal(got, want) {
			t.Fatalf("seed %d, %+v:\ngot  %.600s\nwant %.600s", seed, rule, fmt.Sprint(got), fmt.Sprint(want))
		}
		paired += len(got)
	}
	if paired < 5000 {
		t.Errorf("only %d rows paired, so the cases tell little", paired)
	}
}

// Here every left row wants the same right one, again and again.
func TestOnceNestsThePairsOfSidesThatLieApart(t *testing.T) {
	const rows = 50_000
	var left, right []Key
	for i := range int64(rows) {
		left, right = append(left, Key{Values: []cells.Value{cells.Int(i)}}), append(right, Key{Values: []cells.Value{cells.Int(rows + i)}})
	}
	pairs := pairsOf(t, Rule{Once: true, Axes: []Axis{{Direction: rel.Nearest, Within: cells.NoValue()}}}, left, right)
	for i := range int64(rows) {
		if pairs[i].Right != rows-1-i {
			t.Fatalf("row %d has %+v", i, pairs[i])
		}
	}
}

func TestPartnersLieInNeighbouringBands(t *testing.T) {
	wide := func(high int64, low uint64) cells.Value { return cells.Value{High: high, Low: low} }
	for _, c := range []struct {
		axis      Axis
		low, high cells.Value
	}{
		{Axis{Within: cells.Int(0)}, cells.Int(-7), cells.Int(-7)},
		{Axis{Within: cells.Int(8)}, cells.Int(-4), cells.Int(4)},
		{Axis{Within: cells.Int(8)}, wide(-3, 1<<64-2), wide(-2, 6)},
		{Axis{Within: wide(0, 1<<64-1)}, wide(4, 1), wide(5, 0)},
		{Axis{Within: wide(3, 0)}, wide(-2, 9), wide(1, 9)},
		{Axis{Within: cells.Float(0.05), Floats: true}, cells.Float(1.05), cells.Float(1.1)},
		{Axis{Within: cells.Float(0), Floats: true}, cells.Float(0.3), cells.Float(0.30000000000000004)},
		{Axis{Within: cells.Float(1), Floats: true}, cells.Float(1e300), cells.Float(1.0000000000000002e300)},
	} {
		_, mayPair := c.axis.between(c.low, c.high)
		if _, areNeighbours := nextBand.between(c.axis.Band(c.low), c.axis.Band(c.high)); !mayPair || !areNeighbours {
			t.Errorf("%+v: may pair: %v, neighbours: %v", c, mayPair, areNeighbours)
		}
	}
}

func TestNumbersInNames(t *testing.T) {
	for text, want := range map[string]string{
		"store012": "12 ", "3m-7": "3 7 ", "a0": " ", "acme": "", "三星电子": "", "第十二中学": "十二 ", "华联二店": "二 ", "五粮液1号": "1 ", "张三": "",
	} {
		if got := string(AppendNumbers(nil, []byte(text))); got != want {
			t.Errorf("%s holds %q, not %q", text, got, want)
		}
	}
}

// BenchmarkSimilar pairs 20,000 names with 100,000 that all end alike. A third of them have no true partner.
func BenchmarkSimilar(b *testing.B) {
	random, letters := rand.New(rand.NewPCG(1, 0)), []rune("abcdefghijklmnopqrstuvwxyz")
	name := func() Key {
		stem := make([]rune, 10)
		for i := range stem {
			stem[i] = letters[random.IntN(len(letters))]
		}
		return Key{Text: string(stem) + "internationalholdingslimited"}
	}
	var left, right []Key
	for i := range 100_000 {
		right = append(right, name())
		switch i % 15 {
		case 0:
			left = append(left, name())
		case 1, 2:
			left = append(left, Key{Text: misspelt(random, right[i].Text, letters, 2)})
		}
	}
	for b.Loop() {
		pairsOf(b, Rule{Similarity: 800_000}, left, right)
	}
}
