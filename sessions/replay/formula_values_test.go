package replay_test

import (
	"fmt"
	"strings"
	"testing"
)

// formulaCase is a formula and the cells that it gives, with a bar between rows. A want that starts with ! is part of an error.
type formulaCase struct{ formula, want string }

func checkFormulas(t *testing.T, input, zone string, cases []formulaCase) {
	t.Helper()
	for _, c := range cases {
		steps := fmt.Sprintf("- derive: {name: result, formula: %q}\n- select: {columns: [result]}\ntimezone: %s", c.formula, zone)
		checkCells(t, input, steps, c.want)
	}
}

func checkCells(t *testing.T, input, steps, want string) {
	t.Helper()
	out, err := runSteps(t, input, steps)
	_, rows, _ := strings.Cut(strings.TrimSuffix(out, "\n"), "\n")
	if reason, fails := strings.CutPrefix(want, "!"); fails {
		if err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%.300s\ngave the error %v, want %q", steps, err, reason)
		}
	} else if got := strings.ReplaceAll(rows, "\n", "|"); err != nil || got != want {
		t.Errorf("%.300s\ngave %q, %v; want %q", steps, got, err, want)
	}
}

func TestTimesConvertBetweenZones(t *testing.T) {
	const input = "plain,marked\n2025-01-15 12:00:00,2025-07-15T12:00:00Z\n"
	for _, zone := range []string{"UTC", "Asia/Kolkata"} {
		checkFormulas(t, input, zone, []formulaCase{
			{"plain at time zone 'UTC' at time zone 'America/Denver'", "2025-01-15 05:00:00"},
			{"marked at time zone 'America/Denver'", "2025-07-15 06:00:00"},
			{"timezone('America/Denver', marked + interval 1 hour)", "2025-07-15 07:00:00"},
			{"coalesce(marked, null) at time zone 'Asia/Tokyo'", "2025-07-15 21:00:00"},
			{"'2025-07-15T14:00:00+02:00' at time zone 'Asia/Tokyo'", "2025-07-15 21:00:00"},
			{"to_timestamp(0) at time zone 'Asia/Tokyo'", "1970-01-01 09:00:00"},
			{"epoch_ms(0) at time zone 'Asia/Tokyo'", "1970-01-01 09:00:00"},
			{"strptime('2025-01-01 10:00 +0200', '%Y-%m-%d %H:%M %z') at time zone 'UTC'", "2025-01-01 08:00:00"},
			{"date_diff('hour', now() at time zone 'UTC', now() at time zone 'Asia/Tokyo')", "9"},
			{"concat_ws(' ', epoch(marked), epoch_ms(marked), date_part('epoch', marked))", "1752580800 1752580800000 1752580800"},
			{"strptime('2025-01-01 10:00 CST', '%Y-%m-%d %H:%M %Z')", "!abbreviation"},
			{"try_strptime('2025-01-01 10:00 CST', '%Y-%m-%d %H:%M %Z')", "!abbreviation"},
		})
	}
	checkFormulas(t, input, "Asia/Kolkata", []formulaCase{
		{"plain at time zone 'UTC'", "2025-01-15 17:30:00"},
		{"make_timestamptz(2025, 1, 15, 12, 0, 0)", "2025-01-15 12:00:00"},
		{"date_trunc('hour', marked)", "2025-07-15 17:00:00"},
		{"date_diff('hour', marked, marked + interval 40 minute)", "1"},
		{"strftime(marked, '%H%z')", "!only in UTC"},
	})
}

func TestTheRepeatedHourIsMadeOfInstants(t *testing.T) {
	const (
		input = "seen\n2025-10-26T02:10:00+01:00\n2025-10-26T01:30:00+02:00\n2025-10-26T02:50:00+02:00\n"
		zone  = "\ntimezone: Europe/Paris"
	)
	checkFormulas(t, input, "Europe/Paris", []formulaCase{
		{"hour(seen)", "2|1|2"},
		{"seen > '2025-10-26T02:55:00+02:00'", "true|false|false"},
		{"seen between '2025-10-26 01:00' and '2025-10-26T00:50:00Z'", "false|true|true"},
		{"seen - '2025-10-26 01:00'", "02:10:00|00:30:00|01:50:00"},
		{"date_diff('minute', '2025-10-26 01:00', seen)", "130|30|110"},
		{"date_diff(lower('HOUR'), '2025-10-26 01:00', seen)", "2|0|1"},
		{"date_sub('minute', '2025-10-26 01:00', seen)", "130|30|110"},
		{"seen + interval 1 hour", "2025-10-26 03:10:00|2025-10-26 02:30:00+02:00|2025-10-26 02:50:00+01:00"},
		{"seen - interval 1 day", "2025-10-25 02:10:00|2025-10-25 01:30:00|2025-10-25 02:50:00"},
		{"cast(seen as timestamp)", "2025-10-26 02:10:00|2025-10-26 01:30:00|2025-10-26 02:50:00"},
	})
	for steps, want := range map[string]string{
		"- sort: {by: [seen]}": "2025-10-26T01:30:00+02:00|2025-10-26T02:50:00+02:00|2025-10-26T02:10:00+01:00",
		"- group: {window: {column: seen, size: 1h}}": "2025-10-26 02:00:00+01:00,2025-10-26 03:00:00|" +
			"2025-10-26 01:00:00,2025-10-26 02:00:00+02:00|2025-10-26 02:00:00+02:00,2025-10-26 02:00:00+01:00",
		"- group: {window: {column: seen, size: day}}":  "2025-10-26 00:00:00,2025-10-27 00:00:00",
		"- sql: {query: 'select max(seen) from input'}": "2025-10-26 02:10:00+01:00",
	} {
		checkCells(t, input, steps+zone, want)
	}
	// A limit has the cells written and read again between the two steps.
	for _, between := range []string{"", "- limit: {rows: 1}\n"} {
		checkCells(t, input, "- group: {aggregates: [{name: a, op: min, column: seen}, {name: b, op: max, column: seen}]}\n"+between+
			"- derive: {name: c, formula: b - a}"+zone, "2025-10-26 01:30:00,2025-10-26 02:10:00+01:00,01:40:00")
	}
}

func TestCalendarFunctions(t *testing.T) {
	checkFormulas(t, "a,b,unit\n2025-01-05,2025-01-06,Week\n2025-01-12,2025-01-06,day\n1970-01-05,1969-12-28,weeks\n", "UTC", []formulaCase{
		{"date_diff('week', a, b)", "1|0|-2"},
		{"date_diff(unit, a, b)", "1|-6|-2"},
	})
	// The two zones never have the same date, so at least one of them differs from DuckDB's own clock.
	for _, zone := range []string{"Pacific/Kiritimati", "Etc/GMT+12"} {
		checkFormulas(t, "a\n1\n", zone, []formulaCase{
			{"age(cast(today() as timestamp))", "00:00:00"},
			{"ago(interval 1 hour) + interval 1 hour = now() and current_localtimestamp() = now()", "true"},
		})
	}
	checkCells(t, "d\n20-12-24\n21-01-03\n", "- sort: {by: [d]}", "!the order of day, month and year")
	checkCells(t, "code\n40-47-84\n20-00-00\n", "- sort: {by: [code]}", "20-00-00|40-47-84")
}

func TestEmptyTextComputesAsNull(t *testing.T) {
	const input = "k,a\nx,\"\"\ny,\n"
	checkFormulas(t, input, "UTC", []formulaCase{
		{"a + 2", "|"}, {"year(a)", "|"}, {"coalesce(a, 5)", "5|5"}, {"cast(a as double)", "|"}, {"not a", "|"}, {"a = ''", "true|"},
	})
	checkCells(t, input, "- group: {by: [k], aggregates: [{op: sum, column: a}]}", "x,|y,")
	checkCells(t, input, "- filter: {where: a > 1 or k = 'y'}", "y,")
}

func TestAChoiceKeepsTheSpellingOfCells(t *testing.T) {
	const input = "id,a,b,day,odd\n1,\"3,141.40\",7.0,31/01/2025,1.50\n2,\"\",500.00,,NA\n3,0.00,2.50,02/02/2025,3\n"
	checkFormulas(t, input, "UTC", []formulaCase{
		{"if(id = 2, 550, a)", `"3,141.40"|550|0.00`},
		{"case when id = 1 then b * 2 when id = 2 then b end", "14|500.00|"},
		{"coalesce(nullif(a, 0), b)", `"3,141.40"|500.00|2.50`},
		{"coalesce(nullif(a, 0), 'none')", `"3,141.40"|none|none`},
		{"greatest(a, b)", `"3,141.40"|500.00|2.50`},
		{"least(a, b, 100)", "7.0|100|0.00"},
		{"coalesce(day, '2025-03-01')", "31/01/2025|2025-03-01|02/02/2025"},
		{"if(id = 2, 0, odd)", "1.50|0|3"},
		{"if(id = 2, 550, a) + 0", "3141.4|550|0"},
	})
	for _, between := range []string{"", "- limit: {rows: 3}\n"} {
		checkCells(t, input, "- derive: {name: a, formula: 'coalesce(a, 0.125)'}\n"+between+"- group: {aggregates: [{op: sum, column: a}]}", "3141.525")
	}
	checkFormulas(t, "id;a\n1;1.234,50\n2;2,5\n", "UTC", []formulaCase{{"if(id = 2, 7, a)", `"1.234,50"|7`}, {"if(id = 2, 7.125, a)", "1234.5|7.125"}})
}

func TestNestedFormulasStaySmall(t *testing.T) {
	nest := func(before, after string) string { return strings.Repeat(before, 40) + "a" + strings.Repeat(after, 40) }
	checkFormulas(t, "a\n1\n", "UTC", []formulaCase{
		{nest("nullif(", ", 0)"), "1"},
		{nest("cast(", " || '' as integer)"), "1"},
		{nest("try_cast(", " / 1 as integer)"), "1"},
		{nest("if(", " between 0 and 2, 1, 5)"), "1"},
		{nest("greatest(", ", 0)"), "1"},
		{nest("nullif("+strings.Repeat("a + ", 10)+"a, -", ")"), "11"},
		{"a" + strings.Repeat(" + a", 1100), "!limit of 1,000 levels"},
	})
}

func TestWholeDivisionIsExact(t *testing.T) {
	checkFormulas(t, "a\n-7.5\n", "UTC", []formulaCase{
		{"9007199254740993 // 1.0", "9007199254740993"}, {"a // 2", "-3"}, {"0.3 // 0.1", "3"}, {"a // 0", ""}, {"a // 2e0", "-3"},
	})
}

func TestAmountsAndLongIDsInFormulas(t *testing.T) {
	const input = "id,price\n990101200001010017,\"$1,200.00\"\n2,$3.50\n"
	checkFormulas(t, input, "UTC", []formulaCase{{"if(id = 2, 4.25, price)", `"$1,200.00"|4.25`}, {"least(price, 10)", "10|$3.50"}})
	checkCells(t, input, "- group: {aggregates: [{op: list, column: id}, {op: list, column: price}]}",
		`"[""990101200001010017"",""2""]","[""$1,200.00"",""$3.50""]"`)
}

func TestTextFunctionsSeeAChosenCell(t *testing.T) {
	checkFormulas(t, "d\n2025/9/30\n", "UTC", []formulaCase{{"coalesce(d, '2025-01-02') || '号'", "2025/9/30号"}})
}

func TestAFaultBelowALimitIsNoneWhereverItFalls(t *testing.T) {
	for _, rows := range []int{3, 200_000} {
		for step, want := range map[string]string{
			"derive: {name: n, formula: n + 1}":                    "2|2",
			"derive: {name: n, formula: cast(trim(n) as integer)}": "1|1",
			"cast: {columns: [n], to: integer}":                    "1|1",
		} {
			checkCells(t, "n\n"+strings.Repeat("1\n", rows)+"NA\n1\n", "- "+step+"\n- limit: {rows: 2}", want)
		}
	}
}
