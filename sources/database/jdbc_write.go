package database

import (
	"context"
	"slices"
	"strconv"

	"decant/engine/rel"
	"decant/sources/database/driver"
)

// CreateOverJDBC makes a new table that a cluster fills over JDBC, given the options for Spark's writer.
// The table has another name until every task has committed. It reports false, having done nothing,
// if the rows have to go through this process: to be checked against a table that exists, or to be converted.
func CreateOverJDBC(ctx context.Context, address Address, d Destination, schema rel.Schema,
	fill func(options map[string]string) error,
) (bool, error) {
	server, reachable := address.jdbcServer()
	needsConverting := func(c rel.Column) bool { return !c.Type.Trusted() || c.Type == driver.BinaryType() }
	needsChecking := d.Reject || d.Mode.needsTable() || d.Where != "" || d.Mode.keyed() && len(d.Keys) == 0
	if !reachable || len(schema) == 0 || slices.ContainsFunc(schema, needsConverting) || needsChecking {
		return false, nil
	}
	c, err := connect(ctx, address, driver.Options{Writes: true, Zone: d.Zone})
	if err != nil {
		return false, err
	}
	defer c.Close()
	w := newWriter(c, d, schema)
	table, kind, err := c.find(d.Table)
	if err != nil || kind != driver.Absent || w.checkNames(table) != nil {
		return false, c.explain(err)
	}
	if d.Mode != Create {
		if err := c.refuseOtherCase(table); err != nil {
			return false, w.cannotWrite(err)
		}
	}
	design, err := w.newDesign()
	if err != nil {
		return false, err
	}
	// Only writeAlone sees the cells, and knows how to send them to a type such as BIT or TIME.
	needsCells := func(c driver.NewColumn) bool {
		return design.checksCells(c) || c.Size.SQL != "" && c.Size.Kind == rel.Unknown
	}
	if slices.ContainsFunc(design.columns, needsCells) || design.inherited && !w.holdsKey(design) {
		return false, nil
	}
	for i, column := range design.columns { // whatever the types allow, since only the cluster sees the cells
		design.columns[i].Statistics = driver.Statistics{PastInt64: column.Type.Wide, Fraction: true}
	}
	options, err := c.jdbcOptions(server)
	if err != nil {
		return false, err
	}
	aside := unfinishedBeside(table)
	name := c.QuoteTable(aside)
	if err := driver.ExecAll(c.Conn, server.ClaimTable(aside), "CREATE TABLE "+name+" "+w.definition(design)); err != nil {
		return false, w.cannotWrite(err)
	}
	defer c.cleanUp(func(other *conn) {
		_ = other.Exec("DROP TABLE IF EXISTS " + name) // if it stays, its name says that it is unfinished
	})
	options["dbtable"] = name
	options["stringtype"] = "unspecified"
	options["numPartitions"] = strconv.Itoa(maxTasks)
	if err := fill(options); err != nil {
		return true, err
	}
	return true, c.explain(w.publish(server.RenameTable(aside, table)))
}
