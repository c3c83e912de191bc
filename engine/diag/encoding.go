package diag

import "errors"

// ErrNotUTF8 is what errors.Is finds in the error for text whose encoding has to be named.
var ErrNotUTF8 = errors.New("the text is not UTF-8")
