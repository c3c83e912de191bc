package cells

import (
	"testing"
	"time"
	_ "time/tzdata"

	"decant/engine/rel"
)

func TestKeys(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	point := rel.Type{Kind: rel.Decimal, Spelling: rel.Grouped, Scale: 2, Wide: true}
	comma := rel.Type{Kind: rel.Decimal, Spelling: rel.DecimalComma, Scale: 2}
	stamp := rel.Of(rel.Timestamp)
	for _, c := range []struct {
		t                    rel.Type
		cell, grouped, match string
	}{
		{point, "3,141.40", "3141.40", "3141.4"},
		{point, " +500.00", "500.00", "500"},
		{point, "1.10", "1.10", "1.1"},
		{point, ".5", "0.5", "0.5"},
		{point, "-0.0", "-0.0", "0"},
		{point, "100", "100", "100"},
		{point, "007", "007", "007"},
		{point, "07.50", "07.50", "07.50"},
		{point, "12,345,678,901,234,567,891", "12345678901234567891", "12345678901234567891"},
		{point, "n/e\u0301", "n/e\u0301", "n/é"},
		{comma, "1.234", "1234", "1234"},
		{comma, "1.234,50", "1234.50", "1234.5"},
		{rel.Of(rel.Float), "1.50E3", "1.50E3", "1500"},
		{rel.Of(rel.Float), "25e-3", "25e-3", "0.025"},
		{rel.Type{Kind: rel.Decimal, Spelling: rel.Unclear, Scale: 3}, "1,230", "1,230", "1,230"},
		{rel.Of(rel.Text), "1.10", "1.10", "1.10"},
		{rel.Of(rel.Date), "2025/3/4", "2025-03-04", "2025-03-04"},
		{rel.Of(rel.Date), "2025-03-4 ", "2025-03-04", "2025-03-04"},
		{rel.Type{Kind: rel.Date, Spelling: rel.DayFirst}, "04/03/2025", "2025-03-04", "2025-03-04"},
		{rel.Type{Kind: rel.Date, Spelling: rel.Unclear}, "04/03/2025", "04/03/2025", "04/03/2025"},
		{stamp, "2025-03-04 00:00:00", "2025-03-04", "2025-03-04"},
		{stamp, "2025-03-04T09:00:00.50Z", "2025-03-04 10:00:00.5", "2025-03-04 10:00:00.5"},
		{stamp, "2025-03-04T09:00:00.0000001", "2025-03-04T09:00:00.0000001", "2025-03-04T09:00:00.0000001"},
		// Berlin's clocks showed 02:30 twice that night.
		{stamp, "2025-10-26T02:30+02:00", "2025-10-26T00:30:00Z", "2025-10-26T00:30:00Z"},
		{stamp, "2025-10-26T02:30+01:00", "2025-10-26T01:30:00Z", "2025-10-26T01:30:00Z"},
		{stamp, "2025-10-26T03:00+01:00", "2025-10-26 03:00:00", "2025-10-26 03:00:00"},
	} {
		for rule, want := range map[rel.KeyRule]string{rel.Grouping: c.grouped, rel.Matching: c.match} {
			keyer := NewKeyer(c.t, rule, berlin)
			if got := string(keyer.Key([]byte(c.cell))); got != want {
				t.Errorf("%q under rule %d has the key %q, want %q", c.cell, rule, got, want)
			}
		}
	}
}
