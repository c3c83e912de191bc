package file

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"decant/engine/diag"
	"decant/engine/rel"
)

func TestDelimitedTextAsPeopleSaveIt(t *testing.T) {
	const clean = "k·v / a·1 / b·2"
	for _, c := range []struct{ name, text, fields, want, says string }{
		{"carriage returns", "k,v\ra,1\rb,2\r", "", clean, ""},
		{"mixed line ends", "k,v\r\na,1\rb,2\n", "", clean, ""},
		{"a line break in quotes", "k,v\r\"a\r\nb\rc\",1\rd\r", "", "k·v / a\r\nb\rc·1 / d·␀", "in.csv:5: padded"},
		{"two bars", "k||v\na||1\nb||2\n", "", clean, ""},
		{"three bars", "k||v\na|||\"x\n", `delimiter: "||"`, `k·v / a·|"x`, ""},
		{"full-width commas", "k，v\na，1\n\"b\"，2\n", "", clean, ""},
		{"any text", "k<>v\na<>1\nb<>2\n", "delimiter: <>", clean, ""},
		{"spaces", "k v\na 1\n\"b\" 2\n", `delimiter: " "`, clean, ""},
		{"Excel's hint", "sep=:\nk:v\na:1\nb:2\n", "", clean, "skipped 1 line"},
		{"a space after each delimiter", "k, v\na, 1\nb,\"2\"\n", "", clean, ""},
		{"a space in one cell stays", "k,v\na, 1\nb,2\n", "", "k·v / a· 1 / b·2", ""},
		{"a space before a quote", "k,v\na, \"1,5\"\n", "", "k·v / a·1,5", ""},
		{"spaces around names", "k ,\" v\"\na,1\n", "", "k· v / a·1", "dropped the spaces"},
		{"trailing delimiters", "k,v,\na,1,\nb,2\n", "", clean, "start no column"},
		{"trailing delimiters below the header", "k;v\na;1;\nb;2;\n", "", clean, "start no column"},
		{"one trailing delimiter may be a shift", "k,v\na,1\nb,c,\n", "", "fails: in.csv:3: this row has 3 cells", ""},
		{"an unnamed last column", "k,\na,1\n", "", "k·column_2 / a·1", "no name"},
		{"an unnamed first column", ",v\na,x\nb,y\n", "", "column_1·v / a·x / b·y", "no name"},
		{"rows of delimiters", "k;v\na;1\n;\nb;2\n;\n", "", clean, "in.csv:3: skipped 2 blank rows"},
		{"rows of commas", "k,v\na,1\n,\nb,2\n", "", clean, "skipped 1 blank row"},
		{"rows of delimiters with CRLF", "k,v\r\na,1\r\n,\r\nb,2\r\n", "", clean, "skipped 1 blank row"},
		{"rows of delimiters after a BOM", "\ufeffk,v\na,1\n,\nb,2\n", "", clean, "skipped 1 blank row"},
		{"rows of delimiters below a title", "Sales,\n\nk,v\na,1\n,\nb,2\n", "", clean, "skipped 1 blank row"},
		{"rows of nulls", "k,v\n,\n\nb,2\n", "blank_rows: keep", "k·v / ␀·␀ / b·2", "1 blank line"},
		{"one column's null", "k\na\n\nb\n", "blank_rows: keep", "k / a / ␀ / b", ""},
		{"a title above one column", "The report\n\nn\n1\n2\n", "", "n / 1 / 2", "skipped 2 lines"},
		{"comments above one column", "# made: today\nn\n1\n2\n", "", "n / 1 / 2", "skipped 1 line"},
		{"a null and a word in one column", "unit price\n\nNA\n1\n2\n", "", "unit price / NA / 1 / 2", "blank row"},
		{"blank lines first", "\n\nk,v\na,1\nb,2\n", "", clean, "skipped 2 lines"},
		{"a padded title", "Report,\n,\nk,v\na,1\nb,2\n", "", clean, "skipped 2 lines"},
		{"a title right above", "销售报表\nk,v\na,1\nb,2\n", "", clean, "skipped 1 line"},
		{"a title with a stray quote", "\"Big\" report\n\nk\tv\na\t1\nb\t2\n", "", clean, "skipped 2 lines"},
		{"comments", "# made: today\n# by: me\nk,v\na,1\nb,2\n", "", clean, "skipped 2 lines"},
		{"details above", "Account,12\nPeriod,2025\n\nk,v,w\na,1,2\n", "", "k·v·w / a·1·2", "skipped 3 lines"},
		{"years as names", "GDP\nland,2024,2025\nx,1,2\n", "", "land·2024·2025 / x·1·2", "skipped 1 line"},
		{"a short header is no title", "k,v\na,p,x\nb,q,y\n", "", "k·v·column_3 / a·p·x / b·q·y", "no name"},
		{"names with commas are no table", "full name\nSmith, Ann\nLi, Wei\n", "", "fails: in.csv:2", ""},
		{"lists are no table", "tags\na;b\nc;d\ne;f\n", "", "tags / a;b / c;d / e;f", ""},
		{"one odd line", "the label\nbolt\nred;2\nnut\npin\n", "", "the label / bolt / red;2 / nut / pin", ""},
		{"decimal commas", "k;v, EUR\na;1,5\nb;2,5\n", "", "k·v, EUR / a·1,5 / b·2,5", ""},
		{"no header", "a,1\nb,2\n", "header: false", "column_1·column_2 / a·1 / b·2", ""},
		{"a given header", "x,y\nk,v\na,1\nb,2\n", "header: 2", clean, "skipped 1 line"},
		{"a header past the end", "k,v\n", "header: 3", "fails: no line 3", ""},
		{"an open quote", "k,v\na,\"1\nb,2\n", "on_bad_row: reject", "fails: in.csv:2: a quote opens here", ""},
		{"nothing", "", "", "", ""},
		{"UTF-16", "\xff\xfek\x00\n\x00\x2d\x4e\xfd\xff", "encoding: gbk", "k / 中\ufffd", ""},
		{"UTF-16 without a mark", "k\x00,\x00v\x00\n\x00", "", "fails: not UTF-8", ""},
		{"half a character of UTF-16", "\xfe\xff\x00k\x00\n\xd8\x00\x00a", "", "fails: in.csv:2: the text is not valid utf-16be", ""},
		{"GB18030 with its mark", "\x84\x31\x95\x33k\n\xd6\xd0", "encoding: GB18030", "k / 中", ""},
		{"a bar inside a character of GBK", "k|v\n\x81\x7c|1\n", "encoding: gbk", "k·v / 亅·1", ""},
		{"not the named encoding", "k\na\n\xd6\n", "encoding: gbk", "fails: in.csv:3: the text is not valid gbk", ""},
		{"an unknown encoding", "k\n", "encoding: gb1803", `fails: did you mean "gb18030"`, ""},
	} {
		t.Run(c.name, func(t *testing.T) { check(t, fieldsFor(fileWith(t, "in.csv", c.text), c.fields), c.want, c.says) })
	}
}

func TestAWrongEncodingCanBeRecognised(t *testing.T) {
	for name, text := range map[string]string{"in.csv": "k\n\xd6\xd0\n", "in.json": "[{\"k\":\"\xd6\xd0\"}]"} {
		path := fileWith(t, name, text)
		if r := readSource(fieldsFor(path, "")); !errors.Is(r.failure, diag.ErrNotUTF8) {
			t.Errorf("%s: got %s", name, r)
		}
		check(t, fieldsFor(path, "encoding: gbk"), "k / 中", "")
	}
}

func TestBadRowsAreRejectedInOrder(t *testing.T) {
	const files, rows, every = 3, 60_000, 997
	folder, want := t.TempDir(), []string{"row"}
	for file := range files {
		text := []byte("k,v\n")
		for row := 1; row <= rows; row++ {
			line := fmt.Sprintf("%d-%d,some text", file, row)
			if row%every == 0 {
				line += []string{`,"a ""b"""`, `,"a"b`}[row%2]
				want = append(want, `"`+strings.ReplaceAll(line, `"`, `""`)+`"`)
			}
			text = append(text, line+"\r\n"...)
		}
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprint(file, ".csv")), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r := readSource(fieldsFor(filepath.Join(folder, "*.csv"), "on_bad_row: reject"))
	var rejects strings.Builder
	if err := errors.Join(r.failure, r.log.WriteRejects(&rejects)); err != nil {
		t.Fatal(err)
	} else if len(r.rows) != files*(rows-rows/every) {
		t.Errorf("%d rows were kept", len(r.rows))
	}
	if got := strings.Split(strings.TrimSpace(rejects.String()), "\n"); !slices.EqualFunc(got, want, strings.HasSuffix) {
		t.Errorf("the rejects are\n%s", rejects.String())
	}
}

func TestSpellingsGiveTypes(t *testing.T) {
	for text, want := range map[string]rel.Type{
		"k;v\na;1.234,5\n":                     {Kind: rel.Decimal, Spelling: rel.DecimalComma, Scale: 1},
		"k;v\na;1.234\n":                       {Kind: rel.Decimal, Spelling: rel.Unclear, Scale: 3},
		"k,v\na,\"1,234\"\n":                   {Kind: rel.Integer, Spelling: rel.Grouped},
		"k,v\na,(5)\nb,6-\nc,−7\nd,8\n":        {Kind: rel.Integer, Amounts: true},
		"k,v\na,2025年1月2日\nb,31.12.2025\n":     {Kind: rel.Date},
		"k,v\na,01/02/2025\n":                  {Kind: rel.Date, Spelling: rel.Unclear},
		"k,v\na,2025/1/2 下午3:04\n":             {Kind: rel.Timestamp},
		"k,v\na,2025年1月2日 3时04分\n":             {Kind: rel.Timestamp},
		"k,v\na,2025-01-02 03:04:05.0000001\n": {Kind: rel.Timestamp, HasInvalid: true, Finer: true},
	} {
		if r := readSource(fieldsFor(fileWith(t, "in.csv", text), "")); r.failure != nil || r.schema[1].Type != want {
			t.Errorf("%q: got %#v, %v", text, r.schema, r.failure)
		}
	}
}

func TestOneFilesDecimalMarkIsNotTakenForAnothers(t *testing.T) {
	for other, want := range map[string]rel.Spelling{"k,v\nb,2.5\n": rel.Unclear, "k;v\nb;2,5\n": rel.DecimalComma} {
		folder := filepath.Dir(fileWith(t, "1.csv", ""))
		must(t, os.WriteFile(filepath.Join(folder, "2.csv"), []byte("k;v\na;1,234\n"), 0o600),
			os.WriteFile(filepath.Join(folder, "3.csv"), []byte(other), 0o600))
		if r := readSource(fieldsFor(filepath.Join(folder, "*.csv"), "")); r.failure != nil || r.schema[1].Type.Spelling != want {
			t.Errorf("beside %q: got %#v, %v", other, r.schema, r.failure)
		}
	}
}
