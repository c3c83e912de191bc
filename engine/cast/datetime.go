package cast

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/internal/lazy"
)

var (
	errNotDate = diag.Errorf("is not a date in a known spelling").
			Hintf("a format, such as %%Y%%m%%d or epoch_seconds, reads others")
	errNoEpoch = errors.New("is no moment of the years 1 to 9999 in this unit")

	directive = lazy.Regexp(`%[-:]?.?`)
	// Go reads any fraction after the seconds if a layout has none, and takes an underscore in a layout for padding.
	forReading = strings.NewReplacer(
		"%%", "%%", "%S.%f", "%S", "%S,%f", "%S", "%S.%L", "%S", "%S,%L", "%S", "%:z", "%z", "_", underscore,
	)
)

// underscore replaces "_" in both the layout and the cell.
const underscore = "\x1f"

// EpochDigits returns the number of digits that lie between an epoch format's unit and a microsecond, or 0 for any other format.
func EpochDigits(format string) int {
	switch format {
	case rel.EpochSeconds:
		return 6
	case rel.EpochMilliseconds:
		return 3
	}
	return 0
}

func (c *Caster) countsFromEpoch() bool {
	return c.Format == rel.EpochSeconds || c.Format == rel.EpochMilliseconds || c.Format == rel.ExcelSerial
}

func (c *Caster) checkFormat() error {
	if err := c.checkLanguage(); err != nil {
		return err
	}
	switch {
	case c.Format == "", c.countsFromEpoch() && c.To != rel.Duration && c.To != rel.Boolean && c.To != rel.JSON:
		return nil
	case !c.To.IsTime() && c.To != rel.Text:
		return diag.About(c.Format, "format is for dates: it reads them for a cast to date or timestamp, and writes them for one to text")
	case !strings.Contains(c.Format, "%"):
		return diag.About(c.Format, "format %q is neither a pattern such as %%Y-%%m-%%d %%H:%%M:%%S, nor %s, %s or %s",
			c.Format, rel.EpochSeconds, rel.EpochMilliseconds, rel.ExcelSerial)
	}
	probe := time.Date(2031, time.November, 23, 17, 48, 59, 0, time.UTC)
	for _, part := range directive().FindAllString(c.Format, -1) {
		if strftime.Format(part, probe) == part {
			return diag.About(c.Format, "format has the unknown part %q", part).Hintf("write %%%% for a plain %%")
		}
		if c.To.IsTime() && (part == "%Z" || part == "%+") {
			return diag.About(c.Format, "a zone's name, such as CST, can mean several zones").
				Hintf("write it in the format as it stands, and set the recipe's timezone")
		}
	}
	if !c.To.IsTime() {
		return nil
	}
	layout := forReading.Replace(c.Format)
	if c.Language != "" {
		layout = layoutInCapitals(layout)
	}
	c.layouts = []string{layout}
	if c.Language == "" {
		c.shape = cells.NewShape(c.Format)
	}
	if strings.Contains(layout, "%z") {
		c.layouts = append(c.layouts, strings.ReplaceAll(layout, "%z", "%:z"))
	}
	written := strftime.Format(layout, probe)
	read, err := strftime.Parse(layout, written)
	if err != nil || read.Year() != probe.Year() || strftime.Format(layout, read) != written {
		return diag.About(c.Format, "dates cannot be read in format %q", c.Format).
			Hintf("it needs a year, takes no plain digits, and may have %%Y %%y %%m %%b %%B %%d %%j %%a %%A %%H %%I %%p %%M %%S .%%f and %%z")
	}
	return nil
}

// wall returns what a clock in the recipe's zone shows at an instant, as a time in UTC.
func (c *Caster) wall(instant time.Time) time.Time {
	_, offset := instant.In(c.zone).Zone()
	return instant.UTC().Add(time.Duration(offset) * time.Second)
}

func (c *Caster) toTime(room, text []byte) (Value, error) {
	var wall time.Time
	var err error
	switch {
	case c.Format == rel.ExcelSerial:
		wall, err = c.readSerial(text)
	case c.countsFromEpoch():
		wall, err = c.readEpoch(text)
	case c.Format != "":
		wall, err = c.readFormatted(text)
	default:
		var datetime cells.DateTime
		err = c.readKnown(&datetime, text)
		if err == nil {
			wall = datetime.Wall(c.order(&datetime), c.zone).Add(submicroseconds(text))
		}
	}
	if c.To == rel.Date {
		const daySeconds = 24 * 60 * 60
		return Value{Text: cells.AppendDate(room, wall), Form: plain, Cut: wall.Unix()%daySeconds != 0 || wall.Nanosecond() != 0}, err
	}
	return Value{Text: cells.AppendTimestamp(room, wall), Form: plain, Cut: wall.Nanosecond()%int(time.Microsecond) != 0}, err
}

var nanoseconds = lazy.Regexp(`:\d\d?\.\d{6}0{0,2}[1-9]`)

// submicroseconds returns a nanosecond if the text has digits beyond the microsecond, so that the value counts as cut.
func submicroseconds(text []byte) time.Duration {
	if len(text) >= len("2025-1-2 3:4:5.1234567") && bytes.Contains(text, []byte(".")) && nanoseconds().Match(text) {
		return time.Nanosecond
	}
	return 0
}

// order returns the order of day and month in a cell: its column's, or else the one in which it is a date.
func (c *Caster) order(datetime *cells.DateTime) rel.Spelling {
	if spelling := c.from.Spelling; spelling == rel.DayFirst || spelling == rel.MonthFirst {
		return spelling
	}
	if datetime.Valid(rel.DayFirst) {
		return rel.DayFirst
	}
	return rel.MonthFirst
}

func (c *Caster) readKnown(datetime *cells.DateTime, text []byte) error {
	told := c.from.Spelling == rel.DayFirst || c.from.Spelling == rel.MonthFirst
	switch {
	case !datetime.Parse(text) && (c.Language == "" || !datetime.Parse(languages[c.Language].respell(text))):
		return errNotDate
	case datetime.ShortYear:
		return errNoOrder
	case !datetime.Valid(c.order(datetime)):
		return errNotDate
	case !told && datetime.Either && datetime.Valid(rel.MonthFirst):
		if !datetime.Wall(c.order(datetime), c.zone).Equal(datetime.Wall(rel.MonthFirst, c.zone)) {
			return errNoOrder
		}
	}
	return nil
}

func (c *Caster) readFormatted(text []byte) (time.Time, error) {
	var shaped cells.DateTime
	if c.shape != nil && c.shape.Parse(text, &shaped) && shaped.Valid(rel.Plain) {
		return shaped.Wall(rel.Plain, c.zone), nil
	}
	spelt := strings.ReplaceAll(string(text), "_", underscore)
	if c.Language != "" {
		spelt = languages[c.Language].inEnglish(spelt, c.Format)
	}
	for _, layout := range c.layouts {
		read, err := strftime.Parse(layout, spelt)
		if err != nil || read.Year() == 0 {
			continue
		}
		if strings.Contains(c.layouts[0], "%z") {
			return c.wall(read), nil
		}
		return read, nil
	}
	return time.Time{}, fmt.Errorf("is not a date in format %s", c.Format)
}

func (c *Caster) readEpoch(text []byte) (time.Time, error) {
	var digits [2 * rel.WideDigits]byte
	number, ok := parseDecimal(digits[:0], text, c.Mark)
	if !ok {
		return time.Time{}, errNotNumber
	}
	if !number.isZero() {
		number.point += EpochDigits(c.Format)
	}
	if number.point > rel.NarrowDigits {
		return time.Time{}, errNoEpoch
	}
	var micros int64
	for at := range number.point {
		micros = micros*10 + int64(number.digit(at)-'0')
	}
	if number.negative {
		micros = -micros
	}
	wall := c.wall(time.UnixMicro(micros))
	if wall.Year() < 1 || wall.Year() > 9999 {
		return wall, errNoEpoch
	}
	if number.scale() > 0 { // so that it counts as cut
		wall = wall.Add(time.Nanosecond)
	}
	return wall, nil
}

// fromTime writes a date in the format.
func (c *Caster) fromTime(room, text []byte) (Value, error) {
	var datetime cells.DateTime
	if err := c.readKnown(&datetime, text); err != nil {
		return Value{}, err
	}
	instant := c.instant(&datetime)
	if !c.countsFromEpoch() {
		format := c.Format
		if c.Language != "" {
			format = languages[c.Language].formatFor(format, instant)
		}
		return Value{Text: strftime.AppendFormat(room, format, instant), Form: engine.Quoted}, nil
	}
	count, err := c.appendCount(room, instant)
	if err != nil {
		return Value{}, err
	}
	number, _ := parseDecimal(nil, count, '.')
	value, err := c.formatNumber(room, number)
	if c.To == rel.Text {
		value.Form = engine.Quoted
	}
	return value, err
}

// appendCount appends an instant as the number that the format makes of it.
func (c *Caster) appendCount(out []byte, instant time.Time) ([]byte, error) {
	if c.Format == rel.ExcelSerial {
		_, offset := instant.Zone()
		return appendSerial(out, instant.UTC().Add(time.Duration(offset)*time.Second))
	}
	return fmt.Appendf(out, "%de-%d", instant.UnixMicro(), EpochDigits(c.Format)), nil
}

// instant returns a datetime as a time in the recipe's zone.
func (c *Caster) instant(datetime *cells.DateTime) time.Time {
	t := datetime.Wall(c.order(datetime), time.UTC)
	if datetime.Zoned() {
		return t.In(c.zone)
	}
	local := time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), c.zone)
	if !c.wall(local).Equal(t) { // the zone's clocks skipped this time, and the cell is not to change
		name, offset := local.Zone()
		return t.Add(-time.Duration(offset) * time.Second).In(time.FixedZone(name, offset))
	}
	return local
}
