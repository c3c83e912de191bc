package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/engine/web"
	"decant/sessions/recipe"
	"decant/sessions/replay"
	"decant/sessions/workspace"
	"decant/sources"
	"decant/tui/dialogs"
	"decant/tui/form"
)

// outputWriter has the dialogs that write the result: to a file, to a table, or from a cluster.
type outputWriter struct {
	ui     *ui
	editor *editor
}

// writtenOutput is the fields that the workbench looks at in any kind of output, with their references unresolved.
type writtenOutput struct{ File, Database string }

// write asks where the result goes, and writes it there. That becomes the recipe's output.
func (w *outputWriter) write() tea.Cmd {
	if outputs := w.editor.recipe().Outputs(); len(outputs) > 0 {
		return w.openForm(outputs[0], "")
	}
	return w.openForm(w.proposedFile(), "")
}

func (w *outputWriter) proposedFile() recipe.Output {
	return recipe.NewOutput(spec.Mapping(sources.FileKey, spec.Plain(w.editor.title())+"-out.csv"))
}

// proposedTable returns a new table in the database that a source reads, if it reads one.
func (w *outputWriter) proposedTable(beside recipe.Source) recipe.Output {
	fields := spec.Mapping("database", cmp.Or(asWritten(beside).Database, "mysql://"))
	fields = fields.With(passwordField, beside.Fields.Get(passwordField))
	return recipe.NewOutput(fields.With("table", spec.Scalar(spec.Plain(w.editor.title()+"_out"))))
}

// chooseTarget offers the other places that the write dialog can write to, or run on.
func (w *outputWriter) chooseTarget(f *dialogs.Form) tea.Cmd {
	toFile := func() tea.Cmd {
		w.ui.closeDialogs()
		return w.openForm(w.proposedFile(), "")
	}
	toTable := func(beside recipe.Source) tea.Cmd {
		w.ui.closeDialogs()
		return w.openForm(w.proposedTable(beside), "")
	}
	return w.ui.open(dialogs.NewPicker("Write to", slices.Concat([]dialogs.Entry{
		{Name: "file", About: "CSV, TSV, JSON, Parquet, a workbook or Markdown", Choose: toFile},
		{
			Name: "table", About: "A table of MySQL, MariaDB, PostgreSQL or SQLite", Aliases: []string{"database", "数据库"},
			Choose: func() tea.Cmd { return toTable(w.editor.table().Source) },
		},
		{
			Name: "cluster", About: "Send the full run to Apache Spark", Aliases: []string{"spark", "集群"},
			Choose: func() tea.Cmd { return w.askCluster(recipe.NewOutput(f.Inputs.Values())) },
		},
	}, savedConnections(w.ui, toTable))))
}

// openForm edits an output, and writes to it: from a cluster if one is named.
func (w *outputWriter) openForm(output recipe.Output, cluster string) tea.Cmd {
	kind, err := sources.Outputs.Of(output.Fields)
	if err != nil {
		return w.ui.complain(err)
	}
	inputs := form.NewNarrowed(kind.Fields(), output.Fields, kind.FieldsFor)
	inputs.Complete = form.Files(w.editor.recipe().Folder)
	title := "Write the result of the last step"
	if cluster != "" {
		title = "Run on " + hostOf(cluster) + ", which writes a file as a new folder of parts"
	}
	foreign := output.Fields.Fingerprint() == w.editor.file.foreignOutput
	return w.ui.openForm(&dialogs.Form{Title: title, Inputs: inputs, Extra: inWrite, Accept: func(values *spec.Value) tea.Cmd {
		return w.submit(recipe.NewOutput(values), cluster, foreign)
	}})
}

// submit writes to an output, after asking about what that would send or replace. foreign says that it came with the recipe.
func (w *outputWriter) submit(output recipe.Output, cluster string, foreign bool) tea.Cmd {
	e := w.editor
	path := spec.AsWritten[writtenOutput](output.Fields).File
	if typed := (recipe.Source{Fields: sources.Named(path)}); asWritten(typed).Database != "" {
		// A database was typed in the place of a file, so it needs a table.
		w.ui.dialogs.Pop()
		return w.openForm(w.proposedTable(typed), "")
	}
	r := e.recipe().WithOutputs(append([]recipe.Output{output}, e.recipe().Written()[1:]...)...)
	target, err := e.session.Output(r)
	if err != nil {
		return w.ui.complain(err)
	}
	if target.Writes == "" {
		return w.ui.complain(diag.Errorf("the screen is in use").Hintf("name a file"))
	}
	var questions []string
	if sends := workspace.WritingSends(r, e.set); sends != "" && foreign {
		questions = append(questions, "This output came with the recipe, and may send "+sends+". Write to it?")
	}
	if target.Overwrites {
		questions = append(questions, "This changes or removes the rows that are in "+target.Name+". Go on?")
	}
	if cluster != "" {
		return w.ui.confirm(questions, func() tea.Cmd { return w.runOn(cluster, r) })
	}
	if _, err := os.Stat(target.Writes); err == nil && path != "" {
		questions = append(questions, target.Writes+" exists. Replace it?")
	}
	return w.ui.confirm(questions, func() tea.Cmd { return w.runHere(r) })
}

type clusterFields struct {
	Cluster string      `spec:"required" help:"The Spark Connect server, as in sc://host:15002"`
	Token   spec.Secret `help:"Its token, if it wants one; never saved"`
}

// askCluster asks for a cluster, and then for what it writes: the table that output names, or else a folder.
func (w *outputWriter) askCluster(output recipe.Output) tea.Cmd {
	if spec.AsWritten[writtenOutput](output.Fields).Database == "" {
		output = recipe.NewOutput(sources.Named(w.editor.title() + "-out"))
	}
	inputs := form.New(spec.Describe(&clusterFields{}), spec.Mapping("cluster", "sc://"))
	return w.ui.openForm(&dialogs.Form{Title: "Run on a cluster", Inputs: inputs, Accept: func(values *spec.Value) tea.Cmd {
		address := strings.TrimSpace(values.Get("cluster").Text())
		host, ok := strings.CutPrefix(address, "sc://")
		if !ok || host == "" {
			return w.ui.complain(errors.New("a cluster is written as sc://host:15002"))
		}
		if token := values.Get("token").Text(); token != "" {
			if !strings.Contains(host, "/") {
				address += "/"
			}
			address += ";token=" + web.Escape(token)
		}
		w.ui.closeDialogs()
		return w.openForm(output, address)
	}})
}

// hostOf returns a cluster's address without its options, among which may be a token.
func hostOf(cluster string) string {
	host, _, _ := strings.Cut(cluster, ";")
	return strings.TrimSuffix(host, "/")
}

func (w *outputWriter) runHere(r *recipe.Recipe) tea.Cmd {
	e := w.editor
	session := e.session
	report := &replay.Report{}
	lastStage := len(e.tableOf(r).Steps)
	status := func() string {
		written, all := report.Rows.Load(), int64(0)
		if query := session.Queries().Latest(); query != nil {
			return "writing… " + diag.Count(written, "row") + "\n" + reading(query)
		}
		if rows := e.preview.result(lastStage); rows != nil && rows.Exact {
			all = rows.Len()
		}
		return "writing… " + progress(written, all, "")
	}
	return w.run(status, func(ctx context.Context) error { return session.Run(ctx, r, report) }, func() tea.Cmd {
		w.ui.tell("wrote " + diag.Count(report.Rows.Load(), "row") + " to " + report.Output + warnings(report))
		e.file.foreignOutput = ""
		return e.commit(&draft{r, e.stage})
	})
}

// runOn runs a recipe on a cluster. Its rows never come here, so there is no count of them.
func (w *outputWriter) runOn(cluster string, r *recipe.Recipe) tea.Cmd {
	session := w.editor.session
	report := &replay.Report{}
	return w.run(func() string { return "running on " + hostOf(cluster) + "…" },
		func(ctx context.Context) error { return session.RunOn(ctx, cluster, r, report) },
		func() tea.Cmd { return w.ui.tell("the cluster wrote " + report.Output + warnings(report)) })
}

// run writes behind a task. A cancel can come too late, so the user is told how the work really ended.
func (w *outputWriter) run(status func() string, work func(ctx context.Context) error, done func() tea.Cmd) tea.Cmd {
	asking := w.ui.dialogs.Top()
	return w.ui.runTask(status, work, func(err error, _ bool) tea.Cmd {
		switch {
		case errors.Is(err, context.Canceled):
			return w.ui.tell("cancelled")
		case err != nil:
			return w.ui.complain(err)
		case w.ui.dialogs.Top() != asking: // The user has moved on.
			return w.ui.tell("the write had ended before it could be cancelled")
		}
		w.ui.closeDialogs()
		return done()
	})
}

func warnings(report *replay.Report) (text string) {
	for _, note := range report.Notes {
		if note.Warning {
			text += "; warning: " + note.String()
		}
	}
	return text
}

// progress draws a bar if the number of all rows is known, which it is not if that is 0 or has been passed. about comes before it.
func progress(done, all int64, about string) string {
	const width = 16
	if all == 0 || done > all {
		return diag.Count(done, "row")
	}
	full := int(done * width / all)
	return fmt.Sprintf("%s%s %d%% · %s of %s%s", strings.Repeat("█", full), strings.Repeat("░", width-full),
		100*done/all, diag.Number(done), about, diag.Count(all, "row"))
}
