package e2e

import (
	"bytes"
	"encoding/csv"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var oneAnswerCases = flag.Int("cases", 12, "how many random tables and recipes TestOneAnswer tries")

// cellKinds holds, for each kind of column, its usual cells and then some that would change its type.
var cellKinds = [][2][]string{
	{{"1", "25", "-3", ""}, {"0800", "2.5", "2,5", "NA", "$4", "(7)", "12E3", "12345678901234567"}},
	{{"1.234", "2.500"}, {"1,5", "0.5", "1.234,5", "x"}},
	{{"$1.50", "$1,200.00", "($3.00)"}, {"€2", "7", "n/a", "$0.125"}},
	{{"3 kg", "12 kg"}, {"5", "4 g"}},
	{{"2025-01-02", "2025-03-04"}, {"2025/3/4", "13/01/2025", "2025-01-02 03:04", "2025-01-02T03:04:00+02:00", "soon"}},
	{{"red", "green", "蓝"}, {"1", " red", "a\nb", `say "x"`}},
	{{""}, {"1", "x", "true"}},
}

// randomTable returns three columns with a few odd cells: first, last, or anywhere. A long table spans several blocks.
func randomTable(random *rand.Rand) []byte {
	rows := make([][]string, []int{3, 1500, 40_000}[random.IntN(3)])
	for i := range rows {
		rows[i] = make([]string, 3)
	}
	for column := range 3 {
		kind := cellKinds[random.IntN(len(cellKinds))]
		for _, row := range rows {
			row[column] = pick(random, kind[0])
		}
		for range random.IntN(3) {
			rows[pick(random, []int{0, len(rows) - 1, random.IntN(len(rows))})][column] = pick(random, kind[1])
		}
	}
	var text bytes.Buffer
	writer := csv.NewWriter(&text)
	writer.Comma = pick(random, []rune{',', ';', '\t', '|'})
	_ = writer.WriteAll(append([][]string{{"a", "b", "c"}}, rows...)) // a buffer takes every write
	return text.Bytes()
}

func randomRecipe(random *rand.Rand) string {
	steps := []string{
		"limit: {rows: 2}", "sort: {by: [@]}", "distinct: {}", "filter: {where: '@ is not null'}", "filter: {where: '@ > 1'}",
		"derive: {name: c, formula: 'coalesce(@, c)'}", "derive: {name: b, formula: '@ + 1'}", "clean: {columns: [@], trim: true}",
		"group: {by: [a, b], aggregates: [{name: c, op: max, column: c}]}", "running: {name: before_@, op: lag, column: @}",
	}
	recipe := "version: 1\nsource: {file: in.csv}\nsteps:\n"
	for range 1 + random.IntN(3) {
		recipe += "  - " + strings.ReplaceAll(pick(random, steps), "@", pick(random, []string{"a", "b", "c"})) + "\n"
	}
	return recipe
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// answer returns what a run writes, to out or else to standard output, or that it failed.
func answer(t *testing.T, folder string, stdin []byte, out string, env []string, args ...string) string {
	t.Helper()
	if out != "" {
		args = append(args, "-o", out)
	}
	command := exec.CommandContext(t.Context(), binary, append([]string{"run", "r.yaml"}, args...)...)
	command.Dir, command.Env, command.Stdin = folder, append(environment(t.TempDir()), env...), bytes.NewReader(stdin)
	written, err := command.Output()
	switch code := command.ProcessState.ExitCode(); {
	case code == 1 || code == 2:
		return failed
	case err != nil:
		t.Fatalf("%v: %v", args, err)
	case out != "":
		return readFile(t, folder, out)
	}
	return string(written)
}

const failed = "(the run failed)"

// A file output is planned from the first rows and started over if they mislead, while standard output is planned from all.
func TestOneAnswer(t *testing.T) {
	answered := 0
	for seed := range uint64(*oneAnswerCases) {
		random := rand.New(rand.NewPCG(seed, 1))
		table, recipe, format := randomTable(random), randomRecipe(random), pick(random, []string{"csv", "jsonl"})
		folder := folderWith(t, "r.yaml", recipe)
		if err := os.WriteFile(filepath.Join(folder, "in.csv"), table, 0o600); err != nil {
			t.Fatal(err)
		}
		want := answer(t, folder, nil, "", nil, "--format", format)
		if want != failed {
			answered++
		}
		for way, got := range map[string]string{
			"to a file":                  answer(t, folder, nil, "file."+format, nil),
			"from a pipe":                answer(t, folder, table, "piped."+format, nil, "--input", "-", "--input-format", "csv"),
			"on one core, little memory": answer(t, folder, nil, "small."+format, []string{"GOMAXPROCS=1"}, "--memory", "64MB"),
		} {
			if got != want {
				t.Errorf("seed %d, %s:\n%s\ngave %.200q\nwant %.200q", seed, way, recipe, got, want)
			}
		}
	}
	report := fmt.Sprintf("%d of %d cases gave rows", answered, *oneAnswerCases)
	if 4*answered < *oneAnswerCases {
		t.Error("only " + report)
	}
	t.Log(report)
}
