// Package sessions is the workbench's session: previews of a recipe's stages, saving it, and writing its rows.
// It knows no terminal.
package sessions

import (
	"context"
	"fmt"
	"sync"
	"time"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay"
	"decant/sessions/trace"
	"decant/sources"
	"decant/sources/cluster"
	"decant/sources/database"
	"decant/sources/http"
)

// Session is a planner that keeps every source's rows, so that no edit reads a source again.
// A method that takes a table or a source beside a recipe reads it with that recipe's parameters and tables.
// It is safe for use from many goroutines.
type Session struct {
	planner *planner.Planner
	options planner.Options // as they were given
	// shown holds, for each table's name, the []stages.Key of its last preview.
	shown sync.Map
}

// New starts a session, which ends with ctx or Close.
func New(ctx context.Context, options planner.Options) *Session {
	given := options
	options.KeepRows, options.BareSteps = true, true
	return &Session{planner: planner.New(ctx, options), options: given}
}

// Close stops all work and frees everything, temporary files too.
func (s *Session) Close() { s.planner.Close() }

// Refresh makes the next preview open every source again, and work every step out again.
func (s *Session) Refresh() { s.planner.Refresh() }

// Release forgets the sources that none of the recipes reads, and all that was worked out from them.
// It returns the work of closing them, which may wait for a server.
func (s *Session) Release(inUse ...*recipe.Recipe) (closing func()) {
	return s.planner.Release(inUse...)
}

// Run writes a recipe's rows to its outputs.
func (s *Session) Run(ctx context.Context, r *recipe.Recipe, report *replay.Report) error {
	defer s.stopIfCancelled(ctx)
	err := replay.Run(ctx, s.planner, r, replay.Options{}, report)
	if diag.AsUsage(err) == nil || len(r.Tables()) == 1 {
		return err
	}
	if table := s.tableAtFault(ctx, r, err); table != "" { // It may not be the one on the screen.
		return fmt.Errorf("in the table %s: %w", table, err)
	}
	return err
}

// tableAtFault returns the table whose own source or steps cannot be planned for some fault, or nothing.
func (s *Session) tableAtFault(ctx context.Context, r *recipe.Recipe, fault error) (name string) {
	ctx, scope, end, err := s.planner.BeginScope(ctx, r)
	if err != nil {
		return ""
	}
	defer end()
	var suspects []string
	for _, output := range r.Written() {
		suspects = append(suspects, output.From)
	}
	for len(suspects) > 0 {
		table, err := r.Table(suspects[0])
		if err != nil {
			return name
		}
		suspects = suspects[1:]
		if _, err := scope.ThriftyBuilder().Table(ctx, table); err != nil && err.Error() == fault.Error() {
			name, suspects = table.Name, table.Reads() // It may have the fault from one that it reads.
		}
	}
	return name
}

// Trace returns a table of a recipe as one that can be traced. It refuses to read a huge table.
func (s *Session) Trace(ctx context.Context, r *recipe.Recipe, table recipe.Table) (*trace.Table, error) {
	scope, err := s.planner.Scope(r)
	if err != nil {
		return nil, err
	}
	return trace.Open(ctx, s.planner, scope.ThriftyBuilder(), table)
}

// Queries returns what the session's tables are asking their servers.
func (s *Session) Queries() *sources.Queries { return &s.planner.Queries }

// stopIfCancelled stops the queries after work that the user has cancelled, since some outlive whoever waits for them.
func (s *Session) stopIfCancelled(ctx context.Context) {
	if ctx.Err() != nil {
		s.Queries().Stop()
	}
}

// RunOn replays a recipe on the cluster at a URL such as sc://host:15002.
// It shares no rows with the session, since the cluster reads the sources itself.
func (s *Session) RunOn(ctx context.Context, url string, r *recipe.Recipe, report *replay.Report) error {
	ctx, end, err := s.planner.Begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	options := s.options
	options.Backend, err = cluster.At(url)
	if err != nil {
		return err
	}
	remote := planner.New(ctx, options)
	defer remote.Close()
	return replay.Run(ctx, remote, r, replay.Options{}, report)
}

// Explain describes how a recipe would run. It writes nothing.
func (s *Session) Explain(ctx context.Context, r *recipe.Recipe) (string, error) {
	return replay.Explain(ctx, s.planner, r)
}

// Outputs returns where a recipe's rows would go. It touches nothing.
func (s *Session) Outputs(r *recipe.Recipe) (outputs []*sources.Output, err error) {
	scope, err := s.planner.Scope(r)
	if err != nil {
		return nil, err
	}
	for _, written := range r.Written() {
		output, err := sources.OutputOf(written.Fields, scope.Env())
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, output)
	}
	return outputs, nil
}

// Tables tests the connection in a source, and lists its tables.
func (s *Session) Tables(ctx context.Context, r *recipe.Recipe, source recipe.Source) ([]string, error) {
	scope, err := s.planner.Scope(r)
	if err != nil {
		return nil, err
	}
	address, err := database.AddressOf(source.Fields, scope.Params)
	if err != nil {
		return nil, err
	}
	return database.Tables(ctx, address)
}

// ProposePaging asks a url source for its first page, and returns the paging that it suggests, or nil.
func (s *Session) ProposePaging(ctx context.Context, r *recipe.Recipe, source recipe.Source) (*spec.Value, error) {
	scope, err := s.planner.Scope(r)
	if err != nil {
		return nil, err
	}
	return http.ProposePaging(ctx, source.Fields, scope.Params)
}

// runner is the result.Runner of a planner.
type runner struct{ *planner.Planner }

func (r runner) Open(ctx context.Context, plan rel.Node, zone *time.Location) (engine.Stream, error) {
	return r.Local.Rows(ctx, plan, engine.Pass{Zone: zone, Log: r.NewLog()}, rel.UseCell)
}
