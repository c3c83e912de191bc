package sandbox

import (
	"strings"
	"testing"

	"decant/engine"
	"decant/engine/rel"
)

func TestInvalidValuesAreSetAsideWithAMessage(t *testing.T) {
	for _, c := range []struct {
		kind          rel.Kind
		cell, message string
	}{
		{rel.Integer, " 007 ", ""},
		{rel.Integer, " ", ""},
		{rel.Integer, "NA", `a.csv:2: "NA" in column "c" is not a number`},
		{rel.Integer, "1,234", `a.csv:2: "1,234" in column "c" is not a number that fits the column's type, integer`},
		{rel.Boolean, "TRUE", ""},
		{rel.Boolean, "yes", `a.csv:2: "yes" in column "c" is not a boolean`},
		{rel.Timestamp, "2025-01-02 03:04:05.123456", ""},
		{rel.Timestamp, "2025-01-02 03:04:05.1234567", `a.csv:2: "2025-01-02 03:04:05.1234567" in column "c" is not a timestamp`},
	} {
		var origins engine.Origins
		in := engine.NewBuilder(1)
		in.AddRow([]engine.Cell{in.AddString(c.cell, engine.Bare)}, origins.Named("a.csv").At(2))
		schema := rel.Schema{{Name: "c", Type: rel.Type{Kind: c.kind, HasInvalid: true}}}
		message, null := "no row", false
		rows := SetInvalidAside(engine.Morsels(in.Morsel()), schema, engine.NewLog(&origins))
		err := engine.Each(t.Context(), rows, func(b *engine.Batch) error {
			message, null = "", b.Columns[0].Cells[0].IsNull()
			if !b.Columns[1].Cells[0].IsNull() {
				message = explainInvalid(schema[0], b.Columns[1].Bytes(0))
			}
			return nil
		})
		message, _, _ = strings.Cut(message, "; ") // the hint
		if err != nil || message != c.message || null != (message != "") {
			t.Errorf("%q as %v: got the message %q, null %t, %v", c.cell, c.kind, message, null, err)
		}
	}
}
