package duck

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

const null = "NULL"

// table is the rows of a file named a.csv, whose first row is on line 1.
type table struct {
	origins engine.Origins
	rows    [][]string
}

func (f *table) stream(morselRows int) engine.Stream {
	var morsels []engine.Morsel
	at := f.origins.Named("a.csv").Start
	for part := range slices.Chunk(f.rows, morselRows) {
		b := engine.NewBuilder(len(part[0]))
		for _, texts := range part {
			row := make([]engine.Cell, len(texts))
			for i, text := range texts {
				if text != null {
					row[i] = b.AddString(text, engine.Bare)
				}
			}
			at++
			b.AddRow(row, at)
		}
		morsels = append(morsels, b.Morsel())
	}
	return engine.Morsels(morsels...)
}

func (f *table) pump(ctx context.Context, rows engine.Stream, columns ...FeedColumn) *Pump {
	pass := engine.Pass{Zone: time.FixedZone("", 3600), Log: engine.NewLog(&f.origins).For(diag.Step{Name: "sort"})}
	return StartPump(ctx, append([]FeedColumn{{Name: "ordinal", Reading: Ordinal}}, columns...), rows, pass)
}

// through feeds the table to DuckDB, and returns an expression's text for each row.
func (f *table) through(t *testing.T, conn *Conn, morselRows int, expr string, columns ...FeedColumn) ([]string, error) {
	pump := f.pump(t.Context(), f.stream(morselRows), columns...)
	defer pump.Close()
	rows, err := conn.Strings(t.Context(), "SELECT coalesce(CAST("+expr+" AS VARCHAR), 'NULL') FROM "+pump.Open()+" ORDER BY ordinal")
	if failure := pump.Failure(); err != nil && failure != nil {
		err = failure
	}
	return slices.Concat(rows...), err
}

func valueColumn(name string, index int, t rel.Type) FeedColumn {
	return FeedColumn{Name: name, Reading: Value, Index: index, Column: rel.Column{Name: name, Type: t}}
}

func TestValuesOfEveryTypeArrive(t *testing.T) {
	conn := connect(t)
	nines := func(count int) string { return strings.Repeat("9", count) }
	for _, c := range []struct {
		t     rel.Type
		sql   string
		cells [][2]string // as fed, and as DuckDB writes the value
	}{
		{rel.Of(rel.Integer), "BIGINT", [][2]string{{"0", "0"}, {"12345678", "12345678"}, {" -1,234 ", "-1234"}, {nines(18), nines(18)}}},
		{rel.Exact(0), "HUGEINT", [][2]string{{"-1", "-1"}, {"7", "7"}, {nines(38), nines(38)}, {"-" + nines(38), "-" + nines(38)}}},
		{rel.Type{Kind: rel.Decimal, Scale: 2}, "DECIMAL(18,2)", [][2]string{{"1.5", "1.50"}, {"-.05", "-0.05"}, {"3", "3.00"}}},
		{rel.Type{Kind: rel.Decimal, Scale: 1, Spelling: rel.DecimalComma}, "DECIMAL(18,1)", [][2]string{{"1.234", "1234.0"}, {"0,5", "0.5"}}},
		{rel.Exact(3), "DECIMAL(38,3)", [][2]string{{"-2.5", "-2.500"}, {"2.5", "2.500"}, {nines(35) + ".999", nines(35) + ".999"}}},
		{rel.Of(rel.Float), "DOUBLE", [][2]string{{"0.1", "0.1"}, {"-1.5E300", "-1.5e+300"}, {"5e-324", "5e-324"}}},
		{rel.Of(rel.Boolean), "BOOLEAN", [][2]string{{"TRUE", "true"}, {"false", "false"}}},
		{rel.Type{Kind: rel.Date, Spelling: rel.DayFirst}, "DATE", [][2]string{
			{"31/12/1969", "1969-12-31"}, {"0001-01-01", "0001-01-01"}, {"9999-12-31", "9999-12-31"},
		}},
		{rel.Of(rel.Timestamp), "TIMESTAMP", [][2]string{
			{"1969-12-31 23:59:59.999999", "1969-12-31 23:59:59.999999"}, {"2025-01-02T23:30:00Z", "2025-01-03 00:30:00"},
		}},
	} {
		// The rows fill several blocks, and each block several chunks.
		cells := slices.Concat(c.cells, [][2]string{{null, null}, {"", null}, {" ", null}})
		random := rand.New(rand.NewPCG(1, 1))
		var f table
		var want []string
		for range 5 * chunkRows {
			cell := cells[random.IntN(len(cells))]
			f.rows = append(f.rows, cell[:1])
			want = append(want, c.sql+" "+cell[1])
		}
		got, err := f.through(t, conn, 2*chunkRows+77, "typeof(v) || ' ' || coalesce(CAST(v AS VARCHAR), 'NULL')", valueColumn("v", 0, c.t))
		checkRows(t, got, want, err)
	}
}

func checkRows(t *testing.T, got, want []string, err error) {
	t.Helper()
	if err != nil || len(got) != len(want) {
		t.Fatalf("got %d rows, %v; want %d", len(got), err, len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("row %d is %s, want %s", i, diag.Quote(got[i]), diag.Quote(want[i]))
		}
	}
}

func TestStringsOfEverySizeArrive(t *testing.T) {
	conn := connect(t)
	random := rand.New(rand.NewPCG(2, 1))
	for _, sizes := range [][]int{{0}, {inlineBytes}, {inlineBytes + 1}, {0, 1, 4, 5, 11, inlineBytes, inlineBytes + 1, 40, 3000}} {
		var f table
		for range 3 * chunkRows {
			text := make([]byte, sizes[random.IntN(len(sizes))])
			for i := range text {
				text[i] = "ab\x00'\n"[random.IntN(5)]
			}
			if random.IntN(10) == 0 {
				text = []byte(null)
			}
			f.rows = append(f.rows, []string{string(text)})
		}
		f.rows[chunkRows+1][0] = strings.Repeat("é", 2<<20) // more than Result.Next gives in one chunk
		for _, morselRows := range []int{100, len(f.rows)} {
			// DuckDB compares an entry's prefix and padding before its bytes, so the copy is equal only if those are right.
			const expr = "CASE WHEN s = decode(unhex(hex(s))) AND s <> 'NULL' THEN s WHEN s IS NOT NULL THEN 'unequal' END"
			got, err := f.through(t, conn, morselRows, expr, FeedColumn{Name: "s", Reading: Cell})
			checkRows(t, got, slices.Concat(f.rows...), err)
		}
	}
}

func TestFormsArrive(t *testing.T) {
	b := engine.NewBuilder(1)
	for _, form := range []engine.Form{engine.Quoted, engine.Literal, engine.Bare, engine.Null} {
		b.AddRow([]engine.Cell{b.AddString("7", form)}, 0)
	}
	pump := new(table).pump(t.Context(), engine.Morsels(b.Morsel()),
		FeedColumn{Name: "q", Reading: Quoted, Column: rel.Column{Type: rel.Of(rel.Boolean)}})
	defer pump.Close()
	rows, err := connect(t).Strings(t.Context(), "SELECT CAST(q AS VARCHAR) FROM "+pump.Open()+" ORDER BY ordinal")
	checkRows(t, slices.Concat(rows...), []string{"true", "false", "", ""}, err)
}

func TestExactNumbersAreFormattedInTheirShortestForm(t *testing.T) {
	longest := "-" + strings.Repeat("9", 34) + ".9999"
	f := table{rows: [][]string{{"0.0000"}, {"100"}, {"1.50"}, {"-0.0010"}, {null}, {"1844674407370955.1616"}, {longest}}}
	got, err := f.through(t, connect(t), 10, "decant_spell(v)", valueColumn("v", 0, rel.Exact(4)))
	checkRows(t, got, []string{"0", "100", "1.5", "-0.001", null, "1844674407370955.1616", longest}, err)
}

func TestTheFirstInvalidValueIsReportedWithItsPlace(t *testing.T) {
	var f table
	for i := range 5000 {
		f.rows = append(f.rows, []string{strconv.Itoa(i), "2025-01-02"})
	}
	f.rows[3210][1] = "soon"
	f.rows[3211][0] = "NA"
	f.rows[4000][0] = "1.5"
	_, err := f.through(t, connect(t), 500, "n", valueColumn("n", 0, rel.Of(rel.Integer)), valueColumn("day", 1, rel.Of(rel.Date)))
	failure, ok := errors.AsType[*diag.Error](err)
	if !ok || failure.Place != (diag.Place{Name: "a.csv", Line: 3211}) || failure.Reason != `"soon" in column "day" is not a date` ||
		!slices.Equal(failure.Steps, []diag.Step{{Name: "sort"}}) {
		t.Errorf("got %v", err)
	}
}

// endless returns a stream that never ends, and counts how often it is closed.
func endless(closed *atomic.Int32) engine.Stream {
	f := &table{rows: slices.Repeat([][]string{{"a string that is not inline"}}, 1000)}
	return engine.Stream{Next: func() (engine.Morsel, error) { return f.stream(len(f.rows)).Next() }, OnClose: func() { closed.Add(1) }}
}

func TestAQueryCanBeStoppedInMidStream(t *testing.T) {
	conn := connect(t)
	for _, cancels := range []bool{true, false} {
		ctx, cancel := context.WithCancel(t.Context())
		var closed atomic.Int32
		pump := new(table).pump(ctx, endless(&closed), FeedColumn{Name: "s", Reading: Cell})
		from := pump.Open()
		result, end := start(ctx, t, conn, "SELECT s FROM "+from)
		chunk, err := result.Next()
		if err != nil {
			t.Fatal(err)
		}
		if cancels {
			cancel()
			if err := result.Each(func(*Chunk) {}); !errors.Is(err, context.Canceled) {
				t.Errorf("the cancelled query gave %v", err)
			}
		}
		end()
		pump.Close()
		cancel()
		// A chunk owns its strings, so it outlasts the query and the feed.
		if text, _ := chunk.Texts(0).At(chunk.Rows - 1); string(text) != "a string that is not inline" {
			t.Errorf("the chunk now holds %q", text)
		}
		chunk.Close()
		if closed.Load() != 1 {
			t.Errorf("the stream was closed %d times", closed.Load())
		}
		if err := conn.Exec(t.Context(), "FROM "+from); err == nil || !strings.Contains(err.Error(), "no such feed") {
			t.Errorf("reading the closed feed gave %v", err)
		}
	}
}

func TestCancellingEndsAQueryThatHasGivenNoRow(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var closed atomic.Int32
	taken := 0
	rows := endless(&closed).Wrap(func(morsel engine.Morsel) engine.Morsel {
		taken++
		if taken == 100 { // more than the pump queues, so DuckDB is reading
			cancel()
		}
		return morsel
	})
	pump := new(table).pump(ctx, rows, FeedColumn{Name: "s", Reading: Cell})
	_, err := connect(t).Strings(ctx, "SELECT max(s) FROM "+pump.Open())
	pump.Close()
	if !errors.Is(err, context.Canceled) || closed.Load() != 1 {
		t.Errorf("got %v, and the stream was closed %d times", err, closed.Load())
	}
}
