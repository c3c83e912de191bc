package e2e

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

const cities = "城市,qty\n北京,5\nOslo,20\nPune,11\n"

// stateOf returns all that the files in a user's state folder hold, and checks that they are private.
func stateOf(t *testing.T, home string) (text string) {
	t.Helper()
	err := filepath.Walk(filepath.Join(home, ".local", "state", "decant"), func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		if err == nil && !info.IsDir() {
			text += readFile(t, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// autosaves waits until an autosave holds a phrase. It is written in the background, so a kill could come before it.
func (s *screen) autosaves(phrase string) *screen {
	s.t.Helper()
	return s.autosavesIn(filepath.Join(s.command.Dir, ".local", "state"), phrase)
}

func (s *screen) autosavesIn(stateHome, phrase string) *screen {
	s.t.Helper()
	timeout := time.After(patience)
	poll := time.Tick(5 * time.Millisecond)
	for {
		paths, _ := filepath.Glob(filepath.Join(stateHome, "decant", "autosave", "*", "work.json"))
		for _, path := range paths {
			if text, err := os.ReadFile(path); err == nil && strings.Contains(string(text), phrase) {
				return s
			}
		}
		select {
		case <-poll:
		case <-timeout:
			s.t.Fatalf("no autosave came to hold %s:\n%s", phrase, s.text())
		}
	}
}

func (s *screen) dies(signal syscall.Signal) {
	s.t.Helper()
	if err := s.command.Process.Signal(signal); err != nil {
		s.t.Fatal(err)
	}
	s.exits()
}

func rewrite(t *testing.T, folder, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestWorkbenchWorkOutlivesTheProcess(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			folder := folderWith(t, "in.csv", cities, "other.csv", "a\n1\n")
			s := openScreen(t, folder, "in.csv").shows("3 rows").press("!").shows("2 rows × 2")
			s.press("a", "filter", enter, ctrlU, "no such (", enter).shows("✗", "step 2 of 2").lacks("accept")
			if signal == syscall.SIGKILL { // On any other signal, decant itself waits for the autosave.
				s.autosaves("no such")
			}
			s.dies(signal)
			stateOf(t, folder)

			openScreen(t, folder, "other.csv").shows("1 row × 1 column").press("q").exits()
			openScreen(t, folder).shows("restore in.csv 2 steps").press(escape).exits()
			s = openScreen(t, folder, "./in.csv").shows("Restore them?", "Keep no such (").press("y").shows("new recipe *", "step 2 of 2")
			s.press("d").replaysAs(t, folder, "in.yaml", "城市,qty\nOslo,20\nPune,11\n")
			if state := stateOf(t, folder); strings.Contains(state, "filter") {
				t.Errorf("saved work is still kept: %s", state)
			}
		})
	}
}

func TestWorkbenchesKeepTheirOwnWork(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", cities, "r.yaml", "version: 1\nsource: {file: in.csv}\n")
	first := openScreen(t, folder, "r.yaml").shows("3 rows").press("s").shows("Sort")
	second := openScreen(t, folder, "r.yaml").shows("3 rows").press("-").shows("Drop") // Work that is still held is not offered.
	first.press(ctrlS).shows("saved")
	second.press(ctrlS).shows("r.yaml has changed on disk").press("n").lacks("changed on disk").autosaves("drop").dies(syscall.SIGKILL)
	if saved := readFile(t, folder, "r.yaml"); !strings.Contains(saved, "sort") {
		t.Errorf("the first workbench's save is gone:\n%s", saved)
	}
	s := openScreen(t, folder, "r.yaml").shows("Restore them?").press(enter).shows("3 rows × 1 column")
	s.press(ctrlS).shows("changed on disk").press("y").shows("saved")
	expectRows(t, replay(t, folder, nil, "r.yaml"), "qty\n5\n20\n11\n")

	s.press("s").shows("Sort").press("q").shows("not saved").press("y").exits()
	openScreen(t, folder).shows("r.yaml Recent recipe").lacks("restore").press(enter).shows("3 rows × 1 column")
}

func TestWorkbenchWritingAndTheRunLine(t *testing.T) {
	t.Parallel()
	const text = "version: 1\nparams: {city: Oslo}\nsource: {file: in.csv}\n" +
		"steps:\n- filter: {where: \"城市 <> ${city}\"}\noutput: {file: out.csv}\n"
	folder := folderWith(t, "in.csv", cities, "my r.yaml", text, "out.csv", "old\n")
	s := openScreen(t, folder, "my r.yaml", "--set", "city=it's").shows("3 rows", "exact")
	s.press("v").shows("- filter:").press(escape, "V").shows("write out.csv").press(escape)
	s.press("w", enter).shows("out.csv exists").press("n").lacks("exists")
	expectRows(t, readFile(t, folder, "out.csv"), "old\n")
	s.press(enter, "y").shows("wrote 3 rows to out.csv")
	expectRows(t, readFile(t, folder, "out.csv"), cities)
	s.press(ctrlS).shows(`decant run 'my r.yaml' --set 'city=it'\''s'`)

	rewrite(t, folder, "in.csv", "城市,qty\n上海,1\n")
	s.press("R").shows("上海 1", "1 row × 2 columns")
}

func TestWorkbenchSavingPinsEachColumnsDecimalMark(t *testing.T) {
	t.Parallel()
	folder := folderWith(t,
		"in.csv", "eur;ratio\n2,5;0.125\n1,25;1.500\n", "next.csv", "eur;ratio\n1.000;2.500\n",
		"r.yaml", "version: 1\nsource: {file: in.csv}\nsteps:\n- derive: {name: both, formula: eur + ratio}\n")
	openScreen(t, folder, "r.yaml").shows("2 rows", "exact").press(ctrlS).shows("decant run r.yaml")
	expectRows(t, replay(t, folder, nil, "r.yaml"), "eur,ratio,both\n\"2,5\",0.125,2.625\n\"1,25\",1.500,2.75\n")
	expectRows(t, replay(t, folder, nil, "r.yaml", "--input", "next.csv"), "eur,ratio,both\n1.000,2.500,1002.5\n")
}

func TestWorkbenchFormsShowOnlyTheFieldsThatApply(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", cities, "in.json", `[{"n":1}]`)
	s := openScreen(t, folder, "in.csv").resize(100, 50).shows("3 rows")
	s.press("w").shows("in-out.csv", "Delimiter", "Text encoding")
	s.press(ctrlU, "out.xlsx").shows("▸ File out.xlsx").lacks("Delimiter").lacks("Text encoding")
	// The format counts for more than the name.
	s.press(down, "c").shows("▸ Format csv", "File out.xlsx", "Delimiter")
	// A field that has a value stays, so that it can be cleared.
	s.moveTo("Delimiter").press(";").shows("▸ Delimiter ;").moveTo("Format").press(backspace).lacks("Text encoding").shows("Delimiter ;")
	s.moveTo("Delimiter").press(backspace, up).lacks("Delimiter").press(enter).shows("wrote 3 rows to out.xlsx")
	expectRows(t, replay(t, folder, nil, "out.xlsx"), cities)

	s.press("e").shows("▸ File in.csv", "Delimiter").lacks("Columns to take")
	s.press(ctrlU, "in.json").shows("▸ File in.json", "Columns to take").lacks("Delimiter").press(enter).showsRows("n\n1\n")
}

func TestWorkbenchCancellingAWrite(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "out.csv", "old\n")
	command := exec.Command("sh", "-c", `(echo n; seq 500000; : <held) | decant`)
	command.Dir, command.Env = folder, environment(folder)
	// The pipe stays open for as long as nothing opens held, so the write cannot end.
	held := filepath.Join(folder, "held")
	if err := syscall.Mkfifo(held, 0o600); err != nil {
		t.Fatal(err)
	}
	s := startScreen(t, command, 80, 24).shows("first rows")
	s.press("w", ctrlU, "out.csv", enter, "y").shows("writing…").press(escape).shows("cancelled")
	expectRows(t, readFile(t, folder, "out.csv"), "old\n")
	rewrite(t, folder, "held", "")
	s.press(escape).shows("500,000 rows").press("R", "!").shows("499,999 rows").press("q", "y").exits()
}

// service answers with one list of records, and counts the requests.
func service(t *testing.T, answer func(r *http.Request) string) (url string, asked *atomic.Int64) {
	asked = &atomic.Int64{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		_, _ = w.Write([]byte(answer(r)))
	}))
	t.Cleanup(server.Close)
	return server.URL, asked
}

func expectRequests(t *testing.T, asked *atomic.Int64, want int64) {
	t.Helper()
	if got := asked.Load(); got != want {
		t.Fatalf("the service got %d requests, want %d", got, want)
	}
}

func TestWorkbenchAsksBeforeSendingTheEnvironment(t *testing.T) {
	t.Parallel()
	url, asked := service(t, func(r *http.Request) string { return `[{"got":"` + r.Header.Get("X-Who") + `"}]` })
	folder := folderWith(t, "in.csv", "got\nme\n", "r.yaml", "version: 1\nparams: {who: \"${env:WHO}\"}\nsource: {file: in.csv}\n"+
		"steps:\n- append: {with: {url: \""+url+"\", headers: {X-Who: \"${who}\"}}}\noutput: {file: out.csv}\n")
	open := func() *screen {
		command := exec.Command(binary, "r.yaml")
		command.Dir, command.Env = folder, append(environment(folder), "WHO=ada")
		return startScreen(t, command, 80, 24).shows("$WHO to " + strings.TrimPrefix(url, "http://"))
	}
	open().press("n").exits()
	expectRequests(t, asked, 0)
	open().press("y").showsRows("got\nme\nada\n").press(ctrlS).shows("WHO=… decant run r.yaml").press("q").exits()
	if _, err := os.Stat(filepath.Join(folder, "out.csv")); err == nil {
		t.Error("opening the recipe wrote its output")
	}
}

func TestWorkbenchFormsDoNotAskAServerAtEachKey(t *testing.T) {
	t.Parallel()
	url, asked := service(t, func(r *http.Request) string { return `[{"path":"` + r.URL.Path + `"}]` })
	folder := folderWith(t, "other.csv", "path\nlocal\n")
	s := openScreen(t, folder, url+"/a").shows("/a", "1 row × 1 column")
	s.press("a", "append", enter, url+"/b").shows("ctrl+r previews", "/b")
	expectRequests(t, asked, 1)
	s.press(ctrlR).shows("2 rows × 1 column").press(down, enter).lacks("accept")
	expectRequests(t, asked, 2)

	// A side that is left behind is closed, so undoing opens it again. The recipe's own source stays open.
	s.press("e", ctrlU, "other.csv", down, enter).shows("local").lacks("accept")
	expectRequests(t, asked, 2)
	s.press("u").lacks("local").shows("2 rows × 1 column", "exact")
	expectRequests(t, asked, 3)
}

func TestWorkbenchAnOutputsKeysAreFoundByTyping(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "qty,sku\n5,a\n",
		"r.yaml", "version: 1\nsource: {file: in.csv}\noutput: {database: shop.db, table: stock, mode: upsert}\n")
	s := openScreen(t, folder, "r.yaml").shows("1 row × 2")
	s.press("w").shows("stock").moveTo("Key columns").shows("[ ] qty", "[ ] sku").press("sk").lacks("[ ] qty").press(enter)
	s.shows("Go on?").press("y").shows("wrote 1 row")
	s.press(ctrlS).shows("saved")
	if saved := readFile(t, folder, "r.yaml"); !strings.Contains(saved, "keys: [sku]") {
		t.Errorf("the recipe lacks the key:\n%s", saved)
	}
}
