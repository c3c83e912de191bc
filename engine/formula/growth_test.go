package formula

import (
	"strings"
	"testing"

	"decant/engine/duck"
	"decant/engine/rel"
)

func TestExtremesAmongChoicesGrowWithTheirDepth(t *testing.T) {
	db, err := duck.Open(duck.Options{Memory: 1 << 28})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	schema := rel.Schema{{Name: "a", Type: rel.Of(rel.Integer)}, {Name: "b", Type: rel.Of(rel.Integer)}}
	size := func(depth int) int {
		text := strings.Repeat("greatest(if(a > 0, ", depth) + "a" + strings.Repeat(", b), b)", depth)
		expr, err := Compiler{Connect: db.Connect}.Value(t.Context(), text, schema)
		if err != nil {
			t.Fatal(err)
		}
		return sizeOf(expr)
	}
	if shallow, deep := size(30), size(60); deep > shallow*5/2 {
		t.Errorf("twice the depth takes %d nodes for %d", deep, shallow)
	}
}
