package cells

import (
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
	beyond           int // nanoseconds
	zoned            bool
	offset           time.Duration
}

// Parse reads trimmed text as a date in any common spelling. Valid tells whether that date exists.
func (d *DateTime) Parse(text []byte) bool {
	return isoDate.Parse(text, d) || isoTimestamp.Parse(text, d) || isoWithT.Parse(text, d) || d.scan(text)
}

func (d *DateTime) scan(text []byte) bool {
	const shortest, longest = len("1/2/25"), 48
	if len(text) < shortest || len(text) > longest {
		return false
	}
	*d = DateTime{}
	s := scanner{text: text}
	return d.date(&s) && (s.done() || d.timeOfDay(&s) && s.done())
}

func (d *DateTime) date(s *scanner) bool {
	first, width := s.number()
	switch {
	case width == 4: // 2025-01-02, 2025/1/2, 2025年1月2日
		d.year = first
		if s.word("年") {
			return s.short(&d.month) && s.word("月") && s.short(&d.day) && (s.word("日") || s.word("号"))
		}
		mark := s.oneOf("-/.")
		return mark != 0 && s.short(&d.month) && s.byte(mark) && s.short(&d.day)
	case width == 0: // Jan 2, 2025
		if !s.monthName(&d.month) || !s.byte(' ') || !s.short(&d.day) {
			return false
		}
		s.byte(',')
		return s.byte(' ') && d.lastYear(s, false)
	case width > 2:
		return false
	}
	mark := s.oneOf("-/. ")
	d.day = first
	if mark != 0 && s.monthName(&d.month) { // 2 Jan 2025, 02-Jan-25, and 02/Jan/2025:10:00:01 as in an access log
		return s.byte(mark) && d.lastYear(s, true) && (mark != '/' || d.ShortYear || !s.byte(':') || !s.done())
	}
	if mark == 0 || mark == ' ' || !s.short(&d.month) || !s.byte(mark) {
		return false
	}
	if mark == '.' { // 31.12.2025; nobody writes the month first with points, and 1.2.10 is a version
		return d.lastYear(s, false)
	}
	d.Either = true
	d.month, d.day = d.day, d.month
	return d.lastYear(s, true) && (mark == '/' || !d.ShortYear || mayBeDate(d.month, d.day, d.year))
}

// mayBeDate reports whether three short numbers are a date in some usual order. With dashes, others are codes.
func mayBeDate(first, second, third int) bool {
	isMonth := func(n int) bool { return 1 <= n && n <= 12 }
	isDay := func(n int) bool { return 1 <= n && n <= 31 }
	return isMonth(first) && isDay(second) || isMonth(second) && (isDay(first) || isDay(third))
}

func (d *DateTime) lastYear(s *scanner, mayBeShort bool) bool {
	year, width := s.number()
	d.year = year
	d.ShortYear = width == 2
	return width == 4 || d.ShortYear && mayBeShort
}

func (d *DateTime) timeOfDay(s *scanner) bool {
	s.byte(',')
	s.oneOf(" T")
	read, ok := s.looseClock()
	d.HasTime, d.clock, d.Finer, d.beyond = true, read.span, read.beyond != 0, read.beyond
	return ok && read.hourDigits <= 2 && read.span < day && !read.noHours && (s.done() || d.zone(s))
}

func (d *DateTime) zone(s *scanner) bool {
	d.zoned = true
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
	d.offset = time.Duration(hours*60+minutes) * time.Minute
	if sign == '-' {
		d.offset = -d.offset
	}
	return sign != 0 && hours < 24 && minutes < 60
}

func (d *DateTime) monthAndDay(spelling rel.Spelling) (int, int) {
	if d.Either && spelling == rel.DayFirst {
		return d.day, d.month
	}
	return d.month, d.day
}

// Zoned reports whether the cell has an offset from UTC.
func (d *DateTime) Zoned() bool { return d.zoned }

// Valid reports whether the date exists when read in the given spelling.
func (d *DateTime) Valid(spelling rel.Spelling) bool {
	if d.ShortYear || d.Either && spelling != rel.DayFirst && spelling != rel.MonthFirst {
		return false
	}
	month, day := d.monthAndDay(spelling)
	if month < 1 || month > 12 || day < 1 || d.year == 0 {
		return false
	}
	return day <= 28 || day <= time.Date(d.year, time.Month(month+1), 0, 0, 0, 0, 0, time.UTC).Day()
}

// Wall returns what a clock in zone shows at this date and time, as a time in UTC.
// A cell with no offset of its own is already that.
func (d *DateTime) Wall(spelling rel.Spelling, zone *time.Location) time.Time {
	month, day := d.monthAndDay(spelling)
	wall := time.Date(d.year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Add(d.clock)
	if !d.zoned {
		return wall
	}
	instant := wall.Add(-d.offset)
	return instant.Add(offsetAt(instant, zone))
}

// Instant returns the date and time in UTC. A cell with no offset of its own is on the clocks of zone.
func (d *DateTime) Instant(spelling rel.Spelling, zone *time.Location) time.Time {
	wall := d.Wall(spelling, time.UTC)
	if d.zoned {
		return wall
	}
	return InstantAt(wall, zone)
}

// InstantAt returns, in UTC, when the clocks of zone show what those of UTC show at wall.
// As in SQL, a time that they show twice is the later one, and one that they skip has the offset from before.
func InstantAt(wall time.Time, zone *time.Location) time.Time {
	if after := offsetAt(wall.Add(changeReach), zone); offsetAt(wall.Add(-after), zone) == after {
		return wall.Add(-after)
	}
	return wall.Add(-offsetAt(wall.Add(-changeReach), zone))
}

// changeReach is longer than any offset, and shorter than the time between two changes of a zone's clocks.
const changeReach = day

func offsetAt(instant time.Time, zone *time.Location) time.Duration {
	_, seconds := instant.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

// AppendInstant appends what the clocks of zone show at an instant. If they show that twice, the offset tells which is meant.
func AppendInstant(out []byte, instant time.Time, zone *time.Location) []byte {
	layout := TimestampLayout
	if ShowsTwice(instant.In(zone)) {
		layout += "-07:00"
	}
	return instant.In(zone).AppendFormat(out, layout)
}

// The layouts of computed dates and timestamps.
const (
	DateLayout      = time.DateOnly
	TimestampLayout = "2006-01-02 15:04:05.999999"
)
