package cells

import (
	"maps"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/rel"
)

var pins = func() map[string]rel.Type {
	pins := map[string]rel.Type{}
	for kind := rel.Text; kind <= rel.JSON; kind++ {
		pins[kind.String()] = rel.Of(kind)
		if kind.IsNumber() {
			pins[kind.String()+" comma"] = rel.Type{Kind: kind, Spelling: rel.DecimalComma}
			pins[kind.String()+" point"] = rel.Type{Kind: kind, Spelling: rel.Grouped}
		}
		if kind.IsTime() {
			pins[kind.String()+" day-first"] = rel.Type{Kind: kind, Spelling: rel.DayFirst}
			pins[kind.String()+" month-first"] = rel.Type{Kind: kind, Spelling: rel.MonthFirst}
		}
	}
	pins["time hours-first"] = rel.Type{Kind: rel.Duration, Spelling: rel.HoursFirst}
	pins["time minutes-first"] = rel.Type{Kind: rel.Duration, Spelling: rel.MinutesFirst}
	return pins
}()

// PinNames returns the types that a recipe can state.
func PinNames() []string { return slices.Sorted(maps.Keys(pins)) }

// ParsePin reads a type as a recipe states it.
func ParsePin(name string) (rel.Type, error) {
	pin, ok := pins[strings.ToLower(name)]
	if !ok {
		return pin, diag.Unknown("type", name, PinNames())
	}
	return pin, nil
}

// PinName returns how a recipe states t.
func PinName(t rel.Type) string {
	for name, pin := range pins {
		if pin == (rel.Type{Kind: t.Kind, Spelling: t.Spelling}) {
			return name
		}
	}
	return t.Kind.String()
}
