package local

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"decant/engine"
	"decant/engine/formula"
	"decant/engine/rel"
)

// listed is a source whose rows each come in a morsel of their own, or all in one.
type listed struct {
	rows     [][]string
	together bool
	origin   engine.Origin
}

func (*listed) String() string { return "rows" }

func (l *listed) Rows(context.Context, engine.Pass, []rel.Use) (engine.Stream, error) {
	var morsels []engine.Morsel
	var b *engine.Builder
	for line, texts := range l.rows {
		if b == nil || !l.together {
			b = engine.NewBuilder(len(texts))
			morsels = append(morsels, b.Morsel())
		}
		row := make([]engine.Cell, len(texts))
		for i, text := range texts {
			if text != "NULL" {
				row[i] = b.AddString(text, engine.Bare)
			}
		}
		b.AddRow(row, l.origin.At(line+1))
	}
	return engine.Morsels(morsels...), nil
}

// TestMatchAgreesWithDuckDB runs random conditions as they are, and inside a function that only DuckDB has.
func TestMatchAgreesWithDuckDB(t *testing.T) {
	numbers := strings.Fields("0 1 2 -1 1.5 -1.5 1.25 1.255 -0.001 1000")
	times := []string{"'2025-01-02'", "'2025-01-02 00:00:01'", "'1969-12-31'", "'1969-12-31 12:00:00'"}
	columns := []struct {
		rel.Type
		cells, constants []string
	}{
		{rel.Of(rel.Integer), []string{"0", "1", "2", "-1", "-2", " 1,000"}, numbers},
		{rel.Exact(0), []string{"1", "-1", strings.Repeat("9", 30), "-" + strings.Repeat("9", 30)}, numbers},
		{rel.Type{Kind: rel.Decimal, Scale: 2, Spelling: rel.DecimalComma}, []string{"1,5", "1,25", "1,26", "-1,50", "0"}, numbers},
		{rel.Of(rel.Float), []string{"-0", "1.255", "1e3", "-1.5", "2e-3"}, numbers},
		{rel.Type{Kind: rel.Date, Spelling: rel.DayFirst}, []string{"02/01/2025", "03/01/2025", "31/12/1969", "01/01/1970"}, times},
		{rel.Of(rel.Timestamp), []string{"2025-01-02", "2025-01-02 00:00:01", "2025-01-01T23:00:01Z", "1969-12-31 12:00"}, times},
		{rel.Of(rel.Text), []string{"a", "A", "ab", " a", "王芳", "a longer text with 王"}, []string{"'a'", "''", "'王'", "'ab'"}},
	}
	random := rand.New(rand.NewPCG(1, 1))
	oneOf := func(list ...string) string { return list[random.IntN(len(list))] }
	var condition func(depth int) string
	condition = func(depth int) string {
		if depth > 0 {
			return oneOf("", "not ") + "(" + condition(depth-1) + oneOf(" and ", " or ") + condition(random.IntN(depth)) + ")"
		}
		at := random.IntN(len(columns))
		forms := []string{"%[1]s in (%[2]s, %[3]s)", "%[1]s between %[2]s and %[3]s", "%[1]s is null", "%[2]s < %[1]s"}
		for _, operator := range strings.Fields("= <> < <= > >=") {
			forms = append(forms, "%[1]s "+operator+" %[2]s")
		}
		if columns[at].Kind == rel.Text {
			forms = append(forms, "contains(%[1]s, %[2]s)", "starts_with(%[1]s, %[2]s)")
		}
		return fmt.Sprintf(oneOf(forms...), fmt.Sprint("c", at), oneOf(columns[at].constants...), oneOf(columns[at].constants...))
	}
	e := New(1<<28, noCache{})
	defer e.Close()
	var origins engine.Origins
	const cases = 300
	inGo := 0
	for range cases {
		source := &listed{together: random.IntN(4) > 0, origin: origins.Named("a.csv"), rows: make([][]string, 30)}
		scan := &engine.Scan{Source: source}
		for i, column := range columns {
			scan.Columns = append(scan.Columns, rel.Column{Name: fmt.Sprint("c", i), Type: column.Type})
			for row := range source.rows {
				source.rows[row] = append(source.rows[row], oneOf(append(column.cells, "NULL", "")...))
			}
			if random.IntN(8) == 0 {
				source.rows[random.IntN(2)*20][i] = "odd"
			}
		}
		limit := int64(1 + random.IntN(40))
		outcome := func(text string) (rows, plan string) {
			where, err := formula.Compiler{Connect: e.Connect}.Condition(t.Context(), text, scan.Columns)
			if err != nil {
				t.Fatalf("%s: %v", text, err)
			}
			node := &rel.Limit{Unary: rel.Over(&rel.Filter{Unary: rel.Over(scan), Where: where}), Count: limit}
			pass := engine.Pass{Zone: time.FixedZone("Etc/GMT-1", 3600), Detailed: true, Log: engine.NewLog(&origins)}
			plan, _ = e.Explain(node, pass, rel.UseCell)
			stream, err := e.Rows(t.Context(), node, pass, rel.UseCell)
			if err != nil {
				t.Fatal(err)
			}
			err = engine.Each(t.Context(), stream, func(b *engine.Batch) error {
				for row := range b.Rows {
					rows += fmt.Sprint(b.Position(row).Line(), " ")
				}
				return nil
			})
			return fmt.Sprint(rows, err), plan
		}
		text := condition(random.IntN(3))
		got, plan := outcome(text)
		if want, _ := outcome("coalesce(" + text + ", false)"); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
		if !strings.Contains(plan, "DuckDB") {
			inGo++
		}
	}
	if inGo < cases*2/3 {
		t.Errorf("only %d of %d conditions ran in Go", inGo, cases)
	}
}
