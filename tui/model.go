// Package tui is the workbench: one Bubble Tea model, put together from small parts.
//
// Keys go through the action table. Update changes the parts and then settles the layout, and View only reads.
// Rows are read and files are written off the UI loop.
package tui

import (
	"context"
	"errors"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"decant/sessions"
	"decant/sessions/kettle"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/tui/dialogs"
	"decant/tui/grid"
	"decant/tui/theme"
)

// Start says what the workbench opens with.
type Start struct {
	Options planner.Options
	// Recipe is opened at once. Without one, the start screen shows, or with Demo the examples.
	Recipe *recipe.Recipe
	// Transformation, if set, takes the place of Recipe.
	Transformation *Transformation
	Demo           bool
}

// Transformation is a Kettle or Hop file, and what it has been imported as.
type Transformation struct {
	Path string
	*kettle.Imported
}

// Run shows the workbench until the user quits.
func Run(ctx context.Context, start Start) error {
	session := sessions.New(ctx, start.Options)
	defer session.Close()
	m := newModel(ctx, session, start)
	defer m.writes.flush() // The last edit reaches the disk after a quit, a signal or a panic alike.
	_, err := tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler()).Run()
	if errors.Is(err, tea.ErrProgramKilled) && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// model routes messages to the parts and draws them. No part knows the model.
type model struct {
	start   Start
	actions []actionGroup

	ui      *ui
	writes  *writeQueue
	editor  *editor
	preview *preview

	// The grid, and the work that fills it.
	grid       *grid.Grid
	pane       *gridPane
	search     *search
	statistics *statisticsLoader
	inspector  *inspector
	tracer     *tracer
	charter    *charter

	// These decide which dialog opens when.
	opener  *opener
	sources *sourceEditor
	file    *fileViewer
	steps   *stepEditor
	tables  *tableEditor
	outputs *outputWriter
	saver   *saver

	typeahead typeahead
	layout    arrangement
	tabBar    tabBar
	stepList  stepList
	ticking   bool // A tick for the spinner is on its way.
	noMouse   bool
}

func newModel(ctx context.Context, session *sessions.Session, start Start) *model {
	m := &model{start: start, ui: &ui{ctx: ctx}, writes: &writeQueue{}, preview: &preview{}, grid: &grid.Grid{}}
	m.editor = &editor{
		document: &document{}, ui: m.ui, session: session, set: start.Options.Set,
		preview: m.preview, grid: m.grid, autosave: &autosaver{writes: m.writes},
	}
	m.pane = &gridPane{ui: m.ui, grid: m.grid}
	m.search = &search{ui: m.ui, grid: m.grid, preview: m.preview}
	m.statistics = &statisticsLoader{ui: m.ui, grid: m.grid}
	m.inspector = &inspector{ui: m.ui, grid: m.grid}
	m.tracer = &tracer{ui: m.ui, editor: m.editor, grid: m.grid, inspector: m.inspector}
	m.charter = &charter{ui: m.ui, preview: m.preview, inspector: m.inspector, report: m.report}
	chooser := &sourceChooser{ui: m.ui, editor: m.editor, writes: m.writes}
	m.sources = &sourceEditor{ui: m.ui, editor: m.editor, chooser: chooser}
	m.steps = &stepEditor{ui: m.ui, editor: m.editor, grid: m.grid, sources: m.sources}
	m.tables = &tableEditor{ui: m.ui, editor: m.editor, sources: m.sources}
	m.file = &fileViewer{ui: m.ui, editor: m.editor}
	m.opener = &opener{ui: m.ui, editor: m.editor, sources: m.sources, writes: m.writes}
	m.outputs = &outputWriter{ui: m.ui, editor: m.editor}
	m.outputs.comparer = &outputComparer{ui: m.ui, editor: m.editor, inspector: m.inspector, caution: m.outputs.caution}
	m.saver = &saver{ui: m.ui, editor: m.editor, writes: m.writes}
	m.actions = m.actionTable()
	return m
}

func (m *model) Init() tea.Cmd { return tea.Batch(tea.RequestBackgroundColor, m.opener.begin(m.start)) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmds []tea.Cmd
	switch msg.(type) {
	case tea.KeyPressMsg, tea.PasteMsg:
		m.typeahead.add(msg)
	default:
		cmds = append(cmds, m.handle(msg), m.settle())
	}
	for {
		input, ready := m.typeahead.next(m.ui.typing(), m.mustWait)
		if !ready {
			return m, tea.Batch(cmds...)
		}
		cmds = append(cmds, m.take(input), m.settle())
	}
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.ui.width, m.ui.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		theme.Suit(msg.IsDark())
	case tea.ColorProfileMsg:
		if msg.Profile >= colorprofile.ANSI256 {
			theme.UseGrey()
		}
	case tea.ModeReportMsg:
		known := []ansi.ModeSetting{ansi.ModeSet, ansi.ModeReset, ansi.ModePermanentlySet}
		if msg.Mode == ansi.ModeUnicodeCore && slices.Contains(known, msg.Value) {
			theme.MeasureClusters()
		}
	case tea.MouseClickMsg:
		return m.click(msg.Mouse())
	case tea.MouseWheelMsg:
		return m.wheel(msg.Mouse())
	case continuation:
		return msg()
	case stageReported:
		if m.preview.record(msg) {
			return tea.Batch(m.preview.awaitStage, m.file.offer(msg.outcome), m.steps.offerFix(msg.outcome), m.steps.checkTyped(msg.outcome))
		}
	case dialogs.KeysFound:
		return msg.Deliver(m.ui.dialogs.Top())
	case dialogs.PairsFound:
		msg.Deliver()
	case tick:
		m.ticking = false
	}
	return nil
}

// settle follows every change. It lays the screen out, and then starts reading what is in view and missing.
func (m *model) settle() tea.Cmd {
	m.showRows()
	resumed, surveying, charting := m.search.resume(), m.file.follow(), m.charter.follow()
	m.arrange()
	_, profiling := m.ui.dialogs.Top().(*dialogs.Profile)
	return tea.Batch(resumed, surveying, charting, m.pane.loadPage(), m.statistics.load(profiling, m.preview.working), m.spin())
}

// showRows gives the grid the selected stage's rows, or else the last good ones before a failure.
// While neither has come, or other rows are inspected, the grid keeps what it has.
func (m *model) showRows() {
	m.grid.Stressed, m.grid.Lead = nil, 0
	if set := m.inspector.shown(); set != nil {
		m.grid.Stressed, m.grid.Lead = set.stressed, set.lead
		m.pane.signChanges(sessions.Outcome{})
		return
	}
	stage := m.editor.shown().stage
	if rows := m.preview.result(stage); rows != nil {
		m.grid.Show(rows)
		if stage > 0 {
			m.grid.Stressed = changeMarks(m.editor.tableOf(m.editor.shown().recipe).Steps[stage-1], m.grid)
		}
	} else if failed, broken := m.preview.failure(); broken {
		m.grid.Show(m.preview.result(failed.Stage - 1))
	}
	if own := m.preview.outcome(stage); own.Result != nil || !m.preview.working {
		m.pane.signChanges(own)
	}
	m.pane.follow(m.editor)
}

// tick is the message that has the spinner drawn again.
type tick struct{}

// spin keeps the screen moving for as long as there is work, and no longer.
func (m *model) spin() tea.Cmd {
	_, waiting := m.ui.dialogs.Top().(*dialogs.Task)
	busy := waiting || m.preview.working || m.search.running() || m.statistics.all.running() || m.charter.working()
	if !busy || m.ticking {
		return nil
	}
	m.ticking = true
	return tea.Tick(theme.SpinEvery, func(time.Time) tea.Msg { return tick{} })
}
