package tui

import (
	"context"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sessions"
	"decant/sessions/recipe"
	"decant/tui/theme"
)

// The most cells of each side that keys are tried on. The other side has more, since a key that it lacks counts as no match.
const (
	leftKeyCells  = 20_000
	rightKeyCells = 2_000_000
)

// keyProposals is the keys that a join's form proposes for its other side.
type keyProposals struct {
	// fills says that the step is new, so the best proposal goes into the form.
	fills  bool
	side   string // the fingerprint of the side that they are for
	cancel context.CancelFunc
	busy   bool

	matches []steps.KeyMatch
	basis   string
	at      int
}

func (k *keyProposals) stop() {
	if k != nil && k.cancel != nil {
		k.cancel()
		k.side, k.busy = "", false
	}
}

// awaits holds the keys that take a proposal until it has come.
func (d *formDialog) awaits(_ *model, key string) bool {
	k := d.keys
	return k != nil && k.busy && (key == "ctrl+o" || key == "enter" && k.fills && !d.form.Edited("keys"))
}

// proposeKeys tries the columns of both sides against each other, once for each other side.
func (d *formDialog) proposeKeys(m *model) tea.Cmd {
	k, side := d.keys, d.form.Values().Get("with")
	if k == nil || k.side == side.Fingerprint() {
		return nil
	}
	k.stop()
	k.matches, k.basis = nil, ""
	if side.IsEmpty() || needsTable(side) {
		return nil
	}
	ctx, cancel := context.WithCancel(m.ctx)
	k.side, k.cancel, k.busy = side.Fingerprint(), cancel, true
	r, session := m.draft.recipe, m.session
	before := withSteps(r, r.Main().Steps[:m.draft.stage-1])
	return background(func() outcome {
		right, whole, err := firstRowsOf(ctx, session, sideRecipe(r, side), rightKeyCells)
		var left steps.View
		if err == nil {
			left, _, err = firstRowsOf(ctx, session, before, leftKeyCells)
		}
		matches := steps.ProposeKeys(left, right)
		return func(m *model) tea.Cmd {
			if ctx.Err() != nil {
				return nil
			}
			k.busy = false
			if err != nil || m.top() != dialog(d) { // the preview tells of a fault
				return nil
			}
			k.matches, k.at, k.basis = matches, 0, "Matches among "+diag.Count(len(left.Rows), "row")
			if !whole {
				k.basis += " and the other side's first " + diag.Number(len(right.Rows))
			}
			if len(matches) == 0 || !k.fills || d.form.Edited("keys") {
				return nil
			}
			return d.takeKey(m)
		}
	})
}

func firstRowsOf(ctx context.Context, session *sessions.Session, r *recipe.Recipe, cells int) (view steps.View, whole bool, err error) {
	result, err := session.Final(ctx, r)
	if err != nil {
		return view, false, err
	}
	view.Columns = result.Columns
	view.Rows, err = result.FirstTexts(ctx, cells)
	return view, int64(len(view.Rows)) == result.Len(), err
}

func (d *formDialog) takeKey(m *model) tea.Cmd {
	d.form.Put("keys", spec.Of([]*spec.Value{d.keys.matches[d.keys.at].Node()}))
	return d.follow(m)
}

func (d *formDialog) nextKey(m *model) tea.Cmd {
	d.keys.at, d.keys.fills = (d.keys.at+1)%len(d.keys.matches), false
	return d.takeKey(m)
}

func (k *keyProposals) view(width, height int) []string {
	if k.basis == "" || height < 2 {
		return nil
	}
	if len(k.matches) == 0 {
		return []string{theme.Caution.Render("  No column shares values with the other side")}
	}
	lines, top := []string{theme.Strong.Render("  " + k.basis)}, theme.Window(0, k.at, len(k.matches), height-1)
	for i, match := range k.matches[top:min(top+height-1, len(k.matches))] {
		// The rate is rounded down, so that 100% means every row.
		text, style := fmt.Sprintf("%4d%%  %s = %s", int(100*match.Rate), match.Left, match.Right), theme.Faint
		if !match.Unique {
			text += "  (the other side repeats it)"
		}
		if top+i == k.at {
			style = theme.Plain
		}
		lines = append(lines, " "+style.Render(theme.Clip(text, width-1)))
	}
	return lines
}
