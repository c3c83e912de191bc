package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/adrg/xdg"

	"decant/examples"
	"decant/internal/atomicfile"
	"decant/sessions/recipe"
)

// Demo is a worked example.
type Demo struct {
	Name, About string
	file        string
	tour        []stop
}

// stop is one thing to do on a tour. The last has no test, and stays.
type stop struct {
	keys string
	done func(*recipe.Recipe) bool
}

// Next tells the keys to press next, given what has been made of the example so far.
func (d Demo) Next(r *recipe.Recipe) string {
	for _, stop := range d.tour {
		if stop.done == nil || !stop.done(r) {
			return stop.keys
		}
	}
	return ""
}

// has returns the test of whether any table has a step of some kind.
func has(kind string) func(*recipe.Recipe) bool {
	return func(r *recipe.Recipe) bool {
		return slices.ContainsFunc(r.Tables(), func(table recipe.Table) bool {
			return slices.ContainsFunc(table.Steps, func(step recipe.Step) bool { return step.Name() == kind })
		})
	}
}

// Demos returns the worked examples.
func Demos() []Demo {
	const save = "ctrl+s saves the recipe, which decant run replays"
	finished := []stop{{keys: "[ and ] walk the steps, e edits one, and w writes the result"}}
	return []Demo{
		{"Month-end", "Twelve messy sheets become a tidy table and a summary", "month-end.yaml", []stop{
			{"* ticks all sheets, and enter stacks them", func(r *recipe.Recipe) bool { return r.Main().Source.Fields.Get("sheet") != nil }},
			{"a, then enter twice, takes the menu's advice and trims the products", has("clean")},
			{"a, then enter twice, fills the regions down", has("fill")},
			{"a, snake, then enter twice, tidies the names", has("rename")},
			{"b, summary, enter, branches a table of that name", func(r *recipe.Recipe) bool { return len(r.Tables()) > 1 }},
			{"0, a, sum, then enter twice, adds up the amounts of each region", has("group")},
			{"a, share, then enter twice, gives each region's part", has("running")},
			{"w, b, then enter twice, writes both tables as the sheets of one workbook", func(r *recipe.Recipe) bool { return len(r.Outputs()) > 0 }},
			{keys: save},
		}},
		{"Reconciliation", "A bank statement against a ledger", "reconciliation.yaml", []stop{
			{"a, join, then enter three times, pairs each payment with one invoice", has("join")},
			{"$, then ! on a row that says both, leaves what needs a look", has("filter")},
			{keys: save},
		}},
		{"Wide to long", "Twelve month columns become rows", "wide-to-long.yaml", finished},
		{"Keys and values", "Each column's values, joined in order", "keys-and-values.yaml", finished},
		{"Nested JSON", "Appended API pages become one table", "nested-json.yaml", finished},
	}
}

// Open returns the example as a recipe that is not saved yet. Its data is put in
// the user's cache folder, so that it still replays once it has been saved.
func (d Demo) Open() (*recipe.Recipe, error) {
	folder := filepath.Join(xdg.CacheHome, "decant", "demo")
	err := copyExamples(folder)
	if err != nil { // a service's account may have no home
		folder, err = os.MkdirTemp("", "decant-demo-")
		if err == nil {
			err = copyExamples(folder)
		}
	}
	if err != nil {
		return nil, err
	}
	r, err := recipe.Load(filepath.Join(folder, d.file))
	if err != nil {
		return nil, err
	}
	r = r.MovedTo("example.yaml")
	r.Path = ""
	return r, nil
}

func copyExamples(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return fs.WalkDir(examples.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := examples.Files.ReadFile(name)
		if err != nil {
			return err
		}
		return atomicfile.WriteBytes(filepath.Join(folder, name), 0o600, data)
	})
}
