package steps

import (
	"regexp"
	"slices"

	"decant/engine/spec"
)

// logLayout is a kind of line that the menu has a parse step for.
type logLayout struct {
	what   string
	sign   *regexp.Regexp
	fields []any
}

const (
	quotedPart     = `"(?:[^"\\]|\\.)*"`
	accessSign     = `^\S+ \S+ \S+ \[\d\d/\w{3}/\d{4}:[^]]+\] ` + quotedPart + ` (?:\d{3}|-) (?:\d+|-)`
	combinedSign   = accessSign + ` ` + quotedPart + ` ` + quotedPart
	accessTemplate = `{ip} {identity} {user} [{time}] "{request}" {status} {bytes}`
	combinedParts  = accessTemplate + ` "{referrer}" "{agent}"`
	syslogPattern  = `^(?P<time>\w{3} +\d+ [\d:]{8}|\d{4}-\d\d-\d\dT\S+) (?P<host>\S+) ` +
		`(?:(?P<program>[^\s:\[]+)(?:\[(?P<pid>\d+)\])?: ?)?(?P<message>.*)$`
)

func accessLog(sign, template string) logLayout {
	return logLayout{"an access log", regexp.MustCompile(sign), []any{"template", template, "nulls", []string{"-"}}}
}

var logLayouts = []logLayout{
	accessLog(combinedSign+`$`, combinedParts),
	accessLog(combinedSign+` \S`, combinedParts+" {rest}"),
	accessLog(accessSign+`$`, accessTemplate),
	accessLog(accessSign+` \S`, accessTemplate+" {rest}"),
	{"syslog", regexp.MustCompile(`^(?:\w{3} +\d+ [\d:]{8}|\d{4}-\d\d-\d\dT\S+) \S+ [^\s:]+: `), []any{"pattern", syslogPattern}},
	// Servers also log requests that are none, so the column stays and those have no parts.
	{"HTTP requests", regexp.MustCompile(`^[A-Z]+ \S+ HTTP/[\d.]+$`), []any{
		"pattern", `^(?P<method>[A-Z]+) (?P<path>.+) (?P<protocol>HTTP/\S+)$`, "on_error", "blank", "keep_column", true,
	}},
}

func suggestParse(view View) (Suggestion, bool) {
	texts := view.texts()
	at := slices.IndexFunc(logLayouts, func(layout logLayout) bool { return mostly(texts, layout.sign.MatchString) })
	if at < 0 {
		return Suggestion{}, false
	}
	fields := spec.Mapping(append([]any{"column", view.Name()}, logLayouts[at].fields...)...)
	return view.suggestion("parse", fields, "holds "+logLayouts[at].what), true
}

func proposeParse(view View) *spec.Value {
	if suggestion, ok := suggestParse(view); ok {
		return suggestion.Fields
	}
	return spec.Mapping("column", view.Name())
}
