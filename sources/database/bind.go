package database

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/internal/lazy"
	"decant/sources/database/driver"
)

var (
	plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	// decimal matches the numbers with a point that any server's DECIMAL holds.
	decimal        = lazy.Regexp(`^-?\d{1,35}\.\d{1,30}$`)
	operatorBefore = regexp.MustCompile(`[-+*/%]\s*$`)
	operatorAfter  = regexp.MustCompile(`^\s*[-+*/%]`)
	lastWord       = regexp.MustCompile(`\w*\s*$`)
)

// bind returns a query with a placeholder for each parameter. Quoted text that holds parameters is bound whole.
func bind(s driver.Syntax, query string, params spec.Params) (sql string, args []driver.Argument, err error) {
	if strings.Contains(query, driver.Hole) {
		return "", nil, diag.Usagef("the query holds a NUL character")
	}
	var values []string
	query, err = params.Expand(query, func(param spec.Param) string {
		values = append(values, param.Value)
		return driver.Hole
	})
	if err != nil || len(values) == 0 {
		return query, nil, err
	}
	pattern := s.Tokens()
	done := 0
	for _, match := range pattern.FindAllStringSubmatchIndex(query, -1) {
		is := func(group string) bool { return match[2*pattern.SubexpIndex(group)] >= 0 }
		token := query[match[0]:match[1]]
		own := values[:strings.Count(token, driver.Hole)]
		values = values[len(own):]
		sql += query[done:match[0]]
		done = match[1]
		switch {
		case len(own) == 0 || is("comment"):
			sql += strings.ReplaceAll(token, driver.Hole, "")
		case is("name"):
			return "", nil, diag.Usagef("a parameter in a query is a value, and cannot be part of a name")
		case is("text"):
			args = append(args, driver.Argument{Text: fill(s.Unquote, token, own)})
			sql = appendText(s, sql, s.Placeholder(len(args)))
		default:
			args = append(args, driver.Argument{Text: own[0], Number: plainNumber.MatchString(own[0]) && s.WantsNumber(sql)})
			placeholder := s.Placeholder(len(args))
			if s.Operand != "" && decimal().MatchString(own[0]) && (operatorBefore.MatchString(sql) || operatorAfter.MatchString(query[done:])) {
				_, fraction, _ := strings.Cut(own[0], ".")
				placeholder = fmt.Sprintf(s.Operand, placeholder, len(fraction))
			}
			sql += " " + placeholder + " "
		}
	}
	return sql + query[done:], args, nil
}

// refuseDoubtfulDates fails if the server would read an argument as a date, and has to guess the order of its parts.
func (c *conn) refuseDoubtfulDates(st driver.Statement) error {
	if len(st.Args) == 0 {
		return nil
	}
	literal := func(c *constant) bool { return c.argument == nil }
	for n, arg := range slices.DeleteFunc(constantsOf(c.Syntax, st.SQL, st.Args), literal) {
		if !doubtfulDate().MatchString(arg.text) {
			continue
		}
		isTime, err := c.dialect.TakesAsTime(c.Conn, st, n)
		if err != nil {
			return err
		}
		if isTime || arg.ordered { // as text, such dates are not in order
			return diag.Usagef("in the query, %w", errDoubtfulDate(arg.text))
		}
	}
	return nil
}

// fill returns what quoted text stands for, with values in its holes.
func fill(unquote func(string) string, token string, values []string) string {
	const kept = "\xff" // UTF-8 never has this byte, while an escape may give a NUL
	parts := strings.Split(unquote(strings.ReplaceAll(token, driver.Hole, kept)), kept)
	for i, value := range values {
		parts[i] += value
	}
	return strings.Join(parts, "")
}

// appendText adds the placeholder of quoted text to SQL. A typed literal, such as DATE '…', becomes a cast.
func appendText(s driver.Syntax, sql, placeholder string) string {
	word := lastWord.FindString(sql)
	if to, ok := s.TypedLiterals[strings.ToLower(strings.TrimSpace(word))]; ok {
		return strings.TrimSuffix(sql, word) + "CAST(" + placeholder + " AS " + to + ")"
	}
	return sql + " " + placeholder + " "
}
