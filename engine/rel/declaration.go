package rel

// Declaration is what a database promises of a table's rows, beyond their types.
type Declaration struct {
	// Sizes holds the size of each column.
	Sizes []Size
	// Key holds the columns of the primary key, if there is one.
	Key []int
	// Loose says that the key's cells may be null, or are read as a type in which two of them may be one value.
	Loose bool
}

// Size is the limit that a database's type sets on a column. The zero Size sets none.
type Size struct {
	// Dialect names a kind of database, and SQL is the type as that one writes it.
	Dialect, SQL string
	// Kind is Text, Integer, Decimal or Timestamp, or Unknown if the size means nothing in another dialect.
	Kind Kind
	// Length counts the characters or bytes of text, the bits that an integer needs with its sign, or a decimal's digits.
	Length int
	// Scale counts the digits after a decimal's point, or after a time's seconds.
	Scale int
}
