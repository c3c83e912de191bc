package examples

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"decant/internal/lazy"
)

var clockPattern = lazy.Regexp(`(?i)(\d\d?)(?:(:\d\d?)(:\d\d?(\.\d{1,6})?)?( ?[ap]m\b)?|( ?[ap]m\b))`)

// fillers are the words that may stand in a time and tell nothing.
var fillers = strings.Fields("T Z st nd rd th of at UTC 年 月 日 号 时 点 分 秒")

// compactFormats holds the ways to read a time that is one run of digits, by their count.
var compactFormats = map[int][]string{
	1:  {"%m", "%H"},
	2:  {"%m", "%H"},
	4:  {"%Y", "%H%M"},
	6:  {"%Y%m", "%y%m%d", "%m%d%y", "%d%m%y", "%H%M%S"},
	8:  {"%Y%m%d", "%m%d%Y", "%d%m%Y"},
	12: {"%Y%m%d%H%M"},
	14: {"%Y%m%d%H%M%S"},
}

// The orders of a date's numbers, by their count. Y stands for a year of either length.
var (
	numberOrders    = map[int][]string{0: {""}, 2: {"Ym", "mY", "md", "dm", "Yj"}, 3: {"mdY", "dmY", "Ymd", "Ydm"}, 5: {"YmdHM"}, 6: {"YmdHMS"}}
	besideMonthName = map[int][]string{0: {""}, 1: {"d", "Y"}, 2: {"dY", "Yd"}}
)

// formatsOf returns the formats in which a text might be a time, going only by its form.
func formatsOf(text string) (formats []string) {
	const longest, number = 48, "\x00"
	if len(text) > longest || strings.ContainsAny(text, "%$"+number) {
		return nil
	}
	text = strings.Join(strings.Fields(text), " ")
	before, clock, after := cutClock(text)
	var numbers []string
	template := ""
	for i, side := range []string{before, after} {
		for _, t := range tokenize(side) {
			switch directive := directiveFor(t.text); {
			case t.class == digit:
				template, numbers = template+number, append(numbers, t.text)
			case directive != "":
				template += directive
			case t.class == sign || slices.Contains(fillers, t.text):
				template += t.text
			default:
				return nil
			}
		}
		if i == 0 {
			template += clock
		}
	}
	orders := numberOrders[len(numbers)]
	switch named := strings.Count(strings.ToLower(template), "%b"); {
	case named > 1 || named == 0 && len(numbers) == 0 && clock == "" || len(numbers) > 3 && clock != "":
		return nil
	case named == 1:
		orders = besideMonthName[len(numbers)]
	case len(numbers) == 1:
		for _, compact := range compactFormats[len(numbers[0])] {
			if clock == "" || !strings.Contains(compact, "%H") {
				formats = append(formats, strings.Replace(template, number, compact, 1))
			}
		}
	}
	for _, order := range orders {
		format, fits := template, true
		for i, field := range order {
			size := len(numbers[i])
			if field == 'Y' && size == 2 && (len(order) > 2 || strings.Contains(strings.ToLower(template), "%b")) {
				field = 'y'
			}
			fits = fits && (field == 'Y') == (size == 4)
			format = strings.Replace(format, number, "%"+string(field), 1)
		}
		if fits {
			formats = append(formats, format)
		}
	}
	return formats
}

// cutClock finds a time of day in a text, and returns its format.
func cutClock(text string) (before, format, after string) {
	at := clockPattern().FindStringSubmatchIndex(text)
	if at == nil {
		return text, "", ""
	}
	has := func(group int) bool { return at[2*group] >= 0 }
	format = "%H"
	for i, part := range []string{":%M", ":%S", ".%f"} {
		if has(i + 2) {
			format += part
		}
	}
	if has(5) || has(6) {
		format = "%I" + format[2:] + strings.Repeat(" ", strings.Count(text[at[0]:at[1]], " ")) + "%p"
	}
	return text[:at[0]], format, text[at[1]:]
}

func directiveFor(word string) string {
	for _, directive := range []byte("bBaA") {
		if slices.ContainsFunc(names[directive], func(name string) bool { return strings.EqualFold(name, word) }) {
			return "%" + string(directive)
		}
	}
	return ""
}

// formatGroup is the texts of one form, with the formats that they might have.
type formatGroup struct {
	formats []string
	texts   []string
}

func groupFormats(cells []cell) (groups []formatGroup) {
	const mostGroups, mostTexts = 24, 100
	for _, c := range cells {
		formats := formatsOf(c.Text)
		at := slices.IndexFunc(groups, func(g formatGroup) bool { return slices.Equal(g.formats, formats) })
		switch {
		case at >= 0 && len(groups[at].texts) < mostTexts:
			groups[at].texts = append(groups[at].texts, c.Text)
		case at < 0 && formats != nil && len(groups) < mostGroups:
			groups = append(groups, formatGroup{formats, []string{c.Text}})
		}
	}
	return groups
}

// preference ranks the formats of one form. The lowest is taken first.
type preference func(format string) int

// preferences are the habits by which a date such as 1/2/03 may be meant.
var preferences = []preference{
	func(format string) int { // Nobody writes the month first with points.
		if strings.Contains(format, "%d.%m") {
			return -1
		}
		return 0
	},
	leading("%d"), leading("%m"), leading("%y", "%Y"), leading("%H"),
}

func leading(directives ...string) preference {
	return func(format string) int {
		if at := strings.Index(format, "%"); slices.Contains(directives, format[at:at+2]) {
			return 0
		}
		return 1
	}
}

// cover returns formats that read as many of the texts as can be read, in the order in which to try them.
// It also reports whether texts of one form are read in several ways, which is seldom right.
func cover(groups []formatGroup, prefer preference) (formats []string, mixed bool) {
	for _, group := range groups {
		ranked := slices.Clone(group.formats)
		slices.SortStableFunc(ranked, func(a, b string) int { return cmp.Compare(prefer(a), prefer(b)) })
		unread, used := slices.Clone(group.texts), 0
		for _, format := range ranked {
			count := len(unread)
			unread = slices.DeleteFunc(unread, func(text string) bool {
				_, ok := strptime(text, format)
				return ok
			})
			if len(unread) < count {
				formats, used = appendNew(formats, format), used+1
			}
		}
		mixed = mixed || used > 1
	}
	// %Y would also read a year of two digits, as one of the first century, so %y goes before it.
	slices.SortStableFunc(formats, func(a, b string) int { return strings.Count(b, "%y") - strings.Count(a, "%y") })
	return formats, mixed
}

// timeWithin finds what looks like a time in a longer text.
var timeWithin = lazy.Regexp(func() string {
	const clock = `\d\d?:\d\d(?::\d\d(?:\.\d{1,6})?)?(?: ?[AP]M)?`
	month := `(?:` + strings.Join(shortened(monthNames), "|") + `)[a-z]*`
	date := `(?:\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/ ]` + month + `[-/ ,]+\d{2,4}|` + month + ` \d\d?,? \d{4}|` +
		`\d{4}年\d\d?月\d\d?日|(?:19|20)\d\d[01]\d[0-3]\d)`
	return `(?i)` + date + `(?:[ T:]` + clock + `)?|` + clock
}())

var dateAmongDigits = lazy.Regexp(`\d((?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d)`)

// timesWithin returns the ops that take a time out of texts like this one.
func timesWithin(text string) (ops []op) {
	const most = 2
	var patterns []string
	for _, found := range timeWithin().FindAllString(text, most) {
		pattern := shapePattern(tokenize(found), false)
		if len(tokenize(found)) == 1 {
			pattern = shapePattern(tokenize(found), true)
		}
		patterns = append(patterns, pattern)
		nth := len(patterns) - slices.Index(patterns, pattern)
		ops = append(ops, nthMatch(regexp.MustCompile(pattern), nth, 1.2))
	}
	// A date among other digits, as in an identity number, is found only by its place.
	for _, at := range dateAmongDigits().FindAllStringSubmatchIndex(text, most) {
		ops = append(ops, substr(utf8.RuneCountInString(text[:at[2]]), at[3]-at[2], 1.3))
	}
	return ops
}
