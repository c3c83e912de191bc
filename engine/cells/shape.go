package cells

import (
	"encoding/binary"
	"strings"
	"time"
)

// Shape is a way to write a date in which each number has a fixed place, so that it is checked a word at a time.
type Shape struct {
	size  int
	words []shapeWord
	// places holds the offsets of the numbers, in the order of shapeParts, or -1 for one that is left out.
	places [len(shapeParts)]int
}

// shapeWord is eight bytes of a shape.
type shapeWord struct {
	offset int
	// zeros is the text with 0 for each digit. Adding bounds to what differs from that sets the high bit of each wrong byte.
	zeros, bounds uint64
}

const shapeParts = "YmdHMS"

var isoDate, isoTimestamp, isoWithT = NewShape("%Y-%m-%d"), NewShape("%Y-%m-%d %H:%M:%S"), NewShape("%Y-%m-%dT%H:%M:%S")

// NewShape returns the shape of a format that has %Y, %m and %d, and perhaps %H, %M and %S, each once. For any other it returns nil.
func NewShape(format string) *Shape {
	s := &Shape{places: [...]int{-1, -1, -1, -1, -1, -1}}
	var zeros, bounds []byte
	for at := 0; at < len(format); at++ {
		if format[at] != '%' {
			zeros, bounds = append(zeros, format[at]), append(bounds, 0x7f)
			continue
		}
		at++
		part := strings.IndexAny(shapeParts, format[at:min(at+1, len(format))])
		if part < 0 || s.places[part] >= 0 {
			return nil
		}
		s.places[part] = len(zeros)
		digits := 2
		if part == 0 {
			digits = 4
		}
		for range digits {
			zeros, bounds = append(zeros, '0'), append(bounds, 0x7f-9)
		}
	}
	if min(s.places[0], s.places[1], s.places[2]) < 0 {
		return nil
	}
	s.size = len(zeros)
	for at := 0; at < s.size; at += 8 {
		offset := min(at, s.size-8)
		s.words = append(s.words, shapeWord{offset, binary.LittleEndian.Uint64(zeros[offset:]), binary.LittleEndian.Uint64(bounds[offset:])})
	}
	return s
}

// Parse reads text that has the shape. As after DateTime.Parse, Valid tells whether the date exists.
func (s *Shape) Parse(text []byte, into *DateTime) bool {
	if len(text) != s.size {
		return false
	}
	var wrong uint64
	for _, word := range s.words {
		differs := binary.LittleEndian.Uint64(text[word.offset:]) ^ word.zeros
		wrong |= differs | (differs + word.bounds)
	}
	if wrong&0x8080808080808080 != 0 {
		return false
	}
	pair := func(at int) int {
		if at < 0 {
			return 0
		}
		return int(text[at]&15)*10 + int(text[at+1]&15)
	}
	hour, minute, second := pair(s.places[3]), pair(s.places[4]), pair(s.places[5])
	*into = DateTime{}
	into.year, into.month, into.day = pair(s.places[0])*100+pair(s.places[0]+2), pair(s.places[1]), pair(s.places[2])
	into.HasTime, into.clock = s.places[3] >= 0, time.Duration(hour*3600+minute*60+second)*time.Second
	return hour < 24 && minute < 60 && second < 60
}

// AppendDate appends a time in DateLayout.
func AppendDate(out []byte, t time.Time) []byte {
	year, month, day := t.Date()
	if year < 0 || year > 9999 {
		return t.AppendFormat(out, DateLayout)
	}
	out = appendPair(appendPair(out, year/100), year%100)
	return appendPair(append(appendPair(append(out, '-'), int(month)), '-'), day)
}

// AppendTimestamp appends a time in TimestampLayout.
func AppendTimestamp(out []byte, t time.Time) []byte {
	if t.Nanosecond() != 0 {
		return t.AppendFormat(out, TimestampLayout)
	}
	hour, minute, second := t.Clock()
	out = appendPair(append(AppendDate(out, t), ' '), hour)
	return appendPair(append(appendPair(append(out, ':'), minute), ':'), second)
}

func appendPair(out []byte, n int) []byte { return append(out, '0'+byte(n)/10, '0'+byte(n)%10) }
