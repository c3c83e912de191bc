package spec

// Cell is a field that stands for one cell of a table. Without quotes, null, ~ and a blank are null.
type Cell struct {
	Text string
	Null bool
}

// Row is a mapping from input columns to their cells.
type Row []Entry[Cell]

// Value returns the cell as a recipe writes it.
func (c Cell) Value() *Value {
	if c.Null {
		return Scalar("null")
	}
	written := Scalar(Plain(c.Text))
	if written.IsNull() {
		return Quoted(written.text)
	}
	return written
}

// Pointer returns the cell's text, or nil for null.
func (c Cell) Pointer() *string {
	if c.Null {
		return nil
	}
	return &c.Text
}

// spellsNull reports whether the value is null or ~ without quotes.
func (v *Value) spellsNull() bool { return v.text != "" && len(v.text) <= len("null") && v.IsNull() }
