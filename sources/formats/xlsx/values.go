package xlsx

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"decant/engine/cells"
	"decant/internal/lazy"
)

// timeFormat is what a cell's format makes of its number, which counts days.
type timeFormat uint8

const (
	showsDate timeFormat = 1 << iota
	showsClock
	showsElapsed
	// showsEither is a date in Japanese Excel and a time of day in Chinese, so the number has to tell.
	showsEither
)

// builtInTimeFormat knows the formats that a workbook need not define, those of Chinese, Japanese, Korean and Thai Excel too.
func builtInTimeFormat(id int) timeFormat {
	switch {
	case id == 22, id == 77:
		return showsDate | showsClock
	case id == 34, id == 35, id == 55, id == 56:
		return showsEither
	case id == 46, id == 79:
		return showsElapsed
	case 18 <= id && id <= 21, id == 32, id == 33, id == 45, id == 47, id == 75, id == 76, id == 78, id == 80:
		return showsClock
	case 14 <= id && id <= 17, 27 <= id && id <= 36, 50 <= id && id <= 58, 71 <= id && id <= 74, id == 81:
		return showsDate
	}
	return 0
}

var (
	formatLiterals = lazy.Regexp(`"[^"]*"|[\\_*].|general|am/pm`)
	formatElapsed  = lazy.Regexp(`\[(h+|m+|s+)\]`)
	formatBrackets = lazy.Regexp(`\[[^\]]*\]`)
)

func timeFormatOf(code string) (format timeFormat) {
	code = formatLiterals().ReplaceAllString(strings.ToLower(code), "")
	if formatElapsed().MatchString(code) {
		return showsElapsed
	}
	code, _, _ = strings.Cut(formatBrackets().ReplaceAllString(code, ""), ";")
	if strings.ContainsAny(code, "#?") || strings.Contains(code, "0") && !strings.Contains(code, "s.0") {
		return 0 // a number with a unit that is not quoted
	}
	if strings.ContainsAny(code, "hs") {
		format = showsClock
	}
	if strings.ContainsAny(code, "yd") || strings.Contains(code, "aaa") || format == 0 && strings.Contains(code, "m") {
		format |= showsDate
	}
	return format
}

// The days that serial numbers count from. Before firstTrueDay, the 1900 system is off by the 29 February that it invents.
var (
	epoch1900 = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	epoch1904 = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
)

const (
	firstTrueDay = 61
	lastDay      = 2_958_465 // 9999-12-31
	// longestSpan is the most days that a time with no date shown is taken to last. More are a date that the format hides.
	longestSpan = 1000
	dayMillis   = 24 * 60 * 60 * 1000
)

// appendTime appends a number as its format means it, to the millisecond, which is all that Excel keeps.
// It reports false for a number that is no such time.
func appendTime(out []byte, days float64, format timeFormat, is1904 bool) ([]byte, bool) {
	if format == showsClock && (days < 0 || days >= 1 && days < longestSpan) {
		format = showsElapsed
	}
	if format == showsElapsed && days < 0 {
		return appendTime(append(out, '-'), -days, format, is1904)
	}
	if !(days >= 0 && days < lastDay+1) {
		return out, false
	}
	millis := int64(math.Round(days * dayMillis))
	day := millis / dayMillis
	clock := time.UnixMilli(millis).UTC()
	epoch := epoch1904
	switch {
	case format == showsElapsed, format == showsClock && day == 1: // just under a day may round up to one
		return clock.AppendFormat(fmt.Appendf(out, "%02d", millis/time.Hour.Milliseconds()), ":04:05.999"), true
	case day == 0 && (format&showsDate == 0 || !is1904 && format&showsClock != 0):
		return clock.AppendFormat(out, "15:04:05.999"), true
	case is1904:
	case day == 0 || day == firstTrueDay-1:
		return out, false
	case day < firstTrueDay:
		epoch = epoch1900.AddDate(0, 0, 1)
	default:
		epoch = epoch1900
	}
	datetime := time.UnixMilli(epoch.UnixMilli() + millis).UTC()
	if format&showsClock == 0 && millis%dayMillis == 0 {
		return datetime.AppendFormat(out, cells.DateLayout), true
	}
	return datetime.AppendFormat(out, cells.TimestampLayout), true
}

// exactDigits is how many digits Excel shows of a number, and a float always holds.
const exactDigits = 15

// appendNumber appends a stored number in its shortest form: 19.989999999999998 is 19.99.
func appendNumber(out, stored []byte) []byte {
	point := bytes.IndexByte(stored, '.')
	plain := bytes.IndexByte(stored, 'e') < 0 && bytes.IndexByte(stored, 'E') < 0
	if plain && (point < 0 || point > 0 && len(stored) <= exactDigits && stored[len(stored)-1] > '0') {
		return append(out, stored...)
	}
	value, err := strconv.ParseFloat(string(stored), 64)
	if err != nil {
		return append(out, stored...)
	}
	if size := math.Abs(value); size != 0 && (size < 1e-9 || size >= 1e21) {
		return strconv.AppendFloat(out, value, 'e', -1, 64)
	}
	return strconv.AppendFloat(out, value, 'f', -1, 64)
}

// appendISO appends a date that is stored as text, in the format of one that is stored as a number.
func appendISO(out, stored []byte, format timeFormat) []byte {
	day, clock, found := bytes.Cut(bytes.TrimSuffix(stored, []byte("Z")), []byte("T"))
	out = append(out, day...)
	if !found || format&showsClock == 0 && len(bytes.Trim(clock, "0:.")) == 0 {
		return out
	}
	if len(day) > 0 {
		out = append(out, ' ')
	}
	return append(out, clock...)
}
