package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"decant/examples"
)

// typist counts the keys that it presses.
type typist struct {
	*screen
	keys int
}

var oneKey = regexp.MustCompile(`(?s)\x1b\[[\d;]*[A-Za-z~]|.`)

func (t *typist) types(keys ...string) *screen {
	t.keys += len(oneKey.FindAllString(strings.Join(keys, ""), -1))
	return t.press(keys...)
}

func (t *typist) tookAtMost(keys int) {
	t.t.Logf("%d keys", t.keys)
	if t.keys > keys {
		t.t.Errorf("the job took %d keys, and should take at most %d", t.keys, keys)
	}
}

func examplesFolder(t *testing.T) string {
	folder := t.TempDir()
	if err := os.CopyFS(folder, examples.Files); err != nil {
		t.Fatal(err)
	}
	return folder
}

// The keys are those that the demo tells.
func TestWorkbenchMonthEndInFewKeys(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	s := &typist{screen: openScreen(t, folder, "demo").shows("Month-end").press(enter)}
	for _, stop := range [][]string{
		{"* ticks all sheets", "*", enter},
		{"trims the products", "a", enter, enter},
		{"fills the regions", "a", enter, enter},
		{"a, snake", "a", "snake", enter, enter},
		{"b, summary", "b", "summary", enter},
		{"0, a, sum", "0", "a", "sum", enter, enter},
		{"a, share", "a", "share", enter, enter},
		{"w, b", "w", "b", enter, enter},
	} {
		s.shows("Next: ", stop[0], "exact")
		s.types(stop[1:]...)
	}
	s.shows("wrote", "Next: ctrl+s")
	s.tookAtMost(80)
	summary := replay(t, folder, nil, "month-end-out.xlsx", "--sheet", "summary", "--step", "derive: {name: share, formula: 'round(share, 3)'}")
	expectRows(t, summary, "sales_region,net_amount,share\nNorth,7672.05,0.208\nSouth,12151.11,0.329\n华东,17135.94,0.464\n")
	tidy := replay(t, folder, nil, "month-end-out.xlsx", "--sheet", "1")
	if !strings.HasPrefix(tidy, "sales_region,product_name,units_sold,net_amount,sheet\nNorth,Tea,12,150,Jan\nNorth,Rice,") ||
		strings.Count(tidy, "\n") != 1+12*9 || strings.Contains(tidy, " ") {
		t.Errorf("the tidy table is\n%s", tidy)
	}
}

func TestWorkbenchReconciliationInFewKeys(t *testing.T) {
	t.Parallel()
	folder := examplesFolder(t)
	s := &typist{screen: openScreen(t, folder, "bank.csv").shows("6 rows")}
	s.types("a", "join", enter, enter, "ledger.c", enter).shows("paid within 3 days of due", "8 rows")
	s.types(enter, "$", "!").shows("8 → 3")
	s.types("w", "open.csv", enter).shows("wrote")
	s.tookAtMost(60)
	expectRows(t, readFile(t, folder, "open.csv"), "paid,text,amount,invoice,customer,due,side\n2025-03-20,BANK CHARGE,75.00,,,,left\n"+
		",,500,A-101,Halvor Foods,2025-03-01,right\n,,75,A-106,Tarn Stores,2025-03-02,right\n")
}

func TestWorkbenchDemoTellsTheKeysOfAReconciliation(t *testing.T) {
	t.Parallel()
	s := openScreen(t, t.TempDir(), "demo").shows("Reconciliation").press("rec", enter).shows("Next: a, join, then enter three times")
	s.press("a", "join", enter, enter, enter).shows("Next: $, then !", "6 → 8").press("$", "!").shows("8 → 3", "Next: ctrl+s")
}

func TestWorkbenchSmallJobsInFewKeys(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "Order ID,unitPrice,Net Amount (€)\n7,1.50,3\n")
	names := &typist{screen: openScreen(t, folder, "in.csv").shows("1 row")}
	names.types("a", "snake", enter, enter).shows("+order_id +unit_price +net_amount").lacks("accept")
	names.tookAtMost(10)
	cell := &typist{screen: names.press(right)}
	cell.types("E", "1.75", enter).shows("7 1.75 3", "step 2 of 2")
	cell.tookAtMost(len("1.75") + 3)
}
