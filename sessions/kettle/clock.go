package kettle

import (
	"fmt"
	"strings"
)

// period is a day or a month, counted from the present one.
type period struct {
	unit   string
	offset int
}

var periods = map[string]period{
	"yesterday": {"day", -1}, "today": {"day", 0}, "tomorrow": {"day", 1},
	"last month": {"month", -1}, "this month": {"month", 0}, "next month": {"month", 1},
}

func (p period) start() string {
	start := fmt.Sprintf("cast(date_trunc('%s', today()) as timestamp)", p.unit)
	if p.offset == 0 {
		return start
	}
	return fmt.Sprintf("%s + to_%ss(%d)", start, p.unit, p.offset)
}

// systemInfo adds the fields that come from the clock. With no hop before it, it gives one row.
func systemInfo(s *step) {
	if s.from == nil {
		s.blankRow()
	}
	for _, e := range s.all("fields/field") {
		code := strings.ToLower(e.get("type"))
		starting, isStart := periods[strings.TrimSuffix(code, " start")]
		ending, isEnd := periods[strings.TrimSuffix(code, " end")]
		var value string
		switch {
		case code == "system date (fixed)", code == "system date (variable)":
			s.note("the system date is the second at which the run started, for every row")
			value = "now()"
		case isStart:
			value = starting.start()
		case isEnd:
			value = period{ending.unit, ending.offset + 1}.start() + " - to_milliseconds(1)"
		default:
			s.refuse("the system value %q cannot be carried over", code)
		}
		s.derive(s.freeName(e.get("name")), format{kind: date, onlyMillis: true}, value)
	}
}
