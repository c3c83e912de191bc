package file

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"decant/engine"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/tail"
)

// bullets is a whole format that the rest of decant knows nothing of. It has one column, and a bullet starts each line.
var bullets = &formats.Format{
	Name: "bullets", Title: "a bullet list", Extensions: []string{".bullets"}, MediaTypes: []string{"text/x-bullets"},
	Resembles: func(start []byte) bool { return strings.HasPrefix(string(start), "• ") },
	NewReader: func() formats.Reader { return &bulletOptions{} },
	NewWriter: func() formats.Writer { return &bulletOptions{} },
	Use:       rel.UseCell, Appending: formats.AnyColumns,
}

// This entry in the list is the only change that the format needs.
func init() { all = append(all, bullets) }

type bulletOptions struct {
	Bullet string `default:"•" help:"What starts each line"`
}

func (o *bulletOptions) Open(_ context.Context, _ content.Content, origin engine.Origin) (*formats.Table, error) {
	rows := func(_ context.Context, file content.Content, _ engine.Pass, _ []rel.Use) (engine.Stream, error) {
		text, err := io.ReadAll(content.Reader(file))
		out := engine.NewBuilder(1)
		for line := range strings.Lines(string(text)) {
			item := strings.TrimSpace(strings.TrimPrefix(line, o.Bullet))
			out.AddRow([]engine.Cell{out.AddString(item, engine.Bare)}, origin.At(out.Rows()+1))
		}
		return engine.Morsels(out.Morsel()), err
	}
	return &formats.Table{Columns: rel.Untyped([]string{"item"}), Rows: rows}, nil
}

func (o *bulletOptions) Follow(formats.Beginning) (*formats.Growth, error) {
	return &formats.Growth{Whole: tail.WholeLines}, nil
}

func (o *bulletOptions) Encoder() (formats.Encoder, error) {
	encode := func(ctx context.Context, w io.Writer, _ rel.Schema, rows engine.Stream, _ engine.Pass) error {
		return engine.Each(ctx, rows, func(b *engine.Batch) (err error) {
			for row := 0; row < b.Rows && err == nil; row++ {
				_, err = fmt.Fprintf(w, "%s %s\n", o.Bullet, b.Columns[0].Bytes(row))
			}
			return err
		})
	}
	return formats.Encoder{Encode: encode}, nil
}

func TestAListedFormatIsWrittenAndRead(t *testing.T) {
	folder := t.TempDir()
	schema, rows := rel.Untyped([]string{"item"}), [][]string{{"tea"}, {"rice"}}
	for _, name := range []string{"a.bullets", "b.bullets.gz", "c.bullets.zip"} {
		path := filepath.Join(folder, name)
		must(t, writeRows(fieldsFor(path, "bullet: +"), schema, rows))
		check(t, fieldsFor(path, "bullet: +"), "item / tea / rice", "")
	}
	if text, err := os.ReadFile(filepath.Join(folder, "a.bullets")); string(text) != "+ tea\n+ rice\n" {
		t.Errorf("the file holds %q, %v", text, err)
	}
	must(t, os.WriteFile(filepath.Join(folder, "a.csv"), []byte("item\nsalt\n"), 0o600))
	check(t, fieldsFor(filepath.Join(folder, "a.*"), "bullet: +, file_column: from"),
		"item·from / tea·a.bullets / rice·a.bullets / salt·a.csv", "")
	check(t, fieldsFor(fileWith(t, "in.txt", "* caf\xe9\n"), "format: bullets, bullet: '*', encoding: windows-1252"), "item / café", "")
}

func TestAListedFormatIsDetected(t *testing.T) {
	r := check(t, fieldsFor(fileWith(t, "unnamed", "• tea\n"), ""), "item / tea", "")
	if want := (spec.Map[string]{{Key: "format", Value: "bullets"}}); !slices.Equal(r.input.Detected, want) {
		t.Errorf("detected %v", r.input.Detected)
	}
	if !IsData("a.bullets") || FormatOfMediaType("text/x-bullets") != "bullets" {
		t.Error("its extension or its media type is not known")
	}
}

func TestAListedFormatIsFollowedAndAppendedTo(t *testing.T) {
	path := fileWith(t, "in.bullets", "• tea\n• ri")
	if got := firstWindow(t, fieldsFor(path, "")); got != "item / tea" {
		t.Errorf("the first window is %q", got)
	}
	if appending, err := sources.AppendTo(fieldsFor(path, ""), sources.Env{}); err != nil || appending.FixedColumns {
		t.Errorf("got %v, %v", appending, err)
	}
}

// firstWindow follows a file, and returns its first cut as readout.String does.
func firstWindow(t *testing.T, fields *spec.Value) string {
	t.Helper()
	env := sources.Env{Origins: origins, Files: content.NewFiles(t.Context(), nil)}
	feed, err := sources.Follow(t.Context(), fields, env)
	must(t, err)
	must(t, feed.Start(sources.Position{}))
	defer feed.Close()
	cut, err := feed.Cut(t.Context(), env, engine.NewLog(origins))
	switch {
	case err != nil:
		return err.Error()
	case cut.Input == nil:
		return "no rows"
	}
	return readInput(cut.Input).String()
}

func TestWhatIsFollowed(t *testing.T) {
	for _, c := range []struct{ name, text, fields, want string }{
		{"in.csv", "A title\n\nk;v\na;1\nb;2\nc;\"3\n", "", "k·v / a·1 / b·2"},
		{"in.tsv", "a\t1\nb\t", "header: false", "column_1·column_2 / a·1"},
		{"in.csv", "k,v\n", "", "no rows"},
		{"in.csv", "k,v\n", "file_column: k", "has a column"},
		{"in.log", "{\"k\":1}\n{\"k\"", "", "k / 1"},
		{"in.json", "[1]\n", "", "value / 1"},
		{"in.log", "[{\"k\":1}]\n", "", "is read as json"},
		{"in.log", "k\n1\n", "rows: $", "is read as json"},
		{"in.xlsx", "k\n1\n", "", "is not a workbook"},
	} {
		if got := firstWindow(t, fieldsFor(fileWith(t, c.name, c.text), c.fields)); !strings.Contains(got, c.want) {
			t.Errorf("%s with %q gave %q; want %q", c.name, c.text, got, c.want)
		}
	}
}

func TestAWrongOptionIsRefusedWhereItDoesNotApply(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.parquet")
	for _, wrong := range []string{"encoding: nonesuch", `delimiter: '"'`, "encoding: gbk, bom: true"} {
		if _, err := sources.OutputOf(fieldsFor(path, wrong), sources.Env{}); err == nil {
			t.Errorf("%s is accepted", wrong)
		}
	}
	check(t, fieldsFor(fileWith(t, "in.bullets", "• tea\n"), "header: top"), "fails: header is a line's number", "")
}

// someFields returns the fields of a kind that apply, without those that always do.
func someFields[T any](t *testing.T, kinds sources.Kinds[T], fields *spec.Value) string {
	t.Helper()
	kind, err := kinds.Of(fields)
	must(t, err)
	names := kind.FieldsFor(fields).Names()
	return strings.Join(slices.DeleteFunc(names, func(name string) bool {
		_, isSource := any(kinds).(sources.Kinds[sources.Source])
		return slices.Contains([]string{"file", "format", "file_column"}, name) || isSource && spec.Describe(&infer.Typing{}).Field(name) != nil
	}), " ")
}

func TestTheFieldsOfASourceFollowItsFormat(t *testing.T) {
	const (
		grid   = "header range footer totals blank_rows on_bad_row"
		nested = "fields rows"
	)
	every := someFields(t, sources.Sources, fieldsFor("-", ""))
	if all := " " + every + " "; !strings.Contains(all, " "+grid+" "+nested+" sheet ") || !strings.Contains(all, " bullet ") {
		t.Errorf("a file of unknown format has only %q", every)
	}
	for _, c := range []struct{ path, fields, want string }{
		{"a.csv", "", "encoding delimiter quote escape " + grid},
		{"logs/*.TSV.gz", "", "encoding delimiter quote escape " + grid},
		{"a.csv.zip", "", "encoding delimiter quote escape " + grid + " member"},
		{"a.jsonl", "", "encoding header on_bad_row " + nested},
		{"a.xlsx", "", grid + " sheet sheet_column"},
		{"a.parquet", "", ""},
		{"a.bullets", "", "encoding bullet"},
		{"a.csv", "format: json", "encoding header on_bad_row " + nested},
		{"-", "format: parquet", "member"},
		{"a.parquet", "sheet: Q1", "sheet"}, // a field that is set stays, so that it can be cleared
		{"a.zip", "", every},
		{"${name}", "", every},
		{"a.csv", "format: '${kind}'", every},
	} {
		if got := someFields(t, sources.Sources, fieldsFor(c.path, c.fields)); got != c.want {
			t.Errorf("%s {%s} has %q; want %q", c.path, c.fields, got, c.want)
		}
	}
}

func TestTheFieldsOfAnOutputFollowItsFormat(t *testing.T) {
	const (
		text      = "encoding bom line_ending"
		delimited = "delimiter header quote decimal " + text
	)
	every := strings.Join(spec.Describe(&struct {
		Writers Writers `spec:"union"`
	}{}).Names(), " ")
	for _, c := range []struct{ path, fields, want string }{
		{"a.csv", "", delimited},
		{"-", "", delimited},
		{"a.jsonl.zst", "", text},
		{"a.md", "", text},
		{"a.xlsx", "", "sheet"},
		{"${day}/{region}.xlsx", "", "split_by sheet"},
		{"a.bullets", "", "bullet"},
		{"a.csv", "format: parquet", ""},
		{"a.parquet", "quote: all", "quote"},
		{"${day}.json", "", text},
		{"${name}", "", every},
		{"a.xlsx", "format: '${kind}'", every},
	} {
		if got := someFields(t, sources.Outputs, fieldsFor(c.path, c.fields)); got != c.want {
			t.Errorf("%s {%s} has %q; want %q", c.path, c.fields, got, c.want)
		}
	}
}
