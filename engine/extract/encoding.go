package extract

import "decant/engine/diag"

// Is lets errors.Is tell a wrong encoding from wrong syntax.
func (e *syntaxError) Is(target error) bool { return target == diag.ErrNotUTF8 && e.cause == notUTF8 }
