package csv

// FirstRow returns the offset and the line at which the table's rows start.
func (t *Table) FirstRow() (offset int64, line int) { return t.start.offset, int(t.start.line.Line()) }

// Trailing returns the number of delimiters that may end a line without starting a cell.
func (t *Table) Trailing() int { return t.trailing }
