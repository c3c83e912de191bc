package replay_test

import (
	"strings"
	"testing"
)

func TestAnyFunctionTakesAColumnOfEmptyText(t *testing.T) {
	var cases []formulaCase
	for _, formula := range []string{"sin(a)", "gcd(a, 2)", "a & 1", "dayname(a)", "age(a)", "to_days(a)", "isnan(coalesce(a, a))"} {
		cases = append(cases, formulaCase{formula + " is null", "true|true"})
	}
	checkFormulas(t, "k,a\nx,\"\"\ny,\n", "UTC", cases)
	late := "a,k\n" + strings.Repeat("\"\",x\n", pastTheHead) + "6,y\n"
	checkCells(t, late, "- derive: {name: a, formula: 'gcd(a, 4)'}\n- filter: {where: a is not null}", "2,y")
}

func TestDeepNestsOfGreatestAndLeastGiveTheCell(t *testing.T) {
	nest := func(inner, outer string) string {
		for range 20 {
			inner = strings.Replace(outer, "…", inner, 1)
		}
		return inner
	}
	checkFormulas(t, "a,b,c\n1.10,1.1,7.0\n9.00,2,7.0\n,,\n0.50,2.0,\n", "UTC", []formulaCase{
		{nest("a", "least(greatest(…, b), c)"), "1.10|7.0||2.0"},
		{nest("a", "least(c, greatest(b, …))"), "1.1|7.0||2.0"},
		{nest("a", "greatest(coalesce(least(…, c), 0), 1)"), "1.10|7.0|1|1"},
		{nest("a", "greatest(if(c > 0, …, null), b)"), "1.10|9.00||2.0"},
		{nest("a", "least(case when b = 2 then 0.250 when a > 0 then … else c end, c)"), "1.10|0.250||0.250"},
		{"greatest(" + strings.Repeat("a, ", 50) + "b)", "1.10|9.00||2.0"},
	})
	const instants = "a,b\n2025-10-26T02:50:00+02:00,2025-10-26T02:10:00+01:00\n"
	checkFormulas(t, instants, "Europe/Paris", []formulaCase{
		{nest("a", "greatest(…, b)"), "2025-10-26T02:10:00+01:00"},
		{nest("a", "greatest(if(a < b, …, b), a)"), "2025-10-26T02:50:00+02:00"},
		{nest("b", "least(…, a)"), "2025-10-26T02:50:00+02:00"},
	})
}
