package file

import (
	"context"
	"errors"
	"sync/atomic"

	"decant/sources/content"
	"decant/sources/formats"
)

// opener opens the parts of one pass, in their order. The sheets of a book share one opening of its file.
type opener struct {
	retain bool
	book   *formats.Book
	file   content.Content
	// letGo gives up one use of the file, and users counts those.
	letGo func()
	users *atomic.Int32
}

// open returns a part's content, and what has to be called once that has been read.
func (o *opener) open(ctx context.Context, p *part) (content.Content, func(), error) {
	if p.book == nil || p.book != o.book {
		o.close()
		c, err := p.open(ctx, o.retain)
		if err != nil {
			return nil, nil, err
		}
		file, err := shared(c, p.book)
		if err != nil {
			return nil, nil, errors.Join(p.orChanged(err), c.Close())
		}
		users := new(atomic.Int32)
		users.Store(1) // the opener's own, until it moves on
		o.book, o.file, o.users = p.book, file, users
		o.letGo = func() {
			if users.Add(-1) == 0 {
				_ = c.Close() // it was only read
			}
		}
	}
	o.users.Add(1)
	return o.file, o.letGo, nil
}

func (o *opener) close() {
	if o.letGo != nil {
		o.letGo()
	}
	*o = opener{retain: o.retain}
}

// shared returns a file as the sheets of a book read it. The book may be nil.
func shared(c content.Content, book *formats.Book) (content.Content, error) {
	if book != nil && len(book.Sheets) > 1 {
		c = content.Borrow(c, true) // a later sheet may lie earlier in the file
	}
	if book == nil || book.Share == nil {
		return c, nil
	}
	return book.Share(c)
}
