package local

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"unicode/utf8"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/extract"
	"decant/engine/rel"
	"decant/engine/web"
)

const (
	// headFetches bounds the rows that are fetched for a first preview, or for a guess at columns and types.
	headFetches = 20
	// fetchedRows is the most rows that wait to be passed on, so that a limit further on stops the requests soon.
	fetchedRows = 64
)

func (r run) fetch(node *web.Fetch) (engine.Stream, error) {
	in, err := r.withPositions().open(node.Input)
	if err != nil {
		return in, err
	}
	f := fetcher{run: r, node: node}
	left := headFetches
	return engine.InOrder(in, func(b *engine.Batch, emit engine.Emit) error {
		if r.Head {
			if b.Rows > left {
				r.Log.MarkPartial()
				b = b.Slice(0, left)
			}
			left -= b.Rows
		}
		return f.batch(b, emit)
	}), nil
}

type fetcher struct {
	run
	node *web.Fetch
}

// response is one row's content, once done is closed.
type response struct {
	done chan struct{}
	text []byte
	form engine.Form
	err  error
}

// batch has a bounded number of rows under way, and passes them on in their order.
func (f fetcher) batch(b *engine.Batch, emit engine.Emit) error {
	ctx, cancel := context.WithCancel(f.ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer cancel()
	names, out := &b.Columns[f.node.Column], engine.NewBuilder(1)
	defer out.Release()
	var underWay []*response
	for row := range b.Rows {
		for next := row + len(underWay); next < b.Rows && len(underWay) < f.node.Concurrency; next++ {
			one, name := &response{done: make(chan struct{})}, string(names.Bytes(next))
			underWay = append(underWay, one)
			workers.Go(func() {
				defer close(one.done)
				one.err = diag.Catch(func() error { return f.read(ctx, name, one) })
			})
		}
		one := underWay[0]
		<-one.done
		underWay = underWay[1:]
		if errors.Is(one.err, fs.ErrNotExist) && f.node.BlankMissing {
			f.Log.Add(b.Position(row), diag.Countf(1, "row", "found nothing to fetch for %s"))
		} else if one.err != nil {
			name := diag.Quote(f.node.From.Show(string(names.Bytes(row))))
			return diag.InStep(f.Log.Place(b.Position(row)).Errorf("%s: %w", name, one.err), f.Log.Step())
		}
		out.AddRow([]engine.Cell{out.Add(one.text, one.form)}, 0)
		if out.Full() || out.Rows() == fetchedRows || row == b.Rows-1 {
			part := b.Slice(row+1-out.Rows(), row+1)
			part.Columns = append(part.Columns, out.Batch().Columns[0])
			if err := emit(part); err != nil {
				return err
			}
			out.Reset()
		}
	}
	return nil
}

func (f fetcher) read(ctx context.Context, name string, into *response) error {
	if name == "" {
		return nil
	}
	text, err := f.node.From.Read(ctx, name, &f.engine.fetched)
	if err != nil {
		return err
	}
	if !utf8.Valid(text) {
		return errors.New("its content is not UTF-8 text")
	}
	if f.node.Added.Type.Kind != rel.JSON {
		into.text, into.form = text, engine.Quoted
		return nil
	}
	document, err := extract.ParseDocument(text)
	if err != nil {
		return diag.Errorf("its content is not JSON (%w)", err).Hintf("as: text takes it as it is")
	}
	value, err := document.Value("$")
	into.text, into.form = []byte(value.Text), value.Form
	return err
}

// ForgetFetched makes fetch steps ask for their URLs again.
func (e *Engine) ForgetFetched() { e.fetched.Clear() }
