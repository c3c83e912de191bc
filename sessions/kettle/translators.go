package kettle

import "strings"

// translator says how one type of step is carried over.
type translator struct {
	translate func(*step)
	role      role
}

// role is what the graph has to know of a type of step.
type role uint8

const (
	needsRows role = 1 << iota // A hop must lead to it.
	rowWise                    // It treats each row alone, so several copies of it give the same rows.
	twoSided                   // It tells its inputs apart, so they are not merged for it.
	writes                     // It is an output, even if a hop leads on from it.
	routes                     // It may choose the rows for each target.
)

// translator returns the translator for the step's type, or the zero one if there is none.
// This is a switch because a table would refer to itself through the joins, which translate their inputs.
func (n *node) translator() translator {
	switch strings.ToLower(n.kind) {
	case "csvinput":
		return translator{csvInput, 0}
	case "textfileinput", "textfileinput2", "oldtextfileinput":
		return translator{textFileInput, 0}
	case "jsoninput":
		return translator{jsonInput, 0}
	case "excelinput":
		return translator{excelInput, 0}
	case "getxmldata":
		return translator{xmlInput, 0}
	case "parquetfileinput":
		return translator{parquetInput, needsRows}
	case "tableinput":
		return translator{tableInput, 0}
	case "datagrid":
		return translator{dataGrid, 0}
	case "rowgenerator":
		return translator{generateRows, 0}
	case "systeminfo":
		return translator{systemInfo, 0}
	case "getvariable":
		return translator{getVariables, 0}

	case "dummy":
		return translator{func(*step) {}, needsRows | rowWise}
	case "selectvalues":
		return translator{selectValues, needsRows | rowWise}
	case "constant":
		return translator{addConstants, needsRows | rowWise}
	case "calculator":
		return translator{calculate, needsRows | rowWise}
	case "filterrows":
		return translator{filterRows, needsRows | rowWise | routes}
	case "replacestring":
		return translator{replaceInString, needsRows | rowWise}
	case "valuemapper":
		return translator{mapValues, needsRows | rowWise}
	case "numberrange":
		return translator{numberRange, needsRows | rowWise}
	case "ifnull":
		return translator{ifNull, needsRows | rowWise}
	case "nullif":
		return translator{nullIf, needsRows | rowWise}
	case "coalesce":
		return translator{coalesce, needsRows | rowWise}
	case "setvaluefield":
		return translator{setFieldValue, needsRows | rowWise}
	case "setvalueconstant":
		return translator{setConstantValue, needsRows | rowWise}
	case "concatfields":
		return translator{concatFields, needsRows | rowWise}
	case "stringoperations":
		return translator{stringOperations, needsRows | rowWise}
	case "stringcut":
		return translator{cutStrings, needsRows | rowWise}
	case "regexeval":
		return translator{evaluateRegex, needsRows | rowWise}
	case "checksum":
		return translator{addChecksum, needsRows | rowWise}
	case "clonerow":
		return translator{cloneRows, needsRows | rowWise}
	case "fieldsplitter":
		return translator{splitFields, needsRows | rowWise}
	case "normaliser":
		return translator{normalise, needsRows | rowWise}

	case "splitfieldtorows3", "splitfieldtorows":
		return translator{splitToRows, needsRows}
	case "sequence":
		return translator{addSequence, needsRows}
	case "sortrows":
		return translator{sortRows, needsRows}
	case "unique":
		return translator{uniqueRows, needsRows}
	case "uniquerowsbyhashset":
		return translator{uniqueByHashSet, needsRows}
	case "analyticquery":
		return translator{analyticQuery, needsRows}
	case "fieldschangesequence":
		return translator{changingSequence, needsRows}
	case "samplerows":
		return translator{sampleRows, needsRows}
	case "flattener", "flatterner":
		return translator{flatten, needsRows}
	case "detectlastrow":
		return translator{identifyLastRow, needsRows}
	case "blockingstep", "blockingtransform":
		return translator{block, needsRows}
	case "detectemptystream":
		return translator{detectEmptyStream, needsRows}
	case "groupby":
		return translator{sortedGroupBy, needsRows}
	case "memorygroupby":
		return translator{memoryGroupBy, needsRows}
	case "denormaliser":
		return translator{denormalise, needsRows}

	case "switchcase":
		return translator{switchCase, needsRows | rowWise | routes}
	case "validator":
		return translator{validate, needsRows | rowWise | twoSided}
	case "abort":
		return translator{abort, needsRows}
	case "rowstoresult":
		return translator{copyToResult, needsRows | rowWise}
	case "setvariable":
		return translator{setVariables, needsRows}
	case "writetolog":
		return translator{writeToLog, needsRows | rowWise}
	case "blockuntilstepsfinish", "blockuntiltransformsfinish":
		return translator{blockUntilFinished, needsRows | rowWise}

	case "dblookup":
		return translator{databaseLookup, needsRows | rowWise}
	case "mergerows":
		return translator{mergeRows, needsRows | twoSided}
	case "streamlookup":
		return translator{streamLookup, needsRows | twoSided}
	case "mergejoin":
		return translator{mergeJoin, needsRows | twoSided}
	case "multiwaymergejoin":
		return translator{multiwayMergeJoin, needsRows | twoSided}
	case "joinrows":
		return translator{joinRows, needsRows | twoSided}
	case "sortedmerge":
		return translator{sortedMerge, needsRows | twoSided}
	case "append":
		return translator{appendStreams, needsRows | twoSided}

	case "textfileoutput", "textfileoutputlegacy":
		return translator{textFileOutput, needsRows | writes}
	case "exceloutput", "typeexitexcelwriterstep", "typeexitexcelwritertransform":
		return translator{excelOutput, needsRows | writes}
	case "jsonoutput":
		return translator{jsonOutput, needsRows | writes}
	case "parquetfileoutput":
		return translator{parquetOutput, needsRows | writes}
	case "insertupdate":
		return translator{insertOrUpdate, needsRows | writes}
	case "update":
		return translator{update, needsRows | writes}
	case "delete":
		return translator{deleteRows, needsRows | rowWise | writes}
	case "tableoutput":
		return translator{tableOutput, needsRows | rowWise | writes}
	}
	return translator{}
}
