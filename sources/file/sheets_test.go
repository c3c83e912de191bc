package file

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"decant/sources"
)

// bookWith returns a workbook of some sheets: name, rows, name, rows. Rows are written as "a,b / 1,2".
func bookWith(t *testing.T, sheets ...string) *excelize.File {
	t.Helper()
	book := excelize.NewFile()
	must(t, book.SetSheetName("Sheet1", sheets[0]))
	for sheet := range slices.Chunk(sheets, 2) {
		_, err := book.NewSheet(sheet[0])
		must(t, err)
		for line, row := range strings.Split(sheet[1], " / ") {
			for column, text := range strings.Split(row, ",") {
				if text != "" {
					must(t, book.SetCellStr(sheet[0], fmt.Sprintf("%c%d", 'A'+column, line+1), text))
				}
			}
		}
	}
	return book
}

func TestSheetsAreStacked(t *testing.T) {
	book := bookWith(t, "About", "Sales by month", "Jan", "k,v / a,1", "Apr", "k / e", "Feb", "Report /  / v,k,w / 2,b,x", "Old", "k,v / c,3", "Mar", "")
	must(t, book.SetSheetVisible("Old", false))
	path := saved(t, book)
	const stacked = "k·v·w·m / a·1·␀·Jan / e·␀·␀·Apr / b·2·x·Feb"
	for _, c := range []struct{ fields, want, says string }{
		{`sheet: "*", sheet_column: m`, stacked, "passed over 2 sheets (no table): About, Mar"},
		{`sheet: "*", sheet_column: m`, stacked, "passed over 1 sheet (hidden): Old"},
		{`sheet: "*", sheet_column: m`, stacked, `in.xlsx[Jan]: 2 sheets had no column "w"`},
		{`sheet: "F??"`, "v·k·w / 2·b·x", "in.xlsx[Feb]:1: skipped 2 lines"},
		{`sheet: [Old, 2, "J*"], file_column: f, sheet_column: m`, "k·v·f·m / c·3·in.xlsx·Old / a·1·in.xlsx·Jan", ""},
		{`sheet: "Z*"`, `fails: "Z*"`, ""},
		{`sheet: Jan, sheet_column: k`, `fails: has a column "k" already`, ""},
	} {
		t.Run(c.fields, func(t *testing.T) { check(t, fieldsFor(path, c.fields), c.want, c.says) })
	}
}

func TestARangeMayBeAName(t *testing.T) {
	book := bookWith(t, "Other", "x,y / 1,2", "Bob's shop", "k,v,,2,5 / a,1,,b,6 / Source: z,3,,c,7")
	must(t, book.AddTable("Bob's shop", &excelize.Table{Name: "Left", Range: "A1:B3"}),
		book.AddTable("Bob's shop", &excelize.Table{Name: "Right", Range: "D1:E3"}),
		book.SetDefinedName(&excelize.DefinedName{Name: "Top", RefersTo: "'Bob''s shop'!$A$1:$B$2"}))
	path := saved(t, book)
	check(t, fieldsFor(path, "range: left"), "k·v / a·1 / Source: z·3", "")
	check(t, fieldsFor(path, "range: Right"), "2·5 / b·6 / c·7", "")
	check(t, fieldsFor(path, "range: Top"), "k·v / a·1", "")
	check(t, fieldsFor(path, "range: Rigth"), `fails: did you mean "Right"`, "")
	check(t, fieldsFor(path, "range: Left, sheet: Other"), "fails: in.xlsx[Other] has no table", "")
	check(t, fieldsFor(fileWith(t, "in.csv", "k\n1\n"), "range: Left"), "fails: range is cells", "")
	choice, _ := errors.AsType[*sources.Choice](readSource(fieldsFor(path, "sheet: 2")).failure)
	if choice == nil || choice.Field != "range" || !slices.Equal(choice.Options, []string{"Left", "Right"}) {
		t.Errorf("the choice is %v", choice)
	}
}

// writtenBook returns the path of a workbook with one sheet, from the XML of its parts.
func writtenBook(t *testing.T, settings, styles, table, sheet string) string {
	t.Helper()
	return fileWith(t, "in.xlsx", zipOf(t, "[Content_Types].xml", "<Types/>",
		"_rels/.rels", `<Relationships><Relationship Type="a/officeDocument" Target="book.xml"/></Relationships>`,
		"book.xml", `<workbook><sheets><sheet name="s" r:id="1"/></sheets>`+settings+`</workbook>`,
		"_rels/book.xml.rels", `<Relationships><Relationship Id="1" Type="a/worksheet" Target="s.xml"/>`+
			`<Relationship Type="a/styles" Target="styles.xml"/></Relationships>`,
		"_rels/s.xml.rels", `<Relationships><Relationship Type="a/table" Target="t.xml"/></Relationships>`,
		"styles.xml", "<styleSheet>"+styles+"</styleSheet>", "t.xml", "<table "+table+"</table>", "s.xml", "<worksheet>"+sheet+"</worksheet>"))
}

const namesRow = `<row><c t="str"><v>k</v></c><c t="str"><v>v</v></c></row>`

func TestATableIsReadAsItDeclares(t *testing.T) {
	path := writtenBook(t, "", "", `displayName="T" ref="A1:A3" headerRowCount="0" totalsRowCount="1"><tableColumns><tableColumn name="n"/></tableColumns>`,
		`<row><c><v>1</v></c></row><row><c><v>3</v></c></row><row><c><v>2</v></c></row>`)
	check(t, fieldsFor(path, "range: T"), "n / 1 / 3", "in.xlsx[s]:3: left out the totals row of T")
	check(t, fieldsFor(path, "range: T, totals: keep"), "n / 1 / 3 / 2", "")
}

func TestMergedTextRepeatsDownItsRows(t *testing.T) {
	book := bookWith(t, "s", "Report /  / area,day,fee,n / North,2025-01-02,50,1 / ,,,2 / ,2025-01-03,7,3 / South,2025-01-04,8,4 /  / West,,9,5")
	must(t, book.MergeCell("s", "A1", "D2"), book.MergeCell("s", "A4", "A5"), book.MergeCell("s", "B4", "B5"),
		book.MergeCell("s", "C4", "C5"), book.MergeCell("s", "A7", "A8"), book.MergeCell("s", "A9", "B9"))
	check(t, fieldsFor(saved(t, book), ""),
		"area·day·fee·n / North·2025-01-02·50·1 / North·2025-01-02·␀·2 / ␀·2025-01-03·7·3 / South·2025-01-04·8·4 / West·␀·9·5",
		"in.xlsx[s]:5: filled 2 merged cells")
}

func TestAMergedCellReachesIntoARange(t *testing.T) {
	book := bookWith(t, "s", "k,j,v / a,x,1 / ,,2 / ,,3 / b,y,4")
	must(t, book.MergeCell("s", "A2", "A4"))
	path := saved(t, book)
	check(t, fieldsFor(path, "range: A3:C5, header: false"), "column_1·column_2·column_3 / a·␀·2 / a·␀·3 / b·y·4", "filled 2 merged cells")
	check(t, fieldsFor(path, "range: A3:C4, header: false"), "column_1·column_2·column_3 / a·␀·2 / a·␀·3", "filled 2 merged cells")
}

func TestAMergedCellReachesAcrossBlocks(t *testing.T) {
	const rows = 60_000
	path := writtenBook(t, "", "", ">", namesRow+`<row><c t="str"><v>a</v></c><c><v>1</v></c></row>`+
		strings.Repeat(`<row><c r="B"><v>1</v></c></row>`, rows)+fmt.Sprintf(`<mergeCells><mergeCell ref="A2:A%d"/></mergeCells>`, rows+1))
	if got := readSource(fieldsFor(path, "")).String(); got != "k·v"+strings.Repeat(" / a·1", rows)+" / ␀·1" {
		t.Errorf("%d rows have the text, and the end is %q", strings.Count(got, "a·1"), got[max(len(got)-80, 0):])
	}
}

func TestCellsOfOtherWriters(t *testing.T) {
	const recompute = `<calcPr fullCalcOnLoad="1"/>`
	style := func(id int) string { return fmt.Sprintf(`<cellXfs><xf numFmtId="%d"/></cellXfs>`, id) }
	pair := func(a, b string) string { return `<c s="0"><v>` + a + `</v></c><c s="0"><v>` + b + `</v></c>` }
	for _, c := range []struct{ name, settings, styles, cells, want, says string }{
		{"a result that was never computed", recompute, "", `<c><v>0</v></c><c><f>A2*2</f><v>0</v></c>`, "0·␀", "read 1 formula as null"},
		{"a result that is 0", "", "", `<c><v>0</v></c><c><f>A2*2</f><v>0</v></c>`, "0·0", ""},
		{"an inline string in v", "", "", `<c t="inlineStr"><v>a</v></c><c t="inlineStr"><v>x</v><is><t>b</t></is></c>`, "a·b", ""},
		{"alternate styles", "", `<cellXfs><mc:AlternateContent><mc:Choice><xf numFmtId="3"/></mc:Choice><mc:Fallback><xf numFmtId="3"/>` +
			`</mc:Fallback></mc:AlternateContent><xf numFmtId="14"/></cellXfs>`, `<c s="0"><v>1500</v></c><c s="1"><v>45659</v></c>`, "1500·2025-01-02", ""},
		{"elapsed", "", style(46), pair("-0.0625", "2"), "-01:30:00·48:00:00", ""},
		{"a clock", "", style(20), pair("1", "45659.5"), "24:00:00·2025-01-02 12:00:00", ""},
		{"Thai", "", style(81), pair("45659", "45660"), "2025-01-02·2025-01-03", ""},
		{"a date or a time", "", style(55), pair("45659", "0.5"), "2025-01-02·12:00:00", ""},
		{"weekdays", "", `<numFmts><numFmt numFmtId="164" formatCode="aaaa"/></numFmts>` + style(164), pair("45659", "45660"), "2025-01-02·2025-01-03", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := writtenBook(t, c.settings, c.styles, ">", namesRow+"<row>"+c.cells+"</row>")
			check(t, fieldsFor(path, "header: 1"), "k·v / "+c.want, c.says)
		})
	}
}

func TestFormattedRowsBelowATableAreNoRows(t *testing.T) {
	const empty, full = `<row><c s="0"/></row>`, `<row><c><v>1</v></c></row>`
	path := writtenBook(t, "", "", ">", `<row><c t="str"><v>k</v></c></row>`+empty+full+empty+full+strings.Repeat(empty, 40)+full+strings.Repeat(empty, 900))
	check(t, fieldsFor(path, "blank_rows: keep"), "k / ␀ / 1 / ␀ / 1"+strings.Repeat(" / ␀", 40)+" / 1", "")
}
