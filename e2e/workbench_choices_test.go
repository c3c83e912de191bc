package e2e

import "testing"

func TestWorkbenchAChoiceTakesATypedWord(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "city,qty\nOslo,1\nOslo,5\n",
		"r.yaml", "version: 1\nsource: {file: in.csv}\nsteps:\n- group: {by: [city], aggregates: [{name: n, op: max, column: qty}]}\n")
	s := openScreen(t, folder, "r.yaml").shows("Group max qty", "Oslo 5")
	s.press("e").shows("aggregates").press(down, down, down, down, tab).shows("What to work out")
	s.press("total").shows("n total qty").press(ctrlU, "sum").shows("n sum qty", "Oslo 6")
	s.press(enter).lacks("What to work out").shows("Group sum qty")
}

func TestWorkbenchChangingTheSourceMovesAnAppendOfTheSameFile(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "jan.csv", "id\nold\n", "feb.csv", "id\nnew\n",
		"r.yaml", "version: 1\nsource: {file: jan.csv}\nsteps:\n- append: {with: {file: jan.csv}}\n")
	s := openScreen(t, folder, "r.yaml").shows("2 rows")
	s.press("o").shows("feb.csv").press("feb", enter).shows("Append feb.csv").showsRows("id\nnew\nnew\n")
}
