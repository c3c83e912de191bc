package grid

import (
	"bytes"
	"math/big"
	"strconv"

	"decant/engine/rel"
)

// roundedMark leads a number that is shown with fewer digits than it has.
const roundedMark = "≈"

// rounded returns a cell as its column shows it. A column whose width the user has set shows every digit.
func (g *Grid) rounded(column int, cell []byte) []byte {
	about := g.Result.Columns[column]
	if _, chosen := g.chosen[about.Name]; chosen || !about.Type.Kind.IsNumber() || about.Type.Spelling != rel.Plain {
		return cell
	}
	return Rounded(cell)
}

// Rounded returns a plain number with a long fraction in a few digits, behind a mark. It returns any other cell as it is.
func Rounded(cell []byte) []byte {
	const longFraction, shownDigits, longestNumber = 7, 4, 64 // Six digits, as in a latitude, are no long fraction.
	mantissa, _, scientific := bytes.Cut(cell, []byte("e"))
	whole, fraction, _ := bytes.Cut(mantissa, []byte("."))
	if len(fraction) < longFraction || len(cell) > longestNumber {
		return cell
	}
	float, err := strconv.ParseFloat(string(cell), 64)
	if err != nil {
		return cell
	}
	if scientific {
		return strconv.AppendFloat([]byte(roundedMark), float, 'e', shownDigits-1, 64)
	}
	digits := shownDigits
	if len(bytes.Trim(whole, "+-0")) == 0 {
		digits += len(fraction) - len(bytes.TrimLeft(fraction, "0"))
	}
	exact, ok := new(big.Rat).SetString(string(cell))
	if !ok || len(bytes.TrimRight(fraction, "0")) <= digits+1 {
		return cell
	}
	return []byte(roundedMark + exact.FloatString(digits))
}
