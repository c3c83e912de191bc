package result

import (
	"cmp"
	"context"
	"slices"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/internal/lazy"
)

// Row is one row of a result.
type Row struct {
	batch  *engine.Batch
	number int // in the batch
}

// RowKey tells a row from the others: it is the Nth of the Of rows that have its cells in Columns.
type RowKey struct {
	Row     Row
	Columns []int
	Nth, Of int
}

// Cell returns the row's cell in a column.
func (row Row) Cell(column int) spec.Cell {
	cells := &row.batch.Columns[column]
	return spec.Cell{Text: string(cells.Bytes(row.number)), Null: cells.Cells[row.number].IsNull()}
}

func (row Row) key(columns []int) string {
	var key []byte
	for _, column := range columns {
		key = engine.AppendTexts(key, row.batch.Columns[column:column+1], row.number)
	}
	return string(key)
}

// rowsAt returns some rows by their numbers, which count from 0.
func (r *Result) rowsAt(ctx context.Context, numbers []int64) (rows []Row, err error) {
	page := r.First
	for _, number := range numbers {
		if number < page.From || number >= page.From+int64(page.Rows) {
			page, err = r.Page(ctx, number)
			if err != nil {
				return nil, err
			}
		}
		rows = append(rows, Row{page.Batch, int(number - page.From)})
	}
	return rows, nil
}

// alike returns, for each of some rows, the numbers of the result's rows that have its cells in some columns.
func (r *Result) alike(ctx context.Context, rows []Row, columns []int) ([][]int64, error) {
	found := make(map[string][]int64, len(rows))
	for _, row := range rows {
		found[row.key(columns)] = nil
	}
	all := r.view.plan(0, r.Len())
	stream, err := r.runner.Open(ctx, rel.NewProject(all, all.Schema().Refs(columns)), r.zone)
	if err != nil {
		return nil, err
	}
	var key []byte
	number := int64(0)
	err = engine.Each(ctx, stream, func(b *engine.Batch) error {
		for row := range b.Rows {
			key = engine.AppendTexts(key[:0], b.Columns, row)
			if numbers, wanted := found[string(key)]; wanted {
				found[string(key)] = append(numbers, number)
			}
			number++
		}
		return nil
	})
	alike := make([][]int64, len(rows))
	for i, row := range rows {
		alike[i] = found[row.key(columns)]
	}
	return alike, err
}

// Origins returns the numbers here of some rows of another result with the same columns, going by their cells in some.
// It returns nil unless each is like just one row.
func (r *Result) Origins(ctx context.Context, other *Result, numbers []int64, columns []int) ([]int64, error) {
	rows, err := other.rowsAt(ctx, numbers)
	if err != nil {
		return nil, err
	}
	alike, err := r.alike(ctx, rows, columns)
	if err != nil || slices.ContainsFunc(alike, func(found []int64) bool { return len(found) != 1 }) {
		return nil, err
	}
	return slices.Concat(alike...), nil
}

// Identify returns a key for each of some rows. The keys have the same columns, which are few
// and like an id where the data allows. The column to spare, unless it is -1, is taken only as a last resort.
func (r *Result) Identify(ctx context.Context, numbers []int64, spare int) ([]RowKey, error) {
	rows, err := r.rowsAt(ctx, numbers)
	if err != nil {
		return nil, err
	}
	keys := make([]RowKey, len(rows))
	for _, columns := range r.likelyKeys(spare) {
		alike, err := r.alike(ctx, rows, columns)
		if err != nil {
			return nil, err
		}
		checked := r.withCheck(columns, spare)
		for i, row := range rows {
			keys[i] = RowKey{Row: row, Columns: checked, Nth: slices.Index(alike[i], numbers[i]) + 1, Of: len(alike[i])}
		}
		if !slices.ContainsFunc(keys, func(key RowKey) bool { return key.Of > 1 }) {
			break
		}
	}
	return keys, nil
}

// withCheck returns a key's columns with one more, if there is one besides the column to spare.
// A key may be a running number, or unique only by chance. Without the check it would find another row in the next file.
func (r *Result) withCheck(key []int, spare int) []int {
	others := slices.DeleteFunc(r.Columns.Except(key...), func(column int) bool { return column == spare })
	if good := slices.DeleteFunc(slices.Clone(others), r.isPoorCheck); len(good) > 0 {
		others = good
	}
	best, most := -1, 0
	for _, column := range others {
		if variety := r.variety([]int{column}); variety > most {
			best, most = column, variety
		}
	}
	if best < 0 {
		return key
	}
	return append(slices.Clone(key), best)
}

// isPoorCheck reports whether a column may be a running number too, is likely to be computed, or would swell the recipe.
func (r *Result) isPoorCheck(column int) bool {
	const longCell = 100
	for row := range r.First.Rows {
		if len(r.First.Columns[column].Bytes(row)) > longCell {
			return true
		}
	}
	return idName().MatchString(r.Columns[column].Name) || r.Columns[column].Type.Kind == rel.Float
}

// variety returns how many of the first page's rows differ in some columns.
func (r *Result) variety(columns []int) int {
	seen := make(map[string]bool, r.First.Rows)
	for number := range r.First.Rows {
		seen[Row{r.First.Batch, number}.key(columns)] = true
	}
	return len(seen)
}

var idName = lazy.Regexp(`(?i)(^|[^\pL])(id|key|no|nr|number|code|sku|ref)\.?$|(?-i:[a-z]I[Dd])$|号$|编码$|代码$`)

// likelyKeys returns the sets of columns to try as a key, the best first. The last is all columns.
func (r *Result) likelyKeys(spare int) (sets [][]int) {
	const mostSingles = 3
	// No key tells apart rows that are repeated whole, so they count against none.
	all := r.variety(r.Columns.All())
	distinct := func(columns []int) bool { return r.variety(columns) == all }
	// Amounts are corrected and rounded, so they make poor keys.
	rank := func(column int) int {
		switch kind := r.Columns[column].Type.Kind; {
		case column == spare:
			return 3
		case idName().MatchString(r.Columns[column].Name):
			return 0
		case kind == rel.Decimal || kind == rel.Float || kind == rel.JSON:
			return 2
		}
		return 1
	}
	order := r.Columns.All()
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	for _, column := range order {
		// A count at the right of a small table may differ from row to row by chance.
		isName := rank(column) == 0 || rank(column) == 1 && (column == 0 || !r.Columns[column].Type.Kind.IsNumber())
		if len(sets) < mostSingles && isName && distinct([]int{column}) {
			sets = append(sets, []int{column})
		}
	}
	for size := 2; size < len(order); size += (size + 2) / 3 {
		if columns := slices.Sorted(slices.Values(order[:size])); distinct(columns) {
			sets = append(sets, columns)
		}
	}
	return append(sets, r.Columns.All())
}
