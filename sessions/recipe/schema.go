package recipe

import (
	"slices"

	"maps"

	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sources"
)

type object = map[string]any

func ref(name string) object { return object{"$ref": "#/$defs/" + name} }

// Schema returns the JSON Schema of a recipe, made from the same declarations that check one.
func Schema() map[string]any {
	top := schemaOf(spec.Describe(&Top{}))
	fields := top["properties"].(object)
	fields["version"], fields["source"], fields["steps"] = object{"const": Version}, ref("source"), ref("steps")
	fields["output"] = object{"anyOf": []any{ref("output"), object{"type": "array", "items": ref("output")}}}

	top["anyOf"] = []any{object{"required": []string{sourceKey}}, object{"required": []string{spec.StepsKey}}}

	beside := object{noteKey: ref("scalar"), disabledKey: schemaOf(&spec.Field{Shape: spec.BoolShape})}
	var oneKind []any
	for _, kind := range slices.Concat(steps.Kinds(), []*steps.Kind{steps.TodoKind}) {
		step := schemaOf(kind.Fields())
		step["description"] = kind.Summary
		beside[kind.Name], oneKind = step, append(oneKind, object{"required": []string{kind.Name}})
	}
	top["$schema"], top["title"] = "https://json-schema.org/draft/2020-12/schema", "decant recipe"
	top["$defs"] = object{
		// A scalar means its text, whatever type YAML would give it.
		"scalar":      object{"type": []string{"string", "number", "boolean", "null"}},
		"reference":   object{"type": "string", "pattern": `\$\{`},
		"source":      kindsSchema(sources.Sources, nil),
		"otherSource": kindsSchema(sources.Sources, object{spec.StepsKey: ref("steps")}),
		"output":      kindsSchema(sources.Outputs, object{FromKey: ref("scalar")}),
		"steps": object{
			"type":  []string{"array", "null"},
			"items": object{"type": "object", "properties": beside, "additionalProperties": false, "oneOf": oneKind},
		},
	}
	return top
}

func kindsSchema[T any](kinds sources.Kinds[T], more object) object {
	var choices []any
	for _, kind := range kinds {
		choice := schemaOf(kind.Fields())
		choice["type"], choice["description"] = "object", kind.Summary
		maps.Copy(choice["properties"].(object), more)
		choices = append(choices, choice)
	}
	return object{"oneOf": choices}
}

func schemaOf(field *spec.Field) object {
	either := func(choices ...any) object { return object{"anyOf": choices} }
	switch {
	case field.Choices != nil:
		return either(object{"enum": field.Choices}, ref("reference"))
	case field.Shape == spec.BoolShape:
		return either(object{"enum": []any{true, false, "true", "false", "yes", "no"}}, ref("reference"))
	case field.Shape == spec.IntShape:
		return either(object{"type": "integer"}, ref("reference"))
	case field.IsScalar():
		return ref("scalar")
	case field.Shape == spec.ListShape:
		return either(object{"type": "array", "items": schemaOf(field.Item)}, schemaOf(field.Item))
	case field.Shape == spec.MapShape:
		pairs := object{"type": []string{"object", "null"}, "additionalProperties": schemaOf(field.Item)}
		if field.Any {
			return either(pairs, schemaOf(field.Item))
		}
		return pairs
	case field.Shape == spec.SourceShape:
		return ref("otherSource")
	case field.Shape == spec.RecordShape && field.ShortField() != nil:
		return either(recordSchema(field), ref("scalar"))
	case field.Shape == spec.RecordShape:
		return recordSchema(field)
	}
	return object{}
}

func recordSchema(record *spec.Field) object {
	properties, required := object{}, []string{}
	for i := range record.Fields {
		field := &record.Fields[i]
		schema := schemaOf(field)
		schema["description"] = field.Help
		if field.Required {
			required = append(required, field.Name)
		}
		properties[field.Name] = schema
	}
	return object{"type": []string{"object", "null"}, "properties": properties, "required": required, "additionalProperties": false}
}
