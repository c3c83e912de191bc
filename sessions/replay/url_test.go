package replay_test

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay/replaytest"
	httpsource "decant/sources/http"
)

// service is a loopback server that notes what it is asked.
type service struct {
	*httptest.Server
	mu    sync.Mutex
	asked []string
}

func serve(t *testing.T, handle http.HandlerFunc) *service {
	t.Helper()
	s := &service{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.asked = append(s.asked, r.RequestURI)
		s.mu.Unlock()
		handle(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *service) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asked)
}

// recipe returns the recipe with the given text after "source:". API in it stands for the service's URL.
func (s *service) recipe(t *testing.T, text string) *recipe.Recipe {
	t.Helper()
	r, err := recipe.Parse([]byte("version: 1\nsource: "+strings.ReplaceAll(text, "API", s.URL)), filepath.Join(t.TempDir(), "r.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func say(w io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

// sevenRecords gives the ids 0 to 6, never more than three at a time, in every style of paging.
func sevenRecords(w http.ResponseWriter, r *http.Request) {
	var posted struct{ Paging struct{ Skip int } }
	_, _ = r.ParseForm(), json.NewDecoder(r.Body).Decode(&posted) // a request has one of them at most
	from, _ := strconv.Atoi(r.FormValue("start"))
	if page, err := strconv.Atoi(r.FormValue("page")); err == nil {
		from = 3 * (page - 1)
	}
	from += posted.Paging.Skip
	var items []string
	for id := from; id < min(from+3, 7); id++ {
		items = append(items, fmt.Sprintf(`{"id": %d}`, id))
	}
	cursor, link := "null", "null"
	if from+3 < 7 {
		cursor, link = strconv.Itoa(from+3), fmt.Sprintf(`"?start=%d"`, from+3)
		w.Header().Set("Link", fmt.Sprintf(`</?a=1,2>; rel="first", </?start=%d>; title="a, b"; rel="next"`, from+3))
	}
	say(w, "{\"items\": [\n%s\n], \"total\": 7, \"total_pages\": 3, \"cursor\": %s, \"link\": %s}", strings.Join(items, ","), cursor, link)
}

const sevenIDs = "id\n0\n1\n2\n3\n4\n5\n6\n"

func TestPagingReadsEachPageOnce(t *testing.T) {
	for fields, requests := range map[string]int{
		"paging: {style: offset, param: start, size_param: n, size: 100}":       4,
		"paging: {style: offset, param: start, total: $.total}":                 4,
		"paging: {style: offset, param: start, max_pages: 3}":                   4,
		"paging: {style: offset, param: paging.skip}, body: {q: x}":             4,
		"paging: {style: offset, param: start}, body: 'q=x'":                    4,
		"paging: {style: offset, param: start, in: query}, body: {q: x}":        4,
		"paging: {style: cursor, param: paging.skip, next: $.cursor}, body: {}": 3,
		"paging: page": 6, // two of them look for a page 0
		"paging: {style: page, total: $.total_pages}":           6,
		"paging: {style: page, start: 1, next: $.cursor}":       3,
		"paging: {style: cursor, param: start, next: $.cursor}": 3,
		"paging: link":                        3,
		"paging: {style: link, next: $.link}": 3,
	} {
		t.Run(fields, func(t *testing.T) {
			s := serve(t, sevenRecords)
			got, err := run(t, s.recipe(t, "{url: API, "+fields+"}\nsteps: [filter: {where: id >= 0}]"), planner.Options{})
			if err != nil || got != sevenIDs || len(s.requests()) != requests {
				t.Errorf("got %q, %v after %q; want all ids after %d requests", got, err, s.requests(), requests)
			}
		})
	}
}

func TestOffsetCountsRecordsBeforeAnyFilter(t *testing.T) {
	r := serve(t, sevenRecords).recipe(t, `{url: API, paging: {style: offset, param: start}, fields: {id: "$.items[?@.id > 4].id"}}`)
	if got, err := run(t, r, planner.Options{}); err != nil || got != "id\n5\n6\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

// inTurn answers with each body in turn, and then with the last.
func inTurn(bodies ...string) http.HandlerFunc {
	var asked atomic.Int32
	return func(w http.ResponseWriter, _ *http.Request) {
		say(w, "%s", bodies[min(int(asked.Add(1)), len(bodies))-1])
	}
}

func TestNoContentEndsPagingUnlessRecordsAreDue(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("offset") != "0" {
			w.WriteHeader(http.StatusNoContent)
			return
		}
		say(w, `{"total": 5, "items": [{"id": 1}]}`)
	})
	if got, err := run(t, s.recipe(t, "{url: API, paging: offset}"), planner.Options{}); err != nil || got != "id\n1\n" {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := run(t, s.recipe(t, "{url: API, paging: {style: offset, total: $.total}}"), planner.Options{})
	if err == nil || !strings.Contains(err.Error(), "204 No Content") {
		t.Errorf("short of the total, got %v", err)
	}
}

func TestDoubtfulPagesAreErrors(t *testing.T) {
	const first = `{"code": 0, "total": 5, "items": [{"id": 1}], "next_page": "b"}`
	for _, c := range []struct{ paging, second, want string }{
		{"offset", `{"now": 2, "items": [{"id": 1}]}`, "page 2: it repeats the records of page 1; the service seems to ignore offset"},
		{"offset", `{"error": "quota"}`, `page 2: there is no list of records at $.items: {"error":"quota"}`},
		{"offset", `{"code": 500, "items": null}`, "$.code tells of a failure"},
		{"offset", `{"errors": ["x"], "items": []}`, "$.errors tells of a failure"},
		{"offset", `<html>sign in</html>`, "a page is one JSON document"},
		{"offset", `{"items": [{"id": 2}`, "a page is one JSON document"},
		{"offset", ``, "it is empty"},
		{"{style: offset, total: $.total}", `{"items": []}`, "the pages end after 1 record, and the service states 5"},
		{"{style: offset, total: $.count}", ``, "there is no count at $.count"},
		{"{style: offset, max_pages: 1}", `{"items": [{"id": 2}]}`, "more pages than max_pages"},
		{"{style: cursor, next: $.next}", ``, "there is nothing at $.next, but $.next_page leads on"},
	} {
		r := serve(t, inTurn(first, c.second)).recipe(t, "{url: API, paging: "+c.paging+"}")
		if _, err := run(t, r, planner.Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, then %s: got %v, want %q", c.paging, c.second, err, c.want)
		}
	}
}

func TestEmptyPages(t *testing.T) {
	for _, c := range []struct {
		fields string
		pages  []string
		want   string
	}{
		{"paging: {style: cursor, next: $.c}", []string{`{"a": [{"id": 1}], "c": 1}`, `{"a": [], "c": 2}`, `{"a": [{"id": 2}], "c": 3}`, `{"a": [], "c": 3}`}, "id\n1\n2\n"},
		{"paging: {style: page, more: $.a}", []string{`{"a": [{"id": 1}]}`, `{"a": null}`}, "id\n1\n"},
		{"paging: page", []string{`[{"id": 1}]`, `[]`}, "id\n1\n"},
		{"paging: page, fields: {id: '$.a[*].id'}", []string{`{"a": []}`}, "id\n"},
	} {
		if got, err := run(t, serve(t, inTurn(c.pages...)).recipe(t, "{url: API, "+c.fields+"}"), planner.Options{}); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v", c.pages, got, err)
		}
	}
}

func TestFirstPreviewAsksForOnePage(t *testing.T) {
	s := serve(t, sevenRecords)
	session := sessions.New(t.Context(), planner.Options{})
	defer session.Close()
	for _, c := range []struct {
		steps           string
		headOnly, exact bool
		requests        int
	}{{"", true, false, 1}, {"", false, true, 3}, {"\nsteps: [sort: {by: id}]", false, true, 3}} {
		var last sessions.Outcome
		r := s.recipe(t, "{url: API, paging: link}"+c.steps).MovedTo("r.yaml")
		session.Preview(t.Context(), sessions.PreviewRequest{Recipe: r, HeadOnly: c.headOnly}, func(o sessions.Outcome) { last = o })
		if last.Err != nil || last.Result.Exact != c.exact || len(s.requests()) != c.requests {
			t.Errorf("%+v: got %+v after %q", c, last, s.requests())
		}
	}
}

func TestRetries(t *testing.T) {
	var asked atomic.Int32
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch asked.Add(1) {
		case 1: // the connection drops inside a body that is longer than the true one
			w.Header().Set("Content-Length", "100")
			say(w, "id\n7\n8\n9\n")
		case 2:
			<-r.Context().Done()
		case 3, 4:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader([]int{http.StatusTooManyRequests, http.StatusServiceUnavailable}[asked.Load()-3])
		default:
			say(w, "id\n1\n")
		}
	})
	if got, err := run(t, s.recipe(t, "{url: API, timeout: 1s}"), planner.Options{}); err != nil || got != "id\n1\n" {
		t.Errorf("got %q, %v", got, err)
	}
	for wait, want := range map[string]string{"0": "gave up after attempt 7", "3600": "a wait of 1h0m0s"} {
		s := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", wait)
			w.WriteHeader(http.StatusServiceUnavailable)
		})
		if _, err := run(t, s.recipe(t, "{url: API}"), planner.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSizeLimitHoldsAfterUnpacking(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		say(packed, "%s", strings.Repeat("a\n", 100_000))
		_ = packed.Close()
	})
	if _, err := run(t, s.recipe(t, "{url: API, max_size: 100kB}"), planner.Options{}); err == nil || !strings.Contains(err.Error(), "limit of 100 kB") {
		t.Errorf("got %v", err)
	}
}

func TestAnswerIsReadLikeAFile(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/a.csv.gz":
			packed := gzip.NewWriter(w)
			say(packed, "名\n%s", strings.Repeat("1\n", 10_000))
			_ = packed.Close()
		case "/gbk":
			w.Header().Set("Content-Type", "application/json; charset=GBK")
			say(w, "[{\"\xc3\xfb\": 1}]")
		default:
			say(w, "<!DOCTYPE html>")
		}
	})
	for fields, want := range map[string]string{
		"API/a.csv.gz": "名\n1\n1\n", "API/gbk": "名\n1\n", "API/gbk, paging: link": "名\n1\n",
		"API/a.csv.gz, max_size: 10kB": "limit of 10 kB", "API/login": "a web page",
	} {
		if got, err := run(t, s.recipe(t, "{url: "+fields+"}"), planner.Options{}); !strings.Contains(fmt.Sprint(got, err), want) {
			t.Errorf("%s: got %.40q, %v", fields, got, err)
		}
	}
}

func TestCredentialsStayAtTheirOrigin(t *testing.T) {
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if seen := fmt.Sprint(r.Header, r.URL); strings.Contains(seen, "s3cret") || r.Header.Get("Authorization") != "" {
			t.Errorf("another origin got %s", seen)
		}
		say(w, `[{"id": 2}]`)
	})
	own := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "s3cret" || r.Header.Get("X-Shop") != "s3cret" {
			w.WriteHeader(http.StatusUnauthorized)
		} else if r.URL.Path == "/away" {
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		} else if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/", http.StatusFound)
		} else {
			w.Header().Set("Link", "<"+other.URL+">; rel=next")
			say(w, `[{"id": 1}]`)
		}
	})
	source := "{headers: {X-Shop: s3cret}, url: '" + strings.Replace(own.URL, "//", "//me:s3cret@", 1)
	for rest, want := range map[string]string{"/away?key=s3cret'}": "id\n2\n", "/moved?key=s3cret', paging: link}": "id\n1\n2\n"} {
		if got, err := run(t, own.recipe(t, source+rest), planner.Options{}); err != nil || got != want {
			t.Errorf("%s: got %q, %v", rest, got, err)
		}
	}
	if _, err := run(t, own.recipe(t, source+"/away', body: {token: s3cret}}"), planner.Options{}); err == nil || !strings.Contains(err.Error(), "body goes only to") {
		t.Errorf("got %v", err)
	}
}

func TestMessagesShowNoToken(t *testing.T) {
	t.Setenv("IN_PATH", "s3cret/1")
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		body, _ := io.ReadAll(r.Body)
		say(w, "refused %s %s %s %s", r.RequestURI, r.URL.Path, r.Header.Get("Authorization"), body)
	})
	r := s.recipe(t, `{url: "API/${env:IN_PATH}?api_key=s3cret+2", headers: {Authorization: Bearer s3cret3}, body: {password: s3cret4}}`)
	if _, err := run(t, r, planner.Options{}); err == nil || !strings.Contains(err.Error(), "403 Forbidden: refused") || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("got %v", err)
	}
}

func TestParametersAreValues(t *testing.T) {
	const value = "a&b=\"c\"/ 中\\"
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var body struct {
			Alone, Inside string
			N             int
		}
		err := json.NewDecoder(r.Body).Decode(&body)
		say(w, "ok\n%t\n", err == nil && body.Alone == value && body.Inside == "<"+value && body.N == 7 &&
			r.URL.Path == "/"+value && r.FormValue("q") == value && r.FormValue("typed") == "北京 市")
	})
	const start = "\n  url: ${base}/${v}?q=${v}&typed=北京 市\n  body: "
	options := planner.Options{Set: map[string]string{"v": value}}
	for _, body := range []string{`'{"alone": ${v}, "inside": "<${v}", "n": ${n}}'`, "\n    alone: ${v}\n    inside: <${v}\n    n: ${n}"} {
		if got, err := run(t, s.recipe(t, start+body+"\nparams: {base: API, v: x, n: 7}"), options); err != nil || got != "ok\ntrue\n" {
			t.Errorf("%s: got %q, %v", body, got, err)
		}
	}
	options.Set["v"] = "a\r\nX-Other: b"
	if _, err := run(t, s.recipe(t, "{url: API, headers: {X-Name: '${v}'}}\nparams: {v: x}"), options); err == nil || !strings.Contains(err.Error(), "line break") {
		t.Errorf("got %v", err)
	}
}

func TestSavingTurnsTokensIntoReferences(t *testing.T) {
	r, err := recipe.Parse([]byte(`version: 1
source:
  url: https://me:s3cret1@api.example.com/v1?keyword=tea&access_token=s3cret2&sort_key=id
  headers: {Authorization: Bearer s3cret3, X-Shop: s3cret4s3cret4s3cret4, Accept: text/csv, X-Key: "${env:MINE}"}
  body: {login: {password: s3cret5}, n: 1}
`), "r.yaml")
	if err != nil {
		t.Fatal(err)
	}
	text, err := r.Text()
	for _, want := range []string{
		"https://me:${env:API_EXAMPLE_COM_PASSWORD}@api.example.com/v1?keyword=tea&access_token=${env:API_EXAMPLE_COM_ACCESS_TOKEN}&sort_key=id",
		"Bearer ${env:API_EXAMPLE_COM_AUTHORIZATION}", "Accept: text/csv", "${env:MINE}", "${env:API_EXAMPLE_COM_PASSWORD_2}",
	} {
		if err != nil || !strings.Contains(string(text), want) || strings.Contains(string(text), "s3cret") {
			t.Errorf("want %s and no token in %s, %v", want, text, err)
		}
	}
	if len(r.Tokens()) != 5 || len(r.Scrubbed().Tokens()) != 0 {
		t.Errorf("got %v, and %v once scrubbed", r.Tokens(), r.Scrubbed().Tokens())
	}
}

func TestProposedPaging(t *testing.T) {
	for _, c := range []struct{ query, page, want string }{
		{"", `{"results": [{}], "count": 9, "next": "/p2"}`, "{style: link, next: $.next, total: $.count}"},
		{"", `{"items": [{}], "nextPageToken": "x"}`, "{style: cursor, param: pageToken, next: $.nextPageToken}"},
		{"?start=0", `{"items": [{}], "count": 1}`, "{style: offset, param: start}"},
		{"", `{"data": {"list": [{}], "pageNo": 0, "pageSize": 1, "total": 9}}`, "{style: page, param: pageNo, size_param: pageSize, size: 1, total: $.data.total, start: 0}"},
		{"", `{"items": [{}], "total": 1}`, "null"},
	} {
		got, err := httpsource.ProposePaging(t.Context(), spec.Mapping("url", serve(t, inTurn(c.page)).URL+c.query), spec.Params{})
		if text := cmp.Or(got, spec.Scalar("null")).OneLine(); err != nil || text != c.want {
			t.Errorf("%s: got %s, %v", c.page, text, err)
		}
	}
}

func TestAnswerThatLeadsOnWarnsWithoutPaging(t *testing.T) {
	_, notes, err := replaytest.Run(t.Context(), serve(t, sevenRecords).recipe(t, "{url: API}"), planner.Options{})
	if err != nil || !slices.ContainsFunc(notes, func(note diag.Note) bool { return note.Warning }) {
		t.Errorf("one page of several gave no warning: %v, %v", notes, err)
	}
}

func TestPagesStartWhereTheServiceDoes(t *testing.T) {
	t.Parallel()
	// Each turns a page's number, -1 for none, into the index of its one record.
	for habit, index := range map[string]func(page int) int{
		"counts from 0":             func(page int) int { return max(page, 0) },
		"takes 0 for 1":             func(page int) int { return max(page-1, 0) },
		"has nothing at 0":          func(page int) int { return page - 1 },
		"takes 0 for the last page": func(page int) int { return max(page-1, 0) + map[int]int{0: 2}[page] },
	} {
		service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			page, err := strconv.Atoi(r.URL.Query().Get("page"))
			if err != nil {
				page = -1
			}
			record := ""
			if i := index(page); i >= 0 && i < 3 {
				record = fmt.Sprintf(`{"id":%d}`, i)
			}
			_, _ = fmt.Fprintf(w, `{"items":[%s]}`, record)
		}))
		defer service.Close()
		r, err := recipe.Parse([]byte("version: 1\nsource: {url: '"+service.URL+"', paging: page}"), "r.yaml")
		if err != nil {
			t.Fatal(err)
		}
		if got, err := run(t, r, planner.Options{}); err != nil || got != "id\n0\n1\n2\n" {
			t.Errorf("a service that %s gave %q, %v", habit, got, err)
		}
	}
}
