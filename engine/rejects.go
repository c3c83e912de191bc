package engine

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/internal/scratch"
)

// rejected is the rows that one step or source refused, as CSV in a temporary file. The first row creates the file.
type rejected struct {
	file   *os.File
	writer *csv.Writer
	step   diag.Step
	count  int64
}

// RejectsHint is the hint of the note that counts rejected rows.
const RejectsHint = "--rejects writes them to a file"

// OutputStep returns the step under which an output rejects rows.
func OutputStep() diag.Step { return diag.Step{Name: "output"} }

// AllRejected counts the rows that have been rejected under any step.
func (l *Log) AllRejected() (count int64) {
	l.shared.mu.Lock()
	defer l.shared.mu.Unlock()
	for _, rows := range l.shared.rejects {
		count += rows.count
	}
	return count
}

// Reject records a row that is left out of the result, as its text. A step rejects its rows in their order.
func (l *Log) Reject(at Position, reason, row string) error {
	l.Add(at, diag.Countf(1, "row", "rejected %s").AsWarning().Hintf(RejectsHint))
	l.shared.mu.Lock()
	defer l.shared.mu.Unlock()
	rows := l.rejects
	rows.count++
	if rows.file == nil {
		file, err := scratch.File()
		if err != nil {
			return err
		}
		rows.file, rows.writer = file, csv.NewWriter(file)
	}
	step := cmp.Or(l.step.String(), "source")
	return rows.writer.Write([]string{step, l.Place(at).String(), reason, row})
}

// Reject leaves a row out of a result, as Log.Reject does.
type Reject func(at Position, reason, row string)

// MapRejecting is Map for a step that rejects rows. They reach the log in their order, whichever core finishes first.
func MapRejecting[Scratch any](s Stream, log *Log, step func(in *Batch, scratch *Scratch, refuse Reject, emit Emit) error) Stream {
	type refusal struct {
		at          Position
		reason, row string
	}
	var spare FreeList[Scratch]
	var queue Sequencer
	stopped := false // an earlier morsel ended the stream, so later rows were never part of it
	return s.Wrap(func(morsel Morsel) Morsel {
		turn := queue.Join()
		return func(emit Emit) error {
			defer turn.Leave()
			var refused []refusal
			refuse := func(at Position, reason, row string) { refused = append(refused, refusal{at, reason, row}) }
			scratch := spare.Get()
			err := morsel(func(in *Batch) error { return step(in, scratch, refuse, emit) })
			spare.Put(scratch)
			turn.Wait()
			if stopped {
				return err
			}
			stopped = err != nil
			for _, r := range refused {
				if err := log.Reject(r.at, r.reason, r.row); err != nil {
					return err
				}
			}
			return err
		}
	})
}

// RowText returns one row of a batch as a line of CSV, for Reject.
func RowText(columns []Vector, row int) string {
	cells := make([]string, len(columns))
	for i := range columns {
		cells[i] = string(columns[i].Bytes(row))
	}
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{cells}) // a builder takes any write
	return strings.TrimSuffix(line.String(), "\n")
}

// WriteRejects writes the rejected rows as CSV, step by step.
func (l *Log) WriteRejects(w io.Writer) error {
	l.shared.mu.Lock()
	defer l.shared.mu.Unlock()
	_, err := fmt.Fprintln(w, "step,line,reason,row")
	for _, rows := range slices.Backward(l.shared.rejects) { // a plan is opened from its last step to its first
		if rows.file == nil {
			continue
		}
		rows.writer.Flush()
		if err == nil {
			err = rows.writer.Error()
		}
		if err == nil {
			_, err = io.Copy(w, io.NewSectionReader(rows.file, 0, math.MaxInt64))
		}
	}
	return err
}

// Include adds the notes, counts and rejected rows of a run that has ended, unless the log has them.
func (l *Log) Include(ended *Log) {
	l.shared.mu.Lock()
	defer l.shared.mu.Unlock()
	for _, log := range ended.shared.all() {
		if !slices.Contains(l.shared.included, log) {
			l.shared.included = append(l.shared.included, log)
		}
	}
	for _, rows := range ended.shared.rejects {
		if rows.file != nil && !slices.Contains(l.shared.rejects, rows) {
			l.shared.rejects = append(l.shared.rejects, rows)
		}
	}
}
