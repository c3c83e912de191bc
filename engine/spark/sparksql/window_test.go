package sparksql

import (
	"errors"
	"math/big"
	"strings"
	"testing"
	"time"

	"decant/engine/diag"
	"decant/engine/rel"
)

func TestAnalysisThatOnlyTheLocalEngineHasIsRefused(t *testing.T) {
	scan := scanOf(Database{}, "a")
	scan.Columns[0].Type = rel.Of(rel.Integer)
	in, number := rel.Over(scan), rel.Value{T: rel.Of(rel.Integer)}
	window := func(op rel.WindowOp, arg rel.Expr) rel.Node {
		return &rel.Window{Unary: in, Added: []rel.WindowColumn{{Name: "b", Op: op, Arg: arg}}}
	}
	for says, plan := range map[string]rel.Node{
		"group_total":      window(rel.PartitionSum, number),
		"percent_change":   window(rel.RelativeChange, number),
		"moving_sum":       window(rel.MovingSum, number),
		"their first rows": window(rel.PartitionOrder, nil),
		"percentile":       &rel.Aggregate{Unary: in, Aggs: []rel.Agg{{Name: "b", Op: rel.Percentile, Arg: number, At: big.NewRat(1, 2)}}},
		"collate":          &rel.Sort{Unary: in, Keys: []rel.SortKey{{Expr: rel.Cell{}, Collation: rel.Collation{Language: "de"}}}},
	} {
		_, err := Compile(plan, diag.Step{}, Options{Zone: time.UTC})
		if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want a refusal with %q", err, says)
		}
	}
}
