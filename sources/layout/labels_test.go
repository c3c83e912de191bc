package layout

import (
	"strings"
	"testing"
)

func TestEveryLabelPassesTheScreen(t *testing.T) {
	s := newScreen(&Table{})
	for word := range labels {
		for _, cell := range []string{word, strings.ToUpper(word), " " + word + ":"} {
			if text := []byte(cell + "12345678")[:len(cell)]; !s.catches(text) || !s.startsOddRow(text) {
				t.Errorf("%q is not seen", cell)
			}
		}
	}
}
