package e2e

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// outputFormat is a format, and how to get at the cells in it.
type outputFormat struct {
	name string
	// packed says that equal cells may come in other bytes, so decant has to read them back as CSV.
	packed bool
	// typed says that a cell may be written as its value.
	typed bool
	// rows returns the rows below the header.
	rows func(t *testing.T, text string) [][]string
}

var outputFormats = []outputFormat{
	{name: "csv", rows: delimitedRows(',')},
	{name: "tsv", rows: delimitedRows('\t')},
	{name: "markdown", rows: markdownRows},
	{name: "json", typed: true, rows: jsonRows},
	{name: "jsonl", typed: true, rows: jsonRows},
	{name: "xlsx", typed: true, packed: true, rows: delimitedRows(',')},
	{name: "parquet", typed: true, packed: true, rows: delimitedRows(',')},
}

func delimitedRows(delimiter rune) func(*testing.T, string) [][]string {
	return func(t *testing.T, text string) [][]string {
		// A blank line is a null in a table of one column, and package csv would skip it.
		var lines strings.Builder
		for line := range strings.Lines(text) {
			if line == "\n" {
				lines.WriteString(`""`)
			}
			lines.WriteString(line)
		}
		reader := csv.NewReader(strings.NewReader(lines.String()))
		reader.Comma = delimiter
		rows, err := reader.ReadAll()
		if err != nil || len(rows) == 0 {
			t.Fatalf("%v in %.200q", err, text)
		}
		return rows[1:]
	}
}

var (
	markdownCell    = regexp.MustCompile(`\| ((?:\\.|[^\\|])*) `)
	markdownEscapes = strings.NewReplacer(`\|`, "|", `\$`, "$", "<br>", "\n", "&#9;", "\t")
)

func markdownRows(_ *testing.T, text string) (rows [][]string) {
	for _, line := range slices.Collect(strings.Lines(text))[2:] {
		var row []string
		for _, cell := range markdownCell.FindAllStringSubmatch(line, -1) {
			row = append(row, markdownEscapes.Replace(cell[1]))
		}
		rows = append(rows, row)
	}
	return rows
}

// jsonRows reads flat objects, in a list or one to a line. It goes by tokens, which keep the columns' order.
func jsonRows(t *testing.T, text string) (rows [][]string) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	next := func() json.Token {
		token, err := decoder.Token()
		if err != nil {
			t.Fatalf("%v in %.200q", err, text)
		}
		return token
	}
	for decoder.More() {
		if next() == json.Delim('[') {
			continue
		}
		var row []string
		for next() != json.Delim('}') {
			cell := ""
			if value := next(); value != nil {
				cell = fmt.Sprint(value)
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	return rows
}

// sameValue reports whether a typed output's cell is a reading of the cell that CSV has.
func sameValue(typed, cell string, zone *time.Location) bool {
	if number, ok := new(big.Rat).SetString(typed); ok {
		return slices.ContainsFunc(numbersIn(cell), func(reading *big.Rat) bool { return reading.Cmp(number) == 0 })
	}
	when := timeIn(typed, zone)
	return !when.IsZero() && when.Equal(timeIn(cell, zone))
}

// numbersIn returns what a cell is worth with either decimal mark, since only its column tells which holds.
func numbersIn(cell string) (readings []*big.Rat) {
	digits := strings.Trim(cell, "$€()-")
	if strings.Trim(cell, "(-") != cell {
		digits = "-" + digits
	}
	for _, mark := range []*strings.Replacer{strings.NewReplacer(",", ""), strings.NewReplacer(".", "", ",", ".")} {
		if number, ok := new(big.Rat).SetString(mark.Replace(digits)); ok {
			readings = append(readings, number)
		}
	}
	return readings
}

// timeIn returns the time on a zone's clocks that a cell stands for, or the zero time.
func timeIn(cell string, zone *time.Location) time.Time {
	for _, layout := range []string{time.DateOnly, "2006/1/2", "02/01/2006", "2006-01-02 15:04", time.DateTime, time.DateTime + "Z07:00"} {
		if when, err := time.ParseInLocation(layout, strings.Replace(cell, "T", " ", 1), zone); err == nil {
			_, offset := when.In(zone).Zone()
			return when.Add(time.Duration(offset) * time.Second)
		}
	}
	return time.Time{}
}
