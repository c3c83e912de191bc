package xlsx

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/sources/layout"
)

// table is what reading a workbook gave, with null as empty text. Rows read before an error are kept.
type table struct {
	rows  [][]string
	lines []int64
	err   error
}

var errEnoughRows = errors.New("the test has seen enough rows")

func read(file []byte, fields layout.Fields) (got table) {
	const enoughCells = 100_000 // two short rows far apart stand for a million blank ones
	origins := &engine.Origins{}
	book, err := openWorkbook(bytes.NewReader(file), origins.Named("in.xlsx"))
	if err != nil {
		return table{err: err}
	}
	opened, err := book.openSheet(book.sheets[0], book.origin, fields)
	if err != nil {
		return table{err: err}
	}
	log := engine.NewLog(origins)
	blocks, err := opened.blocks(book, log, false)
	if err != nil {
		return table{err: err}
	}
	got.err = engine.Each(context.Background(), opened.Rows(context.Background(), blocks, nil, log), func(b *engine.Batch) error {
		for row := range b.Rows {
			if len(got.rows)*len(b.Columns) > enoughCells {
				return errEnoughRows
			}
			texts := make([]string, len(b.Columns))
			for i, column := range b.Columns {
				texts[i] = string(column.Bytes(row))
			}
			got.rows = append(got.rows, texts)
			got.lines = append(got.lines, b.Position(row).Line())
		}
		return nil
	})
	return got
}

// workbookOf returns a workbook whose sheet, shared strings and styles are the given XML.
func workbookOf(t *testing.T, sheet, shared, styles string) []byte {
	t.Helper()
	parts := map[string]string{"xl/" + sheetPart(1): sheet, "xl/shared.xml": shared, "xl/styles.xml": styles}
	for _, part := range bookParts([]outSheet{{name: "Sheet1"}}, newStyles()) {
		if _, given := parts[part.name]; !given {
			parts[part.name] = part.text
		}
	}
	const related = "xl/_rels/workbook.xml.rels"
	parts[related] = strings.Replace(parts[related], "</", `<Relationship Id="s" Type="sharedStrings" Target="shared.xml"/></`, 1)
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, text := range parts {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		must(t, err)
		_, err = member.Write([]byte(text))
		must(t, err)
	}
	must(t, archive.Close())
	return file.Bytes()
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

const (
	sheetStart = `<worksheet><sheetData>`
	sheetEnd   = `</sheetData></worksheet>`
	someRows   = `<row r="1"><c r="A1" t="s"><v>0</v></c><c t="inlineStr"><is><t>b &amp; c_x000D_</t></is></c></row>` +
		`<row><c s="1"><v>45000.5</v></c><c t="b"><v>1</v></c></row><!-- a comment -->` +
		`<x:row r="5"><x:c t="str"><x:f>A1</x:f><x:v><![CDATA[</row>]]></x:v></x:c><x:c r="B5" t="s"><x:v>1</x:v></x:c></x:row>` +
		`<row r="6"/><row r="7"><c t="d" s="2"><v>2025-01-02T03:04:05Z</v></c><c s="2"><v>1.5E0</v></c></row>`
	someStrings = `<sst><si><t>a</t></si><si><r><t>中</t></r><r><t>&#x41;</t></r><rPh><t>guide</t></rPh></si><si/></sst>`
	someStyles  = `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[h]:mm"/></numFmts>` +
		`<cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="164"/></cellXfs></styleSheet>`
)

// damage cuts a random part out of text, repeats one, or puts a piece of markup in.
func damage(random *rand.Rand, text string) string {
	pieces := []string{"<", ">", "/", `"`, "&", "&#", "_x", "<!", "]]>", "<row>", "</c>", "<is>", "-1", "99999", "XFD", "\xff"}
	from := random.IntN(len(text))
	to := min(len(text), from+random.IntN(20))
	switch random.IntN(4) {
	case 0:
		return text[:from]
	case 1:
		return text[:from] + text[to:]
	case 2:
		return text[:to] + text[from:]
	}
	return text[:from] + pieces[random.IntN(len(pieces))] + text[from:]
}

// FuzzAnyParts reads any bytes as a workbook's parts. That may fail, but not by a panic, and the rows that it gives are sound.
func FuzzAnyParts(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 300 {
		parts := []string{sheetStart + someRows + sheetEnd, someStrings, someStyles}
		at := max(i%5-2, 0)
		parts[at] = damage(random, parts[at])
		f.Add(parts[0], parts[1], parts[2], uint8(random.Uint32()))
	}
	f.Fuzz(func(t *testing.T, sheet, shared, styles string, choice uint8) {
		fields := layout.Fields{
			Header: []string{"", "", "false", "2"}[choice%4], BlankRows: []string{"skip", "keep"}[choice>>2&1], OnBadRow: []string{"fail", "reject"}[choice>>3&1],
		}
		got := read(workbookOf(t, sheet, shared, styles), fields)
		if bug, ok := errors.AsType[*diag.Bug](got.err); ok {
			t.Fatalf("%v\n%s", bug, bug.Stack)
		}
		for n, row := range got.rows {
			if n > 0 && got.lines[n] <= got.lines[n-1] || !utf8.ValidString(strings.Join(row, " ")) {
				t.Fatalf("row %d is %q, at line %d", n, row, got.lines[n])
			}
		}
	})
}

// FuzzBlockEdges checks that a well-formed sheet gives the same rows wherever a block ends in it.
func FuzzBlockEdges(f *testing.F) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 60 {
		f.Add(random.Uint64(), uint16(random.Uint32()))
	}
	f.Fuzz(func(t *testing.T, seed uint64, edge uint16) {
		rows, want := randomRows(rand.New(rand.NewPCG(seed, 0)))
		padding := strings.Repeat(" ", blockBytes-len(sheetStart)-int(edge)%len(rows))
		got := read(workbookOf(t, sheetStart+padding+rows+sheetEnd, someStrings, someStyles), layout.Fields{Header: "false", Footer: new(0)})
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s\ngot  %q at %d, %v\nwant %q at %d", rows, got.rows, got.lines, got.err, want.rows, want.lines)
		}
	})
}

// randomRows returns the XML of some rows in one column, among text that only looks like the tags of rows.
func randomRows(random *rand.Rand) (xml string, want table) {
	pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	for line := 1; line <= 8; line++ {
		decoy := pick(`</row>`, `<row r="99">`, `<row><c><v>0</v></c></row>`)
		written, text := "row>", "row>"
		if random.IntN(2) == 0 {
			written, text = "<![CDATA["+decoy+"]]>", decoy
		}
		xml += pick(fmt.Sprintf(`<row r="%d">`, line), "<row>") + `<c t="inlineStr"><is><t>` + written + "</t></is></c>" +
			pick("", "", "<!--"+decoy+"-->") + pick("</row>", "</row>", "</row >") + pick("", "", "<!--"+decoy+decoy+"-->")
		want.rows = append(want.rows, []string{text})
		want.lines = append(want.lines, int64(line))
	}
	return xml, want
}

// FuzzAgainstExcelize has excelize write a workbook of random cells around a given text and number.
func FuzzAgainstExcelize(f *testing.F) {
	for i, text := range []string{"plain", " a <b> & c ", "two\nlines", "a\r\nb\tc", "中𠮷", "]]>", "007", "=1+1", "&amp;", "a_b_", "'\""} {
		f.Add(uint64(i), text, []float64{0.1, -19.99, 1e21, 1e-10, 123456789012345678, 0}[i%6])
	}
	f.Fuzz(func(t *testing.T, seed uint64, text string, number float64) {
		// excelize changes characters that XML lacks, and a text such as _x000D_ is ambiguous in what it writes.
		lacking := func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\r\n", r) || r >= 0xfffd && r <= 0xffff }
		if text == "" || len(text) > 1000 || strings.ContainsFunc(text, lacking) || strings.Contains(text, "_x") ||
			math.IsNaN(number) || math.IsInf(number, 0) {
			return
		}
		number, err := strconv.ParseFloat(strconv.FormatFloat(number, 'g', exactDigits, 64), 64) // excelize stores no more digits
		if err != nil {
			return
		}
		random := rand.New(rand.NewPCG(seed, 0))
		book := excelize.NewFile()
		must(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(seed%2 == 1)}))
		const width = 3
		var want [][]string
		for line := 1; line <= 6; line++ {
			row := make([]string, width)
			for i := range row {
				if line == 1 || random.IntN(5) > 0 { // the first row sets the table's width
					row[i] = setRandomCell(t, book, layout.ColumnName(i)+strconv.Itoa(line), random, text, number)
				}
			}
			if strings.Join(row, "") != "" {
				want = append(want, row)
			}
		}
		file, err := book.WriteToBuffer()
		must(t, err)
		got := read(file.Bytes(), layout.Fields{Header: "false", Footer: new(0)})
		sameRow := func(got, want []string) bool { return slices.EqualFunc(got, want, sameCell) }
		if got.err != nil || !slices.EqualFunc(got.rows, want, sameRow) {
			t.Errorf("got  %q, %v\nwant %q", got.rows, got.err, want)
		}
	})
}

// numberMark leads the wanted text of a number, which may be read in any form that has its value.
const numberMark = "\x00"

func sameCell(got, want string) bool {
	number, isNumber := strings.CutPrefix(want, numberMark)
	if !isNumber {
		return got == want
	}
	value, err := strconv.ParseFloat(got, 64)
	return err == nil && fmt.Sprint(value) == number
}

// setRandomCell sets a cell to a value of a random kind, and returns the text that it should be read as.
func setRandomCell(t *testing.T, book *excelize.File, cell string, random *rand.Rand, text string, number float64) string {
	t.Helper()
	const sheet = "Sheet1"
	setStyled := func(value any, formats ...string) {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &formats[random.IntN(len(formats))]})
		must(t, err, book.SetCellValue(sheet, cell, value), book.SetCellStyle(sheet, cell, cell, style))
	}
	day := time.Date(1905, 1, 1+random.IntN(70_000), 0, 0, 0, 0, time.UTC)
	switch random.IntN(6) {
	case 0:
		must(t, book.SetCellStr(sheet, cell, text))
		return text
	case 1:
		must(t, book.SetCellRichText(sheet, cell, []excelize.RichTextRun{{Text: "x "}, {Text: text, Font: &excelize.Font{Bold: true}}}))
		return "x " + text
	case 2:
		value := random.IntN(2) == 0
		must(t, book.SetCellBool(sheet, cell, value))
		return strconv.FormatBool(value)
	case 3:
		setStyled(number, "General", "0.00%", `#,##0.00 "days";[Red]-0`, "0.00E+00", `[$$-409]0\h`)
		return numberMark + fmt.Sprint(number)
	case 4:
		setStyled(day, "yyyy-mm-dd", "d mmm", `[$-804]yyyy"年"m"月"d"日";@`)
		return day.Format(cells.DateLayout)
	}
	datetime := day.Add(time.Duration(random.IntN(dayMillis)) * time.Millisecond)
	setStyled(datetime, "yyyy-mm-dd hh:mm:ss.000", "m/d/yy h:mm AM/PM")
	return datetime.Format(cells.TimestampLayout)
}

func TestTextFullOfRowEndsIsCutInOnePass(t *testing.T) {
	// Work that grows with the square of these texts would take hours.
	for _, c := range []struct{ before, repeated, after string }{{"", "row>", ""}, {"<![CDATA[", "</row>", "]]>"}} {
		text := strings.Repeat(c.repeated, blockBytes/2)
		sheet := sheetStart + `<row><c t="str"><v>` + c.before + text + c.after + `</v></c></row>` + sheetEnd
		got := read(workbookOf(t, sheet, someStrings, someStyles), layout.Fields{Header: "false", Footer: new(0)})
		if got.err != nil || len(got.rows) != 1 || got.rows[0][0] != text {
			t.Errorf("with %s repeated, got %d rows and the error %v", c.repeated, len(got.rows), got.err)
		}
	}
}

func TestASharedStringCannotBlowARowUp(t *testing.T) {
	const size = 8 << 20
	shared := "<sst><si><t>" + strings.Repeat("a", size) + "</t></si></sst>"
	sheet := sheetStart + "<row>" + strings.Repeat(`<c t="s"><v>0</v></c>`, engine.MaxCellBytes/size+1) + "</row>" + sheetEnd
	got := read(workbookOf(t, sheet, shared, someStyles), layout.Fields{})
	if got.err == nil || !strings.Contains(got.err.Error(), "limit") {
		t.Errorf("the error is %v", got.err)
	}
}
