package replay_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"decant/sessions/planner"
	"decant/sessions/replay"
)

func TestCastCells(t *testing.T) {
	t.Parallel()
	var cases []stepCase
	// Each is the fields, a cell, and what it becomes or, behind "!", what the error says.
	for _, c := range [][3]string{
		{"integer", "007", "7"}, {"integer", " -1,234.00 ", "-1234"}, {"integer", "1.2e3", "1200"}, {"integer", "-0.0", "0"}, {"integer", "TRUE", "1"},
		{"integer", "18000000000000000007", "18000000000000000007"}, {"integer", "1e-1", "!not round"}, {"integer", "0x10", "!not a number"},
		{"integer", "1e99", "!38 digits"}, {"integer", "", ""},
		{"decimal", "1.50", "1.5"}, {"decimal", "-.05", "-0.05"}, {"decimal", "25e-4", "0.0025"}, {"decimal, scale: 2", "3", "3.00"},
		{"decimal, scale: 2", "0", "0.00"}, {"decimal, scale: 2", "1.230", "1.23"}, {"decimal, scale: 2", "1.239", "!2 decimals"}, {"decimal, decimal: ','", "1.234,5", "1234.5"},
		{"float", "-0.10", "-0.1"}, {"float", "0.10000000000000001", "0.1"}, {"float", "0.00001", "1e-05"}, {"float", "1e16", "1e+16"},
		{"float", "9007199254740993", "!more digits"}, {"float", "1e-999", "!not a number"},
		{"boolean", "是", "true"}, {"boolean", "No", "false"}, {"boolean", "1.0", "true"}, {"boolean", "2", "!true or false"},
		{"date", "2025年1月2日", "2025-01-02"}, {"date", "31/12/2025", "2025-12-31"}, {"date", "2025-02-30", "!not a date"},
		{"timestamp", "2025-01-02T00:00:00Z", "2025-01-02 08:00:00"}, {"timestamp", "Jan 2, 2025", "2025-01-02 00:00:00"},
		{"date, format: '%d/%m/%y'", "1/2/25", "2025-02-01"}, {"date, format: '%Y%m%d'", "20250102", "2025-01-02"}, {"date, format: '%Y年%m月'", "2025年3月", "2025-03-01"},
		{"date, format: '%Y_%m_%d'", "2025_01_02", "2025-01-02"}, {"date, format: '%d/%m/%Y'", "31/02/2025", "!in format"}, {"date, format: '%d/%m/%Y'", "01/02/25", "!in format"},
		{"timestamp, format: '%d/%b/%Y:%H:%M:%S %z'", "02/Jan/2025:01:00:00 +0100", "2025-01-02 08:00:00"},
		{"timestamp, format: '%Y-%m-%dT%H:%M:%S.%f%z'", "2025-01-02T01:00:00.25+08:00", "2025-01-02 01:00:00.25"},
		{"timestamp, format: epoch_seconds", "-0.5", "1970-01-01 07:59:59.5"}, {"timestamp, format: epoch_milliseconds", "1735689600123", "2025-01-01 08:00:00.123"},
		{"timestamp, format: epoch_seconds", "1735689600123", "!9999"}, {"integer, format: epoch_seconds", "2025-01-01 08:00", "1735689600"},
		{"text, format: '%Y年%-m月%d日 %H%z'", "2025-01-01T20:00:00Z", "2025年1月02日 04+0800"}, {"text", "1.10", "1.10"},
		{"json", "[1.10 ]", "[1.10]"}, {"json", "{", "!not JSON"},
	} {
		one := stepCase{name: c[0] + " " + c[1], input: "k,v\nx,\"" + c[1] + "\"\n", steps: "- cast: {columns: [v], to: " + c[0] + "}\ntimezone: Asia/Shanghai"}
		if says, fails := strings.CutPrefix(c[2], "!"); fails {
			one.says = "in.csv:2|" + says
		} else {
			one.want, one.quiet = "k,v\nx,"+c[2]+"\n", true
		}
		cases = append(cases, one)
	}
	checkSteps(t, cases)
}

func TestCastColumns(t *testing.T) {
	t.Parallel()
	cast := func(fields string) string { return "- cast: {columns: [v], to: " + fields + "}" }
	const sum = "\n- group: {aggregates: [{name: s, op: sum, column: v}]}"
	checkSteps(t, []stepCase{
		{name: "odd words", input: "v\n1.5\nNA\n-\n2\n", steps: cast("decimal, on_error: blank") + sum, want: "s\n3.5\n", says: "in.csv:3|blanked 2 cells"},
		{name: "late decimals in text", input: "v\n" + strings.Repeat("0001\n", pastTheHead) + "0.125\n", steps: cast("decimal") + sum, want: fmt.Sprintf("s\n%d.125\n", pastTheHead)},
		{name: "decimal commas", input: "k;v\na;1.234,5\nb;1.000\n", steps: cast("decimal"), want: "k,v\na,1234.5\nb,1000\n"},
		{name: "a decimal comma among words is not blanked", input: "k;v\na;x\nb;y\nc;z\nd;1,234\ne;1,5\n", steps: cast("decimal, on_error: blank"), says: "in.csv:6|decimal mark"},
		{name: "unclear dates", input: "v\n01/02/2025\n", steps: cast("date"), says: "cannot be told", usage: true},
		{name: "an unclear date among words is not blanked", input: "v\na\nb\nc\n01/02/2025\n", steps: cast("date, on_error: blank"), says: "in.csv:5|format"},
		{name: "a late row tells the order", input: "v\n" + strings.Repeat("01/02/2025\n", pastTheHead) + "13/02/2025\n", steps: cast("date") + "\n- distinct: {}", want: "v\n2025-02-01\n2025-02-13\n"},
		{name: "a time of day", input: "v\n2025-01-02 10:00\n2025-01-03 00:00\n", steps: cast("date"), want: "v\n2025-01-02\n2025-01-03\n", says: "time of day from 1 cell"},
		{name: "nanoseconds", input: "v\n2025-01-02 10:00:00.000000001\n", steps: cast("timestamp"), want: "v\n2025-01-02 10:00:00\n", says: "microsecond"},
		{name: "all null", input: "k,v\na,\n", steps: cast("decimal") + sum, want: "s\n\n"},
		{name: "typed output", input: "v,w\n7,007\n", steps: cast("text") + "\n- cast: {columns: [w], to: decimal, scale: 1}" + asJSONLines, want: `{"v":"7","w":7.0}` + "\n"},
		{name: "another tool's format", input: "v\n1\n", steps: cast("date, format: yyyy-MM-dd"), says: "%Y", usage: true},
		{name: "no year", input: "v\n1\n", steps: cast("date, format: '%m-%d'"), says: "needs a year", usage: true},
		{name: "a zone's name", input: "v\n1\n", steps: cast("date, format: '%Y %Z'"), says: "several zones", usage: true},
	})
}

func TestRejectsComeInRowOrder(t *testing.T) {
	t.Parallel()
	var input strings.Builder
	input.WriteString("a,b\n")
	for n := range 4 * pastTheHead {
		if n%1000 == 0 {
			fmt.Fprintf(&input, "x%d,y\n", n)
		} else {
			fmt.Fprintf(&input, "%d,1\n", n)
		}
	}
	r, err := load(t, map[string]string{"in.csv": input.String()}, "- cast: {columns: [a, b], to: integer, on_error: reject}\n- group: {aggregates: [{op: count}]}")
	if err != nil {
		t.Fatal(err)
	}
	const bad = 4 * pastTheHead / 1000
	path := filepath.Join(t.TempDir(), "rejects.csv")
	var got strings.Builder
	p := planner.New(t.Context(), planner.Options{Stdout: &got})
	defer p.Close()
	err = replay.Run(t.Context(), p, r, replay.Options{Rejects: path}, &replay.Report{})
	if err != nil || got.String() != fmt.Sprintf("count\n%d\n", 4*pastTheHead-bad) {
		t.Fatalf("got %q, %v", &got, err)
	}
	text, err := os.ReadFile(path)
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")[1:]
	if err != nil || len(lines) != bad {
		t.Fatalf("%d rejects, %v", len(lines), err)
	}
	for i, line := range lines {
		if !strings.Contains(line, fmt.Sprintf("in.csv:%d,", i*1000+2)) || !strings.HasSuffix(line, fmt.Sprintf(`"x%d,y"`, i*1000)) {
			t.Fatalf("reject %d is %s", i, line)
		}
	}
}
