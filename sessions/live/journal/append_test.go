package journal

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"decant/engine"
	"decant/engine/diag"
)

func TestRecoveryFinishesAnAppendCutAtAnyByte(t *testing.T) {
	const header, rows = "id\n", "2\n3\n"
	for _, before := range []string{"", header + "1\n"} {
		want := before + rows
		if before == "" {
			want = header + rows
		}
		for cut := len(before); cut <= len(want); cut++ {
			if got, notes := recovered(t, want[:cut], len(before), header, rows); got != want || notes != nil {
				t.Errorf("cut after %q: got %q, %v", want[:cut], got, notes)
			}
		}
	}
	if got, notes := recovered(t, header+"1\n9", len(header+"1\n"), header, rows); got != header+"1\n9\n"+rows || len(notes) != 1 {
		t.Errorf("after another writer: got %q, %v", got, notes)
	}
}

// recovered returns what becomes of an output when a window is pending at an offset in it.
func recovered(t *testing.T, output string, at int, header, rows string) (string, []diag.Note) {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	path, log := filepath.Join(t.TempDir(), "out.csv"), engine.NewLog(&engine.Origins{})
	check(os.WriteFile(path, []byte(output), 0o600))
	j, err := Temporary()
	check(err)
	defer j.Close()
	size, err := j.Stage(func(w io.Writer) error {
		_, err := io.WriteString(w, header+rows)
		return err
	})
	check(err)
	j.Pending = &pending{Output: path, At: int64(at), Header: int64(len(header)), Size: size}
	check(j.Recover(t.Context(), log))
	text, err := os.ReadFile(path)
	check(err)
	return string(text), log.Notes()
}
