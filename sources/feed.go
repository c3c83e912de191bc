package sources

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sources/content"
	"decant/sources/formats/csv"
	"decant/sources/tail"
)

// Feed is a source that keeps growing, for a live run.
type Feed struct {
	// Place names the source for good, and holds no password. It is empty for a pipe, which cannot be resumed.
	Place string
	// Selection is what else a position depends on, such as a query.
	Selection string
	// Start opens the source at a position.
	Start func(at Position) error
	// Cut returns the rows that have come since the last cut.
	Cut func(ctx context.Context, env Env, log *engine.Log) (Cut, error)
	// Ended is closed, after Start, when the next cut takes the last rows. It is nil for what never ends.
	Ended <-chan struct{}
	Close func()
}

// Cut is the rows of one window.
type Cut struct {
	// Input is nil if no rows have come.
	Input *Input
	After Position
	// More says that further rows are waiting already.
	More bool
	// Ragged says that the columns are the keys that these rows happen to have.
	Ragged bool
}

// Position is how far a feed has been read.
type Position struct {
	File   tail.Position `json:"file,omitzero"`
	Cursor string        `json:"cursor,omitzero"`
}

// followable is a Source that can be a Feed.
type followable interface {
	feed(ctx context.Context, fields *yaml.Node, env Env) (*Feed, error)
}

// Follow checks that a source can be followed, and returns its feed, not yet started.
func Follow(ctx context.Context, fields *yaml.Node, env Env) (*Feed, error) {
	declared, err := Sources.Decode(fields, env.Params)
	if err != nil {
		return nil, err
	} else if source, ok := declared.(followable); ok {
		return source.feed(ctx, fields, env)
	}
	return nil, diag.Usagef("--every follows standard input, a file, or a table with a cursor")
}

func (s *fileSource) feed(_ context.Context, fields *yaml.Node, env Env) (*Feed, error) {
	path := string(s.File)
	text := &growingText{path: path, name: path, given: fields, params: env.Params}
	if path == content.Stdin {
		text.name = "stdin"
		return text.pipeFeed(func() (*os.File, error) { return os.Stdin, nil }), nil
	}
	info, err := os.Stat(path)
	if content.IsGlob(path) || err == nil && info.IsDir() {
		return nil, diag.Usagef("--every follows one file, and not a pattern or a folder")
	} else if err == nil && !info.Mode().IsRegular() {
		return text.pipeFeed(func() (*os.File, error) { return os.Open(path) }), nil
	}
	return text.fileFeed()
}

// growingText reads the parts of a file or pipe, all in the dialect that its start shows.
type growingText struct {
	path, name     string
	given, settled *yaml.Node // the fields without and with what was detected
	params         spec.Params
}

func (t *growingText) pipeFeed(open func() (*os.File, error)) *Feed {
	feed := &Feed{}
	feed.Start = func(Position) error {
		stream, err := open()
		if err != nil {
			return err
		}
		pipe, err := tail.OpenPipe(t.name, stream, t.detect)
		if err != nil {
			return err
		}
		feed.Ended, feed.Close = pipe.Ended(), pipe.Close
		feed.Cut = func(ctx context.Context, _ Env, _ *engine.Log) (Cut, error) {
			part, err := pipe.Cut()
			if err != nil {
				return Cut{}, err
			}
			return t.cut(ctx, part)
		}
		return nil
	}
	return feed
}

func (t *growingText) fileFeed() (*Feed, error) {
	place, err := filepath.Abs(t.path)
	feed := &Feed{Place: place}
	feed.Start = func(at Position) error {
		file, err := tail.OpenFile(t.path, at.File, t.detect)
		if err != nil {
			return err
		}
		feed.Close = file.Close
		feed.Cut = func(ctx context.Context, _ Env, log *engine.Log) (Cut, error) {
			part, more, err := file.Cut(log)
			if err != nil {
				return Cut{}, err
			}
			cut, err := t.cut(ctx, part)
			cut.After.File, cut.More = file.Position(), more
			return cut, err
		}
		return nil
	}
	return feed, err
}

func (t *growingText) cut(ctx context.Context, part *tail.Part) (Cut, error) {
	if part == nil {
		return Cut{}, nil
	}
	input, err := t.read(ctx, t.settled, part, part.Skipped)
	return Cut{Input: input, Ragged: spec.GetText(t.settled, "format") == "jsonl" && spec.Get(t.settled, "fields") == nil}, err
}

// read opens some of the text as a file of its own.
func (t *growingText) read(ctx context.Context, fields *yaml.Node, text io.ReaderAt, skippedLines int64) (*Input, error) {
	var source fileSource
	if err := spec.Decode(fields, &source, t.params); err != nil {
		return nil, err
	}
	engine.SkipLines(t.name, skippedLines)
	input := &Input{Name: t.name, Reads: []string{t.path}, Close: func() {}}
	return input, source.read(ctx, borrowed{text}, input)
}

// detect implements tail.Detect.
func (t *growingText) detect(start []byte) (*tail.Layout, error) {
	var source fileSource
	if err := spec.Decode(t.given, &source, t.params); err != nil {
		return nil, err
	} else if content.Uncompressed(t.path) != t.path || bytes.IndexByte(start, 0) >= 0 {
		return nil, diag.Usagef("--every follows CSV or JSON Lines, and %s is compressed, binary or in UTF-16", t.name)
	}
	format := cmp.Or(source.Format, formatOf(t.path))
	if trimmed := bytes.TrimLeft(start, "\ufeff \t\r\n"); format == "json" || format == "jsonl" || format == "" && bytes.HasPrefix(trimmed, []byte("{")) {
		t.settled = spec.With(t.given, "format", spec.Scalar("jsonl"))
		return &tail.Layout{Whole: tail.WholeLines}, nil
	} else if header, err := parseHeader(source.Header); err != nil || bytes.Count(start, []byte{'\n'}) < header {
		return nil, err
	}
	input, err := t.read(context.Background(), t.given, bytes.NewReader(start), 0) // it is in memory, so nothing waits
	if err != nil {
		return nil, err
	}
	t.settled = spec.With(t.given, "header", spec.Scalar(cmp.Or(spec.GetText(t.given, "header"), "1"))) // no later part is searched for titles
	for _, found := range input.Detected {
		t.settled = spec.With(t.settled, found.Key, spec.Scalar(spec.Plain(found.Value)))
	}
	return t.delimitedLayout()
}

func (t *growingText) delimitedLayout() (*tail.Layout, error) {
	var source fileSource
	if err := spec.Decode(t.settled, &source, t.params); err != nil {
		return nil, err
	}
	format := cmp.Or(source.Format, formatOf(t.path), "csv")
	if !slices.Contains([]string{"csv", "tsv"}, format) {
		return nil, diag.Usagef("--every follows CSV or JSON Lines, and %s is read as %s", t.name, format)
	}
	header, _ := parseHeader(source.Header) // reading has checked both
	delimiter, _ := parseDelimiter(source.Delimiter, "\t")
	return &tail.Layout{
		Header: max(header, 0),
		Whole:  func(data []byte) int { return csv.WholeRecords(data, delimiter) },
	}, nil
}
