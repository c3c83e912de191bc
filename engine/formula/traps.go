package formula

import (
	"slices"

	"decant/engine/diag"
	"decant/internal/lazy"
)

// This file refuses what is valid SQL, but means something else to those who write it.

// refuseNull refuses a comparison of which one side is the constant null.
func (b *binder) refuseNull(sides ...*syntax) {
	for _, side := range sides {
		if side.Class == "CONSTANT" && side.Literal.Kind == "NULL_LITERAL" {
			b.fail(side.offset(), diag.Usagef("a comparison with null never holds").Hintf("write a is null, or a is not null"))
		}
	}
}

// joinsNumbers reports whether the sides of & are numbers of which none is a constant mask, as in year & month.
func (b *binder) joinsNumbers(sides []term) bool {
	return !slices.ContainsFunc(sides, func(side term) bool {
		return side.form == numberTerm || side.form == paramTerm || !b.typeOf(side).Kind.IsNumber()
	})
}

var bareDate = lazy.Regexp(`(?:^|[^\pL\pN_.])((?:19|20)\d\d(?:-\d\d?-|/\d\d?/)\d\d?|\d\d?(?:-\d\d?-|/\d\d?/)(?:19|20)\d\d)(?:$|[^\d.])`)

func (b *binder) refuseBareDate() {
	if match := bareDate().FindStringSubmatchIndex(b.masked()); match != nil {
		b.fail(match[2], diag.Usagef("%s would be worked out as a number", b.formula[match[2]:match[3]]).
			Hintf("%s; for arithmetic, put spaces around the signs", dateHint))
	}
}
