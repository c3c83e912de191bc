package planner

import (
	"context"
	"errors"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sessions/stages"
	"decant/sources"
)

// Goal says what plans are wanted for.
type Goal struct {
	Wanted []Wanted
	// Restartable says that the consumer can be given up and started over without a trace.
	Restartable bool
	// LookOnly says that the plan will not be run, so it may rest on guesses whatever the consumer.
	LookOnly bool
	// Vet, if set, may refuse the plans. It sees the guessed ones, so that a refusal does not wait for all rows.
	Vet func([]Plan) error
}

// Wanted is a table by its name, and what its consumer asks of every column.
type Wanted struct {
	Table string
	Use   rel.Use
}

func (g Goal) tables() (names []string) {
	for _, wanted := range g.Wanted {
		names = append(names, wanted.Table)
	}
	return names
}

// Plan is a table that is ready to run.
type Plan struct {
	Node rel.Node
	// Reads holds the places that its sources read.
	Reads []string
	Pass  engine.Pass
}

// Settle plans some tables and passes the plans, which share a log, to run. It is the one place that guesses and starts over.
//
// It first plans from the sources' first rows. Running that plan checks each guess that the outcome depends on,
// so a right guess costs no extra pass. After a wrong one it plans from all rows, and calls run a second time.
// The rules that make this safe: a guessed run that succeeds has to give the bytes of the exact run,
// and a step's failure in a guessed run counts as a wrong guess.
func (s *Scope) Settle(ctx context.Context, goal Goal, run func([]Plan) error) error {
	for _, table := range goal.tables() {
		if err := s.refuseEarly(ctx, table); err != nil {
			return err
		}
	}
	modes := []stages.Mode{stages.Guess, stages.Exact}
	if s.planner.Options.KeepRows && !goal.LookOnly {
		// The rows are at hand, so a guess would gain nothing, unless it spares reading a huge table.
		if _, _, err := s.ThriftyBuilder().plans(ctx, goal); sources.WithheldBy(err) == nil {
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
func (s *Scope) attempt(ctx context.Context, mode stages.Mode, goal Goal, run func([]Plan) error) (startOver bool, err error) {
	builder := s.Builder(mode)
	builder.Thrifty = s.planner.Options.KeepRows && goal.LookOnly
	// Rows that several readers share are materialised, which takes exact types. Several outputs cannot start over.
	several := (builder.expect(goal.tables()...) || len(goal.Wanted) > 1) && !goal.LookOnly
	plans, failed, err := builder.plans(ctx, goal)
	if err != nil {
		return builder.needsAllRows(err, failed), err
	}
	if goal.Vet != nil {
		if err := goal.Vet(plans); err != nil {
			return false, err
		}
	}
	if several && mode == stages.Guess {
		return true, nil
	}
	first, use := plans[0].Node, goal.Wanted[0].Use
	guesses := mode == stages.Guess && engine.Guesses(first, use)
	if guesses && !goal.LookOnly && (!goal.Restartable && !engine.ChecksFirst(first) || engine.Unchecked(first, use)) {
		return true, nil
	}
	for i := range plans {
		plans[i].Pass.Retain = plans[i].Pass.Retain || guesses || several
		plans[i].Pass.Log = plans[0].Pass.Log
	}
	err = run(plans)
	return guesses && ctx.Err() == nil && mayComeFromGuess(err), err
}

// plans returns a plan for each wanted table, or with an error the last node that could be built.
func (b *Builder) plans(ctx context.Context, goal Goal) (plans []Plan, failed rel.Node, err error) {
	for _, table := range goal.tables() {
		last, err := b.named(ctx, table)
		if err != nil {
			return nil, last.Node, err
		}
		plans = append(plans, b.PlanOf(last))
	}
	return plans, nil, nil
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
	pass := s.Pass(false)
	pass.Retain, pass.Detailed = keep, keep
	return Plan{Node: stage.Node, Reads: s.Reads(stage), Pass: pass}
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
func (s *Scope) refuseEarly(ctx context.Context, table string) error {
	if !s.planner.Backend.MayRefuse() {
		return nil
	}
	last, err := s.Builder(stages.Head).named(ctx, table)
	if errors.Is(err, errors.ErrUnsupported) || last.Node == nil {
		return err
	}
	return nil // more rows may settle any other fault
}
