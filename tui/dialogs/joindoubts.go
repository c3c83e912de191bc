package dialogs

import (
	"cmp"
	"context"
	"fmt"
	"sort"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/steps"
	"decant/tui/theme"
)

// PairFinder runs the trial of a similar join, off the UI loop. basis says which rows were tried, and is empty if none could be.
type PairFinder func(ctx context.Context, trial steps.Trial) (pairs []steps.DoubtfulPair, basis string)

// doubts is the pairs that a similar join's threshold decides on.
type doubts struct {
	trial  string // The fingerprint of the trial that they are from.
	cancel context.CancelFunc
	least  int
	pairs  []steps.DoubtfulPair
	basis  string
}

// PairsFound is the message that ends a trial.
type PairsFound struct {
	doubts *doubts
	search context.Context
	pairs  []steps.DoubtfulPair
	basis  string
}

// Deliver gives the pairs to their form, if that still wants them.
func (found PairsFound) Deliver() {
	if found.search.Err() == nil {
		found.doubts.pairs, found.doubts.basis = found.pairs, found.basis
	}
}

func (d *doubts) stop() {
	if d.cancel != nil {
		d.cancel()
	}
	*d = doubts{}
}

// findPairs follows the threshold, and starts a trial if anything else has changed.
func (f *Form) findPairs() tea.Cmd {
	k, d := f.Keys, &f.Keys.doubts
	trial, isSimilar := steps.TrialOf(f.Inputs.Values())
	if !isSimilar {
		d.stop()
		return nil
	}
	least := cmp.Or(trial.Least, d.least) // one that is half typed moves nothing
	if d.trial == trial.Fields.Fingerprint() {
		d.least = least
		return nil
	}
	d.stop()
	ctx, cancel := context.WithCancel(k.Context)
	*d = doubts{trial: trial.Fields.Fingerprint(), cancel: cancel, least: least}
	return func() tea.Msg {
		pairs, basis := k.FindPairs(ctx, trial)
		return PairsFound{d, ctx, pairs, basis}
	}
}

// view shows the weakest pairs that match, and below them the best that do not.
func (d *doubts) view(width, height int) []string {
	if len(d.pairs) == 0 {
		return []string{theme.Faint.Render(theme.Clip("  No doubtful pairs "+d.basis, width))}
	}
	taken := sort.Search(len(d.pairs), func(i int) bool { return d.pairs[i].Score < d.least })
	title := fmt.Sprintf("  Doubtful pairs %s: %s taken, %s not", d.basis, diag.Number(taken), diag.Number(len(d.pairs)-taken))
	lines := []string{theme.Strong.Render(theme.Clip(title, width))}
	shown := min(height-1, len(d.pairs))
	top := min(max(0, taken-(shown+1)/2), len(d.pairs)-shown)
	for i, pair := range d.pairs[top : top+shown] {
		mark, style := "✓", theme.Plain
		if top+i >= taken {
			mark, style = "✗", theme.Faint
		}
		const margin = len("  x 0.00  ")
		room := (width - margin - len(" ~ ")) / 2
		left, right := theme.Clip(diag.Printable(pair.Left), room), theme.Clip(diag.Printable(pair.Right), room)
		lines = append(lines, style.Render(fmt.Sprintf("  %s 0.%02d  %s ~ %s", mark, pair.Score/(rel.FullScore/100), left, right)))
	}
	return lines
}
