package database

import (
	"context"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources"
)

func init() {
	sources.Outputs.Register(sources.Kind[sources.Destination]{
		Key: "database", Summary: "A table, written whole or not at all",
		New:    func() sources.Destination { return &Output{} },
		Locate: locate, Server: server, Scrub: scrubConnection, MovePaths: moveFile, Check: refuseBlankWhere,
	})
}

// Output is the fields of a database output.
type Output struct {
	Connection
	Table      string        `help:"The table to write; in a SQLite file, by default the file's name"`
	Mode       string        `label:"If it exists" choices:"create|append|replace|upsert|update|sync|delete" default:"create" means:"create=stop|append=add the rows|upsert=update or add|update=by keys|sync=upsert, and delete the rest|delete=these keys" help:"What to do if the table exists; create then fails"`
	Keys       spec.Columns  `label:"Key columns" help:"The columns that identify a row: a new table's primary key, and what upsert, update, sync and delete match on"`
	Where      spec.Template `label:"Replace rows where" when:"mode=replace" form:"code" help:"For replace, a condition in the server's SQL that picks the rows to replace; each ${name} in it is bound as a value"`
	AllowEmpty bool          `label:"Allow no rows" form:"more" help:"Let replace or sync go ahead with no rows, and any mode with all its rows rejected"`
	OnMissing  string        `label:"A row it lacks" choices:"fail|skip" means:"fail=stop the write|skip=leave it out" when:"mode=update" help:"For update, whether a row whose keys the table lacks fails the write, as by default, or is left out"`
	OnBadRow   string        `label:"A refused row" choices:"fail|reject" means:"fail=stop the write|reject=set it aside" form:"more" help:"Whether a row that the table refuses fails the write, as by default, or is left out"`
}

// refuseBlankWhere keeps a condition that has gone missing from counting as none, which would replace every row.
func refuseBlankWhere(fields *spec.Value) error {
	where := fields.Get("where")
	if where.IsNull() || where.IsScalar() && strings.TrimSpace(where.Text()) == "" {
		return spec.At(fields.Key("where"), diag.Usagef("where is empty").Hintf("give a condition, or leave it out to replace all rows"))
	}
	return nil
}

// checkWhere refuses the parameters by which a condition could pick all rows, as an empty one does in LIKE '${month}%'.
func checkWhere(where string, params spec.Params) error {
	var empty []string
	own, err := params.Expand(where, func(param spec.Param) string {
		if strings.TrimSpace(param.Value) == "" {
			empty = append(empty, param.Name)
		}
		return ""
	})
	switch {
	case err != nil:
		return err
	case len(empty) > 0:
		return diag.Usagef("the parameter %s is empty, so where could pick rows that are not meant", empty[0]).
			Hintf("give it a value, or write '' in the condition itself")
	case where != "" && strings.TrimSpace(own) == "":
		return diag.Usagef("a parameter is one value, and cannot be the whole of where").Hintf("write the condition, as in day = ${day}")
	}
	return nil
}

// Destination returns the fields as a Destination, which still lacks what only a plan can tell.
func (o *Output) Destination(env sources.Env) Destination {
	return Destination{
		Table: o.Table, Mode: Mode(o.Mode), Where: string(o.Where), Params: env.Params,
		AllowEmpty: o.AllowEmpty, SkipMissing: o.OnMissing == "skip", Reject: o.OnBadRow == "reject", Shared: env.Staging != nil, Zone: env.Zone,
	}
}

// Output implements sources.Destination.
func (o *Output) Output(env sources.Env) (*sources.Output, error) {
	address, err := o.Resolve(env)
	if err != nil {
		return nil, err
	}
	to := o.Destination(env)
	if to.Reject && (to.Mode == Sync || to.Mode == Delete) {
		return nil, diag.Usagef("on_bad_row: reject does not go with mode: %s, where a row that is left out changes which are deleted", to.Mode)
	}
	if to.Where != "" && to.Mode != Replace {
		return nil, diag.Usagef("where goes only with mode: replace")
	}
	if o.OnMissing != "" && to.Mode != Update {
		return nil, diag.Usagef("on_missing goes only with mode: update")
	}
	if err := checkWhere(to.Where, to.Params); err != nil {
		return nil, err
	}
	if to.Table == "" {
		to.Table = address.DefaultTable()
	}
	if to.Table == "" {
		return nil, diag.Usagef("table is missing: the table to write")
	}
	output := &sources.Output{
		Name: to.Table + " in " + address.String(), Writes: address.Place(to.Table), Use: rel.UseType, Atomic: true,
		Aliases: address.aliases(to.Table), Overwrites: to.Mode == Replace || to.Mode.keyed(), Rejects: to.Reject,
	}
	output.Check = func(ctx context.Context, schema rel.Schema, pass engine.Pass) error {
		to, err := o.complete(to, schema, pass)
		if err != nil {
			return err
		}
		return check(ctx, address, to, schema)
	}
	output.Write = func(ctx context.Context, schema rel.Schema, rows engine.Stream, pass engine.Pass) error {
		to, err := o.complete(to, schema, pass)
		switch {
		case err != nil:
			return err
		case to.Shared:
			return enlist(ctx, env.Staging, address, &member{Destination: to, output: output, schema: schema}, rows)
		}
		output.LeftOut, err = writeAlone(ctx, address, to, schema, rows)
		return err
	}
	return output, nil
}

// complete adds to a Destination what only a plan can tell.
func (o *Output) complete(to Destination, schema rel.Schema, pass engine.Pass) (Destination, error) {
	keys, err := o.Keys.In(schema)
	if err != nil && len(schema) > 0 { // an input with no rows may have no columns
		return to, err
	}
	to.Log, to.Plan, to.Keys = pass.Log, pass.Plan, schema.Pick(keys).Names()
	return to, nil
}

// forWindows returns an output whose Write adds rows each time that it is called, in a transaction of its own.
func (o *Output) forWindows(env sources.Env) (*sources.Output, error) {
	adding := *o
	adding.AllowEmpty = true // a window may hold nothing but one bad row
	switch Mode(o.Mode) {
	case Replace, Sync:
		return nil, diag.Usagef("each window would replace the one before").Hintf("give mode: append or upsert")
	case Create: // a restart finds the table there
		adding.Mode = string(Append)
	}
	return adding.Output(env)
}

// Appending implements sources.Appendable.
func (o *Output) Appending(env sources.Env) (*sources.Appending, error) {
	output, err := o.forWindows(env)
	return &sources.Appending{Output: output}, err
}
