package grid

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"decant/sessions"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/result"
	"decant/sources"
)

// numbered returns a result whose cells are named by their place, as in r7c2. Its columns are named by the letters given.
func numbered(t *testing.T, rows int, letters string) *result.Result {
	t.Helper()
	lines := []string{strings.Join(strings.Split(letters, ""), ",")}
	for row := range rows {
		var cells []string
		for column := range len(letters) {
			cells = append(cells, fmt.Sprintf("r%dc%d", row, column))
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	path := filepath.Join(t.TempDir(), "in.csv")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	session := sessions.New(t.Context(), planner.Options{})
	t.Cleanup(session.Close)
	r := recipe.New(recipe.Source{Fields: sources.Named(path)})
	final, err := session.Final(t.Context(), r, r.Main())
	if err != nil {
		t.Fatal(err)
	}
	return final
}

func drawn(g *Grid) string {
	g.Layout(30, 8)
	return ansi.Strip(strings.Join(g.View(), "\n"))
}

func TestAFarRowShowsOnceItsPageIsLoaded(t *testing.T) {
	rows := numbered(t, 3*result.PageRows, "ab")
	var g Grid
	g.Show(rows)
	drawn(&g)
	if _, wanted := g.Wants(); wanted {
		t.Error("it wants a page while the first one is in view")
	}
	g.GoTo(1000, 1)
	screen := drawn(&g)
	from, wanted := g.Wants()
	if !wanted || !strings.Contains(screen, "…") {
		t.Fatalf("it wants a page: %t; it shows\n%s", wanted, screen)
	}
	page, err := rows.Page(t.Context(), from)
	if err != nil {
		t.Fatal(err)
	}
	g.Load(rows, page)
	if screen := drawn(&g); !strings.Contains(screen, "r1000c1") {
		t.Errorf("the cursor's cell is not in view:\n%s", screen)
	}
}

func TestFrozenColumnsStayAndAClickFindsItsCell(t *testing.T) {
	var g Grid
	g.Show(numbered(t, 20, "abcdefgh"))
	g.Freeze()
	g.Move(0, 99)
	lines := strings.Split(drawn(&g), "\n")
	if want := []int{0, 6, 7}; !slices.Equal(g.Visible(), want) {
		t.Fatalf("the columns in view are %v, want %v", g.Visible(), want)
	}
	before, _, _ := strings.Cut(lines[headerLines+2], "r2c6")
	g.Click(ansi.StringWidth(before), headerLines+2)
	if g.Row != 2 || g.Column != 6 {
		t.Errorf("a click on r2c6 went to row %d, column %d", g.Row, g.Column)
	}
}

func TestTheCursorKeepsItsColumnAndComesBackToItsRow(t *testing.T) {
	long := numbered(t, 50, "abc")
	var g Grid
	g.Show(long)
	g.GoTo(40, 2)
	g.Show(numbered(t, 5, "cd"))
	if g.Row != 4 || g.Column != 0 {
		t.Errorf("in the short result it is on row %d, column %d", g.Row, g.Column)
	}
	g.Show(long)
	if g.Row != 40 || g.Column != 2 {
		t.Errorf("back in the long result it is on row %d, column %d", g.Row, g.Column)
	}
}

func TestCellsThatLookAlikeAreMarked(t *testing.T) {
	for cell, want := range map[string]string{
		"": `""`, "∅": `"∅"`, "a b": "a b", " a  b": "␣a␣␣b", "x\u200by": "x◌y", "北京北京北京": "北京北…",
	} {
		if got, _ := Look([]byte(cell), false, 8); got != want {
			t.Errorf("%q shows as %s, want %s", cell, got, want)
		}
	}
}

func TestAShareIsRoundedToNeitherNoneNorAll(t *testing.T) {
	for part, want := range map[int64]string{0: "0%", 1: "<1%", 500: "50%", 999: ">99%", 1000: "100%"} {
		if got := Share(part, 1000); got != want {
			t.Errorf("%d of 1000 is %s, want %s", part, got, want)
		}
	}
}

func TestOnlyLongFractionsAreRounded(t *testing.T) {
	for cell, want := range map[string]string{
		"2.3333333333333335": "≈2.3333", "-0.99999999": "≈-1.0000", "0.000012345678": "≈0.00001235", "1.2345678e-20": "≈1.235e-20",
		"12345678901234567890.12345678": "≈12345678901234567890.1235",
		"51.507351":                     "51.507351", "1.50000000": "1.50000000", "0.00000001": "0.00000001", "1.2345678 kg": "1.2345678 kg",
	} {
		if got := string(Rounded([]byte(cell))); got != want {
			t.Errorf("%s: got %s, want %s", cell, got, want)
		}
	}
}
