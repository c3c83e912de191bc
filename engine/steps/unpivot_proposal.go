package steps

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"decant/engine/rel"
	"decant/engine/spec"
)

var numbered = regexp.MustCompile(`^(\D*)\d+(\D*)$`)

// proposeUnpivot takes columns that differ only by a number, such as month1 to month12, and otherwise all.
func proposeUnpivot(view View) *yaml.Node {
	families, best := map[[2]string][]string{}, [2]string{}
	for _, column := range view.Columns {
		if match := numbered.FindStringSubmatch(column.Name); match != nil {
			family := [2]string{match[1], match[2]}
			if families[family] = append(families[family], spec.Plain(column.Name)); len(families[family]) > len(families[best]) {
				best = family
			}
		}
	}
	if match := numbered.FindStringSubmatch(view.Name()); match != nil && len(families[[2]string{match[1], match[2]}]) > 1 {
		best = [2]string{match[1], match[2]}
	}
	columns, prefix, suffix := families[best], best[0], best[1]
	if len(columns) < 2 {
		return spec.Mapping()
	}
	var kept rel.Schema
	var values rel.Type
	for _, column := range view.Columns {
		if slices.Contains(columns, column.Name) {
			values = rel.Unify(values, column.Type)
		} else {
			kept = append(kept, column)
		}
	}
	if glob := spec.Column(prefix + "*" + suffix); len(glob.Matches(view.Columns)) == len(columns) {
		columns = []string{spec.Plain(string(glob))}
	}
	key, value := strings.Trim(prefix+suffix, " _-."), "value"
	if key == "" {
		key = "key"
	}
	if values.Kind == rel.Integer && !values.Loose {
		value = "count"
	}
	return spec.Mapping("columns", columns, "key", freeName(kept, key),
		"key_pattern", regexp.QuoteMeta(prefix)+`(\d+)`+regexp.QuoteMeta(suffix), "value", freeName(kept, value))
}
