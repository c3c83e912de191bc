package recipe

import (
	"path/filepath"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sources"
	"decant/sources/database"
)

// ReadBack returns the source that reads what the output holds, given the columns that it writes.
func (o Output) ReadBack(columns []string, params spec.Params) (Source, error) {
	if o.Fields.Get(sources.FileKey) == nil {
		return o.readTableBack(params)
	}
	format, extension := o.Fields.Get("format").Text(), strings.ToLower(filepath.Ext(o.Fields.Get(sources.FileKey).Text()))
	switch {
	case !o.Fields.Get("split_by").IsEmpty():
		return Source{}, diag.Usagef("an output that is split has many files, and cannot be read back as one")
	case format == "markdown" || format == "table" || format == "" && slices.Contains([]string{".md", ".markdown"}, extension):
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
