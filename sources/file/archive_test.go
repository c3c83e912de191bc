package file

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"decant/engine/rel"
	"decant/sources"
)

func TestAZipsMembersAreChosen(t *testing.T) {
	path := fileWith(t, "in.zip", zipOf(t,
		"data/b.csv", "v;k\n2;b\n", "data/a.csv", "k,v\na,1\n", "__MACOSX/data/._a.csv", "\x00", "\xd6\xd0.json", `{"k":"c"}`))
	choice, _ := errors.AsType[*sources.Choice](readSource(fieldsFor(path, "encoding: gbk")).failure)
	if choice == nil || choice.Field != "member" || !slices.Equal(choice.Options, []string{"data/a.csv", "data/b.csv", "中.json"}) {
		t.Errorf("the choice is %v", choice)
	}
	check(t, fieldsFor(path, "member: 中.json, encoding: gbk"), "k / c", "")
	check(t, fieldsFor(path, `member: "*.csv", file_column: from`), "k·v·from / a·1·in.zip/data/a.csv / b·2·in.zip/data/b.csv", "")
	check(t, fieldsFor(path, `member: "*"`), "fails: JSON cannot be read together", "")
	check(t, fieldsFor(path, "member: data/c.csv"), "fails: no member", "")
}

func TestACutOffArchiveFails(t *testing.T) {
	for _, name := range []string{"in.csv.gz", "in.csv.zst", "in.csv.zip", "in.xlsx"} {
		path := filepath.Join(t.TempDir(), name)
		must(t, writeRows(fieldsFor(path, ""), rel.Untyped([]string{"k"}), slices.Repeat([][]string{{"some text"}}, 100_000)))
		info, err := os.Stat(path)
		must(t, err, os.Truncate(path, info.Size()-5))
		check(t, fieldsFor(path, ""), "fails: "+name+": the compressed data is cut off", "")
	}
}
