package local

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// changeList makes the rows that a comparison gives, and sorts them by the ordinals of the rows that they tell of.
type changeList struct {
	*sorter
	node    *rel.Compare
	columns []comparedColumn

	made     *engine.Builder
	row      []engine.Cell
	ordinals []int64
	order    engine.Vector
	differ   []bool // for each pair of rows, whether any of their cells may differ
	object   []byte

	rowCounts           map[rel.RowChange]int64
	pairs, changedCells int64
}

func (r run) newChangeList(node *rel.Compare) *changeList {
	width := len(node.Columns)
	uses := relation{uses: r.uses[node]}.widened(engine.Stream{}, 1).uses
	uses[0] = rel.UseCell
	c := &changeList{
		sorter: r.newSorter(uses, textOperands(width)), node: node,
		made: engine.NewBuilder(width), row: make([]engine.Cell, width), rowCounts: map[rel.RowChange]int64{},
	}
	names := node.New.Schema().Names()
	for _, compared := range node.Compared {
		c.columns = append(c.columns, newComparedColumn(compared, names[compared.Column], node.Exact, r.Zone))
	}
	return c
}

// addLone tells of a row that only one side has.
func (c *changeList) addLone(change rel.RowChange, b *engine.Batch, row int, from keyedRow) error {
	c.rowCounts[change]++
	c.start(change, b, row)
	c.finish(from)
	return c.flushIfFull()
}

// addPairs compares some rows of a batch with their old rows.
func (c *changeList) addPairs(b *engine.Batch, rows []int32, old *engine.Batch, ordinalOf func(row int) int64) error {
	c.pairs += int64(len(rows))
	c.differ = engine.Resize(c.differ, len(rows))
	clear(c.differ)
	for i := range c.columns {
		c.columns[i].markUnlike(b, rows, old, c.differ)
	}
	for i, row := range rows {
		if !c.differ[i] {
			continue
		}
		c.addPair(b, int(row), old, i, keyedRow{ordinalOf(int(row)), b.Position(int(row))})
		if err := c.flushIfFull(); err != nil {
			return err
		}
	}
	return nil
}

func (c *changeList) addPair(b *engine.Batch, row int, old *engine.Batch, oldRow int, from keyedRow) {
	before, rest := c.changedCells, c.row[1+len(c.node.Shown):]
	c.object = c.object[:0]
	for i := range c.columns {
		column := &c.columns[i]
		is, was := &b.Columns[column.index], &old.Columns[column.index]
		nullsDiffer := is.Cells[row].IsNull() != was.Cells[oldRow].IsNull()
		if column.same(is.Bytes(row), was.Bytes(oldRow)) && (!nullsDiffer || column.emptyIsNull) {
			continue
		}
		if c.changedCells == before {
			c.start(rel.Changed, b, row)
		}
		c.changedCells++
		if c.node.Whole {
			c.object = appendMember(c.object, column.name, was, oldRow)
			continue
		}
		rest[0], rest[1], rest[2] = c.made.Add(column.name, engine.Bare), c.asText(was, oldRow), c.asText(is, row)
		c.finish(from)
	}
	if c.changedCells == before {
		return
	}
	c.rowCounts[rel.Changed]++
	if c.node.Whole {
		c.object[0] = '{'
		c.object = append(c.object, '}')
		rest[0] = c.made.Add(c.object, engine.Literal)
		c.finish(from)
	}
}

// appendMember appends a comma and a cell as a member of a JSON object. It cannot fail, since cells and names are UTF-8.
func appendMember(out, name []byte, column *engine.Vector, row int) []byte {
	out, _ = jsontext.AppendQuote(append(out, ','), name)
	if column.Cells[row].IsNull() {
		return append(out, ":null"...)
	}
	out, _ = jsontext.AppendQuote(append(out, ':'), column.Bytes(row))
	return out
}

// asText copies a cell without its form, so that old and new hold text whichever formats the sides have.
func (c *changeList) asText(column *engine.Vector, row int) engine.Cell {
	return c.made.Add(column.Bytes(row), min(column.Cells[row].Form(), engine.Bare))
}

func (c *changeList) start(change rel.RowChange, b *engine.Batch, row int) {
	clear(c.row)
	c.row[0] = c.made.AddString(string(change), engine.Bare|engine.Simple)
	for i, column := range c.node.Shown {
		c.row[1+i] = c.made.Adopt(b.Columns[column].Cells[row], b.Columns[column].Data)
	}
}

func (c *changeList) finish(from keyedRow) {
	c.made.AddRow(c.row, from.at)
	c.ordinals = append(c.ordinals, from.ordinal)
}

func (c *changeList) flushIfFull() error {
	if !c.made.Full() {
		return nil
	}
	return c.flush()
}

func (c *changeList) flush() error {
	if c.made.Rows() == 0 {
		return nil
	}
	c.order = ordinals(c.order, c.made.Rows(), ordinalBytes, func(row int) int64 { return c.ordinals[row] })
	err := c.add(c.made.Batch().With(c.order))
	c.made.Reset()
	c.ordinals = c.ordinals[:0]
	return err
}

// rows ends the adding. Closing the stream closes the sorter, as does a failure.
func (c *changeList) rows() (engine.Stream, error) {
	defer c.made.Release()
	if err := c.flush(); err != nil {
		c.Close()
		return engine.Stream{}, err
	}
	sorted, err := c.Rows()
	if err != nil {
		return engine.Stream{}, err
	}
	sorted = arrange(sorted, c.node.Columns.All())
	if c.run.isPartial() { // a row that seems added or removed may have its partner among the rest
		return onlyChanged(sorted), nil
	}
	c.report()
	return sorted, nil
}

// onlyChanged leaves out the added and removed rows.
func onlyChanged(all engine.Stream) engine.Stream {
	return engine.Map(all, func(b *engine.Batch, kept *gathered, emit engine.Emit) error {
		kept.rows = kept.rows[:0]
		for row := range b.Rows {
			if string(b.Columns[0].Bytes(row)) == string(rel.Changed) {
				kept.rows = append(kept.rows, int32(row))
			}
		}
		return kept.emitRows(b, emit)
	})
}

func (c *changeList) report() {
	log, changed, added, removed := c.run.Log, c.rowCounts[rel.Changed], c.rowCounts[rel.Added], c.rowCounts[rel.Removed]
	if changed+added+removed == 0 {
		log.Add(0, diag.Notef("no change in %s", diag.Count(c.pairs, "row")))
		return
	}
	inCells := ""
	if changed > 0 {
		inCells = fmt.Sprintf(" in %s", diag.Count(c.changedCells, "cell"))
	}
	log.Add(0, diag.Notef("%s changed%s, %s added, %s removed, %s the same",
		diag.Count(changed, "row"), inCells, diag.Number(added), diag.Number(removed), diag.Number(c.pairs-changed)))
}
