// Command decant is a terminal workbench for reshaping data, and replays the recipes that it saves.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"decant/engine/diag"
	"decant/internal/atomicfile"
	"decant/internal/blocking"
)

// The exit statuses.
const (
	exitDone        = 0
	exitFailed      = 1 // the data or the outside world failed
	exitUsage       = 2 // the call or the recipe is wrong
	exitInterrupted = 130
)

func main() { os.Exit(execute()) }

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second signal ends the process at once, but not one that comes with the first, as timeout sends it.
	context.AfterFunc(ctx, func() { time.AfterFunc(100*time.Millisecond, stop) })
	// A closed pipe or a limit on file size becomes an error, so that temporary files are still removed.
	signal.Ignore(syscall.SIGPIPE, syscall.SIGXFSZ)

	started := false
	root := rootCommand()
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	err := diag.Catch(func() error { return root.ExecuteContext(ctx) })
	switch {
	case err == nil, errors.Is(err, atomicfile.ErrReaderLeft): // as when head has its lines
		return exitDone
	case ctx.Err() != nil:
		return exitInterrupted
	}
	interrupted := blocking.Do(ctx, func() error {
		complain(err)
		return nil
	})
	if interrupted != nil {
		return exitInterrupted
	}
	if !started || diag.AsUsage(err) != nil {
		return exitUsage
	}
	return exitFailed
}

func rootCommand() *cobra.Command {
	root := workbenchCommand()
	root.SilenceErrors, root.SilenceUsage, root.Version = true, true, version()
	root.AddCommand(runCommand(), diffCommand(), checkCommand(), explainCommand(), learnCommand(), whyCommand(), importCommand(), demoCommand(), schemaCommand(), manCommand())
	return root
}
