package layout

import (
	"io"

	"decant/engine"
)

// Uncut makes a format read its whole grid as it is, from cell A1 on.
func (f *Fields) Uncut() { *f = Fields{uncut: true} }

// uncutTable returns the table that covers a grid. It has room for stray cells that the sample does not show.
func uncutTable(sample Sample, origin engine.Origin, options Options) *Table {
	const spareColumns = 26
	reach := 0
	for _, row := range sample.Rows {
		reach = max(reach, row.Reach())
	}
	return &Table{Options: options, Origin: origin, Names: Unnamed(reach + spareColumns), Start: 1, sheet: sample.Sheet}
}

// unsifted returns all rows of some blocks.
func unsifted(blocks Blocks) engine.Stream {
	ended := false
	return engine.Stream{Next: func() (engine.Morsel, error) {
		if ended {
			return nil, io.EOF
		}
		block, final, err := blocks()
		if err != nil {
			return nil, err
		}
		ended = final
		return func(emit engine.Emit) error {
			return block(func(rows *Batch, _ bool) error {
				rows.begin()
				for i := range rows.Columns {
					rows.column(i)
				}
				return emit(&rows.Batch)
			})
		}, nil
	}}
}
