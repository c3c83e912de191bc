package recipe

import (
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/examples"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

const commented = `# What it is for.
version: 1
params: {least: 007} # a code
source:
  # The depot's export.
  file: in.csv
  nulls: [NA, null] # both occur
steps:
  # First the noise.
  - filter: {where: qty > 1.10} # inclusive?
  - group: # by shop
      by: [shop]
      aggregates:
        - {name: n, op: count} # rows
    note: weekly
# The end.
`

// samples returns recipes that between them hold every step.
func samples(t testing.TB) []string {
	texts := []string{commented}
	for _, kind := range steps.Kinds() {
		texts = append(texts, "version: 1\nsource: {file: in.csv}\nsteps:\n"+kind.ExampleStep())
	}
	names, _ := fs.Glob(examples.Files, "*.yaml")
	for _, name := range names {
		text, err := examples.Files.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	return texts
}

type fataler interface{ Fatalf(string, ...any) }

func parsed(t fataler, text string) *Recipe {
	r, err := Parse([]byte(text), "r.yaml")
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return r
}

func written(t fataler, r *Recipe) string {
	text, err := r.Text()
	if err != nil {
		t.Fatalf("%v", err)
	}
	return string(text)
}

func TestSavingKeepsTheText(t *testing.T) {
	if got := written(t, parsed(t, commented).MovedTo("other.yaml")); got != commented {
		t.Errorf("got\n%s", got)
	}
}

func TestCommentsMoveWithTheirSteps(t *testing.T) {
	r := parsed(t, commented)
	list := r.Main().Steps
	edited := list[0].WithFields(spec.Mapping("where", "qty > 2"))
	got := written(t, r.WithMain(r.Main().WithSteps([]Step{list[1], NewStep("drop", spec.Mapping("columns", []string{"a"})), edited})))
	if want := "  - drop: {columns: [a]}\n  # First the noise.\n  - filter: {where: qty > 2} # inclusive?\n"; !strings.Contains(got, want) {
		t.Errorf("got\n%s", got)
	}
}

func TestSaveThenLoadChangesNothing(t *testing.T) {
	awkward := rapid.SampledFrom([]string{"007", "1.10", "null", "~", "", " a", "a: b", "#x", "- a", "<<", "*", "yes", "{", "a\nb\n", "\t", "栏目", "😀", "'\""})
	text := rapid.OneOf(awkward, rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		r, renames := parsed(t, commented), spec.Mapping("a", "b")
		for _, old := range rapid.SliceOf(text).Draw(t, "names") {
			renames = renames.With(old, spec.Scalar(text.Draw(t, "new")))
		}
		step := NewStep("rename", spec.Mapping("columns", renames)).WithNote(text.Draw(t, "note")).WithDisabled(rapid.Bool().Draw(t, "off"))
		r = r.WithMain(r.Main().WithSteps(append(r.Main().Steps, step)))
		saved := written(t, r)
		if again := parsed(t, saved); !again.Same(r) || written(t, again) != saved {
			t.Fatalf("it changed:\n%s", saved)
		}
	})
}

func TestMovingKeepsPaths(t *testing.T) {
	r := parsed(t, "version: 1\nparams: {in: a.csv}\nsource: {file: \"${in}\"}\noutput: {file: out/b.csv}\n")
	const want = "version: 1\nparams: {in: ../a.csv}\nsource: {file: \"${in}\"}\noutput: {file: b.csv}\n"
	if got := written(t, r.MovedTo("out/r.yaml")); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestLimits(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i <= 9; i++ {
		laughs += strings.NewReplacer("N", string(rune('0'+i)), "P", string(rune('0'+i-1))).Replace("aN: &aN [*aP, *aP, *aP, *aP, *aP, *aP, *aP, *aP, *aP]\n")
	}
	for text, want := range map[string]string{
		laughs:                          "aliases",
		"a: &a [*a]":                    "depth limit",
		strings.Repeat(" ", MaxBytes+1): "limit of 8 MB",
		strings.Repeat("[", 100) + strings.Repeat("]", 100): "depth limit",
		"version: 1\nversion: 1\n":                          "r.yaml:2",
	} {
		if _, err := Parse([]byte(text), "r.yaml"); diag.AsUsage(err) == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestSchemaAgreesWithChecking(t *testing.T) {
	encoded, _ := json.Marshal(Schema())
	document, _ := jsonschema.UnmarshalJSON(strings.NewReader(string(encoded)))
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("recipe.json", document); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("recipe.json")
	wrong := []string{"version: 1\n", strings.Replace(commented, "op: count", "op: total", 1), strings.Replace(commented, "note:", "notes:", 1)}
	for _, text := range append(samples(t), wrong...) {
		var tree yaml.Node
		if err := yaml.Unmarshal([]byte(text), &tree); err != nil {
			t.Fatal(err)
		}
		_, checked := Parse([]byte(text), "r.yaml")
		if validated := schema.Validate(asJSON(tree.Content[0])); (checked == nil) != (validated == nil) {
			t.Errorf("checking says %v, and the schema %v, of\n%s", checked, validated, text)
		}
	}
}

// asJSON reads YAML as an editor does: keys are text, and so is whatever JSON has no type for.
func asJSON(node *yaml.Node) (value any) {
	switch node.Kind {
	case yaml.MappingNode:
		members := map[string]any{}
		for i := 0; i < len(node.Content); i += 2 {
			members[node.Content[i].Value] = asJSON(node.Content[i+1])
		}
		return members
	case yaml.SequenceNode:
		items := []any{}
		for _, item := range node.Content {
			items = append(items, asJSON(item))
		}
		return items
	}
	if node.Tag == "!!timestamp" || node.Decode(&value) != nil {
		return node.Value
	}
	return value
}

func FuzzParse(f *testing.F) {
	for _, text := range samples(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := Parse([]byte(text), "r.yaml")
		if err != nil {
			if diag.AsUsage(err) == nil {
				t.Fatalf("not an error of usage: %v", err)
			}
			return
		}
		_, _ = r.Settings(nil) // it may refuse, but not panic
		if !parsed(t, written(t, r)).Same(r.Scrubbed()) {
			t.Fatalf("saving changed it to\n%s", written(t, r))
		}
	})
}

func TestNoPasswordIsSaved(t *testing.T) {
	for _, text := range []string{
		"source: {database: 'mysql://etl:marker@db/demo', table: t}",
		"source: {file: a.csv}\noutput: {database: 'mysql://etl@db/demo', password: marker, table: t}",
		"source: {file: a.csv}\nsteps:\n- append: {with: {database: 'mysql://etl:marker@db/demo', table: t}}\n  disabled: true",
		"params: {pw: marker}\nsource: {database: 'mysql://etl@db/demo', password: '${pw}', table: t}",
		"params: {pw: marker}\nsource: {database: 'mysql://etl:${pw}@db/demo', table: t}",
		"params: {db: 'mysql://etl:marker@db/demo'}\nsource: {database: '${db}', table: t}",
	} {
		if saved := written(t, parsed(t, "version: 1\n"+text)); strings.Contains(saved, "marker") || !strings.Contains(saved, "db/demo") {
			t.Errorf("saved as\n%s", saved)
		}
	}
}

func TestNoPasswordIsKeptInASourceOfTwoKinds(t *testing.T) {
	r := New(Source{Fields: spec.Mapping("file", "in.csv", "database", "mysql://etl:marker@db/demo", "password", "marker")})
	if text := written(t, r); strings.Contains(text, "marker") {
		t.Errorf("saved as\n%s", text)
	}
}
