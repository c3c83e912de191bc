package file

import (
	"slices"

	"decant/engine"
	"decant/engine/infer"
	"decant/engine/rel"
)

// withKeys gives columns to the parts whose rows name their own. provisional says that only the first rows were looked at.
func withKeys(name string, parts []part, sampler infer.Sampler) (_ []part, provisional bool, err error) {
	parts = slices.Clone(parts)
	for i, p := range parts {
		if p.keyed == nil {
			continue
		}
		scan, _ := scanOf(name, []part{{document: p.document, columns: rel.Untyped([]string{"key"}), rows: p.keyed.Keys}}, "") // one column is never too many
		var keys []string
		seen := map[string]bool{}
		whole, err := sampler.Sample(&scan, func(b *engine.Batch) error {
			for row := range b.Rows {
				if key := string(b.Columns[0].Bytes(row)); !seen[key] && len(keys) <= rel.MaxColumns { // the scan refuses one more
					seen[key], keys = true, append(keys, key)
				}
			}
			return nil
		})
		if err != nil {
			return nil, false, err
		}
		provisional = provisional || !whole
		parts[i].columns, parts[i].rows = rel.Untyped(keys), p.keyed.Rows(keys)
	}
	return parts, provisional, nil
}
