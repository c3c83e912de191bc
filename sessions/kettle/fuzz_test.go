package kettle_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"decant/internal/shareddata"
	"decant/sessions/kettle"
	"decant/sessions/recipe"
)

// FuzzImport holds that any file is either refused or gives a recipe that loads.
func FuzzImport(f *testing.F) {
	small := transformation("in>sorted", grid("in", "k:String|n:Integer", "a|1"),
		step("sorted", "SortRows", fields("name=«n» ascending=«N»")))
	f.Add(small)
	f.Add(asHop.Replace(small))
	for _, seeds := range []struct{ folder, pattern string }{{"hop", "*.hpl"}, {"kettle", "*.ktr"}} {
		samples, err := filepath.Glob(filepath.Join(shareddata.Path(f, seeds.folder), seeds.pattern))
		if err != nil || samples == nil {
			f.Fatalf("found no %s in %s: %v", seeds.pattern, seeds.folder, err)
		}
		for _, path := range samples {
			text, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(string(text))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		imported, err := kettle.Import(write(t, "t.ktr", text), nil)
		if refusal, ok := errors.AsType[*kettle.Refusal](err); ok {
			imported = refusal.Rest
		} else if err != nil {
			return
		}
		saved, err := imported.Recipe.Text()
		if err == nil {
			_, err = recipe.Parse(saved, "r.yaml")
		}
		if err != nil {
			t.Fatalf("%v\n%s", err, saved)
		}
	})
}
