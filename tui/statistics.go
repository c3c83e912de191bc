package tui

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"decant/sessions/result"
	"decant/tui/grid"
)

// statisticsLoader works out the statistics of the columns in view: over the first page at once, and then over all rows.
type statisticsLoader struct {
	ui   *ui
	grid *grid.Grid

	first, all statisticsJob
	failed     *result.Result // It is not tried again.
}

// statisticsJob is one request that is under way, or is zero.
type statisticsJob struct {
	rows    *result.Result
	request result.Request
	cancel  context.CancelFunc
}

func (j *statisticsJob) running() bool { return j.cancel != nil }

// serves reports whether the job works out any of what is wanted.
func (j *statisticsJob) serves(rows *result.Result, wanted result.Request) bool {
	isWanted := func(column int) bool { return slices.Contains(wanted.Columns, column) }
	return j.rows == rows && j.request.Profile == wanted.Profile && slices.ContainsFunc(j.request.Columns, isWanted)
}

func (l *statisticsLoader) hasFailed() bool { return l.grid.Result == l.failed }

// load starts on the statistics that the screen lacks, and stops work on those that it no longer needs.
// While a preview is working, it leaves the cores to that and reads only the first page.
func (l *statisticsLoader) load(profiling, previewing bool) tea.Cmd {
	first, all := l.missing(profiling)
	if previewing {
		all = result.Request{}
	}
	return tea.Batch(l.run(&l.first, first), l.run(&l.all, all))
}

func (l *statisticsLoader) missing(profiling bool) (first, all result.Request) {
	if !l.grid.HasColumns() || l.hasFailed() {
		return first, all
	}
	rows := l.grid.Result
	columns := l.grid.Visible()
	if s, _ := rows.Statistics(l.grid.Column); profiling && (!s.Profiled || !s.Whole && rows.Exact) {
		columns = []int{l.grid.Column}
		first.Profile, all.Profile = true, true
	}
	first.FirstPage = true
	for _, column := range columns {
		s, known := rows.Statistics(column)
		if !known || first.Profile && !s.Profiled && !s.Whole {
			first.Columns = append(first.Columns, column)
		} else if rows.Exact && (!s.Whole || all.Profile) {
			all.Columns = append(all.Columns, column)
		}
	}
	return first, all
}

// run starts a job on what is wanted. A running job that serves a part of it goes on, and the rest is asked for when that ends.
func (l *statisticsLoader) run(job *statisticsJob, wanted result.Request) tea.Cmd {
	rows := l.grid.Result
	if job.running() {
		if !job.serves(rows, wanted) {
			job.cancel()
		}
		return nil
	}
	if len(wanted.Columns) == 0 {
		return nil
	}
	// A long read starts after a pause, in case the user is only scrolling past.
	const shortRead = 100_000
	var pause time.Duration
	if !wanted.FirstPage && !wanted.Profile && rows.Len() > shortRead {
		pause = typingPause
	}
	ctx, cancel := context.WithCancel(l.ui.ctx)
	*job = statisticsJob{rows, wanted, cancel}
	return background(func() continuation {
		defer cancel()
		var err error
		select {
		case <-ctx.Done():
		case <-time.After(pause):
			err = rows.Measure(ctx, wanted)
		}
		failed := err != nil && ctx.Err() == nil
		return func() tea.Cmd {
			*job = statisticsJob{}
			if failed {
				l.failed = rows
				return l.ui.complain(err)
			}
			return nil
		}
	})
}
