package kettle

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
)

// node is one of the transformation's steps, with its enabled hops.
type node struct {
	*element
	name, kind string
	from, to   []*node
	// errors is its error handling, if that is on, and errorsTo the step that gets the rows.
	errors   *element
	errorsTo *node
}

func (n *node) String() string { return fmt.Sprintf("step %q (%s)", n.name, n.kind) }

// translator says how one type of step is carried over.
type translator struct {
	translate func(*step)
	role      role
}

// role is what the graph has to know of a type of step.
type role uint8

const (
	needsRows role = 1 << iota
	rowWise        // it treats each row alone, so several copies of it give the same rows
	twoSided       // it fetches its inputs itself
	writes
)

// translators holds the types by their ids. Each adds itself from its own file.
var translators = map[string]translator{}

func register(translate func(*step), role role, kinds ...string) {
	for _, kind := range kinds {
		translators[strings.ToLower(kind)] = translator{translate, role}
	}
}

func (n *node) translator() translator { return translators[strings.ToLower(n.kind)] }

func (m *importer) readGraph() error {
	for _, e := range slices.Concat(m.root.all("step"), m.root.all("transform")) {
		n := &node{element: e, name: e.get("name"), kind: e.get("type")}
		if m.named[n.name] != nil {
			return fmt.Errorf("two steps are named %q", n.name)
		}
		m.nodes, m.named[n.name] = append(m.nodes, n), n
	}
	if len(m.nodes) == 0 {
		return errors.New("it has no steps")
	}
	if len(m.nodes) > MaxSteps {
		return diag.Errorf("it has %s", diag.Count(len(m.nodes), "step")).Hintf("the limit is %s", diag.Number(MaxSteps))
	}
	for _, hop := range m.root.all("order/hop") {
		from, to := m.named[hop.get("from")], m.named[hop.get("to")]
		if hop.off("enabled") {
			continue
		}
		if from == nil || to == nil {
			return fmt.Errorf("the hop from %q to %q names a step that is not there", hop.get("from"), hop.get("to"))
		}
		if !slices.Contains(from.to, to) {
			from.to, to.from = append(from.to, to), append(to.from, from)
		}
	}
	for _, handling := range slices.Concat(m.root.all("step_error_handling/error"), m.root.all("transform_error_handling/error")) {
		if n := m.named[handling.get("source_step", "source_transform")]; n != nil && handling.on("is_enabled") {
			if target := m.named[handling.get("target_step", "target_transform")]; slices.Contains(n.to, target) {
				n.errors, n.errorsTo = handling, target
			}
		}
	}
	m.dropUnconnected()
	return m.refuseLoops()
}

// dropUnconnected leaves out the steps that are on no hop, which Kettle runs only if there is no hop at all.
func (m *importer) dropUnconnected() {
	alone := func(n *node) bool { return n.from == nil && n.to == nil }
	if !slices.ContainsFunc(m.nodes, func(n *node) bool { return !alone(n) }) {
		return
	}
	m.nodes = slices.DeleteFunc(m.nodes, func(n *node) bool {
		if alone(n) {
			addOnce(&m.notes, n.String()+": left out, since no enabled hop touches it")
		}
		return alone(n)
	})
}

func (m *importer) refuseLoops() error {
	waiting := map[*node]int{}
	ready := slices.DeleteFunc(slices.Clone(m.nodes), func(n *node) bool { return n.from != nil })
	for ; len(ready) > 0; ready = ready[1:] {
		for _, next := range ready[0].to {
			waiting[next]++
			if waiting[next] == len(next.from) {
				ready = append(ready, next)
			}
		}
	}
	for _, n := range m.nodes {
		if waiting[n] < len(n.from) {
			return fmt.Errorf("the hops that lead to %s make a loop", n)
		}
	}
	return nil
}

// ends returns the steps that write rows or pass them nowhere: outputs first, and last those on a side branch.
func (m *importer) ends() []*node {
	ends := slices.DeleteFunc(slices.Clone(m.nodes), func(n *node) bool { return n.to != nil && n.translator().role&writes == 0 })
	rank := func(n *node) (rank int) {
		if n.translator().role&writes == 0 {
			rank++
		}
		for ; len(n.from) > 0; n = n.from[0] {
			if before := n.from[0]; before.errorsTo == n || before.get("send_false_to") == n.name {
				return rank + 2
			}
		}
		return rank
	}
	slices.SortStableFunc(ends, func(a, b *node) int { return rank(a) - rank(b) })
	return ends
}

// flow returns the rows that one step sends to another, or that end in it if to is nil.
func (m *importer) flow(n, to *node) *flow {
	hop := [2]*node{n, to}
	if m.flows[hop] == nil {
		s := &step{importer: m, node: n, flow: &flow{}, target: to}
		s.run()
		m.flows[hop] = s.flow
	}
	return m.flows[hop]
}

func (s *step) run() {
	t := s.translator()
	if t.role&twoSided == 0 {
		s.merge(s.from)
	}
	switch {
	case t.translate == nil:
		s.refuse("there is no translation for this type of step")
	case t.role&needsRows != 0 && s.from == nil:
		s.refuse("no hop leads to it")
	default:
		t.translate(s)
		s.checkSettings(t.role)
	}
	if s.broken { // the steps after it are still checked, but not against its columns
		s.flow = &flow{broken: true, open: true}
		return
	}
	s.dropScaffold()
	if s.target == nil && s.output == nil {
		s.spellAll()
	}
	s.deal()
	if s.size > spec.MaxValues {
		s.refuse("with each stream written out wherever it is used, the recipe would pass the limit of %s", diag.Count(spec.MaxValues, "value"))
	}
}

// checkSettings refuses what a step has switched on and its translator has not dealt with.
func (s *step) checkSettings(role role) {
	if !s.broken {
		for _, tag := range s.unreadOptions() {
			s.refuse("the option %s cannot be carried over", tag)
		}
	}
	if copies := s.get("copies"); copies != "" && copies != "1" && role&rowWise == 0 {
		s.refuse("it runs in %s copies, each of which sees only some rows", copies)
	}
	if method := s.get("partitioning/method"); method != "" && !strings.EqualFold(method, "none") {
		s.refuse("partitioning cannot be carried over")
	}
	if s.errorsTo != nil && !s.routesErrors {
		s.refuse("its error handling, which sends rows to %q, cannot be carried over; see on_error and --rejects", s.errorsTo.name)
	}
}

// deal keeps the target's share of the rows, where a step hands them out in turn and does not copy them.
func (s *step) deal() {
	targets := slices.DeleteFunc(slices.Clone(s.to), func(n *node) bool { return n == s.errorsTo })
	turn := slices.Index(targets, s.target)
	if s.routed || len(targets) < 2 || turn < 0 || s.off("distribute") {
		return
	}
	s.note("it deals its rows out in turn to %d steps, and so does the recipe", len(targets))
	row := s.number()
	s.add("filter", "where", fmt.Sprintf("(%s - 1) %% %d = %d", row.ref(), len(targets), turn))
	s.drop(row.name)
}
