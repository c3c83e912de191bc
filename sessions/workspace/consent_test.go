package workspace_test

import (
	"os"
	"path/filepath"
	"testing"

	"decant/sessions/recipe"
	"decant/sessions/workspace"
)

func TestConsentSeesThroughFormulasAndIncludedRecipes(t *testing.T) {
	t.Setenv("SECRET", "x")
	folder := t.TempDir()
	inner := "version: 1\nsource: {url: \"https://far.example/?k=${env:SECRET}\"}\n"
	if err := os.WriteFile(filepath.Join(folder, "inner.yaml"), []byte(inner), 0o600); err != nil {
		t.Fatal(err)
	}
	const outer = "version: 1\nparams: {name: {formula: \"'in' || 'ner'\"}}\ntables: {t: {recipe: \"${name}.yaml\"}}\nsource: {from: t}\n"
	r, err := recipe.Parse([]byte(outer), filepath.Join(folder, "outer.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := workspace.ReadingSends(r, nil), "$SECRET to far.example"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
