package e2e

import "testing"

const (
	oldPrices = "shop,sku,price\nA,1,4.00\nA,2,7.5\nB,1,\nB,2,7.5\n"
	newPrices = "shop,sku,price\nA,1,4.5\nA,2,7.50\nB,1,1.2\nC,1,1.2\n"
)

func TestWorkbenchComparesWithAnOpenTable(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "new.csv", newPrices, "old.csv", oldPrices)
	s := openScreen(t, folder, "new.csv").shows("4 rows")
	s.press("T", "old", enter).shows("[old]").press(tab).shows("[main]")
	s.press("a", "compare", enter).shows("▸ old Open table").press(enter).shows("75% shop, sku", "•4.00", "4 rows × 6 columns")
	s.moveTo("Show").press("rows").shows("•4.5", "•1.2", "4 rows × 5 columns").press(ctrlU, "cells").shows("× 6 columns").press(enter)
	s.shows("2 rows changed in 2 cells, 1 added, 1 removed")
	s.saves("new.yaml")
	expectRows(t, replay(t, folder, nil, "new.yaml"),
		"change,shop,sku,column,old,new\nchanged,A,1,price,4.00,4.5\nchanged,B,1,price,,1.2\nadded,C,1,,,\nremoved,B,2,,,\n")
}

func TestWorkbenchShowsWhatAWriteWouldChange(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", newPrices, "in-out.csv", oldPrices)
	s := openScreen(t, folder, "in.csv").shows("4 rows")
	s.press(ctrlD).shows("there is no output")
	s.press("w", enter).shows("in-out.csv exists", "d what would change").press("d")
	s.shows("Changes by shop,", "changed 2", "added 1", "removed 1", "•4.00 → 4.5", "•∅ → 1.2").press(tab, tab).shows("▸ removed", "7.5")
	s.press("K", "shop", enter).shows("in-out.csv:3", "a key twice").press("sku, shop", enter).shows("Changes by sku,")
	s.press(escape).shows("in-out.csv exists")
	expectRows(t, readFile(t, folder, "in-out.csv"), oldPrices)
	s.press("y").shows("wrote 4 rows").press(ctrlD).shows("no change in 4 rows").press(escape).lacks("no change")
	s.press("v").shows("in-out.csv").lacks("compare")
}

func TestWorkbenchComparesWithATableByItsKeys(t *testing.T) {
	t.Parallel()
	const text = "version: 1\nparams: {file: new.csv}\nsource: {file: '${file}'}\noutput: {database: shop.db, mode: upsert, keys: [sku, shop]}\n"
	folder := folderWith(t, "new.csv", newPrices, "old.csv", oldPrices, "r.yaml", text)
	replay(t, folder, nil, "r.yaml", "--set", "file=old.csv")
	s := openScreen(t, folder, "r.yaml").shows("4 rows")
	s.press("w", enter).shows("changes or removes").press("d")
	s.shows("Changes by sku,", "•4 → 4.5", "only in table 1", "but upsert keeps")
	s.press(escape).shows("changes or removes").press("y").shows("wrote 4 rows")
	s.press("a", "overwrite").shows("▸ key ctrl+d").press(enter).shows("changed 0", "only in result 0", "only in table 1")
}
