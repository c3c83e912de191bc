package replay_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"decant/sessions"
	"decant/sessions/planner"
	"decant/sessions/recipe"
)

// fetching returns the recipe that fetches the given names, one to a line, and has some more steps.
func fetching(t *testing.T, names, fields, steps string) *recipe.Recipe {
	t.Helper()
	r, err := load(t, map[string]string{"in.csv": "name\n" + names}, "- fetch: {column: name, "+fields+"}\n"+steps)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestFetchKeepsOrderAndAsksOnce(t *testing.T) {
	var open atomic.Int32
	third := make(chan struct{})
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		defer open.Add(-1)
		if open.Add(1) > 3 {
			t.Error("more requests are open than the concurrency")
		}
		switch r.URL.Path { // the first answer comes after the third
		case "/items/0":
			<-third
		case "/items/2":
			defer close(third)
		}
		say(w, `{"n": %s}`, filepath.Base(r.URL.Path))
	})
	var names string
	for row := range 200 {
		names += fmt.Sprintln(row % 100)
	}
	r := fetching(t, names, "concurrency: 3, origin: "+s.URL+"/items", "- extract: {column: content}\n- filter: {where: n >= 0}\n- select: {columns: n}")
	if got, err := run(t, r, planner.Options{}); err != nil || got != "n\n"+names || len(s.requests()) != 100 {
		t.Errorf("got %q, %v after %d requests", got, err, len(s.requests()))
	}
}

func TestFirstPreviewFetchesFewRows(t *testing.T) {
	s := serve(t, inTurn(`{"n": 1}`))
	var names string
	for row := range 1000 {
		names += fmt.Sprintln(row)
	}
	session := sessions.New(t.Context(), planner.Options{})
	defer session.Close()
	var last sessions.Outcome
	request := sessions.PreviewRequest{Recipe: fetching(t, names, "origin: "+s.URL, "- extract: {column: content}"), HeadOnly: true}
	session.Preview(t.Context(), request, func(o sessions.Outcome) { last = o })
	if last.Err != nil || last.Result.Exact || len(s.requests()) != 20 {
		t.Errorf("got %+v after %d requests", last, len(s.requests()))
	}
}

func TestFetchReachesOnlyItsOrigin(t *testing.T) {
	other := serve(t, inTurn("1"))
	own := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other.URL, http.StatusFound) })
	for _, name := range []string{other.URL + "/?token=s3cret", strings.TrimPrefix(other.URL, "http:"), "redirected"} {
		_, err := run(t, fetching(t, name+"\n", "origin: "+own.URL, ""), planner.Options{})
		if err == nil || !strings.Contains(err.Error(), "in.csv:2") || !strings.Contains(err.Error(), "outside") || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if len(other.requests()) > 0 {
		t.Errorf("another origin was asked for %q", other.requests())
	}
}

func TestFetchReachesOnlyItsFolder(t *testing.T) {
	outer := folderOf(t)
	inner := filepath.Join(outer, "inner")
	for _, name := range []string{"../outside", filepath.Join(outer, "outside"), "link"} {
		if got, err := run(t, fetching(t, name+"\n", "on_missing: blank, folder: "+inner, ""), planner.Options{}); err == nil {
			t.Errorf("%s: got %q", name, got)
		}
	}
	names := "inside\n\nabsent\n" + filepath.Join(inner, "inside") + "\n"
	r := fetching(t, names, "as: text, on_missing: blank, folder: "+inner, "- select: {columns: content}")
	if got, err := run(t, r, planner.Options{}); err != nil || got != "content\n007\n\n\n007\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

// folderOf makes a folder with the files outside and inner/inside, and a link from inner to outside.
func folderOf(t *testing.T) string {
	t.Helper()
	outer := t.TempDir()
	for _, err := range []error{
		os.Mkdir(filepath.Join(outer, "inner"), 0o700),
		os.WriteFile(filepath.Join(outer, "outside"), []byte("1"), 0o600),
		os.WriteFile(filepath.Join(outer, "inner", "inside"), []byte("007"), 0o600),
		os.Symlink("../outside", filepath.Join(outer, "inner", "link")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return outer
}
