package content

import (
	"context"
	"io"
	"time"

	"github.com/klauspost/compress/zip"

	"decant/engine/diag"
)

// ZipMagic starts every zip that has a member.
const ZipMagic = "PK\x03\x04"

// OpenZip reads the list of a zip's members.
func OpenZip(c io.ReaderAt, name string) (*zip.Reader, error) {
	size, err := sizeOf(c)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(c, size)
	// An error that comes with an archive is about paths that are unsafe to extract to. Nothing is extracted here.
	if archive == nil {
		return nil, damaged(name, err)
	}
	return archive, nil
}

// OpenMember returns the content of a zip's member.
func OpenMember(ctx context.Context, member *zip.File, name string) (Content, error) {
	const encrypted = 1
	if member.Flags&encrypted != 0 {
		return nil, diag.Place{Name: name}.Errorf("%s is locked with a password", diag.Quote(member.Name)).Hintf("unpack it first")
	}
	stream, err := member.Open()
	if err != nil {
		return nil, damaged(name, err)
	}
	// The stream is never closed. It holds only memory, which a cancelled read may still be using.
	return spoolAhead(ctx, io.NopCloser(unpacking{stream, name})), nil
}

// AddMember starts a zip's next member. Its date is fixed, so that the same rows give the same bytes.
func AddMember(archive *zip.Writer, name string) (io.Writer, error) {
	modified := time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)
	return archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: modified})
}
