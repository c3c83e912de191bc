package main

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/x/term"

	"decant/engine/diag"
	"decant/sessions"
	"decant/sources/content"
)

// quietFor is how long a run goes before it says anything of its progress.
const quietFor = time.Second

// prompting is set while a question waits for its answer, which the progress line would wipe out.
var prompting atomic.Bool

// withProgress runs a replay. A long one shows its progress and ends with a summary, if someone is watching
// standard error: cron would mail it. Rows that go to the same terminal are their own progress.
func withProgress(report *sessions.Report, rowsOnScreen bool, replay func() error) error {
	if !term.IsTerminal(os.Stderr.Fd()) {
		return replay()
	}
	start, done := time.Now(), make(chan error, 1)
	go func() { done <- diag.Catch(replay) }()
	const clearLine, refresh = "\r\x1b[K", 200 * time.Millisecond
	for next, shown := time.After(quietFor), false; ; next = time.After(refresh) {
		select {
		case <-next:
			if !rowsOnScreen && !prompting.Load() {
				read, total := content.Progress()
				fmt.Fprint(os.Stderr, clearLine, progressLine(report.Rows.Load(), read, total, time.Since(start)))
				shown = true
			}
		case err := <-done:
			if shown {
				fmt.Fprint(os.Stderr, clearLine)
			}
			if took := time.Since(start); err == nil && took >= quietFor {
				say("wrote %s to %s in %s", diag.Count(report.Rows.Load(), "row"), report.Output, took.Round(100*time.Millisecond))
			}
			return err
		}
	}
}

func progressLine(rows, read, total int64, took time.Duration) string {
	parts := []string{took.Round(time.Second).String()}
	if total > 0 {
		parts = append(parts, fmt.Sprintf("read %d%%", 100*read/total))
	}
	if rows > 0 { // a sort or group has none to show until it has read all
		parts = append(parts, diag.Count(rows, "row"), diag.Number(int64(float64(rows)/took.Seconds()))+" a second")
	}
	return strings.Join(parts, " · ")
}
