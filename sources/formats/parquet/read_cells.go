package parquet

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"decant/engine/duck"
	"decant/engine/rel"
)

// int96Type is DuckDB's type for an INT96 that is read as a struct.
const int96Type = `STRUCT(date DATE, "time" TIME_NS)`

// cellSQL returns the SQL for a column's cells, and their type. An unknown type is left for the cells to tell.
func (c storedColumn) cellSQL(value string, column duck.ResultColumn, sqlType string) (string, rel.Type) {
	t := column.Type
	switch {
	case c.int96 && sqlType == int96Type: // some times may be finer than a timestamp holds
		return int96Text(value), rel.Type{Kind: rel.Timestamp, HasInvalid: true}
	case column.Nested:
		return c.jsonSQL(value, sqlType, 0), rel.Of(rel.JSON)
	case sqlType == "FLOAT":
		return dialect.FormatValue(widened(value), t), t
	case t.Kind == rel.Float:
		return dialect.FormatValue(value, t), t
	case sqlType == "BLOB":
		return hexText(value), rel.Type{Kind: rel.Text, Spelling: rel.Hex}
	case column.Zoned:
		return asText(value), rel.Instant()
	case sqlType == "TIMESTAMP_NS", sqlType == "TIMESTAMPTZ_NS", sqlType == "TIME", sqlType == "INTERVAL":
		return asText(value), rel.Type{}
	case t.Kind == rel.Decimal && t.Scale == 0:
		return asText(value), rel.Type{Kind: rel.Integer, Wide: t.Wide}
	case t.Kind == rel.Decimal:
		return decimalText(value, sqlType), t
	case t.Kind == rel.Other:
		return asText(value), rel.Of(rel.Text)
	}
	return asText(value), t
}

func asText(value string) string { return "CAST(" + value + " AS VARCHAR)" }

func asJSONText(value string) string { return asText("to_json(" + value + ")") }

func hexText(value string) string { return `('\x' || lower(hex(` + value + ")))" }

// widened goes by way of text, since a cast would turn a 32-bit 0.1 into 0.10000000149.
func widened(value string) string { return "CAST(" + asText(value) + " AS DOUBLE)" }

// decimalText puts back the zero that DuckDB leaves out of a DECIMAL(2,2), since .50 is no JSON.
func decimalText(value, sqlType string) string {
	if _, sizes := splitType(sqlType); sizes[0] == sizes[1] {
		return "replace(" + asText(value) + ", '.', '0.')"
	}
	return asText(value)
}

func int96Text(value string) string {
	return "(" + asText(field(value, 0)) + " || ' ' || " + asText(field(value, 1)) + ")"
}

func field(value string, index int) string {
	return fmt.Sprintf("struct_extract_at(%s, %d)", value, index+1)
}

// jsonSQL returns the SQL for a value's JSON text, which is null for null. It takes apart whatever holds a value
// that to_json would change: a float, a decimal, bytes, JSON or an INT96. depth is the number of lists around the value.
func (c storedColumn) jsonSQL(value, sqlType string, depth int) string {
	mentions := func(name string) bool { return strings.Contains(sqlType, name) }
	inner := func(value, sqlType string) string {
		return "coalesce(" + c.jsonSQL(value, sqlType, depth+1) + ", 'null')"
	}
	item := "item" + strconv.Itoa(depth)
	joined := func(list, each string) string {
		return "array_to_string(list_transform(" + list + ", lambda " + item + ": " + each + "), ',')"
	}
	name, arguments := splitType(sqlType)
	switch {
	case !c.int96 && !slices.ContainsFunc([]string{"FLOAT", "DOUBLE", "DECIMAL", "BLOB", "JSON"}, mentions):
	case c.int96 && sqlType == int96Type:
		return asJSONText(int96Text(value))
	case strings.HasSuffix(sqlType, "[]"):
		return "('[' || " + joined(value, inner(item, strings.TrimSuffix(sqlType, "[]"))) + " || ']')"
	case name == "MAP":
		key := inner(field(item, 0), arguments[0])
		key = "if(starts_with(" + key + `, '"'), ` + key + ", " + asJSONText(key) + ")"
		return "('{' || " + joined("map_entries("+value+")", key+" || ':' || "+inner(field(item, 1), arguments[1])) + " || '}')"
	case name == "STRUCT":
		members := make([]string, len(arguments))
		for i, argument := range arguments {
			key, memberType := splitMember(argument)
			members[i] = asJSONText(dialect.Text(key)) + " || ':' || " + inner(field(value, i), memberType)
		}
		return "CASE WHEN " + value + " IS NOT NULL THEN '{' || concat_ws(',', " + strings.Join(members, ", ") + ") || '}' END"
	case name == "DECIMAL":
		return decimalText(value, sqlType)
	case name == "JSON": // a line break in it can only be white space
		text := asText(value)
		return "if(json_valid(" + text + "), translate(" + text + ", chr(10) || chr(13), ''), " + asJSONText(text) + ")"
	case name == "BLOB":
		return asJSONText(hexText(value))
	case name == "FLOAT":
		return floatJSON(value, widened(value))
	case name == "DOUBLE":
		return floatJSON(value, value)
	}
	return asJSONText(value)
}

// floatJSON makes strings of NaN, Infinity and -Infinity, for which JSON has no number.
func floatJSON(value, double string) string {
	text := asJSONText(double)
	return "CASE WHEN isfinite(" + value + ") THEN " + text + ` ELSE '"' || ` + text + ` || '"' END`
}

// splitType takes apart a type such as MAP(VARCHAR, DECIMAL(9,2)).
func splitType(sqlType string) (name string, arguments []string) {
	name, rest, _ := strings.Cut(sqlType, "(")
	depth, start, quoted := 0, 0, false
	for i, c := range rest {
		switch {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case c == ')', c == ',' && depth == 0:
			arguments = append(arguments, strings.TrimSpace(rest[start:i]))
			start = i + 1
		}
	}
	return name, arguments
}

// structMember matches a struct's member: its name, which may be quoted, and its type.
var structMember = regexp.MustCompile(`(?s)^(?:"((?:[^"]|"")*)"|(\S+)) (.*)$`)

func splitMember(member string) (name, sqlType string) {
	match := structMember.FindStringSubmatch(member)
	if match == nil { // a struct whose members have no names
		return "", member
	}
	return strings.ReplaceAll(match[1], `""`, `"`) + match[2], match[3]
}
