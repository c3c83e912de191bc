package cells

import (
	"math/rand/v2"
	"regexp"
	"testing"
	"time"

	"decant/engine/rel"
)

// datetimeLayouts holds spellings that DateTime reads, as package time writes them, and the unit that each keeps.
var datetimeLayouts = []struct {
	layout   string
	spelling rel.Spelling
	unit     time.Duration
}{
	{"2006-01-02", rel.Plain, 24 * time.Hour},
	{"2006/1/2", rel.Plain, 24 * time.Hour},
	{"2006年1月2日", rel.Plain, 24 * time.Hour},
	{"Jan 2, 2006", rel.Plain, 24 * time.Hour},
	{"2 January 2006", rel.Plain, 24 * time.Hour},
	{"02-Jan-2006", rel.Plain, 24 * time.Hour},
	{"2.1.2006", rel.Plain, 24 * time.Hour},
	{"02/01/2006", rel.DayFirst, 24 * time.Hour},
	{"1-2-2006", rel.MonthFirst, 24 * time.Hour},
	{"2006-01-02 15:04", rel.Plain, time.Minute},
	{"1/2/2006, 3:04:05 PM", rel.MonthFirst, time.Second},
	{"2006年1月2日 15时4分5秒", rel.Plain, time.Second},
	{"2006-01-02 15:04:05.999999", rel.Plain, time.Microsecond},
	{"2006-01-02 15:04:05 -0700", rel.Plain, time.Second},
	{time.RFC3339Nano, rel.Plain, time.Microsecond},
}

// checkWritten has package time write an instant in each layout, and compares what the two read back.
func checkWritten(t *testing.T, seconds uint64, nanos uint32, offsetMinutes int16) {
	const day = 24 * 60 * 60
	first, last := time.Date(1, 1, 2, 0, 0, 0, 0, time.UTC).Unix(), time.Date(9999, 12, 30, 0, 0, 0, 0, time.UTC).Unix()
	instant := time.Unix(first+int64(seconds%uint64(last-first)), int64(nanos%1e9)).In(time.FixedZone("", int(offsetMinutes)*60%day))
	for _, c := range datetimeLayouts {
		text := instant.Format(c.layout)
		want, err := time.Parse(c.layout, text)
		if err != nil {
			t.Fatal(err)
		}
		var read DateTime
		reader := NewReader(rel.Type{Kind: rel.Timestamp, Spelling: c.spelling}, time.UTC)
		if !reader.Time([]byte(text), &read) || !reader.Wall(&read).Equal(want.Truncate(time.Microsecond)) {
			t.Fatalf("%q was read as %v, want %v", text, reader.Wall(&read), want)
		}
		if read.HasTime != (c.unit < 24*time.Hour) || read.Finer != (want.Nanosecond()%1000 != 0) {
			t.Fatalf("%q was read as %+v", text, read)
		}
	}
}

func FuzzDateTimeReadsWhatTimeWrites(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 1))
	f.Add(uint64(0), uint32(0), int16(0))
	for range 200 {
		f.Add(random.Uint64(), random.Uint32(), int16(random.Uint32()))
	}
	f.Fuzz(checkWritten)
}

var isoPattern = regexp.MustCompile(`^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[-+]([01]\d|2[0-3]):[0-5]\d))?$`)

// FuzzDateTime gives the parser any text. On text in the shape of RFC 3339, it has to agree with package time.
func FuzzDateTime(f *testing.F) {
	for _, seed := range []string{
		"", "2024-02-29", "2025-02-29", "1900-02-29", "2000-02-29", "2025-04-31", "2025-13-01", "2025-00-10", "0000-01-01",
		"2025-01-02T24:00:00Z", "2025-01-02T23:60:00Z", "2025-01-02T23:59:60Z", "2025-01-02T03:04:05.123456789-09:30",
		"31/12/2025", "1/2/25", "1.2.10", "Sept 5 2025", "2025年1月2日 下午3:04", "2025-01-02 12:00 am", "99999999999999999999-1-1",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var read DateTime
		parsed := read.Parse([]byte(text))
		for _, spelling := range []rel.Spelling{rel.Plain, rel.DayFirst, rel.MonthFirst} {
			if !parsed || !read.Valid(spelling) || read.Zoned() {
				continue
			}
			// time.Date would carry a day that does not exist into the next month.
			month, day := read.monthAndDay(spelling)
			if wall := read.Wall(spelling, time.UTC); wall.Year() != read.year || int(wall.Month()) != month || wall.Day() != day {
				t.Fatalf("%q is valid, and was read as %v", text, wall)
			}
		}
		if !isoPattern.MatchString(text) {
			return
		}
		layout := time.RFC3339
		if len(text) == len(time.DateOnly) {
			layout = time.DateOnly
		}
		want, err := time.Parse(layout, text)
		valid := parsed && read.Valid(rel.Plain)
		if valid != (err == nil && want.Year() > 0) || valid && !read.Wall(rel.Plain, time.UTC).Equal(want.Truncate(time.Microsecond)) {
			t.Fatalf("%q: valid is %t, as %v; package time gives %v, %v", text, valid, read.Wall(rel.Plain, time.UTC), want, err)
		}
	})
}
