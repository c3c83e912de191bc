package sparksql

import "strings"

// Spark's JSON functions turn 2.50 into 2.5, so JSON is cut up by regular expressions
// instead, one level at a time, and every token keeps its spelling.

// maxJSONDepth is how deep JSON may nest on a cluster. Java's patterns do not recurse.
const maxJSONDepth = 32

const jsonString = `"(?:[^"\\]++|\\.)*+"`

// jsonValue returns the pattern of any one value in valid JSON.
func jsonValue() string {
	const opening, closing = `[\[{](?:[^"\[\]{}]++|` + jsonString, `)*+[\]}]`
	nested := strings.Repeat(opening+"|", maxJSONDepth-1) + opening + strings.Repeat(closing, maxJSONDepth)
	return jsonString + `|[^\s,:"\[\]{}]++|` + nested
}

// jsonValid is whether text is one JSON value. Spark's parser does not mind what follows one.
func (s *spark) jsonValid(text string) string {
	return s.let(text, func(text string) string {
		return "(try_parse_json(" + text + ") IS NOT NULL AND " + s.matches(text, `\s*(?:`+jsonValue()+`)\s*`) + ")"
	})
}

// jsonParts returns an array's elements, or an object's names and values by turns.
func (s *spark) jsonParts(value string) string {
	return s.fill("if(left(@1, 1) IN ('{', '['), regexp_extract_all(@1, @2, 1), NULL)", value, s.Text(`\G\s*[\[{,:]\s*(`+jsonValue()+`)`))
}

func (s *spark) jsonUnquote(token string) string {
	return s.fill(`if(contains(@1, '\\'), get_json_object(concat('[', @1, ']'), '$[0]'), substr(@1, 2, length(@1) - 2))`, token)
}

func (s *spark) jsonQuote(text string) string {
	return s.fill("substr(@1, 2, length(@1) - 2)", "to_json(array("+text+"))")
}

func (s *spark) jsonCompact(value string) string {
	return "regexp_replace(" + value + ", " + s.Text(`(`+jsonString+`)|\s+`) + ", '$1')"
}

// jsonCell returns a string as its content, and anything else as its JSON text.
func (s *spark) jsonCell(value string) string {
	return s.let(value, func(value string) string {
		return "CASE WHEN startswith(" + value + `, '"') THEN ` + s.jsonUnquote(value) +
			" WHEN left(" + value + ", 1) IN ('{', '[') THEN " + s.jsonCompact(value) + " WHEN " + value + " <> 'null' THEN " + value + " END"
	})
}
