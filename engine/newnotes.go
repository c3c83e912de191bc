package engine

// NewNotes returns what the notes of a plan add to those of the plan's input.
// A counted note that both hold keeps the difference.
func NewNotes(all, before []Note) (added []Note) {
	gist := func(n Note) Note { return Note{text: n.text, noun: n.noun} }
	told := make(map[Note]int64, len(before))
	for _, note := range before {
		told[gist(note)] += max(note.count, 1)
	}
	for _, note := range all {
		old := min(told[gist(note)], max(note.count, 1))
		told[gist(note)] -= old
		if note.count -= old; old == 0 || note.count > 0 {
			added = append(added, note)
		}
	}
	return added
}
