package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestWorkbenchRenamesAllColumnsInEightKeys(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "Shop Name,unitPrice\nA,1.50\n")
	s := openScreen(t, folder, "in.csv").shows("1 row × 2 columns")
	s.press("a", "snake").shows("▸ snake_case").press(enter).shows("shop_name").press(enter)
	s.replaysAs(t, folder, "in.yaml", "shop_name,unit_price\nA,1.50\n")
}

func TestWorkbenchEditsARowBeyondTheFirstBlock(t *testing.T) {
	t.Parallel()
	var rows strings.Builder
	for id := range 200_000 {
		fmt.Fprintf(&rows, "%d,1\n", id)
	}
	folder := folderWith(t, "in.csv", "id,qty\n"+rows.String(), "r.yaml", `version: 1
source: {file: in.csv}
steps:
  - edit: {cells: [{row: {id: 199999}, column: qty, was: 1, value: 0.5}], delete: [{row: {id: 199998}}]}
  - group: {aggregates: [{op: sum, column: qty}]}
`)
	s := openScreen(t, folder, "r.yaml").shows("199998.5")
	if strings.Contains(s.sent(), "no such row") {
		t.Error("the preview of the first rows failed")
	}
}
