package sparksql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/sqlgen"
	"decant/internal/lazy"
)

func (s *spark) scan(node *engine.Scan) *sqlgen.Relation {
	source, ok := node.Source.(Tabled)
	if !ok {
		return s.refused(node, "it cannot read %s", node.Source)
	}
	table := source.Table()
	s.tables = append(s.tables, table)
	// A fault in a source is not that of the step which reads it.
	step := s.Step
	defer func() { s.Step = step }()
	s.Step = diag.Step{}
	out := table.Layout.read(s, table, node.Columns)
	for i, words := range node.Nulls {
		if words != nil {
			c, blanked := s.Over(out, "")
			cell := out.Columns[i].Cell()
			listed := " IN (" + s.texts(words) + ")"
			blanked.Columns[i] = s.changed(c, out.Columns[i], cell+listed+" OR "+s.trimmed(cell)+listed, "NULL")
			out = blanked
		}
	}
	return out
}

// from adds the CTE that reads files, in the order of their names. number is SQL that rises with the rows of one file.
func (s *spark) from(relation string, files Files, number string) (*sqlgen.CTE, textLines) {
	c := s.With(relation)
	read := textLines{Relation: &sqlgen.Relation{Name: c.Name}, file: s.Add(c, "_metadata.file_path"), number: s.Add(c, number)}
	read.Order = []sqlgen.OrderKey{{SQL: read.number}}
	if files.Several {
		read.Order = slices.Insert(read.Order, 0, sqlgen.OrderKey{SQL: "url_decode(replace(" + read.file + ", '+', '%2B'))"})
		read.Order[0].SQL = s.bind(read.Relation, read.Order[0].SQL)
	}
	return c, read
}

// rowInPartition counts a partition's rows from 0.
const rowInPartition = "(monotonically_increasing_id() & 8589934591)"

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
	if name == "binary" {
		return rel.Type{Kind: rel.Text, Spelling: rel.Hex}
	}
	kind, known := map[string]rel.Kind{
		"tinyint": rel.Integer, "smallint": rel.Integer, "int": rel.Integer, "bigint": rel.Integer, "float": rel.Float, "double": rel.Float,
		"boolean": rel.Boolean, "date": rel.Date, "timestamp": rel.Timestamp, "timestamp_ntz": rel.Timestamp,
	}[name]
	if !known {
		kind = rel.Text
	}
	return rel.Type{Kind: kind, Wide: name == "bigint", Zoned: name == "timestamp"}
}

// nestedBytes matches the name of a list, struct or map type that holds bytes.
var nestedBytes = lazy.Regexp(`[<:,]binary[>,]`)

func (layout Parquet) read(s *spark, _ *Table, columns rel.Schema) *sqlgen.Relation {
	c, read := s.from("parquet."+Identifier(layout.Path), layout.Files, "_metadata.row_index")
	for i, column := range columns {
		value := Identifier(column.Name)
		t := ParquetType(layout.Types[i])
		cell := text(value)
		switch {
		case t.Kind == rel.JSON:
			cell = "to_json(" + value + ", map('ignoreNullFields', 'false'))"
		case t.Kind == rel.Float: // widening a 32-bit one would turn 0.1 into 0.10000000149
			cell = s.FormatValue("double("+cell+")", t)
		case layout.Types[i] == "timestamp":
			cell = "concat(" + cell + ", '+00')"
		case layout.Types[i] == "binary":
			cell = "concat(" + s.Text(`\x`) + ", lower(hex(" + value + ")))"
		}
		read.Columns = append(read.Columns, &sqlgen.Column{Cell: sync.OnceValue(func() string {
			if t.Kind == rel.JSON && nestedBytes().MatchString(layout.Types[i]) {
				return s.refuse("it spells the bytes inside column %q differently", column.Name)
			}
			return s.Add(c, cell)
		})})
	}
	return read.Relation
}

func (layout Database) read(s *spark, _ *Table, columns rel.Schema) *sqlgen.Relation {
	view := ViewName(len(s.tables) - 1)
	c := s.With(view)
	key := cmp.Or(layout.Key, "monotonically_increasing_id()")
	out := &sqlgen.Relation{Name: c.Name, Order: []sqlgen.OrderKey{{SQL: s.Add(c, key)}}}
	for i := range columns {
		// Without its view's name, the column could be taken for one that this query has named.
		cell := text(fmt.Sprintf("%s.c%d", view, i))
		if slices.Contains(layout.Singles, i) {
			cell = s.FormatValue("double(string(float("+cell+")))", rel.Of(rel.Float))
		}
		out.Columns = append(out.Columns, &sqlgen.Column{Cell: sync.OnceValue(func() string { return s.Add(c, cell) })})
	}
	return out
}

func (layout Inline) read(s *spark, _ *Table, columns rel.Schema) *sqlgen.Relation {
	names := []string{s.NewName("c")}
	out := &sqlgen.Relation{Order: []sqlgen.OrderKey{{SQL: names[0]}}}
	for range columns {
		names = append(names, s.NewName("c"))
		out.Columns = append(out.Columns, &sqlgen.Column{Cell: named(names[len(names)-1])})
	}
	values := []string{"(0" + strings.Repeat(", ''", len(columns)) + ")"} // this row gives the columns their type, and is left out
	for i, row := range layout {
		constants := []string{fmt.Sprint(i + 1)}
		for _, cell := range row {
			constants = append(constants, "NULL")
			if cell != nil {
				constants[len(constants)-1] = s.Text(*cell)
			}
		}
		values = append(values, "("+strings.Join(constants, ", ")+")")
	}
	out.Name = s.With("VALUES "+strings.Join(values, ", ")+" AS inline("+strings.Join(names, ", ")+") WHERE "+names[0]+" > 0", "*").Name
	return out
}
