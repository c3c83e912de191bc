package rel

import "fmt"

// Pivot gives one row for each group of rows whose ByKeys cells are the same, in order of first appearance.
// Its columns are By and then, for each of Values, one for each of Keys. Two rows for one cell stop the run.
type Pivot struct {
	Unary
	By     []int
	Key    int
	Values []int
	// ByKeys and KeyKeys are the columns that hold the keys of By and of Key, under Grouping. A group shows its first row's By.
	ByKeys  []int
	KeyKeys int
	Keys    []PivotKey
	// DropOthers leaves out the values of a row whose key is not among Keys. Otherwise it stops the run.
	DropOthers bool
	// Fill, if set, is the text of a cell that no row gives.
	Fill    *string
	Columns Schema
}

// PivotKey is a cell of a Pivot's key column, in any of its spellings.
type PivotKey struct {
	Text string
	Null bool
}

// Schema implements Node.
func (p *Pivot) Schema() Schema { return p.Columns }

// ColumnOf returns the output column of the given one of Values and the given one of Keys.
func (p *Pivot) ColumnOf(value, key int) int { return len(p.By) + value*len(p.Keys) + key }

// Needs implements Node.
func (p *Pivot) Needs(out []Use) [][]Use {
	needs := p.unused()
	needs[p.KeyKeys] = UseCell
	needs[p.Key] = UseType
	for i, column := range p.By {
		needs[column] |= UseType
		needs[p.ByKeys[i]] |= UseCell
	}
	for v, column := range p.Values {
		needs[column] |= UseCell
		for k := range p.Keys {
			needs[column] |= out[p.ColumnOf(v, k)]
		}
	}
	return [][]Use{needs}
}

func (p *Pivot) String() string {
	return fmt.Sprintf("pivot into %d columns", len(p.Values)*len(p.Keys))
}
