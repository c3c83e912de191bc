package spark

import (
	"errors"
	"regexp"
	"strings"

	"decant/engine/diag"
	"decant/engine/spark/connect"
	"decant/engine/spark/sparksql"
)

// ErrExists is the error of a Write whose folder is there.
var ErrExists = diag.Usagef("it exists already, and a cluster writes only a new folder").Hintf("remove it, or write to another name")

// Spark reports a failure as one text, with the error's class in square brackets.
var (
	raised = regexp.MustCompile(`(?s)\[USER_RAISED_EXCEPTION\] (.*?) SQLSTATE: P0001`)
	// trailer is what Spark adds to a message: its place in the query, the plan or a stack trace.
	trailer = regexp.MustCompile(`(?s)( SQLSTATE: |\n== |\n\s+at |\n\nJVM stacktrace).*`)
	// advice is how Spark says to turn its checks off, which a recipe cannot do.
	advice = regexp.MustCompile(` (If necessary set|Use .?try_|Correct the value as per|To allow overwriting|` +
		`If you want to remove the duplicated keys|Set mode as).*`)
)

// failureOf returns the error that a query has raised itself, or else Spark's failure in decant's words.
func (e *Engine) failureOf(query *sparksql.Query, err error) error {
	if failure, ok := errors.AsType[*connect.Failure](err); ok {
		if match := raised.FindStringSubmatch(failure.Message); match != nil {
			return query.Raised(match[1])
		}
	}
	return e.reword(err)
}

// reword cuts a failure of Spark's down to what helps the user. Any other error stays as it is.
func (e *Engine) reword(err error) error {
	failure, ok := errors.AsType[*connect.Failure](err)
	if !ok {
		return err
	}
	message := strings.TrimSpace(advice.ReplaceAllString(trailer.ReplaceAllString(failure.Message, ""), ""))
	switch {
	case strings.Contains(message, "[PATH_ALREADY_EXISTS]"):
		return ErrExists
	case strings.Contains(message, "[DUPLICATED_MAP_KEY]"):
		return diag.Errorf("%s failed: a JSON object has a member twice, so one value would be lost: %s", e.address, message)
	case strings.Contains(message, "No suitable driver"):
		return diag.Errorf("%s failed: %s", e.address, message).
			Hintf("put the database's JDBC driver on the class path of the Connect server and the executors")
	}
	return diag.Errorf("%s failed: %s", e.address, message)
}
