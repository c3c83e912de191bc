package csv

// WholeRecords returns the size of the whole records at the start of data.
func WholeRecords(data []byte, delimiter string) int { return syntaxOf(delimiter).recordsEnd(data) }
