package examples

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"decant/engine/cells"
	"decant/engine/rel"
)

// table reads lines of cells between bars. The columns are a, b and so on, and the last cell of a line is its example.
func table(lines ...string) (l *Learner, rows []Row, given []Example) {
	for _, line := range lines {
		texts := strings.Split(line, "|")
		var row Row
		for _, text := range texts[:len(texts)-1] {
			row = append(row, cell{Text: text, Null: text == ""})
		}
		rows = append(rows, row)
		if want := texts[len(texts)-1]; want != "" {
			given = append(given, Example{row, want})
		}
	}
	var schema rel.Schema
	for i := range rows[0] {
		var texts []string
		for _, row := range rows {
			texts = append(texts, row[i].Text)
		}
		schema = append(schema, rel.Column{Name: strings.Repeat(string(rune('a'+i%26)), 1+i/26), Type: cells.TypeOf(texts...)})
	}
	return NewLearner(schema, schema.All(), rows, time.UTC), rows, given
}

func TestLearnsTheFormulaThatIsMeant(t *testing.T) {
	for want, lines := range map[string][]string{
		`lower(left(a, 1)) || lower(b) || '@example.com'`:   {"Omar|Haddad|ohaddad@example.com", "Eva|Berg|", "Jian|Wu|"},
		`upper(split_part(a, ' ', -1))`:                     {"Omar Haddad|HADDAD", "Eva M. Berg|BERG", "Jian Wu|"},
		`regexp_extract(a, 'id=(\d+)', 1)`:                  {"/a?x=1&id=77|77", "/b?id=305&y=4|305", "/c?z=9&id=6&y=1|"},
		`regexp_extract(a, '省(\p{Han}+)市', 1)`:              {"广东省深圳市南山区|深圳", "黑龙江省哈尔滨市道里区|哈尔滨", "浙江省杭州市西湖区|"},
		`left(a, 3) || '****' || right(a, 4)`:               {"13920573717|139****3717", "18105818825|", "15241237993|"},
		`'$' || format_number(a, '#,##0.00')`:               {"1234.5|$1,234.50", "7|", "0.125|"},
		`format_number(a * 100, '0.0') || '%'`:              {"0.1256|12.6%", "0.5|50.0%", "1|"},
		`format_number(a, '00000')`:                         {"42|00042", "1234567|", "7|"},
		`strftime(a, '%Y年%-m月%-d日')`:                        {"2025-03-04|2025年3月4日", "2024-12-31|"},
		`'Q' || quarter(a) || strftime(a, ' %Y')`:           {"2025-08-14|Q3 2025", "2024-12-31|"},
		`case a when 'M' then 'male' when 'F' then 'w' end`: {"M|male", "F|w", "M|", "F|", "M|"},
		`if(b is null, a, a || ' (' || b || ')')`:           {"Omar|sales|Omar (sales)", "Eva||Eva", "Jian|it|", "Li||"},

		`initcap(replace(split_part(a, '@', 1), '.', ' '))`:                {"omar.haddad@a.com|Omar Haddad", "eva.m.berg@b.org|Eva M Berg", "wu@c.cn|"},
		`regexp_replace(split_part(a, '/', 3), '^www\.', '', 'g')`:         {"http://www.a.com/x|a.com", "http://news.b.co.uk/y|news.b.co.uk", "https://www.c.dev|"},
		`regexp_replace(a, '有限公司$', '', 'g')`:                              {"远山科技有限公司|远山科技", "河东商业银行|河东商业银行", "青松有限公司|"},
		`lower(regexp_replace(a, '(\p{Ll})(\p{Lu})', '\1_\2', 'g'))`:       {"firstName|first_name", "orderLineId|order_line_id", "id|"},
		`left(a, 1) || repeat('*', length(a) - 1)`:                         {"张三|张*", "李小龙|李**", "欧阳娜娜|"},
		`strftime(try_strptime(substr(a, 7, 8), '%Y%m%d'), '%Y年%-m月%-d日')`: {"110101199003071234|1990年3月7日", "31011519851225567X|"},
		`format_number(a, '0.00')`:                                         {"1.234,56 €|1234.56", "12,50 €|12.50", "1.000.000,00 €|"},

		`(floor(a / 10) * 10) || '-' || (floor(a / 10) * 10 + 9)`:       {"34|30-39", "7|", "120|"},
		`strftime(try_strptime(a, ['%d %b %Y', '%m%d%Y']), '%Y-%m-%d')`: {"17 Dec 1973|1973-12-17", "01311846|", "3 Feb 2001|"},
		`strftime(time_bucket(interval 15 minute, a), '%H:%M')`:         {"2025-03-04 09:52:10|09:45", "2025-03-05 17:20:00|17:15"},
	} {
		l, _, given := table(lines...)
		learnt, err := l.Learn(t.Context(), given)
		if err != nil {
			t.Errorf("%s: %v", want, err)
		} else if learnt.Text != want {
			t.Errorf("got  %s\nwant %s", learnt.Text, want)
		}
	}
}

func TestCommasWithinTextKeepTheirMeaning(t *testing.T) {
	for want, lines := range map[string][]string{
		"12.5":     {"net 1.234,56 kg|1234.6", "net 12,50 kg|"},
		"125000.0": {"net 12.57 kg|12.6", "net 1,25,000 kg|125000.0", "net 1,25,000.04 kg|"},
	} {
		l, rows, given := table(lines...)
		learnt, err := l.Learn(t.Context(), given)
		if err != nil {
			t.Errorf("%v: %v", lines, err)
		} else if got := learnt.Guess(rows[len(rows)-1]).Text; got != want {
			t.Errorf("%s gives %s, want %s", learnt.Text, got, want)
		}
	}
}

func TestRowsInDoubt(t *testing.T) {
	for want, lines := range map[string][]string{
		`2: "Berg" or "Maria"?`:         {"Omar Haddad|Haddad", "Jian Wu|", "Eva Maria Berg|", "|"},
		`2: a part is missing from "#"`: {"ab12c|#12", "c345de|#345", "none|", "x6y|"},
		`1: the formula gives nothing`:  {"Omar|Haddad|Haddad, Omar", "Eva||", "Jian|Wu|"},
	} {
		l, rows, given := table(lines...)
		learnt, err := l.Learn(t.Context(), given)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for row, guess := range learnt.Guesses(t.Context(), rows) {
			if guess.Doubt != Sure {
				got = append(got, fmt.Sprint(row, ": ", guess.Question()))
			}
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s: got %q, want %s", learnt.Text, got, want)
		}
	}
}

func TestEveryExampleCounts(t *testing.T) {
	lines := []string{"Al Wu|Wu", "Bo Li|Li", "Cy Ng|Ng", "Di Ho|Ho", "Ed van Dam|van Dam"}
	l, rows, given := table(lines...)
	learnt, err := l.Learn(t.Context(), given)
	if err != nil || learnt.Guess(rows[4]).Text != "van Dam" {
		t.Errorf("the last example was missed: %v", err)
	}
	l, _, given = table(append(lines, "Fy Oz|unrelated")...)
	_, err = l.Learn(t.Context(), given)
	if none, ok := errors.AsType[*NoFormulaError](err); !ok || none.Example != 5 {
		t.Errorf("got %#v, want the last example blamed", err)
	}
}

func BenchmarkLearn(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	word := func() string {
		return strings.Fields("Oslo Pune lima 北京 rice tea north ID sum due")[r.IntN(10)] + fmt.Sprint(r.IntN(900))
	}
	prose := func(words int) string {
		var text strings.Builder
		for range words {
			text.WriteString(word() + []string{" ", " ", ", ", "-"}[r.IntN(4)])
		}
		return text.String()
	}
	for _, size := range []struct{ columns, words int }{{3, 3}, {50, 3}, {50, 30}, {50, 1000}} {
		for _, solvable := range []bool{true, false} {
			var lines []string
			for n := range 200 {
				var texts []string
				for i := range size.columns {
					texts = append(texts, []string{prose(size.words), time.Unix(r.Int64N(2e9), 0).UTC().Format(time.DateTime), fmt.Sprint(r.IntN(1e6))}[i%3])
				}
				want := ""
				if n < 3 && solvable {
					want = strings.ToUpper(strings.Fields(texts[0])[0]) + " " + texts[1][:7] + " #" + texts[2]
				} else if n < 3 {
					want = prose(4)
				}
				lines = append(lines, strings.Join(append(texts, want), "|"))
			}
			l, rows, given := table(lines...)
			var schema rel.Schema
			for _, c := range l.columns {
				schema = append(schema, c.Column)
			}
			b.Run(fmt.Sprintf("columns=%d/words=%d/solvable=%t", size.columns, size.words, solvable), func(b *testing.B) {
				for b.Loop() {
					if _, err := NewLearner(schema, schema.All(), rows, time.UTC).Learn(b.Context(), given); solvable && err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
