package trace

import (
	"context"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/result"
)

// Table is a recipe's table whose stages have been worked out from all rows, so that they can be traced.
type Table struct {
	Tracer
	// Stages holds the source, and then each step. One that is disabled is the stage before it.
	Stages []rel.Node
	// Notes holds what the stages have to tell.
	Notes []diag.Note
	log   *engine.Log
}

// Open works a table out, unless the planner has its rows already. The planner has to keep rows, so that it reads each source once.
func Open(ctx context.Context, p *planner.Planner, b *planner.Builder, table recipe.Table) (*Table, error) {
	t := &Table{log: p.NewLog()}
	t.Open = func(ctx context.Context, plan rel.Node) (engine.Stream, error) {
		ctx, end, err := p.Begin(ctx)
		if err != nil {
			return engine.Stream{}, err
		}
		rows, err := p.Local.Rows(ctx, plan, b.Pass(false), rel.UseCell)
		if err != nil {
			end()
			return rows, err
		}
		return rows.AfterClose(end), nil
	}
	ctx, end, err := p.Begin(ctx)
	if err != nil {
		return nil, err
	}
	defer end()
	stage, err := b.Source(ctx, table.Source)
	for n := 0; err == nil; n++ {
		var log *engine.Log
		_, log, err = result.StoredView(ctx, p.Local, stage.Node, b.Pass(false))
		if err != nil {
			break
		}
		t.Stages, t.Notes = append(t.Stages, stage.Node), log.Notes()
		if n == len(table.Steps) {
			return t, nil
		}
		stage, err = b.Step(ctx, stage, table.Steps[n])
	}
	return nil, err
}

// Last returns the table's last stage.
func (t *Table) Last() rel.Node { return t.Stages[len(t.Stages)-1] }

// Place returns where a row was read.
func (t *Table) Place(at engine.Position) diag.Place { return t.log.Place(at) }

// SourceRows visits the source rows behind some cells of a node, each once, and those of the main source first.
func (t *Table) SourceRows(ctx context.Context, node rel.Node, cells Cells, visit func(place diag.Place, row string) error) error {
	layers, err := t.Back(ctx, node, cells)
	if err != nil {
		return err
	}
	layers = slices.DeleteFunc(layers, func(layer Layer) bool { return !layer.IsSource })
	main := t.Stages[0]
	for scanOf(main) == nil {
		main = main.Inputs()[0]
	}
	if at := slices.IndexFunc(layers, func(layer Layer) bool { return layer.Node == main }); at > 0 {
		layers = slices.Concat(layers[at:at+1], layers[:at], layers[at+1:])
	}
	type sourceRow struct {
		place diag.Place
		text  string
	}
	lastReader, err := t.lastReaders(ctx, layers)
	if err != nil {
		return err
	}
	visitedBy := map[sourceRow]int{} // Two sources may read one file.
	for i, layer := range layers {
		rows, err := t.Read(ctx, layer)
		if err != nil {
			return err
		}
		err = engine.Each(ctx, rows, func(b *engine.Batch) error {
			for n := range b.Rows {
				row := sourceRow{t.Place(b.Position(n)), engine.RowText(b.Columns, n)}
				if by, visited := visitedBy[row]; visited && by < i {
					continue
				}
				if lastReader[row.place.Name] > i {
					visitedBy[row] = i
				}
				if err := visit(row.place, row.text); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// lastReaders returns, for each file or table that a layer after the first has rows of, the last such layer.
// It goes by the rows, since a source may name its files by a pattern.
func (t *Table) lastReaders(ctx context.Context, layers []Layer) (map[string]int, error) {
	last := map[string]int{}
	for i := 1; i < len(layers); i++ {
		err := t.scan(ctx, only(first(layers[i].Node, layers[i].end())), func(b *engine.Batch, row, _ int) {
			last[t.Place(b.Position(row)).Name] = i
		})
		if err != nil {
			return nil, err
		}
	}
	return last, nil
}
