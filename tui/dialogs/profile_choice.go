package dialogs

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/engine/formula"
	"decant/engine/spec"
	"decant/sessions/profile"
)

// choice is what the user has picked in a profile: some values, or a range of the histogram.
type choice struct {
	ticked []spec.Cell

	inBins bool
	bin    int
	// anchor is the other end of the range, if it is anchored.
	anchor   int
	anchored bool
}

func cellOf(value profile.Frequency) spec.Cell {
	return spec.Cell{Text: value.Text, Null: value.Null}
}

// Scroll implements Scroller.
func (p *Profile) Scroll(lines int) { p.at = clamp(p.at+lines, len(p.statistics.Top)) }

// Tick ticks the selected value or clears it, and selects the next.
func (p *Profile) Tick() tea.Cmd {
	if p.at >= len(p.statistics.Top) {
		return nil
	}
	cell := cellOf(p.statistics.Top[p.at])
	if at := slices.Index(p.ticked, cell); at >= 0 {
		p.ticked = slices.Delete(p.ticked, at, at+1)
	} else {
		p.ticked = append(p.ticked, cell)
	}
	p.Scroll(1)
	return nil
}

// HasBins reports whether there is a histogram to choose from.
func (p *Profile) HasBins() bool { return len(p.statistics.Bins) > 1 }

// Switch goes from the values to the histogram, or back.
func (p *Profile) Switch() tea.Cmd {
	p.inBins = !p.inBins && p.HasBins()
	return nil
}

// MoveBin selects the next bin on one side that holds a value.
func (p *Profile) MoveBin(by int) tea.Cmd {
	bins := p.statistics.Bins
	for at := p.bin + by; at >= 0 && at < len(bins); at += by {
		if bins[at].Count > 0 {
			p.bin = at
			break
		}
	}
	return nil
}

// Anchor starts a range at the selected bin, or drops it.
func (p *Profile) Anchor() tea.Cmd {
	p.anchor, p.anchored = p.bin, !p.anchored
	return nil
}

func (c *choice) chosenBins() (first, last int) {
	if !c.anchored {
		return c.bin, c.bin
	}
	return min(c.anchor, c.bin), max(c.anchor, c.bin)
}

// chosenRange returns the chosen bins as one.
func (p *Profile) chosenRange() (all profile.Bin) {
	first, last := p.chosenBins()
	for _, bin := range p.statistics.Bins[first : last+1] {
		all = profile.Bin{Count: all.Count + bin.Count, Least: cmp.Or(all.Least, bin.Least), Most: cmp.Or(bin.Most, all.Most)}
	}
	return all
}

// Filter hands over the condition that keeps what is chosen, or leaves it out. With no value ticked, that is the selected one.
func (p *Profile) Filter(keep bool) tea.Cmd {
	switch {
	case p.inBins:
		chosen := p.chosenRange()
		// A range that reaches an end stays open there, so that it holds for the next input too.
		if first, last := p.chosenBins(); first == 0 {
			chosen.Least = ""
		} else if last == len(p.statistics.Bins)-1 {
			chosen.Most = ""
		}
		return p.filter(formula.Between(*p.column, chosen.Least, chosen.Most, keep))
	case len(p.ticked) > 0:
		return p.filter(formula.OneOf(*p.column, p.ticked, keep))
	case p.at < len(p.statistics.Top):
		return p.filter(formula.OneOf(*p.column, []spec.Cell{cellOf(p.statistics.Top[p.at])}, keep))
	}
	return nil
}
