package jsontree

import (
	"strings"
	"testing"

	"decant/engine/extract"
	"decant/engine/spec"
)

func TestTheCursorChoosesAmongTablesOfColumns(t *testing.T) {
	const text = `{"hourly":{"time":[1,2,3],"temp":[4,5,6]},"daily":{"day":[1,2,3,4],"rain":[0,0,1,0]}}`
	shape, err := extract.ShapeOf(t.Context(), extract.Text{ReaderAt: strings.NewReader(text), MayReshape: true})
	if err != nil {
		t.Fatal(err)
	}
	tree := New(shape)
	tree.Seek("rain")
	if got, want := tree.Tables()[0].Into(spec.Mapping()).Get("rows").Text(), spec.Plain("$.daily as columns"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
