package plot_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"decant/engine/rel"
	"decant/sessions"
	"decant/sessions/planner"
	"decant/sessions/plot"
	"decant/sessions/recipe"
	"decant/sessions/result"
	"decant/sources"
)

func rowsOf(t testing.TB, csv string) *result.Result {
	t.Helper()
	path := filepath.Join(t.TempDir(), "in.csv")
	if err := os.WriteFile(path, []byte(csv), 0o600); err != nil {
		t.Fatal(err)
	}
	session := sessions.New(t.Context(), planner.Options{})
	t.Cleanup(session.Close)
	r := recipe.New(recipe.Source{Fields: sources.Named(path)})
	rows, err := session.Final(t.Context(), r, r.Main())
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// chartOf draws all columns.
func chartOf(t testing.TB, rows *result.Result, request plot.Request) *plot.Chart {
	t.Helper()
	request.Columns = rows.Columns.Names()
	chart, err := rows.Plot(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return chart
}

func name(label plot.Label) string {
	text := label.Name
	for _, cell := range label.Cells {
		if cell.Null {
			text += "null"
		}
		text += cell.Text
	}
	return text
}

// describe writes a chart's title, the slots that have rows, and its notes.
func describe(c *plot.Chart) string {
	parts := []string{c.Title}
	add := func(label string, amount plot.Amount) {
		if amount.Rows > 0 {
			parts = append(parts, strings.TrimSpace(label)+"="+amount.Text)
		}
	}
	switch {
	case c.Bars != nil:
		for _, bar := range c.Bars.Bars {
			add(name(bar.Label), bar.Amount)
		}
	case c.Histogram != nil:
		for i, bin := range c.Histogram.Bins {
			add(plot.Spell(c.Histogram.Edges[i], c.Histogram.Axis.Type), bin)
		}
	case c.Lines != nil:
		for _, series := range c.Lines.Series {
			for i, amount := range series.Amounts {
				add(name(series.Label)+" "+c.Lines.Period.Label(c.Lines.Starts[i]), amount)
			}
		}
	case c.Scatter != nil:
		for _, p := range c.Scatter.Points {
			parts = append(parts, fmt.Sprintf("%s(%v,%v)=%d", name(c.Scatter.Series[p.Series]), p.X.Low, p.Y.Low, p.Rows))
		}
	}
	return strings.Join(append(parts, c.Notes...), " | ")
}

func TestCharts(t *testing.T) {
	for _, c := range []struct {
		name, csv string
		request   plot.Request
		want      string
	}{
		{name: "counts", csv: "k,j\nb,x\na,x\na,x\n,x\n", want: "rows by k, j | ax=2 | bx=1 | nullx=1"},
		{name: "money", csv: "k,v\na,\"$1,200.10\"\nb,($5.00)\na,$0.20\nc,NA\nc,\n",
			want: "sum of v by k | a=$1,200.30 | b=-$5.00 | c= | left out: 1 row with no v, 1 row with an invalid v"},
		{name: "decimal commas", csv: "k;v\na;1.234,50 €\na;0,75 €\n", want: "sum of v by k | a=€1,235.25"},
		{name: "every digit", csv: "k,v\na,90071992547409.93\na,0.02\n", want: "sum of v by k | a=90,071,992,547,409.95"},
		{name: "means", csv: "k,v\na,1\na,1\na,2\nb,3\nb,\n", request: plot.Request{Mean: true},
			want: "mean of v by k | b=3 | a=≈1.333 | left out: 1 row with no v"},
		{name: "durations", csv: "k,v\na,20:30:00\na,5:45:00\nb,NA\n", want: "sum of v by k | a=26:15:00 | b= | left out: 1 row with an invalid v"},
		{name: "numbers as bars", csv: "year,v\n2025,9\n999,1\n2024,2\n", request: plot.Request{AsBars: true},
			want: "sum of v by year | 999=1 | 2024=2 | 2025=9"},
		{name: "values on edges", csv: "v\n0.1\n0.3\n0.7\n-0.1\n", want: "rows by v | -0.1=1 | 0.1=1 | 0.3=1 | 0.7=1"},
		{name: "percent", csv: "v\n12.5%\n50%\n", want: "rows by v | 10.0%=1 | 50.0%=1"},
		{name: "one row", csv: "v\n-7\n", want: "rows by v | -7=1"},
		{name: "no rows", csv: "k,j\n", want: "rows by k, j"},
		{name: "days", csv: "d,k\n31/01/2025,a\n02/02/2025,b\n02/02/2025,b\n,a\n",
			want: "rows per day of d, by k | a 2025-01-31=1 | b 2025-02-02=2 | left out: 1 row with no d"},
		{name: "weeks start on Monday", csv: "d,v\n1969-12-28,1\n1969-12-29,2\n1970-01-04,4\n", request: plot.Request{Period: plot.Week},
			want: "sum of v per week of d | 1969-12-22=1 | 1969-12-29=6"},
		{name: "firsts of months", csv: "d,v,w\n2025-01-01,1,5\n2025-02-01,2,6\n",
			want: "sum of v, w per month of d | v 2025-01=1 | v 2025-02=2 | w 2025-01=5 | w 2025-02=6"},
		{name: "months as text", csv: "month,v\n2025-03,1\n2025-01,2\n", want: "sum of v per month | 2025-01=2 | 2025-03=1"},
		{name: "codes like months", csv: "k,v\n4711-03,1\n", want: "sum of v by k | 4711-03=1"},
		{name: "many series", csv: "d,k\n2025-01-02," + strings.Join(strings.Split("abcdefgg", ""), "\n2025-01-02,"),
			want: "rows per day of d, by k | g 2025-01-02=2 | a 2025-01-02=1 | b 2025-01-02=1 | c 2025-01-02=1 | d 2025-01-02=1 | " +
				"(2 others) 2025-01-02=2 | 2 values of k share one series"},
		{name: "scatter", csv: "x,y,k\n1,-2,a\n1,-2,a\n3,4,b\n5,,b\n",
			want: "y ↑ against x → by k | a(1,-2)=2 | b(3,4)=1 | left out: 1 row with no y"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := describe(chartOf(t, rowsOf(t, c.csv), c.request)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	rows := rowsOf(t, "a,b,c,k,clock,huge,d\n1,2,3,x,9:05 AM,1e300,01/02/2025\n")
	for columns, want := range map[string]string{
		"a b c": "no chart has 0 dates, 3 numbers", "gone": `no column "gone"`, "k clock": "do not add up", "huge": "too large", "d": `"d"`,
	} {
		_, err := rows.Plot(t.Context(), plot.Request{Columns: strings.Fields(columns)})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", columns, err, want)
		}
	}
}

func manyRows(count int, header string, row func(n int) string) string {
	var csv strings.Builder
	csv.WriteString(header + "\n")
	for n := range count {
		csv.WriteString(row(n) + "\n")
	}
	return csv.String()
}

func TestALateLargeCategoryHasItsBar(t *testing.T) {
	const count = 5 * plot.MostBars
	rows := rowsOf(t, manyRows(count, "k,v", func(n int) string { return fmt.Sprintf("k%d,2", n) })+"late,-9\n")
	chart := chartOf(t, rows, plot.Request{})
	bars := chart.Bars.Bars
	if late := bars[len(bars)-2]; len(bars) != plot.MostBars || name(late.Label) != "late" || late.Text != "-9" {
		t.Errorf("of %d bars, the lowest is %v", len(bars), late)
	}
	others := bars[len(bars)-1]
	if name(others.Label) != "(4,002 others)" || others.Text != "8,004" || !strings.Contains(chart.Notes[0], "4,002 values") {
		t.Errorf("the last bar is %v, and the notes are %q", others, chart.Notes)
	}
	behind, err := rows.Behind(t.Context(), chart, []int{others.Slot})
	if err != nil || behind.Len() != 4002 {
		t.Errorf("got %v, %v", behind, err)
	}
}

func TestTheRowsBehindASlotComeFromAllBatches(t *testing.T) {
	rows := rowsOf(t, manyRows(200_000, "n,k", func(n int) string { return fmt.Sprintf("%d,%t", n, n%50_000 == 7) }))
	chart := chartOf(t, rows, plot.Request{})
	rare := chart.Bars.Bars[1]
	behind, err := rows.Behind(t.Context(), chart, []int{rare.Slot})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprintf("%s %v", rare.Text, result.Texts(behind.First.Batch, 9)); got != "300,028 [[7 true] [50007 true] [100007 true] [150007 true]]" {
		t.Error(got)
	}
}

func TestTicksCoverAnyRange(t *testing.T) {
	types := []rel.Type{rel.Of(rel.Float), rel.Of(rel.Integer), rel.Exact(2), rel.Of(rel.Duration)}
	rapid.Check(t, func(t *rapid.T) {
		typ, steps, limit := rapid.SampledFrom(types).Draw(t, "type"), rapid.IntRange(1, plot.MostBins).Draw(t, "steps"), 1e280
		if typ.Kind == rel.Duration {
			limit = 1e9
		}
		a, b := rapid.Float64Range(-limit, limit).Draw(t, "a"), rapid.Float64Range(-limit, limit).Draw(t, "b")
		ticks := plot.Ticks(min(a, b), max(a, b), steps, typ)
		rising := slices.IsSorted(ticks) && len(slices.Compact(slices.Clone(ticks))) == len(ticks)
		if !rising || len(ticks) > max(steps, 2)+1 || ticks[0] > min(a, b) || ticks[len(ticks)-1] < max(a, b) {
			t.Fatal(ticks)
		}
	})
}

func TestTickLabels(t *testing.T) {
	for _, c := range []struct {
		low, high float64
		typ       rel.Type
		want      string
	}{
		{-1e6, 3e6, rel.Of(rel.Integer), "-1M 0 1M 2M 3M"},
		{2021, 2024, rel.Of(rel.Integer), "2021 2022 2023 2024"},
		{1_000_001, 1_000_003, rel.Of(rel.Integer), "1,000,001 1,000,002 1,000,003"},
		{0, 0.3, rel.Of(rel.Float), "0 0.1 0.2 0.3"},
		{0, 0.07, rel.Type{Kind: rel.Decimal, Scale: 3, Unit: "%"}, "0% 2% 4% 6% 8%"},
		{0, 5000, rel.Of(rel.Duration), "00:00:00 00:30:00 01:00:00 01:30:00"},
	} {
		if got := strings.Join(plot.TickLabels(plot.Ticks(c.low, c.high, 4, c.typ), c.typ), " "); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func BenchmarkPlot(b *testing.B) {
	rows := rowsOf(b, manyRows(3_000_000, "day,city,amount,qty,id", func(n int) string {
		return fmt.Sprintf("2025-%02d-%02d,city%d,%d.%02d,%d,u%d", n%12+1, n%27+1, n%11, n%9973, n%100, n%83, n)
	}))
	for _, columns := range []string{"city,amount", "amount", "day,city,amount", "qty,amount", "id"} {
		b.Run(columns, func(b *testing.B) {
			for b.Loop() {
				if _, err := rows.Plot(b.Context(), plot.Request{Columns: strings.Split(columns, ",")}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestCategoriesAreComparedAsInAGroup(t *testing.T) {
	for csv, want := range map[string]string{
		"day,n\n2025/3/4,1\n2025-03-05,2\n2025-03-04,4\n,8\n": "sum of n by day | 2025/3/4=5 | 2025-03-05=2 | null=8",
		"price,shop\n\"$1,200\",A\n$1200,A\n$5,A\n":           "rows by price, shop | $5A=1 | $1,200A=2",
		"day,n\n01/02/2025,1\n01/02/2025,2\n02/01/2025,4\n":   "sum of n by day | 02/01/2025=4 | 01/02/2025=3",
	} {
		if got := describe(chartOf(t, rowsOf(t, csv), plot.Request{AsBars: true})); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
