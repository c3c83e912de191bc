package sources

import (
	"cmp"
	"slices"

	"decant/engine/diag"
	"decant/engine/spec"
)

// Kind declares a kind of source or output. Its functions take the fields as a recipe
// writes them, which may be incomplete, and each may be nil but for New.
type Kind[T any] struct {
	// Key is the field whose presence selects the kind.
	Key     string
	Summary string
	// New returns the struct that its fields are decoded into.
	New func() T

	// Claims reports whether a name on the command line is of this kind. A name that none claims is a file's.
	Claims func(name string) bool
	// Locate tells where the fields lead. It reads no file and asks no server.
	Locate func(fields *spec.Value, params spec.Params) Location
	// Server is set for a kind that asks a server, and tells which one.
	Server func(fields *spec.Value, params spec.Params) Server
	// Scrub returns the fields without any password that is written in them.
	Scrub func(fields *spec.Value) *spec.Value
	// Check refuses fields for what decoding them would hide.
	Check func(fields *spec.Value) error
	// Applies reports whether a field has any effect, given the others.
	Applies func(fields *spec.Value, name string) bool
	// Overruled returns the fields that no longer hold once the value under Key is replaced by place.
	Overruled func(fields *spec.Value, place string) []string
	// MovePaths returns the fields with each path that is not a spec.File passed through move.
	MovePaths func(fields *spec.Value, move func(path *spec.Value) *spec.Value) *spec.Value
}

// Location is where a source or output leads.
type Location struct {
	// Title is a short name: the table, or the last part of the path or URL without its extension.
	Title string
	// Part is the table or query within a database, as written. NeedsPart says that one is needed and not given.
	Part      string
	NeedsPart bool
	// Stdio says that it is standard input or output.
	Stdio bool
}

// Server is the server that a source, an output or a step asks.
type Server struct {
	// Host is empty if the user vouches for the server already, as for a saved connection, or if it is only a file.
	Host string
	// PasswordVariable is the environment variable that may hold its password, if it takes one.
	PasswordVariable string
	// PasswordOrigin is the variable or file that would give the password, if any would.
	PasswordOrigin string
}

// Kinds is a registry of kinds, in the order of their keys.
type Kinds[T any] []*Kind[T]

// The kinds of source and of output. Importing package all fills them.
var (
	Sources Kinds[Source]
	Outputs Kinds[Destination]
)

// Register adds a kind. It is for a package's init function.
func (kinds *Kinds[T]) Register(kind Kind[T]) {
	*kinds = append(*kinds, &kind)
	slices.SortFunc(*kinds, func(a, b *Kind[T]) int { return cmp.Compare(a.Key, b.Key) })
}

// Of returns the kind that a mapping of fields is.
func (kinds Kinds[T]) Of(fields *spec.Value) (*Kind[T], error) {
	var keys []string
	var found *Kind[T]
	for _, kind := range kinds {
		keys = append(keys, kind.Key)
		if fields.Get(kind.Key) == nil {
			continue
		}
		if found != nil {
			return nil, spec.At(fields, diag.Usagef("give %s or %s, not both", found.Key, kind.Key))
		}
		found = kind
	}
	if found == nil {
		return nil, spec.At(fields, diag.Usagef("one of these fields is needed: %s", diag.List(keys)))
	}
	return found, nil
}

// Decode returns the declaration that a mapping of fields stands for.
func (kinds Kinds[T]) Decode(fields *spec.Value, params spec.Params) (declared T, err error) {
	kind, err := kinds.Of(fields)
	if err == nil && kind.Check != nil {
		err = kind.Check(fields)
	}
	if err != nil {
		return declared, err
	}
	declared = kind.New()
	return declared, spec.Decode(fields, declared, params)
}

// Locate returns where some fields lead. It is the zero Location if they are of no kind.
func (kinds Kinds[T]) Locate(fields *spec.Value, params spec.Params) Location {
	if kind, err := kinds.Of(fields); err == nil && kind.Locate != nil {
		return kind.Locate(fields, params)
	}
	return Location{}
}

// Scrub returns the fields without any password that is written in them.
func (kinds Kinds[T]) Scrub(fields *spec.Value) *spec.Value {
	for _, kind := range kinds { // fields that are still being edited may be of several
		if kind.Scrub != nil && fields.Get(kind.Key) != nil {
			fields = kind.Scrub(fields)
		}
	}
	return fields
}

// Address returns the path or address in some fields as it is written, without any password.
func (kinds Kinds[T]) Address(fields *spec.Value) string {
	kind, err := kinds.Of(fields)
	if err != nil {
		return ""
	}
	return kinds.Scrub(fields).Get(kind.Key).Text()
}

// Redirect returns fields that lead to another place, which Named gave. They keep the old
// ones that the new kind has, except a password and those that the new place overrules.
func (kinds Kinds[T]) Redirect(old, place *spec.Value) *spec.Value {
	kind, err := kinds.Of(place)
	if err != nil {
		return place
	}
	fields := old.With(kind.Key, place.Get(kind.Key))
	for key := range old.Pairs() {
		if field := kind.Fields().Field(key); field == nil || field.Shape == spec.SecretShape {
			fields = fields.Without(key)
		}
	}
	if kind.Overruled != nil {
		fields = fields.Without(kind.Overruled(old, place.Get(kind.Key).Text())...)
	}
	return fields
}

// Fields describes all of the kind's fields.
func (k *Kind[T]) Fields() *spec.Field { return spec.Describe(k.New()) }

// FieldsFor describes the fields that apply, given those that are set. One that is set is never left out.
func (k *Kind[T]) FieldsFor(fields *spec.Value) *spec.Field {
	return k.Fields().Keeping(func(name string) bool {
		return k.Applies == nil || k.Applies(fields, name) || !fields.Get(name).IsEmpty()
	})
}

// FileKey selects the kind of source or output that is a file.
const FileKey = "file"

// KeyOf returns the key of the kind that a name on the command line is of.
func KeyOf(name string) string {
	for _, kind := range Sources {
		if kind.Claims != nil && kind.Claims(name) {
			return kind.Key
		}
	}
	return FileKey
}

// Named returns the fields for what a command line names: a database's URL or file, an http(s) URL or a file.
func Named(name string) *spec.Value { return spec.Mapping(KeyOf(name), spec.Plain(name)) }
