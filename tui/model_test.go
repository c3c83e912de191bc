package tui

import (
	"fmt"
	"os"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/adrg/xdg"
	"github.com/charmbracelet/x/ansi"

	"decant/sessions"
	"decant/sessions/recipe"
	"decant/sessions/result"
	"decant/sources"
)

// driver runs a model as Bubble Tea does, but with no terminal, and returns only when no work is left.
type driver struct {
	*model
	t testing.TB
	// afterUpdate, if set, is called after every message.
	afterUpdate func()
}

// drive opens a workbench on some CSV, in a folder of its own that also takes its state.
func drive(t testing.TB, width, height int, csv string) *driver {
	t.Helper()
	folder := t.TempDir()
	t.Chdir(folder)
	t.Setenv("XDG_STATE_HOME", folder)
	t.Setenv("XDG_CONFIG_HOME", folder)
	xdg.Reload()
	if err := os.WriteFile("in.csv", []byte(csv), 0o600); err != nil {
		t.Fatal(err)
	}
	start := Start{Recipe: recipe.New(recipe.Source{Fields: sources.Named("in.csv")})}
	session := sessions.New(t.Context(), start.Options)
	t.Cleanup(session.Close)
	d := &driver{model: newModel(t.Context(), session, start), t: t}
	t.Cleanup(d.writes.flush)
	d.ticking = true // No tick is ever asked for, so nothing waits for the spinner.
	d.finish(d.Init())
	d.send(tea.WindowSizeMsg{Width: width, Height: height})
	return d
}

func (d *driver) update(msg tea.Msg) tea.Cmd {
	_, cmd := d.Update(msg)
	if d.afterUpdate != nil {
		d.afterUpdate()
	}
	return cmd
}

// finish runs a command, and all that follow from it.
func (d *driver) finish(first tea.Cmd) {
	messages := make(chan tea.Msg)
	running := 0
	start := func(cmds ...tea.Cmd) {
		for _, cmd := range cmds {
			if cmd != nil {
				running++
				go func() { messages <- cmd() }()
			}
		}
	}
	start(first)
	for ; running > 0; running-- {
		switch msg := (<-messages).(type) {
		case nil:
		case tea.BatchMsg:
			start(msg...)
		default:
			start(d.update(msg))
		}
	}
}

func (d *driver) send(msg tea.Msg) { d.finish(d.update(msg)) }

// press sends keys, whose names have spaces between them. A word that names no key is pasted.
func (d *driver) press(keys string) {
	named := map[string]rune{
		"enter": tea.KeyEnter, "esc": tea.KeyEscape, "space": tea.KeySpace, "down": tea.KeyDown, "right": tea.KeyRight, "pgdown": tea.KeyPgDown,
	}
	for name := range strings.FieldsSeq(keys) {
		switch code, isNamed := named[name]; {
		case isNamed:
			d.send(tea.KeyPressMsg{Code: code})
		case len(name) == 1:
			d.send(tea.KeyPressMsg{Code: rune(name[0]), Text: name})
		default:
			d.send(tea.PasteMsg{Content: name})
		}
	}
}

func (d *driver) shows(phrase string) {
	d.t.Helper()
	if screen := ansi.Strip(d.View().Content); !strings.Contains(screen, phrase) {
		d.t.Fatalf("the screen lacks %q:\n%s", phrase, screen)
	}
}

// BenchmarkKeyAndFrame sweeps the cursor to and fro over all columns. A frame is 16 ms.
func BenchmarkKeyAndFrame(b *testing.B) {
	for _, columns := range []int{20, 2000} {
		b.Run(fmt.Sprint(columns, " columns"), func(b *testing.B) {
			var text strings.Builder
			for row := range 1000 {
				for column := range columns {
					fmt.Fprintf(&text, "%s%d,", []string{"", "栏目"}[column%2], row*7+column)
				}
				text.WriteString("end\n")
			}
			d := drive(b, 160, 45, text.String())
			rows := d.grid.Result
			if err := rows.Measure(b.Context(), result.Request{Columns: rows.Columns.All(), FirstPage: true}); err != nil {
				b.Fatal(err)
			}
			for pressed := 0; b.Loop(); pressed++ {
				d.Update(tea.KeyPressMsg{Code: []rune{tea.KeyRight, tea.KeyLeft}[pressed/columns%2]})
				if d.View().Content == "" {
					b.Fatal("nothing was drawn")
				}
			}
		})
	}
}
