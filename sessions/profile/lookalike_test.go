package profile

import (
	"strings"
	"testing"
)

func TestLookAlikes(t *testing.T) {
	for values, want := range map[string]string{
		"new  york|New York|NEW-YORK|Oslo": "New York=NEW-YORK=new  york",
		"北京 |北京|北 京|南京":                    "北京=北 京=北京 ",
		"ＡＢＣ|abc|Zürich|Zurich":            "ＡＢＣ=abc Zürich=Zurich",
		"Acme Inc.|Acme, Inc":              "Acme Inc.=Acme, Inc",
		"Chicago|Chicgo":                   "Chicago?Chicgo",
		"1.5|15|-15|1 5|C|C#|C++|A|A-|A+":  "",
		"room101|room102|Iran|Iraq|か|が":    "",
	} {
		var spellings []Spelling
		for text := range strings.SplitSeq(values, "|") {
			spellings = append(spellings, Spelling{text, 1})
		}
		var got []string
		for _, cluster := range variantsOf(spellings) {
			var texts []string
			for _, spelling := range cluster.Spellings {
				texts = append(texts, spelling.Text)
			}
			got = append(got, strings.Join(texts, map[bool]string{false: "=", true: "?"}[cluster.Typo]))
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%s: got %q, want %q", values, got, want)
		}
	}
}
