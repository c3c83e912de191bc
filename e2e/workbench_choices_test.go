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
