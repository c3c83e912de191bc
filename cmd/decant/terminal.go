package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/x/term"

	"decant/engine/diag"
	"decant/engine/formula"
	"decant/internal/atomicfile"
	"decant/internal/blocking"
)

// say writes a line to standard error. Names and cells in it never act on the terminal.
func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, diag.Printable(fmt.Sprintf(format, args...)))
}

func complain(err error) {
	say("decant: %s", strings.ReplaceAll(err.Error(), "\n", "; "))
	if inFormula, ok := errors.AsType[*formula.Error](err); ok {
		const width = 76 // with the indent, that of a small terminal
		text, pointer := inFormula.Pointer(width)
		say("    %s", text)
		say("    %s", pointer)
	}
	if bug, ok := errors.AsType[*diag.Bug](err); ok {
		fmt.Fprintf(os.Stderr, "%s", bug.Stack)
	}
}

func tell(notes []diag.Note) {
	for _, note := range notes {
		say("%s: %s", levelOf(note), note)
	}
}

func levelOf(note diag.Note) string {
	if note.Warning {
		return "warning"
	}
	return "note"
}

// stdout is standard output. On a terminal it shows control characters and does not send them.
type stdout struct {
	terminal bool
}

// newStdout returns standard output. ctx ends a wait for its reader.
func newStdout(ctx context.Context) io.Writer {
	out := stdout{terminal: term.IsTerminal(os.Stdout.Fd())}
	if info, err := os.Stdout.Stat(); err == nil && info.Mode().IsRegular() {
		return out
	}
	return blocking.Writer(ctx, out)
}

func (s stdout) Write(p []byte) (int, error) {
	shown := p
	if s.terminal {
		shown = bytes.Map(func(r rune) rune {
			if r == '\n' || r == '\t' {
				return r
			}
			return diag.PrintableRune(r)
		}, p)
	}
	if _, err := os.Stdout.Write(shown); err != nil {
		return 0, atomicfile.Explain("standard output", err)
	}
	return len(p), nil
}
