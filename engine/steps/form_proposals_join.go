package steps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"decant/engine/cells"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/internal/lazy"
)

// KeyMatch is the keys that a form proposes: a pair of columns for a join, or some columns together for a compare step.
type KeyMatch struct {
	Left, Right string
	// Rate is the share of the sampled left rows that find a match among the sampled right ones, from 0 to 1.
	// For a similar key it counts only the texts that are loosely equal.
	Rate float64
	// Unique says that a join would repeat no sampled left row.
	Unique bool
	// Together takes the place of Left and Right in the keys of a compare step, which have the same names on both sides.
	Together []string

	match string // empty for equal
	// dates makes the pair the amounts of a reconciliation, and status names the column that it adds.
	dates       *nearDates
	status      string
	left, right int
	score       float64
}

// nearDates is a column of each side, whose dates lie within some days of each other.
type nearDates struct {
	left, right string
	days        int
}

// Fields returns the fields of a join by the match.
func (m KeyMatch) Fields() *spec.Value {
	if m.Together != nil {
		return spec.Mapping("keys", spec.Of(m.Together).MapTexts(spec.Plain))
	}
	key := keyValue(m.Left, m.Right, m.match)
	if m.dates == nil {
		return spec.Mapping("keys", spec.List(key))
	}
	dates := keyValue(m.dates.left, m.dates.right, string(rel.Nearest)).With("within", spec.Scalar(fmt.Sprint(m.dates.days, " days")))
	return spec.Mapping("keys", spec.List(key, dates), "kind", string(rel.FullJoin), "once", "true", "status", m.status)
}

// Completes reports whether the match is on the one key that the user has begun, which names a column and maybe a way to match.
func (m KeyMatch) Completes(keys *spec.Value) bool {
	items := keys.Items()
	if len(items) != 1 {
		return false
	}
	left, match := cmp.Or(items[0].Get("left").Text(), items[0].Text()), items[0].Get("match").Text()
	return left == spec.Plain(m.Left) && (match == "" || match == m.match)
}

func keyValue(left, right, match string) *spec.Value {
	if left == right && match == "" {
		return spec.Scalar(spec.Plain(left))
	}
	key := spec.Mapping("left", spec.Plain(left))
	if left != right {
		key = key.With("right", spec.Scalar(spec.Plain(right)))
	}
	if match != "" {
		key = key.With("match", spec.Scalar(match))
	}
	return key
}

// String tells the rate, which is rounded down so that 100% means every row, and what is matched.
func (m KeyMatch) String() string {
	rate, text := fmt.Sprintf("%d%%", int(100*m.Rate)), m.Left+" = "+m.Right
	switch {
	case m.Together != nil:
		text = strings.Join(m.Together, ", ")
	case m.dates != nil:
		text += fmt.Sprintf(", %s within %d days of %s, each row once", m.dates.left, m.dates.days, m.dates.right)
	case m.match == matchLoose:
		text += ", whatever the case, accents and spaces"
	case m.match == matchSimilar:
		rate, text = "≥"+rate, m.Left+" is like "+m.Right+", with typos"
	case m.match != "":
		text = "the latest " + m.Right + " at or before " + m.Left
	}
	if !m.Unique {
		text += "  (the other side repeats it)"
	}
	return fmt.Sprintf("%5s  %s", rate, text)
}

const (
	maxProposedKeys = 8
	// Among the first maxCrossedColumns of each side, every pair is tried. Later columns are paired only by name.
	maxCrossedColumns = 64
)

// ProposeKeys returns the likeliest keys for joining two sides, best first. It reads only their Columns and Rows.
func ProposeKeys(left, right View) []KeyMatch {
	matches := equalKeys(left, right, rel.Matching)
	for _, loose := range equalKeys(left, right, rel.Loosely) {
		isAsGood := func(m KeyMatch) bool { return m.left == loose.left && m.right == loose.right && m.Rate >= loose.Rate }
		if loose.Rate > 0 && !slices.ContainsFunc(matches, isAsGood) {
			loose.match = matchLoose
			matches = append(matches, loose)
		}
	}
	matches = likeliest(matches)
	for _, match := range matches {
		a, b := left.at(match.left), right.at(match.right)
		var other KeyMatch
		var ok bool
		switch {
		case a.columnType().Kind.IsNumber() && b.columnType().Kind.IsNumber():
			other, ok = match.reconciling(a, b)
		case a.columnType().Kind.IsTime() && b.columnType().Kind.IsTime():
			other, ok = match.asOf(a, b)
		default:
			other, ok = match.withTypos(a)
		}
		if ok && !slices.ContainsFunc(matches, func(m KeyMatch) bool { return m.Fields().Fingerprint() == other.Fields().Fingerprint() }) {
			matches = append(matches, other)
		}
	}
	return likeliest(matches)
}

func likeliest(matches []KeyMatch) []KeyMatch {
	slices.SortStableFunc(matches, func(a, b KeyMatch) int { return cmp.Compare(b.score, a.score) })
	return matches[:min(len(matches), maxProposedKeys)]
}

// equalKeys returns the pairs of columns that share keys under a rule, or much of a name.
func equalKeys(left, right View, rule rel.KeyRule) (matches []KeyMatch) {
	namesakes := left.Columns.Indexes(right.Columns)
	leftKeys := make([][]string, len(left.Columns))
	for r, column := range right.Columns {
		if rule == rel.Loosely && !column.Type.Kind.IsText() {
			continue
		}
		var candidates []int
		if r < maxCrossedColumns {
			candidates = left.Columns[:min(len(left.Columns), maxCrossedColumns)].All()
		}
		if l := namesakes[r]; l >= len(candidates) {
			candidates = append(candidates, l)
		}
		keys, filled := map[string]bool{}, 0
		for _, key := range right.at(r).keys(rule) {
			if key != "" {
				keys[key] = true
				filled++
			}
		}
		for _, l := range candidates {
			if leftKeys[l] == nil {
				leftKeys[l] = left.at(l).keys(rule)
			}
			match := KeyMatch{Left: left.Columns[l].Name, Right: column.Name, left: l, right: r, Unique: len(keys) == filled}
			match.Rate = left.shareOf(countFunc(leftKeys[l], func(key string) bool { return keys[key] }))
			match.rank(float64(len(keys)) / float64(max(filled, 1)))
			if match.score > 0 {
				matches = append(matches, match)
			}
		}
	}
	return matches
}

// rank sets the score. Small numbers and flags match by chance, so it also favours distinct cells and similar names.
func (m *KeyMatch) rank(distinctness float64) {
	m.score = m.Rate*distinctness + nameLikeness(m.Left, m.Right)*(m.Rate+distinctness)/2
}

// nameLikeness is highest for equal names, and next for a pair such as customer_id and id.
func nameLikeness(a, b string) float64 {
	a, b = strings.ToLower(a), strings.ToLower(b)
	switch {
	case a == b:
		return 0.5
	case strings.HasSuffix(a, b), strings.HasSuffix(b, a), strings.HasPrefix(a, b), strings.HasPrefix(b, a):
		return 0.25
	}
	return 0
}

// keys returns each row's key in the cursor's column.
func (v View) keys(rule rel.KeyRule) []string {
	keyer, keys := cells.NewKeyer(v.columnType(), rule, time.UTC), make([]string, len(v.Rows))
	for i, row := range v.Rows {
		keys[i] = string(keyer.Key([]byte(row[v.Column])))
	}
	return keys
}

// withTypos turns a match of names into a similar key. That is worth proposing if equal names leave some rows unmatched.
func (m KeyMatch) withTypos(names View) (_ KeyMatch, ok bool) {
	isName := func(text string) bool { return len(text) > 5 && !strings.ContainsAny(text, "0123456789") }
	m.match, m.Unique = matchSimilar, true
	return m, m.Rate < 1 && names.columnType().Kind.IsText() && mostly(names.texts(), isName)
}

// asOf turns a match of dates into one with the latest earlier date. That is worth proposing if it matches more rows.
func (m KeyMatch) asOf(left, right View) (_ KeyMatch, ok bool) {
	starts := slices.DeleteFunc(right.times(), time.Time.IsZero)
	if len(starts) == 0 || !m.Unique {
		return m, false
	}
	first, equal := slices.MinFunc(starts, time.Time.Compare), m.Rate
	m.match, m.Rate = string(rel.Before), left.shareOf(len(slices.DeleteFunc(left.times(), first.After)))
	return m, m.Rate > equal
}

// times returns each row's time in the cursor's column, which is zero if it has none.
func (v View) times() []time.Time {
	reader, times := cells.NewReader(v.columnType(), time.UTC), make([]time.Time, len(v.Rows))
	for i, row := range v.Rows {
		var read cells.DateTime
		if reader.Time(cells.Trim([]byte(row[v.Column])), &read) {
			times[i] = reader.Instant(&read)
		}
	}
	return times
}

var moneyName = lazy.Regexp(`(?i)amount|betrag|montant|importe|金额|发生额`)

func (v View) holdsMoney() bool {
	return v.columnType().Kind == rel.Decimal || v.columnType().Amounts || moneyName().MatchString(v.Name())
}

// firstDates returns a view of the first few columns of dates.
func (v View) firstDates() (views []View) {
	const most = 3
	for i, column := range v.Columns {
		if column.Type.Kind.IsTime() && len(views) < most {
			views = append(views, v.at(i))
		}
	}
	return views
}

// reconciling adds a key of near dates to a match of amounts, and ranks it just above that.
// It is worth proposing if most rows that share an amount are only days apart.
func (m KeyMatch) reconciling(left, right View) (_ KeyMatch, ok bool) {
	if !left.holdsMoney() && !right.holdsMoney() {
		return m, false
	}
	amounts, best := m, 0
	leftAmounts, rightAmounts := left.keys(rel.Matching), right.keys(rel.Matching)
	for _, there := range right.firstDates() {
		byAmount := map[string][]time.Time{}
		for row, at := range there.times() {
			byAmount[rightAmounts[row]] = append(byAmount[rightAmounts[row]], at)
		}
		delete(byAmount, "")
		for _, times := range byAmount {
			slices.SortFunc(times, time.Time.Compare)
		}
		for _, here := range left.firstDates() {
			times := here.times()
			for _, days := range []int{3, 7, 14} { // a wider gap has to serve clearly more rows
				if near := countNear(leftAmounts, times, byAmount, days); near > best+best/20 {
					best, m.dates = near, &nearDates{here.Columns[here.Column].Name, there.Columns[there.Column].Name, days}
				}
			}
		}
	}
	m.Rate, m.Unique, m.status = left.shareOf(best), true, freeName(slices.Concat(left.Columns, right.Columns), "side")
	m.rank(1)
	m.score = max(m.score, amounts.score*1.001)
	return m, 2*m.Rate > amounts.Rate
}

// countNear counts the rows whose time lies within some days of one that the other side has for their amount.
func countNear(amounts []string, times []time.Time, byAmount map[string][]time.Time, days int) (count int) {
	for row, at := range times {
		others := byAmount[amounts[row]]
		next, _ := slices.BinarySearchFunc(others, at.AddDate(0, 0, -days), time.Time.Compare)
		if !at.IsZero() && next < len(others) && !others[next].After(at.AddDate(0, 0, days)) {
			count++
		}
	}
	return count
}
