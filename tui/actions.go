package tui

import (
	"errors"
	"math"

	tea "charm.land/bubbletea/v2"

	"decant/tui/dialogs"
)

// The scopes that are not a dialog's own.
const (
	inGrid       dialogs.Scope = "Grid"
	inSteps      dialogs.Scope = "Steps"
	inRecipe     dialogs.Scope = "Recipe"
	inTables     dialogs.Scope = "Tables"
	inQuick      dialogs.Scope = "One-key steps"
	inInspection dialogs.Scope = "Rows that are looked into"
	inComparison dialogs.Scope = "A comparison with an output"
	inSide       dialogs.Scope = "The other side of a join or append"
	inURL        dialogs.Scope = "A url source's form"
	inWrite      dialogs.Scope = "An output's form"
	inOutputs    dialogs.Scope = "The list of outputs"
)

// action is one row of the table that the keys, the footer, the help and the manual are all made from.
type action struct {
	// keys holds the names of its keys, with spaces between them.
	keys string
	// footer is its word in the footer, if it stands there.
	footer string
	help   string
	// words holds what else people type to find it in the menu, with commas between.
	words string
	// readsRows marks an action on what the grid shows. Its key waits until those rows have come.
	readsRows bool
	// needsAll marks one that goes by a row's place, so that its key waits for all rows.
	needsAll bool
	// offered, if set, says when it stands in the footer.
	offered func() bool
	run     func() tea.Cmd
}

// actionGroup is the actions of one scope.
type actionGroup struct {
	scope   dialogs.Scope
	actions []action
}

func (m *model) actionTable() []actionGroup {
	u, e, steps, pane, file := m.ui, m.editor, m.steps, m.pane, m.file
	return []actionGroup{
		{inSteps, []action{
			{keys: "A", footer: "read all", help: "Read all rows that this step needs of a huge table", readsRows: true,
				offered: m.lacksRows, run: m.readAll},
			{keys: "a", footer: "add", help: "Add a step after this one", readsRows: true, run: m.openMenu},
			{keys: "e enter", footer: "edit", help: "Edit this step, or the source", run: steps.edit},
			{keys: "d", footer: "delete", help: "Delete this step", run: steps.delete},
			{keys: "[", help: "Select the step before", run: by(-1, steps.selectBy)},
			{keys: "]", footer: "step", help: "Select the step after", run: by(1, steps.selectBy)},
			{keys: "{", help: "Move this step up", run: by(-1, steps.move)},
			{keys: "}", help: "Move this step down", run: by(1, steps.move)},
			{keys: "Y", help: "Show the rows that this step dropped, repeated, left unmatched or changed",
				words: "dropped, unmatched, missing rows, 未匹配", readsRows: true, needsAll: true, run: m.tracer.effects},
			{keys: "x", help: "Disable or enable this step", run: steps.toggle},
			{keys: "u ctrl+z", footer: "undo", help: "Undo", run: e.undo},
			{keys: "U ctrl+y", help: "Redo", run: e.redo},
			{keys: "t", help: "Pick values from a tree of this column's JSON, or of the source's", readsRows: true, run: steps.pickJSON},
			{keys: "I", footer: "file", help: "Show the file as it is, and mark its header, footer or range",
				offered: file.exists, run: file.open},
			{keys: "o", help: "Read another source, and keep the steps", run: m.sources.changeOrigin},
			{keys: "M", help: "Mend the recipe for columns that are renamed, new or gone", readsRows: true, run: m.sources.repairColumns},
			{keys: "R", help: "Refresh: read the sources again", run: e.readAgain},
		}},
		{inQuick, []action{
			{keys: "s", help: "Sort by this column", words: "ascending, 升序", readsRows: true, run: steps.onChosen(steps.sortBy(false))},
			{keys: "O", help: "Sort by this column, largest first", words: "descending, 降序", readsRows: true,
				run: steps.onChosen(steps.sortBy(true))},
			{keys: "-", help: "Drop this column", readsRows: true, run: steps.onChosen(steps.dropColumns)},
			{keys: "r", help: "Rename this column", readsRows: true, run: steps.onChosen(steps.renameColumns)},
			{keys: "shift+left (", help: "Move this column to the left", words: "move, reorder, 移动列", readsRows: true,
				run: steps.onChosen(steps.moveColumns(-1))},
			{keys: "shift+right )", help: "Move this column to the right", words: "move, reorder, 移动列", readsRows: true,
				run: steps.onChosen(steps.moveColumns(1))},
			{keys: "=", help: "Keep the rows with this value, or the marked rows", readsRows: true,
				run: steps.orMarkedRows(keptRows, steps.onChosen(steps.filterBy(true)))},
			{keys: "!", help: "Leave out the rows with this value, or the marked rows", words: "exclude, 排除", readsRows: true,
				run: steps.orMarkedRows(deletedRows, steps.onChosen(steps.filterBy(false)))},
			{keys: "E f2", help: "Edit this cell", words: "edit, correct, 修改, 编辑", readsRows: true, needsAll: true,
				run: steps.atCursor(steps.editCell)},
			{keys: "D delete", help: "Delete this row, or the marked rows", words: "remove row, 删除行", readsRows: true, needsAll: true,
				run: steps.pickRows(deletedRows)},
			{keys: "F", help: "Fill a new column from one or two examples", words: "flash fill, by example, learn, 快速填充, 智能填充, 示例",
				readsRows: true, needsAll: true, run: steps.atCursor(steps.fillByExample)},
			{keys: "m", help: "Merge this column's look-alike values", words: "fuzzy, cluster, typo, 模糊", readsRows: true,
				run: steps.onChosen(steps.mergeLookAlikes)},
		}},
		{inTables, []action{
			{keys: "tab", help: "Go to the next table", run: by(1, m.tables.cycle)},
			{keys: "shift+tab", help: "Go to the table before", run: by(-1, m.tables.cycle)},
			{keys: "b", help: "Branch a new table from this step", run: m.tables.branch},
			{keys: "T", help: "Open another source as a table", run: m.tables.open},
			{keys: "#", help: "Rename this table", run: m.tables.rename},
			{keys: "X", help: "Delete this table", run: m.tables.delete},
		}},
		{inRecipe, []action{
			{keys: "p", help: "Edit the parameters", run: m.sources.editParams},
			{keys: "w", footer: "write", help: "Write the result; with several tables or outputs, list the outputs", run: m.outputs.write},
			{keys: "ctrl+d", help: "Compare the result with what its output holds now",
				words: "diff, what changed, changes, overwrite, 对比, 差异", run: m.outputs.compareAny},
			{keys: "ctrl+s", footer: "save", help: "Save the recipe", run: m.saver.save},
			{keys: "S", help: "Save it under another name", run: m.saver.saveAs},
			{keys: "H", help: "Share steps: move them into a recipe of their own, and use that", run: m.saver.share},
			{keys: "v", help: "View the recipe", run: m.saver.viewRecipe},
			{keys: "V", help: "View its plan and SQL", run: m.saver.viewPlan},
			{keys: "?", footer: "help", help: "Show the keys", run: m.showHelp},
			{keys: "q ctrl+c", footer: "quit", help: "Quit", run: m.saver.quit},
		}},
		{inGrid, []action{
			{keys: "up k", help: "One row up", run: pane.move(-1, 0)},
			{keys: "down j", help: "One row down", run: pane.move(1, 0)},
			{keys: "left h", help: "One column left", run: pane.move(0, -1)},
			{keys: "right l", help: "One column right", run: pane.move(0, 1)},
			{keys: "pgup ctrl+b", help: "One page up", run: by(-1, pane.turnPage)},
			{keys: "pgdown ctrl+f", help: "One page down", run: by(1, pane.turnPage)},
			{keys: "g home", help: "The first row", run: pane.goToRow(0)},
			{keys: "G end", help: "The last row", run: pane.goToRow(math.MaxInt64)},
			{keys: "0 ^", help: "The first column", run: pane.move(0, -math.MaxInt32)},
			{keys: "$", help: "The last column", run: pane.move(0, math.MaxInt32)},
			{keys: "'", help: "Mark this row, or clear it", words: "select, 选择", readsRows: true, needsAll: true,
				run: pane.onCell(pane.markRow)},
			{keys: "shift+up", help: "Mark rows upwards", readsRows: true, needsAll: true, run: pane.onCell(by(-1, pane.extendMarks))},
			{keys: "shift+down", help: "Mark rows downwards", readsRows: true, needsAll: true, run: pane.onCell(by(1, pane.extendMarks))},
			{keys: ",", help: "Mark this column for the next step, or clear it", words: "select, 选择", readsRows: true,
				run: pane.onColumn(pane.markColumn)},
			{keys: "*", help: "Mark the columns from this one on, or clear them", words: "select all, 全选", readsRows: true,
				run: pane.onColumn(pane.markOnward)},
			{keys: "i", footer: "profile", help: "Profile this column: counts, sum, quartiles, top values",
				words: "statistics, histogram, frequency, 统计, 分布", readsRows: true, run: pane.onColumn(m.showProfile)},
			{keys: "W", footer: "why", help: "Show the rows that made this cell, back to the source",
				words: "why, trace, lineage, drill down, 溯源, 明细", readsRows: true, needsAll: true, run: pane.onCell(m.tracer.why)},
			{keys: "C", help: "Draw a chart of the marked columns, or of this one", readsRows: true,
				words: "chart, plot, graph, bars, scatter, 图表, 画图", run: pane.onColumn(m.showChart)},
			{keys: "/", footer: "search", help: "Search all rows and columns", run: pane.onColumn(m.search.ask)},
			{keys: "n", help: "The next match", run: by(1, m.search.findNext)},
			{keys: "N", help: "The match before", run: by(-1, m.search.findNext)},
			{keys: "esc", help: "Clear the marks; stop the search, or a table's query", run: m.stop},
			{keys: "space", footer: "record", help: "Show this row as a record, with JSON as a tree", readsRows: true,
				run: pane.onCell(pane.showRecord)},
			{keys: "c", footer: "column", help: "Go to a column by name", run: pane.onColumn(pane.askColumn)},
			{keys: ":", help: "Go to a row by number", run: pane.onColumn(pane.askRow)},
			{keys: "y", help: "Copy this cell to the clipboard, also over SSH", readsRows: true, run: pane.onCell(pane.copyCell)},
			{keys: "f", help: "Freeze the columns up to this one, or free them", run: pane.onColumn(pane.freeze)},
			{keys: "<", help: "Make this column narrower", run: by(-1, pane.widen)},
			{keys: ">", help: "Make this column wider", run: by(1, pane.widen)},
			{keys: "z", help: "Hide the step list, or show it", run: m.stepList.toggle},
			{keys: "L", help: "List each step's rows, columns and notes", run: m.showNotes},
			{keys: "P", help: "Leave the mouse to the terminal, or take it back", run: m.toggleMouse},
		}},
		{dialogs.InPrompt, []action{
			{keys: "enter", footer: "accept", help: "Accept the answer", run: closing(u, (*dialogs.Prompt).Submit)},
			{keys: "esc ctrl+c", footer: "back", help: "Go back", run: m.back},
		}},
		{dialogs.InProfile, []action{
			{keys: "enter =", footer: "keep", help: "Add the filter that keeps what is ticked or selected",
				run: onBy(u, true, (*dialogs.Profile).Filter)},
			{keys: "!", footer: "leave out", help: "Add the filter that leaves it out", run: onBy(u, false, (*dialogs.Profile).Filter)},
			{keys: "esc i q ctrl+c", footer: "close", help: "Close", run: m.back},
		}},
		{dialogs.InValues, []action{
			{keys: "space", footer: "tick", help: "Tick this value, or clear it", run: on(u, (*dialogs.Profile).Tick)},
			{keys: "tab", footer: "range", help: "Choose a range of the histogram", run: on(u, (*dialogs.Profile).Switch),
				offered: func() bool { return u.dialogs.Top().(*dialogs.Profile).HasBins() }},
			{keys: "up k", help: "The value above", run: by(-1, u.scroll)},
			{keys: "down j", help: "The value below", run: by(1, u.scroll)},
			{keys: "left h", help: "The column to the left", run: pane.move(0, -1)},
			{keys: "right l", footer: "column", help: "The column to the right", run: pane.move(0, 1)},
		}},
		{dialogs.InBins, []action{
			{keys: "left h", help: "The bar to the left", run: onBy(u, -1, (*dialogs.Profile).MoveBin)},
			{keys: "right l", footer: "bar", help: "The bar to the right", run: onBy(u, 1, (*dialogs.Profile).MoveBin)},
			{keys: "space", footer: "from here", help: "Start a range at this bar, or drop it", run: on(u, (*dialogs.Profile).Anchor)},
			{keys: "tab", footer: "values", help: "Go back to the values", run: on(u, (*dialogs.Profile).Switch)},
		}},
		{dialogs.InChart, m.chartActions()},
		{dialogs.InRecord, []action{
			{keys: "up k", help: "The line above", run: by(-1, u.scroll)},
			{keys: "down j", footer: "line", help: "The line below", run: by(1, u.scroll)},
			{keys: "pgup", help: "One page up", run: by(-1, u.scrollPage)},
			{keys: "pgdown", help: "One page down", run: by(1, u.scrollPage)},
			{keys: "left h", help: "The row before", run: pane.move(-1, 0)},
			{keys: "right l", footer: "row", help: "The next row", run: pane.move(1, 0)},
			{keys: "enter", footer: "fold", help: "Fold or unfold this object or array", run: on(u, (*dialogs.Record).Toggle)},
			{keys: "y", footer: "copy", help: "Copy this value", run: on(u, (*dialogs.Record).Copy)},
			{keys: "esc space q ctrl+c", footer: "close", help: "Close", run: m.back},
		}},
		{dialogs.InText, []action{
			{keys: "pgup ctrl+b", help: "One page up", run: by(-1, u.scrollPage)},
			{keys: "pgdown space ctrl+f", help: "One page down", run: by(1, u.scrollPage)},
			{keys: "esc q ? enter ctrl+c", footer: "close", help: "Close", run: m.back},
			{keys: "up k", help: "Scroll up", run: by(-1, u.scroll)},
			{keys: "down j", footer: "scroll", help: "Scroll down", run: by(1, u.scroll)},
		}},
		{inComparison, []action{
			{keys: "K", footer: "keys", help: "Pair the rows by other columns", run: m.outputs.comparer.otherKeys},
		}},
		{inInspection, []action{
			{keys: "[ shift+tab", help: "Show the rows that are listed above", run: by(-1, m.inspector.move)},
			{keys: "] tab", footer: "other rows", help: "Show the rows that are listed below", run: by(1, m.inspector.move),
				offered: func() bool { return len(m.inspector.top().sets) > 1 }},
			{keys: "esc q ctrl+c", footer: "back", help: "Go back", run: m.endInspection},
			{keys: "?", footer: "help", help: "Show these keys", run: m.showOwnHelp},
		}},
		{inSide, []action{
			{keys: "q esc ctrl+c", footer: "back to the form", help: "Keep the edits, and go back to the form", run: steps.leaveSide},
			{keys: "?", footer: "help", help: "Show the keys", run: m.showHelp},
		}},
		{dialogs.InSide, []action{
			{keys: "enter", footer: "open it", help: "Choose a source, or open the one that is there to give it steps",
				run: on(u, func(f *dialogs.Form) tea.Cmd { return f.OpenSide() })},
		}},
		{dialogs.InForm, []action{
			{keys: "enter", footer: "accept", help: "Accept the form", offered: func() bool { return !u.dialogs.Top().(*dialogs.Form).OnSide() },
				run: on(u, (*dialogs.Form).Submit)},
			{keys: "esc ctrl+c", footer: "back", help: "Go back, changing nothing", run: m.back},
			{keys: "tab", footer: "next", help: "Complete the word, or go to the next input", run: on(u, (*dialogs.Form).Tab)},
			{keys: "shift+tab", help: "The input before", run: onBy(u, -1, (*dialogs.Form).Step)},
			{keys: "up", help: "The row above", run: onBy(u, -1, (*dialogs.Form).StepRow)},
			{keys: "down", help: "The row below; past the last, the folded fields", run: onBy(u, 1, (*dialogs.Form).StepRow)},
			{keys: "ctrl+x", footer: "clear", help: "Clear the row", run: on(u, (*dialogs.Form).ClearRow)},
		}},
		{dialogs.InTicks, []action{
			{keys: "space", footer: "tick", help: "Tick the column, or clear it", run: on(u, (*dialogs.Form).Tick)},
		}},
		{dialogs.InOptions, []action{
			{keys: "right", footer: "move", help: "The next option; typing narrows the list", run: onBy(u, 1, (*dialogs.Form).MoveOption)},
			{keys: "left", help: "The option before", run: onBy(u, -1, (*dialogs.Form).MoveOption)},
		}},
		{dialogs.InCode, []action{
			{keys: "ctrl+g", footer: "editor", help: "Edit the text in $VISUAL or $EDITOR", run: on(u, u.editOutside)},
		}},
		{dialogs.InHeld, []action{
			{keys: "ctrl+r", footer: "preview", help: "Ask the server, and preview it as it stands", run: on(u, dialogs.Previewing.Force)},
		}},
		{inURL, []action{
			{keys: "ctrl+p", footer: "paging", help: "Ask for the first page, and propose the paging", run: on(u, m.sources.proposePaging)},
		}},
		{inWrite, []action{
			{keys: "ctrl+t", footer: "target", help: "Write to a file or a table, or run on a cluster",
				run: on(u, m.outputs.chooseTarget)},
			{keys: "ctrl+o", footer: "outputs", help: "Keep this output unwritten, and list all outputs", offered: m.outputs.unlisted,
				run: on(u, m.outputs.keepAndList)},
		}},
		{inOutputs, []action{
			{keys: "enter w", footer: "write all", help: "Write all outputs", offered: m.outputs.any, run: m.outputs.writeAll},
			{keys: "a", footer: "add", help: "Add an output of the table on the screen", run: m.outputs.add},
			{keys: "b", footer: "workbook", help: "Make tables the sheets of one workbook", run: m.outputs.addWorkbook},
			{keys: "ctrl+d", footer: "compare", help: "Compare this output's rows with what it holds now", offered: m.outputs.any,
				run: m.outputs.onSelected(m.outputs.compareListed)},
			{keys: "e", footer: "edit", help: "Edit this output, or which table it writes", offered: m.outputs.any,
				run: m.outputs.onSelected(m.outputs.edit)},
			{keys: "d", footer: "delete", help: "Delete this output", offered: m.outputs.any, run: m.outputs.onSelected(m.outputs.delete)},
			{keys: "{", help: "Move this output up", run: m.outputs.move(-1)},
			{keys: "}", help: "Move this output down", run: m.outputs.move(1)},
			{keys: "u ctrl+z", help: "Undo", run: e.undo},
			{keys: "U ctrl+y", help: "Redo", run: e.redo},
			{keys: "up k", help: "The output above", run: by(-1, u.scroll)},
			{keys: "down j", help: "The output below", run: by(1, u.scroll)},
			{keys: "esc q ctrl+c", footer: "close", help: "Close", run: m.back},
		}},
		{dialogs.InJoin, []action{
			{keys: "ctrl+o", footer: "other key", help: "Take the next of the proposed keys", run: on(u, (*dialogs.Form).NextKey)},
		}},
		{dialogs.InList, []action{
			{keys: "enter", footer: "choose", help: "Choose the entry; typing narrows the list", run: on(u, (*dialogs.Picker).Choose)},
			{keys: "esc ctrl+c", footer: "back", help: "Go back", run: m.back},
			{keys: "up ctrl+p shift+tab", help: "The entry above", run: onBy(u, -1, (*dialogs.Picker).Move)},
			{keys: "down ctrl+n tab", footer: "move", help: "The entry below", run: onBy(u, 1, (*dialogs.Picker).Move)},
		}},
		{dialogs.InTree, []action{
			{keys: "space", footer: "tick", help: "Tick this value or all of this record, or clear them", run: on(u, (*dialogs.Tree).Toggle)},
			{keys: "enter", footer: "accept", help: "Take what is ticked, or else the list under the cursor",
				run: on(u, (*dialogs.Tree).Submit)},
			{keys: "esc ctrl+c", footer: "back", help: "Go back", run: m.back},
			{keys: "up", help: "The line above", run: onBy(u, -1, (*dialogs.Tree).Move)},
			{keys: "down", footer: "move", help: "The line below; typing goes to a name", run: onBy(u, 1, (*dialogs.Tree).Move)},
			{keys: "pgup", help: "Ten lines up", run: onBy(u, -10, (*dialogs.Tree).Move)},
			{keys: "pgdown", help: "Ten lines down", run: onBy(u, 10, (*dialogs.Tree).Move)},
			{keys: "left", help: "Fold, or go to the parent", run: on(u, (*dialogs.Tree).Fold)},
			{keys: "right", footer: "fold", help: "Unfold", run: on(u, (*dialogs.Tree).Unfold)},
		}},
		{dialogs.InFile, []action{
			{keys: "esc enter q I ctrl+c", footer: "close", help: "Drop the selection, or close", run: file.close},
			{keys: "H", footer: "header", help: "Make this line the header, or the selected lines", run: file.setting(headerField, file.markHeader)},
			{keys: "N", help: "There is no header: the data starts at this line", run: file.setting(headerField, file.markNoHeader)},
			{keys: "F", footer: "footer", help: "Leave out the lines from here to the end", run: file.setting(footerField, file.markFooter)},
			{keys: "v space", footer: "select", help: "Select from here on, or drop the selection", run: on(u, (*dialogs.File).Select)},
			{keys: "R", footer: "range", help: "Read only the selection, or only from this line on", run: file.setting(rangeField, file.markRange)},
			{keys: "T", help: "Totals: keep them, skip them, or go by their sums", run: file.cycle(totalsField, "keep", "skip")},
			{keys: "B", help: "Keep blank rows, or skip them", run: file.cycle(blankRowsField, "keep")},
			{keys: "X", help: "Reject the rows that cannot be read, or stop at them", run: file.cycle(badRowField, "reject")},
			{keys: "A", help: "Drop all marks, and find the table from the content", run: file.unmark},
			{keys: "e", help: "Edit the source's fields", run: file.editFields(m.sources)},
			{keys: "u ctrl+z", help: "Undo", run: e.undo},
			{keys: "U ctrl+y", help: "Redo", run: e.redo},
			{keys: "up k", help: "The line above", run: by(-1, u.scroll)},
			{keys: "down j", help: "The line below", run: by(1, u.scroll)},
			{keys: "left h", help: "To the left", run: onBy(u, -1, (*dialogs.File).Move)},
			{keys: "right l", help: "To the right", run: onBy(u, 1, (*dialogs.File).Move)},
			{keys: "pgup ctrl+b", help: "One page up", run: by(-1, u.scrollPage)},
			{keys: "pgdown ctrl+f", help: "One page down", run: by(1, u.scrollPage)},
			{keys: "g home", help: "The first line", run: by(-math.MaxInt32, u.scroll)},
			{keys: "G end", help: "The last line", run: by(math.MaxInt32, u.scroll)},
			{keys: "?", footer: "help", help: "Show these keys", run: m.showOwnHelp},
		}},
		{dialogs.InPlainText, []action{
			{keys: "|", footer: "edge", help: "Read it as fixed-width; then start a column at the cursor, or join two", run: file.markEdge},
			{keys: "D", footer: "delimiter", help: "Try the next delimiter or format", run: file.nextCut},
		}},
		{dialogs.InAligned, []action{
			{keys: "tab w", help: "To the next word or edge", run: onBy(u, 1, (*dialogs.File).Jump)},
			{keys: "shift+tab b", help: "To the word or edge before", run: onBy(u, -1, (*dialogs.File).Jump)},
		}},
		{dialogs.InWorkbook, []action{
			{keys: "S", footer: "sheets", help: "Choose the sheets", run: file.askSheets},
		}},
		{dialogs.InSheets, []action{
			{keys: "space", footer: "tick", help: "Tick this sheet, or clear it", run: file.onChoice((*dialogs.Choice).Toggle)},
			{keys: "*", footer: "all", help: "Tick all sheets, or none", run: file.onChoice((*dialogs.Choice).ToggleAll)},
		}},
		{dialogs.InChoice, []action{
			{keys: "enter", footer: "choose", help: "Read what is ticked, or else what is under the cursor", run: file.acceptChoice},
			{keys: "esc ctrl+c", footer: "back", help: "Go back", run: file.dropChoice},
			{keys: "up shift+tab", help: "The one above", run: file.moveChoice(-1)},
			{keys: "down tab", footer: "move", help: "The one below; typing goes to a name", run: file.moveChoice(1)},
		}},
		{dialogs.InMerge, []action{
			{keys: "enter", footer: "merge", help: "Merge the ticked clusters", run: on(u, (*dialogs.Merge).Submit)},
			{keys: "space", footer: "tick", help: "Tick this cluster, or clear it", run: on(u, (*dialogs.Merge).Toggle)},
			{keys: "tab", footer: "other spelling", help: "Keep the next spelling", run: on(u, (*dialogs.Merge).NextSpelling)},
			{keys: "up k", help: "The cluster above", run: by(-1, u.scroll)},
			{keys: "down j", footer: "move", help: "The cluster below", run: by(1, u.scroll)},
			{keys: "esc ctrl+c", footer: "back", help: "Go back", run: m.back},
		}},
		{dialogs.InFill, []action{
			{keys: "enter", footer: "accept", help: "Name the column, and add its formula as a step", run: on(u, (*dialogs.Fill).Submit)},
			{keys: "up", help: "The row above", run: by(-1, u.scroll)},
			{keys: "down", footer: "row", help: "The row below", run: by(1, u.scroll)},
			{keys: "pgup", help: "One page up", run: by(-1, u.scrollPage)},
			{keys: "pgdown", help: "One page down", run: by(1, u.scrollPage)},
			{keys: "tab", footer: "next doubt", help: "The next row that is in doubt", run: on(u, (*dialogs.Fill).NextDoubt),
				offered: func() bool { return u.dialogs.Top().(*dialogs.Fill).HasDoubts() }},
			{keys: "ctrl+t", footer: "take", help: "Take this row's value as an example, to keep or edit", run: on(u, (*dialogs.Fill).Confirm)},
			{keys: "shift+left", help: "Show the columns to the left", run: onBy(u, -1, (*dialogs.Fill).ScrollColumns)},
			{keys: "shift+right", help: "Show the columns to the right", run: onBy(u, 1, (*dialogs.Fill).ScrollColumns)},
			{keys: "esc ctrl+c", footer: "back", help: "Go back, changing nothing", run: m.back},
		}},
		{dialogs.InRestore, []action{
			{keys: "y enter", footer: "restore", help: "Restore it", run: on(u, func(d *dialogs.Restore) tea.Cmd { return d.Accept() })},
			{keys: "n", footer: "discard", help: "Discard it", run: closing(u, func(d *dialogs.Restore) tea.Cmd { return d.Discard() })},
			{keys: "esc ctrl+c", footer: "not now", help: "Leave it for another time",
				run: closing(u, func(d *dialogs.Restore) tea.Cmd { return d.Skip() })},
		}},
		{dialogs.InConfirm, []action{
			{keys: "y", footer: "yes", help: "Yes", run: closing(u, (*dialogs.Confirm).Agree)},
			{keys: "n esc ctrl+c", footer: "no", help: "No", run: m.back},
		}},
		{dialogs.InOverwrite, []action{
			{keys: "d ctrl+d", footer: "what would change", help: "First compare the result with what the output holds now",
				run: on(u, func(d *dialogs.Confirm) tea.Cmd { return d.Compare() })},
		}},
		{dialogs.InTask, []action{
			{keys: "esc ctrl+c", footer: "cancel", help: "Cancel", run: m.back},
		}},
	}
}

// by binds an action that takes a direction or a distance.
func by(n int, run func(int) tea.Cmd) func() tea.Cmd { return func() tea.Cmd { return run(n) } }

// on binds an action of the top dialog. The action's scope ensures that this is a D.
func on[D any](u *ui, run func(D) tea.Cmd) func() tea.Cmd {
	return func() tea.Cmd { return run(u.dialogs.Top().(D)) }
}

func onBy[D, A any](u *ui, argument A, run func(D, A) tea.Cmd) func() tea.Cmd {
	return on(u, func(d D) tea.Cmd { return run(d, argument) })
}

// closing is on for an answer, which closes its dialog first.
func closing[D any](u *ui, run func(D) tea.Cmd) func() tea.Cmd {
	return on(u, func(d D) tea.Cmd {
		u.dialogs.Pop()
		return run(d)
	})
}

func (u *ui) scroll(lines int) tea.Cmd {
	u.dialogs.Top().(dialogs.Scroller).Scroll(lines)
	return nil
}

func (u *ui) scrollPage(pages int) tea.Cmd {
	const frameLines = 5 // The bars around a dialog, and a line that both pages show.
	return u.scroll(pages * (u.height - frameLines))
}

// back closes the top dialog. Going back from the first screen quits.
func (m *model) back() (cmd tea.Cmd) {
	top := m.ui.dialogs.Top()
	m.ui.dialogs.Pop()
	if d, ok := top.(dialogs.Canceller); ok {
		cmd = d.Cancel()
	}
	if m.quitting() {
		return tea.Quit
	}
	return cmd
}

// quitting reports whether there is nothing left to show.
func (m *model) quitting() bool { return !m.editor.isOpen() && m.ui.dialogs.Top() == nil }

func (m *model) endInspection() tea.Cmd {
	m.search.stop()
	return m.inspector.close(m.preview.result(m.editor.shown().stage))
}

func (m *model) showProfile() tea.Cmd {
	filter := m.steps.filter
	if m.inspector.top() != nil {
		filter = func(string) tea.Cmd {
			return m.ui.complain(errors.New("these rows are no step, so they take no filter"))
		}
	}
	return m.ui.open(dialogs.NewProfile(m.grid, m.statistics.hasFailed, filter))
}

func (m *model) showNotes() tea.Cmd {
	return m.ui.open(dialogs.NewPager("What each step did", m.report().notes(m.ui.width-4)))
}

func (m *model) showHelp() tea.Cmd {
	return m.ui.open(dialogs.NewPager("Keys", helpLines(m.actions, m.ui.width-2)))
}

// showOwnHelp lists only the keys that work now.
func (m *model) showOwnHelp() tea.Cmd {
	return m.ui.open(dialogs.NewPager("Keys", helpLines(m.activeGroups(), m.ui.width-2)))
}
