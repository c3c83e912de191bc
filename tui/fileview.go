package tui

import (
	"context"
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/sources/file"
	"decant/sources/layout"
	"decant/tui/dialogs"
)

// fileViewer opens the view of the file as it is, and keeps that in step with the source.
type fileViewer struct {
	ui     *ui
	editor *editor
	view   *dialogs.File // It is nil while the view is closed.

	// fault is where reading had failed when the view came up. Its file and sheet are shown, if the source reads several.
	fault diag.Place
	// surveyed is the fingerprint of the source that the latest survey is for, and cancel ends that survey.
	surveyed string
	cancel   context.CancelFunc
	// leave says that the view was opened only for its choice.
	leave bool
	// stage is the one to go back to.
	stage int
}

func (v *fileViewer) source() recipe.Source { return v.editor.table().Source }

// exists reports whether the current table reads a file.
func (v *fileViewer) exists() bool { return asWritten(v.source()).File != "" }

func (v *fileViewer) open() tea.Cmd {
	if !v.exists() {
		return v.ui.complain(sessions.ErrNoFile)
	}
	v.view, v.fault, v.surveyed, v.stage = &dialogs.File{Line: 1}, diag.Place{}, "", v.editor.stage
	if failed, broken := v.editor.preview.failure(); broken && failed.Stage == 0 {
		v.fault = diag.From(failed.Err).Place
		v.view.Line = max(int(v.fault.Line), 1)
	}
	v.editor.selectStage(0)
	return v.ui.open(v.view)
}

// close drops the selection if there is one, and otherwise closes the view.
func (v *fileViewer) close() tea.Cmd {
	if !v.view.Deselect() {
		v.ui.dialogs.Pop()
		v.editor.selectStage(v.stage)
	}
	return nil
}

// offer opens the view if a file cannot be read for what is in its lines. Like any offer, it is made once for a version of the recipe.
func (v *fileViewer) offer(o sessions.Outcome) tea.Cmd {
	e, top := v.editor, v.ui.dialogs.Top()
	inView := v.view != nil && top == dialogs.Dialog(v.view) && v.view.Choice == nil
	if o.Err == nil || o.Stage > 0 || top != nil && !inView || e.offered == e.recipe() || !v.exists() {
		return nil
	}
	choice, needsChoice := errors.AsType[*sources.Choice](o.Err)
	needsChoice = needsChoice && (choice.Field == rangeField || choice.Field == sheetField)
	if !needsChoice && (inView || diag.From(o.Err).Place.Line == 0 || errors.Is(o.Err, diag.ErrNotUTF8)) {
		return nil
	}
	e.offered, v.leave = e.recipe(), !inView
	if !inView {
		v.open()
	}
	if needsChoice {
		return v.choose(choice)
	}
	return nil
}

// follow starts a survey if the source on the screen has changed, and ends the last one once the view is closed.
func (v *fileViewer) follow() tea.Cmd {
	if v.view == nil {
		return nil
	}
	if !slices.Contains(v.ui.dialogs, dialogs.Dialog(v.view)) {
		v.stop()
		v.view = nil
		return nil
	}
	r := v.editor.shown().recipe
	source := v.editor.tableOf(r).Source
	v.view.Stated = statedLayout(source)
	if choice := v.view.Choice; choice != nil && choice.Several {
		source = source.WithText(sheetField, choice.Current())
	}
	if source.Fields.Fingerprint() == v.surveyed {
		return nil
	}
	v.stop()
	var ctx context.Context
	ctx, v.cancel = context.WithCancel(v.ui.ctx)
	v.surveyed, v.view.Stale, v.view.Loading = source.Fields.Fingerprint(), true, true
	return v.survey(ctx, r, source, false)
}

func (v *fileViewer) stop() {
	if v.cancel != nil {
		v.cancel()
	}
}

// survey reads the file's start, and then the whole of it.
func (v *fileViewer) survey(ctx context.Context, r *recipe.Recipe, source recipe.Source, whole bool) tea.Cmd {
	session, at := v.editor.session, v.fault
	return background(func() continuation {
		var survey *file.Survey
		err := diag.Catch(func() (err error) {
			survey, err = session.Survey(ctx, r, source, at, whole)
			return err
		})
		return func() tea.Cmd {
			if ctx.Err() != nil {
				return nil
			}
			view := v.view
			view.Loading = err == nil && !whole && !survey.Ended
			if err != nil {
				return v.fail(err)
			}
			if !view.Loading || view.Line <= layout.TracedLines {
				view.Show(survey)
				view.Ruler = rulerOf(source, survey)
			}
			if view.Loading {
				return v.survey(ctx, r, source, true)
			}
			return nil
		}
	})
}

// fail tells why there is no survey. A view that has had none closes.
func (v *fileViewer) fail(err error) tea.Cmd {
	v.view.Stale = false
	if v.view.Survey == nil && v.view.Choice == nil {
		v.ui.closeDialogs()
		v.editor.selectStage(v.stage)
	}
	if _, broken := v.editor.preview.failure(); broken {
		return nil // The source's own fault is on the screen.
	}
	return v.ui.complain(err)
}

// askSheets offers the workbook's sheets.
func (v *fileViewer) askSheets() tea.Cmd {
	e := v.editor
	session, r, source := e.session, e.recipe(), without(v.source(), sheetField, rangeField, columnsField)
	list := func(ctx context.Context) (*sources.Choice, error) { return session.Choice(ctx, r, source) }
	return awaitValue(v.ui, "listing the sheets…", list, func(choice *sources.Choice) tea.Cmd {
		if choice == nil || choice.Field != sheetField {
			return v.ui.tell("no other sheet holds a table")
		}
		v.leave = false
		return v.choose(choice)
	})
}

func (v *fileViewer) choose(choice *sources.Choice) tea.Cmd {
	c := &dialogs.Choice{Title: "Which table holds the rows?", Field: choice.Field, Options: choice.Options}
	if choice.Field == sheetField {
		c.Title, c.Several = "Which sheets hold the rows?", true
		read := asWritten(v.source()).Sheet
		c.Move(slices.IndexFunc(c.Options, func(name string) bool { return slices.Contains(read, name) }))
		if len(read) > 1 || slices.Contains(read, allSheets) {
			c.Ticked = slices.DeleteFunc(slices.Clone(c.Options), func(name string) bool {
				return !slices.Contains(read, name) && !slices.Contains(read, allSheets)
			})
		}
	}
	v.view.Choice, v.fault = c, diag.Place{Name: choice.Name}
	return v.tryChoice()
}

// allSheets is the pattern that also takes a sheet which is added later.
const allSheets = "*"

// chosen returns the source with what is ticked or under the cursor. Stacked sheets get a column that tells them apart.
func (v *fileViewer) chosen() recipe.Source {
	c := v.view.Choice
	source, names := without(v.source(), columnsField), c.Chosen()
	column := source.Fields.Get(sheetColumnField).Text()
	if len(names) == 1 {
		if c.Several && column == sheetField {
			source = without(source, sheetColumnField)
		}
		return source.WithText(c.Field, names[0])
	}
	if len(names) == len(c.Options) {
		source = source.WithText(sheetField, allSheets)
	} else {
		var items []*spec.Value
		for _, name := range names {
			items = append(items, spec.Scalar(spec.Plain(name)))
		}
		source.Fields = source.Fields.With(sheetField, spec.List(items...))
	}
	if column == "" {
		source = source.WithText(sheetColumnField, sheetField)
	}
	return source
}

func (v *fileViewer) tryChoice() tea.Cmd {
	e, c := v.editor, v.view.Choice
	v.view.Line, v.view.Column = 1, 0
	if table, err := layout.ParseRange(c.Current()); err == nil && c.Field == rangeField {
		v.view.Line = table.First
		if v.view.Survey != nil && v.view.Survey.IsSheet() {
			v.view.Column = table.Left
		}
	}
	return e.try(&draft{e.upTo(e.withSource(v.chosen()), 0), 0})
}

// onChoice binds a change to the choice, which the grid follows.
func (v *fileViewer) onChoice(change func(*dialogs.Choice)) func() tea.Cmd {
	return func() tea.Cmd {
		change(v.view.Choice)
		return v.tryChoice()
	}
}

func (v *fileViewer) moveChoice(by int) func() tea.Cmd {
	return v.onChoice(func(c *dialogs.Choice) { c.Move(by) })
}

// seek takes a key that no action has. In a choice it goes to a name.
func (v *fileViewer) seek(key tea.KeyPressMsg) tea.Cmd {
	if v.view.Choice == nil || key.Text == "" {
		return nil
	}
	return v.onChoice(func(c *dialogs.Choice) { c.Seek(key.Text) })()
}

func (v *fileViewer) acceptChoice() tea.Cmd {
	source := v.chosen()
	v.view.Choice = nil
	cmd := v.edit(source)
	if v.leave {
		v.close()
	}
	return cmd
}

// dropChoice goes back to the lines. A workbook with no sheet chosen has none, so then the view closes.
func (v *fileViewer) dropChoice() tea.Cmd {
	if v.view.Choice.Several && v.leave {
		v.close()
	}
	v.view.Choice = nil
	return v.editor.try(nil)
}

// editFields opens the source's form in the view's place.
func (v *fileViewer) editFields(sources *sourceEditor) func() tea.Cmd {
	return func() tea.Cmd {
		v.ui.dialogs.Pop()
		return sources.edit()
	}
}
