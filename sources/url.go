package sources

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/zip"
	"go.yaml.in/yaml/v3"

	"decant/engine/diag"
	"decant/engine/infer"
	"decant/engine/spec"
	"decant/engine/web"
	"decant/internal/scratch"
	"decant/sources/content"
	"decant/sources/paging"
)

func init() {
	Sources.register(Kind[Source]{
		Key: "url", Summary: "An HTTP service, paged or not, or a file on the web", New: func() Source { return &urlSource{} },
		Remote: true, Scrub: func(fields *yaml.Node) *yaml.Node {
			scrubbed, _ := web.Scrub(fields)
			return scrubbed
		},
	})
}

type urlSource struct {
	URL    spec.Template  `spec:"required" help:"The http or https address; a ${name} in it is escaped, unless it begins with one"`
	Method string         `choices:"GET|POST|get|post" help:"By default POST if there is a body, or else GET"`
	Body   spec.Tree      `help:"What is posted: text, or YAML that is sent as JSON"`
	Paging *paging.Fields `help:"How to ask for the pages after the first"`
	web.Options
	MaxSize   string `default:"2GB" help:"The limit on an answer's size, once it is unpacked"`
	Format    string `choices:"csv|tsv|json|jsonl|parquet|xlsx" help:"By default found from the answer's type, name or content"`
	Encoding  string `help:"As for a file; by default the one that the answer states, or else UTF-8"`
	Delimiter string `help:"As for a file"`
	Header    string `help:"As for a file"`
	Sheet     string `help:"As for a file"`
	Member    string `help:"As for a file"`
	OnBadRow  string `choices:"fail|reject" help:"As for a file"`
	BlankRows string `choices:"skip|keep" help:"As for a file"`
	infer.JSON
	Typing
}

// service is a url source that is ready to ask.
type service struct {
	name    string
	client  *web.Client
	request web.Request
}

func (s *urlSource) service(params spec.Params) (*service, error) {
	address, err := web.Expand(string(s.URL), params)
	if err != nil {
		return nil, err
	}
	limit, err := humanize.ParseBytes(s.MaxSize)
	if err != nil || limit == 0 {
		return nil, diag.About(s.MaxSize, "max_size is a size such as 500MB, not %q", s.MaxSize)
	}
	request := web.Request{Method: http.MethodGet, URL: address, Encoding: s.Encoding, Limit: int64(min(limit, 1<<60))}
	if request.Body, err = web.NewBody(s.Body.Node, s.Headers, params); err != nil {
		return nil, err
	} else if request.Body.Text != "" {
		request.Method = http.MethodPost
	}
	request.Method = cmp.Or(strings.ToUpper(s.Method), request.Method)
	written := spec.With(spec.Mapping("url", string(s.URL)), "body", s.Body.Node)
	client, err := web.NewClient(address, s.Options, web.Secrets(written, params)...)
	return &service{name: web.Name(string(s.URL), params), client: client, request: request}, err
}

func (s *urlSource) Open(ctx context.Context, env Env) (*Input, error) {
	service, err := s.service(env.Params)
	if err != nil {
		return nil, err
	} else if s.Paging != nil {
		return s.openPages(ctx, service)
	}
	// The whole body is fetched before any row is read, so that a dropped connection can start over.
	file, err := scratch.File()
	if err != nil {
		return nil, err
	}
	input := &Input{Name: service.name, Close: func() { _ = file.Close() }} // it has no name, so nothing is lost
	if err := s.download(ctx, service, &download{File: file}, input); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return input, nil
}

var formatsByMediaType = map[string]string{"application/x-ndjson": "jsonl", "application/jsonl": "jsonl", "text/tab-separated-values": "tsv"}

func (s *urlSource) download(ctx context.Context, service *service, body *download, input *Input) error {
	answer, err := service.client.Do(ctx, service.request, body)
	if err == nil {
		err = body.checkUnpacked(ctx, service.request.Limit)
	}
	if errors.Is(err, web.ErrTooLarge) {
		return fmt.Errorf("%s: %w; max_size raises it", service.name, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", service.name, err)
	}
	mediaType, charset := answer.MediaType()
	start, err := content.Start(body, 512)
	if err != nil {
		return err
	} else if mediaType == "text/html" && s.Format == "" && bytes.HasPrefix(bytes.TrimSpace(start), []byte("<")) {
		return fmt.Errorf("%s: the answer is a web page and not data; it may be asking you to sign in", service.name)
	}
	file := fileSource{
		File: spec.File(answer.URL.Path), Format: cmp.Or(s.Format, formatsByMediaType[mediaType]), Encoding: cmp.Or(s.Encoding, charset),
		Delimiter: s.Delimiter, Header: s.Header, Sheet: s.Sheet, Member: s.Member, OnBadRow: s.OnBadRow, BlankRows: s.BlankRows,
		JSON: s.JSON, Typing: s.Typing,
	}
	if err := file.read(ctx, body, input); err != nil {
		return err
	}
	return warnOfPages(input, body, answer)
}

// download is a body in a temporary file: first a web.Sink, and then a content.Content.
type download struct {
	*os.File
	size int64
}

func (d *download) Reset() { d.size = 0 }

func (d *download) Write(p []byte) (int, error) {
	size, err := d.WriteAt(p, d.size)
	d.size += int64(size)
	return size, err
}

func (d *download) ReadAt(p []byte, offset int64) (int, error) {
	return io.NewSectionReader(d.File, 0, d.size).ReadAt(p, offset)
}

func (*download) Forget(int64) {}

// checkUnpacked refuses a compressed file or an archive that unpacks to more than a limit.
func (d *download) checkUnpacked(ctx context.Context, limit int64) error {
	plain, err := content.Decompress(ctx, borrowed{d}, "the answer")
	if err != nil {
		return err
	}
	defer func() { _ = plain.Close() }() // it was only read
	var size int64
	if _, asStored := plain.(borrowed); !asStored {
		if size, err = io.Copy(io.Discard, io.LimitReader(content.Reader(plain), limit+1)); err != nil {
			return err
		}
	} else if archive, notZip := zip.NewReader(d, d.size); notZip == nil {
		for _, member := range archive.File { // its reader holds a member to the stated size
			size += int64(min(member.UncompressedSize64, uint64(limit)+1))
			if size > limit {
				break
			}
		}
	}
	if size > limit {
		return web.TooLarge(limit)
	}
	return nil
}

// ProposePaging asks a url source for its first page, and returns the paging that it suggests, or nil.
func ProposePaging(ctx context.Context, fields *yaml.Node, params spec.Params) (*yaml.Node, error) {
	var source urlSource
	if err := spec.Decode(spec.With(fields, "paging", nil), &source, params); err != nil {
		return nil, err
	}
	service, err := source.service(params)
	if err != nil {
		return nil, err
	}
	page, err := paging.Fetch(ctx, service.client, service.request)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", service.name, err)
	}
	return paging.Propose(service.request, page)
}
