package extract

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// sketch is the start of a JSON value, as a tree. Its methods tell which Layout it may be a table in.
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

// isRows reports whether s is a list of arrays that hold plain values. GeoJSON's coordinates are one value.
func (s *sketch) isRows() bool {
	return s.isListOf('[') && s.name != "coordinates" && s.members[0].length > 0 && s.members[0].members[0].isPlain()
}

// The members that name the columns of the arrays beside them, and those that name a column which an object describes.
var (
	namesMembers = []string{"columns", "column_names", "columnNames", "columnHeaders", "cols", "fields", "headers", "header", "names", "meta"}
	labelMembers = []string{"name", "id", "label", "title"}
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
	for _, name := range labelMembers {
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

func isNamedByID(s *sketch) bool { return strings.ContainsFunc(s.name, unicode.IsDigit) }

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
		if member.kind != '{' || member.length > 0 && member.all(func(m *sketch) bool { return m.kind == '[' }) && !isNamedByID(member) {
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
	case s.all(isNamedByID) && (records > 2 || records == 2 && s.all(func(m *sketch) bool {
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
