package planner_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"decant/engine"
	"decant/engine/rel"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/stages"
)

// scopeOver returns the scope of some steps over a column n of whole numbers, far more than the first rows, and then last.
func scopeOver(t *testing.T, p *planner.Planner, last, steps string) *planner.Scope {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "in.csv"), []byte("n\n"+strings.Repeat("12\n", 200_000)+last+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := recipe.Parse([]byte("version: 1\nsource: {file: in.csv}\nsteps: ["+steps+"]"), filepath.Join(folder, "r.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	scope, err := p.Scope(r)
	if err != nil {
		t.Fatal(err)
	}
	return scope
}

func TestSettleStartsOverOnlyWhenItHasTo(t *testing.T) {
	for name, c := range map[string]struct {
		last    string
		use     rel.Use
		goal    planner.Goal
		options planner.Options
		want    []string // the type and outcome of each run
	}{
		"a right guess":        {last: "7", use: rel.UseType, goal: planner.Goal{Restartable: true}, want: []string{"integer ok"}},
		"a wrong guess":        {last: "1.5", use: rel.UseType, goal: planner.Goal{Restartable: true}, want: []string{"integer wrong", "decimal ok"}},
		"no way to start over": {last: "1.5", use: rel.UseType, want: []string{"decimal ok"}},
		"only a look at kept rows": {
			last: "1.5", use: rel.UseCell, goal: planner.Goal{LookOnly: true}, options: planner.Options{KeepRows: true}, want: []string{"integer ok"},
		},
		"a type that is not used": {last: "1.5", use: rel.UseCell, want: []string{"integer ok"}},
		"rows that are kept": {
			last: "1.5", use: rel.UseType, goal: planner.Goal{Restartable: true}, options: planner.Options{KeepRows: true}, want: []string{"decimal ok"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := planner.New(t.Context(), c.options)
			defer p.Close()
			scope := scopeOver(t, p, c.last, "")
			c.goal.Wanted = []planner.Wanted{{Table: recipe.MainTable, Use: c.use}}
			var runs []string
			err := scope.Settle(t.Context(), c.goal, func(plans []planner.Plan) error {
				plan := plans[0]
				rows, err := p.Backend.Rows(t.Context(), plan.Node, plan.Pass, c.use)
				if err == nil {
					err = engine.Each(t.Context(), rows, func(*engine.Batch) error { return nil })
				}
				outcome := "ok"
				if errors.Is(err, engine.ErrWrongGuess) {
					outcome = "wrong"
				}
				runs = append(runs, fmt.Sprint(plan.Node.Schema()[0].Type, " ", outcome))
				return err
			})
			if err != nil || !slices.Equal(runs, c.want) {
				t.Errorf("got %v, %v; want %v", runs, err, c.want)
			}
		})
	}
}

func TestReleaseDropsJustTheStagesOfASourceLeftBehind(t *testing.T) {
	p := planner.New(t.Context(), planner.Options{KeepRows: true})
	defer p.Close()
	plan := func(scope *planner.Scope) stages.Stage {
		stage, err := scope.Builder(stages.Exact).Table(t.Context(), scope.Recipe.Main())
		if err != nil {
			t.Fatal(err)
		}
		return stage
	}
	staying := scopeOver(t, p, "1", "{limit: {rows: 1}}")
	stays, stayingBytes := plan(staying), p.Cache.Bytes()
	leaving := scopeOver(t, p, "2", "{limit: {rows: 1}}")
	leaves := plan(leaving)

	p.Release(staying.Recipe)()
	if _, built := p.Cache.Plan(leaves.Key, stages.Exact); built || leaving.Opened(leaving.Recipe.Main().Source) != nil {
		t.Error("the source that was left behind is still there")
	}
	if plan(staying).Node != stays.Node || p.Cache.Bytes() != stayingBytes || stayingBytes == 0 {
		t.Errorf("the source in use has %d bytes of its %d, or a new plan", p.Cache.Bytes(), stayingBytes)
	}
}

// The last cell makes n text, in which 12 comes before 2. As the number that the first rows suggest, it does not.
func TestAStepThatFailsUnderAGuessGetsExactTypes(t *testing.T) {
	for name, steps := range map[string]string{
		"while running":  `{assert: {where: "n < '2'"}}`,
		"while planning": `{derive: {name: m, formula: "cast(if(n < '2', '1', 'x') as integer)"}}, {clean: {columns: [m]}}`,
	} {
		t.Run(name, func(t *testing.T) {
			p := planner.New(t.Context(), planner.Options{})
			defer p.Close()
			scope := scopeOver(t, p, "007", steps)
			goal := planner.Goal{Wanted: []planner.Wanted{{Table: recipe.MainTable, Use: rel.UseCell}}, Restartable: true}
			err := scope.Settle(t.Context(), goal, func(plans []planner.Plan) error {
				plan := plans[0]
				rows, err := p.Backend.Rows(t.Context(), plan.Node, plan.Pass, rel.UseCell)
				if err != nil {
					return err
				}
				return engine.Each(t.Context(), rows, func(*engine.Batch) error { return nil })
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
}
