package mysql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"decant/engine/rel"
	"decant/sources/database/driver"
)

// This file carries the sizes and the key of one table to a new one, within the limits of InnoDB.

const (
	mostDigits, mostScale = 65, 30
	characterBytes        = 4 // in utf8mb4
	// keyLength is that of a key's text which has no size of its own.
	keyLength                    = 255
	mostKeyBytes, mostKeyColumns = 3072, 16
	// A row's longest form has to fit both the server's limit and half a page. The margins are for its header.
	mostRowBytes, mostPageBytes = 65_000, 7_900
	// otherBytes is the most that a number or a time takes, or text that may be stored outside the page.
	otherBytes = 41
)

var integers = []struct {
	name string
	bits int
}{{"tinyint", 8}, {"smallint", 16}, {"mediumint", 24}, {"int", 32}, {"bigint", 64}}

// Size implements driver.Dialect. TEXT has none, since its limit is in bytes of its own character set.
func (Dialect) Size(d driver.ColumnDefinition) rel.Size {
	size := rel.Size{Dialect: traits.Scheme, SQL: d.FullType}
	if strings.HasSuffix(d.FullType, "zerofill") { // it is read as text
		return rel.Size{}
	}
	for _, integer := range integers {
		if d.TypeName == integer.name {
			size.Kind, size.Length = rel.Integer, integer.bits+strings.Count(d.FullType, "unsigned")
			return size
		}
	}
	switch d.TypeName {
	case "char", "varchar", "binary", "varbinary":
		size.Kind, size.Length = rel.Text, d.Length
	case "decimal":
		size.Kind, size.Length, size.Scale = rel.Decimal, d.Precision(), d.Scale
	case "datetime", "timestamp":
		size.Kind, size.Scale = rel.Timestamp, d.Scale
		size.SQL = fmt.Sprintf("DATETIME(%d)", d.Scale) // a TIMESTAMP is read as a time on the clock
	case "time", "year", "bit":
	default:
		return rel.Size{}
	}
	return size
}

// SizedTypes implements driver.Dialect. The longest columns of text lose their sizes if the row or the key has no room for them.
func (Dialect) SizedTypes(columns []driver.NewColumn) []string {
	types := make([]string, len(columns))
	var texts []int
	for i, column := range columns {
		types[i] = sizedType(column)
		if column.Size.Kind == rel.Text {
			texts = append(texts, i)
		}
	}
	slices.SortStableFunc(texts, func(a, b int) int { return cmp.Compare(sizeBytes(columns[a]), sizeBytes(columns[b])) })
	key := slices.DeleteFunc(slices.Clone(columns), func(column driver.NewColumn) bool { return !column.Key })
	row := mostRowBytes - mostKeyBytes - otherBytes*len(columns)
	page := mostPageBytes - otherBytes*len(columns)
	for _, i := range texts {
		size := sizeBytes(columns[i])
		inPage := 0
		if size <= 255 { // longer text may be stored outside
			inPage = max(size+1-otherBytes, 0)
		}
		switch {
		case columns[i].Key && keyBytes(key, true) <= mostKeyBytes:
			if columns[i].Type != driver.BinaryType() {
				types[i] += " COLLATE utf8mb4_bin"
			}
			page -= inPage
		case columns[i].Key, size > row, inPage > max(page, 0):
			types[i] = ""
		default:
			row, page = row-size, page-inPage
		}
	}
	return types
}

func sizedType(column driver.NewColumn) string {
	size := column.Size
	switch {
	case size.Dialect == traits.Scheme:
		return size.SQL
	case size.Kind == rel.Text && column.Type == driver.BinaryType():
		return fmt.Sprintf("VARBINARY(%d)", size.Length)
	case size.Kind == rel.Text:
		return fmt.Sprintf("VARCHAR(%d)", size.Length)
	case size.Kind == rel.Decimal && size.Length <= mostDigits && size.Scale <= mostScale:
		return fmt.Sprintf("DECIMAL(%d, %d)", size.Length, size.Scale)
	case size.Kind == rel.Timestamp:
		return fmt.Sprintf("DATETIME(%d)", size.Scale)
	}
	for _, integer := range integers {
		if size.Kind == rel.Integer && size.Length <= integer.bits {
			return integer.name
		}
	}
	return ""
}

// sizeBytes returns the most bytes that the size of a column of text allows.
func sizeBytes(column driver.NewColumn) int {
	if column.Type == driver.BinaryType() {
		return column.Size.Length
	}
	return column.Size.Length * characterBytes
}

// keyBytes returns the most bytes that a key takes, with or without the sizes of its text.
func keyBytes(key []driver.NewColumn, sized bool) (total int) {
	for _, column := range key {
		switch {
		case sized && column.Size.Kind == rel.Text:
			total += sizeBytes(column)
		case column.HoldsText():
			total += keyLength * characterBytes
		default:
			total += otherBytes
		}
	}
	return total
}

// HoldsKey implements driver.Dialect. The key's collation ignores spaces at the end, and DATETIME has no offset.
func (Dialect) HoldsKey(key []driver.NewColumn) bool {
	sized := keyBytes(key, true) <= mostKeyBytes
	if len(key) > mostKeyColumns || !sized && keyBytes(key, false) > mostKeyBytes {
		return false
	}
	return !slices.ContainsFunc(key, func(column driver.NewColumn) bool {
		return column.Type.Zoned || column.TrailingSpace || column.Longest > keyLength && (!sized || column.Size.Kind != rel.Text)
	})
}
