package kettle

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"decant/internal/lazy"
)

var lineRange = lazy.Regexp(`^(\d{1,10})(?:\.\.(\d{1,10}))?$`)

// sampleRows keeps the rows whose numbers are in a list such as 1,5..9.
func sampleRows(s *step) {
	row := s.numberRowsAs(cmp.Or(s.get("linenumfield"), "_row"))
	tests := []string{"false"}
	for part := range strings.SplitSeq(s.resolve(s.get("linesrange")), ",") {
		switch bounds := lineRange().FindStringSubmatch(part); {
		case bounds == nil:
			s.note("%q is no number or range, and is passed over as it is in Kettle", part)
		case bounds[2] == "":
			tests = append(tests, row.ref()+" = "+bounds[1])
		default:
			tests = append(tests, fmt.Sprintf("%s between %s and %s", row.ref(), bounds[1], bounds[2]))
		}
	}
	s.filter(strings.TrimPrefix(strings.Join(tests, " or "), "false or "))
	if s.get("linenumfield") == "" {
		s.drop(row.name)
	}
}

// cloneRows follows each row with its copies. A list with an item for each of them is split into rows.
func cloneRows(s *step) {
	copies := fmt.Sprint(s.intSetting(s.get("nrclones"), 0))
	if s.on("nrcloneinfield") {
		c := s.column(s.get("nrclonefield"))
		if c.kind != unknown && !c.kind.isNumber() {
			s.refuse("%q is no number", c.name)
		}
		copies = fmt.Sprintf("if(%s is null, error('the number of clones is null'), %s)", c.ref(), asInteger(c.ref(), c.kind))
	}
	items := s.derive(s.freeName("_copies"), format{kind: text}, "'x' || repeat(',x', "+copies+")")
	place := s.set(column{name: s.freeName("_place")})
	s.add("split", "column", items.name, "separator", ",", "rows", true, "position", place.name)
	if s.on("addcloneflag") {
		s.derive(s.freeName(s.get("cloneflagfield")), format{kind: boolean}, place.ref()+" > 1")
	}
	if s.on("addclonenum") {
		s.derive(s.freeName(s.get("clonenumfield")), format{kind: integer}, place.ref()+" - 1")
	}
	s.drop(items.name, place.name)
}

// flatten spreads a field of every few rows over as many columns. The other fields are those of the last of these rows.
func flatten(s *step) {
	source := s.column(s.get("field_name"))
	targets := s.ofEachField("name")
	if targets == nil {
		s.refuse("it has no fields")
		return
	}
	value := column{name: s.freeName("_value"), format: source.format} // A target may take the field's name.
	s.rename([]string{source.name}, []string{value.name})
	row, total := s.numberAndCountRows()
	batch := s.derive(s.freeName("_batch"), format{kind: integer}, fmt.Sprintf("(%s - 1) // %d", row.ref(), len(targets)))
	var made []string
	for i, target := range targets {
		cell := fmt.Sprintf("if((%s - 1) %% %d = %d, %s, null)", row.ref(), len(targets), i, value.ref())
		made = append(made, s.choose(s.freeName(target), source.format, cell).name)
	}
	s.add("fill", "columns", made, "direction", "down", "by", []string{batch.name})
	s.filter(fmt.Sprintf("%s %% %d = 0 or %[1]s = %[3]s", row.ref(), len(targets), total.ref()))
	s.drop(value.name, row.name, total.name, batch.name)
}

// numberAndCountRows adds two working columns: each row's number, and how many rows there are.
func (s *step) numberAndCountRows() (row, total column) {
	return s.numberRows(), s.running(s.freeName("_rows"), "count", nil)
}

// lastRow adds working columns, and returns their names and the condition that holds for the last row alone.
func (s *step) lastRow() (isLast string, working []string) {
	row, total := s.numberAndCountRows()
	return row.ref() + " = " + total.ref(), []string{row.name, total.name}
}

func identifyLastRow(s *step) {
	isLast, working := s.lastRow()
	s.derive(s.freeName(s.get("resultfieldname")), format{kind: boolean}, isLast)
	s.drop(working...)
}

// block passes on the last row, or all of them.
func block(s *step) {
	if s.on("pass_all_rows") {
		return
	}
	isLast, working := s.lastRow()
	s.filter(isLast)
	s.drop(working...)
}

// detectEmptyStream gives one row of nulls if no row comes, and otherwise none.
func detectEmptyStream(s *step) {
	s.add("limit", "rows", 1)
	s.query("select input.* from (select 1) left join input on true where not exists (from input)")
}

func addSequence(s *step) {
	const usualMaximum = 999_999_999
	s.markRead("use_counter")
	counter := func(n *node) string { return cmp.Or(n.get("counter_name"), n.get("valuename")) }
	for _, other := range s.nodes {
		if other != s.node && other.kind == s.kind && counter(other) == counter(s.node) {
			s.refuse("it shares its counter with %q, and which of them gets a number is left to chance", other.name)
		}
	}
	setting := func(tag string, usual int64) int64 {
		value, err := strconv.ParseInt(cmp.Or(strings.TrimSpace(s.resolve(s.get(tag))), strconv.FormatInt(usual, 10)), 10, 64)
		if err != nil {
			s.refuse("%s is no whole number", tag)
		}
		return value
	}
	start := setting("start_at", 1)
	increment := setting("increment_by", 1)
	maximum := setting("max_value", usualMaximum)
	c := s.numberRowsAs(s.get("valuename"))
	turn := "(" + c.ref() + " - 1)"
	startsOver := increment > 0 && maximum > start && maximum < usualMaximum || increment < 0 && maximum < start
	if startsOver {
		turn = fmt.Sprintf("(%s %% %d)", turn, (maximum-start)/increment+1)
	} else if start == 1 && increment == 1 {
		return
	}
	s.derive(c.name, c.format, fmt.Sprintf("%d + %s * (%d)", start, turn, increment))
}
