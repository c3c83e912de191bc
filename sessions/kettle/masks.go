package kettle

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"decant/engine/formula"
)

// kind is one of Kettle's types.
type kind uint8

const (
	unknown kind = iota // It is not stated, as for a query's column.
	text
	integer
	number
	bigNumber
	boolean
	date
)

var kinds = map[string]kind{
	"": unknown, "-": unknown, "none": unknown, "string": text, "json": text, "integer": integer, "number": number,
	"bignumber": bigNumber, "boolean": boolean, "date": date, "timestamp": date,
}

func (k kind) isNumber() bool { return k == integer || k == number || k == bigNumber }

// String returns the name of the nearest type in a recipe.
func (k kind) String() string {
	return [...]string{"unknown", "text", "integer", "decimal", "decimal", "boolean", "timestamp"}[k]
}

// format is a type, with how its values are written as text.
type format struct {
	kind                 kind
	mask, decimal, group string
	// onlyMillis is set for a Date. In its mask any run of S counts milliseconds, where a Timestamp's is a fraction.
	onlyMillis bool
}

const timestampMask = "yyyy/MM/dd HH:mm:ss.SSSSSSSSS"

// formatOf reads a field's type and mask, whose tags each type of step spells in its own way.
func (s *step) formatOf(field *element) format {
	f := s.formatNamed(field.get("type", "value_type", "target_type"), field.get("format", "conversion_mask", "target_format", "mask"))
	f.decimal = field.get("decimal", "decimal_symbol", "target_decimal_symbol")
	f.group = field.get("group", "grouping_symbol", "target_grouping_symbol")
	return f
}

// formatNamed returns the format of a type, by Kettle's name for it, with a mask.
func (s *step) formatNamed(name, mask string) format {
	k, known := kinds[strings.ToLower(name)]
	if !known {
		s.refuse("a field of type %s cannot be carried over", name)
	}
	f := format{kind: k, mask: s.resolve(mask), onlyMillis: strings.EqualFold(name, "date")}
	if f.mask == "" && strings.EqualFold(name, "timestamp") {
		f.mask = "yyyy/MM/dd HH:mm:ss.SSSSSSSSS"
	}
	return f
}

// over returns f with each part that it lacks taken from another format.
func (f format) over(other format) format {
	return format{
		kind:    cmp.Or(f.kind, other.kind),
		mask:    cmp.Or(f.mask, other.mask),
		decimal: cmp.Or(f.decimal, other.decimal),
		group:   cmp.Or(f.group, other.group),

		onlyMillis: f.onlyMillis || f.kind == unknown && other.onlyMillis,
	}
}

// typedByMask returns the format with the type that its mask suggests, if none is stated.
func (f format) typedByMask() format {
	if f.kind == unknown && f.mask != "" {
		f.kind = date
		if strings.ContainsAny(f.mask, "#0") {
			f.kind = number
		}
	}
	return f
}

func (f format) dateMask() string { return cmp.Or(f.mask, "yyyy/MM/dd HH:mm:ss.SSS") }

var (
	// readableDate matches the masks that a source reads unaided. Its groups are year first, day first, month first and the time.
	readableDate = regexp.MustCompile(`^(?:(yyyy[-/]MM?[-/]dd?)|(dd?[-/.]MM?[-/.]yyyy)|(MM?[-/]dd?[-/]yyyy))` +
		`((?: |'T')HH:mm(?::ss(?:\.SSSSSS)?)?)?$`)
	dateLetters = regexp.MustCompile(`'[^']*'|y+|M+|d+|D+|H+|h+|m+|s+|S+|E+|a+|Z+|X+|[A-Za-z]+|%`)
	dateCodes   = map[string]string{
		"yyyy": "%Y", "y": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%-m",
		"dd": "%d", "d": "%-d", "DDD": "%j", "D": "%-j",
		"HH": "%H", "H": "%-H", "hh": "%I", "h": "%-I", "mm": "%M", "m": "%-M", "ss": "%S", "s": "%-S",
		"SSS": "%g", "SSSSSS": "%f", "SSSSSSSSS": "%n",
		"EEEE": "%A", "EEE": "%a", "EE": "%a", "E": "%a", "a": "%p", "aa": "%p",
		"Z": "%z", "X": "%z", "XX": "%z", "XXX": "%z", "%": "%%", "''": "'",
	}
)

// pin returns the entry of a source's types that reads the format's cells, or nothing if they need a step.
func (f format) pin() string {
	parts := readableDate.FindStringSubmatch(f.dateMask())
	switch {
	case f.kind.isNumber() && f.hasPlainMarks():
		return f.kind.String()
	case f.kind != date || parts == nil, f.onlyMillis && strings.HasSuffix(f.mask, "S"):
		return ""
	}
	pin := "date"
	if parts[4] != "" {
		pin = "timestamp"
	}
	if parts[2] != "" {
		return pin + " day-first"
	}
	if parts[3] != "" {
		return pin + " month-first"
	}
	return pin
}

// hasPlainMarks reports whether the format's numbers have the decimal and grouping marks that a recipe expects.
func (f format) hasPlainMarks() bool {
	return cmp.Or(f.decimal, ".") == "." && cmp.Or(f.group, ",") == "," || f.kind == integer && f.group == ""
}

// withPlainMarks returns the formula that rewrites the text of a number with a decimal point and no grouping.
func (f format) withPlainMarks(value string) string {
	if f.group != "" && f.group != f.decimal {
		value = fmt.Sprintf("replace(%s, %s, '')", value, formula.Text(f.group))
	}
	return fmt.Sprintf("replace(%s, %s, '.')", value, formula.Text(cmp.Or(f.decimal, ".")))
}

// dateFormat returns a Java date mask as strftime and strptime take it.
func (s *step) dateFormat(f format) string {
	return dateLetters.ReplaceAllStringFunc(f.dateMask(), func(letters string) string {
		code, known := dateCodes[letters]
		switch {
		case !known && letters[0] == '\'':
			return strings.ReplaceAll(strings.Trim(letters, "'"), "%", "%%")
		case !known:
			s.refuse("%s in the date mask %q cannot be carried over", letters, f.mask)
		case f.onlyMillis && letters[0] == 'S':
			return strings.Repeat("0", len(letters)-len("SSS")) + "%g"
		case code == "%y":
			s.note("a two-digit year is read as 1969 to 2068")
		case code == "%z":
			s.note("a time with an offset becomes the time in the recipe's timezone")
		}
		return code
	})
}

// readDate returns the call of strptime, or of try_strptime, that reads text by a mask as Java does.
func (s *step) readDate(function, value string, f format) string {
	layout := s.dateFormat(f)
	has := func(codes ...string) bool {
		return slices.ContainsFunc(codes, func(code string) bool { return strings.Contains(strings.ReplaceAll(layout, "%%", ""), code) })
	}
	switch {
	case has("0%g"):
		s.refuse("the date mask %q cannot be carried over: for a Date, Kettle reads all the digits of S as milliseconds", f.mask)
	case has("%H", "%-H") && has("%p"):
		s.refuse("the date mask %q cannot be carried over: it has both H and a", f.mask)
	case has("%g"): // The digits count milliseconds, so .5 is .005.
		before := beforeMillis(layout)
		value = fmt.Sprintf(`regexp_replace(regexp_replace(%s, '^(%s)(\d)', '\100\2'), '^(%[2]s)0*(\d{3})', '\1\2')`, value, before)
	}
	if has("%I", "%-I") && !has("%p") { // The hours are those of the morning, so 12 is 0.
		value, layout = value+" || ' AM'", layout+" %p"
	}
	return fmt.Sprintf("%s(%s, %s)", function, value, formula.Text(layout))
}

var (
	// asDigits writes a layout's numbers as zeros. Their widths matter only where no other text parts them.
	asDigits = strings.NewReplacer("%%", "%", "%Y", "0000", "%j", "000", "%y", "00", "%m", "00", "%d", "00", "%H", "00", "%I", "00",
		"%M", "00", "%S", "00", "%-j", "0", "%-m", "0", "%-d", "0", "%-H", "0", "%-I", "0", "%-M", "0", "%-S", "0")
	endedNumber = regexp.MustCompile(`\d\D`)
)

// beforeMillis returns the pattern of what stands before the milliseconds in a layout's dates.
func beforeMillis(layout string) string {
	before, _, _ := strings.Cut(asDigits.Replace(layout), "%g")
	adjoining := len(before) - len(strings.TrimRight(before, "0123456789"))
	return fmt.Sprintf(`\D*(?:\d+\D+){%d}\d{%d}`, len(endedNumber.FindAllString(before, -1)), adjoining)
}

// numberMask is a Java mask of digits alone, perhaps with the usual part for negative numbers.
var numberMask = regexp.MustCompile(`^ *([#,]*)([0,]*)(?:\.(0*)(#*))?(?:; *-[#0,.]+)?$`)

// numberText returns the formula that writes a number by a mask. Like Java, it rounds halves to even.
func (s *step) numberText(value string, f format) string {
	parts := numberMask.FindStringSubmatch(f.mask)
	if parts == nil {
		s.refuse("the number mask %q cannot be carried over", f.mask)
		return value
	}
	if f.mask == "" || f.mask[0] == ' ' {
		s.note("numbers get no padding that their mask does not spell out in zeros: 7, where Kettle may write 7.0 or ' 007'")
	}
	whole := strings.Count(parts[2], "0") // digits that are always written before the point
	least := len(parts[3])                // digits that are always written after it
	optional := len(parts[4])             // further decimals, which are written unless they are trailing zeros
	decimals := least + optional
	grouped := strings.Contains(parts[1]+parts[2], ",")
	layout := ""
	if grouped {
		layout = ","
	}
	switch {
	case f.mask == "", f.kind == integer && least == 0 && !grouped:
		value = "cast(" + value + " + 0 as text)"
		optional = 0
	case f.kind == integer && least == 0:
		value = fmt.Sprintf("format('{:,}', cast(%s as bigint))", value)
		optional = 0
	default:
		if f.kind == bigNumber {
			s.note("a BigNumber is written to 15 significant digits")
		}
		value = fmt.Sprintf("format('{:%s.%df}', cast(%s as double))", layout, decimals, value)
	}
	if optional > 0 {
		value = fmt.Sprintf(`rtrim(regexp_replace(%s, '0{0,%d}$', ''), '.')`, value, optional)
	}
	switch {
	case whole == 0 && least > 0:
		value = fmt.Sprintf(`regexp_replace(%s, '^(-?)0\.', '\1.')`, value)
	case whole > 1 && grouped:
		s.refuse("the number mask %q cannot be carried over", f.mask)
	case whole > 1:
		padded := fmt.Sprintf(`regexp_replace(%s, '^-?', '\0%s')`, value, strings.Repeat("0", whole))
		value = fmt.Sprintf(`regexp_replace(%s, '^(-?)0*(\d{%d,})', '\1\2')`, padded, whole)
	}
	if decimal, group := cmp.Or(f.decimal, "."), cmp.Or(f.group, ","); decimal != "." || grouped && group != "," {
		value = fmt.Sprintf("translate(%s, '.,', %s)", value, formula.Text(decimal+group))
	}
	return value
}
