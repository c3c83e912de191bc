package spec

import (
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Form is how a form shows a field. It has no bearing on what a recipe means.
type Form struct {
	Label string
	// Means holds a few words for each choice whose name does not say enough.
	Means map[string]string
	// When names the field beside it that has to be filled in for it to apply, with one of WhenIs if there are any.
	When   string
	WhenIs []string
	// Tells names the fields beside it whose change makes its proposed value wrong.
	Tells []string

	More      bool // it is folded away until it is asked for
	Code      bool // it wraps over several lines, as a Formula always does
	Condition bool // it can also be built as column, test and value
	Other     bool // it names columns of the step's other side
}

func describeForm(tag reflect.StructTag) Form {
	flags := strings.Split(tag.Get("form"), ",")
	form := Form{
		Label: tag.Get("label"), Means: map[string]string{},
		More: slices.Contains(flags, "more"), Code: slices.Contains(flags, "code"),
		Condition: slices.Contains(flags, "condition"), Other: slices.Contains(flags, "other"),
	}
	for pair := range strings.SplitSeq(tag.Get("means"), "|") {
		if choice, meaning, found := strings.Cut(pair, "="); found {
			form.Means[choice] = meaning
		}
	}
	if tells := tag.Get("tells"); tells != "" {
		form.Tells = strings.Split(tells, "|")
	}
	when, values, limited := strings.Cut(tag.Get("when"), "=")
	form.When = when
	if limited {
		form.WhenIs = strings.Split(values, "|")
	}
	return form
}

// Applies reports whether the field applies while the one that When names holds some text.
func (f Form) Applies(text string) bool {
	return text != "" && (f.WhenIs == nil || slices.Contains(f.WhenIs, text))
}

// InWords returns a name from a recipe as the start of a sentence: keep_empty is "Keep empty".
func InWords(name string) string {
	if name == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToUpper(first)) + strings.ReplaceAll(name[size:], "_", " ")
}
