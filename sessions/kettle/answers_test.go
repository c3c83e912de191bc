package kettle_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"decant/sessions/kettle"
)

// calculator returns the steps c and s, which keep only the field out. A calculation is its field, type, and A, B and C.
func calculator(calculations ...string) string {
	body := ""
	for _, calculation := range calculations {
		p := append(strings.Fields(calculation), "", "")
		body += fmt.Sprintf("<calculation>field_name=«%s» calc_type=«%s» field_a=«%s» field_b=«%s» field_c=«%s»</calculation>",
			p[0], p[1], p[2], p[3], p[4])
	}
	return step("c", "Calculator", body) + step("s", "SelectValues", fields("name=«out»"))
}

func TestRounding(t *testing.T) {
	t.Parallel()
	input := grid("g", "x:BigNumber|n:Integer", "2.5|0", "-2.5|0", "1.005|2", "-0.375|2", "-0.376|2", "-250|-2",
		"1234567890123456789.125|2", "0.0000000000015|12", "1.5|", "|1", "0|1")
	gives(t, "half ceiling", "out 3 -2 1.01 -0.37 -0.38 -200 1234567890123456789.13 0.000000000002   0", "g>c>s", input,
		calculator("out ROUND_2 x n"))
	gives(t, "half up", "out 3 -3 1.01 -0.38 -0.38 -300 1234567890123456789.13 0.000000000002   0", "g>c>s", input,
		calculator("out ROUND_STD_2 x n"))
	gives(t, "whole", "out 3 -2 -3", "g>c>s", grid("g", "x:Number", "2.5", "-2.5", "-2.51"), calculator("out ROUND_1 x"))
	gives(t, "floats", "out 1.01 -1 0.33 0 333333333333.33 ", "g>c>s",
		grid("g", "x:Number|y:Number|n:Number", "201|200|2", "-201|200|1.5", "1|3|2", "1|300000000000000000|2", "1000000000000|3|2", "|1|2"),
		calculator("q DIVIDE x y", "out ROUND_2 q n"))
	gives(t, "integers", "out 43 5", "g>c>s", grid("g", "x:Integer|n:Integer|y:Integer", "125|-1|3", "17|2|3"),
		calculator("r ROUND_2 x n", "out DIVIDE r y"))

	for mode, want := range map[int]string{
		-1: "3 -2 4 2 -2 7", 0: "3 -3 4 3 -2 7", 1: "2 -2 3 2 -1 7", 2: "3 -2 4 3 -1 7", 3: "2 -3 3 2 -2 7",
		4: "3 -3 4 2 -2 7", 5: "2 -2 3 2 -2 7", 6: "2 -2 4 2 -2 7",
	} {
		var lines []string
		for _, x := range []string{"2.5", "-2.5", "3.5", "2.1", "-1.9", "7"} {
			lines = append(lines, fmt.Sprintf("%s|0|%d", x, mode))
		}
		for _, calculation := range []string{"out ROUND_CUSTOM_1 x mode", "out ROUND_CUSTOM_2 x n mode"} {
			text := transformation("g>c>s", grid("g", "x:Number|n:Integer|mode:Integer", lines...), calculator(calculation))
			if got := strings.Join(strings.Fields(rows(t, write(t, "t.ktr", text))[0])[1:], " "); got != want {
				t.Errorf("%s in mode %d gave %s, want %s", calculation, mode, got, want)
			}
		}
	}
}

func TestDateDifferencesCountWholeUnits(t *testing.T) {
	t.Parallel()
	input := grid("g", "a:Date:yyyy-MM-dd HH:mm|b:Date:yyyy-MM-dd HH:mm",
		"2025-01-02 01:00|2025-01-01 23:30", "2025-01-10 09:00|2025-01-01 17:00", "2025-01-01 17:30|2025-01-10 09:00")
	gives(t, "days", "out 0 8 -8", "g>c>s", input, calculator("out DATE_DIFF a b"))
	gives(t, "hours", "out 1 208 -207", "g>c>s", input, calculator("out DATE_DIFF_HR a b"))
	gives(t, "adding a Number", "out 2025/01/03·00:00:00.000", "g>c>s", grid("g", "a:Date:yyyy-MM-dd|n:Number", "2025-01-01|1.5"),
		calculator("out ADD_DAYS a n"))
}

func TestTextBeyondASCII(t *testing.T) {
	t.Parallel()
	gives(t, "distance", "out 1 3 2 2 2 ", "g>c>s",
		grid("g", "a:String|b:String", "张三|李三", "kitten|sitting", "straße|strasse", "北京|上海", "é1é|1é1", "é|"),
		calculator("out LEVENSHTEIN_DISTANCE a b"))
	input := grid("g", "a:String", "Straße", "ΟΔΟΣ ΣΑΣ", "İ😀")
	gives(t, "upper", "out STRASSE ΟΔΟΣ·ΣΑΣ İ😀", "g>c>s", input, calculator("out UPPER_CASE a"))
	gives(t, "lower", "out straße οδος·σας i\u0307😀", "g>c>s", input, calculator("out LOWER_CASE a"))
	gives(t, "length", "out 6 8 3", "g>c>s", input, calculator("out STRING_LEN a"))
}

func TestRunStopsWhereKettleCannotBeFollowed(t *testing.T) {
	t.Parallel()
	for calculation, says := range map[string]string{
		"out UPPER_CASE a": "for the letter ﬁ", "out LEVENSHTEIN_DISTANCE a a": "beyond U+FFFF", "out ROUND_CUSTOM_1 n n": "rounding mode",
	} {
		text := transformation("g>c>s", grid("g", "a:String|n:Integer", "ﬁ😀|8"), calculator(calculation))
		imported, err := kettle.Import(write(t, "t.ktr", text), nil)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := replay(t, imported.Recipe); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s gave %v, want %q", calculation, err, says)
		}
	}
}

func TestDateMasksReadAsJavaDoes(t *testing.T) {
	t.Parallel()
	written := func(mask string) string {
		return step("s", "SelectValues", "<fields><meta>name=«a» type=«String» conversion_mask=«"+mask+"»</meta></fields>")
	}
	for _, c := range [][3]string{
		{"yyyy-MM-dd hh:mm:ss", "2025-01-02 12:30:00", "00:30:00.000"},
		{"yyyy-MM-dd hh:mm a", "2025-01-02 12:30 PM", "12:30:00.000"},
		{"yyyy-MM-dd HH:mm:ss.SSS", "2025-01-02 10:00:00.5", "10:00:00.005"},
		{"yyyy-MM-dd HH:mm:ss.SSS", "2025-01-02 10:00:00.500", "10:00:00.500"},
		{"h:mm:ss.SSS d MMM yyyy", "12:00:01.50 2 Jan 2025", "00:00:01.050"},
		{"yyyyMMddHHmmssSSS", "202501021000007", "10:00:00.007"},
	} {
		gives(t, c[1], "a "+c[2], "g>s", grid("g", "a:Date:"+c[0], c[1]), written("HH:mm:ss.SSS"))
	}
	const fine = "yyyy-MM-dd HH:mm:ss.SSSSSS"
	gives(t, "a Date's S", "a 00.000120", "g>s", grid("g", "a:Date", "2025/01/02 10:00:00.120"), written("ss.SSSSSS"))
	gives(t, "a Timestamp's S", "a 00.120001", "g>s", grid("g", "a:Timestamp:"+fine, "2025-01-02 10:00:00.120001"), written("ss.SSSSSS"))
	for mask, says := range map[string]string{fine: "as milliseconds", "yyyy-MM-dd HH:mm a": "both H and a"} {
		_, err := kettle.Import(write(t, "t.ktr", transformation("", grid("g", "a:Date:"+mask, "x"))), nil)
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s gave %v, want %q", mask, err, says)
		}
	}
}

func TestNullIsLessThanAValueInKettleButNotInHop(t *testing.T) {
	t.Parallel()
	const five = "<value>type=«Integer» text=«5»</value>"
	for condition, want := range map[string][2]string{
		"function=«&lt;» " + five:                    {"1 2 4", "1"},
		"function=«&lt;» negated=«Y»" + five:         {"3", "2 3 4"},
		"function=«&lt;» rightvalue=«b»":             {"1 2", "1"},
		"function=«&lt;=» rightvalue=«b»":            {"1 2 4", "1"},
		"function=«&lt;=» <value>isnull=«Y»</value>": {"2 4", ""},
	} {
		text := transformation("g>f>s", grid("g", "id:Integer|a:Integer|b:Integer", "1|1|2", "2||2", "3|7|", "4||"),
			step("f", "FilterRows", "<compare><condition>leftvalue=«a» "+condition+"</condition></compare>"),
			step("s", "SelectValues", fields("name=«id»")))
		for i, path := range []string{write(t, "t.ktr", text), write(t, "t.hpl", asHop.Replace(text))} {
			if got := strings.Join(strings.Fields(rows(t, path)[0])[1:], " "); got != want[i] {
				t.Errorf("%s in %s kept %q, want %q", condition, path, got, want[i])
			}
		}
	}
}

func TestPasswordVariableDependsOnlyOnItsConnection(t *testing.T) {
	t.Parallel()
	variable := regexp.MustCompile(`\$\{env:(\w+)\}`)
	names := []string{"销售库", "财务库", "销售 库", "db一", "db二", "db", "a-b", "a_b", "A_B"}
	owners := map[string]string{}
	for _, file := range [][]string{names, {"财务库", "销售库"}, {"db二"}, {"db一", "db"}, {"a_b", "a-b"}, {"A_B"}} {
		var parts []string
		for _, name := range file {
			parts = append(parts, "<connection>name=«"+name+"» server=«db» type=«MYSQL» database=«d» password=«x»</connection>",
				step(name, "TableInput", "connection=«"+name+"» sql=«select '"+name+"'»"))
		}
		imported, err := kettle.Import(write(t, "t.ktr", transformation("", parts...)), nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, table := range imported.Recipe.Tables() {
			name := variable.FindStringSubmatch(table.Source.Fields.Get("password").Text())[1]
			owner := table.Source.Fields.Get("query").Text()
			if other, taken := owners[name]; taken && other != owner {
				t.Errorf("%s and %s share %s", owner, other, name)
			}
			owners[name] = owner
		}
	}
	if len(owners) != len(names) {
		t.Errorf("the variables are %v", owners)
	}
}
