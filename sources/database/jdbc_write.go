package database

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"decant/engine/rel"
)

// CreateOverJDBC makes a new table that a cluster fills over JDBC, given the options for Spark's writer.
// The table has another name until every task has committed. It reports false, having done nothing,
// if the rows have to go through Write: to be checked against a table that exists, or to be converted.
func CreateOverJDBC(ctx context.Context, address Address, d Destination, schema rel.Schema, fill func(options map[string]string) error) (bool, error) {
	converted := func(c rel.Column) bool { return !c.Type.Trusted() || c.Type == bytesType }
	if address.File != "" || address.onSocket() || len(schema) == 0 || slices.ContainsFunc(schema, converted) || d.Mode == Upsert && len(d.Keys) == 0 {
		return false, nil
	}
	c, err := connect(ctx, address, purpose{writes: true, zone: d.Zone})
	if err != nil {
		return false, err
	}
	defer c.Close()
	table, kind, err := c.find(d.Table)
	tooLong := func(name string) bool { return c.maxNameBytes > 0 && len(name) > c.maxNameBytes }
	if err != nil || kind != absent || slices.ContainsFunc(append(schema.Names(), table.name), tooLong) {
		return false, c.explain(err)
	}
	if d.Mode != Create {
		if err := c.refuseNamesake(table); err != nil {
			return false, c.explain(fmt.Errorf("cannot write %s: %w", d.Table, err))
		}
	}
	options, err := c.jdbcOptions()
	if err != nil {
		return false, err
	}
	w := &writer{conn: c, Destination: d, schema: schema}
	aside := tableName{table.schema, unfinished + strings.ToLower(rand.Text())}
	lock, rename := "", "ALTER TABLE "+c.quoteTable(aside)+" RENAME TO "+c.quote(table.name)
	if c.dialect == mysqlDialect {
		lock, rename = "DO GET_LOCK('"+aside.name+"', 0)", "RENAME TABLE "+c.quoteTable(aside)+" TO "+c.quoteTable(table)
	}
	if err := execAll(c.wire, lock, "CREATE TABLE "+c.quoteTable(aside)+" "+w.widestDefinition()); err != nil {
		return false, c.explain(fmt.Errorf("cannot write %s: %w", d.Table, err))
	}
	defer w.dropAside(aside)
	options["dbtable"], options["stringtype"], options["numPartitions"] = c.quoteTable(aside), "unspecified", fmt.Sprint(maxTasks)
	if err := fill(options); err != nil {
		return true, err
	}
	return true, c.explain(w.publish(rename))
}

// widestDefinition returns the columns of a table that holds whatever the types allow, since the cells are never seen here.
func (w *writer) widestDefinition() string {
	var parts []string
	for _, column := range w.schema {
		seen := extent{pastInt64: column.Type.Wide, fraction: true}
		parts = append(parts, w.quote(column.Name)+" "+w.columnType(column.Type, seen, slices.Contains(w.Keys, column.Name)))
	}
	if len(w.Keys) > 0 {
		parts = append(parts, "PRIMARY KEY ("+w.quoteAll(w.Keys)+")")
	}
	return "(" + strings.Join(parts, ", ") + ")" + w.tableOptions
}

// dropAside drops the table that was being filled, if it is still there. It has a connection of its own, which an interrupt has not ended.
func (w *writer) dropAside(aside tableName) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(w.ctx), connectTimeout)
	defer cancel()
	if c, err := connect(ctx, w.full, purpose{writes: true}); err == nil {
		defer c.Close()
		_ = c.exec("DROP TABLE IF EXISTS " + c.quoteTable(aside)) // its name says that it is unfinished
	}
}
