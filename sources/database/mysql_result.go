package database

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/go-sql-driver/mysql"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// This file reads the answer to COM_QUERY, as in https://mariadb.com/kb/en/result-set-packets/.

const (
	comQuery = 0x03
	// A packet of this size goes on in the next.
	fullPacket = 1<<24 - 1

	okMark    = 0x00
	nullMark  = 0xfb
	endMark   = 0xfe
	errorMark = 0xff
	// An older server's end packet has this size, and also stands between the columns and the rows.
	oldEndSize = 5

	moreResultsFlag = 0x08
	zerofillFlag    = 0x40
	binaryFlag      = 0x80
	unsignedFlag    = 0x20
	binaryCharset   = 63
	// A float whose decimals are at least this has no fixed number of them.
	anyDecimals = 31
)

// The types of columns.
const (
	typeTiny, typeShort, typeLong, typeFloat, typeDouble, typeNull, typeTimestamp, typeLongLong = 1, 2, 3, 4, 5, 6, 7, 8
	typeInt24, typeDate, typeTime, typeDatetime, typeYear, typeBit                              = 9, 10, 11, 12, 13, 16
	typeJSON, typeDecimal, typeBlob                                                             = 245, 246, 252
)

var errMalformed = errors.New("the server's answer is malformed")

// appendPacket appends the next packet's content, or returns the error that it holds.
func (w *mysqlWire) appendPacket(out []byte) ([]byte, error) {
	start := len(out)
	for size := fullPacket; size == fullPacket; {
		header, err := w.packets.Peek(4)
		if err != nil {
			return nil, errConnectionLost
		}
		size = int(binary.LittleEndian.Uint32(header) & fullPacket)
		if len(out)-start+size > engine.MaxCellBytes {
			return nil, fmt.Errorf("a row is larger than %s bytes", diag.Number(engine.MaxCellBytes))
		}
		_, _ = w.packets.Discard(len(header)) // it has been seen
		for left := size; left > 0; {
			part, err := w.packets.Peek(min(left, w.packets.Size()))
			if err != nil {
				return nil, errConnectionLost
			}
			out, left = append(out, part...), left-len(part)
			_, _ = w.packets.Discard(len(part))
		}
	}
	const messageAt = len("\xffnn#STATE")
	if packet := out[start:]; len(packet) == 0 {
		return nil, errMalformed
	} else if packet[0] == errorMark && len(packet) >= messageAt {
		w.busy.Store(false)
		return nil, mysqlError(&mysql.MySQLError{Number: binary.LittleEndian.Uint16(packet[1:]), Message: string(packet[messageAt:])})
	}
	return out, nil
}

// length reads a number of variable width. Its width is 0 if it is malformed.
func length(data []byte) (value, width int) {
	switch {
	case len(data) > 0 && data[0] < nullMark:
		return int(data[0]), 1
	case len(data) > 2 && data[0] == 0xfc:
		return int(binary.LittleEndian.Uint16(data[1:])), 3
	case len(data) > 3 && data[0] == 0xfd:
		return int(binary.LittleEndian.Uint32(data) >> 8), 4
	case len(data) > 8 && data[0] == 0xfe:
		return int(min(binary.LittleEndian.Uint64(data[1:]), math.MaxInt32)), 9
	}
	return 0, 0
}

// start sends a query, and reads up to its first row.
func (w *mysqlWire) start(sql string) ([]mysqlField, error) {
	if len(sql)+1 >= fullPacket {
		return nil, diag.Usagef("the query is longer than %s bytes", diag.Number(fullPacket))
	}
	w.busy.Store(true)
	if _, err := w.socket.Write(append(append(binary.LittleEndian.AppendUint32(nil, uint32(len(sql)+1)), comQuery), sql...)); err != nil {
		return nil, errConnectionLost
	}
	packet, err := w.appendPacket(nil)
	if err != nil {
		return nil, err
	}
	count, _ := length(packet) // what is no result has none
	fields := make([]mysqlField, min(count, rel.MaxColumns))
	for i := range fields {
		packet, err = w.appendPacket(packet[:0])
		if err != nil {
			return nil, err
		}
		if !fields[i].parse(packet) {
			return nil, errMalformed
		}
	}
	return fields, nil
}

// rows returns a result's next. A row's packet is stored as it is, and its cells point into it.
func (w *mysqlWire) rows(columns []column) func(*engine.Builder, []engine.Cell) error {
	forms, first := make([]engine.Form, len(columns)), true
	for i, column := range columns {
		forms[i] = column.form()
	}
	return func(out *engine.Builder, row []engine.Cell) error {
		at := len(out.Data)
		data, err := w.appendPacket(out.Data)
		if first && err == nil && len(data)-at == oldEndSize && data[at] == endMark {
			data, err = w.appendPacket(out.Data)
		}
		first = false
		if err != nil {
			return err
		}
		if data[at] == endMark && len(data)-at < fullPacket {
			return w.end(data[at:])
		}
		out.Data = data
		for i, form := range forms {
			if at < len(data) && data[at] == nullMark {
				row[i] = 0
				at++
				continue
			}
			size, width := length(data[at:])
			row[i], at = engine.NewCell(at+width, size, form), at+width+size
			if width == 0 || at > len(data) {
				return errMalformed
			}
		}
		return nil
	}
}

// end reads what follows the last row. A stored procedure says only then how it went.
func (w *mysqlWire) end(packet []byte) error {
	const statusAt = 3
	if len(packet) > statusAt && packet[statusAt]&moreResultsFlag != 0 {
		if next, err := w.appendPacket(nil); err != nil {
			return err
		} else if next[0] != okMark {
			return diag.Usagef("the query gives more than one result")
		}
	}
	w.busy.Store(false)
	return io.EOF
}

// mysqlField is the definition of a result's column.
type mysqlField struct {
	table              tableName
	name, originalName string
	charset, flags     uint16
	width              int
	kind, decimals     byte
}

func (f *mysqlField) parse(packet []byte) bool {
	var catalog, alias string
	for _, text := range []*string{&catalog, &f.table.schema, &alias, &f.table.name, &f.name, &f.originalName} {
		size, width := length(packet)
		if width == 0 || width+size > len(packet) {
			return false
		}
		*text, packet = string(packet[width:width+size]), packet[width+size:]
	}
	if len(packet) < 11 {
		return false
	}
	f.charset, f.width = binary.LittleEndian.Uint16(packet[1:]), int(binary.LittleEndian.Uint32(packet[3:]))
	f.kind, f.flags, f.decimals = packet[7], binary.LittleEndian.Uint16(packet[8:]), packet[10]
	return true
}

func (f *mysqlField) mayBeJSON() bool {
	return f.kind == typeBlob && f.charset != binaryCharset && f.flags&binaryFlag != 0 && f.table.schema != "" && f.table.schema != "information_schema"
}

func (w *mysqlWire) column(f mysqlField) column {
	c := column{Column: rel.Column{Name: f.name, Type: rel.Of(rel.Text)}, table: f.table}
	switch f.kind {
	case typeTiny, typeShort, typeLong, typeInt24, typeYear:
		c.Type = rel.Of(rel.Integer)
	case typeLongLong:
		c.Type = rel.Exact(0)
	case typeBit:
		c.Type = rel.Exact(0)
		if f.table.name != "" { // an expression's bits come as digits
			c.respell = appendBits
		}
	case typeDecimal: // the width counts the point and the sign
		digits := f.width - min(int(f.decimals), 1)
		if f.flags&unsignedFlag == 0 {
			digits--
		}
		c.Type = decimalType(digits, int(f.decimals))
	case typeFloat:
		c.Type = rel.Of(rel.Float)
		if f.decimals >= anyDecimals && f.flags&zerofillFlag == 0 {
			c.exact, c.respell = "%s + 0e0", appendFloat32 // the server would send six digits
		}
	case typeDouble:
		c.Type = rel.Of(rel.Float)
	case typeDate: // 0000-00-00 is no date
		c.Type = rel.Type{Kind: rel.Date, HasInvalid: true}
	case typeDatetime, typeTimestamp:
		c.Type = (rel.Type{Kind: rel.Timestamp, HasInvalid: true})
		if f.kind == typeTimestamp && w.clock != w.zone {
			c.respell = w.appendInZone
		}
	case typeJSON:
		c.Type = rel.Of(rel.JSON)
	case typeNull:
		c.Type = rel.Type{}
	case typeTime:
	default:
		if f.charset == binaryCharset {
			c.Type, c.respell = bytesType, appendHex
		}
	}
	if f.flags&zerofillFlag != 0 && c.Type.Kind.IsNumber() && f.kind != typeYear {
		c.Type = rel.Type{Kind: rel.Text, Spelling: rel.Padded}
	}
	return c
}

func appendBits(out, data []byte) []byte {
	var bits uint64
	for _, b := range data {
		bits = bits<<8 | uint64(b)
	}
	return strconv.AppendUint(out, bits, 10)
}

func appendFloat32(out, text []byte) []byte {
	value, _ := strconv.ParseFloat(string(text), 32) // the server wrote it
	return appendFloat(out, value, 32)
}

// appendFloat spells a float in its shortest form, with an exponent where MySQL has one.
func appendFloat(out []byte, value float64, bits int) []byte {
	if size := math.Abs(value); size == 0 || size >= 1e-15 && size < 1e15 {
		return strconv.AppendFloat(out, value, 'f', -1, bits)
	}
	return append(out, bytes.Replace(strconv.AppendFloat(nil, value, 'e', -1, bits), []byte("e+"), []byte("e"), 1)...)
}

// appendInZone turns a time on the server's clock into one in the recipe's zone.
func (w *mysqlWire) appendInZone(out, text []byte) []byte {
	whole := min(len(text), len(time.DateTime))
	instant, err := time.ParseInLocation(time.DateTime, string(text[:whole]), w.clock)
	if err != nil { // the zero time
		return append(out, text...)
	}
	return append(instant.In(w.zone).AppendFormat(out, time.DateTime), text[whole:]...)
}
