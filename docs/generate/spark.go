package main

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/formula"
	"decant/engine/spark/sparksql"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay"
	"decant/sources"
	"decant/sources/cluster"
)

func init() { pages["spark-support.md"] = sparkPage }

func sparkPage() string {
	p := newPage("What runs on Spark")
	p.paragraph("[Running on a Spark cluster](spark.md) tells how. What is refused is refused before any work starts, " +
		"and `decant check RECIPE --engine URL` reports it.")
	p.paragraph("## Steps")
	rows := [][]string{{"Step", "On a cluster"}}
	for _, kind := range steps.Kinds() {
		rows = append(rows, []string{"[" + kind.Name + "](steps.md#" + kind.Name + ")", verdict(kind)})
	}
	p.table(rows)
	p.paragraph("## Sources and outputs")
	rows = [][]string{{"Kind", "Refused fields"}}
	for _, kind := range sources.Sources {
		rows = append(rows, []string{"Source `" + kind.Key + "`", refusedFields(kind.Fields(), cluster.SourceFields(kind.Key))})
	}
	file, _ := sources.Outputs.Of(spec.Mapping("file", "out")) // that kind exists
	p.table(append(rows, []string{"Output `file`, unless it is standard output", refusedFields(file.Fields(), cluster.FolderFields())}))

	p.paragraph("## Functions")
	// A formula's compiler turns the last four into SQL's own syntax, or constants.
	supported := append(sparksql.Functions(), "if", "coalesce", "today", "now")
	var same, refused []string
	for _, function := range formula.Functions() {
		if name := function.Name(); slices.Contains(supported, name) {
			same = append(same, name)
		} else {
			refused = append(refused, name)
		}
	}
	p.table([][]string{
		{"On a cluster", "Functions"},
		{"Run", codeList(same)},
		{"Refused", codeList(refused) + ", and DuckDB's functions that [the manual](functions.md) does not list"},
	})
	p.paragraph("Patterns, replacements, flags, formats, units, intervals and the digits of `round` have to be constants.")
	p.paragraph("## How numbers are spelt")
	p.paragraph("Cells as read, integers and decimals are spelt exactly as they are locally, and sums of floats are added in the same order.")
	rows = [][]string{{"Where", "Difference"}}
	for _, difference := range sparksql.NumberDifferences() {
		rows = append(rows, []string{difference.Where, difference.How})
	}
	p.table(rows)
	return p.done()
}

func codeList(names []string) string { return "`" + strings.Join(names, "` `") + "`" }

func refusedFields(record *spec.Field, allowed []string) string {
	if allowed == nil {
		return "All"
	}
	var refused []string
	for _, field := range record.Fields {
		if !slices.Contains(allowed, field.Name) {
			refused = append(refused, field.Name)
		}
	}
	if refused == nil {
		return "None"
	}
	return codeList(refused)
}

// verdict plans a step's example for a cluster, and tells what came of it.
func verdict(kind *steps.Kind) string {
	err := explainExample(kind)
	if refusal, ok := errors.AsType[*sparksql.Refusal](err); ok {
		told := diag.Error{Reason: refusal.Reason, Hint: diag.From(err).Hint}
		return "Refused: " + prose(told.Error())
	}
	if err != nil {
		panic(err)
	}
	return "Runs"
}

func explainExample(kind *steps.Kind) error {
	folder, err := os.MkdirTemp("", "decant-docs")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	files := map[string]string{"in.csv": kind.Example.Input}
	maps.Copy(files, kind.Example.Files)
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	r, err := recipe.Parse([]byte("version: 1\nsource: {file: in.csv}\nsteps:\n"+kind.ExampleStep()), filepath.Join(folder, "r.yaml"))
	if err != nil {
		return err
	}
	backend, err := cluster.At(cluster.Unconnected)
	if err != nil {
		return err
	}
	p := planner.New(context.Background(), planner.Options{Backend: backend})
	defer p.Close()
	_, err = replay.Explain(context.Background(), p, r)
	return err
}
