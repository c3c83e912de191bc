package tui

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/dustin/go-humanize"

	"decant/engine/spec"
	"decant/sessions/kettle"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/database"
	"decant/sources/file"
)

// taker is given the source that the user has chosen, as the open recipe has to write it.
type taker func(m *model, fields *spec.Value) tea.Cmd

// browser returns a list of the places to read from: some leading entries, servers, and the files of the folder that is typed.
func (m *model) browser(title string, leading []entry, take taker) *picker {
	p := newPicker(title, nil)
	p.search.Placeholder = "type to search, or type a path or URL"
	choose := func(place string) func(*model) tea.Cmd {
		return func(m *model) tea.Cmd { return m.reach(place, take) }
	}
	listed, files := "\x00", []entry(nil)
	first := slices.Concat(leading, serverEntries(take))
	p.find = func(text string) []entry {
		asTyped := entry{name: text, about: "Open it as typed", choose: choose(withHome(text))}
		if strings.Contains(text, "://") {
			asTyped.name = "open this address"
			return []entry{asTyped}
		}
		folder, name := filepath.Split(text)
		if folder != listed {
			listed, files = folder, p.listing(folder, choose)
		}
		found := files
		if folder == "" {
			found = slices.Concat(first, files)
		}
		if !strings.HasPrefix(name, ".") {
			found = slices.DeleteFunc(slices.Clone(found), func(e entry) bool { return strings.HasPrefix(e.name, ".") && !strings.HasPrefix(e.name, "../") })
		}
		found = matching(found, name)
		if name != "" && (len(found) == 0 || strings.ContainsAny(name, "*?[")) {
			found = append(found, asTyped)
		}
		return found
	}
	p.narrow()
	return p
}

// listing returns a folder's data files and recipes, its folders, and then its other files. Choosing a folder types its name.
func (p *picker) listing(folder string, choose func(path string) func(*model) tea.Cmd) (files []entry) {
	const described = 2000 // a size takes a call to the system for each file
	into := func(name string) entry {
		return entry{name: name + "/", choose: func(*model) tea.Cmd {
			p.search.Set(strings.TrimPrefix(strings.TrimSuffix(filepath.Join(folder, name), "/")+"/", "./"))
			p.narrow()
			return nil
		}}
	}
	var folders, others []entry
	found, _ := os.ReadDir(withHome(folder) + ".") // a folder that cannot be read has nothing to offer
	for i, file := range found {
		path, isFolder := withHome(folder)+file.Name(), file.IsDir()
		e := entry{name: file.Name(), choose: choose(path)}
		if i < described || file.Type()&os.ModeSymlink != 0 {
			if info, err := os.Stat(path); err == nil {
				e.about, isFolder = humanize.Bytes(uint64(info.Size())), info.IsDir()
			}
		}
		if isFolder {
			folders = append(folders, into(file.Name()))
		} else if isOpenable(path) {
			files = append(files, e)
		} else {
			others = append(others, e)
		}
	}
	return slices.Concat(files, folders, others, []entry{into("..")})
}

// withHome expands the ~ that a shell would.
func withHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

// reach gives take the source at a path or address, after asking for its table if it is a database.
func (m *model) reach(place string, take taker) tea.Cmd {
	fields := sources.Named(place)
	if _, err := os.Stat(place); errors.Is(err, fs.ErrNotExist) && !strings.Contains(place, "://") && !content.IsGlob(place) {
		return m.complain(errors.New("there is no file " + place))
	}
	if m.history != nil { // the path is relative to the working folder, and the recipe may be in another
		fields = newRecipe(fields).MovedTo(filepath.Join(m.recipe().Folder, "recipe.yaml")).Main().Source.Fields
	}
	if needsTable(fields) {
		return m.connect(fields, take)
	}
	return take(m, fields)
}

// isOpenable reports whether a file's name says that the workbench can open it.
func isOpenable(path string) bool {
	_, isDatabase := database.FileOf(path)
	return isDatabase || file.IsData(path) || recipe.IsPath(path) || kettle.IsPath(path)
}
