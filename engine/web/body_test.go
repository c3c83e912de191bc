package web

import (
	"testing"

	"decant/engine/spec"
)

func TestBodyHoldsEachParameterAsAValue(t *testing.T) {
	t.Parallel()
	params := spec.Params{Values: map[string]spec.Param{
		"text": {Value: `a&"<b`}, "n": {Value: "12"}, "code": {Value: "007"}, "whole": {Value: `{"a": 1}`},
	}}
	for _, c := range []struct {
		body, header string
		want         Body
	}{
		{``, "", Body{}},
		{`'{"q": "is ${text}", "n": ${n}, "c": ${code}}'`, "", Body{`{"q": "is a&\"<b", "n": 12, "c": "007"}`, jsonType}},
		{`'${whole}'`, "", Body{`{"a": 1}`, jsonType}},
		{`'q=${text}&n=${n}'`, "", Body{"q=a%26%22%3Cb&n=12", formType}},
		{`'<q>${text}</q>'`, "", Body{"<q>a&amp;&#34;&lt;b</q>", "application/xml"}},
		{`'say ${text}'`, "", Body{`say a&"<b`, "text/plain; charset=utf-8"}},
		{`{a: 12, b: "12", c: [007, true, "${text}"], d: }`, "", Body{`{"a":12,"b":"12","c":["007",true,"a&\"<b"],"d":null}`, jsonType}},
		{`{q: "${text}", id: [1, 2]}`, formType, Body{"q=a%26%22%3Cb&id=1&id=2", formType}},
		{`"{}\n{}"`, "application/x-ndjson", Body{"{}\n{}", "application/x-ndjson"}},
	} {
		var headers spec.Map[string]
		if c.header != "" {
			headers = spec.Map[string]{{Key: "content-type", Value: c.header}}
		}
		got, err := NewBody(parseFields(t, "body: "+c.body).Get("body"), headers, params)
		if err != nil || got != c.want {
			t.Errorf("%s gave %q and %v, want %q", c.body, got, err, c.want)
		}
	}
}

func TestBodyThatLooksLikeJSONMustBeJSON(t *testing.T) {
	t.Parallel()
	_, err := NewBody(spec.Scalar(`{"a": }`), nil, spec.Params{})
	wantError(t, err, "the body is not valid JSON", "for other text, give a Content-Type header")
}
