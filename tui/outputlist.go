package tui

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/tui/dialogs"
	"decant/tui/form"
)

var errNoOutput = errors.New("there is no output yet; a adds one")

// openList lists the outputs. An edit there changes the recipe, and only enter writes.
func (w *outputWriter) openList() tea.Cmd {
	w.list = &dialogs.List{
		Title: "Outputs", Scope: inOutputs, Items: w.items,
		Empty: "There is none yet. a adds one for the table on the screen, and b makes tables the sheets of one workbook.",
	}
	return w.ui.open(w.list)
}

func (w *outputWriter) items() (items []dialogs.Item) {
	for _, output := range w.editor.recipe().Outputs() {
		place := withSheet(output.Address(), output)
		if table := written(output).Table; table != "" {
			place = table + " in " + place
		}
		items = append(items, dialogs.Item{Name: output.From, About: "→ " + place})
	}
	return items
}

// withSheet returns the name of an output's place, with its sheet if it has one.
func withSheet(place string, output recipe.Output) string {
	if sheet := written(output).Sheet; sheet != "" {
		return place + " (" + sheet + ")"
	}
	return place
}

// unlisted reports whether the list is closed.
func (w *outputWriter) unlisted() bool { return !slices.Contains(w.ui.dialogs, dialogs.Dialog(w.list)) }

func (w *outputWriter) any() bool { return len(w.editor.recipe().Outputs()) > 0 }

// closeForms closes all dialogs but the list.
func (w *outputWriter) closeForms() {
	w.ui.dialogs = w.ui.dialogs[:slices.Index(w.ui.dialogs, dialogs.Dialog(w.list))+1]
}

// onSelected binds an action on the list's selected output.
func (w *outputWriter) onSelected(run func(at int) tea.Cmd) func() tea.Cmd {
	return func() tea.Cmd {
		if !w.any() {
			return w.ui.complain(errNoOutput)
		}
		return run(w.list.At)
	}
}

func (w *outputWriter) writeAll() tea.Cmd {
	if !w.any() {
		return w.ui.complain(errNoOutput)
	}
	return w.confirmAndRun(w.editor.recipe(), "")
}

func (w *outputWriter) edit(at int) tea.Cmd {
	w.editing = at
	return w.openForm(w.editor.recipe().Outputs()[at], "")
}

// add proposes an output of the current table: one more sheet if the last output is one and the table has none yet, and otherwise a file.
func (w *outputWriter) add() tea.Cmd {
	table, outputs := w.editor.name, w.editor.recipe().Outputs()
	w.editing = len(outputs)
	hasSheet := func(output recipe.Output) bool { return output.From == table && written(output).Sheet != "" }
	if len(outputs) > 0 && !slices.ContainsFunc(outputs, hasSheet) {
		if last := written(outputs[len(outputs)-1]); last.Sheet != "" {
			return w.openForm(sheetOutput(table, last.File, spec.Plain(w.title(table))), "")
		}
	}
	return w.openForm(w.proposedFile(table), "")
}

func sheetOutput(table, file, sheet string) recipe.Output {
	return recipe.Output{From: table, Fields: spec.Mapping(sources.FileKey, file, sheetField, sheet)}
}

func (w *outputWriter) delete(at int) tea.Cmd {
	w.ui.tell("deleted the output, but nothing that it wrote; u brings it back")
	return w.change(slices.Delete(w.editor.recipe().Outputs(), at, at+1), at)
}

func (w *outputWriter) move(by int) func() tea.Cmd {
	return w.onSelected(func(at int) tea.Cmd {
		outputs := w.editor.recipe().Outputs()
		to := min(max(at+by, 0), len(outputs)-1)
		outputs[at], outputs[to] = outputs[to], outputs[at]
		return w.change(outputs, to)
	})
}

// change gives the recipe other outputs, and selects one in the list.
func (w *outputWriter) change(outputs []recipe.Output, selected int) tea.Cmd {
	e := w.editor
	w.list.At = selected
	return e.commit(&draft{e.recipe().WithOutputs(outputs...), e.stage})
}

// keep gives the recipe other outputs if those that a form made are sound, and goes to the list.
func (w *outputWriter) keep(outputs []recipe.Output, made ...recipe.Output) tea.Cmd {
	alone := w.editor.recipe().WithOutputs(made...)
	if _, err := w.editor.session.Outputs(alone); err != nil {
		return w.ui.complain(err)
	}
	for _, output := range made {
		if _, err := alone.Table(output.From); err != nil {
			return w.ui.complain(err)
		}
	}
	w.closeForms()
	if w.unlisted() {
		w.openList()
	}
	return w.change(outputs, w.editing)
}

// keepAndList keeps the output in a form without writing it, so that more can be added.
func (w *outputWriter) keepAndList(f *dialogs.Form) tea.Cmd {
	output := recipe.OutputOf(f.Inputs.Values())
	return w.keep(w.withEdited(output), output)
}

// workbookRecord declares the form of a workbook whose sheets may hold some tables.
func workbookRecord(tables []string) *spec.Field {
	sheet := &spec.Field{Shape: spec.RecordShape, Fields: []spec.Field{
		{Name: sheetField, Help: "The sheet's name; ctrl+x leaves this sheet out"},
		{Name: "table", Choices: tables, Help: "The table that it holds"},
	}}
	return &spec.Field{Shape: spec.RecordShape, Fields: []spec.Field{
		{Name: sources.FileKey, Shape: spec.FileShape, Required: true, Help: "The workbook's path, which ends in .xlsx"},
		{Name: "sheets", Shape: spec.ListShape, Item: sheet, Help: "The sheets, in their order"},
	}}
}

// addWorkbook asks for a workbook and its sheets. If the selected output is in one, that is edited as a whole.
func (w *outputWriter) addWorkbook() tea.Cmd {
	r := w.editor.recipe()
	path := spec.Plain(w.editor.title()) + "-out.xlsx"
	outputs := r.Outputs()
	if w.any() && isWorkbook(written(outputs[w.list.At]).File) {
		path = written(outputs[w.list.At]).File
	}
	inBook := func(output recipe.Output) bool { return written(output).File == path }
	old := slices.DeleteFunc(slices.Clone(outputs), func(output recipe.Output) bool { return !inBook(output) })
	inputs := form.New(workbookRecord(r.TableNames()), spec.Mapping(sources.FileKey, path, "sheets", w.proposedSheets(old)))
	inputs.Complete = form.Files(r.Folder)
	return w.ui.openForm(&dialogs.Form{Title: "A workbook with a sheet for each table", Inputs: inputs, Accept: func(values *spec.Value) tea.Cmd {
		sheets, err := sheetsOf(values, old)
		if err != nil {
			return w.ui.complain(err)
		}
		others := slices.DeleteFunc(slices.Clone(outputs), inBook)
		w.editing = len(others)
		return w.keep(append(others, sheets...), sheets...)
	}})
}

// sheetsOf returns the outputs that a workbook's form stands for. Those that it had before keep their comments.
func sheetsOf(values *spec.Value, old []recipe.Output) (sheets []recipe.Output, _ error) {
	file := values.Get(sources.FileKey).Text()
	if file != "" && filepath.Ext(file) == "" {
		file += ".xlsx"
	}
	for _, row := range values.Get("sheets").Items() {
		table := row.Get("table").Text()
		name := cmp.Or(row.Get(sheetField).Text(), table)
		if slices.ContainsFunc(sheets, func(other recipe.Output) bool { return strings.EqualFold(written(other).Sheet, name) }) {
			return nil, diag.Errorf("two sheets are named %s", name).Hintf("give each a name of its own")
		}
		sheet := sheetOutput(table, file, name)
		if at := slices.IndexFunc(old, func(output recipe.Output) bool { return output.From == table }); at >= 0 {
			sheet = old[at]
			sheet.Fields = sheet.Fields.With(sources.FileKey, spec.Scalar(file)).With(sheetField, spec.Scalar(name))
		}
		sheets = append(sheets, sheet)
	}
	if !isWorkbook(file) || sheets == nil {
		return nil, errors.New("a workbook has a name that ends in .xlsx, and at least one sheet")
	}
	return sheets, nil
}

func isWorkbook(path string) bool { return strings.EqualFold(filepath.Ext(path), ".xlsx") }

// proposedSheets returns the form's rows: the sheets that a workbook has, the main table, and each table that no other reads.
func (w *outputWriter) proposedSheets(old []recipe.Output) (rows []*spec.Value) {
	var passed []string
	for _, output := range old {
		rows = append(rows, spec.Mapping(sheetField, cmp.Or(written(output).Sheet, spec.Plain(w.title(output.From))), "table", output.From))
		passed = append(passed, output.From)
	}
	r := w.editor.recipe()
	_, readers := r.Needed(r.TableNames()...)
	for _, table := range r.TableNames() {
		if !slices.Contains(passed, table) && (table == recipe.MainTable || readers[table] == 1) {
			rows = append(rows, spec.Mapping(sheetField, spec.Plain(w.title(table)), "table", table))
		}
	}
	return rows
}
