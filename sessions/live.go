package sessions

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"time"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions/live/journal"
	"decant/sessions/recipe"
	"decant/sources"
)

// MinEvery is the length of the shortest window.
const MinEvery = 10 * time.Millisecond

// Live says how a source is followed.
type Live struct {
	// Every is the length of a window.
	Every time.Duration
	// FromStart sets aside where an earlier run stopped.
	FromStart bool
	// Tell gets the notes of each window.
	Tell func([]engine.Note)
}

// follower is a live run.
type follower struct {
	Live
	options Options
	recipe  *recipe.Recipe
	zone    *time.Location
	feed    *sources.Feed
	journal *journal.Journal

	stream     io.Writer // an output that is no plain file, once it is open
	streamFile *os.File
	rejecting  bool // the rejects file has been written to
}

// Follow cuts a growing source into windows by arrival, and adds each window's result to the
// output. It goes on until a pipe ends, a window fails or ctx is done.
func (s *Session) Follow(ctx context.Context, r *recipe.Recipe, live Live) error {
	if live.Every < MinEvery {
		return diag.Usagef("--every takes a time of at least %s, such as 10s", MinEvery)
	} else if s.options.Engine != "" {
		return diag.Usagef("--every runs on this machine, so it does not go with --engine")
	}
	if spec.IsEmpty(r.Get("output")) {
		r = r.With("output", sources.Locate(sources.Stdout))
	}
	f := &follower{Live: live, options: s.options, recipe: r}
	if err := f.open(ctx, s); err != nil {
		return err
	}
	defer f.journal.Close()
	if err := f.resume(); err != nil {
		return err
	} else if err := f.feed.Start(f.journal.Position); err != nil {
		return err
	}
	defer f.feed.Close()
	err := f.loop(ctx)
	if f.streamFile != nil {
		err = errors.Join(err, f.streamFile.Close())
	}
	return err
}

// open checks the source and the output, and takes the run's journal.
func (f *follower) open(ctx context.Context, s *Session) error {
	// The window's times are fixed here, so that the run has the same identity whenever it starts.
	r := withWindow(f.recipe, "1970-01-01 00:00:00", "1970-01-01 00:00:00")
	p, err := s.planner(ctx, r, exactMode)
	if err != nil {
		return err
	}
	output, err := sources.AppendTo(r.Get("output"), p.env())
	if err != nil {
		return p.locate(r.Get("output"), "output", err)
	} else if f.feed, err = sources.Follow(ctx, r.Source(), p.env()); err != nil {
		return p.locate(r.Source(), "source", err)
	}
	p.seen.reads = []string{f.feed.Place}
	if err := (&job{planner: p, output: output.Output}).refuseOverwrite(); err != nil {
		return err
	}
	if f.zone = p.Zone; f.feed.Place == "" {
		f.journal, err = journal.Temporary()
		return err
	}
	writes, set := output.Writes, map[string]string{}
	if maps.Copy(set, f.options.Set); output.Encode != nil {
		writes = absolute(writes)
	}
	f.journal, err = journal.Open(f.feed.Place, digest(f.feed.Selection, absolute(r.Path), writes, set))
	return err
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil && path != "" {
		return whole
	}
	return path
}

// resume picks up where an earlier run stopped.
func (f *follower) resume() error {
	if f.journal.Path == "" {
		return nil
	}
	log := engine.NewLog()
	defer func() { f.Tell(log.Notes()) }()
	found, err := f.journal.Load()
	if found {
		err = f.journal.Recover(log)
	}
	if f.FromStart { // which is also the cure for a state that cannot be used
		return f.journal.Reset()
	} else if found && err == nil {
		log.Notef(0, "resuming where the last run stopped, as %s records; --from-start reads all rows again", f.journal.Path)
	}
	return err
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
		r := withWindow(f.recipe, f.clock(start), f.clock(end))
		for more := true; more; {
			var err error
			if more, err = f.window(work, r); err != nil {
				return err
			}
		}
		if start = end; last {
			return ctx.Err()
		}
	}
}

func (f *follower) clock(at time.Time) string {
	if f.Every%time.Second != 0 {
		return at.In(f.zone).Format(time.DateTime + ".000")
	}
	return at.In(f.zone).Format(time.DateTime)
}

// withWindow returns the recipe with a window's times as its first parameters, so that the others may refer to them.
func withWindow(r *recipe.Recipe, start, end string) *recipe.Recipe {
	params := spec.Mapping("window_start", start, "window_end", end)
	for name, value := range spec.Pairs(r.Get("params")) {
		if spec.Get(params, name.Value) == nil {
			params = spec.With(params, name.Value, value)
		}
	}
	return r.With("params", params)
}
