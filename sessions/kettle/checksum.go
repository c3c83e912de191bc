package kettle

import (
	"cmp"
	"fmt"
	"strings"

	"decant/engine/formula"
)

var digests = map[string]string{"MD5": "md5", "SHA-1": "sha1", "SHA-256": "sha256"}

// sums holds the checksums that are Integers, each as a query's expression over a list of bytes.
// CRC32 takes eight rounds for a byte, of which the first mixes the byte in.
var sums = map[string]string{
	"CRC32": "xor(list_reduce(flatten(list_transform(%s, lambda byte: [byte, 0, 0, 0, 0, 0, 0, 0])), " +
		"lambda crc, byte: xor(xor(crc, byte) >> 1, (xor(crc, byte) & 1) * 3988292384), 4294967295), 4294967295)",
	"ADLER32": "list_reduce(%s, lambda sums, byte: " +
		"((sums >> 16) + (sums & 65535) + byte) %% 65521 * 65536 + ((sums & 65535) + byte) %% 65521, cast(1 as bigint))",
}

// bytesOf returns a query's expression for the list of bytes that some hexadecimal digits stand for.
func bytesOf(digits string) string {
	return "list_transform(regexp_extract_all(" + digits + ", '..'), lambda pair: cast('0x' || pair as bigint))"
}

// addChecksum hashes the text of some fields, or of all.
func addChecksum(s *step) {
	digest, sum := digests[s.get("checksumtype")], sums[s.get("checksumtype")]
	if digest == "" && sum == "" {
		s.refuse("the checksum %s cannot be carried over", s.get("checksumtype"))
	}
	columns := s.columnsAt("fields/field/name")
	if columns == nil {
		columns = s.allColumns("hashes")
	}
	hashed := s.kettleHashed
	if s.isHop {
		hashed = s.hopHashed
	}
	name := s.freeName(s.get("resultfieldName"))
	s.markRead("compatibilityMode")
	if sum != "" {
		c := s.derive(name, format{kind: integer}, hashed(columns))
		s.recompute(c, fmt.Sprintf(sum, bytesOf("hex(cast("+c.ref()+" as text))")))
		return
	}
	c := s.derive(name, format{kind: text}, digest+"("+hashed(columns)+")")
	switch result := strings.ToLower(s.get("resultType")); result {
	case "hexadecimal":
		if !s.isHop && !s.off("compatibilityMode") {
			s.refuse("the compatibility mode cannot be carried over")
		}
	case "", "string": // The bytes in decimal, as in 227-176-196.
		s.recompute(c, "array_to_string("+bytesOf(c.ref())+", '-')")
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
		if method == "PENTAHO_STRINGS" && !c.kind.mayBeText() {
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
