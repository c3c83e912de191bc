package csv

// WholeRecords returns the size of the whole records at the start of data.
func WholeRecords(data []byte, delimiter byte) int { return recordsEnd(data, delimiter) }
