package parquet

import (
	"context"
	"errors"
	"testing"

	"decant/engine"
	"decant/engine/rel"
)

// DuckDB may deadlock if its COPY fails. That is a matter of chance, so this checks that the COPY ran to its end.
func TestWriteThatIsGivenUpLetsCopyFinish(t *testing.T) {
	badRow := errors.New("a bad row")
	for _, want := range []error{badRow, context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		row := engine.NewBuilder(1)
		row.AddRow([]engine.Cell{row.Add([]byte("x"), engine.Bare)}, 1)
		rows := engine.Morsels(row.Morsel()).AfterFinish(func() error {
			if errors.Is(want, badRow) {
				return badRow
			}
			cancel()
			return nil
		})
		s, err := start(nil)
		if err != nil {
			t.Fatal(err)
		}
		defer s.close()
		columns := []outputColumn{{Column: rel.Column{Name: "a", Type: rel.Of(rel.Text)}}}
		if err := s.copy(ctx, columns, rows, engine.Pass{Log: new(engine.Log)}); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		if written, err := s.Strings(t.Context(), "FROM "+s.scan()); err != nil || len(written) != 1 {
			t.Errorf("after %v, the file holds %v: %v", want, written, err)
		}
	}
}
