package file

import (
	"context"
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/sources/content"
	"decant/sources/layout"
)

// withoutSpare returns parts without the nameless columns at their ends, up to the last that a row has a value in.
// provisional says that only the first rows were looked at.
func withoutSpare(name string, parts []part, sampler infer.Sampler) (_ []part, provisional bool, err error) {
	parts = slices.Clone(parts)
	for i, p := range parts {
		if len(p.spare) == 0 {
			continue
		}
		scan, err := scanOf(name, parts[i:i+1], "")
		if err != nil {
			return nil, false, err
		}
		width := slices.Min(p.spare)
		whole, err := sampler.Sample(&scan, func(b *engine.Batch) error {
			width = reachOf(b, width)
			return nil
		})
		if err != nil {
			return nil, false, err
		}
		provisional = provisional || !whole
		parts[i] = p.cutTo(width)
	}
	return parts, provisional, nil
}

// reachOf returns the number of a batch's columns up to the last that has a value, and at least least.
func reachOf(b *engine.Batch, least int) int {
	reach := len(b.Columns)
	for ; reach > least; reach-- {
		column := b.Columns[reach-1]
		if slices.ContainsFunc(column.Cells, func(cell engine.Cell) bool { return len(cells.Trim(cell.In(column.Data))) > 0 }) {
			break
		}
	}
	return reach
}

// cutTo returns the part with its first columns only. A value beyond them makes the run start over.
func (p part) cutTo(width int) part {
	all, rows := p.columns, p.rows
	p.columns = all[:width]
	p.rows = func(ctx context.Context, file content.Content, pass engine.Pass, _ []rel.Use) (engine.Stream, error) {
		for _, at := range p.spare {
			if at < width {
				pass.Log.Add(p.origin.Start, layout.UnnamedNote(at, all[at].Name))
			} else {
				pass.Log.Add(p.origin.Start, layout.TrailingNote())
			}
		}
		whole, err := rows(ctx, file, pass, rel.UseAll(all, rel.UseCell))
		if err != nil {
			return whole, err
		}
		return engine.Map(whole, func(b *engine.Batch, _ *struct{}, emit engine.Emit) error {
			if reachOf(b, width) > width {
				return engine.ErrWrongGuess
			}
			return emit(&engine.Batch{Rows: b.Rows, Columns: b.Columns[:width], Positions: b.Positions})
		}), nil
	}
	return p
}
