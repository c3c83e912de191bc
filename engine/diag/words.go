package diag

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Unknown returns the usage error for a name that is none of known.
func Unknown(what, name string, known []string) *Error {
	return About(name, "no %s %q", what, name).Hintf("%s", Suggest(name, known))
}

// NoColumn returns the usage error for a name that none of a step's input columns has.
func NoColumn(name, hint string) *Error {
	e := About(name, "no column %q", name).Hintf("%s", hint)
	e.MissingColumn = name
	return e
}

// TakenFor returns the note that a column stands in for a name that differs from its own in case or spaces.
func TakenFor(name, column string) string {
	return fmt.Sprintf("there is no column %s, so %s is taken", Quote(name), Quote(column))
}

// Suggest returns the hint for a name that is none of known: the nearest of them, or else what there is to choose from.
func Suggest(name string, known []string) string {
	if nearest, ok := Nearest(name, known); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	if len(known) == 0 {
		return ""
	}
	return "choose from " + List(known)
}

// Nearest returns the one of known that name is most likely a slip for, if any is close enough.
func Nearest(name string, known []string) (nearest string, ok bool) {
	typed := strings.ToLower(strings.TrimSpace(name))
	least := len([]rune(typed))/3 + 2
	for _, candidate := range known {
		distance := levenshtein.ComputeDistance(typed, strings.ToLower(strings.TrimSpace(candidate)))
		if distance < least && distance < len([]rune(candidate)) {
			nearest, least = candidate, distance
		}
	}
	return nearest, nearest != ""
}

// List joins names for a message, cutting a long list short.
func List(names []string) string {
	const shown = 16
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %s more", strings.Join(names[:shown], ", "), Number(len(names)-shown))
}

// Either joins some alternatives for a message: "a, b or c".
func Either(names []string) string {
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

// Number writes a count with thousands separators.
func Number[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Count writes a count with its noun: "1 row", "12,000 rows".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + noun + "s"
}

// Quote shows a cell in a message, cutting a long one short.
func Quote[T string | []byte](cell T) string {
	const shown = 60
	text := []rune(string(cell[:min(len(cell), 4*shown+4)]))
	if len(text) > shown {
		return strconv.Quote(string(text[:shown])) + "…"
	}
	return strconv.Quote(string(text))
}

// Printable replaces the characters that a terminal would act on with visible ones.
func Printable(text string) string { return strings.Map(PrintableRune, text) }

// PrintableRune is Printable for one character.
func PrintableRune(r rune) rune {
	const controlPictures = 0x2400
	switch {
	case r < ' ':
		return controlPictures + r
	case r > '~' && (unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)):
		return unicode.ReplacementChar
	}
	return r
}
