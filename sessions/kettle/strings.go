package kettle

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"decant/engine/formula"
)

// trimmed returns the formula that trims text by one of Kettle's trim types.
func trimmed(value, trim string) string {
	function := map[string]string{"left": "ltrim", "right": "rtrim", "both": "trim"}[strings.ToLower(trim)]
	if function == "" {
		return value
	}
	return fmt.Sprintf(`%s(%s, ' ' || chr(9) || chr(10) || chr(13) || chr(12288))`, function, value)
}

// editStrings calls edit for each of the step's fields, with the column to read and the name of the one to set.
// Every field reads the row as it came, so those that change a column in place come last.
func (s *step) editStrings(edit func(e *element, from column, name string)) {
	var order []string
	inPlace := map[string]*element{}
	for _, e := range s.all("fields/field") {
		c := s.column(e.get("in_stream_name"))
		if !c.kind.mayBeText() {
			s.refuse("%q is no text", c.name)
		}
		if out := e.get("out_stream_name"); out != "" {
			edit(e, c, s.freeName(out))
			continue
		}
		if inPlace[c.name] == nil {
			order = append(order, c.name)
		}
		inPlace[c.name] = e
	}
	for _, name := range order {
		edit(inPlace[name], s.column(name), name)
	}
}

// deriveText sets a column to an edited text. Empty text becomes null, as it does wherever Kettle tests it or stores it.
func (s *step) deriveText(name, edited string) column {
	s.note("text that it leaves empty becomes null, which changes a checksum of it")
	return s.derive(name, format{kind: text}, "nullif("+edited+", '')")
}

// stringOptions holds a formula over {A} for each choice of the options of String operations that need no more than that.
var stringOptions = map[string]map[string]string{
	"trim_type":   {"left": trimmed("{A}", "left"), "right": trimmed("{A}", "right"), "both": trimmed("{A}", "both")},
	"lower_upper": {"lower": javaLower, "upper": javaUpper},
	"mask_xml":    {"cdata": "'<![CDATA[' || nullif({A}, '') || ']]>'", "escapesql": "replace({A}, '''', '''''')"},
	"digits":      {"digits_only": calculations["GET_ONLY_DIGITS"].formula, "remove_digits": calculations["REMOVE_DIGITS"].formula},
	"remove_special_characters": {
		"cr": calculations["REMOVE_CR"].formula, "lf": calculations["REMOVE_LF"].formula, "crlf": calculations["REMOVE_CRLF"].formula,
		"tab": calculations["REMOVE_TAB"].formula, "espace": "replace({A}, ' ', '')",
	},
}

// stringOperations makes a recipe step of each operation, in Kettle's order.
func stringOperations(s *step) {
	s.markRead("fields/field/init_cap")
	s.editStrings(func(e *element, c column, name string) {
		apply := func(operation string) {
			c = s.deriveText(name, strings.ReplaceAll(operation, "{A}", c.ref()))
		}
		for _, tag := range []string{"trim_type", "lower_upper", "padding_type", "init_cap", "mask_xml", "digits", "remove_special_characters"} {
			switch choice := strings.ToLower(e.get(tag)); {
			case slices.Contains([]string{"", "none", "no", "n"}, choice):
			case stringOptions[tag][choice] != "":
				apply(stringOptions[tag][choice])
			case tag == "padding_type" && (choice == "left" || choice == "right"):
				c = s.derive(name, format{kind: text}, padded(c.ref(), choice, s.resolve(e.get("pad_char")), s.intSetting(e.get("pad_len"), 0)))
			case tag == "init_cap" && isYes(choice):
				if c.name != name {
					apply("{A}")
				}
				s.recompute(c, fmt.Sprintf(`array_to_string(list_transform(regexp_extract_all(%s, '[\pL\p{Nd}_]+|[^\pL\p{Nd}_]+'), `+
					`lambda word: upper(word[1]) || lower(word[2:])), '')`, c.ref()))
			default:
				s.refuse("%s as %s cannot be carried over", e.get(tag), tag)
			}
		}
		if c.name != name {
			apply("{A}")
		}
	})
}

// padded returns the formula that fills text up to a length. It cuts nothing, and leaves empty text alone.
func padded(value, side, filler string, length int) string {
	if filler == "" || length <= 0 {
		return value
	}
	fill := formula.Text(filler)
	filled := fmt.Sprintf("%cpad(%s, %d, %s)", side[0], value, length, fill)
	if side == "left" && utf8.RuneCountInString(filler) > 1 { // A whole filler stands next to the text.
		filled = fmt.Sprintf("right(repeat(%s, %d) || %s, %[2]d)", fill, length, value)
	}
	return fmt.Sprintf("if(length(%s) between 1 and %d, %s, %[1]s)", value, length, filled)
}

// cutStrings keeps the characters between two positions, which count from 0, or back from the end if they are negative.
func cutStrings(s *step) {
	s.editStrings(func(e *element, c column, name string) {
		from, to := s.intSetting(e.get("cut_from"), 0), s.intSetting(e.get("cut_to"), 0)
		cut := c.ref()
		switch {
		case from >= 0 && to > 0, from > 0 && to == 0:
			cut = fmt.Sprintf("substr(%s, %d, %d)", cut, from+1, max(to-from, 0))
		case from < 0 && to < 0:
			cut = fmt.Sprintf("left(right(%s, %d), %d)", cut, -to, from)
		case from == 0 && to < 0:
			cut = fmt.Sprintf("right(%s, %d)", cut, -to)
		}
		s.deriveText(name, cut)
	})
}
