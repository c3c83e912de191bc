package local

import (
	"decant/engine"
	"decant/engine/rel"
)

// union gives the rows of each part in turn, with its columns arranged by name.
func (r run) union(node *rel.Union) (engine.Stream, error) {
	open := func(part int) (engine.Stream, error) {
		return r.pick(node.Parts[part], node.Parts[part].Schema().Indexes(node.Schema()))
	}
	// An assertion or an edit is checked when it is opened, which has to be before the first part gives a row.
	early := map[int]engine.Stream{}
	rows := engine.Concat(len(node.Parts), func(part int) (engine.Stream, error) {
		if opened, ok := early[part]; ok {
			delete(early, part)
			return opened, nil
		}
		return open(part)
	}).AfterClose(func() {
		for _, opened := range early {
			opened.Close()
		}
	})
	for i, part := range node.Parts {
		if rel.Holds[*rel.Assert](part) || rel.Holds[*rel.Edit](part) {
			opened, err := open(i)
			if err != nil {
				rows.Close()
				return engine.Stream{}, err
			}
			early[i] = opened
		}
	}
	return rows, nil
}
