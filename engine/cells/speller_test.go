package cells

import (
	"strings"
	"testing"
	"time"

	"decant/engine/rel"
)

func TestSpellerFollowsTheColumn(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	date, timestamp := rel.Of(rel.Date), rel.Of(rel.Timestamp)
	for _, c := range []struct {
		t                   rel.Type
		column, value, want string // the value is spelt like the column's first cell
	}{
		{date, "2024-12-31", "2025-01-02", "2025-01-02"},
		{date, "2024/12/31", "2025-01-02", "2025/01/02"},
		{date, "2024/12/31|2025/10/5", "2025-01-02", "2025/1/2"},
		{date, "2024年12月31日", "2025-01-02", "2025年1月2日"},
		{date, "2024年12月31日|2025年01月15日", "2025-01-02", "2025年01月02日"},
		{date, "31.12.2024", "2025-01-02", "02.01.2025"},
		{date, "Dec 31, 2024", "2025-01-02", "Jan 2, 2025"},
		{date, "31 December 2024", "2025-01-02", "2 January 2025"},
		{date, "05-DEC-2024", "2025-01-02", "02-JAN-2025"},
		{rel.Type{Kind: rel.Date, Spelling: rel.DayFirst}, "31/12/2024", "2025-01-02", "02/01/2025"},
		{rel.Type{Kind: rel.Date, Spelling: rel.MonthFirst}, "12/3/2024", "2025-01-02", "1/2/2025"},
		{rel.Type{Kind: rel.Timestamp, Spelling: rel.MonthFirst}, "12/3/2024 11:30 PM", "2025-01-02 00:05:00", "1/2/2025 12:05 AM"},
		{timestamp, "2024/1/1 上午9:00:00", "2025-01-02 13:05:00", "2025/1/2 下午1:05:00"},
		{timestamp, "2024-12-31T23:00:00.000", "2025-01-02 03:05:00", "2025-01-02T03:05:00.000"},
		{timestamp, "2024/1/1 9:00", "2025-01-02 03:05:07", "2025-01-02 03:05:07"},
		{timestamp, "2024-12-31", "2025-01-02 03:05:00", "2025-01-02 03:05:00"},
		{rel.Instant(), "2025-01-01T00:00:00Z", "2025-07-01 02:00:00", "2025-07-01T00:00:00Z"},
		{rel.Instant(), "2025-01-01T00:00:00+01:00", "2025-07-01 02:00:00", "2025-07-01T02:00:00+02:00"},
		{rel.Instant(), "2025-01-01 00:00:00-0500", "2025-07-01 02:00:00", "2025-06-30 19:00:00-0500"},
		{rel.Type{Kind: rel.Duration, Spelling: rel.HoursFirst}, "8:15", "09:30:00", "9:30"},
		{rel.Type{Kind: rel.Duration, Spelling: rel.TwelveHour}, "11:15 AM", "13:30:00", "1:30 PM"},
		{rel.Type{Kind: rel.Duration, Spelling: rel.MinutesFirst}, "8:15", "00:09:00", "00:09:00"},
		{rel.Type{Kind: rel.Decimal, Scale: 2}, "1.50", "2", "2.00"},
		{rel.Type{Kind: rel.Decimal, Scale: 2, Spelling: rel.DecimalComma}, "1", "2,5", "2,5"},
	} {
		speller, column := NewSpeller(c.t, berlin), strings.Split(c.column, "|")
		for _, cell := range column {
			speller.Learn([]byte(cell))
		}
		value, ok := speller.reader.value([]byte(c.value), c.t.Zoned)
		if got := string(speller.Append(nil, value, []byte(column[0]))); !ok || got != c.want {
			t.Errorf("%s among %s is %s, want %s", c.value, c.column, got, c.want)
		}
	}
}
