package steps

import (
	"strconv"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "transpose", Rank: 42,
		Summary: "Swap rows and columns",
		Details: "The old names go down the first column. A blank or repeated new name gets a free suffix, with a note. " +
			"The input may have " + diag.Number(rel.MaxColumns-1) + " rows and 1 GB of cells.",
		Aliases: []string{"flip", "rotate", "转置", "行列互换"},
		New:     func() Step { return &transposeStep{} },
		Says:    says("Transpose[ by {header}]"),
		Propose: func(view View) *spec.Value { return spec.Mapping("header", spec.Plain(view.Columns[0].Name)) },
		Example: Example{
			Input:  "item,2024,2025\nsales,5,7\ncosts,3,4\n",
			Fields: `{header: item, name: year}`,
			Output: "year,sales,costs\n2024,5,3\n2025,7,4\n",
		},
	})
}

type transposeStep struct {
	Header   spec.Column `label:"Names come from" help:"The column whose cells name the new columns; by default the first"`
	Numbered bool        `label:"Number them instead" form:"more" help:"Name the new columns row_1, row_2 and so on, instead of by a header"`
	Name     string      `label:"Old names go in" form:"more" help:"The new column for the old names; by default the header's name"`
}

func (s *transposeStep) Build(env Env, in rel.Node) (_ rel.Node, err error) {
	schema := in.Schema()
	if s.Header != "" && s.Numbered {
		return nil, diag.Usagef("give header or numbered, not both")
	}
	if len(schema) == 0 {
		return in, nil
	}
	header := 0
	if s.Header != "" {
		header, err = s.Header.In(schema)
		if err != nil {
			return nil, err
		}
	}
	turned := schema.Except(header)
	names := []string{schema[header].Name}
	if s.Numbered {
		turned = schema.All()
		names[0] = "column"
	}
	if s.Name != "" {
		names[0] = s.Name
	}
	// Reading stops one row past the limit, which is enough to refuse the input.
	first := &rel.Limit{Unary: rel.Over(in), Count: rel.MaxColumns}
	err = env.Rows(first, func(b *engine.Batch) error {
		for row := range b.Rows {
			if s.Numbered {
				names = append(names, "row_"+strconv.Itoa(len(names)))
			} else {
				names = append(names, string(b.Columns[header].Bytes(row)))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(names) > rel.MaxColumns {
		return nil, diag.Usagef("each row would become a column, and the limit is %s", diag.Count(rel.MaxColumns, "column")).
			Hintf("filter the rows first, or use unpivot")
	}
	names, notes := headerNames(names)
	out := &rel.Transpose{Unary: rel.Over(first), Turned: turned, Columns: rel.Untyped(names)}
	return typeNewColumns(wholeSamples{env}, in, &rel.Note{Unary: rel.Over(out), Notes: notes}, out.Columns.All())
}

// wholeSamples is an Env whose samples are all the rows. Each row of a transposed table needs every row of the input.
type wholeSamples struct{ Env }

// Sample implements infer.Sampler.
func (e wholeSamples) Sample(node rel.Node, visit engine.Emit) (whole bool, err error) {
	return true, e.Rows(node, visit)
}
