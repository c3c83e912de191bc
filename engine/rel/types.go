// Package rel is the plan: schemas, expressions and the operators that steps are
// made of. It knows no engine and imports nothing of decant's but diag.
package rel

import (
	"cmp"
	"slices"
)

// Kind says how arithmetic, comparison, sorting and typed outputs read a column's cells.
type Kind uint8

// The kinds. Unknown is that of a column with no value in it. Other stands only
// inside a formula, for what no column can hold, such as a list or some months.
// A time of day is the Duration since midnight, since 09:05 alone does not tell which of the two it is.
const (
	Unknown Kind = iota
	Text
	Integer
	Decimal
	Float
	Boolean
	Date
	Timestamp
	Duration
	JSON
	Other
)

var kindNames = [...]string{"empty", "text", "integer", "decimal", "float", "boolean", "date", "timestamp", "time", "json", "other"}

func (k Kind) String() string { return kindNames[k] }

// IsNumber reports whether k is Integer, Decimal or Float.
func (k Kind) IsNumber() bool { return k == Integer || k == Decimal || k == Float }

// IsExact reports whether k is Integer or Decimal.
func (k Kind) IsExact() bool { return k == Integer || k == Decimal }

// IsTime reports whether k is Date or Timestamp.
func (k Kind) IsTime() bool { return k == Date || k == Timestamp }

// IsText reports whether a value of this kind is just its cell.
func (k Kind) IsText() bool { return k == Text || k == JSON }

// Spelling says how a column's cells write their values.
type Spelling uint8

// The spellings.
const (
	Plain        Spelling = iota // 1234.5, 2025-12-31, 2025年1月2日
	Padded                       // text made of digits, as in 007
	Grouped                      // 1,234.5
	DecimalComma                 // 1.234,5
	FixedScale                   // a computed decimal that keeps its trailing zeros
	DayFirst                     // 31/12/2025
	MonthFirst                   // 12/31/2025
	Unclear                      // it cannot be told, so computing on the column is refused
	Hex                          // text that stands for bytes, as in \x00ff
	PointOrComma                 // 1,5 and 2.5: each cell tells its own mark, and computing stops at one like 1.234
	Measured                     // text made of numbers with a unit that is not known, as in 12 kg, so ordering it is refused
	Months                       // text made of months that are not in order as text, such as Jan 2025 and 2025年9月
	MonthsOrDays                 // text such as Jan-25, which may end in a year or a day, so ordering it is refused
	UnreadDates                  // text such as 5. März 2025, which only cast reads, so ordering it is refused
	Numerals                     // JSON strings such as "9" and "10", which are not in order as text, so ordering them is refused
	NoSeconds                    // durations that all have two parts, as 8:15 has, which may be hours or minutes
	HoursMinutes                 // NoSeconds where the first part is known to be hours
	TwelveHour                   // times of day such as 9:05 AM, which are not added up
	HoursFirst                   // 8:15 is hours and minutes, also beside 1:02:03
	MinutesFirst                 // 8:15 is minutes and seconds
)

// TwoParts reports whether durations are written without their third part, unless they need it.
func (s Spelling) TwoParts() bool { return s == NoSeconds || s == HoursMinutes }

// MisleadsAsText reports whether a column is text, though its cells have an order that is not that of text.
func (s Spelling) MisleadsAsText() bool { return slices.Contains(misleading, s) }

// misleading lists the spellings of such text. Where two meet in a column, it gets the earlier.
var misleading = []Spelling{Measured, UnreadDates, MonthsOrDays, Months, Numerals}

// The digits that an exact number holds, without and with Type.Wide.
const (
	NarrowDigits = 18
	WideDigits   = 38
)

// FloatDigits is how many digits a float always holds.
const FloatDigits = 15

// Type is the type of a column or an expression.
type Type struct {
	Kind       Kind
	Spelling   Spelling
	Scale      int  // digits after a decimal's point
	Wide       bool // an exact number may need more than NarrowDigits
	HasInvalid bool // some cells may be no value of this type; computing stops at the first

	// Amounts says that some numbers are written as in accounts, with a currency, a percent sign or brackets.
	// Unit is that currency or percent sign, if any. A cell with another is invalid.
	Amounts bool
	Unit    string
	// Long says that some whole number that was read from text has more than FloatDigits, so it may well be an id.
	Long bool

	// Zoned says that the timestamps are instants. A cell with no offset is on the clocks of the recipe's zone.
	// The value of an expression of such a type is on those of UTC.
	Zoned bool
	// FromInstants says that the timestamps are what some clocks showed at instants, so one with no offset may stand for either of two.
	FromInstants bool
	// Finer says that some timestamps have digits beyond the microsecond. It comes with HasInvalid, so typed outputs keep them as text.
	Finer bool
	// Clock says that every duration starts with two digits below 24, as 09:05 and 09:05:30 do.
	Clock bool
}

// Of returns the plain type of a kind.
func Of(kind Kind) Type { return Type{Kind: kind} }

// IsPlainText reports whether t is text that is neither a code nor a value in a spelling that is not read.
func (t Type) IsPlainText() bool { return t == Of(Text) || t == Type{Kind: Text, Spelling: Numerals} }

// Instant returns the type of instants.
func Instant() Type { return Type{Kind: Timestamp, Zoned: true} }

// Exact returns the wide exact type with the given scale.
func Exact(scale int) Type {
	if scale == 0 {
		return Type{Kind: Integer, Wide: true}
	}
	return Type{Kind: Decimal, Scale: scale, Wide: true}
}

// Computed returns the type of a value read from a cell of type t, which no longer has its spelling.
func (t Type) Computed() Type {
	switch t.Spelling { // what is known of the units of 8:15 holds for results too
	case NoSeconds, HoursMinutes, HoursFirst, MinutesFirst:
		return Type{Kind: Duration, Spelling: t.Spelling}
	case TwelveHour:
		return Type{Kind: Duration, Spelling: HoursFirst}
	default:
		return Type{Kind: t.Kind, Scale: t.Scale, Wide: t.Wide, Zoned: t.Zoned}
	}
}

// WholeDigits returns how many digits an exact type has room for before the point.
func (t Type) WholeDigits() int {
	if t.Wide {
		return WideDigits - t.Scale
	}
	return NarrowDigits - t.Scale
}

// Doubtful reports whether the spelling is in such doubt that a typed output keeps the cells as text.
func (t Type) Doubtful() bool { return t.Spelling == Unclear || t.Spelling == PointOrComma }

// Trusted reports whether every cell is known to be a value of the type.
func (t Type) Trusted() bool { return !t.HasInvalid && !t.Doubtful() }

func (t Type) String() string { return t.Kind.String() }

// Unify returns the type of a column that holds the cells of two others.
// Numbers, dates or times among words keep their kind, so that they are never ordered as text.
func Unify(a, b Type) Type {
	switch {
	case a == b || b.Kind == Unknown:
		return a
	case a.Kind == Unknown:
		return b
	case a.Kind.IsNumber() && b.Kind.IsNumber(), a.Kind.IsTime() && b.Kind.IsTime():
		both := Type{Kind: max(a.Kind, b.Kind), Spelling: unifySpelling(a, b), HasInvalid: a.HasInvalid || b.HasInvalid}
		both.HasInvalid = both.HasInvalid || both.Spelling == PointOrComma
		both.Amounts, both.Unit, both.Long = a.Amounts || b.Amounts, cmp.Or(a.Unit, b.Unit), a.Long || b.Long
		twoUnits := a.Unit != "" && b.Unit != "" && a.Unit != b.Unit
		both.HasInvalid = both.HasInvalid || twoUnits || both.Long && both.Kind == Float
		both.Zoned, both.FromInstants, both.Finer = a.Zoned || b.Zoned, a.FromInstants || b.FromInstants, a.Finer || b.Finer
		if both.Kind.IsExact() {
			both.Scale = max(a.Scale, b.Scale)
			both.Wide = a.Wide || b.Wide || a.Scale != b.Scale
		}
		return both
	case a.Kind == Duration && b.Kind == Duration:
		return Type{Kind: Duration, Spelling: unifyDurations(a, b), Clock: a.Clock && b.Clock, HasInvalid: a.HasInvalid || b.HasInvalid}
	case a.Spelling == Padded || b.Spelling == Padded:
		return Type{Kind: Text, Spelling: Padded}
	case a.Spelling.MisleadsAsText() && b.Kind == Text, b.Spelling.MisleadsAsText() && a.Kind == Text:
		first := slices.IndexFunc(misleading, func(s Spelling) bool { return s == a.Spelling || s == b.Spelling })
		return Type{Kind: Text, Spelling: misleading[first]}
	case b.Kind.IsNumber(), b.Kind.IsTime() && !a.Kind.IsNumber(), b.Kind == Duration && a.Kind == Text:
		b.HasInvalid = true
		return b
	case a.Kind.IsNumber(), a.Kind.IsTime(), a.Kind == Duration, a.Kind == b.Kind:
		a.HasInvalid = true
		return a
	}
	return Of(Text)
}

func unifySpelling(a, b Type) Spelling {
	// Whole numbers with no marks, and dates that lead with the year, read alike in every spelling.
	neutral := func(t Type) bool { return t.Spelling == Plain && (t.Kind == Integer || t.Kind.IsTime()) }
	pointed := func(t Type) bool { return t.Spelling == Plain || t.Spelling == Grouped || t.Spelling == FixedScale }
	switch {
	case a.Spelling == b.Spelling || neutral(b):
		return a.Spelling
	case neutral(a):
		return b.Spelling
	case pointed(a) && pointed(b):
		return Grouped
	case a.Kind.IsNumber() && a.Spelling != Unclear && b.Spelling != Unclear:
		return PointOrComma
	}
	return Unclear
}

func unifyDurations(a, b Type) Spelling {
	either := func(s Spelling) bool { return a.Spelling == s || b.Spelling == s }
	hours := either(TwelveHour) || either(HoursFirst) || either(HoursMinutes)
	switch {
	case a.Spelling == b.Spelling:
		return a.Spelling
	case either(Unclear), hours && either(MinutesFirst):
		return Unclear
	case either(MinutesFirst):
		return MinutesFirst
	case either(TwelveHour):
		return TwelveHour
	case either(HoursMinutes) && either(NoSeconds):
		return HoursMinutes
	case hours || a.Clock && b.Clock:
		return HoursFirst
	}
	return Unclear // 58:20 beside 1:02:03
}

// Marks is what a source knows of its decimal mark.
type Marks uint8

// The states of knowledge.
const (
	PointLikely Marks = iota // a point; cells that could only have a decimal comma put the column in doubt
	EitherMark               // a point, unless cells could only have a decimal comma
	OpenMark                 // the cells must tell, and 1.234 alone does not: a file with semicolons
	MixedMarks               // files of several dialects, so the cells of one tell nothing of another's
	CommaLikely              // a comma, unless cells could only have a point
	PointMark
	CommaMark
)
