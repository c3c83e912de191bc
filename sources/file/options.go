package file

import (
	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sources/formats"
)

func formatNames(keep func(*formats.Format) bool) (names []string) {
	for _, format := range all {
		if keep(format) {
			names = append(names, format.Name)
		}
	}
	return names
}

// ReadFormat is the name of a format that is read.
type ReadFormat string

// Choices implements spec.Chooser.
func (ReadFormat) Choices() []string {
	return formatNames(func(f *formats.Format) bool { return f.NewReader != nil })
}

// WriteFormat is the name of a format that is written.
type WriteFormat string

// Choices implements spec.Chooser.
func (WriteFormat) Choices() []string {
	return formatNames(func(f *formats.Format) bool { return f.NewWriter != nil })
}

// Readers holds the options for reading of every format, since a source may meet any.
type Readers struct {
	byFormat map[*formats.Format]formats.Reader
}

// For returns a format's reader.
func (r *Readers) For(format *formats.Format) formats.Reader {
	r.Members()
	return r.byFormat[format]
}

// Members implements spec.Union.
func (r *Readers) Members() []any {
	return members(&r.byFormat, func(f *formats.Format) func() formats.Reader { return f.NewReader })
}

// Writers holds the options for writing of every format.
type Writers struct {
	byFormat map[*formats.Format]formats.Writer
}

// For returns a format's writer.
func (w *Writers) For(format *formats.Format) formats.Writer {
	w.Members()
	return w.byFormat[format]
}

// Members implements spec.Union.
func (w *Writers) Members() []any {
	return members(&w.byFormat, func(f *formats.Format) func() formats.Writer { return f.NewWriter })
}

// members returns the options of each format that has a constructor. The first call makes them, and stores them in made.
func members[T any](made *map[*formats.Format]T, constructor func(*formats.Format) func() T) (list []any) {
	if *made == nil {
		*made = map[*formats.Format]T{}
	}
	for _, format := range all {
		create := constructor(format)
		if create == nil {
			continue
		}
		if _, known := (*made)[format]; !known {
			(*made)[format] = create()
		}
		list = append(list, (*made)[format])
	}
	return list
}

// insisted returns the format whose own options the recipe gives, and their names, or nil.
func (s *Source) insisted() (*formats.Format, string) {
	for _, format := range all {
		if reader, ok := s.Readers.For(format).(formats.Insistent); ok {
			if options, given := reader.Insists(); given {
				return format, options
			}
		}
	}
	return nil, ""
}

// RefuseForeign returns an error if the recipe gives options that make no sense in the format of the named file.
func (s *Source) RefuseForeign(format *formats.Format, name string) error {
	insisted, options := s.insisted()
	if insisted == nil || insisted == format || insisted.Syntax != "" && format.Syntax != "" {
		return nil
	}
	return diag.Usagef("%s are for %s, and %s is read as %s", options, insisted.Title, name, format.Name)
}

// checkOptions refuses a wrong value in the options of any format, even one that is not in use.
func checkOptions(union spec.Union) error {
	for _, options := range union.Members() {
		if checker, ok := options.(formats.Checker); ok {
			if err := checker.Check(); err != nil {
				return err
			}
		}
	}
	return nil
}
