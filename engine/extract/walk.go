package extract

import (
	"strconv"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/theory/jsonpath/spec"

	"decant/engine"
	"decant/engine/diag"
)

// Run is one use of a plan, over any number of documents on any number of cores.
type Run struct {
	plan    *Plan
	log     *engine.Log
	matched []atomic.Bool // for each column
	anyRow  atomic.Bool
	// lacking is the path to an inner list that some parent in a source does not have.
	lacking atomic.Pointer[string]
}

// Start begins a run that tells log what it pads and what it misses.
func (p *Plan) Start(log *engine.Log) *Run {
	return &Run{plan: p, log: log, matched: make([]atomic.Bool, p.width)}
}

// Finish warns of each path that never matched.
func (r *Run) Finish() error {
	for column, path := range r.plan.paths {
		if r.anyRow.Load() && !r.matched[column].Load() {
			r.log.Add(0, diag.Warnf("path %s matched nothing, so its column is empty", path))
		}
	}
	if list := r.lacking.Load(); list != nil && !r.anyRow.Load() {
		r.log.Add(0, diag.Warnf("no rows came, and there is no list at %s", *list))
	}
	return nil
}

// walker turns documents into rows, on one goroutine.
type walker struct {
	*Run
	out *engine.Builder
	// pass takes a full builder, and owns it from then on.
	pass func(*engine.Builder) error
	// positionOf returns the position of the row that a node gives.
	positionOf func(node) engine.Position
	// onRow, if set, is told of each row.
	onRow func()
	// inSource drops the row of a document whose outermost list is empty.
	inSource bool
	xml      bool
	// alone says that the document is the only one of its text.
	alone bool
	// unchecked holds the large lists of XML elements whose first was taken for the only one.
	unchecked []namedList

	row        []engine.Cell
	found      []bool
	levels     []levelState
	root       node
	roots      map[*filter]any // the root as each filter reads it
	seen       []bool          // a stack of the edges that each open object has had
	empties    int             // the parents with no match that were kept since the last flush
	firstEmpty engine.Position
}

type levelState struct {
	list    node
	matches int
}

func (r *Run) walker(pass func(*engine.Builder) error) *walker {
	width := r.plan.width
	return &walker{
		Run: r, out: engine.NewBuilder(width), pass: pass, row: make([]engine.Cell, width), found: make([]bool, width),
		levels: make([]levelState, len(r.plan.levels)), roots: map[*filter]any{},
	}
}

func (w *walker) document(root node) error {
	w.root, w.seen = root, w.seen[:0]
	clear(w.roots)
	if err := w.level(0, root, nil); err != nil || !w.xml {
		return err
	}
	return w.checkOnly()
}

// flush passes the rows so far on. The outer values of the row in the making go into the next batch too.
func (w *walker) flush() error {
	full := w.out
	w.out = engine.NewBuilder(len(w.row))
	for column, cell := range w.row {
		w.row[column] = w.out.Adopt(cell, full.Data)
		if w.found[column] {
			w.matched[column].Store(true)
		}
	}
	if full.Rows() > 0 {
		w.anyRow.Store(true)
	}
	w.log.Add(w.firstEmpty, diag.Countf(w.empties, "parent", "kept a row of nulls for %s whose list is empty or missing"))
	w.empties = 0
	return w.pass(full)
}

// finish passes the last rows on.
func (w *walker) finish() error {
	clear(w.row)
	err := w.flush()
	w.out.Release()
	return err
}

// level gives the rows of one match of a level. at is the visit that found it, if any.
func (w *walker) level(depth int, n node, at *members) error {
	level, state := w.plan.levels[depth], &w.levels[depth]
	for _, column := range level.columns {
		w.row[column] = 0
	}
	if level.names != nil {
		w.setName(level.names, at)
	}
	*state = levelState{}
	if err := w.resolve(level.tree, n, nil, state); err != nil {
		return err
	}
	if level.hop == nil {
		return w.emit(n)
	}
	if state.list.exists() {
		if err := w.hop(level.hop, depth+1, state.list, nil); err != nil || state.matches > 0 {
			return err
		}
	}
	lacksList := !state.list.exists() || !state.list.isContainer() && state.list.kind() != 'n'
	if depth == 0 && w.inSource {
		if lacksList {
			w.log.Add(w.positionOf(n),
				diag.Countf(1, "document", "no rows came from %s with no list at %s", level.hop.list).AsWarning())
		}
		return nil
	}
	if lacksList && w.inSource {
		w.lacking.Store(&level.hop.list)
	}
	return w.empty(depth, n)
}

// empty deals with a parent that has no match below it.
func (w *walker) empty(depth int, n node) error {
	if !w.plan.keepEmpty {
		return nil
	}
	for _, deeper := range w.plan.levels[depth+1:] {
		for _, column := range deeper.columns {
			w.row[column] = 0
		}
	}
	w.empties++
	if w.empties == 1 {
		w.firstEmpty = w.positionOf(n)
	}
	return w.emit(n)
}

func (w *walker) emit(n node) error {
	if w.onRow != nil {
		w.onRow()
	}
	w.out.AddRow(w.row, w.positionOf(n))
	if w.out.Full() {
		return w.flush()
	}
	return nil
}

func (w *walker) set(columns []int, cell engine.Cell) {
	for _, column := range columns {
		w.row[column], w.found[column] = cell, true
	}
}

func (w *walker) setName(columns []int, at *members) {
	if at.object {
		w.set(columns, w.out.Add(at.name.text(), engine.Quoted))
	} else {
		w.set(columns, w.out.AddString(strconv.Itoa(at.index), engine.Literal))
	}
}

// resolve sets the columns that hang off t, where n stands. at is the visit that found n, if t is not the level's root.
func (w *walker) resolve(t *tree, n node, at *members, state *levelState) error {
	if t.isList {
		state.list = n
		if at != nil {
			state.list = at.lasting(n)
		}
	}
	if t.named != nil {
		w.setName(t.named, at)
	}
	kind := n.kind()
	if w.xml {
		if done, err := w.resolveElement(t, n, state); done || err != nil {
			return err
		}
	}
	opens := kind == '{' && (t.edges != nil || t.closed) || kind == '[' && len(t.edges) > len(t.byName)
	if opens {
		if members, err := w.resolveMembers(t, n, state); err != nil || t.closed && members > 0 {
			return err
		}
	} else if t.closed && t.columns == nil && kind != 'n' {
		return engine.ErrWrongGuess
	}
	if t.columns == nil {
		return nil
	}
	cell, err := w.cell(n)
	w.set(t.columns, cell)
	return err
}

// resolveMembers returns the number of members that it looked at.
func (w *walker) resolveMembers(t *tree, n node, state *levelState) (_ int, err error) {
	length := 0
	if t.fromEnd {
		length, err = n.length()
		if err != nil {
			return 0, err
		}
	}
	base := len(w.seen)
	w.seen = append(w.seen, make([]bool, len(t.edges))...)
	wanted := len(t.edges)
	m := n.members()
	// In a large container, going on after the last wanted member would mean reading it all twice.
	for err == nil && (wanted > 0 || t.closed || m.object && n.large == nil) && m.next() {
		if !m.object {
			for _, e := range t.edges {
				index, ok := e.step.(spec.Index)
				if ok && err == nil && (int(index) == m.index || int(index)+length == m.index && index < 0) {
					wanted--
					err = w.resolve(e.to, m.value, &m, state)
				}
			}
			continue
		}
		switch to := t.member(m.name.text()); {
		case to == nil:
			if t.closed {
				err = engine.ErrWrongGuess
			}
		case w.seen[base+to.id]:
			err = w.log.Place(w.positionOf(m.name)).Errorf("an object has the member %q twice, so one value would be lost", m.name.text())
		default:
			w.seen[base+to.id] = true
			wanted--
			err = w.resolve(to, m.value, &m, state)
		}
	}
	w.seen = w.seen[:base]
	closing := m.close()
	if err == nil {
		err = closing
	}
	return m.index + 1, err
}

func (t *tree) member(name []byte) *tree {
	const fewEdges = 8
	if len(t.edges) > fewEdges || len(t.edges) > len(t.byName) {
		return t.byName[string(name)]
	}
	for i := range t.edges {
		if t.edges[i].name == string(name) {
			return t.edges[i].to
		}
	}
	return nil
}

// cell stores a value: a string as its content, and anything else as its JSON text.
func (w *walker) cell(n node) (cell engine.Cell, err error) {
	n, err = n.loaded()
	if err != nil {
		return 0, err
	}
	raw, start, form := n.raw(), len(w.out.Data), engine.Quoted
	if w.xml {
		form = engine.Bare
	}
	switch raw[0] {
	case 'n':
		return 0, nil
	case '"':
		if !n.escaped() {
			return w.out.Add(raw[1:len(raw)-1], form), nil
		}
		w.out.Data, err = jsontext.AppendUnquote(w.out.Data, raw)
		if err != nil {
			w.log.Add(w.positionOf(n), diag.Countf(1, "string", "wrote U+FFFD for half a surrogate pair in %s").AsWarning())
		}
		return engine.NewCell(start, len(w.out.Data)-start, form), nil
	case '{', '[':
		if !n.tape.spaced {
			return w.out.Add(raw, engine.Literal), nil
		}
		w.out.Data = appendCompact(w.out.Data, raw)
		return engine.NewCell(start, len(w.out.Data)-start, engine.Literal), nil
	}
	if w.xml || n.tape.spaced && nonFinite(raw) != "" {
		return w.out.Add(raw, engine.Bare|engine.Simple), nil
	}
	return w.out.Add(raw, engine.Literal|engine.Simple), nil
}
