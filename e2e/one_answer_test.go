package e2e

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"decant/sessions"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	replays "decant/sessions/replay"
	"decant/sources"
)

var oneAnswerCases = flag.Int("cases", 14, "how many random tables and recipes TestOneAnswer tries")

// A file output is planned from the first rows and started over if they mislead, standard output is planned from all,
// and the workbench keeps each step's rows. All have to give the same cells, or all to fail.
func TestOneAnswer(t *testing.T) {
	tried, withRows := 0, 0
	for seed := range *oneAnswerCases {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tried++
			if tryEveryWay(t, seed) > 0 {
				withRows++
			}
		})
	}
	t.Logf("%d of %d cases gave rows", withRows, tried)
	if tried == *oneAnswerCases && 2*withRows <= tried {
		t.Error("most cases should give rows")
	}
}

// tryEveryWay compares the answers to one random case, and returns how many rows it gives.
// Formats and delimiters take turns, so that a few cases have them all.
func tryEveryWay(t *testing.T, seed int) int {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	kinds := []columnKind{pick(random, columnKinds), pick(random, columnKinds), pick(random, columnKinds)}
	table, text := randomTable(random, kinds, delimiters[seed%len(delimiters)]), randomRecipe(random, kinds)
	c := trial{T: t, folder: folderWith(t, "in.csv", table, "r.yaml", text), format: outputFormats[seed%len(outputFormats)]}
	r, err := recipe.Load(filepath.Join(c.folder, "r.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	cores, memory := pick(random, []string{"1", "3", "16"}), pick(random, []string{"64MB", "200MB", "8GB"})

	want := c.toPipe(c.command("r.yaml"))
	fromPipe := func() *exec.Cmd {
		command := c.command("r.yaml", "--input", "-")
		command.Stdin = strings.NewReader(table)
		return command
	}
	limited := c.command("r.yaml", "--memory", memory)
	limited.Env = append(limited.Env, "GOMAXPROCS="+cores)
	answers := map[string]answer{
		"to a file":                           c.toFile(c.command("r.yaml")),
		"from a pipe to a file":               c.toFile(fromPipe()),
		"from a pipe to a pipe":               c.toPipe(fromPipe()),
		"on " + cores + " cores in " + memory: c.toFile(limited),
		"written by the workbench":            c.inWorkbench(r, "saved.yaml"),
		"by the saved recipe":                 c.toFile(c.command("saved.yaml")),
	}
	for way, got := range answers {
		if difference := got.differenceFrom(want); difference != "" {
			t.Errorf("%s, %s: %s", c.format.name, way, difference)
		}
	}
	rows := c.compareWithCSV(want, r)
	if t.Failed() {
		t.Logf("the recipe:\n%ssaved as:\n%sover %d bytes: %.400q", text, readFile(t, c.folder, "saved.yaml"), len(table), table)
	}
	return rows
}

// answer is what a run has written, or else its complaint.
type answer struct{ text, complaint string }

// differenceFrom tells where two answers part, if they do. Any complaint is as good as another.
func (a answer) differenceFrom(want answer) string {
	if (a.complaint == "") != (want.complaint == "") {
		return fmt.Sprintf("got the complaint %q, want %q", a.complaint, want.complaint)
	}
	got, wanted := strings.SplitAfter(a.text, "\n"), strings.SplitAfter(want.text, "\n")
	for i := range min(len(got), len(wanted)) {
		if got[i] != wanted[i] {
			return fmt.Sprintf("line %d is %.150q, want %.150q", i+1, got[i], wanted[i])
		}
	}
	return ""
}

// trial is a folder with a table and a recipe, and the format to write.
type trial struct {
	*testing.T
	folder string
	format outputFormat
}

func (c trial) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(c.Context(), binary, append([]string{"run"}, args...)...)
	command.Dir, command.Env = c.folder, environment(c.folder)
	return command
}

// newOutput returns a path that no other run writes.
func (c trial) newOutput() string { return filepath.Join(c.TempDir(), "out."+c.format.name) }

func (c trial) toFile(command *exec.Cmd) answer {
	path := c.newOutput()
	command.Args = append(command.Args, "-o", path)
	return c.finish(command, path)
}

func (c trial) toPipe(command *exec.Cmd) answer {
	path := c.newOutput()
	file, err := os.Create(path)
	if err != nil {
		c.Fatal(err)
	}
	defer func() { _ = file.Close() }() // reading it back shows any loss
	command.Args = append(command.Args, "--format", c.format.name)
	command.Stdout = struct{ io.Writer }{file} // hiding the file makes exec put a pipe before it
	return c.finish(command, path)
}

// finish runs a command whose rows end up at a path.
func (c trial) finish(command *exec.Cmd, path string) answer {
	var messages strings.Builder
	command.Stderr = &messages
	err := command.Run()
	if status := command.ProcessState.ExitCode(); (status == 1 || status == 2) && !strings.Contains(messages.String(), "a bug in decant") {
		return answer{complaint: fmt.Sprint(err, ": ", &messages)}
	}
	if err != nil {
		c.Fatalf("%v: %v: %s", command.Args, err, &messages)
	}
	return c.written(path)
}

func (c trial) written(path string) answer {
	if !c.format.packed {
		return answer{text: readFile(c.T, path)}
	}
	return answer{text: replay(c.T, c.folder, nil, path)}
}

// inWorkbench previews a recipe, saves it under a name, and writes its rows.
func (c trial) inWorkbench(r *recipe.Recipe, saveAs string) answer {
	session := sessions.New(c.Context(), planner.Options{})
	defer session.Close()
	session.Preview(c.Context(), sessions.PreviewRequest{Recipe: r}, func(sessions.Outcome) {})
	if _, err := session.Save(c.Context(), r, filepath.Join(c.folder, saveAs), ""); err != nil {
		c.Fatal(err)
	}
	path := c.newOutput()
	if err := session.Run(c.Context(), r.WithOutputs(recipe.NewOutput(sources.Named(path))), &replays.Report{}); err != nil {
		return answer{complaint: err.Error()}
	}
	return c.written(path)
}

// compareWithCSV checks that an answer in the trial's format has the cells of CSV, and returns how many rows those are.
func (c trial) compareWithCSV(got answer, r *recipe.Recipe) int {
	plain := trial{T: c.T, folder: c.folder, format: outputFormats[0]}
	want := plain.toFile(plain.command("r.yaml"))
	if got.complaint != "" || want.complaint != "" {
		if difference := got.differenceFrom(want); difference != "" {
			c.Errorf("%s against CSV: %s", c.format.name, difference)
		}
		return 0
	}
	settings, err := r.Settings(nil)
	if err != nil {
		c.Fatal(err)
	}
	c.compareRows(c.format.rows(c.T, got.text), plain.format.rows(c.T, want.text), settings.Zone)
	return len(plain.format.rows(c.T, want.text))
}

func (c trial) compareRows(got, want [][]string, zone *time.Location) {
	if c.format.name == "xlsx" { // reading a workbook back may skip its blank rows
		isBlank := func(row []string) bool { return strings.Join(row, "") == "" }
		got, want = slices.DeleteFunc(got, isBlank), slices.DeleteFunc(want, isBlank)
	}
	if len(got) != len(want) {
		c.Errorf("%s has %d rows, and CSV %d", c.format.name, len(got), len(want))
		return
	}
	same := func(got, want string) bool { return got == want || c.format.typed && sameValue(got, want, zone) }
	for i := range got {
		if !slices.EqualFunc(got[i], want[i], same) {
			c.Errorf("row %d is %.40q in %s, and %.40q in CSV", i+1, got[i], c.format.name, want[i])
			return
		}
	}
}
