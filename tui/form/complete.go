package form

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/internal/lazy"
)

// Completion is one way to finish what is being typed.
type Completion struct {
	Text  string // takes the place of the last Typed bytes
	Typed int
	Shown string
}

// Completer returns the completions of the text before the cursor in a field.
type Completer func(field *spec.Field, before string) []Completion

// completions returns none where the text is already whole, so that tab moves on.
func (f *Form) completions() (offers []Completion) {
	in := f.focus.input()
	if in == nil {
		return nil
	}
	before, _ := in.Split()
	switch field := f.focus.field; {
	case (field.Shape == spec.FormulaShape || field.Form.Code) && closingWord().MatchString(before) && !inQuotes(before):
		return nil
	case field.Shape == spec.FormulaShape:
		offers = append(columnCompletions(f.columns(), before), functionCompletions(before)...)
	case field.Form.Code:
		offers = columnCompletions(f.columns(), before)
	case f.Complete != nil:
		offers = f.Complete(field, before)
	}
	if slices.ContainsFunc(offers, func(c Completion) bool { return c.Text == before[len(before)-c.Typed:] }) {
		return nil
	}
	return offers
}

// closingWord matches a formula that ends in a whole word of SQL, although a name such as nullif starts with it too.
var closingWord = lazy.Regexp(`(?is)\b(null|true|false)$|\bcase\b.*\send$`)

// Finish takes the first completion of a word that has been begun, and reports whether there was one.
func (f *Form) Finish() bool {
	offers := f.completions()
	if len(offers) == 0 || offers[0].Typed == 0 || f.focus.proposed {
		return false
	}
	f.focus.input().Replace(offers[0].Typed, offers[0].Text)
	f.changed()
	return true
}

// token matches the parts of a formula: a text, a quoted name, a word or a number, and any other sign.
var token = lazy.Regexp(`'(?:[^']|'')*'?|"(?:[^"]|"")*"?|[\p{L}\p{M}\p{N}_]+|\S`)

// columnCompletions finishes a column's name. One with dots or spaces in it may have been begun without quotes, several tokens back.
func columnCompletions(schema rel.Schema, before string) (offers []Completion) {
	const mostTokens = 12
	tokens := token().FindAllStringIndex(before, -1)
	for _, at := range tokens[max(len(tokens)-mostTokens, 0):] {
		typed := before[at[0]:]
		begun, quoted := strings.CutPrefix(strings.ToLower(typed), `"`)
		if !quoted && (typed[0] == '\'' || !strings.ContainsFunc(typed, unicode.IsLetter)) {
			continue
		}
		for _, column := range schema {
			if strings.HasPrefix(strings.ToLower(column.Name), begun) {
				offers = append(offers, Completion{Text: formula.Name(column.Name), Typed: len(typed), Shown: column.Name})
			}
		}
		if offers != nil {
			return offers
		}
	}
	return nil
}

var lastWord = lazy.Regexp(`[\p{L}_][\p{L}\p{N}_.]*$`)

func functionCompletions(before string) (offers []Completion) {
	typed := lastWord().FindString(before)
	if typed == "" || inQuotes(before) {
		return nil
	}
	for _, function := range formula.Functions() {
		if strings.HasPrefix(function.Name(), strings.ToLower(typed)) {
			offers = append(offers, Completion{Text: function.Name() + "(", Typed: len(typed), Shown: function.Signature})
		}
	}
	return offers
}

// inQuotes reports whether the start of a formula ends inside a text or a quoted name.
func inQuotes(start string) bool {
	return strings.Count(start, "'")%2 == 1 || strings.Count(start, `"`)%2 == 1
}

// Files completes paths that are relative to a folder.
func Files(folder string) Completer {
	listed := "\x00" // No path holds this, so the first call reads its folder.
	var entries []os.DirEntry
	return func(field *spec.Field, before string) (offers []Completion) {
		if field.Shape != spec.FileShape && field.Shape != spec.SourceShape {
			return nil
		}
		inside, begun := filepath.Split(before)
		if inside != listed {
			path := inside
			if !filepath.IsAbs(path) {
				path = filepath.Join(folder, inside)
			}
			listed = inside
			entries, _ = os.ReadDir(path) // A folder that cannot be read has nothing to offer.
		}
		for _, entry := range entries {
			if name := entry.Name(); strings.HasPrefix(name, begun) && (begun != "" || name[0] != '.') {
				if entry.IsDir() {
					name += "/"
				}
				offers = append(offers, Completion{Text: name, Typed: len(begun), Shown: name})
			}
		}
		return offers
	}
}

var callPart = lazy.Regexp(`'[^']*'?|"[^"]*"?|[\p{L}\p{N}_]*\s*\(|\)`)

// openCall returns the innermost function whose arguments are being typed at the end of a formula.
func openCall(before string) (formula.Function, bool) {
	var open []string
	for _, part := range callPart().FindAllString(before, -1) {
		if name, opens := strings.CutSuffix(part, "("); opens && part[0] != '\'' && part[0] != '"' {
			open = append(open, strings.ToLower(strings.TrimSpace(name)))
		} else if part == ")" && len(open) > 0 {
			open = open[:len(open)-1]
		}
	}
	for _, name := range slices.Backward(open) {
		if at := slices.IndexFunc(formula.Functions(), func(f formula.Function) bool { return f.Name() == name }); at >= 0 {
			return formula.Functions()[at], true
		}
	}
	return formula.Function{}, false
}
