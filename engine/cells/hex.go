package cells

import (
	"bytes"
	"encoding/hex"
)

// IsHex reports whether a cell stands for bytes, as \x00ff does.
func IsHex(text []byte) bool {
	digits, ok := bytes.CutPrefix(text, []byte(`\x`))
	if !ok {
		return false
	}
	_, err := hex.AppendDecode(nil, digits)
	return err == nil
}
