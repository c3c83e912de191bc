// Package filelock takes exclusive advisory locks on open files and folders.
// A lock ends when its file is closed, or with the process however that ends.
package filelock

import (
	"context"
	"errors"
	"os"
	"syscall"

	"decant/internal/blocking"
)

// ErrHeld says that another open file holds the lock.
var ErrHeld = errors.New("the lock is held")

// Try locks a file, or fails at once with ErrHeld. Any other error means that its file system has no locks.
func Try(file *os.File) error {
	err := flock(file, syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return ErrHeld
	}
	return err
}

// Wait locks a file, once whoever holds the lock has let go. ctx ends the wait, and the file then has to be closed.
func Wait(ctx context.Context, file *os.File) error {
	return blocking.Do(ctx, func() error { return flock(file, syscall.LOCK_EX) })
}

func flock(file *os.File, how int) error {
	for {
		if err := syscall.Flock(int(file.Fd()), how); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}
