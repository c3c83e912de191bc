package tui

import (
	"context"
	"errors"
	"time"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/sessions"
	"decant/sessions/result"
	"decant/sources"
)

// typingPause is how long a form is left alone before all rows are read for it.
const typingPause = 400 * time.Millisecond

// preview is the newest request for rows, and what it has given so far.
type preview struct {
	reports <-chan sessions.Outcome
	cancel  context.CancelFunc
	working bool
	started time.Time
	// stages holds an outcome for each stage up to the first that failed.
	stages []sessions.Outcome
	// withheld is the huge table, if any, of which some stages have only a part. It is set when the request ends.
	withheld *sources.HugeTable
	// typed is the cell whose edit led to the request, if one did.
	typed typedCell
	// awaitStage waits for the next report.
	awaitStage tea.Cmd
}

// stageReported is the message for a request's next outcome, or for its end.
type stageReported struct {
	from     <-chan sessions.Outcome
	outcome  sessions.Outcome
	ended    bool
	withheld *sources.HugeTable
}

// start previews a recipe that has some number of stages, and cancels the request before.
func (p *preview) start(ctx context.Context, session *sessions.Session, request sessions.PreviewRequest, stages int) tea.Cmd {
	if p.cancel != nil {
		p.cancel()
	}
	ctx, cancel := context.WithCancel(ctx)
	// A stage usually reports twice, so with this much room the work seldom waits for the screen.
	reports := make(chan sessions.Outcome, 2*stages)
	*p = preview{reports: reports, cancel: cancel, working: true, started: time.Now()}
	report := func(o sessions.Outcome) {
		select {
		case reports <- o:
		case <-ctx.Done():
		}
	}
	var withheld *sources.HugeTable
	go func() {
		defer close(reports)
		bug := diag.Catch(func() error {
			withheld = session.Preview(ctx, request, report)
			return nil
		})
		if bug != nil {
			report(sessions.Outcome{Err: bug})
		}
	}()
	p.awaitStage = func() tea.Msg {
		if outcome, open := <-reports; open {
			return stageReported{from: reports, outcome: outcome}
		}
		return stageReported{from: reports, ended: true, withheld: withheld}
	}
	return p.awaitStage
}

// stop gives up the request for some number of stages. The first that has no rows fails, so that no others pass for its own.
func (p *preview) stop(stages int) {
	p.cancel()
	p.reports, p.working = nil, false
	if _, broken := p.failure(); !broken && len(p.stages) < stages {
		p.stages = append(p.stages, sessions.Outcome{Stage: len(p.stages), Err: sessions.ErrStopped})
	}
}

// lacks reports whether a request has ended without all rows of a stage, which reading them could change.
func (p *preview) lacks(stage int) bool {
	if rows := p.result(stage); rows != nil || p.working {
		return !p.working && !rows.Exact
	}
	failed, broken := p.failure()
	return !broken || failed.Doubtful || errors.Is(failed.Err, sessions.ErrStopped)
}

// record takes a report in, and returns whether it held an outcome of the newest request.
func (p *preview) record(report stageReported) bool {
	if report.from != p.reports {
		return false
	}
	if report.ended {
		p.working, p.withheld = false, report.withheld
		return false
	}
	o := report.outcome
	if o.Stage == len(p.stages) {
		p.stages = append(p.stages, o)
		return true
	}
	p.stages[o.Stage] = o
	if o.Err != nil {
		p.stages = p.stages[:o.Stage+1]
	}
	return true
}

// failure returns the stage that failed, if one has.
func (p *preview) failure() (sessions.Outcome, bool) {
	if last := len(p.stages) - 1; last >= 0 && p.stages[last].Err != nil {
		return p.stages[last], true
	}
	return sessions.Outcome{}, false
}

// outcome returns what became of a stage, which is nothing if it has not reported yet.
func (p *preview) outcome(stage int) sessions.Outcome {
	if stage < 0 || stage >= len(p.stages) {
		return sessions.Outcome{}
	}
	return p.stages[stage]
}

// result returns a stage's rows, or nil if it has none yet.
func (p *preview) result(stage int) *result.Result { return p.outcome(stage).Result }
