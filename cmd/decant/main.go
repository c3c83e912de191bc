// Command decant is a terminal workbench for reshaping data, and replays the recipes that it saves.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"decant/engine/diag"
	"decant/internal/atomicfile"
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
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	// A closed pipe becomes an error, so that temporary files are still removed.
	signal.Ignore(syscall.SIGPIPE)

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
	complain(err)
	if !started || diag.AsUsage(err) != nil {
		return exitUsage
	}
	return exitFailed
}

func rootCommand() *cobra.Command {
	root := workbenchCommand()
	root.SilenceErrors, root.SilenceUsage, root.Version = true, true, version()
	root.AddCommand(runCommand(), checkCommand(), explainCommand(), importCommand(), demoCommand(), schemaCommand(), manCommand())
	return root
}
