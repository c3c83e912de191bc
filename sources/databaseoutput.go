package sources

import (
	"context"
	"path/filepath"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources/database"
)

func init() {
	Outputs.register(Kind[Destination]{
		Key: "database", Summary: "A table, written whole or not at all", New: func() Destination { return &databaseOutput{} },
		Remote: true, Scrub: scrubConnection,
	})
}

type databaseOutput struct {
	Connection
	Table      string       `help:"The table to write; in a SQLite file, by default the file's name"`
	Mode       string       `choices:"create|append|replace|upsert" default:"create" help:"What to do if the table exists; create then fails"`
	Keys       spec.Columns `help:"The columns that identify a row: a new table's primary key, and what an upsert matches on"`
	AllowEmpty bool         `help:"Let replace leave the table with no rows"`
}

func (o *databaseOutput) Output(env Env) (*Output, error) {
	address, err := o.address(env.Params)
	if err != nil {
		return nil, err
	}
	to := database.Destination{Table: o.Table, Mode: database.Mode(o.Mode), AllowEmpty: o.AllowEmpty, Zone: env.Zone}
	if to.Table == "" && address.File != "" {
		to.Table = strings.TrimSuffix(filepath.Base(address.File), filepath.Ext(address.File))
	}
	if to.Table == "" {
		return nil, diag.Usagef("table is missing: the table to write")
	}
	return &Output{
		Name: to.Table + " in " + address.String(), Writes: address.Place(to.Table), Use: rel.UseType, Atomic: true,
		Overwrites: to.Mode == database.Replace || to.Mode == database.Upsert,
		Write: func(ctx context.Context, schema rel.Schema, rows engine.Stream, _ engine.Pass) error {
			keys, err := o.Keys.In(schema)
			if err != nil && len(schema) > 0 { // an input with no rows may not tell its columns
				return err
			}
			keyed := to
			keyed.Keys = schema.Pick(keys).Names()
			return database.Write(ctx, address, keyed, schema, rows)
		},
	}, nil
}

// repeated returns an output whose Write adds rows each time that it is called, in a transaction of its own.
func (o *databaseOutput) repeated(env Env) (*Output, error) {
	adding := *o
	switch database.Mode(o.Mode) {
	case database.Replace:
		return nil, diag.Usagef("each window would replace the one before; give mode: append or upsert")
	case database.Create: // a restart finds the table there
		adding.Mode = string(database.Append)
	}
	return adding.Output(env)
}
