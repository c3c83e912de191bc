package rel

import "slices"

// KeyRule says which cells have the same key. Under every rule, a time is its value.
type KeyRule uint8

// The rules.
const (
	// Grouping takes a number without its signs of grouping and currency, so 1.1 and 1.10 differ, and text as read.
	Grouping KeyRule = iota
	// Matching takes a number by its value, and text in one Unicode form.
	Matching
	// Loosely is Matching, and takes text without its case, accents, width and spaces.
	Loosely
)

// Key is a column, and the type by which its cells are read as keys.
type Key struct {
	Column int
	As     Type
	// Loose reads this key Loosely, whatever the rule of the others.
	Loose bool
}

// Keyed adds a column of text for each of Keys after its input's, in which cells that count as one are the same.
// A cell that is no value of the type counts as text, and null stays null.
type Keyed struct {
	Unary
	Keys  []Key
	Rule  KeyRule
	Twins OnTwins
}

// OnTwins says what is done about two numbers of one value whose digits differ, such as 1.1 and 1.10.
type OnTwins uint8

// The choices.
const (
	IgnoreTwins OnTwins = iota
	WarnOfTwins         // if two rows' keys differ in nothing else
	StopAtTwins         // if any one of the columns holds both
)

// MayHaveTwins reports whether the column can write one value with different digits.
func (k Key) MayHaveTwins() bool {
	return (k.As.Kind == Decimal || k.As.Kind == Float) && k.As.Spelling != Unclear
}

// RuleOf returns the rule of one of Keys.
func (k *Keyed) RuleOf(key Key) KeyRule {
	if key.Loose {
		return Loosely
	}
	return k.Rule
}

// ColumnOf returns the output column of the given one of Keys.
func (k *Keyed) ColumnOf(key int) int { return len(k.Input.Schema()) + key }

// Schema implements Node. A key has the name of its column.
func (k *Keyed) Schema() Schema {
	schema := slices.Clone(k.Input.Schema())
	for _, key := range k.Keys {
		schema = append(schema, Column{Name: schema[key.Column].Name, Type: Of(Text)})
	}
	return schema
}

// Needs implements Node.
func (k *Keyed) Needs(out []Use) [][]Use {
	needs := slices.Clone(out[:len(out)-len(k.Keys)])
	for _, key := range k.Keys {
		needs[key.Column] |= UseType
	}
	return [][]Use{needs}
}

func (*Keyed) String() string { return "read the keys" }
