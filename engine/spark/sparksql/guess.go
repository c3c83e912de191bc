package sparksql

import (
	"fmt"
	"strings"

	"decant/engine/cells"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// mayHaveType matches the text that a Guesser might take for something other than a word.
const mayHaveType = `(?s:(?:[-+.,(\s\p{Sc}−－＋（]|\p{L}{1,3}(?=[\p{Sc}.]))*(?:\p{L}{1,3}\s?-?)?[\d０-９].*|\p{L}{2,10}[.,]{0,2}[ /-](?:\p{L}{3,10}\.? +)?\d.*)|(?i:true|false)`

// fits returns a condition like cells.AllFit. It may be false for a cell that does fit, which only costs a second plan.
func (s *spark) fits(column *sqlgen.Column, t rel.Type, pinned bool) string {
	if !t.Trusted() {
		return "false"
	}
	if t.Amounts || t.Spelling.MisleadsAsText() || t.Kind == rel.Duration { // only all rows tell whether these hold
		return "false"
	}
	if t.Kind == rel.JSON {
		return "true"
	}
	fits := s.withFastPath(column.Cell(), t, func(string) string { return "true" }, func(text string) string {
		holds := "false"
		switch {
		case t.Kind == rel.Text:
			holds = "NOT " + s.matches(text, mayHaveType)
		case t.Kind != rel.Unknown:
			holds = s.read(text, t) + " IS NOT NULL"
		}
		if t.Kind == rel.Timestamp && !t.Zoned {
			holds += " AND NOT " + s.matches(text, `.*[:时].*`+zonePattern)
		}
		if t.Kind.IsNumber() && !pinned {
			holds += " AND NOT " + s.matches(text, padded)
		}
		return "(coalesce(" + text + ", '') = '' OR " + holds + ")"
	})
	if t.Kind.IsNumber() && !t.Long {
		fits = "(" + fits + " AND " + s.isShort(column.Cell()) + ")"
	}
	switch {
	case column.Quoted == nil || pinned || t.Kind.IsTime():
		return fits
	case t.Kind == rel.Text:
		return "(" + fits + " AND " + column.Quoted() + " IS NOT FALSE)"
	}
	return "(" + fits + " AND " + column.Quoted() + " IS NOT TRUE)"
}

// isShort returns a condition that fails for every cell of which cells.Number.IsLong holds.
func (s *spark) isShort(cell string) string {
	const condition = `(coalesce(length(@1), 0) <= %[1]d OR @1 RLIKE r'\A-?\d+\.\d+\z' OR regexp_count(@1, r'\d') <= %[1]d)`
	return s.fill(fmt.Sprintf(condition, rel.FloatDigits), text(cell))
}

// typed checks the guessed types that the outcome depends on.
func (s *spark) typed(node *rel.Typed) *sqlgen.Relation {
	in := s.Input(node, node.Input)
	out := new(*in)
	before := node.Input.Schema()
	out.Columns = make([]*sqlgen.Column, len(in.Columns))
	for i, column := range in.Columns {
		t := node.Columns[i].Type
		out.Columns[i] = column
		if t != before[i].Type {
			out.Columns[i] = &sqlgen.Column{Cell: column.Cell, Quoted: column.Quoted}
		}
	}
	var checks []string
	for _, i := range node.Checked(s.uses[node]) {
		checks = append(checks, s.fits(in.Columns[i], node.Columns[i].Type, node.Pinned[i]))
	}
	return s.checked(out, checks)
}

// checked returns in, whose run ends as a wrong guess unless every condition holds for every row.
func (s *spark) checked(in *sqlgen.Relation, conditions []string) *sqlgen.Relation {
	if len(conditions) > 0 {
		in = s.where(in, "if("+strings.Join(conditions, " AND ")+", true, "+raiseWrongGuess+")")
	}
	return in
}

// MaxShapes is the most cells of one column that Witnesses gives.
const MaxShapes = 2000

// Witnesses returns the query for the first cell of each shape, such as 99.9 or 9999-99-99. These few cells give the
// same types and JSON keys as all would. A row has the column's index, the cell, its form and the number of cells like it.
func (q *Query) Witnesses() string {
	s := q.spark
	rows := s.ascending(s.Result)
	ordinal := s.bind(rows, ordinalOf(rows))
	var table []string
	for i, column := range rows.Columns {
		table = append(table, fmt.Sprintf("%d, %s, %s", i, text(column.Cell()), quotedOf(column)))
	}
	stacked := s.With(rows.Name, ordinal, fmt.Sprintf("stack(%d, %s) AS (position, cell, quoted)", len(table), strings.Join(table, ", ")))
	rows = &sqlgen.Relation{Name: stacked.Name}
	cell := s.bind(rows, s.trimmed("cell"))
	placeholders := s.texts(strings.Split(strings.ToLower(strings.Join(cells.Placeholders(), "\n")), "\n"))
	// A shape keeps the number of digits. It marks a leading zero, and a part of a date that is too large for a month.
	const marked = `regexp_replace(regexp_replace(@1, r'\A(?:1[3-9]|[23]\d)(?=[-/]\d\d?[-/])|` +
		`(?<=\A\d\d?[-/])(?:1[3-9]|[23]\d)(?=[-/])|(?<=\A[-+]?)0', '#'), r'\p{L}{2,}', 'a')`
	shape := s.fill("CASE WHEN startswith(@1, '{') AND quoted IS FALSE THEN schema_of_variant(try_parse_json(@1)) "+
		"WHEN startswith(@1, '[') THEN '[' "+
		"WHEN lower(@1) IN (@2) THEN '-' WHEN lower(@1) IN ('true', 'false') THEN 'true' "+
		"WHEN length(@1) <= 100 AND @3 THEN translate("+marked+", '012345678', '999999999') ELSE 'word' END",
		cell, placeholders, s.matches(cell, mayHaveType))
	shapes := s.With(rows.Name+" WHERE "+cell+" <> '' GROUP BY position, quoted, "+shape,
		"position", "quoted", "min(struct("+ordinal+" AS at, cell)) AS earliest", "count(*) AS cells")
	ranked := s.With(shapes.Name, "*", "row_number() OVER (PARTITION BY position ORDER BY cells DESC, earliest) AS place")
	s.Result = s.where(&sqlgen.Relation{Name: ranked.Name, Order: []sqlgen.OrderKey{{SQL: "earliest"}}}, fmt.Sprintf("place <= %d", MaxShapes))
	return s.SQL([]string{text("position"), "earliest.cell", text("quoted"), text("cells")}, true, nil)
}
