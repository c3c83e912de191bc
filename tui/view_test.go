package tui

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	tea "charm.land/bubbletea/v2"
)

// snapshot describes all that can be reached from a value through the workbench's own types.
// Of anything else that is pointed to, it holds only the address, since background work may be changing it.
func snapshot(v reflect.Value, seen map[uintptr]bool) string {
	var parts []string
	switch v.Kind() {
	case reflect.Pointer:
		target := v.Type().Elem()
		own := strings.HasPrefix(target.PkgPath(), "decant/tui") && target != reflect.TypeFor[autosaver]()
		if v.IsNil() || !own || seen[v.Pointer()] {
			return fmt.Sprint(v.Pointer())
		}
		seen[v.Pointer()] = true
		return snapshot(v.Elem(), seen)
	case reflect.Interface:
		return snapshot(v.Elem(), seen)
	case reflect.Struct:
		for i := range v.NumField() {
			parts = append(parts, v.Type().Field(i).Name+":"+snapshot(v.Field(i), seen))
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			parts = append(parts, snapshot(v.Index(i), seen))
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			parts = append(parts, snapshot(key, seen)+":"+snapshot(value, seen))
		}
		slices.Sort(parts)
	default:
		return fmt.Sprint(v)
	}
	return "{" + strings.Join(parts, " ") + "}"
}

// The model is drawn after every message, with each kind of dialog open and scrolled. It is drawn twice at once,
// so that the race detector also finds a write that leaves a value as it was, or that is made inside a closure.
func TestDrawingChangesNoState(t *testing.T) {
	csv := "id,city,doc,wide,wider\n"
	for row := range 60 {
		city := []string{"Oslo", "oslo", "北京"}[row%3]
		csv += fmt.Sprintf("%d,%s,\"{\"\"a\"\":%[1]d,\"\"b\"\":[1,2]}\",%[3]s,%[3]s\n", row, city, strings.Repeat("x", 30))
	}
	d := drive(t, 80, 16, csv)
	d.afterUpdate = func() {
		before := snapshot(reflect.ValueOf(d.model), map[uintptr]bool{})
		var drawing sync.WaitGroup
		drawing.Go(func() { d.View() })
		drawing.Go(func() { d.View() })
		drawing.Wait()
		if snapshot(reflect.ValueOf(d.model), map[uintptr]bool{}) != before {
			t.Fatalf("drawing this changed the model:\n%s", d.View().Content)
		}
	}
	for _, c := range []struct{ keys, shows string }{
		{"G $", "row 60"},
		{"0 i down down down down down down down", "distinct"},
		{"esc space pgdown", "Row 60 of 60"},
		{"esc 0 right m", "Merge look-alikes"},
		{"esc right t down space", "[x]"},
		{"esc ? pgdown", "Keys · lines"},
		{"esc a down down down down down down", "Add a step"},
		{"join enter in.csv", "Matches among"},
		{"esc esc e down down down down down down", "source: "},
		{"esc o", "Read another source"},
		{"esc V", "The plan"},
		{"esc /", "Search all rows"},
		{"esc b enter w b enter down", "Outputs"},
		{"esc s q", "Quit all the same?"},
	} {
		d.press(c.keys)
		d.shows(c.shows)
	}
	d.send(tea.WindowSizeMsg{Width: 20, Height: 5})
	d.shows("decant needs")
}
