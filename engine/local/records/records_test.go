package records

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"decant/engine"
	"decant/engine/cells"
)

// row is a key of text and a value, either of which may be null, and the row's number.
type row struct {
	text   *string
	value  cells.Value
	number int
}

// direction says how one part of a key is ordered.
type direction struct{ descending, nullsFirst bool }

func (d direction) compare(aIsNull, bIsNull bool, order func() int) int {
	switch {
	case aIsNull && bIsNull:
		return 0
	case aIsNull != bIsNull && aIsNull == d.nullsFirst:
		return -1
	case aIsNull != bIsNull:
		return 1
	case d.descending:
		return -order()
	}
	return order()
}

// compare is the plain order that keys have to have.
func compare(a, b row, directions [2]direction) int {
	return cmp.Or(
		directions[0].compare(a.text == nil, b.text == nil, func() int { return strings.Compare(*a.text, *b.text) }),
		directions[1].compare(a.value.IsNull(), b.value.IsNull(), func() int {
			return cmp.Or(cmp.Compare(a.value.High, b.value.High), cmp.Compare(a.value.Low, b.value.Low))
		}),
	)
}

func randomRows(random *rand.Rand, count int) []row {
	pieces := []string{"", "\x00", "\x01", "a", "b", "王", "\U0010ffff", "a long start that many share ", strings.Repeat("x", 200)}
	rows := make([]row, count)
	for i := range rows {
		rows[i] = row{value: cells.NoValue(), number: i}
		if random.IntN(9) > 0 {
			rows[i].text = new("")
			for range random.IntN(4) {
				*rows[i].text += pieces[random.IntN(len(pieces))]
			}
		}
		switch random.IntN(5) {
		case 0:
			rows[i].value = cells.Value{Low: random.Uint64() >> (64 * random.IntN(2)), High: int64(random.Uint64()) >> (1 + random.IntN(63))}
		case 1:
			rows[i].value = cells.Int(int64(random.Uint64()) >> random.IntN(64))
		case 2, 3:
			rows[i].value = cells.Int([]int64{-257, -256, -2, -1, 0, 1, 255, 256, math.MinInt64}[random.IntN(9)])
		}
	}
	return rows
}

// numbers is the layout that keeps a row's number, as a cell and as its position.
var numbers = Layout{Columns: []int{1}, Width: 2, Positions: true}

func batchOf(rows []row, directions [2]direction) (*engine.Batch, *Keys) {
	builder, values := engine.NewBuilder(2), make([]cells.Value, len(rows))
	for i, r := range rows {
		var text engine.Cell
		if r.text != nil {
			text = builder.AddString(*r.text, engine.Bare)
		}
		builder.AddRow([]engine.Cell{text, builder.AddString(strconv.Itoa(r.number), engine.Quoted)}, engine.Position(r.number))
		values[i] = r.value
	}
	b, keys := builder.Batch(), &Keys{}
	keys.Encode([]Part{
		{Text: b.Columns[0], Descending: directions[0].descending, NullsFirst: directions[0].nullsFirst},
		{Values: values, Descending: directions[1].descending, NullsFirst: directions[1].nullsFirst},
	}, len(rows))
	keys.Hash()
	return b, keys
}

func numbersIn(t *testing.T, b *engine.Batch) []int {
	t.Helper()
	found := make([]int, b.Rows)
	for i := range found {
		found[i] = int(b.Position(i))
		if text := string(b.Columns[1].Bytes(i)); text != strconv.Itoa(found[i]) || b.Columns[1].Cells[i].Form() != engine.Quoted {
			t.Errorf("the row of position %d has the cell %q", found[i], text)
		}
	}
	return found
}

func randomDirections(random *rand.Rand) (directions [2]direction) {
	for i := range directions {
		directions[i] = direction{random.IntN(2) == 0, random.IntN(2) == 0}
	}
	return directions
}

func TestKeysCompareAsTheirRowsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		rows, directions := randomRows(random, 300), randomDirections(random)
		_, keys := batchOf(rows, directions)
		for i, a := range rows {
			for j, b := range rows {
				got, want := bytes.Compare(keys.At(i), keys.At(j)), compare(a, b, directions)
				if got != want || want != 0 && bytes.HasPrefix(keys.At(i), keys.At(j)) {
					t.Fatalf("%x and %x compare as %d under %v, want %d", keys.At(i), keys.At(j), got, directions, want)
				}
			}
		}
	}
}

func TestAValueIsReadBackFromItsKey(t *testing.T) {
	var keys Keys
	for _, r := range randomRows(rand.New(rand.NewPCG(5, 5)), 2000) {
		if r.value.IsNull() {
			continue
		}
		keys.Encode([]Part{{Values: []cells.Value{r.value}}, {Values: []cells.Value{cells.Int(7)}}}, 1)
		first, rest := CutValue(keys.At(0))
		if second, rest := CutValue(rest); first != r.value || second != cells.Int(7) || len(rest) > 0 {
			t.Fatalf("%v came back as %v, then %v and %x", r.value, first, second, rest)
		}
	}
}

func TestTheSorterIsStableInAnyMemory(t *testing.T) {
	for name, c := range map[string]struct {
		rows, batch int
		memory      int64
		runs        int
	}{
		"no rows": {0, 1, 1 << 30, 0}, "small blocks": {500, 3, 1 << 30, 0}, "all cores": {120_000, 3000, 1 << 30, 0},
		"a few runs": {40_000, 1000, 2 << 20, 2}, "runs of runs": {9000, 20, 0, 2 * fanIn},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(2, uint64(c.rows)))
			rows, directions, budget := randomRows(random, c.rows), randomDirections(random), NewBudget(c.memory)
			sorter := NewSorter(t.Context(), numbers, budget)
			var packer Packer
			for some := range slices.Chunk(rows, c.batch) {
				b, keys := batchOf(some, directions)
				if err := sorter.Add(packer.Pack(numbers, b, keys, nil), b.Rows); err != nil {
					t.Fatal(err)
				}
			}
			if runs := len(sorter.runs.runs); runs < c.runs || runs > 0 && c.runs == 0 {
				t.Errorf("it wrote %d runs", runs)
			}
			sorted, err := sorter.Rows()
			if err != nil {
				t.Fatal(err)
			}
			var got []int
			err = engine.Each(t.Context(), sorted, func(b *engine.Batch) error {
				got = append(got, numbersIn(t, b)...)
				return nil
			})
			slices.SortStableFunc(rows, func(a, b row) int { return compare(a, b, directions) })
			if err != nil || !slices.EqualFunc(got, rows, func(number int, r row) bool { return number == r.number }) {
				t.Errorf("the rows are out of order: %v", err)
			}
			if left := budget.left.Load(); left != c.memory {
				t.Errorf("%d bytes of the budget are left, want %d", left, c.memory)
			}
		})
	}
}

// collide gives keys so few hashes that most have to be told apart by their bytes.
func collide(keys *Keys) {
	for i := range keys.hashes {
		keys.hashes[i] &= 0xffe00000
	}
}

func TestATableAssignsIdsInOrderOfFirstAppearance(t *testing.T) {
	table, ids := NewTable(numbers, NewBudget(1<<30)), map[string]int32{}
	var firsts []int
	var unpacker Unpacker
	for some := range slices.Chunk(randomRows(rand.New(rand.NewPCG(3, 3)), 30_000), 700) {
		b, keys := batchOf(some, [2]direction{})
		collide(keys)
		before, known := table.Find(keys, nil), int32(table.Len())
		assigned := table.Assign(b, keys, nil)
		for i, id := range assigned {
			if _, seen := ids[string(keys.At(i))]; !seen {
				ids[string(keys.At(i))], firsts = int32(len(ids)), append(firsts, some[i].number)
			}
			if want := ids[string(keys.At(i))]; id != want || before[i] != map[bool]int32{true: want, false: Missing}[want < known] {
				t.Fatalf("row %d was found as %d and assigned %d, want %d", some[i].number, before[i], id, want)
			}
		}
		for i, number := range numbersIn(t, table.Rows(assigned, &unpacker)) {
			if number != firsts[assigned[i]] {
				t.Fatalf("id %d holds row %d, want %d", assigned[i], number, firsts[assigned[i]])
			}
		}
	}
	if table.Len() < cachedRecords {
		t.Errorf("%d keys are too few to try a large table", table.Len())
	}
}

func TestAppendedRecordsAreChainedInOrder(t *testing.T) {
	rows, table, want := randomRows(rand.New(rand.NewPCG(4, 4)), 10_000), NewTable(numbers, NewBudget(1<<30)), map[string][]int32{}
	var packer Packer
	for some := range slices.Chunk(rows, 900) {
		b, keys := batchOf(some, [2]direction{})
		collide(keys)
		table.Append(packer.Pack(numbers, b, keys, nil), keys)
		for i, r := range some {
			want[string(keys.At(i))] = append(want[string(keys.At(i))], int32(r.number))
		}
	}
	table.Index()
	_, keys := batchOf(append(rows[:500], row{text: new("absent")}), [2]direction{})
	collide(keys)
	for i, id := range table.Find(keys, nil) {
		var got []int32
		for ; id != Missing; id = table.Next(id) {
			got = append(got, id)
		}
		if !slices.Equal(got, want[string(keys.At(i))]) {
			t.Fatalf("key %x has the records %v, want %v", keys.At(i), got, want[string(keys.At(i))])
		}
	}
}

func TestAnAccountLeavesRoomForTheNext(t *testing.T) {
	budget := NewBudget(64 << 20)
	for _, want := range []int{33, 16, 8} {
		account, megabytes := budget.Open(), 0
		for ; !account.Full(); megabytes++ {
			account.Use(1 << 20)
		}
		if megabytes != want {
			t.Errorf("an account took %d MB, want %d", megabytes, want)
		}
	}
}
