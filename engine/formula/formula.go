// Package formula turns a SQL expression, as a user writes it, into a typed rel.Expr.
//
// DuckDB parses the text and types the functions. What is decided here is how each
// column is read, as its cell or by its type, and that no conversion rounds in silence.
package formula

import (
	"context"
	"strings"
	"time"

	"github.com/clipperhouse/displaywidth"

	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/sqlgen"
)

// Compiler compiles formulas.
type Compiler struct {
	Connect func() (*duck.Conn, error)
	Params  spec.Params
	// Now is the time that now() and today() stand for, in the recipe's time zone.
	Now time.Time
}

// Error is a fault at one place in a formula.
type Error struct {
	Formula string
	Offset  int // in bytes
	Err     error
	// Name is the column or other name that is at fault, if one is.
	Name string
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Pointer returns the line of the formula that holds the fault, and a line to go under it that points at the place.
// If the line is wider than width, its start is cut so that the place is within that.
func (e *Error) Pointer(width int) (text, pointer string) {
	start := strings.LastIndex(e.Formula[:e.Offset], "\n") + 1
	rest, _, _ := strings.Cut(e.Formula[e.Offset:], "\n")
	before, rest := diag.Printable(e.Formula[start:e.Offset]), diag.Printable(rest)
	room := max(width-displaywidth.String(rest), width/2)
	if excess := displaywidth.String(before) - room; excess > 0 {
		cut := displaywidth.TruncateString(before, excess+2, "") // one for the mark, and one in case of a wide character
		before = "…" + strings.TrimPrefix(before, cut)
	}
	return before + rest, strings.Repeat(" ", displaywidth.String(before)) + "^"
}

// Value compiles a formula that gives a column. One that is just a column's name gives its Ref.
func (c Compiler) Value(ctx context.Context, text string, schema rel.Schema) (rel.Expr, error) {
	return c.compile(ctx, text, schema, (*binder).column)
}

// Condition compiles a formula that is true or false.
func (c Compiler) Condition(ctx context.Context, text string, schema rel.Schema) (rel.Expr, error) {
	return c.compile(ctx, text, schema, (*binder).condition)
}

// CellName is what a formula that is applied to several columns calls each of them.
const CellName = "cell"

// ValueForEach is Value for each of some columns, which the formula calls CellName. It parses the text once.
func (c Compiler) ValueForEach(ctx context.Context, text string, schema rel.Schema, columns []int) ([]rel.Expr, error) {
	exprs := make([]rel.Expr, len(columns))
	err := c.withTree(ctx, text, schema, func(b *binder, tree *syntax) {
		for i := 0; i < len(columns) && b.err == nil; i++ {
			b.cell = &columns[i]
			exprs[i] = b.column(b.bind(tree))
		}
	})
	return exprs, err
}

// Constant returns what a formula that reads no column comes to, as a cell. Null is empty text.
func (c Compiler) Constant(ctx context.Context, text string) (string, error) {
	expr, err := c.Value(ctx, text, nil)
	if err != nil {
		return "", err
	}
	if chosen, ok := expr.(rel.Chosen); ok {
		expr = chosen.Cell
	}
	sql, err := sqlgen.Constant(expr, sqlgen.DuckDB{Zone: c.Now.Location()})
	if err != nil {
		return "", err
	}
	conn, err := c.Connect()
	if err != nil {
		return "", err
	}
	defer conn.Close()
	rows, err := conn.Strings(ctx, sql)
	if err != nil {
		return "", diag.About(text, "%w", Reword(err))
	}
	return rows[0][0], nil
}

// ConstantAlone is Constant for a caller that has no DuckDB.
func ConstantAlone(text string, params spec.Params, now time.Time) (string, error) {
	const memory = 64 << 20
	db, err := duck.Open(duck.Options{Memory: memory})
	if err != nil {
		return "", err
	}
	defer db.Close()
	return Compiler{Connect: db.Connect, Params: params, Now: now}.Constant(context.Background(), text)
}

func (c Compiler) compile(ctx context.Context, text string, schema rel.Schema, finish func(*binder, term) rel.Expr) (expr rel.Expr, err error) {
	err = c.withTree(ctx, text, schema, func(b *binder, tree *syntax) { expr = finish(b, b.bind(tree)) })
	return expr, err
}

// withTree parses a formula and has bind type it. It returns the first error of either.
func (c Compiler) withTree(ctx context.Context, text string, schema rel.Schema, bind func(*binder, *syntax)) error {
	conn, err := c.Connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	b := &binder{conn: conn, schema: schema, formula: text, now: c.Now, probed: map[string]duck.ResultColumn{}}
	tree, err := b.parse(ctx, c.Params)
	if err != nil {
		return err
	}
	bind(b, tree)
	b.refuseBareDate()
	return b.err
}

func (b *binder) located(offset int, err error) error {
	located := &Error{Formula: b.formula, Offset: min(max(offset, 0), len(b.formula)), Err: err}
	if usage := diag.AsUsage(err); usage != nil {
		located.Name, usage.Subject = usage.Subject, b.formula
	}
	return located
}
