package e2e

import "testing"

const chartSales = `day,city,amount,qty
2025-01-05,Oslo,"$1,200.00",1
2025-01-05,北京,$400.00,2
2025-01-06,Oslo,$300.50,2
2025-01-07,北京,($650.00),3
2025-01-07,,NA,9
`

func TestWorkbenchBarsFollowTheStepAndShowTheirRows(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", chartSales, "r.yaml",
		"version: 1\nsource: {file: in.csv}\nsteps:\n- filter: {where: qty > 99}\n- drop: {columns: [city]}\n")
	s := openScreen(t, folder, "r.yaml").shows("step 2 of 2").press("[", "[").shows("$1,200.00")
	s.press("0", right, ",", right, ",", "C")
	s.shows("sum of amount by city", "all 5 rows", "Oslo $1,500.50", "北京 -$250.00", "left out: 1 row with an invalid amount")
	s.press(down).shows("北京 · -$250.00 · 2 rows (40%)")
	s.press(enter).shows("($650.00)", "$400.00").lacks("$300.50")
	s.press(escape).shows("北京 · -$250.00 · 2 rows (40%)")
	s.press("m").shows("mean of amount by city", "Oslo $750.25")
	s.press("]").shows("There are no rows to draw")
	s.press("]").shows(`this step has no column "city"`)
	s.press("[", "[").shows("Oslo $750.25")
	s.press(escape).lacks("mean of amount").shows("2 columns marked")
}

func TestWorkbenchChartsGoByTheTypes(t *testing.T) {
	t.Parallel()
	s := openScreen(t, folderWith(t, "in.csv", chartSales), "in.csv").shows("exact")
	s.press(",", right, ",", right, ",", "C", right, right, down).shows("sum of amount ($) per day, by city", "2025-01-07 · 北京 · -$650.00 · 1 row")
	s.press("-").shows("per week of day", "week from 2025-01-06 · 北京")
	s.press(escape, escape, ",", right, ",", "C").shows("qty ↑ against amount ($) →", "1 row · amount -$650.00 · qty 3")
	s.resize(40, 12).shows("1 row · amount -$650.00").resize(80, 24)
	s.press(escape, escape, "a", "图表").shows("key C").press(enter, right).shows("rows by qty", "2 · 2 rows (40%)")
	s.press(enter).shows("$400.00", "$300.50").lacks("$1,200.00")
	s.press("G", "W").shows("Why is", "in.csv:", "$300.50").lacks("$400.00")
}
