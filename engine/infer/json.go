package infer

import (
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/extract"
	"decant/engine/rel"
	"decant/engine/spec"
)

// JSON is the fields that say what to take out of JSON.
type JSON struct {
	Fields spec.Map[spec.JSONPath] `label:"Columns to take" help:"A path for each column; paths of different depths line up by ancestry"`
	Rows   spec.JSONPath           `label:"Or records at" help:"A path to the records, instead of fields; every key becomes a column"`

	xml bool
}

// ForXML returns the same fields for JSON that was made from XML.
func (j JSON) ForXML() JSON {
	j.xml = true
	return j
}

// Given reports whether either field is set.
func (j JSON) Given() bool { return j.Fields != nil || j.Rows != "" }

// Extraction is what a JSON source or step takes out.
type Extraction struct {
	Paths rel.Paths
	Names []string
	// Provisional means that the columns were found in the first rows only.
	Provisional bool
}

// Mark tells a source's scan how its columns were found.
func (x Extraction) Mark(scan *engine.Scan) {
	scan.Provisional, scan.Keyless = x.Provisional, len(x.Names) == 0
	scan.Stated = len(x.Paths.Fields) > 0
	scan.Ragged = !scan.Stated
}

// PlanSource is Plan for a source. Only fields can take cells from a parent, so with rows an empty list gives no row.
func (j JSON) PlanSource(sampler Sampler, records func(Extraction) rel.Node) (Extraction, error) {
	return j.Plan(sampler, len(j.Fields) > 0, records)
}

// Plan checks the paths and finds the columns. With neither field, each document is a record.
// records returns the relation that has nothing but the given paths' columns.
func (j JSON) Plan(sampler Sampler, keepEmpty bool, records func(Extraction) rel.Node) (Extraction, error) {
	x := Extraction{Paths: rel.Paths{Rows: strings.TrimSuffix(string(j.Rows), extract.AsRecords), KeepEmpty: keepEmpty}}
	if len(j.Fields) > 0 && j.Rows != "" {
		return x, diag.About(string(j.Rows), "give fields or rows, not both")
	}
	for _, field := range j.Fields {
		x.Names = append(x.Names, field.Key)
		x.Paths.Fields = append(x.Paths.Fields, string(field.Value))
	}
	if len(j.Fields) == 0 && j.Rows == "" {
		x.Paths.Rows = "$"
	}
	if _, err := extract.Compile(x.Paths); err != nil || len(j.Fields) > 0 {
		return x, err
	}
	keys := extract.Keys{XML: j.xml}
	whole, err := sampler.Sample(records(Extraction{Paths: rel.Paths{Rows: x.Paths.Rows, Whole: true}, Names: []string{"record"}}),
		func(b *engine.Batch) error { return keys.Add(b.Columns[0]) })
	x.Names, x.Paths.Keys, x.Paths.Repeated = keys.Columns()
	x.Provisional = !whole
	return x, err
}
