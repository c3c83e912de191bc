package extract

import "decant/engine/fault"

// Is lets errors.Is tell a wrong encoding from wrong syntax.
func (e *syntaxError) Is(target error) bool { return target == fault.ErrNotUTF8 && e.cause == notUTF8 }
