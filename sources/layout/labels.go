package layout

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"decant/internal/lazy"
)

// label says how surely a row's words call it a total.
type label uint8

const (
	unlabelled label = iota
	// leading is a total's word before others, as in "Total assets", and trailing one after others, as in "North Total".
	leading
	trailing
	// plainly is a word that may also be a name, as Total is.
	plainly
	// surely is a word that is nothing else, as Subtotal is.
	surely
)

// labels holds the words in small letters, without spaces or signs.
var labels = func() map[string]label {
	labels := map[string]label{}
	for _, word := range strings.Fields(`total totale totali totales totaal sum summe summa suma gesamt gesamtbetrag ergebnis
		всего итог 总额 总数 总和 累计 累計 計`) {
		labels[word] = plainly
	}
	for _, word := range strings.Fields(`totals subtotal subtotals grandtotal overalltotal soustotal totaux totalgénéral totalgeneral
		subtotaal eindtotaal subtotale totalecomplessivo zwischensumme gesamtsumme gesamtergebnis insgesamt итого общийитог
		合计 总计 小计 共计 汇总 总合计 本日合计 本页合计 本月合计 本期合计 本年合计 本月累计 本期累计 本年累计
		合計 總計 総計 小計 集計 本月合計 本年累計 합계 소계 총계`) {
		labels[word] = surely
	}
	return labels
}()

// labelParts are the words that make a total of a longer label which starts or ends with one.
var labelParts = strings.Fields(`total totals subtotal grandtotal totale totaux totaal summe zwischensumme gesamt gesamtbetrag ergebnis итого итог
	合计 总计 小计 汇总 累计 合計 總計 小計 集計 累計 합계 소계`)

// accumulated matches the accounts of depreciation, which start as a running total does.
var accumulated = lazy.Regexp(`^累[计計][折摊攤]`)

// labelColumnsOf returns how many columns at a row's start may hold a total's label beside other text.
// A ledger has it in the column that describes each entry, wherever that is.
func labelColumnsOf(names []string) int {
	const usual = 3
	return max(usual, 1+slices.IndexFunc(names, func(name string) bool {
		return slices.Contains([]string{"摘要", "particulars", "narration"}, strings.ToLower(strings.Join(strings.Fields(name), "")))
	}))
}

const longestLabel = 80

// threeByteLead is the least first byte of the characters of scripts that put no spaces between words.
const threeByteLead = 0xe0

func labelIn(cell []byte) (found label) {
	if len(cell) > longestLabel || !hasStem(cell) {
		return unlabelled
	}
	var room [longestLabel]byte
	words := bytes.FieldsFunc(bytes.ToLower(cell), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	joined := room[:0]
	for _, word := range words {
		joined = append(joined, word...)
	}
	if last := len(joined) - 1; len(words) == 1 && '1' <= joined[last] && joined[last] <= '9' { // a footnote's mark
		joined = joined[:last]
	}
	if label, ok := labels[string(joined)]; ok || len(words) == 0 {
		return label
	}
	if accumulated().Match(cell) {
		return unlabelled
	}
	if at := bytes.IndexAny(cell, "(（"); at > 0 && labelIn(cell[:at]) == surely { // a unit follows
		return surely
	}
	if len(words) > 2 && slices.Contains(labelParts, string(joined[:len(words[0])+len(words[1])])) { // Sub Total A
		found = leading
	}
	for _, part := range labelParts {
		isHan := part[0] >= threeByteLead
		if string(words[len(words)-1]) == part || isHan && bytes.HasSuffix(joined, []byte(part)) {
			return trailing
		}
		if string(words[0]) == part || isHan && bytes.HasPrefix(joined, []byte(part)) {
			found = leading
		}
	}
	return found
}

// labelOf returns the surest label at a row's start, and its column.
func labelOf(row Row, labelColumns int) (column int, found label) {
	for at := max(row.lead(), 0); at < len(row.Cells) && (at < labelColumns || at == row.lead()); at++ {
		if label := labelIn([]byte(row.Cells[at])); label > found {
			column, found = at, label
		}
	}
	return column, found
}

// hasStem reports whether a cell holds one of the few stems of which every label has one. It spares most cells the work of labelIn.
func hasStem(cell []byte) bool {
	for i, r := range string(cell) {
		switch r {
		case '计', '計', '总', '總', '계', 'г', 'Г':
			return true
		case 't', 'T', 's', 'S', 'r', 'R':
			if i+3 <= len(cell) {
				switch [3]byte{cell[i] | 0x20, cell[i+1] | 0x20, cell[i+2] | 0x20} {
				case [3]byte{'t', 'o', 't'}, [3]byte{'s', 'u', 'm'}, [3]byte{'s', 'a', 'm'}, [3]byte{'r', 'g', 'e'}:
					return true
				}
			}
		}
	}
	return false
}

// mayHaveStem rules out most cells that lack a stem, a word at a time: each stem has a g, an m, an o or a byte that is not ASCII.
func mayHaveStem(cell []byte) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	if cap(cell) < len(cell)+8 {
		return true
	}
	for at := 0; at < len(cell); at += 8 {
		word := binary.LittleEndian.Uint64(cell[at : at+8])
		notMO := (word | ones*('m'^'O')) ^ ones*'o' // zero for m, M, o and O
		notG := (word | ones*('g'^'G')) ^ ones*'g'
		if found := ((notMO-ones)&^notMO | (notG-ones)&^notG | word) & highs; found != 0 {
			return at+bits.TrailingZeros64(found)/8 < len(cell)
		}
	}
	return false
}
