package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const sales = "region,sku,amount\n北,a,5\n南,b,20\n北,b,11\n南,a,0\n"

func expectText(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func TestWorkbenchBuildsATwoSheetReport(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "sales.csv", sales)
	s := openScreen(t, folder, "sales.csv").shows("4 rows").lacks("[main]")
	s.press("$", "G", "!").shows("3 rows × 3")
	s.press("b", "Summary", enter).shows("main [Summary]", "from main", "3 rows × 3")
	s.press("a", "group", enter).shows("2 rows").press(enter).lacks("accept").shows("step 1 of 1", "exact")
	s.press("w").shows("There is none yet").press("b").shows("sales-out.xlsx")
	s.press(ctrlU, "report", down, ctrlU, "Detail", enter).shows("main → report.xlsx (Detail)", "Summary → report.xlsx (Summary)")
	s.press(enter).shows("wrote 3 rows to report.xlsx (Detail), 2 rows to report.xlsx (Summary)")
	check := func(detail, summary string) {
		t.Helper()
		expectRows(t, replay(t, folder, nil, "report.xlsx", "--sheet", "Detail"), "region,sku,amount\n"+detail)
		expectRows(t, replay(t, folder, nil, "report.xlsx", "--sheet", "Summary"), "region,rows\n"+summary)
	}
	check("北,a,5\n南,b,20\n北,b,11\n", "北,2\n南,1\n")
	s.press("w", enter).shows("Replace the whole workbook? Its other sheets")
	s.press("d").shows("report.xlsx (Detail) with the rows of main").press(down, enter).shows("report.xlsx (Summary): no change")
	s.press(escape).shows("whole workbook").press("n").lacks("whole workbook").press("q").lacks("Outputs")

	s.saves("sales.yaml")
	rewrite(t, folder, "sales.csv", "region,sku,amount\n东,c,0\n西,c,7\n")
	replay(t, folder, nil, "sales.yaml")
	check("西,c,7\n", "西,1\n")
}

func TestWorkbenchAsksAboutEachOutput(t *testing.T) {
	t.Parallel()
	url, _ := service(t, func(*http.Request) string { return "" })
	text := "version: 1\nparams: {server: \"${env:HOST_OF_TEST}\"}\nsource: {file: in.csv}\n" +
		"output:\n- {file: new.csv}\n- {file: old.csv}\n- {database: \"mysql://ada@" + strings.TrimPrefix(url, "http://") + "/shop\", table: t}\n"
	folder := folderWith(t, "in.csv", cities, "r.yaml", text, "old.csv", "old\n")
	command := exec.Command(binary, "r.yaml")
	command.Dir, command.Env = folder, append(environment(folder), "HOST_OF_TEST=x")
	s := startScreen(t, command, 80, 24).shows("3 rows")
	s.press("w", enter).shows("old.csv exists").press("y").shows("came with the recipe", "$HOST_OF_TEST").press("n").lacks("came with")
	s.press(ctrlD).shows("holds nothing yet").press(down, down, ctrlD).shows("came with the recipe", "Read it?").press("n", up, up).lacks("came with")
	// An edit is no consent.
	s.press(down, down, "e").shows("▸ Database").moveTo("Table").press("2", enter).shows("t2 in mysql")
	s.press(enter, "y").shows("came with the recipe").press("n").lacks("came with")
	expectRows(t, readFile(t, folder, "old.csv"), "old\n")
	if _, err := os.Stat(filepath.Join(folder, "new.csv")); err == nil {
		t.Error("an output was written although another was declined")
	}
	s.press("d", enter, "y").shows("wrote 3 rows to new.csv, 3 rows to old.csv")
	expectRows(t, readFile(t, folder, "old.csv"), cities)
}

func TestWorkbenchOutputsKeepTheirTable(t *testing.T) {
	t.Parallel()
	const text = "version: 1\ntables:\n  top: {from: main, steps: [{limit: {rows: 1}}]}\nsource: {file: in.csv}\noutput: {file: top.csv, from: top}\n"
	folder := folderWith(t, "in.csv", cities, "r.yaml", text)
	s := openScreen(t, folder, "r.yaml").shows("3 rows")
	s.press("w", "e", ctrlU, "first.csv", enter).shows("top → first.csv").press(enter).shows("wrote 1 row to first.csv")
	expectRows(t, readFile(t, folder, "first.csv"), "城市,qty\n北京,5\n")
	s.press("w", "e", ctrlT, "file", enter).shows("top-out.csv").press(enter).shows("top → top-out.csv")
	s.press("e", down, "m", enter).shows("main → top-out.csv").press(enter).shows("wrote 3 rows")
}

func TestWorkbenchJoinsAnOpenTable(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "sales.csv", sales, "价格.csv", "sku;price;junk\na;1,5;x\nb;2,25;y\n")
	s := openScreen(t, folder, "sales.csv").shows("4 rows")
	s.press("T", "价", enter).shows("[价格]", "2 rows × 3").press("$", "-").shows("× 2 columns")
	s.press(tab).shows("[main]").press("a", "join", enter).shows("▸ 价格 Open table").press(enter).shows("100% sku = sku")
	s.press(enter).lacks("accept").shows("4 rows × 4")
	s.press(tab, "X").shows("价格 is read by the table main")
	s.press("#", "prices", enter).shows("[prices]").press("r", ctrlU, "each", enter).shows("step 2 of 2").autosaves("each").dies(syscall.SIGKILL)

	s = openScreen(t, folder, "sales.csv").shows("prices: Drop junk").press("y").shows("[prices]", "step 2 of 2")
	s.click("main").shows("Join prices")
	s.replaysAs(t, folder, "sales.yaml", "region,sku,amount,each\n北,a,5,\"1,5\"\n南,b,20,\"2,25\"\n北,b,11,\"2,25\"\n南,a,0,\"1,5\"\n")
	expectText(t, readFile(t, folder, "sales.yaml"), "from: prices", `delimiter: ;`, "columns: [sku, price, junk]")
}

func TestWorkbenchBranchesFromAnEarlierStep(t *testing.T) {
	t.Parallel()
	const text = "version: 1\nsource: {file: sales.csv} # the tills\nsteps:\n" +
		"  # no refunds\n  - filter: {where: amount > 0}\n  - limit: {rows: 1} # one is enough\n"
	folder := folderWith(t, "sales.csv", sales, "r.yaml", text, "next.csv", "region,sku,amount\n东,c,0\n西,c,7\n")
	s := openScreen(t, folder, "r.yaml").shows("1 row × 3")
	s.press("[", "b", enter).shows("main base [branch]", "from base", "3 rows × 3")
	s.press("u").shows("step 1 of 2").lacks("branch]").press("U").shows("[branch]")
	s.press(shiftTab).shows("[base]").press("x").shows("4 rows × 3").press(tab).shows("[branch]", "4 rows × 3")
	s.press("u").shows("[base]", "3 rows × 3").press(ctrlS).shows("saved")
	saved := readFile(t, folder, "r.yaml")
	for _, comment := range []string{"# the tills", "# no refunds", "# one is enough"} {
		if strings.Count(saved, comment) != 1 {
			t.Errorf("%s is not there once:\n%s", comment, saved)
		}
	}
	expectRows(t, replay(t, folder, nil, "r.yaml", "--input", "next.csv"), "region,sku,amount\n西,c,7\n")
}

func TestWorkbenchSharesSteps(t *testing.T) {
	t.Parallel()
	const text = "version: 1\nparams:\n  least: 1 # in yuan\n  other: x\nsource: {file: sales.csv}\nsteps:\n" +
		"  # no refunds\n  - filter: {where: \"amount >= ${least}\"}\n  - join: {with: {file: names.csv}, keys: [sku]}\n  - drop: {columns: [sku]}\n"
	folder := folderWith(t, "sales.csv", sales, "names.csv", "sku;name\na;茶\nb;米\n", "r.yaml", text)
	if err := os.Mkdir(filepath.Join(folder, "lib"), 0o700); err != nil {
		t.Fatal(err)
	}
	s := openScreen(t, folder, "r.yaml", "--set", "least=6").shows("2 rows × 3")
	s.press("H", ctrlU, "r", enter).shows("r.yaml is this recipe")
	s.press(ctrlU, "lib/tidy", enter).shows("moved 3 steps to lib/tidy.yaml", "step 1 of 1", "2 rows × 3")
	s.press("H", ctrlU, "lib/tidy", enter).shows("uses lib/tidy.yaml already").press(escape).lacks("already")
	s.press("S", ctrlU, "lib/tidy", enter).shows("uses lib/tidy.yaml already").press(escape)
	// The file is replaced by other steps, and the grid must not go on with the first.
	s.press("u", "]", "]", "[", "H", ctrlU, "lib/tidy", enter).shows("exists").press("y").shows("step 1 of 2", "2 rows × 4")
	s.press("]").showsRows("region,amount,name\n南,20,米\n北,11,米\n").press(ctrlS).shows("saved")
	expectText(t, readFile(t, folder, "lib/tidy.yaml"), "# no refunds", "params:\n  least: 1 # in yuan\n", "../names.csv", "delimiter: ;")
	expectRows(t, replay(t, folder, nil, "r.yaml", "--set", "least=12"), "region,amount,name\n南,20,米\n")
}

func TestWorkbenchJoinsASummaryToItsDetail(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "sales.csv", sales)
	s := openScreen(t, folder, "sales.csv").shows("4 rows")
	s.press("b", "sums", enter, "a", "group", enter, enter).shows("2 rows × 2").lacks("accept")
	s.press(tab, "a", "join", enter, enter).shows("sums Open table, but made from this one").press(enter).shows("branch a new table")
	s.press(escape, escape, escape, "b", enter).shows("[branch]")
	s.press("a", "join", enter).shows("▸ sums").press(escape, "sums").shows("100% region = region")
	// The other side reads main through sums, so it must not take main's place while it is edited.
	s.press(enter).shows("the other side", "from sums", "2 rows × 2").press("=").shows("1 row × 2")
	s.press(escape).shows("50% region = region").press(enter).lacks("accept")
	s.showsRows("region,sku,amount,rows\n北,a,5,2\n南,b,20,\n北,b,11,2\n南,a,0,\n").press("v").shows("from: sums").lacks("other side")
}

func TestWorkbenchAddsASecondOutput(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", cities, "r.yaml", "version: 1\nsource: {file: in.csv}\noutput: {file: out.csv} # for the shop\n")
	s := openScreen(t, folder, "r.yaml").shows("3 rows").press("w").shows("ctrl+o outputs").lacks("from")
	s.press(ctrlO).shows("main → out.csv").press("a", ctrlU, "out.json", enter, "{").shows("▸ main → out.json")
	s.press(enter).shows("wrote 3 rows to out.json, 3 rows to out.csv").press(ctrlS).shows("saved")
	if saved := readFile(t, folder, "r.yaml"); strings.Count(saved, "# for the shop") != 1 {
		t.Errorf("the comment is not there once:\n%s", saved)
	}
}

func TestWorkbenchOpensARecipeAsATable(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", cities, "in.yaml", "version: 1\nsource: {file: in.csv}\nsteps: [{limit: {rows: 2}}]\n")
	s := openScreen(t, folder, "in.csv").shows("3 rows").press("T", "in.y", enter).shows("[in]", "2 rows × 2")
	s.press("w", "b", down, ctrlU, "IN", enter).shows("two sheets are named in")
	s.press(ctrlU, enter, enter).shows("wrote 3 rows to in-out.xlsx (main), 2 rows to in-out.xlsx (in)")
	s.press("X").shows("in is read by the output in-out.xlsx").press("w", down, "d", escape, "X").lacks("[in]").shows("3 rows × 2")
}

func TestWorkbenchBranchesAPipe(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", cities)
	command := exec.Command("sh", "-c", "cat in.csv | decant")
	command.Dir, command.Env = folder, environment(folder)
	s := startScreen(t, command, 80, 24).shows("3 rows", "exact").press("!", "[", "b", enter).shows("[branch]", "3 rows × 2")
	s.press("w", "b", ctrlU, "out", enter, enter).shows("wrote 2 rows to out.xlsx", "3 rows to out.xlsx (branch)")
}
