package cells

// Month is a month of some year, such as Mar 2025, 03/2025, 2025-3 or 2025年3月.
type Month struct {
	// Number counts the months since the start of the year 0.
	Number int
	// InOrder says that cells of this spelling are in order as text, as 2025-03 is.
	InOrder bool
	// OrDay says that the cell is one such as Mar-25, which may also be a day. It has no Number.
	OrDay bool
}

// Parse reads a trimmed cell, and reports whether it is a month.
func (m *Month) Parse(text []byte) bool {
	const shortest, longest, yearDigits = len("1/2025"), len("September, 2025"), 4
	if len(text) < shortest || len(text) > longest {
		return false
	}
	s := scanner{text: text}
	var year, month, width int
	m.InOrder, m.OrDay = false, false
	switch first, digits := s.number(); {
	case digits == yearDigits:
		chinese := s.word("年")
		if !chinese && s.oneOf("-/") == 0 {
			return false
		}
		month, width = s.number()
		if width > 2 || chinese && !s.word("月") {
			return false
		}
		year, m.InOrder = first, width == 2
	case digits == 0 && s.monthName(&month) && s.anyWord(", ", " ", "-"), digits > 0 && digits <= 2 && s.oneOf("-/") != 0:
		year, width = s.number()
		if width != yearDigits {
			m.OrDay = digits == 0 && width == 2 && s.done()
			return m.OrDay
		}
		month = max(month, first)
	}
	m.Number = 12*year + month - 1
	// Any other year is more likely a part of a code.
	return s.done() && 1 <= month && month <= 12 && 1900 <= year && year < 2100
}
