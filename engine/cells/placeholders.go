package cells

import "slices"

// Placeholders returns the words of IsPlaceholder, which are the same in any letter case.
func Placeholders() []string { return slices.Clone(placeholders) }
