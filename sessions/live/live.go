// Package live follows a source that keeps growing, and runs a recipe on each window of new rows.
package live

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"decant/engine"
	"decant/engine/diag"
	"decant/internal/paths"
	"decant/sessions/live/journal"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay"
	"decant/sources"
)

// MinEvery is the length of the shortest window.
const MinEvery = 10 * time.Millisecond

// Options says how a source is followed.
type Options struct {
	Planner planner.Options
	Replay  replay.Options
	// Every is the length of a window.
	Every time.Duration
	// Once takes what is new as one window, without waiting, and ends the run.
	Once bool
	// FromStart sets aside where an earlier run stopped.
	FromStart bool
	// Resume goes on from an earlier run that had another output or query.
	Resume bool
	// Tell gets the notes of each window.
	Tell func([]diag.Note)
}

// follower is a live run.
type follower struct {
	Options
	recipe  *recipe.Recipe
	zone    *time.Location
	feed    *sources.Feed
	journal *journal.Journal
	own     journal.Run
	// interrupted ends a wait for the output, even in a window that goes on after an interrupt.
	interrupted context.Context

	stream     io.Writer // an output that is no plain file, once it is open
	streamFile *os.File
	rejecting  bool // the rejects file has been written to
}

// Follow cuts a growing source into windows by arrival, and adds each window's result to the
// output. It goes on until a pipe ends, a window fails or ctx is done.
func Follow(ctx context.Context, r *recipe.Recipe, options Options) error {
	if !options.Once && options.Every < MinEvery {
		return diag.Usagef("--every takes a time of at least %s, such as 10s", MinEvery)
	}
	r, err := inlineMain(r)
	if err != nil {
		return err
	}
	p := planner.New(ctx, options.Planner)
	defer p.Close()
	f := &follower{Options: options, recipe: r, interrupted: ctx}
	if err := f.open(ctx, p); err != nil {
		return err
	}
	defer f.journal.Close()
	if err := f.resume(); err != nil {
		return err
	}
	if f.journal.Held.Size > 0 && windowedStep(r.Main()) < 0 {
		return errOtherWindows()
	}
	if err := f.feed.Start(f.journal.Position); err != nil {
		return err
	}
	defer f.feed.Close()
	run := f.loop
	if f.Once {
		run = f.once
	}
	err = run(ctx)
	if f.streamFile != nil {
		err = errors.Join(err, f.streamFile.Close())
	}
	return err
}

// refuseComposed refuses a recipe that writes anything but its main table, or whose windows would not be held open.
func refuseComposed(scope *planner.Scope) error {
	r := scope.Recipe
	for _, other := range scope.Family()[1:] {
		if windowedStep(other.Recipe.Main()) >= 0 && slices.ContainsFunc(r.Main().Steps, usesRecipe) {
			return diag.Usagef("--every and --once cannot hold open the windows of a group in %s", other.Recipe.Path).
				Hintf("move that step into this recipe")
		}
	}
	if len(r.Written()) > 1 || r.Output().From != recipe.MainTable {
		return diag.Usagef("--every and --once write one output, of the recipe's own source and steps")
	}
	return nil
}

// open checks the source and the output, and takes the run's journal.
func (f *follower) open(ctx context.Context, p *planner.Planner) error {
	if err := f.recipe.NeedFinished(); err != nil {
		return err
	}
	// The window's times are fixed here, so that the run has the same identity whenever it starts.
	r := withWindow(f.recipe, "1970-01-01 00:00:00", "1970-01-01 00:00:00")
	scope, err := p.Scope(r)
	if err != nil {
		return err
	}
	if err := refuseComposed(scope); err != nil {
		return err
	}
	if err := refuseWhole(scope); err != nil {
		return err
	}
	output, err := sources.AppendTo(r.Output().Fields, scope.Env())
	if err != nil {
		return scope.Locate(r.Output().Fields, "output", err)
	}
	source := r.Main().Source.Fields
	f.feed, err = sources.Follow(ctx, source, scope.Env())
	if err != nil {
		return scope.Locate(source, "source", err)
	}
	if err := replay.RefuseOverwrite([]string{f.feed.Place, r.Path}, output.Output, f.Replay); err != nil {
		return err
	}
	f.zone, f.feed.Counted = scope.Zone, addsUp(scope, output.Overwrites)
	if f.feed.Place == "" && f.Once {
		return diag.Usagef("--once has to remember how far it has read, which a pipe does not allow").Hintf("read a file, or a table with a cursor")
	}
	if f.feed.Place == "" {
		f.journal, err = journal.Temporary()
		return err
	}
	writes := output.Writes
	if output.Encode != nil {
		writes = paths.Absolute(writes)
	}
	f.own = journal.Run{Family: family(r, f.feed, f.Planner.Set), Output: writes}
	f.journal, err = journal.Open(f.feed.Place, identity(f.feed.Selection, paths.Absolute(r.Path), writes, f.Planner.Set))
	return err
}

// identity names a run among those that follow one source. Journals are stored under it, so it must never change.
func identity(selection, recipePath, writes string, set map[string]string) string {
	if set == nil {
		set = map[string]string{}
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", []any{selection, recipePath, writes, set})))
}

// resume picks up where an earlier run stopped.
func (f *follower) resume() error {
	if f.journal.Path == "" {
		return nil
	}
	log := engine.NewLog(&engine.Origins{})
	defer func() { f.Tell(log.Notes()) }()
	found, err := f.journal.Load()
	if found {
		err = f.journal.Recover(f.interrupted, log)
	}
	if !found && err == nil && !f.FromStart {
		found, err = f.succeed(log)
	}
	if err := f.interrupted.Err(); err != nil {
		return err
	}
	if f.FromStart { // which is also the cure for a state that cannot be used
		return f.journal.Reset(f.own)
	}
	stored := f.journal.Run
	f.journal.Run = f.own
	if !found || err != nil {
		return err
	}
	if stored != f.own {
		if err := f.journal.Save(); err != nil {
			return err
		}
	}
	if !f.Once { // Resuming is all that --once is for, and cron would mail the note each night.
		log.Add(0, diag.Notef("resuming where the last run stopped, as %s records", f.journal.Path).
			Hintf("--from-start reads all rows again"))
	}
	return f.Replay.CheckWarnings(log)
}

func (f *follower) loop(ctx context.Context) error {
	work := ctx
	if f.feed.Place == "" { // a pipe's rows come once, so those that have come are written even after an interrupt
		work = context.WithoutCancel(ctx)
	}
	for start := time.Now(); ; {
		last := false
		select {
		case <-time.After(time.Until(start.Add(f.Every))):
		case <-f.feed.Ended:
			last = true
		case <-ctx.Done():
			last = true
		}
		if err := work.Err(); err != nil {
			return err
		}
		// A window that took too long makes the next one span several lengths.
		end := start.Add(max(time.Since(start).Truncate(f.Every), f.Every))
		if err := f.catchUp(work, start, end, last); err != nil {
			return err
		}
		start = end
		if last {
			return ctx.Err()
		}
	}
}

// catchUp takes all rows that have come. With last, no more ever will.
func (f *follower) catchUp(ctx context.Context, start, end time.Time, last bool) (err error) {
	r := withWindow(f.recipe, f.clock(start), f.clock(end))
	for more := true; more && err == nil; {
		more, err = f.window(ctx, r, last)
	}
	return err
}

// once takes the rows that have come, and tells what is left for the next run.
func (f *follower) once(ctx context.Context) error {
	now := time.Now()
	if err := f.catchUp(ctx, now, now, false); err != nil {
		return err
	}
	var notes []diag.Note
	if held := f.journal.Held; held.Size > 0 {
		notes = append(notes, diag.Notef("the windows that end at %s or later are still open", f.clock(time.UnixMilli(held.FirstEnd))).
			Hintf("a later run writes them, once a row's time has passed their end"))
	}
	offset := f.journal.Position.File.Offset
	if info, err := os.Stat(f.feed.Place); err == nil && offset > 0 && info.Size() > offset {
		notes = append(notes, diag.Notef("the end of %s is left for the next run", f.feed.Place).Hintf("a row is taken once its line has ended"))
	}
	f.Tell(notes)
	return nil
}

func (f *follower) clock(at time.Time) string {
	if f.Every%time.Second != 0 {
		return at.In(f.zone).Format(time.DateTime + ".000")
	}
	return at.In(f.zone).Format(time.DateTime)
}

// withWindow returns the recipe with a window's times as its first parameters.
func withWindow(r *recipe.Recipe, start, end string) *recipe.Recipe {
	return r.WithFirstParams(recipe.Param{Name: "window_start", Default: start}, recipe.Param{Name: "window_end", Default: end})
}
