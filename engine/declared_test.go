package engine_test

import (
	"context"
	"slices"
	"testing"

	"decant/engine"
	"decant/engine/rel"
)

func TestColumnsThatAJoinAddsDeclareNoSize(t *testing.T) {
	size := rel.Size{Kind: rel.Text, Length: 20}
	side := &engine.Scan{
		Columns: rel.Schema{{Name: "name", Type: rel.Of(rel.Text)}},
		Declare: func(context.Context) (rel.Declaration, error) { return rel.Declaration{Sizes: []rel.Size{size}}, nil },
	}
	for name, c := range map[string]struct {
		join rel.Join
		want []rel.Size
	}{
		"status": {rel.Join{Kind: rel.FullJoin, Status: true}, []rel.Size{size, size, {}}},
		"score":  {rel.Join{Kind: rel.LeftJoin, Similar: &rel.SimilarKey{}}, []rel.Size{size, size, {}}},
		"semi":   {rel.Join{Kind: rel.SemiJoin, Similar: &rel.SimilarKey{}}, []rel.Size{size}},
	} {
		c.join.Left, c.join.Right = side, side
		declared, err := engine.Declared(t.Context(), &c.join)
		if err != nil || !slices.Equal(declared.Sizes, c.want) {
			t.Errorf("%s: sizes are %v, %v; want %v", name, declared.Sizes, err, c.want)
		}
	}
}
