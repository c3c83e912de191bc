// Package xlsx reads and writes Excel workbooks. A sheet's XML is streamed: cut
// into blocks of whole rows that are parsed on all cores, and written a batch at a time.
package xlsx

import (
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/content"
)

// Excel's limits. A cell's characters are counted in UTF-16.
const (
	maxRows      = 1 << 20
	maxColumns   = 1 << 14
	maxCellChars = 32_767
)

// The limits on what a small file may unpack to.
const (
	// maxPartBytes bounds a part that is read whole, and one row or string of a part that is streamed.
	maxPartBytes = 64 << 20
	// maxExpansion bounds how many times its packed size a part beyond maxPartBytes is. Real sheets stay below 50.
	maxExpansion = 200
	// maxSharedBytes bounds the strings that cells share, which are held in memory.
	maxSharedBytes = 1 << 30
)

// workbook is what has to be known before a sheet can be read.
type workbook struct {
	origin  engine.Origin
	parts   map[string]*zip.File // by path, in lower case
	sheets  []sheetEntry
	strings string // the path of the shared strings, if any
	styles  []timeFormat
	is1904  bool
	shared  *sharedStrings
	names   []definedName
	// uncomputed says that its formulas are to be computed when it is opened.
	uncomputed bool
}

type sheetEntry struct {
	name, part string
	hidden     bool
}

// isWorkbook reports whether a zip is a workbook.
func isWorkbook(c io.ReaderAt, name string) (bool, error) {
	b, err := openParts(c, engine.Origin{Name: name})
	return err == nil && b.parts["[content_types].xml"] != nil && b.parts["_rels/.rels"] != nil, err
}

func openParts(c io.ReaderAt, origin engine.Origin) (*workbook, error) {
	archive, err := content.OpenZip(c, origin.Name)
	if err != nil {
		return nil, err
	}
	b := &workbook{origin: origin, parts: map[string]*zip.File{}}
	for _, file := range archive.File {
		b.parts[strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))] = file
	}
	return b, nil
}

func openWorkbook(c io.ReaderAt, origin engine.Origin) (*workbook, error) {
	start, err := content.Start(c, len(content.ZipMagic))
	if err != nil {
		return nil, err
	}
	if string(start) != content.ZipMagic {
		return nil, diag.Errorf("%s is not a workbook", origin.Name).Hintf("if it is text, name its format")
	}
	b, err := openParts(c, origin)
	if err != nil {
		return nil, err
	}
	root, err := b.relations("")
	if err != nil {
		return nil, err
	}
	main := root.ofType("officeDocument")
	if !strings.HasSuffix(main, ".xml") {
		return nil, diag.Errorf("%s is not an .xlsx workbook", origin.Name).Hintf("save it as one")
	}
	var book struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
		Names       []definedName `xml:"definedNames>definedName"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
	}
	if err := b.decode(main, &book); err != nil {
		return nil, err
	}
	related, err := b.relations(main)
	if err != nil {
		return nil, err
	}
	for _, sheet := range book.Sheets {
		at := slices.IndexFunc(related, func(r relation) bool { return r.ID == sheet.ID && path.Base(r.Type) == "worksheet" })
		if at >= 0 {
			hidden := sheet.State != "" && sheet.State != "visible"
			b.sheets = append(b.sheets, sheetEntry{name: sheet.Name, part: related[at].Target, hidden: hidden})
		}
	}
	if len(b.sheets) == 0 {
		return nil, diag.Errorf("%s has no sheet of cells", origin.Name)
	}
	b.is1904, b.names, b.uncomputed = book.Properties.Date1904, book.Names, book.Calculation.OnLoad
	b.shared = &sharedStrings{book: b}
	b.strings = related.ofType("sharedStrings")
	return b, b.readStyles(related.ofType("styles"))
}

type relation struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

type relations []relation

// relations returns the parts that a part, or else the whole package, refers to, each by its full path.
func (b *workbook) relations(part string) (relations, error) {
	var list struct {
		Items relations `xml:"Relationship"`
	}
	folder, _ := path.Split(part)
	err := b.decode(relationsOf(part), &list)
	for i, item := range list.Items {
		target, absolute := strings.CutPrefix(item.Target, "/")
		list.Items[i].Target = target
		if !absolute {
			list.Items[i].Target = path.Join(folder, target)
		}
	}
	return list.Items, err
}

func relationsOf(part string) string {
	folder, name := path.Split(part)
	return folder + "_rels/" + name + ".rels"
}

func (list relations) ofType(name string) string {
	for _, item := range list {
		if path.Base(item.Type) == name {
			return item.Target
		}
	}
	return ""
}

// open returns a part's bytes. A zip's reader fails if they are more than the part declares.
func (b *workbook) open(part string, limit uint64) (io.Reader, error) {
	file := b.parts[strings.ToLower(part)]
	if file == nil {
		return nil, damaged(b.origin, fmt.Errorf("it lacks %s", part))
	}
	limit = min(limit, max(maxPartBytes, maxExpansion*file.CompressedSize64))
	if file.UncompressedSize64 > limit {
		return nil, b.origin.Errorf("%s unpacks to %d MB, more than its limit of %d MB", part, file.UncompressedSize64>>20, limit>>20)
	}
	stream, err := file.Open() // it holds only memory, so it needs no closing
	return stream, damaged(b.origin, err)
}

func (b *workbook) decode(part string, into any) error {
	stream, err := b.open(part, maxPartBytes)
	if err != nil {
		return err
	}
	return damaged(b.origin, xml.NewDecoder(stream).Decode(into))
}

func damaged(origin engine.Origin, err error) error {
	if err == nil {
		return nil
	}
	return origin.Errorf("the workbook is damaged: %v", err) // a wrapped io.EOF would be taken for the end of the rows
}

// cellStyle is an xf element, or an AlternateContent that has some in each of its branches, as Hancom Office writes.
type cellStyle struct {
	XMLName  xml.Name
	Format   int         `xml:"numFmtId,attr"`
	Choice   []cellStyle `xml:"Choice>xf"`
	Fallback []cellStyle `xml:"Fallback>xf"`
}

// plainStyles returns the styles that cells refer to by number.
func plainStyles(written []cellStyle) (styles []cellStyle) {
	for _, style := range written {
		switch {
		case style.XMLName.Local == "xf":
			styles = append(styles, style)
		case len(style.Fallback) > 0:
			styles = append(styles, style.Fallback...)
		default:
			styles = append(styles, style.Choice...)
		}
	}
	return styles
}

func (b *workbook) readStyles(part string) error {
	var styles struct {
		Formats []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells struct {
			Styles []cellStyle `xml:",any"`
		} `xml:"cellXfs"`
	}
	if part == "" {
		return nil
	}
	if err := b.decode(part, &styles); err != nil {
		return err
	}
	own := map[int]timeFormat{}
	for _, format := range styles.Formats {
		own[format.ID] = timeFormatOf(format.Code)
	}
	for _, style := range plainStyles(styles.Cells.Styles) {
		format, isOwn := own[style.Format]
		if !isOwn {
			format = builtInTimeFormat(style.Format)
		}
		b.styles = append(b.styles, format)
	}
	return nil
}
