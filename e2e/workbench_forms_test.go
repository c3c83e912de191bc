package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const ctrlG = "\x07"

const invoices = "地区,客户 名称,date.entered,Amount,Betrag\n" +
	"华北,O'Fallon,2025-01-03,\"$1,200.50\",\"1.200,50\"\n华南,${x} or 1=1 --,2025-02-04,$30.00,\"30,5\"\n华北,,2025-03-05,$99.00,\"7,25\"\n"

func TestWorkbenchASummaryFromListsAndTypedWords(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", invoices)
	s := openScreen(t, folder, "in.csv").shows("3 rows")
	s.press(right, "a", "group", enter).shows("▸ One row for each 客户 名称", "[ ] 地区", "[x] 客户 名称", "↓ More")
	// The proposed name, rows, goes with the count that it stood for.
	s.press("地", tab).shows("count_distinct", "mean (average)").press("su", tab, "am").shows("sum Amount", "华北 1299.5").press(enter)
	s.shows("Sum Amount by 地区").replaysAs(t, folder, "in.yaml", "地区,sum_Amount\n华北,1299.5\n华南,30\n")
}

func TestWorkbenchTickingAmongManyColumns(t *testing.T) {
	t.Parallel()
	var names, cells []string
	for i := range 2000 {
		names, cells = append(names, fmt.Sprintf("列 %d", i)), append(cells, fmt.Sprint("v", i))
	}
	folder := folderWith(t, "in.csv", strings.Join(names, ",")+"\n"+strings.Join(cells, ",")+"\n")
	s := openScreen(t, folder, "in.csv").shows("2,000 columns")
	s.press("a", "select", enter).shows("[x] 列 0", "1/2,000")
	s.press("1999", " ").shows("Columns to keep 列 1999", "2,000/2,000").press(left, " ").shows("列 1999, 列 1998")
	s.press("*777").shows("[x] 列 777", "[x] 列 1777", "× 4 columns").press(enter)
	s.replaysAs(t, folder, "in.yaml", "列 1999,列 1998,列 777,列 1777\nv1999,v1998,v777,v1777\n")
}

func TestWorkbenchBuildingAFilter(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ keys, where, months string }{
		"a quote":          {"客\t\tO'Fallon", `"客户 名称" = 'O''Fallon'`, "1"},
		"text stays text":  {"客\t\t${x} or 1=1 --", `"客户 名称" = '$${x} or 1=1 --'`, "2"},
		"null is not":      {"客\tis not\tO'Fallon", `"客户 名称" <> 'O''Fallon' or "客户 名称" is null`, "23"},
		"money":            {"am\t>\t50", "Amount > 50", "13"},
		"a decimal comma":  {"bet\t<\t30,5", "Betrag < 30.5", "3"},
		"grouped digits":   {"bet\t>\t1.200,00", "Betrag > 1200.00", "1"},
		"a price":          {"am\t\t$1,200.50", "Amount = 1200.50", "1"},
		"part of a date":   {"date\tcont\t-02-", `contains(cast("date.entered" as text), '-02-')`, "2"},
		"a list":           {"am\tone\t30，99", "Amount in (30, 99)", "23"},
		"empty":            {"客\tempty", `"客户 名称" is null or "客户 名称" = ''`, "3"},
		"two tests":        {"\t\t\tdate\t>=\t2025-02-01", `地区 = '华北' and "date.entered" >= '2025-02-01'`, "3"},
		"an or beside and": {"客\tlacks\tFall\tam\t>\t50", `(not contains("客户 名称", 'Fall') or "客户 名称" is`, "3"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := folderWith(t, "in.csv", invoices)
			s := openScreen(t, folder, "in.csv").shows("3 rows")
			s.press("a", "filter", enter).shows("地区 is 华北").press(down, c.keys).shows(c.where).press(enter).lacks("accept").saves("in.yaml")
			lines := strings.SplitAfter(invoices, "\n")
			want := lines[0]
			for _, month := range c.months {
				want += lines[month-'0']
			}
			expectRows(t, replay(t, folder, nil, "in.yaml"), want)
		})
	}
}

func TestWorkbenchAFormulaInTheEditor(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", invoices, "editor.sh", `[ "$1" = --wait ] && [ ! -e used ] && echo "$2" >used && echo '  * 100 -- cents' >>"$2"`)
	command := exec.Command(binary, "in.csv")
	command.Dir, command.Env = folder, append(environment(folder), "EDITOR=sh editor.sh --wait")
	s := startScreen(t, command, 80, 24).shows("3 rows")
	s.press("a", "derive", enter, "n", tab, "month(date.e").shows("tab: date.entered").press(tab, ")").shows(`month("date.entered")`, "ctrl+g editor")
	s.press(ctrlG).shows("Formula month(\"date.entered\")\n* 100 -- cents\n", "300")
	s.press(ctrlG).shows("the editor failed", "* 100 -- cents").press(enter).lacks("accept")
	s.press("a", "select", enter, "n", enter).replaysAs(t, folder, "in.yaml", "n\n100\n200\n300\n")
	if _, err := os.Stat(strings.TrimSpace(readFile(t, folder, "used"))); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the editor's file stayed: %v", err)
	}
}

func TestWorkbenchAJoinListsTheOtherSidesColumns(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "id\n7\n8\n", "customers.csv", "id,junk,home town\n7,x,北京\n")
	s := openScreen(t, folder, "in.csv").shows("2 rows")
	s.press("a", "join", enter, enter, "cust", enter).shows("50% id = id").press(down).moveTo("Rows to keep").shows("inner (matched)").press("matched")
	s.moveTo("Bring in").shows("[ ] junk", "[ ] home town").press("town", enter).shows("Join customers on")
	s.replaysAs(t, folder, "in.yaml", "id,home town\n7,北京\n")
}
