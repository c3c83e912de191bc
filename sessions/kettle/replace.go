package kettle

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"

	"decant/engine/formula"
	"decant/internal/lazy"
)

var (
	javaEscape   = lazy.Regexp(`\\\\|\\u[0-9A-Fa-f]{4}`)
	intersection = lazy.Regexp(`\[[^\]]*&&`)
	asciiClass   = lazy.Regexp(`\\[wWdDsSbB]`)
	javaRewrite  = lazy.Regexp(`(?s)\\.?|\$\d`)
)

// regex returns a Java regular expression as RE2 takes it.
func (s *step) regex(java string) string {
	pattern := javaEscape().ReplaceAllStringFunc(java, func(escape string) string {
		if escape == `\\` {
			return escape
		}
		return `\x{` + escape[2:] + "}"
	})
	if _, err := regexp.Compile(pattern); err != nil {
		s.refuse("the regular expression %q cannot be carried over: %v", java, err)
	} else if intersection().MatchString(pattern) {
		s.refuse("the regular expression %q cannot be carried over: it has && in a class", java)
	}
	return pattern
}

func hasCase(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.SimpleFold(r) != r })
}

func replaceInString(s *step) {
	for _, e := range s.all("fields/field") {
		c := s.column(e.get("in_stream_name"))
		name := c.name
		if out := e.get("out_stream_name"); out != "" {
			name = s.freeName(out)
		}
		replaced := s.replacement(e, c.ref())
		if e.on("set_empty_string") {
			s.derive(name, format{kind: text}, replaced)
		} else {
			s.deriveText(name, replaced)
		}
	}
}

func (s *step) replacement(e *element, value string) string {
	find := s.resolve(e.get("replace_string"))
	with := s.resolve(e.get("replace_by_string"))
	withField := e.get("replace_field_by_string")
	isRegex := e.on("use_regex")
	wholeWord := e.on("whole_word")
	exactCase := e.on("case_sensitive")
	isUnicode := e.on("is_unicode")
	if e.on("set_empty_string") {
		with, withField = "", ""
	}
	plainFind := !isRegex && !wholeWord && (exactCase || !hasCase(find)) && find != ""
	if plainFind && withField == "" && !strings.ContainsAny(with, `\$`) {
		return fmt.Sprintf("replace(%s, %s, %s)", value, formula.Text(find), formula.Text(with))
	}
	pattern := regexp.QuoteMeta(find)
	if isRegex {
		pattern = s.regex(find)
	}
	if wholeWord {
		pattern = `\b` + pattern + `\b`
	}
	if isUnicode && asciiClass().MatchString(pattern) {
		s.refuse(`is_unicode cannot be carried over for %q, since \w, \d, \s and \b know only ASCII here`, find)
	}
	if !exactCase {
		pattern = "(?i)" + pattern
	}
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return value // s.regex has refused it.
	}
	if withField != "" {
		other := s.column(withField).ref()
		return fmt.Sprintf(`if(%s is null, if(regexp_full_match(%s, %s), null, %[2]s), `+
			`regexp_replace(%[2]s, %[3]s, replace(%[1]s, '\', '\\'), 'g'))`,
			other, value, formula.Text(pattern))
	}
	with = s.rewrite(with, compiled.NumSubexp())
	if compiled.MatchString("") && with != "" && !strings.HasPrefix(find, "^") {
		return s.replaceRuns(value, pattern, with)
	}
	return fmt.Sprintf("regexp_replace(%s, %s, %s, 'g')", value, formula.Text(pattern), formula.Text(with))
}

// rewrite returns a Java replacement as RE2 takes it. In Hop a backslash is plain, and in Kettle it escapes.
func (s *step) rewrite(with string, groups int) string {
	if s.isHop {
		with = strings.ReplaceAll(with, `\`, `\\`)
	}
	return javaRewrite().ReplaceAllStringFunc(with, func(escape string) string {
		switch {
		case escape == `\\`:
			return escape
		case escape[0] == '\\':
			return escape[1:]
		case int(escape[1]-'0') > groups:
			s.refuse("the replacement refers to %s, and there is no such group", escape)
		}
		return `\` + escape[1:]
	})
}

// replaceRuns is for a pattern such as \s*. After each run Java finds one more match, an empty one, and RE2 does not.
func (s *step) replaceRuns(value, pattern, with string) string {
	parsed, _ := syntax.Parse(pattern, syntax.Perl) // The caller has compiled it.
	if parsed.Op != syntax.OpStar || parsed.Flags&syntax.NonGreedy != 0 || strings.Contains(with, `\`) {
		s.refuse("the regular expression %q matches empty text, where Java and RE2 differ", pattern)
		return value
	}
	marked := fmt.Sprintf("regexp_replace(%s, %s, chr(65535), 'g')", value, formula.Text(strings.TrimSuffix(pattern, "*")+"+"))
	return fmt.Sprintf(`replace(regexp_replace(%s, '\x{FFFF}?', %s, 'g'), chr(65535), %s)`,
		marked, formula.Text(with+`\0`), formula.Text(with))
}
