package recipe

import (
	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sources"
	"decant/sources/database"
	"decant/sources/file"
)

// ReadBack returns the source that reads what the output holds, given the columns that it writes.
func (o Output) ReadBack(columns []string, params spec.Params) (Source, error) {
	if o.Fields.Get(sources.FileKey) == nil {
		return o.readTableBack(params)
	}
	format := file.FormatOf(o.Fields.Get("format").Text(), o.Fields.Get(sources.FileKey).Text())
	switch {
	case !o.Fields.Get("split_by").IsEmpty():
		return Source{}, diag.Usagef("an output that is split has many files, and cannot be read back as one")
	case format != nil && format.NewReader == nil:
		return Source{}, diag.Usagef("the output is laid out for people, and cannot be read back")
	}
	// Every row that was written is data, whatever it looks like.
	fields := o.Fields.Only(sources.FileKey, "format", "delimiter", "encoding", "decimal", "sheet").
		With("totals", spec.Scalar("keep")).With("footer", spec.Scalar("0")).With("blank_rows", spec.Scalar("keep")).
		With("columns", spec.Of(columns).MapTexts(spec.Plain))
	if params.TextOrWritten(o.Fields.Get("header").Text()) == "false" {
		fields = fields.With("header", spec.Scalar("false"))
	}
	return Source{fields}, nil
}

func (o Output) readTableBack(params spec.Params) (Source, error) {
	source := Source{o.Fields.Only("database", "password", "table")}
	if !o.Fields.Get("table").IsEmpty() {
		return source, nil
	}
	address, err := database.AddressOf(o.Fields, params)
	return source.WithText("table", address.DefaultTable()), err
}
