package cells

import (
	"strings"
	"testing"

	"decant/engine/diag"
	"decant/engine/rel"
)

func TestParseAmount(t *testing.T) {
	for mark, cases := range map[byte]map[string]string{
		'.': {
			"$1,234.50": "1234.50 $", "-$2.75": "-2.75 $", "$-2.75": "-2.75 $", "($1,250.00)": "-1250.00 $", "$ (5)": "-5 $",
			"(200.00)": "-200.00 ", "200.00-": "-200.00 ", "−8": "-8 ", "¥12": "12 ¥", "￥12": "12 ¥", "12元": "12 元", "HK$5": "5 HK$",
			"USD 5": "5 USD", "Rs. 1,25,000.50": "125000.50 Rs.", "12,34,56,789": "123456789 ", "１，２３４．５": "1234.5 ",
			"12.5%": "0.125 %", "-7 %": "-0.07 %", "1,250%": "12.50 %", ".5%": "0.005 %", "0%": "0.00 %",
			"--5": "", "-(5)": "", "$$5": "", "$5%": "", "%5": "", "$": "", "()": "", "-": "", "$1e3": "", "1,2,000": "",
			"100，200": "", "TOP 10": "", "12 kg": "", "5万元": "",
			"EUR2024": "", "INR-10": "", "$0010": "", "¥1,000-": "", "EUR12.50": "12.50 EUR", "USD -5": "-5 USD",
		},
		',': {"12,50 €": "12.50 €", "1.234,5\u00a0zł": "1234.5 zł", "12,5%": "0.125 %", "1,25,000": "", "$1.50": ""},
	} {
		for text, want := range cases {
			var number Number
			got := ""
			if unit, ok := number.ParseAmount([]byte(text), mark); ok {
				got = string(number.AppendPlain(nil)) + " " + string(unit)
			}
			if got != want {
				t.Errorf("%s with %c: got %q, want %q", text, mark, got, want)
			}
		}
	}
}

func TestAComplaintSaysWhatIsOddAndDoesNotAdviseNulls(t *testing.T) {
	dollars := rel.Column{Name: "n", Type: rel.Type{Kind: rel.Decimal, Scale: 2, Amounts: true, Unit: "$", HasInvalid: true}}
	for cell, want := range map[string]string{
		"€7": "is in €, and others are in $", "7,5": `decimal mark, "."`, "7 kg": `the unit "kg"`, "7\u200b": "U+200B", "7..5": "not a number",
	} {
		got := InvalidValue(diag.Place{}, dollars, []byte(cell)).Error()
		if !strings.Contains(got, want) || strings.Contains(got, "nulls") {
			t.Errorf("%s gave %s, want %s", cell, got, want)
		}
	}
}
