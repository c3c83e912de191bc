package extract

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
)

// The bounds of the sample that a shape is made from.
const (
	sampledItems   = 200     // of a list, and documents of a text
	sampledMembers = 5000    // of an object
	sampledValues  = 200_000 // in all; past that, a list gives one item and an object sampledItems members
	shownValues    = 3
	shownBytes     = 200
)

// Shape is what has been seen at one place in some documents.
type Shape struct {
	// Name is that of the member, if it is one.
	Name string
	// Members are those of the objects here, in order of first appearance.
	Members []*Shape
	// Item is the shape of the elements of the lists here, if there are lists.
	Item *Shape
	// Keyed says that the lists are objects keyed by id. Values then holds some of the keys.
	Keyed bool
	// Values holds the first few different values here that are neither null nor containers.
	Values []string
	// Tables are those that the text holds other than as records. Only the outermost shape has them.
	Tables []Table

	byName map[string]*Shape
}

// ShapeOf samples the start of a text, and of each list in it. The rest of a long list is passed over and not kept.
func ShapeOf(ctx context.Context, text Text) (*Shape, error) {
	shape, budget := &Shape{}, sampledValues
	c := text.input(ctx).cursor(nil, position{line: 1})
	for range sampledItems {
		_, root, err := c.next()
		if err == nil && root.exists() {
			err = shape.add(root, text.XML, &budget)
		}
		if err != nil {
			return nil, err
		}
		if !root.exists() || root.large != nil || budget < 0 {
			break
		}
	}
	shape.foldLone(text.XML)
	if !text.XML {
		shape.foldKeyed()
	}
	var err error
	if text.MayReshape {
		shape.Tables, err = FindTables(ctx, text)
	}
	return shape, err
}

func (s *Shape) add(n node, xml bool, budget *int) (err error) {
	*budget--
	m := n.members()
	switch n.kind() {
	case '{':
		for err == nil && m.index < sampledMembers && (*budget > 0 || m.index < sampledItems) && m.next() {
			err = s.member(string(m.name.text())).add(m.value, xml, budget)
		}
	case '[':
		more := m.next()
		if more && xml && m.value.large != nil { // see TextKey
			return cmp.Or(s.add(m.value, xml, budget), m.close())
		}
		s.Item = cmp.Or(s.Item, &Shape{})
		for ; more; more = more && err == nil && m.next() {
			more = m.index+1 < sampledItems && m.value.large == nil && *budget > 0
			err = s.Item.add(m.value, xml, budget)
		}
	case '"':
		text := n.text()
		s.show(strings.ToValidUTF8(string(text[:min(len(text), shownBytes)]), ""))
	case 'n':
	default:
		s.show(string(n.raw()))
	}
	return cmp.Or(err, m.close())
}

func (s *Shape) member(name string) *Shape {
	if s.byName[name] == nil {
		if s.byName == nil {
			s.byName = map[string]*Shape{}
		}
		s.byName[name] = &Shape{Name: name}
		s.Members = append(s.Members, s.byName[name])
	}
	return s.byName[name]
}

func (s *Shape) show(value string) {
	if len(s.Values) < shownValues && !slices.Contains(s.Values, value) {
		s.Values = append(s.Values, value)
	}
}

// foldLone makes an item of what stands alone where its siblings have a list.
func (s *Shape) foldLone(xml bool) {
	if s.Item != nil && (xml || len(s.Item.Members) > 0) {
		lone := &Shape{Members: s.Members}
		s.Members, s.byName = nil, nil
		if xml {
			lone.Values, s.Values = s.Values, nil
		}
		s.Item.merge(lone)
	}
	for _, member := range s.Members {
		member.foldLone(xml)
	}
	if s.Item != nil {
		s.Item.foldLone(xml)
	}
}

// foldKeyed turns each object that is keyed by id into one list.
func (s *Shape) foldKeyed() {
	if s.Item == nil && s.looksKeyed() {
		s.Item, s.Keyed, s.Values = &Shape{}, true, nil
		for _, member := range s.Members {
			s.show(member.Name)
			s.Item.merge(member)
		}
		s.Members = nil
	}
	for _, member := range s.Members {
		member.foldKeyed()
	}
	if s.Item != nil {
		s.Item.foldKeyed()
	}
}

// looksKeyed reports whether the members' names are data: they all start with a digit, or they lead to records
// that are alike. Two such records with plain names, as billing and shipping are, remain members.
func (s *Shape) looksKeyed() bool {
	all := func(holds func(*Shape) bool) bool {
		return !slices.ContainsFunc(s.Members, func(member *Shape) bool { return !holds(member) })
	}
	if len(s.Members) < 2 {
		return false
	}
	if all(func(m *Shape) bool { return startsWithDigit(m.Name) }) {
		return true
	}
	keys, held := map[string]bool{}, 0
	for _, member := range s.Members {
		if len(member.Values) > 0 {
			return false
		}
		for _, key := range member.Members {
			keys[key.Name] = true
			held++
		}
	}
	alike := 2*held > len(keys)*len(s.Members) // a record has, on average, most of the keys
	return alike && (len(s.Members) > 2 || all(func(m *Shape) bool { return strings.ContainsFunc(m.Name, unicode.IsDigit) }))
}

func (s *Shape) merge(other *Shape) {
	for _, value := range other.Values {
		s.show(value)
	}
	for _, member := range other.Members {
		s.member(member.Name).merge(member)
	}
	if other.Item != nil {
		s.Item = cmp.Or(s.Item, &Shape{})
		s.Item.merge(other.Item)
	}
}
