package reference

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// cell is text as it was read or computed. Its column's kind says what it means.
type cell struct {
	text string
	null bool
}

var null = cell{null: true}

func cellOf(text string) cell { return cell{text: text} }

func count(n int) cell { return cellOf(strconv.Itoa(n)) }

// String returns the cell as CSV.
func (c cell) String() string {
	if !c.null && (c.text == "" || strings.ContainsAny(c.text, ",\"\n")) {
		return `"` + strings.ReplaceAll(c.text, `"`, `""`) + `"`
	}
	return c.text
}

type row []cell

func nulls(n int) row { return slices.Repeat(row{null}, n) }

func (r row) pick(indexes []int) row { return mapped(indexes, func(i int) cell { return r[i] }) }

type column struct {
	name string
	kind kind
}

// table is never changed in place, so steps may share rows.
type table struct {
	columns []column
	rows    []row
}

func (t table) names() []string { return mapped(t.columns, func(c column) string { return c.name }) }

func (t table) header() row { return mapped(t.names(), cellOf) }

func (t table) index(name string) int { return slices.Index(t.names(), name) }

func (t table) kind(name string) kind { return t.columns[t.index(name)].kind }

func (t table) cells(name string) []cell {
	i := t.index(name)
	return mapped(t.rows, func(r row) cell { return r[i] })
}

// project keeps the named columns.
func (t table) project(names []string) table {
	indexes := mapped(names, t.index)
	return table{
		mapped(indexes, func(i int) column { return t.columns[i] }),
		mapped(t.rows, func(r row) row { return r.pick(indexes) }),
	}
}

// take keeps the rows of the given numbers, in that order.
func (t table) take(numbers []int) table {
	return table{t.columns, mapped(numbers, func(i int) row { return t.rows[i] })}
}

// with replaces the column of c's name, or adds it at the end.
func (t table) with(c column, cells []cell) table {
	from, to := t.index(c.name), t.index(c.name)+1
	if from < 0 {
		from, to = len(t.columns), len(t.columns)
	}
	out := table{columns: slices.Concat(t.columns[:from], []column{c}, t.columns[to:])}
	for i, r := range t.rows {
		out.rows = append(out.rows, slices.Concat(r[:from], row{cells[i]}, r[to:]))
	}
	return out
}

func (t table) csv() string {
	var text strings.Builder
	for _, r := range slices.Concat([]row{t.header()}, t.rows) {
		text.WriteString(strings.Join(mapped(r, cell.String), ",") + "\n")
	}
	return text.String()
}

var csvField = regexp.MustCompile(`(?:"((?:[^"]|"")*)"|([^,\n]*))([,\n])`)

// parseCSV tells null from empty text, which encoding/csv does not.
func parseCSV(text string) []row {
	var rows []row
	var r row
	for _, m := range csvField.FindAllStringSubmatch(text, -1) {
		r = append(r, cell{strings.ReplaceAll(m[1], `""`, `"`) + m[2], m[0] == m[3]})
		if m[3] == "\n" {
			rows, r = append(rows, r), nil
		}
	}
	return rows
}

func mapped[A, B any](items []A, f func(A) B) []B {
	out := make([]B, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func kept[A any](items []A, keep func(A) bool) []A {
	return slices.DeleteFunc(slices.Clone(items), func(item A) bool { return !keep(item) })
}

func without(names []string, others ...string) []string {
	return kept(names, func(name string) bool { return !slices.Contains(others, name) })
}

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
