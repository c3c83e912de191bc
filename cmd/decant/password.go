package main

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/charmbracelet/x/term"

	"decant/engine/diag"
	"decant/sources/database"
)

// withPasswordPrompt lets a database that lacks its password ask for it, once, if someone is at a terminal.
func withPasswordPrompt(ctx context.Context) context.Context {
	if !term.IsTerminal(os.Stdin.Fd()) || !term.IsTerminal(os.Stderr.Fd()) {
		return ctx
	}
	var asking sync.Mutex
	answers := map[string]string{}
	return database.WithPrompt(ctx, func(ctx context.Context, name string) (_ string, err error) {
		asking.Lock()
		defer asking.Unlock()
		if _, asked := answers[name]; !asked {
			answers[name], err = askPassword(ctx, name)
		}
		return answers[name], err
	})
}

func askPassword(ctx context.Context, name string) (string, error) {
	prompting.Store(true)
	defer prompting.Store(false)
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
