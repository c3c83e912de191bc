package layout

import (
	"regexp"
	"slices"
	"strings"
)

// noteStart matches the ways in which notes below a table begin.
var noteStart = regexp.MustCompile(`(?i)^(?:` +
	`(?:(?:data )?sources?|notes?|nb|remarks?|date|total (?:records|rows|count)|(?:record|row) count|quelle|stand|fuente|nota)\s*\d*\s*[:：]|` +
	`(?:generated|printed|exported|prepared|created|compiled|downloaded|extracted|(?:last )?updated)(?: on| by| at| from|\s*:)|` +
	`(?:(?:数据|资料)?来源|备?注释?|说明|制表人?|审核人?|复核人?|填报人|单位|(?:导出|打印|制表)(?:时间|日期))\s*\d*\s*[:：]|` +
	`page \d+|第\s*\d+\s*页|共\s*\d+\s*[条笔页]|\(?\d+ (?:rows?|records?)\b|end of |copyright|©|[*#†]+.* |-{3,}.|\x1a$)`)

// titleStart matches those of noteStart that also begin the names of films, tasks and the like, and titleEnd what a note then goes on with.
var (
	titleStart = regexp.MustCompile(`(?i)^(?:end of|copyright|created|updated|prepared)`)
	titleEnd   = regexp.MustCompile(`(?i)[:©]|\d{4}|\d[./-]\d|\b(?:report|file|statement|data|list|table)\b`)
)

// average and summary match the labels of figures that are worked out from a table. Those of summary may also be names.
var (
	average = regexp.MustCompile(`(?i)^(?:average|mean|median|std\.? ?dev\.?|standard deviation|平均值?)[:：]?$`)
	summary = regexp.MustCompile(`(?i)^(?:avg|sd|std|min(?:imum)?|max(?:imum)?|count)[.:：]?$|(?:balance|saldo|余额)[:：]?$`)
)

// isLone reports whether a row is one piece of text, which commas may have cut.
func (s *sieve) isLone(e entry) bool {
	return e.Filled() == 1 || (e.flaw.Reason != "" || e.flaw.Short) && e.isProse()
}

// isSparse reports whether a row has at most half the cells of a usual one.
func (s *sieve) isSparse(e entry) bool { return 2*e.Filled() <= s.profile.filled }

// lacksValues reports whether a row has no value, although every row of data has one.
func (s *sieve) lacksValues(e entry) bool {
	return slices.ContainsFunc(s.profile.columns, func(column columnProfile) bool { return column.values && column.always }) &&
		!slices.ContainsFunc(e.Cells, func(cell string) bool { return classOf(cell).isValue() })
}

// mayEnd reports whether a row that the screen has passed could be part of what stands below a table.
func (s *sieve) mayEnd(e entry) bool {
	return s.isNote(e) || s.isBare(e) || len(s.Names) > 1 && e.Filled() == 1
}

// isNote reports whether a row is a note if no data follows it. A row that may as well be data with empty cells is not.
func (s *sieve) isNote(e entry) bool {
	lead := e.lead()
	if lead < 0 {
		return false
	}
	text, lone := e.cell(lead), s.isLone(e)
	underNotes := slices.ContainsFunc(s.held, func(held entry) bool { return held.role == note || held.role == unproven && held.label >= plainly })
	setApart := e.AfterGap || underNotes || s.totals.justAbove != nil
	if !lone && !setApart && !s.isSparse(e) && e.flaw.Reason == "" {
		return isCaption(text) && noteStart.MatchString(text) && s.lacksValues(e)
	}
	isWord := classOf(text) == word
	amongValues := isWord && s.profile.columns[lead].values
	mayBeName := s.profile.columns[lead].likeNotes || titleStart.MatchString(text) && !titleEnd.MatchString(text)
	switch {
	case len(s.Names) == 1:
		return amongValues && (noteStart.MatchString(text) || setApart && isSentence(text))
	case noteStart.MatchString(text) && (!mayBeName || setApart || amongValues || e.flaw.Short):
		return true
	case underNotes && e.flaw.Short && isWord && strings.Contains(text, ":"):
		return true
	case setApart && average.MatchString(text), summary.MatchString(text) && (setApart && amongValues || s.totals.justAbove != nil && s.lacksLabels(e)):
		return true
	case lone && setApart:
		return isWord && (underNotes || amongValues || e.flaw.Short || isSentence(text) || isCaption(text) || s.totals.justAbove != nil)
	case lone: // Standing alone tells nothing where rows of data do too.
		return s.profile.loneValues < 2 && amongValues && isSentence(text)
	case setApart && isCaption(text):
		return amongValues || e.Filled() < s.profile.filled || underNotes
	}
	return setApart && s.isSparse(e) && (underNotes || amongValues || slices.ContainsFunc(e.Cells, isSentence))
}
