package kettle_test

import (
	"os"
	"path/filepath"
	"testing"

	"decant/sessions/kettle"
	"decant/sessions/recipe"
)

// FuzzImport holds that any file is either refused or gives recipes that load.
func FuzzImport(f *testing.F) {
	small := transformation("in>sorted", grid("in", "k:String|n:Integer", "a|1"), step("sorted", "SortRows", fields("name=«n» ascending=«N»")))
	f.Add(small)
	f.Add(asHop.Replace(small))
	samples, _ := filepath.Glob("../../../shared/data/[hk]*/*.[hk][pt][lr]") // real files, where they are at hand
	for _, path := range samples {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		imported, err := kettle.Import(write(t, "t.ktr", text), nil)
		if err != nil {
			return
		}
		for _, end := range imported.Ends {
			saved, err := end.Recipe.Text()
			if err == nil {
				_, err = recipe.Parse(saved, "r.yaml")
			}
			if err != nil {
				t.Fatalf("%v\n%s", err, saved)
			}
		}
	})
}
