package workspace

import "decant/sessions/recipe"

// History is a recipe through its edits.
type History struct {
	versions []*recipe.Recipe
	at       int
	saved    *recipe.Recipe
}

// NewHistory starts from a recipe that has no unsaved edit.
func NewHistory(r *recipe.Recipe) *History { return &History{versions: []*recipe.Recipe{r}, saved: r} }

// NewUnsavedHistory starts from a recipe that is saved nowhere as it stands.
func NewUnsavedHistory(r *recipe.Recipe) *History { return &History{versions: []*recipe.Recipe{r}} }

// Recipe returns the present version.
func (h *History) Recipe() *recipe.Recipe { return h.versions[h.at] }

// Edit makes r the present version, unless it is no different.
func (h *History) Edit(r *recipe.Recipe) {
	if !r.Same(h.Recipe()) {
		h.versions = append(h.versions[:h.at+1], r)
		h.at++
	}
}

// Undo goes back one edit, and reports whether there was one.
func (h *History) Undo() bool { return h.move(-1) }

// Redo goes forward one edit, and reports whether there was one.
func (h *History) Redo() bool { return h.move(1) }

func (h *History) move(by int) bool {
	if to := h.at + by; to >= 0 && to < len(h.versions) {
		h.at = to
		return true
	}
	return false
}

// MarkSaved records that a version has been saved.
func (h *History) MarkSaved(r *recipe.Recipe) { h.saved = r }

// Unsaved reports whether the present version differs from the last saved. A password is no difference.
func (h *History) Unsaved() bool {
	return h.saved != h.Recipe() && (h.saved == nil || !h.Recipe().Scrubbed().Same(h.saved.Scrubbed()))
}
