package diag

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

var (
	filter = Step{Place{"r.yaml", 4}, "filter"}
	group  = Step{Place{"r.yaml", 5}, "group"}
)

func TestPartsStayApart(t *testing.T) {
	inner := Errorf("is too long: %w", io.ErrShortWrite).Hintf("write CSV")
	err := InStep(Place{"in.csv", 12}.Errorf("%q %w", "100%", inner), filter)
	if want := `r.yaml:4: filter: in.csv:12: "100%" is too long: short write; write CSV`; err.Error() != want {
		t.Errorf("got  %s\nwant %s", err, want)
	}
	parts := From(err)
	if parts.Reason != `"100%" is too long: short write` || parts.Hint != "write CSV" || parts.Place.Line != 12 || parts.Steps[0] != filter {
		t.Errorf("got %#v", parts)
	}
	if !errors.Is(err, io.ErrShortWrite) || !errors.Is(err, inner) || inner.Hint != "write CSV" {
		t.Error("wrapping lost or changed the cause")
	}
}

func TestTheInnermostStepIsNamed(t *testing.T) {
	for want, err := range map[string]error{
		"r.yaml:4: filter: EOF":                    InStep(InStep(io.EOF, filter), group),
		"r.yaml:4: filter or r.yaml:5: group: EOF": InStep(io.EOF, filter, Step{}, group),
		"EOF": InStep(io.EOF, Step{}),
		"r.yaml:5: group: reading: no; try again": InStep(fmt.Errorf("reading: %w", Errorf("no").Hintf("try again")), group),
	} {
		if err.Error() != want {
			t.Errorf("got %q, want %q", err, want)
		}
	}
	if InStep(nil, filter) != nil {
		t.Error("no error became one")
	}
}

func TestUsageIsFoundThroughWrappers(t *testing.T) {
	err := InStep(Errorf("on the other side, %w", fmt.Errorf("a: %w", NoColumn("qty", ""))), filter)
	if usage := AsUsage(err); usage == nil || usage.Subject != "qty" || usage.MissingColumn != "qty" {
		t.Errorf("got %#v", usage)
	}
	if usage := AsUsage(Errorf("reading: %w", io.EOF)); usage != nil {
		t.Errorf("a fault of the data is one of usage: %#v", usage)
	}
}

func TestAddedNotes(t *testing.T) {
	padded := func(rows int) Note { return Countf(rows, "row", "padded %s in %q", "50%").Hintf("look") }
	added := Added([]Note{padded(1500), Notef("old"), Warnf("new")}, []Note{padded(300), Notef("old")})
	if got, want := fmt.Sprint(added), `[padded 1,200 rows in "50%"; look new]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
