package local

import (
	"cmp"
	"maps"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/sandbox"
	"decant/engine/sqlgen"
)

// query loads the tables of a user's SQL into a DuckDB of its own, and streams the result.
func (r run) query(node *rel.Query) (engine.Stream, error) {
	// Opening the first table runs any sql steps before this one, so a chain of them holds two DuckDBs at most.
	first, err := r.withPositions().open(node.Tables[0].Rows)
	if err != nil {
		return engine.Stream{}, err
	}
	// The steps before and after it work at the same time, in the engine's own DuckDB.
	db, err := sandbox.Open(r.engine.memory/2, r.Zone)
	if err != nil {
		first.Close()
		return engine.Stream{}, err
	}
	r.uses = maps.Clone(r.uses)
	r.uses[node] = rel.UseAll(node.Columns, rel.UseCell)
	w := &wholeQuery{computed: node.Columns.All(), crossing: &crossing{run: r, node: node, query: &sqlgen.Query{
		Steps: []diag.Step{r.Log.Step()}, Result: &sqlgen.Relation{Columns: make([]*sqlgen.Column, len(node.Columns))},
	}}}
	rows := engine.Stream{Next: w.next, OnClose: w.close}.AfterClose(db.Close)
	if err := w.startSandboxed(db, node, first); err != nil {
		rows.Close()
		return engine.Stream{}, err
	}
	return rows, nil
}

func (w *wholeQuery) startSandboxed(db *sandbox.DB, node *rel.Query, rows engine.Stream) (err error) {
	for i, table := range node.Tables {
		if i > 0 {
			rows, err = w.withPositions().open(table.Rows)
			if err != nil {
				return err
			}
		}
		if err := w.loadTable(db, table, rows); err != nil {
			return err
		}
	}
	w.statement, _, err = db.Prepare(w.ctx, node.SQL)
	if err == nil {
		w.result, err = w.statement.Query(w.ctx)
	}
	return w.blame(err)
}

func (r run) loadTable(db *sandbox.DB, table rel.Table, rows engine.Stream) error {
	schema := table.Rows.Schema()
	pump := r.pump(r.Log.Step(), sandbox.FeedColumns(schema), sandbox.SetInvalidAside(rows, schema, r.Log))
	defer pump.Close()
	pump.Sequential = true
	err := db.Load(r.ctx, table, &pump.Feed)
	return cmp.Or(pump.Failure(), diag.InStep(err, r.Log.Step()))
}
