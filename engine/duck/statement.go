package duck

import (
	"context"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"decant/engine/rel"
)

// Statement is a prepared query.
type Statement struct {
	conn   *Conn
	handle mapping.PreparedStatement
}

// Prepare parses and binds one query.
func (c *Conn) Prepare(sql string) (*Statement, error) {
	s := &Statement{conn: c}
	if mapping.Prepare(c.handle, sql, &s.handle) == mapping.StateError {
		defer s.Close()
		return nil, failure(context.Background(), mapping.PrepareError(s.handle))
	}
	return s, nil
}

// Close frees the statement.
func (s *Statement) Close() { mapping.DestroyPrepare(&s.handle) }

// ResultColumn describes a column of a query's result.
type ResultColumn struct {
	rel.Column
	// Nested marks a list, struct or map, Zoned a timestamp with a time zone, and Interval an interval. All are of kind Other.
	Nested, Zoned, Interval bool
	// Storage is the same for any two columns of one SQL type, and differs between others unless they are nested.
	Storage Storage
}

// Storage identifies an SQL type, but not the types that are nested in it.
type Storage struct {
	id           mapping.Type
	alias        string
	width, scale uint8
}

// Columns describes the statement's result.
func (s *Statement) Columns() []ResultColumn {
	columns := make([]ResultColumn, mapping.PreparedStatementColumnCount(s.handle))
	for i := range columns {
		logical := mapping.PreparedStatementColumnLogicalType(s.handle, mapping.IdxT(i))
		columns[i] = describe(logical)
		columns[i].Name = mapping.PreparedStatementColumnName(s.handle, mapping.IdxT(i))
		mapping.DestroyLogicalType(&logical)
	}
	return columns
}

func describe(logical mapping.LogicalType) (column ResultColumn) {
	t := &column.Type
	column.Storage = Storage{
		id: mapping.GetTypeId(logical), alias: mapping.LogicalTypeGetAlias(logical),
		width: mapping.DecimalWidth(logical), scale: mapping.DecimalScale(logical),
	}
	switch id := column.Storage.id; id {
	case mapping.TypeSQLNull:
	case mapping.TypeVarchar:
		t.Kind = rel.Text
		if column.Storage.alias == "JSON" {
			t.Kind = rel.JSON
		}
	case mapping.TypeTinyInt, mapping.TypeSmallInt, mapping.TypeInteger, mapping.TypeUTinyInt, mapping.TypeUSmallInt, mapping.TypeUInteger:
		t.Kind = rel.Integer
	case mapping.TypeBigInt, mapping.TypeUBigInt, mapping.TypeHugeInt, mapping.TypeUHugeInt:
		*t = rel.Exact(0) // a BIGINT can have 19 digits
	case mapping.TypeDecimal:
		t.Kind = rel.Decimal
		t.Scale = int(column.Storage.scale)
		t.Wide = column.Storage.width > rel.NarrowDigits
	case mapping.TypeFloat, mapping.TypeDouble:
		t.Kind = rel.Float
	case mapping.TypeBoolean:
		t.Kind = rel.Boolean
	case mapping.TypeDate:
		t.Kind = rel.Date
	case mapping.TypeTimestamp, mapping.TypeTimestampS, mapping.TypeTimestampMS, mapping.TypeTimestampNS:
		t.Kind = rel.Timestamp
	default:
		t.Kind = rel.Other
		column.Zoned = id == mapping.TypeTimestampTZ
		column.Interval = id == mapping.TypeInterval
		column.Nested = id == mapping.TypeList || id == mapping.TypeArray || id == mapping.TypeStruct || id == mapping.TypeMap
	}
	return column
}

// Strings runs a small query whose columns are all VARCHAR. Null comes as empty text.
func (c *Conn) Strings(ctx context.Context, sql string) ([][]string, error) {
	statement, err := c.Prepare(sql)
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	width := len(statement.Columns())
	result, err := statement.Query(ctx)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	var rows [][]string
	err = result.Each(func(chunk *Chunk) {
		for row := range chunk.Rows {
			rows = append(rows, make([]string, width))
			for i := range width {
				text, _ := chunk.Texts(i).At(row)
				rows[len(rows)-1][i] = string(text)
			}
		}
	})
	return rows, err
}
