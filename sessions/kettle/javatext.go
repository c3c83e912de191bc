package kettle

import (
	"fmt"

	"decant/engine/formula"
)

// These formulas over {A} and {B} give what Java's text functions give, where a formula's own functions differ.
const (
	// supplementary matches a character that Java counts as two, such as an emoji.
	supplementary = `'[\x{10000}-\x{10FFFF}]'`
	javaLength    = "coalesce(length(regexp_replace({A}, " + supplementary + ", '..', 'g')), 0)"

	// severalCapitals matches the letters besides ß whose capital is several letters: ligatures, and some with accents.
	severalCapitals = `'[ŉǰΐΰևẖ-ẚὐὒὔὖᾀ-ᾯᾲ-ᾴᾶᾷᾼῂ-ῄῆῇῌῒ\x{1FD3}ῖῗῢ-ῤῦῧῲ-ῴῶῷῼﬀ-ﬗ]'`
	javaUpper       = "if(regexp_matches({A}, " + severalCapitals + "), " +
		"error('UPPER_CASE cannot be carried over for the letter ' || regexp_extract({A}, " + severalCapitals + ")), " +
		"upper(replace({A}, 'ß', 'SS')))"
	javaLower = `lower(regexp_replace(replace({A}, 'İ', 'i' || chr(775)), '([\p{Lu}\p{Ll}]\pM*)Σ(\pM*(?:[^\pL\pM]|$))', '\1ς\2', 'g'))`
)

// javaLevenshtein returns the distance in characters. levenshtein() counts bytes, so each character that both texts have
// becomes one ASCII character. The others can never match, and share one for each text.
func javaLevenshtein() string {
	const (
		alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#%&()*+,-./:;=?@[]^_|~ "
		shared   = "array_to_string(list_sort(list_intersect(string_split({A}, ''), string_split({B}, ''))), '')"
	)
	inASCII := func(text, other string) string {
		return fmt.Sprintf("translate(%[1]s, %[2]s || %[1]s, left(%[3]s, length(%[2]s)) || repeat('%[4]s', length(%[1]s)))",
			text, shared, formula.Text(alphabet), other)
	}
	return fmt.Sprintf("case when not regexp_matches({A} || {B}, '[^[:ascii:]]') then levenshtein({A}, {B}) "+
		"when regexp_matches({A} || {B}, %s) or length(%s) > %d "+
		"then error('LEVENSHTEIN_DISTANCE cannot be carried over for characters beyond U+FFFF, or texts that share more than %[3]d characters') "+
		"else levenshtein(%s, %s) end", supplementary, shared, len(alphabet), inASCII("{A}", "<"), inASCII("{B}", ">"))
}
