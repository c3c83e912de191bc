package connect

import (
	"errors"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// message is an encoded protocol buffer. Field numbers are those of Spark's
// sql/connect/common/src/main/protobuf. The stubs that spark-connect-go generates from
// those are internal to it, and its client can neither interrupt a job nor take a large batch.
type message []byte

func (m message) with(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(slices.Clip(m), field, protowire.BytesType), value)
}

func (m message) text(field protowire.Number, value string) message {
	return m.with(field, []byte(value))
}

func (m message) number(field protowire.Number, value uint64) message {
	return protowire.AppendVarint(protowire.AppendTag(slices.Clip(m), field, protowire.VarintType), value)
}

// pairs adds a map of strings, which is encoded as a list of key and value.
func (m message) pairs(field protowire.Number, pairs map[string]string) message {
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		m = m.with(field, message{}.text(1, key).text(2, pairs[key]))
	}
	return m
}

var errGarbled = errors.New("its answer is not Spark Connect's")

// get returns the value of a length-delimited field, or nil.
func (m message) get(field protowire.Number) (message, error) {
	for len(m) > 0 {
		number, kind, size := protowire.ConsumeField(m)
		if size < 0 {
			return nil, errGarbled
		}
		if number == field && kind == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(m[protowire.SizeTag(number):])
			return value, nil
		}
		m = m[size:]
	}
	return nil, nil
}

// Relation is rows that the cluster can work out.
type Relation message

// SQL returns the rows of a query.
func SQL(query string) Relation {
	const relationSQL, sqlQuery = 10, 1
	return Relation(message{}.with(relationSQL, message{}.text(sqlQuery, query)))
}

// Store is a place that Spark reads or writes through one of its data sources.
// Its options travel apart from any SQL, which Spark quotes in errors and shows in its UI.
type Store struct {
	Format  string
	Path    string // empty for a database
	Options map[string]string
}

// read returns the relation of a database's rows.
func (s Store) read() message {
	const relationRead, readDataSource = 2, 2
	const format, options = 1, 3
	source := message{}.text(format, s.Format).pairs(options, s.Options)
	return message{}.with(relationRead, message{}.with(readDataSource, source))
}

// SaveMode says what a write does about a store that exists.
type SaveMode uint64

// The modes that delete nothing.
const (
	Append        SaveMode = 1
	ErrorIfExists SaveMode = 3
)

const planRoot, planCommand = 1, 2

func viewPlan(name string, from Store) message {
	const commandCreateView, input, viewName, replace = 3, 1, 2, 4
	view := message{}.with(input, from.read()).text(viewName, name).number(replace, 1)
	return message{}.with(planCommand, message{}.with(commandCreateView, view))
}

func writePlan(rows Relation, to Store, mode SaveMode) message {
	const commandWrite, input, source, path, saveMode, options = 2, 1, 2, 3, 5, 9
	write := message{}.with(input, rows).text(source, to.Format).number(saveMode, uint64(mode)).pairs(options, to.Options)
	if to.Path != "" {
		write = write.text(path, to.Path)
	}
	return message{}.with(planCommand, message{}.with(commandWrite, write))
}
