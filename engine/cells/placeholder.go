package cells

import (
	"bytes"
	"slices"
)

var placeholders = []string{
	"NA", "N/A", "#N/A", "n.a.", "NaN", "null", "(null)", "nil", "none", `\N`, "-", "--", "—", "–", "/", "?", ".", "..", "...",
	"unknown", "missing", "TBD", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "inf", "-inf",
	"无", "空", "暂无", "未知",
}

// IsPlaceholder reports whether trimmed text is a word that people write for "no value".
// Such words never make a column text, however many there are.
func IsPlaceholder(text []byte) bool {
	const longest = len("#DIV/0!")
	return len(text) <= longest && slices.ContainsFunc(placeholders, func(word string) bool {
		return len(word) == len(text) && bytes.EqualFold(text, []byte(word))
	})
}

// Placeholders returns the words of IsPlaceholder, which are the same in any letter case.
func Placeholders() []string { return slices.Clone(placeholders) }
