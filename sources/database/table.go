package database

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/store"
	"decant/sources/database/driver"
)

// The first part of a table, which is all that a pass of the head reads, ends at whichever of these comes first.
const (
	FirstRows  = 10_000
	firstBytes = 16 << 20
)

// table is a source that asks the server for only what a pass needs. It is connected only while a query runs.
type table struct {
	ctx     context.Context
	cancel  context.CancelFunc
	address Address
	options driver.Options
	origin  engine.Origin
	query   sourceQuery
	conditions
	schema rel.Schema
	reads  []string

	mu sync.Mutex
	// firsts holds the first parts that were read last, the latest at the end.
	firsts []firstPart
	// whole is set once all rows have been asked for by a pass that may read them again.
	whole *queried
}

// firstPart is the first rows of a query.
type firstPart struct {
	sql   string
	rows  *store.Table
	isAll bool
}

// openTable finds out all that it takes to write a table's queries.
func openTable(ctx context.Context, address Address, s Selection) (*table, error) {
	t := &table{options: driver.Options{Zone: s.Zone}, origin: s.Origins.Named(s.Name())}
	c, err := connect(ctx, address, t.options)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	if err := t.describe(c, s); err != nil {
		return nil, c.explain(err)
	}
	t.address = address
	t.address.endpoint.Password = c.full.endpoint.Password // so that the user is not asked again
	t.ctx, t.cancel = context.WithCancel(ctx)
	return t, nil
}

func (t *table) describe(c *conn, s Selection) (err error) {
	t.query, err = c.prepare(s)
	if err != nil {
		return err
	}
	places, err := c.placesOf()
	if err != nil {
		return err
	}
	t.schema, t.reads = schemaOf(t.query.Columns), places(t.query.table, t.query.Columns)
	t.conditions = conditions{Traits: c.Traits, columns: t.query.Columns, repertoires: map[string]rune{}}
	if c.Catalog.Repertoires == "" {
		return nil
	}
	rows, err := driver.Texts(c.Conn, c.Catalog.Repertoires, t.query.table.Args()...)
	for _, row := range rows {
		last, _ := strconv.ParseInt(row[1], 10, 32) // the query wrote it
		t.repertoires[row[0]] = rune(last)
	}
	return err
}

func (t *table) String() string { return t.origin.Name }

// Rows implements engine.Source.
func (t *table) Rows(ctx context.Context, pass engine.Pass, uses []rel.Use) (engine.Stream, error) {
	return t.Select(ctx, pass, uses, engine.Request{})
}

// Explain implements engine.Selective.
func (t *table) Explain(uses []rel.Use, request engine.Request) string {
	return t.sqlOf(t.narrow(uses, request))
}

// narrowing is the part of a table that one query reads.
type narrowing struct {
	columns []int
	where   string
	limit   int64
}

func (t *table) narrow(uses []rel.Use, request engine.Request) narrowing {
	n := narrowing{columns: t.schema.All(), where: t.sql(engine.Condition{Test: engine.AllOf, Parts: request.Where}), limit: request.Limit}
	if uses != nil && !t.query.isView { // with fewer columns, the server might read a view in the order of another index
		n.columns = slices.DeleteFunc(n.columns, func(i int) bool { return uses[i] == 0 })
	}
	if len(n.columns) == 0 { // only the number of rows matters
		n.columns = []int{0}
	}
	return n
}

func (t *table) picked(n narrowing) []driver.Column {
	columns := make([]driver.Column, len(n.columns))
	for i, at := range n.columns {
		columns[i] = t.columns[at]
	}
	return columns
}

func (t *table) sqlOf(n narrowing) string {
	sql := t.query.selecting(t.Quoter, t.picked(n), n.where)
	if n.limit > 0 {
		sql += fmt.Sprint(" LIMIT ", n.limit)
	}
	return sql
}

// Select implements engine.Selective.
func (t *table) Select(ctx context.Context, pass engine.Pass, uses []rel.Use, request engine.Request) (engine.Stream, error) {
	if first := t.firstOf(narrowing{}); first.isAll {
		return first.rows.Rows(), nil
	}
	n := t.narrow(uses, request)
	if pass.Head {
		return t.head(ctx, pass, n)
	}
	if whole := t.recorded(pass.Retain && n.where == "" && n.limit == 0); whole != nil {
		pass.Retain = true
		return whole.Rows(ctx, pass, uses)
	}
	return t.start(ctx, n)
}

// recorded returns the query of all rows that outlives its passes, if there is one or one is wanted.
func (t *table) recorded(wanted bool) *queried {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.whole != nil || !wanted {
		return t.whole
	}
	ctx, cancel := context.WithCancel(t.ctx)
	started := sync.OnceValues(func() (engine.Stream, error) { return t.start(ctx, t.narrow(nil, engine.Request{})) })
	rows := engine.Concat(1, func(int) (engine.Stream, error) { return started() })
	rows.OnClose = func() {
		cancel()
		if running, err := started(); err == nil {
			running.Close()
		}
	}
	t.whole = newQueried(ctx, t.origin.Name, rows, len(t.schema))
	return t.whole
}

// Close stops the table's queries.
func (t *table) Close() {
	t.cancel()
	if whole := t.recorded(false); whole != nil {
		whole.stop()
	}
}

// headOf returns the narrowing for the first part of another's rows. It asks for one more, to learn whether there are more.
func (t *table) headOf(n narrowing) narrowing {
	return narrowing{columns: t.schema.All(), where: n.where, limit: FirstRows + 1}
}

func (t *table) firstOf(n narrowing) firstPart {
	sql := t.sqlOf(t.headOf(n))
	t.mu.Lock()
	defer t.mu.Unlock()
	if at := slices.IndexFunc(t.firsts, func(first firstPart) bool { return first.sql == sql }); at >= 0 {
		return t.firsts[at]
	}
	return firstPart{sql: sql}
}

// head gives the first part of a narrowing's rows, which it keeps for the passes that follow.
func (t *table) head(ctx context.Context, pass engine.Pass, n narrowing) (engine.Stream, error) {
	const kept = 8
	first := t.firstOf(n)
	if first.rows == nil {
		rows, err := t.start(ctx, t.headOf(n))
		if err != nil {
			return rows, err
		}
		first.rows, rows, first.isAll, err = store.Peek(ctx, rows, len(t.schema), FirstRows, firstBytes)
		if err != nil {
			return rows, err
		}
		rows.Close()
		t.mu.Lock()
		t.firsts = append(t.firsts[max(0, len(t.firsts)+1-kept):], first)
		t.mu.Unlock()
	}
	count := min(first.rows.Len(), FirstRows)
	if !first.isAll && (n.limit == 0 || n.limit > count) {
		pass.Log.MarkPartial()
	}
	if n.where != "" {
		pass.Log.Add(0, diag.Notef("asked the server: %s", t.query.selecting(t.Quoter, nil, n.where)))
	}
	return first.rows.Range(0, count), nil
}

// start runs a query on a connection of its own, which lasts until its rows end, the stream is closed or a context ends.
func (t *table) start(ctx context.Context, n narrowing) (engine.Stream, error) {
	ctx, cancel := context.WithCancel(ctx)
	detach := context.AfterFunc(t.ctx, cancel)
	release := func() {
		detach()
		cancel()
	}
	rows, err := t.run(ctx, n)
	if err != nil {
		release()
		return rows, err
	}
	return engine.Map(rows.AfterClose(release), func(b *engine.Batch, wide *engine.Batch, emit engine.Emit) error {
		*wide = engine.Batch{Rows: b.Rows, Positions: b.Positions, Columns: engine.Resize(wide.Columns, len(t.schema))}
		for i, at := range n.columns {
			wide.Columns[at] = b.Columns[i]
		}
		return emit(wide)
	}), nil
}

func (t *table) run(ctx context.Context, n narrowing) (engine.Stream, error) {
	c, err := connect(ctx, t.address, t.options)
	if err != nil {
		return engine.Stream{}, err
	}
	result, err := c.start(t.query, t.sqlOf(n))
	if err != nil {
		c.Close()
		return engine.Stream{}, c.explain(err)
	}
	result.Columns = t.picked(n)
	origin := t.origin
	if n.where != "" { // a row's number is no longer its place in the table
		origin = origin.Part("filtered")
	}
	return c.stream(origin, result), nil
}
