package layout

import (
	"regexp"
	"strings"

	"decant/engine/cells"
)

// class is what a cell looks like.
type class uint8

const (
	empty class = iota // also a word for a missing value, such as NA
	word
	year // a number that often names a column
	date // or a time
	numeric
	other // a truth value or an address
)

func (c class) isValue() bool { return c > word }

func classOf(cell string) class {
	text := cells.Trim([]byte(cell))
	var n cells.Number
	var datetime cells.DateTime
	var duration cells.Duration
	switch {
	case len(text) == 0 || cells.IsPlaceholder(text):
		return empty
	case n.Parse(text, '.') || n.Parse(text, ','):
		if value := number(string(text)); 1800 <= value && value <= 2100 {
			return year
		}
		return numeric
	case datetime.Parse(text), duration.Parse(text):
		return date
	case loggedTime.Match(text):
		return date
	case isAddress(cell), machineName.Match(text):
		return other
	}
	if _, ok := cells.ParseBool(text); ok {
		return other
	}
	if _, ok := parseAmount(text, '.'); ok {
		return numeric
	}
	if _, ok := parseAmount(text, ','); ok {
		return numeric
	}
	return word
}

var (
	// loggedTime matches a time with a decimal comma, as Python and Java log it.
	loggedTime = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d+$`)
	// machineName matches an IPv4 address or a UUID.
	machineName = regexp.MustCompile(`^(?:\d{1,3}(?:\.\d{1,3}){3}|[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})$`)
)

func isAddress(cell string) bool {
	user, host, _ := strings.Cut(cell, "@")
	return !strings.Contains(cell, " ") && (user != "" && strings.Contains(host, ".") || strings.Contains(cell, "://"))
}

// parseAmount reads trimmed text as a number in any spelling, whatever its currency.
func parseAmount(text []byte, mark byte) (n cells.Number, ok bool) {
	if n.Parse(text, mark) {
		return n, true
	}
	_, ok = n.ParseAmount(text, mark)
	return n, ok
}
