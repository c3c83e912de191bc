package spec

import (
	"slices"
	"strings"
	"testing"

	"decant/engine/diag"
)

func parse(t *testing.T, text string) Document {
	t.Helper()
	document, err := Parse([]byte(text), "r.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func TestAnEditKeepsCommentsAndLeavesTheOldValue(t *testing.T) {
	const text = "# top\na: 007 # code\nlist:\n  - x # first\n  - y\nz: {k: 1.10}\n"
	document := parse(t, text)
	edited := document
	edited.Root = document.Root.With("a", Scalar("008")).With("list", Of([]string{"p", "q"})).
		WithInOrder("m", Scalar("<<"), []string{"a", "list", "m", "z"})
	for want, document := range map[string]Document{
		text: document,
		"# top\na: 008 # code\nlist:\n  - p # first\n  - q\nm: \"<<\"\nz: {k: 1.10}\n": edited,
	} {
		if got, err := document.Text(); err != nil || string(got) != want {
			t.Errorf("got %q, %v\nwant %q", got, err, want)
		}
	}
}

func TestAliasesAndMergesAreExpanded(t *testing.T) {
	root := parse(t, "base: &b {x: 1, y: 2}\nown: {y: 3, <<: *b}\n").Root
	if got := root.Get("own").OneLine(); got != "{y: 3, x: 1}" {
		t.Errorf("got %s", got)
	}
}

func TestALeftOutValueAnswersEveryQuestion(t *testing.T) {
	var none *Value
	if !none.IsEmpty() || none.Get("a").Get("b").Text() != "" || none.Items() != nil || none.Len() != 0 || none.Find("") != nil {
		t.Error("a nil Value holds something")
	}
	if got := none.With("a", Of(true)).OneLine(); got != "{a: true}" {
		t.Errorf("got %s", got)
	}
}

func TestATypedLineKeepsWhatIsQuoted(t *testing.T) {
	line := ParseLine(`{min: 4, code: "4"} # note`)
	if !line.Get("min").IsPlain() || line.Get("code").IsPlain() || line.OneLine() != `{min: 4, code: "4"}` {
		t.Errorf("got %s", line.OneLine())
	}
	if got := ParseLine("{open"); got.Text() != "{open" {
		t.Errorf("text that is no YAML became %s", got.OneLine())
	}
}

type (
	shared  struct{ Header string }
	left    struct{ Sheet string }
	right   struct{ Width int }
	options struct {
		a struct {
			shared
			left
		}
		b struct {
			shared
			right
		}
	}
	size   string
	record struct {
		File    File    `spec:"required"`
		Options options `spec:"union"`
		Size    size
		Strict  bool
	}
)

func (o *options) Members() []any { return []any{&o.a, &o.b} }

func (size) Choices() []string { return []string{"small", "large"} }

func TestAUnionSharesItsMembersFields(t *testing.T) {
	if got, want := Describe(&record{}).Names(), []string{"file", "header", "sheet", "width", "size", "strict"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	var r record
	params := Params{Folder: "jobs", Values: map[string]Param{"n": {Value: "2"}}}
	if err := Decode(ParseLine(`{file: in.csv, header: "${n}", sheet: 007, width: 9}`), &r, params); err != nil {
		t.Fatal(err)
	}
	if a, b := r.Options.a, r.Options.b; r.File != "jobs/in.csv" || a.Header != "2" || b.Header != "2" || a.Sheet != "007" || b.Width != 9 {
		t.Errorf("got %+v", r)
	}
}

func TestDecodingNamesTheFault(t *testing.T) {
	for fields, want := range map[string]string{
		`{file: a, shet: 1}`:     `no field "shet"; did you mean "sheet"?`,
		`{file: a, width: wide}`: `width is a whole number, not "wide"`,
		`{file: a, size: smal}`:  `no size "smal"; did you mean "small"?`,
		`{file: [a]}`:            "file takes one value",
		`{sheet: a}`:             "file is missing",
		`{file: "${x}"}`:         `no parameter "x"`,
	} {
		err := Decode(ParseLine(fields), &record{}, Params{})
		if diag.AsUsage(err) == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", fields, err, want)
		}
	}
}

func TestAsWrittenKeepsReferencesAndPassesOverFaults(t *testing.T) {
	got := AsWritten[record](ParseLine(`{file: "./${day}.csv", size: huge, strict: yes, other: 1}`))
	if got.File != "./${day}.csv" || got.Size != "" || !got.Strict {
		t.Errorf("got %+v", got)
	}
}
