package kettle

import (
	"cmp"
	"slices"
	"strings"

	"decant/engine/formula"
	"decant/engine/spec"
	"decant/sessions/recipe"
)

func textFileOutput(s *step) {
	s.refuseSet(s.element, "endedLine", "file/splitevery")
	path := s.outputName()
	switch packing := s.get("compression"); strings.ToLower(packing) {
	case "", "none":
	case "gzip":
		path += ".gz"
	default:
		s.refuse("the compression %s cannot be carried over", packing)
	}
	output := s.dialect(s.outputFile(path))
	switch ending := cmp.Or(s.get("format"), "DOS"); strings.ToUpper(ending) {
	case "UNIX":
	case "DOS":
		output = output.With("line_ending", spec.Scalar("crlf"))
	default:
		s.refuse("the line ending %s cannot be carried over", ending)
	}
	if !s.on("header") {
		output = output.With("header", spec.Of(false))
	}
	unfixed := s.on("enclosure_fix_disabled")
	if s.on("enclosure_forced") && s.get("enclosure") != "" {
		output = output.With("quote", spec.Scalar("all"))
		s.note("numbers and dates get quotes too, where Kettle may put them only around text")
	} else if unfixed {
		s.note("a cell that needs quotes gets them")
	}
	fields := s.all("fields/field")
	if s.target != nil { // The steps after it get the rows as they came.
		return
	}
	s.output = recipe.NewOutput(output)
	if fields != nil {
		columns := s.columnsAt("fields/field/name")
		s.pick(columns, names(columns))
	} else if s.open {
		s.note("the dates and numbers of fields that the import does not know, such as a query's, are written as they come")
	}
	for i, c := range s.columns {
		if fields == nil {
			s.formatForOutput(c, field{})
		} else {
			f := s.fieldOf(fields[i])
			f.kind = s.formatOf(fields[i]).kind // An output's field with no type is not taken to be text.
			f.nullIf = fields[i].get("nullif")
			s.formatForOutput(c, f)
		}
	}
	if slices.ContainsFunc(s.ofEachField("length"), func(length string) bool { return length != "" && length[0] > '0' }) {
		s.note("cells are neither cut nor padded to their fields' lengths")
	}
}

// formatForOutput turns a column into the text that the output's field asks for.
func (s *step) formatForOutput(c column, f field) {
	if s.on("file/fast_dump") {
		f = field{}
	}
	if c.kind == unknown && f.kind != text {
		c.kind = f.kind
	}
	as := format{kind: text}.over(f.format).over(c.format)
	plainDigits := as.decimal != "," && (as.mask == "" || c.kind == integer && strings.Trim(as.mask, " #") == "")
	asRead := c.raw && f.mask == ""
	keepsNumber := c.kind.isNumber() && !c.nan && (asRead || plainDigits)
	if c.kind == text || c.kind == unknown && as.mask == "" || keepsNumber { // The cells need no conversion to text.
		as.kind = c.kind
	}
	c = s.convert(c, as)
	if f.nullIf != "" {
		c = s.derive(c.name, format{kind: text}, "coalesce(nullif(concat("+c.ref()+"), ''), "+formula.Text(f.nullIf)+")")
	}
	if c.kind == text {
		s.readText([]field{{name: c.name, format: c.format, trim: f.trim}})
	}
}
