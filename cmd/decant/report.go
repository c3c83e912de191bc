package main

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"decant/engine/diag"
	"decant/internal/atomicfile"
	"decant/sessions/replay"
)

// runReport is what --report writes.
type runReport struct {
	Status   string       `json:"status"`
	Error    string       `json:"error,omitempty"`
	DryRun   bool         `json:"dry_run,omitempty"`
	Started  time.Time    `json:"started"`
	Seconds  float64      `json:"seconds"`
	Sources  []reportPart `json:"sources"`
	Steps    []reportPart `json:"steps"`
	Outputs  []reportPart `json:"outputs"`
	Rejected int64        `json:"rejected"`
	Notes    []reportNote `json:"notes"`
}

type reportPart struct {
	Name  string `json:"name"`
	Place string `json:"place,omitempty"`
	Table string `json:"table,omitempty"`
	Rows  int64  `json:"rows"`
}

type reportNote struct {
	Level string `json:"level"`
	Text  string `json:"text"`
}

// writeReport tells how a run went. An output of one that failed has no rows, whatever it was given.
func (f *runFlags) writeReport(started time.Time, report *replay.Report, failure error) error {
	out := runReport{
		Status: "ok", DryRun: f.replay.DryRun, Started: started.Truncate(time.Second), Seconds: time.Since(started).Round(time.Millisecond).Seconds(),
		Sources: []reportPart{}, Steps: []reportPart{}, Outputs: []reportPart{}, Rejected: report.Rejected, Notes: []reportNote{},
	}
	for _, count := range report.Counts {
		if count.Source != "" {
			out.Sources = append(out.Sources, reportPart{Name: count.Source, Rows: count.Rows.Load()})
		} else {
			out.Steps = append(out.Steps, reportPart{Name: count.Step.Name, Place: count.Step.Place.String(), Rows: count.Rows.Load()})
		}
	}
	for _, output := range report.Outputs {
		out.Outputs = append(out.Outputs, reportPart{Name: output.Name, Table: output.Table, Rows: output.Rows})
	}
	for _, note := range report.Notes {
		out.Notes = append(out.Notes, reportNote{Level: levelOf(note), Text: note.String()})
	}
	if failure != nil {
		out.Status, out.Error = "failed", failure.Error()
		for i := range out.Outputs {
			out.Outputs[i].Rows = 0
		}
	}
	return atomicfile.Write(f.replay.Report, 0o666, func(w io.Writer) error { return writeJSON(w, out) })
}

// writeJSON writes a value for people to read too.
func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// checkReport refuses to replace a file that is no report. One is written even if the recipe cannot be read, so that file might be an input.
func checkReport(path string) error {
	if err := atomicfile.Check(path); err != nil { // After the commit, a failure would have cron repeat a run that counted.
		return err
	}
	if !atomicfile.Replaceable(path) {
		return nil
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return diag.Usagef("--report: %w", err)
	}
	defer file.Close() //nolint:errcheck // it is only read
	const mostBytes = 16 << 20
	var old runReport
	err = json.NewDecoder(io.LimitReader(file, mostBytes)).Decode(&old)
	if errors.Is(err, io.EOF) || err == nil && old.Status != "" && old.Outputs != nil {
		return nil
	}
	return diag.Usagef("%s is there already, and is no report", path).Hintf("give --report another name")
}
