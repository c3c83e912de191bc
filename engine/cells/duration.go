package cells

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"decant/engine/rel"
)

// Duration is a cell taken apart as a span of time, or as a time of day, which is the span since midnight.
type Duration struct {
	span time.Duration // with twoParts, as if they were hours and minutes
	// twoParts says that the cell, like 8:15, may be hours and minutes or minutes and seconds.
	twoParts bool
	// likeClock says that the hours have two digits and are under 24, as in 08:15.
	likeClock  bool
	twelveHour bool
	noHours    bool // as in 4:35.2
}

const (
	day = 24 * time.Hour
	// maxHourDigits and maxDayDigits keep a span within the 292 years of a time.Duration.
	maxHourDigits = 6
	maxDayDigits  = 4
)

// Parse reads trimmed text such as 9:05, 9:05 AM, 下午1:05, 10时30分, -36:30:00, 4:35.2 or 1 day 02:00:00.
func (d *Duration) Parse(text []byte) bool {
	const shortest, longest = len("9am"), 40
	if len(text) < shortest || len(text) > longest {
		return false
	}
	*d = Duration{}
	s := scanner{text: withMinutes(text)}
	days, hasDays := s.days()
	if hasDays && s.done() {
		d.span = days
		return true
	}
	sign := s.oneOf("+-")
	read, ok := s.clock()
	if !ok || !s.done() || read.beyond != 0 || read.twelveHour && (hasDays || sign != 0) || sign == '+' && !hasDays { // +08:00 is an offset
		return false
	}
	d.span, d.twelveHour, d.noHours = read.span, read.twelveHour, read.noHours
	d.twoParts = read.twoParts && !hasDays
	d.likeClock = read.hourDigits == 2 && read.span < day && sign == 0 && !hasDays && !read.twelveHour && !read.noHours
	if sign == '-' {
		d.span = -d.span
	}
	d.span += days
	return true
}

// withMinutes respells 9 AM as 9:00 AM, and 9：05 as 9:05.
func withMinutes(text []byte) []byte {
	s := scanner{text: text}
	_, width := s.number()
	if s.word("：") {
		return bytes.ReplaceAll(text, []byte("："), []byte(":"))
	}
	s.byte(' ')
	if width > 0 && s.anyWord("AM", "PM", "am", "pm", "a.m.", "p.m.") {
		return slices.Concat(text[:width], []byte(":00"), text[width:])
	}
	return text
}

// isRatio reports whether text is two whole numbers around a colon, as scores, verses and offsets are too.
func isRatio(text []byte) bool {
	s := scanner{text: text}
	s.byte('+')
	_, before := s.number()
	colon := s.anyWord(":", "：")
	_, after := s.number()
	return before > 0 && colon && after > 0 && s.done()
}

// In returns the span that the cell stands for in a column of the given spelling.
func (d *Duration) In(spelling rel.Spelling) time.Duration {
	if d.twoParts && spelling == rel.MinutesFirst {
		return d.span / 60
	}
	return d.span
}

// days reads the whole days that databases and Python put first, as in "1 day, " or "-2 days ".
func (s *scanner) days() (span time.Duration, found bool) {
	start := s.at
	negative := s.byte('-')
	count, width := s.number()
	if width == 0 || width > maxDayDigits || !s.word(" day") {
		s.at = start
		return 0, false
	}
	s.byte('s')
	s.byte(',')
	s.byte(' ')
	if negative {
		count = -count
	}
	return time.Duration(count) * day, true
}

// clockReading is the hours, minutes and seconds of a cell.
type clockReading struct {
	span       time.Duration
	hourDigits int
	twoParts   bool // nothing says which units they are
	twelveHour bool
	beyond     int  // the nanoseconds beyond the microsecond, which span leaves out
	loose      bool // the minutes or seconds have one digit, as in 16:9
	noHours    bool // two parts and a fraction, as in 4:35.2
}

// clock reads a clockReading that stands alone, where 16:9 is no time.
func (s *scanner) clock() (clockReading, bool) {
	read, ok := s.looseClock()
	return read, ok && !read.loose
}

func (s *scanner) looseClock() (read clockReading, ok bool) {
	afternoon := s.word("下午")
	read.twelveHour = afternoon || s.word("上午")
	s.byte(' ')
	var hour, minute, second int
	hour, read.hourDigits = s.number()
	if read.hourDigits == 0 || read.hourDigits > maxHourDigits {
		return read, false
	}
	part := func(into *int) bool {
		start := s.at
		found := s.byte(':') && s.short(into)
		read.loose = read.loose || found && s.at-start < len(":00")
		return found
	}
	switch {
	case s.word("时"): // 10时30分, 10时30分15秒
		if !s.short(&minute) || !s.word("分") || !s.done() && (!s.short(&second) || !s.word("秒")) {
			return read, false
		}
	case !part(&minute):
		return read, false
	case s.done() || s.text[s.at] != ':':
		read.twoParts = true
	case !part(&second):
		return read, false
	}
	var nanos int
	if s.byte('.') {
		var width int
		nanos, width = s.number()
		if width == 0 || width > 9 {
			return read, false
		}
		for range 9 - width {
			nanos *= 10
		}
		read.noHours = read.twoParts
	}
	s.byte(' ')
	if !read.twelveHour {
		afternoon = s.anyWord("PM", "pm", "p.m.")
		read.twelveHour = afternoon || s.anyWord("AM", "am", "a.m.")
	}
	if minute >= 60 || second >= 60 || read.twelveHour && (hour < 1 || hour > 12 || read.noHours) {
		return read, false
	}
	if read.twelveHour {
		hour %= 12
	}
	if afternoon {
		hour += 12
	}
	seconds := (hour*60+minute)*60 + second
	if read.noHours {
		seconds /= 60
	}
	read.twoParts = read.twoParts && !read.noHours && !read.twelveHour
	read.beyond = nanos % 1000
	read.span = time.Duration(seconds)*time.Second + time.Duration(nanos).Truncate(time.Microsecond)
	return read, true
}

// AppendDuration appends a span as hours, minutes and seconds. For a spelling of two parts, it leaves out seconds that are zero.
func AppendDuration(out []byte, span time.Duration, spelling rel.Spelling) []byte {
	return appendMicroseconds(out, span.Microseconds(), spelling)
}

// appendMicroseconds also takes a sum that is longer than any time.Duration.
func appendMicroseconds(out []byte, span int64, spelling rel.Spelling) []byte {
	const minute, hour = 60e6, 3600e6
	if span < 0 {
		out, span = append(out, '-'), -span
	}
	rest := time.UnixMicro(span % hour).UTC().Format(":04:05.999999")
	if spelling.TwoParts() && span%minute == 0 {
		rest = strings.TrimSuffix(rest, ":00")
	}
	return fmt.Appendf(out, "%02d%s", span/hour, rest)
}
