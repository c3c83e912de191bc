package tail

import (
	"os"
	"path/filepath"
	"testing"

	"decant/engine"
)

func TestAPartOutlivesGrowthButNoRewrite(t *testing.T) {
	for after, readable := range map[string]bool{"a,b\n1,2\n3,4\n": true, "b,a\n2,1\n4,3\n": false} {
		path := filepath.Join(t.TempDir(), "in.csv")
		check := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		check(os.WriteFile(path, []byte("a,b\n1,2\n"), 0o600))
		file, err := OpenFile(path, Position{}, func([]byte) (*Layout, error) { return &Layout{Header: 1, Whole: WholeLines}, nil })
		check(err)
		t.Cleanup(file.Close)
		part, _, err := file.Cut(engine.NewLog(&engine.Origins{}))
		check(err)
		check(os.WriteFile(path, []byte(after), 0o600))
		text := make([]byte, 8)
		if _, err := part.ReadAt(text, 0); (err == nil) != readable {
			t.Errorf("once the file held %q, the part gave %q, %v", after, text, err)
		}
	}
}
