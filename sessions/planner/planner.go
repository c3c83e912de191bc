// Package planner turns a recipe into a plan. It opens the sources, builds each step over the one
// before, and has the one loop that guesses types from the first rows and starts over if they were wrong.
package planner

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/local"
	"decant/sessions/recipe"
	"decant/sessions/stages"
	"decant/sources"
	"decant/sources/content"
)

// Options is what a command says about planning and running.
type Options struct {
	// Set overrides the recipe's parameters.
	Set map[string]string
	// Memory is the number of bytes beyond which work spills to disk; 0 means DefaultMemory.
	Memory int64
	// Backend makes the backend that runs plans, given the local engine. By default that runs them itself.
	Backend func(local engine.Backend) sources.Backend

	// Files opens files and pipes. Planners that share it can share a pipe. By default there is no standard input.
	Files       *content.Files
	Stdout      io.Writer
	AskPassword sources.PasswordPrompt

	// KeepRows materialises every source, so that no edit reads one again. Runs then start from exact types, which are at hand.
	KeepRows bool
	// CountRows has each run count the rows of its sources and steps.
	CountRows bool
	// BareSteps names steps without their lines in the recipe's file, for a caller that shows errors beside the steps.
	BareSteps bool
}

// Planner holds what outlives one plan: the backend, and the cache of open sources, built steps and rows.
// It is safe for use from many goroutines.
type Planner struct {
	Options Options
	Backend sources.Backend
	// Local runs previews and compiles formulas, whatever the backend.
	Local *local.Engine
	Cache *stages.Cache
	// Queries holds what its tables are asking their servers.
	Queries sources.Queries

	ctx      context.Context
	cancel   context.CancelFunc
	origins  *engine.Origins
	started  time.Time // what now() gives in every formula
	flights  singleflight.Group
	resolved sync.Map // what remembered holds
	// refreshes counts the times that the user has asked for the sources to be read again. It is part of every key.
	refreshes atomic.Int64
	readings  atomic.Int64 // of sources that were opened afresh

	mu   sync.Mutex
	busy sync.WaitGroup // work that Close waits for
}

// New returns a planner, which ends with ctx or Close.
func New(ctx context.Context, options Options) *Planner {
	p := &Planner{Options: options, Cache: &stages.Cache{}, origins: &engine.Origins{}, started: time.Now()}
	p.ctx, p.cancel = context.WithCancel(ctx)
	if options.Memory == 0 {
		p.Options.Memory = DefaultMemory()
	}
	if options.Files == nil {
		p.Options.Files = content.NewFiles(p.ctx, nil)
	}
	if options.Backend == nil {
		options.Backend = sources.InProcess
	}
	p.Local = local.New(p.Options.Memory, p.Cache)
	p.Backend = options.Backend(p.Local)
	return p
}

// Close stops all work and frees everything, temporary files too.
func (p *Planner) Close() {
	p.mu.Lock()
	p.cancel()
	p.mu.Unlock()
	p.busy.Wait()
	p.Cache.Close()
	p.Backend.Close()
}

// Begin admits work, which Close waits for until end is called. The context that it returns also ends when the planner does.
func (p *Planner) Begin(ctx context.Context) (_ context.Context, end func(), err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.ctx.Err(); err != nil {
		return nil, nil, err
	}
	p.busy.Add(1)
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(p.ctx, cancel)
	return ctx, func() {
		stop()
		cancel()
		p.busy.Done()
	}, nil
}

// NewLog returns an empty log for the rows of the planner's sources.
func (p *Planner) NewLog() *engine.Log { return engine.NewLog(p.origins) }

// Refresh makes the next plan open every source again, and work every step out again.
func (p *Planner) Refresh() {
	p.refreshes.Add(1)
	p.Local.ForgetFetched()
}

// Release forgets the sources that none of the recipes reads, and all that was worked out from them.
// It returns the work of closing them, which may wait for a server.
func (p *Planner) Release(inUse ...*recipe.Recipe) (closing func()) {
	var keys []stages.Key
	for _, r := range inUse {
		scope, err := p.Scope(r)
		if err != nil { // Its sources are unknown until its parameters are mended, so all are kept.
			return func() {}
		}
		for _, member := range scope.Family() {
			for _, table := range member.Recipe.AllTables() {
				keys = append(keys, member.key(table.Source.Fields))
			}
		}
	}
	dropped := p.Cache.Retain(keys)
	return func() {
		for _, input := range dropped {
			input.Close()
		}
	}
}

// shared does the work for a key once among those who ask for it at the same time. The work runs
// under the planner's own context, so when a preview is cancelled the next does not start a slow load over.
func shared[T any](ctx context.Context, p *Planner, key string, work func() (T, error)) (T, error) {
	outcomes := p.flights.DoChan(key, func() (any, error) {
		_, end, err := p.Begin(p.ctx)
		if err != nil {
			return nil, err
		}
		defer end()
		var made T
		err = diag.Catch(func() (err error) {
			made, err = work()
			return err
		})
		return made, err
	})
	select {
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	case outcome := <-outcomes:
		made, _ := outcome.Val.(T)
		return made, outcome.Err
	}
}
