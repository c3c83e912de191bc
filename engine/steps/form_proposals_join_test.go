package steps

import (
	"slices"
	"strings"
	"testing"

	"decant/engine/rel"
)

func TestProposeKeysPrefersAKeyToChanceMatches(t *testing.T) {
	orders := View{
		Columns: rel.Untyped([]string{"qty", "status", "customer_id"}),
		Rows:    [][]string{{"1", "ok", "2"}, {"1", "ok", "3"}, {"2", "ok", "3"}, {"50", "ok", ""}},
	}
	customers := View{
		Columns: rel.Untyped([]string{"status", "id"}),
		Rows:    [][]string{{"ok", "1"}, {"ok", "2"}, {"ok", "3"}, {"ok", "4"}, {"ok", "5"}, {"ok", "6"}, {"ok", "7"}, {"ok", "8"}},
	}
	best := ProposeKeys(orders, customers)[0]
	if best.Fields().Get("keys").Items()[0].Get("left").Text() != "customer_id" || best.Right != "id" || best.Rate != 0.75 || !best.Unique {
		t.Errorf("proposed %+v", best)
	}
}

func TestProposeKeysBeyondEqualOnes(t *testing.T) {
	date, money, text, whole := rel.Of(rel.Date), rel.Type{Kind: rel.Decimal, Scale: 2}, rel.Of(rel.Text), rel.Of(rel.Integer)
	view := func(a string, aType rel.Type, b string, bType rel.Type, rows ...[]string) View {
		return View{Columns: rel.Schema{{Name: a, Type: aType}, {Name: b, Type: bType}}, Rows: rows}
	}
	type row = []string
	for _, c := range []struct {
		left, right View
		want        []string
	}{
		{
			view("日期", date, "收入", money, row{"2025-03-06", "5.50"}, row{"2025-04-06", "5.50"}),
			view("记账日", date, "借方", money, row{"2025-03-01", "5.5"}, row{"2025-04-05", "5.5"}),
			[]string{"100%  收入 = 借方, 日期 within 7 days of 记账日, each row once", "100%  收入 = 借方  (the other side repeats it)"},
		},
		{ // ids are no amounts, however close their dates
			view("ordered", date, "id", whole, row{"2025-03-02", "1"}), view("joined", date, "id", whole, row{"2025-03-01", "1"}),
			[]string{"100%  id = id"},
		},
		{
			view("day", date, "n", whole, row{"2025-03-01", "1"}, row{"2025-03-02", "2"}), view("day", date, "rate", money, row{"2025-03-01", "7.10"}),
			[]string{"50%  day = day", "100%  the latest day at or before day"},
		},
		{
			view("who", text, "n", whole, row{"ZURICH RE", "1"}, row{"Globex Limted", "2"}), view("firm", text, "id", whole, row{"Zürich Re", "7"}),
			[]string{"50%  who = firm, whatever the case, accents and spaces", "≥50%  who is like firm, with typos"},
		},
	} {
		var got []string
		for _, match := range ProposeKeys(c.left, c.right) {
			got = append(got, strings.TrimSpace(match.String()))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
