package tui

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/internal/scratch"
	"decant/tui/dialogs"
)

// editOutside hands the terminal to the user's editor, with the text of a form's input in focus, and takes back what it saves.
func (u *ui) editOutside(f *dialogs.Form) tea.Cmd {
	folder, err := scratch.NewFolder()
	if err != nil {
		return u.complain(err)
	}
	path := filepath.Join(folder.Path, f.Inputs.Field().Name+".sql")
	if err := os.WriteFile(path, []byte(f.Inputs.Text()+"\n"), 0o600); err != nil {
		return u.complain(errors.Join(err, folder.Close()))
	}
	// The shell splits a setting such as "code --wait" into its words.
	editor := exec.CommandContext(u.ctx, "sh", "-c", cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")+` "$1"`, "sh", path)
	return tea.ExecProcess(editor, func(failed error) tea.Msg {
		saved, err := os.ReadFile(path)
		_ = folder.Close() // A folder that stays behind is swept up later.
		return continuation(func() tea.Cmd {
			if err := cmp.Or(failed, err); err != nil {
				return u.complain(diag.Errorf("the editor failed, so the text is unchanged: %w", err).Hintf("set EDITOR to choose another"))
			}
			f.Inputs.SetText(strings.TrimRight(strings.ReplaceAll(string(saved), "\r\n", "\n"), "\n"))
			return f.Follow()
		})
	})
}
