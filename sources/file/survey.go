package file

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/formats/fixed"
	"decant/sources/layout"
)

// Survey is a file as it is, with what reading makes of each line.
type Survey struct {
	// Sheet names the one that is shown, in a file that has sheets.
	Sheet string
	// Lines holds those at the start, around a fault and at the end.
	Lines []Line
	// Ended says that the last of them is the file's.
	Ended bool
	// Options describes those of the file's format, and Detected holds the ones that were found out.
	Options  *spec.Field
	Detected spec.Map[string]
	// Left is the index of the table's first column, and Right that of the one after its last.
	Left, Right int
	// Fault is the line at which reading stops, or 0.
	Fault int

	encoding content.Encoding
}

// Line is a line of text or the cells of a sheet's row. Very long text is cut.
type Line struct {
	Number int
	Role   layout.Role
	Text   string
	Cells  []string
}

// IsBlank reports whether a line holds nothing to read.
func (l Line) IsBlank() bool {
	return l.Role == layout.Blank || strings.TrimSpace(l.Text) == "" && len(l.Cells) == 0
}

// Takes reports whether the file's format has an option.
func (s *Survey) Takes(option string) bool { return s.Options.Field(option) != nil }

// Measure returns the width of some of the file's text.
func (s *Survey) Measure(unit fixed.Unit, text string) int {
	return unit.Measure([]byte(text), s.encoding)
}

// IsSheet reports whether the lines have cells, and no text.
func (s *Survey) IsSheet() bool { return s.Takes("sheet") }

// Survey looks at the source's first file or sheet, or at the one that a place is in, whose line it then shows too.
// With pass.Head it looks only at the start. The source is of no further use afterwards.
func (s *Source) Survey(ctx context.Context, env sources.Env, at diag.Place, pass engine.Pass) (*Survey, error) {
	path, err := s.pathOf(at.Name)
	if err != nil {
		return nil, err
	}
	opened, err := env.Files.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = opened.Close() }() // it was only read
	shown := path
	if path == sources.Stdio {
		shown = stdinName
	}
	d := documentOf(env, opened, env.Origins.Named(shown), filepath.Base(path))
	d.encoding, err = content.LookUpEncoding(s.Encoding)
	if err != nil {
		return nil, err
	}
	found, err := s.identify(ctx, d, true)
	if err != nil {
		return nil, err
	}
	named := slices.IndexFunc(found, func(d document) bool { return isIn(at.Name, d.origin.Name) })
	d = found[max(named, 0)]
	d.encoding, err = s.encodingOf(ctx, d)
	if err != nil {
		return nil, err
	}
	return s.survey(ctx, d, at, pass)
}

// sheetIn returns the sheet in a name such as book.xlsx[March], or nothing if that is no sheet of the file.
func sheetIn(name, file string) string {
	if sheet, ok := strings.CutPrefix(name, file+"["); ok {
		return strings.TrimSuffix(sheet, "]")
	}
	return ""
}

// isIn reports whether a name is that of a file or of one of its sheets.
func isIn(name, file string) bool { return name == file || sheetIn(name, file) != "" }

// book is the reader of a format whose files hold sheets.
type book interface {
	Only(sheet string)
	Uncut()
}

// pathOf returns the source's path. Of a glob it returns the file that has a name, or else the first.
func (s *Source) pathOf(name string) (string, error) {
	if !content.IsGlob(string(s.File)) {
		return string(s.File), nil
	}
	folder, names, err := content.Glob(string(s.File))
	if err != nil {
		return "", err
	}
	named := slices.IndexFunc(names, func(short string) bool { return isIn(name, filepath.Join(folder, short)) })
	return filepath.Join(folder, names[max(named, 0)]), nil
}

func (s *Source) survey(ctx context.Context, d document, at diag.Place, pass engine.Pass) (*Survey, error) {
	reader, sheet := s.Readers.For(d.format), sheetIn(at.Name, d.origin.Name)
	survey := &Survey{Sheet: sheet, Options: spec.Describe(reader), encoding: d.encoding}
	sheets, isBook := reader.(book)
	if isBook && sheet != "" {
		sheets.Only(sheet)
	}
	if d.format.Binary && !isBook {
		return nil, diag.Errorf("%s is %s, which has no lines to show", d.origin.Name, d.format.Title)
	}
	trace := layout.Trace{Around: around(int(at.Line))}
	table, fault := s.eachBatch(layout.WithTrace(ctx, &trace), d, pass, func(*engine.Batch) error { return nil })
	if table != nil {
		survey.Detected, survey.Sheet = table.Detected, partsIn(d, table)[0].sheet
	}
	if fault != nil {
		survey.Fault = int(diag.From(fault).Place.Line)
	} else if d.format.Syntax != "" { // documents are read only along the paths of a plan
		survey.Fault = int(at.Line)
	}
	survey.Left, survey.Right = trace.Columns()

	lines := excerpt{around: around(cmp.Or(survey.Fault, int(at.Line))), headOnly: pass.Head}
	var err error
	if isBook {
		if survey.Sheet != "" {
			sheets.Only(survey.Sheet)
		}
		sheets.Uncut()
		_, err = s.eachBatch(ctx, d, engine.Pass{Zone: pass.Zone, Log: pass.Log.Fresh()}, lines.addRows)
	} else {
		_, err = peek(ctx, d, func(text content.Content) (any, error) { return nil, lines.addText(ctx, text) })
	}
	if err != nil && !errors.Is(err, errEnough) && len(lines.kept) == 0 {
		return nil, err
	}
	survey.Lines, survey.Ended = lines.all(), err == nil && !pass.Log.Partial()
	for i, line := range survey.Lines {
		role := trace.Role(line.Number)
		if d.format.Syntax == "" && !survey.Takes("header") { // a format with no grid leaves no line out
			role = layout.Data
		}
		switch {
		case line.Number == survey.Fault:
			role = layout.Bad
		case survey.Fault > 0 && line.Number > survey.Fault, pass.Log.Partial() && trace.Reached() > 0 && line.Number > trace.Reached():
			role = ""
		case line.IsBlank() && role != "" && (role != layout.Data || survey.Takes("header") && line.Number > trace.Reached()):
			role = layout.Blank
		}
		survey.Lines[i].Role = role
	}
	return survey, ctx.Err()
}

// eachBatch reads a document's first table as a run does. It returns the table if that could be opened.
func (s *Source) eachBatch(ctx context.Context, d document, pass engine.Pass, take engine.Emit) (*formats.Table, error) {
	table, err := s.openTable(ctx, d)
	if err != nil || table.Rows == nil && table.Book == nil {
		return table, err
	}
	return peek(ctx, d, func(c content.Content) (*formats.Table, error) {
		first := partsIn(d, table)[0]
		c, err := shared(c, first.book)
		if err != nil {
			return table, err
		}
		rows, err := first.rows(ctx, c, pass, slices.Repeat([]rel.Use{rel.UseCell}, len(first.columns)))
		if err != nil {
			return table, err
		}
		return table, engine.Each(ctx, rows, take)
	})
}
