package file

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

type layoutCase struct{ name, text, fields, want, says string }

// checkLayouts reads each case, in which " / " parts the lines.
func checkLayouts(t *testing.T, cases []layoutCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			r := readSource(fieldsFor(fileWith(t, "in.csv", strings.ReplaceAll(c.text, " / ", "\n")+"\n"), c.fields))
			reason, fails := strings.CutPrefix(c.want, "fails: ")
			if got := r.String(); fails && !strings.Contains(got, reason) || !fails && (got != c.want || !strings.Contains(r.notes(), c.says)) {
				t.Errorf("got  %.300q\nwant %.300q, %q", got, c.want, c.says)
			}
		})
	}
}

func TestHeadersAreFound(t *testing.T) {
	const clean = "day·payee·sum / 2025-03-01·Shop·4.50 / 2025-03-02·Cafe·3"
	const table = "day,payee,sum / 2025-03-01,Shop,4.50 / 2025-03-02,Cafe,3"
	checkLayouts(t, []layoutCase{
		{"none", "a,1.5 / b,2.5", "", "column_1·column_2 / a·1.5 / b·2.5", "give 1 as header"},
		{"none in one column", "5 / 6", "", "column_1 / 5 / 6", ""},
		{"none, with years below", "Ann,2019 / Bo,2020", "", "column_1·column_2 / Ann·2019 / Bo·2020", ""},
		{"none, with addresses", "Ann,a@x.org / Bo,b@x.org", "", "column_1·column_2 / Ann·a@x.org / Bo·b@x.org", ""},
		{"none, below a title", "Readings of May /  / 1.5,2 / 2.5,3", "", "column_1·column_2 / 1.5·2 / 2.5·3", "skipped 2 lines"},
		{"none, with codes", "A001,Ann / A002,Bo / A003,Cy", "", "column_1·column_2 / A001·Ann / A002·Bo / A003·Cy", ""},
		{"none, with words that come again", "p,x,s / e,x,s / p,y,n", "", "column_1·column_2·column_3 / p·x·s / e·x·s / p·y·n", ""},
		{"none, with a short first row", "1,2 / 3,4,5 / 6,7,9", "", "column_1·column_2·column_3 / 1·2·␀ / 3·4·5 / 6·7·9", "padded 1"},
		{"none, with years far below", "Ann,2019 / Bo, / Cy, / Di, / Ed,2020", "", "column_1·column_2 / Ann·2019 / Bo·␀ / Cy·␀ / Di·␀ / Ed·2020", ""},
		{"none, with open periods", "a,2025-01-01,2025-01-05 / b,2025-01-02,", "", "column_1·column_2·column_3 / a·2025-01-01·2025-01-05 / b·2025-01-02·␀", ""},
		{"none, with hosts", "10.0.0.1,up / 10.0.0.2,down", "", "column_1·column_2 / 10.0.0.1·up / 10.0.0.2·down", ""},
		{"none, with logged times", "2025-01-01 10:00:00,123|up / 2025-01-01 10:00:01,456|down", "",
			"column_1·column_2 / 2025-01-01 10:00:00,123·up / 2025-01-01 10:00:01,456·down", ""},
		{"years above numbers like years", "land,2024,2025 / x,1900,2000 / y,5,6", "", "land·2024·2025 / x·1900·2000 / y·5·6", ""},
		{"one day", "shop,2025-01-31 / x,1 / y,3", "", "shop·2025-01-31 / x·1 / y·3", ""},
		{"truth values above numbers", "q,true,false / a,5,6", "", "q·true·false / a·5·6", ""},
		{"a name that starts with #", "# of items,name / many,Ann / 2,Bo / 3,Cy", "", "# of items·name / many·Ann / 2·Bo / 3·Cy", ""},
		{"a first row like a unit", "item,price / Tea,(free) / Jam,12 / Ham,14", "", "item·price / Tea·(free) / Jam·12 / Ham·14", ""},
		{"sizes", "id,10,25,100 / a,0.5,0.2,0.1 / b,0.4,0.3,0.2", "", "id·10·25·100 / a·0.5·0.2·0.1 / b·0.4·0.3·0.2", ""},
		{"a count below names", ",A,B,C / x,1,2,3 / y,4,5,7", "", "column_1·A·B·C / x·1·2·3 / y·4·5·7", ""},
		{"a range wider than the header", "k,v / a,1 / b,2,x", "range: A:D", "k·v·column_3 / a·1·␀ / b·2·x", ""},
		{"stated", "a,1.5 / b,2.5", "header: 1", "a·1.5 / b·2.5", ""},
		{"years", "land,2024,2025 / x,1,2", "", "land·2024·2025 / x·1·2", ""},
		{"one year", "land,2024 / x,1.5", "", "land·2024 / x·1.5", ""},
		{"days", "shop,2025-01-01,2025-01-02 / x,1,2", "", "shop·2025-01-01·2025-01-02 / x·1·2", ""},
		{"a count", "0,1,2 / 7,3,9", "", "0·1·2 / 7·3·9", "although it has numbers"},
		{"a corner", ",0.5,0.7 / a,1,2 / b,3,4", "", "column_1·0.5·0.7 / a·1·2 / b·3·4", ""},
		{"padded titles", "Wallet,, / Period: March,, / ---- details ----,, / " + table, "", clean, "skipped 3 lines"},
		{"a long notice", strings.Repeat("Read this first, and this too. / ", 300) + table, "", clean, "skipped 300 lines"},
		{"a longer notice", strings.Repeat("# a line of the licence / ", 20_000) + table, "", clean, "skipped 20,000 lines"},
		{"details", "Account:,12, / Opened:,2020-01-01, / " + table, "", clean, ""},
		{"details with no colon", "Report,Sales / Account,12 / Period,2025-01-01 /  / " + table, "", clean, ""},
		{"a date at the right", "Sales report,,2025-01-01 / " + table, "", clean, ""},
		{"a unit at the right", "销售报表,, / ,,单位：元 / " + table, "", clean, ""},
		{"an instrument", "Operator,Ann / Points,3 / x,y / 1,2 / 3,4 / 5,6", "", "x·y / 1·2 / 3·4 / 5·6", ""},
		{"a margin", ",,, / ,Report,, / ,k,v,w / ,a,1,2 / ,b,3,4", "", "k·v·w / a·1·2 / b·3·4", ""},
		{"two rows", ",Men,,Women, / land,2023,2024,2023,2024 / x,1,2,3,4", "", "land·Men 2023·Men 2024·Women 2023·Women 2024 / x·1·2·3·4", "lines 1-2"},
		{"a name in the upper row", "land,Sales, / ,Q1,Q2 / x,1,2", "", "land·Sales Q1·Sales Q2 / x·1·2", ""},
		{"units", "time,mass / (s),(kg) / 1,2", "", "time (s)·mass (kg) / 1·2", ""},
		{"a logger's three rows", "TOA5,Hill,CR1000,1234,T1 / TIME,Batt,Temp / TS,Volts,Deg C / ,Min,Avg / 10:00,12.5,3.2 / 10:10,12.4,3.3 / 10:20,12.4,3.5", "",
			"TIME TS·Batt Volts Min·Temp Deg C Avg / 10:00·12.5·3.2 / 10:10·12.4·3.3 / 10:20·12.4·3.5", "lines 2-4"},
		{"stated rows", "T / a,b / c,d / e,f", "header: 2-3", "a c·b d / e·f", ""},
		{"a word in the first row", "name,x,y / Ann,absent,absent / Bo,1,2 / Cy,3,4", "", "name·x·y / Ann·absent·absent / Bo·1·2 / Cy·3·4", ""},
		{"a rule below", "k,v / ---,--- / a,1", "", "k·v / a·1", "dashes"},
		{"short", "id,x / 1,0.5,a / 2,0.7,b", "", "id·x·column_3 / 1·0.5·a / 2·0.7·b", "no name"},
		{"R's row numbers", `"name","age" / "1","Ann",30 / "2","Bo",40`, "", "column_1·name·age / 1·Ann·30 / 2·Bo·40", ""},
		{"R's row names", "s1,s2 / geneA,1,2 / geneB,3,4", "", "column_1·s1·s2 / geneA·1·2 / geneB·3·4", ""},
		{"unquoted decimal commas", "item,price / a,1,5 / b,2,75", "", "item·price·column_3 / a·1·5 / b·2·75", "decimal comma"},
		{"commas in a semicolon file", "Name, Vorname;Betrag, EUR / Koch, Jan;12,50 / Meier, Eva;3,20", "",
			"Name, Vorname·Betrag, EUR / Koch, Jan·12,50 / Meier, Eva·3,20", ""},
		{"commas in a semicolon file with a note", "Name;Betrag, EUR / Jan;12,50 / Eva;3,20 /  / Stand: 1. Januar, 2025", "", "Name·Betrag, EUR / Jan·12,50 / Eva·3,20", ""},
		{"semicolons in a comma file with no header", "1, a;b, 5 / 2, c;d, 6", "", "column_1·column_2·column_3 / 1·a;b·5 / 2·c;d·6", ""},
		{"commas in the names of a semicolon file", "Name, Vorname;Ort, Land / Koch, Jan;Bonn, DE / Meier, Eva;Wien, AT", "",
			"Name, Vorname·Ort, Land / Koch, Jan·Bonn, DE / Meier, Eva·Wien, AT", ""},
		{"semicolons in a comma file", "id, tags / 1, a;b / 2, c;d", "", "id·tags / 1·a;b / 2·c;d", ""},
		{"a stray row", "k,v / a,1 / b,2,3 / c,4", "", "fails: in.csv:3: this row has 3 cells", ""},
		{"a late value", "k,v, / " + strings.Repeat("a,1, / ", 2000) + "b,2,x", "", "k·v·column_3 / " + strings.Repeat("a·1·␀ / ", 2000) + "b·2·x", ""},
		{"stacked tables", table + " /  / item,n,m / a,1,2 / b,3,4", "", "fails: several tables: A1:C3, A5:C", ""},
		{"a small table on top", "城市,金额 / 北京,1 / 上海,2 /  / " + table, "", "fails: several tables: A1:B3, A5:C", ""},
		{"tables side by side", "shop,n,,item,m / A,5,,tea,2 / B,6,,, / C,7,,,", "", "fails: several tables: A1:B4, D1:E2", ""},
		{"a spacer", "land,a,b,,c,d / x,1,2,,3,4 / y,1,2,,3,4", "", "land·a·b·column_4·c·d / x·1·2·␀·3·4 / y·1·2·␀·3·4", ""},
		{"a range", "shop,n,,item,m / A,5,,tea,2 / B,6,,rice,3 / C,7,,x,y,z", "range: D1:E3", "item·m / tea·2 / rice·3", ""},
	})
}

func TestWhatIsNotDataIsLeftOut(t *testing.T) {
	const table, clean = "k,v / a,120 / b,80 / ", "k·v / a·120 / b·80"
	checkLayouts(t, []layoutCase{
		{"a total", table + "Total,200", "", clean, `in.csv:4: left out 1 total on line 4, "Total"`},
		{"a Chinese total", table + "合  计：,200", "", clean, ""},
		{"a total after a byte order mark", "\ufeff" + table + "Total,200", "", clean, ""},
		{"a kept total", table + "Total,200", "totals: keep", clean + " / Total·200", ""},
		{"money", `k,v / a,$900.50 / b,"$1,100.00" / TOTAL,"$2,000.50"`, "", "k·v / a·$900.50 / b·$1,100.00", ""},
		{"hours", "k,v / a,8:15 / b,7:50 / Total,16:05", "", "k·v / a·8:15 / b·7:50", ""},
		{"a mean beside a sum", "k,n,p / a,100,2 / b,300,4 / Total,400,3", "", "k·n·p / a·100·2 / b·300·4", ""},
		{"levels", "r,c,v / N,a,1 / N,b,2 / N,Subtotal,3 / N,c,4 / N,Subtotal,4 / N Total,,7 / S,d,5 / S,Subtotal,5 / S Total,,5 / Grand Total,,12", "",
			"r·c·v / N·a·1 / N·b·2 / N·c·4 / S·d·5", "left out 3 more totals"},
		{"a group of one row", "k,v / South,3 / South,4 / Total for South,7 / North,5 / Total for North,5", "", "k·v / South·3 / South·4 / North·5", ""},
		{"a product after its brand", "k,v / Colgate,5 / Colgate Total,5 / Crest,3", "", "k·v / Colgate·5 / Colgate Total·5 / Crest·3", "by chance"},
		{"a product with its own id", "id,k,n,p / 1,Colgate,5,3 / 2,Colgate Total,5,3 / 3,Crest,1,2", "",
			"id·k·n·p / 1·Colgate·5·3 / 2·Colgate Total·5·3 / 3·Crest·1·2", "by chance"},
		{"dated totals", "d,k,v / 2025-01-01,a,120 / 2025-01-05,b,135 / 2025-01-31,January Total,255 / 2025-02-01,c,137 / 2025-02-28,February Total,137", "",
			"d·k·v / 2025-01-01·a·120 / 2025-01-05·b·135 / 2025-02-01·c·137", ""},
		{"totals with codes", "code,k,v / 4000,Sales,1200 / 4010,Fees,350 / 4099,Total Sales,1550 / 5000,Rent,300 / 5099,Total Rent,300", "",
			"code·k·v / 4000·Sales·1200 / 4010·Fees·350 / 5000·Rent·300", ""},
		{"a company near a sum", "k,v / A,100 / B,200 / Subtotal,300 / Shell,1200 / BP,900 / Total Energies,2000 / Esso,700 / Subtotal,4800", "totals: skip",
			"k·v / A·100 / B·200 / Shell·1200 / BP·900 / Total Energies·2000 / Esso·700", ""},
		{"a quarter to date", table + "一季度累计,200", "", clean, ""},
		{"a net amount", table + "Gesamtbetrag (netto),200", "", clean, ""},
		{"a station with its own date", "d,k,v / 2025-01-01,Paris,2 / 2025-01-02,Paris,3 / 2025-01-03,Total Paris,5 / 2025-01-04,Lyon,1", "",
			"d·k·v / 2025-01-01·Paris·2 / 2025-01-02·Paris·3 / 2025-01-03·Total Paris·5 / 2025-01-04·Lyon·1", "by chance"},
		{"an account that accumulates", "k,v / 固定资产,100 / 存货,200 / 累计折旧,300 / 现金,5", "", "k·v / 固定资产·100 / 存货·200 / 累计折旧·300 / 现金·5", ""},
		{"a subtotal that is a little off", "k,v / N,101 / N,102 / N Total,204 / S,150 / S,151 / S Total,301", "",
			"k·v / N·101 / N·102 / N Total·204 / S·150 / S·151", "totals: skip"},
		{"totals after a skipped one", "k,v / N,5 / N Total,5 / S,3 / S,4 / S Total,7", "totals: skip", "k·v / N·5 / S·3 / S·4", ""},
		{"a total with a unit", table + "Grand Total (USD),200", "", clean, ""},
		{"a Chinese total with a unit", table + "本月合计（元）,200", "", clean, ""},
		{"a subtotal in two words", table + "Sub Total A,200", "", clean, ""},
		{"a group of one row under a heading", "k,v / North, / a,5 / North Total,5 / South, / b,3 / South Total,3", "", "k·v / North·␀ / a·5 / South·␀ / b·3", ""},
		{"a group of one row, by another name", "k,v / N,5 / Total for region 1,5 / S,3", "", "k·v / N·5 / Total for region 1·5 / S·3", "by chance"},
		{"a product by chance", "k,n,p / Colgate Max,5,3 / Colgate Total,5,3 / Crest,1,2", "", "k·n·p / Colgate Max·5·3 / Colgate Total·5·3 / Crest·1·2", "by chance"},
		{"a product by chance, skipped", "k,v / a,2 / b,3 / Fruit Total,5 / c,1", "totals: skip", "k·v / a·2 / b·3 / c·1", ""},
		{"a ledger", "月,日,凭证,科目,摘要,借方 / 1,5,记1,现金,收款,120 / 1,9,记2,现金,收款,80 / 1,31,,,本月合计,200 / 1,31,,,本年累计,200 / " +
			"2,3,记3,现金,收款,50 / 2,28,,,本月合计,50 / 2,28,,,本年累计,250", "",
			"月·日·凭证·科目·摘要·借方 / 1·5·记1·现金·收款·120 / 1·9·记2·现金·收款·80 / 2·3·记3·现金·收款·50", ""},
		{"a ledger that starts in mid-year", "摘要,借方 / a,120 / b,80 / 本月合计,200 / 本年累计,950 / c,1", "", "摘要·借方 / a·120 / b·80 / 本年累计·950 / c·1", "totals: skip"},
		{"German", "k,v / Nord,2 / Nord,3 / Nord Ergebnis,5 / Süd,4 / Summe Süd,4 / Gesamtergebnis,9", "", "k·v / Nord·2 / Nord·3 / Süd·4", ""},
		{"French", table + "Totaux,200", "", clean, ""},
		{"Russian", "k,v / Юг,2 / Юг,3 / Юг Итог,5 / Общий итог,5", "", "k·v / Юг·2 / Юг·3", ""},
		{"no label", table + ",200", "", clean, ""},
		{"no label and no sum", table + ",7", "", clean + " / ␀·7", ""},
		{"a customer", "k,v / a,120 / Total,120.5 / b,80 / Total,320.5", "", "k·v / a·120 / Total·120.5 / b·80", ""},
		{"a customer by chance", "k,v / a,1 / Total,1 / b,2", "", "k·v / a·1 / Total·1 / b·2", ""},
		{"a name that starts alike", table + "Total Energies,45", "", clean + " / Total Energies·45", ""},
		{"no sum", table + "Total,45", "", clean + " / Total·45", "totals: skip"},
		{"no sum, skipped", table + "Total,45", "totals: skip", clean, ""},
		{"a total on top", "k,v / Total,200 / a,120 / b,80", "", "k·v / Total·200 / a·120 / b·80", "may be the total of those below"},
		{"a breakdown", table + "Total,200 / Of which:, / x,150 / y,50 / Total,200", "", clean, "lines 5-8"},
		{"the header again", table + "Page 1 of 2 / \ufeffk,v / c,1", "", clean + " / c·1", "the header again"},
		{"notes", table + " / Source: a register / Figures are rounded, see the annex, page 3", "", clean, "left out 2 lines of notes"},
		{"padded notes", "k,v,w / a,1,2 / b,3,4 / 制表人：张三,,审核：李四", "", "k·v·w / a·1·2 / b·3·4", ""},
		{"numbered notes", "k,a,b,c / x,1,2,3 / y,1,2,3 / ,,, / 1,Includes staff on leave,,", "", "k·a·b·c / x·1·2·3 / y·1·2·3", ""},
		{"figures below", "run,t / 1,10 / 2,12 / , / Average,11 / SD,1", "", "run·t / 1·10 / 2·12", "2 lines of notes"},
		{"a name that is a figure's", table + ", / Max,5", "", clean + " / Max·5", ""},
		{"a name that starts as a note does", table + "End of Days,", "", clean + " / End of Days·␀", ""},
		{"a note that starts so", table + "End of report,", "", clean, ""},
		{"names that all start so", "k,v / Page 1,5 / Page 2,7 / Page 3,", "", "k·v / Page 1·5 / Page 2·7 / Page 3·␀", ""},
		{"a wallet's summary", "k,v,w / a,1,2 / b,3,4 / ------ / 共2笔记录 / 已收入:0笔,0.00元 / 已支出:2笔,4.00元", "", "k·v·w / a·1·2 / b·3·4", "3 lines of notes"},
		{"a balance below the total", "day,k,v / 2025-01-01,a,120 / 2025-01-02,b,80 / ,Total,200 / ,Closing balance,950", "",
			"day·k·v / 2025-01-01·a·120 / 2025-01-02·b·80", "1 line of notes"},
		{"no sum, with a customer and a note", table + "Total,5 / c,7 / Total,999 / Source: x", "", clean + " / Total·5 / c·7 / Total·999", "footer: 2"},
		{"a bold total", table + "**Total**,200", "", clean, ""},
		{"a total with a footnote", table + "Total1,200", "", clean, ""},
		{"the mark that ends a DOS file", table + "\x1a", "", clean, ""},
		{"a count of rows", table + "(2 rows)", "", clean, ""},
		{"kept notes", table + "Source: x,", "footer: 0", clean + " / Source: x·␀", ""},
		{"a last row with no number", table + "Ann Lee,", "", clean + " / Ann Lee·␀", ""},
		{"a last row after a gap", table + ", / Ann Lee,", "", clean + " / Ann Lee·␀", ""},
		{"a heading", table + " / The southern part of town / c,1", "", clean + " / The southern part of town·␀ / c·1", "padded 1 short row"},
		{"a stated footer", table + "T,2,x / end,1 / ,", "footer: 2", clean, "left out 2 lines as the footer"},
	})
}

// TestTotalsInALongFile puts totals and notes at every distance from a block's end.
func TestTotalsInALongFile(t *testing.T) {
	const rows, every = 60_000, 7
	for _, fields := range []string{"", "encoding: gbk", "footer: 2"} { // decoded text is not read twice
		var text strings.Builder
		text.WriteString("item,qty\n")
		for row := 1; row <= rows; row++ {
			fmt.Fprintf(&text, "item number %d,3\n", row)
			if row > rows/2 && row%every == 0 {
				fmt.Fprintf(&text, "Subtotal,%d\n\nPage %d\nitem,qty\n", 3*map[bool]int{true: row, false: every}[row-every <= rows/2], row)
			}
		}
		fmt.Fprintf(&text, "Grand total,%d\nSource: here\nPage 9\n%s", 3*rows, strings.Repeat(",\n", 200_000))
		r := readSource(fieldsFor(fileWith(t, "in.csv", text.String()), fields))
		if r.failure != nil || len(r.rows) != rows || r.log.Unsettled() != nil {
			t.Errorf("{%s}: %d rows, %v\n%s", fields, len(r.rows), r.failure, r.notes())
		}
	}
}

// TestACleanTableLosesNothing draws tables that have a full header and nothing but data below it.
func TestACleanTableLosesNothing(t *testing.T) {
	kinds := [][]string{
		{"12", "7", "2024", "3.5", "", "NA", "pending"}, {"1", "2", "3"}, {"2025-01-02", "2024-12-31", "", "unknown", "tbc"},
		{"Ann Lee", "Bo", "张三", "", "Total Energies"}, {"a remark of some length", "ok", "see: annex", "", "", ""}, {"2020", "2021"},
		{"true", "false", ""}, {"$4.50", "-", "(3.07)", "$19.99"}, {"", "", "", "5"},
	}
	random := rand.New(rand.NewPCG(1, 4))
	for range 3000 {
		names := []string{"name", "day", "Unit price", "数量", "x", "Total"}
		random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		names = names[:1+random.IntN(len(names)-1)]
		columns := make([][]string, len(names))
		for i := range columns {
			columns[i] = kinds[random.IntN(len(kinds))]
		}
		lines, want := []string{strings.Join(names, ",")}, 0
		for range 1 + random.IntN(8) {
			var row []string
			for _, cells := range columns {
				row = append(row, cells[random.IntN(len(cells))])
			}
			if strings.Join(row, "") != "" {
				lines, want = append(lines, strings.Join(row, ",")), want+1
			}
		}
		text := strings.Join(lines, "\n") + "\n"
		if r := readSource(fieldsFor(fileWith(t, "in.csv", text), "")); r.failure != nil || len(r.rows) != want || !slices.Equal(r.schema.Names(), names) {
			t.Errorf("%s\nreads as %s", text, r)
		}
	}
}
