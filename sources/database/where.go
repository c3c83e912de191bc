package database

import (
	"errors"
	"io"
	"strings"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/internal/lazy"
	"decant/sources/database/driver"
)

// This file prepares the condition of a Replace. A server takes many a value for another with no warning, and would delete by it.

// prepareWhere binds the condition, and fails if the server would misread one of its constants.
// It comes before the transaction, which a question that the server cannot answer would end.
func (w *writer) prepareWhere() error {
	if w.Where == "" {
		return nil
	}
	condition, args, err := bind(w.Syntax, w.Where, w.Params)
	if err != nil {
		return err
	}
	w.where = driver.Statement{SQL: " WHERE (" + condition + "\n)", Args: args} // it may end in a comment
	if w.kind == driver.Absent {
		return nil
	}
	operands := map[string]*operand{}
	for _, c := range constantsOf(w.Syntax, condition, args) {
		o, asked := operands[c.operand]
		if !asked && c.operand != "" {
			o = w.askOperand(c.operand)
			operands[c.operand] = o
		}
		err := c.check(o)
		if err == nil && o != nil && w.MixesAsFloats {
			err = c.checkQuotes(o)
		}
		if err != nil {
			return diag.Usagef("in where, %w", err)
		}
	}
	return nil
}

// operand is what a constant is compared with.
type operand struct {
	driver.Column
	// sample is one of its values, if it is text or has no type. It is empty if the table has none.
	sample string
	// holds is Text or Decimal if the database takes each value as it comes, as SQLite does, and the sample is text or a number.
	holds rel.Kind
}

// askOperand describes an expression over the table. It returns nil if the server cannot, and the deletion then tells any fault.
func (w *writer) askOperand(sql string) *operand {
	query := "SELECT " + sql + "\nFROM " + w.QuoteTable(w.table)
	columns, err := driver.Describe(w.Conn, query, nil)
	if err != nil || len(columns) != 1 {
		return nil
	}
	o := &operand{Column: columns[0]}
	if o.Compares != driver.AsText && !w.Untyped {
		return o
	}
	result, err := w.Query(query+" WHERE ("+sql+"\n) <> '' LIMIT 1", nil)
	out, row := engine.NewBuilder(0), make([]engine.Cell, 1)
	defer out.Release()
	for err == nil {
		err = result.Next(out, row)
	}
	if !errors.Is(err, io.EOF) {
		return nil
	}
	o.sample = string(row[0].In(out.Data))
	switch {
	case w.Untyped && row[0].Form() == engine.Quoted:
		o.holds = rel.Text
	case w.Untyped && isNumber(o.sample):
		o.holds = rel.Decimal
	}
	return o
}

var (
	// doubtfulDate matches what MySQL reads year first, and PostgreSQL by its DateStyle.
	doubtfulDate = lazy.Regexp(`^\s*\d\d?[-./ ]\d\d?[-./ ]\d\d(\d\d)?($|[ T,])`)
	// clearTime matches what every server reads alike or refuses: the year in four digits, and first unless the month is a word.
	clearTime = lazy.Regexp(`^\s*(\d{4}\D|\d{8}(\d{6})?($|\D)|0$|\D*$|(\d\d?\W)?\pL{3,}\W+(\d\d?\W+)?\d{4})`)
	// orderedDate matches the start of a date whose text is in the order of time.
	orderedDate = lazy.Regexp(`^\d{4}[-./]\d\d[-./]\d\d`)
	offsetAtEnd = lazy.Regexp(`:[\d.]+(Z|[-+][\d:]+)$`)
	anyNumber   = lazy.Regexp(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
)

func isNumber(text string) bool { return anyNumber().MatchString(text) }

func looksLikeDate(text string) bool {
	return doubtfulDate().MatchString(text) || new(cells.DateTime).Parse([]byte(text))
}

func errDoubtfulDate(text string) error {
	return diag.Errorf("the server could read %s as another date", diag.Quote(text)).Hintf("write the year first, as in 2025-03-01")
}

// check fails if a constant would be misread. Its operand is nil if that is not known.
func (c *constant) check(o *operand) error {
	switch {
	case c.argument == nil && !c.quoted && looksLikeDate(c.text):
		return diag.Errorf("the server would take %s for arithmetic", c.text).Hintf("put a date in quotes, as in '2025-03-01'")
	case c.asText, o == nil && !doubtfulDate().MatchString(c.text):
		return nil
	case o == nil:
		return errDoubtfulDate(c.text)
	case o.Type.Kind.IsTime():
		return c.checkTime(o)
	case o.Type.Kind == rel.Duration && isNumber(c.text) && c.text != "0":
		return diag.Errorf("the server could read %s as another time", diag.Quote(c.text)).Hintf("write it as in 10:30:00")
	case looksLikeDate(o.sample):
		if err := c.checkDateAsText(o); err != nil {
			return err
		}
	}
	return c.matchSample(o)
}

// checkTime checks a constant that the server reads as a date or a time.
func (c *constant) checkTime(o *operand) error {
	if !clearTime().MatchString(c.text) {
		return errDoubtfulDate(c.text)
	}
	var read cells.DateTime
	if !read.Parse([]byte(c.text)) {
		return nil
	}
	if read.Zoned() && o.Compares != driver.AsInstant {
		return diag.Errorf("%s has an offset, and %s has none", diag.Quote(c.text), c.operand).Hintf("give the time as the table holds it")
	}
	if o.InUTC != "" && strings.HasSuffix(c.text, "Z") {
		return diag.Errorf("the server would not read %s as a time in UTC", diag.Quote(c.text)).Hintf("leave the Z out, and give the recipe timezone: UTC")
	}
	if o.Type.Kind == rel.Date && pastMidnight(c.text) {
		return diag.Errorf("%s has a time of day, and %s is a date", diag.Quote(c.text), c.operand).Hintf("give only the date")
	}
	return nil
}

func pastMidnight(text string) bool {
	at := strings.IndexAny(text, " T")
	return at >= 0 && strings.Contains(text, ":") && strings.Trim(text[at+1:], "0:.") != ""
}

// checkDateAsText checks a constant that is compared character by character with dates.
func (c *constant) checkDateAsText(o *operand) error {
	inOrder := orderedDate().MatchString(o.sample)
	if c.ordered && !inOrder {
		return diag.Errorf("%s holds text such as %s, whose order is not that of the dates", c.operand, diag.Quote(o.sample)).
			Hintf("list the days with IN")
	}
	if !inOrder && !orderedDate().MatchString(c.text) || c.text == "" || !c.ordered && !looksLikeDate(c.text) {
		return nil
	}
	own, held := shapeOf(c.text), shapeOf(o.sample)
	alike := strings.HasPrefix(held, own) || strings.HasPrefix(own, held) && pastMidnight(c.text) // midnight would follow its own date
	offset := offsetAtEnd().FindStringSubmatch(c.text)
	if !alike || offset != nil && !strings.HasSuffix(o.sample, offset[1]) || isNumber(c.text) && o.holds == rel.Text && !o.Textual {
		return diag.Errorf("%s would be compared as text with dates such as %s", diag.Quote(c.text), diag.Quote(o.sample)).Hintf("spell it as they are")
	}
	return nil
}

// shapeOf returns a time up to its seconds, with 0 for each digit.
func shapeOf(text string) string {
	shape := []byte(text[:min(len(text), len("2025-03-01 12:00:00"))])
	for i, c := range shape {
		if c-'0' <= 9 {
			shape[i] = '0'
		}
	}
	return string(shape)
}

// matchSample binds an argument as the operand's values are held, since SQLite puts any text after every number.
// It refuses what cannot be bound so. A column converts a literal itself.
func (c *constant) matchSample(o *operand) error {
	isComputed := o.Table.Name == ""
	switch {
	case o.holds == rel.Decimal && c.text != "" && !isNumber(c.text):
		return diag.Errorf("%s is no number, and %s holds numbers such as %s", diag.Quote(c.text), c.operand, o.sample)
	case c.argument != nil && (o.holds != rel.Unknown || o.Textual):
		c.argument.Number = o.holds == rel.Decimal && c.text != ""
	case isComputed && o.holds == rel.Decimal && c.quoted && c.text != "":
		return diag.Errorf("%s gives numbers, which '%s' is not", c.operand, c.text).Hintf("take the quotes away")
	case isComputed && o.holds == rel.Text && !c.quoted && isNumber(o.sample):
		return diag.Errorf("%s gives text, which %s is not", c.operand, c.text).Hintf("put it in quotes")
	}
	return nil
}

// checkQuotes refuses a literal that would be compared as a float, by which 7 equals '007' and a long id its neighbours.
func (c *constant) checkQuotes(o *operand) error {
	switch {
	case c.argument != nil || !isNumber(c.text):
	case !c.quoted && !c.ordered && o.Compares == driver.AsText && o.Table.Name != "":
		return diag.Errorf("%s is text, and the number %s would match other spellings too", c.operand, c.text).Hintf("put it in quotes")
	case c.quoted && o.Compares == driver.AsNumber && len(c.text) > driver.FloatDigits:
		return diag.Errorf("as text, '%s' could match its neighbours too", c.text).Hintf("take the quotes away")
	}
	return nil
}
