package e2e

import "testing"

func TestWorkbenchAChoiceTakesATypedWord(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "city,qty\nOslo,1\nOslo,5\n",
		"r.yaml", "version: 1\nsource: {file: in.csv}\nsteps:\n- group: {by: [city], aggregates: [{name: n, op: max, column: qty}]}\n")
	s := openScreen(t, folder, "r.yaml").shows("Max qty by city", "Oslo 5")
	s.press("e").shows("Work out").press(down).shows("What to work out")
	s.press("total").shows("total qty n").press(ctrlU, "sum").shows("sum qty n", "Oslo 6")
	s.press(enter).lacks("What to work out").shows("Sum qty by city")
}

func TestWorkbenchChangingTheSourceMovesAnAppendOfTheSameFile(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "jan.csv", "id\nold\n", "feb.csv", "id\nnew\n",
		"r.yaml", "version: 1\nsource: {file: jan.csv}\nsteps:\n- append: {with: {file: jan.csv}}\n")
	s := openScreen(t, folder, "r.yaml").shows("2 rows")
	s.press("o").shows("feb.csv").press("feb", enter).shows("Append feb").showsRows("id\nnew\nnew\n")
}

// branchedReport has a main table that leaves a row out, and a branch that adds up the rest.
const branchedReport = `version: 1
source: {file: jan.csv}
steps: [{filter: {where: qty < 100}}]
tables:
  total: {from: main, steps: [{group: {aggregates: [{name: qty, op: sum, column: qty}]}}]}
`

func TestWorkbenchChangingTheSourceOfABranchKeepsTheStepsBeforeIt(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "jan.csv", "qty\n11\n900\n", "feb.csv", "qty\n20\n17\n500\n", "r.yaml", branchedReport)
	s := openScreen(t, folder, "r.yaml").shows("exact").press(tab).shows("[total]", "Sum qty")
	s.press("o").shows("[main]", "the rows of total begin in main").press("feb", enter).shows("3 → 2")
	s.press(tab).shows("[total]", "from main", " 37")
	s.press("[", "e").shows("Read another source").press("feb", enter).shows("[total]").press("]").shows("537")
}

func TestWorkbenchAFilesParameterReachesEverySourceOfIt(t *testing.T) {
	t.Parallel()
	text := branchedReport + "  both: {from: main, steps: [{append: {with: {file: ./jan.csv}}}]}\noutput: {file: out.csv, from: both}\n"
	folder := folderWith(t, "jan.csv", "qty\n11\n", "feb.csv", "qty\n20\n", "r.yaml", text)
	s := openScreen(t, folder, "r.yaml").shows("exact").press(tab).shows("[total]")
	s.press("p").shows("filename jan.csv").press(enter).lacks("Time zone").press(ctrlS).shows("saved")
	replay(t, folder, nil, "r.yaml", "--set", "filename=feb.csv")
	expectRows(t, readFile(t, folder, "out.csv"), "qty\n20\n20\n")
}
