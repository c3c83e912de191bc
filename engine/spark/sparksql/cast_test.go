package sparksql

import (
	"errors"
	"strings"
	"testing"
	"time"

	"decant/engine/diag"
	"decant/engine/rel"
)

func TestCastRefusesWhatOnlyTheLocalEngineReads(t *testing.T) {
	amounts := rel.Type{Kind: rel.Decimal, Scale: 2, Amounts: true, Unit: "$"}
	for says, c := range map[string]struct {
		from rel.Type
		to   rel.Conversion
	}{
		`column "a" holds amounts`: {amounts, rel.Conversion{To: rel.Float}},
		"the language de":          {rel.Of(rel.Text), rel.Conversion{To: rel.Date, Language: "de"}},
		"format excel_serial":      {rel.Of(rel.Integer), rel.Conversion{To: rel.Date, Format: rel.ExcelSerial}},
	} {
		scan := scanOf(Database{}, "a")
		scan.Columns[0].Type = c.from
		_, err := Compile(rel.NewCast(scan, []int{0}, c.to, rel.Blank), diag.Step{}, Options{Zone: time.UTC})
		if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want a refusal with %q", err, says)
		}
	}
}
