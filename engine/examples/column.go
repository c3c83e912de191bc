package examples

import (
	"sync"
	"time"

	"decant/engine/rel"
	"decant/engine/spec"
)

type cell = spec.Cell

var null = cell{Null: true}

// column is one that formulas may read.
type column struct {
	rel.Column
	index int
	zone  *time.Location
	rows  []Row
	// sample returns the few different cells by which pieces are ranked.
	sample func() []cell
	// timeFormats returns the formats in which its cells may be times.
	timeFormats func() []formatGroup
}

func newColumn(of rel.Column, index int, rows []Row, zone *time.Location) *column {
	c := &column{Column: of, index: index, zone: zone, rows: rows}
	c.sample = sync.OnceValue(c.pickSample)
	c.timeFormats = sync.OnceValue(func() []formatGroup { return groupFormats(c.spread(500)) })
	return c
}

// spread returns the cells of about so many rows, evenly spaced, without the empty ones.
func (c *column) spread(count int) (cells []cell) {
	for i := 0; i < len(c.rows); i += max(len(c.rows)/count, 1) {
		if cell := c.rows[i][c.index]; cell.Text != "" {
			cells = append(cells, cell)
		}
	}
	return cells
}

// pickSample takes some typical cells, and then some of other shapes.
func (c *column) pickSample() (sample []cell) {
	const typical, most, mostBytes, lookedAt = 20, 32, 4 << 10, 300
	texts, shapes, size := map[string]bool{}, map[string]bool{}, 0
	take := func(cells []cell, newShape bool) {
		for _, cell := range cells {
			if len(sample) == most || size > mostBytes && len(sample) > 1 {
				return
			}
			if shape := shapeOf(cell.Text); !texts[cell.Text] && (!newShape || !shapes[shape]) {
				texts[cell.Text], shapes[shape] = true, true
				sample, size = append(sample, cell), size+len(cell.Text)
			}
		}
	}
	take(c.spread(typical), false)
	take(c.spread(lookedAt), true)
	return sample
}
