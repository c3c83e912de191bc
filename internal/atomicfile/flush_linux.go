package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// startFlush has the disk begin on what has been written. The sync at the end reports any failure.
func startFlush(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}
