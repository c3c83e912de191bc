package engine

// RowGuard describes the rows of a file that may be no data, for a backend that sees no row's neighbours and so has to
// stop at them. Its patterns are found anywhere in a cell, and suit both Go and Java. One that is empty matches nothing.
type RowGuard struct {
	// Hint is in the text of every such row that has no empty cell and is not the header.
	Hint string
	// Label is for the first LabelColumns cells, and Rule for all cells joined.
	Label, Rule  string
	LabelColumns int
	// Note is for the first cell that has text, and Prose for any cell of a row that has at most Sparse such cells.
	Note, Prose string
	Sparse      int
	// FirstName is the header's first cell, which a repeat of it starts with.
	FirstName string
	// NeedsFirst says that a row with no first cell and nothing but numbers may be a total.
	NeedsFirst bool
}
