package sessions

import (
	"slices"
	"strings"
	"testing"

	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sessions/result"
)

// view returns the source as a step's proposal sees it.
func (w workbench) view(marked ...int) steps.View {
	rows := w.preview("limit: {rows: 100}").Result
	texts := result.Texts(rows.First.Batch, 100)
	return steps.View{Columns: rows.Columns, Cell: texts[0][0], Rows: texts, Marked: marked}
}

// outcome returns the rows of one step as CSV with no quotes.
func (w workbench) outcome(step string, fields *spec.Value) string {
	rows := w.preview(step + ": " + fields.OneLine()).Result
	text := strings.Join(rows.Columns.Names(), ",") + "\n"
	for _, row := range result.Texts(rows.First.Batch, 100) {
		text += strings.Join(row, ",") + "\n"
	}
	return text
}

func TestPresetsGiveTheirExamples(t *testing.T) {
	for _, preset := range steps.Presets() {
		w := newWorkbench(t, preset.Example.Input)
		fields := preset.Propose(w.view())
		for name, value := range spec.ParseLine("{" + preset.Example.Fields + "}").Pairs() {
			fields = fields.With(name, value)
		}
		if got := w.outcome(preset.Step, fields); got != preset.Example.Output {
			t.Errorf("%s gave %q, want %q", preset.Name, got, preset.Example.Output)
		}
	}
}

func TestProposedRangesSuitTheColumnsSpelling(t *testing.T) {
	presets := steps.Presets()
	between := presets[slices.IndexFunc(presets, func(p steps.Preset) bool { return p.Name == "between" })]
	for column, want := range map[string]string{
		"14/01/2026\n03/01/2026\n01/02/2026\n": "14/01/2026\n03/01/2026\n",
		"\"$1,000\"\n$200\n$5\n":               "$1,000\n$200\n",
	} {
		w := newWorkbench(t, "v\n"+column)
		if got := w.outcome("filter", between.Propose(w.view())); got != "v\n"+want {
			t.Errorf("of %q it kept %q", column, got)
		}
	}
}

func TestEveryStepWithAListOfColumnsTakesTheMarkedOnes(t *testing.T) {
	view := newWorkbench(t, "other,marked_a,marked_b\nx,y,1\nz,y,2\n").view(1, 2)
	for _, kind := range steps.Kinds() {
		listsColumns := slices.ContainsFunc(kind.Fields().Fields, func(f spec.Field) bool {
			return f.Shape == spec.ListShape && f.Item.Shape == spec.ColumnShape
		})
		if !listsColumns && !slices.Contains([]string{"sort", "join", "filter", "rename"}, kind.Name) {
			continue
		}
		if got := kind.Proposal(view).OneLine(); !strings.Contains(got, "marked_a") || !strings.Contains(got, "marked_b") {
			t.Errorf("%s proposes %s", kind.Name, got)
		}
	}
}

func TestProfileAddsUpTheValidNumbers(t *testing.T) {
	for column, want := range map[string]string{
		"0.10\n0.20\n0.30\n0.40\n0.50\n":       "1.5 [0.2 0.3 0.4]",
		"\"$1,000\"\nn/a\n($200)\n$400\n":      "1200 [100 400 700]",
		"9007199254740993\n9007199254740993\n": "18014398509481986",
		"$5\n€6\n":                             "5 [5 5 5]",
	} {
		rows := newWorkbench(t, "n\n"+column).preview("limit: {rows: 100}").Result
		if err := rows.Measure(t.Context(), result.Request{Columns: []int{0}, Profile: true}); err != nil {
			t.Fatal(err)
		}
		s, _ := rows.Statistics(0)
		if got := s.Sum + " [" + strings.Join(s.Quartiles, " ") + "]"; !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", column, got, want)
		}
	}
}
