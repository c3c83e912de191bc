package csv

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"decant/engine"
)

func TestCellsAreQuotedOnlyIfTheyHaveToBe(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	for range 300 {
		style := Style{Delimiter: []string{",", "\t", ";", "a", "，"}[random.IntN(5)], LineEnd: []string{"\n", "\r\n"}[random.IntN(2)]}
		width := 1 + random.IntN(4)
		builder := engine.NewBuilder(width)
		var want strings.Builder
		for range 50 {
			cells, texts := make([]engine.Cell, width), make([]string, width)
			for i := range cells {
				text := strings.Repeat("x", random.IntN(1<<random.IntN(10))) + randomText(random, 2, "a", "中", " ", "\x01", "\t", ",", ";", `"`, "\n", "\r")
				form := engine.Bare
				if text != "" && !strings.ContainsAny(text, ",\"\r\n") && random.IntN(2) == 0 {
					form |= engine.Simple
				}
				if random.IntN(5) > 0 {
					cells[i], texts[i] = builder.AddString(text, form), text
					if text == "" || strings.ContainsAny(text, style.Delimiter+"\"\r\n") {
						texts[i] = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
					}
				}
			}
			builder.AddRow(cells, 0)
			want.WriteString(strings.Join(texts, style.Delimiter) + style.LineEnd)
		}
		builder.Data = slices.Clip(builder.Data)
		got, err := style.Layout(nil).Rows(nil, builder.Batch(), builder.Batch().TextBytes())
		if err != nil || string(got) != want.String() {
			t.Fatalf("got  %q, %v\nwant %q", got, err, want.String())
		}
	}
}
