package profile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"

	"decant/engine"
	"decant/engine/diag"
)

// The bounds on the search for look-alikes.
const (
	maxSpellings     = 200_000 // different values in the column
	maxSpellingBytes = 200     // a longer cell is no name
	maxTypoValues    = 2000    // with more, values are not compared in pairs
)

// Spelling is a value, and the number of rows that have it.
type Spelling struct {
	Text string
	Rows int64
}

// Variants is values that may be one, the most common first.
type Variants struct {
	Spellings []Spelling
	// Typo says that they differ by a letter, and not just by case, spaces, accents or punctuation.
	Typo bool
}

// LookAlikes finds the variants among a column's values, the surest and largest first.
func LookAlikes(ctx context.Context, rows engine.Stream, column int) ([]Variants, error) {
	var spellings []Spelling
	known := map[string]int{}
	err := engine.Each(ctx, rows, func(b *engine.Batch) error {
		for row := range b.Rows {
			text := b.Columns[column].Bytes(row)
			if at, ok := known[string(text)]; ok {
				spellings[at].Rows++
			} else if len(spellings) == maxSpellings {
				return fmt.Errorf("the column has more than %s different values, which is the limit for finding look-alikes", diag.Number(maxSpellings))
			} else if len(text) > 0 && len(text) <= maxSpellingBytes {
				known[string(text)], spellings = len(spellings), append(spellings, Spelling{string(text), 1})
			}
		}
		return nil
	})
	return variantsOf(spellings), err
}

func variantsOf(spellings []Spelling) []Variants {
	slices.SortStableFunc(spellings, func(a, b Spelling) int { return cmp.Or(cmp.Compare(b.Rows, a.Rows), untidy(a.Text)-untidy(b.Text)) })
	var keys []string
	alike := map[string][]Spelling{}
	for _, spelling := range spellings {
		key := lookOf(spelling.Text)
		if alike[key] == nil && key != "" {
			keys = append(keys, key)
		}
		alike[key] = append(alike[key], spelling)
	}
	var sure, typos []Variants
	mistyped := map[string]bool{}
	for i, key := range keys {
		if len(alike[key]) > 1 {
			sure = append(sure, Variants{Spellings: alike[key]})
		}
		if mistyped[key] || len(keys) > maxTypoValues {
			continue
		}
		variants := Variants{Spellings: []Spelling{alike[key][0]}, Typo: true}
		for _, rarer := range keys[i+1:] {
			if !mistyped[rarer] && isTypo(key, rarer) {
				variants.Spellings, mistyped[rarer] = append(variants.Spellings, alike[rarer]...), true
			}
		}
		if len(variants.Spellings) > 1 {
			typos = append(typos, variants)
		}
	}
	return append(sure, typos...)
}

// untidy ranks spellings that are equally common: one with no stray spaces comes first.
func untidy(text string) int { return len(text) - len(strings.Join(strings.Fields(text), " ")) }

// lookOf returns text without what the eye passes over: case, width, accents, spaces and punctuation.
// What stands beside a digit is kept, since 1.5 is not 15.
func lookOf(text string) string {
	runes := []rune(strings.ToLower(norm.NFKD.String(strings.TrimSpace(text))))
	isDigit := func(i int) bool { return i >= 0 && i < len(runes) && unicode.IsDigit(runes[i]) }
	var look strings.Builder
	for i, r := range runes {
		switch {
		case unicode.Is(unicode.Mn, r) && i > 0 && unicode.Is(unicode.Latin, runes[i-1]), unicode.Is(unicode.Cf, r):
		case unicode.IsSpace(r) && (!isDigit(i-1) || !isDigit(i+1)):
		case strings.ContainsRune(`.,-_'’"·。`, r) && !isDigit(i+1) && i+1 < len(runes), r == '.' && !isDigit(i+1):
		default:
			look.WriteRune(r)
		}
	}
	return look.String()
}

// isTypo reports whether two looks are one letter apart. Short words and codes that are so close are seldom the same.
func isTypo(a, b string) bool {
	const shortest = 5
	return len(a)-len(b) <= 3 && len(b)-len(a) <= 3 && min(len([]rune(a)), len([]rune(b))) >= shortest &&
		!strings.ContainsFunc(a+b, unicode.IsDigit) && levenshtein.ComputeDistance(a, b) == 1
}
