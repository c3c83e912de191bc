package recipe

import (
	"errors"

	"go.yaml.in/yaml/v3"

	"decant/engine/spec"
)

// Unchecked reads back what Text gave, even if a step's fields are at fault. Its paths are relative to folder.
func Unchecked(text []byte, folder string) (*Recipe, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	} else if len(document.Content) == 0 || spec.Get(document.Content[0], "source") == nil {
		return nil, errors.New("it has no source")
	}
	budget := MaxNodes
	root, err := expand(document.Content[0], 0, &budget)
	r := &Recipe{Folder: folder, root: root, head: document.HeadComment, foot: document.FootComment}
	for _, step := range r.Steps() {
		if step.Kind() == "" {
			return nil, errors.New("a step has no kind")
		}
	}
	return r, err
}
