package tui

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/tui/dialogs"
)

// editOutside hands the terminal to the user's editor, with the text of a form's input in focus, and takes back what it saves.
func (u *ui) editOutside(f *dialogs.Form) tea.Cmd {
	file, err := os.CreateTemp("", "decant-*.sql")
	if err != nil {
		return u.complain(err)
	}
	path := file.Name()
	_, err = file.WriteString(f.Inputs.Text() + "\n")
	if err := errors.Join(err, file.Close()); err != nil {
		return u.complain(errors.Join(err, os.Remove(path)))
	}
	// The shell splits a setting such as "code --wait" into its words.
	editor := exec.CommandContext(u.ctx, "sh", "-c", cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")+` "$1"`, "sh", path)
	return tea.ExecProcess(editor, func(failed error) tea.Msg {
		saved, err := os.ReadFile(path)
		_ = os.Remove(path) // The editor may have removed it.
		return continuation(func() tea.Cmd {
			if err := cmp.Or(failed, err); err != nil {
				return u.complain(diag.Errorf("the editor failed, so the text is unchanged: %w", err).Hintf("set EDITOR to choose another"))
			}
			f.Inputs.SetText(strings.TrimRight(strings.ReplaceAll(string(saved), "\r\n", "\n"), "\n"))
			return f.Follow()
		})
	})
}
