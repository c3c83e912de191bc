package web

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
)

var (
	// plainHeader matches the headers that never hold a credential.
	plainHeader = regexp.MustCompile(`(?i)^(accept.*|content-type|user-agent|host|origin|cache-control|.*version)$`)
	secretName  = regexp.MustCompile(`(?i)(token|secret|password|passwd|pwd|key|auth|authorization|authentication|` +
		`signature|cookie|session|sessionid|credentials?|jwt|ticket|appcode)$|^(sig|sign|ak|sk|tk|pass)$`)
	// loginSecretName matches the further names that are credentials in a login.
	loginSecretName = regexp.MustCompile(`(?i)(assertion|pass(phrase|code)?|pw|pin|otp|code|verifier)$`)
	// harmless matches the exceptions to secretName.
	harmless = regexp.MustCompile(`(?i)(sort|order|search|group|primary|page|next)[-_]?(key|token)$`)
	longRun  = regexp.MustCompile(`[A-Za-z0-9]{20,}`)
	// unescapedRun matches a part of a token that no encoding changes.
	unescapedRun = regexp.MustCompile(`[A-Za-z0-9]{6,}`)
	authScheme   = regexp.MustCompile(`^(?i:bearer|basic|token|appcode|apikey|key|bot|oauth) +`)
)

// NamesSecret reports whether a name is one that credentials go by.
func NamesSecret(name string) bool {
	return secretName.MatchString(name) && !harmless.MatchString(name)
}

// looksRandom reports whether text has a long run of mixed letters and digits, as keys do and words do not.
func looksRandom(text string) bool {
	return slices.ContainsFunc(longRun.FindAllString(text, -1), func(run string) bool {
		return strings.ContainsAny(run, "0123456789") && strings.Trim(run, "0123456789") != ""
	})
}

// secretsOf returns the values that a service might quote back and no message may show.
func secretsOf(address *url.URL, headers http.Header) (secrets []string) {
	if address.User != nil {
		password, _ := address.User.Password()
		secrets = append(secrets, cmp.Or(password, address.User.Username()))
	}
	for name, values := range address.Query() {
		if NamesSecret(name) || looksRandom(values[0]) {
			secrets = append(secrets, values...)
		}
	}
	for name, values := range headers {
		if !plainHeader.MatchString(name) {
			secrets = append(secrets, authScheme.ReplaceAllString(values[0], ""))
		}
		if cookies, err := http.ParseCookie(values[0]); err == nil && name == "Cookie" {
			for _, cookie := range cookies {
				secrets = append(secrets, cookie.Value)
			}
		}
	}
	return secrets
}

// Secrets returns the tokens in a source's fields: those typed there, and whatever comes from outside the recipe.
func Secrets(fields *spec.Value, params spec.Params) (secrets []string) {
	_, tokens := Scrub(fields)
	_, _ = params.Expand(fields.Fingerprint(), func(param spec.Param) string { // Decoding the fields reports the error.
		if outside := param.OutsideValues(); outside != nil {
			secrets = append(secrets, outside...)
			var whole scrubber // The value may be a whole body, of which a service quotes one member.
			whole.bodyText(param.Value)
			tokens = append(tokens, whole.tokens...)
		} else if NamesSecret(param.Name) {
			secrets = append(secrets, param.Value)
		}
		return ""
	})
	for _, token := range tokens {
		secrets = append(secrets, token.value)
	}
	return secrets
}

// encodings returns the texts by which secrets are found in an answer.
// A service may quote only a part of a token, so the long runs between signs such as = and + count by themselves.
func encodings(secrets []string) (all []string) {
	const shortest = 4 // Redacting a shorter secret would blank out parts of ordinary words.
	for _, secret := range secrets {
		secret = strings.TrimSpace(secret)
		if len(secret) < shortest {
			continue
		}
		all = append(all, spellings(secret)...)
		if looksRandom(strings.Join(unescapedRun.FindAllString(secret, -1), "")) {
			all = append(all, unescapedRun.FindAllString(secret, -1)...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Redact returns text without any of the client's secrets.
func (c *Client) Redact(text string) string {
	_, tokens := c.session.current()
	return blankOut(text, slices.Concat(c.secrets, tokens))
}

// excerptBytes is how much of a body Excerpt looks at.
const excerptBytes = 64 << 10

// Excerpt returns the start of a body on one line, for a message.
func (c *Client) Excerpt(body []byte) string {
	const shown = 200
	start := c.Redact(string(body[:min(len(body), excerptBytes)]))
	text := []rune(strings.Join(strings.Fields(start), " "))
	if len(text) > shown {
		return string(text[:shown]) + "…"
	}
	return string(text)
}

// redactError returns err without any of the client's secrets. errors.Is still finds its cause.
func (c *Client) redactError(err error) error {
	redacted := diag.From(err)
	redacted.Reason = c.Redact(redacted.Reason)
	redacted.Hint = c.Redact(redacted.Hint)
	return redacted
}
