package content

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"

	"decant/engine/diag"
)

type compression struct {
	extension, magic string
	// reader is nil for a zip, which is read by its members.
	reader func(io.Reader) (io.Reader, error)
	writer func(w io.Writer, name string) (io.Writer, io.Closer, error)
}

var compressions = []compression{
	{
		".gz", "\x1f\x8b",
		func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
		func(w io.Writer, _ string) (io.Writer, io.Closer, error) {
			packer := gzip.NewWriter(w)
			return packer, packer, nil
		},
	},
	{
		".zst", "\x28\xb5\x2f\xfd",
		// One thread starts no goroutine, so the decoder needs no closing.
		func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) },
		func(w io.Writer, _ string) (io.Writer, io.Closer, error) {
			packer, err := zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
			return packer, packer, err
		},
	},
	{
		".zip", ZipMagic, nil,
		func(w io.Writer, name string) (io.Writer, io.Closer, error) {
			archive := zip.NewWriter(w)
			member, err := AddMember(archive, name)
			return member, archive, err
		},
	},
}

// compressionOf returns the compression that a path's extension stands for, or nil, and the path without that.
func compressionOf(path string) (*compression, string) {
	extension := filepath.Ext(path)
	for i := range compressions {
		if strings.EqualFold(extension, compressions[i].extension) {
			return &compressions[i], strings.TrimSuffix(path, extension)
		}
	}
	return nil, path
}

// Uncompressed returns a path without the extension of its compression.
func Uncompressed(path string) string {
	_, rest := compressionOf(path)
	return rest
}

// Decompress returns c unpacked if it is gzip or zstd, and otherwise c itself. Closing the result closes c.
func Decompress(ctx context.Context, c Content, name string) (Content, error) {
	start, err := Start(c, 4)
	if err != nil {
		return nil, err
	}
	for _, kind := range compressions {
		if kind.reader != nil && bytes.HasPrefix(start, []byte(kind.magic)) {
			stream, err := kind.reader(bufio.NewReaderSize(Reader(c), chunkBytes))
			if err != nil {
				return nil, damaged(name, err)
			}
			return derive(ctx, c, unpacking{stream, name}), nil
		}
	}
	return c, nil
}

// unpacking names the file in a decompressor's errors.
type unpacking struct {
	io.Reader
	name string
}

func (u unpacking) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(u.name, err)
	}
	return n, err
}

func damaged(name string, err error) error {
	return diag.Place{Name: name}.Errorf("the compressed data is cut off or damaged: %w", err)
}

// Compress calls write, and compresses its bytes into w as the path's extension says.
func Compress(w io.Writer, path string, write func(io.Writer) error) error {
	kind, rest := compressionOf(path)
	if kind == nil {
		return write(w)
	}
	packer, closer, err := kind.writer(w, filepath.Base(rest))
	if err != nil {
		return err
	}
	if err := write(packer); err != nil {
		return err // left unfinished, so that no reader takes it for whole
	}
	return closer.Close()
}
