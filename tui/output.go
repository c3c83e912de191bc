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
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/web"
	"decant/sessions/recipe"
	"decant/sessions/replay"
	"decant/sessions/workspace"
	"decant/sources"
	"decant/tui/dialogs"
	"decant/tui/form"
)

// outputWriter has the dialogs that edit the outputs and write them: to files, to tables, or from a cluster.
type outputWriter struct {
	ui       *ui
	editor   *editor
	comparer *outputComparer
	// list is the list of outputs that was opened last, and editing the index there of the output in the open form.
	list    *dialogs.List
	editing int
	// foreign says that the output in the open form came with the recipe.
	foreign bool
}

// writtenOutput is the fields that the workbench looks at in any kind of output, with their references unresolved.
type writtenOutput struct{ File, Sheet, Database, Table, Mode, Where string }

func written(output recipe.Output) writtenOutput { return spec.AsWritten[writtenOutput](output.Fields) }

// write asks where the result goes, and writes it there. That becomes the recipe's output.
// A recipe with several tables or outputs gets the list instead.
func (w *outputWriter) write() tea.Cmd {
	outputs := w.editor.recipe().Outputs()
	switch {
	case len(outputs) > 1 || w.editor.tabs() != nil:
		return w.openList()
	case len(outputs) == 1:
		return w.edit(0)
	}
	return w.add()
}

// title returns a short name for a table's rows, which is fit to name a file.
func (w *outputWriter) title(table string) string {
	r := w.editor.recipe()
	if title := w.editor.title(); table == recipe.MainTable && !slices.Contains(r.TableNames(), title) {
		return title
	}
	return workspace.SourceTitle(r, recipe.SourceFrom(table), w.editor.set)
}

func (w *outputWriter) proposedFile(table string) recipe.Output {
	return recipe.Output{From: table, Fields: spec.Mapping(sources.FileKey, spec.Plain(w.title(table))+"-out.csv")}
}

// proposedTable returns a new table in the database that a source reads, if it reads one.
func (w *outputWriter) proposedTable(table string, beside recipe.Source) recipe.Output {
	fields := spec.Mapping("database", cmp.Or(asWritten(beside).Database, "mysql://"))
	fields = fields.With(passwordField, beside.Fields.Get(passwordField))
	return recipe.Output{From: table, Fields: fields.With("table", spec.Scalar(spec.Plain(w.title(table)+"_out")))}
}

// chooseTarget offers the other places that an output's form can write to, or run on.
func (w *outputWriter) chooseTarget(f *dialogs.Form) tea.Cmd {
	output := recipe.OutputOf(f.Inputs.Values())
	toFile := func() tea.Cmd {
		w.closeForms()
		return w.openForm(w.proposedFile(output.From), "")
	}
	toTable := func(beside recipe.Source) tea.Cmd {
		w.closeForms()
		return w.openForm(w.proposedTable(output.From, beside), "")
	}
	return w.ui.open(dialogs.NewPicker("Write to", slices.Concat([]dialogs.Entry{
		{Name: "file", About: "CSV, TSV, JSON, Parquet, a workbook or Markdown", Choose: toFile},
		{
			Name: "table", About: "A table of MySQL, MariaDB, PostgreSQL or SQLite", Aliases: []string{"database", "数据库"},
			Choose: func() tea.Cmd { return toTable(w.editor.recipe().Origin().Source) },
		},
		{
			Name: "cluster", About: "Send the full run to Apache Spark", Aliases: []string{"spark", "集群"},
			Choose: func() tea.Cmd { return w.askCluster(output) },
		},
	}, savedConnections(w.ui, toTable))))
}

// openForm edits an output. Accepting it leads back to the list if that is open, and otherwise writes: from a cluster if one is named.
func (w *outputWriter) openForm(output recipe.Output, cluster string) tea.Cmd {
	kind, err := sources.Outputs.Of(output.Fields)
	if err != nil {
		return w.ui.complain(err)
	}
	narrow := func(values *spec.Value) *spec.Field { return w.withFrom(kind.FieldsFor(values)) }
	inputs := form.NewNarrowed(w.withFrom(kind.Fields()), output.Entry(), narrow)
	inputs.Complete = form.Files(w.editor.recipe().Folder)
	inputs.UseColumns(func() rel.Schema {
		return w.columnsOf(cmp.Or(inputs.Values().Get(recipe.FromKey).Text(), recipe.MainTable))
	})
	isOutput := func(kept recipe.Output) bool { return kept.Fields.Fingerprint() == output.Fields.Fingerprint() }
	if !slices.ContainsFunc(w.editor.recipe().Outputs(), isOutput) {
		inputs.Propose()
	}
	title := "Write the result of the last step"
	switch {
	case cluster != "":
		title = "Run on " + hostOf(cluster) + ", which writes a file as a new folder of parts"
	case !w.unlisted():
		title = "Output: enter keeps it, and writes nothing yet"
	}
	w.foreign = w.isForeign(output)
	return w.ui.openForm(&dialogs.Form{Title: title, Inputs: inputs, Extra: inWrite, Accept: func(values *spec.Value) tea.Cmd {
		return w.submit(recipe.OutputOf(values), cluster)
	}})
}

// columnsOf returns the columns that a table ends with, if it is the one on the screen.
func (w *outputWriter) columnsOf(table string) rel.Schema {
	e := w.editor
	if last := e.preview.result(len(e.table().Steps)); last != nil && table == e.name {
		return last.Columns
	}
	return nil
}

// withFrom adds the choice of a table to an output's fields, behind the first. With one table there is no choice.
func (w *outputWriter) withFrom(record *spec.Field) *spec.Field {
	tables := w.editor.tabs()
	if tables == nil {
		return record
	}
	extended := *record
	extended.Fields = slices.Insert(slices.Clone(record.Fields), 1,
		spec.Field{
			Name: recipe.FromKey, Choices: tables, Default: recipe.MainTable, Help: "The table that it writes", Form: spec.Form{Label: "Rows from"},
		})
	return &extended
}

func (w *outputWriter) isForeign(output recipe.Output) bool {
	return slices.Contains(w.editor.file.foreignOutputs, output.Fields.Fingerprint())
}

// withEdited returns the recipe's outputs with that of the open form in its place.
func (w *outputWriter) withEdited(output recipe.Output) []recipe.Output {
	e := w.editor
	if w.foreign { // An edit of one field is no consent to the others.
		e.file.foreignOutputs = append(e.file.foreignOutputs, output.Fields.Fingerprint())
	}
	outputs := e.recipe().Outputs()
	return slices.Replace(outputs, w.editing, min(w.editing+1, len(outputs)), output)
}

func (w *outputWriter) submit(output recipe.Output, cluster string) tea.Cmd {
	if typed := (recipe.Source{Fields: sources.Named(written(output).File)}); asWritten(typed).Database != "" {
		// A database was typed in the place of a file, so it needs a table.
		w.ui.dialogs.Pop()
		return w.openForm(w.proposedTable(output.From, typed), "")
	}
	if cluster == "" && !w.unlisted() {
		return w.keep(w.withEdited(output), output)
	}
	return w.confirmAndRun(w.editor.recipe().WithOutputs(w.withEdited(output)...), cluster)
}

// confirmAndRun writes a recipe's outputs, after asking about what each would send or replace.
func (w *outputWriter) confirmAndRun(r *recipe.Recipe, cluster string) tea.Cmd {
	targets, err := w.editor.session.Outputs(r)
	if err != nil {
		return w.ui.complain(err)
	}
	var questions []writeQuestion
	ask := func(text string, overwritten ...recipe.Output) {
		at := slices.IndexFunc(questions, func(q writeQuestion) bool { return q.text == text })
		if at < 0 {
			questions = append(questions, writeQuestion{text, overwritten})
			return
		}
		questions[at].overwritten = append(questions[at].overwritten, overwritten...) // The sheets of a workbook are one file.
	}
	for i, output := range r.Outputs() {
		target := targets[i]
		if target.Writes == "" {
			return w.ui.complain(errScreenInUse)
		}
		if caution := w.caution(r, output, target.Name); caution != "" {
			ask(caution + " Write to it?")
		}
		_, missing := os.Stat(target.Writes)
		switch {
		case target.Overwrites:
			ask("This changes or removes the rows that are in "+target.Name+". Go on?", output)
		case missing == nil && written(output).File != "" && cluster == "":
			ask(target.Writes+" exists. Replace it?", output)
		}
	}
	if cluster != "" {
		return w.confirm(r, questions, func() tea.Cmd { return w.runOn(cluster, r) })
	}
	return w.confirm(r, questions, func() tea.Cmd { return w.runHere(r) })
}

var errScreenInUse = diag.Errorf("the screen is in use").Hintf("name a file in the place of -")

// caution says what an output that came with the recipe may send, or nothing. The user has to agree before it is used.
func (w *outputWriter) caution(r *recipe.Recipe, output recipe.Output, name string) string {
	sends := workspace.WritingSends(r.WithOutputs(output), w.editor.set)
	if sends == "" || !w.isForeign(output) {
		return ""
	}
	return "The output " + name + " came with the recipe, and may send " + sends + "."
}

// writeQuestion is asked before a write. If it is about replacing rows, the user can first compare the outputs that would.
type writeQuestion struct {
	text        string
	overwritten []recipe.Output
}

func (w *outputWriter) confirm(r *recipe.Recipe, questions []writeQuestion, write func() tea.Cmd) tea.Cmd {
	if len(questions) == 0 {
		return write()
	}
	question := dialogs.NewConfirm(questions[0].text, func() tea.Cmd { return w.confirm(r, questions[1:], write) })
	if outputs := questions[0].overwritten; outputs != nil {
		question.Compare = func() tea.Cmd { return w.comparer.chooseAmong(r, outputs) }
	}
	return w.ui.open(question)
}

func (w *outputWriter) compareAny() tea.Cmd {
	return w.comparer.chooseAmong(w.editor.recipe(), w.editor.recipe().Outputs())
}

func (w *outputWriter) compareListed(at int) tea.Cmd {
	return w.comparer.chooseAmong(w.editor.recipe(), w.editor.recipe().Outputs()[at:at+1])
}

type clusterFields struct {
	Cluster string      `spec:"required" help:"The Spark Connect server, as in sc://host:15002"`
	Token   spec.Secret `help:"Its token, if it wants one; never saved"`
}

// askCluster asks for a cluster, and then for what it writes: the table that output names, or else a folder.
func (w *outputWriter) askCluster(output recipe.Output) tea.Cmd {
	if written(output).Database == "" {
		output = recipe.Output{From: output.From, Fields: sources.Named(w.title(output.From) + "-out")}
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
		w.closeForms()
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
	outputs := r.Outputs()
	lastStage := len(e.tableOf(r).Steps)
	onlyShown := len(outputs) == 1 && outputs[0].From == e.name // Then the preview knows the number of rows.
	status := func() string {
		done, all := report.Rows.Load(), int64(0)
		if query := session.Queries().Latest(); query != nil {
			return "writing… " + diag.Count(done, "row") + "\n" + reading(query)
		}
		if rows := e.preview.result(lastStage); onlyShown && rows != nil && rows.Exact {
			all = rows.Len()
		}
		return "writing… " + progress(done, all, "")
	}
	return w.run(status, func(ctx context.Context) error { return session.Run(ctx, r, report) }, func() tea.Cmd {
		var parts []string
		for i, output := range outputs {
			parts = append(parts, diag.Count(report.Outputs[i].Rows, "row")+" to "+report.Outputs[i].Name)
			agreed := output.Fields.Fingerprint()
			e.file.foreignOutputs = slices.DeleteFunc(e.file.foreignOutputs, func(foreign string) bool { return foreign == agreed })
		}
		w.ui.tell("wrote " + strings.Join(parts, ", ") + warnings(report))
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
