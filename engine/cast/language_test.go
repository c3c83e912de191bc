package cast

import (
	"strings"
	"testing"
	"time"

	"decant/engine/rel"
)

func textCaster(t *testing.T, conversion rel.Conversion, zone *time.Location) *Caster {
	t.Helper()
	caster, err := New(rel.Column{Name: "c", Type: rel.Of(rel.Text)}, conversion, zone)
	if err != nil {
		t.Fatal(err)
	}
	return caster
}

func TestDatesAreReadInALanguage(t *testing.T) {
	for _, c := range []struct{ language, format, cell, want string }{
		{"de", "", "3. März 2025", "2025-03-03"},
		{"de", "", "3. Ma\u0308rz 2025", "2025-03-03"},
		{"de", "", "03-MRZ-2025 10:30", "2025-03-03 (cut)"},
		{"de", "", "2025-10-03", "2025-10-03"},
		{"de", "", "3. Okt. 25", "!ambiguous"},
		{"de", "", "30. Februar 2025", "!is not a date in a known spelling"},
		{"de", "", "3. Maiglöckchen 2025", "!is not a date in a known spelling"},
		{"de", "%d.%b.%y", "3.Okt.25", "2025-10-03"},
		{"de", "%d. %b %Y", "3. Okt. 2025", "2025-10-03"},
		{"de", "%d.%m.%Y", "3.10.2025", "2025-10-03"},
		{"fr", "", "1er AOUT 2025", "2025-08-01"},
		{"fr", "%b %Y", "juillet 2025", "2025-07-01"},
		{"fr", "%b %Y", "jui 2025", "!is not a date in format %b %Y"},
		{"es", "", "2 de enero del 2025", "2025-01-02"},
		{"es", "%a %d de %b de %Y", "MAR 4 DE MAR DE 2025", "2025-03-04"},
		{"it", "", "2 giu 2025", "2025-06-02"},
		{"pt", "", "1º de março de 2025", "2025-03-01"},
		{"nl", "", "2 mrt. 2025", "2025-03-02"},
		{"zh", "", "2025年十一月2日", "2025-11-02"},
		{"zh", "%d-%b-%y", "02-11月-25", "2025-11-02"},
	} {
		caster := textCaster(t, rel.Conversion{To: rel.Date, Format: c.format, Language: c.language}, time.UTC)
		if got := outcome(caster, c.cell); got != c.want {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}

func TestDatesAreWrittenInALanguageAndReadBack(t *testing.T) {
	const format = "%A %a %d %B %b %Y %%b"
	want := map[string]string{
		"de": "Mittwoch Mi 05 Februar Feb", "es": "miércoles mié 05 febrero feb", "fr": "mercredi mer. 05 février févr.",
		"it": "mercoledì mer 05 febbraio feb", "nl": "woensdag wo 05 februari feb", "pt": "quarta-feira qua 05 fevereiro fev",
		"zh": "星期三 周三 05 二月 2月",
	}
	for code := range languages {
		writer := textCaster(t, rel.Conversion{To: rel.Text, Format: format, Language: code}, time.UTC)
		reader := textCaster(t, rel.Conversion{To: rel.Date, Format: format, Language: code}, time.UTC)
		if got := outcome(writer, "2025-02-05"); got != want[code]+" 2025 %b" {
			t.Errorf("%s gave %s", code, got)
		}
		for month := time.January; month <= time.December; month++ { // Their first days fall on every weekday.
			day := time.Date(2025, month, 1, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
			written := outcome(writer, day)
			if got := outcome(reader, strings.ToUpper(written)); got != day {
				t.Errorf("%s in %s is %s, which was read as %s", day, code, written, got)
			}
		}
	}
}

func TestLanguageIsRefusedWhereItWouldBeIgnored(t *testing.T) {
	for says, conversion := range map[string]rel.Conversion{
		"language is for":   {To: rel.Integer, Language: "de"},
		"always in English": {To: rel.Text, Format: "%c", Language: "de"},
	} {
		if _, err := New(rel.Column{Name: "c"}, conversion, time.UTC); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
