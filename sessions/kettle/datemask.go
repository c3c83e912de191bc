package kettle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"decant/engine/formula"
	"decant/internal/lazy"
)

func (f format) dateMask() string { return cmp.Or(f.mask, "yyyy/MM/dd HH:mm:ss.SSS") }

var (
	// readableDate matches the masks that a source reads unaided. Its groups are year first, day first, month first and the time.
	readableDate = lazy.Regexp(`^(?:(yyyy[-/]MM?[-/]dd?)|(dd?[-/.]MM?[-/.]yyyy)|(MM?[-/]dd?[-/]yyyy))` +
		`((?: |'T')HH:mm(?::ss(?:\.SSSSSS)?)?)?$`)
	dateLetters = lazy.Regexp(`'[^']*'|y+|M+|d+|D+|H+|h+|m+|s+|S+|E+|a+|Z+|X+|[A-Za-z]+|%`)
	dateCodes   = map[string]string{
		"yyyy": "%Y", "y": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%-m",
		"dd": "%d", "d": "%-d", "DDD": "%j", "D": "%-j",
		"HH": "%H", "H": "%-H", "hh": "%I", "h": "%-I", "mm": "%M", "m": "%-M", "ss": "%S", "s": "%-S",
		"SSS": "%g", "SSSSSS": "%f", "SSSSSSSSS": "%n",
		"EEEE": "%A", "EEE": "%a", "EE": "%a", "E": "%a", "a": "%p", "aa": "%p",
		"Z": "%z", "X": "%z", "XX": "%z", "XXX": "%z", "%": "%%", "''": "'",
	}
)

// dateFormat returns a Java date mask as strftime and strptime take it.
func (s *step) dateFormat(f format) string {
	return dateLetters().ReplaceAllStringFunc(f.dateMask(), func(letters string) string {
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
	endedNumber = lazy.Regexp(`\d\D`)
)

// beforeMillis returns the pattern of what stands before the milliseconds in a layout's dates.
func beforeMillis(layout string) string {
	before, _, _ := strings.Cut(asDigits.Replace(layout), "%g")
	adjoining := len(before) - len(strings.TrimRight(before, "0123456789"))
	return fmt.Sprintf(`\D*(?:\d+\D+){%d}\d{%d}`, len(endedNumber().FindAllString(before, -1)), adjoining)
}
