package spark

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"decant/engine/spec"
	"decant/sessions/recipe"
)

// refusedCells holds what a cluster names in refusing each cell case that it refuses. One that starts to work fails its test.
var refusedCells = map[string]string{
	"lakhs add":                          noAmounts,
	"full-width digits add":              noAmounts,
	"a minus sign adds":                  noAmounts,
	"accountants' negatives add":         noAmounts,
	"dollars sort":                       noAmounts,
	"euros add":                          noAmounts,
	"yuan add":                           noAmounts,
	"percentages multiply":               noAmounts,
	"two currencies stop a sum":          noAmounts,
	"amounts in JSON":                    noAmounts,
	"amounts in Parquet":                 noAmounts,
	"if keeps an amount":                 noAmounts,
	"a word makes numbers text in JSON":  "odd words",
	"12E3 among long ids stops a sort":   "whole numbers that a float would round",
	"12E3 keeps long ids apart":          `the key "12E3"`,
	"the repeated hour sorts":            "clocks show twice",
	"the repeated hour is two windows":   "clocks show twice",
	"grouped digits join by value":       `the key "3,141.40"`,
	"dates join by value":                `the key "2025/3/4"`,
	"instants join by value":             `the key "2025-01-01T08:00:00+08:00"`,
	"accents join in one form":           "the key \"e\u0301\"",
	"groups pass over signs of grouping": `the key "1,000.5"`,
	"bytes are written":                  "as bytes",
	"times of day sort":                  noDurations,
	"times of day join by value":         `the key "1:05 PM"`,
	"durations sort":                     noDurations,
	"durations add":                      noDurations,
}

const noAmounts, noDurations = "numbers that have a currency", "times of day or durations"

func TestCellCasesLocally(t *testing.T) {
	for _, c := range cellCases {
		t.Run(c.name, func(t *testing.T) {
			out, err := c.run(t, "")
			c.check(t, out, err)
		})
	}
	for name := range refusedCells {
		if !slices.ContainsFunc(cellCases, func(c cellCase) bool { return c.name == name }) {
			t.Errorf("%q is refused, but is no case", name)
		}
	}
}

func TestCellCasesOnACluster(t *testing.T) {
	url := clusterURL(t, "1MB")
	for _, c := range cellCases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			out, err := c.run(t, url)
			message := fmt.Sprint(err)
			refused := strings.Contains(message, "cannot run on a cluster")
			if reason, listed := refusedCells[c.name]; listed || refused {
				if !listed || !refused || !strings.Contains(message, reason) || out != "" {
					t.Errorf("got %q and the error %.1500v; the listed refusal is %q", out, err, reason)
				}
				return
			}
			c.check(t, out, err)
			if err == nil {
				local, _ := c.run(t, "") // TestCellCasesLocally tells of its error
				compare(t, out, local)
			}
		})
	}
}

// run returns the output of a case, on the cluster at a URL or else on this machine.
func (c cellCase) run(t *testing.T, url string) (string, error) {
	inputs := files{"in.csv": numbered(c.cells), "other.csv": numbered(c.other)}
	if c.file != "" {
		inputs[c.file] = contentOf(t, filepath.Join("testdata", c.file))
	}
	r := load(t, inputs, fmt.Sprintf("timezone: %s\nsource: {file: %s, %s}\nsteps: [%s]\n",
		cmp.Or(c.zone, "UTC"), cmp.Or(c.file, "in.csv"), c.source, c.steps))
	if c.format == "" {
		return replayOn(t, url, r)
	}
	name := "out." + c.format
	if _, err := replayOn(t, url, into(r, name)); err != nil {
		return "", err
	}
	written := filepath.Join(r.Folder, name)
	switch {
	case c.format == "parquet" && url != "":
		written = filepath.Join(written, "part-*")
	case c.format == "jsonl" && url != "":
		return strings.Join(parts(t, r, name), ""), nil
	case c.format == "jsonl":
		return contentOf(t, written), nil
	}
	return replayOn(t, "", recipe.New(recipe.Source{Fields: spec.Mapping("file", written)}))
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func (c cellCase) check(t *testing.T, out string, err error) {
	t.Helper()
	if c.stops != "" {
		if err == nil || !strings.Contains(err.Error(), c.stops) {
			t.Errorf("got %q and the error %.1500v, want a failure with %q", out, err, c.stops)
		}
		return
	}
	rows := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	if c.format != "jsonl" {
		rows = rows[1:]
	}
	if got := strings.Join(rows, " | "); err != nil || got != c.want {
		t.Errorf("got %q and the error %.1500v, want %q", got, err, c.want)
	}
}

// numbered returns the cells of a case as CSV, with the columns id and v.
func numbered(cells string) string {
	rows := [][]string{{"id", "v"}}
	for i, cell := range strings.Split(cells, " | ") {
		rows = append(rows, []string{strconv.Itoa(i + 1), cell})
	}
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(rows) // a builder takes every write
	return text.String()
}
