package layout

import (
	"strings"
	"testing"
)

func TestEveryLabelPassesTheScreen(t *testing.T) {
	s := newScreen(&Table{})
	for word := range labels {
		for _, cell := range []string{word, strings.ToUpper(word), " " + word + ":"} {
			if !s.catches([]byte(cell)) || !s.startsOddRow([]byte(cell)) {
				t.Errorf("%q is not seen", cell)
			}
		}
	}
}
