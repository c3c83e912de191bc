package xml

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"decant/engine"
	"decant/engine/rel"
	"decant/sources/content"
	"decant/sources/formats/json"
)

// read returns each row as its place and cells.
func read(t *testing.T, text string, fields ...string) (rows []string, err error) {
	t.Helper()
	origins := &engine.Origins{}
	x := json.Extraction{Origin: origins.Named("in"), Paths: rel.Paths{Fields: fields}, Text: textOf}
	stream, err := x.Rows(t.Context(), content.Held(strings.NewReader(text)), engine.Pass{Log: engine.NewLog(origins)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	err = engine.Each(t.Context(), stream, func(b *engine.Batch) error {
		for row := range b.Rows {
			rows = append(rows, origins.Place(b.Position(row)).String()+" "+engine.RowText(b.Columns, row))
		}
		return nil
	})
	return rows, err
}

func TestLargeElementsKeepTheirRepeatsAndLines(t *testing.T) {
	const pairs = 12_000
	padding := strings.Repeat("x", 60)
	var text strings.Builder
	var want []string
	text.WriteString("<r><title>t</title>")
	for part := range 2 {
		fmt.Fprintf(&text, `<part n="%d">`, part)
		for i := range pairs {
			fmt.Fprintf(&text, "<a>%s</a><b><i>%d</i><p>%s</p></b>\n", padding, i, padding)
			want = append(want, fmt.Sprintf("in:%d t,%d,%d", len(want)+1, part, i))
		}
		text.WriteString("</part>")
	}
	text.WriteString("</r>")
	got, err := read(t, text.String(), "$.r.title", "$.r.part[*]['@n']", "$.r.part[*].b[*].i")
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %d rows from %v on, and %v", len(got), got[:min(len(got), 3)], err)
	}
	got, err = read(t, text.String(), "$.r.part[*].a[*]")
	if err != nil || len(got) != len(want) {
		t.Errorf("got %d of the other element, and %v", len(got), err)
	}
	_, err = read(t, text.String(), "$.r.part.b[*].i")
	if want := fmt.Sprintf(`in:%d: the element "part" repeats`, pairs+1); !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestBadXMLIsRefusedAtItsLine(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat("<a>", maxDepth+1): "in:1: the XML nests past the depth limit",
		"<a>\n<b>":                        "in:2: the XML is cut off: <b> of line 2",
		"<a>\nx & y</a>":                  "in:2: an & starts no entity",
		"<a/>\nrest":                      "in:2: there is text outside",
		"<a>\xe9</a>":                     "--encoding",
	} {
		if _, err := read(t, text, "$.a"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func TestTheDeclarationNamesTheEncoding(t *testing.T) {
	for text, want := range map[string]string{
		`<?xml version="1.0" encoding='GBK'?><a/>`:    "GBK",
		`<?xml version="1.0" encoding="UTF-16"?><a/>`: "",
		`<?xml version="1.0"?><a encoding="GBK"/>`:    "",
	} {
		if got := declared([]byte(text)); got != want {
			t.Errorf("%s gave %q", text, got)
		}
	}
}
