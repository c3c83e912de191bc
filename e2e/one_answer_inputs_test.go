package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// columnKind is what a random column holds, and the steps that suit it. In a step, @ stands for the column.
type columnKind struct {
	usual []string
	// odd cells change the column's type or spelling, and bad ones stop a step that computes on it.
	odd, bad []string
	steps    []string
}

var (
	numberSteps = []string{
		"filter: {where: '@ > 1'}", "derive: {name: @, formula: '@ * 3 + 1'}", "derive: {name: d, formula: '@ / 4'}",
		"derive: {name: d, formula: 'coalesce(@, id)'}", "derive: {name: d, formula: 'greatest(@, 2)'}",
		"running: {name: total_#, op: total, column: @}", "cast: {columns: [@], to: decimal, on_error: blank}",
		"sort: {by: [{column: @, descending: true}]}", `assert: {where: "@ is null or @ <> '025'", on_error: reject}`,
	}
	timeSteps = []string{
		"derive: {name: d, formula: 'day(@)'}", "derive: {name: @, formula: '@ + interval 90 minute'}", "sort: {by: [@]}",
		`filter: {where: "@ >= '2025-02-01'"}`, "cast: {columns: [@], to: timestamp, on_error: blank}",
	}
	durationSteps = []string{"sort: {by: [@]}", "derive: {name: d, formula: 'epoch(@)'}", "derive: {name: @, formula: '@ * 2'}"}
	textSteps     = []string{
		"derive: {name: d, formula: 'upper(@) || length(@)'}", "replace: {columns: [@], find: ' kg', with: ''}",
		"split: {column: @, separator: ' ', into: [left_#, right_#], keep_column: true}", `filter: {where: "@ is distinct from 'red'"}`,
	}
	anySteps = []string{
		"limit: {rows: 2}", "limit: {rows: 1200, offset: 1}", "limit: {offset: 2}", "distinct: {columns: [@]}",
		"sort: {by: [{column: id, descending: true}]}",
		"filter: {where: 'id % 3 <> 1'}", "derive: {name: d, formula: 'if(id > 1, @, null)'}", "clean: {columns: [@]}",
		"fill: {columns: [@], direction: up}", "running: {name: before_#, op: lag, column: @}", "sample: {rows: 700}",
		"running: {name: nth_#, op: row_number, by: [@]}", "append: {with: {file: in.csv}}",
		"join: {with: {file: in.csv, steps: [{limit: {rows: 2}}]}, keys: [@], kind: semi}",
	}
	// lastSteps take columns away, so they end a recipe.
	lastSteps = []string{
		"group: {by: [@], aggregates: [{op: count}, {op: sum, column: id}, {op: last, column: c}]}", "select: {columns: [@]}",
		"group: {aggregates: [{op: max, column: @}, {op: count_distinct, column: @}]}", "unpivot: {columns: [a, b]}",
		"pivot: {by: [a], key: b, value: id, op: min}", "limit: {rows: 3}",
	}
)

var columnKinds = []columnKind{
	{
		[]string{"1", "25", "-3", ""}, []string{"2.5", "2,5", "$4", "(7)", "12E3", "12345678901234567890", "1,000"},
		[]string{"0800", "NA"}, numberSteps,
	},
	{[]string{"1.234", "2.500"}, []string{"1,5", "0.5", "1.234,5"}, []string{"x"}, numberSteps},
	{[]string{"1,50", "20,25", ""}, []string{"1.234,5", "7", "0,125"}, []string{"2.5"}, numberSteps},
	{[]string{"$1.50", "$1,200.00", "($3.00)"}, []string{"7", "$0.1255", "$4.00-"}, []string{"€2", "n/a"}, numberSteps},
	{
		[]string{"2025-01-02", "2025-03-04", ""}, []string{"2025/3/4", "13/01/2025", "2025-01-02 03:04", "2025-10-26T02:30:00+01:00"},
		[]string{"soon"}, timeSteps,
	},
	{[]string{"7:45:00", "36:30:00", ""}, []string{"0:00:01.5", "1 day 02:00:00"}, []string{"9:05 AM", "4:35"}, durationSteps},
	{[]string{"3 kg", "12 kg"}, []string{"5", "4 g"}, []string{"heavy"}, textSteps},
	{[]string{"red", "green", "蓝", ""}, []string{"1", " red", "a\nb", `say "x"`, "a|b;c\td,e"}, []string{"=1+1"}, textSteps},
	{[]string{""}, []string{"1", "true", "2025-01-02"}, []string{"x"}, textSteps},
}

var (
	randomColumns = []string{"a", "b", "c"}
	delimiters    = []string{",", "\t", ";", "|", "||", "，", "；", "\x01", ", "}
)

// csvBlockBytes is the size of the blocks that sources/formats/csv reads. Types are guessed from the first.
const csvBlockBytes = 256 << 10

// randomTable returns a column of each kind, between an id and a padding. The padding gives all lines of a table
// one length, which tells the rows at the edges of blocks.
func randomTable(random *rand.Rand, kinds []columnKind, delimiter string) string {
	lineBytes := pick(random, []int{128, 150, 300})
	perBlock := csvBlockBytes / lineBytes
	count := pick(random, []int{4, 1100, perBlock + 1, 2 * perBlock, 3*perBlock + 7, 3*perBlock + 7})
	if random.IntN(30) == 0 {
		count = 40 * perBlock // operators gather a few megabytes at a time
	}
	places := []int{0, count - 1, random.IntN(count), perBlock - 1, perBlock, 2*perBlock - 1, 2 * perBlock}
	places = slices.DeleteFunc(places, func(row int) bool { return row >= count })

	rows := make([][]string, count)
	for i := range rows {
		rows[i] = []string{strconv.Itoa(i + 1)}
		for _, kind := range kinds {
			rows[i] = append(rows[i], pick(random, kind.usual))
		}
	}
	for i, kind := range kinds {
		for range random.IntN(3) {
			rows[pick(random, places)][1+i] = pick(random, pick(random, [][]string{kind.odd, kind.odd, kind.odd, kind.odd, kind.bad}))
		}
	}

	lineEnd := pick(random, []string{"\n", "\r\n"})
	var text strings.Builder
	text.WriteString(strings.Join(slices.Concat([]string{"id"}, randomColumns, []string{"padding"}), delimiter) + lineEnd)
	for _, row := range rows {
		line := ""
		for _, cell := range row {
			if strings.ContainsAny(cell, delimiter+"\"\n") {
				cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
			}
			line += cell + delimiter
		}
		text.WriteString(line + strings.Repeat("x", lineBytes-len(line)-len(lineEnd)) + lineEnd)
	}
	return text.String()
}

// randomRecipe returns a few steps over in.csv, most of which suit their columns.
func randomRecipe(random *rand.Rand, kinds []columnKind) string {
	text := fmt.Sprintf("version: 1\ntimezone: %s\nsource: {file: in.csv}\nsteps:\n", pick(random, []string{"UTC", "Europe/Berlin"}))
	for left := random.IntN(4); left >= 0; left-- {
		column := random.IntN(len(kinds))
		steps := pick(random, [][]string{kinds[column].steps, anySteps})
		if left == 0 && random.IntN(3) == 0 {
			steps = lastSteps
		}
		text += "  - " + strings.NewReplacer("@", randomColumns[column], "#", strconv.Itoa(left)).Replace(pick(random, steps)) + "\n"
	}
	return text
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }
