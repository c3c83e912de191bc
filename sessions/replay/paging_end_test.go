package replay_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"decant/sessions/planner"
)

// inPairs gives the ids from 0 up to some number, two to a page, with the total that n computes. Beyond them, it answers with a status and a body.
func inPairs(records int, n func(from int) int, status int, beyond string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		from, _ := strconv.Atoi(r.FormValue("offset"))
		if page, err := strconv.Atoi(r.FormValue("page")); err == nil {
			from = 2 * (page - 1)
		}
		if from >= records {
			w.WriteHeader(status)
			say(w, "%s", beyond)
			return
		}
		say(w, `{"n": %d, "pageCount": %[1]d, "a": [{"id": %d}, {"id": %d}]}`, n(from), from, from+1)
	}
}

func TestATotalThatCountsSomethingElseEndsNothing(t *testing.T) {
	t.Parallel()
	for name, n := range map[string]func(from int) int{
		"the page's records":    func(int) int { return 2 },
		"the pages":             func(int) int { return 4 },
		"the records up to now": func(from int) int { return from + 2 },
	} {
		for _, paging := range []string{"style: offset, total: $.n", "style: page, start: 1, total: $.n", "style: page, start: 1, total: $.pageCount"} {
			if strings.Contains(paging, "pageCount") && n(6) > 4 { // more pages than there are is an error
				continue
			}
			s := serve(t, inPairs(8, n, http.StatusOK, `{"a": []}`))
			if got, err := run(t, s.recipe(t, "{url: API, paging: {"+paging+"}}"), planner.Options{}); err != nil || got != "id\n0\n1\n2\n3\n4\n5\n6\n7\n" {
				t.Errorf("%s with %s: got %q, %v", name, paging, got, err)
			}
		}
	}
}

func TestAServiceMayRefuseThePageBeyondItsTotal(t *testing.T) {
	t.Parallel()
	const failure = `{"success": false, "a": null}`
	for _, c := range []struct {
		records, status int
		beyond, want    string
	}{
		{2, 404, "", "id\n0\n1\n"}, {2, 200, "{}", "id\n0\n1\n"}, {2, 200, `{"a": [{"id": 0}, {"id": 1}]}`, "id\n0\n1\n"},
		{4, 500, "", "2\n3\n"}, {4, 200, failure, "2\n3\n"}, {4, 200, "no such page", "2\n3\n"},
		// The total of a single page may count that page alone.
		{2, 200, failure, "tells of a failure"}, {2, 403, "", "403 Forbidden"},
		{4, 200, `{"success": false, "a": [{"id": 4}]}`, "tells of a failure"},
	} {
		s := serve(t, inPairs(c.records, func(int) int { return c.records }, c.status, c.beyond))
		got, err := run(t, s.recipe(t, "{url: API, paging: {style: offset, total: $.n}}"), planner.Options{})
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAnEmptyPageThatSaysMoreFollowIsNotTheEnd(t *testing.T) {
	t.Parallel()
	for more, want := range map[string]string{"": "says that more follow", ", more: $.has_more": "id\n1\n2\n<nil>", ", more: $.a": "id\n1\n<nil>"} {
		s := serve(t, inTurn(`{"has_more": true, "a": [{"id": 1}]}`, `{"has_more": true, "a": []}`, `{"has_more": false, "a": [{"id": 2}]}`))
		got, err := run(t, s.recipe(t, "{url: API, paging: {style: page, start: 1"+more+"}}"), planner.Options{})
		if !strings.Contains(fmt.Sprintf("%s%v", got, err), want) {
			t.Errorf("%q: got %q, %v", more, got, err)
		}
	}
}

func TestAFailureIsNotReadAsNoRowsWithoutPaging(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		fields, answer string
		fails          bool
	}{
		{withIDs, `{"code": 401, "msg": "token expired", "a": []}`, true},
		{withIDs, `{"success": false, "a": null}`, true},
		{withIDs, `{"errcode": 40001}`, true},
		{", rows: '$.a[*]'", `{"code": 401, "a": []}`, true},
		{", rows: '$[*]'", `{"error": {"code": 401}}`, true},
		{", rows: '$[*]'", `{"message": "Not Found"}`, true},
		{", fields: {id: '$[*].id'}", `{"code": 429, "left": 0}`, true},
		{", rows: '$.a[*]'", `{"code": 401, "a": {"why": "late"}}`, true},
		{", rows: '$[*]'", `{"a": {"status": "failed"}, "b": {"status": "sent"}}`, false},
		{", rows: '$.a[*]'", `{"msg": "ok", "a": {"status": "failed"}}`, false},
		{", rows: '$'", `{"status": "failed"}`, false},
		{"", `{"code": 429, "msg": "slow down", "data": null, "request_id": "a1"}`, true},
		{"", `{"errcode": 40001, "errmsg": "凭证无效"}`, true},
		{"", `{"error": "quota", "resets": 1700000000}`, true},
		{"", `{"error": {"code": 403, "errors": [{"reason": "quota"}]}}`, true},
		{"", `{"errors": [{"message": "no such field"}]}`, true},
		{"", `{"success": false, "user": "ada"}`, true},
		{"", `{"id": 7, "status": "failed", "message": "card expired"}`, false},
		{"", `{"code": 0, "msg": "ok", "error": null, "data": {"status": "failed"}}`, false},
		{"", `{"errors": 3, "error": 0.05, "requests": 60}`, false},
		{"", `{"total": 1, "errors": [{"id": 1}]}`, false},
		{"", `{"code": "E11", "名称": "糖"}`, false},
		{"", `[{"error": "quota"}]`, false},
		{", format: jsonl", `{"error": "quota"}`, false},
		{", ok: $.error", `{"error": "quota"}`, false},
		{withIDs, `{"code": 0, "msg": "ok", "a": []}`, false},
		{withIDs, `{"status": "failed", "a": [{"id": 1}]}`, false},
		{withIDs + ", ok: $.code == 404", `{"code": 404, "a": []}`, false},
		{", fields: {status: $.status}", `{"status": "failed", "a": []}`, false},
	} {
		_, err := run(t, serve(t, inTurn(c.answer)).recipe(t, "{url: API"+c.fields+"}"), planner.Options{})
		if (err != nil) != c.fails || c.fails && !strings.Contains(err.Error(), "tells of a failure") {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
