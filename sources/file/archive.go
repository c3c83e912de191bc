package file

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"

	"decant/engine/diag"
	"decant/sources"
	"decant/sources/content"
)

// members returns the files in a zip that the source asks for, in name order.
func (s *Source) members(ctx context.Context, archive document) ([]document, error) {
	stored, err := archive.stored(ctx, true) // it is borrowed from the input, so it needs no closing
	if err != nil {
		return nil, err
	}
	listing, err := content.OpenZip(stored, archive.origin.Name)
	if err != nil {
		return nil, err
	}
	nameOf := func(member *zip.File) string { return memberName(member.Name, archive.encoding) }
	files := slices.DeleteFunc(listing.File, func(member *zip.File) bool {
		return member.Mode().IsDir() || content.IsLitter(member.Name)
	})
	slices.SortStableFunc(files, func(a, b *zip.File) int { return cmp.Compare(nameOf(a), nameOf(b)) })
	names := make([]string, len(files))
	for i, member := range files {
		names[i] = nameOf(member)
	}
	if len(names) == 0 {
		return nil, diag.Errorf("%s holds no file", archive.origin.Name)
	}
	if len(names) > 1 && s.Member == "" {
		return nil, (&sources.Choice{Name: archive.origin.Name, What: "members", Field: "member", Options: names}).Needed()
	}
	var documents []document
	for i, member := range files {
		if !memberMatches(cmp.Or(s.Member, "*"), names, i) {
			continue
		}
		d := document{
			env: archive.env, origin: archive.env.Origins.Named(archive.origin.Name + "/" + names[i]),
			short: archive.short + "/" + names[i], encoding: archive.encoding, file: archive.file,
		}
		d.stored = func(ctx context.Context, _ bool) (content.Content, error) {
			return content.OpenMember(ctx, member, archive.origin.Name)
		}
		found, err := s.identify(ctx, d, false)
		if err != nil {
			return nil, err
		}
		documents = append(documents, found...)
	}
	if documents == nil {
		return nil, archive.origin.Errorf("%w", diag.Unknown("member", s.Member, names))
	}
	return documents, nil
}

// memberMatches reports whether one of some sorted names is asked for: exactly, or else by a glob for its path or its last part.
func memberMatches(pattern string, names []string, i int) bool {
	if _, exact := slices.BinarySearch(names, pattern); exact {
		return names[i] == pattern
	}
	// A malformed glob matches nothing, and the error lists the members.
	whole, _ := path.Match(pattern, names[i])
	last, _ := path.Match(pattern, path.Base(names[i]))
	return whole || last
}

// memberName returns a member's name as UTF-8. Windows writes it in the same encoding as the text.
func memberName(name string, encoding content.Encoding) string {
	if utf8.ValidString(name) {
		return name
	}
	if !encoding.IsUTF8() {
		if decoded, err := encoding.NewDecoder().String(name); err == nil {
			return decoded
		}
	}
	return strings.Trim(strconv.QuoteToASCII(name), `"`)
}
