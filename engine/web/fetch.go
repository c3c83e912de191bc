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

// Scope is the folder or origin that a fetch step reads from. Nothing outside it is read.
type Scope interface {
	fmt.Stringer
	// Read returns what a name leads to. If nothing is there, errors.Is finds fs.ErrNotExist in the error.
	Read(ctx context.Context, name string, cache *Cache) ([]byte, error)
	// Show returns a name as a message may show it.
	Show(name string) string
}

// Service is the Scope of the URLs at one origin.
type Service struct {
	base     *url.URL
	client   *Client
	identity string // the headers as text, which with a URL make a key of the cache
}

// NewService returns the Scope of an address's origin. Names are relative to the address.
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
	client.originOnly = true
	return &Service{base: base, client: client, identity: fmt.Sprintf("%q", client.headers)}, nil
}

func (s *Service) String() string { return s.client.origin }

// Show implements Scope.
func (s *Service) Show(name string) string { return s.client.Redact(withoutCredentials(name)) }

// Read implements Scope.
func (s *Service) Read(ctx context.Context, name string, cache *Cache) ([]byte, error) {
	address, err := s.base.Parse(strings.TrimSpace(name))
	if err != nil {
		return nil, errors.New("it is not a URL")
	}
	// The origin's own query goes with every request, since it may hold a key.
	if s.base.RawQuery != "" && address.RawQuery != s.base.RawQuery {
		address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+s.base.RawQuery, "&")
	}
	// A "not found" is cached too. An entry's first byte says whether the rest is a body or that error's text.
	const present, missing = '+', '-'
	kept, err := cache.Get(ctx, s.identity+address.String(), func() ([]byte, error) {
		body, _, err := s.client.Bytes(ctx, Request{Method: http.MethodGet, URL: address, Limit: MaxFetchBytes})
		if isNotFound(err) {
			return append([]byte{missing}, err.Error()...), nil
		}
		return append([]byte{present}, body...), err
	})
	if err != nil {
		return nil, err
	}
	if kept[0] == missing {
		return nil, notFoundError(kept[1:])
	}
	return kept[1:], nil
}

// notFoundError is fs.ErrNotExist in the service's own words.
type notFoundError string

func (e notFoundError) Error() string { return string(e) }

func (notFoundError) Unwrap() error { return fs.ErrNotExist }

// Folder is the Scope of the files in a folder. No name or link leads out of it.
type Folder string

func (f Folder) String() string { return string(f) }

// Show implements Scope.
func (Folder) Show(name string) string { return name }

// Read implements Scope. It uses no cache, since that is a file too.
func (f Folder) Read(_ context.Context, name string, _ *Cache) ([]byte, error) {
	root, err := os.OpenRoot(string(f))
	if err != nil {
		// The error is not wrapped, so that a missing folder does not count as a missing file.
		return nil, errors.New(err.Error())
	}
	defer func() { _ = root.Close() }() // It was only read.
	if folder, err := filepath.Abs(string(f)); err == nil && filepath.IsAbs(name) {
		name, _ = filepath.Rel(folder, name) // It cannot fail for two absolute paths.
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
	info, err := root.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // Opening a pipe could block for ever.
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
