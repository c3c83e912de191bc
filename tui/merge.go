package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sessions/profile"
	"decant/tui/grid"
	"decant/tui/theme"
)

func (m *model) mergeLookAlikes(column rel.Column) tea.Cmd {
	r, session := withSteps(m.recipe(), m.recipe().Main().Steps[:m.stage]), m.session
	return m.await(saying("looking at all rows…"), func(ctx context.Context) outcome {
		var clusters []profile.Variants
		result, err := session.Final(ctx, r)
		if err == nil && result.Columns.Index(column.Name) >= 0 {
			clusters, err = result.LookAlikes(ctx, result.Columns.Index(column.Name))
		}
		return func(m *model) tea.Cmd {
			if err != nil {
				return m.complain(err)
			}
			if len(clusters) == 0 {
				return m.tell("no values of " + column.Name + " look alike")
			}
			d := &mergeDialog{column: column.Name, clusters: clusters}
			for _, cluster := range clusters {
				d.ticked = append(d.ticked, !cluster.Typo)
			}
			return m.push(d)
		}
	})
}

// mergeDialog lists clusters of look-alike values. In each, the first spelling is the one that stays.
type mergeDialog struct {
	column   string
	clusters []profile.Variants
	ticked   []bool
	at, top  int
}

func (*mergeDialog) scope() scope { return inMerge }

func (d *mergeDialog) view(_ *model, width, height int) panel {
	var lines []string
	d.top = theme.Window(d.top, d.at, len(d.clusters), height)
	for i := d.top; i < min(d.top+height, len(d.clusters)); i++ {
		marker, box, style := "  ", "[ ] ", theme.Plain
		if i == d.at {
			marker, style = "▸ ", theme.Accent
		}
		if d.ticked[i] {
			box = "[x] "
		}
		var spellings []string
		for _, spelling := range d.clusters[i].Spellings {
			spellings = append(spellings, `"`+grid.Marked(spelling.Text)+`" ×`+diag.Number(spelling.Rows))
		}
		kept := marker + box + theme.Clip(spellings[0], width/2)
		lines = append(lines, style.Render(kept)+theme.Clip(" ← "+strings.Join(spellings[1:], ", "), width-theme.Width(kept)))
	}
	return panel{title: fmt.Sprintf("Merge look-alikes in %s: cluster %d of %d", d.column, d.at+1, len(d.clusters)), lines: lines}
}

func (d *mergeDialog) up(*model) tea.Cmd {
	d.at = max(d.at-1, 0)
	return nil
}

func (d *mergeDialog) down(*model) tea.Cmd {
	d.at = min(d.at+1, len(d.clusters)-1)
	return nil
}

func (d *mergeDialog) toggle(*model) tea.Cmd {
	d.ticked[d.at] = !d.ticked[d.at]
	return nil
}

func (d *mergeDialog) respell(*model) tea.Cmd {
	cluster := &d.clusters[d.at]
	cluster.Spellings = slices.Concat(cluster.Spellings[1:], cluster.Spellings[:1])
	return nil
}

func (d *mergeDialog) submit(m *model) tea.Cmd {
	// A value may stand in two clusters, of spelling and of typos. The later one wins, and the earlier one's values follow it.
	var olds []string
	into := map[string]string{}
	for i, cluster := range d.clusters {
		for _, spelling := range cluster.Spellings {
			if _, listed := into[spelling.Text]; d.ticked[i] && !listed {
				olds = append(olds, spelling.Text)
			}
			if d.ticked[i] {
				into[spelling.Text] = cluster.Spellings[0].Text
			}
		}
	}
	values := spec.Mapping()
	for _, old := range olds {
		if kept := into[into[old]]; kept != old {
			values = values.With(spec.Plain(old), spec.Scalar(spec.Plain(kept)))
		}
	}
	if values.Len() == 0 {
		return m.complain(errors.New("tick a cluster with space"))
	}
	return m.appendStep("replace", spec.Mapping("columns", []string{spec.Plain(d.column)}, "values", values))
}
