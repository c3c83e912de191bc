package database

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/database/driver"
)

// design is a table that is to be made.
type design struct {
	columns []driver.NewColumn
	key     []int
	// inherited says that the key is the source's, and may be given up. loose is as in rel.Declaration.
	inherited, loose bool
}

// newDesign gives a new table what its source declares. It takes the source's key unless later runs add rows to those of this one.
func (w *writer) newDesign() (*design, error) {
	declared := rel.Declaration{Sizes: make([]rel.Size, len(w.schema))}
	if w.Plan != nil {
		var err error
		declared, err = engine.Declared(w.ctx, w.Plan)
		if err != nil {
			return nil, driver.RowsError{Cause: err}
		}
	}
	d := &design{}
	for _, name := range w.Keys {
		d.key = append(d.key, w.schema.Index(name))
	}
	if len(d.key) == 0 && len(declared.Key) > 0 && w.Mode != Append && w.Where == "" {
		d.key, d.inherited, d.loose = declared.Key, true, declared.Loose
	}
	for i, column := range w.schema {
		if column.Type.Amounts && column.Type.HasInvalid { // $5 beside a word or €5 keeps its sign
			column.Type = rel.Of(rel.Text)
		}
		d.columns = append(d.columns, driver.NewColumn{Type: column.Type, Size: declared.Sizes[i], Key: slices.Contains(d.key, i)})
	}
	return d, nil
}

// checksCells reports whether it depends on a column's cells that it can be in the key.
func (d *design) checksCells(column driver.NewColumn) bool {
	return d.inherited && column.Key && (d.loose || column.HoldsText())
}

// needsStatistics reports whether the SQL type of a new column that has no size depends on its cells.
func needsStatistics(t rel.Type) bool {
	return t.Kind == rel.Timestamp || t.Kind == rel.Decimal || t.Kind == rel.Integer && t.Wide
}

// measure adds cells to the statistics of their column.
func measure(stats *driver.Statistics, v engine.Vector, t rel.Type) {
	reader := cells.NewReader(t, time.UTC)
	var number cells.Number
	var datetime cells.DateTime
	for _, cell := range v.Cells {
		text := cells.Trim(cell.In(v.Data))
		switch {
		case t.Kind == rel.Timestamp:
			stats.Fraction = stats.Fraction || secondsDigits(text) > 0
			stats.Zoned = stats.Zoned || reader.ParseTime(text, &datetime) && datetime.Zoned()
		case reader.ParseNumber(text, &number):
			stats.Digits = max(stats.Digits, number.Digits)
			stats.Scale = max(stats.Scale, number.Scale)
			stats.PastInt64 = stats.PastInt64 || !isInt64(&number)
		}
	}
}

// soleSpellings match one spelling of each value, so that no two cells are one value.
var soleSpellings = map[rel.Kind]*regexp.Regexp{
	rel.Integer:   regexp.MustCompile(`^(0|-?[1-9]\d*)$`),
	rel.Date:      regexp.MustCompile(`^\d{4}-\d\d-\d\d$`),
	rel.Timestamp: regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$`),
}

// measureKey adds the cells of a key's column to its statistics. It reports false if one is null or may equal another.
func measureKey(column *driver.NewColumn, v engine.Vector, loose bool) bool {
	spelling := soleSpellings[column.Type.Kind]
	for _, cell := range v.Cells {
		text := cell.In(v.Data)
		if cell.IsNull() || loose && !column.HoldsText() && (spelling == nil || !spelling.Match(text)) {
			return false
		}
		column.Longest = max(column.Longest, len(text))
		column.TrailingSpace = column.TrailingSpace || len(text) > 0 && text[len(text)-1] == ' '
	}
	return true
}

// examine gathers the statistics that a design needs, and gives up an inherited key that could refuse a row.
// It returns the rows again, which it keeps if it has to read them.
func (w *writer) examine(d *design, rows engine.Stream) (engine.Stream, error) {
	sized := w.dialect.SizedTypes(d.columns)
	var measured, checked []int
	for i, column := range d.columns {
		if sized[i] == "" && needsStatistics(column.Type) {
			measured = append(measured, i)
		}
		if d.checksCells(column) {
			checked = append(checked, i)
		}
	}
	distinct := true
	if len(measured)+len(checked) > 0 {
		var err error
		rows, err = w.keepAll(engine.InOrder(rows, func(b *engine.Batch, emit engine.Emit) error {
			for _, i := range measured {
				measure(&d.columns[i].Statistics, b.Columns[i], d.columns[i].Type)
			}
			for _, i := range checked {
				distinct = distinct && measureKey(&d.columns[i], b.Columns[i], d.loose)
			}
			return emit(b)
		}))
		if err != nil {
			return rows, err
		}
	}
	if d.inherited && (!distinct || !w.holdsKey(d)) {
		w.Log.Add(0, diag.Notef("%s has no primary key, since that of its source could refuse a row there", w.Table).
			Hintf("to have one all the same, give keys: [%s]", strings.Join(w.schema.Pick(d.key).Names(), ", ")))
		for _, at := range d.key {
			d.columns[at].Key = false
		}
		d.key = nil
	}
	return rows, nil
}

func (w *writer) holdsKey(d *design) bool {
	var key []driver.NewColumn
	for _, at := range d.key {
		if d.columns[at].Type.Kind == rel.JSON {
			return false
		}
		key = append(key, d.columns[at])
	}
	return w.dialect.HoldsKey(key)
}

// checkNames refuses a name of the new table or its columns that the server would truncate.
func (w *writer) checkNames(table driver.TableName) error {
	for _, name := range append(w.schema.Names(), table.Name) {
		if w.MaxNameBytes > 0 && len(name) > w.MaxNameBytes {
			return diag.Usagef("the server would cut the name %q to %d bytes", name, w.MaxNameBytes).Hintf("give a shorter one")
		}
	}
	return nil
}

// definition returns what follows the new table's name in CREATE TABLE.
func (w *writer) definition(d *design) string {
	parts := w.dialect.SizedTypes(d.columns)
	for i, column := range d.columns {
		if parts[i] == "" {
			parts[i] = w.dialect.ColumnType(column.Type, column.Statistics, column.Key)
		}
		parts[i] = w.Quote(w.schema[i].Name) + " " + parts[i]
		if column.Key {
			parts[i] += " NOT NULL"
		}
	}
	if len(d.key) > 0 {
		parts = append(parts, "PRIMARY KEY ("+w.QuoteAll(w.schema.Pick(d.key).Names())+")")
	}
	return "(" + strings.Join(parts, ", ") + ")" + w.TableOptions
}

// designTable returns the design of the table that is to be made, or fails if the rows make none.
func (w *writer) designTable() (*design, error) {
	if len(w.schema) == 0 {
		return nil, diag.Usagef("there are no columns to make a table of")
	}
	if err := w.checkNames(w.table); err != nil {
		return nil, err
	}
	d, err := w.newDesign()
	if err != nil {
		return nil, err
	}
	return d, w.needKey(d)
}

func (w *writer) needKey(d *design) error {
	if len(d.key) == 0 && w.Mode.keyed() {
		return diag.Usagef("the table doesn't exist, and making it needs keys")
	}
	return nil
}

// define returns the definition of the table that is to be made, and the rows again.
func (w *writer) define(rows engine.Stream) (string, engine.Stream, error) {
	d, err := w.designTable()
	if err != nil {
		return "", rows, err
	}
	rows, err = w.examine(d, rows)
	if err != nil {
		return "", rows, err
	}
	return w.definition(d), rows, w.needKey(d)
}

// create makes the table with its rows in it.
func (w *writer) create(rows engine.Stream) error {
	definition, rows, err := w.define(rows)
	if err != nil {
		return err
	}
	if dialect, ok := w.dialect.(driver.NonTransactional); ok {
		return w.buildAside(dialect, w.table, definition, rows, dialect.RenameTable)
	}
	creation := w.creation(definition, rows)
	return inTurn(w.begin, creation.ready, creation.fill, w.commit)
}

// creation returns the phases that make the table in a transaction.
func (w *writer) creation(definition string, rows engine.Stream) phases {
	return phases{
		ready: func() error { return w.Exec("CREATE TABLE " + w.QuoteTable(w.table) + " " + definition) },
		fill: func() error {
			made, _, err := w.find(w.Table)
			if err != nil {
				return err
			}
			return w.insert(made, rows)
		},
	}
}
