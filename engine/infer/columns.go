package infer

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

// The fields of Typing that say which columns a source should have.
const (
	ColumnsField = "columns"
	AliasesField = "aliases"
)

// Unalias returns columns in which each that goes by an alias has its proper name, unless another has that already.
func (t Typing) Unalias(columns rel.Schema) (_ rel.Schema, notes []diag.Note) {
	if len(t.Aliases) == 0 {
		return columns, nil
	}
	columns = slices.Clone(columns)
	places := make(map[string]int, len(columns))
	for at, column := range slices.Backward(columns) {
		places[rel.Fold(column.Name)] = at
	}
	for _, entry := range t.Aliases {
		for _, alias := range entry.Value {
			at, found := places[rel.Fold(alias)]
			if other, taken := places[rel.Fold(entry.Key)]; !found || taken && other != at || columns[at].Name == entry.Key {
				continue
			}
			notes = append(notes, diag.Notef("column %s is read as %s", diag.Quote(columns[at].Name), diag.Quote(entry.Key)))
			delete(places, rel.Fold(alias))
			columns[at].Name, places[rel.Fold(entry.Key)] = entry.Key, at
		}
	}
	return columns, notes
}

// scanOf returns the scan under a source's plan, or nil.
func scanOf(source rel.Node) *engine.Scan {
	typed, ok := source.(*rel.Typed)
	if !ok {
		return nil
	}
	scan, _ := typed.Input.(*engine.Scan)
	return scan
}

// ownColumns returns the names of a scan's columns, but for those that the recipe adds.
func ownColumns(scan *engine.Scan) []string {
	return slices.DeleteFunc(scan.Columns.Names(), func(name string) bool { return slices.Contains(scan.Added, name) })
}

// PinColumns returns a source's fields with its columns stated. A list that is there stays, so that saving silences no warning.
func PinColumns(fields *spec.Value, source rel.Node) *spec.Value {
	scan := scanOf(source)
	if scan == nil || scan.Stated || !fields.Get(ColumnsField).IsEmpty() {
		return fields
	}
	return WithColumns(fields, ownColumns(scan))
}

// WithColumns returns a source's fields with the given columns, on one line so that a wide table does not bury the steps.
func WithColumns(fields *spec.Value, names []string) *spec.Value {
	if len(names) == 0 {
		return fields.Without(ColumnsField)
	}
	return fields.With(ColumnsField, spec.Of(names).MapTexts(spec.Plain).OnOneLine())
}

// Drift is how a source's columns differ from those that its recipe lists.
type Drift struct {
	Expected, Gone, New []string
	// Renamed holds, for some columns that are gone from all files and sheets or from some, the one of New that seems to have taken its place.
	Renamed spec.Map[string]
}

// mostTold is how many columns that are gone are searched for among the new ones.
const mostTold = 16

// DriftOf compares the columns of a source's plan with those that are expected. Order, case and spaces make no difference.
func DriftOf(source rel.Node) Drift {
	if scan := scanOf(source); scan != nil {
		return driftOf(scan)
	}
	return Drift{}
}

func driftOf(scan *engine.Scan) Drift {
	if len(scan.Expected) == 0 || scan.Stated {
		return Drift{}
	}
	have := ownColumns(scan)
	if len(have) == 0 { // an empty file shows no columns
		return Drift{}
	}
	d := Drift{Expected: scan.Expected, Gone: unmatched(scan.Expected, scan.Columns.Names()), New: unmatched(have, scan.Expected)}
	d.pairUp(d.Gone, d.New, have, scan.Ragged)
	if !scan.Ragged {
		for _, part := range scan.Parts {
			if len(d.Renamed) < min(len(d.New), mostTold) {
				own := part.Names()
				d.pairUp(unmatched(scan.Expected, own), unmatched(own, scan.Expected), own, false)
			}
		}
		return d
	}
	d.Gone = slices.DeleteFunc(d.Gone, func(name string) bool { return !d.pairs(name) })
	return d
}

// pairUp adds to Renamed the stand-ins, among the added names of a table, for those that it lacks. In a ragged table places mean nothing.
func (d *Drift) pairUp(lacking, added, have []string, ragged bool) {
	free := slices.DeleteFunc(slices.Clone(added), d.pairs)
	sought := slices.Clone(lacking[:min(len(lacking), mostTold)])
	pair := func(former []string) {
		sought = slices.DeleteFunc(sought, func(name string) bool {
			at := StandIn(name, free, former, have)
			if at >= 0 {
				d.Renamed = append(d.Renamed, spec.Entry[string]{Key: name, Value: free[at]})
				free = slices.Delete(free, at, at+1)
			}
			return at >= 0
		})
	}
	pair(nil) // a near name has the first claim
	if !ragged {
		pair(d.Expected)
	}
}

// pairs reports whether a name is on either side of Renamed.
func (d Drift) pairs(name string) bool {
	return slices.ContainsFunc(d.Renamed, func(pair spec.Entry[string]) bool { return pair.Key == name || pair.Value == name })
}

// unmatched returns the names that have no partner among others. Each of those is the partner of one name, its own if it can be.
func unmatched(names, others []string) []string {
	for _, key := range []func(string) string{strings.Clone, rel.Fold} {
		names, others = subtract(names, others, key), subtract(others, names, key)
	}
	return names
}

func subtract(names, others []string, key func(string) string) []string {
	counts := make(map[string]int, len(others))
	for _, name := range others {
		counts[key(name)]++
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		counts[key(name)]--
		return counts[key(name)] >= 0
	})
}

// StandIn returns the index in free of the column that most likely takes a missing one's place, or -1.
// That is the nearest name if it is near enough, and otherwise the column that now stands where the missing one stood.
func StandIn(name string, free, former, have []string) int {
	if len(free) == 0 {
		return -1
	}
	distance := func(other string) int {
		return levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(other))
	}
	nearest := slices.MinFunc(free, func(a, b string) int { return distance(a) - distance(b) })
	if 2*distance(nearest) <= max(utf8.RuneCountInString(name), utf8.RuneCountInString(nearest)) {
		return slices.Index(free, nearest)
	}
	if old := slices.Index(former, name); old >= 0 && old < len(have) {
		return slices.Index(free, have[old])
	}
	return -1
}

// warnings tells of the drift in the named source.
func (d Drift) warnings(source string) (notes []diag.Note) {
	const inWorkbench = "or press M in the workbench"
	for _, pair := range d.Renamed {
		alias := spec.Mapping(pair.Key, pair.Value).MapTexts(spec.Plain).OneLine()
		where := source
		if !slices.Contains(d.Gone, pair.Key) {
			where = "part of " + source
		}
		notes = append(notes, diag.Warnf("%s has no column %s, but a new one %s", where, diag.Quote(pair.Key), diag.Quote(pair.Value)).
			Hintf("if it is the same, add %s: %s to the source, %s", AliasesField, alias, inWorkbench))
	}
	tell := func(names []string, one, several, hint string) {
		names = slices.DeleteFunc(slices.Clone(names), d.pairs)
		for i, name := range names {
			names[i] = diag.Quote(name)
		}
		if len(names) > 1 {
			one = several
		}
		if len(names) > 0 {
			notes = append(notes, diag.Warnf("%s %s %s", source, one, diag.List(names)).Hintf("%s, %s", hint, inWorkbench))
		}
	}
	tell(d.Gone, "no longer has the column", "no longer has the columns", "to accept that, shorten the source's columns")
	tell(d.New, "has a new column", "has the new columns", "to accept that, add to the source's columns")
	return notes
}
