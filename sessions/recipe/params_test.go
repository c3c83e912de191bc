package recipe

import (
	"slices"
	"strings"
	"testing"

	"decant/engine/spec"
	"decant/engine/web"
)

func TestParameterMadeFromASecretIsHidden(t *testing.T) {
	t.Setenv("BOT", "hunter2")
	for _, declaration := range []string{`"bot${env:BOT}"`, `"bot${given}"`, `{formula: "upper('${env:BOT}')"}`} {
		const url = "https://example.com/${own}/${made}"
		text := "version: 1\nparams: {own: v1, given: x, made: " + declaration + "}\nsource: {url: '" + url + "'}"
		r, err := Parse([]byte(text), "r.yaml")
		if err != nil {
			t.Fatal(err)
		}
		settings, err := r.Settings(map[string]string{"given": "hunter2"})
		if err != nil {
			t.Fatal(err)
		}
		if name := web.Name(url, settings.Params); name != "https://example.com/v1/${made}" {
			t.Errorf("%s is shown as %s", declaration, name)
		}
		secrets := web.Secrets(spec.Mapping("url", url), settings.Params)
		if !slices.Contains(secrets, "hunter2") || !slices.Contains(secrets, settings.Params.Values["made"].Value) {
			t.Errorf("%s has the secrets %q", declaration, secrets)
		}
	}
}

func TestSharedStepsGetNoSecretDefault(t *testing.T) {
	const text = "version: 1\nparams: {api_key: hunter2}\nsource: {file: in.csv}\nsteps: [{derive: {name: s, formula: \"md5('${api_key}')\"}}]"
	r, err := Parse([]byte(text), "r.yaml")
	if err != nil {
		t.Fatal(err)
	}
	shared, _, err := r.Lift(r.Main().Steps, "shared.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if param, isDeclared := shared.Param("api_key"); !isDeclared || param.Default != "" {
		t.Errorf("got %v, %t", param, isDeclared)
	}
}

func TestAFailingFormulaDoesNotShowAnOutsideValue(t *testing.T) {
	t.Setenv("BOT", "hunter2")
	for formula, want := range map[string]string{
		"cast('${env:BOT}' as integer)": "may be a secret", "upper('${env:BOT}') + 1": "", "uper('${env:BOT}')": "upper",
	} {
		r, err := Parse([]byte("version: 1\nparams: {made: {formula: \""+formula+"\"}}\nsource: {file: in.csv}"), "r.yaml")
		if err != nil {
			t.Fatal(err)
		}
		_, err = r.Settings(nil)
		if err == nil || strings.Contains(strings.ToLower(err.Error()), "hunter2") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", formula, err)
		}
	}
}
