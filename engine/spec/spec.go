// Package spec is how a step, source or output declares its fields: as a struct.
// Recipe validation, forms, the JSON Schema and the reference are all made from it.
//
// A field's name in a recipe is its Go name in snake case. Its tags are:
//
//	label    what a form calls it; by default its name, in words
//	help     one line for the form and the reference
//	default  its value when a recipe leaves it out
//	choices  the values that it may have, with | between them
//	means    a few words for some of the choices, as in "semi=rows with a match|anti=rows with none"
//	when     what makes a form show it: another field that is filled in, or one with some values, as in "op=lag|lead"
//	tells    the fields beside it that its proposed value goes with, as in "op|column"; a form drops it when one changes
//	form     "more" on a field that is folded away until it is asked for; "code" on SQL and the like, which wraps;
//	         "condition" on a Formula that can also be built as column, test and value;
//	         "other" on text, or a list of it, that names columns of the step's other side
//	spec     "required"; "short" on the field of a record that a lone scalar stands for;
//	         "any" on a map whose value may also be given alone, for the key *;
//	         "late" on a Template that may refer to a value which only its reader knows;
//	         "union" on a Union
//
// An embedded struct adds its fields.
package spec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// The types that a field can have besides string, bool, int, lists, maps and structs.
// A pointer to any of them is nil when the field is left out.
type (
	// Column is the name of one input column.
	Column string
	// Columns is a list of names or * patterns.
	Columns []Column
	// Formula is a SQL expression. Its parameters are resolved when it is compiled.
	Formula string
	// Template is text, such as a query or URL, whose reader resolves its parameters.
	Template string
	// Secret is text that a workbench saves only if it is a ${env:…} reference.
	Secret string
	// File is a path, which decoding makes relative to the working folder.
	File string
	// JSONPath is a path into JSON.
	JSONPath string
	// Source is a source with steps of its own, left for the session to open.
	Source struct{ *Value }
	// Tree is YAML of any shape.
	Tree struct{ *Value }
	// Map is a mapping in the order written.
	Map[T any] []Entry[T]
	// Renames is a mapping whose keys are input columns.
	Renames []Entry[string]
)

// StepsKey is the key under which a Source holds its steps.
const StepsKey = "steps"

// Union is a member of a struct that stands for the fields of other structs, such as the options of every format.
// A field that several of them declare alike is one field, which decoding sets in each.
type Union interface {
	// Members returns a pointer to each struct, the same at each call.
	Members() []any
}

// Chooser is a type of text whose choices are not known until run time.
type Chooser interface {
	Choices() []string
}

// Entry is one pair of a Map.
type Entry[T any] struct {
	Key   string
	Value T
}

// Shape is what a field holds.
type Shape uint8

// The shapes.
const (
	TextShape Shape = iota
	BoolShape
	IntShape
	ColumnShape
	FormulaShape
	TemplateShape
	SecretShape
	FileShape
	JSONPathShape
	ListShape
	MapShape
	RecordShape
	SourceShape
	TreeShape
)

// Field describes one field.
type Field struct {
	Name, Help string
	Shape      Shape
	Default    string
	Choices    []string
	Required   bool
	Short      bool    // a scalar in the place of its record stands for it
	Any        bool    // a map's value may be given alone
	ColumnKeys bool    // a map's keys are input columns
	Nullable   bool    // it is a Cell, which may be null
	Item       *Field  // of a list or map
	Fields     []Field // of a record
	Pointer    bool    // leaving it out differs from giving its zero value
	Form       Form

	late   bool    // decoding does not check its references
	index  []int   // of its member in the Go struct; nil if it belongs to a Union
	unions [][]int // of a record's members that are unions
}

// IsScalar reports whether the field holds one piece of text.
func (f *Field) IsScalar() bool { return f.Shape < ListShape }

// Names returns the names of a record's fields.
func (f *Field) Names() []string {
	names := make([]string, len(f.Fields))
	for i, field := range f.Fields {
		names[i] = field.Name
	}
	return names
}

// Field returns the named field of a record, or nil.
func (f *Field) Field(name string) *Field {
	if at := slices.Index(f.Names(), name); at >= 0 {
		return &f.Fields[at]
	}
	return nil
}

// Keeping returns the record with only the fields that keep accepts.
func (f *Field) Keeping(keep func(name string) bool) *Field {
	kept := *f
	kept.Fields = slices.DeleteFunc(slices.Clone(f.Fields), func(field Field) bool { return !keep(field.Name) })
	return &kept
}

// ShortField returns the field of a record that a lone scalar stands for, or nil.
func (f *Field) ShortField() *Field {
	if at := slices.IndexFunc(f.Fields, func(field Field) bool { return field.Short }); at >= 0 {
		return &f.Fields[at]
	}
	return nil
}

var (
	described sync.Map
	shapes    = map[reflect.Type]Shape{
		reflect.TypeFor[Column](): ColumnShape, reflect.TypeFor[Formula](): FormulaShape, reflect.TypeFor[Template](): TemplateShape,
		reflect.TypeFor[Secret](): SecretShape, reflect.TypeFor[File](): FileShape, reflect.TypeFor[JSONPath](): JSONPathShape,
		reflect.TypeFor[Source](): SourceShape, reflect.TypeFor[Tree](): TreeShape, reflect.TypeFor[Cell](): TextShape,
	}
)

// Describe returns the record that a struct, or a pointer to one, declares.
func Describe(declaration any) *Field {
	t := reflect.TypeOf(declaration)
	if known, ok := described.Load(t); ok {
		return known.(*Field)
	}
	field := describe(t)
	described.Store(t, &field)
	return &field
}

func describe(t reflect.Type) (f Field) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if shape, ok := shapes[t]; ok {
		return Field{Shape: shape, Nullable: t == reflect.TypeFor[Cell]()}
	}
	switch t.Kind() {
	case reflect.String:
		if chooser, ok := reflect.Zero(t).Interface().(Chooser); ok {
			f.Choices = chooser.Choices()
		}
	case reflect.Bool:
		f.Shape = BoolShape
	case reflect.Int:
		f.Shape = IntShape
	case reflect.Slice:
		item := t.Elem()
		f.Shape = ListShape
		if strings.HasPrefix(item.Name(), "Entry[") {
			f.Shape, f.ColumnKeys, item = MapShape, t == reflect.TypeFor[Renames](), item.Field(1).Type
		}
		f.Item = new(describe(item))
	case reflect.Struct:
		f.Shape = RecordShape
		for _, member := range reflect.VisibleFields(t) {
			switch {
			case !member.IsExported():
			case member.Tag.Get("spec") == "union":
				f.addUnion(member)
			case !member.Anonymous:
				f.Fields = append(f.Fields, describeMember(member))
			}
		}
	default:
		panic(fmt.Sprintf("spec: a field cannot have type %s", t))
	}
	return f
}

func (f *Field) addUnion(member reflect.StructField) {
	f.unions = append(f.unions, member.Index)
	for _, declaration := range reflect.New(member.Type).Interface().(Union).Members() {
		for _, field := range Describe(declaration).Fields {
			field.index = nil
			known := f.Field(field.Name)
			if known == nil {
				f.Fields = append(f.Fields, field)
			} else if known.Shape != field.Shape {
				panic(fmt.Sprintf("spec: the members of %s give %s two shapes", member.Type, field.Name))
			}
		}
	}
}

func describeMember(member reflect.StructField) Field {
	f, flags := describe(member.Type), strings.Split(member.Tag.Get("spec"), ",")
	f.Name, f.Help, f.Default, f.index = snakeCase(member.Name), member.Tag.Get("help"), member.Tag.Get("default"), member.Index
	f.Required, f.Short, f.Any = slices.Contains(flags, "required"), slices.Contains(flags, "short"), slices.Contains(flags, "any")
	f.late = slices.Contains(flags, "late")
	f.Pointer = member.Type.Kind() == reflect.Pointer
	f.Form = describeForm(member.Tag)
	if choices := member.Tag.Get("choices"); choices != "" && f.Item != nil {
		f.Item.Choices = strings.Split(choices, "|")
	} else if choices != "" {
		f.Choices = strings.Split(choices, "|")
	}
	return f
}

func snakeCase(name string) string {
	var snake strings.Builder
	for i, r := range name {
		if unicode.IsUpper(r) && i > 0 && unicode.IsLower(rune(name[i-1])) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	return snake.String()
}
