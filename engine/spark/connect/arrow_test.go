package connect

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/endian"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"decant/engine"
)

// schemaOf returns a schema whose columns are named a, b and so on.
func schemaOf(types ...arrow.DataType) *arrow.Schema {
	fields := make([]arrow.Field, len(types))
	for i, t := range types {
		fields[i] = arrow.Field{Name: string(rune('a' + i)), Type: t, Nullable: true}
	}
	return arrow.NewSchema(fields, nil)
}

// streamOf has Arrow's own library write a stream. Each batch is a JSON list of rows.
func streamOf(t testing.TB, schema *arrow.Schema, batches []string, options ...ipc.Option) []byte {
	t.Helper()
	var stream bytes.Buffer
	writer := ipc.NewWriter(&stream, append(options, ipc.WithSchema(schema))...)
	for _, rows := range batches {
		record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
		if err != nil {
			t.Fatal(err)
		}
		if err := writer.Write(record); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return stream.Bytes()
}

// sampleStream has nulls, empty text, a column with no bitmap, a batch with no rows, and a bitmap of two bytes.
func sampleStream(t testing.TB) []byte {
	return streamOf(t, schemaOf(arrow.BinaryTypes.String, arrow.BinaryTypes.Binary), []string{
		`[{"a": "北京", "b": "AP8="}, {"a": null, "b": ""}, {"a": "", "b": "eA=="}]`,
		`[]`,
		`[{}, {}, {}, {}, {}, {}, {}, {}, {"a": "ninth"}]`,
	})
}

// rowsOf returns each row's cells with a bar between them.
func rowsOf(batches []*engine.Batch) (rows []string) {
	for _, batch := range batches {
		for row := range batch.Rows {
			cells := make([]string, len(batch.Columns))
			for i, column := range batch.Columns {
				cells[i] = string(column.Bytes(row))
				if column.Cells[row].IsNull() {
					cells[i] = "null"
				}
			}
			rows = append(rows, strings.Join(cells, "|"))
		}
	}
	return rows
}

func sampleRows() []string {
	return slices.Concat([]string{"北京|\x00\xff", "null|", "|x"}, slices.Repeat([]string{"null|null"}, 8), []string{"ninth|null"})
}

func TestDecodeArrow(t *testing.T) {
	batches, err := decodeArrow(sampleStream(t))
	if got := rowsOf(batches); err != nil || !slices.Equal(got, sampleRows()) {
		t.Errorf("got %q and the error %v", got, err)
	}
}

func TestOtherArrowIsRefusedByName(t *testing.T) {
	text, oneRow := arrow.BinaryTypes.String, []string{`[{"a": "x"}]`}
	dictionary := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: text}
	for want, stream := range map[string][]byte{
		"column 2 has the type LargeUtf8": streamOf(t, schemaOf(text, arrow.BinaryTypes.LargeString), oneRow),
		"the type LargeBinary":            streamOf(t, schemaOf(arrow.BinaryTypes.LargeBinary), nil),
		"the type Utf8View":               streamOf(t, schemaOf(arrow.BinaryTypes.StringView), oneRow),
		"the type Int":                    streamOf(t, schemaOf(arrow.PrimitiveTypes.Int32), nil),
		"the type List":                   streamOf(t, schemaOf(arrow.ListOf(text)), nil),
		"column 1 has a dictionary":       streamOf(t, schemaOf(dictionary), oneRow),
		"compressed":                      streamOf(t, schemaOf(text), oneRow, ipc.WithLZ4()),
		"big-endian":                      streamOf(t, schemaOf(text).WithEndianness(endian.BigEndian), nil),
		"no columns":                      streamOf(t, schemaOf(), nil),
	} {
		_, err := decodeArrow(stream)
		if unread, ok := errors.AsType[unreadArrow](err); !ok || !strings.Contains(string(unread), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestRowsNeedTheirSchema(t *testing.T) {
	stream := sampleStream(t)
	_, rows, err := cutMessage(stream)
	if err != nil {
		t.Fatal(err)
	}
	narrow := streamOf(t, schemaOf(arrow.BinaryTypes.String), nil)
	const endBytes = 8
	for name, stream := range map[string][]byte{
		"no schema":       rows,
		"a narrow schema": slices.Concat(narrow[:len(narrow)-endBytes], rows),
		"two schemas":     slices.Concat(narrow[:len(narrow)-endBytes], stream),
	} {
		if _, err := decodeArrow(stream); !errors.Is(err, errGarbled) {
			t.Errorf("with %s, got the error %v", name, err)
		}
	}
}

// A stream may end after any message, so a cut one gives either an error or the first rows unchanged.
func TestCutArrowGivesNoWrongRow(t *testing.T) {
	stream := sampleStream(t)
	for size := range stream {
		batches, err := decodeArrow(stream[:size:size])
		got := rowsOf(batches)
		if err != nil && !errors.Is(err, errGarbled) || !slices.Equal(got, sampleRows()[:len(got)]) {
			t.Errorf("the first %d bytes gave %q and the error %v", size, got, err)
		}
	}
}

func checkInBounds(t *testing.T, stream []byte) {
	batches, _ := decodeArrow(stream) // most damage is an error, which leaves no batches
	for _, batch := range batches {
		for _, column := range batch.Columns {
			outside := func(cell engine.Cell) bool { return cell.Offset()+cell.Size() > len(column.Data) }
			if len(column.Cells) != batch.Rows || slices.ContainsFunc(column.Cells, outside) {
				t.Fatalf("a batch of %d rows has the cells %x over %d bytes", batch.Rows, column.Cells, len(column.Data))
			}
		}
	}
}

func TestDamagedArrowStaysInBounds(t *testing.T) {
	stream := sampleStream(t)
	for at := range stream {
		for _, damage := range []byte{0x01, 0x08, 0x80, 0xff} {
			damaged := slices.Clone(stream)
			damaged[at] ^= damage
			checkInBounds(t, damaged)
		}
	}
}

func FuzzDecodeArrow(f *testing.F) {
	f.Add(sampleStream(f))
	f.Add(streamOf(f, schemaOf(arrow.BinaryTypes.String), []string{`[{"a": "x"}]`}, ipc.WithLZ4()))
	f.Fuzz(checkInBounds)
}
