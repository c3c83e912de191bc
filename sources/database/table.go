package database

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/store"
	"decant/sources"
	"decant/sources/database/driver"
)

// extent is an amount of rows, which ends at whichever of its limits comes first.
type extent struct{ rows, bytes int64 }

var (
	// firstExtent is all that a pass of the head reads.
	firstExtent = extent{10_000, 16 << 20}
	// A table on a server is huge if it goes beyond thriftyExtent.
	thriftyExtent = extent{500_000, 512 << 20}
	fullExtent    = extent{math.MaxInt64, math.MaxInt64}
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
	// estimate is the server's idea of the number of rows, which may be stale. It is 0 if there is none, as for a view.
	estimate int64
	queries  *sources.Queries

	mu sync.Mutex
	// firsts holds the first parts that were read last, the latest at the end.
	firsts []firstPart
	// whole is set once all rows have been asked for by a pass that may read them again.
	whole *recording
	// huge is set once a thrifty pass has been refused. From then on the rows are too many to keep for the next pass.
	huge bool
}

// recording is a read of all rows that outlives the passes which wait for it.
type recording struct {
	done chan struct{}
	firstPart
	err error
}

// firstPart is the first rows of a query.
type firstPart struct {
	sql   string
	rows  *store.Table
	isAll bool
}

// openTable finds out all that it takes to write a table's queries.
func openTable(ctx context.Context, address Address, s Selection, queries *sources.Queries) (*table, error) {
	t := &table{options: driver.Options{Zone: s.Zone, StoredOnly: true}, origin: s.Origins.Named(s.Name()), queries: queries}
	opening, end := queries.Begin(ctx, &sources.Query{SQL: "the columns of " + s.Name()}) // a lock can keep it waiting
	defer end()
	c, err := connect(opening, address, t.options)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	if err := t.describe(c, s); err != nil {
		return nil, c.explain(err)
	}
	t.address, t.options.StoredOnly = address, !t.query.isView
	t.address.endpoint.Password = c.full.endpoint.Password // so that the user is not asked again
	t.ctx, t.cancel = context.WithCancel(ctx)
	return t, nil
}

func (t *table) describe(c *conn, s Selection) (err error) {
	t.query, err = c.prepare(s)
	if err != nil {
		return err
	}
	places, err := c.placeFinder()
	if err != nil {
		return err
	}
	t.schema, t.reads = schemaOf(t.query.Columns), places(t.query.table, t.query.Columns)
	t.conditions = conditions{Traits: c.Traits, columns: t.query.Columns, repertoires: map[string]rune{}}
	if t.isFile() {
		return nil
	}
	estimates, err := driver.FirstColumn(c.Conn, c.Catalog.Estimate, t.query.table.Args()...)
	if err != nil {
		return err
	}
	for _, estimate := range estimates {
		t.estimate, _ = strconv.ParseInt(estimate, 10, 64) // null gives 0
	}
	rows, err := driver.Texts(c.Conn, c.Catalog.Repertoires, t.query.table.Args()...)
	for _, row := range rows {
		last, _ := strconv.ParseInt(row[1], 10, 32) // the query wrote it
		t.repertoires[row[0]] = rune(last)
	}
	return err
}

func (t *table) isFile() bool { return t.Catalog.Estimate == "" }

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
		rows, enough, err := t.head(ctx, pass.Log, n)
		if !enough {
			pass.Log.MarkPartial()
		}
		return rows, err
	}
	thrifty := pass.Thrifty && !t.isFile()
	if whole := t.recorded(thrifty, pass.Retain && n.where == "" && n.limit == 0); whole != nil {
		select {
		case <-ctx.Done():
			return engine.Stream{}, ctx.Err()
		case <-whole.done:
		}
		if whole.err != nil {
			return engine.Stream{}, whole.err
		}
		if whole.isAll {
			return whole.rows.Rows(), nil
		}
	}
	if !thrifty {
		return t.start(ctx, n)
	}
	rows, enough, err := t.head(ctx, pass.Log, n)
	if err != nil || enough {
		return rows, err
	}
	refusal := &sources.Withheld{HugeTable: sources.HugeTable{Name: t.origin.Name}}
	if t.estimate > thriftyExtent.rows { // a lower one has proved wrong, or says nothing of why the table is huge
		refusal.Estimate = t.estimate
	}
	return engine.Stream{}, refusal
}

// recorded returns the recording, if there is one or a pass is thrifty or wants one. A huge table has none.
// An estimate may be missing or too low, so that of a thrifty pass gives up where the table proves huge.
func (t *table) recorded(thrifty, wanted bool) *recording {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.huge = t.huge || thrifty && t.estimate > thriftyExtent.rows
	if t.whole != nil || t.huge || !thrifty && !wanted {
		return t.whole
	}
	most := fullExtent
	if thrifty {
		most = thriftyExtent
	}
	whole := &recording{done: make(chan struct{})}
	t.whole = whole
	go func() {
		defer close(whole.done)
		whole.err = diag.Catch(func() (err error) {
			whole.firstPart, err = t.readFirst(t.ctx, narrowing{}, most)
			return err
		})
		if whole.err != nil || !whole.isAll {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.whole, t.huge = nil, whole.err == nil
		}
	}()
	return whole
}

// Close stops the table's queries.
func (t *table) Close() {
	t.cancel()
	if whole := t.recorded(false, false); whole != nil {
		<-whole.done
	}
}

// within returns the narrowing for the first part of another's rows. It asks for one more, to learn whether there are more.
func (t *table) within(n narrowing, most extent) narrowing {
	n = narrowing{columns: t.schema.All(), where: n.where}
	if most != fullExtent {
		n.limit = most.rows + 1
	}
	return n
}

// readFirst reads the first part of a narrowing's rows, and ends the query.
func (t *table) readFirst(ctx context.Context, n narrowing, most extent) (firstPart, error) {
	n = t.within(n, most)
	rows, err := t.start(ctx, n)
	if err != nil {
		return firstPart{}, err
	}
	first := firstPart{sql: t.sqlOf(n), rows: store.NewTable(len(t.schema)), isAll: true}
	if most == fullExtent {
		return first, first.rows.Append(ctx, rows)
	}
	first.rows, rows, first.isAll, err = store.Peek(ctx, rows, len(t.schema), most.rows, most.bytes)
	if err == nil {
		rows.Close()
	}
	return first, err
}

func (t *table) firstOf(n narrowing) firstPart {
	sql := t.sqlOf(t.within(n, firstExtent))
	t.mu.Lock()
	defer t.mu.Unlock()
	if at := slices.IndexFunc(t.firsts, func(first firstPart) bool { return first.sql == sql }); at >= 0 {
		return t.firsts[at]
	}
	return firstPart{}
}

// head gives the first part of a narrowing's rows, which it keeps for the passes that follow. enough says that no others are wanted.
func (t *table) head(ctx context.Context, log *engine.Log, n narrowing) (_ engine.Stream, enough bool, err error) {
	const kept = 8
	first := t.firstOf(n)
	if first.rows == nil {
		first, err = t.readFirst(ctx, n, firstExtent)
		if err != nil {
			return engine.Stream{}, false, err
		}
		t.mu.Lock()
		t.firsts = append(t.firsts[max(0, len(t.firsts)+1-kept):], first)
		t.mu.Unlock()
	}
	if n.where != "" {
		log.Add(0, diag.Notef("asked the server: %s", t.shown(n)))
	}
	count := min(first.rows.Len(), firstExtent.rows)
	return first.rows.Range(0, count), first.isAll || n.limit > 0 && n.limit <= count, nil
}

// shown returns a narrowing's query for people, without its columns, its limit and most of a long list of keys.
func (t *table) shown(n narrowing) string {
	const mostCharacters = 400
	sql := t.query.selecting(t.Quoter, nil, n.where)
	if cut := fmt.Sprintf("%.*s", mostCharacters, sql); cut != sql {
		return cut + "…"
	}
	return sql
}

// start runs a query on a connection of its own, which lasts until its rows end, the stream is closed or a context ends.
func (t *table) start(ctx context.Context, n narrowing) (engine.Stream, error) {
	query := &sources.Query{SQL: t.shown(n)}
	if n.where == "" && n.limit == 0 {
		query.Estimate = t.estimate
	}
	ctx, end := t.queries.Begin(ctx, query)
	detach := context.AfterFunc(t.ctx, end)
	release := func() {
		detach()
		end()
	}
	rows, err := t.run(ctx, n)
	if err != nil {
		release()
		return rows, err
	}
	return engine.Map(rows.AfterClose(release), func(b *engine.Batch, wide *engine.Batch, emit engine.Emit) error {
		query.Rows.Add(int64(b.Rows))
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
