package recipe

import (
	"strings"
	"testing"
)

const composed = `version: 1
tables:
  # what we charge
  prices: {file: prices.csv} # from sales
  cheap:
    from: prices # all of them
source: {file: in.csv}
steps:
  - join: {with: {from: cheap, steps: [{append: {with: {from: prices}}}]}, keys: [sku]}
    disabled: true
output:
  - from: prices # for the shop
    file: prices-out.csv
  - {file: out.csv} # the detail
`

func parseComposed(t *testing.T) *Recipe {
	t.Helper()
	r, err := Parse([]byte(composed), "r.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func expectWritten(t *testing.T, r *Recipe, want string) {
	t.Helper()
	if text, err := r.Text(); err != nil || string(text) != want {
		t.Errorf("got %v:\n%s\nwant:\n%s", err, text, want)
	}
}

func TestRenamingATableChangesOnlyItsName(t *testing.T) {
	r, err := parseComposed(t).Renamed("prices", "价格")
	if err != nil {
		t.Fatal(err)
	}
	expectWritten(t, r, strings.NewReplacer("prices:", "价格:", "from: prices", "from: 价格").Replace(composed))
	for _, name := range []string{"", "main", "cheap", "a=b", "${x}", "a\nb"} {
		if _, err := r.Renamed("价格", name); err == nil {
			t.Errorf("%q was taken as a name", name)
		}
	}
}

func TestOutputsKeepTheirComments(t *testing.T) {
	r := parseComposed(t)
	expectWritten(t, r.WithOutputs(r.Outputs()...), composed)
}

func TestDeletingATableNamesItsReaders(t *testing.T) {
	r := parseComposed(t)
	_, err := r.WithoutTable("prices")
	for _, reader := range []string{"the table main", "the table cheap", "the output prices-out.csv"} {
		if err == nil || !strings.Contains(err.Error(), reader) {
			t.Errorf("%s is not named in %v", reader, err)
		}
	}
	r = r.WithOutputs().WithMain(r.Main().WithSteps(nil))
	for _, name := range []string{"cheap", "prices"} {
		r, err = r.WithoutTable(name)
		if err != nil {
			t.Fatal(err)
		}
	}
	expectWritten(t, r, "version: 1\nsource: {file: in.csv}\n")
}

func TestSplittingATableKeepsEachCommentOnce(t *testing.T) {
	const text = `version: 1
tables: # lookups
  # what we charge
  prices: {file: prices.csv} # from sales
# the tills
source: {file: in.csv} # nightly
steps:
  # no refunds
  - filter: {where: n > 0}
  - limit: {rows: 1} # enough
`
	r, err := Parse([]byte(text), "r.yaml")
	if err == nil {
		r, err = r.Split(r.Main(), 1, "base")
	}
	if err == nil {
		r, err = r.Split(r.Tables()[1], 0, "list")
	}
	if err != nil {
		t.Fatal(err)
	}
	expectWritten(t, r, `version: 1
tables: # lookups
  # what we charge
  prices: {from: list}
  base: # nightly
    file: in.csv
    steps:
      # no refunds
      - filter: {where: n > 0}
  list: {file: prices.csv} # from sales
# the tills
source: {from: base}
steps:
  - limit: {rows: 1} # enough
`)
}
