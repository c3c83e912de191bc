package sqlgen

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"decant/engine/diag"
	"decant/engine/rel"
)

// SparkSettings returns the options that a Spark session needs for these queries to mean what they should.
// Each task reads splitBytes of one file.
func SparkSettings(splitBytes int64) map[string]string {
	const optimizer = "org.apache.spark.sql.catalyst.optimizer."
	return map[string]string{
		"spark.sql.ansi.enabled":                         "true", // an overflow or a bad cast fails
		"spark.sql.ansi.doubleQuotedIdentifiers":         "false",
		"spark.sql.analyzer.maxIterations":               "100000", // it takes a few for each CTE
		"spark.sql.caseSensitive":                        "true",
		"spark.sql.decimalOperations.allowPrecisionLoss": "false",
		"spark.sql.variable.substitute":                  "false", // else ${…} expands inside literals
		"spark.sql.parser.escapedStringLiterals":         "false",
		"spark.sql.session.timeZone":                     "UTC", // a timestamp stands for a clock's reading
		"spark.sql.timestampType":                        "TIMESTAMP_LTZ",
		"spark.sql.legacy.timeParserPolicy":              "CORRECTED",
		"spark.sql.legacy.javaCharsets":                  "true",
		"spark.sql.mapKeyDedupPolicy":                    "EXCEPTION",
		"spark.sql.variant.allowDuplicateKeys":           "true",
		"spark.sql.parquet.outputTimestampType":          "TIMESTAMP_MICROS",
		"spark.sql.execution.arrow.useLargeVarTypes":     "false",
		"spark.sql.execution.arrow.compression.codec":    "none",
		"spark.sql.files.ignoreCorruptFiles":             "false",
		"spark.sql.files.ignoreMissingFiles":             "false",
		"spark.sql.files.maxRecordsPerFile":              "0",
		// When opening a file costs a whole partition, each split has one to itself, so its rows can be numbered.
		"spark.sql.files.maxPartitionBytes": strconv.FormatInt(splitBytes, 10),
		"spark.sql.files.openCostInBytes":   strconv.FormatInt(splitBytes, 10),
		"spark.sql.files.maxPartitionNum":   "2147483647",
		// A condition that is moved ahead of a step would fail on rows that the step removes,
		// or go to a database whose collation ignores case.
		"spark.sql.constraintPropagation.enabled": "false",
		"spark.sql.optimizer.excludedRules": optimizer + "PushDownPredicates," + optimizer + "PushPredicateThroughJoin," +
			optimizer + "InferFiltersFromGenerate," + optimizer + "PushExtraPredicateThroughJoin",
		"spark.sql.optimizer.runtime.bloomFilter.enabled":     "false",
		"spark.sql.optimizer.dynamicPartitionPruning.enabled": "false",
	}
}

// What the errors that a query raises start with, where running another query is the cure.
const (
	WrongGuess = "wrong guess"
	// OpenQuote is followed by the name of the source.
	OpenQuote = "open quote in "
)

// SparkOptions is what a query for Spark depends on, besides its plan.
type SparkOptions struct {
	Zone       *time.Location
	SplitBytes int64
	// Use is what the consumer asks of every column. The guessed types that matter are checked.
	Use rel.Use
}

// SparkQuery is a whole plan, compiled for Spark.
type SparkQuery struct {
	// Tables holds the sources that it reads.
	Tables []*Table
	// Uncounted holds the labels of the steps that may blank, cut or leave out something, which a local run would count.
	Uncounted []diag.Step

	spark  *spark
	schema rel.Schema
}

// spark is the dialect of a cluster. Nothing there runs in Go, so it also has SQL for
// reading sources, parsing cells and moving them.
type spark struct {
	*Query
	SparkOptions
	uses      map[rel.Node][]rel.Use
	tables    []*Table
	uncounted []diag.Step
}

// CompileSpark turns a plan into one query, or refuses what would not mean the same there.
// step is the label of the step that the plan's root is part of.
func CompileSpark(plan rel.Node, step diag.Step, options SparkOptions) (*SparkQuery, error) {
	s := &spark{Query: &Query{step: step}, SparkOptions: options, uses: rel.Uses(plan, options.Use)}
	s.spark, s.target = s, Target{Dialect: s, IsLeaf: func(_, _ rel.Node) bool { return false }}
	s.Result = s.input(nil, plan)
	return &SparkQuery{Tables: s.tables, Uncounted: s.uncounted, spark: s, schema: plan.Schema()}, s.err
}

// Refusal is what errors.As finds in the error for what cannot run on a cluster with the same meaning.
type Refusal struct {
	Reason string
}

func (r *Refusal) Error() string { return "cannot run on a cluster: " + r.Reason }

// Is makes a Refusal an errors.ErrUnsupported.
func (*Refusal) Is(target error) bool { return target == errors.ErrUnsupported }

// Refuse returns a Refusal, as an error of usage.
func Refuse(format string, args ...any) *diag.Error {
	return diag.Usagef("%w", &Refusal{Reason: fmt.Sprintf(format, args...)})
}

// refuse fails the query, and returns SQL to go on with.
func (s *spark) refuse(format string, args ...any) string {
	s.fail(Refuse(format, args...))
	return "NULL"
}

// loses records that the step in hand may lose something, as the recipe allows it to.
func (s *spark) loses() {
	if !slices.Contains(s.uncounted, s.step) {
		s.uncounted = append(s.uncounted, s.step)
	}
}

// where returns the rows of in for which a condition holds.
func (s *spark) where(in *Relation, condition string) *Relation {
	_, out := s.over(in, " WHERE "+condition)
	return out
}

// raise returns SQL that stops the run, with a message that quotes the start of a value.
func (s *spark) raise(before, value, after string) string {
	return s.stop(s.Text(before), quoted(value), s.Text(after))
}

// stop returns SQL that stops the run, with a message made of the given texts' SQL.
func (s *spark) stop(texts ...string) string {
	if !s.step.IsZero() {
		texts = slices.Insert(texts, 0, s.Text(s.step.String()+": "))
	}
	return "raise_error(concat(" + strings.Join(texts, ", ") + "))"
}

// quoted returns the start of a text in quotes, for a message.
func quoted(text string) string { return `coalesce(concat('"', left(` + text + `, 80), '"'), 'null')` }

var (
	placeholder = regexp.MustCompile(`@[1-9]`)
	// cheap matches SQL that costs nothing to write twice: a name, or a constant.
	cheap = regexp.MustCompile(`^(\w+|r?'.*'|(CAST\()+(\w+|'[^']*')( AS [\w(),]+\))+)$`)
)

// fill puts arguments for @1, @2 and so on. One that is needed twice is worked out once,
// or nested calls would double in size at each level.
func (s *spark) fill(template string, args ...string) string {
	args = slices.Clone(args)
	before, after := "", ""
	for i, arg := range args {
		if strings.Count(template, "@"+strconv.Itoa(i+1)) > 1 && !cheap.MatchString(arg) {
			args[i] = s.name("v")
			before, after = before+"transform(array("+arg+"), "+args[i]+" -> ", after+")[0]"
		}
	}
	return before + placeholder.ReplaceAllStringFunc(template, func(at string) string { return args[at[1]-'1'] }) + after
}

// let returns body's SQL, which may name value any number of times.
func (s *spark) let(value string, body func(name string) string) string {
	if cheap.MatchString(value) {
		return body(value)
	}
	name := s.name("v")
	return "transform(array(" + value + "), " + name + " -> " + body(name) + ")[0]"
}

// bind adds a CTE over in that names one more expression.
func (s *spark) bind(in *Relation, sql string) string {
	c, out := s.over(in, "")
	*in = *out
	return s.add(c, sql)
}

// Text implements Dialect.
func (*spark) Text(text string) string { return SparkText(text) }

// SparkText returns a string constant of Spark's.
func SparkText(text string) string {
	if strings.Contains(text, `\`) && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '\'' }) {
		return "r'" + text + "'"
	}
	var escaped strings.Builder
	for _, r := range text {
		switch {
		case r < ' ':
			fmt.Fprintf(&escaped, `\u%04x`, r)
		case r == '\'' || r == '\\':
			escaped.WriteString(`\` + string(r))
		default:
			escaped.WriteRune(r)
		}
	}
	return "'" + escaped.String() + "'"
}

// SparkName quotes a name or a path for Spark.
func SparkName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func (s *spark) texts(texts []string) string {
	constants := make([]string, len(texts))
	for i, text := range texts {
		constants[i] = s.Text(text)
	}
	return strings.Join(constants, ", ")
}

// TypeName implements Dialect.
func (*spark) TypeName(t rel.Type) string {
	switch {
	case t.Kind == rel.Integer && t.Wide:
		return "DECIMAL(38,0)"
	case t.Kind.IsText() || t.Kind == rel.Unknown || t.Kind == rel.Other:
		return "STRING"
	}
	return DuckDB{}.TypeName(t)
}

// text settles the type of a bare NULL.
func text(sql string) string { return cast(sql, "STRING", false) }

// SparkSpellings holds where a cluster's numbers may differ from the local engine's, and how.
var SparkSpellings = [][2]string{
	{"A computed float", "Before version 19, Java writes a few with more digits than they need: `1.9999999999999998e+23` for `2e+23`. It is the same float"},
	{"`exp` `ln` `log10` `pow`", "The last digit may differ, since Java has its own mathematical library"},
	{"`mean`, `median` and `/` of exact numbers with more than 15 digits", "The last digit may differ, since the engines round to a float in different steps"},
	{"A float of more than 17 digits that is cast to a decimal", "The digits after those of its shortest spelling are zeros"},
	{"A MySQL `FLOAT` column", "An exponent is written `1e+20`, and used below 0.0001 and from 1e+16 on"},
	{"A number inside a nested Parquet column", "Java spells it, as in `1.0E10`"},
	{"A Parquet output, or a new table", "A computed integer is a `DECIMAL(38,0)`, even if every value would fit 64 bits"},
}

// Spell implements Dialect.
func (s *spark) Spell(value string, t rel.Type) string {
	switch {
	case t.Kind == rel.Other:
		return s.refuse("an interval or a time of day is spelt differently there")
	case t.Kind == rel.Decimal && t.Scale > 0 && t.Spelling != rel.FixedScale:
		return withoutZeros(text(value))
	case t.Kind == rel.Float: // Java writes 1.0E7 and 1.0E-5 for 10000000 and 1e-05
		return s.fill("CASE WHEN @1 = 0 OR abs(@1) >= 1e-4 AND abs(@1) < 1e16 THEN "+withoutZeros("CAST(CAST(@1 AS DECIMAL(38,21)) AS STRING)")+
			` ELSE replace(regexp_replace(regexp_replace(lower(CAST(@1 AS STRING)), r'(?:\.0)?e(\d)', 'e+$1'),`+
			` r'(?:\.0)?e-(?:(\d\d+)|(?=\d$))', if(abs(@1) >= 1e-9, 'e-0', 'e-$1')), 'infinity', 'inf') END`, value)
	}
	return text(value)
}

func withoutZeros(decimal string) string {
	return "trim(TRAILING '.' FROM trim(TRAILING '0' FROM " + decimal + "))"
}
