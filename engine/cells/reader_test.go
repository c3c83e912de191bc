package cells

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"decant/engine/diag"
	"decant/engine/rel"
)

// valueOf returns what a reader makes of a cell, in a plain spelling, or "" for an invalid value.
func valueOf(r *Reader, text []byte) string {
	var number Number
	var datetime DateTime
	truth, isBool := r.Bool(text)
	switch kind := r.typ.Kind; {
	case kind.IsNumber() && r.Number(text, &number):
		return string(number.AppendPlain(nil))
	case kind.IsTime() && r.Time(text, &datetime):
		return r.Wall(&datetime).Format(TimestampLayout)
	case kind == rel.Boolean && isBool:
		return strconv.FormatBool(truth)
	}
	return ""
}

func TestReader(t *testing.T) {
	spelt := func(kind rel.Kind, spelling rel.Spelling) rel.Type { return rel.Type{Kind: kind, Spelling: spelling} }
	cents := func(spelling rel.Spelling) rel.Type { return rel.Type{Kind: rel.Decimal, Scale: 2, Spelling: spelling} }
	nines := func(count int) string { return strings.Repeat("9", count) }
	for _, c := range []struct {
		t     rel.Type
		cells map[string]string
	}{
		{rel.Of(rel.Integer), map[string]string{
			"-12": "-12", "+007": "7", "1,234": "1234", "\u00a0 5\t": "5", nines(18): nines(18),
			nines(19): "", "1.0": "", "1e3": "", "1,23": "", "(5)": "", "NA": "", "": "",
		}},
		{rel.Exact(0), map[string]string{nines(38): nines(38), nines(39): ""}},
		{cents(rel.Plain), map[string]string{
			"1.50": "1.50", ".5": "0.5", "1'234.5": "1234.5", "1.505": "", "1,5": "", "5.": "", nines(17): "",
		}},
		{cents(rel.DecimalComma), map[string]string{"1.234,5": "1234.5", "1.234": "1234", "1 234,56": "1234.56", "1.5": ""}},
		{spelt(rel.Float, rel.PointOrComma), map[string]string{"1,5": "1.5", "2.5": "2.5", "1,234.5": "1234.5", "1.234": "", "1,234": ""}},
		{rel.Of(rel.Float), map[string]string{"1.5E-3": "1.5E-3", nines(40): nines(40), "1e999": "", "inf": "", "NaN": ""}},
		{rel.Of(rel.Boolean), map[string]string{"TRUE": "true", "False": "false", "yes": "", "1": ""}},
		{rel.Of(rel.Date), map[string]string{
			"2024-02-29": "2024-02-29 00:00:00", "31.12.2025": "2025-12-31 00:00:00", "2025年1月2号": "2025-01-02 00:00:00",
			"2025-02-29": "", "2025-01-02 00:00": "", "31/12/2025": "", "02-Jan-25": "", "2025-01/02": "", "1.2.10": "",
		}},
		{spelt(rel.Date, rel.DayFirst), map[string]string{
			"1/2/2025": "2025-02-01 00:00:00", "2025-01-02": "2025-01-02 00:00:00", "1/13/2025": "",
		}},
		{spelt(rel.Date, rel.MonthFirst), map[string]string{
			"1/2/2025": "2025-01-02 00:00:00", "1.2.2025": "2025-02-01 00:00:00", "1/2/25": "",
		}},
		{rel.Of(rel.Timestamp), map[string]string{
			"2025-01-02": "2025-01-02 00:00:00", "2025-01-02 12:05 AM": "2025-01-02 00:05:00", "2025/1/2 下午3:04": "2025-01-02 15:04:00",
			"2025-01-02T20:00:00Z": "2025-01-03 04:00:00", "2025-01-02 10:00-05": "2025-01-02 23:00:00",
			"2025-01-02 01:02:03.1234567": "2025-01-02 01:02:03.123456",
			"2025-01-02 13:00 PM":         "", "2025-01-02 24:00": "", "2025-01-02 10:00 CST": "",
		}},
	} {
		reader := NewReader(c.t, time.FixedZone("", 8*60*60))
		for cell, want := range c.cells {
			text := Trim([]byte(cell))
			if got := valueOf(&reader, text); got != want || reader.Valid(text) != (want != "") {
				t.Errorf("%q as %+v: got %q, valid %t; want %q", cell, c.t, got, reader.Valid(text), want)
			}
		}
	}
}

func TestOutputsReadMoreThanComputingDoes(t *testing.T) {
	integers, dates := NewReader(rel.Of(rel.Integer), nil), NewReader(rel.Of(rel.Date), nil)
	if !dates.ParseTime([]byte("2025-01-02 03:04"), new(DateTime)) {
		t.Error("ParseTime refused a time of day")
	}
	for cell, isQuantity := range map[string]bool{"1.5": true, "1e3": true, "0": true, "+1234567": true, "007": false, "+12345678": false} {
		if !integers.ParseNumber([]byte(cell), new(Number)) || integers.Quantity([]byte(cell), new(Number)) != isQuantity {
			t.Errorf("%s should be a number, and Quantity should give %t", cell, isQuantity)
		}
	}
}

func TestInvalidValue(t *testing.T) {
	place := diag.Place{Name: "a.csv", Line: 3}
	for _, c := range []struct {
		t                  rel.Type
		cell, reason, hint string
	}{
		{rel.Of(rel.Integer), "NA", `"NA" in column "n" is not a number`, InvalidHint},
		{rel.Of(rel.Integer), "1.5", `"1.5" in column "n" is not a number that fits the column's type, integer`, mendHint},
		{rel.Of(rel.Date), "soon", `"soon" in column "n" is not a date`, InvalidHint},
		{
			rel.Type{Kind: rel.Decimal, Spelling: rel.PointOrComma}, "1.234",
			`"1.234" can be read in two ways, since column "n" has both decimal points and commas`,
			"cast the numbers before the step that brings them together",
		},
	} {
		err := InvalidValue(place, rel.Column{Name: "n", Type: c.t}, []byte(c.cell))
		if err.Place != place || err.Reason != c.reason || err.Hint != c.hint {
			t.Errorf("%s gave %v", c.cell, err)
		}
	}
}
