package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/sessions/recipe"
	"decant/sessions/replay"
	"decant/sessions/workspace"
	"decant/tui/dialogs"
)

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
			ask(replaceQuestion(target.Writes), output)
		}
	}
	if cluster != "" {
		return w.confirm(r, questions, func() tea.Cmd { return w.runOn(cluster, r) })
	}
	return w.confirm(r, questions, func() tea.Cmd { return w.runHere(r) })
}

// replaceQuestion asks about a file that exists. An output that names a sheet may seem to leave the other sheets alone.
func replaceQuestion(path string) string {
	if isWorkbook(path) {
		return path + " exists. Replace the whole workbook? Its other sheets will be gone."
	}
	return path + " exists. Replace it?"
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
