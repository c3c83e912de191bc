package formula

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"decant/engine/diag"
	"decant/internal/lazy"
)

// This file tells what is wrong with a formula that does not parse. It is never asked about one that compiles.

// habit is a way of writing that other tools have. The first group of its pattern is where the error points.
type habit struct {
	pattern      func() *regexp.Regexp
	reason, hint string
}

const (
	ifHint   = "write if(qty > 10, 'large', 'small')"
	caseHint = "write case when qty > 10 then 'large' else 'small' end"
	dateHint = "write a date in single quotes, as in '2025-12-31'"
	nameHint = `a column's name with spaces goes in double quotes, as in "unit price"`
)

var habits = []habit{
	{lazy.Regexp(`^\s*(=)`), "a formula does not start with =", "leave it out"},
	{lazy.Regexp(`(?i)^\s*(select|where|each)\s`), "a formula is one expression, with no word before it", "write only the part such as qty * price"},
	{lazy.Regexp(`\([^()]*(;)|(;)[^()]*\)`), "a semicolon does not part arguments", "write a comma"},
	{lazy.Regexp(`(&&)`), "there is no operator &&", "write and"},
	{lazy.Regexp(`(\?).*:`), "there is no operator ? :", ifHint},
	{lazy.Regexp(`(?is)^\s*(if)\b.*\bthen\b`), "if is a function, and has no then", ifHint},
	{lazy.Regexp(`(?i)(?:^|[(,])\s*(and|or)\s*\(`), "AND and OR are not functions", "write them between conditions, as in qty > 1 and price < 5"},
	{lazy.Regexp(`(#)\d+[-/]\d+[-/]\d+#`), "a date does not stand between # signs", dateHint},
	{lazy.Regexp(`\d(%)\s*(?:$|[-+*/),])`), "% gives a remainder, not a percentage", "write 10% as 0.1"},
	{lazy.Regexp(`(?i)\b(cast)\s*\([^(),]*,`), "cast takes as, not a comma", "write cast(qty as integer)"},
	{lazy.Regexp(`(?i)\b(int|integer|float)\s*\(`), "a type is not a function", "floor(price) rounds down, and cast(code as integer) converts text"},
	{lazy.Regexp(`(?i)\b(date)\s*\([^(),]*,`), "date() takes one argument", "write make_date(year, month, day)"},
	{lazy.Regexp(`(?i)\s(in)\s+[^\s(\[]+\s*,`), "the values after in go in brackets", "write city in ('Oslo', 'Pune')"},
	{lazy.Regexp(`(?i)\s(contains|starts.?with|ends.?with)\s+['"\w]`), "contains, starts_with and ends_with are functions", "write contains(name, 'Li')"},
	{lazy.Regexp(`(?i)\bi?like\s+(%|\pL+%)`), "a pattern goes in single quotes", "write name like 'Li%'"},
	{lazy.Regexp(`(?i)\b(between)\s+\S+\s*(?:$|[,)]|to\b|or\b)`), "between takes two values, joined by and", "write qty between 1 and 5"},
	{lazy.Regexp(`^[^()]*\b\d{1,3}(,)\d`), "a number in a formula has no comma", "write 1234.5"},
	{lazy.Regexp(`(?i)\s(as)\s+[^\s()]+\s*$`), "a formula does not name its result", "leave out as and the name; the step has a field for that"},
}

var (
	quotedPart    = lazy.Regexp("'[^']*'|\"[^\"]*\"|`[^`]*`|--.*")
	caseWord      = lazy.Regexp(`(?i)\b(case|when|then|end)\b`)
	endsEarly     = lazy.Regexp(`(?i)([-+*/%<>=|,]|\b(?:and|or|not|like|in|is))\s*$`)
	intervalUnit  = lazy.Regexp(`(?i)\binterval\s+\S+\s+(\pL+)\s*$`)
	parserSubject = lazy.Regexp(`(?s)at or near "(.*)"`)
	bracketed     = lazy.Regexp(`\[@?([^\[\]]+)\]`)
)

// filler stands for each byte of quoted text.
const filler = "_"

// masked returns the formula with filler in the place of quoted text and comments. Offsets stay the same.
func (b *binder) masked() string {
	return quotedPart().ReplaceAllStringFunc(b.formula, func(part string) string {
		return part[:1] + strings.Repeat(filler, len(part)-2) + part[:1]
	})
}

// mistake returns the error for the first usual mistake that the formula has, or nil. The parser stopped at offset.
func (b *binder) mistake(offset int) error {
	text := b.masked()
	if err := cmp.Or(b.wideSign(), b.unclosedQuote(), b.bracketedColumn(), b.unquotedColumn(text, offset)); err != nil {
		return err
	}
	for _, habit := range habits {
		if match := habit.pattern().FindStringSubmatchIndex(text); match != nil {
			return b.syntaxError(max(match[2], match[len(match)-2]), habit.reason, habit.hint)
		}
	}
	return cmp.Or(b.unpairedBracket(text), b.brokenCase(text))
}

func (b *binder) syntaxError(offset int, reason, hint string) error {
	return b.located(offset, diag.Usagef("%s", reason).Hintf("%s", hint))
}

// unparsed returns the error for a formula at which DuckDB's parser stopped.
func (b *binder) unparsed(offset int, message string) error {
	if err := b.mistake(offset); err != nil {
		return err
	}
	if match := endsEarly().FindStringSubmatchIndex(b.masked()); match != nil {
		return b.syntaxError(match[2], "the formula ends after "+b.formula[match[2]:match[3]], "add what should follow it")
	}
	if strings.Contains(message, "Chained comparisons") {
		if at := strings.Index(b.masked(), "||"); at >= 0 {
			return b.syntaxError(at, "|| joins text", "for either of two conditions, write or")
		}
		return b.syntaxError(offset, "a comparison has only two sides", "write qty > 1 and qty < 5, or qty between 1 and 5")
	}
	if match := parserSubject().FindStringSubmatch(message); match != nil {
		message = "syntax error at " + diag.Quote(match[1])
	}
	return b.syntaxError(offset, message, "look there for a missing or extra operator, comma or quote")
}

// notOneExpression returns the error for a formula that parses as more of a query than that.
func (b *binder) notOneExpression() error {
	if err := b.mistake(len(b.formula)); err != nil {
		return err
	}
	if match := intervalUnit().FindStringSubmatchIndex(b.masked()); match != nil {
		return b.located(match[2], diag.Unknown("unit", b.formula[match[2]:match[3]], units))
	}
	return b.syntaxError(0, "a formula is one expression", "put an operator such as * or and between its parts; "+nameHint)
}

// plainSigns holds what to write for the signs that word processors and Chinese keyboards give, besides full-width forms.
var plainSigns = map[rune]string{
	'‘': "'", '’': "'", '“': "'", '”': "'", '×': "*", '÷': "/", '−': "-", '–': "-", '≥': ">=", '≤': "<=", '≠': "<>", '、': ",", '。': ".",
}

// wideSign finds a sign that only looks like one of a formula's, outside quotes and the names of columns.
func (b *binder) wideSign() error {
	text := b.masked()
	for _, column := range b.schema {
		if hasWideSign(column.Name) {
			text = strings.ReplaceAll(text, column.Name, strings.Repeat(filler, len(column.Name)))
		}
	}
	at := strings.IndexFunc(text, isWideSign)
	if at < 0 {
		return nil
	}
	sign, _ := utf8.DecodeRuneInString(text[at:])
	reason, hint := fmt.Sprintf("a formula has no sign %c", sign), "write "+plainSign(sign)
	switch {
	case plainSign(sign) == "'":
		reason, hint = fmt.Sprintf("%c is a curly quote", sign), `text goes in plain single quotes, 'Oslo', and a column's name in plain double ones, "unit price"`
	case plainSigns[sign] == "":
		reason, hint = fmt.Sprintf("%c is a full-width character", sign), "write a plain "+plainSign(sign)+" and likewise for other brackets, commas and signs"
	}
	return b.syntaxError(at, reason, hint)
}

func isWideSign(r rune) bool { return plainSign(r) != "" }

func hasWideSign(text string) bool { return strings.ContainsFunc(text, isWideSign) }

func plainSign(r rune) string {
	if narrow := width.LookupRune(r).Narrow(); '!' <= narrow && narrow <= '~' {
		return string(narrow)
	}
	return plainSigns[r]
}

func (b *binder) unclosedQuote() error {
	text := quotedPart().ReplaceAllStringFunc(b.formula, func(part string) string { return strings.Repeat(filler, len(part)) })
	switch at := strings.IndexAny(text, `'"`); {
	case at < 0:
		return nil
	case text[at] == '"':
		return b.syntaxError(at, "a double quote is not closed", `add " after the column's name`)
	default:
		return b.syntaxError(at, "a single quote is not closed", "add ' after the text; one inside it is doubled, as in 'it''s'")
	}
}

// bracketedColumn finds a column's name as Power Query and Excel write it.
func (b *binder) bracketedColumn() error {
	for _, match := range bracketed().FindAllStringSubmatchIndex(b.masked(), -1) {
		if name := b.formula[match[2]:match[3]]; b.schema.Index(name) >= 0 {
			return b.syntaxError(match[0], "square brackets make a list, not a column", "write "+Name(name))
		}
	}
	return nil
}

// unquotedColumn finds the longest name of a column that needs quotes and has none.
// One that is a keyword counts only where the parser stopped at it or just after it.
func (b *binder) unquotedColumn(text string, offset int) error {
	names := b.schema.Names()
	slices.SortStableFunc(names, func(a, b string) int { return len(b) - len(a) })
	for _, name := range names {
		_, isNumber := numberLiteral(name)
		if isNumber || !strings.Contains(text, name) || !slices.ContainsFunc(strings.Split(name, "."), func(part string) bool { return Name(part) != part }) {
			continue
		}
		whole := regexp.MustCompile(`(?:^|[^\pL\pN_])(` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `)(?:$|[^\pL\pN_])`)
		for _, match := range whole.FindAllStringSubmatchIndex(text, -1) {
			nearStop := match[2] <= offset && strings.TrimSpace(text[match[3]:max(match[3], min(offset, len(text)))]) == ""
			if !bareName().MatchString(name) || nearStop || match[2] == 0 && !strings.EqualFold(name, "case") {
				return b.syntaxError(match[2], "the name of column "+diag.Quote(name)+" needs double quotes", "write "+Name(name))
			}
		}
	}
	return nil
}

func (b *binder) unpairedBracket(text string) error {
	var open []int
	for at, r := range text {
		switch {
		case r == '(':
			open = append(open, at)
		case r == ')' && len(open) == 0:
			return b.syntaxError(at, "a ) has no ( before it", "remove it, or add the (")
		case r == ')':
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		return b.syntaxError(open[len(open)-1], "a ( is not closed", "add a )")
	}
	return nil
}

func (b *binder) brokenCase(text string) error {
	count := map[string]int{}
	for _, word := range caseWord().FindAllString(text, -1) {
		count[strings.ToLower(word)]++
	}
	switch {
	case count["case"] > count["end"]:
		return b.syntaxError(len(text), "a case has no end", caseHint)
	case count["when"] != count["then"] || count["then"] > 0 && count["case"] == 0:
		return b.syntaxError(caseWord().FindStringIndex(text)[0], "a case needs a when before each then", caseHint)
	}
	return nil
}
