package tui

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/web"
	"decant/sessions/recipe"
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
		return w.columnsOf(cmp.Or(inputs.Get(recipe.FromKey).Text(), recipe.MainTable))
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
