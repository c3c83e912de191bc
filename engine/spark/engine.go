// Package spark runs plans on an Apache Spark cluster, each as one SQL query over Spark Connect.
// The cluster reads the sources and writes the output itself.
package spark

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spark/connect"
	"decant/engine/spark/sparksql"
)

// Unconnected is the URL of an engine that writes SQL and has no cluster to run it on.
const Unconnected = "spark"

// Engine runs plans on a cluster, one query at a time.
type Engine struct {
	address connect.Address
	client  *connect.Client // nil if it is Unconnected

	mu         sync.Mutex
	configured bool
}

// At checks a URL such as sc://host:15002, and returns the constructor of its engines.
// Each engine is one session, which connects on first use.
func At(url string) (func() *Engine, error) {
	if url == Unconnected {
		return func() *Engine { return &Engine{address: connect.Address{SplitBytes: connect.DefaultSplitBytes}} }, nil
	}
	address, err := connect.Parse(url)
	if err != nil {
		return nil, err
	}
	return func() *Engine { return &Engine{address: address, client: connect.New(address)} }, nil
}

// Connected reports whether the engine has a cluster.
func (e *Engine) Connected() bool { return e.client != nil }

// Close ends the session on the cluster, and any job that is still running in it.
func (e *Engine) Close() {
	if e.Connected() {
		e.client.Close()
	}
}

// Reach connects to the cluster, unless that has been done.
func (e *Engine) Reach(ctx context.Context) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.Connected() {
		return diag.Usagef("this plan depends on what only a cluster can tell").Hintf("name one with --engine sc://host:port")
	}
	if e.configured {
		return nil
	}
	err := e.client.Configure(ctx, sparksql.Settings(e.address.SplitBytes))
	e.configured = err == nil
	return e.reword(err)
}

func (e *Engine) compile(plan rel.Node, pass engine.Pass, use rel.Use) (*sparksql.Query, error) {
	return sparksql.Compile(plan, pass.Log.Step(), sparksql.Options{Zone: pass.Zone, SplitBytes: e.address.SplitBytes, Use: use})
}

// Check refuses a plan that would not mean the same on a cluster, and reports whether planning has seen all its sources' rows.
func (e *Engine) Check(plan rel.Node, pass engine.Pass) (small bool, err error) {
	query, err := e.compile(plan, pass, rel.UseCell)
	for _, table := range query.Tables {
		if !table.Small {
			return false, err
		}
	}
	return true, err
}

// run compiles a plan, and calls do to run its query.
// If a file turns out to have line breaks in its cells, it starts over and reads that file in the slower way.
func (e *Engine) run(ctx context.Context, plan rel.Node, pass engine.Pass, use rel.Use, do func(*sparksql.Query) error) error {
	query, err := e.compile(plan, pass, use)
	if err != nil {
		return err
	}
	if err := e.Reach(ctx); err != nil {
		return err
	}
	for i, table := range query.Tables {
		if database, ok := table.Layout.(sparksql.Database); ok {
			if err := e.client.View(ctx, sparksql.ViewName(i), connect.Store{Format: "jdbc", Options: database.Options}); err != nil {
				return diag.Errorf("%s: %w", table.Name, e.reword(err))
			}
		}
	}
	for _, step := range query.Uncounted {
		pass.Log.For(step).Add(0, diag.Notef("a cluster does not count the cells or rows that this step blanks or leaves out"))
	}
	err = e.failureOf(query, do(query))
	if open, ok := errors.AsType[*sparksql.OpenQuoteError](err); ok {
		for _, layout := range open.Layouts {
			layout.Multiline = true
		}
		return e.run(ctx, plan, pass, use, do)
	}
	return err
}

// Rows returns the rows of a plan. With pass.Head it gives up to HeadRows of the first rows, without reading the rest.
// It waits for the first row. By then the cluster has worked out every row, so a fault in the data leaves the output untouched.
func (e *Engine) Rows(ctx context.Context, plan rel.Node, pass engine.Pass, use rel.Use) (engine.Stream, error) {
	limit := 0
	if pass.Head {
		limit = HeadRows
	}
	started := make(chan error, 1)
	var start sync.Once
	rows := engine.Produce(ctx, func(ctx context.Context, send func(engine.Morsel) error) (err error) {
		defer func() { start.Do(func() { started <- err }) }()
		return e.run(ctx, plan, pass, use, func(query *sparksql.Query) error {
			sql, formed := query.Cells(limit)
			return e.client.Query(ctx, connect.SQL(sql), func(b *engine.Batch) error {
				start.Do(func() { started <- nil })
				return send(func(emit engine.Emit) error { return emit(withForms(b, len(plan.Schema()), formed)) })
			})
		})
	})
	if err := <-started; err != nil {
		rows.Close()
		return engine.Stream{}, err
	}
	return rows, nil
}

// withForms gives the cells of the formed columns their forms, which the batch holds after its first width columns.
func withForms(b *engine.Batch, width int, formed []int) *engine.Batch {
	for i, column := range formed {
		for row, cell := range b.Columns[column].Cells {
			if !cell.IsNull() {
				b.Columns[column].Cells[row] = engine.NewCell(cell.Offset(), cell.Size(), formOf(b.Columns[width+i].Bytes(row)))
			}
		}
	}
	b.Columns = b.Columns[:width]
	return b
}

func formOf(text []byte) engine.Form {
	switch string(text) {
	case sparksql.QuotedForm:
		return engine.Quoted
	case sparksql.LiteralForm:
		return engine.Literal
	}
	return engine.Bare
}

// Folder is a new folder of part files.
type Folder struct {
	Path string
	// Text is nil for Parquet.
	Text *sparksql.TextStyle
	// Options is for Spark's writer.
	Options map[string]string
}

func (f *Folder) query(query *sparksql.Query) (string, error) {
	if f.Text == nil {
		return query.Values()
	}
	return query.Lines(*f.Text)
}

func (f *Folder) store() connect.Store {
	format := "text"
	if f.Text == nil {
		format = "parquet"
	}
	return connect.Store{Format: format, Path: f.Path, Options: f.Options}
}

// Write has the cluster write a plan's rows. The parts appear only once every task has succeeded.
func (e *Engine) Write(ctx context.Context, plan rel.Node, pass engine.Pass, use rel.Use, to *Folder) error {
	return e.run(ctx, plan, pass, use, func(query *sparksql.Query) error {
		sql, err := to.query(query)
		if err != nil {
			return err
		}
		return e.client.Write(ctx, connect.SQL(sql), to.store(), connect.ErrorIfExists)
	})
}

// Fill has the cluster add a plan's rows to a table, given the options for its JDBC writer. Each task commits its own.
func (e *Engine) Fill(ctx context.Context, plan rel.Node, pass engine.Pass, options map[string]string) error {
	return e.run(ctx, plan, pass, rel.UseType, func(query *sparksql.Query) error {
		sql, err := query.Values()
		if err != nil {
			return err
		}
		return e.client.Write(ctx, connect.SQL(sql), connect.Store{Format: "jdbc", Options: options}, connect.Append)
	})
}

// Explain returns the query that Write would run, or with no folder that of Rows.
func (e *Engine) Explain(plan rel.Node, pass engine.Pass, use rel.Use, to *Folder) (string, error) {
	query, err := e.compile(plan, pass, use)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for i, table := range query.Tables {
		if database, ok := table.Layout.(sparksql.Database); ok {
			fmt.Fprintf(&text, "%s  JDBC: read %s from %s\n", sparksql.ViewName(i), database.Options["dbtable"], database.Options["url"])
		}
	}
	var sql string
	if to != nil {
		sql, err = to.query(query)
	} else {
		sql, _ = query.Cells(0)
	}
	if err != nil {
		return "", err
	}
	return text.String() + "Spark:\n    " + strings.ReplaceAll(sql, "\n", "\n    ") + "\n", nil
}
