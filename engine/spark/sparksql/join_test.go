package sparksql

import (
	"errors"
	"strings"
	"testing"
	"time"

	"decant/engine/diag"
	"decant/engine/rel"
)

func TestJoinRefusesWhatOnlyTheLocalEngineMatches(t *testing.T) {
	scan := scanOf(Database{}, "a")
	loose := &rel.Keyed{Unary: rel.Over(scan), Keys: []rel.Key{{As: rel.Of(rel.Text), Loose: true}}}
	for says, join := range map[string]*rel.Join{
		"match: loose":   {Left: loose},
		"match: similar": {Left: loose, Similar: &rel.SimilarKey{}},
		"match: before":  {Left: scan, Near: []rel.NearKey{{Direction: rel.Before}}},
		"once":           {Left: scan, Once: true},
		"status":         {Left: scan, Status: true},
	} {
		join.Right, join.Kind = scan, rel.LeftJoin
		_, err := Compile(join, diag.Step{}, Options{Zone: time.UTC})
		if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want a refusal with %q", err, says)
		}
	}
}
