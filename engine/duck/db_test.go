package duck

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

func connect(t *testing.T) *Conn {
	db, err := Open(Options{Memory: 256 << 20, AsWritten: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	conn, err := db.Connect()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return conn
}

// start runs a query, and returns its result with the function that ends it.
func start(ctx context.Context, t *testing.T, conn *Conn, sql string) (*Result, func()) {
	t.Helper()
	statement, err := conn.Prepare(sql)
	if err != nil {
		t.Fatal(err)
	}
	result, err := statement.Query(ctx)
	if err != nil {
		t.Fatal(err)
	}
	return result, func() {
		result.Close()
		statement.Close()
	}
}

func TestAnotherSeriesOfDuckDBIsRefused(t *testing.T) {
	if err := checkLibrary(Version()); err != nil {
		t.Error(err)
	}
	if err := checkLibrary("v2.10.0"); err == nil || !strings.Contains(err.Error(), "v2.10.0") {
		t.Errorf("got %v", err)
	}
}

// TestVectorsHaveOurLayout reads vectors that DuckDB has filled, both through its own calls and in place.
func TestVectorsHaveOurLayout(t *testing.T) {
	const alphabet, rows = "abcdefghijklmnopqrstuvwxyz", 2*chunkRows + 100
	result, end := start(t.Context(), t, connect(t), fmt.Sprintf(
		"SELECT i, CASE WHEN i %% 7 <> 3 THEN left('%s', i %% 27) END, -i * 18446744073709551616::HUGEINT + 5 FROM range(%d) t(i)",
		alphabet, rows))
	defer end()
	seen := 0
	err := result.Each(func(chunk *Chunk) {
		texts, mask := chunk.Texts(1), mapping.VectorGetValidity(chunk.vector(1))
		numbers := unsafe.Slice((*hugeInt)(mapping.VectorGetData(chunk.vector(2))), chunk.Rows)
		for row, i := range chunk.Int64s(0) {
			seen++
			if numbers[row] != (hugeInt{5, uint64(-i)}) {
				t.Fatalf("row %d has the words %x", i, numbers[row])
			}
			text, valid := texts.At(row)
			if valid != (i%7 != 3) || valid != mapping.ValidityRowIsValid(mask, mapping.IdxT(row)) {
				t.Fatalf("row %d: valid is %t", i, valid)
			}
			if !valid {
				continue
			}
			want, entry := alphabet[:i%27], texts.entries[row]
			var ours stringEntry
			setString(&ours, []byte(alphabet), 0, len(want), int(entry.rest))
			inlined := mapping.StringIsInlined(*(*mapping.StringT)(unsafe.Pointer(&entry)))
			if string(text) != want || ours != entry || inlined != (len(want) <= inlineBytes) {
				t.Fatalf("row %d has the entry %v for %q, and we would write %v", i, entry, text, ours)
			}
		}
	})
	if err != nil || seen != rows {
		t.Errorf("read %d rows, %v", seen, err)
	}
}

func TestTheDisabledOptimizersExist(t *testing.T) {
	conn := connect(t)
	known, err := conn.Strings(t.Context(), "SELECT name FROM duckdb_optimizers()")
	if err != nil {
		t.Fatal(err)
	}
	setting, err := conn.Strings(t.Context(), "SELECT current_setting('disabled_optimizers')")
	if err != nil {
		t.Fatal(err)
	}
	for name := range strings.SplitSeq(reorderingOptimizers, ",") {
		if !slices.Contains(slices.Concat(known...), name) || !slices.Contains(strings.Split(setting[0][0], ","), name) {
			t.Errorf("the optimizer %s is unknown, or is not among the disabled %s", name, setting[0][0])
		}
	}
}

// Open relies on this in place of a check of its own.
func TestDuckDBRefusesAnUnknownOptimizer(t *testing.T) {
	var config mapping.Config
	mapping.CreateConfig(&config)
	defer mapping.DestroyConfig(&config)
	if mapping.SetConfig(config, "disabled_optimizers", reorderingOptimizers+",no_such_optimizer") != mapping.StateError {
		t.Error("the setting was accepted")
	}
}

func TestAClosedDBRefusesConnections(t *testing.T) {
	db, err := Open(Options{Memory: 256 << 20})
	if err != nil {
		t.Fatal(err)
	}
	db.Close()
	db.Close()
	if _, err := db.Connect(); err == nil {
		t.Error("got a connection")
	}
}
