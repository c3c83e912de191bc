package examples

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	monthNames = strings.Fields("January February March April May June July August September October November December")
	dayNames   = strings.Fields("Sunday Monday Tuesday Wednesday Thursday Friday Saturday")
)

// names holds the words that each directive of a format reads.
var names = map[byte][]string{'B': monthNames, 'b': shortened(monthNames), 'A': dayNames, 'a': shortened(dayNames), 'p': {"AM", "PM"}}

func shortened(words []string) (short []string) {
	for _, word := range words {
		short = append(short, word[:3])
	}
	return short
}

// numeric returns how many digits a directive reads at most, and the range of its number.
func numeric(directive byte) (digits, least, most int) {
	switch directive {
	case 'Y':
		return 4, 0, 9999
	case 'm', 'I':
		return 2, 1, 12
	case 'd':
		return 2, 1, 31
	case 'j':
		return 3, 1, 366
	case 'H':
		return 2, 0, 23
	case 'M', 'S':
		return 2, 0, 59
	case 'f':
		return 6, 0, 999_999
	}
	return 2, 0, 99
}

const blanks = " \t\n\v\f\r"

// strptime reads a time as DuckDB does, for the directives that formatsOf writes.
func strptime(text, format string) (_ time.Time, ok bool) {
	var read ['z' + 1]int
	read['Y'], read['m'], read['d'] = 1900, 1, 1
	text = strings.TrimLeft(text, blanks)
	for at := 0; at < len(format); at++ {
		switch format[at] {
		case '%':
			at++
			read[format[at]], text, ok = readDirective(text, format[at])
		case ' ':
			rest := strings.TrimLeft(text, blanks)
			text, ok = rest, rest != text
		default:
			text, ok = strings.CutPrefix(text, format[at:at+1])
		}
		if !ok {
			return time.Time{}, false
		}
	}
	has := func(directive string) bool { return strings.Contains(format, directive) }
	year, month, hour := read['Y'], read['m'], read['H']
	if has("%y") {
		year = 1969 + (read['y']+31)%100
	}
	if has("%b") || has("%B") {
		month = 1 + read['b'] + read['B']
	}
	if has("%p") {
		hour = read['I']%12 + 12*read['p']
	}
	t := time.Date(year, time.Month(month), read['d'], hour, read['M'], read['S'], read['f']*1000, time.UTC)
	ok = t.Day() == read['d'] && strings.TrimLeft(text, blanks) == ""
	t = t.AddDate(0, 0, max(read['j']-1, 0))
	return t, ok && t.Year() == year
}

// readDirective returns the number that text starts with, or the index of its word.
func readDirective(text string, directive byte) (value int, rest string, ok bool) {
	if words := names[directive]; words != nil {
		at := slices.IndexFunc(words, func(word string) bool { return len(text) >= len(word) && strings.EqualFold(text[:len(word)], word) })
		if at < 0 {
			return 0, "", false
		}
		return at, text[len(words[at]):], true
	}
	digits, least, most := numeric(directive)
	size := 0
	for ; size < min(digits, len(text)) && classOf(rune(text[size])) == digit; size++ {
		value = value*10 + int(text[size]-'0')
	}
	for n := size; directive == 'f' && n < digits; n++ {
		value *= 10
	}
	return value, text[size:], size > 0 && least <= value && value <= most
}

// goLayouts holds the directives of strftime that package time has too.
var goLayouts = map[string]string{
	"%Y": "2006", "%y": "06", "%m": "01", "%-m": "1", "%b": "Jan", "%B": "January", "%d": "02", "%-d": "2", "%j": "002",
	"%a": "Mon", "%A": "Monday", "%H": "15", "%I": "03", "%-I": "3", "%M": "04", "%-M": "4", "%S": "05", "%-S": "5", "%p": "PM",
}

// strftime writes one directive.
func strftime(t time.Time, directive string) string {
	switch directive {
	case "%-H":
		return strconv.Itoa(t.Hour())
	case "%-j":
		return strconv.Itoa(t.YearDay())
	case "%V":
		return fmt.Sprintf("%02d", isoWeek(t))
	case "%g":
		return fmt.Sprintf("%03d", t.Nanosecond()/1e6)
	}
	return t.Format(goLayouts[directive])
}

func isoWeek(t time.Time) int {
	_, week := t.ISOWeek()
	return week
}

// isoDay counts from Monday, which is 1.
func isoDay(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }
