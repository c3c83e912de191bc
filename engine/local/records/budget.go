// Package records holds what the local operators share: one encoding of keys, rows packed with their keys as records,
// a hash table over those, a sorter that is the one way to spill them, and the memory budget that says when.
package records

import "sync/atomic"

// Budget is the memory that all operators of an engine share.
type Budget struct {
	left atomic.Int64
	// least is what any structure may take, so that it gets on.
	least int64
}

// NewBudget returns a budget of some bytes.
func NewBudget(bytes int64) *Budget {
	b := &Budget{least: min(1<<20, bytes/16)}
	b.left.Store(bytes)
	return b
}

// Open returns an empty account.
func (b *Budget) Open() *Account { return &Account{budget: b} }

// Account is what one structure has taken of a budget. It is for one goroutine at a time.
type Account struct {
	budget *Budget
	used   int64
}

// Use records more bytes. It never refuses, so that a batch is taken whole.
func (a *Account) Use(bytes int) {
	a.used += int64(bytes)
	a.budget.left.Add(-int64(bytes))
}

// Full reports whether the structure has to stop growing. It may take as much as it leaves, so there is always
// room for the next one in a plan.
func (a *Account) Full() bool {
	const most = 16 << 30 // this keeps the number of records within 32 bits
	return a.used > min(most, max(a.budget.least, a.budget.left.Load()))
}

// Release gives all bytes back.
func (a *Account) Release() { a.Use(-int(a.used)) }
