// Package formats is the interface between files and their formats. A format is one package below
// this one, which declares a Format: how it is detected, its options, and how it is read and written.
// Package file lists the formats.
package formats

import (
	"context"
	"errors"
	"io"

	"decant/engine"
	"decant/engine/extract"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources"
	"decant/sources/content"
)

// Format declares a file format.
type Format struct {
	// Name is what the field format takes, and Title what a message calls it.
	Name, Title string
	// Extensions are in lower case, each with its dot. MediaTypes are those that tell the format of a download.
	Extensions, MediaTypes []string
	// Binary says that a file's bytes are no text, and so have no encoding.
	Binary bool
	// Syntax names the language of a format that holds nested documents, where others hold a table.
	// Such a file is read together only with files of the same syntax.
	Syntax string

	// Signed reports whether a file bears the format's signature, which outweighs the file's name. It may be nil.
	Signed func(file Probe) (bool, error)
	// Resembles reports whether the start of a text is in the format, for a file whose name tells nothing. It may be nil.
	Resembles func(start []byte) bool
	// Declared returns the encoding that the start of a text names for itself, or nothing. It may be nil.
	Declared func(start []byte) string

	// NewReader and NewWriter return the structs that the format's options are decoded into. Either may be nil.
	NewReader func() Reader
	NewWriter func() Writer
	// Use is what writing asks of every column.
	Use rel.Use
	// Appending says whether a live run can add rows to a file.
	Appending Appending
}

// Probe is a file whose format is not known yet.
type Probe struct {
	Content content.Content
	Name    string
	// Start holds its first few kilobytes.
	Start []byte
	// Stated says that the recipe names a format for it.
	Stated bool
}

// Appending says how rows can be added to the end of a file.
type Appending uint8

// The ways to add rows.
const (
	NoAppending Appending = iota
	UnderHeader           // they need the columns of the file's header
	AnyColumns            // each row names its own columns
)

// Reader is a format's options for reading, as a struct that package spec describes.
type Reader interface {
	// Open reads as little of a file as it takes to know its columns. A text comes as UTF-8.
	Open(ctx context.Context, file content.Content, origin engine.Origin) (*Table, error)
}

// Rows reads a file, which has been opened afresh, for one pass. It may leave out the columns that have no use.
// With pass.Head it gives only the first morsel, as Pass.Bound does.
type Rows func(ctx context.Context, file content.Content, pass engine.Pass, uses []rel.Use) (engine.Stream, error)

// Table is a file that has been looked at.
type Table struct {
	// Columns have no type where their cells have to tell it.
	Columns rel.Schema
	Rows    Rows
	// Filtered may be nil. It returns the Rows for engine.Filterable, or nil.
	Filtered func(c engine.Condition) (Rows, engine.Filtering)
	// Spare lists the columns that have no name and no value in the first rows. They are left out unless a later row has one.
	Spare []int
	// Rejects says that reading may set rows aside, which has to happen in their order.
	Rejects bool
	// Marks is what the file's dialect says of its decimal mark.
	Marks rel.Marks
	// SimpleIsStored says that the cells which are engine.Simple are those that the file stores as numbers.
	SimpleIsStored bool
	// Detected holds the options that were found out and not given, which saving pins.
	Detected spec.Map[string]
	// Nested takes the place of Columns and Rows in a format that has a Syntax.
	Nested *Nested
	// Keyed takes their place in a format whose rows name their own columns.
	Keyed *Keyed
	// Book takes the place of all but Detected in a format whose files hold sheets.
	Book *Book
}

// Book is the sheets of a file that are read, which are stacked as the files of a glob are.
type Book struct {
	Sheets []Sheet
	// Column names a column to add, which tells each row's sheet. It may be empty.
	Column string
	// Share wraps the file once in each pass, for the Rows of all sheets. It may be nil.
	Share func(file content.Content) (content.Content, error)
}

// Sheet is one table of a Book.
type Sheet struct {
	Name   string
	Origin engine.Origin
	*Table
}

// Detect records an option that was found out and not given.
func (t *Table) Detect(option, value string) {
	t.Detected = append(t.Detected, spec.Entry[string]{Key: option, Value: value})
}

// Nested reads documents, whose columns are found by following paths. The first file of a source settles it for all.
type Nested struct {
	Paths infer.JSON
	// Rows returns the reader of what some paths take out of a file.
	Rows func(origin engine.Origin, paths rel.Paths) Rows
	// Text returns a file as JSON, for a look at its structure until ctx ends.
	Text func(ctx context.Context, file content.Content, origin engine.Origin) extract.Text
}

// Keyed reads rows of keys and values. Its columns are the keys, which may be found in the first rows only.
type Keyed struct {
	// Keys gives one column, with each key at least once, in the order in which they first appear.
	Keys Rows
	// Rows returns the reader of some keys' values. Any other key ends it with engine.ErrWrongGuess.
	Rows func(keys []string) Rows
}

// Measuring is a Reader that counts the bytes which its text had in the file.
type Measuring interface {
	SetEncoding(encoding content.Encoding)
}

// Insistent is a Reader with options that only make sense in its own format, so that giving one says what a file is.
type Insistent interface {
	// Insists names those options, if any is given.
	Insists() (options string, given bool)
}

// Expecting is a Reader that can find a header by the names which the columns had when the recipe was saved.
type Expecting interface {
	Expect(names []string)
}

// Checker is a Reader or Writer whose options are checked even when a table is read or written in another format.
type Checker interface {
	// Check refuses an option's wrong value. It accepts options that are left out.
	Check() error
}

// Follower is a Reader whose files can be read while they grow.
type Follower interface {
	// Follow returns how the file is cut, or nil if it needs more lines to tell.
	Follow(file Beginning) (*Growth, error)
}

// Continuing is a Follower that reads a part of a file in another way if rows came before it.
type Continuing interface {
	Continue()
}

// ErrNotFollowed is a Follower's answer for a file that cannot be cut into parts.
var ErrNotFollowed = errors.New("the file cannot be read while it grows")

// Beginning is the whole lines that a growing file starts with.
type Beginning struct {
	// Stored is their bytes as they are in the file, and Text the same as UTF-8.
	Stored []byte
	Text   content.Content
	Origin engine.Origin
	// Guessed says that neither the recipe nor the file's name gives its format.
	Guessed bool
}

// Growth says how a growing file is cut into parts, each of which is read as a file of its own.
type Growth struct {
	// HeaderLines is the line on which the header starts, or 0 if there is none. Every part begins with the text up to the header's end.
	HeaderLines int
	// Whole returns the size of the whole records at the start of some data.
	Whole func(data []byte) int
	// Settled holds the fields that make every part be read as the start was.
	Settled spec.Map[string]
	// Ragged says that a part's columns are the keys that its records happen to have.
	Ragged bool
	// Prepare, if set, tells the reader of a part what Settled cannot.
	Prepare func(Reader)
}

// Writer is a format's options for writing, as a struct that package spec describes.
type Writer interface {
	// Encoder checks the options.
	Encoder() (Encoder, error)
}

// Encoder writes files in one format.
type Encoder struct {
	Encode sources.Encode
	// Locates says that it may refuse a row even if the format's Use is not typed, and so needs each row's position.
	Locates bool
	// Use is what its options ask of every column, beyond the format's Use.
	Use rel.Use
	// Sheet is set if the options name a sheet, which may share its file with others. NewBook then starts such a file.
	Sheet   string
	NewBook func(w io.Writer) BookWriter
}

// BookWriter writes the sheets of one file in turn.
type BookWriter interface {
	// Add writes all rows of a stream as a sheet. It need not close the stream if it fails.
	Add(ctx context.Context, sheet string, schema rel.Schema, rows engine.Stream, pass engine.Pass) error
	// Close ends the file.
	Close() error
}
