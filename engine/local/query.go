package local

import (
	"cmp"
	"io"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/rel"
	"decant/engine/sandbox"
)

// query loads the tables of a user's SQL into a DuckDB of its own, and streams the result.
func (r run) query(node *rel.Query) (engine.Stream, error) {
	// Opening the first table runs any sql steps before this one, so a chain of them holds two DuckDBs at most.
	first, err := r.withPositions().open(node.Tables[0].Rows)
	if err != nil {
		return engine.Stream{}, err
	}
	// It takes two thirds of the budget from the steps before and after it, which work at the same time.
	// DuckDB is told of one, since it does not count all that it holds.
	db, err := sandbox.Open(r.engine.memory/3, r.Zone, node.Tables)
	if err != nil {
		first.Close()
		return engine.Stream{}, err
	}
	q := &sandboxed{run: r, width: len(node.Columns)}
	account := r.engine.budget.Open()
	account.Use(int(r.engine.memory / 3 * 2))
	rows := engine.Stream{Next: q.next, OnClose: q.close}.AfterClose(db.Close).AfterClose(account.Release)
	if err := q.start(db, node, first); err != nil {
		rows.Close()
		return engine.Stream{}, err
	}
	return rows, nil
}

// sandboxed is a user's query, whose columns all come as text.
type sandboxed struct {
	run
	width     int
	statement *duck.Statement
	result    *duck.Result
	spare     engine.FreeList[engine.Batch]
}

func (q *sandboxed) start(db *sandbox.DB, node *rel.Query, rows engine.Stream) (err error) {
	for i, table := range node.Tables {
		if i > 0 {
			rows, err = q.withPositions().open(table.Rows)
			if err != nil {
				return err
			}
		}
		if err := q.loadTable(db, table, rows); err != nil {
			return err
		}
	}
	q.statement, _, err = db.Prepare(q.ctx, node.SQL)
	if err == nil {
		q.result, err = q.statement.Query(q.ctx)
	}
	return diag.InStep(err, q.Log.Step())
}

func (q *sandboxed) next() (engine.Morsel, error) {
	chunk, err := q.result.Next()
	if chunk == nil {
		return nil, cmp.Or(diag.InStep(err, q.Log.Step()), io.EOF)
	}
	return func(emit engine.Emit) error {
		defer chunk.Close()
		b := q.spare.Get()
		defer q.spare.Put(b)
		b.Rows, b.Columns = chunk.Rows, engine.Resize(b.Columns, q.width)
		for i := range b.Columns {
			column := &b.Columns[i]
			column.Cells = engine.Resize(column.Cells, b.Rows)
			column.Data = chunk.Texts(i).AppendTo(column.Data[:0], column.Cells, engine.Bare)
		}
		return emit(b)
	}, nil
}

func (q *sandboxed) close() {
	if q.result != nil {
		q.result.Close()
	}
	if q.statement != nil {
		q.statement.Close()
	}
}

func (r run) loadTable(db *sandbox.DB, table rel.Table, rows engine.Stream) error {
	schema := table.Rows.Schema()
	pump := duck.StartPump(r.ctx, sandbox.FeedColumns(schema), sandbox.SetInvalidAside(rows, schema, r.Log), r.Pass)
	defer pump.Close()
	err := db.Load(r.ctx, table, &pump.Feed)
	return cmp.Or(pump.Failure(), diag.InStep(err, r.Log.Step()))
}
