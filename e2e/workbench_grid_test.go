package e2e

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// numbered returns a line of CSV for each number in [from, to].
func numbered(from, to int) string {
	var rows strings.Builder
	for n := from; n <= to; n++ {
		fmt.Fprintf(&rows, "%d,栏目%d,%d\n", n, n, n%10)
	}
	return rows.String()
}

func TestWorkbenchProfileAddsTheFilterOfAValue(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "城市,qty\n北京,1\nOslo,2\n北京,NA\n,4\n\"\",5\n北京 ,6\n北京,10\n\"\",\n",
		"r.yaml", "version: 1\nsource: {file: in.csv, blank_rows: keep}\n")
	s := openScreen(t, folder, "r.yaml").shows("text ∅38%", "integer? ∅13%", "▆▂▂")
	s.press("i").shows("城市 · text · all 8 rows", "distinct 4", "null 1 (13%)", "empty 2 (25%)", "stray spaces 1", "▸ 北京 3 38%")
	s.press(right).shows("qty · integer? · all 8 rows", "least 1", "most 10", "not integer 1", "mean ≈ 4.66667")
	s.press(left).shows("▸ 北京").press(down).shows(`▸ "" 2`).press(enter).shows("8 → 2 rows", `"" 5`)
	s.press("u").shows("8 rows × 2").press("i").shows("▸ 北京 3").press(enter).shows("Keep 城市 = '北京'", "8 → 3 rows")
}

func TestWorkbenchMovingThroughAllRows(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "id,name,digit\n"+numbered(1, 60_000)+",Needle,\n", "r.yaml",
		"version: 1\nsource: {file: in.csv}\nsteps:\n  - unpivot: {keep: [id]}\n")
	s := openScreen(t, folder, "r.yaml").shows("60,001 → 120,002", "+ key, value", "− name, digit", "+key +value", "exact")
	s.shows("∅<1%").lacks("~") // the only blanks are in the last row
	s.press(":", "100,001", enter).shows("50001 name 栏目50001", "row 100,001")
	s.press(":", "x", enter).shows(`"x" is not a row's number`)
	s.press("/", "needle", enter).shows("∅ name Needle", "row 120,001 · column 3").press("n").shows("the only match")
	s.press("/", "栏目5999", enter).shows("went round", "row 11,997").press("n").shows("row 119,979").press("N").shows("row 11,997")
	s.press("/", "NEEDLE", enter).shows(`no cell holds "NEEDLE"`)
	s.press("0", "i").shows("all 120,002 rows", "distinct 60,000", "most 60000")
}

// openOnPipe starts decant on a pipe, which holds all rows back until the test closes it.
func openOnPipe(t *testing.T, folder string, args ...string) (*screen, io.WriteCloser) {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := writer.SetDeadline(time.Now().Add(patience)); err != nil {
		t.Fatal(err)
	}
	command := exec.Command("sh", append([]string{"-c", `exec decant "$@" <&3`, "sh"}, args...)...)
	command.Dir, command.Env, command.ExtraFiles = folder, environment(folder), []*os.File{reader}
	s := startScreen(t, command, 80, 24)
	_ = reader.Close() // decant has its own
	t.Cleanup(func() { _ = writer.Close() })
	return s, writer
}

func send(t *testing.T, pipe io.Writer, text string) {
	t.Helper()
	if _, err := io.WriteString(pipe, text); err != nil {
		t.Fatal(err)
	}
}

func TestWorkbenchLookingWhileRowsStillCome(t *testing.T) {
	t.Parallel()
	s, pipe := openOnPipe(t, t.TempDir())
	send(t, pipe, "id,name,digit\n"+numbered(1, 60_000))
	s.shows("standard input", "1 栏目1 1", "from the first rows", "reading all…", "~unique")
	s.press("i").shows("only the first 400 rows so far").press(escape).lacks("distinct")
	s.press("/", "late", enter).shows("searching; esc stops").press(escape).lacks("searching")
	s.press("n").shows("searching")
	send(t, pipe, "60001,late,0\n")
	if err := pipe.Close(); err != nil {
		t.Fatal(err)
	}
	s.shows("60001 late 0", "row 60,001", "exact").lacks("~")

	// The preview of a new step is at first too short for the cursor's row.
	s.press("a", "filter", enter).shows("where").press(ctrlU, "id > 1").shows("from the first rows")
	s.press(enter).shows("60,001 → 60,000", "row 60,000", "60001 late 0")
}

func TestWorkbenchFaultInTheFirstRowsIsNotFinal(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "r.yaml",
		"version: 1\nsource: {file: \"-\"}\nsteps:\n  - pivot: {by: [id], key: k, value: v}\n  - select: {columns: [late]}\n")
	s, pipe := openOnPipe(t, folder, "r.yaml")
	send(t, pipe, "id,k,v\n")
	for n := range 120_000 {
		send(t, pipe, fmt.Sprintf("%d,early,1\n", n))
	}
	s.shows(`? step 2, in the first rows: no column "late"`).lacks("✗")
	send(t, pipe, "0,late,77\n")
	if err := pipe.Close(); err != nil {
		t.Fatal(err)
	}
	s.shows("120,000 rows × 1 column", "77").lacks("no column")
}

func TestWorkbenchNotesBelongToTheirStep(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "a,a,a,a,a,n\n1,2,3,4,5,6\n1,2,3,4,5,7\n1,2,3,4,5,NA\n", "r.yaml",
		"version: 1\nsource: {file: in.csv}\nsteps:\n  - derive: {name: a, formula: a + 1}\n  - filter: {where: n > 6}\n")
	s := openScreen(t, folder, "r.yaml").shows("✗ step 2: in.csv:4:").lacks("filter:")
	s.press("d").shows("* a", "*a").press(down).shows("4 notes on other steps")
	s.press("[").shows("column 2 is another", "L shows all 4 notes").lacks("column 5 is another")
	s.press("L").shows("column 5 is another", "changes a")
}

func TestWorkbenchWideResult(t *testing.T) {
	t.Parallel()
	names, cells := []string{"id"}, []string{strings.Repeat("long", 10) + "end"}
	for i := range 2000 {
		names = append(names, fmt.Sprintf("列%d", i))
		cells = append(cells, fmt.Sprintf("v%d", i))
	}
	s := openScreen(t, folderWith(t, "in.csv", strings.Join(names, ",")+"\n"+strings.Join(cells, ",")+"\n"), "in.csv")
	s.shows("2,001 columns", "›").lacks("longend").press(">>").shows("longend").press("<<<<<<<<").shows("longlonglon… v0")
	s.press("f", "c", "列1500", enter).shows("v1500", "column 1,502", "longlonglon…┊", "‹")
	s.press("$").shows("v1999").lacks("›").resize(160, 45).shows("v1990 v1991").resize(30, 8).shows("needs 40×12")
	s.resize(80, 24).press("0", "f", "$").shows("v1999").lacks("long")
}

func TestWorkbenchHugeCells(t *testing.T) {
	t.Parallel()
	var rows strings.Builder
	for n := range 30 {
		fmt.Fprintf(&rows, "r%d,%s\n", n+1, strings.Repeat("x", 2<<20))
	}
	s := openScreen(t, folderWith(t, "in.csv", "id,text\n"+rows.String()), "in.csv").shows("r1 xxx", "30 rows")
	s.press("G").shows("r30 xxx").press(right, "y").shows("2,097,152 bytes").press(" ").shows("Row 30 of 30", "▸ text xxx")
}

func TestWorkbenchRecordAndCopy(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "id,doc\n1,\"{\"\"商品\"\":[{\"\"fee\"\":1.10,\"\"名\"\":\"\"龙井\"\"}]}\"\n2,\n")
	s := openScreen(t, folder, "in.csv").shows("exact").press("y").shows("clipboard")
	s.press(" ").shows("Row 1 of 2", "商品 − [ ]", "fee 1.10").press(down, down, down, down, down, "y").shows(`sent "龙井"`)
	s.press(up, up, up, enter).shows(`商品 + [{"fee"`).lacks("fee 1.10")
	s.press(right).shows("Row 2 of 2", "▸ doc ∅").press("y").shows("nothing to copy")
	for _, copied := range []string{"1", "龙井"} {
		s.until("the copy of "+copied, func(string) bool { return strings.Contains(s.sent(), ansi.SetSystemClipboard(copied)) })
	}
}

func TestWorkbenchMouse(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "id,name,digit\n"+numbered(1, 100),
		"r.yaml", "version: 1\nsource: {file: in.csv}\nsteps:\n  - drop: {columns: [digit]}\n")
	s := openScreen(t, folder, "r.yaml").shows("exact").click("栏目7").shows("row 7 · column 2")
	const wheelDown = 65
	s.press(ansi.MouseSgr(wheelDown, 50, 10, false)).shows("row 10 · column 2").lacks("栏目3 ")
	s.press(ansi.MouseSgr(0, 5, 2, false)).shows("source · 100 rows × 3").click("+ add step").shows("Add a step")
}

const oddCells = "name\x1b]0;owned\a,n\n,1\n\"\",2\nnull,3\n\" a  b\u3000\",4\n\x1b[31mred\u009b,5\n北京🚀,6\nx\u200by,7\n"

var colour = regexp.MustCompile(`\x1b\[(?:[0-9]+;)*(?:3[0-8]|9[0-7])(?:;[0-9]+)*m`)

func TestWorkbenchOddCellsOnAnyTerminal(t *testing.T) {
	t.Parallel()
	for setting, want := range map[string]struct{ colours, many bool }{
		"TERM=xterm-256color": {true, true}, "TERM=xterm": {true, false}, "NO_COLOR=1": {},
	} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			command := exec.Command(binary, "in.csv")
			command.Dir = folderWith(t, "in.csv", oddCells)
			command.Env = append(environment(command.Dir), setting)
			s := startScreen(t, command, 80, 24)
			s.shows("name␛]0;owned␇", "∅ 1", `"" 2`, "null 3", "␣a␣␣b␣ 4", "␛[31mred� 5", "北京🚀 6", "x◌y 7", "∅29%")
			s.press("i").shows("distinct 6").press(escape, " ").shows("Row 1 of 7")
			sent := s.sent()
			if strings.Contains(sent, "\x1b]0;owned") || strings.Contains(sent, "\x1b[31mred") || strings.Contains(sent, "\u009b") {
				t.Errorf("a control character of the data reached the terminal: %q", sent)
			}
			if colours, many := colour.MatchString(sent), strings.Contains(sent, "38;5;"); colours != want.colours || many != want.many {
				t.Errorf("colours: %t, and beyond sixteen: %t; want %v", colours, many, want)
			}
		})
	}
}

func TestWorkbenchWideCharactersLineUpInTmux(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("tmux"); err != nil && os.Getenv("CI") == "" {
		t.Skip("tmux is not installed")
	}
	folder := folderWith(t, "in.csv", "name,n\nplain,n1\n北京,n2\n🚀 go,n3\ne\u0301,n4\n")
	socket := filepath.Join(folder, "s")
	command := exec.Command("tmux", "-u", "-S", socket, "-f", os.DevNull, "new-session", binary, "in.csv")
	command.Dir, command.Env = folder, environment(folder)
	t.Cleanup(func() { _ = exec.Command("tmux", "-S", socket, "kill-server").Run() }) // it has gone if the test passed
	s := startScreen(t, command, 80, 24).shows("exact", "unique")
	want, _ := s.find("n1")
	for _, cell := range []string{"n2", "n3", "n4"} {
		if x, _ := s.find(cell); x != want {
			t.Errorf("%s stands at %d and n1 at %d:\n%s", cell, x, want, s.text())
		}
	}
	s.press("?").shows("Keys · lines 1–", "Add a step").press("q").shows("n1").press("q").exits()
}
