package postgres

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"decant/sources/database/driver"
)

// This file holds the checks for types whose text the server reads loosely.

var sampleMark = regexp.MustCompile(`234([.,])0`)

// checkMoney refuses an amount that would be rounded, or whose group marks the server would skip: 1,5 is no 15.
// The column's FullType ends in 1234 as the server's locale writes it.
func checkMoney(d driver.ColumnDefinition) func([]byte) error {
	point, group := ".", ","
	if match := sampleMark.FindStringSubmatch(d.FullType); match != nil && match[1] == "," {
		point, group = ",", "."
	}
	const digits = "0123456789"
	return func(value []byte) error {
		whole, fraction, _ := strings.Cut(string(value), point)
		last := whole[strings.LastIndex(whole, group)+1:]
		if strings.Contains(fraction, group) || last != whole && len(last)-len(strings.TrimLeft(last, digits)) != 3 {
			return errors.New("would be read as another amount")
		}
		fraction = strings.TrimSuffix(fraction, strings.TrimLeft(fraction, digits))
		if len(strings.TrimRight(fraction, "0")) > d.Scale {
			return driver.ErrRounded
		}
		return nil
	}
}

var (
	// intervalFields are the fields that an interval may end at, largest first.
	intervalFields = []string{"year", "month", "day", "hour", "minute"}
	// intervalUnits gives the field that each unit counts in, by the start of its name. Any other is smaller than a minute.
	intervalUnits = regexp.MustCompile(`^(?:(y|dec|c|mille)|(mon)|(d|w)|(h)|(m$|min))`)
	intervalPart  = regexp.MustCompile(`\d+-(\d+)|(\d+):(\d+)(?::([\d.]+))?|(\d*\.?\d+)\s*([a-z]*)`)
)

// checkInterval refuses a value that has smaller parts than a type such as interval day keeps.
func checkInterval(fullType string) func([]byte) error {
	const month, hour, minute, second = 1, 3, 4, 5
	smallest := slices.Index(intervalFields, fullType[strings.LastIndex(fullType, " ")+1:])
	if smallest < 0 {
		return nil
	}
	lost := func(number string, field int) bool { return field > smallest && strings.Trim(number, "0.") != "" }
	return driver.Refuse(driver.ErrCut, func(value []byte) bool {
		text := strings.ToLower(string(value))
		if strings.HasPrefix(text, "p") { // in ISO 8601, M is months before the T
			date, clock, _ := strings.Cut(text, "t")
			text = strings.ReplaceAll(date, "m", "mon") + " " + clock
		}
		return slices.ContainsFunc(intervalPart.FindAllStringSubmatch(text, -1), func(part []string) bool {
			field := smallest // that of a number with no unit
			if unit := intervalUnits.FindStringSubmatch(part[6]); unit != nil {
				field = slices.Index(unit[1:], unit[0])
			} else if part[6] != "" {
				field = second
			}
			_, fraction, _ := strings.Cut(part[5], ".")
			return lost(part[1], month) || lost(part[2], hour) || lost(part[3], minute) || lost(part[4], second) ||
				lost(part[5], field) || lost(fraction, second)
		})
	})
}
