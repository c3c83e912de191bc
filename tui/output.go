package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sessions/replay"
	"decant/sessions/result"
	"decant/sessions/workspace"
	"decant/sources"
	"decant/tui/form"
)

// write asks where the result goes, and writes it there. That becomes the recipe's output.
func (m *model) write() tea.Cmd {
	var fields *spec.Value
	for _, output := range m.recipe().Outputs() {
		fields = output.Fields
	}
	if fields.IsEmpty() {
		fields = m.proposedFile()
	}
	return m.outputForm(fields, "")
}

// outputForm edits an output, and writes to it: from a cluster if one is named.
func (m *model) outputForm(fields *spec.Value, cluster string) tea.Cmd {
	kind, err := sources.Outputs.Of(fields)
	if err != nil {
		return m.complain(err)
	}
	f := form.New(kind.Fields(), fields)
	f.Complete = form.Files(m.recipe().Folder)
	title := "Write the result of the last step"
	if cluster != "" {
		title = "Run on " + hostOf(cluster) + ", which writes a file as a new folder of parts"
	}
	return m.pushForm(&formDialog{title: title, form: f, also: inWrite, accept: func(m *model, values *spec.Value) tea.Cmd {
		if table := sources.Named(values.Get("file").Text()); table.Get("database") != nil {
			m.pop()
			return m.tableForm(table)
		}
		r := m.recipe().WithOutput(recipe.NewOutput(values))
		output, err := m.session.Output(r)
		if err != nil {
			return m.complain(err)
		}
		if output.Writes == "" {
			return m.complain(diag.Errorf("the screen is in use").Hintf("name a file"))
		}
		var doubts []string
		if sends := workspace.WritingSends(r, m.start.Options.Set); sends != "" && fields.Fingerprint() == m.foreignOutput {
			doubts = append(doubts, "This output came with the recipe, and may send "+sends+". Write to it?")
		}
		if output.Overwrites {
			doubts = append(doubts, "This changes or removes the rows that are in "+output.Name+". Go on?")
		}
		if cluster != "" {
			return m.askAll(doubts, func(m *model) tea.Cmd { return m.writeOn(cluster, r) })
		}
		if _, err := os.Stat(output.Writes); err == nil && kind.Key == "file" {
			doubts = append(doubts, output.Writes+" exists. Replace it?")
		}
		return m.askAll(doubts, func(m *model) tea.Cmd { return m.writeTo(r) })
	}})
}

// askAll goes on once every question has been answered with yes.
func (m *model) askAll(questions []string, then func(m *model) tea.Cmd) tea.Cmd {
	if len(questions) == 0 {
		return then(m)
	}
	return m.push(&confirm{questions[0], func(m *model) tea.Cmd { return m.askAll(questions[1:], then) }})
}

func (m *model) writeTo(r *recipe.Recipe) tea.Cmd {
	report, session := &replay.Report{}, m.session
	status := func() string {
		return "writing… " + progress(report.Rows.Load(), m.preview.result(len(r.Main().Steps)))
	}
	return m.run(status, func(ctx context.Context) error { return session.Run(ctx, r, report) }, func(m *model) tea.Cmd {
		m.tell("wrote " + diag.Count(report.Rows.Load(), "row") + " to " + report.Output + warnings(report))
		m.foreignOutput = ""
		return m.edit(r, m.stage)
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

// run writes behind a task. A cancel can come too late, so what is told is how the work really ended.
func (m *model) run(status func() string, work func(ctx context.Context) error, done outcome) tea.Cmd {
	depth := len(m.dialogs)
	ctx, shown := m.startTask(status)
	return background(func() outcome {
		defer shown.cancel()
		err := work(ctx)
		return func(m *model) tea.Cmd {
			if m.top() == dialog(shown) {
				m.pop()
			}
			switch {
			case errors.Is(err, context.Canceled):
				return m.tell("cancelled")
			case err != nil:
				return m.complain(err)
			case len(m.dialogs) != depth: // the user has moved on
				return m.tell("the write had ended before it could be cancelled")
			}
			m.dialogs = nil
			return done(m)
		}
	})
}

// progress draws a bar, once the preview has found how many rows there are.
func progress(written int64, all *result.Result) string {
	const width = 24
	if all == nil || !all.Exact || all.Len() == 0 {
		return diag.Count(written, "row")
	}
	full := int(min(written*width/all.Len(), width))
	return fmt.Sprintf("%s%s %d%% · %s of %s", strings.Repeat("█", full), strings.Repeat("░", width-full),
		min(100*written/all.Len(), 100), diag.Number(written), diag.Count(all.Len(), "row"))
}
