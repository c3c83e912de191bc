package tui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/sessions"
	"decant/sessions/result"
)

// typingPause is how long a form is left alone before all rows are read for it.
const typingPause = 400 * time.Millisecond

// preview is the newest request for rows, and what it has given so far.
type preview struct {
	number  int // outcomes of an older one are dropped
	cancel  context.CancelFunc
	working bool
	started time.Time
	// stages holds an outcome for each stage up to the first that failed.
	stages []sessions.Outcome
}

// refresh previews the recipe on the screen, and cancels the preview before.
func (m *model) refresh() tea.Cmd {
	p := &m.preview
	if p.cancel != nil {
		p.cancel()
	}
	p.number, p.started = p.number+1, time.Now()
	p.stages, p.working = nil, m.recipe() != nil
	if !p.working {
		return nil
	}
	request := sessions.PreviewRequest{Recipe: m.recipe()}
	if m.draft != nil {
		request.Patience, request.HeadOnly = typingPause, m.draft.stage == 0
	}
	ctx, cancel := context.WithCancel(m.ctx)
	p.cancel = cancel
	// A stage usually reports twice, so the work seldom waits for the screen.
	outcomes, session := make(chan sessions.Outcome, 2*(len(request.Recipe.Main().Steps)+1)), m.session
	report := func(o sessions.Outcome) {
		select {
		case outcomes <- o:
		case <-ctx.Done():
		}
	}
	go func() {
		defer close(outcomes)
		if bug := diag.Catch(func() error {
			session.Preview(ctx, request, report)
			return nil
		}); bug != nil {
			report(sessions.Outcome{Err: bug})
		}
	}()
	return awaitOutcome(p.number, outcomes)
}

func awaitOutcome(number int, outcomes <-chan sessions.Outcome) tea.Cmd {
	return background(func() outcome {
		o, more := <-outcomes
		return func(m *model) tea.Cmd {
			p := &m.preview
			if number != p.number {
				return nil
			}
			p.working = more
			if !more {
				return nil
			}
			if o.Stage == len(p.stages) {
				p.stages = append(p.stages, o)
			} else if p.stages[o.Stage] = o; o.Err != nil {
				p.stages = p.stages[:o.Stage+1]
			}
			return tea.Batch(awaitOutcome(number, outcomes), m.offerHelp(o))
		}
	})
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

// shownResult returns the rows for the grid: the selected stage's, or else the last
// good ones before a failure. While neither is there yet, the grid keeps what it has.
func (m *model) shownResult() *result.Result {
	if result := m.preview.result(m.selected()); result != nil || m.recipe() == nil {
		return result
	} else if failed, ok := m.preview.failure(); ok {
		return m.preview.result(failed.Stage - 1)
	}
	return m.grid.Result
}
