package steps

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
)

// This file holds the labels that take more than a phrase. Any other stands in its step's declaration.

// withSideNamed wraps a Kind.Says, so that {with} in its phrases is the short name of that source.
func withSideNamed(says func(*spec.Value) string) func(*spec.Value) string {
	return func(fields *spec.Value) string {
		return says(fields.With("with", spec.Scalar(sideName(fields.Get("with")))))
	}
}

// sideName returns what people call a source. It is never an address, which may hold a password.
func sideName(source *spec.Value) string {
	for _, field := range []string{"from", "table", "sheet"} {
		if name := gist(source.Get(field)); name != "" && !strings.Contains(name, "*") {
			return name
		}
	}
	for _, field := range []string{"file", "recipe"} {
		if path := source.Get(field).Text(); path != "" {
			return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		}
	}
	for _, field := range []string{"query", "url", "inline"} {
		if source.Get(field) != nil {
			return field + " rows"
		}
	}
	return ""
}

// opWords holds what a label says for each op whose name does not read well.
var opWords = map[string]string{
	"count_distinct": "count distinct", "concat": "join up", "stddev": "deviation of", "lag": "previous", "lead": "next",
	"total": "running total of", "share": "share of", "group_total": "total of", "change": "change in", "percent_change": "% change in",
	"row_number": "number rows", "run_number": "number runs", "dense_rank": "rank",
}

// opLabel tells what an op works out, as in "sum qty".
func opLabel(fields *spec.Value) string {
	op, column := fields.Get("op").Text(), gist(fields.Get("column"))
	if op == "count" && column == "" {
		return "count rows"
	}
	if op == "percentile" {
		op = "p" + gist(fields.Get("at")) + " of"
	}
	return strings.TrimSpace(cmp.Or(opWords[op], op) + " " + column)
}

func capitalised(text string) string {
	first, rest, _ := strings.Cut(text, " ")
	return strings.TrimSpace(spec.InWords(first) + " " + rest)
}

func saysGroup(fields *spec.Value) string {
	by := listed(spec.Of(append(fields.Get("by").Items(), fields.Get("window").Get("size"))), gist)
	label := capitalised(cmp.Or(listed(fields.Get("aggregates"), opLabel), "group"))
	if by == "" {
		return label
	}
	return label + " by " + by
}

func saysRunning(fields *spec.Value) string {
	label := opLabel(fields)
	if op := fields.Get("op").Text(); slices.Contains([]string{"count", "mean", "sum", "min", "max"}, op) {
		span := "moving "
		if fields.Get("rows").IsEmpty() {
			span = "running "
		}
		label = span + strings.TrimSuffix(label, " rows")
	}
	return capitalised(label) + says("[ by {by}]")(fields)
}

// orderWords tells the keys of an order, with an arrow on those that put the largest first.
func orderWords(keys *spec.Value) string {
	return listed(keys, func(key *spec.Value) string {
		if key.IsScalar() {
			return gist(key)
		}
		return says("{column}[ ↓{descending=true|yes}]")(key)
	})
}

func saysSort(fields *spec.Value) string {
	return says("Sort by {by}")(spec.Mapping("by", orderWords(fields.Get("by"))))
}

func saysLimit(fields *spec.Value) string {
	fields = fields.With("order", spec.Scalar(orderWords(fields.Get("order"))))
	return says("Top {rows} by {order}[ per {by}]", "Keep {rows} after {offset}[ per {by}]", "Keep the first {rows}[ per {by}]",
		"Skip the first {offset}[ per {by}]")(fields)
}

func saysRename(fields *spec.Value) string {
	var pairs []string
	for old, name := range fields.Get("columns").Pairs() {
		if old != name.Text() {
			pairs = append(pairs, old+" to "+name.Text())
		}
	}
	fields = fields.With("columns", spec.Of(pairs))
	return says("Names to {style} case", "Replace {find} in names", "Rename {columns}")(fields)
}

func saysJoin(fields *spec.Value) string {
	keys := listed(fields.Get("keys"), func(key *spec.Value) string { return cmp.Or(gist(key.Get("left")), gist(key)) })
	return withSideNamed(says("Keep if in {with}{kind=semi}[ on {keys}]", "Keep if not in {with}{kind=anti}[ on {keys}]",
		"Join {with}[ on {keys}]"))(fields.With("keys", spec.Scalar(keys)))
}

// saysSelect tells a list that ends in "*", and so only moves columns, from one that leaves some out.
func saysSelect(fields *spec.Value) string {
	columns := fields.Get("columns").Items()
	if last := len(columns) - 1; last > 0 && columns[last].Text() == "*" {
		return says("Put {columns} first")(fields.With("columns", spec.List(columns[:last]...)))
	}
	return says("Keep columns {columns}")(fields)
}

func saysEdit(fields *spec.Value) string {
	var acts []string
	count := func(verb, field, noun string) {
		total := 0
		for _, item := range fields.Get(field).Items() {
			if matching := spec.AsWritten[repeats](item); matching.Nth == 0 && matching.Of > 1 {
				total += matching.Of
			} else {
				total++
			}
		}
		if total > 0 {
			acts = append(acts, verb+" "+diag.Count(total, noun))
		}
	}
	count("edit", "cells", "cell")
	count("delete", "delete", "row")
	count("keep", "keep", "row")
	return capitalised(strings.Join(acts, ", "))
}
