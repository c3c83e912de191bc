package cast

import (
	"testing"
	"time"

	"decant/engine/rel"
)

func TestExcelSerial(t *testing.T) {
	zone, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	reader := textCaster(t, rel.Conversion{To: rel.Timestamp, Format: rel.ExcelSerial}, zone)
	writer := textCaster(t, rel.Conversion{To: rel.Float, Format: rel.ExcelSerial}, zone)
	check := func(c *Caster, cell, want string) {
		t.Helper()
		if got := outcome(c, cell); got != want {
			t.Errorf("%s gave %s, want %s", cell, got, want)
		}
	}
	for serial, timestamp := range map[string]string{
		"1": "1900-01-01 00:00:00", "59.5": "1900-02-28 12:00:00", "61": "1900-03-01 00:00:00", "2958465": "9999-12-31 00:00:00",
		"45659.333333333336": "2025-01-02 08:00:00",
		"45746.09375":        "2025-03-30 02:15:00", // Berlin's clocks skipped this time
	} {
		check(reader, serial, timestamp)
		check(writer, timestamp, serial)
	}
	for _, serial := range []string{"0", "0.5", "-1", "2958466", "1e300"} {
		check(reader, serial, "!"+errNoSerial.Reason)
	}
	check(reader, "60.5", "!"+errFalseLeapDay.Error())
	check(reader, "45659.3333333333", "2025-01-02 08:00:00")
	check(writer, "2025-01-02T11:00:00Z", "45659.5")
	check(writer, "1899-12-31", "!"+errNoSerial.Reason)
	check(writer, "2025-01-02 00:00:00.0001", "!"+errSerialDigits.Error())
}
