// Package examples finds a formula from a few of the values that it should give.
//
// Each column offers pieces: expressions that give some part of every example. A search joins pieces and constants
// into the whole. Everything has a cost, which stands for how unlikely it is to be meant, and the cheapest formula wins.
// A piece costs more where it gives nothing on the other rows, or something unlike its examples.
//
// An expression is both text for a formula and Go code that gives the same cells, so the search needs no DuckDB.
package examples

import (
	"context"
	"slices"
	"time"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

// Row is the cells of one row, as they were read.
type Row = []spec.Cell

// Example is a row with the text that the formula has to give for it.
type Example struct {
	Row  Row
	Want string
}

// MaxExampleBytes is the size of the longest example that can be learnt from.
const MaxExampleBytes = 16 << 10

// Learner finds formulas over one table. It may be used by several goroutines at once.
type Learner struct {
	columns []*column
	effort  effort
}

// NewLearner returns a learner that reads some of a schema's columns, and ranks formulas by what they give for the rows.
// Of two columns that serve equally well it takes the earlier in use. zone is the recipe's.
func NewLearner(schema rel.Schema, use []int, rows []Row, zone *time.Location) *Learner {
	l := &Learner{effort: fullEffort}
	for _, index := range use {
		l.columns = append(l.columns, newColumn(schema[index], index, rows, zone))
	}
	return l
}

// Formula is a formula that gives every example.
type Formula struct {
	// Text is the formula as a derive step takes it.
	Text string
	// Columns holds the indexes of the columns that it reads.
	Columns []int

	cost float64
	// asText is Text for a place where a number or a date would be read by its type.
	asText string
	// copied is the share of the first example that comes from its row.
	copied float64
	// apply also reports whether each part found something to give.
	apply func(Row) (text string, complete bool)
}

// Learnt is the likeliest formula, and those that come close to it.
type Learnt struct {
	Formula
	rivals []Formula
}

// Doubt is a reason to ask for a row's value.
type Doubt uint8

// The doubts.
const (
	Sure     Doubt = iota
	Missing        // the formula, or a part of it, gives nothing
	Disputed       // another likely formula gives something else
)

// Guess is what a formula gives for a row. Null is empty text.
type Guess struct {
	Text  string
	Doubt Doubt
	// Other is what the other formula gives, if the row is Disputed.
	Other string
}

// Guess applies the formula to a row. A row that is blank in all the formula's columns raises no doubt.
func (l *Learnt) Guess(row Row) Guess {
	text, complete := l.apply(row)
	if !slices.ContainsFunc(l.Columns, func(column int) bool { return row[column].Text != "" }) {
		return Guess{Text: text}
	}
	if !complete {
		return Guess{Text: text, Doubt: Missing}
	}
	for _, rival := range l.rivals {
		switch other, complete := rival.apply(row); {
		case !complete:
			return Guess{Text: text, Doubt: Disputed}
		case other != text:
			return Guess{Text: text, Doubt: Disputed, Other: other}
		}
	}
	return Guess{Text: text}
}

// Hint is the advice that goes with a NoFormulaError.
const Hint = "check for a slip; it can join parts of cells, change their case, and respell dates and numbers"

// NoFormulaError says that no formula was found.
type NoFormulaError struct {
	// Example is the index of the first example that could not be given along with others.
	Example int
}

func (*NoFormulaError) Error() string { return "no formula gives all of the examples" }

// Learn returns the likeliest formula that gives all the examples, of which there has to be one. None may want empty text.
func (l *Learner) Learn(ctx context.Context, examples []Example) (*Learnt, error) {
	const atFirst, atMost = 3, 10
	if slices.ContainsFunc(examples, func(e Example) bool { return len(e.Want) > MaxExampleBytes }) {
		return nil, diag.Errorf("an example is longer than %d bytes", MaxExampleBytes)
	}
	// The search sees only a few examples: the first, and those that an earlier formula missed.
	seen := slices.Clone(examples[:min(len(examples), atFirst)])
	missed := len(seen) - 1
	for len(seen) <= atMost {
		found := l.search(ctx, seen, examples)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if len(found) == 0 {
			break
		}
		missed = found[0].firstMiss(examples)
		if missed < 0 {
			return withRivals(found, examples), nil
		}
		seen = append(seen, examples[missed])
	}
	return nil, &NoFormulaError{Example: missed}
}

// search returns formulas for the seen examples, cheapest first.
func (l *Learner) search(ctx context.Context, seen, all []Example) []Formula {
	found := l.joins(ctx, seen)
	found = append(found, l.lookups(all)...)
	sortByCost(found)
	if len(seen) > 1 && (len(found) == 0 || found[0].cost > worthBranching) {
		found = append(found, l.branches(ctx, seen)...)
		sortByCost(found)
	}
	return found
}

func sortByCost(formulas []Formula) {
	cheapestFirst(formulas, func(f Formula) float64 { return f.cost })
}

// firstMiss returns the index of the first example that the formula does not give, or -1.
func (f Formula) firstMiss(examples []Example) int {
	return slices.IndexFunc(examples, func(e Example) bool {
		text, _ := f.apply(e.Row)
		return text != e.Want
	})
}

func withRivals(found []Formula, examples []Example) *Learnt {
	const mostRivals = 5
	learnt := &Learnt{Formula: found[0]}
	for _, rival := range found[1:] {
		if len(learnt.rivals) < mostRivals && rival.cost <= learnt.cost+rivalMargin && rival.firstMiss(examples) < 0 {
			learnt.rivals = append(learnt.rivals, rival)
		}
	}
	return learnt
}
