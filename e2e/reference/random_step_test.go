package reference

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// example draws one to four steps, each to fit the rows so far. A step that stops the run is the last,
// since the engine need not work out what no later step reads.
func (g generator) example(mostRows int) example {
	e := example{files: g.files, want: g.mainTable(mostRows)}
	for length := 1 + g.IntN(4); len(e.steps) < length && e.refusal == nil; {
		name, s := g.step(e.want, fmt.Sprintf("s%d", len(e.steps)+1))
		if s == nil {
			continue
		}
		if out, err := s.apply(e.want); !errors.Is(err, errTooLong) {
			e.steps, e.want, e.refusal = append(e.steps, map[string]step{name: s}), out, err
		}
	}
	return e
}

// step returns nil if the step that it drew does not fit the table. fresh starts no column's name.
// Floats, lists and mixed columns are only carried along: the manual does not fix their digits, quotes or type.
func (g generator) step(in table, fresh string) (string, step) {
	usable := in.having(exactKinds...)
	if len(usable) == 0 || g.oneIn(15) {
		return "limit", limitStep{Rows: 1 + g.IntN(len(in.rows)+2), Offset: g.IntN(len(in.rows)/2 + 1)}
	}
	switch g.IntN(17) {
	case 0:
		return "filter", filterStep{g.formulas(in).of(boolean, 1+g.IntN(2))}
	case 1, 2:
		return "derive", deriveStep{oneOf(g, fresh, fresh, oneOf(g, usable...)), g.formulas(in).any()}
	case 3:
		return "sort", sortStep{g.order(in, 1)}
	case 4:
		if len(usable) == len(in.columns) && g.oneIn(3) {
			return "distinct", distinctStep{}
		}
		return "distinct", distinctStep{g.some(usable, 1, 2)}
	case 5, 6:
		return "group", g.group(in, fresh)
	case 7, 8:
		return "join", g.join(in, fresh)
	case 9:
		return "pivot", g.pivot(in)
	case 10:
		return "unpivot", g.unpivot(in, fresh)
	case 11:
		return "fill", g.fill(in)
	case 12:
		return "limit", limitStep{1 + g.IntN(3), oneOf(g, 0, 0, 1), g.some(usable, 0, 2), g.order(in, 0)}
	case 13:
		return "complete", g.complete(in)
	}
	return "running", g.running(in, fresh)
}

func (g generator) order(in table, least int) []sortKey {
	return mapped(g.some(in.having(exactKinds...), least, 2), func(name string) sortKey {
		key := sortKey{Column: name, Descending: g.oneIn(2), NullsFirst: g.oneIn(3)}
		if in.kind(name) == text {
			key.IgnoreCase, key.Collate = g.oneIn(3), oneOf(g, "", "", "", "de", "zh", "de natural")
		}
		return key
	})
}

// op draws an aggregate that fits some columns of one kind.
func (g generator) op(in table, names ...string) string {
	ops := []string{"count", "count_distinct", "min", "max", "first", "last", "concat", "list"}
	if in.kind(names[0]) == number {
		ops = append(ops, "sum", "sum", "sum", "mean")
		// These work on floats, which cannot tell long numbers apart.
		if !slices.ContainsFunc(slices.Concat(mapped(names, in.cells)...), func(c cell) bool { return len(c.text) > 12 }) {
			ops = append(ops, "median", "stddev")
		}
	}
	return oneOf(g, ops...)
}

func (g generator) group(in table, fresh string) step {
	usable := in.having(exactKinds...)
	s := groupStep{By: g.some(usable, 0, 2)}
	for i := range 1 + g.IntN(3) {
		a := aggregate{Name: fmt.Sprintf("%s_%d", fresh, i), Op: "count"}
		if !g.oneIn(8) {
			a.Column = oneOf(g, usable...)
			a.Op = g.op(in, a.Column)
			a.Distinct = a.Op != "first" && a.Op != "last" && g.oneIn(4)
		}
		if a.Op == "median" && g.oneIn(2) || a.Op == "mean" && g.oneIn(3) {
			a.Op, a.At = "percentile", oneOf(g, 1, 25, 37.5, 90, 99.5, 100)
		}
		if a.Op == "concat" {
			a.Separator = oneOf(g, "", "、")
		}
		s.Aggregates = append(s.Aggregates, a)
	}
	return s
}

func (g generator) join(in table, fresh string) step {
	s := joinStep{With: sourceOf(fresh + ".csv"), Kind: oneOf(g, "left", "inner", "right", "full", "semi", "anti")}
	if s.Kind != "semi" && s.Kind != "anti" && g.oneIn(12) {
		s.Expect = "many_to_one"
	}
	// Few rows on the other side keep repeated matches from multiplying a large table.
	rows := 1 + g.IntN(12)
	names, columns := []string{fresh + "_v"}, [][]cell{g.column(oneOf(g, g.flavours...), rows)}
	if taken := oneOf(g, in.names()...); in.index("right_"+taken) < 0 && g.oneIn(3) {
		names[0] = taken
	}
	for i, left := range g.some(without(in.having(text, number, date, timestamp), names[0]), 1, oneOf(g, 1, 1, 2)) {
		cells := in.cells(left)
		alike := kept(g.flavours, func(f flavour) bool {
			return slices.ContainsFunc(cells, func(c cell) bool { return slices.Contains(f.cells, c.text) })
		})
		if len(alike) == 0 || g.oneIn(6) {
			alike = g.flavours
		}
		right := oneOf(g, left, fmt.Sprintf("%s_k%d", fresh, i))
		s.Keys = append(s.Keys, joinKey{left, right})
		names, columns = append(names, right), append(columns, g.column(oneOf(g, alike...), rows))
	}
	if len(s.Keys) == 0 {
		return nil
	}
	s.other = g.input(fresh+".csv", names, columns)
	return s
}

func (g generator) pivot(in table) step {
	names := g.some(in.having(exactKinds...), 3, 4)
	if len(names) < 3 || len(in.groups(names[:1])) > 30 {
		return nil
	}
	s := pivotStep{Key: names[0], Value: names[1:2], By: names[2:]}
	if len(names) == 4 && in.kind(names[1]) == in.kind(names[2]) {
		s.Value, s.By = names[1:3], names[3:]
	}
	if len(in.groups(append([]string{s.Key}, s.By...))) < len(in.rows) && !g.oneIn(10) || g.oneIn(2) {
		s.Op = g.op(in, s.Value...)
	}
	if (aggregate{Op: s.Op, Column: s.Value[0]}).kind(in) == number && g.oneIn(3) {
		s.Fill = "0"
	}
	// The manual does not say which suffix a taken name gets.
	if slices.ContainsFunc(in.cells(s.Key), func(key cell) bool { return slices.Contains(s.By, s.columnName(s.Value[0], key)) }) {
		return nil
	}
	return s
}

func (g generator) unpivot(in table, fresh string) step {
	names := in.having(exactKinds...)
	if !g.oneIn(3) {
		names = in.having(in.kind(oneOf(g, names...)))
	}
	// Names that a pivot made of cells would give labels of any type.
	names = kept(names, func(name string) bool { return name[0] >= 'a' && name[0] <= 'z' || name == "数量" })
	if len(names) == 0 {
		return nil
	}
	return unpivotStep{g.some(names, 2, 3), fresh + "_key", fresh + "_value", g.oneIn(3)}
}

func (g generator) fill(in table) step {
	usable := in.having(exactKinds...)
	s := fillStep{Columns: g.some(usable, 1, 2), Direction: oneOf(g, "", "down", "up"), Empty: g.oneIn(3)}
	if values := constants[in.kind(s.Columns[0])]; len(s.Columns) == 1 && len(values) > 0 && !g.oneIn(3) {
		s.Value = oneOf(g, values...)
	}
	if s.Direction != "" || s.Value == "" {
		s.By = g.some(without(usable, s.Columns...), 0, 2)
	}
	return s
}

var shortInteger = regexp.MustCompile(`^(-?\d{1,5})?$`)

func (g generator) complete(in table) step {
	whole := kept(in.having(number), func(name string) bool {
		return !slices.ContainsFunc(in.cells(name), func(c cell) bool { return !shortInteger.MatchString(c.text) })
	})
	if len(whole) == 0 {
		return nil
	}
	s := completeStep{Column: oneOf(g, whole...), Range: oneOf(g, "group", "all")}
	s.By = g.some(without(in.having(exactKinds...), s.Column), 0, 2)
	s.Every = oneOf[int64](g, 1, 2, 7)
	if numbers := s.numbers(in); len(numbers) > 0 { // This keeps each group to a few dozen spans.
		s.Every += (slices.Max(numbers) - slices.Min(numbers)) / 20
	}
	return s
}

func (g generator) running(in table, fresh string) step {
	usable := in.having(exactKinds...)
	s := runningStep{Name: fresh, By: g.some(usable, 0, 2), Order: g.order(in, 0)}
	s.Op = oneOf(g, "row_number", "rank", "dense_rank", "lag", "lead", "total", "total", "count", "run_number")
	if numbers := in.having(number); len(numbers) > 0 && g.oneIn(2) {
		s.Op, s.Column = oneOf(g, "group_total", "share", "change", "percent_change", "sum", "mean", "min", "max"), oneOf(g, numbers...)
	}
	switch s.Op {
	case "rank", "dense_rank":
		s.Order = g.order(in, 1)
	case "lag", "lead":
		s.Column, s.Offset = oneOf(g, in.names()...), g.IntN(4)
	case "total":
		if len(in.having(number)) == 0 {
			return nil
		}
		s.Column = oneOf(g, in.having(number)...)
	case "change", "percent_change":
		s.Offset = g.IntN(3)
	case "sum", "mean", "min", "max":
		s.Rows = 1 + g.IntN(5)
		if len(in.rows) < 100 && g.oneIn(4) { // The reference goes over all rows so far for each.
			s.Rows = 0
		}
	case "count", "group_total", "share":
		s.Order = nil
	case "run_number":
		s.By = g.some(usable, 1, 2)
	}
	return s
}
