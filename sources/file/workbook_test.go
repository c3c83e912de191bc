package file

import (
	"archive/zip"
	"bytes"
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"decant/engine/rel"
	"decant/sources"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func styled(t *testing.T, book *excelize.File, cell string, value any, style excelize.Style) {
	t.Helper()
	id, err := book.NewStyle(&style)
	must(t, err, book.SetCellValue("Sheet1", cell, value), book.SetCellStyle("Sheet1", cell, cell, id))
}

func saved(t *testing.T, book *excelize.File) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "in.xlsx")
	must(t, book.SaveAs(path))
	return path
}

func TestAnotherProgramsWorkbookGivesStoredValues(t *testing.T) {
	for _, is1904 := range []bool{false, true} {
		book := excelize.NewFile()
		must(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &is1904}),
			book.SetCellValue("Sheet1", "B1", "Report"), book.MergeCell("Sheet1", "B1", "D1"),
			book.SetSheetRow("Sheet1", "B3", &[]any{"name", "amount", "when"}),
			book.SetCellRichText("Sheet1", "B4", []excelize.RichTextRun{{Text: "a <b>"}, {Text: " & c", Font: &excelize.Font{Bold: true}}}),
			book.SetCellValue("Sheet1", "B9", true), book.SetCellDefault("Sheet1", "C9", "19.989999999999998"),
			book.SetCellValue("Sheet1", "B10", "007"), book.SetCellFormula("Sheet1", "C10", "C4+C9"))
		styled(t, book, "C4", 0.125, excelize.Style{CustomNumFmt: new(`0.0" days";[Red]-0.0`)})
		styled(t, book, "D4", time.Date(2025, 1, 2, 0, 0, 0, 0, time.UTC), excelize.Style{CustomNumFmt: new(`[$-804]yyyy"年"m"月"d"日";@`)})
		styled(t, book, "D9", time.Date(2025, 12, 31, 23, 59, 59, 0, time.UTC), excelize.Style{NumFmt: 22})
		styled(t, book, "C11", 1.5, excelize.Style{NumFmt: 46})
		styled(t, book, "D11", 0.75, excelize.Style{CustomNumFmt: new("h:mm AM/PM")})
		check(t, fieldsFor(saved(t, book), ""),
			"name·amount·when / a <b> & c·0.125·2025-01-02 / true·19.99·2025-12-31 23:59:59 / 007·␀·␀ / ␀·36:00:00·18:00:00",
			"in.xlsx[Sheet1]:5: skipped 4 blank rows")
	}
}

func TestASheetIsChosen(t *testing.T) {
	book := excelize.NewFile()
	add := func(name string, row ...any) string {
		_, err := book.NewSheet(name)
		must(t, err, book.SetSheetRow(name, "A1", &row))
		return saved(t, book)
	}
	check(t, fieldsFor(add("一月", "k", "v"), ""), "k·v", "")
	check(t, fieldsFor(add("Read me", "Words"), ""), "k·v", `read sheet "一月"`)
	path := add("二月", "x", "y")
	choice, _ := errors.AsType[*sources.Choice](readSource(fieldsFor(path, "")).failure)
	if choice == nil || choice.Field != "sheet" || !slices.Equal(choice.Options, []string{"一月", "Read me", "二月"}) {
		t.Errorf("the choice is %v", choice)
	}
	check(t, fieldsFor(path, "sheet: 二月"), "x·y", "")
	check(t, fieldsFor(path, "sheet: 2"), "k·v", "")
	check(t, fieldsFor(path, "sheet: Readme"), `fails: did you mean "Read me"`, "")
}

// zipOf returns a zip of the given files: name, content, name, content.
func zipOf(t *testing.T, files ...string) string {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for file := range slices.Chunk(files, 2) {
		member, err := archive.Create(file[0])
		must(t, err)
		_, err = member.Write([]byte(file[1]))
		must(t, err)
	}
	must(t, archive.Close())
	return packed.String()
}

func TestSheetsOfOddWriters(t *testing.T) {
	const head, tail = `<worksheet><sheetData><row><c t="str"><v>k</v></c><c t="str"><v>v</v></c></row>`, `</sheetData></worksheet>`
	const plainRow = `<row><c><v>1</v></c><c><v>2</v></c></row>`
	for _, c := range []struct{ name, sheet, want, says string }{
		{"prefixes", `<x:worksheet><x:sheetData><x:row r='2'><x:c t = 'inlineStr'><x:is><x:t>k</x:t></x:is></x:c></x:row></x:sheetData></x:worksheet>`,
			"k", "skipped 1 line"},
		{"CDATA and guides", head + `<row><c t="inlineStr"><is><t><![CDATA[<a&>]]>&#x4E2D;</t><rPh><t>no</t></rPh></is></c>` +
			`<c t="d"><v>2025-01-02T00:00:00</v></c></row>` + tail,
			"k·v / <a&>中·2025-01-02", ""},
		{"formulas", head + `<row><c><f>1+1</f><v/></c><c t="e"><f>1/0</f><v>#DIV/0!</v></c></row>` + tail,
			"k·v / ␀·#DIV/0!", "read 1 formula as null"},
		{"exponents", head + `<row><c><v>1.0E-3</v></c><c><v>7310042918365540123</v></c></row>` + tail,
			"k·v / 0.001·7310042918365540123", ""},
		{"a late cell outside", head + strings.Repeat(plainRow, 40_000) + `<row><c r="D40002"><v>1</v></c></row>` + tail,
			"fails: in.xlsx[s]:40002: cell D40002 is outside", ""},
		{"a missing string", head + `<row><c t="s"><v>3</v></c></row>` + tail, "fails: damaged", ""},
		{"cut off", head + plainRow, "fails: cut off", ""},
		{"a far row", head + `<row r="999999999"/>` + tail, "fails: past Excel's last", ""},
		{"expansion", head + strings.Repeat(" ", 70<<20) + tail, "fails: unpacks to 70 MB", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			packed := zipOf(t, "[Content_Types].xml", "<Types/>",
				"_rels/.rels", `<Relationships><Relationship Type="a/officeDocument" Target="/xl/book.xml"/></Relationships>`,
				"xl/book.xml", `<workbook><sheets><sheet name="s" r:id="1"/></sheets></workbook>`,
				"xl/_rels/book.xml.rels", `<Relationships><Relationship Id="1" Type="a/worksheet" Target="s.xml"/></Relationships>`,
				"xl/s.xml", c.sheet)
			check(t, fieldsFor(fileWith(t, "in.xlsx", packed), ""), c.want, c.says)
		})
	}
}

func TestAnotherProgramReadsOurWorkbook(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.xlsx")
	schema := rel.Schema{
		{Name: "text", Type: rel.Of(rel.Text)}, {Name: "id", Type: rel.Exact(0)}, {Name: "day", Type: rel.Of(rel.Date)},
		{Name: "price", Type: rel.Type{Kind: rel.Decimal, Spelling: rel.DecimalComma, Scale: 1, HasInvalid: true}},
		{Name: "ok", Type: rel.Of(rel.Boolean)},
	}
	must(t, writeRows(fieldsFor(path, ""), schema, [][]string{
		{"=1+1", "7310042918365540123", "2025年1月2日", "1.234,5", "true"},
		{" <007> ", "13800138000123", "1899-01-01", "NA", "False"},
	}))
	book, err := excelize.OpenFile(path)
	must(t, err)
	shown, err := book.GetRows("Sheet1")
	must(t, err)
	want := [][]string{
		schema.Names(),
		{"=1+1", "7310042918365540123", "2025-01-02", "1234.5", "TRUE"},
		{" <007> ", "13800138000123", "1899-01-01", "NA", "FALSE"},
	}
	if !reflect.DeepEqual(shown, want) {
		t.Errorf("it shows %q", shown)
	}
	for cell, isText := range map[string]bool{"A2": true, "B2": true, "C2": false, "D2": false, "B3": false, "C3": true, "D3": true} {
		if kind, err := book.GetCellType("Sheet1", cell); err != nil || (kind == excelize.CellTypeInlineString) != isText {
			t.Errorf("%s has type %v, %v", cell, kind, err)
		}
	}
}

func TestAWorkbookPastExcelsLimitsIsRefused(t *testing.T) {
	fields, one := fieldsFor(filepath.Join(t.TempDir(), "out.xlsx"), ""), rel.Untyped([]string{"k"})
	must(t, writeRows(fields, one, slices.Repeat([][]string{{null}}, 1<<20-1)),
		writeRows(fields, one, [][]string{{strings.Repeat("中", 32_767)}}))
	for want, err := range map[string]error{
		"limit of 1,048,576":  writeRows(fields, one, slices.Repeat([][]string{{null}}, 1<<20)),
		"limit of 16,384":     writeRows(fields, make(rel.Schema, 1<<14+1), nil),
		"limit of 32,767 cha": writeRows(fields, one, [][]string{{strings.Repeat("𠮷", 16_384)}}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
