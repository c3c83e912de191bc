package driver

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// CheckJSON returns the Rule.Check of a column that stores JSON parsed, and so keeps one of the members that share a name.
// keeps reports whether it holds a number unchanged. Malformed JSON is left for the server to refuse.
func CheckJSON(keeps func(number string) bool) func([]byte) error {
	return func(value []byte) error {
		decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowInvalidUTF8(true))
		for {
			token, err := decoder.ReadToken()
			switch {
			case errors.Is(err, jsontext.ErrDuplicateName):
				return errors.New("would lose a member whose name is repeated")
			case err != nil:
				return nil
			case token.Kind() == '0' && !keeps(token.String()):
				return fmt.Errorf("holds %s, which %w", token.String(), ErrRounded)
			}
		}
	}
}
