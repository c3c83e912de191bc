package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
)

// manualAPI starts the service that the manual's examples ask, and returns the variables by which they reach it.
func manualAPI(t *testing.T) []string {
	const secret, token = "open-sesame", "t-0123456789"
	orders := []string{
		`{"id": 1, "day": "2025-03-01", "customer": {"name": "Ada"}, "total": 12.50}`,
		`{"id": 2, "day": "2025-03-02", "customer": {"name": "小林"}, "total": 80}`,
		`{"id": 3, "day": "2025-03-02", "customer": {"name": "Noor"}, "total": 7.25}`,
	}
	listOrders := func(w http.ResponseWriter, r *http.Request) {
		var found []string
		for _, order := range orders {
			if strings.Contains(order, `"day": "`+r.FormValue("day")) {
				found = append(found, order)
			}
		}
		offset, _ := strconv.Atoi(r.FormValue("offset")) // none is 0
		page := found[min(offset, len(found)):min(offset+2, len(found))]
		respond(w, `{"total": %d, "items": [%s]}`, len(found), strings.Join(page, ", "))
	}

	routes := http.NewServeMux()
	routes.HandleFunc("GET /orders", listOrders)
	routes.HandleFunc("GET /orders/{id}", func(w http.ResponseWriter, r *http.Request) {
		respond(w, `{"carrier": "post", "parcel": "P-00%s"}`, r.PathValue("id"))
	})
	routes.HandleFunc("GET /stock", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, `{"state": "busy", "items": []}`)
	})
	routes.HandleFunc("POST /oauth/token", func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("client_secret") != secret {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		respond(w, `{"access_token": %q}`, token)
	})
	routes.HandleFunc("GET /my/orders", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		listOrders(w, r)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return []string{"API=" + server.URL, "SECRET=" + secret, "TOKEN=" + token}
}

func respond(w http.ResponseWriter, format string, args ...any) {
	_, _ = fmt.Fprintf(w, format, args...) // the example that asked then fails
}
