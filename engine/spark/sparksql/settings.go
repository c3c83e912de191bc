package sparksql

import "strconv"

// Settings returns the options that a Spark session needs for these queries to mean what they should.
// Each task reads splitBytes of one file.
func Settings(splitBytes int64) map[string]string {
	const optimizer = "org.apache.spark.sql.catalyst.optimizer."
	return map[string]string{
		"spark.sql.ansi.enabled":                         "true", // an overflow or a bad cast fails
		"spark.sql.ansi.doubleQuotedIdentifiers":         "false",
		"spark.sql.analyzer.maxIterations":               "100000", // it takes a few for each CTE
		"spark.sql.caseSensitive":                        "true",
		"spark.sql.decimalOperations.allowPrecisionLoss": "false",
		"spark.sql.variable.substitute":                  "false", // else ${…} expands inside literals
		"spark.sql.parser.escapedStringLiterals":         "false",
		"spark.sql.session.timeZone":                     "UTC", // timestamps hold the wall-clock time of the recipe's zone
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

// Difference is a case in which a cluster's numbers may differ from the local engine's. Its texts are Markdown.
type Difference struct{ Where, How string }

// NumberDifferences returns the differences that no setting removes.
func NumberDifferences() []Difference {
	return []Difference{
		{
			"A computed float",
			"Before version 19, Java writes a few with more digits than they need: `1.9999999999999998e+23` for `2e+23`. It is the same float",
		},
		{"`exp` `ln` `log10` `pow`", "The last digit may differ, since Java has its own mathematical library"},
		{
			"`mean`, `median` and `/` of exact numbers with more than 15 digits",
			"The last digit may differ, since the engines round to a float in different steps",
		},
		{"A float of more than 17 digits that is cast to a decimal", "The digits after those of its shortest spelling are zeros"},
		{"A MySQL `FLOAT` column", "An exponent is written `1e+20`, and used below 0.0001 and from 1e+16 on"},
		{"A number inside a nested Parquet column", "Java spells it, as in `1.0E10`"},
		{"A Parquet output, or a new table", "A computed integer is a `DECIMAL(38,0)`, even if every value would fit 64 bits"},
	}
}
