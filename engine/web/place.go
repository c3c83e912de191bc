package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
)

// MaxFetchBytes bounds what a fetch step reads for one row.
const MaxFetchBytes = 32_000_000

// Place is a folder or an origin, outside which nothing is read.
type Place interface {
	fmt.Stringer
	// Read returns what a name leads to. If that is nothing, the error is fs.ErrNotExist.
	Read(ctx context.Context, name string, cache *Cache) ([]byte, error)
	// Show returns a name as a message may show it.
	Show(name string) string
}

// Service is the Place of the URLs at one origin.
type Service struct {
	base     *url.URL
	client   *Client
	identity string // all that an answer depends on, but for its URL
}

// NewService returns the Place of an address's origin. Names are relative to the address.
func NewService(address string, options Options) (*Service, error) {
	base, err := Parse(address)
	if err != nil {
		return nil, err
	}
	if !strings.HasSuffix(base.Path, "/") {
		base = base.JoinPath("/")
	}
	client, err := NewClient(base, options)
	if err != nil {
		return nil, err
	}
	client.Confined = true
	return &Service{base: base, client: client, identity: fmt.Sprintf("%q", client.headers)}, nil
}

func (s *Service) String() string { return s.client.origin }

// Show implements Place.
func (s *Service) Show(name string) string {
	parts := splitURL(name)
	return s.client.Redact(parts.scheme + parts.host + parts.path)
}

// Read implements Place.
func (s *Service) Read(ctx context.Context, name string, cache *Cache) ([]byte, error) {
	address, err := s.base.Parse(strings.TrimSpace(name))
	if err != nil {
		return nil, errors.New("it is not a URL")
	}
	if s.base.RawQuery != "" && address.RawQuery != s.base.RawQuery { // such as a key that every request needs
		address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+s.base.RawQuery, "&")
	}
	// A leading byte tells a body from a missing one, so that this answer is kept too.
	const present, missing = '+', '-'
	kept, err := cache.Get(ctx, s.identity+address.String(), func() ([]byte, error) {
		body, _, err := s.client.Bytes(ctx, Request{Method: http.MethodGet, URL: address, Limit: MaxFetchBytes})
		if refusal, ok := errors.AsType[*refused](err); ok && (refusal.response.StatusCode == http.StatusNotFound || refusal.response.StatusCode == http.StatusGone) {
			return append([]byte{missing}, err.Error()...), nil
		}
		return append([]byte{present}, body...), err
	})
	if err != nil {
		return nil, err
	}
	if kept[0] == missing {
		return nil, hidden{fs.ErrNotExist, string(kept[1:])}
	}
	return kept[1:], nil
}

// Folder is the Place of the files in a folder. No name or link leads out of it.
type Folder string

func (f Folder) String() string { return string(f) }

// Show implements Place.
func (Folder) Show(name string) string { return name }

// Read implements Place. A file is as quick to read again as the cache.
func (f Folder) Read(_ context.Context, name string, _ *Cache) ([]byte, error) {
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return nil, errors.New(err.Error()) // it is not the name that leads to nothing
	}
	defer func() { _ = root.Close() }() // it was only read
	if folder, err := filepath.Abs(string(f)); err == nil && filepath.IsAbs(name) {
		name, _ = filepath.Rel(folder, name) // two absolute paths are always related
	}
	if !filepath.IsLocal(name) {
		return nil, fmt.Errorf("it is outside the folder %s", f)
	}
	text, err := readFile(root, name)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("in the folder %s: %w", f, failure.Err)
	}
	return bytes.TrimPrefix(text, []byte("\ufeff")), err
}

func readFile(root *os.Root, name string) ([]byte, error) {
	if info, err := root.Stat(name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() { // a pipe would be waited on for ever
		return nil, errors.New("it is not a plain file")
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(file, MaxFetchBytes+1))
	if len(text) > MaxFetchBytes {
		err = fmt.Errorf("it is larger than the limit of %s", humanize.Bytes(MaxFetchBytes))
	}
	return text, errors.Join(err, file.Close())
}
