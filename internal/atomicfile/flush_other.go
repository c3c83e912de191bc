//go:build !linux

package atomicfile

import "os"

// startFlush leaves all to the sync at the end, since only Linux can start one without waiting for it.
func startFlush(*os.File) {}
