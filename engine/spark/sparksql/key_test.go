package sparksql

import (
	"regexp"
	"testing"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

func TestMayComposeMissesNoCharacter(t *testing.T) {
	pattern := regexp.MustCompile(mayCompose)
	for r := range rune(unicode.MaxRune) {
		text := string(r)
		if (!norm.NFC.IsNormalString(text) || !norm.NFC.PropertiesString(text).BoundaryBefore()) && !pattern.MatchString(text) {
			t.Errorf("%U is missing", r)
		}
	}
}
