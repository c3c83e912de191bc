// Package extract takes rows out of JSON by paths, without loading a document whole.
//
// A path is cut at each segment that can match many. The cuts of all paths must
// form one chain of levels, and each column hangs off its level by names and
// indexes alone. A row is a match of the deepest level, so values line up by ancestry.
package extract

import (
	"slices"
	"strings"

	"github.com/theory/jsonpath/spec"

	"decant/engine/diag"
	"decant/engine/rel"
)

// Plan is compiled paths.
type Plan struct {
	levels    []*level
	paths     []string // for each column, to name in warnings; nil for records
	width     int
	keepEmpty bool
}

type level struct {
	tree    *tree
	columns []int // all that this level fills
	names   []int // those that take the name or index of the level's own match
	hop     *hop  // leads to the next level; nil on the deepest
}

// hop is a segment that can match many, with the path up to it.
type hop struct {
	path      string // from the root, in canonical form
	shown     string // the same as a user would write it
	list      string // the part of shown before the segment
	descend   bool
	ofList    bool     // it is written as for a list: in brackets, and with no name
	spreads   bool     // what is not a list is itself the one match
	holds     []string // for ..name: the match is an object that has one of these
	selectors []selector
}

// tree is the names and indexes that lead from a level's match to what is wanted there.
type tree struct {
	edges   []edge
	byName  map[string]*tree // instead of a search, when there are many edges
	columns []int            // take this value
	named   []int            // take label, if this value is there
	label   spec.Selector
	isList  bool // the level's hop starts here
	// closed means that the tree has every key of the records, so another one is a wrong guess.
	closed  bool
	repeats bool // in XML, the column is a list also where its element occurs once
	record  bool // rows leads here
	fromEnd bool // some edge is a negative index
	id      int
}

type edge struct {
	step spec.Selector // a spec.Name or a spec.Index
	name string
	to   *tree
}

func (t *tree) child(step spec.Selector) *tree {
	name, isName := step.(spec.Name)
	if known := t.byName[string(name)]; isName && known != nil {
		return known
	}
	for _, e := range t.edges {
		if !isName && e.step == step {
			return e.to
		}
	}
	to := &tree{label: step, closed: t.closed, id: len(t.edges)}
	t.edges = append(t.edges, edge{step: step, name: string(name), to: to})
	if isName {
		if t.byName == nil {
			t.byName = map[string]*tree{}
		}
		t.byName[string(name)] = to
	} else {
		t.fromEnd = t.fromEnd || step.(spec.Index) < 0
	}
	return to
}

// Compile checks paths and returns their plan.
func Compile(paths rel.Paths) (*Plan, error) {
	p := &Plan{
		levels: []*level{{tree: &tree{}}}, paths: paths.Fields, width: len(paths.Fields) + len(paths.Keys), keepEmpty: paths.KeepEmpty,
	}
	for column, text := range paths.Fields {
		wantsName := strings.HasSuffix(text, "~")
		at, leaf, err := p.follow(text, strings.TrimSuffix(text, "~"))
		if err != nil {
			return nil, err
		}
		at.columns = append(at.columns, column)
		switch {
		case !wantsName:
			leaf.columns = append(leaf.columns, column)
		case leaf != at.tree:
			leaf.named = append(leaf.named, column)
		case at == p.levels[0]:
			return nil, diag.About(text, "path %s: a document has no name", text)
		default:
			at.names = append(at.names, column)
		}
	}
	if paths.Rows == "" {
		return p, nil
	}
	at, record, err := p.follow(paths.Rows, paths.Rows)
	if err != nil {
		return nil, err
	}
	if len(p.levels) == 1 {
		at.hop = &hop{list: paths.Rows, spreads: true, selectors: []selector{{Selector: spec.Wildcard()}}}
		record.isList = true
		at = &level{tree: &tree{}}
		p.levels = append(p.levels, at)
		record = at.tree
	}
	record.closed, record.record = !paths.Whole, true
	if paths.Whole {
		paths.Keys = [][]string{nil}
		p.width = 1
	}
	for column, keys := range paths.Keys {
		leaf := record
		for _, key := range keys {
			leaf = leaf.child(spec.Name(key))
		}
		at.columns, leaf.columns = append(at.columns, column), append(leaf.columns, column)
		if slices.Contains(paths.Repeated, column) {
			leaf.closed, leaf.repeats = false, true
		}
	}
	return p, nil
}

// follow adds a path to the plan, and returns its level and where it ends there.
func (p *Plan) follow(subject, text string) (*level, *tree, error) {
	segments, err := parse(text)
	if err != nil {
		return nil, nil, diag.About(subject, "path %s: %w", subject, err)
	}
	depth, at := 0, p.levels[0].tree
	path, shown := "$", "$"
	for _, segment := range segments {
		step, single := segment.single()
		if single && !segment.descend {
			at = at.child(step)
			path += "[" + step.String() + "]"
			shown += segment.shown()
			continue
		}
		next := &hop{path: path + segment.canonical(), list: shown, shown: shown + segment.shown(), descend: segment.descend}
		name, holds := step.(spec.Name)
		if holds {
			next.path = path + ".."
		} else {
			next.selectors = segment.selectors
		}
		next.ofList = !segment.descend && !segment.dotted && !slices.ContainsFunc(segment.selectors, func(s selector) bool {
			_, isName := s.Selector.(spec.Name)
			return isName
		})
		from := p.levels[depth]
		if from.hop == nil {
			from.hop = next
			at.isList = true
			p.levels = append(p.levels, &level{tree: &tree{}})
		} else if from.hop.path != next.path {
			return nil, nil, diag.About(subject, "paths go through two lists side by side, %s and %s, whose rows cannot be lined up",
				from.hop.shown, next.shown).
				Hintf("take one of them whole (%s) and open it in a later extract step", next.list)
		}
		from.hop.ofList = from.hop.ofList && next.ofList
		depth++
		at, path, shown = p.levels[depth].tree, next.path, next.shown
		if holds {
			if !slices.Contains(from.hop.holds, string(name)) {
				from.hop.holds = append(from.hop.holds, string(name))
			}
			at = at.child(name)
			path += "[" + name.String() + "]"
		}
	}
	return p.levels[depth], at, nil
}

// List returns the path to the outermost list that the plan's paths go through, or nothing if they name none.
func (p *Plan) List() string {
	if hop := p.levels[0].hop; hop != nil && !hop.descend {
		return hop.list
	}
	return ""
}
