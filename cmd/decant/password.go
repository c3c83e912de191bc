package main

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/charmbracelet/x/term"

	"decant/engine/diag"
)

// canPrompt reports whether someone is at a terminal to give a password.
func canPrompt() bool { return term.IsTerminal(os.Stdin.Fd()) && term.IsTerminal(os.Stderr.Fd()) }

// passwordPrompt asks for each database's password once.
type passwordPrompt struct {
	waiting atomic.Bool // a question is on the screen

	mu      sync.Mutex
	answers map[string]string
}

// ask is a sources.PasswordPrompt.
func (p *passwordPrompt) ask(ctx context.Context, name string) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if answer, asked := p.answers[name]; asked {
		return answer, nil
	}
	p.waiting.Store(true)
	defer p.waiting.Store(false)
	answer, err := readPassword(ctx, name)
	if p.answers == nil {
		p.answers = map[string]string{}
	}
	p.answers[name] = answer
	return answer, err
}

func readPassword(ctx context.Context, name string) (string, error) {
	state, err := term.GetState(os.Stdin.Fd())
	if err != nil {
		return "", err
	}
	fmt.Fprintf(os.Stderr, "Password for %s: ", diag.Printable(name))
	defer fmt.Fprintln(os.Stderr)
	var password []byte
	done := make(chan error, 1)
	go func() {
		var err error
		password, err = term.ReadPassword(os.Stdin.Fd())
		done <- err
	}()
	select {
	case err := <-done:
		return string(password), err
	case <-ctx.Done():
		_ = term.Restore(os.Stdin.Fd(), state) // the read that would do so never ends
		return "", ctx.Err()
	}
}
