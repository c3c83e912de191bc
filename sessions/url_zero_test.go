package sessions_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"decant/sessions/planner"
	"decant/sessions/recipe"
)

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
