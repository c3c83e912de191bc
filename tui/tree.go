package tui

import (
	"context"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/extract"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sessions/recipe"
	"decant/sessions/workspace"
	"decant/tui/jsontree"
)

// treeDialog picks the values that a source or an extract step takes out of JSON.
type treeDialog struct {
	title string
	tree  *jsontree.Tree
	// base is the recipe with that source or step, which gives its stage.
	base   draft
	held   bool   // the grid does not follow, since that would ask a server at each tick
	sought string // the letters typed since the last other key
}

// pickJSON opens the tree of the cursor's column if that holds JSON, or else of the selected extract step or the source.
func (m *model) pickJSON() tea.Cmd {
	if view, ok := m.view(); ok && view.HoldsJSON() && m.preview.result(m.stage) != nil {
		return m.stepTree(*m.withStep("extract", spec.Mapping("column", view.Name())))
	}
	if m.selectedFields("extract") != nil {
		return m.stepTree(draft{m.recipe(), m.stage})
	}
	return m.sourceTree("Tick the values to take")
}

func (m *model) sourceTree(title string) tea.Cmd {
	r, session := m.history.Recipe(), m.session
	return m.await(saying("reading the structure…"), func(ctx context.Context) outcome {
		shape, fields, err := session.Shape(ctx, r)
		return func(m *model) tea.Cmd {
			if err != nil {
				return m.complain(err)
			}
			if _, failed := m.preview.failure(); failed && m.preview.result(0) == nil {
				fields = r.Main().Source // the list that was taken at first has turned out not to be the only one
			}
			return m.pushTree(title, shape, draft{withSource(r, fields.Fields), 0})
		}
	})
}

// stepTree opens the tree for the extract step that gives a draft's stage, from the first cells of its column.
func (m *model) stepTree(base draft) tea.Cmd {
	const sampledBytes = 4 << 20
	name, input := base.fields().Get("column").Text(), m.preview.result(base.stage-1)
	var documents strings.Builder
	if input != nil {
		column := slices.IndexFunc(input.Columns.Names(), func(have string) bool { return spec.Plain(have) == name })
		m.grid.GoTo(m.grid.Row, column) // the new columns will stand there
		for row := 0; column >= 0 && row < input.First.Rows && documents.Len() < sampledBytes; row++ {
			if cell := string(input.First.Columns[column].Bytes(row)); steps.IsJSON(cell) {
				documents.WriteString(cell + "\n")
			}
		}
	}
	if documents.Len() == 0 {
		return m.complain(errors.New("the first rows of " + name + " hold no JSON"))
	}
	shape, err := extract.ShapeOf(m.ctx, extract.Text{ReaderAt: strings.NewReader(documents.String()), Origin: engine.Origin{Name: name}})
	if err != nil {
		return m.complain(err)
	}
	return m.pushTree("Tick the values in "+name, shape, base)
}

func (m *model) pushTree(title string, shape *extract.Shape, base draft) tea.Cmd {
	d := &treeDialog{title: title, tree: jsontree.New(shape), base: base}
	d.tree.Load(base.fields())
	m.push(d)
	return d.preview(m)
}

// fields returns those of the source or step that gives the draft's stage.
func (d draft) fields() *spec.Value {
	if d.stage == 0 {
		return d.recipe.Main().Source.Fields
	}
	return d.recipe.Main().Steps[d.stage-1].Fields()
}

// taking returns the recipe in which the source or step takes a table.
func (d *treeDialog) taking(table jsontree.Table) *recipe.Recipe {
	r, fields := d.base.recipe, table.Into(d.base.fields())
	if d.base.stage == 0 {
		return withSource(r, fields)
	}
	list := r.Main().Steps
	list[d.base.stage-1] = list[d.base.stage-1].WithFields(fields)
	return withSteps(r, list)
}

// upToStage leaves out the steps that come after the source or step.
func (d *treeDialog) upToStage(r *recipe.Recipe) *recipe.Recipe {
	return withSteps(r, r.Main().Steps[:d.base.stage])
}

func (d *treeDialog) draft() *draft {
	return &draft{d.upToStage(d.taking(d.tree.Tables()[0])), d.base.stage}
}

func (d *treeDialog) follow(m *model) tea.Cmd {
	next := d.draft().recipe
	d.held = workspace.AsksMore(next, m.start.Options.Set, m.inUse()...)
	if d.held || next.Same(m.recipe()) {
		return nil
	}
	return d.preview(m)
}

func (d *treeDialog) preview(m *model) tea.Cmd {
	d.held = false
	return m.try(d.draft())
}

func (d *treeDialog) scopes() []scope {
	if d.held {
		return []scope{inHeld, inTree}
	}
	return []scope{inTree}
}

func (*treeDialog) scope() scope { return inTree }

func (*treeDialog) beside() {}

func (d *treeDialog) view(_ *model, width, height int) panel {
	title := d.title
	if d.held {
		title = "ctrl+r previews the ticks"
	}
	if tables := d.tree.Tables(); len(tables) > 1 {
		title = "enter joins " + tables[0].List + " and " + tables[1].List
	}
	return panel{title: title, lines: d.tree.View(width, height)}
}

func (d *treeDialog) leave(m *model) tea.Cmd { return m.try(nil) }

func (d *treeDialog) typed(m *model, msg tea.Msg) tea.Cmd {
	key, ok := msg.(tea.KeyPressMsg)
	if !ok || key.Text == "" {
		return nil
	}
	d.sought += key.Text
	if !d.tree.Seek(d.sought) {
		d.sought = key.Text
		d.tree.Seek(d.sought)
	}
	return d.follow(m)
}

func (d *treeDialog) after(m *model, change func()) tea.Cmd {
	change()
	d.sought = ""
	return d.follow(m)
}

func inTreeBy(lines int) func(*model) tea.Cmd {
	return on(func(d *treeDialog, m *model) tea.Cmd { return d.after(m, func() { d.tree.Move(lines) }) })
}

func (d *treeDialog) toggle(m *model) tea.Cmd { return d.after(m, d.tree.Toggle) }

func (d *treeDialog) fold(m *model) tea.Cmd { return d.after(m, d.tree.Fold) }

func (d *treeDialog) unfold(m *model) tea.Cmd { return d.after(m, d.tree.Unfold) }

// submit takes the ticked values. Two lists side by side cannot line up, so the second is offered as a join's other side.
func (d *treeDialog) submit(m *model) tea.Cmd {
	tables, stage := d.tree.Tables(), d.base.stage
	r := d.taking(tables[0])
	if len(tables) == 1 {
		return m.accept(&draft{r, max(stage, m.stage)})
	}
	if len(tables) > 2 {
		return m.complain(diag.Errorf("tick at most two lists that stand side by side").Hintf("a later join can bring in a third"))
	}
	other := d.upToStage(d.taking(tables[1]))
	side := other.Main().Field()
	list := slices.Insert(r.Main().Steps, stage, recipe.NewStep("join", spec.Mapping("with", side)))
	m.draft = &draft{withSteps(r, list), stage + 1}
	cmd := m.stepForm(m.draft, true)
	m.top().(*formDialog).form.Focus("keys")
	return cmd
}
