package steps

import (
	"slices"
	"time"

	"decant/engine/cast"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "cast", Rank: 17,
		Summary: "Change the type of columns",
		Details: "Cells are read in any spelling that a source knows and written plainly: " +
			"1,234.50 as 1234.5, 007 as 7, 2025年1月2日 as 2025-01-02. " +
			"Empty text becomes null, and a cast to text leaves cells as they are. No number is rounded: 1.5 is no integer, " +
			"and a 20-digit id is no float. A cast to date drops the time of day, and a note counts those cells. " +
			"boolean reads true and false, t and f, yes and no, y and n, on and off, 1 and 0, 是 and 否, 真 and 假. " +
			"format reads dates for a cast to date or timestamp, and writes them for one to text. Its parts are " +
			"%Y %y %m %b %B %d %j %a %A %H %I %p %M %S .%f and %z; %y reads 69 to 99 as 1969 to 1999, and the rest from 2000. " +
			"The formats epoch_seconds and epoch_milliseconds also turn dates into numbers, by the recipe's timezone. " +
			"excel_serial does so with Excel's count of days, to the millisecond: 45659.5 is noon on 2025-01-02. " +
			"With a language, months and weekdays are written in it, and read in full or abbreviated and in any letter case; " +
			"3. März 2025 and 2 de enero de 2025 then need no format. " +
			"A date whose day and month cannot be told apart needs a format, and is never blanked or rejected.",
		Aliases: []string{"change type", "convert", "astype", "parse date", "format date", "to number", "strptime", "类型转换", "更改类型", "日期格式"},
		New:     func() Step { return &castStep{} },
		Says:    says("Convert {columns}[ to {to}]"),
		Propose: proposeCast,
		Example: Example{
			Input:  "id,day\n1,02/01/2025\n2,soon\n",
			Fields: `{columns: [day], to: date, format: "%d/%m/%Y", on_error: blank}`,
			Output: "id,day\n1,2025-01-02\n2,\n",
		},
	})
}

type castStep struct {
	Columns  spec.Columns `spec:"required" help:"The columns to convert: names or * patterns"`
	To       string       `label:"Convert to" spec:"required" choices:"text|integer|decimal|float|boolean|date|timestamp|time|json" help:"Their new type"`
	Format   string       `label:"Dates spelt as" when:"to=date|timestamp|time" help:"How dates are spelt: a pattern such as %d/%m/%Y %H:%M, epoch_seconds, epoch_milliseconds or excel_serial"`
	Language string       `label:"Month names in" choices:"en|de|es|fr|it|nl|pt|zh" when:"to=date|timestamp" form:"more" help:"The language in which months and weekdays are named; by default English"`
	Scale    *int         `label:"Decimal places" when:"to=decimal" help:"The digits after a decimal's point, filled with zeros; by default as few as each number needs"`
	Decimal  string       `label:"Decimal mark" choices:".|," form:"more" help:"The decimal mark in the cells; by default the column's own, or the source's decimal, or a point"`
	OnError  rel.OnError  `label:"If it fails" default:"fail" choices:"fail|blank|reject" means:"fail=stop the run|blank=leave the cell empty|reject=set the row aside" help:"For a cell that does not convert: stop the run, make it null, or reject its row"`
}

func (s *castStep) Build(env Env, in rel.Node) (rel.Node, error) {
	schema := in.Schema()
	columns, err := s.Columns.In(schema)
	if err != nil {
		return nil, err
	}
	conversion, err := s.conversion()
	if err != nil {
		return nil, err
	}
	isTyped := func(at int) bool { return schema[at].Type.Kind != rel.Text }
	if s.Decimal == "" && conversion.To.IsNumber() && infer.SourceMarks(in) == rel.CommaLikely && !slices.ContainsFunc(columns, isTyped) {
		conversion.Mark = ','
	}
	node := rel.NewCast(in, columns, conversion, s.OnError)
	hints := slices.Repeat([]cells.Hint{{Known: true}}, len(schema))
	scaleUnknown := false
	for _, at := range columns {
		if _, err := cast.New(schema[at], conversion, time.UTC); err != nil {
			return nil, err
		}
		if conversion.To == rel.Decimal && s.Scale == nil && !node.KeepsDigits(at) {
			hints[at] = cells.Hint{Pin: rel.Of(rel.Decimal), Marks: rel.PointMark}
			scaleUnknown = true
		}
	}
	if scaleUnknown { // Only the cells can tell how many decimals there are.
		return infer.Types(env, node, hints)
	}
	return node, nil
}

func (s *castStep) conversion() (rel.Conversion, error) {
	to, err := cells.ParsePin(s.To)
	conversion := rel.Conversion{To: to.Kind, Format: s.Format, Scale: rel.ShortestScale}
	if s.Language != "en" {
		conversion.Language = s.Language
	}
	if s.Decimal != "" {
		conversion.Mark = s.Decimal[0]
	}
	if s.Scale != nil {
		conversion.Scale = *s.Scale
		if to.Kind != rel.Decimal || *s.Scale < 0 || *s.Scale >= rel.WideDigits {
			return conversion, diag.Usagef("scale goes with to: decimal, and is from 0 to %d", rel.WideDigits-1)
		}
	}
	return conversion, err
}
