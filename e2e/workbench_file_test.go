package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

const salesReport = "销售报表\n\n城市,金额\n北京,12\n上海,30\n深圳,5\n合计,47\n\n来源：统计局\x1b[2J\n"

func TestFileViewShowsEachLinesRole(t *testing.T) {
	t.Parallel()
	s := openScreen(t, folderWith(t, "in.csv", salesReport), "in.csv").shows("3 rows").press("I")
	s.shows("1 title 销售报表", "2 blank", "3 header 城市,金额", "4 data 北京,12", "7 total 合计,47", "9 note 来源：统计局␛[2J")
	s.press("T").shows("7 data 合计,47", "totals: keep", "4 rows")
	s.press("u").shows("7 total 合计,47", "3 rows")
	s.press("?").shows("Make this line the header").press("q", escape).shows("a add")
}

func TestFileViewMarks(t *testing.T) {
	t.Parallel()
	const text = "a,b\nc,d\ne,f\ng,h\ni,j\n\n"
	for name, c := range map[string]struct{ keys, want string }{
		"header":         {"jjH", "e,f\ng,h\ni,j\n"},
		"two lines":      {"jvjH", "c e,d f\ng,h\ni,j\n"},
		"no header":      {"jjjN", "column_1,column_2\ng,h\ni,j\n"},
		"footer":         {"HGkkF", "a,b\nc,d\ne,f\n"},
		"range":          {"jvjRH" + "u", "c,d\ne,f\n"},
		"above a range":  {"jvjRgH", "a,b\nc,d\ne,f\n"},
		"delimiter":      {"HDDjjF", "\"a,b\"\n\"c,d\"\n"},
		"all taken back": {"jjHjjFA", "a,b\nc,d\ne,f\ng,h\ni,j\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := folderWith(t, "in.csv", text)
			openScreen(t, folder, "in.csv").shows("exact").press("I", c.keys, enter).replaysAs(t, folder, "in.yaml", c.want)
		})
	}
}

func TestFileViewOpensAtAFaultFarDown(t *testing.T) {
	t.Parallel()
	var text strings.Builder
	text.WriteString("id,amount\n")
	for line := 2; line <= 60_000; line++ {
		fmt.Fprintf(&text, "%d,2", line)
		if line == 40_000 {
			text.WriteString(",stray")
		}
		text.WriteString("\n")
	}
	text.WriteString("Total,119996\n")
	s := openScreen(t, folderWith(t, "in.csv", text.String()), "in.csv").shows("›40000 bad 40000,2,stray", "39999 data", "this row has 3 cells")
	s.press("X").shows("59,998 rows").press("G").shows("60000 data", "›60001 total Total,119996")
}

func TestFileViewOpensAtAFaultInJSON(t *testing.T) {
	t.Parallel()
	good := strings.Repeat("{\"a\": 1}\n", 3000)
	openScreen(t, folderWith(t, "in.jsonl", good+"{\"a\" 2}\n"+good), "in.jsonl").shows(`›3001 bad {"a" 2}`)
}

func TestFileViewOfAPipeWithAnOpenQuote(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "a,b\r\n1,2\r\n3,\"4\r\n5,6\r\n")
	command := exec.Command("sh", "-c", `cat in.csv | "$0" -`, binary)
	command.Dir, command.Env = folder, environment(folder)
	startScreen(t, command, 80, 24).shows("2 data 1,2", `›3 bad 3,"4`, "quote").press(escape, "q").exits()
}

func TestFileViewChoosesATableAndARange(t *testing.T) {
	t.Parallel()
	folder, book := t.TempDir(), excelize.NewFile()
	var err error
	for cell, row := range map[string][]any{
		"B2": {"城市", "金额"}, "B3": {"北京", 1}, "B4": {"上海", 2}, "B5": {"深圳", 3},
		"B7": {"item", "count"}, "B8": {"tea", 3}, "B9": {"rice", 4}, "B10": {"salt", 7},
	} {
		err = errors.Join(err, book.SetSheetRow("Sheet1", cell, &row))
	}
	if err := errors.Join(err, book.SaveAs(filepath.Join(folder, "in.xlsx"))); err != nil {
		t.Fatal(err)
	}
	s := openScreen(t, folder, "in.xlsx").shows("Which table", "B2:C5", "2 header 城市 金额")
	s.press(down).shows("7 header item count").press(enter).shows("3 rows × 2 columns", "a add")
	s.press("I", "jjjjjjl", "vjjl").shows("A [B] [C]").press("R").shows("range: B7:C9").press(enter)
	s.replaysAs(t, folder, "in.yaml", "item,count\ntea,3\nrice,4\n")
}

func TestFileViewMovesAPinnedHeader(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "a,b\nc,d\ne,f\n")
	if err := os.WriteFile(filepath.Join(folder, "r.yaml"), []byte("version: 1\nsource: {file: in.csv, columns: [a, b]}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	openScreen(t, folder, "r.yaml").shows("2 rows").press("IjH").shows("1 title a,b", "2 header c,d", "1 row ×")
}

func TestFileViewSetsEdges(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ text, keys, want string }{
		"records with no spaces": {"AB12x\nCD34y\n", "|ll|ll|N", "column_1,column_2,column_3\nAB,12,x\nCD,34,y\n"},
		"an edge taken back":     {"AB12x\nCD34y\n", "|ll|ll|hh|N", "column_1,column_2\nAB12,x\nCD34,y\n"},
		"wide characters":        {"城市区号  金额\n北京010   12\n上海021   30\n", "jllll|", "城市,区号,金额\n北京,010,12\n上海,021,30\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := folderWith(t, "in.txt", c.text)
			openScreen(t, folder, "in.txt").shows("exact").press("I", c.keys, enter).replaysAs(t, folder, "in.yaml", c.want)
		})
	}
}

// monthlyBook writes in.xlsx with twelve sheets, and then has change alter it.
func monthlyBook(t *testing.T, change func(*excelize.File) error) (folder string) {
	t.Helper()
	folder, book := t.TempDir(), excelize.NewFile()
	for month := 1; month <= 12; month++ {
		name := fmt.Sprint(month, "月")
		_, err := book.NewSheet(name)
		if err := errors.Join(err, book.SetSheetRow(name, "A1", &[]any{"城市", "金额"}), book.SetSheetRow(name, "A2", &[]any{"北京", month})); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(book.DeleteSheet("Sheet1"), change(book), book.SaveAs(filepath.Join(folder, "in.xlsx"))); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestFileViewTicksSheets(t *testing.T) {
	t.Parallel()
	folder := monthlyBook(t, func(*excelize.File) error { return nil })
	s := openScreen(t, folder, "in.xlsx").shows("Which sheets", "[ ] 1月").press("*", enter).shows("12 rows × 3 columns", "a add")
	s.press("IS").shows("[x] 1月").press("*", down, " ", down, " ").shows("[x] 4月", "2 data 北京 5").press(enter, enter)
	s.replaysAs(t, folder, "in.yaml", "城市,金额,sheet\n北京,2,2月\n北京,4,4月\n")
}

func TestFileViewOpensOnTheSheetAtFault(t *testing.T) {
	t.Parallel()
	folder := monthlyBook(t, func(book *excelize.File) (err error) {
		for row := 3; row <= 1500; row++ {
			err = errors.Join(err, book.SetSheetRow("7月", fmt.Sprint("A", row), &[]any{"上海", row}))
		}
		return errors.Join(err, book.SetCellValue("7月", "C1400", "stray"))
	})
	openScreen(t, folder, "in.xlsx").shows("Which sheets").press("*", enter).shows("7月 as it is", "›1400 bad 上海 1400 stray")
}

func TestFileViewOfAWebPage(t *testing.T) {
	t.Parallel()
	const rows = "<tr><th>city<th>amount<tr><td>Leeds<td>12<tr><td>York<td>30<tr><td>Total<td>42"
	folder := folderWith(t, "in.html", "<html><table>"+rows+"</table><table><tr><th>a<th>b<tr><td>1<td>2</table>")
	s := openScreen(t, folder, "in.html").shows("Which sheets", "1 header city amount", "4 total Total 42")
	s.press(enter).shows("2 rows").press("IGkF", enter).replaysAs(t, folder, "in.yaml", "city,amount\nLeeds,12\n")
}
