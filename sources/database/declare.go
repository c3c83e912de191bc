package database

import (
	"context"
	"slices"

	"decant/engine/rel"
	"decant/sources/database/driver"
)

// Declarer returns the engine.Scan.Declare of a selection that has some columns. It is nil for a query, which declares nothing.
func Declarer(address Address, s Selection, columns rel.Schema) func(context.Context) (rel.Declaration, error) {
	if s.Table == "" {
		return nil
	}
	return func(ctx context.Context) (rel.Declaration, error) {
		c, err := connect(ctx, address, driver.Options{})
		if err != nil {
			return rel.Declaration{}, err
		}
		defer c.Close()
		declared, err := c.declare(s.Table, columns)
		return declared, c.explain(err)
	}
}

func (c *conn) declare(written string, columns rel.Schema) (rel.Declaration, error) {
	declared := rel.Declaration{Sizes: make([]rel.Size, len(columns))}
	table, kind, err := c.find(written)
	if err != nil || kind == driver.Absent {
		return declared, err
	}
	definitions, err := c.columnDefinitions(table)
	if err != nil {
		return declared, err
	}
	primary, _, err := c.uniqueKeys(table)
	if err != nil {
		return declared, err
	}
	if c.Catalog.Heirs != "" {
		heirs, err := driver.FirstColumn(c.Conn, c.Catalog.Heirs, table.Args()...)
		if err != nil {
			return declared, err
		}
		if len(heirs) > 0 {
			primary = nil
		}
	}
	key := slices.Repeat([]int{-1}, len(primary))
	for _, definition := range definitions {
		at := columns.Index(definition.Name)
		if at < 0 {
			continue
		}
		declared.Sizes[at] = c.dialect.Size(definition)
		if part := slices.Index(primary, definition.Name); part >= 0 && readsApart(c.dialect.Rule(definition), columns[at].Type) {
			key[part] = at
			declared.Loose = declared.Loose || definition.Nullable && columns[at].Type.Kind != rel.Integer
		}
	}
	if len(key) > 0 && !slices.Contains(key, -1) {
		declared.Key = key
	}
	return declared, nil
}

// readsApart reports whether a column's different values are read as different cells. They are not if it holds both
// 1 and '1', or instants that are shown with no offset, of which an hour's come twice when the clocks go back.
func readsApart(rule driver.Rule, t rel.Type) bool {
	return (rule.Class != driver.ClassAny || rule.Coerces || t == driver.BinaryType()) && (rule.Class != driver.ClassInstant || t.Zoned)
}
