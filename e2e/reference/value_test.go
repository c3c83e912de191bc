package reference

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// kind is a column's type. Integers and decimals follow the same rules, so both are numbers.
type kind int

const (
	text kind = iota
	number
	date
	timestamp
	boolean
	float
	list
	// mixed holds cells from columns of several kinds.
	mixed
)

func (k kind) isTime() bool { return k == date || k == timestamp }

// common is the kind of a column that takes cells of both kinds.
func common(a, b kind) kind {
	if a == b {
		return a
	}
	return mixed
}

// zone is every recipe's timezone. It is not UTC, so that a missed conversion shows.
var zone = func() *time.Location {
	z, err := time.LoadLocation("Asia/Shanghai")
	if err != nil {
		panic(err)
	}
	return z
}()

// kindOf finds a source column's type from all its cells.
func kindOf(cells []cell) kind {
	values := kept(cells, func(c cell) bool { return c.text != "" && c.text != "NA" })
	for _, k := range []kind{number, date, timestamp} {
		odd := func(c cell) bool { _, err := k.read(cellOf(strings.Replace(c.text, "€", "$", 1))); return err != nil }
		if len(values) > 0 && !slices.ContainsFunc(values, odd) {
			return k
		}
	}
	return text
}

// value is what a cell is computed on as: a magnitude, or else text. A time's magnitude is its seconds since 1970.
type value struct {
	null      bool
	magnitude *big.Rat
	text      string
}

func (v value) compare(w value) int {
	if v.magnitude != nil {
		return v.magnitude.Cmp(w.magnitude)
	}
	return cmp.Compare(v.text, w.text)
}

func (v value) time() time.Time { return time.Unix(v.magnitude.Num().Int64(), 0).In(zone) }

var timeLayouts = map[kind][]string{
	date:      {time.DateOnly, "2006/1/2", "2006年1月2日"},
	timestamp: {time.DateTime, "2006-01-02T15:04:05", time.RFC3339},
}

// read returns a cell's value, or an error if computing stops at it.
func (k kind) read(c cell) (value, error) {
	switch {
	case c.null || c.text == "" && k != text:
		return value{null: true}, nil
	case k == number:
		if digits, ok := plainDigits(c.text); ok {
			n, _ := new(big.Rat).SetString(digits)
			return value{magnitude: n}, nil
		}
	case k.isTime():
		for _, layout := range timeLayouts[k] {
			if t, err := time.ParseInLocation(layout, c.text, zone); err == nil {
				return value{magnitude: big.NewRat(t.Unix(), 1)}, nil
			}
		}
	default:
		return value{text: c.text}, nil
	}
	return value{}, fmt.Errorf("%v is no value of its column's type", c)
}

func (k kind) readAll(cells []cell) ([]value, error) {
	values := make([]value, len(cells))
	for i, c := range cells {
		var err error
		values[i], err = k.read(c)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// The dollar is the first currency of each column that has one, so any other stops computing.
var numberSpelling = regexp.MustCompile(`^([-+−(]?)\$?((?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?%?)([-)]?)$`)

// plainDigits takes the signs of grouping and currency off a number, and gives it a plain minus or no sign.
func plainDigits(spelling string) (string, bool) {
	m := numberSpelling.FindStringSubmatch(spelling)
	if m == nil {
		return "", false
	}
	digits := strings.ReplaceAll(m[2], ",", "")
	if hundredths, ok := strings.CutSuffix(digits, "%"); ok {
		_, fraction, _ := strings.Cut(hundredths, ".")
		n, _ := new(big.Rat).SetString(hundredths + "e-2")
		digits = n.FloatString(len(fraction) + 2)
	}
	if signs := m[1] + m[3]; signs != "" && signs != "+" {
		digits = "-" + digits
	}
	return digits, true
}

// write returns the cell of a computed value.
func (k kind) write(v value) (cell, error) {
	switch {
	case v.null:
		return null, nil
	case k == number:
		return exact(v.magnitude)
	case k.isTime():
		return cellOf(v.time().Format(timeLayouts[k][0])), nil
	}
	return cellOf(v.text), nil
}

// errTooLong marks a result for which the manual promises nothing.
var errTooLong = errors.New("a number has more than 38 digits")

// exact writes a decimal in its shortest form.
func exact(n *big.Rat) (cell, error) {
	scale, _ := n.FloatPrec()
	digits := n.FloatString(scale)
	if len(strings.Replace(strings.TrimLeft(digits, "-0"), ".", "", 1)) > 38 {
		return null, errTooLong
	}
	return cellOf(digits), nil
}

func nearestFloat(n *big.Rat) float64 {
	f, _ := n.Float64()
	return f
}

func floatCell(f float64) cell { return cellOf(strconv.FormatFloat(f, 'g', -1, 64)) }
