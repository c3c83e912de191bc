package cast

import "slices"

// BooleanWords returns the words that are cast to a truth value, in any letter case.
func BooleanWords(value bool) []string { return slices.Clone(booleanWords[value]) }
