package cells

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"decant/engine/diag"
	"decant/engine/rel"
)

// CheckUnit refuses an amount's unit if it is not the column's. The error completes a sentence about the cell.
func CheckUnit(unit []byte, t rel.Type) error {
	if len(unit) == 0 || string(unit) == t.Unit {
		return nil
	}
	if t.Unit == "" && string(unit) == percent {
		return errors.New("is a percentage, and others are numbers of 1 or more with no percent sign")
	}
	return fmt.Errorf("is in %s, and others are in %s", string(unit), t.Unit)
}

// KeptAsText reports whether an output whose numbers are floats, as JSON's and Excel's are, writes a column's cells as text.
func KeptAsText(t rel.Type) bool { return t.Doubtful() || t.Long || t.Amounts && t.HasInvalid }

// MayMixInJSON reports whether some of a column's cells may be numbers or booleans in JSON, and others words.
func MayMixInJSON(t rel.Type) bool {
	return t.HasInvalid && (t.Kind.IsNumber() || t.Kind == rel.Boolean) && !KeptAsText(t)
}

// UnitNotes tells of the columns that lose a currency, a percent sign or brackets in an output that holds numbers.
func UnitNotes(schema rel.Schema) (notes []diag.Note) {
	for _, column := range schema {
		if !column.Type.Amounts || !column.Type.Trusted() {
			continue
		}
		how := "such as -5 for (5)"
		if column.Type.Unit != "" {
			how = "without its " + column.Type.Unit
		}
		notes = append(notes, diag.Notef("column %s is written as plain numbers, %s", diag.Quote(column.Name), how).
			Hintf("cast it to text to keep the cells as they are"))
	}
	return notes
}

// TextNotes tells of the columns of numbers that KeptAsText makes text of, since some of their values are in doubt.
func TextNotes(schema rel.Schema) (notes []diag.Note) {
	for _, column := range schema {
		note := func(reason string) diag.Note {
			return diag.Notef("column %s is written as text, since %s", diag.Quote(column.Name), reason)
		}
		switch t := column.Type; {
		case t.Kind.IsNumber() && t.Doubtful():
			notes = append(notes, note("its decimal mark cannot be told").
				Hintf("for numbers, add types: {%s: decimal comma} or decimal point to the source", column.Name))
		case t.Amounts && t.HasInvalid:
			notes = append(notes, note("not all its cells are amounts of one unit").Hintf("for numbers, mend those with a replace step"))
		}
	}
	return notes
}

const percent = "%"

// ParseAmount reads trimmed text as people write a number in accounts: $1,234.50, 12,50 €, (200.00), 200.00-, −8,
// 1,25,000, full-width digits, and 12.5% as 0.125. unit is the currency or percent sign, if there is one.
func (n *Number) ParseAmount(text []byte, mark byte) (unit []byte, ok bool) {
	const fullWidthLead = 0xef
	if bytes.IndexByte(text, fullWidthLead) >= 0 {
		if bytes.ContainsRune(text, '，') && bytes.ContainsAny(text, "0123456789") {
			return nil, false // between ordinary digits, this comma parts a list
		}
		text = width.Fold.Bytes(text)
	}
	parts := takeApart(text)
	hasOneCurrency := (parts.before == nil) != (parts.after == nil) && string(parts.after) != percent
	if len(parts.digits) == 0 && parts.negative && hasOneCurrency { // Excel's accounting format has $- for zero
		parts.digits, parts.negative = []byte("0"), false
	}
	if len(parts.digits) == 0 || parts.digits[0] == '-' || parts.digits[0] == '+' || !n.parseMagnitude(parts.digits, mark) {
		return nil, false
	}
	unit = parts.before
	switch {
	case unit == nil:
		unit = parts.after
	case string(parts.after) == percent:
		return nil, false
	case parts.after != nil:
		unit = slices.Concat(unit, parts.after)
	}
	isCode := parts.glued && (parts.signed || n.Scale == 0 && !n.Grouped) // EUR2024, INR-10
	closesYen := string(parts.before) == "¥" && text[len(text)-1] == '-'  // on an invoice, that dash is no minus
	if unit != nil && (n.Exponent || n.Padded) || isCode || closesYen {
		return nil, false
	}
	if string(unit) == percent {
		n.divideByHundred()
	}
	n.Negative = parts.negative
	return unit, true
}

// amountParts is a cell without what may stand around an amount's digits.
type amountParts struct {
	digits, before, after []byte
	signed, negative      bool
	glued                 bool // a currency in letters comes first, with no space behind it
}

// takeApart peels off one sign and a unit at each end, in whatever order they stand: -$5, $-5, ($5) and $(5) all occur.
func takeApart(text []byte) (p amountParts) {
	const minus = "−"
	for len(text) > 0 {
		last := len(text) - 1
		lead, tail := 0, 0
		if p.before == nil {
			lead = currencyPrefix(text)
		}
		if p.after == nil {
			tail = unitSuffix(text)
		}
		switch {
		case lead > 0:
			p.before, text = text[:lead], text[lead:]
			p.glued = isLetter(p.before[lead-1]) && len(Trim(text)) == len(text)
		case tail > 0:
			p.after, text = text[len(text)-tail:], text[:len(text)-tail]
		case p.signed:
			p.digits = text
			return p
		case text[0] == '(' && text[last] == ')':
			p.signed, p.negative, text = true, true, text[1:last]
		case text[0] == '-' || text[0] == '+':
			p.signed, p.negative, text = true, text[0] == '-', text[1:]
		case bytes.HasPrefix(text, []byte(minus)):
			p.signed, p.negative, text = true, true, text[len(minus):]
		case text[last] == '-':
			p.signed, p.negative, text = true, true, text[:last]
		default:
			p.digits = text
			return p
		}
		text = Trim(text)
	}
	return p
}

// currencyWords leaves out the codes that are also common words or names, such as TOP, ALL and PHP. A longer word comes first.
var currencyWords = strings.Fields(`美元 港元 欧元 日元 元 円 圆 원 zł Kč Ft lei kr. kr Rs. Rs Rp. Rp Fr. руб.
	USD EUR GBP JPY CNY RMB HKD TWD CHF CAD AUD NZD SGD INR KRW SEK NOK DKK PLN CZK HUF BRL MXN RUB ZAR IDR MYR THB VND AED NGN`)

// pointCurrencies are those whose users mostly write a decimal point, so that $3.459 in a file with commas is a price of fuel.
var pointCurrencies = strings.Fields("$ US$ £ ¥ 元 USD GBP CNY RMB")

// currencyPrefix returns the size of the currency that text starts with. A sign may follow a country's letters, as in HK$.
func currencyPrefix(text []byte) int {
	if isDigit(text[0]) {
		return 0
	}
	at := 0
	for at < min(2, len(text)) && text[at]-'A' < 26 {
		at++
	}
	if sign, size := utf8.DecodeRune(text[at:]); unicode.Is(unicode.Sc, sign) {
		return at + size
	}
	for _, word := range currencyWords {
		if bytes.HasPrefix(text, []byte(word)) {
			return len(word)
		}
	}
	return 0
}

// unitSuffix returns the size of the currency or percent sign that text ends in.
func unitSuffix(text []byte) int {
	if isDigit(text[len(text)-1]) {
		return 0
	}
	if sign, size := utf8.DecodeLastRune(text); sign == '%' || unicode.Is(unicode.Sc, sign) {
		return size
	}
	for _, word := range currencyWords {
		if bytes.HasSuffix(text, []byte(word)) {
			return len(word)
		}
	}
	return 0
}

var lakhs = regexp.MustCompile(`^[1-9]\d?(?:,\d\d)+,\d{3}(?:\.\d+)?$`)

// parseMagnitude is Parse that also takes the groups of two that India uses.
func (n *Number) parseMagnitude(digits []byte, mark byte) bool {
	if n.Parse(digits, mark) {
		return true
	}
	if mark == ',' || !lakhs.Match(digits) {
		return false
	}
	ok := n.Parse(bytes.ReplaceAll(digits, []byte(","), nil), '.')
	n.Grouped = true
	return ok
}

// divideByHundred moves the point of a number that has no sign or exponent.
func (n *Number) divideByHundred() {
	grouped := n.Grouped
	whole, fraction, _ := bytes.Cut(n.AppendPlain([]byte("00")), []byte("."))
	point := len(whole) - 2
	n.Parse(slices.Concat(whole[:point], []byte("."), whole[point:], fraction), '.')
	n.Grouped, n.Padded = grouped, false
}

var (
	measure = regexp.MustCompile(`^[-+−]?\d[\d.,]* ?([\p{L}°℃℉‰][\p{L}/²³]{0,5})$`)
	// Only cents or groups of digits tell an amount such as RM 900.00 from a name such as Rm 900.
	leadingUnit = regexp.MustCompile(`^([A-Z][A-Za-z]{0,2}[./]?) ?-?\d[\d.,]*[.,]\d{2,3}$`)
	// 3A is a seat or a class, and 3rd a rank.
	notUnit = regexp.MustCompile(`^(?:[A-Z]|st|nd|rd|th)$`)
	// Years have one width, so text orders them rightly.
	namedYear = regexp.MustCompile(`^(?:19|20)\d\d ?[年년]`)
)

// UnknownUnit returns the unit of trimmed text that is a number with a short word beside it, such as 12 kg, or else nothing.
func UnknownUnit(text []byte) string {
	if found := leadingUnit.FindSubmatch(text); found != nil && (len(found[1]) > 1 || text[1] == ' ') { // E11.65 is a diagnosis
		return string(found[1])
	}
	found := measure.FindSubmatch(text)
	if found == nil || namedYear.Match(text) || notUnit.Match(found[1]) && !bytes.ContainsRune(text, ' ') {
		return ""
	}
	return string(found[1])
}
