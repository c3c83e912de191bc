package examples

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
	"time"

	"decant/engine/cells"
)

// fields is a set of the parts of a time.
type fields uint8

const (
	hasYear fields = 1 << iota
	hasMonth
	hasDay
	hasClock
	hasDate = hasYear | hasMonth | hasDay
)

func fieldsOf(format string) (known fields) {
	for directives, f := range map[string]fields{"Yy": hasYear, "mbBj": hasMonth, "dj": hasDay, "HI": hasClock} {
		for _, directive := range directives {
			if strings.Contains(format, "%"+string(directive)) {
				known |= f
			}
		}
	}
	return known
}

// moment is a way to get a time from some text.
type moment struct {
	from       *expr
	head, tail string
	read       func(string) (time.Time, bool)
	known      fields
	basis      *basis
}

// moments returns the column itself if it holds times, and the ways in which its text can be read as one.
func moments(column *expr) (found []moment) {
	if t := column.column.Type; t.Kind.IsTime() && t.Trusted() {
		known := hasDate
		if text, _ := column.longest(); strings.Contains(text, ":") {
			known |= hasClock
		}
		found = append(found, moment{from: column, known: known, basis: &basis{cost: 0.8}, read: func(text string) (time.Time, bool) {
			var read cells.DateTime
			reader := cells.NewReader(t, column.column.zone)
			if !reader.Time([]byte(text), &read) {
				return time.Time{}, false
			}
			return reader.Wall(&read), true
		}})
	}
	if formatsOf(column.values[0].Text) != nil {
		return append(found, parsings(column, column.column.timeFormats(), len(found) > 0)...)
	}
	for _, within := range timesWithin(leftOf(column.values[0].Text, longCell)) {
		part := column.then(within)
		found = append(found, parsings(part, groupFormats(part.onSample()), false)...)
	}
	return found
}

// parsings returns the ways to read a text with try_strptime that differ. typed says that its column is read as times already.
func parsings(from *expr, groups []formatGroup, typed bool) (found []moment) {
	const mixedCost, furtherFormatCost, typedCost = 2.5, 0.05, 2
	for _, own := range groupFormats(from.values) {
		at := slices.IndexFunc(groups, func(g formatGroup) bool { return slices.Equal(g.formats, own.formats) })
		if at < 0 {
			groups = append(slices.Clone(groups), own)
		}
	}
	for rank, prefer := range preferences {
		formats, mixed := cover(groups, prefer)
		// A format that lacks a part would make it up, so only those stay that have all which the examples have.
		known := hasDate | hasClock
		for _, value := range from.values {
			_, format := readFirst(value.Text, formats)
			known &= fieldsOf(format)
		}
		formats = slices.DeleteFunc(formats, func(format string) bool { return known&^hasClock&^fieldsOf(format) != 0 })
		if known == 0 {
			continue
		}
		m := moment{from: from, head: "try_strptime(", tail: ", " + formatList(formats) + ")", known: known}
		if slices.ContainsFunc(found, func(other moment) bool { return other.tail == m.tail }) {
			continue
		}
		m.read = func(text string) (time.Time, bool) {
			t, format := readFirst(text, formats)
			return t, format != ""
		}
		m.basis = &basis{cost: 1.6 + from.total + 0.05*float64(rank) + furtherFormatCost*float64(len(formats))}
		if mixed {
			m.basis.cost += mixedCost
		}
		if typed {
			m.basis.cost += typedCost
		}
		if known&hasDate != hasDate && !strings.Contains(m.tail, ":") { // Any short number looks like a part of a time.
			m.basis.cost += 2
		}
		for _, other := range from.onSample() {
			if _, ok := m.read(other.Text); !ok {
				m.basis.cost += emptyCost / float64(len(from.onSample()))
			}
		}
		found = append(found, m)
	}
	return found
}

// readFirst reads a text in the first of some formats that it has, and returns that one.
func readFirst(text string, formats []string) (time.Time, string) {
	for _, format := range formats {
		if t, ok := strptime(text, format); ok {
			return t, format
		}
	}
	return time.Time{}, ""
}

func formatList(formats []string) string {
	if len(formats) == 1 {
		return quote(formats[0])
	}
	quoted := make([]string, len(formats))
	for i, format := range formats {
		quoted[i] = quote(format)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func (c *collector) offerTimes(column *expr) {
	for _, m := range moments(column) {
		times := make([]time.Time, len(c.examples))
		readAll := true
		for i, value := range m.from.values {
			t, ok := m.read(value.Text)
			times[i], readAll = t, readAll && ok
		}
		if !readAll {
			continue
		}
		c.offerTimeParts(m, times)
		c.offerShifted(m, times)
		if m.known&hasYear != 0 && len(c.numbers) > 0 { // for decades and centuries
			c.offerComputed(numberSource{from: m.from, head: "year(" + m.head, tail: m.tail + ")", cost: m.basis.cost + 1, read: func(text string) *big.Rat {
				if t, ok := m.read(text); ok {
					return big.NewRat(int64(t.Year()), 1)
				}
				return nil
			}})
		}
	}
}

func (c *collector) offerShifted(m moment, times []time.Time) {
	bands := map[string]*basis{}
	for _, s := range shifts() {
		if s.needs&^m.known != 0 {
			continue
		}
		moved, shows := make([]time.Time, len(times)), true
		for i := 0; i < len(times) && shows; i++ {
			moved[i] = s.move(times[i])
			shows = slices.ContainsFunc(s.signs, func(sign []string) bool { return c.showsTime(i, moved[i], sign) })
		}
		if !shows {
			continue
		}
		bands[s.band] = cmp.Or(bands[s.band], &basis{cost: stepCost, parent: m.basis})
		c.offerTimeParts(moment{
			from: m.from, head: s.head + m.head, tail: m.tail + s.tail, known: m.known, basis: &basis{cost: s.cost, parent: bands[s.band]},
			read: func(text string) (time.Time, bool) {
				t, ok := m.read(text)
				return s.move(t), ok
			},
		}, moved)
	}
}

// showsTime reports whether an example holds a time as some directives and constants write it.
func (c *collector) showsTime(example int, t time.Time, format []string) bool {
	text := ""
	for _, part := range format {
		if part[0] == '%' {
			part = strftime(t, part)
		}
		text += part
	}
	return strings.Contains(c.examples[example].Want, text)
}

// offerTimeParts needs no trial on other rows, as the moment's basis has had one.
func (c *collector) offerTimeParts(m moment, times []time.Time) {
	m.basis.text = m.head + m.from.String() + m.tail
	for _, part := range timeParts() {
		if part.needs&^m.known != 0 {
			continue
		}
		values := make([]cell, len(times))
		for i, t := range times {
			values[i].Text = part.write(t)
		}
		if !c.fits(values) {
			continue
		}
		o := op{head: part.head + m.head, tail: m.tail + part.tail, apply: func(text string) cell {
			if t, ok := m.read(text); ok {
				return cell{Text: part.write(t)}
			}
			return null
		}}
		c.pieces = append(c.pieces, &piece{expr: m.from.giving(o, values), price: part.cost, basis: m.basis, directive: part.directive, field: part.field})
	}
}
