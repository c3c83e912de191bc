package steps

import (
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
	if best.Value().Get("left").Text() != "customer_id" || best.Right != "id" || best.Rate != 0.75 || !best.Unique {
		t.Errorf("proposed %+v", best)
	}
}
