package extract

import (
	"fmt"
	"strings"
	"testing"

	"decant/engine/rel"
)

func TestRowsLineUpByAncestry(t *testing.T) {
	for _, c := range []struct{ document, paths, want string }{
		{`{"l":[{"m":[1,2],"t":"a"},{"t":"b"},{"m":[]}],"n":9}`, "$.n; $.l[*].t; $.l[*].m[*]",
			`[[9 "a" 1] [9 "a" 2] [9 "b" null] [9 null null]]`},
		{`{"n":1,"l":[]}{"n":2,"l":[5]}` + "\n" + `{"error":"busy"}`, "$.n; $.l[*]", `[[2 5]]`},
		{`{"a":{"x":1,"in":{"y":2}},"b":[{"y":3,"x":4}]}`, "$..x; $..y", `[[1 null] [null 2] [4 3]]`},
		{`{"z":{"v":1.10},"007":{"v": [ 1, {"a b": 2} ]}}`, "$.*~; $.*.v", `[["z" 1.10] ["007" [1,{"a b":2}]]]`},
		{`{"l":[{"p":1},{"p":7}],"max":5}`, "$.l[?@.p<$.max].p", `[[1]]`},
		{`[{"n":"Ab"},{"n":"cd"},{"n":4}]`, "$[?(@.n=~/^a/i)].n", `[["Ab"]]`},
		{`[{"n":"it's"},{"n":"b"},{}]`, `$[?(@.n in ['it\'s',"c"])].n`, `[["it's"]]`},
		{`[{"q":2,"p":3},{"q":2},{"q":1,"p":null}]`, "$[?(@.q*@.p>5||@.q==1)].q", `[[2]]`},
	} {
		for _, window := range []int{0, 8, 24} {
			rows, err := extractRows(t, rel.Paths{Fields: strings.Split(c.paths, "; "), KeepEmpty: true}, []byte(c.document), window)
			if got := fmt.Sprint(rows); err != nil || got != c.want {
				t.Errorf("%s with window %d gave %s, %v; want %s", c.paths, window, got, err, c.want)
			}
		}
	}
}

func TestFaultsHaveAPlaceAndACause(t *testing.T) {
	for _, c := range [][3]string{
		{"{\"l\":[1,\n2,\n3", "$.l[*]", "in.json:3: the JSON is cut off"},
		{"{\"l\":[1],\n\"unread\":[1,,2]}", "$.l[*]", "in.json:2: unexpected ','"},
		{`{"a":1,"a":2}`, "$.a", `"a" twice`},
		{"[\"\xb2\xe2\xca\xd4\"]", "$[*]", "not UTF-8"},
		{strings.Repeat("[", maxDepth+1), "$", "depth limit"},
		{`[{"id":9007199254740993}]`, "$[?(@.id*1>0)]", "more digits"},
		{`[]`, "$[?@.id==9007199254740993]", "more digits"},
		{`[]`, "$[?(@.a+price>0)]", `unknown name "price"`},
		{`[]`, "items[*]", "starts with $"},
	} {
		if _, err := extractRows(t, rel.Paths{Fields: []string{c[1]}}, []byte(c[0]), 0); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s on %q gave %v; want %q", c[1], c[0], err, c[2])
		}
	}
}
