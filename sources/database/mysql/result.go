package mysql

import (
	"encoding/binary"
	"errors"
	"io"
	"math"

	gomysql "github.com/go-sql-driver/mysql"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/database/driver"
)

// This file reads the answer to COM_QUERY, as in https://mariadb.com/kb/en/result-set-packets/.

const (
	comQuery = 0x03
	// A packet's header holds its size in three bytes, and then its sequence number.
	headerSize = 4
	// A packet of this size goes on in the next.
	fullPacket = 1<<24 - 1

	okMark    = 0x00
	nullMark  = 0xfb
	endMark   = 0xfe
	errorMark = 0xff
	// An older server's end packet has this size, and also stands between the columns and the rows.
	oldEndSize = 5

	moreResultsFlag = 0x08
)

var errMalformed = errors.New("the server's answer is malformed")

// newPacket returns content with its header. The content is shorter than fullPacket.
func newPacket(sequence byte, content []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(nil, uint32(len(content))|uint32(sequence)<<24), content...)
}

// appendPacket appends the next packet's content, or returns the error that it holds.
func (c *conn) appendPacket(out []byte) ([]byte, error) {
	start := len(out)
	for size := fullPacket; size == fullPacket; {
		header, err := c.packets.Peek(headerSize)
		if err != nil {
			return nil, driver.ErrConnectionLost
		}
		size = int(binary.LittleEndian.Uint32(header) & fullPacket)
		if len(out)-start+size > engine.MaxCellBytes {
			return nil, diag.Errorf("a row is larger than %s bytes", diag.Number(engine.MaxCellBytes))
		}
		_, _ = c.packets.Discard(len(header)) // Peek has buffered it
		for left := size; left > 0; {
			part, err := c.packets.Peek(min(left, c.packets.Size()))
			if err != nil {
				return nil, driver.ErrConnectionLost
			}
			out = append(out, part...)
			left -= len(part)
			_, _ = c.packets.Discard(len(part))
		}
	}
	const messageAt = len("\xffnn#STATE")
	packet := out[start:]
	if len(packet) == 0 {
		return nil, errMalformed
	}
	if packet[0] == errorMark && len(packet) >= messageAt {
		c.busy.Store(false)
		failure := &gomysql.MySQLError{Number: binary.LittleEndian.Uint16(packet[1:]), Message: string(packet[messageAt:])}
		return nil, translate(failure)
	}
	return out, nil
}

// length reads a length-encoded integer. Its width is 0 if it is malformed.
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
func (c *conn) start(sql string) ([]field, error) {
	if len(sql)+1 >= fullPacket {
		return nil, diag.Usagef("the query is longer than %s bytes", diag.Number(fullPacket))
	}
	c.busy.Store(true)
	if _, err := c.socket.Write(newPacket(0, append([]byte{comQuery}, sql...))); err != nil {
		return nil, driver.ErrConnectionLost
	}
	packet, err := c.appendPacket(nil)
	if err != nil {
		return nil, err
	}
	count, _ := length(packet) // an OK packet reads as no columns
	fields := make([]field, min(count, rel.MaxColumns))
	for i := range fields {
		packet, err = c.appendPacket(packet[:0])
		if err != nil {
			return nil, err
		}
		if !fields[i].parse(packet) {
			return nil, errMalformed
		}
	}
	return fields, nil
}

// rows returns a result's Next. A row's packet is stored as it is, and its cells point into it.
func (c *conn) rows(columns []driver.Column) func(*engine.Builder, []engine.Cell) error {
	forms := make([]engine.Form, len(columns))
	for i, column := range columns {
		forms[i] = column.Form()
	}
	first := true
	return func(out *engine.Builder, row []engine.Cell) error {
		at := len(out.Data)
		data, err := c.appendPacket(out.Data)
		if first && err == nil && len(data)-at == oldEndSize && data[at] == endMark {
			data, err = c.appendPacket(out.Data)
		}
		first = false
		if err != nil {
			return err
		}
		if data[at] == endMark && len(data)-at < fullPacket {
			return c.end(data[at:])
		}
		out.Data = data
		for i, form := range forms {
			if at < len(data) && data[at] == nullMark {
				row[i] = 0
				at++
				continue
			}
			size, width := length(data[at:])
			row[i] = engine.NewCell(at+width, size, form)
			at += width + size
			if width == 0 || at > len(data) {
				return errMalformed
			}
		}
		return nil
	}
}

// end reads what follows the last row. A stored procedure says only then how it went.
func (c *conn) end(packet []byte) error {
	const statusAt = 3
	if len(packet) > statusAt && packet[statusAt]&moreResultsFlag != 0 {
		next, err := c.appendPacket(nil)
		if err != nil {
			return err
		}
		if next[0] != okMark {
			return diag.Usagef("the query gives more than one result")
		}
	}
	c.busy.Store(false)
	return io.EOF
}
