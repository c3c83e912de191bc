package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/examples"
	"decant/engine/rel"
	"decant/sessions/planner"
)

func learnCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "learn INPUT --column NAME",
		Short: "Print a formula over the other columns that gives a column's filled cells",
		Args:  cobra.ExactArgs(1),
	}
	f := addRecipeFlags(command)
	column := command.Flags().String("column", "", "the `NAME` of the column that holds the examples, and is empty in the other rows")
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		if *column == "" {
			return diag.Usagef("--column is missing: the column that holds the examples")
		}
		options, r, err := f.open(ctx, args[0])
		if err != nil {
			return err
		}
		p := planner.New(ctx, options)
		defer p.Close()
		scope, err := p.Scope(r)
		if err != nil {
			return err
		}
		goal := planner.Goal{Wanted: []planner.Wanted{{Table: r.Main().Name, Use: rel.UseType}}}
		return scope.Settle(ctx, goal, func(plans []planner.Plan) error {
			sheet, err := readWorksheet(ctx, p, plans[0], *column)
			if err != nil {
				return err
			}
			return sheet.learn(ctx, examples.NewLearner(sheet.schema, sheet.schema.Except(sheet.column), sheet.rows, scope.Zone))
		})
	}
	return command
}

// worksheet is a table in which one column is partly filled in.
type worksheet struct {
	schema rel.Schema
	column int
	log    *engine.Log

	examples []examples.Example
	filledAt []engine.Position
	// rows holds the first rows, and rowsAt their places.
	rows   []examples.Row
	rowsAt []engine.Position
	total  int
}

// readWorksheet reads all filled cells, and as many of the first rows as a scan may take.
func readWorksheet(ctx context.Context, p *planner.Planner, plan planner.Plan, name string) (*worksheet, error) {
	const mostExampleBytes = 64 << 20
	w := &worksheet{schema: plan.Node.Schema(), log: plan.Pass.Log}
	w.column = w.schema.Index(name)
	if w.column < 0 {
		return nil, diag.Unknown("column", name, w.schema.Names())
	}
	plan.Pass.Detailed = true
	stream, err := p.Backend.Rows(ctx, plan.Node, plan.Pass, rel.UseCell)
	if err != nil {
		return nil, err
	}
	var scan examples.Scan
	exampleBytes := 0
	err = engine.Each(ctx, stream, func(b *engine.Batch) error {
		for n := range b.Rows {
			if scan.Add(b, n) {
				w.rowsAt = append(w.rowsAt, b.Position(n))
			}
			if len(b.Columns[w.column].Bytes(n)) > 0 {
				row, size := examples.RowOf(b, n)
				w.examples = append(w.examples, examples.Example{Row: row, Want: row[w.column].Text})
				w.filledAt, exampleBytes = append(w.filledAt, b.Position(n)), exampleBytes+size
			}
		}
		w.total += b.Rows
		if exampleBytes > mostExampleBytes {
			return diag.Errorf("the rows in which %q is filled take more than 64 MB", name).Hintf("keep fewer, as with --step 'limit: {rows: 10000}'")
		}
		return nil
	})
	w.rows = scan.Rows
	if err == nil && len(w.examples) == 0 {
		err = diag.Errorf("column %q is empty", name).Hintf("fill in one or two rows with what it should hold")
	}
	return w, err
}

func (w *worksheet) learn(ctx context.Context, learner *examples.Learner) error {
	learnt, err := learner.Learn(ctx, w.examples)
	if none, ok := errors.AsType[*examples.NoFormulaError](err); ok {
		return w.log.Place(w.filledAt[none.Example]).
			Errorf("no formula gives %s along with the other examples", diag.Quote(w.examples[none.Example].Want)).
			Hintf("%s", examples.Hint)
	}
	if err != nil {
		return err
	}
	// Any one value is some constant, so it takes a second example to show that one is meant.
	if len(learnt.Columns) == 0 && len(w.examples) == 1 {
		return w.log.Place(w.filledAt[0]).Errorf("no formula gives %s from the other columns", diag.Quote(w.examples[0].Want)).
			Hintf("check for a slip, or fill in another row if it is a constant or a word for one of a column's values")
	}
	if _, err := fmt.Fprintln(newStdout(ctx), learnt.Text); err != nil {
		return err
	}
	if len(learnt.Columns) == 0 {
		say("nothing in the examples was found in the other columns, so the formula is a constant")
	}
	w.tellDoubts(ctx, learnt)
	return nil
}

// tellDoubts names the first rows that are worth one more example.
func (w *worksheet) tellDoubts(ctx context.Context, learnt *examples.Learnt) {
	const mostNamed = 3
	guesses, doubts := learnt.Guesses(ctx, w.rows), 0
	for row, guess := range guesses {
		if guess.Doubt == examples.Sure || w.rows[row][w.column].Text != "" {
			continue
		}
		doubts++
		if doubts <= mostNamed {
			say("%s: %s", w.log.Place(w.rowsAt[row]), guess.Question())
		}
	}
	among := ""
	if len(guesses) < w.total {
		among = " among the first " + diag.Count(len(guesses), "row")
	}
	if doubts > 0 {
		say("%s in doubt%s; fill one in to settle it", diag.Count(doubts, "row"), among)
	} else if among != "" {
		say("no row is in doubt%s", among)
	}
}
