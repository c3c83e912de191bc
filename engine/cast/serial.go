package cast

import (
	"errors"
	"math"
	"strconv"
	"time"

	"decant/engine/diag"
	"decant/engine/rel"
)

// Excel counts days with 1 January 1900 as 1, and gives the number 60 to a 29 February that the year did not have.
// From the day after, its numbers count from serialEpoch.
const (
	falseLeapDay = 60
	lastSerial   = 2_958_465 // 9999-12-31
	dayMillis    = 24 * 60 * 60 * 1000
)

var (
	serialEpoch = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)

	errNoSerial     = diag.Errorf("is not among Excel's dates, which run from 1 (1900-01-01) to %d (9999-12-31)", lastSerial)
	errFalseLeapDay = errors.New("is Excel's 29 February 1900, a day that never was")
	errSerialDigits = errors.New("is finer than the millisecond that Excel keeps")
)

// readSerial reads to the nearest millisecond, which is all that Excel keeps: a third of a day has no exact decimal.
func (c *Caster) readSerial(text []byte) (time.Time, error) {
	var digits, spelt [2 * rel.WideDigits]byte
	number, ok := parseDecimal(digits[:0], text, c.Mark)
	if !ok {
		return time.Time{}, errNotNumber
	}
	days, _ := strconv.ParseFloat(string(number.appendTo(spelt[:0], number.scale())), 64) // out of range, it fails below
	millis := math.Round(days * dayMillis)
	switch day := math.Floor(millis / dayMillis); {
	case day < 1 || day > lastSerial:
		return time.Time{}, errNoSerial
	case day == falseLeapDay:
		return time.Time{}, errFalseLeapDay
	case day < falseLeapDay:
		millis += dayMillis
	}
	return time.UnixMilli(serialEpoch.UnixMilli() + int64(millis)).UTC(), nil
}

// appendSerial appends the number that Excel stores for a time on the clock, which is given as one in UTC.
func appendSerial(out []byte, wall time.Time) ([]byte, error) {
	millis := wall.UnixMilli() - serialEpoch.UnixMilli()
	if millis < (falseLeapDay+1)*dayMillis {
		millis -= dayMillis
	}
	switch {
	case millis < dayMillis || millis/dayMillis > lastSerial:
		return nil, errNoSerial
	case !wall.Truncate(time.Millisecond).Equal(wall):
		return nil, errSerialDigits
	}
	return strconv.AppendFloat(out, float64(millis)/dayMillis, 'f', -1, 64), nil
}
