package extract

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/theory/jsonpath/spec"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// maxParallel bounds the columns of the layout Columns, each of which is read through a window of its own.
const maxParallel = 1000

// reshaper writes the rows of a table as records.
type reshaper struct {
	Table
	steps  []segment // of its Path
	byLine bool
	input  *input
	out    *bufio.Writer
	record []byte
	names  []string // of the Arrays
}

// Reshape writes a table as marked text with a record on each line.
// Of a text whose bad lines are rejected it writes JSON Lines, in which each line stays where it was and a bad one as it was.
func (t Table) Reshape(ctx context.Context, text Text, out io.Writer) (err error) {
	r := &reshaper{Table: t, input: text.input(ctx), out: bufio.NewWriterSize(out, 64<<10), byLine: text.Reject}
	r.steps, err = parse(t.Path)
	if err != nil {
		return diag.About(t.String(), "path %s: %w", t.Path, err)
	}
	if !areSingle(r.steps) {
		return diag.About(t.String(), "the path in %s can have only names and indexes", t)
	}
	if r.byLine {
		return cmp.Or(r.writeLines(text), r.out.Flush())
	}
	c := r.input.cursor(nil, position{line: 1})
	for {
		_, root, err := c.next()
		if text.Lines && isMalformed(err) {
			before := c.tape.data[:len(c.tape.data)-len(bytes.TrimLeft(c.tape.data, space))]
			return c.tape.badLine(len(before), uint32(bytes.Count(before, []byte{'\n'})), err, text.Origin)
		}
		if err != nil || !root.exists() {
			return cmp.Or(err, r.out.Flush())
		}
		if err := r.writeDocument(root); err != nil {
			return err
		}
		if text.Passed != nil && root.large == nil && c.offset > 0 {
			text.Passed(c.offset)
		}
	}
}

func (r *reshaper) writeLines(text Text) error {
	lines := bufio.NewScanner(io.NewSectionReader(text, 0, math.MaxInt64))
	lines.Buffer(make([]byte, 64<<10), engine.MaxCellBytes)
	var t tape
	at := position{line: 1}
	for ; lines.Scan(); at.line++ {
		var kept []byte
		if t.parseLine(lines.Bytes(), at) != nil {
			kept, t.tokens = lines.Bytes(), t.tokens[:0]
		}
		for root := uint32(0); int(root) < len(t.tokens); root = t.tokens[root].next {
			if err := r.writeDocument(node{tape: &t, token: root}); err != nil {
				return err
			}
		}
		r.record = append(append(r.record[:0], kept...), '\n')
		if _, err := r.out.Write(r.record); err != nil {
			return err
		}
		at.offset += int64(len(lines.Bytes())) + 1
		if text.Passed != nil {
			text.Passed(at.offset - 1)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return r.input.tooLarge(at.line)
	}
	return lines.Err()
}

func (r *reshaper) errorf(n node, format string, args ...any) *diag.Error {
	return r.input.origin.Place(r.input.origin.At(int(n.line()))).Errorf(format, args...)
}

func (r *reshaper) writeDocument(root node) error {
	n, parent, err := descend(root, r.steps)
	if err != nil {
		return err
	}
	if !n.exists() {
		return r.errorf(root, "the document has nothing at %s", r.Path)
	}
	return r.write(n, parent)
}

// areSingle reports whether a path has only names and indexes.
func areSingle(steps []segment) bool {
	return !slices.ContainsFunc(steps, func(s segment) bool {
		_, single := s.single()
		return !single || s.descend
	})
}

// descend returns the value at some names and indexes, if there is one, and the value that holds it.
func descend(n node, steps []segment) (_, parent node, err error) {
	for ; len(steps) > 0 && n.exists() && err == nil; steps = steps[1:] {
		step, _ := steps[0].single()
		parent = n
		n, err = lookUp(parent, step)
	}
	return n, parent, err
}

// lookUp returns the member with a name or index, if there is one.
func lookUp(n node, step spec.Selector) (found node, err error) {
	m := n.members()
	for !found.exists() && m.next() {
		if m.object && step == spec.Name(m.name.text()) || !m.object && step == spec.Index(m.index) {
			found = m.lasting(m.value)
		}
	}
	return found, m.close()
}

func (r *reshaper) write(n, parent node) error {
	switch kind := n.kind(); {
	case kind == 'n':
		return nil
	case r.Layout == Arrays && kind == '[':
		return r.writeArrays(n, parent)
	case r.Layout == Columns && kind == '{':
		return r.writeColumns(n)
	case r.Layout == Keyed && kind == '{':
		return r.writeKeyed(n)
	}
	return r.errorf(n, "%s cannot be read as %s", r.Path, r.Layout).Hintf("without rows, the table is looked for anew")
}

func (r *reshaper) begin(n node) {
	r.record = r.record[:0]
	if !r.byLine {
		r.record = AppendLine(r.record, n.line())
	}
	r.record = append(r.record, '{')
}

// add appends a member to the record, given its name as JSON.
func (r *reshaper) add(name []byte, value node) error {
	value, err := value.loaded()
	if err != nil {
		return err
	}
	if r.record[len(r.record)-1] != '{' {
		r.record = append(r.record, ',')
	}
	r.record = append(append(r.record, name...), ':')
	if value.isContainer() {
		r.record = appendCompact(r.record, value.raw())
	} else {
		r.record = append(r.record, value.raw()...)
	}
	return nil
}

func (r *reshaper) end() error {
	r.record = append(r.record, '}')
	if !r.byLine {
		r.record = append(r.record, '\n')
	}
	_, err := r.out.Write(r.record)
	return err
}

var keyName = []byte(`"key"`)

func (r *reshaper) writeKeyed(n node) (err error) {
	m := n.members()
	for err == nil && m.next() {
		r.begin(m.name)
		err = cmp.Or(r.add(keyName, m.name), r.addRecord(m.value))
		if err == nil {
			err = r.end()
		}
	}
	return cmp.Or(err, m.close())
}

func (r *reshaper) addRecord(n node) (err error) {
	if kind := n.kind(); kind == 'n' {
		return nil
	} else if kind != '{' {
		return r.add([]byte(`"value"`), n)
	}
	m := n.members()
	for err == nil && m.next() {
		name := m.name.raw()
		if string(name) == string(keyName) {
			name = []byte(`"key_2"`)
		}
		err = r.add(name, m.value)
	}
	return cmp.Or(err, m.close())
}

// writeArrays writes the arrays in n, or n itself if it starts with a plain value.
func (r *reshaper) writeArrays(n, parent node) (err error) {
	if parent.exists() && !r.Header {
		err = r.readNamesIn(parent)
	}
	m := n.members()
	for err == nil && m.next() {
		switch kind := m.value.kind(); {
		case kind == '[':
			err = r.writeArray(m.value)
		case m.index == 0:
			return cmp.Or(m.close(), r.writeArray(n))
		case kind != 'n':
			err = r.errorf(m.value, "a row of %s is no array", r.Path)
		}
	}
	return cmp.Or(err, m.close())
}

func (r *reshaper) readNamesIn(parent node) error {
	for _, name := range namesMembers {
		list, err := lookUp(parent, spec.Name(name))
		if err != nil {
			return err
		}
		if list.exists() && list.large == nil && list.kind() == '[' {
			r.setNames(list)
			if r.names != nil {
				return nil
			}
		}
	}
	return nil
}

// setNames takes the columns' names from a list on a tape, if it has any.
func (r *reshaper) setNames(list node) {
	var names []string
	for m := list.members(); m.next(); {
		budget := sampledValues
		column, _ := sketchOf(m.value, &budget) // only reading a large value can fail
		name := column.label()
		if column.isPlain() && column.kind != '"' && column.kind != 'n' {
			name = string(m.value.raw())
		} else if name == "" && !column.isPlain() {
			return
		}
		names = append(names, cmp.Or(name, "column_"+strconv.Itoa(m.index+1)))
	}
	r.names = nil
	for _, name := range rel.FreeNames(names) {
		r.names = append(r.names, string(quote([]byte(name))))
	}
}

func (r *reshaper) writeArray(n node) error {
	n, err := n.loaded()
	if err != nil {
		return err
	}
	if r.Header && r.names == nil {
		r.setNames(n)
		if r.names == nil {
			return r.errorf(n, "the first array does not hold names").Hintf("header: false makes it a row")
		}
		return nil
	}
	r.begin(n)
	for m := n.members(); err == nil && m.next(); {
		if m.index == len(r.names) {
			r.names = append(r.names, `"column_`+strconv.Itoa(m.index+1)+`"`)
		}
		err = r.add([]byte(r.names[m.index]), m.value)
	}
	return cmp.Or(err, r.end())
}

type column struct {
	name  []byte // as JSON
	cells members
}

// collect adds the lists at any depth of an object. An object whose first key starts with a digit is a list too.
func (r *reshaper) collect(n node, prefix string, columns *[]column) (err error) {
	m := n.members()
	for err == nil && m.next() {
		if !m.value.isContainer() {
			continue
		}
		name, value := prefix+string(m.name.text()), m.lasting(m.value)
		first := value.members()
		isList := !first.object || first.next() && startsWithDigit(string(first.name.text())) && !first.value.isContainer()
		err = first.close()
		switch {
		case err != nil:
		case !isList:
			err = r.collect(value, name+".", columns)
		case len(*columns) == maxParallel:
			err = r.errorf(value, "%s has more than the limit of %s columns as lists", r.Path, diag.Number(maxParallel))
		default:
			*columns = append(*columns, column{quote([]byte(name)), value.members()})
		}
	}
	return cmp.Or(err, m.close())
}

func (r *reshaper) writeColumns(n node) error {
	var columns []column
	if err := r.collect(n, "", &columns); err != nil {
		return err
	}
	if columns == nil {
		return r.errorf(n, "%s holds no lists", r.Path).Hintf("without rows, the table is looked for anew")
	}
	first, index := &columns[0], keyName
	if slices.ContainsFunc(columns, func(c column) bool { return string(c.name) == string(keyName) }) {
		index = []byte(`"key_2"`)
	}
	for {
		more := first.cells.next()
		for i := range columns {
			c := &columns[i]
			differs := i > 0 && c.cells.next() != more
			if err := c.cells.err; err != nil {
				return err
			}
			if differs || more && c.key() != first.key() {
				return r.errorf(n, "the columns %s and %s differ in their length or index at row %d", first.name, c.name,
					max(first.cells.index, c.cells.index)+1).Hintf("fields can take one of them")
			}
		}
		if !more {
			return nil
		}
		r.begin(first.cells.value)
		var err error
		if first.cells.object {
			err = r.add(index, first.cells.name)
		}
		for i := range columns {
			err = cmp.Or(err, r.add(columns[i].name, columns[i].cells.value))
		}
		if err := cmp.Or(err, r.end()); err != nil {
			return err
		}
	}
}

func (c *column) key() string {
	if !c.cells.object {
		return ""
	}
	return string(c.cells.name.raw())
}
