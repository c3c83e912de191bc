package csv

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"decant/engine"
	"decant/sources/layout"
)

func FuzzKernels(f *testing.F) {
	random := rand.New(rand.NewPCG(5, 5))
	for i := range 200 {
		f.Add([]byte(randomText(random, 20*i, ",", "\t", `"`, "\n", "\r", "a", "\x00", "\xac", "\xa2", "\x8a", "some longer text")), ",\t"[i%2])
	}
	f.Add(bytes.Repeat([]byte{'"'}, 9000), byte(','))
	f.Fuzz(func(t *testing.T, text []byte, delimiter byte) {
		if _, err := parseDelimiter(string([]byte{delimiter}), ""); err != nil {
			return
		}
		want := stopList{offsets: []uint32{math.MaxUint32}}
		for at, c := range text {
			if c == '"' || isBreak(c) {
				want.signs = append(want.signs, uint32(len(want.offsets)))
			} else if c != delimiter {
				continue
			}
			want.offsets = append(want.offsets, uint32(at))
		}
		for name, add := range map[string]kernel{"portable": addByWords, "fastest": fastestKernel} {
			var got stopList
			got.find(text, delimiter, add)
			if !slices.Equal(got.offsets, want.offsets) || !slices.Equal(got.signs, want.signs) {
				t.Errorf("the %s kernel found %v, want %v", name, got, want)
			}
		}
	})
}

// FuzzListedRows checks that stops give the rows that reading a record at a time does, in malformed text too.
func FuzzListedRows(f *testing.F) {
	random := rand.New(rand.NewPCG(6, 6))
	for range 3000 {
		f.Add(randomText(random, 40, "a", "a", ",", ",", ",", `"a",`, `"",`, `,"a,b"`, `"`, " ", "\n", "\n", "\r\n", "\r"), uint8(random.Uint32()))
	}
	f.Fuzz(func(t *testing.T, text string, shape uint8) {
		table := &Table{
			Table:   &layout.Table{Names: layout.Unnamed(1 + int(shape%3)), Left: int(shape / 3 % 2), Trailing: int(shape / 6 % 2)},
			Dialect: Dialect{Delimiter: ",", Quote: []string{`"`, `"`, none, aroundRows}[shape/12%4]}, trustsQuotes: true,
		}
		rows := func(add kernel) (rows []string) {
			b := block{table: table, scanner: scanner{syntax: table.syntax(), data: []byte(text)}}
			err := b.parse(len(text)+1, add, func(batch *layout.Batch, _ bool) error {
				for row, at := range batch.Positions {
					rows = append(rows, strings.Repeat("line ", int(at)))
					for i, column := range batch.Columns {
						batch.Fill(i, row, row+1)
						cell, text := column.Cells[row], string(column.Bytes(row))
						if cell.IsSimple() && (text == "" || strings.ContainsAny(text, ",\"\r\n")) {
							t.Errorf("%q is marked simple", text)
						}
						if cell.Form() == engine.Null {
							text = null
						}
						rows = append(rows, text)
					}
				}
				for _, flaw := range batch.Flaws {
					rows = append(rows, flaw.Reason, string(flaw.Text))
				}
				return nil
			})
			return append(rows, message(err))
		}
		if got, want := rows(fastestKernel), rows(func(*stopList, []byte, int, byte) {}); !slices.Equal(got, want) {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	})
}

func TestRecordsEndDoesNotDependOnWhereItLooksFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for i := range 20000 {
		delimiter := anyDelimiters[i%len(anyDelimiters)]
		s := Dialect{Delimiter: delimiter}.syntax()
		data := []byte(randomText(random, 40, "x", "a", `"`, `"`, "\n", "\r", " ", delimiter, delimiter[:1]))
		from := s.outsideQuotes(data, random.IntN(len(data)+1))
		if got, want := s.recordsEndFrom(data, from), s.recordsEndFrom(data, 0); got != 0 && got != want {
			t.Fatalf("with %q, the records of %q end at %d when read from %d, want %d", delimiter, data, got, from, want)
		}
	}
}
