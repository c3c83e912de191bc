package reference

import (
	"fmt"
	"math/rand/v2"
)

// generator draws one example. files gathers its inputs.
type generator struct {
	*rand.Rand
	files    map[string]string
	flavours []flavour
}

// newGenerator takes dollars or percentages, since the reference knows only one unit in a recipe.
func newGenerator(seed int) generator {
	g := generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), files: map[string]string{}}
	amounts := oneOf(g, dollars, dollars, percentages)
	g.flavours = append([]flavour{amounts, amounts}, unitless...)
	return g
}

func oneOf[T any](g generator, items ...T) T { return items[g.IntN(len(items))] }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// some draws from least to most of the names, or all that there are.
func (g generator) some(names []string, least, most int) []string {
	n := min(least+g.IntN(most-least+1), len(names))
	return mapped(g.Perm(len(names))[:n], func(i int) string { return names[i] })
}

const mainFile = "in.csv"

// source states its layout, since finding that is not under test.
type source map[string]any

func sourceOf(file string) source {
	return source{"file": file, "delimiter": ",", "header": 1, "blank_rows": "keep"}
}

// flavour is a family of cells, among which are several spellings of one value.
type flavour struct {
	// cells' first is in each column, so that its type and currency are beyond doubt.
	cells []string
	// numbered is a format that gives as many different cells as a large table needs.
	numbered string
	// odd is a cell at which computing stops.
	odd string
}

var (
	dollars     = flavour{[]string{"$1,200.00", "$1200.00", "1200.00", "$3.50", "(200.00)", "-$200.00", "200.00-", "$5", "$0.10"}, "$%d.25", "€3.50"}
	percentages = flavour{[]string{"12.5%", "50%", "100%", "-2.5%", "0%", "7%"}, "%d.5%%", ""}
)

var unitless = []flavour{
	{[]string{"5", "0", "1", "2", "-3", "−3", "10", "1000", "1,000"}, "%d", "NA"},
	{[]string{"12345678901234567890", "12345678901234567891", "9007199254740993", "9223372036854775807", "-9223372036854775808", "5"}, "98765432109876%06d", ""},
	{[]string{"2.50", "1.1", "1.10", "0.1", "0.2", "-0.25", "5", "+5", "5.0", "1,234.5", "1234.5", "0.0625"}, "%d.75", "NA"},
	{[]string{"007", "7", "010", "10", "5", "00"}, "0%d", ""},
	{[]string{"tea", "Tea", "TEA", " tea", "rice", "北京", "上海", "深圳", "caf\u00e9", "cafe\u0301", "a,b", `say "hi"`, "Zoo", "𠮷", "ｚ"}, "货%dx", ""},
	{[]string{"2025-01-02", "2025/1/2", "2025年1月2日", "2024-12-31", "2024/2/29", "2025-10-01", "2025/9/30"}, "", "NA"},
	{[]string{"2025-01-02 03:04:05", "2025-01-02T03:04:05", "2025-01-02 00:00:00", "2024-12-31 23:59:59"}, "", ""},
	{[]string{"2025-01-02T03:04:05+08:00", "2025-01-01T19:04:05Z", "2025-01-01T20:00:00-05:00", "2025-01-02T00:30:00+05:30", "2024-12-31T16:00:00Z"}, "", ""},
}

func (g generator) column(f flavour, rows int) []cell {
	pool := append(g.some(f.cells, 1, len(f.cells)), f.cells[0])
	hasNulls, hasEmpty, hasOdd := !g.oneIn(3), g.oneIn(4), f.odd != "" && g.oneIn(8)
	numbered := f.numbered != "" && g.oneIn(3)
	cells := make([]cell, rows)
	for i := range cells {
		switch {
		case hasNulls && g.oneIn(5):
			cells[i] = null
		case hasEmpty && g.oneIn(6):
			cells[i] = cellOf("")
		case numbered && !g.oneIn(3):
			cells[i] = cellOf(fmt.Sprintf(f.numbered, g.IntN(rows)))
		default:
			cells[i] = cellOf(oneOf(g, pool...))
		}
	}
	at := g.IntN(rows)
	cells[at] = cellOf(f.cells[0])
	if hasOdd && at+1 < rows {
		cells[at+1+g.IntN(rows-at-1)] = cellOf(f.odd)
	}
	return cells
}

// input adds a file of the given columns, and returns it as a source reads it.
func (g generator) input(file string, names []string, columns [][]cell) table {
	t := table{rows: make([]row, len(columns[0]))}
	for i, cells := range columns {
		t = t.with(column{names[i], kindOf(cells)}, cells)
	}
	g.files[file] = t.csv()
	return t
}

func (g generator) mainTable(mostRows int) table {
	names, rows := []string{"a", "b", "数量", "d e", "f"}[:3+g.IntN(3)], 1+g.IntN(mostRows)
	return g.input(mainFile, names, mapped(names, func(string) []cell { return g.column(oneOf(g, g.flavours...), rows) }))
}
