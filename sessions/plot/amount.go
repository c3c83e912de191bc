package plot

import (
	"context"
	"fmt"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
)

// Amount is what the rows of one slot come to: their count, or the sum or mean of a column.
type Amount struct {
	Slot int
	Rows int64
	// Value is for drawing and Text for reading. Text is empty if no row has a number.
	Value float64
	Text  string
}

// total adds up one column in one slot. Exact numbers and durations keep every digit, as in a group step.
type total struct {
	values   int64
	exact    cells.Value
	float    float64
	overflow bool
}

// tally puts all rows into some slots. It returns their amounts for each column of numbers, or with none their counts.
func (c *Chart) tally(ctx context.Context, slots int, numbers []*field, mean bool) ([][]Amount, error) {
	rows, totals := make([]int64, slots), make([][]total, len(numbers))
	for i := range totals {
		totals[i] = make([]total, slots)
	}
	err := c.source.scan(ctx, c.place, func(b *block) {
		for row, slot := range b.slots {
			if slot == noSlot {
				continue
			}
			rows[slot]++
			for i, f := range numbers {
				totals[i][slot].add(b.values[f.index][row], f.Type)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	amounts := make([][]Amount, max(len(numbers), 1))
	for i := range amounts {
		for slot, count := range rows {
			amount := Amount{Slot: slot, Rows: count, Value: float64(count), Text: diag.Number(count)}
			if len(numbers) > 0 {
				if totals[i][slot].overflow {
					return nil, fmt.Errorf("a sum of column %q has more than %d digits", numbers[i].Name, rel.WideDigits)
				}
				amount.Value, amount.Text = totals[i][slot].result(numbers[i].Type, mean)
			}
			amounts[i] = append(amounts[i], amount)
		}
	}
	return amounts, nil
}

func (t *total) add(value cells.Value, of rel.Type) {
	if value.IsNull() {
		return
	}
	t.values++
	if of.Kind == rel.Float {
		t.float += value.Float64(of)
		return
	}
	sum, fits := t.exact.Add(value)
	t.exact, t.overflow = sum, t.overflow || !fits
}

func (t *total) result(of rel.Type, mean bool) (float64, string) {
	sum := t.float
	if of.Kind != rel.Float {
		sum = position(t.exact, of)
	}
	switch {
	case t.values == 0:
		return 0, ""
	case mean && t.values > 1:
		return sum / float64(t.values), spellRounded(sum/float64(t.values), of)
	case of.Kind.IsExact():
		return sum, spellDigits(string(t.exact.AppendExact(nil, of.Scale)), of, of.Scale)
	}
	return sum, spellRounded(sum, of)
}
