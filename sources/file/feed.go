package file

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/spec"
	"decant/internal/blocking"
	"decant/internal/paths"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/tail"
)

// Feed implements sources.Followable.
func (s *Source) Feed(ctx context.Context, fields *spec.Value, env sources.Env) (*sources.Feed, error) {
	path := string(s.File)
	text := &growingText{ctx: ctx, env: env, source: s, name: path, fields: fields}
	if path == sources.Stdio {
		text.name = stdinName
		return text.pipeFeed(func() (*os.File, error) { return env.Files.Stdin(), nil }), nil
	}
	info, err := os.Stat(path)
	if content.IsGlob(path) || err == nil && info.IsDir() {
		return nil, diag.Usagef("--every follows one file, and not a pattern or a folder")
	}
	if err == nil && !info.Mode().IsRegular() {
		return text.pipeFeed(func() (*os.File, error) { return os.Open(path) }), nil
	}
	return text.fileFeed()
}

// growingText reads the parts of a file or pipe, all in the dialect that its start shows.
type growingText struct {
	ctx    context.Context
	env    sources.Env
	source *Source
	name   string
	fields *spec.Value
	growth *formats.Growth // set once the start has been seen
	format *formats.Format
}

func (t *growingText) pipeFeed(open func() (*os.File, error)) *sources.Feed {
	if t.fields.Get("totals").IsEmpty() { // a pipe's rows come once, so a doubt must not stop the run
		t.fields = t.fields.With("totals", spec.Scalar("keep"))
	}
	feed := &sources.Feed{}
	feed.Start = func(sources.Position) error {
		stream, err := blocking.Call(t.ctx, open)
		if err != nil {
			return err
		}
		pipe, err := tail.OpenPipe(t.name, stream, t.detect)
		if err != nil {
			return err
		}
		feed.Ended = pipe.Ended()
		feed.Close = pipe.Close
		feed.Cut = func(ctx context.Context, env sources.Env, _ *engine.Log) (sources.Cut, error) {
			part, err := pipe.Cut()
			if err != nil {
				return sources.Cut{}, err
			}
			return t.cut(ctx, env, part)
		}
		return nil
	}
	return feed
}

func (t *growingText) fileFeed() (*sources.Feed, error) {
	path := string(t.source.File)
	place, err := filepath.Abs(path)
	feed := &sources.Feed{Place: place, Home: place}
	feed.Start = func(at sources.Position) error {
		file, err := tail.OpenFile(path, at.File, t.detect)
		if err != nil {
			return err
		}
		feed.Close = file.Close
		feed.Cut = func(ctx context.Context, env sources.Env, log *engine.Log) (sources.Cut, error) {
			part, more, err := file.Cut(log)
			if err != nil {
				return sources.Cut{}, err
			}
			cut, err := t.cut(ctx, env, part)
			cut.After.File = file.Position()
			cut.More = more
			return cut, err
		}
		return nil
	}
	return feed, err
}

// cut opens a part of the text as a file of its own, whose rows keep the lines that they have in the whole.
func (t *growingText) cut(ctx context.Context, env sources.Env, part *tail.Part) (sources.Cut, error) {
	if part == nil {
		return sources.Cut{}, nil
	}
	fields := t.fields
	for _, settled := range t.growth.Settled {
		fields = fields.With(settled.Key, spec.Scalar(spec.Plain(settled.Value)))
	}
	var source Source
	if err := spec.Decode(fields, &source, t.env.Params); err != nil {
		return sources.Cut{}, err
	}
	if t.growth.Prepare != nil {
		t.growth.Prepare(source.Reader(t.format))
	}
	if reader, ok := source.Reader(t.format).(formats.Continuing); ok && part.Skipped > 0 {
		reader.Continue()
	}
	origin := env.Origins.Named(t.name)
	origin.Start += engine.Position(part.Skipped)
	input := &sources.Input{Name: t.name, Reads: []string{string(source.File)}, Close: func() {}}
	if source.File == sources.Stdio {
		input.Reads = []string{paths.Stdin}
	}
	return sources.Cut{Input: input, Ragged: t.growth.Ragged}, source.Read(ctx, env, content.Held(part), origin, input)
}

// detect implements tail.Detect.
func (t *growingText) detect(start []byte) (*tail.Layout, error) {
	path := string(t.source.File)
	if content.Uncompressed(path) != path || bytes.IndexByte(start, 0) >= 0 {
		return nil, diag.Usagef("--every follows text with a row to a line, and %s is compressed, binary or in UTF-16", t.name)
	}
	encoding, err := content.LookUpEncoding(t.source.Encoding)
	if err != nil {
		return nil, err
	}
	ctx := context.WithoutCancel(t.ctx) // the start is in memory, and a pipe's last rows are read after an interrupt
	d := documentOf(t.env, content.Held(bytes.NewReader(start)), t.env.Origins.Named(t.name), filepath.Base(path))
	d.encoding = encoding
	found, err := t.source.identify(ctx, d, false)
	if err != nil {
		return nil, err
	}
	d = found[0]
	growth, err := t.follow(ctx, d, start)
	if errors.Is(err, formats.ErrNotFollowed) {
		// A fault in the text says more than the name of its format does.
		return nil, cmp.Or[error](
			t.check(ctx, d), diag.Usagef("--every follows text with a row to a line, and %s is read as %s", t.name, d.format.Name))
	}
	if growth == nil || err != nil {
		return nil, err
	}
	if growth.HeaderLines > 0 { // no part is read until a record follows the header, which may take long
		if err := t.check(ctx, d); err != nil {
			return nil, err
		}
	}
	growth.Settled = slices.Concat(d.detected, growth.Settled)
	t.format, t.growth = d.format, growth
	return &tail.Layout{Header: growth.HeaderLines, Whole: growth.Whole}, nil
}

// follow asks the format of d, which holds the start of the text, how the text is cut.
func (t *growingText) follow(ctx context.Context, d document, start []byte) (*formats.Growth, error) {
	follower, ok := t.source.Reader(d.format).(formats.Follower)
	if !ok {
		return nil, formats.ErrNotFollowed
	}
	return peek(ctx, d, func(text content.Content) (*formats.Growth, error) {
		return follower.Follow(formats.Beginning{Stored: start, Text: text, Origin: d.origin, Guessed: d.detected != nil})
	})
}

// check returns the error that opening d as a whole file gives, if any.
func (t *growingText) check(ctx context.Context, d document) error {
	input := &sources.Input{Name: t.name, Close: func() {}}
	err := t.source.readIdentified(ctx, []document{d}, input)
	input.Close()
	return err
}
