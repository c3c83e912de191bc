package postgres

import (
	"fmt"

	"decant/engine/rel"
	"decant/sources/database/driver"
)

// This file carries the sizes and the key of one table to a new one.

var integers = []struct {
	name string
	bits int
}{{"smallint", 16}, {"integer", 32}, {"bigint", 64}}

// Size implements driver.Dialect.
func (Dialect) Size(d driver.ColumnDefinition) rel.Size {
	size := rel.Size{Dialect: traits.Scheme, SQL: d.FullType}
	for _, integer := range integers {
		if d.TypeName == integer.name {
			size.Kind, size.Length = rel.Integer, integer.bits
			return size
		}
	}
	switch d.TypeName {
	case "character", "character varying":
		if d.Precision() == 0 {
			return rel.Size{}
		}
		size.Kind, size.Length = rel.Text, d.Length
	case "numeric":
		if d.Precision() == 0 || d.Scale < 0 || d.Scale > d.Precision() {
			return rel.Size{}
		}
		size.Kind, size.Length, size.Scale = rel.Decimal, d.Precision(), d.Scale
	case "timestamp without time zone", "timestamp with time zone":
		size.Kind, size.Scale = rel.Timestamp, d.Scale
	case "real", "time without time zone":
	default:
		return rel.Size{}
	}
	return size
}

// SizedTypes implements driver.Dialect.
func (Dialect) SizedTypes(columns []driver.NewColumn) []string {
	types := make([]string, len(columns))
	for i, column := range columns {
		types[i] = sizedType(column)
	}
	return types
}

func sizedType(column driver.NewColumn) string {
	size := column.Size
	switch {
	case size.Dialect == traits.Scheme:
		return size.SQL
	case size.Kind == rel.Text && size.Length > 0 && column.Type != driver.BinaryType():
		return fmt.Sprintf("varchar(%d)", size.Length)
	case size.Kind == rel.Decimal:
		return fmt.Sprintf("numeric(%d, %d)", size.Length, size.Scale)
	case size.Kind == rel.Timestamp:
		return fmt.Sprintf("timestamp(%d)", size.Scale)
	case size.Kind != rel.Integer:
		return ""
	}
	for _, integer := range integers {
		if size.Length <= integer.bits {
			return integer.name
		}
	}
	return "numeric(20)" // for 64 bits with no sign
}

// HoldsKey implements driver.Dialect. An entry of an index has to fit a third of a page.
func (Dialect) HoldsKey(key []driver.NewColumn) bool {
	const mostBytes, otherBytes = 2600, 40
	total := 0
	for _, column := range key {
		total += column.Longest + otherBytes
	}
	return total <= mostBytes
}
