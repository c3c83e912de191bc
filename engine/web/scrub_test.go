package web

import (
	"slices"
	"strings"
	"testing"

	"decant/engine/spec"
)

func parseFields(t *testing.T, text string) *spec.Value {
	t.Helper()
	document, err := spec.Parse([]byte(text), "")
	if err != nil {
		t.Fatal(err)
	}
	return document.Root
}

func TestScrubReplacesTokensWithReferences(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, fields, want string
		values             []string
	}{
		{"password", `url: "https://ann:p%40ss@a.test/x"`, `url: "https://ann:${env:A_TEST_PASSWORD}@a.test/x"`, []string{"p@ss"}},
		{"user alone", `origin: "https://k3y@a.test"`, `origin: "https://${env:A_TEST_USER}@a.test"`, []string{"k3y"}},
		{
			"query", `url: "https://a.test/?api_key=a+b&n=1#top"`,
			`url: "https://a.test/?api_key=${env:A_TEST_API_KEY}&n=1#top"`, []string{"a b"},
		},
		{
			"random value", `url: "https://a.test/?c=a1b2c3d4e5f6g7h8i9j0"`,
			`url: "https://a.test/?c=${env:A_TEST_C}"`, []string{"a1b2c3d4e5f6g7h8i9j0"},
		},
		{"host of digits", `url: "https://1.test/?sig=s"`, `url: "https://1.test/?sig=${env:API_1_TEST_SIG}"`, []string{"s"}},
		{
			"header", `headers: {X-Who: Bearer abc, Accept: text/csv}`,
			`headers: {X-Who: "Bearer ${env:API_X_WHO}", Accept: text/csv}`, []string{"abc"},
		},
		{"form", `body: "user=ann&pwd=a%26b"`, `body: "user=ann&pwd=${env:API_PWD}"`, []string{"a&b"}},
		{"JSON text", `body: '{"q": "x", "secret": "a\"b"}'`, `body: '{"q": "x", "secret": "${env:API_SECRET}"}'`, []string{`a"b`}},
		{
			"one name with two values", `body: [{token: 12}, {token: 34}]`,
			`body: [{token: "${env:API_TOKEN}"}, {token: "${env:API_TOKEN_2}"}]`, []string{"12", "34"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, tokens := Scrub(parseFields(t, c.fields))
			if want := parseFields(t, c.want); got.Fingerprint() != want.Fingerprint() {
				t.Errorf("got %s, want %s", got.Fingerprint(), want.Fingerprint())
			}
			var values []string
			for _, token := range tokens {
				values = append(values, token.value)
			}
			if !slices.Equal(values, c.values) {
				t.Errorf("found the tokens %q, want %q", values, c.values)
			}
		})
	}
}

func TestScrubLeavesWhatIsNoToken(t *testing.T) {
	t.Parallel()
	fields := parseFields(t, `
url: https://a.test/?sort_key=id&next_token=abc&key=${key}&token=&id=12345678901234567890123
headers: {Authorization: "Bearer ${env:TOKEN}", Api-Version: a1b2c3d4e5f6g7h8i9j0}
body: {word: internationalisationally}`)
	got, tokens := Scrub(fields)
	if tokens != nil || got.Fingerprint() != fields.Fingerprint() {
		t.Errorf("found %v, and left %s", tokens, got.Fingerprint())
	}
}

func TestScrubbingTwiceChangesNothingMore(t *testing.T) {
	for _, address := range []string{"https://key@api.test/x", "https://me:secret@api.test/x", "https://${env:WHO}:secret@api.test/x"} {
		once, _ := Scrub(spec.Mapping("url", address))
		twice, tokens := Scrub(once)
		if text := once.Get("url").Text(); twice.Get("url").Text() != text || tokens != nil || strings.Contains(text, "secret") {
			t.Errorf("%s became %s and then %s", address, text, twice.Get("url").Text())
		}
	}
}
