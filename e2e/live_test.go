package e2e

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"decant/sources/database/dbtest"
)

// liveRun is a decant run --every in a folder. Its standard output and error go to the files stdout and stderr there.
type liveRun struct {
	*exec.Cmd
	t     *testing.T
	stdin io.WriteCloser
}

func startLive(t *testing.T, folder string, args ...string) *liveRun {
	t.Helper()
	run := &liveRun{t: t, Cmd: exec.Command("sh", append([]string{"-c", `exec decant run --every 20ms "$@" >>stdout 2>>stderr`, "sh"}, args...)...)}
	run.Dir, run.Env = folder, environment(folder)
	var err error
	run.stdin, err = run.StdinPipe()
	if err == nil {
		err = run.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { run.stop(os.Kill) })
	return run
}

// stop sends a signal, unless that is nil, and returns the exit status.
func (r *liveRun) stop(signal os.Signal) int {
	if signal != nil {
		_ = r.Process.Signal(signal) // it may have ended
	}
	_ = r.Wait() // the status tells
	return r.ProcessState.ExitCode()
}

func (r *liveRun) file(name string) string {
	text, _ := os.ReadFile(filepath.Join(r.Dir, name)) // it may be yet to come
	return string(text)
}

func (r *liveRun) until(name string, holds func(text string) bool) {
	r.t.Helper()
	ticker, deadline := time.NewTicker(time.Millisecond), time.After(time.Minute)
	defer ticker.Stop()
	for !holds(r.file(name)) {
		select {
		case <-ticker.C:
		case <-deadline:
			r.t.Fatalf("%s holds %.2000q; standard error: %s", name, r.file(name), r.file("stderr"))
		}
	}
}

func (r *liveRun) await(name, want string) {
	r.t.Helper()
	r.until(name, func(text string) bool { return text == want })
}

func (r *liveRun) send(text string) {
	r.t.Helper()
	if _, err := io.WriteString(r.stdin, text); err != nil {
		r.t.Fatal(err)
	}
}

func grow(t *testing.T, folder, name, text string) {
	t.Helper()
	file, err := os.OpenFile(filepath.Join(folder, name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.WriteString(text)
		_ = file.Close() // the test reads it back
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestLiveTakesWholeRecordsOnly(t *testing.T) {
	t.Parallel()
	run := startLive(t, t.TempDir(), "-")
	run.send("id;note\n1;a\n2;\"two\n")
	run.await("stdout", "id,note\n1,a\n")
	run.send("lines\"\n3;c")
	run.await("stdout", "id,note\n1,a\n2,\"two\nlines\"\n")
	run.send("d")
	_ = run.stdin.Close()
	if run.stop(nil) != 0 || !strings.HasSuffix(run.file("stdout"), "\"\n3,cd\n") {
		t.Errorf("got %q, %s", run.file("stdout"), run.file("stderr"))
	}
}

func TestLiveJSONLinesWithChangingKeys(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "r.yaml", `version: 1
source: {file: "-"}
steps:
  - filter: {where: "b is null or b > 0"}
  - derive: {name: from, formula: "'${window_start}'"}
  - derive: {name: later, formula: "'${window_end}' > '${window_start}'"}
`)
	run := startLive(t, folder, "r.yaml")
	for i, line := range []string{`{"a": 1, "b": 2}`, `{"b": 4, "a": 3}`, `{"a": 5}`} {
		run.send(line + "\n")
		run.until("stdout", func(text string) bool { return strings.Count(text, "\n") == i+2 })
	}
	run.send(`{"c": 6}` + "\n")
	got := regexp.MustCompile(`20\d\d-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}`).ReplaceAllString(run.file("stdout"), "T")
	if run.stop(nil) != 1 || got != "a,b,from,later\n1,2,T,true\n3,4,T,true\n5,,T,true\n" || !strings.Contains(run.file("stderr"), `column "c"`) {
		t.Errorf("got %q, %s", got, run.file("stderr"))
	}
}

func TestLiveFollowsRotationAndTruncation(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "a,b\n1,x\n")
	rotate := func(to string) {
		if err := os.Rename(filepath.Join(folder, "in.csv"), filepath.Join(folder, to)); err != nil {
			t.Fatal(err)
		}
	}
	run := startLive(t, folder, "in.csv", "-o", "out.csv")
	run.await("out.csv", "a,b\n1,x\n")
	rotate("old")
	grow(t, folder, "old", "2,x")
	grow(t, folder, "in.csv", "b,a\nx,3\n")
	run.await("out.csv", "a,b\n1,x\n2,x\n3,x\n")
	if status := run.stop(syscall.SIGTERM); status != 130 {
		t.Errorf("exit status %d", status)
	}

	grow(t, folder, "in.csv", "x,4\n")
	rotate("in.csv.1")
	grow(t, folder, "in.csv", "a,b\n5,x\n")
	run = startLive(t, folder, "in.csv", "-o", "out.csv")
	run.await("out.csv", "a,b\n1,x\n2,x\n3,x\n4,x\n5,x\n")

	if err := os.WriteFile(filepath.Join(folder, "in.csv"), []byte("a,b\n6,x\n7,x\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	run.await("out.csv", "a,b\n1,x\n2,x\n3,x\n4,x\n5,x\n6,x\n7,x\n")
	grow(t, folder, "in.csv", "8,x,too many\n")
	if status, said := run.stop(nil), run.file("stderr"); status != 1 || !strings.Contains(said, "truncated or replaced") || !strings.Contains(said, "in.csv:4:") {
		t.Errorf("exit status %d: %s", status, said)
	}
}

func TestLiveWritesEachRowOnceThoughKilled(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "id,pad\n")
	random, rows := rand.New(rand.NewPCG(1, 2)), 0
	for range 12 {
		var added strings.Builder
		for range 1 + random.IntN(30_000) {
			rows++
			fmt.Fprintf(&added, "%d,%040d\n", rows, rows)
		}
		grow(t, folder, "in.csv", added.String())
		// The kill comes as soon as the output grows, which is often inside an append.
		run := startLive(t, folder, "in.csv", "-o", "out.csv")
		size := func() int64 {
			if info, err := os.Stat(filepath.Join(folder, "out.csv")); err == nil {
				return info.Size()
			}
			return 0
		}
		before, all := size(), int64(len(run.file("in.csv")))
		run.until("stderr", func(string) bool { return size() > before || size() == all })
		run.stop(os.Kill)
	}
	grow(t, folder, "in.csv", "0,last\n")
	run := startLive(t, folder, "in.csv", "-o", "out.csv")
	run.until("out.csv", func(text string) bool { return strings.HasSuffix(text, "0,last\n") })
	if got, want := run.file("out.csv"), run.file("in.csv"); got != want {
		t.Errorf("the output has %d lines, and the input %d", strings.Count(got, "\n"), strings.Count(want, "\n"))
	}
}

func TestLiveRunsDoNotDamageEachOther(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "a.csv", "id\n1\n", "b.csv", "id\n2\n", "c.csv", "other\n3\n")
	first := startLive(t, folder, "a.csv", "-o", "out.csv")
	first.await("out.csv", "id\n1\n")
	if status := startLive(t, folder, "a.csv", "-o", "out.csv").stop(nil); status != 1 || !strings.Contains(first.file("stderr"), "another decant") {
		t.Errorf("the same run again: exit status %d: %s", status, first.file("stderr"))
	}
	if status := startLive(t, folder, "c.csv", "-o", "out.csv").stop(nil); status != 2 || !strings.Contains(first.file("stderr"), "other columns") {
		t.Errorf("other columns: exit status %d: %s", status, first.file("stderr"))
	}
	startLive(t, folder, "b.csv", "-o", "out.csv").await("out.csv", "id\n1\n2\n")
	grow(t, folder, "a.csv", "4\n")
	first.await("out.csv", "id\n1\n2\n4\n")
}

func TestLiveKeepsTheDialectOfItsStart(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "\ufeff销售报表\r\n\r\n编号;数量;城市\r\n1;2;北京\r\n2;3;上海\r\n",
		"r.yaml", "version: 1\nsource: {file: in.csv, on_bad_row: reject}\noutput: {file: out.csv, bom: true}\n")
	const start = "\ufeff编号,数量,城市\n1,2,北京\n2,3,上海\n"
	run := startLive(t, folder, "r.yaml", "--rejects", "bad.csv")
	run.await("out.csv", start)
	grow(t, folder, "in.csv", "4;5;6;7\r\n3;4;a,b,c,d\r\n")
	run.await("out.csv", start+"3,4,\"a,b,c,d\"\n")
	if bad := run.file("bad.csv"); strings.Count(bad, "\n") != 2 || !strings.Contains(bad, "in.csv:6") {
		t.Errorf("the rejects are %q", bad)
	}
}

func TestLiveResumesATableAfterItsCursor(t *testing.T) {
	t.Parallel()
	db := dbtest.MariaDB(t)
	db.Run(t, "create table events (id int primary key, what text); insert into events values (9, 'a')")
	folder := folderWith(t, "r.yaml", "version: 1\nsource: {database: '"+db.URL+"', table: events, cursor: id}\n")
	run := startLive(t, folder, "r.yaml", "-o", "out.csv")
	run.await("out.csv", "id,what\n9,a\n")
	db.Run(t, "insert into events values (10, 'b')")
	run.await("out.csv", "id,what\n9,a\n10,b\n")
	run.stop(os.Kill)
	db.Run(t, "insert into events values (11, 'c')")
	startLive(t, folder, "r.yaml", "-o", "out.csv").await("out.csv", "id,what\n9,a\n10,b\n11,c\n")
}

func TestLiveAddsToATable(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for _, text := range []string{"id\n1\n", "id\n2\n"} {
		run := startLive(t, folder, "-", "-o", "rows.db")
		run.send(text)
		_ = run.stdin.Close()
		if run.stop(nil) != 0 {
			t.Fatal(run.file("stderr"))
		}
	}
	if got := replay(t, folder, nil, "rows.db", "--table", "rows"); got != "id\n1\n2\n" {
		t.Errorf("got %q", got)
	}
}
