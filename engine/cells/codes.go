package cells

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"decant/engine"
	"decant/engine/rel"
)

// Codes reads and writes cells that are no dates or numbers by their type, but can be counted through:
// periods such as 2025-01 and 20250131, each as its first day, or digits such as 007.
type Codes struct {
	// layouts is empty for digits. Of two that differ in their padding, the more usual comes first.
	layouts []string
	// refuted marks the layouts that would write one of the column's cells otherwise.
	refuted []bool
}

// NewCodes returns the codes of a kind, Date or Integer, that tell the spans of a spacing apart.
func NewCodes(kind rel.Kind, every rel.Spacing) *Codes {
	var layouts []string
	if kind == rel.Date {
		layouts = append(layouts, "20060102")
	}
	if every.Months > 0 {
		layouts = append(layouts, "2006-01", "2006-1", "2006/01", "2006/1", "2006年1月", "2006年01月", "200601",
			"01/2006", "1/2006", "Jan 2006", "January 2006", "Jan-2006")
	}
	if every.Months > 0 && every.Months%12 == 0 {
		layouts = append(layouts, "2006", "2006年")
	}
	return &Codes{layouts: layouts, refuted: make([]bool, len(layouts))}
}

// ReadValues reads a column of codes, and returns the row of the first invalid one, or the number of rows. It is safe for concurrent use.
func (c *Codes) ReadValues(into []Value, column engine.Vector) int {
	for row := range column.Cells {
		value, ok := c.read(string(Trim(column.Bytes(row))))
		if !ok {
			return row
		}
		into[row] = value
	}
	return len(column.Cells)
}

func (c *Codes) read(text string) (_ Value, ok bool) {
	if text == "" {
		return NoValue(), true
	}
	if c.layouts == nil {
		n, err := strconv.ParseUint(text, 10, 63)
		return Int(int64(n)), err == nil
	}
	for _, layout := range c.layouts {
		if day, err := time.Parse(layout, text); err == nil {
			return Int(day.Unix() / daySeconds), true
		}
	}
	return Value{}, false
}

// Learn is Speller.Learn for codes.
func (c *Codes) Learn(cell []byte) {
	text := string(Trim(cell))
	value, _ := c.read(text)
	for i, layout := range c.layouts {
		c.refuted[i] = c.refuted[i] || dayOf(value).Format(layout) != text
	}
}

// Append is Speller.Append for codes.
func (c *Codes) Append(out []byte, value Value, like []byte) []byte {
	text := string(Trim(like))
	if c.layouts == nil {
		return fmt.Appendf(out, "%0*d", len(text), value.Int64())
	}
	reads := func(layout string) bool {
		_, err := time.Parse(layout, text)
		return err == nil
	}
	chosen := slices.IndexFunc(c.layouts, reads)
	for i := chosen; i < len(c.layouts); i++ {
		if !c.refuted[i] && reads(c.layouts[i]) {
			chosen = i
			break
		}
	}
	return dayOf(value).AppendFormat(out, c.layouts[chosen])
}

func dayOf(date Value) time.Time { return time.Unix(date.Int64()*daySeconds, 0).UTC() }
