package recipe

import (
	"decant/engine/spec"
	"decant/internal/paths"
	"decant/sources"
)

// MovedAlong takes a recipe that was made from before by giving a table's source another place. It returns it with the
// sources that still name the old place led to the new one, so that no run mixes the two. set overrides parameters.
// With the Origin all such sources move, and with any other table only those in its own steps.
func (r *Recipe) MovedAlong(before *Recipe, name string, set map[string]string) *Recipe {
	former, _ := before.Lookup(name)
	table, _ := r.Lookup(name)
	old, now := before.placeOf(former.Source, set), r.placeOf(table.Source, set)
	// A file is the whole of a source. The other tables of a database have no place in anything but another database.
	if now.address == "" || now.is(old) || now.kind != old.kind && old.kind != sources.FileKey {
		return r
	}
	move := r.changingAt(old, set, func(s Source) Source { return s.Redirect(spec.Mapping(now.kind, table.Source.Fields.Get(now.kind))) })
	if name == before.Origin().Name {
		return r.MapTables(move)
	}
	return r.WithTable(table.mapTables(move))
}

// MapPlace returns the recipe with every source that names the same place as like passed through change.
func (r *Recipe) MapPlace(like Source, set map[string]string, change func(Source) Source) *Recipe {
	return r.MapTables(r.changingAt(r.placeOf(like, set), set, change))
}

// changingAt returns what passes a table's source through change if it names a place.
func (r *Recipe) changingAt(at place, set map[string]string, change func(Source) Source) func(Table) Table {
	return func(t Table) Table {
		if r.placeOf(t.Source, set).is(at) {
			return t.WithSource(change(t.Source))
		}
		return t
	}
}

// place is the file or address that a source reads, and the key of its kind.
type place struct{ kind, address string }

func (p place) is(other place) bool {
	return p.kind == other.kind && p.address != "" &&
		(p.address == other.address || p.kind == sources.FileKey && paths.SameFile(p.address, other.address))
}

func (r *Recipe) placeOf(s Source, set map[string]string) place {
	kind, err := s.Kind()
	if err != nil || kind.Key == FromKey {
		return place{}
	}
	settings, _ := r.Settings(set) // what cannot be resolved is compared as it is written
	written := s.Fields.Get(kind.Key)
	var resolved struct{ File spec.File }
	if kind.Key == sources.FileKey && spec.Decode(spec.Mapping(kind.Key, written), &resolved, settings.Params) == nil {
		return place{kind.Key, string(resolved.File)}
	}
	return place{kind.Key, settings.Params.TextOrWritten(written.Text())}
}
