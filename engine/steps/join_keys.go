package steps

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/internal/lazy"
)

// This file turns the keys of a join step into those of its operator.

type joinKey struct {
	Left       spec.Column `label:"This column" spec:"required,short" help:"The column on this side"`
	Right      string      `label:"The other's" form:"other" help:"The column on the other side, if its name differs"`
	Match      string      `label:"Match" default:"equal" choices:"equal|loose|similar|before|after|nearest" help:"loose ignores case, accents, width and spaces; similar allows typos too; before, after and nearest take the closest date or number"`
	Within     string      `when:"match=before|after|nearest" help:"For before, after and nearest, the widest gap, as in 3 days, 90s or 0.05; by default any"`
	Similarity string      `label:"At least" when:"match=similar" help:"For similar, the lowest score that matches, up to 1; by default 0.85"`
}

// The ways to match that are no rel.Direction.
const (
	matchEqual   = "equal"
	matchLoose   = "loose"
	matchSimilar = "similar"
)

// isEqual reports whether the key takes every row with the same value, and not the closest row.
func (k joinKey) isEqual() bool { return k.Match == matchEqual || k.Match == matchLoose }

// keyColumns is a key whose columns have been found.
type keyColumns struct {
	joinKey
	left, right int
	// shareName says that the recipe can call both by one name.
	shareName bool
}

func findKeys(keys []joinKey, in, right rel.Node) ([]keyColumns, error) {
	found := make([]keyColumns, len(keys))
	for i, key := range keys {
		here, err := key.Left.In(in.Schema())
		if err != nil {
			return nil, err
		}
		there, err := cmp.Or(spec.Column(key.Right), key.Left).In(right.Schema())
		if err != nil {
			return nil, onOtherSide(right, err)
		}
		if key.Within != "" && (key.isEqual() || key.Match == matchSimilar) {
			return nil, diag.Usagef("within needs a key with match: before, after or nearest")
		}
		if key.Similarity != "" && key.Match != matchSimilar {
			return nil, diag.Usagef("similarity needs a key with match: similar")
		}
		a, b := in.Schema()[here], right.Schema()[there]
		found[i] = keyColumns{joinKey: key, left: here, right: there, shareName: a.Answers(b.Name) || a.Answers(b.Alias)}
	}
	return found, nil
}

// joinOn returns the join of two sides on some keys. Those that have to be equal are the first of each side's rel.Keyed.
func joinOn(keys []keyColumns, in, right rel.Node) (*rel.Join, error) {
	here := &rel.Keyed{Unary: rel.Over(in), Rule: rel.Matching}
	there := &rel.Keyed{Unary: rel.Over(right), Rule: rel.Matching, Twins: rel.StopAtTwins}
	join := &rel.Join{Left: here, Right: there}
	read := func(key keyColumns, leftAs, rightAs rel.Type) (left, right int) {
		here.Keys = append(here.Keys, rel.Key{Column: key.left, As: leftAs, Loose: key.Match != matchEqual})
		there.Keys = append(there.Keys, rel.Key{Column: key.right, As: rightAs, Loose: key.Match != matchEqual})
		return here.ColumnOf(len(here.Keys) - 1), there.ColumnOf(len(there.Keys) - 1)
	}
	var similar []keyColumns
	for _, key := range keys {
		a, b := in.Schema()[key.left], right.Schema()[key.right]
		switch {
		case key.isEqual():
			leftAs, rightAs, err := cells.MatchAs(a, b)
			if err != nil {
				return nil, err
			}
			left, right := read(key, leftAs, rightAs)
			join.LeftKeys, join.RightKeys = append(join.LeftKeys, left), append(join.RightKeys, right)
		case key.Match != matchSimilar:
			near, err := key.near(a, b)
			if err != nil {
				return nil, err
			}
			join.Near = append(join.Near, near)
		case hasDistance(a.Type) && hasDistance(b.Type):
			return nil, diag.Typef("similar compares text, but column %q holds values of type %s", a.Name, a.Type).
				Hintf("use match: nearest, with within")
		default:
			similar = append(similar, key)
		}
	}
	if len(similar) > 1 {
		return nil, diag.Usagef("only one key may be similar").Hintf("make the others loose, or combine the columns on both sides first")
	}
	for _, key := range similar {
		least, err := leastScore(key.Similarity)
		if err != nil {
			return nil, err
		}
		join.Similar = &rel.SimilarKey{Least: least}
		join.Similar.Left, join.Similar.Right = read(key, rel.Of(rel.Text), rel.Of(rel.Text))
	}
	return join, nil
}

// leastScore reads a key's similarity as a share of rel.FullScore.
func leastScore(similarity string) (int, error) {
	share, ok := parseShare(cmp.Or(similarity, "0.85"))
	least := int(math.Round(share * rel.FullScore))
	if !ok || least == 0 {
		return 0, diag.About(similarity, "similarity is above 0 and at most 1, as in 0.8 or 80%%, not %q", similarity)
	}
	return least, nil
}

func hasDistance(t rel.Type) bool {
	return t.Kind.IsNumber() || t.Kind.IsTime() || t.Kind == rel.Duration
}

var plainGap = lazy.Regexp(`^\d{1,18}(\.\d{1,18})?$`)

// near returns the key that takes the closest value of two columns. Both are read by one kind and scale.
func (k keyColumns) near(left, right rel.Column) (rel.NearKey, error) {
	key := rel.NearKey{Direction: rel.Direction(k.Match), Within: k.Within}
	a, b, err := k.nearTypes(left, right)
	if err != nil {
		return key, err
	}
	switch {
	case a.Kind.IsNumber():
		if k.Within != "" && !plainGap().MatchString(k.Within) {
			return key, diag.About(k.Within, "column %q holds numbers, so within is a plain number such as 0.05, not %q", left.Name, k.Within)
		}
		_, decimals, _ := strings.Cut(k.Within, ".")
		kind, scale := max(a.Kind, b.Kind, rel.Decimal), max(a.Scale, b.Scale, len(decimals))
		a.Kind, a.Scale, a.Wide = kind, scale, true
		b.Kind, b.Scale, b.Wide = kind, scale, true
	case k.Within != "":
		within := k.Within
		if a.Kind == rel.Date && b.Kind == rel.Date && plainGap().MatchString(within) {
			within += " days"
		}
		span, err := ParseSpan(within)
		if err != nil {
			return key, err
		}
		key.Within = strconv.FormatInt(span.Microseconds(), 10)
	}
	if a.Kind.IsTime() {
		a.Kind, b.Kind = rel.Timestamp, rel.Timestamp
	}
	instants := a.Zoned || b.Zoned
	key.Left, key.Right = rel.Value{Index: k.left, T: a, Instant: instants}, rel.Value{Index: k.right, T: b, Instant: instants}
	return key, nil
}

// nearTypes returns the types of two columns whose values have a distance. An empty column takes the other's.
func (k keyColumns) nearTypes(left, right rel.Column) (a, b rel.Type, err error) {
	if left.Type.Kind == rel.Unknown && right.Type.Kind == rel.Unknown { // nothing will match, so any kind that suits within will do
		left.Type = rel.Of(rel.Date)
		if plainGap().MatchString(k.Within) {
			left.Type = rel.Of(rel.Decimal)
		}
	}
	left.Type, right.Type = cmp.Or(left.Type, right.Type), cmp.Or(right.Type, left.Type)
	sides := []rel.Column{left, right}
	if at := slices.IndexFunc(sides, func(c rel.Column) bool { return !hasDistance(c.Type) }); at >= 0 {
		return a, b, diag.Typef("%s needs numbers or times, but column %q is of type %s", k.Match, sides[at].Name, sides[at].Type).
			Hintf("cast the column first, with a format such as '%%Y-%%m' if it holds months; for text, use match: similar")
	}
	if left.Type.Spelling == rel.Unclear {
		return a, b, cells.Unclear(left)
	}
	a, b, err = cells.MatchAs(left, right)
	if err == nil && !hasDistance(a) {
		err = diag.Typef("%s needs values of one kind, but column %q holds %s and the other side's %q holds %s",
			k.Match, left.Name, kindAndUnit(left.Type), right.Name, kindAndUnit(right.Type))
	}
	return a, b, err
}

func kindAndUnit(t rel.Type) string {
	if t.Unit != "" {
		return "amounts in " + t.Unit
	}
	return t.String() + "s"
}
