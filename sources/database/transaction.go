package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/store"
	"decant/sources"
	"decant/sources/database/driver"
)

// transaction writes the outputs of a recipe that are on one database. Their rows wait here until all have come,
// so that no lock is held while a source is read, the tables can go in any order, and a refused write can be made again.
type transaction struct {
	ctx     context.Context
	address Address
	staging *sources.Staging
	members []*member

	// The rest belongs to one attempt. Each of unfinished is a new table on MySQL, which is to be renamed to that of finished.
	conn                 *conn
	writers              []*writer
	unfinished, finished []driver.TableName
}

// member is one output of a transaction.
type member struct {
	Destination
	output *sources.Output
	schema rel.Schema
	rows   *store.Table
	// refusal is set once the table has refused a row. The attempts after that write it in parts.
	refusal *driver.Refusal
}

// login is the same for the addresses that can share a connection.
type login string

func (a Address) login() login {
	e := a.endpoint
	return login(fmt.Sprintf("%q", []string{a.Place(""), e.User, e.Password, e.TLS.Encode(), e.Settings.Encode()}))
}

// enlist reads the rows of an output, and leaves them to its database's transaction.
func enlist(ctx context.Context, staging *sources.Staging, address Address, m *member, rows engine.Stream) error {
	m.rows = store.NewTable(len(m.schema))
	if err := m.rows.Append(ctx, rows); err != nil {
		return err
	}
	t, err := sources.Join(staging, address.login(), func() (*transaction, error) {
		t := &transaction{ctx: ctx, address: address, staging: staging}
		staging.Add(sources.Staged{Prepare: t.prepare, Commit: t.commit, Close: t.close, Rank: sources.Transaction, Outputs: t.outputs})
		return t, nil
	})
	if err == nil {
		t.members = append(t.members, m)
	}
	return err
}

func (t *transaction) outputs() (names []string) {
	for _, m := range t.members {
		names = append(names, m.output.Name)
	}
	return names
}

// prepare writes every table, short of the commit. As in writeAlone, a refusal starts it over, to name or to reject the row.
func (t *transaction) prepare() error {
	var sought *writer // the one whose refused row is being looked for
	for {
		w, err := t.attempt()
		switch {
		case sought != nil:
			err = cmp.Or(sought.placeRow(err), error(t.members[sought.number].refusal))
			return sought.blame(err)
		case err == nil:
			return t.conclude()
		case w == nil:
			return err
		}
		refusal, refused := errors.AsType[*driver.Refusal](err)
		_, placed := errors.AsType[driver.RowsError](err)
		if !refused || w.search != nil || placed && !w.Reject {
			return w.blame(err)
		}
		t.members[w.number].refusal = refusal
		if !w.Reject {
			sought = w
		}
		t.close()
	}
}

// attempt connects and writes every table. With an error it returns the writer that failed, if one did.
func (t *transaction) attempt() (_ *writer, err error) {
	t.conn, err = connect(t.ctx, t.address, driver.Options{Writes: true, Zone: t.members[0].Zone})
	if err != nil {
		return nil, err
	}
	if err := t.claimDatabase(); err != nil {
		return nil, t.conn.explain(err)
	}
	if w, err := t.locate(); err != nil {
		return w, err
	}
	order, err := t.parentsFirst()
	if err != nil {
		return nil, t.conn.explain(err)
	}
	work := make([]phases, len(t.writers))
	for _, w := range order {
		work[w.number], err = t.plan(w)
		if err != nil {
			return w, err
		}
	}
	if w, err := t.begin(order, work); err != nil {
		return w, err
	}
	for _, w := range slices.Backward(order) {
		if err := inTurn(work[w.number].clear); err != nil {
			return w, err
		}
	}
	for _, w := range order {
		if err := inTurn(work[w.number].fill); err != nil {
			return w, err
		}
	}
	return nil, nil
}

// begin opens the transaction, with the tables ready that the rows are loaded into.
func (t *transaction) begin(order []*writer, work []phases) (*writer, error) {
	begin := cmp.Or(t.conn.BeginShared, t.conn.Begin)
	first, each, last := begin, "", ""
	if _, ok := t.conn.dialect.(driver.NonTransactional); ok {
		first, each, last = "", "COMMIT", begin // a search stages its rows in a transaction
	}
	if err := driver.ExecAll(t.conn.Conn, first); err != nil {
		return nil, t.conn.explain(err)
	}
	for _, w := range order {
		if err := inTurn(work[w.number].ready, func() error { return driver.ExecAll(w.Conn, each) }); err != nil {
			return w, err
		}
	}
	return nil, t.conn.explain(driver.ExecAll(t.conn.Conn, last))
}

// claimed is the key of the transactions that have connected, by the places of their databases.
type claimed struct{}

// claimDatabase fails if another login leads to this database. The two transactions could wait for each other for ever.
func (t *transaction) claimDatabase() error {
	claims, err := sources.Join(t.staging, claimed{}, func() (map[string]*transaction, error) { return map[string]*transaction{}, nil })
	if err != nil {
		return err
	}
	for _, place := range append(t.conn.full.aliases(""), t.conn.full.Place("")) {
		if other := claims[place]; other != nil && other != t {
			return diag.Usagef("%s and %s are on one database, but connect in different ways and so cannot share a transaction",
				t.members[0].Table, other.members[0].Table).Hintf("give both the same database and password")
		}
	}
	addresses, err := t.conn.addresses()
	for _, address := range addresses {
		claims[address.Place("")] = t
	}
	return err
}

// locate makes the writers, and finds their tables.
func (t *transaction) locate() (*writer, error) {
	var emptied []driver.TableName
	for i, m := range t.members {
		w := newWriter(t.conn, m.Destination, m.schema)
		w.number, w.kept = i, m.rows
		switch {
		case m.refusal == nil:
		case m.Reject:
			w.search = newSearch(nil)
		default:
			w.search = newSearch(m.refusal)
		}
		if err := inTurn(w.locate, w.prepareWhere); err != nil {
			return w, err
		}
		if t.writerOf(w.table) != nil {
			return w, diag.Usagef("two outputs write it").Hintf("bring their rows together with an append step")
		}
		if w.deletesAll() {
			emptied = append(emptied, w.table)
		}
		t.writers = append(t.writers, w)
	}
	for _, w := range t.writers {
		w.emptied = emptied
	}
	return nil, nil
}

func (t *transaction) writerOf(table driver.TableName) *writer {
	if at := slices.IndexFunc(t.writers, func(w *writer) bool { return w.table == table }); at >= 0 {
		return t.writers[at]
	}
	return nil
}

// parentsFirst returns the writers with each after those that its table refers to. Otherwise, as in a circle, they keep their order.
func (t *transaction) parentsFirst() ([]*writer, error) {
	parents := map[*writer][]*writer{}
	for _, w := range t.writers {
		if w.kind == driver.Absent {
			continue
		}
		referrers, err := w.referrers(w.table)
		if err != nil {
			return nil, err
		}
		for _, r := range referrers {
			if child := t.writerOf(r.table); child != nil && child != w {
				parents[child] = append(parents[child], w)
			}
		}
	}
	var order []*writer
	for left := slices.Clone(t.writers); len(left) > 0; {
		next := max(0, slices.IndexFunc(left, func(w *writer) bool {
			return !slices.ContainsFunc(parents[w], func(parent *writer) bool { return slices.Contains(left, parent) })
		}))
		order = append(order, left[next])
		left = slices.Delete(left, next, next+1)
	}
	return order, nil
}

// plan returns the phases of one table's write. It changes nothing.
func (t *transaction) plan(w *writer) (phases, error) {
	rows := w.kept.Rows()
	dialect, nonTransactional := w.dialect.(driver.NonTransactional)
	if w.kind == driver.Absent {
		definition, rows, err := w.define(rows)
		if nonTransactional {
			return t.creationAside(w, dialect, definition, rows), err
		}
		return w.creation(definition, rows), err
	}
	if w.changesNothing() {
		return phases{}, w.expectNone(rows)
	}
	rows, err := w.admit(rows)
	return w.change(rows), err
}

// creationAside returns the phases that build a new table under another name.
func (t *transaction) creationAside(w *writer, dialect driver.NonTransactional, definition string, rows engine.Stream) phases {
	var aside driver.TableName
	return phases{
		ready: func() error {
			table, err := w.qualify(w.table)
			if err != nil {
				return err
			}
			aside = unfinishedBeside(table)
			if err := dialect.CheckRename(w.Conn, aside, table); err != nil {
				return err
			}
			t.unfinished, t.finished = append(t.unfinished, aside), append(t.finished, table)
			return dialect.CreateUnfinished(w.Conn, aside, definition)
		},
		fill: func() error { return w.insert(aside, rows) },
	}
}

// conclude rejects the refused rows, and checks what the commit would. An interrupt no longer ends the connection after it.
func (t *transaction) conclude() error {
	if err := t.conn.dialect.CheckDeferred(t.conn.Conn); err != nil {
		return t.cannotCommit(err)
	}
	for i, w := range t.writers {
		t.members[i].output.LeftOut = w.leftOut()
		if w.search == nil {
			continue
		}
		if err := w.endSearch(); err != nil {
			return w.blame(err)
		}
	}
	return t.conn.ignoreInterrupts()
}

// commit takes one statement, so that no kill can come between the rows and the names of the new tables.
func (t *transaction) commit() error {
	if len(t.unfinished) == 0 {
		return t.cannotCommit(t.conn.runLast("COMMIT"))
	}
	err := t.conn.runLast(t.conn.dialect.(driver.NonTransactional).RenameTables(t.unfinished, t.finished))
	var changed []string
	for _, w := range t.writers {
		if w.kind != driver.Absent {
			changed = append(changed, w.Table)
		}
	}
	if err != nil && len(changed) > 0 {
		err = diag.Errorf("%w; the server commits before it names new tables, so look whether the rows are in %s", err, diag.List(changed))
	}
	return t.cannotCommit(err)
}

func (t *transaction) cannotCommit(err error) error {
	if err == nil {
		return nil
	}
	tables := make([]string, len(t.members))
	for i, m := range t.members {
		tables[i] = m.Table
	}
	return diag.Errorf("%s: cannot write %s: %w", t.address, diag.List(tables), err)
}

// close ends an attempt, and undoes it unless it was committed.
func (t *transaction) close() {
	if t.conn == nil {
		return
	}
	for _, aside := range t.unfinished {
		t.conn.clearUnfinished(t.conn.dialect.(driver.NonTransactional), aside)
	}
	t.conn.Close()
	t.conn, t.writers, t.unfinished, t.finished = nil, nil, nil, nil
}
