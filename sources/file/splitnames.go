package file

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/internal/paths"
)

var placeholder = regexp.MustCompile(`\{([^{}]+)\}`)

// pathPattern is a path in which cells stand between pieces of fixed text.
type pathPattern struct {
	// texts has one more than columns.
	texts   []string
	columns []spec.Column
}

// parsePattern reads a path that names each of some columns in braces. Braces in the recipe's own folder are plain text.
func parsePattern(path, folder string, by []spec.Column) (p pathPattern, err error) {
	start, end := 0, 0
	if own := filepath.Clean(folder) + "/"; strings.HasPrefix(path, own) {
		start = len(own)
	}
	for _, match := range placeholder.FindAllStringIndex(path[start:], -1) {
		from, to := start+match[0], start+match[1]
		column := spec.Column(path[from+1 : to-1])
		if !slices.Contains(by, column) {
			return p, diag.Usagef("the path has {%s}, which split_by does not list", column).Hintf("name the same columns in both")
		}
		p.texts, p.columns, end = append(p.texts, path[end:from]), append(p.columns, column), to
	}
	p.texts = append(p.texts, path[end:])
	for _, column := range by {
		if !slices.Contains(p.columns, column) {
			return p, diag.Usagef("split_by needs {%s} in the path", column).Hintf(`write it in quotes, as in file: "out/{%s}.csv"`, column)
		}
	}
	return p, nil
}

func (p pathPattern) columnsIn(schema rel.Schema) ([]int, error) {
	positions := make([]int, len(p.columns))
	for i, column := range p.columns {
		at, err := column.In(schema)
		if err != nil {
			return nil, err
		}
		positions[i] = at
	}
	return positions, nil
}

// namer gives each key a path of its own, on any file system.
type namer struct {
	pattern pathPattern
	log     *engine.Log
	taken   map[[sha256.Size]byte]bool
}

func newNamer(pattern pathPattern, log *engine.Log) *namer {
	return &namer{pattern: pattern, log: log, taken: map[[sha256.Size]byte]bool{}}
}

// pathOf returns the path for a key that it has not been given before.
func (n *namer) pathOf(key []keyCell) string {
	const cellBytes = 180 // for all cells; a name may have 255
	var head string
	shortened := false
	for i, cell := range key {
		name, whole := nameOf(cell, cellBytes/len(key))
		head += n.pattern.texts[i] + name
		shortened = shortened || !whole
	}
	tail := n.pattern.texts[len(key)]
	if !shortened && n.take(head+tail) {
		return head + tail
	}
	n.log.Add(0, diag.Countf(1, "file", "added a code to the name of %s, whose value is too long for a name or too like another"))
	digest := sha256.New()
	for {
		for _, cell := range key {
			_, _ = fmt.Fprintf(digest, "%q%t", cell.text, cell.null)
		}
		if path := fmt.Sprintf("%s~%x%s", head, digest.Sum(nil)[:6], tail); n.take(path) {
			return path
		}
	}
}

// take reports whether a path was free.
func (n *namer) take(path string) bool {
	digest := sha256.Sum256([]byte(paths.Fold(path)))
	free := !n.taken[digest]
	n.taken[digest] = true
	return free
}

// nameOf returns a cell as a part of a name, of about limit bytes at most, and whether all of it fitted.
// What would make a path, hide a file or be refused by Windows is escaped as in a URL. No escape looks like the names of null and empty text.
func nameOf(cell keyCell, limit int) (_ string, whole bool) {
	switch {
	case cell.null:
		return "%null", true
	case cell.text == "":
		return "%empty", true
	}
	var name []byte
	for at, r := range cell.text {
		if len(name) >= limit {
			return string(name), false
		}
		atEdge := at == 0 || at == len(cell.text)-1
		if unicode.IsPrint(r) && !strings.ContainsRune(`/\:*?"<>|%`, r) && (!atEdge || r != '.' && r != ' ') {
			name = utf8.AppendRune(name, r)
			continue
		}
		for _, c := range []byte(string(r)) {
			name = fmt.Appendf(name, "%%%02X", c)
		}
	}
	return string(name), true
}
