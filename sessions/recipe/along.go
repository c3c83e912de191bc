package recipe

import (
	"decant/engine/spec"
	"decant/internal/paths"
	"decant/sources"
)

// MovedAlong takes a recipe that was made from before by giving its main source another place. It returns it with every
// source that still names the old place led to the new one, so that no run mixes the two. set overrides parameters.
func (r *Recipe) MovedAlong(before *Recipe, set map[string]string) *Recipe {
	old, main := before.placeOf(before.Main().Source, set), r.Main().Source
	now := r.placeOf(main, set)
	// A file is the whole of a source. The other tables of a database have no place in anything but another database.
	if now.address == "" || now.is(old) || now.kind != old.kind && old.kind != sources.FileKey {
		return r
	}
	return r.mapSourcesAt(old, set, func(s Source) Source { return s.Redirect(spec.Mapping(now.kind, main.Fields.Get(now.kind))) })
}

// MapMainPlace returns the recipe with the main source, and every other that names the same place, passed through change.
func (r *Recipe) MapMainPlace(set map[string]string, change func(Source) Source) *Recipe {
	return r.mapSourcesAt(r.placeOf(r.Main().Source, set), set, change)
}

func (r *Recipe) mapSourcesAt(at place, set map[string]string, change func(Source) Source) *Recipe {
	return r.MapSources(func(s Source) Source {
		if r.placeOf(s, set).is(at) {
			return change(s)
		}
		return s
	})
}

// place is the file or address that a source reads, and the key of its kind.
type place struct{ kind, address string }

func (p place) is(other place) bool {
	return p.kind == other.kind && p.address != "" &&
		(p.address == other.address || p.kind == sources.FileKey && paths.SameFile(p.address, other.address))
}

func (r *Recipe) placeOf(s Source, set map[string]string) place {
	kind, err := s.Kind()
	if err != nil {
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
