package xlsx

import (
	"fmt"
	"html"
	"strings"
)

const (
	prolog         = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	mainSpace      = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	packageSpace   = "http://schemas.openxmlformats.org/package/2006/"
	relationsSpace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	mediaType      = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

// outPart is a member of a written workbook's zip.
type outPart struct{ name, text string }

// sheetPart returns the name of a sheet's part below xl. Sheets count from 1.
func sheetPart(number int) string { return fmt.Sprintf("worksheets/sheet%d.xml", number) }

// bookParts returns all of a written workbook but its sheets.
func bookParts(sheets []outSheet, styles *outStyles) []outPart {
	var types, entries, relations, filters strings.Builder
	for i, sheet := range sheets {
		number, name := i+1, html.EscapeString(sheet.name)
		fmt.Fprintf(&types, `<Override PartName="/xl/%s" ContentType="%sworksheet+xml"/>`, sheetPart(number), mediaType)
		fmt.Fprintf(&entries, `<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, name, number)
		fmt.Fprintf(&relations, `<Relationship Id="rId%d" Type="%s/worksheet" Target="%s"/>`, number, relationsSpace, sheetPart(number))
		if sheet.lastColumn != "" { // Excel keeps a filter's range under this name too
			fmt.Fprintf(&filters, `<definedName name="_xlnm._FilterDatabase" localSheetId="%d" hidden="1">'%s'!$A$1:$%s$%d</definedName>`,
				i, html.EscapeString(strings.ReplaceAll(sheet.name, "'", "''")), sheet.lastColumn, sheet.rows)
		}
	}
	names := ""
	if filters.Len() > 0 {
		names = "<definedNames>" + filters.String() + "</definedNames>"
	}
	return []outPart{
		{"xl/styles.xml", styles.part()},
		{"xl/workbook.xml", `<workbook xmlns="` + mainSpace + `" xmlns:r="` + relationsSpace + `">` +
			`<bookViews><workbookView/></bookViews><sheets>` + entries.String() + `</sheets>` + names + `</workbook>`},
		{"xl/_rels/workbook.xml.rels", `<Relationships xmlns="` + packageSpace + `relationships">` + relations.String() +
			fmt.Sprintf(`<Relationship Id="rId%d" Type="%s/styles" Target="styles.xml"/></Relationships>`, len(sheets)+1, relationsSpace)},
		{"_rels/.rels", `<Relationships xmlns="` + packageSpace + `relationships">` +
			`<Relationship Id="rId1" Type="` + relationsSpace + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"[Content_Types].xml", `<Types xmlns="` + packageSpace + `content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + mediaType + `sheet.main+xml"/>` + types.String() +
			`<Override PartName="/xl/styles.xml" ContentType="` + mediaType + `styles+xml"/></Types>`},
	}
}
