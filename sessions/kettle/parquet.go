package kettle

import (
	"cmp"
	"strings"

	"decant/engine/spec"
	"decant/sessions/recipe"
)

// parquetInput adds the rows of the file that each row names.
func parquetInput(s *step) {
	fields := s.all("fields/field")
	if fields == nil {
		s.refuse("it has no fields")
		return
	}
	s.filesNamedBy(s.column(s.get("filename_field")), func(part *step, path string) {
		part.start(recipe.Source{Fields: spec.Mapping("file", path, "format", "parquet")})
		part.open = true
		part.pickAs("source_field", "target_field")
		for i, c := range part.columns {
			part.convert(c, part.formatOf(fields[i]))
		}
	})
}

func parquetOutput(s *step) {
	s.refuseSet(s.element, "partition_fields/partition_field/name")
	name := s.get("filename_base")
	if s.on("filename_include_copy") {
		name += "-00"
	}
	if s.on("filename_include_split") {
		name += "-0001"
		s.note("all its rows go into the first of its numbered files")
	}
	extension := "." + cmp.Or(s.get("filename_ext"), "parquet")
	codecFirst := s.on("filename_compression_before_extension")
	switch codec := strings.ToUpper(s.get("compression_codec")); {
	case codec == "", codec == "UNCOMPRESSED":
	case codec != "SNAPPY":
		s.note("the file is not compressed with %s, and its name does not say so", codec)
	case codecFirst:
		extension = ".snappy" + extension
	default:
		extension += ".snappy"
	}
	path := s.outputFile(name + extension)
	if s.target != nil {
		return
	}
	s.output = recipe.NewOutput(spec.Mapping("file", path, "format", "parquet"))
	s.pickAs("source_field", "target_field")
	s.note("the columns get decant's Parquet types, so a Number may be a decimal where Hop writes a double")
}
