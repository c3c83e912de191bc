package reference

import "slices"

type fillStep struct {
	Columns   []string `json:"columns"`
	Direction string   `json:"direction,omitempty"`
	Value     string   `json:"value,omitempty"`
	By        []string `json:"by,omitempty"`
	Empty     bool     `json:"empty,omitempty"`
}

func (s fillStep) apply(in table) (table, error) {
	out := in
	copies := s.Direction != "" || s.Value == ""
	for _, name := range s.Columns {
		cells := in.cells(name)
		for _, group := range in.groups(s.By) {
			if s.Direction == "up" {
				slices.Reverse(group)
			}
			filler := cell{s.Value, s.Value == ""}
			for _, i := range group {
				gap := cells[i].null || s.Empty && cells[i].text == ""
				if gap && !filler.null {
					cells[i] = filler
				} else if !gap && copies {
					filler = cells[i]
				}
			}
		}
		out = out.with(column{name, in.kind(name)}, cells)
	}
	return out, nil
}
