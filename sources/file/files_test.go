package file

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources"
	"decant/sources/content"
)

// null stands for a null cell in these tests' rows.
const null = "␀"

var origins = &engine.Origins{}

// readout is all that reading a source gave.
type readout struct {
	input   *sources.Input
	schema  rel.Schema
	rows    [][]string
	log     *engine.Log
	failure error
}

// everyRow is an infer.Sampler that shows all of a scan.
type everyRow struct{}

func (everyRow) Sample(node rel.Node, visit engine.Emit) (bool, error) {
	return true, eachBatch(node, engine.NewLog(origins), visit)
}

func eachBatch(node rel.Node, log *engine.Log, visit engine.Emit) error {
	ctx, pass := context.Background(), engine.Pass{Retain: true, Log: log}
	rows, err := node.(*engine.Scan).Rows(ctx, pass, rel.UseAll(node.Schema(), rel.UseCell))
	if err != nil {
		return err
	}
	return engine.Each(ctx, rows, visit)
}

// fieldsFor returns the fields for a file, with more that are written as the inside of a YAML mapping.
func fieldsFor(path, more string) *spec.Value {
	document, err := spec.Parse([]byte("{"+more+"}"), "")
	if err != nil {
		panic(err)
	}
	return document.Root.With("file", spec.Scalar(path))
}

func readSource(fields *spec.Value) readout {
	source, err := sources.Sources.Decode(fields, spec.Params{})
	if err != nil {
		return readout{failure: err}
	}
	input, err := source.Open(context.Background(), sources.Env{Origins: origins, Files: content.NewFiles(context.Background(), nil)})
	if err != nil {
		return readout{failure: err}
	}
	return readInput(input)
}

func readInput(input *sources.Input) readout {
	defer input.Close()
	r := readout{input: input, log: engine.NewLog(origins)}
	typed, err := input.Plan(context.Background(), everyRow{})
	r.failure = err
	if err != nil {
		return r
	}
	r.schema = typed.Schema()
	r.failure = eachBatch(typed.Inputs()[0], r.log, func(b *engine.Batch) error {
		for row := range b.Rows {
			cells := make([]string, len(b.Columns))
			for i, column := range b.Columns {
				cells[i] = string(column.Bytes(row))
				if column.Cells[row].IsNull() {
					cells[i] = null
				}
			}
			r.rows = append(r.rows, cells)
		}
		return nil
	})
	return r
}

// String returns the names and rows, with · between cells and / between rows, or else the failure.
func (r readout) String() string {
	if r.failure != nil {
		return r.failure.Error()
	}
	lines := []string{strings.Join(r.schema.Names(), "·")}
	for _, row := range r.rows {
		lines = append(lines, strings.Join(row, "·"))
	}
	return strings.Join(lines, " / ")
}

func (r readout) notes() (all string) {
	for _, note := range r.log.Notes() {
		all += note.String() + "\n"
	}
	return all
}

// pinned returns fields with what the reading detected.
func (r readout) pinned(fields *spec.Value) *spec.Value {
	for _, found := range r.input.Detected {
		fields = fields.With(found.Key, spec.Scalar(found.Value))
	}
	return fields
}

func writeRows(fields *spec.Value, schema rel.Schema, rows [][]string) error {
	declared, err := sources.Outputs.Decode(fields, spec.Params{})
	if err != nil {
		return err
	}
	output, err := declared.Output(sources.Env{})
	if err != nil {
		return err
	}
	const rowsInMorsel = 700
	var morsels []engine.Morsel
	for from := 0; from < len(rows); from += rowsInMorsel {
		b, cells := engine.NewBuilder(len(schema)), make([]engine.Cell, len(schema))
		for n, row := range rows[from:min(from+rowsInMorsel, len(rows))] {
			for i, text := range row {
				cells[i] = 0
				if text != null {
					cells[i] = b.AddString(text, engine.Bare)
				}
			}
			b.AddRow(cells, origins.Named("rows").At(from+n+1))
		}
		morsels = append(morsels, b.Morsel())
	}
	return output.Write(context.Background(), schema, engine.Morsels(morsels...), engine.Pass{Zone: time.UTC, Log: engine.NewLog(origins)})
}

func fileWith(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// check holds a reading to its rows, or to a part of its failure, and to a part of its notes.
// Pinning what it detected must not change it.
func check(t *testing.T, fields *spec.Value, want, says string) readout {
	t.Helper()
	r := readSource(fields)
	if cause, fails := strings.CutPrefix(want, "fails: "); fails {
		if r.failure == nil || !strings.Contains(r.failure.Error(), cause) {
			t.Errorf("got %q, want a failure with %q", r, cause)
		}
	} else if r.String() != want {
		t.Errorf("got  %q\nwant %q", r, want)
	} else if again := readSource(r.pinned(fields)); again.String() != want {
		t.Errorf("with %v pinned, got %q", r.input.Detected, again)
	} else if !strings.Contains(r.notes(), says) || says == "" && r.notes() != "" {
		t.Errorf("the notes are %q, want %q", r.notes(), says)
	}
	return r
}
