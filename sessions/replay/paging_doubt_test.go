package replay_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"decant/sessions/planner"
)

// byOffset answers each offset with the page that is listed for it, as its total and its ids. Any other gets an empty page.
func byOffset(pages map[int]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		offset, _ := strconv.Atoi(r.FormValue("offset"))
		total, ids, _ := strings.Cut(pages[offset], ":")
		var records []string
		for id := range strings.FieldsSeq(ids) {
			records = append(records, `{"id": `+id+`}`)
		}
		say(w, `{"n": %s, "a": [%s]}`, cmp.Or(total, "null"), strings.Join(records, ","))
	}
}

func TestPagesThatShiftAreRefused(t *testing.T) {
	t.Parallel()
	const total, sized = "paging: {style: offset, total: $.n}", "paging: {style: offset, size_param: n, size: 2"
	hidden, pinned := map[int]string{0: "4: 2", 1: "4: 2 3", 2: "4: 3 4", 3: "4: 4"}, map[int]string{0: ": 9 1 2", 2: ": 3 4", 3: ": 4"}
	for name, c := range map[string]struct {
		fields string
		pages  map[int]string
		want   string
	}{
		"one is deleted":             {total, map[int]string{0: "5: 1 2", 2: "4: 4 5"}, "went from 5 to 4"},
		"one is deleted, one added":  {total, map[int]string{0: "6: 1 2", 2: "5: 4 5", 4: "6: 6 7"}, "went from 6 to 5"},
		"the total drops to 0":       {total, map[int]string{0: "4: 1 2", 2: "0:"}, "the service states 4"},
		"one is put first":           {total, map[int]string{0: "3: 1 2", 2: "4: 2 3"}, "same record, and the total at $.n went from 3 to 4"},
		"one is put last":            {total, map[int]string{0: "3: 1 2", 2: "4: 3 4"}, "id 1 2 3 4 <nil>"},
		"more than the total":        {total, map[int]string{0: "3: 1 2", 2: "3: 2 3"}, "more than the 3 records"},
		"the total counts the rest":  {total, map[int]string{0: "3: 1 2", 2: "1: 3"}, "id 1 2 3 <nil>"},
		"equal records":              {total, map[int]string{0: "4: 1 2", 2: "4: 2 3"}, "id 1 2 2 3 <nil>"},
		"equal records, a short end": {sized + "}", map[int]string{0: ": 1 2", 2: ": 2"}, "id 1 2 2 <nil>"},
		"a hidden record":            {sized + "}", hidden, "page 1 has 1 record where 2 were asked for"},
		"a size in the body":         {"paging: {style: offset, in: query}, body: {limit: 2}", hidden, "give paging step: 2"},
		"hidden, with a step":        {sized + ", step: 2, total: $.n}", hidden, "id 2 3 4 <nil>"},
		"a hidden page":              {sized + ", step: 2, total: $.n}", map[int]string{0: "5: 1 2", 4: "5: 5"}, "id 1 2 5 <nil>"},
		"a pinned record":            {sized + "}", pinned, "page 1 has 3 records where 2 were asked for"},
		"pinned, with a step":        {sized + ", step: 2}", pinned, "id 9 1 2 3 4 <nil>"},
		"a smaller size of its own":  {sized + "}", map[int]string{0: ": 1", 1: ": 2"}, "id 1 2 <nil>"},
		"a larger size of its own":   {sized + "}", map[int]string{0: ": 1 2 3", 2: ": 3 4", 3: ": 4"}, "id 1 2 3 4 <nil>"},
	} {
		got, err := run(t, serve(t, byOffset(c.pages)).recipe(t, "{url: API, "+c.fields+"}"), planner.Options{})
		if got := strings.ReplaceAll(got, "\n", " ") + fmt.Sprint(err); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestNullEndsPagesOnlyWhereNoRecordsAreDue(t *testing.T) {
	t.Parallel()
	const full, null = `{"n": 2, "next": "x", "a": [{"id": 1}, {"id": 2}]}`, `{"a": null}`
	for _, c := range []struct {
		fields string
		pages  []string
		fails  bool
	}{
		{"paging: offset", []string{full, null}, true},
		{"paging: offset", []string{null}, true},
		{byCursor, []string{full, null}, true},
		{"paging: {style: page, start: 1, more: $.go}", []string{`{"go": true, "a": null}`, `{"go": false, "a": []}`}, true},
		{"paging: offset", []string{full, `{"a": [{"id": 3}]}`, null}, false},
		{"paging: {style: offset, total: $.n}", []string{full, null}, false},
		{"paging: {style: offset, more: $.a}", []string{full, null}, false},
		{"paging: offset, ok: $.code == 0", []string{`{"code": 0, "a": null}`}, false},
	} {
		_, err := run(t, serve(t, inTurn(c.pages...)).recipe(t, "{url: API, "+c.fields+withIDs+"}"), planner.Options{})
		if (err != nil) != c.fails || c.fails && !strings.Contains(err.Error(), "$.a is null") {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestAPartialAnswerIsNotTheWhole(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		fields, span string
		fails        bool
	}{
		{"", "bytes 0-10/99", true}, {"", "", true}, {", paging: offset", "", true}, {", paging: link", "items 0-0/2", true},
		{"", "bytes 0-10/11", false}, {", headers: {Range: bytes=0-10}", "bytes 0-10/99", false}, {", paging: offset", "0-0/2", false},
	} {
		pages := inTurn(`[{"id": 1}]`, `[{"id": 2}]`, `[]`)
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Range", c.span)
			w.WriteHeader(http.StatusPartialContent)
			pages(w, r)
		})
		_, err := run(t, s.recipe(t, "{url: API"+c.fields+"}"), planner.Options{})
		if (err != nil) != c.fails || c.fails && !strings.Contains(err.Error(), "206 Partial Content") {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestRemarksAreNotTakenForTheRecordsOfAnEmptyAnswer(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]string{
		`{"items": [], "warnings": [{"id": 1}]}`:   "$.items[*], $.warnings[*]",
		`{"items": null, "warnings": [{"id": 1}]}`: "$.items[*], $.warnings[*]",
		`{"orders": [], "warnings": [{"id": 1}]}`:  "$.orders[*], $.warnings[*]",
		`{"data": [], "shops": [{"id": 1}]}`:       "$.data[*], $.shops[*]",
		`{"items": [{"id": 1}], "warnings": []}`:   "id\n1\n<nil>",
		`{"orders": [{"id": 1}], "tags": []}`:      "id\n1\n<nil>",
	} {
		for _, source := range []string{"{url: API}", "{url: API, paging: link}"} {
			got, err := run(t, serve(t, inTurn(answer)).recipe(t, source), planner.Options{})
			if !strings.Contains(got+fmt.Sprint(err), want) {
				t.Errorf("%s from %s: got %q, %v", answer, source, got, err)
			}
		}
	}
}
