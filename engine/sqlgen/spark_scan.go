package sqlgen

import (
	"fmt"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// Table is a source as a cluster reads it.
type Table struct {
	// Name is for people, and holds no password.
	Name string
	// Layout is a *Delimited, JSONLines, Parquet, Database or Inline.
	Layout any
	// Small says that planning has seen all its rows.
	Small bool
}

// Tabled is what the source of an engine.Scan has to be, for a cluster to read it.
type Tabled interface {
	Table() *Table
}

// Files is the files at a path, which may be a folder or a glob. They are read in the order of their names.
type Files struct {
	Path    string
	Several bool
	// Encoding is Java's name for that of their text, unless it is UTF-8.
	Encoding string
}

// Delimited is CSV and its kin.
type Delimited struct {
	Files
	Delimiter string
	// Skipped is the number of lines above the header, or above the first row. Header is its text, if there is one.
	Skipped int
	Header  string
	// Trailing is the number of delimiters that may end a line without starting a cell.
	Trailing  int
	KeepBlank bool
	// Multiline says that quoted cells hold line breaks, so one task has to find all of a file's rows.
	Multiline bool
}

// JSONLines is a document on each line.
type JSONLines struct {
	Files
	Paths rel.Paths
}

// Parquet is files whose columns have the given types of Spark's.
type Parquet struct {
	Files
	Types []string
}

// Database is a query over JDBC whose columns are all text, named c0, c1 and so on.
type Database struct {
	// Options is for Spark's reader. It holds the password.
	Options map[string]string
	// Key is a further column that orders the rows. Without one, a single task reads them in order.
	Key string
	// Singles lists the columns that are 32-bit floats, spelt as if they had 64.
	Singles []int
}

// Inline is rows of cells, in which nil is null.
type Inline [][]*string

// ViewName returns the name by which a query reads the one of its Tables at a position, if that is a Database.
func ViewName(table int) string { return fmt.Sprintf("database%d", table+1) }

func (s *spark) scan(node *engine.Scan) *Relation {
	source, ok := node.Source.(Tabled)
	if !ok {
		return s.refused(node, "it cannot read %s", node.Source)
	}
	table, step := source.Table(), s.step
	s.tables, s.step = append(s.tables, table), diag.Step{}
	defer func() { s.step = step }()
	var out *Relation
	switch layout := table.Layout.(type) {
	case *Delimited:
		out = s.delimited(table, layout, len(node.Columns))
	case JSONLines:
		lines := s.lines(layout.Files)
		walk := jsonWalk{spark: s, rows: lines.Relation, paths: layout.Paths, inSource: true}
		document := s.bind(walk.rows, s.trimmed(lines.text))
		out = s.where(walk.rows, document+" <> ''")
		walk.rows = out
		out.Columns = walk.run(document, len(node.Columns), "in "+table.Name)
	case Parquet:
		out = s.parquet(node, layout)
	case Database:
		out = s.database(layout, len(node.Columns))
	case Inline:
		out = s.inline(layout, len(node.Columns))
	}
	for i, words := range node.Nulls {
		if words != nil {
			c, blanked := s.over(out, "")
			cell, list := out.Columns[i].Cell(), " IN ("+s.texts(words)+")"
			out, blanked.Columns[i] = blanked, s.changed(c, out.Columns[i], cell+list+" OR "+s.trimmed(cell)+list, "NULL")
		}
	}
	return out
}

// textLines is a relation of lines, with the names of its columns.
type textLines struct {
	*Relation
	file, number, text string
}

// TextRelation returns what a query reads the lines of some files from. A carriage return stays in its line.
func TextRelation(path string) string { return "text." + SparkName(path) + ` WITH ('lineSep' = '\n')` }

// from adds the CTE that reads files. Row numbers rise within a file.
func (s *spark) from(relation string, files Files, number string) (*cte, textLines) {
	c := s.with(relation)
	read := textLines{Relation: &Relation{Name: c.name}, file: s.add(c, "_metadata.file_path"), number: s.add(c, number)}
	read.Order = []OrderKey{{SQL: read.number}}
	if files.Several {
		read.Order = slices.Insert(read.Order, 0, OrderKey{SQL: "url_decode(replace(" + read.file + ", '+', '%2B'))"})
		read.Order[0].SQL = s.bind(read.Relation, read.Order[0].SQL)
	}
	return c, read
}

// rowInPartition counts a partition's rows from 0.
const rowInPartition = "(monotonically_increasing_id() & 8589934591)"

// lines numbers each line by its split and its place in that. Spark's own ids do not follow the order of splits.
func (s *spark) lines(files Files) textLines {
	c, read := s.from(TextRelation(files.Path), files, fmt.Sprintf("shiftleft(_metadata.file_block_start div %d, 33) + %s", s.SplitBytes, rowInPartition))
	decoded := "if(is_valid_utf8(value), value, " + s.stop("_metadata.file_path", s.Text(": the text is not UTF-8; state the source's encoding")) + ")"
	if files.Encoding != "" {
		decoded = "decode(binary(value), " + s.Text(files.Encoding) + ")"
	}
	read.text = s.add(c, decoded)
	return read
}

// stitched joins the lines that are one row, because a quote is open at the end of each but the last.
func (s *spark) stitched(lines textLines) textLines {
	soFar := " OVER (PARTITION BY " + lines.file + " ORDER BY " + lines.number + " ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)"
	quotes := s.bind(lines.Relation, s.fill(`length(@1) - length(replace(@1, '"'))`, lines.text))
	starts := s.bind(lines.Relation, "(sum("+quotes+")"+soFar+" - "+quotes+") % 2 = 0")
	first := s.bind(lines.Relation, "max(if("+starts+", "+lines.number+", NULL))"+soFar)
	keys := []string{lines.file, first}
	rows := textLines{Relation: &Relation{Order: slices.Clone(lines.Order)}, file: lines.file, number: first}
	rows.Order[len(rows.Order)-1].SQL = first
	if len(rows.Order) > 1 {
		keys = append(keys, rows.Order[0].SQL)
	}
	c := s.with(lines.Name+" GROUP BY "+strings.Join(keys, ", "), keys...)
	rows.Name, rows.text = c.name, s.add(c, "listagg("+lines.text+`, '\n') WITHIN GROUP (ORDER BY `+lines.number+")")
	return rows
}

// delimited cuts lines into cells itself. Spark's reader of CSV takes empty text for null, and lets ragged rows through.
func (s *spark) delimited(table *Table, layout *Delimited, width int) *Relation {
	rows := s.lines(layout.Files)
	if layout.Skipped > 0 {
		rows.Relation = s.where(rows.Relation, fmt.Sprintf("%s >= %d", rows.number, layout.Skipped))
	}
	if layout.Multiline {
		rows = s.stitched(rows)
	}
	line := s.bind(rows.Relation, s.fill(`if(endswith(@1, '\r'), left(@1, length(@1) - 1), @1)`, rows.text))
	fault := func(complaint string) string {
		return s.stop(rows.file, "': the row '", quoted(line), s.Text(complaint))
	}

	delimiter, pad := javaLiteral(layout.Delimiter), " *+"
	if bare, spaced := strings.CutSuffix(layout.Delimiter, " "); spaced && strings.TrimSpace(bare) != "" {
		delimiter = javaLiteral(bare) + " ?+"
	} else if layout.Delimiter[0] == ' ' {
		pad = ""
	} else if layout.Delimiter == "," {
		delimiter = "," // String.split needs no pattern for it
	}
	cell := pad + `"(?:[^"]++|"")*+"` + pad + `|(?!` + pad + `")(?:(?!` + delimiter + `)[^\r\n])*+`
	flawed := fault(" has a stray quote or line break")
	if !layout.Multiline {
		flawed = "raise_error(" + s.Text(OpenQuote+table.Name) + ")"
	}
	// An unquoted cell with nothing in it is null.
	cells := s.bind(rows.Relation, s.fill(`CASE WHEN NOT contains(@1, '"') AND NOT contains(@1, '\r') THEN split(@1, @2, -1) `+
		`WHEN @3 THEN regexp_extract_all(concat(@4, @1), @5, 1) ELSE @6 END`, line, s.Text(delimiter),
		s.matches(line, "(?:"+cell+")(?:"+delimiter+"(?:"+cell+"))*+"), s.Text(layout.Delimiter), s.Text(`\G`+delimiter+"("+cell+")"), flawed))

	var keep strings.Builder
	if layout.Header != "" {
		fmt.Fprintf(&keep, " WHEN %s = %d THEN if(%s = %s, false, %s)", rows.number, layout.Skipped, line, s.Text(layout.Header),
			fault(" is not the first file's header, and a cluster does not line columns up by name; use an append step"))
	}
	if width > 1 {
		fmt.Fprintf(&keep, ` WHEN size(%[1]s) = 1 AND %[2]s RLIKE r'(?U)\A\s*\z' THEN false`, cells, line)
	}
	if width > 1 && !layout.KeepBlank {
		fmt.Fprintf(&keep, " WHEN %s[0] = '' AND array_join(%[1]s, '') = '' THEN false", cells)
	}
	fmt.Fprintf(&keep, " WHEN size(%[1]s) = %[2]d OR size(%[1]s) BETWEEN %[2]d AND %[3]d AND array_join(slice(%[1]s, %[2]d + 1, %[4]d), '') = '' THEN true",
		cells, width, width+layout.Trailing, layout.Trailing)
	out := s.where(rows.Relation, "CASE"+keep.String()+" ELSE "+fault(fmt.Sprintf(" does not have the header's %d cells, and a cluster pads no row", width))+" END")

	c, out := s.over(out, "")
	unquote := `CASE WHEN startswith(ltrim(@1), '"') THEN replace(substr(trim(@1), 2, length(trim(@1)) - 2), '""', '"') WHEN @1 <> '' THEN @1 END`
	for i := range width {
		out.Columns = append(out.Columns, &Column{Cell: once(func() string {
			return s.add(c, strings.ReplaceAll(unquote, "@1", fmt.Sprintf("%s[%d]", cells, i)))
		})})
	}
	return out
}

// ParquetType returns the type of a column that Spark describes by the given name.
func ParquetType(name string) rel.Type {
	var digits, scale int
	if _, err := fmt.Sscanf(name, "decimal(%d,%d)", &digits, &scale); err == nil {
		t := rel.Exact(scale)
		t.Wide = digits > rel.NarrowDigits
		return t
	}
	if strings.Contains(name, "<") {
		return rel.Of(rel.JSON)
	}
	kind, known := map[string]rel.Kind{
		"tinyint": rel.Integer, "smallint": rel.Integer, "int": rel.Integer, "bigint": rel.Integer, "float": rel.Float, "double": rel.Float,
		"boolean": rel.Boolean, "date": rel.Date, "timestamp": rel.Timestamp, "timestamp_ntz": rel.Timestamp,
	}[name]
	if !known {
		kind = rel.Text
	}
	return rel.Type{Kind: kind, Wide: name == "bigint"}
}

func (s *spark) parquet(node *engine.Scan, layout Parquet) *Relation {
	c, read := s.from("parquet."+SparkName(layout.Path), layout.Files, "_metadata.row_index")
	for i, column := range node.Columns {
		value, t := SparkName(column.Name), ParquetType(layout.Types[i])
		cell := text(value)
		switch {
		case t.Kind == rel.JSON:
			cell = "to_json(" + value + ", map('ignoreNullFields', 'false'))"
		case t.Kind == rel.Float: // widening a 32-bit one would turn 0.1 into 0.10000000149
			cell = s.Spell("double("+cell+")", t)
		case layout.Types[i] == "timestamp":
			cell = "concat(" + cell + ", '+00')"
		case layout.Types[i] == "binary":
			cell = "validate_utf8(" + cell + ")"
		}
		read.Columns = append(read.Columns, &Column{Cell: once(func() string { return s.add(c, cell) })})
	}
	return read.Relation
}

func (s *spark) database(layout Database, width int) *Relation {
	c, key := s.with(ViewName(len(s.tables)-1)), layout.Key
	if key == "" {
		key = "monotonically_increasing_id()"
	}
	out := &Relation{Name: c.name, Order: []OrderKey{{SQL: s.add(c, key)}}}
	for i := range width {
		// Without its view's name, the column could be taken for one that this query has named.
		cell := text(fmt.Sprintf("%s.c%d", c.from, i))
		if slices.Contains(layout.Singles, i) {
			cell = s.Spell("double(string(float("+cell+")))", rel.Of(rel.Float))
		}
		out.Columns = append(out.Columns, &Column{Cell: once(func() string { return s.add(c, cell) })})
	}
	return out
}

func (s *spark) inline(rows Inline, width int) *Relation {
	names := []string{s.name("c")}
	out := &Relation{Order: []OrderKey{{SQL: names[0]}}}
	for range width {
		names = append(names, s.name("c"))
		out.Columns = append(out.Columns, &Column{Cell: named(names[len(names)-1])})
	}
	values := []string{"(0" + strings.Repeat(", ''", width) + ")"} // it gives the columns their type
	for i, row := range rows {
		constants := []string{fmt.Sprint(i + 1)}
		for _, cell := range row {
			constants = append(constants, "NULL")
			if cell != nil {
				constants[len(constants)-1] = s.Text(*cell)
			}
		}
		values = append(values, "("+strings.Join(constants, ", ")+")")
	}
	out.Name = s.with("VALUES "+strings.Join(values, ", ")+" AS inline("+strings.Join(names, ", ")+") WHERE "+names[0]+" > 0", "*").name
	return out
}
