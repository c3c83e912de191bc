package encode

import (
	"context"
	"io"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/content"
	"decant/sources/formats"
)

// Options is the options for writing that all text formats have.
type Options struct {
	Encoding   string `label:"Text encoding" help:"The text's encoding, such as gb18030; by default UTF-8"`
	BOM        *bool  `label:"Byte order mark" form:"more" help:"Start with a byte order mark, by which Excel knows UTF-8; by default only UTF-16 does"`
	LineEnding string `choices:"lf|crlf" form:"more" help:"By default lf"`
}

// LineEnd returns the text that ends a line.
func (o Options) LineEnd() string {
	if o.LineEnding == "crlf" {
		return "\r\n"
	}
	return "\n"
}

// EncoderOf checks the options, and returns the encoder of a text format.
func (o Options) EncoderOf(layoutOf func(rel.Schema) Layout) (formats.Encoder, error) {
	encoding, err := content.LookUpEncoding(o.Encoding)
	if err != nil {
		return formats.Encoder{}, err
	}
	marked := encoding.IsUTF16()
	if o.BOM != nil {
		marked = *o.BOM
	}
	if _, err := encoding.Encode([]byte(content.BOM)); err != nil && marked {
		return formats.Encoder{}, diag.Usagef("%s has no byte order mark", encoding.Name).Hintf("leave bom out")
	}
	encode := func(ctx context.Context, w io.Writer, schema rel.Schema, rows engine.Stream, pass engine.Pass) error {
		layout := layoutOf(schema)
		for _, note := range layout.Notes {
			pass.Log.Add(0, note)
		}
		if marked {
			layout.Head = append([]byte(content.BOM), layout.Head...)
		}
		layout, err := layout.in(encoding, schema.Names(), pass.Log)
		if err != nil {
			return err
		}
		return Write(ctx, w, rows, layout)
	}
	return formats.Encoder{Encode: encode, Locates: !encoding.IsUTF8()}, nil
}
