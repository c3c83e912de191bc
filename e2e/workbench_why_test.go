package e2e

import (
	"path/filepath"
	"testing"
)

func whyFolder(t *testing.T, steps string) string {
	return folderWith(t, "in.csv", "店,jan,feb\nA,5,0\nB,1,1\nC,2,9\n", "shops.csv", "店,region\nC,北\nA,北\nZ,南\n",
		"r.yaml", "version: 1\nsource: {file: in.csv}\nsteps:\n"+steps)
}

func TestWorkbenchWhyGoesBackToTheSourceAndLeavesTheRecipe(t *testing.T) {
	t.Parallel()
	s := openScreen(t, whyFolder(t, `
  - unpivot: {keep: [店], key: month, value: n}
  - filter: {where: n > 0}
  - join: {with: {file: shops.csv}, keys: [店]}
  - group: {by: [region], aggregates: [{name: n, op: sum, column: n}]}
`), "r.yaml").shows("北 16")
	s.press(right, "W").shows("Why is n 16?", "A jan •5", "C feb •9", "3 rows").lacks("B jan")
	s.press("i").shows("sum 16").press(enter).shows("take no filter").press(escape)
	s.press("d", "-", "]", "]", "]").shows("in.csv:2 ┊ A •5 0", "in.csv:4 ┊ C •2 •9").lacks("shops.csv")
	s.press("[", "G", "W").shows("Why is n 9?", "in.csv:4 ┊ C 2 •9").lacks("in.csv:2")
	s.press(escape).shows("Why is n 16?", "row 3").press(escape).shows("北 16", "step 4 of 4", "row 1 · column 2").lacks("r.yaml *")
	s.press(left, "W", "]", "]", "]", "]").shows("Why is region 北?", "shops.csv:2 ┊ C •北")
}

func TestWorkbenchShowsWhatAStepDid(t *testing.T) {
	t.Parallel()
	s := openScreen(t, whyFolder(t, `
  - derive: {name: feb, formula: feb * feb}
  - join: {with: {file: shops.csv}, keys: [店], kind: inner}
  - sort: {by: [jan]}
  - sql: {query: from input}
`), "r.yaml").shows("step 4 of 4", "exact")
	s.press("W").shows("sql: this step cannot tell")
	s.press("[", "Y").shows("dropped, repeated and added no row")
	s.press("[", "Y").shows("What step 2 did", "▸ dropped 1", "unmatched 1", "B 1 1").press("]", "]").shows("shops.csv:4┊ Z 南")
	s.press(escape, "[", "Y").shows("▸ changed 1", "feb was feb", "C 2 •9 •81")
	s.press("W").shows("Why is feb 81?", "in.csv:4 ┊ C 2 •9").press(escape).shows("▸ changed 1")
	s.press(left, "W").shows("Why is feb was 9?", "in.csv:4 ┊ C 2 •9")
}

func TestWorkbenchWhyKeepsTheLineOfALongNameInView(t *testing.T) {
	t.Parallel()
	const name = "sales-of-all-shops-in-the-north-2025-final.csv"
	path := filepath.Join(folderWith(t, name, "shop,n\nA,5\nA,7\n"), name)
	s := openScreen(t, folderWith(t, "r.yaml", "version: 1\nsource: {file: "+path+"}\nsteps: [{group: {by: [shop]}}]\n"), "r.yaml").shows("step 1 of 1", "exact")
	s.press("Y").shows("every row went into this step's result")
	s.press("W").shows("sales-of-…north-2025-final.csv:3")
}

func TestWorkbenchWhyTellsFilesOfOneNameApart(t *testing.T) {
	t.Parallel()
	a, b := folderWith(t, "in.csv", "n\n5\n"), folderWith(t, "in.csv", "n\n7\n")
	recipe := "version: 1\nsource: {file: " + a + "/in.csv}\nsteps: [{append: {with: {file: " + b + "/in.csv}}}, {group: {aggregates: [{op: sum, column: n}]}}]\n"
	s := openScreen(t, folderWith(t, "r.yaml", recipe), "r.yaml").shows("step 2 of 2", "exact")
	s.press("W", "]").shows(filepath.Base(a) + "/in.csv:2").press("]").shows(filepath.Base(b) + "/in.csv:2")
}
