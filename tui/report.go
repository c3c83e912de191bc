package tui

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/formula"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sessions"
	"decant/sessions/recipe"
	"decant/sessions/result"
	"decant/sessions/workspace"
	"decant/sources"
	"decant/tui/theme"
)

// stageReport puts the stages on the screen into words, with what the preview has found for each.
type stageReport struct {
	sourceName func() string
	source     recipe.Source
	steps      []recipe.Step
	selected   int
	preview    *preview
}

func (m *model) report() stageReport {
	shown := m.editor.shown()
	table := m.editor.tableOf(shown.recipe)
	name := func() string { return sourceName(shown.recipe, table.Source, m.editor.set) }
	return stageReport{sourceName: name, source: table.Source, steps: table.Steps, selected: shown.stage, preview: m.preview}
}

func sourceName(r *recipe.Recipe, source recipe.Source, set map[string]string) string {
	if table, ok := source.From(); ok {
		return "from " + table
	}
	title := workspace.SourceTitle(r, source, set)
	switch written := asWritten(source); {
	case written.File == sources.Stdio:
		return "standard input"
	case written.File != "" && !spec.HasReference(written.File):
		return filepath.Base(written.File)
	case title != "":
		return title
	case written.Query != "":
		return "query"
	}
	return "source"
}

// stepName returns a step's kind with its note, or else what it does.
func stepName(step recipe.Step) string {
	kind, err := steps.Find(step.Name())
	if err != nil || step.Note() != "" {
		return strings.TrimSpace(spec.InWords(step.Name()) + " " + step.Note())
	}
	return kind.Label(step.Fields())
}

func (r stageReport) faultLines(failed sessions.Outcome, width int) []string {
	where := "source"
	if table, ok := r.source.From(); ok {
		where = "in the table " + table
	}
	fault := diag.From(failed.Err)
	if failed.Stage > 0 && failed.Stage <= len(r.steps) {
		where = fmt.Sprintf("step %d", failed.Stage)
		// The number stands for the step's name. The name stays if it is that of another step, such as one on a join's other side.
		if len(fault.Steps) == 1 && fault.Steps[0].Name == r.steps[failed.Stage-1].Name() {
			fault.Steps = nil
		}
	}
	lead, style := "✗ "+where+": ", theme.Bad
	if failed.Doubtful {
		lead, style = "? "+where+", in the first rows: ", theme.Caution
	}
	lines := theme.Wrap(lead+fault.Error(), width, style)
	if inFormula, ok := errors.AsType[*formula.Error](failed.Err); ok && len(lines) == 1 {
		text, pointer := inFormula.Pointer(width - 2)
		lines = append(lines, "  "+theme.Clip(text, width-2), "  "+style.Render(pointer))
	}
	return lines
}

// unplaced returns a note without its step, for where the screen tells that.
func unplaced(note diag.Note) diag.Note {
	note.Step = diag.Step{}
	return note
}

func noteLines(note diag.Note, width int) []string {
	style := theme.Plain
	if note.Warning {
		style = theme.Caution
	}
	lines := theme.Indent(theme.Wrap(note.String(), width-2, style), 2)
	lines[0] = noteMark(note.Warning) + lines[0][1:]
	return lines
}

func isWarning(note diag.Note) bool { return note.Warning }

// noteMark tells a warning from a note, with no colour too.
func noteMark(warning bool) string {
	if warning {
		return theme.Caution.Render("!")
	}
	return theme.Faint.Render("i")
}

// pressingNotes returns the lines for the first notes of the selected stage. The warnings that bear on its rows
// come first, those of earlier stages too, and the last line counts what is left out.
func (r stageReport) pressingNotes(width, most int) (lines []string) {
	var warnings, notes []diag.Note
	all := 0
	for stage, own := range slices.Backward(r.preview.stages) {
		all += len(own.Notes)
		for _, note := range own.Notes {
			if stage == r.selected {
				note = unplaced(note)
			}
			if note.Warning && stage <= r.selected {
				warnings = append(warnings, note)
			} else if stage == r.selected {
				notes = append(notes, note)
			}
		}
	}
	shown := 0
	for _, note := range append(warnings, notes...) {
		if len(lines) >= most {
			break
		}
		lines = append(lines, noteLines(note, width)...)
		shown++
	}
	if shown == all && len(lines) <= most {
		return lines
	}
	if len(warnings)+len(notes) == 0 {
		return []string{noteMark(false) + theme.Faint.Render(" "+diag.Count(all, "note")+" on other steps; L shows all")}
	}
	more, style := "L shows all "+diag.Count(all, "note"), theme.Faint
	if len(warnings) > 0 && len(lines) >= most {
		more, style = more+", "+diag.Count(len(warnings), "warning")+" among them", theme.Caution
	}
	return append(lines[:min(len(lines), most-1)], style.Render("  … "+more))
}

// notes lists, for every stage, its rows in and out, the columns that it changed, and its notes or fault.
func (r stageReport) notes(width int) (lines []string) {
	for stage, own := range r.preview.stages {
		title := r.sourceName()
		if stage > 0 {
			title = fmt.Sprintf("%d. %s", stage, stepName(r.steps[stage-1]))
		}
		var about []string
		switch in := r.preview.result(stage - 1); {
		case own.Err != nil:
			about = r.faultLines(own, width)
		case in == own.Result:
			about = []string{theme.Faint.Render("off")}
		case !own.Result.Exact:
			about = []string{theme.Faint.Render("from the first rows only")}
		case in != nil && in.Exact:
			about = []string{theme.Faint.Render(rowsInAndOut(in, own.Result, width))}
		default:
			about = []string{theme.Faint.Render(diag.Count(own.Result.Len(), "row"))}
		}
		for _, change := range changeLists(own.Changes) {
			if len(change.names) > 0 {
				about = append(about, theme.Wrap(change.verb+" "+strings.Join(change.names, ", "), width, theme.Faint)...)
			}
		}
		for _, note := range own.Notes {
			about = append(about, noteLines(unplaced(note), width)...)
		}
		lines = append(lines, theme.Strong.Render(theme.Clip(title, width)))
		lines = append(lines, theme.Indent(about, 2)...)
	}
	return lines
}

func rowsInAndOut(in, out *result.Result, width int) string {
	counts := diag.Number(in.Len()) + " → " + diag.Count(out.Len(), "row")
	if theme.Width(counts) > width {
		return diag.Number(in.Len()) + " → " + diag.Number(out.Len())
	}
	return counts
}

// changeList is the columns that a step changed in one way.
type changeList struct {
	sign, verb string
	names      []string
}

func changeLists(c sessions.Changes) []changeList {
	return []changeList{{"+", "adds", c.Added}, {"*", "changes", c.Changed}, {"−", "removes", c.Removed}}
}
