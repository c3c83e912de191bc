package formula

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"decant/engine/diag"
	"decant/engine/rel"
)

var awkward = slices.Concat(schema, rel.Schema{
	{Name: "unit price", Type: rel.Of(rel.Integer)}, {Name: "date.entered", Type: rel.Of(rel.Date)},
	{Name: "order", Type: rel.Of(rel.Integer)}, {Name: "金额（元）", Type: rel.Of(rel.Integer)}, {Name: "2024", Type: rel.Of(rel.Integer)},
})

var duckWords = regexp.MustCompile(`VARCHAR|BIGINT|HUGEINT|INT128|DECIMAL|DOUBLE|_LITERAL|[Cc]andidate|Macro|specifier|at or near`)

// Each error has to hold both what is wrong and what to write.
func TestUsualMistakesAreExplained(t *testing.T) {
	compiler := newCompiler(t)
	for formula, want := range map[string][2]string{
		"name + 1":                    {`text column "name" is not a number`, "a || b"},
		"name & n":                    {`text column "name" and integer column "n"`, "a || b"},
		"n > 1 && x > 1":              {"&&", "write and"},
		"n > 1 || name":               {"cannot be compared", "write or"},
		"n > 1 || x > 1":              {"joins text", "write or"},
		"n => 1":                      {"no operator =>", "write >="},
		`IF(n > 1, "large", "x")`:     {`no column "large"`, "'large'"},
		`name = "Day"`:                {`no column "Day"`, "'Day'"},
		"name = Shanghai":             {"no column", "'Shanghai'"},
		"IF(n > 1; 'a'; 'b')":         {"semicolon", "comma"},
		"=n * 2":                      {"start with =", "leave it out"},
		"if(n > 1, 'a')":              {"2 arguments", "if(condition, value, value)"},
		"if n > 1 then 1 else 2":      {"has no then", "if(qty"},
		"case when n > 1 then 'a'":    {"no end", "case when"},
		"AND(n > 1, x > 1)":           {"not functions", "between conditions"},
		"MID(name, 1, 2)":             {`no function "mid"`, "substr("},
		"max(n, x)":                   {"one row", "greatest("},
		"lag(n)":                      {"one row", "running"},
		"DATE(2025, 1, 2)":            {"one argument", "make_date("},
		"left(3, name)":               {`"name" is not a number`, "left(text, count)"},
		"dayname(name)":               {`text column "name"`, "cast step"},
		"date_add(day)":               {`date column "day"`, "interval"},
		"today":                       {"no column", "today()"},
		"[unit price] * 2":            {"square brackets", `write "unit price"`},
		"[n] * 2":                     {"a list", "write n"},
		"unit price * 2":              {"needs double quotes", `write "unit price"`},
		"'unit price' * 2":            {"is not a number", `write "unit price"`},
		"1 + order + 1":               {"needs double quotes", `write "order"`},
		"date.enterd":                 {"no column", `"date.entered"`},
		"date.entered > 'soon'":       {`date column "date.entered"`, "'2025-12-31'"},
		"day > 2025-01-01":            {"with a number", "'2025-12-31'"},
		"day > name":                  {`text column "name"`, "cast step"},
		"day + '1 month'":             {`date column "day" and "1 month"`, "interval 1 day"},
		"day + interval 1 mnth":       {`no unit "mnth"`, `"month"`},
		"date_trunc('mnth', day)":     {`no unit "mnth"`, "quarter, month"},
		"strftime(day, 'yyyy-MM')":    {"names no part", "%Y-%m"},
		"strftime(day, '%Q')":         {"no format", "%Y-%m"},
		"round（price，1）":              {"（ is a full-width", "plain ("},
		"金额（元） ＊ 2":                   {"＊ is a full-width", "plain *"},
		"name = “Lin”":                {"curly quote", "'Oslo'"},
		"name = 'Lin":                 {"not closed", "add '"},
		"name = '(;' and (n > 2024":   {"a ( is not closed", "add a )"},
		"n *":                         {"ends after *", "add"},
		"n > 1,000":                   {"no comma", "1234.5"},
		"price * 10%":                 {"percentage", "0.1"},
		"1 < n < 5":                   {"two sides", "between"},
		"n in 1, 2":                   {"brackets", "in ("},
		"name = 'a' or 'b'":           {"not true or false", "in ("},
		"n = null":                    {"never holds", "is null"},
		"if(name <> NULL, 1, 0)":      {"never holds", "is not null"},
		"n not in (1, null)":          {"never holds", "is null"},
		"case n when null then 0 end": {"never holds", "is null"},
		`n & "unit price"`:            {"bits", "concat("},
		"year(day) & month(day)":      {"bits", "concat("},
		"day - 2025-01-01":            {"2025-01-01 would be", "'2025-12-31'"},
		"if(n > 1, 31/12/2025, 0)":    {"31/12/2025 would be", "'2025-12-31'"},
		"cast(n, int)":                {"not a comma", "as integer"},
	} {
		_, err := compiler.Value(t.Context(), formula, awkward)
		usage := diag.AsUsage(err)
		if usage == nil || !strings.Contains(usage.Reason, want[0]) || !strings.Contains(usage.Hint, want[1]) || duckWords.MatchString(err.Error()) {
			t.Errorf("%s gave %v", formula, err)
		}
	}
}

func TestWhatOnlyResemblesAMistakeCompiles(t *testing.T) {
	compiler := newCompiler(t)
	for _, formula := range []string{
		"n is distinct from null", "nullif(n, null)", "n & 4", "day - '2025-01-01'", "2025 - 1 - 31", "n / 60/60/1000", "0.2025-1-3", "n -- since 2025-01-31",
	} {
		if _, err := compiler.Value(t.Context(), formula, awkward); err != nil {
			t.Errorf("%s gave %v", formula, err)
		}
	}
}

// The patterns for DuckDB's messages have to be checked against DuckDB, whose wording may change.
func TestFaultsOfValuesAreInOurWords(t *testing.T) {
	compiler := newCompiler(t)
	for formula, want := range map[string]string{
		"date_diff('dya', today(), today())": `no unit "dya"`,
		"strptime('Lin', '%Y')":              `"Lin" does not have the format "%Y"`,
		"cast(today() as int)":               "a date or a time cannot be cast",
		"cast(5 as date)":                    "only text can be cast",
		"cast('2025-13-45' || '' as date)":   `there is no date "2025-13-45"`,
		"cast('Lin' as boolean)":             `"Lin" is not true or false`,
		"today() + cast('Lin' as interval)":  `"Lin" is not an interval`,
		"3 * " + strings.Repeat("9", 38):     "multiplication has too many digits",
		"left('a', 99999999999)":             "too large",
		"json_extract_string('Lin', '$.a')":  `"Lin" is not JSON`,
		"now() at time zone 'Mars'":          "no time zone 'Mars'",
		"make_date(2025, 13, 1)":             "there is no date",
		"regexp_extract('a', '(')":           "regular expression is not valid",
		"regexp_replace('a', 'a', 'b', 'z')": `no flag "z"`,
		"sqrt(-1)":                           "the square root of a negative number",
	} {
		_, err := compiler.Constant(t.Context(), formula)
		if err == nil || !strings.Contains(err.Error(), want) || duckWords.MatchString(err.Error()) {
			t.Errorf("%s gave %v", formula, err)
		}
	}
}

func TestAnyJumbleGetsAnErrorThatPointsIntoIt(t *testing.T) {
	compiler := newCompiler(t)
	pieces := strings.Fields(`n name day order unit price 1 ' " ( ) [ ] , ; + & % = -- ? : case when then end in and if( left( （ “ 金额（元） ${least} ` + "`")
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		formula := ""
		for range 1 + random.IntN(7) {
			formula += pieces[random.IntN(len(pieces))] + []string{"", " "}[random.IntN(2)]
		}
		_, err := compiler.Value(t.Context(), formula, awkward)
		located, ok := errors.AsType[*Error](err)
		if err != nil && (!ok || located.Offset > len(formula) || duckWords.MatchString(err.Error())) {
			t.Errorf("%s gave %v", formula, err)
		}
	}
}
