package xlsx

import (
	"bytes"
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"decant/engine/cells"
	"decant/engine/rel"
	"decant/sources/layout"
)

// The attributes that give a cell one of the styles that every written workbook has.
const (
	headerStyle      = ` s="1"`
	wholeStyle       = ` s="2"`
	dateStyle        = ` s="3"`
	timestampStyle   = ` s="4"`
	millisecondStyle = ` s="5"`

	firstNumberStyle = 2
)

// outStyles holds the number formats of a written workbook, one for each style from firstNumberStyle on.
type outStyles struct{ codes []string }

func newStyles() *outStyles {
	return &outStyles{codes: []string{"0", `yyyy\-mm\-dd`, `yyyy\-mm\-dd\ hh:mm:ss`, `yyyy\-mm\-dd\ hh:mm:ss.000`}}
}

// style returns the attribute that gives a cell a number format.
func (s *outStyles) style(code string) string {
	if !slices.Contains(s.codes, code) {
		s.codes = append(s.codes, code)
	}
	return fmt.Sprintf(` s="%d"`, firstNumberStyle+slices.Index(s.codes, code))
}

func (s *outStyles) part() string {
	const firstOwnFormat = 164 // those below are built in
	var formats, styles strings.Builder
	for i, code := range s.codes {
		fmt.Fprintf(&formats, `<numFmt numFmtId="%d" formatCode="%s"/>`, firstOwnFormat+i, html.EscapeString(code))
		fmt.Fprintf(&styles, `<xf numFmtId="%d" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>`, firstOwnFormat+i)
	}
	return fmt.Sprintf(`<styleSheet xmlns="`+mainSpace+`"><numFmts count="%d">%s</numFmts>`+
		`<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>`+
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>`+
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>`+
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>`+
		`<cellXfs count="%d"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>`+
		`<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/>%s</cellXfs>`+
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`,
		len(s.codes), formats.String(), firstNumberStyle+len(s.codes), styles.String())
}

// outColumn is a column that is being written.
type outColumn struct {
	rel.Column
	letters string
	// These are the styles of a number with its unit first, with its unit last, and with all the column's decimals. Each may be empty.
	unitFirst, unitLast, decimals string
}

func (s *outStyles) columnsOf(schema rel.Schema) []outColumn {
	columns := make([]outColumn, len(schema))
	for i, column := range schema {
		c, t := outColumn{Column: column, letters: layout.ColumnName(i)}, column.Type
		if t.Kind == rel.Decimal && t.Scale <= exactDigits {
			c.decimals = s.style("0" + fractionCode(t.Kind, t.Scale))
		}
		if t.Unit == "%" {
			c.unitLast = s.style("0" + fractionCode(t.Kind, t.Scale-2) + "%")
			c.unitFirst = c.unitLast
		} else if t.Unit != "" {
			amount := "#,##0" + fractionCode(t.Kind, t.Scale)
			c.unitFirst, c.unitLast = s.style(`"`+t.Unit+`"`+amount), s.style(amount+`" `+t.Unit+`"`)
		}
		columns[i] = c
	}
	return columns
}

// fractionCode returns the part of a number format that shows every decimal.
func fractionCode(kind rel.Kind, scale int) string {
	const mostDecimals = 30 // in any format of Excel's
	switch {
	case kind == rel.Float:
		return ".00" + strings.Repeat("#", exactDigits-2)
	case scale <= 0:
		return ""
	}
	return "." + strings.Repeat("0", min(scale, mostDecimals))
}

// styleOf returns the style that shows a number much as its cell did. It is empty for the General format.
func (c *outColumn) styleOf(text []byte, number *cells.Number) string {
	const generalDigits = 11 // beyond them, the General format shows 1.38E+11
	if c.Type.Unit != "" {
		bare := bytes.Trim(text, "+-−()., ")
		if first, _ := utf8.DecodeRune(bare); !unicode.IsDigit(first) {
			return c.unitFirst
		}
		if last, _ := utf8.DecodeLastRune(bare); !unicode.IsDigit(last) {
			return c.unitLast
		}
	}
	switch {
	case number.Exponent:
	case number.Scale == 0 && number.Digits > generalDigits:
		return wholeStyle
	case number.Scale == c.Type.Scale:
		return c.decimals
	}
	return ""
}
