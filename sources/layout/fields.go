package layout

import (
	"regexp"
	"strconv"
	"strings"

	"decant/engine/diag"
)

// Fields is the options of every format whose table lies in a grid of cells.
type Fields struct {
	Header    string `label:"Header line" help:"The line that names the columns, lines such as 4-5, or false if none does; by default found from the content"`
	Range     string `label:"Cell range" help:"The cells that hold the table, such as B3:F20, or B3:F for all rows from there on; in a workbook also a table's name or a defined name"`
	Footer    *int   `label:"Lines to skip at end" form:"more" help:"How many lines at the end are no data; by default notes there are found, and 0 reads them as rows"`
	Totals    string `label:"Total rows" choices:"skip|keep" form:"more" help:"Whether rows labelled as totals are left out or are data; by default left out if their numbers are sums of rows above"`
	BlankRows string `choices:"skip|keep" form:"more" help:"Whether empty rows, rules of dashes and repeats of the header are left out, as by default, or are data"`
	OnBadRow  string `label:"An unreadable row" choices:"fail|reject" means:"fail=stop the run|reject=set it aside" form:"more" help:"Whether a row that cannot be read stops the run, as by default, or is left out"`

	expected  []string
	uncut     bool
	continued bool
}

// Expect implements formats.Expecting.
func (f *Fields) Expect(names []string) { f.expected = names }

// Continue implements formats.Continuing.
func (f *Fields) Continue() { f.continued = true }

// Options is what a recipe says about a table.
type Options struct {
	// Header is the lines that name the columns, or zero to find them. Lines above it are skipped.
	Header Lines
	// NoHeader says that the table starts with data.
	NoHeader bool
	Range    Range
	// Expected holds the names that the columns had when the recipe was saved.
	Expected []string
	// Footer is how many lines at the end are left out. KeepNotes reads as rows the notes that may be above those.
	Footer    int
	KeepNotes bool
	// SkipTotals leaves out a labelled row although it does not add up, and KeepTotals makes data of all.
	SkipTotals, KeepTotals bool
	// KeepBlank makes data of empty rows, of rules and of the header again.
	KeepBlank bool
	// Reject leaves a bad row out, where it would stop the run.
	Reject bool
	// Uncut asks for the whole grid as it is.
	Uncut bool
	// Continued says that the table has rows above these, which a total may sum too.
	Continued bool
}

// Lines is some lines of a file or rows of a sheet, counted from 1.
type Lines struct{ First, Last int }

func (l Lines) String() string {
	if l.First == l.Last {
		return strconv.Itoa(l.First)
	}
	return strconv.Itoa(l.First) + "-" + strconv.Itoa(l.Last)
}

// Check implements formats.Checker.
func (f Fields) Check() error {
	if f.NamesRange() { // Options refuses it, unless a workbook has put its cells in its place
		f.Range = ""
	}
	_, err := f.Options()
	return err
}

// NamesRange reports whether the range is a name, and not cells.
func (f Fields) NamesRange() bool { return f.Range != "" && !strings.Contains(f.Range, ":") }

// Options returns what the fields say.
func (f Fields) Options() (options Options, err error) {
	options = Options{
		NoHeader: strings.EqualFold(f.Header, "false"), Expected: f.expected, Uncut: f.uncut, Continued: f.continued,
		SkipTotals: f.Totals == "skip", KeepTotals: f.Totals == "keep", KeepBlank: f.BlankRows == "keep", Reject: f.OnBadRow == "reject",
	}
	if f.Footer != nil {
		options.Footer, options.KeepNotes = *f.Footer, *f.Footer == 0
	}
	if options.Footer < 0 || options.Footer > maxHeld {
		return options, diag.About(strconv.Itoa(options.Footer), "footer is from 0 to %s lines", diag.Number(maxHeld)).
			Hintf("range can name the table's last line")
	}
	options.Header, err = parseHeader(f.Header)
	if err != nil {
		return options, err
	}
	options.Range, err = ParseRange(f.Range)
	return options, err
}

var headerLines = regexp.MustCompile(`^([1-9]\d{0,8})(?: ?- ?([1-9]\d{0,8}))?$`)

func parseHeader(text string) (Lines, error) {
	switch strings.ToLower(text) {
	case "", "false":
		return Lines{}, nil
	case "true":
		return Lines{1, 1}, nil
	}
	parts := headerLines.FindStringSubmatch(text)
	if parts == nil || parts[2] != "" && number(parts[2]) < number(parts[1]) {
		return Lines{}, diag.About(text, "header is a line's number, lines such as 4-5, or false, not %q", text)
	}
	return Lines{number(parts[1]), max(number(parts[1]), number(parts[2]))}, nil
}

// number reads digits that a pattern has matched. No digits are 0.
func number(digits string) int {
	value, _ := strconv.Atoi(digits)
	return value
}

// Start returns the first line that may belong to the table, from which on a format samples rows.
func (o Options) Start() int {
	if o.Expected != nil { // the header may have moved up
		return max(o.Range.First, 1)
	}
	return max(o.Header.First, o.Range.First, 1)
}

// Has reports whether a line is one of them.
func (l Lines) Has(line int) bool { return l.First <= line && line <= l.Last }
