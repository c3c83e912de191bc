package kettle

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"decant/engine/diag"
)

// node is one of the transformation's steps, with its enabled hops.
type node struct {
	*element
	name, kind string
	from, to   []*node
	// errors is its error handling, if that is on, and errorsTo the step that gets the rows.
	errors   *element
	errorsTo *node
	// problems are the reasons why it cannot be carried over.
	problems []*diag.Error
}

func (n *node) String() string { return fmt.Sprintf("step %q (%s)", n.name, n.kind) }

// label returns what problems and notes call the step.
func (n *node) label() diag.Step { return diag.Step{Name: n.String()} }

// choosesRows reports whether the step may give each target other rows. It is then translated once for each.
func (n *node) choosesRows() bool {
	t := n.translator()
	return t.translate == nil || t.role&(routes|writes) != 0 || n.errorsTo != nil
}

// readers counts the step's targets, and the output that it may be.
func (n *node) readers() int {
	if n.translator().role&writes != 0 {
		return len(n.to) + 1
	}
	return len(n.to)
}

// hop leads from one step to another. A nil to stands for the rows that end in from.
type hop struct{ from, to *node }

func (m *importer) readGraph() error {
	if err := m.readSteps(); err != nil {
		return err
	}
	if err := m.readHops(); err != nil {
		return err
	}
	m.readErrorHandling()
	m.dropUnconnected()
	return m.refuseLoops()
}

func (m *importer) readSteps() error {
	for _, e := range slices.Concat(m.root.all("step"), m.root.all("transform")) {
		n := &node{element: e, name: e.get("name"), kind: e.get("type")}
		if m.named[n.name] != nil {
			return fmt.Errorf("two steps are named %q", n.name)
		}
		m.nodes = append(m.nodes, n)
		m.named[n.name] = n
	}
	if len(m.nodes) == 0 {
		return errors.New("it has no steps")
	}
	if len(m.nodes) > MaxSteps {
		return diag.Errorf("it has %s", diag.Count(len(m.nodes), "step")).Hintf("the limit is %s", diag.Number(MaxSteps))
	}
	return nil
}

func (m *importer) readHops() error {
	for _, e := range m.root.all("order/hop") {
		if e.off("enabled") {
			continue
		}
		from, to := m.named[e.get("from")], m.named[e.get("to")]
		if from == nil || to == nil {
			return fmt.Errorf("the hop from %q to %q names a step that is not there", e.get("from"), e.get("to"))
		}
		if !slices.Contains(from.to, to) {
			from.to = append(from.to, to)
			to.from = append(to.from, from)
		}
	}
	return nil
}

func (m *importer) readErrorHandling() {
	for _, handling := range slices.Concat(m.root.all("step_error_handling/error"), m.root.all("transform_error_handling/error")) {
		n := m.named[handling.get("source_step", "source_transform")]
		if n == nil || !handling.on("is_enabled") {
			continue
		}
		if target := m.named[handling.get("target_step", "target_transform")]; slices.Contains(n.to, target) {
			n.errors = handling
			n.errorsTo = target
		}
	}
}

// dropUnconnected leaves out the steps that are on no hop, which Kettle runs only if there is no hop at all.
func (m *importer) dropUnconnected() {
	alone := func(n *node) bool { return n.from == nil && n.to == nil }
	if !slices.ContainsFunc(m.nodes, func(n *node) bool { return !alone(n) }) {
		return
	}
	for _, n := range m.nodes {
		if alone(n) {
			m.addNote(n.label(), diag.Notef("left out, since no enabled hop touches it"))
		}
	}
	m.nodes = slices.DeleteFunc(m.nodes, alone)
}

// refuseLoops visits each step once all its inputs are visited. A step that is never reached is in a loop or after one.
func (m *importer) refuseLoops() error {
	visitedInputs := map[*node]int{}
	ready := slices.DeleteFunc(slices.Clone(m.nodes), func(n *node) bool { return n.from != nil })
	for ; len(ready) > 0; ready = ready[1:] {
		for _, next := range ready[0].to {
			visitedInputs[next]++
			if visitedInputs[next] == len(next.from) {
				ready = append(ready, next)
			}
		}
	}
	for _, n := range m.nodes {
		if visitedInputs[n] < len(n.from) {
			return fmt.Errorf("the hops that lead to %s make a loop", n)
		}
	}
	return nil
}

// ends returns the steps that write rows or pass them nowhere. Outputs come first and aborts last.
// Among equals, an end after an error hop or a false hop comes later.
func (m *importer) ends() []*node {
	ends := slices.DeleteFunc(slices.Clone(m.nodes), func(n *node) bool { return n.to != nil && n.translator().role&writes == 0 })
	const output, unwritten, aborted = 0, 2, 4 // The odd ranks between them are for the later among equals.
	rank := func(n *node) int {
		rank := output
		if strings.EqualFold(n.kind, "abort") {
			rank = aborted
		} else if n.translator().role&writes == 0 {
			rank = unwritten
		}
		for ; len(n.from) > 0; n = n.from[0] {
			if before := n.from[0]; before.errorsTo == n || before.get("send_false_to") == n.name {
				return rank + 1
			}
		}
		return rank
	}
	slices.SortStableFunc(ends, func(a, b *node) int { return rank(a) - rank(b) })
	return ends
}
