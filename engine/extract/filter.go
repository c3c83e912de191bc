package extract

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/PaesslerAG/gval"
	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"

	"decant/engine/diag"
)

// filter tests one candidate at a time, on decoded values.
type filter struct {
	holds func(candidate, root any) (bool, error)
	// candidate and root say what the filter reads of @ and of $, so that no more is decoded.
	candidate, root reach
}

// reach is the part of a value that a filter reads: nothing, some members of an object, or the whole.
type reach struct {
	used, whole bool
	names       []string
}

// note widens the filter's reach by one of its lexemes.
func (f *filter) note(word string) {
	r := &f.candidate
	if word[0] == '$' {
		r = &f.root
	} else if word[0] != '@' {
		return
	}
	r.used = true
	if path, err := jsonpath.Parse("$" + word[1:]); err == nil && len(path.Query().Segments()) > 0 {
		if name, ok := path.Query().Segments()[0].Selectors()[0].(spec.Name); ok {
			r.names = append(r.names, string(name))
			return
		}
	}
	r.whole = true
}

func (r reach) decode(n node) (any, error) {
	if !r.used {
		return nil, nil
	}
	switch n.kind() {
	case '"':
		return string(n.text()), nil
	case 't', 'f':
		return n.kind() == 't', nil
	case 'n':
		return nil, nil
	case '{', '[':
		return r.decodeMembers(n)
	}
	if word := nonFinite(n.raw()); word != "" {
		return strconv.ParseFloat(word, 64)
	}
	return json.Number(n.raw()), nil
}

func (r reach) decodeMembers(n node) (_ any, err error) {
	if r.whole {
		n, err = n.loaded()
		if err != nil {
			return nil, err
		}
	} else if n.kind() == '[' {
		return []any{}, nil // no name selects anything in it
	}
	object, array := map[string]any{}, []any{}
	m := n.members()
	for err == nil && (r.whole || len(object) < len(r.names)) && m.next() {
		if m.object && !r.whole && !slices.Contains(r.names, string(m.name.text())) {
			continue
		}
		var value any
		value, err = (reach{used: true, whole: true}).decode(m.value)
		if m.object {
			object[string(m.name.text())] = value
		} else {
			array = append(array, value)
		}
	}
	err = cmp.Or(err, m.close())
	if m.object {
		return object, err
	}
	return array, err
}

func standardFilter(rfc *spec.FilterSelector) (*filter, error) {
	f := &filter{holds: func(candidate, root any) (bool, error) { return rfc.Eval(candidate, root), nil }}
	for _, word := range lexeme().FindAllString(rfc.String(), -1) {
		f.note(word)
		// Numbers are compared as floats, where a long id would equal its neighbours.
		if whole, err := strconv.ParseUint(word, 10, 64); err == nil && whole > 1<<53 {
			return nil, errBeyondFloat(word)
		}
	}
	return f, nil
}

func errBeyondFloat(number string) error {
	return diag.Errorf("%s has more digits than a path's filter can tell apart", number).
		Hintf("take the value as a column and use a filter step")
}

// exactFloat returns the float for a number that loses no digit as one.
func exactFloat(number string) (float64, error) {
	const safeLength = 15
	value, err := strconv.ParseFloat(number, 64)
	if err == nil && len(number) > safeLength {
		written, _ := new(big.Rat).SetString(number)
		held, _ := new(big.Rat).SetString(strconv.FormatFloat(value, 'g', -1, 64))
		if written == nil || written.Cmp(held) != 0 {
			err = strconv.ErrRange
		}
	}
	if err != nil {
		return 0, errBeyondFloat(number)
	}
	return value, nil
}

// isScript reports whether a filter has arithmetic, =~ or in.
func isScript(source string) bool {
	operand := false // the last lexeme ended one, so a sign here is an operator
	for _, word := range lexeme().FindAllString(source, -1) {
		if word == "in" || strings.HasPrefix(word, "=~") || operand && len(word) == 1 && strings.ContainsAny(word, "+-*/%") {
			return true
		}
		operand = len(word) > 1 || !strings.ContainsAny(word, "=<>!&|([,.?-")
	}
	return false
}

func scriptFilter(source string) (*filter, error) {
	f := &filter{}
	var references []string
	var script strings.Builder
	last := 0        // the end of the last lexeme
	pattern := false // the next text is a regular expression
	for _, at := range lexeme().FindAllStringIndex(source, -1) {
		word := source[at[0]:at[1]]
		rewritten, err := scriptWord(word, pattern)
		if err != nil {
			return nil, err
		}
		f.note(word)
		if word[0] == '@' || word[0] == '$' {
			rewritten = "v" + strconv.Itoa(len(references))
			references = append(references, word)
		}
		script.WriteString(source[last:at[0]] + rewritten)
		last = at[1]
		pattern = word == "=~"
	}
	evaluate, err := gval.Full().NewEvaluable(script.String())
	if err != nil {
		return nil, diag.Errorf("it is not well formed: %w", err)
	}
	paths := make([]*jsonpath.Path, len(references))
	for i, reference := range references {
		paths[i], err = jsonpath.Parse("$" + reference[1:])
		if err != nil {
			return nil, err
		}
	}
	f.holds = func(candidate, root any) (bool, error) {
		values := make(map[string]any, len(paths))
		for i, path := range paths {
			from := candidate
			if references[i][0] == '$' {
				from = root
			}
			value, err := scriptValue(path.Select(from))
			if err != nil {
				return false, err
			}
			values["v"+strconv.Itoa(i)] = value
		}
		// As in the RFC, operands of the wrong type make a test false and are no error.
		result, _ := evaluate(context.Background(), values)
		return result == true, nil
	}
	return f, nil
}

// scriptWord rewrites a lexeme for gval. It refuses an unknown name, for which gval would silently match nothing.
func scriptWord(word string, isPattern bool) (string, error) {
	switch c := word[0]; {
	case (c == '"' || c == '\'') && len(word) > 1:
		text := strings.NewReplacer(`\`+word[:1], word[:1], `\\`, `\`).Replace(word[1 : len(word)-1])
		if path, err := jsonpath.Parse("$[" + word + "]"); err == nil {
			text = string(path.Query().Segments()[0].Selectors()[0].(spec.Name))
		}
		if isPattern {
			_, err := regexp.Compile(text)
			return strconv.Quote(text), err
		}
		return strconv.Quote(text), nil
	case c == '=' && len(word) > 2: // =~ /pattern/i
		pattern := word[strings.Index(word, "/")+1 : strings.LastIndex(word, "/")]
		if strings.HasSuffix(word, "i") {
			pattern = "(?i)" + pattern
		}
		_, err := regexp.Compile(pattern)
		return "=~ " + strconv.Quote(pattern), err
	case c-'0' <= 9:
		_, err := exactFloat(word)
		return word, err
	case word == "null":
		return "nothing", nil // an unset variable is nil
	case word == ".":
		return "", diag.Errorf("a script filter reads single values only, such as @.price")
	case plainName().MatchString(word) && word != "in" && word != "true" && word != "false":
		return "", diag.Errorf("unknown name %q", word).Hintf("a member is written @.%s", word)
	}
	return word, nil
}

func scriptValue(found []any) (any, error) {
	if len(found) == 0 {
		return math.NaN(), nil // equal to nothing and in no order, like the RFC's missing value
	}
	switch value := found[0].(type) {
	case json.Number:
		return exactFloat(string(value))
	case []any:
		list := make([]any, len(value))
		for i := range value {
			var err error
			list[i], err = scriptValue(value[i : i+1])
			if err != nil {
				return nil, err
			}
		}
		return list, nil
	}
	return found[0], nil
}
