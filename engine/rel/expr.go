package rel

// Expr is a typed expression over one row. Its operands already have the types
// that it needs, so an engine converts nothing on its own.
type Expr interface {
	Type() Type
}

// Ref passes a column on whole: cell, spelling and type. It stands only at the top of a Field.
type Ref struct {
	Index int
	T     Type
}

// Cell reads a column as the text that it was read as.
type Cell struct {
	Index int
	// ByType says that the expression around it was chosen by the column's type.
	ByType bool
}

// Value reads a column by its type.
type Value struct {
	Index int
	T     Type // the column's
	// Instant reads a Zoned column as instants. Without it, the value is what the recipe's clocks show.
	Instant bool
}

// Quoted is true where a column's cell was a JSON string, false where it was other JSON, and null elsewhere.
type Quoted struct {
	Index int
}

// Literal is a constant in its plain spelling. One of kind Unknown is null.
type Literal struct {
	Text string
	T    Type
}

// Call applies a function or an operator, by its name in formulas.
type Call struct {
	Name string
	Args []Expr
	T    Type
}

// Case gives the Then of the first When that holds, or Else.
type Case struct {
	When, Then []Expr
	Else       Expr
	T          Type
}

// Convert changes a value's type with no check that it keeps every digit.
// With OrNull, a value that does not convert gives null and no error.
type Convert struct {
	Arg    Expr
	T      Type
	OrNull bool
}

// Format writes a computed value as text, in its shortest form.
type Format struct {
	Arg Expr
}

// Let works Args out once for a Body that needs them several times, where Variables stand for them.
type Let struct {
	ID   int
	Args []Expr
	Body Expr
}

// Variable is one of the Args of the Let around it that has its ID.
type Variable struct {
	ID, Index int
	T         Type
	Constant  bool // the argument reads no column
}

// Chosen gives a column of cells that keep their spelling. It stands only at the top of a Project's Field.
type Chosen struct {
	Cell  Expr
	Value Expr // what reading Cell by T gives
	T     Type
}

// Native is an expression of a step's own, which the local engine works out in Go. Package scalar has them all.
type Native interface {
	Expr
	// Args returns all that it reads.
	Args() []Expr
	// Formula returns an expression that gives the same in SQL.
	Formula() Expr
}

// Null is the null constant.
var Null Expr = Literal{}

// TextOf returns a text constant.
func TextOf(text string) Expr { return Literal{Text: text, T: Of(Text)} }

// Apply returns a call with a result of the given kind.
func Apply(name string, result Kind, args ...Expr) Expr {
	return Call{Name: name, Args: args, T: Of(result)}
}

// If returns then where cond holds, and otherwise elsewhere. Both have one type, or one is Null.
func If(cond, then, otherwise Expr) Expr {
	return Case{When: []Expr{cond}, Then: []Expr{then}, Else: otherwise, T: Unify(then.Type(), otherwise.Type())}
}

// Ref returns the Ref to column i.
func (s Schema) Ref(i int) Expr { return Ref{Index: i, T: s[i].Type} }

// Type implements Expr.
func (e Ref) Type() Type { return e.T }

// Type implements Expr.
func (Cell) Type() Type { return Of(Text) }

// Type implements Expr.
func (e Value) Type() Type {
	t := e.T.Computed()
	t.Zoned = e.Instant
	return t
}

// Type implements Expr.
func (Quoted) Type() Type { return Of(Boolean) }

// Type implements Expr.
func (e Literal) Type() Type { return e.T }

// Type implements Expr.
func (e Call) Type() Type { return e.T }

// Type implements Expr.
func (e Case) Type() Type { return e.T }

// Type implements Expr.
func (e Convert) Type() Type { return e.T }

// Type implements Expr.
func (Format) Type() Type { return Of(Text) }

// Type implements Expr.
func (e Let) Type() Type { return e.Body.Type() }

// Type implements Expr.
func (e Variable) Type() Type { return e.T }

// Type implements Expr.
func (e Chosen) Type() Type { return e.T }

// Walk visits e and every expression inside it. A nil e is not visited.
func Walk(e Expr, visit func(Expr)) {
	if e == nil {
		return
	}
	visit(e)
	switch e := e.(type) {
	case Call:
		for _, arg := range e.Args {
			Walk(arg, visit)
		}
	case Native:
		for _, arg := range e.Args() {
			Walk(arg, visit)
		}
	case Case:
		for i := range e.When {
			Walk(e.When[i], visit)
			Walk(e.Then[i], visit)
		}
		Walk(e.Else, visit)
	case Convert:
		Walk(e.Arg, visit)
	case Format:
		Walk(e.Arg, visit)
	case Let:
		for _, arg := range e.Args {
			Walk(arg, visit)
		}
		Walk(e.Body, visit)
	case Chosen:
		Walk(e.Cell, visit)
		Walk(e.Value, visit)
	}
}

// ColumnsIn returns the columns that some expressions read.
func ColumnsIn(exprs ...Expr) (columns []int) {
	for _, expr := range exprs {
		Walk(expr, func(e Expr) {
			switch e := e.(type) {
			case Ref:
				columns = append(columns, e.Index)
			case Cell:
				columns = append(columns, e.Index)
			case Value:
				columns = append(columns, e.Index)
			case Quoted:
				columns = append(columns, e.Index)
			}
		})
	}
	return columns
}

// ReadsColumn reports whether an expression depends on its row.
func ReadsColumn(e Expr) (reads bool) {
	Walk(e, func(e Expr) {
		switch e := e.(type) {
		case Ref, Cell, Value, Quoted:
			reads = true
		case Variable:
			reads = reads || !e.Constant
		}
	})
	return reads
}

// TimeBucket names the call that gives the start of the span that a timestamp falls in. It takes the
// spans' length, as an Interval of some milliseconds, days or months; the timestamp; and one at which a span starts.
const TimeBucket = "time_bucket"

// The names of calls that convert.
const (
	SmallInteger = "small integer" // an integer as a function's count or position
	Interval     = "interval"      // from text such as '3 days'
	TimeOfDay    = "time of day"   // a Duration, from text or a timestamp
	Elapsed      = "elapsed"       // a Duration, from an Interval whose days count 24 hours each
)

// The names of calls on instants. They go by the clocks of the recipe's zone.
const (
	// ToClock gives what the clocks show at an instant, and ToInstant the last instant at which they show a timestamp.
	// A second argument names another zone.
	ToClock   = "to clock"
	ToInstant = "to instant"
	// AtOffsetOf gives the instant for a timestamp, at the offset that the clocks have at another instant.
	AtOffsetOf = "at offset of"
	// Later and Earlier move an instant by an interval: its months and days on the calendar, and the rest as time that passes.
	Later   = "later"
	Earlier = "earlier"
	// SpellInstant writes what the clocks show, with their offset if they show it twice.
	SpellInstant = "spell instant"
	// ReadInstant gives the instant of a cell, from the clock time that a backend has parsed it to.
	ReadInstant = "read instant"
)

// InstantOf returns a call that gives an instant.
func InstantOf(name string, args ...Expr) Expr { return Call{Name: name, Args: args, T: Instant()} }
