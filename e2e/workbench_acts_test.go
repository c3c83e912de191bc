package e2e

import (
	"strings"
	"testing"
)

const shiftLeft, shiftRight = "\x1b[1;2D", "\x1b[1;2C"

// written has the workbench write its result, and returns that.
func (s *screen) written(folder string) string {
	s.t.Helper()
	s.press("w").shows("▸ File").press(ctrlU, "acts.csv", enter).shows("wrote")
	return readFile(s.t, folder, "acts.csv")
}

func TestWorkbenchEditsOfCellsAndRowsGrowOneStep(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "qty,订单号,city\n5,A1,Oslo\n6,A2,Pune\n7,A3,北京\n8,A4,Lima\n9,A5,\n")
	s := openScreen(t, folder, "in.csv").shows("5 rows")
	s.press("E", "50", enter, "E", "55", enter).shows("55 A1")
	s.press(down, "'", "'").shows("2 rows marked", "✓ 6 A2").press("D").shows("5 → 3")
	s.press("$", "E", ctrlU, enter, down, "E", "${x}", enter).shows("8 A4 ∅", "9 A5 ${x}", "step 1 of 1")
	s.press("v").shows("- {row: {订单号: A1, city: Oslo}, column: qty, was: 5, value: 55}", "- {row: {订单号: A2, qty: 6}}").lacks("value: 50").press(escape)
	s.press("g", "'", down, "'", "=").shows("5 → 2", "step 1 of 1")
	if got, want := s.written(folder), "qty,订单号,city\n55,A1,Oslo\n9,A5,${x}\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWorkbenchEditsOneOfRowsThatAreAlike(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "a,b\n"+strings.Repeat("x,1\n", 4)+"y,1\n")
	s := openScreen(t, folder, "in.csv").shows("5 rows")
	s.press("D", down, right, "E", ctrlU, "2", enter).shows("step 2 of 2", "x 2")
	if got, want := s.written(folder), "a,b\nx,1\nx,2\nx,1\ny,1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWorkbenchNamesARowByItsIDThoughOthersRepeat(t *testing.T) {
	t.Parallel()
	s := openScreen(t, folderWith(t, "in.csv", "ref,payee,paid\nA1,Acme,7\n,fee,5\n,fee,5\n"), "in.csv").shows("3 rows")
	s.press("D").shows("3 → 2").press("v").shows("{row: {ref: A1, payee: Acme}}")
}

func TestWorkbenchEditsFindNoOtherRowInTheNextFile(t *testing.T) {
	t.Parallel()
	const (
		numbered, renumbered = "序号,编号,地区,客户,数量\n1,1,北,甲,5\n2,2,北,乙,5\n", "序号,编号,地区,客户,数量\n1,1,北,丙,5\n2,2,北,丁,5\n"
		paid, paidAgain      = "payer,amount\nAcme,0.01\nTarn,9.50\n", "payer,amount\nAcme,700.00\nTarn,3.25\n"
	)
	for name, c := range map[string]struct {
		first, next string
		keys        []string
	}{
		"deleted by a running number": {numbered, renumbered, []string{"D"}},
		"edited by a running number":  {numbered, renumbered, []string{"$", "E", "50", enter}},
		"kept by a running number":    {numbered, renumbered, []string{"'", "="}},
		"unique by chance":            {paid, paidAgain, []string{"D"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := folderWith(t, "in.csv", c.first, "next.csv", c.next)
			s := openScreen(t, folder, "in.csv").shows("2 rows")
			s.press(c.keys...).shows("step 1 of 1", "exact")
			s.press("o").shows("next.csv").press("next", enter).shows("✗ step 1", "such row")
		})
	}
}

func TestWorkbenchEditsTellOfACellThatDoesNotFitItsColumn(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "ref;paid;day\nA;1.200,50;2025-01-31\nB;7,25;2025-02-01\nC;3,00;2025-02-02\n")
	s := openScreen(t, folder, "in.csv").shows("3 rows")
	s.press(right, "E", "700.00", enter).shows("Edit 1 cell", `"700.00" in column "paid" is not a number`)
	s.press("E", "700,125", enter).shows("A 700,125", "exact").lacks("is not a")
	s.press(right, "E", "2025-02-30", enter).shows("Edit 2 cells", `"2025-02-30" in column "day" is not a date`)
	s.press("E", "2025-02-28 09:30", enter).shows("timestamp", "exact").lacks("is not a")
}

func TestWorkbenchMovesColumnsInOneStep(t *testing.T) {
	t.Parallel()
	s := openScreen(t, folderWith(t, "in.csv", "a,b,c,d,e\n1,2,3,4,5\n"), "in.csv").shows("a b c d e")
	s.press(shiftRight, shiftRight).shows("b c a d e", "step 1 of 1").press(shiftLeft, shiftLeft).shows("a b c d e", "source ·")
	s.press(right, right, ",", right, ",", "(", "(").shows("✓c ✓d a b e", "2 columns marked")
	s.press(escape, "$", shiftLeft).shows("c d a e b").press("v").shows("select: {columns: [c, d, a, e, '*']}")
}

func TestWorkbenchStepsTakeTheMarkedColumns(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "shop,item,q1,q2\nB,tea,1,2\nA,tea,3,4\nA,rice,5,6\nA,tea,7,8\n")
	s := openScreen(t, folder, "in.csv").shows("4 rows")
	s.press(right, ",", left, ",", "s").shows("A rice 5 6\n").lacks("marked").press("v").shows("by: [item, shop]").press(escape, "u")
	s.press("0", down, ",", right, ",", "!").shows("4 → 2").press("u")
	s.press("0", ",", right, right, "*", "a", "group", enter, enter).shows("A 15 18")
	s.press("0", right, "*", "r", "spring", enter, "summer", enter).shows("+spring +summer", "step 2 of 2")
	s.press("0", right, "*", "-").shows("2 rows × 1 column")
}

func TestWorkbenchProfileFiltersByValuesAndByRange(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "city,paid,day\nOslo,\"$1,000.00\",31/01/2025\nOslo,$20.00,01/02/2025\nPune,$500.00,03/02/2025\n,$21.00,13/02/2025\n")
	s := openScreen(t, folder, "in.csv").shows("4 rows")
	s.press("i", down, " ", " ", enter).shows("4 → 2").press("v").shows("city = 'Pune' or city is null").press(escape, "u")
	s.press("i", " ", " ", "!").shows("4 → 1").press("u")
	s.press(right, "i", tab, " ", right).shows("3 rows from 20.00 to 500.00").press(enter).shows("4 → 3").press("u")
	s.press(right, "i", tab, right, " ", right, enter).shows("4 → 2").press("v").shows("day between '2025-02-01' and '2025-02-03'")
}

func TestWorkbenchShowsANewColumnBesideWhatItReads(t *testing.T) {
	t.Parallel()
	names, cells := "qty", "7"
	for _, name := range strings.Split("bcdefghijklmnop", "") {
		names, cells = names+",filler_"+name, cells+",text"
	}
	folder := folderWith(t, "in.csv", names+"\n"+cells+"\n", "r.yaml",
		"version: 1\nsource: {file: in.csv}\nsteps:\n  - derive: {name: third, formula: qty / 3}\n")
	s := openScreen(t, folder, "r.yaml").shows("exact").lacks("+third")
	s.press("e").shows("qty┊ +third", "7┊ ≈2.3333").press(escape).lacks("+third")
	s.press("e").shows("+third").press(enter).lacks("┊").shows("+third", "column 17")
	s.press("z").lacks("Steps").press(">", ">", ">").shows("2.333333333333333").press("z").shows("Steps")
}

func TestWorkbenchShowsAWarningBeforeAnyNote(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "a,a,a,a,a,v\n1,2,3,4,5,1.1\n1,2,3,4,5,1.10\n", "r.yaml",
		"version: 1\nsource: {file: in.csv}\nsteps:\n  - distinct: {columns: [v]}\n  - join: {with: {from: other}, keys: [a]}\n"+
			"tables: {other: {inline: [{a: 7}]}}\n")
	openScreen(t, folder, "r.yaml").shows("step 2 of 2", "warning", "1.10")
}

func TestWorkbenchSearchFindsStepsAndKeys(t *testing.T) {
	t.Parallel()
	s := openScreen(t, folderWith(t, "in.csv", "shop,qty\nA,1\nB,3\n"), "in.csv").shows("2 rows").press("a")
	for word, found := range map[string][]string{
		"share": {"▸ share"}, "percent": {"▸ share", "growth", "percentile"}, "previous": {"▸ previous", "change"},
		"money": {"▸ money", "round"}, "fuzzy": {"▸ fuzzy join", "key m"}, "split column": {"▸ split"}, "merge queries": {"▸ join"},
		"between": {"▸ between"}, "snake": {"▸ snake_case"},
		"move": {"▸ key shift+left"}, "edit": {"▸ edit", "key E"}, "band": {"▸ classify"},
		"行转列": {"pivot Turn rows", "unpivot Turn columns"}, "列转行": {"pivot Turn rows", "unpivot Turn columns"},
	} {
		s.press(ctrlU, word).shows(append(found, "› "+word)...)
	}
	s.press(ctrlU, "move", down, enter).shows("qty shop")
	s.press("a", "share", enter, enter).shows("3 B 0.75")
	s.press("0", "i").shows("sum 4", "1st quartile 1.5", "median 2", "3rd quartile 2.5")
}

func TestWorkbenchMenuEditsTheCursorsRow(t *testing.T) {
	t.Parallel()
	s := openScreen(t, folderWith(t, "in.csv", "id,qty\n1,5\n2,5\n"), "in.csv").shows("2 rows")
	s.press(down, right, "a", "edit", enter, "9", enter).shows("Edit 1 cell", "1 5\n", "2 9\n")
}

func TestWorkbenchShiftAndAnArrowMarkRows(t *testing.T) {
	t.Parallel()
	const shiftUp, shiftDown = "\x1b[1;2A", "\x1b[1;2B"
	folder := folderWith(t, "in.csv", "id\n1\n2\n3\n4\n5\n")
	s := openScreen(t, folder, "in.csv").shows("5 rows")
	s.press(down, shiftDown, shiftDown, shiftUp).shows("2 rows marked", "D deletes these rows").press("D").shows("5 → 3")
	expectRows(t, s.written(folder), "id\n1\n4\n5\n")
}

func TestWorkbenchMergesLookAlikesInEachMarkedColumn(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "city,id,item\nOslo,1,Tea\nOslo,2,Tea\nOSLO,3,tea\n")
	s := openScreen(t, folder, "in.csv").shows("3 rows")
	s.press("*", "m").shows("look-alikes in city").press(enter).shows("look-alikes in item").press(enter).shows("step 2 of 2")
	expectRows(t, s.written(folder), "city,id,item\nOslo,1,Tea\nOslo,2,Tea\nOslo,3,Tea\n")
}

func TestWorkbenchJoinKeepsTheKeyChosenOnTheGrid(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "id,firm\n1,Globex Limted\n2,Initech Ltd\n", "other.csv", "id,name\n2,Globex Limited\n1,Initech Ltd\n")
	s := openScreen(t, folder, "in.csv").shows("2 rows")
	s.press(right, ",", "a", "join", enter, "other.csv").shows("enter open it", "Matches among").lacks("enter accept")
	s.press(down, enter).shows("step 1 of 1").press("v").shows("keys: [{left: firm, right: name}]").press(escape, "u")
	s.press("$", "a", "fuzzy", enter, "other.csv").shows("Doubtful pairs").press(down, enter)
	s.press("v").shows("{left: firm, right: name, match:")
}

func TestWorkbenchTellsWhereTheFieldsOfAFaultAre(t *testing.T) {
	t.Parallel()
	s := openScreen(t, folderWith(t, "in.csv", "Order ID\n1\n"), "in.csv").shows("1 row")
	s.press("a", "snake", enter, down, "\x18").shows("give columns, style or find", `style is "All names to"`)
}
