package file

import (
	"context"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/formats/parquet"
)

// jobMarker matches the files that Hadoop and Spark leave beside their data.
var jobMarker = regexp.MustCompile(`(^|/)(_SUCCESS|_(common_)?metadata|_(started|committed)_\w+|_temporary/.*)$`)

// parquetFiles returns the files at any depth of a folder of Parquet, in name order.
func parquetFiles(folder string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		base := entry.Name()
		isData := !content.IsLitter(base) && (!strings.HasPrefix(base, "_") || strings.Contains(base, "="))
		switch {
		case base == "_delta_log" || base == ".hoodie":
			return diag.Errorf("%s is a Delta or Hudi table, whose files also hold rows that were changed or deleted", folder).
				Hintf("export it as plain Parquet")
		case !isData && entry.IsDir():
			return fs.SkipDir
		case !isData || entry.IsDir():
		case filepath.Ext(base) != "" && FormatOf("", base) != parquet.Format:
			return diag.Errorf("%s is a folder, and %s in it is not named as Parquet", folder, name).
				Hintf("name the files with a glob, such as %s", filepath.Join(folder, filepath.Dir(name), "*"+filepath.Ext(base)))
		default:
			names = append(names, name)
		}
		return nil
	})
	if err == nil && names == nil {
		return nil, diag.Errorf("%s is a folder with no Parquet file", folder)
	}
	slices.Sort(names)
	return names, err
}

// partitionFolder matches a folder such as year=2024, in whose name Hive and Spark keep a column.
var partitionFolder = regexp.MustCompile(`^([^=]+)=(.*)$`)

// partitionsOf returns the columns that are kept in the path of a file below an absolute folder. Null is empty.
// Of that folder's own path, only the partitions at its end count.
func partitionsOf(folder, name string) (partitions spec.Map[string]) {
	for ; partitionFolder.MatchString(filepath.Base(folder)); folder = filepath.Dir(folder) {
		name = filepath.Join(filepath.Base(folder), name)
	}
	for part := range strings.SplitSeq(filepath.Dir(name), string(filepath.Separator)) {
		match := partitionFolder.FindStringSubmatch(part)
		if match == nil {
			continue
		}
		value := unescaped(match[2])
		if value == "__HIVE_DEFAULT_PARTITION__" {
			value = ""
		}
		partitions = append(partitions, spec.Entry[string]{Key: unescaped(match[1]), Value: value})
	}
	return partitions
}

// unescaped returns text without its percent-escapes. Text such as 50% has none, since not every writer escapes.
func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil && utf8.ValidString(plain) {
		return plain
	}
	return text
}

// addPartitions gives a Parquet file's table the columns of its folders, after its own.
func (d *document) addPartitions(table *formats.Table) {
	if d.format != parquet.Format || d.partitions == nil {
		return
	}
	own, filtered := table.Columns, table.Filtered
	var names, values []string
	var notes []diag.Note
	for _, partition := range d.partitions {
		if own.Index(partition.Key) >= 0 {
			notes = append(notes, diag.Notef("column %s is read from the files, and not from the names of their folders", diag.Quote(partition.Key)))
			continue
		}
		names, values = append(names, partition.Key), append(values, partition.Value)
	}
	table.Columns = slices.Concat(own, rel.Untyped(rel.FreeNames(append(own.Names(), names...))[len(own):]))
	widen := func(rows formats.Rows) formats.Rows {
		if rows == nil {
			return nil
		}
		return func(ctx context.Context, file content.Content, pass engine.Pass, uses []rel.Use) (engine.Stream, error) {
			for _, note := range notes {
				pass.Log.Add(0, note)
			}
			stream, err := rows(ctx, file, pass, uses[:len(own)])
			if err != nil {
				return stream, err
			}
			return withConstants(stream, values), nil
		}
	}
	table.Rows = widen(table.Rows)
	table.Filtered = func(c engine.Condition) (formats.Rows, engine.Filtering) {
		rows, how := filtered(c)
		return widen(rows), how
	}
}
