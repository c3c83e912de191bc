package plot

import (
	"context"
	"math"
	"strings"
	"time"
)

// MostSeries is the most series that a chart has, with that of all other categories.
const MostSeries = 6

// A line has at most usualPeriods, which 80 columns can show. One whose period was asked for has up to mostPeriods.
const usualPeriods, mostPeriods = 130, 4000

// Lines is an amount for each period of each series.
type Lines struct {
	Period Period
	// Shortest is the shortest period that may be asked for.
	Shortest Period
	Starts   []time.Time
	Series   []Series
}

// Series is one line, with an amount for each period.
type Series struct {
	Label   Label
	Amounts []Amount
}

func (c *Chart) makeLines(ctx context.Context, request Request) error {
	s := c.source
	when := s.times[0]
	measure, err := c.measure(request.Mean)
	if err != nil {
		return err
	}
	measure = withUnit(measure, c.Measure)
	c.Title = measure + " by " + when.Name
	if when.values == 0 {
		return nil
	}
	lines := &Lines{Period: when.periodFor(usualPeriods), Shortest: when.periodFor(mostPeriods)}
	if request.Period != 0 {
		lines.Period = min(max(request.Period, lines.Shortest), Century)
	}
	period := lines.Period
	c.Title = measure + " per " + period.String()
	if !strings.EqualFold(when.Name, period.String()) {
		c.Title += " of " + when.Name
	}
	if len(s.categories) > 0 {
		c.Title += ", by " + names(s.categories)
	}
	first := period.number(int64(when.low))
	for number := first; number <= period.number(int64(when.high)); number++ {
		lines.Starts = append(lines.Starts, period.start(number))
	}
	ranked, err := c.series(ctx, s.firstNumber(), request.Mean)
	if err != nil {
		return err
	}
	count := len(lines.Starts)
	c.place = func(b *block, row int) int {
		at := b.floats[when.index][row]
		if math.IsNaN(at) {
			return noSlot
		}
		return ranked.of(b, row)*count + int(period.number(int64(at))-first)
	}
	amounts, err := c.tally(ctx, len(ranked.labels)*count, s.numbers, request.Mean)
	if err != nil {
		return err
	}
	for n, ofNumber := range amounts {
		for i, label := range ranked.labels {
			if len(s.numbers) > 1 {
				label.Name = s.numbers[n].Name
			}
			lines.Series = append(lines.Series, Series{label, ofNumber[i*count:][:count]})
		}
	}
	c.Lines = lines
	return nil
}

// periodFor returns the shortest period that cuts a column's range into at most some number, and is no finer than its values.
func (f *field) periodFor(most int64) Period {
	period := f.grain
	if f.months != nil {
		period = Month
	} else if f.low == f.high { // One first of January tells nothing of years.
		period = min(period, Day)
	}
	for period < Century && period.number(int64(f.high))-period.number(int64(f.low)) >= most {
		period++
	}
	return period
}
