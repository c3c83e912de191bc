package formula

import (
	"slices"
	"strings"
)

// Function is one that the manual lists. The names of its parameters say how each argument is read.
type Function struct {
	Signature string // optional parameters are in brackets, and … repeats the last
	Help      string
}

// Functions returns the listed functions. Any other scalar function of DuckDB's may be called too.
func Functions() []Function { return slices.Clone(functions) }

var functions = []Function{
	{"if(condition, value, value)", "The first value where the condition holds, else the second"},
	{"coalesce(value, …)", "The first value that is not null"},
	{"nullif(value, value)", "Null where the two are equal, else the first"},
	{"greatest(value, …)", "The largest value that is not null"},
	{"least(value, …)", "The smallest value that is not null"},

	{"length(text)", "The number of characters"},
	{"upper(text)", "In capitals"},
	{"lower(text)", "In small letters"},
	{"trim(text, [characters])", "Without spaces, or the given characters, at both ends"},
	{"ltrim(text, [characters])", "Without them at the start"},
	{"rtrim(text, [characters])", "Without them at the end"},
	{"left(text, count)", "The first characters"},
	{"right(text, count)", "The last characters"},
	{"substr(text, start, [count])", "The characters from a position, counted from 1"},
	{"lpad(text, count, fill)", "Filled on the left, or cut, to a length"},
	{"rpad(text, count, fill)", "Filled on the right, or cut, to a length"},
	{"repeat(text, count)", "The text several times over"},
	{"reverse(text)", "Back to front"},
	{"replace(text, old, new)", "With every old replaced by new"},
	{"translate(text, old, new)", "With each character of old replaced by that of new"},
	{"concat(text, …)", "The texts joined, skipping nulls; a || b is null if either is"},
	{"concat_ws(separator, text, …)", "The texts joined by a separator, skipping nulls"},
	{"split_part(text, separator, index)", "One of the parts between separators, counted from 1"},
	{"string_split(text, separator)", "The parts between separators, as a JSON array"},
	{"contains(text, part)", "Whether the text holds the part"},
	{"starts_with(text, part)", "Whether the text starts with the part"},
	{"ends_with(text, part)", "Whether the text ends with the part"},
	{"strpos(text, part)", "Where the part first stands, counted from 1, or 0"},
	{"regexp_matches(text, pattern, [flags])", "Whether a regular expression matches anywhere"},
	{"regexp_extract(text, pattern, [group])", "The first match, or one group of it"},
	{"regexp_replace(text, pattern, new, [flags])", `With the first match replaced, or all with flags 'g'; \1 is a group`},
	{"md5(text)", "The MD5 hash, in hexadecimal"},
	{"sha256(text)", "The SHA-256 hash, in hexadecimal"},

	{"abs(number)", "Without its sign"},
	{"sign(number)", "-1, 0 or 1"},
	{"round(number, [digits])", "Rounded, halves away from zero"},
	{"floor(number)", "Rounded down"},
	{"ceil(number)", "Rounded up"},
	{"trunc(number)", "Rounded towards zero"},
	{"format_number(number, mask)", "Rounded and written as in '#,##0.00', '000' or '0.0#': 0 is a digit, and # one that shows unless it is a needless zero"},
	{"sqrt(x)", "The square root"},
	{"pow(x, y)", "x to the power of y"},
	{"exp(x)", "e to the power of x"},
	{"ln(x)", "The natural logarithm"},
	{"log10(x)", "The logarithm to base 10"},

	{"today()", "The date on which the run started"},
	{"now()", "The second at which the run started"},
	{"year(date)", "The year"},
	{"quarter(date)", "The quarter, 1 to 4"},
	{"month(date)", "The month, 1 to 12"},
	{"week(date)", "The ISO week, 1 to 53"},
	{"day(date)", "The day of the month"},
	{"isodow(date)", "The day of the week, Monday 1 to Sunday 7"},
	{"hour(date)", "The hour"},
	{"minute(date)", "The minute"},
	{"second(date)", "The second"},
	{"last_day(date)", "The last day of the month"},
	{"date_part(unit, date)", "One part, such as 'year' or 'doy'"},
	{"date_trunc(unit, date)", "The start of the 'year', 'month', 'week', 'day' or 'hour'"},
	{"date_diff(unit, date, date)", "The number of unit boundaries from the first date to the second"},
	{"make_date(year, month, day)", "A date from its parts"},
	{"strftime(date, format)", "Written in a format such as '%Y/%m/%d'"},
	{"strptime(text, format)", "A timestamp read in such a format"},
	{"epoch(timestamp)", "Seconds since 1970"},
	{"to_timestamp(x)", "The timestamp for seconds since 1970"},

	{"json_extract_string(json, path)", "One value of JSON as text; the extract step keeps the spelling of numbers"},
	{"json_array_length(json, [path])", "The number of elements of a JSON array"},
}

// operators and other spellings are read like listed functions, but not shown.
var (
	operators = []Function{
		{Signature: "||(text, text)"}, {Signature: "~~(text, pattern)"}, {Signature: "!~~(text, pattern)"},
		{Signature: "~~*(text, pattern)"}, {Signature: "!~~*(text, pattern)"}, {Signature: "like_escape(text, pattern, text)"},
		{Signature: "regexp_full_match(text, pattern, [flags])"}, {Signature: "->>(json, value)"},
		{Signature: "array_extract(text, index)"}, {Signature: "array_slice(text, start, index)"},
		{Signature: "timezone(zone, date)"},
	}
	synonyms = map[string]string{
		"substring": "substr", "len": "length", "char_length": "length", "ifnull": "coalesce", "nvl": "coalesce",
		"position": "strpos", "instr": "strpos", "ceiling": "ceil", "power": "pow", "**": "pow", "^": "pow",
		"ucase": "upper", "lcase": "lower", "datediff": "date_diff", "datetrunc": "date_trunc",
		"datepart": "date_part", "split": "string_split",
	}
)

func lookup(name string) (Function, bool) {
	if synonym, ok := synonyms[name]; ok {
		name = synonym
	}
	for _, function := range slices.Concat(functions, operators) {
		if function.Name() == name {
			return function, true
		}
	}
	return Function{}, false
}

// Name returns the function's name.
func (f Function) Name() string {
	name, _, _ := strings.Cut(f.Signature, "(")
	return name
}

func (f Function) parameters() (names []string, repeats bool) {
	list, repeats := strings.CutSuffix(f.Signature[len(f.Name())+1:len(f.Signature)-1], ", …")
	return strings.Fields(strings.ReplaceAll(list, ",", "")), repeats
}

func (f Function) takes(args int) bool {
	names, repeats := f.parameters()
	return args >= len(names)-strings.Count(f.Signature, "[") && (repeats || args <= len(names))
}

// class is how an argument is read.
type class uint8

const (
	textClass class = iota
	countClass
	numberClass
	floatClass
	timeClass
	instantClass
	valueClass
)

var classes = map[string]class{
	"count": countClass, "start": countClass, "index": countClass, "group": countClass, "digits": countClass,
	"year": countClass, "month": countClass, "day": countClass,
	"number": numberClass, "x": floatClass, "y": floatClass, "date": timeClass, "timestamp": instantClass, "value": valueClass,
}

func (f Function) class(arg int) class {
	names, _ := f.parameters()
	return classes[strings.Trim(names[min(arg, len(names)-1)], "[]")]
}
