package tui

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sources/file"
	"decant/sources/formats/fixed"
	"decant/sources/layout"
	"decant/tui/dialogs"
)

// The fields of a source that the view of the file sets.
const (
	headerField, footerField, rangeField     = "header", "footer", "range"
	totalsField, blankRowsField, badRowField = "totals", "blank_rows", "on_bad_row"
	formatField, delimiterField, widthsField = "format", "delimiter", "widths"
	sheetField, sheetColumnField             = "sheet", "sheet_column"
	widthsInField, alignedField              = "widths_in", "aligned"
	// The names under columnsField would find the old header again, so an edit that moves it drops them.
	columnsField = "columns"
)

// markedFields are those that say where the table is.
var markedFields = []string{headerField, rangeField, footerField, totalsField, blankRowsField, badRowField, delimiterField, widthsField}

func without(source recipe.Source, fields ...string) recipe.Source {
	return recipe.Source{Fields: source.Fields.Without(fields...)}
}

// statedLayout lists the fields that a source states about its table.
func statedLayout(source recipe.Source) string {
	var stated []string
	for _, field := range slices.Concat(markedFields, []string{formatField, sheetField}) {
		if text := strings.Join(textsOf(source.Fields.Get(field)), ","); text != "" {
			stated = append(stated, field+": "+strings.ReplaceAll(text, "\t", "tab"))
		}
	}
	return strings.Join(stated, "  ")
}

// textsOf returns the items of a list, or the text of a scalar.
func textsOf(value *spec.Value) (texts []string) {
	if !value.IsList() {
		return []string{value.Text()}
	}
	for _, item := range value.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// edit makes one undoable change to the source, and leaves the view open.
func (v *fileViewer) edit(source recipe.Source) tea.Cmd {
	r := v.editor.withSource(source)
	if err := r.Check(); err != nil {
		return v.ui.complain(err)
	}
	v.view.Deselect()
	if r.Same(v.editor.recipe()) {
		return v.editor.try(nil)
	}
	return v.editor.commit(&draft{r, 0})
}

// setting binds an edit of a field that the file's format has to have.
func (v *fileViewer) setting(field string, change func(recipe.Source) (recipe.Source, error)) func() tea.Cmd {
	return func() tea.Cmd {
		if survey := v.view.Survey; survey == nil || !survey.Takes(field) {
			return v.ui.complain(diag.Errorf("this file's format has no %s", field))
		}
		source, err := change(v.source())
		if err != nil {
			return v.ui.complain(err)
		}
		return v.edit(source)
	}
}

// rangeOf returns a source's range. It is zero if that names no cells.
func rangeOf(source recipe.Source) layout.Range {
	cells, _ := layout.ParseRange(source.Fields.Get(rangeField).Text())
	return cells
}

func (v *fileViewer) markHeader(source recipe.Source) (recipe.Source, error) {
	lines, cells := v.view.Selection().Lines, rangeOf(source)
	if cells.Last > 0 && lines.Last > cells.Last {
		cells.Last = 0
	}
	cells.First = min(cells.First, lines.First)
	if cells != rangeOf(source) {
		source = source.WithText(rangeField, cells.String())
	}
	return without(source, columnsField).WithText(headerField, lines.String()), nil
}

// markNoHeader makes the cursor's line the first row of data.
func (v *fileViewer) markNoHeader(source recipe.Source) (recipe.Source, error) {
	if cells := rangeOf(source); v.view.Line != max(cells.First, 1) {
		cells.First = v.view.Line
		if cells.Last < cells.First {
			cells.Last = 0
		}
		source = source.WithText(rangeField, cells.String())
	}
	return without(source, columnsField).WithText(headerField, "false"), nil
}

// markFooter leaves out the lines from the cursor on. They are counted from the end, so that it holds for a file with more rows.
func (v *fileViewer) markFooter(source recipe.Source) (recipe.Source, error) {
	survey, first, cells := v.view.Survey, v.view.Selection().First, rangeOf(source)
	if cells.Last >= first && cells.First < first {
		cells.Last = first - 1
		return without(source, footerField).WithText(rangeField, cells.String()), nil
	}
	if !survey.Ended {
		return source, errors.New("the end of the file could not be read")
	}
	last := 0
	for _, line := range survey.Lines {
		if !line.IsBlank() {
			last = line.Number
		}
	}
	footer := max(last-first+1, 0)
	return source.WithText(footerField, strconv.Itoa(footer)), layout.Fields{Footer: &footer}.Check()
}

// markRange makes the selection the table. A selection of one line leaves its end open.
func (v *fileViewer) markRange(source recipe.Source) (recipe.Source, error) {
	cells := v.view.Selection()
	if cells.Last == cells.First {
		cells.Last = 0
	} else {
		source = without(source, footerField)
	}
	if source.Fields.Get(headerField).Text() != "false" {
		source = without(source, headerField)
	}
	return without(source, columnsField).WithText(rangeField, cells.String()), nil
}

// cycle binds a key that gives a field each of some values in turn, and then none.
func (v *fileViewer) cycle(field string, values ...string) func() tea.Cmd {
	return v.setting(field, func(source recipe.Source) (recipe.Source, error) {
		next := slices.Index(values, source.Fields.Get(field).Text()) + 1
		if next == len(values) {
			return without(source, field), nil
		}
		return source.WithText(field, values[next]), nil
	})
}

// cut is a way to part a text's lines into cells.
type cut struct{ format, delimiter string }

var cuts = []cut{{"csv", ","}, {"csv", ";"}, {"csv", "\t"}, {"csv", "|"}, {"fixed", ""}, {"lines", ""}}

// nextCut tries the next delimiter or format. After the last, the file's own is found again.
func (v *fileViewer) nextCut() tea.Cmd {
	source := v.source()
	format, delimiter := source.Fields.Get(formatField).Text(), source.Fields.Get(delimiterField).Text()
	next := 1 + slices.IndexFunc(cuts, func(c cut) bool {
		return c.delimiter != "" && c.delimiter == delimiter || c.delimiter == "" && c.format == format
	})
	source = without(source, formatField, delimiterField, widthsField, widthsInField, alignedField, columnsField)
	if next < len(cuts) {
		source = source.WithText(formatField, cuts[next].format)
		if cuts[next].delimiter != "" {
			source = source.WithText(delimiterField, cuts[next].delimiter)
		}
	}
	return v.edit(source)
}

// fieldOf returns a field's text as the source states it, or else as it was found.
func fieldOf(source recipe.Source, survey *file.Survey, field string) string {
	for _, found := range survey.Detected {
		if found.Key == field {
			return found.Value
		}
	}
	return strings.Join(textsOf(source.Fields.Get(field)), ",")
}

// rulerOf returns where the columns of fixed-width text end. With none yet, positions count as they look.
func rulerOf(source recipe.Source, survey *file.Survey) (ruler dialogs.Ruler) {
	edge := 0
	for text := range strings.SplitSeq(fieldOf(source, survey, widthsField), ",") {
		if width, err := strconv.Atoi(strings.TrimSpace(text)); err == nil { // The source reports a wrong one.
			edge += width
			ruler.Edges = append(ruler.Edges, edge)
		}
	}
	ruler.Unit = fixed.Unit(cmp.Or(fieldOf(source, survey, widthsInField), string(fixed.Characters)))
	if ruler.Edges == nil {
		ruler.Unit = fixed.Display
	}
	return ruler
}

// markEdge starts a column at the cursor, or joins the two that meet there. Other text is first read as fixed-width.
func (v *fileViewer) markEdge() tea.Cmd {
	source, survey, ruler := v.source(), v.view.Survey, v.view.Ruler
	if !survey.Takes(widthsField) {
		return v.edit(without(source, delimiterField, columnsField).WithText(formatField, fixed.Format.Name))
	}
	position, inWord := v.view.Position()
	if position == 0 {
		return v.ui.complain(errors.New("the first column starts here already; the arrows and tab move the cursor"))
	}
	end := max(position+1, slices.Max(append([]int{0}, ruler.Edges...)))
	for _, line := range survey.Lines {
		if line.Role != layout.Title && line.Role != layout.Note {
			end = max(end, survey.Measure(ruler.Unit, strings.TrimRight(line.Text, " ")))
		}
	}
	edges := slices.Clone(ruler.Edges[:max(len(ruler.Edges)-1, 0)])
	at, found := slices.BinarySearch(edges, position)
	if found {
		edges = slices.Delete(edges, at, at+1)
	} else {
		edges = slices.Insert(edges, at, position)
	}
	// An edge inside a word shows that spaces do not part the cells.
	aligned := fieldOf(source, survey, alignedField) == "true" && (found || !inWord)
	source = without(source, columnsField)
	for _, field := range (fixed.Columns{Edges: append(edges, end), Unit: ruler.Unit, Aligned: aligned}).Fields() {
		source = source.WithText(field.Key, field.Value)
	}
	return v.edit(source)
}

// unmark has the table found from the content again.
func (v *fileViewer) unmark() tea.Cmd {
	return v.edit(without(without(v.source(), markedFields...), widthsInField, alignedField))
}
