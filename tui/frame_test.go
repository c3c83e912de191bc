package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"decant/sessions"
	"decant/sessions/result"
	"decant/sessions/workspace"
	"decant/sources"
)

// showing returns a workbench at 160x45 that has the rows and figures of a file with the given number of columns.
func showing(b *testing.B, columns int) *model {
	var text strings.Builder
	for row := range 1000 {
		for column := range columns {
			fmt.Fprintf(&text, "%s%d,", []string{"", "栏目"}[column%2], row*7+column)
		}
		text.WriteString("end\n")
	}
	path := filepath.Join(b.TempDir(), "in.csv")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		b.Fatal(err)
	}
	m, r := newModel(b.Context(), Start{}), newRecipe(sources.Named(path))
	b.Cleanup(m.session.Close)
	m.history = workspace.NewHistory(r)
	m.session.Preview(b.Context(), sessions.PreviewRequest{Recipe: r}, func(o sessions.Outcome) { m.preview.stages = []sessions.Outcome{o} })
	m.Update(tea.WindowSizeMsg{Width: 160, Height: 45})
	if err := m.grid.Result.Measure(b.Context(), result.Request{Columns: m.grid.Result.Columns.All(), FirstPage: true}); err != nil {
		b.Fatal(err)
	}
	return m
}

// BenchmarkKeyAndFrame sweeps the cursor to and fro over all columns. A frame is 16 ms.
func BenchmarkKeyAndFrame(b *testing.B) {
	for _, columns := range []int{20, 2000} {
		b.Run(fmt.Sprint(columns, " columns"), func(b *testing.B) {
			m, pressed := showing(b, columns), 0
			for b.Loop() {
				m.Update(tea.KeyPressMsg{Code: []rune{tea.KeyRight, tea.KeyLeft}[pressed/columns%2]})
				pressed++
				if m.View().Content == "" {
					b.Fatal("nothing was drawn")
				}
			}
		})
	}
}
