package file

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"decant/engine/diag"
	"decant/engine/extract"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/formats"
)

// readAll makes an input read some files in turn.
func (s *Source) readAll(ctx context.Context, files []document, input *sources.Input) error {
	encoding, err := content.LookUpEncoding(s.Encoding)
	if err != nil {
		return err
	}
	var documents []document
	for _, file := range files {
		file.encoding = encoding
		found, err := s.identify(ctx, file, true)
		if err != nil {
			return err
		}
		for _, d := range found {
			d.encoding, err = s.encodingOf(ctx, d)
			if err != nil {
				return err
			}
			documents = append(documents, d)
		}
	}
	return s.readIdentified(ctx, documents, input)
}

// encodingOf returns the encoding that the recipe names for a document, or else the one that the document declares.
func (s *Source) encodingOf(ctx context.Context, d document) (content.Encoding, error) {
	if s.Encoding != "" || d.format.Declared == nil {
		return d.encoding, nil
	}
	return peek(ctx, d, func(text content.Content) (content.Encoding, error) {
		start, err := content.Start(text, lookAhead)
		if err != nil {
			return content.Encoding{}, err
		}
		encoding, err := content.LookUpEncoding(d.format.Declared(start))
		if err != nil {
			return encoding, d.origin.Place(d.origin.At(1)).Errorf("%w", err)
		}
		return encoding, nil
	})
}

// readIdentified is readAll for documents whose formats are known.
func (s *Source) readIdentified(ctx context.Context, documents []document, input *sources.Input) error {
	first := documents[0]
	if err := s.RefuseForeign(first.format, first.origin.Name); err != nil {
		return err
	}
	if first.format.Syntax != "" {
		return s.readNested(ctx, documents, input)
	}
	return s.readTables(ctx, documents, input)
}

// refuseMixed returns an error if a document cannot be read together with the first one.
func refuseMixed(first, d document) error {
	if d.format.Syntax == first.format.Syntax {
		return nil
	}
	syntax := cmp.Or(first.format.Syntax, d.format.Syntax)
	return diag.Usagef("%s is %s, and %s cannot be read together with other formats", d.origin.Name, d.format.Name, syntax).
		Hintf("narrow the glob, or use an append step")
}

func (s *Source) openTable(ctx context.Context, d document) (*formats.Table, error) {
	reader := s.Reader(d.format)
	if measuring, ok := reader.(formats.Measuring); ok {
		measuring.SetEncoding(d.encoding)
	}
	return peek(ctx, d, func(c content.Content) (*formats.Table, error) { return reader.Open(ctx, c, d.origin) })
}

// readTables makes an input read files that each name their columns.
func (s *Source) readTables(ctx context.Context, documents []document, input *sources.Input) error {
	if err := checkOptions(&s.Readers); err != nil {
		return err
	}
	var parts []part
	var renames []diag.Note
	marks, hasMarks, simpleIsStored := rel.PointLikely, false, true
	for i, d := range documents {
		if err := refuseMixed(documents[0], d); err != nil {
			return err
		}
		table, err := s.openTable(ctx, d)
		if err != nil {
			return err
		}
		d.addPartitions(table)
		simpleIsStored = simpleIsStored && table.SimpleIsStored
		documents[i].detected = slices.Concat(d.detected, table.Detected)
		for _, p := range partsIn(d, table) {
			var notes []diag.Note
			p.columns, notes = s.Unalias(p.columns) // part by part, so that a glob lines up both layouts
			parts, renames = append(parts, p), append(renames, notes...)
		}
		switch {
		case len(table.Columns) == 0 && table.Book == nil: // an empty file says nothing of its decimal mark
		case !hasMarks:
			marks, hasMarks = table.Marks, true
		case table.Marks != marks:
			marks = rel.MixedMarks
		}
	}
	input.Detected = detectedInAll(documents)
	input.Plan = func(_ context.Context, sampler infer.Sampler) (rel.Node, error) {
		parts, provisional, err := withoutSpare(input.Name, parts, sampler)
		if err != nil {
			return nil, err
		}
		parts, firstKeys, err := withKeys(input.Name, parts, sampler)
		if err != nil {
			return nil, err
		}
		scan, err := scanOf(input.Name, parts, s.FileColumn)
		if err != nil {
			return nil, err
		}
		scan.Provisional, scan.Notes, scan.SimpleIsStored = provisional || firstKeys, renames, simpleIsStored
		scan.Ragged = slices.ContainsFunc(parts, func(p part) bool { return p.keyed != nil })
		return s.Plan(sampler, scan, marks)
	}
	_, err := scanOf(input.Name, parts, s.FileColumn)
	return err
}

// partsIn returns a document's table, or each of its sheets.
func partsIn(d document, table *formats.Table) (parts []part) {
	sheets := []formats.Sheet{{Origin: d.origin, Table: table}}
	if table.Book != nil {
		sheets = table.Book.Sheets
	}
	for _, sheet := range sheets {
		d.origin = sheet.Origin
		parts = append(parts, part{
			document: d, book: table.Book, sheet: sheet.Name,
			columns: sheet.Columns, rows: sheet.Rows, filtered: sheet.Filtered,
			rejects: sheet.Rejects, spare: sheet.Spare, keyed: sheet.Keyed,
		})
	}
	return parts
}

// readNested makes an input read files of documents. The first one settles where the records are.
func (s *Source) readNested(ctx context.Context, documents []document, input *sources.Input) error {
	for _, d := range documents {
		if err := refuseMixed(documents[0], d); err != nil {
			return err
		}
	}
	table, err := s.openTable(ctx, documents[0])
	if err != nil {
		return err
	}
	nested := table.Nested
	input.Detected = slices.Concat(detectedInAll(documents), table.Detected)
	input.JSON = firstText(ctx, documents[0], nested, input)
	partsOf := func(x infer.Extraction) []part {
		parts := make([]part, len(documents))
		columns := rel.Untyped(x.Names)
		for i, d := range documents {
			parts[i] = part{document: d, columns: columns, rows: nested.Rows(d.origin, x.Paths), rejects: table.Rejects}
		}
		return parts
	}
	input.Plan = func(_ context.Context, sampler infer.Sampler) (rel.Node, error) {
		found, err := nested.Paths.PlanSource(sampler, func(x infer.Extraction) rel.Node {
			records, _ := scanOf(input.Name, partsOf(x), "") // one column is never too many
			return &records
		})
		if err != nil {
			return nil, err
		}
		scan, err := scanOf(input.Name, partsOf(found), s.FileColumn)
		if err != nil {
			return nil, err
		}
		found.Mark(&scan)
		return s.Plan(sampler, scan, table.Marks)
	}
	return nil
}

// firstText returns an Input.JSON. The text is opened once it is asked for, under the input's ctx, and closes with the input.
func firstText(
	ctx context.Context, d document, nested *formats.Nested, input *sources.Input,
) func(context.Context) (extract.Text, error) {
	inUse, cancel := context.WithCancel(context.Background())
	closeInput := input.Close
	input.Close = func() {
		cancel()
		closeInput()
	}
	open := sync.OnceValues(func() (extract.Text, error) {
		text, err := d.open(ctx, true)
		if err != nil {
			return extract.Text{}, err
		}
		context.AfterFunc(inUse, func() { _ = text.Close() }) // it was only read
		return nested.Text(inUse, text, d.origin), nil
	})
	return func(context.Context) (extract.Text, error) { return open() }
}

// detectedInAll returns what was detected alike in all documents.
func detectedInAll(documents []document) spec.Map[string] {
	return slices.DeleteFunc(slices.Clone(documents[0].detected), func(entry spec.Entry[string]) bool {
		return slices.ContainsFunc(documents, func(d document) bool { return !slices.Contains(d.detected, entry) })
	})
}
