package kettle

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"decant/engine/diag"
)

// The limits on a file that is imported.
const (
	MaxBytes = 16 << 20
	MaxDepth = 100
	MaxSteps = 1000
)

// element is one XML element. A nil one stands for a tag that is absent.
type element struct {
	name, text string
	children   []*element
	// read marks what a translator has looked at, so that an option it does not know cannot pass unseen.
	// A translator therefore reads each option that it knows, even where the value turns out not to matter.
	read bool
}

func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it is only read
	text, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MB", path, MaxBytes>>20)
	}
	return text, err
}

func readXML(path string) (*element, error) {
	text, err := readLimited(path)
	if err != nil {
		return nil, err
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(name string, input io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(name)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	open := []*element{{}} // the document, and the elements that the decoder is inside
	var content []byte
	for {
		token, err := decoder.Token()
		line, _ := decoder.InputPos()
		place := diag.Place{Name: path, Line: int64(line)}
		if errors.Is(err, io.EOF) {
			return open[0], nil
		}
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			// The message may quote the text at fault, which could be part of a password.
			cause, _, _ := strings.Cut(syntax.Msg, " &")
			return nil, place.Errorf("this is not valid XML: %s", cause)
		}
		if err != nil {
			return nil, place.Errorf("%w", err)
		}
		current := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) > MaxDepth {
				return nil, place.Errorf("the XML nests past the depth limit of %s", diag.Number(MaxDepth))
			}
			child := &element{name: token.Name.Local}
			current.children = append(current.children, child)
			open = append(open, child)
			content = content[:0]
		case xml.CharData:
			content = append(content, token...)
		case xml.EndElement:
			open = open[:len(open)-1]
			if current.children == nil {
				current.text = string(content)
			}
		}
	}
}

// all returns the elements at a path such as "fields/field". Tags match without regard to case, as in Kettle.
func (e *element) all(path string) (found []*element) {
	if e == nil {
		return nil
	}
	name, rest, deeper := strings.Cut(path, "/")
	for _, child := range e.children {
		if !strings.EqualFold(child.name, name) {
			continue
		}
		child.read = true
		if deeper {
			found = append(found, child.all(rest)...)
		} else {
			found = append(found, child)
		}
	}
	return found
}

// first returns the first element at any of some paths, which are one tag's names in different steps or releases.
func (e *element) first(paths ...string) *element {
	for _, path := range paths {
		if found := e.all(path); found != nil {
			return found[0]
		}
	}
	return nil
}

func (e *element) get(paths ...string) string {
	if found := e.first(paths...); found != nil {
		return found.text
	}
	return ""
}

// markRead accepts some options whatever their values are.
func (e *element) markRead(paths ...string) {
	for _, path := range paths {
		e.all(path)
	}
}

func (e *element) texts(path string) (texts []string) {
	for _, found := range e.all(path) {
		texts = append(texts, found.text)
	}
	return texts
}

func (e *element) on(paths ...string) bool { return isYes(e.get(paths...)) }

// off is for an option that is on unless it says otherwise.
func (e *element) off(path string) bool { return e.get(path) != "" && !e.on(path) }

func isYes(text string) bool {
	return slices.Contains([]string{"y", "yes", "true"}, strings.ToLower(strings.TrimSpace(text)))
}

// unreadOptions returns the tags under e that are switched on, and that nothing has looked at.
func (e *element) unreadOptions() (tags []string) {
	for _, child := range e.children {
		if slices.Contains(harmless, strings.ToLower(child.name)) {
			continue
		}
		if !child.read && isYes(child.text) {
			tags = append(tags, child.name)
		}
		tags = append(tags, child.unreadOptions()...)
	}
	return tags
}

// harmless are the tags that change no row: layout, speed, and the lists of files that jobs pass on.
var harmless = strings.Fields(`gui attributes description distribute row-meta
	lazy_conversion lazy_conversion_active cached_row_meta_active parallel compress presorted use_batch fast_dump
	preserve_memory sorted_list integer_pair input_sorted newline_possible enclosure_breaks
	add_filename_result add_to_result_filenames addresultfile create_parent_folder do_not_open_new_file_init
	file_required failifnofile date_format_lenient lenient_string_to_number tablename_in_table partitioning_monthly partitioning_daily`)
