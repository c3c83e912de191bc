package planner

import (
	"context"
	"errors"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sessions/recipe"
	"decant/sessions/stages"
	"decant/sources"
)

// Goal says what a plan is wanted for.
type Goal struct {
	Table recipe.Table
	// Use is what the consumer asks of every column.
	Use rel.Use
	// Restartable says that the consumer can be given up and started over without a trace.
	Restartable bool
	// LookOnly says that the plan will not be run, so it may rest on guesses whatever the consumer.
	LookOnly bool
	// Vet, if set, may refuse a plan. It sees the guessed one, so that a refusal does not wait for all rows.
	Vet func(Plan) error
}

// Plan is a table that is ready to run.
type Plan struct {
	Node rel.Node
	// Reads holds the places that its sources read.
	Reads []string
	Pass  engine.Pass
}

// Settle plans a table and passes the plan to run. It is the one place that guesses and starts over.
//
// It first plans from the sources' first rows. Running that plan checks each guess that the outcome depends on,
// so a right guess costs no extra pass. After a wrong one it plans from all rows, and calls run a second time.
// The rules that make this safe: a guessed run that succeeds has to give the bytes of the exact run,
// and a step's failure in a guessed run counts as a wrong guess.
func (s *Scope) Settle(ctx context.Context, goal Goal, run func(Plan) error) error {
	if err := s.refuseEarly(ctx, goal.Table); err != nil {
		return err
	}
	modes := []stages.Mode{stages.Guess, stages.Exact}
	if s.planner.Options.KeepRows && !goal.LookOnly {
		// The rows are at hand, so a guess would gain nothing, unless it spares reading a huge table.
		if _, err := s.ThriftyBuilder().Table(ctx, goal.Table); sources.WithheldBy(err) == nil {
			modes = modes[1:]
		}
	}
	var err error
	for _, mode := range modes {
		var startOver bool
		startOver, err = s.attempt(ctx, mode, goal, run)
		if !startOver {
			break
		}
	}
	return err
}

// attempt plans and runs in one mode, and reports whether a look at all rows could do better.
func (s *Scope) attempt(ctx context.Context, mode stages.Mode, goal Goal, run func(Plan) error) (startOver bool, err error) {
	builder := s.Builder(mode)
	builder.Thrifty = s.planner.Options.KeepRows && goal.LookOnly
	last, err := builder.Table(ctx, goal.Table)
	if err != nil {
		return builder.needsAllRows(err, last.Node), err
	}
	plan := s.PlanOf(last)
	if goal.Vet != nil {
		if err := goal.Vet(plan); err != nil {
			return false, err
		}
	}
	guesses := mode == stages.Guess && engine.Guesses(last.Node, goal.Use)
	if guesses && !goal.LookOnly && (!goal.Restartable || engine.Unchecked(last.Node, goal.Use)) {
		return true, nil
	}
	plan.Pass.Retain = plan.Pass.Retain || guesses
	err = run(plan)
	return guesses && ctx.Err() == nil && mayComeFromGuess(err), err
}

// mayComeFromGuess reports whether a guessed plan's failure might not be the exact plan's.
// A step can fail under a guessed type, as by an overflow, before the row that refutes the guess has been read.
func mayComeFromGuess(err error) bool {
	failure, explained := errors.AsType[*diag.Error](err)
	return errors.Is(err, engine.ErrWrongGuess) || explained && len(failure.Steps) > 0 && !errors.Is(err, errors.ErrUnsupported)
}

// PlanOf returns the plan that reads a stage once.
func (s *Scope) PlanOf(stage stages.Stage) Plan {
	keep := s.planner.Options.KeepRows
	return Plan{Node: stage.Node, Reads: s.Reads(stage), Pass: engine.Pass{Retain: keep, Detailed: keep, Zone: s.Zone, Log: s.planner.NewLog()}}
}

// needsAllRows reports whether a look at all rows could settle the error of planning the step after built.
func (b *Builder) needsAllRows(err error, built rel.Node) bool {
	if errors.Is(err, engine.ErrWrongGuess) {
		return true
	}
	usage := diag.AsUsage(err)
	return usage != nil && b.guessed.Load() && (usage.NeedsAllRows || built != nil && engine.Provisional(built))
}

// refuseEarly reports what the backend cannot run, before an earlier step has it read all rows to name its columns.
func (s *Scope) refuseEarly(ctx context.Context, table recipe.Table) error {
	if !s.planner.Backend.MayRefuse() {
		return nil
	}
	last, err := s.Builder(stages.Head).Table(ctx, table)
	if errors.Is(err, errors.ErrUnsupported) || last.Node == nil {
		return err
	}
	return nil // more rows may settle any other fault
}
