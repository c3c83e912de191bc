package tail

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
)

// Opening describes a file's header and first record. It tells a file that was written anew with its old rows from the next in a series.
type Opening struct {
	// Line is the number of the header's last line, or 0, and Header that line's digest.
	Line   int    `json:"line"`
	Header string `json:"header"`
	// First is the digest of the first Size bytes of the line after it. A new column may follow those.
	First string `json:"first"`
	Size  int    `json:"size"`
}

func digest(text []byte) string { return fmt.Sprintf("%x", sha256.Sum256(text)) }

// linesAround returns the line of a number, and the one after it. They are empty unless the file's start holds them whole.
func linesAround(file io.ReaderAt, number int) (line, next []byte) {
	start := make([]byte, 1<<20)
	size, _ := file.ReadAt(start, 0) // cutting the file reports a fault
	lines := slices.Concat([][]byte{nil}, slices.Collect(bytes.Lines(start[:WholeLines(start[:size])])), make([][]byte, number+1))
	return bytes.TrimSpace(lines[number]), bytes.TrimRight(lines[number+1], "}\r\n")
}

func openingOf(file io.ReaderAt, header []byte) Opening {
	number := bytes.Count(header, []byte{'\n'})
	line, first := linesAround(file, number)
	return Opening{Line: number, Header: digest(line), First: digest(first), Size: len(first)}
}

// doubt returns why a file that has taken the described one's place may hold its rows again, or nothing.
func (o Opening) doubt(file io.ReaderAt) string {
	switch line, first := linesAround(file, o.Line); {
	case o.Size == 0 || len(first) == 0:
	case digest(line) != o.Header:
		return "has another header"
	case len(first) >= o.Size && digest(first[:o.Size]) == o.First:
		return "starts with the same row"
	}
	return ""
}
