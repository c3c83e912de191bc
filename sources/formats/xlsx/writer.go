package xlsx

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/internal/lazy"
	"decant/sources/content"
	"decant/sources/formats"
)

type writer struct {
	Sheet string `help:"The sheet's name, by default Sheet1. Outputs to one workbook each name their own"`
}

func (w *writer) Encoder() (formats.Encoder, error) {
	sheet := cmp.Or(w.Sheet, "Sheet1")
	encode := func(ctx context.Context, to io.Writer, schema rel.Schema, rows engine.Stream, pass engine.Pass) error {
		book := newBook(to)
		if err := book.Add(ctx, sheet, schema, rows, pass); err != nil {
			return err
		}
		return book.Close()
	}
	return formats.Encoder{Encode: encode, Sheet: w.Sheet, NewBook: newBook}, checkSheetName(sheet)
}

// notInSheetName also matches the form in which a workbook escapes a character, since readers disagree on it in a name.
var notInSheetName = lazy.Regexp(`[:\\/?*\[\]\p{Cc}\x{fffe}\x{ffff}]|_x[[:xdigit:]]{4}_`)

func checkSheetName(name string) error {
	const maxChars = 31
	switch found := notInSheetName().FindString(name); {
	case len(utf16.Encode([]rune(name))) > maxChars:
		return diag.Usagef("the sheet name %s is longer than Excel's limit of %d characters", diag.Quote(name), maxChars).Hintf("shorten it")
	case found != "":
		return diag.Usagef("the sheet name %s has %s, which Excel does not allow", diag.Quote(name), diag.Quote(found)).
			Hintf(`a sheet's name has none of : \ / ? * [ ]`)
	case strings.Trim(name, "'") != name:
		return diag.Usagef("the sheet name %s starts or ends with an apostrophe, which Excel does not allow", diag.Quote(name)).Hintf("leave it out")
	case strings.EqualFold(name, "History"):
		return diag.Usagef("Excel keeps the sheet name %s for itself", diag.Quote(name)).Hintf("choose another")
	}
	return nil
}

// outBook is a workbook that is being written.
type outBook struct {
	archive *zip.Writer
	sheets  []outSheet
	styles  *outStyles
}

// outSheet is a sheet that has been written. lastColumn is in letters, and empty if there is no column.
type outSheet struct {
	name, lastColumn string
	rows             int64
}

func newBook(w io.Writer) formats.BookWriter {
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		const level = 2 // the XML repeats itself, so more effort gains little
		return flate.NewWriter(w, level)
	})
	return &outBook{archive: archive, styles: newStyles()}
}

func (b *outBook) Add(ctx context.Context, name string, schema rel.Schema, rows engine.Stream, pass engine.Pass) error {
	if len(schema) > maxColumns {
		return diag.Errorf("%s are more than Excel's limit of %s", diag.Count(len(schema), "column"), diag.Number(maxColumns)).
			Hintf("write CSV or Parquet")
	}
	// A currency or percent sign lives on in the cells' format.
	unitless := slices.DeleteFunc(slices.Clone(schema), func(column rel.Column) bool { return column.Type.Unit != "" })
	for _, note := range slices.Concat(cells.UnitNotes(unitless), cells.TextNotes(schema)) {
		pass.Log.Add(0, note)
	}
	member, err := content.AddMember(b.archive, "xl/"+sheetPart(len(b.sheets)+1))
	if err != nil {
		return err
	}
	sheet, columns := outSheet{name: name}, b.styles.columnsOf(schema)
	if len(columns) > 0 {
		sheet.lastColumn = columns[len(columns)-1].letters
	}
	sheet.rows, err = writeSheet(ctx, member, columns, rows, pass.Log)
	b.sheets = append(b.sheets, sheet)
	return err
}

func (b *outBook) Close() error {
	for _, part := range bookParts(b.sheets, b.styles) {
		member, err := content.AddMember(b.archive, part.name)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(member, prolog+part.text); err != nil {
			return err
		}
	}
	return b.archive.Close()
}
