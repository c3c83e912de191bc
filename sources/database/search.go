package database

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/database/driver"
)

// A bulk load does not tell which row it refused. So a write that is refused is undone and made again
// in parts, each under a savepoint. This file holds that second write.

// search is the state of a write in parts. Rows are numbered from 1.
type search struct {
	// sought is the refusal whose row is to be named. It is nil if every refused row is to be rejected.
	sought *driver.Refusal
	// rows counts those that have been loaded or refused, and reasons holds why each was refused, by its number.
	rows    int
	reasons map[int]string
	// step is the number of rows to try next.
	step int
	// repeats holds the staged rows whose keys an earlier one has, in their order.
	repeats []repeat
}

// repeat is a row that has the keys of an earlier one. It is staged under its negative number, which no range holds.
type repeat struct {
	number, first int
	key           []string
}

// mostStep bounds the work that one refused row undoes.
const mostStep = 1 << 14

func newSearch(sought *driver.Refusal) *search {
	return &search{sought: sought, reasons: map[int]string{}, step: mostStep}
}

// refusedRow is the end of a search for one row.
type refusedRow struct {
	number int
	cause  error
}

func (r refusedRow) Error() string { return r.cause.Error() }

var errNoRowAtFault = errors.New("no single row is refused")

// refuse leaves a row out, or ends the search if it is the one that is sought.
// A row may be refused in a part and not in the whole, as when its parent comes later, so the faults have to agree.
func (s *search) refuse(number int, refusal *driver.Refusal) error {
	if s.sought != nil && s.sought.Fault == refusal.Fault {
		return refusedRow{number, refusal}
	}
	s.reasons[number] = diag.From(refusal).Reason
	return nil
}

// inParts has try write the count rows that follow some others, a range of them at a time.
// The ranges halve at a refusal and double at a success, so the work is linear however many rows are refused.
func (w *writer) inParts(before, count int, try func(from, to int) error) error {
	s := w.search
	for from := 0; from < count; {
		to := min(from+s.step, count)
		if err := w.Exec("SAVEPOINT decant_part"); err != nil {
			return err
		}
		err := try(from, to)
		refusal, refused := errors.AsType[*driver.Refusal](err)
		switch {
		case err == nil:
			from, s.step = to, min(2*s.step, mostStep)
		case !refused || w.Exec("ROLLBACK TO SAVEPOINT decant_part") != nil: // a trigger may have ended the transaction
			return err
		case to-from > 1:
			s.step = (to - from) / 2
		default:
			if err := s.refuse(before+to, refusal); err != nil {
				return err
			}
			from, s.step = to, 1
		}
		if err := w.Exec("RELEASE SAVEPOINT decant_part"); err != nil {
			return err
		}
	}
	return nil
}

// loadInParts is load in a search. With numbered, the table has driver.RowNumber for the number of each row.
func (w *writer) loadInParts(load driver.Load, rows engine.Stream, numbered bool) error {
	s := w.search
	if numbered {
		load.Columns, load.Classes = append(load.Columns, driver.RowNumber), append(load.Classes, driver.ClassExact)
	}
	values := make([]engine.Cell, len(load.Columns))
	out := engine.NewBuilder(len(values))
	defer out.Release()
	// flush loads the rows that have been converted, which are the last ones counted.
	flush := func() error {
		defer out.Reset()
		b := out.Batch()
		return w.inParts(s.rows-b.Rows, b.Rows, func(from, to int) error {
			load.Rows = engine.Morsels(func(emit engine.Emit) error { return emit(b.Slice(from, to)) })
			return w.Load(w.ctx, load)
		})
	}
	return driver.InsertEach(w.ctx, rows, func(b *engine.Batch) error {
		for row := range b.Rows {
			refusal := convertRow(out, values, w.columns, b, row)
			if refusal == nil {
				s.rows++
				if numbered {
					values[len(w.columns)] = out.AddString(strconv.Itoa(s.rows), engine.Literal)
				}
				out.AddRow(values, b.Position(row))
				continue
			}
			if err := flush(); err != nil {
				return err
			}
			s.rows++
			if err := s.refuse(s.rows, refusal); err != nil {
				return err
			}
		}
		return flush()
	})
}

// holdRepeats sets aside each staged row whose keys an earlier one has, until it is known whether the table takes that one.
func (w *writer) holdRepeats(staged string) error {
	rows, err := driver.Texts(w.Conn, fmt.Sprintf("SELECT * FROM (SELECT %[1]s, MIN(%[1]s) OVER (PARTITION BY %[2]s) AS _decant_first, %[2]s "+
		"FROM %[3]s) AS _new WHERE %[1]s > _decant_first ORDER BY 1", driver.RowNumber, w.QuoteAll(w.Keys), staged))
	if err != nil {
		return err
	}
	for _, row := range rows {
		r := repeat{key: row[2:]}
		r.number, _ = strconv.Atoi(row[0]) // the server wrote both
		r.first, _ = strconv.Atoi(row[1])
		if w.search.sought != nil {
			if err := w.search.refuse(r.number, repeatedKey(r.key)); err != nil {
				return err
			}
		}
		if err := w.Exec(fmt.Sprintf("UPDATE %s SET %[2]s = -%[2]s WHERE %[2]s = %[3]d", staged, driver.RowNumber, r.number)); err != nil {
			return err
		}
		w.search.repeats = append(w.search.repeats, r)
	}
	return nil
}

// mergeInParts is runMerge in a search. As in one write, all updates come before the first insert.
func (w *writer) mergeInParts(table driver.TableName, fixed []string) error {
	if err := driver.ExecAll(w.Conn, strings.ReplaceAll(w.Analyze, "%s", w.stagedName(table))); err != nil {
		return err
	}
	update := func(condition string) error {
		return driver.ExecAll(w.Conn, w.updateSQL(table, w.QuoteTable(table), fixed, condition))
	}
	insert := func(condition string) error { return w.addNew(table, condition) }
	for _, merge := range []func(string) error{update, insert} {
		err := w.inParts(0, w.search.rows, func(from, to int) error {
			return merge(fmt.Sprintf("_new.%s BETWEEN %d AND %d", driver.RowNumber, from+1, to))
		})
		if err != nil {
			return err
		}
	}
	return w.mergeRepeats(func(condition string) error {
		if err := update(condition); err != nil {
			return err
		}
		return insert(condition)
	})
}

// mergeRepeats tries each repeat whose forerunners have all been refused, and refuses the others.
func (w *writer) mergeRepeats(merge func(condition string) error) error {
	s := w.search
	tried := map[int]int{} // the last row that was tried, by the first with its keys
	for _, r := range s.repeats {
		var err error
		if _, refused := s.reasons[cmp.Or(tried[r.first], r.first)]; refused {
			tried[r.first] = r.number
			err = w.inParts(r.number-1, 1, func(_, _ int) error { return merge(fmt.Sprintf("_new.%s = %d", driver.RowNumber, -r.number)) })
		} else {
			err = s.refuse(r.number, repeatedKey(r.key))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// endSearch rejects the rows that were refused. It fails if the write is not to count.
func (w *writer) endSearch() error {
	s := w.search
	if s.sought != nil {
		return errNoRowAtFault
	}
	number := 0
	err := engine.Each(w.ctx, w.kept.Rows(), func(b *engine.Batch) error {
		for row := range b.Rows {
			number++
			if reason, refused := s.reasons[number]; refused {
				if err := w.Log.Reject(b.Position(row), reason, engine.RowText(b.Columns, row)); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err == nil && s.rows > 0 && len(s.reasons) == s.rows && !w.AllowEmpty {
		return diag.Errorf("every row is refused. The first: %s", s.reasons[1]).Hintf("if that is to be expected, add allow_empty: true")
	}
	return err
}
