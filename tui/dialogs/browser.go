package dialogs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/dustin/go-humanize"

	"decant/engine/spec"
	"decant/tui/form"
)

// browser finds a picker's entries among the files of the folder that is typed.
type browser struct {
	picker   *Picker
	leading  []Entry
	openable func(path string) bool
	open     func(place string) tea.Cmd

	// files lists folder. It is nil until one has been read.
	folder string
	files  []Entry
}

// NewBrowser returns a list of some leading entries and then of files, the openable ones first.
// It calls open with the path or address that is chosen.
func NewBrowser(title string, leading []Entry, openable func(path string) bool, open func(place string) tea.Cmd) *Picker {
	p := NewPicker(title, nil)
	p.search.Placeholder = "type to search, or type a path or URL"
	b := &browser{picker: p, leading: leading, openable: openable, open: open}
	p.find = b.find
	p.narrow()
	return p
}

func (b *browser) find(text string) []Entry {
	asTyped := Entry{Name: text, About: "Open it as typed", Choose: func() tea.Cmd { return b.open(ExpandHome(text)) }}
	if strings.Contains(text, "://") {
		asTyped.Name = "open this address"
		return []Entry{asTyped}
	}
	folder, name := filepath.Split(text)
	if b.files == nil || folder != b.folder {
		b.folder = folder
		b.files = b.list(folder)
	}
	found := b.files
	if folder == "" {
		found = slices.Concat(b.leading, b.files)
	}
	if !strings.HasPrefix(name, ".") {
		found = slices.DeleteFunc(slices.Clone(found), isDotFile)
	}
	found = matching(found, name)
	if name != "" && (len(found) == 0 || strings.ContainsAny(name, "*?[")) {
		found = append(found, asTyped)
	}
	return found
}

func isDotFile(e Entry) bool {
	return strings.HasPrefix(e.Name, ".") && !strings.HasPrefix(e.Name, "../")
}

// list returns a folder's openable files, its folders, its other files, and its parent.
func (b *browser) list(folder string) []Entry {
	const mostSizes = 2000 // Each size takes a system call.
	var openable, folders, others []Entry
	found, _ := os.ReadDir(ExpandHome(folder) + ".") // A folder that cannot be read has nothing to offer.
	for i, file := range found {
		path := ExpandHome(folder) + file.Name()
		e := Entry{Name: file.Name(), Choose: func() tea.Cmd { return b.open(path) }}
		isFolder := file.IsDir()
		if i < mostSizes || file.Type()&os.ModeSymlink != 0 {
			if info, err := os.Stat(path); err == nil {
				e.About = humanize.Bytes(uint64(info.Size()))
				isFolder = info.IsDir()
			}
		}
		switch {
		case isFolder:
			folders = append(folders, b.folderEntry(folder, file.Name()))
		case b.openable(path):
			openable = append(openable, e)
		default:
			others = append(others, e)
		}
	}
	return slices.Concat(openable, folders, others, []Entry{b.folderEntry(folder, "..")})
}

// folderEntry returns the entry that goes into a folder, by typing its path.
func (b *browser) folderEntry(parent, name string) Entry {
	return Entry{Name: name + "/", Choose: func() tea.Cmd {
		path := strings.TrimSuffix(filepath.Join(parent, name), "/") + "/"
		b.picker.search.Set(strings.TrimPrefix(path, "./"))
		b.picker.narrow()
		return nil
	}}
}

type pathFields struct {
	File spec.File `help:"A path, relative to the working folder"`
}

// NewPathForm returns a form for one path, which it completes as it is typed.
func NewPathForm(title, proposed string, accept func(path string) tea.Cmd) *Form {
	values := spec.Mapping()
	if proposed != "" {
		values = spec.Mapping("file", proposed)
	}
	inputs := form.New(spec.Describe(&pathFields{}), values)
	inputs.Complete = form.Files(".")
	inputs.Propose()
	return &Form{Title: title, Inputs: inputs, Accept: func(values *spec.Value) tea.Cmd {
		if path := values.Get("file").Text(); path != "" {
			return accept(ExpandHome(path))
		}
		return nil
	}}
}

// ExpandHome expands a leading ~ as a shell would.
func ExpandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}
