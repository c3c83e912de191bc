package reference

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay/replaytest"
)

// A compared row is made as values, and each side spells those in its own way. So the reference compares numbers, and reads no cell.
type comparedRow struct {
	shop, id int
	values   [len(comparedColumns)]int // 0 is null
	texts    [len(comparedColumns)]string
	keyText  string
}

var comparedColumns = [...]struct {
	name  string
	spell func(value, way int) string
}{
	{"amount", func(v, way int) string { return fmt.Sprintf([]string{"%d.5", "%d.50", "$%d.50"}[way], v) }},
	{"day", func(v, way int) string {
		return fmt.Sprintf([]string{"2025-03-%02d", "2025/3/%d", "2025-03-%02d 00:00:00"}[way], v)
	}},
	{"code", func(v, _ int) string { return strings.Repeat("0", v) + "7" }},
	{"name", func(v, way int) string { return []string{"é", "e\u0301", "é"}[way] + strings.Repeat("x", v*v) }},
}

func spelt(random *rand.Rand, row comparedRow) comparedRow {
	row.keyText = fmt.Sprintf([]string{"s%d,%d", "s%d,%d.0"}[random.IntN(2)], row.shop, row.id)
	if row.id == 0 {
		row.keyText = fmt.Sprintf("s%d,", row.shop)
	}
	for i, value := range row.values {
		row.texts[i] = ""
		if value != 0 {
			row.texts[i] = comparedColumns[i].spell(value, random.IntN(3))
		}
	}
	return row
}

func randomSides(random *rand.Rand, rows int) (was, is []comparedRow) {
	const values = 6
	for n := range rows {
		row := comparedRow{shop: n % 3, id: n / 3}
		for i := range row.values {
			row.values[i] = random.IntN(values)
		}
		if random.IntN(8) > 0 {
			was = append(was, spelt(random, row))
		}
		for random.IntN(3) == 0 {
			row.values[random.IntN(len(row.values))] = random.IntN(values)
		}
		if random.IntN(8) > 0 {
			is = append(is, spelt(random, row))
		}
	}
	for _, side := range []*[]comparedRow{&was, &is} {
		if len(*side) > 0 && random.IntN(6) == 0 {
			for range 3 {
				*side = append(*side, spelt(random, (*side)[random.IntN(len(*side))]))
			}
		}
		random.Shuffle(len(*side), func(i, j int) { (*side)[i], (*side)[j] = (*side)[j], (*side)[i] })
	}
	return was, is
}

// slowCompare returns what compare gives, or else the start of its error.
func slowCompare(was, is []comparedRow) (out, refusal string) {
	type key struct{ shop, id int }
	places := [2]map[key]int{{}, {}}
	for side, rows := range [][]comparedRow{was, is} {
		for n, row := range rows {
			name := []string{"old", "new"}[side]
			if first, twice := places[side][key{row.shop, row.id}]; twice {
				return "", fmt.Sprintf("%[1]s.csv:%[2]d|the %[1]s rows have a key twice|%[1]s.csv:%[3]d:", name, n+2, first+2)
			}
			places[side][key{row.shop, row.id}] = n
		}
	}
	lines := []string{"change,shop,id,column,old,new"}
	for _, row := range is {
		n, paired := places[0][key{row.shop, row.id}]
		if !paired {
			lines = append(lines, "added,"+row.keyText+",,,")
			continue
		}
		for i, column := range comparedColumns {
			if was[n].values[i] != row.values[i] {
				lines = append(lines, strings.Join([]string{"changed", row.keyText, column.name, was[n].texts[i], row.texts[i]}, ","))
			}
		}
	}
	for _, row := range was {
		if _, paired := places[1][key{row.shop, row.id}]; !paired {
			lines = append(lines, "removed,"+row.keyText+",,,")
		}
	}
	return strings.Join(lines, "\n") + "\n", ""
}

func writeSide(t *testing.T, path string, rows []comparedRow) {
	t.Helper()
	text := []byte("shop,id,amount,day,code,name\n")
	for _, row := range rows {
		text = fmt.Appendln(text, row.keyText+","+strings.Join(row.texts[:], ","))
	}
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestCompareAgreesWithTheManual(t *testing.T) { checkCompare(t, *cases, *mostRows, *memory<<20) }

func TestCompareAgreesWithTheManualWhileItSpills(t *testing.T) { checkCompare(t, 8, 40_000, 1<<10) }

func checkCompare(t *testing.T, cases, mostRows int, memory int64) {
	t.Helper()
	folder, refused := t.TempDir(), 0
	const text = "version: 1\nsource: {file: new.csv}\nsteps: [{compare: {with: {file: old.csv}, keys: [shop, id]}}]"
	r, err := recipe.Parse([]byte(text), filepath.Join(folder, "recipe.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	for seed := *firstSeed; seed < *firstSeed+cases; seed++ {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		was, is := randomSides(random, random.IntN(mostRows+1))
		writeSide(t, filepath.Join(folder, "old.csv"), was)
		writeSide(t, filepath.Join(folder, "new.csv"), is)
		want, refusal := slowCompare(was, is)
		got, _, err := replaytest.Run(t.Context(), r, planner.Options{Memory: memory})
		if refusal == "" {
			if err != nil || got != want {
				t.Errorf("seed %d: %v\ngot\n%.2000s\nwant\n%.2000s", seed, err, got, want)
			}
			continue
		}
		refused++
		for part := range strings.SplitSeq(refusal, "|") {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("seed %d: the error is %v, which lacks %q", seed, err, part)
			}
		}
	}
	if cases >= 8 && (refused == 0 || refused == cases) {
		t.Errorf("%d of %d cases have a repeated key", refused, cases)
	}
}

// A pipe cannot start over, yet a comparison runs on guessed types. Here the last row shows that 1.1 and 1.10 are two codes.
func TestCompareStartsOverBeforeItsFirstRow(t *testing.T) {
	folder := t.TempDir()
	rows := []byte("id,n\n1.1,a\n1.10,b\n")
	for id := range 200_000 {
		rows = fmt.Appendf(rows, "%d,c\n", id+2)
	}
	for name, last := range map[string]string{"old.csv": "007,d\n", "new.csv": "007,e\n"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(string(rows)+last), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const text = "version: 1\nsource: {file: new.csv}\nsteps: [{compare: {with: {file: old.csv}, keys: [id]}}]"
	r, err := recipe.Parse([]byte(text), filepath.Join(folder, "recipe.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	got, _, err := replaytest.Run(t.Context(), r, planner.Options{})
	if err != nil || got != "change,id,column,old,new\nchanged,007,n,d,e\n" {
		t.Errorf("got %q, %v", got, err)
	}
}
