package extract

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/theory/jsonpath/spec"

	"decant/engine/diag"
)

// Layout is a way in which JSON holds a table other than as a list of records.
type Layout string

// The layouts.
const (
	Arrays  Layout = "arrays"  // each row is an array
	Columns Layout = "columns" // each column is an array, or an object keyed by the rows' index
	Keyed   Layout = "keyed"   // an object has each record under its id
)

// Table is a table in one of the layouts.
type Table struct {
	// Path has only names and indexes.
	Path   string
	Layout Layout
	// Header says that the first of the Arrays names the columns, and Stated that the recipe says so.
	Header, Stated bool
	// Outside holds the paths to some of what else the document has, if the table was found and not given.
	Outside []string

	rows, width int  // as far as they were counted
	doubtful    bool // an ordinary record may hold the like
	hasKey      bool // a Keyed record has a member named as the column of ids
}

// String returns the table as the field rows names it.
func (t Table) String() string { return t.Path + " as " + string(t.Layout) }

// ParseTable reads what String writes, and reports whether text is that.
func ParseTable(text string) (Table, bool) {
	for _, layout := range []Layout{Arrays, Columns, Keyed} {
		if path, ok := strings.CutSuffix(text, " as "+string(layout)); ok {
			return Table{Path: strings.TrimSuffix(path, "[*]"), Layout: layout}, true
		}
	}
	return Table{}, false
}

// AsRecords after a path says that what it leads to is records, though it has the shape of a table.
const AsRecords = " as records"

// manyRows is the length from which a list is more likely a table than a part of one record.
const manyRows = 6

// sketch is the start of a value.
type sketch struct {
	kind       byte
	name, text string
	length     int // of a container; past sampledItems, it is only counted for a list of plain values
	members    []*sketch
}

func (s *sketch) isPlain() bool { return s.kind|0x20 != '{' }

func (s *sketch) all(holds func(*sketch) bool) bool {
	return !slices.ContainsFunc(s.members, func(member *sketch) bool { return !holds(member) })
}

func (s *sketch) isListOf(kind byte) bool {
	return s.kind == '[' && s.length > 0 && s.all(func(item *sketch) bool { return item.kind == kind })
}

func (s *sketch) member(name string) *sketch {
	if at := slices.IndexFunc(s.members, func(m *sketch) bool { return m.name == name }); at >= 0 && s.kind == '{' {
		return s.members[at]
	}
	return nil
}

// sketchOf returns errSeenEnough at a large list of records, and once it has spent its budget of values.
func sketchOf(n node, budget *int) (_ *sketch, err error) {
	s := &sketch{kind: n.kind()}
	*budget--
	if s.kind == '"' {
		s.text = string(n.text())
	}
	m := n.members()
	for err == nil && m.index+1 < sampledItems && m.next() {
		if s.kind == '[' && m.value.kind() == '{' && n.large != nil {
			return s, cmp.Or(m.close(), errSeenEnough)
		}
		var member *sketch
		member, err = sketchOf(m.value, budget)
		if m.object {
			member.name = string(m.name.text())
		}
		s.members = append(s.members, member)
		if *budget < 0 && m.index >= 1 {
			break
		}
	}
	if s.kind == '[' && s.all((*sketch).isPlain) {
		for err == nil && m.next() {
		}
	}
	s.length = m.index + 1
	return s, cmp.Or(err, m.close())
}

// FindTables returns the tables of a text that has no list of records.
func FindTables(ctx context.Context, text Text) ([]Table, error) {
	found, err := search(ctx, text, nil, "$", true)
	return found.settled(), err
}

// TableAt returns the table that a path leads to, or whose rows it selects with a last wildcard. It is nil if there is none.
// A fault in the path or the text is left for reading to report.
func TableAt(ctx context.Context, text Text, path string) *Table {
	segments, _ := parse(path)
	holder, isWild := cutWildcard(path)
	if isWild && len(segments) > 0 && !segments[len(segments)-1].descend {
		segments = segments[:len(segments)-1]
	}
	if len(segments) == 0 && holder != "$" || !areSingle(segments) {
		return nil
	}
	found, _ := search(ctx, text, segments, holder, !isWild)
	for _, table := range found.settled() {
		// Through a wildcard the members were records already, and the id must not take the name of one of their columns.
		if table.Path == holder && (!isWild || table.Layout != Columns && !table.hasKey) {
			return &table
		}
	}
	return nil
}

func cutWildcard(path string) (string, bool) {
	if holder, ok := strings.CutSuffix(path, ".*"); ok {
		return holder, true
	}
	return strings.CutSuffix(path, "[*]")
}

// search looks for tables in the value at some steps, which path spells. asRows lets several documents be the rows of one.
func search(ctx context.Context, text Text, steps []segment, path string, asRows bool) (found finder, _ error) {
	in, budget := text.input(ctx), sampledValues
	c := in.cursor(nil, position{line: 1})
	documents, beside := &sketch{kind: '['}, &sketch{kind: '{'}
	asRows = asRows && len(steps) == 0
	for range sampledItems {
		_, root, err := c.next()
		if text.Lines && (isMalformed(err) || err == nil && root.exists() && !root.isContainer()) {
			if err != nil {
				c.skipLine() // reading reports it
			}
			continue
		}
		if err != nil {
			return found, err
		}
		if !root.exists() {
			break
		}
		if (root.kind() != '[' || !asRows) && (text.Lines || documents.length > 0) {
			return found, nil
		}
		value, parent, err := descend(root, steps)
		if err != nil || !value.exists() {
			return found, err
		}
		document, err := sketchOf(value, &budget)
		if errors.Is(err, errSeenEnough) {
			return found, nil
		}
		if len(steps) > 0 {
			step, _ := steps[len(steps)-1].single()
			name, _ := step.(spec.Name)
			document.name, found.named = string(name), path
		}
		if err == nil && parent.exists() && document.isRows() {
			beside, err = namesBeside(parent)
		}
		if err != nil {
			return found, err
		}
		documents.members = append(documents.members, document)
		documents.length++
		if root.large != nil {
			break
		}
	}
	switch {
	case documents.length == 1:
		found.visit(documents.members[0], beside, path)
	case documents.isListOf('[') && documents.all(func(row *sketch) bool { return row.length == 0 || row.members[0].isPlain() }):
		found.visit(documents, beside, path)
	}
	return found, nil
}

// namesBeside sketches those members of an object that may name the columns of arrays in it.
func namesBeside(parent node) (*sketch, error) {
	beside, budget := &sketch{kind: '{'}, sampledValues
	for _, name := range namesMembers {
		list, err := lookUp(parent, spec.Name(name))
		if err != nil {
			return nil, err
		}
		if list.exists() && list.large == nil {
			member, _ := sketchOf(list, &budget) // only reading a large value can fail
			member.name = name
			beside.members = append(beside.members, member)
		}
	}
	return beside, nil
}

type finder struct {
	named   string // the path to a member that the recipe names, whose lists are columns however short they are today
	tables  []Table
	outside []string
	records bool
}

// settled returns the tables that outweigh what stands beside them.
func (f *finder) settled() (tables []Table) {
	for _, t := range f.tables {
		t.Outside = slices.Clone(f.outside)
		for _, other := range f.tables {
			if other.Path != t.Path {
				t.Outside = append(t.Outside, other.Path)
			}
		}
		if !f.records && (len(t.Outside) == 0 || t.rows >= manyRows || !t.doubtful && t.rows*t.width > len(f.outside)) {
			tables = append(tables, t)
		}
	}
	return tables
}

func (f *finder) visit(s, parent *sketch, path string) {
	table := Table{Path: path, rows: s.length}
	switch {
	case s.isPlain():
		f.outside = append(f.outside, path)
		return
	case s.kind == '[':
		f.visitList(s, parent, table)
		return
	case s.isIndexed():
		table.Layout, table.rows, table.width = Columns, s.members[0].length, s.length
	case s.isKeyed():
		table.Layout, table.width = Keyed, s.members[0].length+1
		table.doubtful = !s.all(hasID)
		table.hasKey = !s.all(func(record *sketch) bool { return record.member("key") == nil })
	default:
		var lengths []int
		var plain []string
		if !s.columns(path, &lengths, &plain) || len(lengths) < 2 || lengths[0] < 2 && path != f.named ||
			slices.Min(lengths) != slices.Max(lengths) || len(plain) > 0 && lengths[0] < manyRows || s.wrapsOne() {
			for _, member := range s.members {
				f.visit(member, s, path+Member(member.name))
			}
			return
		}
		table.Layout, table.rows, table.width, table.doubtful = Columns, lengths[0], len(lengths), lengths[0] < 3
		f.outside = append(f.outside, plain...)
	}
	f.tables = append(f.tables, table)
}

func (f *finder) visitList(s, parent *sketch, table Table) {
	if s == parent.names() && slices.ContainsFunc(parent.members, (*sketch).isRows) {
		return
	}
	if !s.isRows() {
		f.records = f.records || slices.ContainsFunc(s.members, func(item *sketch) bool { return item.kind == '{' })
		f.outside = append(f.outside, table.Path)
		return
	}
	named := parent.names() != nil
	table.Layout, table.width, table.Header = Arrays, s.members[0].length, !named && s.startsWithNames()
	table.doubtful = !named && !table.Header
	if named {
		table.rows = manyRows
	}
	f.tables = append(f.tables, table)
}

// isRows reports whether s is a list of arrays that hold plain values. GeoJSON's coordinates are one value.
func (s *sketch) isRows() bool {
	return s.isListOf('[') && s.name != "coordinates" && s.members[0].length > 0 && s.members[0].members[0].isPlain()
}

// The members that name the columns of the arrays beside them, and those that name a column which an object describes.
var (
	namesMembers = []string{"columns", "column_names", "columnNames", "columnHeaders", "cols", "fields", "headers", "header", "names", "meta"}
	nameMembers  = []string{"name", "id", "label", "title"}
)

// names returns the member of an object that names columns, or nil.
func (s *sketch) names() *sketch {
	for _, name := range namesMembers {
		if list := s.member(name); list != nil && (list.isListOf('"') || list.isListOf('{') && list.all(func(c *sketch) bool { return c.label() != "" })) {
			return list
		}
	}
	return nil
}

// label returns the name of the column that s describes.
func (s *sketch) label() string {
	for _, name := range nameMembers {
		if member := s.member(name); member != nil && member.text != "" {
			return member.text
		}
	}
	return s.text
}

// startsWithNames reports whether the first of some arrays is text that is unlike the rows below it.
func (s *sketch) startsWithNames() bool {
	first, below := s.members[0], s.members[1:]
	if !first.isListOf('"') {
		return false
	}
	inColumn := func(column int, holds func(*sketch) bool) bool {
		return slices.ContainsFunc(below, func(row *sketch) bool { return column < len(row.members) && holds(row.members[column]) })
	}
	likeData := false
	for i, name := range first.members {
		if name.text != "" && inColumn(i, func(cell *sketch) bool { return cell.kind != 'n' }) &&
			!inColumn(i, func(cell *sketch) bool { return cell.kind == '"' }) {
			return true
		}
		likeData = likeData || startsWithDigit(name.text) || inColumn(i, func(cell *sketch) bool { return cell.text == name.text })
	}
	return !likeData
}

func startsWithDigit(text string) bool { return strings.IndexFunc(text, unicode.IsDigit) == 0 }

func hasID(s *sketch) bool { return strings.ContainsFunc(s.name, unicode.IsDigit) }

// isIndexed reports whether an object's members are columns, each keyed by the same index.
func (s *sketch) isIndexed() bool {
	return s.length > 1 && s.members[0].length > 0 && !s.all(func(m *sketch) bool { return startsWithDigit(m.name) }) &&
		s.all(func(column *sketch) bool {
			return column.kind == '{' && slices.EqualFunc(column.members, s.members[0].members, func(a, b *sketch) bool {
				return a.name == b.name && startsWithDigit(a.name) && a.isPlain()
			})
		})
}

// isKeyed reports whether an object's members are records that are alike, under names that are data.
func (s *sketch) isKeyed() bool {
	keys, held, records := map[string]bool{}, 0, 0
	for _, member := range s.members {
		if member.kind == 'n' {
			continue
		}
		if member.kind != '{' || member.length > 0 && member.all(func(m *sketch) bool { return m.kind == '[' }) && !hasID(member) {
			return false
		}
		for _, key := range member.members {
			keys[key.name] = true
		}
		held, records = held+len(member.members), records+1
	}
	switch {
	case held == 0:
		return false
	case s.all(hasID) && (records > 2 || records == 2 && s.all(func(m *sketch) bool {
		return len(m.name) < 5 || m.name[len(m.name)-2] <= '9' || startsWithDigit(m.name)
	})):
		return len(keys) < held // some key is shared
	case records >= manyRows:
		return 2*held > len(keys)*records
	}
	return records > 2 && held == len(keys)*records
}

// columns collects the lengths of an object's lists and the paths to its plain values, and reports whether the lists hold only such.
func (s *sketch) columns(path string, lengths *[]int, plain *[]string) bool {
	return s.all(func(member *sketch) bool {
		switch member.kind {
		case '{':
			return member.columns(path+Member(member.name), lengths, plain)
		case '[':
			*lengths = append(*lengths, member.length)
			return member.all((*sketch).isPlain)
		}
		*plain = append(*plain, path+Member(member.name))
		return true
	})
}

// wrapsOne reports whether all the lists in an object are in one of its objects.
func (s *sketch) wrapsOne() bool {
	holders := slices.DeleteFunc(slices.Clone(s.members), func(member *sketch) bool { return !member.holdsList() })
	return len(holders) == 1
}

func (s *sketch) holdsList() bool {
	return s.kind == '[' || slices.ContainsFunc(s.members, (*sketch).holdsList)
}

// Notes returns what was guessed and left out in finding the table.
func (t Table) Notes() (notes []diag.Note) {
	if t.Header && !t.Stated {
		notes = append(notes, diag.Notef("the first array names the columns").Hintf("header: false makes it a row"))
	}
	if len(t.Outside) > 0 {
		notes = append(notes, diag.Notef("the rows are %s, which leaves out %s", t, diag.List(t.Outside)).
			Hintf("rows: $%s takes the document as one row", AsRecords))
	}
	return notes
}
