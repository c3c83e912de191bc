package sparksql

import (
	"errors"
	"slices"
	"testing"
	"time"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

func TestRaised(t *testing.T) {
	layout := &Delimited{Delimiter: ","}
	step := diag.Step{Place: diag.Place{Name: "r.yaml", Line: 4}, Name: "cast"}
	cast := &rel.Cast{Unary: rel.Over(scanOf(layout, "a")), Columns: rel.Untyped([]string{"a"}), Converted: []int{0}}
	cast.To, cast.OnError = rel.Float, rel.Fail
	query, err := Compile(rel.NewStep(cast, step), diag.Step{}, Options{Zone: time.UTC})
	if err != nil {
		t.Fatal(err)
	}

	if err := query.Raised("wrong guess"); !errors.Is(err, engine.ErrWrongGuess) {
		t.Errorf("a wrong guess came back as %v", err)
	}
	open, ok := errors.AsType[*OpenQuoteError](query.Raised("open quote in in"))
	if !ok || !slices.Equal(open.Layouts, []*Delimited{layout}) {
		t.Errorf("an open quote came back as %#v", open)
	}

	const reason = `"x; y" in column "a" is not a number that a float holds`
	const text = "r.yaml:4: cast: " + reason + "; " + keepDigitsHint
	err = query.Raised(text)
	_, ofRow := errors.AsType[*DataError](err)
	parts := diag.From(err)
	if !ofRow || err.Error() != text || !slices.Equal(parts.Steps, []diag.Step{step}) || parts.Reason != reason || parts.Hint != keepDigitsHint {
		t.Errorf("a fault in a row came back as %#v", *parts)
	}
}
