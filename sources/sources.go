// Package sources is where rows come from and go to. It holds the interfaces and the registry.
// Each kind is a package below it, and declares its fields as a struct that package spec describes.
package sources

import (
	"context"
	"fmt"
	"io"
	"time"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/extract"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources/content"
)

// Env is what a source or output may ask of its session.
type Env struct {
	Params spec.Params
	Stdout io.Writer
	// Zone is the recipe's time zone.
	Zone *time.Location
	// ZoneUnset says that the recipe names no zone, so that a database session keeps its server's.
	ZoneUnset bool
	// Origins numbers the files and tables that rows are read from.
	Origins *engine.Origins
	Files   *content.Files
	Queries *Queries
	// Staging is set if an output is one of several. Its Write then leaves the commit to that.
	Staging *Staging
	// AskPassword asks the user for a password that a connection lacks. It is nil if nobody is there to ask.
	AskPassword PasswordPrompt
}

// PasswordPrompt asks the user for the password of the named database.
type PasswordPrompt func(ctx context.Context, name string) (string, error)

// Stdio is the path that stands for standard input or output.
const Stdio = content.Stdin

// Source is a source's fields.
type Source interface {
	// Open reads as little as it takes to plan. The input may read under ctx until it is closed.
	Open(ctx context.Context, env Env) (*Input, error)
}

// Input is an open source.
type Input struct {
	// Name is for people, and holds no password.
	Name string
	// Plan returns the source's typed rows. It may be called again with a sampler that shows more.
	Plan func(ctx context.Context, sampler infer.Sampler) (rel.Node, error)
	// Detected holds the fields that were found out and not given, which saving pins.
	Detected spec.Map[string]
	// Reads holds the places that it reads, in the form of Output.Writes.
	Reads []string
	// Verify fails if a file has changed since it was opened, and notes one that has only grown. It may be nil.
	Verify func(log *engine.Log) error
	// JSON returns the text of a source that reads JSON: its first file or page. It is nil for any other.
	JSON func(ctx context.Context) (extract.Text, error)
	// Close may be called while rows are still being read.
	Close func()
}

// Detect records a field that was found out and not given.
func (in *Input) Detect(field, value string) {
	in.Detected = append(in.Detected, spec.Entry[string]{Key: field, Value: value})
}

// Choice is what errors.As finds in the error for an input that holds several tables, when the recipe names none.
type Choice struct {
	// Name is the input's, and What says what it has several of, in the plural.
	Name, What string
	// Field is the source's field that takes one of the Options.
	Field   string
	Options []string
}

func (c *Choice) Error() string {
	return fmt.Sprintf("%s has several %s: %s", c.Name, c.What, diag.List(c.Options))
}

// Needed returns the error of usage that asks for the choice.
func (c *Choice) Needed() error {
	return diag.Usagef("%w", c).Hintf("name one as the source's %s, or with --%[1]s", c.Field)
}

// RecordsField is the field that chooses among the lists of records in a document.
const RecordsField = "rows"

// ChooseRecords returns the error for a document that has several lists of records.
func ChooseRecords(name string, lists []string) error {
	return (&Choice{Name: name, What: "lists of records", Field: RecordsField, Options: lists}).Needed()
}

// Destination is an output's fields.
type Destination interface {
	// Output checks the fields. It touches nothing.
	Output(env Env) (*Output, error)
}

// Output is where rows can be written.
type Output struct {
	// Name is for people, and holds no password.
	Name string
	// Writes is the file's path, or the table's address.
	Writes string
	// Part is set for an output that writes only a part of that place, such as a sheet. Others may write other parts.
	Part string
	// Aliases holds other names that an input may have for the same place.
	Aliases []string
	// Use is what it asks of every column.
	Use rel.Use
	// Locates says that it may refuse a row, and so needs to know where each was read.
	Locates bool
	// Rejects says that it may reject rows, which it does under engine.OutputStep.
	Rejects bool
	// Atomic says that a failed write leaves no trace, so it can be tried again.
	Atomic bool
	// Overwrites says that it deletes or changes rows that a table has.
	Overwrites bool
	// Order, if set, returns the keys by which the rows have to be sorted for Write.
	Order func(schema rel.Schema) ([]rel.SortKey, error)
	// Claim is set by whoever runs an output that names its files after its rows. It refuses a file that the run has another use for.
	Claim func(path string) error
	// LeftOut counts the rows that it was given and has rejected or skipped. It is set by Write, or while a Staging is prepared.
	LeftOut int64
	// Check asks the place whether it would take rows of some columns, and writes nothing. It may be nil.
	Check func(ctx context.Context, schema rel.Schema, pass engine.Pass) error
	// Write writes all rows of a stream. It need not close the stream if it fails.
	Write func(ctx context.Context, schema rel.Schema, rows engine.Stream, pass engine.Pass) error
}
