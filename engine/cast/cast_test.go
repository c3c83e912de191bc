package cast

import (
	"errors"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// outcome returns a cast cell as text: "null", a value with "(cut)" if it was, or the error's reason behind "!".
func outcome(c *Caster, cell string) string {
	value, err := c.Cast(make([]byte, 0, 128), []byte(cell), engine.Bare)
	switch {
	case errors.Is(err, ErrAmbiguous):
		return "!ambiguous"
	case err != nil:
		return "!" + diag.From(err).Reason
	case value.Form == engine.Null:
		return "null"
	case value.Cut:
		return string(value.Text) + " (cut)"
	}
	return string(value.Text)
}

func TestCast(t *testing.T) {
	zone, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	text := rel.Of(rel.Text)
	for _, c := range []struct {
		from  rel.Type
		to    rel.Conversion
		cells map[string]string
	}{
		{text, rel.Conversion{To: rel.Integer}, map[string]string{
			" 007 ": "7", "-0.0": "0", "1,234.00": "1234", "1.5e3": "1500", " ": "null", "1e37": "1" + strings.Repeat("0", 37),
			"1.5": "!is not a whole number, and cast does not round", "1e38": "!needs more than the 38 digits of an exact number",
			"1,5": "!ambiguous", "true": "!is not a number",
		}},
		{rel.Of(rel.Boolean), rel.Conversion{To: rel.Integer}, map[string]string{"TRUE": "1", "false": "0"}},
		{text, rel.Conversion{To: rel.Decimal, Scale: rel.ShortestScale}, map[string]string{
			"1.50": "1.5", "100": "100", "-.050": "-0.05", "25e-4": "0.0025", "0.00": "0",
		}},
		{text, rel.Conversion{To: rel.Decimal, Scale: 2, Mark: ','}, map[string]string{
			"1.234,5": "1234.50", "0": "0.00", "-1e2": "-100.00", "0,010": "0.01",
			"0,125": "!has more than 2 decimals, and cast does not round", "1.5": "!is not a number",
		}},
		{text, rel.Conversion{To: rel.Float}, map[string]string{
			"0.10": "0.1", "-0": "0", "0.00001": "1e-05", "-10000000000000000": "-1e+16", "9007199254740992": "9007199254740992",
			"9007199254740993": "!has more digits than a float holds", "1e-400": "!is not a number",
		}},
		{text, rel.Conversion{To: rel.Boolean}, map[string]string{
			"Yes": "true", "1.0": "true", "否": "false", "0": "false", "2": "!is not true or false",
		}},
		{text, rel.Conversion{To: rel.JSON}, map[string]string{
			`{ "a": 1.50 }`: `{"a":1.50}`, `"a\u0062"`: "ab", "null": "null", "{a}": "!is not JSON",
		}},
		{text, rel.Conversion{To: rel.Text}, map[string]string{" 007 ": " 007 "}},
		{text, rel.Conversion{To: rel.Date}, map[string]string{
			"Jan 2, 2025": "2025-01-02", "13/2/2025": "2025-02-13", "2/13/2025": "2025-02-13", "2/2/2025": "2025-02-02",
			"2025-01-02T23:30:00Z": "2025-01-03 (cut)", "1/2/2025": "!ambiguous", "13/2/25": "!ambiguous",
			"2025-02-30": "!is not a date in a known spelling",
		}},
		{rel.Type{Kind: rel.Date, Spelling: rel.DayFirst}, rel.Conversion{To: rel.Timestamp}, map[string]string{
			"1/2/2025": "2025-02-01 00:00:00", "2/13/2025": "!is not a date in a known spelling",
			"2025-01-02 03:04:05.123456000": "2025-01-02 03:04:05.123456", "2025-01-02 03:04:05.1234567": "2025-01-02 03:04:05.123456 (cut)",
		}},
		{text, rel.Conversion{To: rel.Timestamp, Format: "%Y%m%d_%H%M%z"}, map[string]string{
			"20250702_1000+0000": "2025-07-02 12:00:00", "20250102_1000+01:00": "2025-01-02 10:00:00",
			"2025": "!is not a date in format %Y%m%d_%H%M%z",
		}},
		{text, rel.Conversion{To: rel.Timestamp, Format: rel.EpochSeconds}, map[string]string{
			"0": "1970-01-01 01:00:00", "-0.5": "1970-01-01 00:59:59.5", "1e12": "!is no moment of the years 1 to 9999 in this unit",
		}},
		{text, rel.Conversion{To: rel.Integer, Format: rel.EpochMilliseconds}, map[string]string{
			"1970-01-01 01:00:01": "1000", "1970-01-01T00:00:00Z": "0", "1970-01-01": "-3600000",
		}},
		{text, rel.Conversion{To: rel.Text, Format: "%d.%m.%Y %H:%M"}, map[string]string{
			"2025-07-02T10:00:00Z": "02.07.2025 12:00",
			"2025-03-30 02:30":     "30.03.2025 02:30", // Berlin's clocks skipped this time
		}},
	} {
		caster, err := New(rel.Column{Name: "c", Type: c.from}, c.to, zone)
		if err != nil {
			t.Fatal(err)
		}
		for cell, want := range c.cells {
			if got := outcome(caster, cell); got != want {
				t.Errorf("%q with %+v: got %s, want %s", cell, c.to, got, want)
			}
		}
	}
}

func TestNewRefusesWhatCannotBeRead(t *testing.T) {
	for _, c := range []struct {
		from   rel.Type
		to     rel.Conversion
		reason string
	}{
		{to: rel.Conversion{To: rel.Integer, Format: "%Y"}, reason: "format is for dates"},
		{to: rel.Conversion{To: rel.Date, Format: "YYYY-MM-DD"}, reason: "is neither a pattern"},
		{to: rel.Conversion{To: rel.Date, Format: "%Y%i"}, reason: `unknown part "%i"`},
		{to: rel.Conversion{To: rel.Timestamp, Format: "%Y %Z"}, reason: "can mean several zones"},
		{to: rel.Conversion{To: rel.Date, Format: "%d/%m"}, reason: "dates cannot be read"},
		{rel.Type{Kind: rel.Date, Spelling: rel.Unclear}, rel.Conversion{To: rel.Date}, "the order of day, month and year"},
		{rel.Type{Kind: rel.Decimal, Spelling: rel.Unclear}, rel.Conversion{To: rel.Float}, "the decimal mark"},
	} {
		_, err := New(rel.Column{Name: "c", Type: c.from}, c.to, time.UTC)
		if usage := diag.AsUsage(err); usage == nil || !strings.Contains(usage.Reason, c.reason) {
			t.Errorf("%+v gave %v, want an error of usage with %q", c.to, err, c.reason)
		}
	}
}

func TestInvalidValueKeepsTheHintApart(t *testing.T) {
	err := InvalidValue("price", []byte("1.5"), errNotWhole)
	if err.Reason != `"1.5" in column "price" is not a whole number, and cast does not round` || err.Hint != errNotWhole.Hint {
		t.Errorf("got the reason %q and the hint %q", err.Reason, err.Hint)
	}
}
