package replay_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"decant/engine/diag"
	"decant/sessions/planner"
	"decant/sessions/replay/replaytest"
)

const (
	byCursor = "paging: {style: cursor, next: $.next}"
	withIDs  = ", fields: {id: '$.a[*].id'}"
)

func TestPagingReadsToTheRealEnd(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fields string
		pages  []string
	}{
		"a capped total and a cursor": {"paging: {style: cursor, next: '$.a[-1].id', total: $.n}", []string{
			`{"n": 1, "a": [{"id": 1}]}`, `{"n": 1, "a": [{"id": 2}]}`, `{"n": 1, "a": []}`}},
		"a capped total and an offset": {"paging: {style: offset, total: $.t.value}", []string{
			`{"t": {"value": 1, "relation": "gte"}, "a": [{"id": 1}]}`, `{"a": [{"id": 2}]}`, `{"a": []}`}},
		"a cursor beyond the total": {"paging: {style: cursor, next: $.next, total: $.n}", []string{
			`{"n": 2, "next": "x", "a": [{"id": 1}, {"id": 2}]}`, `{}`}},
		"a flag beside the cursor": {"paging: {style: cursor, next: $.page_token}", []string{
			`{"page_token": "x", "has_more": true, "a": [{"id": 1}]}`, `{"page_token": "y", "has_more": false, "a": [{"id": 2}]}`, `{}`}},
		"a flag for the other direction": {"paging: {style: cursor, next: $.startCursor}", []string{
			`{"startCursor": "x", "hasNextPage": false, "a": [{"id": 1}]}`, `{"a": [{"id": 2}]}`}},
		"a named flag": {"paging: {style: cursor, next: $.next, more: $.m.go}", []string{
			`{"next": "x", "m": {"go": "Y"}, "a": [{"id": 1}]}`, `{"next": "y", "m": {"go": "N"}, "a": [{"id": 2}]}`, `{}`}},
		"a cursor of 0 that starts over": {byCursor, []string{
			`{"next": 5, "a": [{"id": 1}]}`, `{"next": 0, "a": [{"id": 2}]}`, `{"next": 5, "a": [{"id": 1, "views": 2}]}`}},
		"a cursor of 0 that is an id": {byCursor, []string{`{"next": 0, "a": [{"id": 1}]}`, `{"next": null, "a": [{"id": 2}]}`}},
		"a last page that says so": {"paging: offset", []string{
			`{"code": 0, "msg": "ok", "a": [{"id": 1}, {"id": 2}]}`, `{"code": 0, "msg": "no more data", "a": []}`}},
		"a last code that ok allows": {"paging: offset, ok: '$.code == 0 || $.msg == \"$ end\"'", []string{
			`{"code": 0, "a": [{"id": 1}, {"id": 2}]}`, `{"code": 7, "msg": "$ end", "a": []}`}},
	} {
		if got, err := run(t, serve(t, inTurn(c.pages...)).recipe(t, "{url: API, "+c.fields+withIDs+"}"), planner.Options{}); err != nil || got != "id\n1\n2\n" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestAFailureUnderStatus200FailsTheRun(t *testing.T) {
	t.Parallel()
	const good = `{"resultCode": 0, "success": true, "next": "x", "a": [{"id": 1}]}`
	type failing struct {
		fields string
		pages  []string
		want   string
	}
	empties := []string{good}
	for i := range 11 {
		empties = append(empties, fmt.Sprintf(`{"next": "c%d", "a": []}`, i))
	}
	cases := []failing{
		{"paging: offset", []string{`{"code": 401, "success": false, "a": []}`}, "$.success tells of a failure"},
		{"paging: offset", []string{`{"code": 401, "a": []}`}, "$.code tells of a failure"},
		{"paging: offset", []string{good, `{"head": {"retCode": "E17"}, "a": []}`}, "$.head.retCode tells"},
		{"paging: offset", []string{good, `{"message": "Too many requests", "a": []}`}, "$.message tells"},
		{"paging: offset", []string{good, `{"error": {"why": "x"}, "a": []}`}, "$.error tells"},
		{byCursor, []string{good, `{"errors": [{"message": "x"}], "a": [null, {"id": 2}]}`}, "$.errors tells"},
		{byCursor, []string{good, `{"has_more": true, "a": [{"id": 2}]}`}, "$.has_more says that more records follow"},
		{byCursor, empties, "10 pages in a row are empty"},
		{"paging: {style: cursor, next: $.next, total: $.n}", []string{`{"n": 1, "next": "x", "a": [{"id": 1}]}`, `{"error": "quota"}`}, "no list"},
		{"paging: offset, ok: $.resultCode == 0", []string{good, `{"resultCode": 9, "a": [{"id": 2}]}`}, "page 2: the answer does not meet ok"},
		{"paging: offset, ok: $.success", []string{good, `{"success": false, "a": []}`}, "does not meet ok"},
		{"ok: $.resultCode == 1", []string{good}, "does not meet ok"},
		{"ok: $.resultCode ==", []string{good}, "ok: "},
	}
	for _, name := range []string{"errorCode", "statusCode", "status_code", "resultCode", "Code"} {
		cases = append(cases, failing{"paging: offset", []string{good, `{"` + name + `": 429, "a": null}`}, "$." + name + " tells of a failure"})
	}
	for _, c := range cases {
		_, err := run(t, serve(t, inTurn(c.pages...)).recipe(t, "{url: API, "+c.fields+withIDs+"}"), planner.Options{})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s on %s: got %v, want %q", c.fields, c.pages, err, c.want)
		}
	}
}

func TestAnAnswerThatIsNotAllWarnsWithoutPaging(t *testing.T) {
	t.Parallel()
	for members, warns := range map[string]bool{
		`"has_more": true`: true, `"total": 6`: true, `"isLast": false`: true, `"data": null, "errors": ["x"]`: true,
		`"has_more": false, "page_token": "x"`: false, `"total": 1`: false,
	} {
		r := serve(t, inTurn(`{"a": [{"id": 1}], `+members+`}`)).recipe(t, "{url: API"+withIDs+"}")
		_, notes, err := replaytest.Run(t.Context(), r, planner.Options{})
		if err != nil || slices.ContainsFunc(notes, func(note diag.Note) bool { return note.Warning }) != warns {
			t.Errorf("%s: got %v, %v", members, notes, err)
		}
	}
}

func TestOnlyAnAnswerSettlesPageZero(t *testing.T) {
	t.Parallel()
	const all = "id\n0\n1\n2\n"
	for _, c := range []struct {
		first, status, times int // the first page's number, and how page 0 fails
		want                 string
	}{
		{0, 429, 2, all}, {0, 500, 1, all}, {0, 200, 1, all}, {1, 500, 99, all}, {1, 400, 99, all}, {1, 200, 99, all},
		{0, 429, 99, "looking for a page 0"}, {0, 403, 99, "looking for a page 0"}, {0, 200, 99, "tells of a failure"},
	} {
		var failures atomic.Int32
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			page, err := strconv.Atoi(r.FormValue("page"))
			if err != nil {
				page = c.first
			} else if page == 0 && int(failures.Add(1)) <= c.times {
				if c.status == http.StatusTooManyRequests {
					w.Header().Set("Retry-After", "0")
				}
				w.WriteHeader(c.status)
				say(w, `{"code": 17, "a": []}`)
				return
			}
			if page-c.first < 3 {
				say(w, `{"a": [{"id": %d}]}`, page-c.first)
			} else {
				say(w, `{"a": []}`)
			}
		})
		if got, err := run(t, s.recipe(t, "{url: API, paging: page}"), planner.Options{}); !strings.Contains(fmt.Sprint(got, err), c.want) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestALabelThatCannotBeTheEncodingIsPassedOver(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ charset, body, want string }{
		{"ISO-8859-1", `[{"a": "中文"}]`, "a\n中文\n"},
		{"ISO-8859-1", "[{\"a\": \"caf\xe9\"}]", "a\ncafé\n"},
		{"binary", `[{"a": "中文"}]`, "a\n中文\n"},
	} {
		s := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json;charset="+c.charset)
			say(w, "%s", c.body)
		})
		for _, source := range []string{"{url: API}", "{url: API, paging: link}"} {
			if got, err := run(t, s.recipe(t, source), planner.Options{}); err != nil || got != c.want {
				t.Errorf("%s as %s: got %q, %v", source, c.charset, got, err)
			}
		}
	}
}

func TestAWorkbookServedAsBinaryIsRead(t *testing.T) {
	t.Parallel()
	book := filepath.Join(t.TempDir(), "a.xlsx")
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/a.xlsx" {
			say(w, "id\n1\n")
			return
		}
		w.Header().Set("Content-Type", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet; charset=binary")
		http.ServeFile(w, r, book)
	})
	if _, err := run(t, s.recipe(t, "{url: API/a.csv}\noutput: {file: '"+book+"'}"), planner.Options{}); err != nil {
		t.Fatal(err)
	}
	if got, err := run(t, s.recipe(t, "{url: API/a.xlsx}"), planner.Options{}); err != nil || got != "id\n1\n" {
		t.Errorf("got %q, %v", got, err)
	}
}
