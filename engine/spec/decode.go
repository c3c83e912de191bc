package spec

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/engine/extract"
)

// ValueError is an error about one value of a recipe.
type ValueError struct {
	Value *Value
	Err   error
}

func (e *ValueError) Error() string { return e.Err.Error() }

func (e *ValueError) Unwrap() error { return e.Err }

// At ties an error to a value, unless it is tied to one already.
func At(value *Value, err error) error {
	if _, tied := errors.AsType[*ValueError](err); tied || err == nil {
		return err
	}
	return &ValueError{Value: value, Err: err}
}

// Decode fills the struct that into points at from a mapping, which may be nil.
func Decode(mapping *Value, into any, params Params) error {
	return params.decode(cmp.Or(mapping, Mapping()), Describe(into), reflect.ValueOf(into).Elem(), "")
}

// AsWritten returns those fields of a mapping that T declares, with their references unresolved.
// It is for a recipe that is still being edited, so a field that is missing or malformed is left zero.
func AsWritten[T any](mapping *Value) T {
	var declaration T
	into := reflect.ValueOf(&declaration).Elem()
	for _, field := range Describe(&declaration).Fields {
		if value := mapping.Get(field.Name); !value.IsEmpty() && field.index != nil {
			_ = Params{Unresolved: true}.decode(value, &field, into.FieldByIndex(field.index), field.Name) // Decode reports it
		}
	}
	return declaration
}

func (p Params) decode(v *Value, f *Field, into reflect.Value, name string) error {
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	wrongShape := func(want string) *diag.Error { return diag.Usagef("%s takes %s", strings.TrimSpace(name), want) }
	switch f.Shape {
	case SourceShape, TreeShape:
		into.Field(0).Set(reflect.ValueOf(v))
		return nil
	case ListShape:
		return p.decodeList(v, f, into, name)
	case MapShape:
		if !v.IsMapping() && !f.Any {
			return At(v, wrongShape("a mapping, as in {name: value}"))
		}
		if !v.IsMapping() {
			v = Mapping("*", v)
		}
		return p.decodeMap(v, f, into, name)
	case RecordShape:
		if short := f.ShortField(); short != nil && v.IsScalar() {
			v = Mapping(short.Name, v)
		} else if !v.IsMapping() && !v.IsEmpty() {
			return At(v, wrongShape("a mapping of "+diag.List(f.Names())))
		}
		for key := range v.Pairs() {
			if f.Field(key) == nil {
				return At(v.Key(key), diag.Unknown("field", key, f.Names()))
			}
		}
		return p.decodeRecord(v, f, into)
	default:
		if !v.IsScalar() {
			return At(v, wrongShape("one value").Hintf("put quotes around text that starts with [ or {"))
		}
		if cell, ok := into.Addr().Interface().(*Cell); ok {
			cell.Null = v.IsEmpty() || v.spellsNull()
			if cell.Null {
				return nil
			}
			into = into.FieldByName("Text")
		}
		return At(v, p.decodeScalar(v.text, f, into, name))
	}
}

func (p Params) decodeList(v *Value, f *Field, into reflect.Value, name string) error {
	items := v.parts
	if !v.IsList() {
		items = []*Value{v}
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if err := p.decode(item, f.Item, into.Index(i), name); err != nil {
			return err
		}
	}
	return nil
}

func (p Params) decodeMap(v *Value, f *Field, into reflect.Value, name string) error {
	into.Set(reflect.MakeSlice(into.Type(), v.Len(), v.Len()))
	for i := range v.Len() {
		if err := p.decode(v.parts[2*i], &Field{}, into.Index(i).Field(0), name); err != nil {
			return err
		}
		if err := p.decode(v.parts[2*i+1], f.Item, into.Index(i).Field(1), name); err != nil {
			return err
		}
	}
	return nil
}

// decodeRecord sets a struct's fields from a mapping, and passes over the keys that it does not declare.
func (p Params) decodeRecord(v *Value, f *Field, into reflect.Value) error {
	for i := range f.Fields {
		field := &f.Fields[i]
		value := v.Get(field.Name)
		if value.IsEmpty() && field.Default != "" {
			value = Scalar(field.Default)
		}
		if field.Nullable && value != nil && value.IsEmpty() {
			value = Cell{Null: true}.Value()
		}
		if field.Required && (value.IsEmpty() || field.Shape != TextShape && value.text == "" && value.Len() == 0) {
			return At(v, diag.Usagef("%s is missing: %s", field.Name, lowerFirst(field.Help)))
		}
		if value.IsEmpty() || field.index == nil {
			continue
		}
		if err := p.decode(value, field, into.FieldByIndex(field.index), field.Name); err != nil {
			return err
		}
	}
	for _, index := range f.unions {
		for _, member := range into.FieldByIndex(index).Addr().Interface().(Union).Members() {
			if err := p.decodeRecord(v, Describe(member), reflect.ValueOf(member).Elem()); err != nil {
				return err
			}
		}
	}
	return nil
}

func lowerFirst(text string) string {
	return strings.ToLower(text[:min(1, len(text))]) + text[min(1, len(text)):]
}

func (p Params) decodeScalar(written string, f *Field, into reflect.Value, name string) error {
	p.Unresolved = p.Unresolved || f.late
	text, err := p.resolve(written, f.Shape)
	switch {
	case err != nil:
		return err
	case p.Unresolved && HasReference(text): // its value cannot be checked yet
		if into.Kind() == reflect.String {
			into.SetString(text)
		}
	case f.Shape == BoolShape:
		value, known := map[string]bool{"true": true, "yes": true, "false": false, "no": false}[strings.ToLower(text)]
		into.SetBool(value)
		if !known {
			return diag.Usagef("%s is true or false, not %q", name, text)
		}
	case f.Shape == IntShape:
		value, err := strconv.Atoi(text)
		into.SetInt(int64(value))
		if err != nil {
			return diag.Usagef("%s is a whole number, not %q", name, text)
		}
	case f.Choices != nil && !slices.Contains(f.Choices, text):
		return diag.Unknown(name, text, f.Choices)
	default:
		into.SetString(text)
	}
	return nil
}

func (p Params) resolve(text string, shape Shape) (string, error) {
	if p.Unresolved {
		return text, nil
	}
	switch shape {
	case FormulaShape, TemplateShape:
		_, err := p.Text(text)
		return text, err
	case FileShape:
		path, err := p.Resolve(text)
		if path.Value == "-" || path.Value == "" || strings.Contains(path.Value, "://") { // a cluster reads URLs
			return path.Value, err
		}
		return p.Locate(path.Value, path), err
	case JSONPathShape:
		return p.Expand(text, func(param Param) string { return inJSONPath(text[:param.Offset], param.Value) })
	default:
		return p.Text(text)
	}
}

var (
	closedQuotes = regexp.MustCompile(`^(?:[^"']|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')*`)
	jsonNumber   = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
)

// inJSONPath writes a parameter as a value in a path, given the path up to it.
func inJSONPath(before, value string) string {
	switch closed := len(closedQuotes.FindString(before)); {
	case before == "": // the parameter is the path
		return value
	case closed < len(before):
		return extract.Escape(value, rune(before[closed]))
	case jsonNumber.MatchString(value), strings.HasSuffix(before, ".") && extract.Member(value)[0] == '.':
		return value
	}
	return fmt.Sprintf("'%s'", extract.Escape(value, '\''))
}
