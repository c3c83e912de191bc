package tui

import (
	"context"
	"slices"
	"time"

	"decant/sessions/result"

	tea "charm.land/bubbletea/v2"
)

// surveys is the work on the figures of the columns in view: over the first page at once, and then over all rows.
type surveys struct {
	first, all surveyJob
	failed     *result.Result // it is not tried again
}

type surveyJob struct {
	result *result.Result
	result.Request
	cancel context.CancelFunc // nil unless it is running
}

// survey starts on the figures that the screen lacks, and stops work on those that it no longer needs.
func (m *model) survey() tea.Cmd {
	first, all := m.lackingFigures()
	if m.preview.working { // the cores are for the rows themselves
		all = result.Request{}
	}
	return tea.Batch(m.pursue(&m.surveys.first, first), m.pursue(&m.surveys.all, all))
}

func (m *model) lackingFigures() (first, all result.Request) {
	result := m.grid.Result
	if result == nil || result == m.surveys.failed || len(result.Columns) == 0 {
		return first, all
	}
	columns := m.grid.Visible()
	if _, profiling := m.top().(*profileDialog); profiling {
		if f, _ := result.Statistics(m.grid.Column); !f.Profiled || !f.Whole && result.Exact {
			columns, first.Profile, all.Profile = []int{m.grid.Column}, true, true
		}
	}
	first.FirstPage = true
	for _, column := range columns {
		f, known := result.Statistics(column)
		if !known || first.Profile && !f.Profiled && !f.Whole {
			first.Columns = append(first.Columns, column)
		} else if result.Exact && (!f.Whole || all.Profile) {
			all.Columns = append(all.Columns, column)
		}
	}
	return first, all
}

// pursue makes a job do what is wanted. One that does a part of that goes on, and its end brings the rest.
func (m *model) pursue(job *surveyJob, wanted result.Request) tea.Cmd {
	result := m.grid.Result
	if job.cancel != nil {
		if job.result != result || job.Profile != wanted.Profile ||
			!slices.ContainsFunc(job.Columns, func(column int) bool { return slices.Contains(wanted.Columns, column) }) {
			job.cancel()
		}
		return nil
	}
	if len(wanted.Columns) == 0 {
		return nil
	}
	// A long read waits a moment, in case the user is only passing by.
	const shortRead = 100_000
	var pause time.Duration
	if !wanted.FirstPage && !wanted.Profile && result.Len() > shortRead {
		pause = typingPause
	}
	ctx, cancel := context.WithCancel(m.ctx)
	*job = surveyJob{result, wanted, cancel}
	return background(func() outcome {
		defer cancel()
		var err error
		select {
		case <-ctx.Done():
		case <-time.After(pause):
			err = result.Measure(ctx, wanted)
		}
		failed := err != nil && ctx.Err() == nil
		return func(m *model) tea.Cmd {
			*job = (surveyJob{})
			if failed {
				m.surveys.failed = result
				return m.complain(err)
			}
			return nil
		}
	})
}
