package e2e

import "testing"

func TestWorkbenchRepairsARenamedColumnForBothLayouts(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "old.csv", "city,amount\nOslo,20\nPune,1\n", "new.csv", "city,amount_eur,note\nLima,30,x\nRome,2,y\n",
		"r.yaml", "version: 1\nsource: {file: new.csv, columns: [city, amount]}\nsteps:\n- filter: {where: amount > 9}\n")
	s := openScreen(t, folder, "r.yaml").shows("columns have changed", "amount_eur → amount")
	s.press(enter).lacks("columns have changed").shows("1 row × 3 columns")
	s.press("M").shows("expect note").press(enter).lacks("columns have changed").press(ctrlS).shows("decant run r.yaml")
	expectRows(t, replay(t, folder, nil, "r.yaml", "--strict"), "city,amount,note\nLima,30,x\n")
	expectRows(t, replay(t, folder, nil, "r.yaml", "--input", "old.csv"), "city,amount\nOslo,20\n")
}
