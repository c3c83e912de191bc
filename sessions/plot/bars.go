package plot

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/sessions/profile"
)

// MostBars is the most bars that a chart has, with that of all other categories.
const MostBars = 1000

// Bars is an amount for each category, the largest first. Categories that are numbers or dates come in their own order.
type Bars struct {
	Bars []Bar
	// HasOthers says that the last bar stands for all categories that have none of their own.
	HasOthers bool
}

// Bar is one category.
type Bar struct {
	Label Label
	Amount
}

func (c *Chart) makeBars(ctx context.Context, request Request) error {
	s := c.source
	measure, err := c.measure(request.Mean)
	if err != nil {
		return err
	}
	c.Title = measure + " by " + names(s.categories)
	if c.Rows == 0 {
		return nil
	}
	ranked, err := s.rank(ctx, MostBars, s.firstNumber(), request.Mean)
	if err != nil {
		return err
	}
	c.place = ranked.of
	amounts, err := c.tally(ctx, len(ranked.labels), s.numbers, request.Mean)
	if err != nil {
		return err
	}
	c.Bars = &Bars{HasOthers: ranked.others > 0}
	for i, label := range ranked.labels {
		c.Bars.Bars = append(c.Bars.Bars, Bar{label, amounts[0][i]})
	}
	own := c.Bars.Bars[:len(ranked.index)]
	if ranked.others > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("the last bar holds the other %s values of %s, with %s",
			diag.Number(ranked.others), names(s.categories), diag.Count(c.Bars.Bars[len(own)].Rows, "row")))
	}
	order := make([]float64, len(own)) // by slot
	for _, bar := range own {
		order[bar.Slot] = s.order(bar)
	}
	slices.SortStableFunc(own, func(a, b Bar) int { return cmp.Compare(order[a.Slot], order[b.Slot]) })
	return nil
}

func (s *source) firstNumber() *field {
	if len(s.numbers) == 0 {
		return nil
	}
	return s.numbers[0]
}

// order returns a number that rises from the first bar to the last. A bar with nothing to go by comes last.
func (s *source) order(bar Bar) float64 {
	t := s.categories[0].Type
	if !profile.Binned(t) {
		if bar.Text == "" {
			return math.Inf(1)
		}
		return -bar.Value
	}
	text, value := bar.Label.Cells[0].Text, []cells.Value{cells.NoValue()}
	cells.ReadValues(value, engine.Vector{Data: []byte(text), Cells: []engine.Cell{engine.NewCell(0, len(text), engine.Bare)}}, t, s.Zone, false)
	if value[0].IsNull() {
		return math.Inf(1)
	}
	return position(value[0], t)
}
