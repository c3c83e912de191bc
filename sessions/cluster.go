package sessions

import (
	"context"
	"errors"
	"fmt"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/spark"
	"decant/engine/spec"
	"decant/engine/sqlgen"
	"decant/sessions/recipe"
	"decant/sources"
)

// RunOn replays a recipe on the Spark cluster at a URL such as sc://host:15002.
// It shares no rows with the session, since the cluster reads the sources itself.
func (s *Session) RunOn(ctx context.Context, url string, r *recipe.Recipe, report *Report) error {
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	options := s.options
	options.Engine, options.Interactive = url, false
	remote := New(ctx, options)
	defer remote.Close()
	return remote.Run(ctx, r, report)
}

// runOnCluster runs a plan that is guessed from the first rows, and again from all if the query finds it wrong.
// Any output can start over, since the cluster looks at every row before it gives the first.
func (s *Session) runOnCluster(ctx context.Context, r *recipe.Recipe, report *Report) error {
	for mode := guessMode; ; mode = exactMode {
		j, err := s.prepare(ctx, r, mode)
		if err != nil {
			return err
		}
		err = j.write(report)
		// A cell may be parsed, and found a misfit, before the guess about its column has been checked.
		_, ofRow := errors.AsType[*spark.DataError](err)
		wrong := errors.Is(err, engine.ErrWrongGuess)
		if !rel.Guesses(j.plan, j.output.Use) && wrong {
			return fmt.Errorf("the JSON records have more than %d different sets of keys, or have changed during the run; name the columns under fields", sqlgen.MaxShapes)
		} else if !rel.Guesses(j.plan, j.output.Use) || !wrong && !ofRow || mode == exactMode {
			return err
		}
	}
}

// write has the cluster write a folder or a new table. Any other output gets the rows as they come back.
func (j *job) write(report *Report) (err error) {
	pass, written := engine.Pass{Zone: j.Zone, Log: engine.NewLog()}, j.folder != nil
	if output := j.recipe.Get("output"); written {
		err = j.cluster.Write(j.ctx, j.plan, pass, j.output.Use, j.folder.For(j.plan.Schema()))
	} else if !spec.IsEmpty(output) {
		written, err = sources.CreateTable(j.ctx, output, j.env(), j.plan.Schema(), func(options map[string]string) error {
			return j.cluster.Fill(j.ctx, j.plan, pass, options)
		})
	}
	if !written && err == nil {
		return j.run(report, false)
	}
	if report.Output, report.Notes = j.output.Name, pass.Log.Notes(); errors.Is(err, spark.ErrExists) {
		return fmt.Errorf("the output %s: %w", j.output.Name, err)
	}
	return err
}

// vet refuses what a cluster cannot do, before a step has it read all rows. For that, the recipe is planned from the first rows alone.
func (j *job) vet() (err error) {
	if j.options.Strict || j.options.Rejects != "" {
		return sqlgen.Refuse("it gathers no warnings or rejected rows, which --strict and --rejects need")
	} else if output := j.recipe.Get("output"); !spec.IsEmpty(output) {
		if j.folder, err = sources.FolderOf(output, j.Params); err != nil {
			return j.locate(output, "output", err)
		}
	}
	if j.cluster.Connected() {
		if err := j.cluster.Reach(j.ctx); err != nil {
			return err
		}
	}
	head := *j.planner
	head.mode, head.seen = headMode, &sightings{}
	last, err := head.chain(j.recipe.Source(), j.recipe.Steps())
	if _, refused := errors.AsType[*sqlgen.Refusal](err); refused || last.node == nil {
		return err
	}
	return nil // more rows may settle any other fault
}

func (j *job) explainOnCluster(plan rel.Node) (string, error) {
	var folder *spark.Folder
	if j.folder != nil {
		folder = j.folder.For(plan.Schema())
	}
	return j.cluster.Explain(plan, j.unlabelled(), j.output.Use, folder)
}

// unlabelled returns a pass whose errors name no step, for a caller that gives them their place.
func (p *planner) unlabelled() engine.Pass { return engine.Pass{Zone: p.Zone, Log: engine.NewLog()} }

// sampleOnCluster shows the rows that the sources' first rows give, which are on this machine.
// Where all rows are wanted, the cluster sums them up, so that no large input comes here.
func (p *planner) sampleOnCluster(node rel.Node, visit engine.Emit) (whole bool, err error) {
	small, err := p.cluster.Check(node, p.unlabelled())
	_, wantsFirst := node.(*rel.Limit)
	if err != nil {
		return false, err
	} else if p.mode == exactMode && !small && !wantsFirst {
		return true, p.cluster.Summarize(p.ctx, node, p.pass(false), visit)
	}
	p.seen.guessed = p.seen.guessed || !small
	return small, p.each(node, p.pass(!small), visit)
}

// rowsOnCluster passes visit the rows on which a step's columns depend.
func (p *planner) rowsOnCluster(node rel.Node, visit engine.Emit) error {
	if small, err := p.cluster.Check(node, p.unlabelled()); err != nil {
		return err
	} else if small {
		return p.each(node, p.pass(false), visit)
	}
	if _, counted := node.(*rel.Limit); !counted { // a pivot's keys, of which one of each is enough
		node = &rel.Aggregate{Unary: rel.Over(node), Keys: node.Schema().Refs(node.Schema().All())}
	}
	rows, err := p.cluster.Rows(p.ctx, node, p.pass(false), rel.UseCell)
	if err != nil {
		return err
	}
	return engine.Each(p.ctx, rows, visit)
}
