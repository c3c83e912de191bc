package local

import (
	"runtime"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/local/records"
)

// joinedTexts joins each group's cells. With brackets, they make a JSON list.
// When memory is full, the text of each group so far becomes a piece in a collection.
type joinedTexts struct {
	separator string
	brackets  bool
	account   *records.Account
	// texts holds each group's cells since its last piece, or nil if there are none.
	texts  records.Array[[]byte]
	pieces *collection
}

func (r run) newJoinedTexts(separator string, brackets bool) *joinedTexts {
	pieces := r.newCollection(records.Layout{Columns: []int{0}, Width: 1})
	return &joinedTexts{separator: separator, brackets: brackets, account: r.engine.budget.Open(), pieces: pieces}
}

func (j *joinedTexts) Close() {
	j.account.Release()
	j.pieces.Close()
}

func (j *joinedTexts) grow(groups int) {
	j.texts.Extend(groups, nil)
	j.pieces.grow(groups)
}

func tooLongToJoin() error {
	return diag.Errorf("a group's cells come to more than the limit for one, which is %d MB", engine.MaxCellBytes>>20)
}

func (j *joinedTexts) fold(groups []int32, arg records.Part) error {
	const firstBytes, together = 32, 256
	grown := 0
	for row, group := range groups {
		if row%together == 0 {
			j.fetch(groups[row:min(row+together, len(groups))])
		}
		if arg.IsNull(row) {
			continue
		}
		text := j.texts.At(group)
		grown -= cap(*text)
		if *text == nil {
			*text = make([]byte, 0, firstBytes)
		} else {
			*text = append(*text, j.separator...)
		}
		*text = append(*text, arg.Text.Bytes(row)...)
		grown += cap(*text)
		if len(*text) >= engine.MaxCellBytes {
			return tooLongToJoin()
		}
	}
	j.account.Use(grown)
	if j.account.Full() {
		return j.cutPieces()
	}
	return nil
}

// fetch reads the ends of some groups' texts, so that the processor's waits for memory overlap.
func (j *joinedTexts) fetch(groups []int32) {
	sum := 0
	for _, group := range groups {
		sum += len(*j.texts.At(group))
	}
	for _, group := range groups {
		if text := *j.texts.At(group); len(text) > 0 {
			sum += int(text[len(text)-1])
		}
	}
	runtime.KeepAlive(sum)
}

func (j *joinedTexts) cutPieces() error {
	const batchBytes = 256 << 10
	var piece result
	var groups []int32
	for group := range int32(j.texts.Len()) {
		if text := j.texts.At(group); *text != nil {
			piece.addCell(engine.NewCell(0, len(*text), engine.Bare), *text)
			groups, *text = append(groups, group), nil
		}
		if len(piece.cells.Data)+len(groups) < batchBytes && int(group) < j.texts.Len()-1 {
			continue
		}
		if err := j.pieces.fold(groups, records.Part{Text: piece.cells}); err != nil {
			return err
		}
		piece.reset()
		groups = groups[:0]
	}
	j.account.Release()
	return nil
}

func (j *joinedTexts) result(group int32, out *result) error {
	pieces, last := *j.pieces.counts.rows.At(group), *j.texts.At(group)
	if pieces == 0 && last == nil && !j.brackets {
		out.addCell(0, nil)
		return nil
	}
	data, start := out.cells.Data, len(out.cells.Data)
	if j.brackets {
		data = append(data, '[')
	}
	for left := pieces; left > 0 && len(data)-start < engine.MaxCellBytes; left-- {
		_, text, err := j.pieces.next(0)
		if err != nil {
			return err
		}
		data = append(data, text...)
		if left > 1 || last != nil {
			data = append(data, j.separator...)
		}
	}
	data = append(data, last...)
	if j.brackets {
		data = append(data, ']')
	}
	if len(data)-start >= engine.MaxCellBytes {
		return tooLongToJoin()
	}
	out.cells = engine.Vector{Data: data, Cells: append(out.cells.Cells, engine.NewCell(start, len(data)-start, engine.Bare))}
	return nil
}
