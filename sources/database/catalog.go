package database

import (
	"context"
	"math"
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/sources/database/driver"
)

// Tables lists the tables and views, as schema.table where there are schemas to tell apart.
func Tables(ctx context.Context, address Address) ([]string, error) {
	c, err := connect(ctx, address, driver.Options{})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	tables, err := driver.FirstColumn(c.Conn, c.Catalog.Tables)
	return tables, c.explain(err)
}

// find looks a table up, first by its whole name and then as schema.table.
// For a table that is absent, it returns the name that a new one would get.
func (c *conn) find(written string) (table driver.TableName, kind driver.TableKind, err error) {
	readings := []driver.TableName{{Name: written}}
	if schema, name, qualified := strings.Cut(written, "."); qualified && c.given.File == "" {
		readings = append(readings, driver.TableName{Schema: schema, Name: name})
	}
	for _, table = range readings {
		rows, err := driver.Texts(c.Conn, c.Catalog.Find, table.Args()...)
		if err != nil {
			return table, driver.Absent, err
		}
		if len(rows) > 0 {
			return driver.TableName{Schema: rows[0][0], Name: rows[0][1]}, driver.TableKind(rows[0][2]), nil
		}
	}
	return table, driver.Absent, nil
}

// findExisting is find for a table that is to be read.
func (c *conn) findExisting(written string) (driver.TableName, driver.TableKind, error) {
	table, kind, err := c.find(written)
	if err != nil || kind != driver.Absent {
		return table, kind, err
	}
	tables, _ := driver.FirstColumn(c.Conn, c.Catalog.Tables) // they are only a hint
	return table, kind, diag.Errorf("table %q doesn't exist", written).Hintf("%s", diag.Suggest(written, tables))
}

// overlappingTables returns for each table the others that share rows with it: its partitions, and those of which it is one.
func (c *conn) overlappingTables() (map[driver.TableName][]driver.TableName, error) {
	if c.Catalog.Partitions == "" {
		return nil, nil
	}
	rows, err := driver.Texts(c.Conn, c.Catalog.Partitions)
	overlapping := map[driver.TableName][]driver.TableName{}
	for _, row := range rows {
		part, whole := driver.TableName{Schema: row[0], Name: row[1]}, driver.TableName{Schema: row[2], Name: row[3]}
		overlapping[part] = append(overlapping[part], whole)
		overlapping[whole] = append(overlapping[whole], part)
	}
	return overlapping, err
}

// uniqueKeys returns the columns of a table's primary key, and of each of its unique indexes.
func (c *conn) uniqueKeys(table driver.TableName) (primary []string, all map[string][]string, err error) {
	rows, err := driver.Texts(c.Conn, c.Catalog.Keys, table.Args()...)
	all = map[string][]string{}
	for _, row := range rows {
		isPrimary, index, name := row[0] == "1", row[1], row[2]
		all[index] = append(all[index], name)
		if isPrimary {
			primary = all[index]
		}
	}
	return primary, all, err
}

// referrer is a table that has a foreign key to another.
type referrer struct {
	table driver.TableName
	shown string
	// itself says that the table refers to its own rows.
	itself bool
	// cascades says that deleting a row changes those that refer to it.
	cascades bool
}

// referrers returns the tables that refer to a table.
func (c *conn) referrers(table driver.TableName) ([]referrer, error) {
	rows, err := driver.Texts(c.Conn, c.Catalog.Referrers, table.Args()...)
	referrers := make([]referrer, len(rows))
	for i, row := range rows {
		referrers[i] = referrer{table: driver.TableName{Schema: row[0], Name: row[1]}, shown: row[2], itself: row[3] == "1", cascades: row[4] == "1"}
	}
	return referrers, err
}

// refuseOtherCase keeps rows that are meant for a table from going to a new one whose name differs only in case.
func (c *conn) refuseOtherCase(table driver.TableName) error {
	for _, name := range []string{strings.ToLower(table.Name), strings.ToUpper(table.Name)} {
		rows, err := driver.Texts(c.Conn, c.Catalog.Find, table.Sibling(name).Args()...)
		if err != nil {
			return err
		}
		if len(rows) > 0 {
			return diag.Usagef("there is no such table, but there is %q", name).
				Hintf("spell it so, or make another with mode: create")
		}
	}
	return nil
}

// columnDefinitions returns a table's columns, in their order.
func (c *conn) columnDefinitions(table driver.TableName) ([]driver.ColumnDefinition, error) {
	rows, err := driver.Texts(c.Conn, c.Catalog.Columns, table.Args()...)
	columns := make([]driver.ColumnDefinition, len(rows))
	for i, row := range rows {
		columns[i] = driver.ColumnDefinition{
			Name: row[0], TypeName: row[1], FullType: row[2], Length: limit(row[3]), Scale: limit(row[4]), Nullable: row[5] == "1",
		}
	}
	return columns, err
}

// limit reads a length or a scale from the catalog, which gives null for a type that sets none.
func limit(text string) int {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return math.MaxInt32
}
