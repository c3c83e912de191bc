package e2e

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var benchScale = flag.Float64("scale", 1, "the benchmark's inputs have this many times their usual rows")

// benchInput is a file that the benchmark makes up: a head, rows with a separator between them, and a tail.
type benchInput struct {
	rows                int
	head, between, tail string
	row                 func(w *bufio.Writer, i, rows int, random *rand.Rand)
}

var (
	benchTowns = []string{"杭州", "成都", "Malmö", "Quito", `"Paris, TX"`, "Accra", "Perth"}
	benchGoods = []string{"tea", "rice", "lamp", "cable", "打印纸", "gloves"}
)

func pickOne(random *rand.Rand, from []string) string { return from[random.IntN(len(from))] }

func numberedNames(prefix string, count int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint(prefix, i+1)
	}
	return strings.Join(names, ",")
}

func writeCounts(w *bufio.Writer, count int, random *rand.Rand) {
	for range count {
		_, _ = fmt.Fprint(w, ",", random.IntN(10<<random.IntN(16)))
	}
}

func writeClaim(w *bufio.Writer, i, _ int, random *rand.Rand) {
	put(w, `{"id":%d,"by":{"staff":%d,"team":"%s"},"claim":{"title":"第%d号","lines":[`, i, random.Uint32(), pickOne(random, benchGoods), i)
	for n := range 1 + random.IntN(6) {
		put(w, `%s{"n":%d,"item":"%s","fee":%d.%02d,"receipt":{"code":"%012d","seen":%t},"memo":"%s"}`, ","[:min(n, 1)], n, pickOne(random, benchGoods),
			random.IntN(5000), random.IntN(100), random.Uint32(), n%2 == 0, strings.Repeat("m", random.IntN(50)))
	}
	put(w, "]}}")
}

// put leaves errors to the writer's Flush.
func put(w *bufio.Writer, format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

var benchInputs = map[string]benchInput{
	"ten.csv": {head: "id,qty\n1,5\n2,0\n3,7\n4,1\n5,9\n6,2\n7,4\n8,8\n9,3\n10,6"},
	"visits.csv": {1_000_000, "page,name," + numberedNames("month", 12) + "\n", "\n", "", func(w *bufio.Writer, i, _ int, random *rand.Rand) {
		put(w, "%d,页面%d", i, random.IntN(9000))
		writeCounts(w, 12, random)
	}},
	"sales.csv": {2_000_000, "sale,buyer,sold,item,qty,price\n", "\n", "", func(w *bufio.Writer, i, rows int, random *rand.Rand) {
		put(w, "%d,%d,2026-%02d-%02d,%s,%d,%d.%02d", i, random.IntN(rows/20+1), 1+random.IntN(12), 1+random.IntN(28),
			pickOne(random, benchGoods), 1+random.IntN(9), 1+random.IntN(600), random.IntN(100))
	}},
	"buyers.csv": {100_001, "buyer,nick,town\n", "\n", "", func(w *bufio.Writer, i, _ int, random *rand.Rand) {
		put(w, "%d,user %d,%s", i, i, pickOne(random, benchTowns))
	}},
	"reviews.csv": {600_000, "id,stars,title,body\n", "\n", "", func(w *bufio.Writer, i, _ int, random *rand.Rand) {
		put(w, `"%d","%d","关于%s","%s他说""不错""%s"`, i, 1+random.IntN(5), pickOne(random, benchGoods),
			strings.Repeat("质量很好, 物流也快。", random.IntN(8)), "\n再来"[:7*(i%2)])
	}},
	"wide.csv": {5_000, "id," + numberedNames("c", 2000) + "\n", "\n", "", func(w *bufio.Writer, i, _ int, random *rand.Rand) {
		put(w, "%d", i)
		writeCounts(w, 2000, random)
	}},
	"long.csv": {3_000, "id,score,body\n", "\n", "", func(w *bufio.Writer, i, _ int, random *rand.Rand) {
		put(w, "%d,%d,%s", i, random.IntN(100), strings.Repeat("a long cell ", random.IntN(8000))+"ends")
	}},
	"claims.json": {250_000, `{"total":7,"items":[`, ",", "]}", writeClaim},
	"pages.json": {2_500, "", "", "", func(w *bufio.Writer, page, _ int, random *rand.Rand) {
		put(w, `{"total":7,"items":[`)
		for i := range 100 {
			put(w, "%s", ","[:min(i, 1)])
			writeClaim(w, page*100+i, 0, random)
		}
		put(w, "]}")
	}},
}

// benchConversions holds the inputs that decant makes from another, and the recipe for each.
var benchConversions = map[string]string{
	"sales.parquet": "source: {file: sales.csv}",
	"sheet.csv":     "source: {file: sales.csv}\nsteps:\n- limit: {rows: 200000}",
	"sheet.xlsx":    "source: {file: sheet.csv}",
}

// benchFolder is beside the binary, so it goes when the run ends.
func benchFolder() string { return filepath.Dir(binary) }

// makeInputs writes the inputs that a text names, unless they are there.
func makeInputs(b *testing.B, text string) {
	b.Helper()
	missing := func(name string) bool {
		_, err := os.Stat(filepath.Join(benchFolder(), name))
		return err != nil && strings.Contains(text, name)
	}
	for name, input := range benchInputs {
		if missing(name) {
			if err := input.write(filepath.Join(benchFolder(), name)); err != nil {
				b.Fatal(err)
			}
		}
	}
	for name, recipe := range benchConversions {
		if missing(name) {
			measure(b, "decant run "+writeRecipe(b, recipe)+" -o "+name, nil)
		}
	}
}

func writeRecipe(b *testing.B, body string) (name string) {
	b.Helper()
	makeInputs(b, body)
	if err := os.WriteFile(filepath.Join(benchFolder(), "job.yaml"), []byte("version: 1\n"+body+"\n"), 0o600); err != nil {
		b.Fatal(err)
	}
	return "job.yaml"
}

func (in benchInput) write(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w, random, rows := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2)), int(float64(in.rows)**benchScale)
	put(w, "%s", in.head)
	for i := range rows {
		if i > 0 {
			put(w, "%s", in.between)
		}
		in.row(w, i, rows, random)
	}
	put(w, "%s\n", in.tail)
	return errors.Join(w.Flush(), file.Close())
}
