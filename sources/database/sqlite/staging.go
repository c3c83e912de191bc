package sqlite

import (
	"slices"
	"strings"

	"decant/sources/database/driver"
)

// CreateStaging implements driver.Dialect. CREATE TABLE AS would lose the collations of the keys.
func (Dialect) CreateStaging(c driver.Conn, s driver.Staging) error {
	collations, err := keyCollations(c, s)
	if err != nil {
		return err
	}
	columns := make([]string, len(s.Columns))
	for i, column := range s.Columns {
		columns[i] = quoter.Quote(column.Name) + " " + column.TypeName
		if collation, ok := collations[column.Name]; ok {
			columns[i] += " COLLATE " + quoter.Quote(collation)
		}
	}
	if s.Numbered {
		columns = append(columns, driver.RowNumber+" INTEGER PRIMARY KEY")
	}
	if err := c.Exec("CREATE TEMPORARY TABLE " + s.Name + " (" + strings.Join(columns, ", ") + ")"); err != nil || len(s.Keys) == 0 {
		return err
	}
	return c.Exec("CREATE INDEX temp." + s.Name + "_keys ON " + s.Name + " (" + quoter.QuoteAll(s.Keys) + ")")
}

// keyCollations returns the collation of each key in their unique index. A rowid has no index, and needs none.
func keyCollations(c driver.Conn, s driver.Staging) (map[string]string, error) {
	rows, err := driver.Texts(c, `SELECT l.name, i.name, coll FROM pragma_index_list(?2, ?1) l, pragma_index_xinfo(l.name, ?1) i
		WHERE "unique" AND NOT partial AND "key" ORDER BY l.name, seqno`, s.Like.Args()...)
	var names []string
	collations := map[string]string{}
	for i, row := range rows {
		names = append(names, row[1])
		collations[row[1]] = row[2]
		if i+1 < len(rows) && rows[i+1][0] == row[0] {
			continue
		}
		if slices.Equal(names, s.Keys) {
			return collations, nil
		}
		names, collations = nil, map[string]string{}
	}
	return nil, err
}
