package steps

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"decant/engine/rel"
	"decant/engine/spec"
	"decant/internal/lazy"
)

// labelKind is a kind of label that stands in the names of repeated columns.
type labelKind struct {
	key     string // the key column's name, where the columns' names offer none
	pattern string
	// inName cuts a name into what stands before the label, the label, and what stands after.
	inName *regexp.Regexp
}

func newLabelKind(key, before, pattern, after string) labelKind {
	return labelKind{key, pattern, regexp.MustCompile(`^(` + before + `)(` + pattern + `)(` + after + `)$`)}
}

var labelKinds = []labelKind{
	newLabelKind("date", `\D*`, `\d{1,4}(?:[-/._年月]\d{1,4}){1,2}[月日]?`, `\D*`),
	newLabelKind("quarter", `\D*`, `\d{4}[-_ ]?[Qq][1-4]|[Qq][1-4][-_ ]?\d{4}`, `\D*`),
	newLabelKind("month", `(?:.*[^A-Za-z])??`,
		`(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|`+
			`aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)(?:[-_ ]?\d{2,4})?`,
		`(?:[^A-Za-z].*)?`),
	newLabelKind("月份", `.*?`, `[一二三四五六七八九十]{1,2}月份?`, `.*`),
	newLabelKind("月份", `\D*`, `\d{1,2}月份?`, `[^份\d]\D*`),
	newLabelKind("季度", `.*?`, `第?[一二三四]季度`, `.*`),
	newLabelKind("key", `\D*`, `\d+`, `\D*`),
}

// family is a set of columns whose names differ only by a label, such as sales_jan and sales_feb.
type family struct {
	kind           *labelKind
	prefix, suffix string
	columns        []int
	labels         []string
}

// families returns the families of two columns or more, in order of first appearance.
func families(schema rel.Schema) []*family {
	var found []*family
	known := map[[3]string]*family{}
	for column := range schema {
		for i, kind := range labelKinds {
			match := kind.inName.FindStringSubmatch(schema[column].Name)
			if match == nil {
				continue
			}
			id := [3]string{kind.pattern, match[1], match[3]}
			if known[id] == nil {
				known[id] = &family{kind: &labelKinds[i], prefix: match[1], suffix: match[3]}
				found = append(found, known[id])
			}
			known[id].columns = append(known[id].columns, column)
			known[id].labels = append(known[id].labels, match[2])
			break
		}
	}
	return slices.DeleteFunc(found, func(f *family) bool { return len(f.columns) < 2 })
}

// repeated returns the family that the cursor is in, or else the largest. If other families
// have the same labels, as q1_cost and q2_cost do beside q1_sales and q2_sales, it returns them all.
func repeated(view View) []*family {
	all := families(view.Columns)
	if len(all) == 0 {
		return nil
	}
	best := slices.MaxFunc(all, func(a, b *family) int { return cmp.Compare(len(a.columns), len(b.columns)) })
	if at := slices.IndexFunc(all, func(f *family) bool { return slices.Contains(f.columns, view.Column) }); at >= 0 {
		best = all[at]
	}
	beside := func(same func(f *family) bool) []*family {
		return slices.DeleteFunc(slices.Clone(all), func(f *family) bool {
			return f.kind != best.kind || !same(f) || !slices.Equal(f.labels, best.labels) || f.stem() == ""
		})
	}
	if group := beside(func(f *family) bool { return f.prefix == best.prefix && f.suffix != "" }); len(group) > 1 {
		return group
	}
	if group := beside(func(f *family) bool { return f.suffix == best.suffix && f.prefix != "" }); len(group) > 1 {
		return group
	}
	return []*family{best}
}

// joiners are the characters that stand between the words of a name.
const joiners = " _-./"

// stem returns what the family's names have in common, such as sales for sales_jan and sales_feb.
func (f *family) stem() string { return strings.Trim(f.prefix+f.suffix, joiners) }

// proposeUnpivot takes the columns that repeat with a label, such as month1 to month12, and otherwise all.
func proposeUnpivot(view View) *spec.Value {
	group := repeated(view)
	if group == nil {
		return spec.Mapping()
	}
	var turned []int
	for _, f := range group {
		turned = append(turned, f.columns...)
	}
	slices.Sort(turned)
	first := group[0]
	kept := view.Columns.Pick(view.Columns.Except(turned...))
	fields := columnsOf(view.Columns, group, turned)
	if len(group) > 1 {
		return fields.With("key_pattern", spec.Scalar(spec.Plain(severalValues(group, kept))))
	}
	var values rel.Type
	for _, column := range turned {
		values = rel.Unify(values, view.Columns[column].Type)
	}
	key, value := first.key(""), "value"
	switch stem := first.stem(); {
	case key == "key": // In month1 and month2, the stem names the labels.
		key = cmp.Or(stem, key)
	case stem != "" && stem != "年": // In sales_jan and sales_feb, it names the values.
		value = stem
	}
	if value == "value" && values.Kind == rel.Integer && !values.HasInvalid {
		value = "count"
	}
	fields = fields.With("key", spec.Scalar(spec.Plain(freeName(kept, key))))
	if first.prefix+first.suffix != "" {
		pattern := regexp.QuoteMeta(first.prefix) + "(" + first.label() + ")" + regexp.QuoteMeta(first.suffix)
		fields = fields.With("key_pattern", spec.Scalar(spec.Plain(pattern)))
	}
	return fields.With("value", spec.Scalar(spec.Plain(freeName(kept, value))))
}

var year = lazy.Regexp(`^(19|20)\d\d$`)

// key returns a name for the column of labels. word is what stands beside them in every name.
func (f *family) key(word string) string {
	if !slices.ContainsFunc(f.labels, func(label string) bool { return !year().MatchString(label) }) {
		return "year"
	}
	if f.kind.key == "key" && word != "" {
		return word
	}
	return f.kind.key
}

// label returns a pattern for the labels that is short enough to read, given the text on both sides of it.
func (f *family) label() string {
	if f.kind.key == "key" {
		return f.kind.pattern
	}
	return ".+"
}

// columnsOf names the columns by patterns where it can, so that a later input may have more of them.
func columnsOf(schema rel.Schema, group []*family, turned []int) *spec.Value {
	var globs []string
	for _, f := range group {
		if glob := f.prefix + "*" + f.suffix; slices.Equal(spec.Column(glob).Matches(schema), f.columns) {
			globs = append(globs, spec.Plain(glob))
		}
	}
	if len(globs) == len(group) {
		return spec.Mapping("columns", globs)
	}
	field, listed := "columns", turned
	if kept := schema.Except(turned...); len(kept) > 0 && len(kept) < len(turned) {
		field, listed = "keep", kept
	}
	return spec.Mapping(field, spec.PlainNames(schema.Pick(listed)))
}

var groupName = lazy.Regexp(`^\w+$`)

// severalValues returns the pattern for families side by side, such as q1_sales and q1_cost: each is a value column.
func severalValues(group []*family, kept rel.Schema) string {
	first := group[0]
	trailing := first.prefix == group[1].prefix // The value's name comes after the label.
	words := map[string]bool{}
	for _, f := range group {
		word := f.prefix
		if trailing {
			word = f.suffix
		}
		words[regexp.QuoteMeta(strings.Trim(word, joiners))] = true
	}
	shared := first.suffix
	if trailing {
		shared = first.prefix
	}
	key := first.key(strings.Trim(shared, joiners))
	if !groupName().MatchString(key) || key == "value" { // A group in a regular expression must have an ASCII name.
		key = "key"
	}
	label := "(?P<" + freeName(kept, key) + ">" + first.label() + "?)"
	value := "(?P<value>" + strings.Join(slices.Sorted(maps.Keys(words)), "|") + ")"
	if trailing {
		return "^" + regexp.QuoteMeta(shared) + label + `[ _./-]*` + value + "$"
	}
	return "^" + value + `[ _./-]*` + label + regexp.QuoteMeta(shared) + "$"
}
