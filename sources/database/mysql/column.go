package mysql

import (
	"context"
	"encoding/binary"
	"strconv"
	"strings"

	"decant/engine/rel"
	"decant/sources/database/driver"
)

// The flags and limits in a column's definition.
const (
	zerofillFlag  = 0x40
	binaryFlag    = 0x80
	unsignedFlag  = 0x20
	binaryCharset = 63
	// A float whose decimals are at least this has no fixed number of them.
	anyDecimals = 31
)

// The types of columns.
const (
	typeTiny, typeShort, typeLong, typeFloat, typeDouble, typeNull, typeTimestamp, typeLongLong = 1, 2, 3, 4, 5, 6, 7, 8
	typeInt24, typeDate, typeTime, typeDatetime, typeYear, typeBit                              = 9, 10, 11, 12, 13, 16
	typeJSON, typeDecimal, typeBlob, typeVarchar, typeChar                                      = 245, 246, 252, 253, 254
)

// field is the definition of a result's column.
type field struct {
	table              driver.TableName
	name, originalName string
	charset, flags     uint16
	width              int
	kind, decimals     byte
}

func (f *field) parse(packet []byte) bool {
	var catalog, alias string
	for _, text := range []*string{&catalog, &f.table.Schema, &alias, &f.table.Name, &f.name, &f.originalName} {
		size, width := length(packet)
		if width == 0 || width+size > len(packet) {
			return false
		}
		*text = string(packet[width : width+size])
		packet = packet[width+size:]
	}
	if len(packet) < 11 {
		return false
	}
	f.charset = binary.LittleEndian.Uint16(packet[1:])
	f.width = int(binary.LittleEndian.Uint32(packet[3:]))
	f.kind = packet[7]
	f.flags = binary.LittleEndian.Uint16(packet[8:])
	f.decimals = packet[10]
	return true
}

func (f *field) mayBeJSON() bool {
	return f.kind == typeBlob && f.charset != binaryCharset && f.flags&binaryFlag != 0 &&
		f.table.Schema != "" && f.table.Schema != "information_schema"
}

func (c *conn) column(f field) driver.Column {
	column := driver.Column{Column: rel.Column{Name: f.name, Type: rel.Of(rel.Text)}, Table: f.table}
	switch f.kind {
	case typeTiny, typeShort, typeLong, typeInt24, typeYear:
		column.Type = rel.Of(rel.Integer)
	case typeLongLong:
		column.Type = rel.Exact(0)
	case typeBit:
		column.Type = rel.Exact(0)
		// An expression's bits come as bytes or as digits, and its definition does not say which.
		column.Exact, column.Format = "UNHEX(HEX(%s + 0))", appendBits
		column.Garbled = f.table.Name == "" || f.table.Schema == ""
	case typeDecimal: // the width counts the point and the sign
		digits := f.width - min(int(f.decimals), 1)
		if f.flags&unsignedFlag == 0 {
			digits--
		}
		column.Type = driver.DecimalType(digits, int(f.decimals))
	case typeFloat:
		column.Type = rel.Of(rel.Float)
		if f.decimals >= anyDecimals && f.flags&zerofillFlag == 0 {
			column.Exact = "%s + 0e0" // the server sends a FLOAT with six digits, and a DOUBLE with all
			column.Format = appendFloat32
		}
	case typeDouble:
		column.Type = rel.Of(rel.Float)
	case typeDate: // 0000-00-00 is no date
		column.Type = rel.Type{Kind: rel.Date, HasInvalid: true}
	case typeDatetime, typeTimestamp:
		column.Type = rel.Type{Kind: rel.Timestamp, HasInvalid: true}
		if f.kind == typeTimestamp {
			c.describeInstants(&column)
		}
	case typeJSON:
		column.Type = rel.Of(rel.JSON)
	case typeNull:
		column.Type = rel.Type{}
	case typeTime:
		column.Type = rel.Of(rel.Duration)
	default:
		if f.charset == binaryCharset {
			column.Type = driver.BinaryType()
			column.Format = driver.AppendHex
		}
	}
	if f.flags&zerofillFlag != 0 && column.Type.Kind.IsNumber() && f.kind != typeYear {
		column.Type = rel.Type{Kind: rel.Text, Spelling: rel.Padded}
	}
	column.Compares = f.comparison()
	return column
}

// comparison leaves out YEAR, which takes 70 for 1970, and floats, whose cells are not their values to the last bit.
func (f *field) comparison() driver.Comparison {
	switch f.kind {
	case typeTiny, typeShort, typeLong, typeInt24, typeLongLong, typeDecimal:
		return driver.AsNumber
	case typeDate, typeDatetime:
		return driver.AsTime
	case typeTimestamp:
		return driver.AsInstant
	case typeBlob, typeVarchar, typeChar:
		if f.charset != binaryCharset {
			return driver.AsText
		}
	}
	return 0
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
	return driver.AppendFloat(out, value, 32)
}

// findJSON tells MariaDB's JSON columns from other text, by the check that it puts on them.
// It asks on another connection, since rows are on their way on this one.
func (c *conn) findJSON(fields []field, columns []driver.Column) error {
	var other *conn
	for i, field := range fields {
		if !field.mayBeJSON() || c.zone == nil {
			continue
		}
		if other == nil {
			var err error
			other, err = logIn(context.Background(), c.endpoint)
			if err != nil {
				return err
			}
			defer other.Close()
		}
		// The catalog's list of checks is hidden from a user who may only read.
		shown, err := driver.Texts(other, "SHOW CREATE TABLE "+quoter.QuoteTable(field.table))
		if err == nil && strings.Contains(shown[0][1], "CHECK (json_valid("+quoter.Quote(field.originalName)+"))") {
			columns[i].Type = rel.Of(rel.JSON)
		}
	}
	return nil
}
