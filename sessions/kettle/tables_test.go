package kettle_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"decant/sessions/kettle"
	"decant/sessions/recipe"
)

// textOutput returns a Text file output, whose file has the step's name.
func textOutput(name string) string {
	return step(name, "TextFileOutput", `separator=«,» enclosure=«"» header=«Y» format=«UNIX» <file>name=«`+name+".csv»</file>")
}

// wrote checks the text of a file beside a transformation.
func wrote(t *testing.T, path, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(filepath.Join(filepath.Dir(path), name)); err != nil || string(got) != want {
		t.Errorf("%s has %q, %v\nwant %q", name, got, err, want)
	}
}

const aboveOne = "<compare><condition>leftvalue=«n» function=«>» <value>type=«Integer» text=«1»</value></condition></compare>"

func TestOneRecipeWritesEveryOutputAndReadsItsSourceOnce(t *testing.T) {
	t.Parallel()
	path := write(t, "t.ktr", transformation("in>all>f>main f>Main f>lost",
		step("in", "CsvInput", `filename=«in.csv» separator=«,» enclosure=«"» header=«Y»`+fields("name=«n» type=«Integer»")),
		textOutput("all"), step("f", "FilterRows", "distribute=«N»"+aboveOne), textOutput("main"),
		strings.Replace(textOutput("Main"), "Main.csv", "other.csv", 1), step("lost", "Dummy", "")), "in.csv", "n\n1\n2\n")
	if got := rows(t, path); !slices.Equal(got, []string{"", "n\n2\n"}) {
		t.Errorf("printed %q", got)
	}
	wrote(t, path, "all.csv", "n\n1\n2\n")
	wrote(t, path, "main.csv", "n\n2\n")
	wrote(t, path, "other.csv", "n\n2\n")
	imported, _ := kettle.Import(path, nil)
	if text, _ := imported.Recipe.Text(); strings.Count(string(text), "file: in.csv") != 1 {
		t.Errorf("the source is not written once in\n%s", text)
	}
}

// diamonds returns a transformation whose rows split and meet again some number of times.
func diamonds(count int) string {
	parts, hops := []string{grid("n0", "a:String", "x")}, ""
	for i := range count {
		parts = append(parts, step(fmt.Sprint("m", i), "Dummy", ""), step(fmt.Sprint("n", i+1), "Dummy", "distribute=«N»"))
		hops += fmt.Sprintf(" n%d>m%[1]d>n%d n%[1]d>n%d", i, i+1)
	}
	return transformation(hops, parts...)
}

func TestBranchesThatMeetAgain(t *testing.T) {
	t.Parallel()
	if got := rows(t, write(t, "t.ktr", diamonds(4)))[0]; got != "a\n"+strings.Repeat("x\n", 8) {
		t.Errorf("got %q", got)
	}
	if _, err := kettle.Import(write(t, "t.ktr", diamonds(60)), nil); err == nil || !strings.Contains(err.Error(), "the limit of 2,000 paths") {
		t.Errorf("got %v", err)
	}
}

// rest imports a transformation that is refused, and returns the recipe for the rest.
func rest(t *testing.T, path string) *recipe.Recipe {
	t.Helper()
	_, err := kettle.Import(path, nil)
	refusal, ok := errors.AsType[*kettle.Refusal](err)
	if !ok {
		t.Fatalf("got %v, want a refusal", err)
	}
	return refusal.Rest.Recipe
}

func TestRecipeWithATodoWritesNothing(t *testing.T) {
	t.Parallel()
	input, script := grid("g", "n:Integer", "1", "2"), step("x", "ScriptValueMod", "")
	for name, text := range map[string]string{
		"source":       transformation("x>out", script, textOutput("out")),
		"middle":       transformation("g>x>out", input, script, textOutput("out")),
		"other end":    transformation("g>out g>x", input, script, textOutput("out")),
		"two inputs":   transformation("g>x>out h>x", input, grid("h", "n:Integer"), script, textOutput("out")),
		"two targets":  transformation("g>x>out x>d", input, script, step("d", "Dummy", ""), textOutput("out")),
		"other output": transformation("g>out g>x", input, strings.Replace(textOutput("x"), "<file>", "<file><append>Y</append>", 1), textOutput("out")),
	} {
		path := write(t, "t.ktr", text)
		if _, err := replay(t, rest(t, path)); err == nil || !strings.Contains(err.Error(), "was not imported") {
			t.Errorf("%s: got %v", name, err)
		}
		if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
			t.Errorf("%s: the folder has %v", name, files)
		}
	}
}

func TestTheRestRunsOnceTheTodoIsGone(t *testing.T) {
	t.Parallel()
	r := rest(t, write(t, "t.ktr", transformation("g>x>f", grid("g", "n:Integer", "1", "2"),
		step("x", "Script ${x}", ""), step("f", "FilterRows", aboveOne))))
	main := r.Main()
	r = r.WithMain(main.WithSteps(slices.DeleteFunc(main.Steps, func(s recipe.Step) bool { return s.Name() == "todo" && s.Note() == "x" })))
	if got, err := replay(t, r); got != "n\n2\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
