package connect

import (
	"encoding/binary"
	"fmt"

	"decant/engine"
)

// This file reads the part of Arrow's IPC stream format that decant's queries give: columns of strings or binaries.
// Arrow's own reader would add its start-up time to every local run.

// The numbers of the fields that are read, from Arrow's Message.fbs and Schema.fbs.
const (
	messageVersion, messageKind, messageHeader, messageBodyLength = 0, 1, 2, 3
	schemaEndianness, schemaFields                                = 0, 1
	fieldType, fieldDictionary                                    = 2, 4
	batchRows, batchNodes, batchBuffers, batchCompression         = 0, 1, 2, 3
)

// The values of Arrow's enumerations.
const (
	versionV4, versionV5                          = 3, 4
	schemaMessage, dictionaryMessage, rowsMessage = 1, 2, 3
	littleEndian                                  = 0
	binaryType, utf8Type                          = 4, 5
)

// typeName returns Arrow's name for a type.
func typeName(number uint64) string {
	names := [...]string{
		"NONE", "Null", "Int", "FloatingPoint", "Binary", "Utf8", "Bool", "Decimal", "Date", "Time", "Timestamp", "Interval",
		"List", "Struct", "Union", "FixedSizeBinary", "FixedSizeList", "Map", "Duration", "LargeBinary", "LargeUtf8",
		"LargeList", "RunEndEncoded", "BinaryView", "Utf8View", "ListView", "LargeListView",
	}
	if number < uint64(len(names)) {
		return names[number]
	}
	return fmt.Sprintf("number %d", number)
}

// unreadArrow names a valid feature of Arrow that decodeArrow does not read.
type unreadArrow string

func (u unreadArrow) Error() string { return "Arrow data that decant does not read: " + string(u) }

// decodeArrow returns the batches of a stream. Their cells are views into it.
// The error is errGarbled or an unreadArrow.
func decodeArrow(stream []byte) (batches []*engine.Batch, err error) {
	width := 0 // of the schema, once that has been read
	for len(stream) > 0 {
		var next arrowMessage
		next, stream, err = cutMessage(stream)
		if err != nil {
			return nil, err
		}
		switch {
		case next.endsStream:
			return batches, nil
		case next.kind == schemaMessage && width == 0:
			width, err = checkSchema(next.header)
		case next.kind == rowsMessage && width > 0:
			var batch *engine.Batch
			batch, err = decodeBatch(next.header, next.body, width)
			batches = append(batches, batch)
		case next.kind == dictionaryMessage:
			err = unreadArrow("a dictionary")
		default:
			err = errGarbled
		}
		if err != nil {
			return nil, err
		}
	}
	return batches, nil
}

// arrowMessage is a schema, a batch of rows or the like. Its header describes the buffers in its body.
type arrowMessage struct {
	endsStream bool
	kind       uint64
	header     table
	body       []byte
}

// cutMessage returns the first message of a stream, and what follows it.
func cutMessage(stream []byte) (_ arrowMessage, rest []byte, err error) {
	// A message starts with a marker and the size of its metadata, in 32 bits each.
	const prefixBytes, marker = 8, 0xFFFFFFFF
	if len(stream) < prefixBytes || binary.LittleEndian.Uint32(stream) != marker {
		return arrowMessage{}, nil, errGarbled
	}
	size := uint64(binary.LittleEndian.Uint32(stream[4:]))
	if size == 0 {
		return arrowMessage{endsStream: true}, nil, nil
	}
	metadata, ok := slice(stream, prefixBytes, size)
	if !ok {
		return arrowMessage{}, nil, errGarbled
	}
	rest = stream[prefixBytes+len(metadata):]
	root := (&flatbuffer{bytes: metadata}).tableAt(0)
	version := root.number(messageVersion, 2)
	first := arrowMessage{kind: root.number(messageKind, 1), header: root.tableAt(root.locate(messageHeader))}
	first.body, ok = slice(rest, 0, root.number(messageBodyLength, 8))
	switch {
	case !ok || !root.has(messageHeader) || root.garbled:
		return arrowMessage{}, nil, errGarbled
	case version != versionV4 && version != versionV5:
		return arrowMessage{}, nil, unreadArrow(fmt.Sprintf("metadata version V%d", version+1))
	}
	return first, rest[len(first.body):], nil
}

// slice returns size bytes from an offset on, and whether data has them.
func slice(data []byte, offset, size uint64) ([]byte, bool) {
	if offset > uint64(len(data)) || size > uint64(len(data))-offset {
		return nil, false
	}
	return data[offset : offset+size : offset+size], true
}

// checkSchema returns the number of columns, if each has the layout that decodeColumn reads.
func checkSchema(schema table) (width int, err error) {
	const offsetBytes = 4
	endianness := schema.number(schemaEndianness, 2)
	first, width := schema.vector(schemaFields, offsetBytes)
	switch {
	case schema.garbled:
		return 0, errGarbled
	case endianness != littleEndian:
		return 0, unreadArrow("big-endian numbers")
	case width == 0:
		return 0, unreadArrow("a schema with no columns")
	}
	for i := range width {
		field := schema.tableAt(first + i*offsetBytes)
		kind, encoded := field.number(fieldType, 1), field.has(fieldDictionary)
		switch {
		case field.garbled:
			return 0, errGarbled
		case encoded:
			return 0, unreadArrow(fmt.Sprintf("column %d has a dictionary", i+1))
		case kind != utf8Type && kind != binaryType:
			return 0, unreadArrow(fmt.Sprintf("column %d has the type %s, not Utf8 or Binary", i+1, typeName(kind)))
		}
	}
	return width, nil
}

// columnBuffers is a column's validity bitmap, its 32-bit offsets and its text.
type columnBuffers [3][]byte

func decodeBatch(header table, body []byte, width int) (*engine.Batch, error) {
	// A node is a column's number of rows and of nulls. A buffer is an offset in the body and a size. All have 64 bits.
	const pairBytes = 16
	pair := func(first, i int) (uint64, uint64) {
		return header.uint(first+i*pairBytes, 8), header.uint(first+i*pairBytes+8, 8)
	}
	rows, compressed := header.number(batchRows, 8), header.has(batchCompression)
	nodes, nodeCount := header.vector(batchNodes, pairBytes)
	buffers, bufferCount := header.vector(batchBuffers, pairBytes)
	switch {
	case header.garbled || nodeCount != width || bufferCount != width*len(columnBuffers{}):
		return nil, errGarbled
	case compressed:
		return nil, unreadArrow("compressed buffers")
	case rows > uint64(len(body)): // each row takes an offset
		return nil, errGarbled
	}
	batch := &engine.Batch{Rows: int(rows)}
	for i := range width {
		length, nulls := pair(nodes, i)
		if length != rows {
			return nil, errGarbled
		}
		var parts columnBuffers
		for j := range parts {
			offset, size := pair(buffers, i*len(parts)+j)
			part, ok := slice(body, offset, size)
			if !ok {
				return nil, errGarbled
			}
			parts[j] = part
		}
		column, err := decodeColumn(parts, batch.Rows, nulls > 0)
		if err != nil {
			return nil, err
		}
		batch.Columns = append(batch.Columns, column)
	}
	return batch, nil
}

// decodeColumn reads the validity bitmap only if the column has nulls, since a writer may leave it out otherwise.
func decodeColumn(parts columnBuffers, rows int, hasNulls bool) (engine.Vector, error) {
	valid, offsets, text := parts[0], parts[1], parts[2]
	if rows > 0 && len(offsets) < 4*(rows+1) || hasNulls && 8*len(valid) < rows {
		return engine.Vector{}, errGarbled
	}
	cells := make([]engine.Cell, rows)
	for row := range cells {
		if hasNulls && valid[row/8]>>(row%8)&1 == 0 {
			continue
		}
		start, end := int(binary.LittleEndian.Uint32(offsets[4*row:])), int(binary.LittleEndian.Uint32(offsets[4*row+4:]))
		switch {
		case start > end || end > len(text):
			return engine.Vector{}, errGarbled
		case end-start > engine.MaxCellBytes:
			return engine.Vector{}, unreadArrow(fmt.Sprintf("a cell of more than %d MB", engine.MaxCellBytes>>20))
		}
		cells[row] = engine.NewCell(start, end-start, engine.Bare)
	}
	return engine.Vector{Data: text, Cells: cells}, nil
}
