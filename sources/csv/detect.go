package csv

import (
	"bytes"

	"decant/sources/content"
)

// detect fills in what the dialect leaves zero.
func (t *Table) detect() error {
	if t.Header == 0 {
		t.Header = 1
	}
	if t.Delimiter != 0 {
		return nil
	}
	start, err := content.Start(t.content, blockBytes)
	lines := bytes.SplitN(start, []byte{'\n'}, max(t.Header, 1)+1)
	header, most := lines[min(max(t.Header, 1), len(lines))-1], 0
	for _, delimiter := range []byte(",\t;|") {
		p := parser{delimiter: delimiter, data: bytes.Clone(header)}
		if _, err := p.record(0); (err == nil || most == 0) && max(len(p.cells), 1) > most {
			t.Delimiter, most = delimiter, max(len(p.cells), 1)
		}
	}
	return err
}
