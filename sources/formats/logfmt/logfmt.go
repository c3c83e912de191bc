// Package logfmt reads logs whose lines are pairs such as level=info msg="all is well".
package logfmt

import (
	"bytes"
	"context"

	"decant/engine"
	"decant/engine/rel"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/formats/decode"
)

// Format is logfmt. Its columns are the keys, in the order in which they first appear.
var Format = &formats.Format{
	Name: "logfmt", Title: "logfmt", Extensions: []string{".logfmt"}, Resembles: resembles,
	NewReader: func() formats.Reader { return &reader{} },
}

// resembles reports whether most lines have several pairs.
func resembles(start []byte) bool {
	const enough = 200
	var all, fitting int
	for _, line := range decode.Lines(bytes.TrimSpace(start)) {
		pairs, fault := appendPairs(nil, line)
		if fault == "" && len(pairs) > 1 && !bytes.ContainsAny(pairs[0].key, ",;|") && !bytes.HasSuffix(pairs[0].value, []byte(",")) {
			fitting++
		}
		if len(line) > 0 {
			all++
		}
		if all == enough {
			break
		}
	}
	return 2*fitting > all
}

type reader struct {
	OnBadRow string `label:"An unreadable row" choices:"fail|reject" means:"fail=stop the run|reject=set it aside" form:"more" help:"Whether a row that cannot be read stops the run, as by default, or is left out"`
}

// Open implements formats.Reader.
func (r *reader) Open(_ context.Context, file content.Content, origin engine.Origin) (*formats.Table, error) {
	keyed := &formats.Keyed{
		Keys: func(_ context.Context, file content.Content, pass engine.Pass, _ []rel.Use) (engine.Stream, error) {
			return pass.Bound(decode.Stream(file, origin, keysOf)), nil
		},
		Rows: func(keys []string) formats.Rows {
			return func(_ context.Context, file content.Content, pass engine.Pass, _ []rel.Use) (engine.Stream, error) {
				rows := &rows{columns: map[string]int{}, log: pass.Log, rejects: r.OnBadRow == "reject"}
				for column, key := range keys {
					rows.columns[key] = column
				}
				return pass.Bound(decode.Stream(file, origin, rows.parse)), nil
			}
		},
	}
	_, _, err := decode.Start(file, origin)
	return &formats.Table{Keyed: keyed, Rejects: r.OnBadRow == "reject"}, err
}

// Follow implements formats.Follower.
func (*reader) Follow(formats.Beginning) (*formats.Growth, error) {
	return &formats.Growth{Whole: decode.LinesEnd, Ragged: true}, nil
}

// keysOf gives a row for each key in a block.
func keysOf(data []byte, first engine.Position) engine.Morsel {
	return func(emit engine.Emit) error {
		keys, seen := engine.NewBuilder(1), map[string]bool{}
		var pairs []pair
		for _, line := range decode.Lines(data) {
			var fault string
			pairs, fault = appendPairs(pairs[:0], line)
			for _, p := range pairs {
				if fault == "" && !seen[string(p.key)] {
					seen[string(p.key)] = true
					keys.AddRow([]engine.Cell{keys.Add(p.key, engine.Bare)}, first)
				}
			}
		}
		return keys.Morsel()(emit)
	}
}

// rows is one pass over a file whose keys are known.
type rows struct {
	columns map[string]int
	log     *engine.Log
	rejects bool
	queue   engine.Sequencer // bad lines are rejected in their order
}

type badLine struct {
	at           engine.Position
	reason, text string
}

func (r *rows) parse(data []byte, first engine.Position) engine.Morsel {
	turn := r.queue.Join()
	return func(emit engine.Emit) error {
		built, bad, err := r.build(data, first)
		turn.Wait()
		for _, line := range bad {
			if err == nil {
				err = r.log.Reject(line.at, line.reason, line.text)
			}
		}
		turn.Leave()
		for _, batch := range built { // a later step may fail on a row above the fault, or a limit may need no more
			if err := batch.Morsel()(emit); err != nil {
				return err
			}
		}
		return err
	}
}

// build returns a block's rows up to the first fault, and the lines to reject.
func (r *rows) build(data []byte, first engine.Position) (built []*engine.Builder, bad []badLine, _ error) {
	var pairs []pair
	var fault string
	row, at := make([]engine.Cell, len(r.columns)), first-1
	for _, line := range decode.Lines(data) {
		at++
		pairs, fault = appendPairs(pairs[:0], line)
		switch {
		case fault != "" && !r.rejects:
			return built, nil, r.log.Place(at).Errorf("%s", fault).Hintf("format: lines reads every line as it is, and on_bad_row: reject leaves such lines out")
		case fault != "":
			bad = append(bad, badLine{at, fault, string(line)})
			continue
		case len(pairs) == 0:
			continue
		case built == nil || built[len(built)-1].Full():
			built = append(built, engine.NewBuilder(len(row)))
		}
		batch := built[len(built)-1]
		clear(row)
		for _, p := range pairs {
			column, known := r.columns[string(p.key)]
			if !known {
				return built, nil, engine.ErrWrongGuess
			}
			if p.quoted || len(p.value) > 0 {
				row[column] = batch.Add(p.text(), engine.Bare)
			}
		}
		batch.AddRow(row, at)
	}
	return built, bad, nil
}
