package database

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/database/driver"
)

// check asks whether a table would take rows of some columns, over a connection that cannot write.
func check(ctx context.Context, address Address, d Destination, schema rel.Schema) error {
	if _, err := os.Stat(address.File); address.File != "" && errors.Is(err, fs.ErrNotExist) && !d.Mode.needsTable() {
		// A write would make the file. The design of its table needs no connection.
		absent := &conn{Traits: address.dialect.Traits(), given: address, ctx: ctx}
		w := &writer{conn: absent, Destination: d, schema: schema}
		_, err := w.designTable()
		return w.blame(err)
	}
	c, err := connect(ctx, address, driver.Options{Zone: d.Zone, StoredOnly: true})
	if err != nil {
		return err
	}
	defer c.Close()
	w := newWriter(c, d, schema)
	return w.blame(inTurn(w.check, w.prepareWhere))
}

func (w *writer) check() error {
	if err := w.locate(); err != nil || len(w.schema) == 0 { // an input with no rows may have no columns
		return err
	}
	if w.kind == driver.Absent {
		_, err := w.designTable()
		return err
	}
	if w.Mode.keyed() {
		if err := w.chooseKeys(w.table); err != nil {
			return err
		}
	}
	if !w.Shared { // another output may empty the table that a cascade leads to
		if err := w.refuseCascades(w.table); err != nil {
			return err
		}
	}
	if w.Mode == Delete {
		return nil
	}
	if err := w.matchColumns(w.table); err != nil || w.Mode == Update {
		return err
	}
	return w.checkRequired()
}

// checkRequired fails if the rows lack a column that every new row needs. A mode that may add no row only warns.
func (w *writer) checkRequired() error {
	lacking, err := w.lackingColumns(w.Catalog.Required, w.table)
	if err != nil || len(lacking) == 0 {
		return err
	}
	const hint = "add the column with a derive step, or give it a default in the table"
	if w.updates() {
		w.Log.Add(0, diag.Notef("%s will refuse a row with a new key, since the rows lack %s (NOT NULL, with no default)", w.Table, diag.List(lacking)).
			AsWarning().Hintf(hint))
		return nil
	}
	return diag.Usagef("the rows lack %s (NOT NULL, with no default)", diag.List(lacking)).Hintf(hint)
}
