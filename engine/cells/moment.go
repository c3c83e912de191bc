package cells

import (
	"bytes"
	"strings"
	"time"

	"decant/engine/rel"
)

// DateTime is a cell taken apart as a date, with or without a time of day.
type DateTime struct {
	HasTime bool
	// Either means that the cell leads with day and month in an order that its form does not tell.
	Either bool
	// ShortYear means that the year has two digits, so neither century nor order can be told.
	ShortYear bool
	// Finer means that the time has digits beyond the microsecond, which a timestamp does not hold.
	Finer bool

	year, month, day int // with Either, month holds the first number and day the second
	clock            time.Duration
	zoned            bool
	offset           time.Duration
}

// Parse reads trimmed text as a date in any common spelling. Valid tells whether that date exists.
func (m *DateTime) Parse(text []byte) bool {
	const shortest, longest = len("1/2/25"), 48
	if len(text) < shortest || len(text) > longest {
		return false
	}
	*m = DateTime{}
	s := scanner{text: text}
	return m.date(&s) && (s.done() || m.timeOfDay(&s) && s.done())
}

func (m *DateTime) date(s *scanner) bool {
	first, width := s.number()
	switch {
	case width == 4: // 2025-01-02, 2025/1/2, 2025年1月2日
		m.year = first
		if s.word("年") {
			return s.short(&m.month) && s.word("月") && s.short(&m.day) && (s.word("日") || s.word("号"))
		}
		mark := s.oneOf("-/.")
		return mark != 0 && s.short(&m.month) && s.byte(mark) && s.short(&m.day)
	case width == 0: // Jan 2, 2025
		if !s.monthName(&m.month) || !s.byte(' ') || !s.short(&m.day) {
			return false
		}
		s.byte(',')
		return s.byte(' ') && m.lastYear(s, false)
	case width > 2:
		return false
	}
	mark := s.oneOf("-/. ")
	m.day = first
	if mark != 0 && s.monthName(&m.month) { // 2 Jan 2025, 02-Jan-25
		return s.byte(mark) && m.lastYear(s, true)
	}
	if mark == 0 || mark == ' ' || !s.short(&m.month) || !s.byte(mark) {
		return false
	}
	if mark == '.' { // 31.12.2025; nobody writes the month first with points, and 1.2.10 is a version
		return m.lastYear(s, false)
	}
	m.Either, m.month, m.day = true, m.day, m.month
	return m.lastYear(s, mark == '/')
}

func (m *DateTime) lastYear(s *scanner, mayBeShort bool) bool {
	year, width := s.number()
	m.year, m.ShortYear = year, width == 2
	return width == 4 || m.ShortYear && mayBeShort
}

func (m *DateTime) timeOfDay(s *scanner) bool {
	s.byte(',')
	s.oneOf(" T")
	afternoon := s.word("下午")
	twelve := afternoon || s.word("上午")
	s.byte(' ')
	var hour, minute, second, micros int
	if !s.short(&hour) {
		return false
	}
	if s.word("时") { // 10时30分, 10时30分15秒
		if !s.short(&minute) || !s.word("分") || !s.done() && (!s.short(&second) || !s.word("秒")) {
			return false
		}
	} else if !s.byte(':') || !s.short(&minute) || s.byte(':') && !s.short(&second) {
		return false
	}
	if s.byte('.') {
		fraction, width := s.number()
		if width == 0 || width > 9 {
			return false
		}
		for range 9 - width {
			fraction *= 10
		}
		micros, m.Finer = fraction/1000, fraction%1000 != 0
	}
	s.byte(' ')
	if !twelve {
		afternoon = s.word("PM") || s.word("pm")
		twelve = afternoon || s.word("AM") || s.word("am")
	}
	if twelve {
		if hour < 1 || hour > 12 {
			return false
		}
		hour %= 12
		if afternoon {
			hour += 12
		}
	}
	m.HasTime = true
	m.clock = time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(micros)*time.Microsecond
	return hour < 24 && minute < 60 && second < 60 && (s.done() || m.zone(s))
}

func (m *DateTime) zone(s *scanner) bool {
	m.zoned = true
	if s.byte('Z') || s.word("UTC") {
		return true
	}
	sign := s.oneOf("+-")
	hours, width := s.number()
	minutes := 0
	if width == 4 {
		hours, minutes = hours/100, hours%100
	} else if width != 2 || s.byte(':') && !s.short(&minutes) {
		return false
	}
	m.offset = time.Duration(hours*60+minutes) * time.Minute
	if sign == '-' {
		m.offset = -m.offset
	}
	return sign != 0 && hours < 24 && minutes < 60
}

func (m *DateTime) monthAndDay(spelling rel.Spelling) (int, int) {
	if m.Either && spelling == rel.DayFirst {
		return m.day, m.month
	}
	return m.month, m.day
}

// Zoned reports whether the cell has an offset from UTC.
func (m *DateTime) Zoned() bool { return m.zoned }

// Valid reports whether the date exists when read in the given spelling.
func (m *DateTime) Valid(spelling rel.Spelling) bool {
	if m.ShortYear || m.Either && spelling != rel.DayFirst && spelling != rel.MonthFirst {
		return false
	}
	month, day := m.monthAndDay(spelling)
	if month < 1 || month > 12 || day < 1 || m.year == 0 {
		return false
	}
	return day <= 28 || day <= time.Date(m.year, time.Month(month+1), 0, 0, 0, 0, 0, time.UTC).Day()
}

// Wall returns what a clock in zone shows at the moment, as a time in UTC.
// A cell with no offset of its own is already that.
func (m *DateTime) Wall(spelling rel.Spelling, zone *time.Location) time.Time {
	month, day := m.monthAndDay(spelling)
	wall := time.Date(m.year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Add(m.clock)
	if !m.zoned {
		return wall
	}
	instant := wall.Add(-m.offset)
	_, seconds := instant.In(zone).Zone()
	return instant.Add(time.Duration(seconds) * time.Second)
}

// The layouts of computed dates and timestamps.
const (
	DateLayout      = time.DateOnly
	TimestampLayout = "2006-01-02 15:04:05.999999"
)

type scanner struct {
	text []byte
	at   int
}

func (s *scanner) done() bool { return s.at == len(s.text) }

func (s *scanner) number() (value, width int) {
	for ; s.at < len(s.text) && s.text[s.at]-'0' <= 9; s.at++ {
		value, width = value*10+int(s.text[s.at]-'0'), width+1
	}
	return value, width
}

// short reads a number of one or two digits.
func (s *scanner) short(into *int) bool {
	value, width := s.number()
	*into = value
	return width == 1 || width == 2
}

func (s *scanner) byte(c byte) bool {
	if s.at < len(s.text) && s.text[s.at] == c {
		s.at++
		return true
	}
	return false
}

func (s *scanner) oneOf(set string) byte {
	for i := range len(set) {
		if s.byte(set[i]) {
			return set[i]
		}
	}
	return 0
}

func (s *scanner) word(word string) bool {
	found := bytes.HasPrefix(s.text[s.at:], []byte(word))
	if found {
		s.at += len(word)
	}
	return found
}

func (s *scanner) monthName(into *int) bool {
	end := s.at
	for end < len(s.text) && (s.text[end]|0x20)-'a' < 26 {
		end++
	}
	for month := time.January; month <= time.December && end-s.at >= 3; month++ {
		if name := month.String(); end-s.at <= len(name) && strings.EqualFold(string(s.text[s.at:end]), name[:end-s.at]) {
			*into, s.at = int(month), end
			return true
		}
	}
	return false
}
