package file

import (
	"decant/sources/formats"
	"decant/sources/formats/csv"
	"decant/sources/formats/fixed"
	"decant/sources/formats/html"
	"decant/sources/formats/json"
	"decant/sources/formats/lines"
	"decant/sources/formats/logfmt"
	"decant/sources/formats/markdown"
	"decant/sources/formats/parquet"
	"decant/sources/formats/table"
	"decant/sources/formats/xlsx"
	"decant/sources/formats/xml"
)

// all lists the formats. A new format needs an entry here, and no change to any other file.
// The first is the default, for a file whose name and content tell nothing.
var all = []*formats.Format{
	csv.Format, csv.Tabbed, json.Format, json.Lines, xml.Format, parquet.Format, xlsx.Format, html.Format,
	fixed.Format, lines.Format, logfmt.Format, markdown.Format, table.Format,
}

// unread lists the signatures of files that no format reads. They would otherwise be reported as text in an unknown encoding.
var unread = []struct {
	offset            int
	magic, what, hint string
}{
	{0, "\xd0\xcf\x11\xe0", "an old .xls workbook, or is locked with a password", "save it as a plain .xlsx"},
	{0, "\xfd7zXZ\x00", "compressed with xz", "pipe it in through xzcat"},
	{4, "1AY&SY", "compressed with bzip2", "pipe it in through bzcat"},
	{0, "7z\xbc\xaf", "a 7z archive", "unpack it first"},
	{0, "Rar!\x1a", "a RAR archive", "unpack it first"},
	{256, "\x00ustar", "a tar archive", "unpack it first"},
}
