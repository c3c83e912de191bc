package cast

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"

	"decant/engine/diag"
	"decant/internal/lazy"
)

// language holds the names of the months from January, and of the weekdays from Sunday.
type language struct{ months, weekdays *names }

// In a list, each name is followed by its abbreviation, and then by spellings that are only read.
var languages = map[string]language{
	"de": {
		monthNames("Januar Jan Jänner Jän, Februar Feb Febr Feber, März Mär Mrz Maerz Marz, April Apr, Mai Mai, Juni Jun, Juli Jul, " +
			"August Aug, September Sep Sept, Oktober Okt, November Nov, Dezember Dez"),
		weekdayNames("Sonntag So, Montag Mo, Dienstag Di, Mittwoch Mi, Donnerstag Do, Freitag Fr, Samstag Sa Sonnabend"),
	},
	"es": {
		monthNames("enero ene, febrero feb, marzo mar, abril abr, mayo may, junio jun, julio jul, " +
			"agosto ago, septiembre sep sept setiembre set, octubre oct, noviembre nov, diciembre dic"),
		weekdayNames("domingo dom, lunes lun, martes mar, miércoles mié miercoles mie, jueves jue, viernes vie, sábado sáb sabado sab"),
	},
	"fr": {
		monthNames("janvier janv. jan, février févr. fév fevrier fevr fev, mars mars mar, avril avr., mai mai, juin juin, juillet juil. juill, " +
			"août août aoû aout aou, septembre sept. sep, octobre oct., novembre nov., décembre déc. decembre dec"), //nolint:misspell // French
		weekdayNames("dimanche dim., lundi lun., mardi mar., mercredi mer., jeudi jeu., vendredi ven., samedi sam."),
	},
	"it": {
		monthNames("gennaio gen genn, febbraio feb febbr, marzo mar, aprile apr, maggio mag magg, giugno giu, luglio lug, " +
			"agosto ago, settembre set sett, ottobre ott, novembre nov, dicembre dic"),
		weekdayNames("domenica dom, lunedì lun lunedi, martedì mar martedi, mercoledì mer mercoledi, giovedì gio giovedi, " +
			"venerdì ven venerdi, sabato sab"),
	},
	"nl": {
		monthNames("januari jan, februari feb febr, maart mrt maa, april apr, mei mei, juni jun, juli jul, " +
			"augustus aug, september sep sept, oktober okt, november nov, december dec"),
		weekdayNames("zondag zo, maandag ma, dinsdag di, woensdag wo, donderdag do, vrijdag vr, zaterdag za"),
	},
	"pt": {
		monthNames("janeiro jan, fevereiro fev, março mar marco, abril abr, maio mai, junho jun, julho jul, " +
			"agosto ago, setembro set, outubro out, novembro nov, dezembro dez"),
		weekdayNames("domingo dom, segunda-feira seg segunda, terça-feira ter terça terca-feira terca, quarta-feira qua quarta, " +
			"quinta-feira qui quinta, sexta-feira sex sexta, sábado sáb sabado sab"),
	},
	"zh": {
		monthNames("一月 1月 01月, 二月 2月 02月, 三月 3月 03月, 四月 4月 04月, 五月 5月 05月, 六月 6月 06月, 七月 7月 07月, " +
			"八月 8月 08月, 九月 9月 09月, 十月 10月, 十一月 11月, 十二月 12月"),
		weekdayNames("星期日 周日 星期天, 星期一 周一, 星期二 周二, 星期三 周三, 星期四 周四, 星期五 周五, 星期六 周六"),
	},
}

// names are a language's names for the months, or for the weekdays.
type names struct {
	full, short []string
	english     map[string]string // by each spelling, in capitals and with no dot
	pattern     func() *regexp.Regexp
}

func monthNames(list string) *names {
	return newNames(list, func(i int) string { return (time.January + time.Month(i)).String() })
}

func weekdayNames(list string) *names {
	return newNames(list, func(i int) string { return time.Weekday(i).String() })
}

func newNames(list string, english func(int) string) *names {
	n := &names{english: map[string]string{}}
	for i, entry := range strings.Split(list, ",") {
		spellings := strings.Fields(entry)
		n.full, n.short = append(n.full, spellings[0]), append(n.short, spellings[1])
		for _, spelling := range spellings {
			n.english[strings.ToUpper(strings.TrimSuffix(spelling, "."))] = english(i)
		}
	}
	n.pattern = sync.OnceValue(func() *regexp.Regexp {
		longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
		return regexp.MustCompile(strings.Join(slices.SortedFunc(maps.Keys(n.english), longestFirst), "|"))
	})
	return n
}

// cut cuts text in capitals around its first name, which it returns in English.
func (n *names) cut(text string) (before, english, after string, found bool) {
	at := n.pattern().FindStringIndex(text)
	if at == nil {
		return text, "", "", false
	}
	return text[:at[0]], n.english[text[at[0]:at[1]]], text[at[1]:], true
}

// namesOf returns the names that a part of a format stands for, or nil.
func (l language) namesOf(part string) (n *names, short bool) {
	switch letter := part[len(part)-1]; letter {
	case 'B', 'b', 'h':
		return l.months, letter != 'B'
	case 'A', 'a':
		return l.weekdays, letter == 'a'
	}
	return nil, false
}

func (c *Caster) checkLanguage() error {
	if c.Language == "" {
		return nil
	}
	if !c.To.IsTime() && c.Format == "" {
		return diag.Usagef("language is for the names of months: it goes with a cast to date or timestamp, or with a format")
	}
	for _, part := range directive().FindAllString(c.Format, -1) {
		if strings.ContainsAny(part, "cv+") {
			return diag.About(c.Format, "the part %q of format is always in English", part).Hintf("spell it out with %%a, %%b and the like")
		}
	}
	return nil
}

// formatFor returns a format with the names of a time's month and weekday filled in.
func (l language) formatFor(format string, t time.Time) string {
	return directive().ReplaceAllStringFunc(format, func(part string) string {
		n, short := l.namesOf(part)
		at := int(t.Weekday())
		if n == l.months {
			at = int(t.Month() - time.January)
		}
		switch {
		case n == nil:
			return part
		case short:
			return n.short[at]
		}
		return n.full[at]
	})
}

func capitals(text string) string { return strings.ToUpper(norm.NFC.String(text)) }

var partOrWord = lazy.Regexp(directive().String() + `|[^%]+`)

// layoutInCapitals returns the layout for what inEnglish gives, so that words such as the de of "2 de enero" match in any case.
func layoutInCapitals(layout string) string {
	return partOrWord().ReplaceAllStringFunc(layout, func(piece string) string {
		if piece[0] == '%' {
			return strings.Replace(piece, "P", "p", 1)
		}
		return capitals(piece)
	})
}

// inEnglish returns text in capitals, with an English name for each that a format asks for, or nothing if one is missing.
// A name may be full or abbreviated whichever the format has, as short ones such as mai are both.
func (l language) inEnglish(text, format string) string {
	var out strings.Builder
	rest := capitals(text)
	for _, at := range directive().FindAllStringIndex(format, -1) {
		n, short := l.namesOf(format[at[0]:at[1]])
		if n == nil {
			continue
		}
		before, name, after, found := n.cut(rest)
		if !found {
			return ""
		}
		if short {
			name = name[:len("Jan")]
		}
		out.WriteString(before + name)
		rest = after
		if !strings.HasPrefix(format[at[1]:], ".") || strings.HasPrefix(rest, "..") { // the dot is an abbreviation's
			rest = strings.TrimPrefix(rest, ".")
		}
	}
	return out.String() + rest
}

var (
	dayBefore  = lazy.Regexp(`^(\d\d?)(?:ER|\.?[º°])?(?:[-./ ]|DE)*$`)
	yearAfter  = lazy.Regexp(`^(?:[-./, ]|DEL?)*(\d\d.*)$`)
	yearBefore = lazy.Regexp(`^(\d{4}) ?年 ?$`)
	dayAfter   = lazy.Regexp(`^ ?(\d\d?) ?[日号](.*)$`)
)

// respell turns a date such as "3. März 2025" or "2 de enero de 2025" into one that needs no format. It gives nil for other text.
func (l language) respell(text []byte) []byte {
	before, month, after, _ := l.months.cut(capitals(string(text)))
	if day, year := dayBefore().FindStringSubmatch(before), yearAfter().FindStringSubmatch(after); day != nil && year != nil {
		return []byte(day[1] + " " + month + " " + year[1])
	}
	if year, day := yearBefore().FindStringSubmatch(before), dayAfter().FindStringSubmatch(after); year != nil && day != nil {
		return []byte(day[1] + " " + month + " " + year[1] + day[2])
	}
	return nil
}
