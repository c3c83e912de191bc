package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/term"

	"decant/engine/diag"
	"decant/sessions/replay"
	"decant/sources/content"
)

// quietFor is how long a run goes before it says anything of its progress.
const quietFor = time.Second

// withProgress runs a replay. A long one shows its progress and ends with a summary, if someone is watching
// standard error: cron would mail it. While hidden reports true, no progress is shown.
func withProgress(report *replay.Report, files *content.Files, writes bool, hidden func() bool, run func() error) error {
	if !term.IsTerminal(os.Stderr.Fd()) {
		return run()
	}
	start, done := time.Now(), make(chan error, 1)
	go func() { done <- diag.Catch(run) }()
	const clearLine, refresh = "\r\x1b[K", 200 * time.Millisecond
	for next, shown := time.After(quietFor), false; ; next = time.After(refresh) {
		select {
		case <-next:
			if !hidden() {
				read, total := files.Progress()
				fmt.Fprint(os.Stderr, clearLine, progressLine(report.Rows.Load(), read, total, time.Since(start)))
				shown = true
			}
		case err := <-done:
			if shown {
				fmt.Fprint(os.Stderr, clearLine)
			}
			if took := time.Since(start); err == nil && writes && took >= quietFor {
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
