package steps

import (
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "sample", Rank: 41,
		Summary: "Keep rows drawn at random",
		Details: "The rows keep their order, and the same seed draws the same rows on every run. " +
			"With fraction, each row has that chance, so their number is close to the share and not exact.",
		Aliases: []string{"random", "reservoir sampling", "tablesample", "抽样", "采样", "随机"},
		New:     func() Step { return &sampleStep{} },
		Says:    says("Sample {rows} rows", "Sample {fraction} of rows"),
		Propose: func(View) *spec.Value { return spec.Mapping("rows", 100) },
		Example: Example{
			Input:  "n\n1\n2\n3\n4\n5\n6\n",
			Fields: `{rows: 2, seed: 7}`,
			Output: "n\n5\n6\n",
		},
	})
}

type sampleStep struct {
	Rows     *int   `label:"How many rows" help:"How many rows to draw"`
	Fraction string `label:"Or what share" help:"The share of rows to draw, such as 0.05 or 5%, instead of rows"`
	Seed     int    `label:"Random seed" default:"1" form:"more" help:"Another seed draws other rows"`
}

func (s *sampleStep) Build(_ Env, in rel.Node) (rel.Node, error) {
	sample := &rel.Sample{Unary: rel.Over(in), Seed: uint64(s.Seed)}
	switch {
	case (s.Rows == nil) == (s.Fraction == ""):
		return nil, diag.Usagef("give either rows or fraction")
	case s.Rows != nil && *s.Rows < 0:
		return nil, diag.Usagef("rows cannot be negative")
	case s.Rows != nil:
		sample.Count = int64(*s.Rows)
		return sample, nil
	}
	fraction, ok := parseShare(s.Fraction)
	if !ok {
		return nil, diag.About(s.Fraction, "fraction is between 0 and 1, as in 0.05 or 5%%, not %q", s.Fraction)
	}
	sample.Fraction = fraction
	return sample, nil
}

// parseShare reads a number from 0 to 1, which may be written as a percentage.
func parseShare(text string) (share float64, ok bool) {
	number, percent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		share /= 100
	}
	return share, err == nil && share >= 0 && share <= 1
}
