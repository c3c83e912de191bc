package chart

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"decant/engine/rel"
	"decant/sessions/plot"
	"decant/tui/theme"
)

var integer = rel.Of(rel.Integer)

func label(text string) plot.Label { return plot.Label{Cells: []plot.Cell{{Text: text}}} }

func amounts(values []float64) (all []plot.Amount) {
	for slot, value := range values {
		all = append(all, plot.Amount{Slot: slot, Rows: 1, Value: value, Text: fmt.Sprint(value)})
	}
	return all
}

func barsOf(values ...float64) *plot.Chart {
	names := []string{"北京市朝阳区建国门外大街", "Oslo", "a\x1b[2J"}
	c := &plot.Chart{Rows: int64(len(values)), Adds: true, Measure: integer, Bars: &plot.Bars{}}
	for i, amount := range amounts(values) {
		c.Bars.Bars = append(c.Bars.Bars, plot.Bar{Label: label(names[i%len(names)]), Amount: amount})
	}
	return c
}

func linesOf(series ...[]float64) *plot.Chart {
	lines := &plot.Lines{Period: plot.Month}
	for month := range series[0] {
		lines.Starts = append(lines.Starts, time.Date(2025, time.Month(month+1), 1, 0, 0, 0, 0, time.UTC))
	}
	for i, values := range series {
		lines.Series = append(lines.Series, plot.Series{Label: label(fmt.Sprint("城市", i)), Amounts: amounts(values)})
	}
	return &plot.Chart{Rows: 1, Adds: true, Measure: integer, Lines: lines}
}

func histogramOf(counts ...int64) *plot.Chart {
	h := &plot.Histogram{Axis: plot.Axis{Type: integer}, Edges: []float64{-10}}
	for i, count := range counts {
		h.Edges, h.Bins = append(h.Edges, float64(10*i)), append(h.Bins, plot.Amount{Slot: i, Rows: count, Value: float64(count)})
	}
	return &plot.Chart{Rows: 1, Histogram: h}
}

// scatterOf sets each value against its place.
func scatterOf(rowsEach int64, values ...float64) *plot.Chart {
	s := &plot.Scatter{Series: []plot.Label{{}}, X: plot.Axis{Name: "x", Type: integer, High: float64(len(values) - 1)}}
	s.Y = plot.Axis{Name: "y", Type: rel.Of(rel.Float), Low: values[0], High: values[0]}
	for i, y := range values {
		s.Y.Low, s.Y.High = min(s.Y.Low, y), max(s.Y.High, y)
		x := float64(i)
		s.Points = append(s.Points, plot.Point{Slot: i, Rows: rowsEach, X: plot.Range{Low: x, High: x}, Y: plot.Range{Low: y, High: y}})
	}
	return &plot.Chart{Rows: 1, Scatter: s}
}

// drawn returns a view with no colour, after the cursor has moved right.
func drawn(v *View, width, height, right int) string {
	v.Layout(width, height)
	v.Move(right, 0)
	v.Layout(width, height)
	var text strings.Builder
	for _, line := range v.Draw(width, height) {
		text.WriteString("\n" + strings.TrimRight(ansi.Strip(line), " "))
	}
	return text.String()
}

func TestPictures(t *testing.T) {
	for _, c := range []struct {
		chart  *plot.Chart
		height int
		want   string
	}{
		{barsOf(20, -10), 6, `
  北京市朝阳区…   20        │▇▇▇▇▇▇▇▇▇▇▇▇▇▇
▸ Oslo           -10 ▇▇▇▇▇▇▇│
                     ┬──────┼──────┬──────┬
                    -10     0     10     20
▸ Oslo · -10 · 1 row (50%)
`},
		{histogramOf(4, 1, 0, 2), 7, `
4 ┤ ▄▄▄▄▄▄▄▄▄
  │ █████████
2 ┤ █████████                     ▄▄▄▄▄▄▄▄▄
  │ █████████ ▄▄▄▄▄▄▄▄▄           █████████
  └┬─────────┬────▲────┬─────────┬─────────┬
  -10        0        10        20        30
▸ 0 to under 10 · 1 row (14%)`},
		{linesOf([]float64{0, 10, 20}, []float64{10, -10, 0}), 11, `
 20 ┤                   ┊            ⢀⣀⣀⠤⠤⠒●
    │                   ┊   ⣀⣀⡠⠤⠤⠒⠒⠉⠉⠁
 10 ┤□⠢⢄⡀          ⣀⣀⠤⠤⠔●⠒⠉⠉
    │   ⠈⢉⣒⡤⢤⡤⠒⠒⠊⠉⠉     ┊
  0 ┤●⠒⠉⠉⠁┈┈┈⠈⠑⠒⠤⣀┈┈┈┈┈┈┊┈┈┈┈┈┈┈┈┈┈┈┈⢀⣀⣀⠤⠤⠒□
    │             ⠉⠑⠢⠤⣀ ┊   ⣀⣀⡠⠤⠤⠒⠒⠉⠉⠁
-10 ┤                  ⠉□⠒⠉⠉
    └┬──────────────────▲──────────────────┬
  2025-01            2025-02         2025-03
▸● 城市0 10   □ 城市1 -10
▸ 2025-02 · 城市0 · 10 · 1 row`},
		{scatterOf(1, 5, 10, 0), 9, `
10 ┤┈┈┈┈┈┈┈┈┈┈┈┈┈┈┈┈┈┈┈◆
   │                   ┊
 5 ┤●                  ┊
   │                   ┊
 0 ┤                   ┊                  ●
   └┬──────────────────▲──────────────────┬
    0                  1                  2

▸ 1 row · x 1 · y 10`},
	} {
		if got := drawn(New(c.chart, nil), 44, c.height, 1); got != c.want {
			t.Errorf("got%s\nwant%s", got, c.want)
		}
	}
}

func TestAnyChartKeepsItsReadingAndNotesAtAnySize(t *testing.T) {
	axisAndReading := regexp.MustCompile(`(?s)─.*\n▸ `)
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(-1e20, 1e20), 1, 200).Draw(t, "values")
		counts := rapid.SliceOfN(rapid.Int64Range(1, 1e9), 1, plot.MostBins).Draw(t, "counts")
		width, height := rapid.IntRange(38, 200).Draw(t, "width"), rapid.IntRange(7, 60).Draw(t, "height")
		right := rapid.IntRange(0, 300).Draw(t, "right")
		for _, c := range []*plot.Chart{
			barsOf(values...), linesOf(values), linesOf(values, values, values, values, values, values),
			histogramOf(counts...), scatterOf(counts[0], values...),
		} {
			c.Notes = []string{"left out: 1 row"}
			text := drawn(New(c, nil), width, height, right)
			lines := strings.Split(text, "\n")[1:]
			if len(lines) != height || lines[height-1] != c.Notes[0] || !axisAndReading.MatchString(text) {
				t.Fatal(text)
			}
			for _, line := range lines {
				if theme.Width(line) > width {
					t.Fatal(text)
				}
			}
		}
	})
}

func TestBarsScrollAndSaySo(t *testing.T) {
	if text := drawn(New(barsOf(9, 8, 7, 6, 5), nil), 60, 6, 3); !strings.Contains(text, "bars 2–4 of 5") || strings.Contains(text, "…  9") {
		t.Error(text)
	}
}

func TestTheCursorKeepsItsPlaceInTheNextChart(t *testing.T) {
	before := New(linesOf([]float64{1, 2, 3}, []float64{4, 5, 6}), nil)
	before.Move(2, 1)
	if got := New(linesOf([]float64{1, 2, 3, 4}, []float64{4, 5, 6, 7}), before).Selection().Name; got != "2025-03 · 城市1" {
		t.Error(got)
	}
}
