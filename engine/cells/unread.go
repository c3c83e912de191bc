package cells

import (
	"bytes"

	"decant/internal/lazy"
)

// monthName matches the names of months, whole or cut short, in the languages of western Europe and in Russian.
const monthName = `(?i:j[aä]n|ene|gen|f[eé][bv]|m[aä]r|mr[tz]|maart|a[bpv]r|m[ae][iy]|mag|ju[iln]|giu|lug|aug|ao[uû]|ago|se[pt]|o[cktu]t|nov|d[eéi][cz]|` +
	`янв|фев|ма[рйя]|апр|ию[нл]|авг|сен|окт|ноя|дек)\pL{0,7}`

var unreadDate = lazy.Regexp(`^(?:` +
	// 5. März 2025, 05MAR2025 and Wed, Mar 5th 2025, also with a time behind them or before the year.
	`(?:\pL{2,10}\.?,? )?(?:\d\d?(?:\.|st|nd|rd|th|er)?[ /-]?(?:de |of )?` + monthName + `\.?,?[ /-]?(?:de )?|` +
	monthName + `\.?[ /-] ?\d\d?(?:st|nd|rd|th)?,?[ /-](?:[\d:]{8} (?:\S+ )?)?)(?:19|20)\d\d(?:\D.*)?|` +
	// 5. 3. 2025, 3/5/2025 10:00 EST and 05.03.25
	`(?:\pL{2,10}\.?,? )?[0-3]?\d[./-] ?[0-3]?\d[./-] ?(?:19|20)\d\d(?:\D.*)?|(?:0[1-9]|[12]\d|3[01])\.(?:0[1-9]|1[0-2])\.\d\d(?: \d\d?:.*)?|` +
	// 2025. 3. 5., 2025년 3월 5일, 3月5日 and Q4 2024
	`(?:19|20)\d\d(?:\. |[年년] ?)\d\d?(?:\. |[月월] ?)\d\d?(?:\D.*)?|\d\d?[月월] ?\d\d?[日号일].*|(?:[QH][1-4]|[1-4]Q)[ /-]?(?:19|20)\d\d` +
	`)$`)

// isUnreadDate reports whether trimmed text, which DateTime does not read, is a date or period that is out of order as text.
func isUnreadDate(text []byte) bool {
	const shortest, longest = len("Q12025"), 64
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	return len(text) >= shortest && len(text) <= longest && (has("20") || has("19") || has(".") || has("月") || has("월")) &&
		unreadDate().Match(text)
}

// isNationalID reports whether trimmed text is a Chinese identity number that ends in X. The others in its column are all digits.
func isNationalID(text []byte) bool {
	const digits = 17
	return len(text) == digits+1 && text[digits]|0x20 == 'x' && len(bytes.TrimLeft(text[:digits], "0123456789")) == 0
}
