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

// isOddNegative reports whether text is a negative number as accountants or typesetters write it: (5), 5- or −5.
// Such a cell is an invalid value. Like a placeholder, it never makes a column of numbers text.
func isOddNegative(text []byte) bool {
	magnitude, odd := bytes.CutPrefix(text, []byte("−"))
	if last := len(text) - 1; text[last] == '-' {
		magnitude, odd = text[:last], true
	} else if text[0] == '(' && text[last] == ')' {
		magnitude, odd = text[1:last], true
	}
	var number Number
	return odd && (number.Parse(magnitude, '.') || number.Parse(magnitude, ','))
}
