package file

import (
	"cmp"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/content"
)

// verifyAll returns the Input.Verify of some files.
func verifyAll(files ...*content.Snapshot) func(*engine.Log) error {
	return func(log *engine.Log) error {
		for _, file := range files {
			grew, err := file.Verify()
			if err != nil {
				return err
			}
			if grew {
				log.Add(0, diag.Notef("%s grew during the run, and the rows added since it was opened were not read", file.Name()))
			}
		}
		return nil
	}
}

// orChanged returns err, unless a change of the document's file is behind it or has gone unnoticed by its reader.
func (d *document) orChanged(err error) error {
	if d.file == nil {
		return err
	}
	return cmp.Or(d.file.VerifyLent(), err)
}

// verified returns the document's rows, which fail if its file changes under them.
func (d *document) verified(rows engine.Stream) engine.Stream {
	if d.file == nil {
		return rows
	}
	next := rows.Next
	rows.Next = func() (engine.Morsel, error) {
		morsel, err := next()
		return morsel, d.orChanged(err) // a morsel may be left unrun, since no later one follows an error
	}
	return rows.AfterFinish(func() error {
		_, err := d.file.Verify()
		return err
	})
}
