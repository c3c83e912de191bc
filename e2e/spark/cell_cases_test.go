package spark

// cellCase is a column v, a small recipe over it, and the result that the manual promises.
type cellCase struct {
	name string
	// cells holds the cells of v in in.csv, parted by " | ", and other those in other.csv. Both files number their rows in id.
	cells, other string
	// file names an input in testdata, in the place of cells.
	file string
	// source holds more fields of the source, and zone is the recipe's time zone.
	source, zone string
	steps        string
	// format, if set, is that of a file to write. Parquet is read back as CSV.
	format string
	// want holds the rows below the header, parted by " | ". If the run has to fail, stops holds a part of its complaint.
	want, stops string
}

// The recipes that many cases share.
const (
	inOrder = `{sort: {by: [v]}}, {select: {columns: [v]}}`
	summed  = `{group: {aggregates: [{op: sum, column: v}]}}`
	counted = `{group: {by: [v], aggregates: [{op: count}]}}`
	joined  = `{join: {with: {file: other.csv}, keys: [v]}}, {select: {columns: [right_id]}}`
	alone   = `{select: {columns: [v]}}`
)

// computed returns the steps that leave only the value of a formula.
func computed(formula string) string {
	return `{derive: {name: v, formula: "` + formula + `"}}, ` + alone
}

const (
	berlin = "Europe/Berlin"
	// Berlin's clocks went back from 03:00 to 02:00 on this night, and forward from 02:00 to 03:00 on the other.
	autumnNight = "2025-10-26T02:15:00+01:00 | 2025-10-26T02:45:00+02:00"
	springNight = "2025-03-30T03:15:00+02:00 | 2025-03-30T01:45:00+01:00"
)

var cellCases = []cellCase{
	{name: "grouped digits sort", cells: "1,234.50 | 99 | -3", steps: inOrder, want: `-3 | 99 | "1,234.50"`},
	{name: "grouped digits add", cells: "1,234.50 | 1 000 | +.5", steps: summed, want: "2235"},
	{name: "lakhs add", cells: "1,25,000 | 5", steps: summed, want: "125005"},
	{name: "full-width digits add", cells: "１２３４．５ | 1", steps: summed, want: "1235.5"},
	{name: "a minus sign adds", cells: "−8 | 10", steps: summed, want: "2"},
	{name: "accountants' negatives add", cells: "(200.00) | 50.00- | 1000", steps: summed, want: "750"},
	{name: "a word among numbers stops a sum", cells: "1 | 2 | NA", steps: summed, stops: `"NA"`},
	{name: "a word makes numbers text in JSON", cells: "1 | 2 | NA", steps: alone, format: "jsonl", want: `{"v":"1"} | {"v":"2"} | {"v":"NA"}`},
	{name: "units are not ordered", cells: "12 kg | 3 kg", steps: inOrder, stops: "numbers with a unit"},
	{name: "a number too small for a float stops a sum", cells: "1e-400 | 1e3", steps: summed, stops: "1e-400"},

	{name: "dollars sort", cells: "$1,200.00 | $3.50", steps: inOrder, want: `$3.50 | "$1,200.00"`},
	{name: "euros add", cells: "12,50 € | 1.000,25 €", steps: summed, want: "1012.75"},
	{name: "yuan add", cells: "12元 | 0.5元", steps: summed, want: "12.5"},
	{name: "percentages multiply", cells: "12.5% | 100%", steps: computed("v * 8"), want: "1 | 8"},
	{name: "two currencies stop a sum", cells: "$1 | $2 | €3", steps: summed, stops: "€3"},
	{name: "amounts pass untouched", cells: "$1,200.00 | (3)", steps: alone, want: `"$1,200.00" | (3)`},
	{name: "amounts in JSON", cells: "$1,200.50 | $3", steps: alone, format: "jsonl", want: `{"v":1200.50} | {"v":3}`},
	{name: "amounts in Parquet", cells: "$1,200.50 | $3", steps: alone, format: "parquet", want: "1200.50 | 3.00"},

	{name: "decimal commas add", cells: "1,5 | 1.234,25", steps: summed, want: "1235.75"},
	{name: "a lone point is a decimal mark", cells: "1.234 | 2.500", steps: summed, want: "3.734"},
	{name: "a stated comma makes points group", cells: "1.234 | 2.500", source: "decimal: ','", steps: summed, want: "3734"},
	{
		name: "appended cells tell their own marks", cells: "1,5", other: "2.25",
		steps: `{append: {with: {file: other.csv}}}, ` + summed, want: "3.75",
	},

	{
		name: "long ids sort", cells: "12345678901234567891 | 12345678901234567890 | 9", steps: inOrder,
		want: "9 | 12345678901234567890 | 12345678901234567891",
	},
	{
		name: "long ids are text in JSON", cells: "12345678901234567891 | 9", steps: alone, format: "jsonl",
		want: `{"v":"12345678901234567891"} | {"v":"9"}`,
	},
	{name: "12E3 among long ids stops a sort", cells: "12345678901234567891 | 12E3", steps: inOrder, stops: "12E3"},
	{
		name: "12E3 keeps long ids apart", cells: "12345678901234567891 | 12345678901234567890 | 12E3", steps: counted,
		want: "12345678901234567891,1 | 12345678901234567890,1 | 12E3,1",
	},
	{name: "12E3 among short numbers adds", cells: "12E3 | 5", steps: summed, want: "12005"},
	{name: "codes sort as text", cells: "010 | 9 | 007", steps: inOrder, want: "007 | 010 | 9"},

	{name: "dates sort", cells: "2025/10/2 | 2025年9月3日 | 2025-01-04", steps: inOrder, want: "2025-01-04 | 2025年9月3日 | 2025/10/2"},
	{name: "a day above 12 tells the order", cells: "01/02/2025 | 13/01/2025", steps: computed("month(v)"), want: "2 | 1"},
	{name: "dates in an unknown order stop a sort", cells: "01/02/2025 | 03/01/2025", steps: inOrder, stops: "types"},
	{name: "two-digit years stop a sort", cells: "20-12-24 | 21-11-23", steps: inOrder, stops: "types"},
	{
		name: "two-digit years in a stated format", cells: "20-12-24 | 21-11-99 | 01-01-68 | 01-01-69",
		steps: `{cast: {columns: [v], to: date, format: '%d-%m-%y'}}, ` + alone, want: "2024-12-20 | 1999-11-21 | 2068-01-01 | 1969-01-01",
	},

	{
		name: "instants sort", cells: "2025-01-01T09:00:00+08:00 | 2025-01-01T02:00:00Z | 2024-12-31T19:30:00-05:00", steps: inOrder,
		want: "2024-12-31T19:30:00-05:00 | 2025-01-01T09:00:00+08:00 | 2025-01-01T02:00:00Z",
	},
	{name: "the zone gives an instant's parts", cells: "2025-06-30T23:30:00Z", zone: berlin, steps: computed("day(v) * 100 + hour(v)"), want: "101"},
	{name: "an instant on other clocks", cells: "2025-01-01T00:00:00Z", steps: computed("v at time zone 'Asia/Tokyo'"), want: "2025-01-01 09:00:00"},
	{
		name: "the repeated hour sorts", cells: autumnNight, zone: berlin, steps: inOrder,
		want: "2025-10-26T02:45:00+02:00 | 2025-10-26T02:15:00+01:00",
	},
	{
		name: "the skipped hour subtracts", cells: springNight, zone: berlin, want: " | -30",
		steps: `{running: {name: before, op: lag, column: v}}, ` + computed("date_diff('minute', before, v)"),
	},
	{
		name: "an hour is added across the skipped one", cells: springNight, zone: berlin,
		steps: computed("v + interval 1 hour"), want: "2025-03-30 04:15:00 | 2025-03-30 03:45:00",
	},
	{
		name: "an hour is added into the repeated one", cells: "2025-10-26T01:30:00+02:00", zone: berlin,
		steps: computed("v + interval 2 hour"), want: "2025-10-26 02:30:00+01:00",
	},
	{
		name: "seconds that fall in the repeated hour", cells: "1761438600 | 1761442200", zone: berlin,
		steps: computed("to_timestamp(v)"), want: "2025-10-26 02:30:00+02:00 | 2025-10-26 02:30:00+01:00",
	},
	{
		name: "the repeated hour is two windows", cells: autumnNight, zone: berlin, want: "1 | 1",
		steps: `{group: {window: {column: v, size: 1h}, aggregates: [{name: n, op: count}]}}, {select: {columns: [n]}}`,
	},

	{name: "plain numbers join by value", cells: "3141.40 | 2 | 7", other: "2.0 | 3141.4", steps: joined, want: "2 | 1 | "},
	{name: "grouped digits join by value", cells: "3,141.40 | 7", other: "2 | 3141.4", steps: joined, want: "2 | "},
	{name: "versions stop a join", cells: "1.1", other: "1.1 | 1.10", steps: joined, stops: "1.10"},
	{name: "codes join as text", cells: "007 | 7", other: "7 | 007", steps: joined, want: "2 | 1"},
	{name: "dates join by value", cells: "2025/3/4", other: "2025-03-03 | 2025-03-04", steps: joined, want: "2"},
	{name: "instants join by value", cells: "2025-01-01T08:00:00+08:00", other: "2025-01-01T08:00:00Z | 2025-01-01T00:00:00Z", steps: joined, want: "2"},
	{name: "accents join in one form", cells: "e\u0301", other: "e | \u00e9", steps: joined, want: "2"},
	{name: "groups keep versions apart", cells: "1.1 | 1.10 | 1.1", steps: counted, want: "1.1,2 | 1.10,1"},
	{name: "groups pass over signs of grouping", cells: "1,000.5 | 1000.5", steps: counted, want: `"1,000.5",2`},
	{name: "groups take times by value", cells: "2025-03-04 00:00:00 | 2025-03-04", steps: counted, want: "2025-03-04 00:00:00,2"},

	{name: "coalesce keeps a spelling", cells: "1.50 |  | 1,000.0", steps: computed("coalesce(v, 0)"), want: `1.50 | 0 | "1,000.0"`},
	{name: "if keeps an amount", cells: "$1.50 | $2.00", steps: computed("if(id = 1, v, null)"), want: "$1.50 | "},
	{name: "case keeps a date", cells: "2025/3/4 | 2025/3/5", steps: computed("case when id = 2 then v end"), want: " | 2025/3/5"},
	{name: "greatest keeps a spelling", cells: "1.50 | 0.50", steps: computed("greatest(v, id)"), want: "1.50 | 2"},

	{name: "bytes are read", file: "bytes.parquet", steps: inOrder, want: `\x00ff | \x41`},
	{name: "bytes are written", file: "bytes.parquet", steps: alone, format: "parquet", want: `\x41 | \x00ff`},

	{name: "times of day sort", cells: "1:05 PM | 9:05 AM | 12:30 AM", steps: inOrder, want: "12:30 AM | 9:05 AM | 1:05 PM"},
	{name: "times of day join by value", cells: "1:05 PM", other: "01:05 | 13:05", steps: joined, want: "2"},
	{name: "times of day in Parquet", cells: "1:05 PM | 9:05 AM", steps: alone, format: "parquet", want: "1:05 PM | 9:05 AM"},
	{name: "durations sort", cells: "36:30:00 | 100:00:00 | 7:45:00", steps: inOrder, want: "7:45:00 | 36:30:00 | 100:00:00"},
	{name: "durations add", cells: "36:30:00 | 7:45:00", steps: summed, want: "44:15:00"},
}
