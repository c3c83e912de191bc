// Package sources is where rows come from and go to. Each kind is declared once,
// as a struct of fields that package spec describes, in a file of its own.
package sources

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/extract"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources/database"
)

// Env is what a source or output may ask of its session.
type Env struct {
	Params spec.Params
	Stdout io.Writer
	// Zone is the recipe's time zone.
	Zone *time.Location
}

// Source is a source's fields.
type Source interface {
	// Open reads as little as it takes to plan. The input may read under ctx until it is closed.
	Open(ctx context.Context, env Env) (*Input, error)
}

// Input is an open source.
type Input struct {
	// Name is for people, and holds no password.
	Name string
	// Plan returns the source's typed rows. It may be called again with a sampler that shows more.
	Plan func(ctx context.Context, sampler infer.Sampler) (rel.Node, error)
	// Detected holds the fields that were found out and not given, which saving pins.
	Detected spec.Map[string]
	// Reads holds the places that it reads, in the form of Output.Writes.
	Reads []string
	// JSON returns the text of a source that reads JSON: its first file or page. It is nil for any other.
	JSON func(ctx context.Context) (extract.Text, error)
	// Close may be called while rows are still being read.
	Close func()
}

// Destination is an output's fields.
type Destination interface {
	// Output checks the fields. It touches nothing.
	Output(env Env) (*Output, error)
}

// Output is where rows can be written.
type Output struct {
	// Name is for people, and holds no password.
	Name string
	// Writes is the file's path, or the table's address.
	Writes string
	// Use is what it asks of every column.
	Use rel.Use
	// Atomic says that a failed write leaves no trace, so it can be tried again.
	Atomic bool
	// Overwrites says that it deletes or changes rows that a table has.
	Overwrites bool
	// Write writes all rows of a stream. It need not close the stream if it fails.
	Write func(ctx context.Context, schema rel.Schema, rows engine.Stream, pass engine.Pass) error
}

// Kind declares a kind of source or output.
type Kind[T any] struct {
	// Key is the field whose presence selects the kind.
	Key     string
	Summary string
	New     func() T
	// Remote says that opening it asks a server.
	Remote bool
	// Scrub returns the fields without any password that is written in them. It may be nil.
	Scrub func(fields *yaml.Node) *yaml.Node
}

// Kinds is a list of kinds.
type Kinds[T any] []*Kind[T]

// The kinds of source and of output.
var (
	Sources Kinds[Source]
	Outputs Kinds[Destination]
)

func (kinds *Kinds[T]) register(kind Kind[T]) {
	*kinds = append(*kinds, &kind)
	slices.SortFunc(*kinds, func(a, b *Kind[T]) int { return cmp.Compare(a.Key, b.Key) })
}

// Of returns the kind that a mapping of fields is.
func (kinds Kinds[T]) Of(fields *yaml.Node) (*Kind[T], error) {
	var keys []string
	var found *Kind[T]
	for _, kind := range kinds {
		if keys = append(keys, kind.Key); spec.Get(fields, kind.Key) == nil {
			continue
		} else if found != nil {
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
func (kinds Kinds[T]) Decode(fields *yaml.Node, params spec.Params) (declared T, err error) {
	kind, err := kinds.Of(fields)
	if err != nil {
		return declared, err
	}
	declared = kind.New()
	return declared, spec.Decode(fields, declared, params)
}

// Fields describes the kind's fields.
func (k *Kind[T]) Fields() *spec.Field { return spec.Describe(k.New()) }

// clusterSchemes lead the paths of files that a cluster reads.
var clusterSchemes = []string{"file", "hdfs", "webhdfs", "viewfs", "s3", "s3a", "gs", "abfs", "abfss", "wasb", "wasbs", "oss", "cosn", "obs"}

// Locate returns the fields for what a command line names: a database's URL or file, an http(s) URL or a file.
func Locate(name string) *yaml.Node {
	key := "file"
	scheme, _, isURL := strings.Cut(strings.ToLower(name), "://")
	if _, isDatabase := database.FileOf(name); isURL && (scheme == "http" || scheme == "https") {
		key = "url"
	} else if isDatabase || isURL && !strings.ContainsAny(scheme, "/.") && !slices.Contains(clusterSchemes, scheme) {
		key = "database"
	}
	return spec.Mapping(key, spec.Plain(name))
}

// Redirect returns fields that lead to another place, which Locate gave. They keep
// the old ones that the new kind has, except a password and a format that the new name overrules.
func (kinds Kinds[T]) Redirect(old, place *yaml.Node) *yaml.Node {
	kind, err := kinds.Of(place)
	if err != nil {
		return place
	}
	fields := spec.With(old, kind.Key, spec.Get(place, kind.Key))
	before := cmp.Or(spec.GetText(old, "format"), formatOf(spec.GetText(old, "file")))
	after := cmp.Or(formatOf(spec.GetText(place, "file")), before)
	for key := range spec.Pairs(old) {
		field := kind.Fields().Field(key.Value)
		if field == nil || field.Shape == spec.SecretShape || after != before && (key.Value == "format" || key.Value == "delimiter") {
			fields = spec.With(fields, key.Value, nil)
		}
	}
	return fields
}
