package sparksql

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// textLines is a relation of lines, with the SQL names of each line's file, number and text.
type textLines struct {
	*sqlgen.Relation
	file, number, text string
}

// TextRelation returns what a query reads the lines of some files from. A carriage return stays in its line.
func TextRelation(path string) string { return "text." + Identifier(path) + ` WITH ('lineSep' = '\n')` }

// lines numbers each line by its split and its place in that. Spark's own ids do not follow the order of splits.
func (s *spark) lines(files Files) textLines {
	number := fmt.Sprintf("shiftleft(_metadata.file_block_start div %d, 33) + %s", s.SplitBytes, rowInPartition)
	c, read := s.from(TextRelation(files.Path), files, number)
	notUTF8 := fault{reason: ": the text is not UTF-8", hint: "state the source's encoding"}
	decoded := "if(is_valid_utf8(value), value, " + s.stop("_metadata.file_path", s.faultText(notUTF8)) + ")"
	if files.Encoding != "" {
		decoded = "decode(binary(value), " + s.Text(files.Encoding) + ")"
	}
	read.text = s.Add(c, decoded)
	return read
}

// stitched joins the lines that are one row, because a quote is open at the end of each but the last.
func (s *spark) stitched(lines textLines) textLines {
	soFar := " OVER (PARTITION BY " + lines.file + " ORDER BY " + lines.number + " ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)"
	quotes := s.bind(lines.Relation, s.fill(`length(@1) - length(replace(@1, '"'))`, lines.text))
	starts := s.bind(lines.Relation, "(sum("+quotes+")"+soFar+" - "+quotes+") % 2 = 0")
	first := s.bind(lines.Relation, "max(if("+starts+", "+lines.number+", NULL))"+soFar)
	keys := []string{lines.file, first}
	rows := textLines{Relation: &sqlgen.Relation{Order: slices.Clone(lines.Order)}, file: lines.file, number: first}
	rows.Order[len(rows.Order)-1].SQL = first
	if len(rows.Order) > 1 {
		keys = append(keys, rows.Order[0].SQL)
	}
	c := s.With(lines.Name+" GROUP BY "+strings.Join(keys, ", "), keys...)
	rows.Name = c.Name
	rows.text = s.Add(c, "listagg("+lines.text+`, '\n') WITHIN GROUP (ORDER BY `+lines.number+")")
	return rows
}

func (layout JSONLines) read(s *spark, table *Table, columns rel.Schema) *sqlgen.Relation {
	lines := s.lines(layout.Files)
	document := s.bind(lines.Relation, s.trimmed(lines.text))
	out := s.where(lines.Relation, document+" <> ''")
	walk := jsonWalk{spark: s, rows: out, paths: layout.Paths, inSource: true}
	out.Columns = walk.run(document, len(columns), "in "+table.Name)
	return out
}

// read cuts lines into cells with patterns. Spark's reader of CSV takes empty text for null, and lets ragged rows through.
func (layout *Delimited) read(s *spark, table *Table, columns rel.Schema) *sqlgen.Relation {
	rows := s.lines(layout.Files)
	if layout.Skipped > 0 {
		rows.Relation = s.where(rows.Relation, fmt.Sprintf("%s >= %d", rows.number, layout.Skipped))
	}
	if layout.Multiline {
		rows = s.stitched(rows)
	}
	rows.text = s.bind(rows.Relation, s.fill(`if(endswith(@1, '\r'), left(@1, length(@1) - 1), @1)`, rows.text))
	cells := s.bind(rows.Relation, layout.cut(s, table, rows))
	c, out := s.Over(s.where(rows.Relation, layout.isData(s, rows, cells, len(columns))), "")

	// An unquoted cell with nothing in it is null.
	const unquote = `CASE WHEN startswith(ltrim(@1), '"') THEN replace(substr(trim(@1), 2, length(trim(@1)) - 2), '""', '"') ` +
		`WHEN @1 <> '' THEN @1 END`
	for i := range columns {
		out.Columns = append(out.Columns, &sqlgen.Column{Cell: sync.OnceValue(func() string {
			return s.Add(c, strings.ReplaceAll(unquote, "@1", fmt.Sprintf("%s[%d]", cells, i)))
		})})
	}
	return out
}

// raiseForRow returns SQL that stops the run, with a reason that names the file and quotes the row.
func (s *spark) raiseForRow(rows textLines, complaint fault) string {
	return s.stop(rows.file, "': the row '", quoted(rows.text), s.faultText(complaint))
}

// cut returns the array of a row's cells, which still have their quotes.
func (layout *Delimited) cut(s *spark, table *Table, rows textLines) string {
	delimiter := javaLiteral(layout.Delimiter)
	pad := " *+" // the spaces that may stand around a quoted cell
	switch bare, spaced := strings.CutSuffix(layout.Delimiter, " "); {
	case spaced && strings.TrimSpace(bare) != "":
		delimiter = javaLiteral(bare) + " ?+"
	case layout.Delimiter[0] == ' ':
		pad = ""
	case layout.Delimiter == ",":
		delimiter = "," // Java splits by a plain character faster than by a pattern
	}
	cell := pad + `"(?:[^"]++|"")*+"` + pad + `|(?!` + pad + `")(?:(?!` + delimiter + `)[^\r\n])*+`
	wellFormed := s.matches(rows.text, "(?:"+cell+")(?:"+delimiter+"(?:"+cell+"))*+")
	otherwise := s.raiseForRow(rows, fault{reason: " has a stray quote or line break"})
	if !layout.Multiline {
		otherwise = s.raiseOpenQuote(table, layout)
	}
	const template = `CASE WHEN NOT contains(@1, '"') AND NOT contains(@1, '\r') THEN split(@1, @2, -1) ` +
		`WHEN @3 THEN regexp_extract_all(concat(@4, @1), @5, 1) ELSE @6 END`
	return s.fill(template, rows.text, s.Text(delimiter), wellFormed, s.Text(layout.Delimiter), s.Text(`\G`+delimiter+"("+cell+")"), otherwise)
}

// isData returns the condition that a row is neither a header nor blank. A row of the wrong width stops the run.
func (layout *Delimited) isData(s *spark, rows textLines, cells string, width int) string {
	var cases strings.Builder
	if layout.Header != "" {
		otherHeader := s.raiseForRow(rows, fault{
			reason: " is not the first file's header, and a cluster does not line columns up by name",
			hint:   "use an append step",
		})
		fmt.Fprintf(&cases, " WHEN %s = %d THEN if(%s = %s, false, %s)",
			rows.number, layout.Skipped, rows.text, s.Text(layout.Header), otherHeader)
	}
	if width > 1 {
		fmt.Fprintf(&cases, ` WHEN size(%[1]s) = 1 AND %[2]s RLIKE r'(?U)\A\s*\z' THEN false`, cells, rows.text)
	}
	if !layout.KeepBlank {
		fmt.Fprintf(&cases, ` WHEN %[1]s[0] RLIKE %[2]s AND forall(%[1]s, cell -> cell RLIKE %[2]s) THEN false`, cells, `r'(?U)\A\s*(?:"\s*"\s*)?\z'`)
	}
	if suspect := s.suspect(layout.Guard, rows.text, cells); suspect != "" {
		fmt.Fprintf(&cases, " WHEN %s THEN %s", suspect, s.stop("'cannot run on a cluster: '", rows.file, "': the row '", quoted(rows.text), s.faultText(fault{
			reason: " may be a total, a note, a rule or the header again",
			hint:   "if all rows are data, add totals: keep, footer: 0 and blank_rows: keep to the source",
		})))
	}
	fmt.Fprintf(&cases, " WHEN size(%[1]s) = %[2]d OR size(%[1]s) BETWEEN %[2]d AND %[3]d"+
		" AND array_join(slice(%[1]s, %[2]d + 1, %[4]d), '') = '' THEN true", cells, width, width+layout.Trailing, layout.Trailing)
	ragged := fault{reason: fmt.Sprintf(" does not have the header's %d cells, and a cluster pads no row", width)}
	return "CASE" + cases.String() + " ELSE " + s.raiseForRow(rows, ragged) + " END"
}

// suspect returns SQL that holds for the rows which a guard describes, or nothing if there are none.
func (s *spark) suspect(g engine.RowGuard, text, cells string) string {
	var suspects []string
	add := func(pattern, format string, args ...any) {
		if pattern != "" {
			suspects = append(suspects, fmt.Sprintf(format, append(args, s.Text("(?iu)"+pattern))...))
		}
	}
	filled := fmt.Sprintf(`filter(transform(%s, cell -> trim(BOTH '" ' FROM cell)), cell -> cell <> '')`, cells)
	add(g.Label, "exists(slice(%s, 1, %d), cell -> cell RLIKE %s)", filled, g.LabelColumns)
	add(g.Rule, "array_join(%s, '') RLIKE %s", cells)
	add(g.Note, "get(%s, 0) RLIKE %s", filled)
	add(g.Prose, "size(%[1]s) <= %[2]d AND exists(%[1]s, cell -> cell RLIKE %[3]s)", filled, g.Sparse)
	if suspects != nil { // Spark is slow at lambdas, so most rows are spared them
		const template = `((@1 RLIKE @2 OR array_contains(@3, '') OR array_contains(@3, '""')) AND (@4))`
		suspects = []string{s.fill(template, text, s.Text("(?i)"+g.Hint), cells, strings.Join(suspects, " OR "))}
	}
	if g.FirstName != "" {
		suspects = append(suspects, fmt.Sprintf("trim(BOTH '\ufeff\" ' FROM %s[0]) = %s", cells, s.Text(g.FirstName)))
	}
	if g.NeedsFirst {
		suspects = append(suspects, cells+"[0] = '' AND "+text+` RLIKE r'\A(?!.*\d[-/]\d)\PL*\d\PL*\z'`)
	}
	return strings.Join(suspects, " OR ")
}
