package cells

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"decant/engine/rel"
)

// Speller writes new values as a column writes its own. It is not safe for concurrent use.
type Speller struct {
	reader Reader
	// padded and bare say, for each part of a time, whether some cell has it below 10 with a zero in front, or without.
	padded, bare [timeParts]bool
	tokens       []timeToken
}

// NewSpeller returns the Speller of a type's values. A time with no offset is one on the clocks of zone.
func NewSpeller(t rel.Type, zone *time.Location) *Speller {
	return &Speller{reader: NewReader(t, zone)}
}

// Learn takes in one of the column's valid cells, since 2025/12/31 alone does not tell how the next day is written.
func (s *Speller) Learn(cell []byte) {
	if !s.reader.typ.Kind.IsTime() || s.padded[monthPart] && s.padded[dayPart] && s.padded[hourPart] == (s.reader.typ.Kind == rel.Timestamp) {
		return
	}
	s.tokens = cutTime(s.tokens[:0], Trim(cell), s.reader.typ.Spelling)
	for _, token := range s.tokens {
		s.padded[token.part] = s.padded[token.part] || token.text[0] == '0' && len(token.text) > 1
		s.bare[token.part] = s.bare[token.part] || len(token.text) == 1
	}
}

// Append appends a value, spelt like one of the column's valid cells. If that spelling cannot hold it, the plain one is used.
func (s *Speller) Append(out []byte, value Value, like []byte) []byte {
	t, start := s.reader.typ, len(out)
	like = Trim(like)
	switch {
	case t.Kind.IsTime():
		out = s.appendTime(out, value, like)
	case t.Kind == rel.Duration:
		out = s.appendDuration(out, value, like)
	default:
		return s.appendNumber(out, value, like)
	}
	if read, ok := s.reader.value(out[start:], t.Zoned); ok && read == value {
		return out
	}
	if t.Spelling == rel.MinutesFirst {
		t.Spelling = rel.Plain
	}
	return value.Append(out[:start], t, s.reader.zone)
}

// appendNumber follows the decimal mark, and any zeros at the end of the fraction.
func (s *Speller) appendNumber(out []byte, value Value, like []byte) []byte {
	mark := byte('.')
	if s.reader.typ.Spelling == rel.DecimalComma {
		mark = ','
	}
	whole, fraction, _ := bytes.Cut(value.AppendExact(nil, s.reader.typ.Scale), []byte("."))
	if _, theirs, _ := bytes.Cut(like, []byte{mark}); len(theirs) > len(fraction) && len(bytes.Trim(theirs, "0123456789")) == 0 {
		fraction = AppendZeros(fraction, len(theirs)-len(fraction))
	}
	out = append(out, whole...)
	if len(fraction) > 0 {
		out = append(append(out, mark), fraction...)
	}
	return out
}

func (s *Speller) appendDuration(out []byte, value Value, like []byte) []byte {
	spelling := rel.Plain
	if bytes.Count(like, []byte(":")) == 1 {
		spelling = rel.NoSeconds
	}
	text := appendMicroseconds(nil, value.Int64(), spelling)
	if bytes.IndexByte(like, ':') == 1 && text[0] == '0' {
		text = text[1:]
	}
	if bytes.HasSuffix(like, []byte(" AM")) || bytes.HasSuffix(like, []byte(" PM")) {
		layout := "3:04:05 PM"
		if spelling == rel.NoSeconds {
			layout = "3:04 PM"
		}
		return time.UnixMicro(value.Int64()).UTC().AppendFormat(out, layout)
	}
	return append(out, text...)
}

func (s *Speller) appendTime(out []byte, value Value, like []byte) []byte {
	at := time.UnixMicro(value.Int64()).UTC()
	if s.reader.typ.Kind == rel.Date {
		at = dayOf(value)
	}
	s.tokens = cutTime(s.tokens[:0], like, s.reader.typ.Spelling)
	if s.reader.typ.Zoned {
		at = at.In(s.zoneOf(like))
	}
	hour, wordy := at.Hour(), false
	for _, token := range s.tokens {
		if token.part == halfOfDayPart {
			hour = (at.Hour()+11)%12 + 1
		}
		wordy = wordy || token.part == halfOfDayPart || token.part == monthNamePart || bytes.HasPrefix(token.text, []byte("年"))
	}
	numbers := [timeParts]int{monthPart: int(at.Month()), dayPart: at.Day(), hourPart: hour, minutePart: at.Minute(), secondPart: at.Second()}
	for _, token := range s.tokens {
		switch token.part {
		case literalPart:
			out = append(out, token.text...)
		case yearPart:
			out = at.AppendFormat(out, "2006")
		case monthNamePart:
			out = appendMonthName(out, at.Month(), string(token.text))
		case fractionPart:
			out = append(out, fmt.Sprintf("%09d", at.Nanosecond())[:len(token.text)]...)
		case halfOfDayPart:
			out = append(out, halvesOfDay[string(token.text)][at.Hour()/12]...)
		case offsetPart:
			out = at.AppendFormat(out, map[int]string{len("+08"): "-07", len("+0800"): "-0700", len("+08:00"): "-07:00"}[len(token.text)])
		default:
			if numbers[token.part] < 10 && s.pads(token, wordy) {
				out = append(out, '0')
			}
			out = strconv.AppendInt(out, int64(numbers[token.part]), 10)
		}
	}
	return out
}

// zoneOf returns the clocks that a cell follows: the reader's, unless its offset shows otherwise.
func (s *Speller) zoneOf(cell []byte) *time.Location {
	var read DateTime
	s.reader.Time(cell, &read)
	hasOffset := s.tokens[len(s.tokens)-1].part == offsetPart // and no Z
	if !read.zoned || hasOffset && read.offset == offsetAt(s.reader.Instant(&read), s.reader.zone) {
		return s.reader.zone
	}
	return time.FixedZone("", int(read.offset.Seconds()))
}

// pads reports whether a part gets a zero in front. The cell itself tells best, then the column, and then what is usual.
func (s *Speller) pads(token timeToken, wordy bool) bool {
	part := token.part
	if len(token.text) == 1 || token.text[0] == '0' {
		return len(token.text) > 1
	}
	if !s.padded[part] && !s.bare[part] && (part == monthPart || part == dayPart) {
		part = monthPart + dayPart - part
	}
	return part > hourPart || s.padded[part] || !s.bare[part] && !wordy
}

func appendMonthName(out []byte, month time.Month, like string) []byte {
	name := month.String()
	if len(like) <= len("Sept") && !strings.EqualFold(like, "June") && !strings.EqualFold(like, "July") {
		name = name[:3]
	}
	if like == strings.ToUpper(like) {
		name = strings.ToUpper(name)
	}
	return append(out, name...)
}

// timePart says what a piece of a date or timestamp stands for.
type timePart uint8

const (
	literalPart timePart = iota
	yearPart
	monthPart
	dayPart
	hourPart
	minutePart
	secondPart
	fractionPart
	monthNamePart
	halfOfDayPart
	offsetPart
	timeParts
)

type timeToken struct {
	part timePart
	text []byte
}

var halvesOfDay = map[string][2]string{
	"AM": {"AM", "PM"}, "PM": {"AM", "PM"}, "am": {"am", "pm"}, "pm": {"am", "pm"}, "a.m.": {"a.m.", "p.m."}, "p.m.": {"a.m.", "p.m."},
	"上午": {"上午", "下午"}, "下午": {"上午", "下午"},
}

// cutTime appends the pieces of a valid date or timestamp.
func cutTime(tokens []timeToken, text []byte, spelling rel.Spelling) []timeToken {
	const dateParts = 3
	order := [...]timePart{monthPart, dayPart, yearPart, hourPart, minutePart, secondPart, fractionPart, literalPart}
	switch digits := leading(text, isDigit); {
	case digits == 4:
		order[0], order[1], order[2] = yearPart, monthPart, dayPart
	case digits > 0 && (spelling == rel.DayFirst || text[digits] == '.' || isLetter(text[digits+1])):
		order[0], order[1] = dayPart, monthPart
	}
	for next := 0; len(text) > 0; {
		token := timeToken{part: literalPart, text: text[:1]}
		switch {
		case isDigit(text[0]):
			token = timeToken{order[next], text[:leading(text, isDigit)]}
			next = min(next+1, len(order)-1)
		case isLetter(text[0]) && order[next] == monthPart:
			token = timeToken{monthNamePart, text[:leading(text, isLetter)]}
			next++
		case next >= dateParts && (text[0] == '+' || text[0] == '-'):
			token = timeToken{offsetPart, text}
		case text[0] > '9':
			token = cutWord(text)
		}
		tokens, text = append(tokens, token), text[len(token.text):]
	}
	return tokens
}

// cutWord returns the half of the day that text starts with, or else its first character.
func cutWord(text []byte) timeToken {
	for _, size := range [...]int{len("AM"), len("a.m."), len("上午")} {
		if _, ok := halvesOfDay[string(text[:min(size, len(text))])]; ok {
			return timeToken{halfOfDayPart, text[:size]}
		}
	}
	_, size := utf8.DecodeRune(text)
	return timeToken{literalPart, text[:size]}
}

func leading(text []byte, is func(byte) bool) (size int) {
	for size < len(text) && is(text[size]) {
		size++
	}
	return size
}
