package extract

import (
	"context"
	"errors"
	"slices"
	"strings"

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
		table.doubtful = !s.all(isNamedByID)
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
