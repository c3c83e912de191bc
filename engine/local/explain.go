package local

import (
	"context"
	"fmt"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/optimise"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// Explain implements engine.Backend. It lists the stages in the order in which rows
// pass them, as in a replay, where no rows are materialised.
func (e *Engine) Explain(plan rel.Node, pass engine.Pass, use rel.Use) (string, error) {
	x := explainer{run: run{Pass: pass, engine: New(e.memory, noCache{}), ctx: context.Background()}}
	defer x.engine.Close()
	plan = optimise.Plan(plan, use, x.run)
	x.uses = rel.Uses(plan, use)
	_, err := x.stage(plan, diag.Step{})
	return x.text.String(), err
}

type explainer struct {
	run
	text   strings.Builder
	stages int
}

// stage describes the stage that gives node's rows, after those that it reads, and returns its number.
func (x *explainer) stage(node rel.Node, step diag.Step) (string, error) {
	if marker, ok := node.(*rel.Step); ok {
		return x.stage(marker.Input, marker.Label)
	}
	if typed, ok := node.(*rel.Typed); ok {
		return x.stage(typed.Input, step)
	}
	if pivot, ok := node.(*rel.Pivot); ok {
		plan := pivotPlan(pivot)
		x.run = x.including(plan)
		return x.stage(plan, step)
	}
	if scan, ok := node.(*engine.Scan); ok {
		if source, ok := scan.Source.(engine.Selective); ok {
			return x.add("Go", scan.String(), source.Explain(x.uses[scan], scan.Request)), nil
		}
		if scan.Filter != "" {
			return x.add("Go", scan.String(), "only where "+scan.Filter), nil
		}
	}
	if project, ok := node.(*rel.Project); x.fusable(node) && (!ok || x.picked(project) == nil) {
		return x.query(node, step)
	}
	var inputs []string
	for _, input := range node.Inputs() {
		name, err := x.stage(input, step)
		if err != nil {
			return "", err
		}
		inputs = append(inputs, name)
	}
	what := node.String()
	if inputs != nil {
		what += ", from " + strings.Join(inputs, " and ")
	}
	detail := ""
	if join, ok := node.(*rel.Join); ok && optimise.Lookup(join, x.uses, x.run) != nil {
		detail = fmt.Sprintf("if %s has at most %s rows, only its keys are asked for", inputs[0], diag.Number(optimise.MostKeys))
	}
	return x.add("Go", what, detail), nil
}

func (x *explainer) query(node rel.Node, step diag.Step) (string, error) {
	r := x.run
	r.Log = r.Log.For(step)
	c, err := r.compile(node)
	if err != nil {
		return "", err
	}
	stages := map[*sqlgen.Leaf]string{}
	for _, leaf := range c.query.Leaves {
		stages[leaf], err = x.stage(leaf.Node, leaf.Step)
		if err != nil {
			return "", err
		}
	}
	from := func(leaf *sqlgen.Leaf) string { return stages[leaf] }
	return x.add("DuckDB", "for each batch", c.query.SQL(c.planPerBatch().items, false, from)), nil
}

func (x *explainer) add(runner, what, sql string) string {
	x.stages++
	name := fmt.Sprintf("stage%d", x.stages)
	fmt.Fprintf(&x.text, "%s  %s: %s\n", name, runner, what)
	for line := range strings.Lines(sql) {
		fmt.Fprintf(&x.text, "    %s\n", strings.TrimSuffix(line, "\n"))
	}
	return name
}
