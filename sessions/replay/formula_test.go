package replay_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"decant/engine/diag"
	"decant/sessions/planner"
)

const formulaInput = "n,price,code,day,at,flag,none,id,qty,QTY,f\n" +
	"7,1.10,007,2025/1/31,2025-01-31T23:30:00-02:00,TRUE,,18000000000000000007,1,2,1e3\n"

func derive(t *testing.T, formula string, set map[string]string) (string, error) {
	t.Helper()
	r, err := load(t, map[string]string{"in.csv": formulaInput},
		"- derive: {name: out, formula: "+strconv.Quote(formula)+"}\n- select: {columns: [out]}\nparams: {p: ''}")
	if err != nil {
		return "", err
	}
	out, err := run(t, r, planner.Options{Set: set})
	return strings.TrimSuffix(strings.TrimPrefix(out, "out\n"), "\n"), err
}

func TestFormulas(t *testing.T) {
	t.Parallel()
	for formula, want := range map[string]string{
		"price": "1.10", "price + 0": "1.1", "price * n": "7.7", "0.1 + 0.2": "0.3", "1.50": "1.50", "-price": "-1.1",
		"id + 1": "18000000000000000008", "id * 0.5": "9000000000000000003.5", "qty + QTY * 10": "21",
		"n / 2": "3.5", "14 / n": "2", "n / 0": "", "n % 0": "", "n // 2": "3", "price // 0.5": "2", "f * 2": "2000", "0 * -f": "0",
		"coalesce(none, price, 1.555)": "1.10", "coalesce(nullif(price, 1.1), 1.555)": "1.555", "greatest(price, 1.105)": "1.105",
		"case when n > 5 then 0.125 else price end": "0.125", "if(flag, price, 'none')": "1.10", "none + 1": "",
		"price || '!'": "1.10!", "length(price)": "4", "lpad(n, n - 4, '0')": "007", "concat(code, none, price * 2)": "0072.2",
		"price like '%.10'": "true", "code = '007'": "true", "n = '7.0'": "true", "n = '007'": "false", "n <> 'NA'": "true",
		"n in (1, 7.0)": "true", "price between 1 and 1.1": "true", "none is null and not flag is null": "true",
		"day + 1": "2025-02-01", "day - '2025-01-01'": "30", "day > '2025年1月2日'": "true", "day + interval 1 month": "2025-02-28 00:00:00",
		`"at" + interval 0 day`: "2025-02-01 01:30:00", "strftime(day, '%d.%m')": "31.01", "to_timestamp(86400)": "1970-01-02 00:00:00",
		"cast(price as decimal(9, 3))": "1.100", "cast(code as integer)": "7", "try_cast(price as integer)": "", "try_cast('0x10' as int)": "",
		"round(price * 0.5, 1)": "0.6", "floor(id)": "18000000000000000007", "price - 1": "0.1", "round(0.25, 1)": "0.3",
		"string_split('a b', ' ')": `"[""a"",""b""]"`, "string_split('a b', ' ')[2]": "b", "code[2:3]": "07",
		"levenshtein(n, '77')": "1", "gcd(n, 14)": "7", "null": "",
		"day + none": "", "cast(day || ' 10:00:00Z' as timestamp)": "2025-01-31 10:00:00", "try_cast('01/02/25' as date)": "",
	} {
		if got, err := derive(t, formula, nil); err != nil || got != want {
			t.Errorf("%s gave %q, %v; want %q", formula, got, err, want)
		}
	}
}

func TestFormulaFaults(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		formula, says string
		usage         bool
	}{
		{"prise * 2", `did you mean "price"`, true}, {"code + 1", "not a number", true}, {"code = 7", "single quotes", true},
		{"n +", "the formula ends after +", true}, {"n, 2", "one expression", true}, {"n from t", "one expression", true},
		{"sum(n)", "one row", true}, {"(select 1)", "one row", true}, {"uper(code)", `did you mean "upper"`, true},
		{"left(code)", "left(text, count)", true}, {"random()", "another result", true}, {"day > 'soon'", "cannot be compared", true},
		{"cast(price as integer)", "in.csv:2", false}, {"cast('1.239' as decimal(9, 2))", "at most 2 decimals", false},
		{"cast('01/02/25' as date)", "cast step", false}, {`cast("at" || '' as timestamp)`, "offsets", false},
		{"id * id * id", "in.csv:2", false}, {"read_text('/etc/hostname')", "read_text", true},
	} {
		_, err := derive(t, c.formula, nil)
		if err == nil || !strings.Contains(err.Error(), c.says) || (diag.AsUsage(err) != nil) != c.usage {
			t.Errorf("%s gave %v; want %q, of usage: %v", c.formula, err, c.says, c.usage)
		}
	}
}

func TestParameterIsAValue(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"n > ${p}", "6.5", "true"}, {"n = ${p}", "7.4", "false"}, {"code = ${p}", "007", "true"}, {"${p}", "007", "007"},
		{"code = ${p}", "' or true or '", "false"}, {"'<${p}>'", "O'Hara", "<O'Hara>"}, {"day >= ${p}", "2025-01-31", "true"},
		{"n -- it's\n + ${p}", "1", "8"}, {"'$${p}'", "x", "${p}"}, {"${p} + 1", "2025-01-31", "2025-02-01"},
	} {
		if got, err := derive(t, c[0], map[string]string{"p": c[1]}); err != nil || got != c[2] {
			t.Errorf("%s with %s gave %q, %v; want %q", c[0], c[1], got, err, c[2])
		}
	}
}

func TestAggregates(t *testing.T) {
	t.Parallel()
	const input = "k,v,s\na,0.10,x\n,4,\na,0.25,\na,0.10,x\n,,\n"
	for aggregate, want := range map[string]string{
		"count": "3 2", "count, column: v": "3 1", "count_distinct, column: v": "2 1", "sum, column: v": "0.45 4",
		"sum, column: v, distinct: true": "0.35 4", "mean, column: v": "0.15 4", "median, column: v, distinct: true": "0.175 4",
		"min, column: v": "0.1 4", "max, column: s": "x ", "first, column: v": "0.10 4", "last, column: v": "0.10 ",
		"concat, column: v, separator: +": "0.10+0.25+0.10 4", "concat, column: s, distinct: true": "x ",
		"list, column: v": `"[0.10,0.25,0.10]" "[4,null]"`, "list, column: s, distinct: true": `"[""x"",null]" [null]`,
	} {
		first, second, _ := strings.Cut(want, " ")
		want = fmt.Sprintf("k,out\na,%s\n,%s\n", first, second)
		if got, err := runSteps(t, input, "- group: {by: [k], aggregates: [{name: out, op: "+aggregate+"}]}"); err != nil || got != want {
			t.Errorf("%s gave %q, %v; want %q", aggregate, got, err, want)
		}
	}
}

// Rows are fed in order and the aggregate does not sort, so this holds DuckDB to keeping that order when it spills.
func TestConcatKeepsOrderOverManyGroups(t *testing.T) {
	t.Parallel()
	const groups, rounds = 300_000, 4
	var input, want strings.Builder
	input.WriteString("k,v\n")
	want.WriteString("k,vs\n")
	for i := range groups * rounds {
		fmt.Fprintf(&input, "key%d,%d\n", i/2%groups, i/2/groups*2+i%2)
	}
	for k := range groups {
		fmt.Fprintf(&want, "key%d,0 1 2 3\n", k)
	}
	r, err := load(t, map[string]string{"in.csv": input.String()}, "- group: {by: [k], aggregates: [{name: vs, op: concat, column: v, separator: ' '}]}")
	if err != nil {
		t.Fatal(err)
	}
	for _, memory := range []int64{100 << 20, 1 << 30} {
		if got, err := run(t, r, planner.Options{Memory: memory}); err != nil || got != want.String() {
			t.Errorf("with %d MB, the values are out of order: %v", memory>>20, err)
		}
	}
}

func TestCodesBesideNumbersLeaveThemNumbers(t *testing.T) {
	t.Parallel()
	const list = "- unpivot: {keep: [id]}\n- filter: {where: \"key = 'qty'\"}\n- group: {aggregates: [{name: most, op: max, column: value}]}"
	for _, input := range []string{"id,zip,qty\na,007,9\nb,010,10\n", "id,qty,zip\na,9,007\nb,10,010\n"} {
		if got, err := runSteps(t, input, list); err != nil || got != "most\n10\n" {
			t.Errorf("%q gave %q, %v", input, got, err)
		}
	}
}

func TestMeanOfDecimalsIsRoundedOnce(t *testing.T) {
	got, err := runSteps(t, "k,v\na,0.1\na,0.2\na,0.3\nb,-0.05\nc,\n", "- group: {by: [k], aggregates: [{name: m, op: mean, column: v}]}\n")
	if want := "k,m\na,0.2\nb,-0.05\nc,\n"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
