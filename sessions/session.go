// Package sessions is an open recipe: planning, replay, previews and edits. It knows no terminal.
package sessions

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"decant/engine/diag"
	"decant/engine/local"
	"decant/engine/rel"
	"decant/engine/spark"
	"decant/sessions/recipe"
	"decant/sources"
)

// Options is what the command line says about a session.
type Options struct {
	// Set overrides the recipe's parameters.
	Set map[string]string
	// Memory is the number of bytes beyond which work spills to disk; 0 means DefaultMemory.
	Memory int64
	// Strict makes a warning fail a replay.
	Strict bool
	// Rejects is the file that a replay writes rejected rows to, if any.
	Rejects string
	Stdout  io.Writer
	// Engine is the URL of the Spark cluster that runs recipes. With none, they run on this machine.
	Engine string
	// Interactive keeps every source's rows, so that no edit reads a source again.
	Interactive bool
}

// Session holds what outlives one plan: open sources, built steps and kept rows.
// It is safe for use from many goroutines.
type Session struct {
	options Options
	ctx     context.Context
	cancel  context.CancelFunc
	engine  *local.Engine
	// cluster runs the plans if Options.Engine names one. It is nil, and badEngine says why, if that URL is wrong.
	cluster   *spark.Engine
	badEngine error
	started   time.Time
	flights   singleflight.Group
	// readings counts the times that the user has asked for the sources to be read again.
	readings atomic.Int64

	mu     sync.Mutex
	busy   sync.WaitGroup // work that Close waits for
	inputs map[string]*sources.Input
	built  map[string]rel.Node
	// opens holds, by a built step's key, the places that its own sources read.
	opens map[string][]string
	shown []shown // least recently first
}

// New starts a session, which ends with ctx or Close.
func New(ctx context.Context, options Options) *Session {
	if options.Memory == 0 {
		options.Memory = DefaultMemory()
	}
	s := &Session{
		options: options, engine: local.New(options.Memory), started: time.Now(),
		inputs: map[string]*sources.Input{}, built: map[string]rel.Node{}, opens: map[string][]string{},
	}
	if options.Engine != "" {
		s.cluster, s.badEngine = spark.New(options.Engine)
	}
	s.ctx, s.cancel = context.WithCancel(ctx)
	return s
}

// Close stops all work and frees everything, temporary files too.
func (s *Session) Close() {
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	s.busy.Wait()
	for _, input := range s.inputs {
		input.Close()
	}
	if s.engine.Close(); s.cluster != nil {
		s.cluster.Close()
	}
}

// begin admits work to the session. The context that it returns also ends when the session does.
func (s *Session) begin(ctx context.Context) (_ context.Context, end func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.ctx.Err(); err != nil {
		return nil, nil, err
	}
	s.busy.Add(1)
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(s.ctx, cancel)
	return ctx, func() {
		stop()
		cancel()
		s.busy.Done()
	}, nil
}

// shared does the work for a key once among those who ask for it at the same time.
// The work goes on when ctx ends, so the next preview does not start a slow load over.
func shared[T any](ctx context.Context, s *Session, key string, work func() (T, error)) (result T, err error) {
	select {
	case <-ctx.Done():
		return result, ctx.Err()
	case outcome := <-s.flights.DoChan(key, func() (any, error) {
		_, end, err := s.begin(s.ctx)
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
	}):
		result, _ = outcome.Val.(T)
		return result, outcome.Err
	}
}

// remembered returns what a session's map holds for a key, making it first if need be.
func remembered[T any](s *Session, known map[string]T, key string, build func() (T, error)) (T, error) {
	s.mu.Lock()
	value, ok := known[key]
	s.mu.Unlock()
	if ok {
		return value, nil
	}
	value, err := build()
	if err != nil {
		return value, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if first, ok := known[key]; ok { // kept rows go by a node's identity, so there is only ever one
		return first, nil
	}
	known[key] = value
	return value, nil
}

// Tables tests the connection in a recipe's source, and lists its tables.
func (s *Session) Tables(ctx context.Context, r *recipe.Recipe) ([]string, error) {
	settings, err := r.Settings(s.options.Set)
	if err != nil {
		return nil, err
	}
	return sources.Tables(ctx, r.Source(), settings.Params)
}
