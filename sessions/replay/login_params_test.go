package replay_test

import (
	"testing"

	"decant/sessions/recipe"
	"decant/sessions/workspace"
)

func TestASourceWithALoginFollowsItsParameters(t *testing.T) {
	t.Parallel()
	r, err := recipe.Parse([]byte(`version: 1
params: {host: a.test}
source:
  url: https://${host}/v1
  headers: {Authorization: "Bearer ${token}"}
  login: {url: "https://id.test", token: $.token}
`), "r.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if !workspace.AsksMore(r.WithParam(recipe.Param{Name: "host", Default: "b.test"}), nil, r) {
		t.Error("another host is taken for the same request")
	}
}
