package http

import (
	"slices"
	"strings"
	"testing"

	"decant/engine/spec"
	"decant/sources"
)

func TestTheFieldsOfAURLFollowItsFormat(t *testing.T) {
	ofSomeFormats := []string{"encoding", "delimiter", "rows", "sheet", "member"}
	for written, want := range map[string]string{
		`{url: "https://example.com/a.csv?key=1.json"}`:     "encoding delimiter",
		`{url: "https://example.com/a.xlsx"}`:               "sheet",
		`{url: "https://example.com/items", format: jsonl}`: "encoding rows member",
		`{url: "https://example.com/items", paging: link}`:  "encoding rows",
		`{url: "https://example.com/items"}`:                "encoding delimiter rows sheet member",
		`{url: "${base}/${name}"}`:                          "encoding delimiter rows sheet member",
	} {
		document, err := spec.Parse([]byte(written), "")
		if err != nil {
			t.Fatal(err)
		}
		kind, err := sources.Sources.Of(document.Root)
		if err != nil {
			t.Fatal(err)
		}
		names := slices.DeleteFunc(kind.FieldsFor(document.Root).Names(), func(name string) bool {
			return !slices.Contains(ofSomeFormats, name)
		})
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s has %q; want %q", written, got, want)
		}
	}
}
