package database

import (
	"math/big"
	"strings"
	"time"

	"decant/engine/diag"
	"decant/engine/steps"
	"decant/sources/database/driver"
)

// lookback is how far below the cursor's last value rows may still appear: a span of time, or else an amount.
type lookback struct {
	span   time.Duration
	amount *big.Rat
}

func parseLookback(text string) (lookback, error) {
	if amount, ok := new(big.Rat).SetString(text); ok && amount.Sign() > 0 {
		return lookback{amount: amount}, nil
	}
	span, err := steps.ParseSpan(text)
	return lookback{span: span}, err
}

func (l lookback) isZero() bool { return l == lookback{} }

// floor returns the lowest value with which rows may yet come, given the cursor's last. Both are as the server writes them.
func (l lookback) floor(cursor driver.Column, last string) (string, error) {
	number, isNumber := new(big.Rat).SetString(last)
	end, layout := parseTime(last)
	switch {
	case l.isZero():
		return last, nil
	case l.amount != nil && isNumber:
		digits, _ := number.Sub(number, l.amount).FloatPrec()
		return number.FloatString(digits), nil
	case l.amount == nil && layout != "":
		// As text, 10:00:00.0Z is below 10:00:00Z. No server keeps less than a microsecond.
		return end.Add(-l.span - time.Microsecond).Format(layout), nil
	case l.amount == nil && cursor.Type.Kind.IsTime() && !isNumber: // as 0000-00-00 is
		return last, nil
	}
	return "", diag.Usagef("the lookback does not suit %s in the cursor column %q", diag.Quote(last), cursor.Name).
		Hintf("give a span such as 10m for times, or an amount such as 100 for numbers")
}

// parseTime returns a time as a database writes it, and its layout, which is empty for any other text.
func parseTime(text string) (time.Time, string) {
	const clock = time.DateTime + ".999999999"
	for _, layout := range []string{clock, clock + "Z07:00", clock + "Z07", time.DateOnly} {
		if strings.Contains(text, "T") {
			layout = strings.Replace(layout, " ", "T", 1)
		}
		if at, err := time.Parse(layout, text); err == nil {
			return at, layout
		}
	}
	return time.Time{}, ""
}
