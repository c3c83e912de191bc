package kettle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"decant/engine/formula"
)

var digests = map[string]string{"MD5": "md5", "SHA-1": "sha1", "SHA-256": "sha256"}

// addChecksum hashes the text of some fields, or of all.
func addChecksum(s *step) {
	digest := digests[s.get("checksumtype")]
	if digest == "" {
		s.refuse("the checksum %s cannot be carried over", s.get("checksumtype"))
	}
	columns := s.columnsAt("fields/field/name")
	if columns == nil {
		if s.open {
			s.refuse("it hashes all the fields, and a query's are not known")
		}
		columns = slices.Clone(s.columns)
	}
	hashed := s.kettleHashed
	if s.isHop {
		hashed = s.hopHashed
	}
	c := s.derive(s.freeName(s.get("resultfieldName")), format{kind: text}, digest+"("+hashed(columns)+")")
	s.markRead("compatibilityMode")
	switch result := strings.ToLower(s.get("resultType")); result {
	case "hexadecimal":
		if !s.isHop && !s.off("compatibilityMode") {
			s.refuse("the compatibility mode cannot be carried over")
		}
	case "", "string": // The bytes in decimal, as in 227-176-196.
		s.recompute(c, fmt.Sprintf("array_to_string(list_transform(regexp_extract_all(%s, '..'), "+
			"lambda byte: cast('0x' || byte as integer)), '-')", c.ref()))
	default:
		s.refuse("a %s result cannot be carried over", result)
	}
}

// hopHashed returns the formula for the text that Hop hashes. It leaves nulls out, and is null if all the fields are.
func (s *step) hopHashed(columns []column) string {
	s.refuseSet(s.element, "prefix", "separator", "suffix")
	var parts []string
	for _, c := range columns {
		parts = append(parts, s.nativeString(c))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return fmt.Sprintf("if(coalesce(%s) is null, null, concat(%[1]s))", strings.Join(parts, ", "))
}

// kettleHashed is hopHashed for Kettle. Its methods that go by strings hash a null as the word null, and its other one fails.
func (s *step) kettleHashed(columns []column) string {
	method := "PENTAHO_STRINGS"
	if s.off("oldChecksumBehaviour") {
		method = "BYTES"
	}
	method = strings.ToUpper(cmp.Or(s.get("evaluationMethod"), method))
	var parts []string
	for _, c := range columns {
		if method == "PENTAHO_STRINGS" && c.kind != text && c.kind != unknown {
			s.refuse("%q is hashed as its mask and length write it, which cannot be carried over", c.name)
		}
		ofNull := "'null'"
		if method == "BYTES" {
			ofNull = "error(" + formula.Text(c.name+" is null, and has no checksum") + ")"
		}
		parts = append(parts, fmt.Sprintf("if(%s is null, %s, %s)", c.ref(), ofNull, s.nativeString(c)))
	}
	return fmt.Sprintf("concat_ws(%s, %s)", formula.Text(s.get("fieldSeparatorString")), strings.Join(parts, ", "))
}

// nativeString returns the formula for what Java's toString gives for a column's values.
func (s *step) nativeString(c column) string {
	switch c.kind {
	case text:
		return c.ref()
	case unknown:
		s.note("%q is taken to be text or whole numbers, since Java writes other values in its own way", c.name)
	case number, bigNumber, date:
		s.refuse("%q is a %s, and Java's own way of writing one cannot be carried over", c.name, c.typeName())
	}
	c.ignoresCase = false
	return "cast(" + asKey(c) + " as text)"
}
