package steps

import (
	"math"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "limit", Rank: 40,
		Summary: "Keep the first rows, or skip some",
		Details: "Reading stops at the last row that is kept.",
		Aliases: []string{"head", "top", "take", "first rows", "skip", "offset", "slice", "前几行", "限制行数", "跳过"},
		New:     func() Step { return &limitStep{} },
		Propose: func(View) *spec.Value { return spec.Mapping("rows", 10) },
		Example: Example{
			Input:  "n\n1\n2\n3\n4\n",
			Fields: `{rows: 2, offset: 1}`,
			Output: "n\n2\n3\n",
		},
	})
}

type limitStep struct {
	Rows   *int `help:"How many rows to keep; by default all after the offset"`
	Offset int  `help:"How many rows to skip first"`
}

func (s *limitStep) Build(_ Env, in rel.Node) (rel.Node, error) {
	limit := &rel.Limit{Unary: rel.Over(in), Offset: int64(s.Offset), Count: math.MaxInt64}
	if s.Rows != nil {
		limit.Count = int64(*s.Rows)
	} else if s.Offset == 0 {
		return nil, diag.Usagef("give rows to keep, or an offset to skip")
	}
	if limit.Count < 0 || limit.Offset < 0 {
		return nil, diag.Usagef("rows and offset cannot be negative")
	}
	return limit, nil
}
