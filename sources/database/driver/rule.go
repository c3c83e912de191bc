package driver

import (
	"errors"
	"fmt"
	"strings"

	"decant/engine/rel"
)

// ColumnDefinition is a table's column as the catalog describes it.
type ColumnDefinition struct {
	// TypeName is the type without its parameters, and FullType is the type as messages show it.
	Name, TypeName, FullType string
	// Length and Scale are huge if the type sets no limit. The scale of a time is the digits after its seconds.
	Length, Scale int
	Nullable      bool
}

// Precision returns the type's first parameter, or 0 if it has none.
func (d ColumnDefinition) Precision() (precision int) {
	_, parameters, _ := strings.Cut(d.FullType, "(")
	_, _ = fmt.Sscanf(parameters, "%d", &precision)
	return precision
}

// Class is the sort of value that a table's column holds.
type Class uint8

// The classes. Those from ClassExact on are the ones that are Typed.
const (
	ClassOther Class = iota // the server reads the text, and refuses what it cannot hold
	ClassText
	ClassJSON
	ClassBinary
	ClassExact
	ClassBits
	ClassFloat32
	ClassFloat64
	ClassBoolean
	ClassTime
	ClassDate
	ClassTimestamp
	ClassInstant // a point in time, which the server shows in the session's zone
	ClassAny     // SQLite keeps a number as a number, and anything else as text
)

// Typed reports whether the column holds numbers, booleans or times, so that it matters how a cell is read.
func (c Class) Typed() bool { return c >= ClassExact }

// Rule says how a column takes values. Servers round and trim silently, so values are checked before they are sent.
type Rule struct {
	Class Class
	// KeepsZeros says that 007 stays 007.
	KeepsZeros bool
	// Coerces says that text which looks like a number becomes one.
	Coerces bool
	// Declared is what the name of such a column's type suggests: rel.Decimal, in which 12.50 is an amount, rel.Text, or neither.
	Declared rel.Kind
	// Check may refuse a value for a reason of the dialect's own. Its error continues a sentence that starts with the value.
	Check func(value []byte) error
}

// The commonest reasons to refuse a value.
var (
	ErrRounded = errors.New("would be rounded")
	ErrCut     = errors.New("would be cut")
)

// ErrShownTwice refuses a time that was read from an instant, and no longer tells which.
var ErrShownTwice = errors.New("is a TIMESTAMP from an hour that the clocks show twice, and might be moved")

// ShownTwiceHint goes with ErrShownTwice.
const ShownTwiceHint = "give the recipe timezone: UTC, which copies every instant as it is"

// Refuse returns a Rule.Check that gives a reason for the values that meet a condition.
func Refuse(reason error, when func(value []byte) bool) func([]byte) error {
	return func(value []byte) error {
		if when(value) {
			return reason
		}
		return nil
	}
}

// Statistics is what a new table has to know of a column's cells, beyond their type.
type Statistics struct {
	// Digits and Scale are the most digits that a number has before and after its point.
	Digits, Scale int
	// PastInt64 says that some number is no 64-bit integer.
	PastInt64 bool
	// Fraction says that some time has parts of a second, and Zoned that some time has an offset from UTC.
	Fraction, Zoned bool
	// Longest is the most bytes that a cell has, and TrailingSpace says that one ends in a space. Only a key has them measured.
	Longest       int
	TrailingSpace bool
}

// NewColumn is a column of a table that is to be made.
type NewColumn struct {
	Statistics
	Type rel.Type
	// Size is that of the column which its cells come from unchanged, if there is one.
	Size rel.Size
	// Key says that it is in the primary key.
	Key bool
}

// HoldsText reports whether the column takes its cells as they are, and not as numbers, booleans or dates.
func (c NewColumn) HoldsText() bool {
	return !c.Type.Kind.IsNumber() && !c.Type.Kind.IsTime() && c.Type.Kind != rel.Boolean
}
