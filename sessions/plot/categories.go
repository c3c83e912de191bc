package plot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/formula"
	"decant/engine/rel"
)

// Label names a bar or a series: by a cell of each category, or else by a Name.
type Label struct {
	Cells []Cell
	Name  string
}

// Cell is a category's cell, or the start of a long one.
type Cell struct {
	Text string
	Null bool
}

// longestCell is the most bytes that are kept of a category's cell.
const longestCell = 256

// ranking is the largest categories, and one more for all others if there are any.
type ranking struct {
	fields []*field
	labels []Label
	index  map[string]int // into labels, by key
	others int64          // the number of categories in the last label
}

// of returns the index of a row's label.
func (r *ranking) of(b *block, row int) int {
	if len(r.fields) == 0 {
		return 0
	}
	b.key = b.key[:0]
	for _, f := range r.fields {
		b.key = appendKey(b.key, &b.Columns[f.key], row)
	}
	if at, ok := r.index[string(b.key)]; ok {
		return at
	}
	return len(r.labels) - 1
}

func appendKey(key []byte, column *engine.Vector, row int) []byte {
	if column.Cells[row].IsNull() {
		return append(key, 0)
	}
	text := column.Bytes(row)
	key = binary.AppendUvarint(key, uint64(len(text))+1)
	if len(text) > longestCell {
		digest := sha256.Sum256(text)
		return append(key, digest[:]...)
	}
	return append(key, text...)
}

// category is one that may be among the largest.
type category struct {
	key   string
	label Label
	size  float64
}

// rank finds the categories whose amounts are farthest from zero, and keeps at most some number of labels.
// With a nil number, it goes by their rows. The engine does the grouping, since it spills to disk when they are many.
func (s *source) rank(ctx context.Context, most int, number *field, mean bool) (*ranking, error) {
	r := &ranking{fields: s.categories, index: map[string]int{}}
	if len(s.categories) == 0 {
		r.labels = []Label{{}}
		return r, nil
	}
	plan, err := s.grouped(number, mean)
	if err != nil {
		return nil, err
	}
	rows, err := s.Open(ctx, plan)
	if err != nil {
		return nil, err
	}
	var largest []category
	var count int64
	var values []cells.Value
	floor, last := math.Inf(-1), len(s.categories)
	sizeType := plan.Schema()[last].Type
	prune := func(keep int) {
		slices.SortStableFunc(largest, func(a, b category) int { return cmp.Compare(b.size, a.size) })
		largest = largest[:min(len(largest), keep)]
	}
	err = engine.Each(ctx, rows, func(b *engine.Batch) error {
		count += int64(b.Rows)
		values = engine.Resize(values, b.Rows)
		for row := range cells.ReadValues(values, b.Columns[last], sizeType, s.Zone, false) {
			size := -1.0
			if !values[row].IsNull() {
				size = math.Abs(position(values[row], sizeType))
			}
			if size > floor {
				largest = append(largest, s.categoryAt(b.Columns, row, size))
			}
			if len(largest) == 2*most {
				prune(most)
				floor = largest[most-1].size
			}
		}
		return nil
	})
	if count > int64(most) {
		most--
	}
	prune(most)
	for i, c := range largest {
		r.index[c.key] = i
		r.labels = append(r.labels, c.label)
	}
	r.others = count - int64(len(largest))
	if r.others > 0 {
		r.labels = append(r.labels, Label{Name: "(" + diag.Count(r.others, "other") + ")"})
	}
	return r, err
}

// categoryAt reads a row of the plan that grouped gives.
func (s *source) categoryAt(columns []engine.Vector, row int, size float64) category {
	var key []byte
	var label Label
	spellings := columns[len(s.categories)+1:]
	for i, f := range s.categories {
		key = appendKey(key, &columns[i], row)
		shown := &columns[i]
		if f.key != f.index {
			shown, spellings = &spellings[0], spellings[1:]
		}
		text := shown.Bytes(row)
		label.Cells = append(label.Cells, Cell{Text: string(text[:min(len(text), longestCell)]), Null: shown.Cells[row].IsNull()})
	}
	return category{string(key), label, size}
}

// grouped returns the plan of a row for each category: its keys, its amount, and the first spelling of each key that is not its own cell.
func (s *source) grouped(number *field, mean bool) (rel.Node, error) {
	input, amount := s.Plan, rel.Agg{Name: "amount", Op: rel.Count}
	if number != nil {
		if number.invalid > 0 {
			input = rel.NewCast(input, []int{number.index}, rel.Conversion{To: number.Type.Kind, Scale: rel.ShortestScale}, rel.Blank)
		}
		value, err := formula.QuantityOf(input.Schema(), number.index)
		if err != nil {
			return nil, err
		}
		amount.Op, amount.Arg = rel.Sum, value
		if mean {
			amount.Op = rel.Mean
		}
	}
	group := &rel.Aggregate{Unary: rel.Over(input), Aggs: []rel.Agg{amount}}
	for _, f := range s.categories {
		group.Keys = append(group.Keys, rel.Field{Name: f.Name, Expr: rel.Cell{Index: f.key}})
		if f.key != f.index {
			group.Aggs = append(group.Aggs, rel.Agg{Name: f.Name, Op: rel.First, Arg: input.Schema().Ref(f.index)})
		}
	}
	return group, nil
}

// series ranks the categories of a line or a scatter, and tells of those that share a series.
func (c *Chart) series(ctx context.Context, number *field, mean bool) (*ranking, error) {
	r, err := c.source.rank(ctx, MostSeries, number, mean)
	if err == nil && r.others > 0 {
		c.Notes = append(c.Notes, diag.Number(r.others)+" values of "+names(r.fields)+" share one series")
	}
	return r, err
}
