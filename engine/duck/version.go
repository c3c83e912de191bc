package duck

import "github.com/duckdb/duckdb-go/v2/mapping"

// Version returns the version of the embedded DuckDB.
func Version() string { return mapping.LibraryVersion() }
