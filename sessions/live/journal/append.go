package journal

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"decant/engine"
	"decant/engine/diag"
	"decant/internal/atomicfile"
	"decant/internal/filelock"
)

// pending is a stored window that may not have reached its output whole.
type pending struct {
	Output string `json:"output"`
	At     int64  `json:"at"` // the output's size before it
	// The sizes of the window's header, and of all of it.
	Header int64 `json:"header"`
	Size   int64 `json:"size"`
}

// Stage stores the next window as write gives it, with its header, and returns its size.
func (j *Journal) Stage(write func(io.Writer) error) (int64, error) {
	stored := io.NewOffsetWriter(j.window, 0)
	if err := write(stored); err != nil {
		return 0, err
	}
	if j.Path != "" {
		if err := j.window.Sync(); err != nil {
			return 0, err
		}
	}
	return stored.Seek(0, io.SeekCurrent)
}

// Append adds the staged window to a file, with its header only if the file is empty, and saves the state.
func (j *Journal) Append(ctx context.Context, path string, headerSize, size int64) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	p := &pending{Output: path, Header: headerSize, Size: size}
	return withOutput(ctx, path, func(out *os.File, end int64) error { return j.appendAt(p, out, end) })
}

// Recover finishes the append that the last process left pending, if any.
func (j *Journal) Recover(ctx context.Context, log *engine.Log) error {
	p := j.Pending
	if p == nil {
		return nil
	}
	if info, err := j.window.Stat(); err != nil || info.Size() < p.Size {
		return diag.Errorf("the window that %s refers to is gone", j.Path).Hintf("--from-start reads the source from its start")
	}
	return withOutput(ctx, p.Output, func(out *os.File, end int64) error {
		rows := j.bytesOf(p)
		arrived := min(end-p.At, rows.Size())
		if arrived >= 0 && startsWith(io.NewSectionReader(out, p.At, arrived), io.NewSectionReader(rows, 0, arrived)) {
			return j.finish(p, out, io.NewSectionReader(rows, arrived, rows.Size()-arrived))
		}
		log.Add(0, diag.Warnf("%s has changed since the last run was cut off, so its last window is added again, and may repeat rows", p.Output))
		return j.appendAt(p, out, end)
	})
}

// withOutput opens a file for appending, and keeps other runs out of it meanwhile.
func withOutput(ctx context.Context, path string, work func(out *os.File, end int64) error) error {
	out, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return atomicfile.Explain(path, err)
	}
	if err := filelock.Wait(ctx, out); err != nil {
		return errors.Join(err, out.Close())
	}
	end, err := out.Seek(0, io.SeekEnd)
	if err == nil {
		err = work(out, end)
	}
	return errors.Join(err, out.Close())
}

func (j *Journal) appendAt(p *pending, out *os.File, end int64) error {
	if end > 0 {
		if !startsWith(io.NewSectionReader(out, 0, end), io.NewSectionReader(j.window, 0, p.Header)) {
			return diag.Usagef("%s has other columns than the result, so rows cannot be added to it", p.Output).
				Hintf("move it away, or write to another name")
		}
		var last [1]byte
		if _, err := out.ReadAt(last[:], end-1); err != nil {
			return err
		}
		if last[0] != '\n' && last[0] != 0 { // a line of UTF-16 ends in a zero
			if _, err := out.WriteString("\n"); err != nil {
				return atomicfile.Explain(p.Output, err)
			}
			end++
		}
	}
	p.At, j.Pending = end, p
	if err := j.Save(); err != nil {
		return err
	}
	return j.finish(p, out, j.bytesOf(p))
}

// bytesOf returns what a window adds to its output.
func (j *Journal) bytesOf(p *pending) *io.SectionReader {
	if p.At == 0 {
		return io.NewSectionReader(j.window, 0, p.Size)
	}
	return io.NewSectionReader(j.window, p.Header, p.Size-p.Header)
}

func (j *Journal) finish(p *pending, out *os.File, rest io.Reader) error {
	if _, err := io.Copy(out, rest); err != nil { // a full disk leaves no half row
		return errors.Join(atomicfile.Explain(p.Output, err), out.Truncate(p.At))
	}
	if err := out.Sync(); err != nil {
		return atomicfile.Explain(p.Output, err)
	}
	j.Pending = nil
	if err := j.Save(); err != nil {
		return err
	}
	return j.window.Truncate(0)
}

// startsWith reports whether text can be read to start with all of start.
func startsWith(text, start io.Reader) bool {
	_, err := io.Copy(comparer{text}, start)
	return err == nil
}

// comparer takes only the bytes that its reader gives.
type comparer struct{ io.Reader }

func (c comparer) Write(want []byte) (int, error) {
	got := make([]byte, len(want))
	if _, err := io.ReadFull(c, got); err != nil || !bytes.Equal(got, want) {
		return 0, errors.New("the bytes differ")
	}
	return len(want), nil
}
