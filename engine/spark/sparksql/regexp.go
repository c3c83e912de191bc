package sparksql

import (
	"fmt"
	"regexp/syntax"
	"strings"
	"unicode"

	"decant/engine/rel"
)

// javaPattern writes a regular expression in RE2's syntax again in Java's. They look alike,
// but differ on $, \b, [[:alpha:]], && in a class and much else, so it goes by the syntax tree.
func javaPattern(pattern string, flags syntax.Flags) (java string, groups int, err error) {
	tree, err := syntax.Parse(pattern, flags)
	if err != nil {
		return "", 0, err
	}
	return javaOf(tree), tree.MaxCap(), nil
}

var javaAtoms = map[syntax.Op]string{
	syntax.OpNoMatch: `(?!)`, syntax.OpEmptyMatch: `(?:)`, syntax.OpAnyCharNotNL: `[^\n]`, syntax.OpAnyChar: `(?s:.)`,
	syntax.OpBeginLine: `(?<![^\n])`, syntax.OpEndLine: `(?![^\n])`, syntax.OpBeginText: `\A`, syntax.OpEndText: `\z`,
	syntax.OpWordBoundary: `(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))`, syntax.OpNoWordBoundary: `(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))`,
}

func javaOf(re *syntax.Regexp) string {
	parts := make([]string, len(re.Sub))
	for i, sub := range re.Sub {
		parts[i] = javaOf(sub)
	}
	repeat := func(count string) string {
		if re.Flags&syntax.NonGreedy != 0 {
			count += "?"
		}
		if sub := re.Sub[0]; sub.Op == syntax.OpCharClass || sub.Op == syntax.OpAnyCharNotNL || sub.Op == syntax.OpCapture {
			return parts[0] + count
		}
		return "(?:" + parts[0] + ")" + count
	}
	switch re.Op {
	case syntax.OpLiteral:
		var text strings.Builder
		for _, r := range re.Rune {
			cases := javaRune(r)
			for other := unicode.SimpleFold(r); other != r && re.Flags&syntax.FoldCase != 0; other = unicode.SimpleFold(other) {
				cases += javaRune(other)
			}
			if cases != javaRune(r) {
				cases = "[" + cases + "]"
			}
			text.WriteString(cases)
		}
		return text.String()
	case syntax.OpCharClass:
		if len(re.Rune) == 0 {
			return javaAtoms[syntax.OpNoMatch]
		}
		var class strings.Builder
		for i := 0; i < len(re.Rune); i += 2 {
			class.WriteString(javaRune(re.Rune[i]))
			if re.Rune[i+1] > re.Rune[i] {
				class.WriteString("-" + javaRune(re.Rune[i+1]))
			}
		}
		return "[" + class.String() + "]"
	case syntax.OpCapture:
		return "(" + parts[0] + ")"
	case syntax.OpStar:
		return repeat("*")
	case syntax.OpPlus:
		return repeat("+")
	case syntax.OpQuest:
		return repeat("?")
	case syntax.OpRepeat:
		return repeat(strings.Replace(fmt.Sprintf("{%d,%d}", re.Min, re.Max), "-1", "", 1))
	case syntax.OpConcat:
		return strings.Join(parts, "")
	case syntax.OpAlternate:
		return "(?:" + strings.Join(parts, "|") + ")"
	}
	return javaAtoms[re.Op]
}

func javaRune(r rune) string {
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		return string(r)
	}
	return fmt.Sprintf(`\x{%x}`, r)
}

// javaLiteral returns the pattern that matches just the given text.
func javaLiteral(text string) string {
	return javaOf(&syntax.Regexp{Op: syntax.OpLiteral, Rune: []rune(text)})
}

// pattern returns a call's second argument in Java's syntax, with the flags of argument flagsAt applied.
func (s *spark) pattern(call rel.Call, flagsAt int) (java string, groups int) {
	flags := syntax.Perl
	for _, flag := range s.constant(call, flagsAt, "flags") {
		switch flag {
		case 'i':
			flags |= syntax.FoldCase
		case 'c':
			flags &^= syntax.FoldCase
		case 'l':
			flags |= syntax.Literal
		case 's':
			flags |= syntax.DotNL
		case 'm', 'n', 'p':
			flags &^= syntax.DotNL
		case 'g':
		default:
			s.refuse("%s() has no flag %q there", call.Name, flag)
		}
	}
	java, groups, err := javaPattern(s.constant(call, 1, "pattern"), flags)
	if err != nil {
		s.refuse("%s(): %v", call.Name, err)
	}
	return java, groups
}

func (s *spark) regexpMatches(call rel.Call, args []string) string {
	pattern, _ := s.pattern(call, 2)
	if call.Name == "regexp_full_match" {
		return s.matches(args[0], pattern)
	}
	return "(" + args[0] + " RLIKE " + s.Text(pattern) + ")"
}

func (s *spark) regexpExtract(call rel.Call, args []string) string {
	pattern, groups := s.pattern(call, 3)
	if s.number(call, 2, "group") > groups {
		return "left(" + args[0] + ", 0)"
	}
	return fmt.Sprintf("regexp_extract(%s, %s, %d)", args[0], s.Text(pattern), s.number(call, 2, "group"))
}

func (s *spark) regexpReplace(call rel.Call, args []string) string {
	pattern, groups := s.pattern(call, 3)
	pattern = "(" + pattern + ")"
	var replacement strings.Builder
	whole := 1 // the group that holds the whole match
	if strings.Contains(s.constant(call, 3, "flags"), "g") {
		// After an empty match Java steps into the middle of an emoji, and RE2 finds none where the match before it ended.
		pattern = `(?![\x{dc00}-\x{dfff}])` + pattern + `(?:(?!\G)|\A)`
	} else {
		pattern = `\A((?s:.*?))` + pattern
		whole = 2
		replacement.WriteString("$1")
	}
	escaped := false
	for _, r := range s.constant(call, 2, "replacement") {
		switch {
		case escaped && r >= '0' && r <= '9' && int(r-'0') <= groups:
			fmt.Fprintf(&replacement, "$%d", whole+int(r-'0'))
		case escaped && r != '\\':
			return s.refuse(`the replacement of regexp_replace() has \%c, which stands for nothing`, r)
		case !escaped && r == '\\':
		case r == '\\' || r == '$' || r >= '0' && r <= '9': // a digit could be taken for part of a group's number
			replacement.WriteString(`\` + string(r))
		default:
			replacement.WriteRune(r)
		}
		escaped = !escaped && r == '\\'
	}
	return "regexp_replace(" + args[0] + ", " + s.Text(pattern) + ", " + s.Text(replacement.String()) + ")"
}
