package spark

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"decant/engine/formula"
	"decant/engine/spark/sparksql"
)

const operands = `s,p,i,d,f,day,ts,ok
Hello World,o,2,1.005,1e-7,2025-01-31,2025-03-09 02:30:00,true
"straße İΣ ǆ",,-2,-2.50,1e22,2024-02-29,2024-12-30 23:59:59.25,FALSE
中文😀é́,文,0,0,-0.5e0,1969-12-31,1969-12-31 12:00:00,
"a.b\c_%$1",.,7,12345.678,123456789.125e0,2021-01-03,2025-11-02T01:30:00+08:00,true
"",a,-9,0.5,2.5e-10,,,false
,"",,,,2000-12-25,2000-01-01 00:00:01,
　 pad abb ,b,1,-0.499,0.1e0,1999-1-2,1999/1/2 3:04 PM,true
`

var formulas = []string{
	"i + d", "i - d * d", "d / i", "i // 2", "7 // i", "d // 2", "i % 3", "d % 0.3", "f % 2", "5 % i", "-d", "f * 3", "f / 3", "f + 0",
	"f * 1e15", "-f / 1e300",

	"i > d", "s < p", "i between -2 and 2", "s in ('', 'a')", "i not in (2, nullif(2, 2))", "ok and i > 0", "not ok", "s is null",
	"d is not distinct from 0", "case when i > 0 then d when i < 0 then i end", "if(ok, s, i)", "coalesce(d, i, 9)", "nullif(i, 2)",
	"greatest(i, d)", "least(s, p)", "greatest(day, ts)", "null",

	"length(s)", "upper(s)", "lower(s)", "trim(s)", "ltrim(s)", "rtrim(s, p)", "trim(s, 'Hd')", "left(s, i)", "right(s, i)",
	"substr(s, i)", "substr(s, i, 3)", "substr(s, 3, i)", "substr(s, i, i)", "lpad(s, i + 9, 'xy')", "rpad(s, i, '中')", "repeat(s, i)",
	"reverse(s)", "replace(s, p, '$0')", "translate(s, 'lo文.', 'L0')", "concat(s, p, i)", "s || p", "concat_ws(p, s, null, d)",
	"split_part(s, p, i)", "split_part(s, p, 1)", "split_part(s, ' ', -1)", "string_split(s, p)", "string_split(s, ' ')[i]",
	"contains(s, p)", "starts_with(s, p)", "ends_with(s, p)", "strpos(s, p)", "md5(s)", "sha256(s)",

	`s like '%\c_%'`, "s not like '_e%'", "s ilike 'hello%'", "s not ilike '%σ%'", `regexp_matches(s, '^[[:alpha:]]+\b')`,
	"regexp_matches(s, 'WORLD$', 'i')", `regexp_extract(s, '(\pL)(\PL)', 2)`, `regexp_extract(s, 'b+|.$')`,
	`regexp_replace(s, '(l+)(x)?', '<\1\2$1\\\01>')`, "regexp_replace(s, 'b*', '-', 'g')", `regexp_replace(s, '\s+|^', '_', 'g')`,
	"regexp_full_match(s, 'H.*d')", `'it''s \n $' || '{x} @1' || s`,

	"abs(d)", "sign(d)", "sign(f)", "round(d, 2)", "round(d)", "round(i * 55, -1)", "round(f, 1)", "round(d / 1, 2)", "floor(d)",
	"ceil(d)", "trunc(d)", "floor(f)", "ceil(f)", "trunc(f)", "sqrt(abs(d))", "pow(i, 2)", "round(exp(i), 6)",
	"round(ln(abs(d) + 1), 9)", "round(log10(abs(d) + 1), 9)",

	"year(day)", "quarter(day)", "month(ts)", "week(day)", "day(ts)", "isodow(day)", "hour(ts)", "minute(ts)", "second(ts)",
	"last_day(day)", "date_part('doy', ts)", "date_part('dow', day)", "date_trunc('week', day)", "date_trunc('hour', ts)",
	"date_diff('month', day, ts)", "date_diff('day', ts, day)", "date_diff('hour', day, ts)", "date_diff('week', day, ts)",
	"date_diff('year', day, ts)", "make_date(2024, 2, abs(i) + 1)", "strftime(ts, '%Y年%-m/%d %I:%M:%S.%f %p %a %B %j %%')",
	"strptime(strftime(day, '%d %b %y'), '%d %b %y')", "epoch(ts)", "to_timestamp(d * 1000)", "day + i", "day - 1",
	"day - date '2025-01-01'", "day + interval 1 month", "ts - interval '1 day 90 minutes'", "ts + interval (i) hour", "today() > day",

	"try_cast(d as integer)", "cast(i as decimal(9, 2))", "try_cast(s as double)", "cast(d as double)", "cast(ts as date)",
	"cast(ok as integer)", "cast(d as text)", "try_cast(p as date)", "try_cast(concat(day) as timestamp)", "cast(i as boolean)",
	"try_cast(concat(d) as decimal(9, 2))", "try_cast(f as decimal(38, 3)) < 1000",
}

// derived returns a step for each formula, whose column is named after it.
func derived(formulas []string) (steps []string) {
	for _, text := range formulas {
		steps = append(steps, fmt.Sprintf("derive: {name: %q, formula: %q}", "= "+text, text))
	}
	return steps
}

func TestFormulas(t *testing.T) {
	url := clusterURL(t, "1MB")
	for some := range slices.Chunk(formulas, 16) {
		t.Run(some[0], func(t *testing.T) {
			t.Parallel()
			agree(t, url, overCSV(t, operands, derived(some)...))
		})
	}
	t.Run("in another zone", func(t *testing.T) {
		t.Parallel()
		steps := derived([]string{"ts + interval 0 day", "epoch(ts + interval 1 day)", "to_timestamp(d * 1000)"})
		text := "timezone: America/New_York\nsource: {file: in.csv}\nsteps:\n- " + strings.Join(steps, "\n- ") + "\n"
		agree(t, url, load(t, files{"in.csv": operands}, text))
	})
}

// The manual's table says that a cluster has these, so each has to be compared above.
func TestEveryFunctionIsCompared(t *testing.T) {
	for _, function := range formula.Functions() {
		name := function.Name()
		calls := func(text string) bool { return strings.Contains(text, name+"(") }
		if slices.Contains(sparksql.Functions(), name) && !slices.ContainsFunc(formulas, calls) {
			t.Errorf("no formula calls %s", name)
		}
	}
}

func TestCasts(t *testing.T) {
	url := clusterURL(t, "1MB")
	const numbers = "1.50|-0.0|007|+.5|1,234.50|1 234|1e3|-1.5E-3|12e-1| 42 |1.239|x|0x10|1.|true|yes|否|0|1|" +
		"12345678901234567890123|1e40|0.1|1e-7|1735689600.5|"
	const dates = "2025-1-2|2025年1月2日|31/12/2025|12/31/2025|2/2/2025|Jan 2, 2025 3:04 PM|02-Sep-2025|31.12.2025 23:59:59.1234567|2025-02-30|" +
		"2025-01-02T03:04:05Z|2025-01-02 03:04-0530|2025-01-02 24:00|20250102|soon|2025年1月2日 下午3时4分|2025/1/2 上午 12:04:05|2025年1月2日10时30分15秒|" +
		"03/Mar/2025:10:00:01 +0100|03/Mar/2025:|03-Mar-2025:10:00|"
	const documents = `{"a": [1.10, "x y"]}|"text\n"|null|1.50|{"a":|[1] 2|true|`
	for name, test := range map[string]struct {
		cells string
		casts []string
	}{
		"numbers": {numbers, []string{"to: integer", "to: decimal", "to: decimal, scale: 2", "to: float",
			"to: boolean", "to: timestamp, format: epoch_seconds"}},
		"dates": {dates, []string{"to: date", "to: timestamp", "to: text, format: '%d/%m/%Y %H'", "to: integer, format: epoch_milliseconds",
			"to: date, format: '%Y%m%d'", "to: timestamp, format: '%d.%m.%Y %H:%M:%S'"}},
		"json": {documents, []string{"to: json", "to: text"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			input, steps := "v\n", ""
			for cell := range strings.SplitSeq(test.cells, "|") {
				input += `"` + strings.ReplaceAll(cell, `"`, `""`) + "\"\n"
			}
			for i, cast := range test.casts {
				steps += fmt.Sprintf("- derive: {name: c%d, formula: v}\n- cast: {columns: [c%[1]d], %s, on_error: blank}\n", i, cast)
			}
			agree(t, url, load(t, files{"in.csv": input},
				"timezone: Asia/Shanghai\nsource: {file: in.csv, delimiter: ';', types: {v: text}}\noutput: {file: '-', format: jsonl}\nsteps:\n"+steps))
		})
	}
	fails(t, url, overCSV(t, "v\n1\n1.5\n", "cast: {columns: [v], to: integer}"), "r.yaml:4: cast", `"1.5" in column "v" is not a whole number`)
	fails(t, url, overCSV(t, "v\nx\ny\n\"1,5\"\n", "cast: {columns: [v], to: decimal, on_error: blank}"), "which the decimal mark is")
}
