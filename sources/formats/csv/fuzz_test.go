package csv

import (
	"bytes"
	"context"
	stdcsv "encoding/csv"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/content"
	"decant/sources/formats/decode"
	"decant/sources/formats/encode"
	"decant/sources/layout"
)

// null stands for a null cell in these tests' rows.
const null = "\xff"

// table is what reading a text gave. Rows read before an error are kept.
type table struct {
	names []string
	rows  [][]string
	lines []int64
	err   error
}

func read(text []byte, reader Reader) (got table) {
	origins := &engine.Origins{}
	opened, err := reader.ReadHeader(bytes.NewReader(text), origins.Named("in.csv"))
	if err != nil {
		return table{err: err}
	}
	got.names = opened.Names
	log := engine.NewLog(origins)
	rows := opened.Rows(context.Background(), opened.Blocks(content.Held(bytes.NewReader(text)), log), nil, log)
	got.err = engine.Each(context.Background(), rows, func(b *engine.Batch) error {
		for row := range b.Rows {
			cells := make([]string, len(b.Columns))
			for i, column := range b.Columns {
				cells[i] = string(column.Bytes(row))
				if column.Cells[row].IsNull() {
					cells[i] = null
				}
			}
			got.rows = append(got.rows, cells)
			got.lines = append(got.lines, b.Position(row).Line())
		}
		return nil
	})
	return got
}

// exactly returns the options under which nothing is detected and no row of nulls is skipped.
func exactly(delimiter string) Reader {
	return Reader{Delimiter: delimiter, Quote: `"`, Escape: doubling, Fields: layout.Fields{Header: "1", BlankRows: "keep", Footer: new(0)}}
}

// header returns the line that names some columns.
func header(delimiter string, width int) string {
	return strings.Join(layout.Unnamed(width), delimiter) + "\n"
}

// atBlockEdge returns a header, one long row and body, such that the first block's read ends edge bytes into body.
func atBlockEdge(delimiter string, width int, body string, edge int) []byte {
	rest := strings.Repeat(delimiter+"x", width-1) + "\n"
	return []byte(header(delimiter, width) + strings.Repeat("x", decode.BlockBytes-edge-len(rest)) + rest + body)
}

// maxFuzzBytes keeps an input well inside one block.
const maxFuzzBytes = 4096

// randomText joins up to n random parts.
func randomText(random *rand.Rand, n int, parts ...string) string {
	var text strings.Builder
	for range random.IntN(n + 1) {
		text.WriteString(parts[random.IntN(len(parts))])
	}
	return text.String()
}

// randomRecords returns well-formed records, whose quoted cells hold quotes, delimiters and line breaks.
func randomRecords(random *rand.Rand, delimiter string) string {
	var text strings.Builder
	width := 1 + random.IntN(4)
	for range 1 + random.IntN(6) {
		cells := make([]string, width)
		for i := range cells {
			cells[i] = randomText(random, 3, "a", "7", " ", "中", strings.Repeat("long", 17))
			if random.IntN(3) == 0 {
				cells[i] = `"` + randomText(random, 4, "a", `""`, "\n", "\r\n", delimiter, "eight by") + `"`
			}
		}
		text.WriteString(strings.Join(cells, delimiter) + []string{"\n", "\r\n"}[random.IntN(2)])
	}
	return text.String()
}

// runeDelimiters are of one character, as encoding/csv needs.
var runeDelimiters = []string{",", "\t", ";", "，"}

// FuzzAgainstEncodingCSV compares the cells of any text that encoding/csv reads as records of one width.
func FuzzAgainstEncodingCSV(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 200 {
		f.Add(randomRecords(random, runeDelimiters[i%len(runeDelimiters)]), uint8(i), uint16(random.Uint32()))
	}
	f.Add("a,\"b\r\nc\"\r\n,\r\n\r\n\"\",d", uint8(0), uint16(10)) // the edge is inside a CRLF
	f.Fuzz(func(t *testing.T, body string, choice uint8, edge uint16) {
		delimiter := runeDelimiters[int(choice)%len(runeDelimiters)]
		// Here a lone carriage return ends a line, and text has to be UTF-8.
		if len(body) > maxFuzzBytes || !utf8.ValidString(body) || strings.Count(body, "\r") != strings.Count(body, "\r\n") {
			return
		}
		reference := stdcsv.NewReader(strings.NewReader(body))
		reference.Comma, _ = utf8.DecodeRuneInString(delimiter)
		want, err := reference.ReadAll()
		if err != nil || len(want) == 0 {
			return
		}
		width := len(want[0])
		got := read(atBlockEdge(delimiter, width, body, int(edge)%(len(body)+1)), exactly(delimiter))
		if got.err != nil {
			t.Fatal(got.err)
		}
		// encoding/csv has no null, and drops the carriage return of a line break in quotes.
		rows := got.rows[1:]
		for _, row := range rows {
			for i, cell := range row {
				row[i] = strings.ReplaceAll(strings.TrimPrefix(cell, null), "\r\n", "\n")
			}
		}
		if width == 1 { // it also skips a blank line, which here is the column's null
			isEmpty := func(row []string) bool { return row[0] == "" }
			rows, want = slices.DeleteFunc(rows, isEmpty), slices.DeleteFunc(want, isEmpty)
		}
		if !slices.EqualFunc(rows, want, slices.Equal) {
			t.Errorf("got  %q\nwant %q", rows, want)
		}
	})
}

// anyDelimiters adds those of several characters, and those with spaces.
var anyDelimiters = slices.Concat(runeDelimiters, []string{"||", ", ", " ", " | ", ";  ", "\t ", "aba"})

// FuzzBlockEdges checks that rows, lines and errors do not depend on where a block ends, in malformed text too.
func FuzzBlockEdges(f *testing.F) {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range 300 {
		delimiter := anyDelimiters[i%len(anyDelimiters)]
		body := randomRecords(random, delimiter)
		if i%2 == 0 {
			body = randomText(random, 30, "a", `"`, "\n", "\r", " ", delimiter, delimiter, delimiter[:1])
		}
		f.Add(body, uint8(i%len(anyDelimiters)), uint16(random.Uint32()))
	}
	f.Add("1 | \"two\nlines\"\n", uint8(slices.Index(anyDelimiters, " | ")), uint16(11))
	f.Fuzz(func(t *testing.T, body string, choice uint8, edge uint16) {
		if len(body) > maxFuzzBytes || !utf8.ValidString(body) { // bad UTF-8 fails its whole block
			return
		}
		const width = 3
		delimiter := anyDelimiters[int(choice)%len(anyDelimiters)]
		reader := exactly(delimiter)
		reader.OnBadRow = "reject"
		whole := read(atBlockEdge(delimiter, width, body, 0), reader)
		cut := read(atBlockEdge(delimiter, width, body, int(edge)%(len(body)+1)), reader)
		sameRows := reflect.DeepEqual(cut.rows[1:], whole.rows[1:]) && slices.Equal(cut.lines, whole.lines)
		if !sameRows || message(cut.err) != message(whole.err) {
			t.Errorf("in two blocks: %q at %d, %v\nin one: %q at %d, %v",
				cut.rows[1:], cut.lines, cut.err, whole.rows[1:], whole.lines, whole.err)
		}
	})
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// FuzzWriteThenRead checks that written cells are read back, with null and empty text kept apart.
// The input is the cells with a NUL between them.
func FuzzWriteThenRead(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 200 {
		cells := randomText(random, 40,
			"\x00", "\x00", "\x00"+null+"\x00", "a", `"`, "\n", "\r", " ", ",", "|", "\t", "，", strings.Repeat("b", 49))
		f.Add(cells, uint8(random.Uint32()), uint8(random.Uint32()), random.IntN(2) == 0, random.IntN(4) == 0)
	}
	f.Fuzz(func(t *testing.T, joined string, choice, columns uint8, crlf, quoteAll bool) {
		width := 1 + int(columns)%4
		cells := strings.Split(joined, "\x00")
		if len(cells) < width || slices.ContainsFunc(cells, func(cell string) bool { return cell != null && !utf8.ValidString(cell) }) {
			return
		}
		rows := slices.Collect(slices.Chunk(cells[:len(cells)/width*width], width))
		style := Style{Header: true, Delimiter: anyDelimiters[int(choice)%len(anyDelimiters)], LineEnd: "\n", QuoteAll: quoteAll}
		if crlf {
			style.LineEnd = "\r\n"
		}
		text := write(t, style, rows)
		if got := read(text, exactly(style.Delimiter)); got.err != nil || !reflect.DeepEqual(got.rows, rows) {
			t.Errorf("wrote %q\nas    %q\nread  %q, %v", rows, text, got.rows, got.err)
		}
	})
}

func write(t *testing.T, style Style, rows [][]string) []byte {
	t.Helper()
	width := len(rows[0])
	builder := engine.NewBuilder(width)
	for _, row := range rows {
		cells := make([]engine.Cell, width)
		for i, text := range row {
			if text != null {
				cells[i] = builder.AddString(text, engine.Bare)
			}
		}
		builder.AddRow(cells, 0)
	}
	var text bytes.Buffer
	err := encode.Write(context.Background(), &text, engine.Morsels(builder.Morsel()), style.Layout(rel.Untyped(layout.Unnamed(width))))
	if err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}

// FuzzAnyBytes runs detection and reading on any bytes. They may fail, but not by a panic, and the rows that they give are sound.
func FuzzAnyBytes(f *testing.F) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 300 {
		text := randomText(random, 40,
			"name", "12", "2025-01-02", "A title", "#", "sep=", ",", ",", ";", "\t", "|", "，", `"`, " ", "\n", "\n", "\r", "\x00", "\xb2")
		f.Add([]byte(strings.ToValidUTF8(text, "")), uint8(random.Uint32()))
		f.Add([]byte(text), uint8(random.Uint32()))
	}
	f.Fuzz(func(t *testing.T, text []byte, options uint8) {
		got := read(text, Reader{Fields: layout.Fields{
			Header:    []string{"", "", "false", "2"}[options%4],
			OnBadRow:  []string{"fail", "reject"}[options/4%2],
			BlankRows: []string{"", "keep", "skip"}[options/8%3],
		}})
		if bug, ok := errors.AsType[*diag.Bug](got.err); ok {
			t.Fatalf("%v\n%s", bug, bug.Stack)
		}
		for n, row := range got.rows {
			if len(row) != len(got.names) || n > 0 && got.lines[n] <= got.lines[n-1] {
				t.Fatalf("under %q, the rows are %q at %d", got.names, got.rows, got.lines)
			}
			for _, cell := range row {
				if cell != null && !utf8.ValidString(cell) {
					t.Fatalf("the cell %q is not UTF-8", cell)
				}
			}
		}
	})
}
