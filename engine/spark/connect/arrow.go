package connect

import (
	"encoding/binary"

	flatbuffers "github.com/google/flatbuffers/go"

	"decant/engine"
)

// decodeArrow reads an Arrow stream whose columns are all strings or binaries, which is
// all that decant selects. Arrow's own reader would add its start-up to every local run.
// The cells are views into the stream.
func decodeArrow(stream []byte) (batches []*engine.Batch, err error) {
	defer func() {
		if recover() != nil { // flatbuffers leaves bounds to the runtime
			err = errGarbled
		}
	}()
	// The slots of Arrow's Message.fbs.
	const headerType, header, bodyLength, recordBatch = 6, 8, 10, 3
	const prefixBytes = 8 // a marker, and the size of what describes the body
	for len(stream) >= prefixBytes {
		size := int(binary.LittleEndian.Uint32(stream[4:]))
		if size == 0 {
			break
		}
		described, body := stream[prefixBytes:prefixBytes+size], stream[prefixBytes+size:]
		root := flatbuffers.Table{Bytes: described, Pos: flatbuffers.GetUOffsetT(described)}
		length := root.GetInt64Slot(bodyLength, 0)
		stream = body[length:]
		if root.GetByteSlot(headerType, 0) == recordBatch {
			var batch flatbuffers.Table
			root.Union(&batch, flatbuffers.UOffsetT(root.Offset(header)))
			batches = append(batches, decodeBatch(batch, body[:length]))
		}
	}
	return batches, nil
}

func decodeBatch(described flatbuffers.Table, body []byte) *engine.Batch {
	const rowCount, bufferList = 4, 8 // slots of RecordBatch
	const bufferBytes, buffersInColumn = 16, 3
	list := flatbuffers.UOffsetT(described.Offset(bufferList))
	buffer := func(i int) []byte {
		at := described.Vector(list) + flatbuffers.UOffsetT(i*bufferBytes)
		return body[described.GetInt64(at):][:described.GetInt64(at+8)]
	}
	batch := &engine.Batch{Rows: int(described.GetInt64Slot(rowCount, 0))}
	for i := 0; i < described.VectorLen(list); i += buffersInColumn {
		present, offsets := buffer(i), buffer(i+1)
		column := engine.Vector{Data: buffer(i + 2), Cells: make([]engine.Cell, batch.Rows)}
		for row := range column.Cells {
			if len(present) == 0 || present[row/8]>>(row%8)&1 == 1 {
				start, end := int(binary.LittleEndian.Uint32(offsets[4*row:])), int(binary.LittleEndian.Uint32(offsets[4*row+4:]))
				column.Cells[row] = engine.NewCell(start, len(column.Data[start:end]), engine.Bare)
			}
		}
		batch.Columns = append(batch.Columns, column)
	}
	return batch
}
