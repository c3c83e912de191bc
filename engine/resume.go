package engine

// SkipLines makes the places that Origin gives for a name lie some lines further on,
// for a text that is read in parts. It replaces what an earlier call said.
func SkipLines(name string, lines int64) {
	origin := Origin(name)
	origins.Lock()
	defer origins.Unlock()
	origins.ids[name] = origin - Position(origin.Line()) + Position(lines)
}
