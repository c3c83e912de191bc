package cells

import (
	"strings"
	"testing"

	"decant/engine/rel"
)

func TestDurations(t *testing.T) {
	reader := NewReader(rel.Of(rel.Duration), nil)
	for text, want := range map[string]string{
		"9:05": "09:05:00", "12:00 AM": "00:00:00", "12:30 pm": "12:30:00", "1:05:09PM": "13:05:09", "上午9:05": "09:05:00",
		"10时30分": "10:30:00", "836:59:59.25": "836:59:59.25", "-1:30": "-01:30:00", "4:35.2": "00:04:35.2", "75:00.5": "01:15:00.5",
		"1 day, 2:00:00": "26:00:00", "-1 days +23:00:00": "-01:00:00", "-1 day -02:00:00": "-26:00:00", "3 days": "72:00:00",
		"16:9": "", "1:100": "", "9:60": "", "13:05 PM": "", "+08:00": "", "1:02:03:04": "", "9:05 EST": "", "1:00:00.0000001": "",
		"9999999:00": "", "3 dayz": "", "9 AM": "09:00:00", "5pm": "17:00:00", "09：10": "09:10:00", "13 PM": "", "9 amps": "",
	} {
		got := ""
		if span, ok := reader.Duration([]byte(text)); ok {
			got = string(AppendDuration(nil, span, rel.Plain))
		}
		if got != want {
			t.Errorf("%q reads as %q, want %q", text, got, want)
		}
	}
}

func TestYearsAreNoMeasures(t *testing.T) {
	if got := TypeOf("2023年", "2024年"); got != rel.Of(rel.Text) {
		t.Errorf("years have the type %+v", got)
	}
	if got := TypeOf("3年", "12年"); got.Spelling != rel.Measured {
		t.Errorf("counts of years have the type %+v", got)
	}
}

func TestColumnsOfTimesAndOfRatios(t *testing.T) {
	for column, want := range map[string]rel.Type{
		"3:16 1:1 23:10":                    rel.Of(rel.Text),
		"1:10 1:50 1:100":                   rel.Of(rel.Text),
		"-05:00 +08:00":                     rel.Of(rel.Text),
		"19:20 21:10.5":                     {Kind: rel.Duration, Spelling: rel.MinutesFirst},
		"09:05 09:05:30":                    {Kind: rel.Duration, Spelling: rel.HoursFirst, Clock: true},
		"9:05 09:05:30":                     {Kind: rel.Duration, Spelling: rel.Unclear},
		strings.Repeat("9:05 ", 20) + "9:5": {Kind: rel.Duration, Spelling: rel.NoSeconds, HasInvalid: true},
	} {
		if got := TypeOf(strings.Fields(column)...); got != want {
			t.Errorf("%s has the type %#v, want %#v", column, got, want)
		}
	}
}

func TestTwoColumnsOfTimesJoinAsTheirCellsDo(t *testing.T) {
	times := []string{"09:05", "9:05", "58:20", "09:05:30", "1:02:03", "4:35.2", "9:05 AM"}
	for _, a := range times {
		for _, b := range times {
			got, want := rel.Unify(TypeOf(a), TypeOf(b)), TypeOf(a, b)
			if got != want {
				t.Errorf("%s and %s give %#v, want %#v", a, b, got, want)
			}
		}
	}
}
