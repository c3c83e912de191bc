package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestImportsRunOneWay(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "decant/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	layers := []string{"docs", "e2e", "cmd", "tui", "sessions", "sources", "engine", "internal", "examples"}
	layer := func(path string) int { return slices.Index(layers, strings.Split(path, "/")[1]) }
	for line := range strings.Lines(string(out)) {
		importer, imports, _ := strings.Cut(strings.TrimSpace(line), " ")
		for imported := range strings.FieldsSeq(imports) {
			ours := strings.HasPrefix(imported, "decant/")
			switch {
			case ours && layer(imported) < layer(importer):
				t.Errorf("%s imports %s, which is above it", importer, imported)
			case ours && importer == "decant/engine/rel" && imported != "decant/engine/diag":
				t.Errorf("rel imports %s", imported)
			case (imported == "C" || strings.Contains(imported, "/duckdb/")) && importer != "decant/engine/duck":
				t.Errorf("%s imports %s, which only engine/duck may", importer, imported)
			case importer == "decant/engine/steps" && slices.Contains([]string{"sqlgen", "duck", "local", "spark"}, strings.TrimPrefix(imported, "decant/engine/")):
				t.Errorf("steps import %s, and so know an engine", imported)
			case strings.HasPrefix(imported, "charm.land/") && layer(importer) > layer("decant/tui"):
				t.Errorf("%s imports %s, and so knows a terminal", importer, imported)
			}
		}
	}
}
