package extract

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"decant/internal/lazy"
)

// Outline is what documents hold outside their lists. It is safe for use from many goroutines.
type Outline struct {
	mu     sync.Mutex
	lists  map[string]bool // paths to the elements of outermost lists of objects
	others map[string]bool // paths to all else that is not an object
	vacant map[string]bool // paths to the elements of empty lists, and of nulls at the top that are named as such
	// quick stops at the first large list, to spare reading it.
	quick bool
	xml   bool
}

// maxOutlinePaths bounds an outline, which an object keyed by id would flood.
const maxOutlinePaths = 200

var errSeenEnough = errors.New("the outline has reached a large list")

// Lists returns the paths to the elements of each outermost list of objects.
func (o *Outline) Lists() []string { return o.sorted(&o.lists) }

// The paths of lists whose names say that they hold an answer's records, or only remarks on it.
var (
	recordsName = lazy.Regexp(`(?i)\.(items|data|results?|records|rows|list|values?|entries|hits|content)\[\*]$`)
	remarksName = lazy.Regexp(`(?i)(warnings?|errors?|notices?|messages?|links|facets|included|meta(data)?)\[\*]$`)
)

// Candidates returns Lists, and the empty lists that are more likely by their names to be the records than the only one of those.
// A day with no records and one warning must not make a table of the warning.
func (o *Outline) Candidates() []string {
	lists := o.Lists()
	if len(lists) != 1 {
		return lists
	}
	likelihood := func(path string) int {
		switch {
		case remarksName().MatchString(path):
			return -1
		case recordsName().MatchString(path):
			return 1
		}
		return 0
	}
	for _, path := range o.sorted(&o.vacant) {
		if likelihood(path) > likelihood(lists[0]) {
			lists = append(lists, path)
		}
	}
	slices.Sort(lists)
	return lists
}

// Others returns the paths to the values outside those lists.
func (o *Outline) Others() []string { return o.sorted(&o.others) }

func (o *Outline) sorted(paths *map[string]bool) []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Sorted(maps.Keys(*paths))
}

func (o *Outline) add(root node, xml bool) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.xml = xml
	if o.lists == nil {
		o.lists, o.others, o.vacant = map[string]bool{}, map[string]bool{}, map[string]bool{}
	}
	return o.visit(root, "$")
}

func (o *Outline) visit(n node, path string) (err error) {
	record := func(paths map[string]bool, path string) {
		if len(paths) < maxOutlinePaths {
			paths[path] = true
		}
	}
	m := n.members()
	switch n.kind() {
	case '{':
		for err == nil && m.next() {
			err = o.visit(m.value, path+Member(string(m.name.text())))
		}
	case '[':
		found := m.next()
		for found && m.value.kind() == 'n' {
			found = m.next()
		}
		if found && o.xml && m.value.large != nil { // see TextKey
			err = o.visit(m.value, path)
		} else if path == "$" || found && m.value.kind() == '{' {
			record(o.lists, path+"[*]")
			if o.quick && n.large != nil {
				err = errSeenEnough
			}
		} else if found {
			record(o.others, path)
		} else {
			record(o.vacant, path+"[*]")
		}
	case 'n':
		record(o.others, path)
		if strings.Count(path, ".") == 1 && recordsName().MatchString(path+"[*]") {
			record(o.vacant, path+"[*]")
		}
	default:
		record(o.others, path)
	}
	return cmp.Or(err, m.close())
}

// Survey outlines the start of a text, and reports whether it has several documents, each on a line of its own.
func Survey(ctx context.Context, text Text) (outline *Outline, lines bool, err error) {
	outline = &Outline{quick: true}
	in := text.input(ctx)
	c := in.cursor(nil, position{line: 1})
	count, lastLine := 0, int64(0)
	lines = true
	for ; c.at.offset < int64(in.window); count++ {
		_, root, err := c.next()
		if err == nil && root.exists() {
			err = outline.add(root, text.XML)
			if err == nil {
				err = c.settle()
			}
		}
		if errors.Is(err, errSeenEnough) {
			return outline, false, nil
		}
		if err != nil {
			return nil, false, err
		}
		if !root.exists() {
			break
		}
		lines = lines && root.line() > lastLine && root.line() == c.at.line && root.kind() == '{'
		lastLine = c.at.line
	}
	return outline, lines && count > 1, nil
}
