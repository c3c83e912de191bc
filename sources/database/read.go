package database

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

// Selection says which rows to read: a table's or a query's.
type Selection struct {
	Table, Query string
	Params       spec.Params
	Zone         *time.Location
	Origins      *engine.Origins
	// Cursor names a column that grows. Only the rows in which it exceeds After are read, in its order. An empty After is before all.
	Cursor, After string
}

// Name is what messages call the rows.
func (s Selection) Name() string { return cmp.Or(s.Table, "query") }

// Rows is a running query.
type Rows struct {
	// Stream holds the rows. Closing it stops the query and ends the connection, and may be done at any time.
	Stream engine.Stream
	Schema rel.Schema
	// Reads holds the Address.Place of each table that the columns come from.
	Reads []string
	// Last is the cursor's value in the last row, or the selection's After if there is no row.
	Last string
}

// statement is a query that is ready to run.
type statement struct {
	sql  string
	args []argument
	// columns describes the result better than the result does, if it is not nil.
	columns []column
	table   tableName
	last    string
}

// Read starts a query on a connection of its own, which lasts until ctx ends or the stream is closed.
func Read(ctx context.Context, address Address, s Selection) (*Rows, error) {
	c, err := connect(ctx, address, purpose{zone: s.Zone, resumes: s.Cursor != ""})
	if err != nil {
		return nil, err
	}
	rows, err := c.read(s)
	if err != nil {
		c.Close()
		return nil, c.explain(err)
	}
	return rows, nil
}

func (c *conn) read(s Selection) (*Rows, error) {
	st, err := c.statement(s)
	if err != nil {
		return nil, err
	}
	// A second connection would be needed for this once the rows are coming.
	defaults, err := firsts(c.wire, c.catalog.schema)
	if err != nil {
		return nil, err
	}
	addresses, err := c.addresses()
	if err != nil {
		return nil, err
	}
	result, err := c.query(st.sql, st.args)
	if err != nil {
		return nil, err
	}
	if len(result.columns) == 0 {
		return nil, diag.Usagef("the query gives no columns").Hintf("a source needs a SELECT")
	}
	if st.columns != nil {
		result.columns = st.columns
	}
	if c.dialect == mysqlDialect && s.Table == "" && len(st.args) > 0 {
		c.refuseMisread(result, st.args)
	}
	rows, names, tables := &Rows{Last: st.last}, make([]string, len(result.columns)), map[tableName]bool{st.table: true}
	for i, column := range result.columns {
		names[i], tables[column.table] = column.Name, true
	}
	for table := range tables {
		for _, address := range addresses {
			if table.name != "" {
				rows.Reads = append(rows.Reads, address.Place(table.schema+"."+table.name))
			}
			if table.name != "" && slices.Contains(defaults, table.schema) {
				rows.Reads = append(rows.Reads, address.Place(table.name))
			}
		}
	}
	slices.Sort(rows.Reads)
	rows.Reads, rows.Schema = slices.Compact(rows.Reads), rel.Untyped(rel.FreeNames(names))
	for i, column := range result.columns {
		rows.Schema[i].Type = column.Type
	}
	rows.Stream = c.stream(s.Origins.Named(s.Name()), result)
	return rows, nil
}

func (c *conn) statement(s Selection) (st statement, err error) {
	var from string
	var order []string
	if s.Table == "" {
		st.sql, st.args, err = c.syntax.bind(s.Query, s.Params)
		if err != nil {
			return st, err
		}
		if s.Cursor == "" && c.dialect == mysqlDialect {
			return c.withExactFloats(st), nil
		}
		if s.Cursor == "" {
			return st, nil
		}
		from = subquery(st.sql)
	} else if st.table, err = c.findExisting(s.Table); err != nil {
		return st, err
	} else if order, _, err = c.uniqueKeys(st.table); err != nil {
		return st, err
	} else {
		from = c.quoteTable(st.table)
	}
	st.columns, err = c.describe(from, st.args)
	if err != nil {
		return st, err
	}
	if s.Cursor != "" {
		condition, err := c.afterCursor(&st, from, s)
		if err != nil {
			return st, err
		}
		from, order = from+" WHERE "+condition, append([]string{s.Cursor}, order...)
	}
	st.sql = c.selectFrom(st.columns, from)
	if len(order) > 0 {
		st.sql += " ORDER BY " + c.quoteAll(order)
	}
	return st, nil
}

// queryEnd holds the characters that may follow a query.
const queryEnd = "; \t\r\n"

// subquery returns a query in the form that may follow FROM. It may end in a comment.
func subquery(sql string) string { return "(" + strings.TrimRight(sql, queryEnd) + "\n) AS q" }

// selectFrom returns the query for some columns, none of which the server rounds.
func (c *conn) selectFrom(columns []column, from string) string {
	list := make([]string, len(columns))
	for i, column := range columns {
		list[i] = fmt.Sprintf(cmp.Or(column.exact, "%s"), c.quote(column.Name))
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM " + from
}

func (c *conn) describe(from string, args []argument) ([]column, error) {
	return c.columnsOf("SELECT * FROM "+from, args)
}

// columnsOf reads no row of a query, which has no LIMIT.
func (c *conn) columnsOf(query string, args []argument) ([]column, error) {
	result, err := c.query(query+"\nLIMIT 0", args)
	if err != nil {
		return nil, err
	}
	if err := result.next(new(engine.Builder), make([]engine.Cell, len(result.columns))); !errors.Is(err, io.EOF) {
		return nil, err
	}
	return result.columns, nil
}

// afterCursor returns the condition for the rows after the cursor, and finds the last of them.
// The condition ends at that row, since a table without transactions may grow between the two queries.
func (c *conn) afterCursor(st *statement, from string, s Selection) (condition string, err error) {
	names := make([]string, len(st.columns))
	for i, column := range st.columns {
		names[i] = column.Name
	}
	at := slices.Index(names, s.Cursor)
	if at < 0 {
		return "", diag.Unknown("cursor column", s.Cursor, names)
	}
	cursor, name := st.columns[at], c.quote(s.Cursor)
	if cursor.Type == bytesType {
		return "", diag.About(s.Cursor, "the cursor column %q is binary", s.Cursor).Hintf("it needs numbers, times or text")
	}
	bind := func(value string) string {
		st.args = append(st.args, argument{text: value, number: !cursor.textual && plainNumber.MatchString(value) && c.syntax.wantsNumber("")})
		return c.syntax.mark(len(st.args))
	}
	condition = name + " IS NOT NULL"
	if s.After != "" {
		condition = name + " > " + bind(s.After)
	}
	last, err := firsts(c.wire, c.selectFrom([]column{cursor}, from)+" WHERE "+condition+" ORDER BY "+name+" DESC LIMIT 1", st.args...)
	st.last = s.After
	if len(last) == 0 {
		return condition + " AND 0 = 1", err
	}
	st.last = last[0]
	return condition + " AND " + name + " <= " + bind(st.last), nil
}

// firstPieceRows keeps the first morsels small, so that a preview does not wait for a slow query.
const firstPieceRows = 1024

// stream hands the connection over to the stream of a result's rows.
func (c *conn) stream(origin engine.Origin, result *result) engine.Stream {
	ended := make(chan struct{})
	produced := engine.Produce(c.ctx, func(_ context.Context, send func(engine.Morsel) error) error {
		defer close(ended)
		defer c.Close() // at once, so that an open workbench holds no lock
		place, row := origin.Start, make([]engine.Cell, len(result.columns))
		for morsels := 0; ; morsels++ {
			out := engine.NewBuilder(len(row))
			var err error
			for !out.Full() && (morsels > 1 || out.Rows() < firstPieceRows) {
				err = result.next(out, row)
				if err != nil {
					break
				}
				place++
				out.AddRow(row, place)
			}
			if err != nil && !errors.Is(err, io.EOF) {
				return c.explain(fmt.Errorf("reading %s broke off after row %s: %w", origin.Name, diag.Number(place.Line()), err))
			}
			if out.Rows() == 0 {
				return nil
			}
			if failure := send(morsel(out, result.columns, origin)); failure != nil {
				c.stop()
				return failure
			}
			if err != nil {
				return nil
			}
		}
	})
	stream := produced
	stream.OnClose = func() {
		select {
		case <-ended:
		default:
			c.stop()
		}
		produced.Close()
	}
	return stream.CloseOnce()
}

// morsel does on any core what need not hold the connection up.
func morsel(out *engine.Builder, columns []column, origin engine.Origin) engine.Morsel {
	return func(emit engine.Emit) error {
		for i, vector := range out.Batch().Columns {
			if err := columns[i].finish(out, vector.Cells, origin); err != nil {
				return err
			}
		}
		return out.Morsel()(emit)
	}
}

func (c column) finish(out *engine.Builder, cells []engine.Cell, origin engine.Origin) error {
	if c.respell == nil && c.plain() && !c.Type.HasInvalid {
		return nil
	}
	for row, cell := range cells {
		if cell.IsNull() {
			continue
		}
		if start := len(out.Data); c.respell != nil {
			out.Data = c.respell(out.Data, cell.In(out.Data))
			cells[row] = engine.NewCell(start, len(out.Data)-start, engine.Bare|engine.Simple)
		} else if cell.IsSimple() {
			continue
		} else if text := cell.In(out.Data); !utf8.Valid(text) {
			return origin.Place(out.Batch().Position(row)).Errorf("%s in column %q is not UTF-8", diag.Quote(text), c.Name)
		} else if len(text) > 0 && !slices.ContainsFunc(text, needsQuotes) {
			cells[row] |= engine.Cell(engine.Simple)
		}
	}
	return nil
}

func needsQuotes(c byte) bool { return c <= ',' && (c == ',' || c == '"' || c == '\n' || c == '\r') }

func appendHex(out, data []byte) []byte { return hex.AppendEncode(append(out, `\x`...), data) }
