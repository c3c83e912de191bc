package examples

import (
	"slices"
	"strings"
)

// parts returns a path's parts in order.
func (p *path) parts() (parts []*path) {
	for ; p.before != nil; p = p.before {
		parts = append(parts, p)
	}
	slices.Reverse(parts)
	return parts
}

func (p *path) columns() (columns []int) {
	for _, part := range p.parts() {
		if part.piece != nil {
			columns = appendNew(columns, part.piece.column.index)
		}
	}
	return columns
}

// finalCost is what a formula pays as a whole.
func (p *path) finalCost() float64 {
	const halfDayCost, repeatCost = 1, 1.5
	columns := p.columns()
	if len(columns) == 0 {
		return noColumnCost
	}
	cost := otherColumnCost * float64(len(columns))
	var used []*piece
	var directives []string
	for _, part := range p.parts() {
		if part.piece == nil {
			continue
		}
		if slices.Contains(used, part.piece) {
			cost += repeatCost
		}
		used, directives = append(used, part.piece), append(directives, part.piece.directive)
	}
	has := func(directive string) bool { return slices.Contains(directives, directive) }
	if (has("%I") || has("%-I")) && !slices.ContainsFunc(used, func(p *piece) bool { return p.field == meridiemField }) {
		cost += halfDayCost
	}
	return cost
}

func (p *path) formula() Formula {
	parts := p.parts()
	// || gives null if any part is null. An example with such a part asks for concat, which skips it.
	skipsNulls := slices.ContainsFunc(parts, func(part *path) bool { return part.piece != nil && slices.Contains(part.piece.values, null) })
	f := Formula{Columns: p.columns(), cost: p.cost}
	if skipsNulls {
		f.Text = "concat(" + strings.Join(operands(parts, false), ", ") + ")"
	} else {
		f.Text = strings.Join(operands(parts, true), " || ")
	}
	f.asText = f.Text
	if only := parts[0].piece; len(parts) == 1 && only != nil && only.arg == nil && !only.column.Type.Kind.IsText() {
		f.asText = "cast(" + f.Text + " as text)"
	}
	var copied, constant int
	for _, part := range parts {
		if part.piece != nil {
			copied += len(part.piece.values[0].Text)
		}
		constant += len(part.constant)
	}
	f.copied = float64(copied) / float64(copied+constant)
	f.apply = func(row Row) (string, bool) {
		var text strings.Builder
		complete := true
		for _, part := range parts {
			if part.piece == nil {
				text.WriteString(part.constant)
				continue
			}
			value := part.piece.eval(row[part.piece.column.index])
			if value.Null && !skipsNulls {
				return "", false
			}
			complete = complete && (value.Text != "" || part.piece.optional())
			text.WriteString(value.Text)
		}
		return text.String(), complete && text.Len() > 0
	}
	return f
}

// optional reports whether some example does without the piece.
func (p *piece) optional() bool {
	return slices.ContainsFunc(p.values, func(value cell) bool { return value.Text == "" })
}

// operands writes the parts. With merge, those of one time go into one strftime, with the constants around them.
func operands(parts []*path, merge bool) (texts []string) {
	for at := 0; at < len(parts); {
		if format, of, count := timeRun(parts[at:]); merge && of != nil {
			texts, at = append(texts, "strftime("+of.text+", "+quote(format)+")"), at+count
			continue
		}
		switch part := parts[at].piece; {
		case part == nil:
			texts = append(texts, quote(parts[at].constant))
		case len(parts) > 1 && isArithmetic(part.String()):
			texts = append(texts, "("+part.String()+")")
		default:
			texts = append(texts, part.String())
		}
		at++
	}
	return texts
}

// timeRun returns the format for as many of the first parts as are constants or directives of one time.
func timeRun(parts []*path) (format string, of *basis, count int) {
	for _, part := range parts {
		switch {
		case part.piece == nil && !strings.ContainsAny(part.constant, "%$\x00"):
			format += part.constant
		case part.piece != nil && part.piece.directive != "" && (of == nil || of == part.piece.basis):
			format, of = format+part.piece.directive, part.piece.basis
		default:
			return format, of, count
		}
		count++
	}
	return format, of, count
}

// isArithmetic reports whether an expression ends in a number, as a sum or a product does, and no call or name.
func isArithmetic(text string) bool {
	last := text[strings.LastIndex(text, " ")+1:]
	return last != text && strings.Trim(last, "0123456789.") == ""
}
