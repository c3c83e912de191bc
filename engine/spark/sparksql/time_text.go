package sparksql

import (
	"strings"

	"decant/engine/rel"
	"decant/engine/sqlgen"
	"decant/internal/lazy"
)

// Spark's own parsers are lenient in other places than the local engine's, so text is cut into
// pieces by a pattern: year, month, day, hour, minute, second, AM or PM, zone, and its sign, hours and minutes.

const (
	monthName = `(?i:jan(?:u|ua|uar|uary)?|feb(?:r|ru|rua|ruar|ruary)?|mar(?:c|ch)?|apr(?:i|il)?|may|june?|july?|aug(?:u|us|ust)?|` +
		`sep(?:t|te|tem|temb|tembe|tember)?|oct(?:o|ob|obe|ober)?|nov(?:e|em|emb|embe|ember)?|dec(?:e|em|emb|embe|ember)?)`
	zonePattern = `(?<zone>Z|UTC|(?<sign>[-+])(?<zh>[01]\d|2[0-3])(?::?(?<zm>[0-5]\d))?)`
	timePieces  = "${y};${mo};${d};0${h};0${mi};0${s}.${f};${half};${zone};${sign}1;0${zh};0${zm}"
)

var pieceName = lazy.Regexp(`\$\{(\w+)\}`)

// timestampOf reads text by a pattern whose groups are named as in timePieces. It gives the wall-clock time, or null.
func (s *spark) timestampOf(text, pattern string) string {
	replacement := pieceName().ReplaceAllStringFunc(timePieces, func(piece string) string {
		if name := piece[2 : len(piece)-1]; !strings.Contains(pattern, "(?<"+name+">") {
			return map[string]string{"y": "1900", "mo": "1", "d": "1"}[name]
		}
		return piece
	})
	pieces := s.fill("if(@1 RLIKE @2, split(regexp_replace(@1, @2, @3), ';'), NULL)", text, s.Text(`\A`+pattern+`\z`), s.Text(replacement))
	const (
		year  = "CASE WHEN length(@1[0]) > 2 THEN nullif(int(@1[0]), 0) WHEN int(@1[0]) < 69 THEN int(@1[0]) + 2000 ELSE int(@1[0]) + 1900 END"
		month = "coalesce(try_cast(@1[1] AS INT), " +
			"int(instr('jan feb mar apr may jun jul aug sep oct nov dec', lower(left(@1[1], 3))) div 4 + 1))"
		hour = "CASE WHEN @1[6] = '' THEN int(@1[3]) " +
			"WHEN int(@1[3]) BETWEEN 1 AND 12 THEN int(@1[3]) % 12 + if(upper(@1[6]) = 'PM', 12, 0) END"
		clock  = "try_make_timestamp(" + year + ", " + month + ", int(@1[2]), " + hour + ", int(@1[4]), CAST(@1[5] AS DECIMAL(16,6)))"
		offset = "make_dt_interval(0, 0, int(@1[8]) * (int(@1[9]) * 60 + int(@1[10])))"
	)
	return s.fill("from_utc_timestamp("+clock+" - "+offset+", if(@1[7] = '', 'UTC', @2))", pieces, s.Text(s.Zone.String()))
}

// datetime reads trimmed text as package cells does. It first rewrites each spelling of the date as "year;month;day;".
func (s *spark) datetime(text string, t rel.Type) string {
	spellings := [][2]string{
		{`(\d{4})([-/.])(\d\d?)\2(\d\d?)(?!\d)`, "$1;$3;$4;"},
		{`(\d{4})年(\d\d?)月(\d\d?)[日号]`, "$1;$2;$3;"},
		{`(\d\d?)\.(\d\d?)\.(\d{4})(?!\d)`, "$3;$2;$1;"},
		{`(` + monthName + `) (\d\d?),? (\d{4})(?!\d)`, "$3;$1;$2;"},
		{`(\d\d?)/(` + monthName + `)/(\d{4}):(?=.)`, "$3;$2;$1;"},
		{`(\d\d?)([-/. ])(` + monthName + `)\2(\d{4})(?!\d)`, "$4;$3;$1;"},
	}
	if order, told := map[rel.Spelling]string{rel.DayFirst: "$4;$3;$1;", rel.MonthFirst: "$4;$1;$3;"}[t.Spelling]; told {
		spellings = append(spellings, [2]string{`(\d\d?)([-/])(\d\d?)\2(\d{4})(?!\d)`, order})
	}
	marked := "replace(" + text + ", ';', '?')"
	for _, spelling := range spellings {
		marked = "regexp_replace(" + marked + ", " + s.Text(`\A`+spelling[0]) + ", " + s.Text(spelling[1]) + ")"
	}
	pattern := `(?<y>\d{4});(?<mo>\w+);(?<d>\d+);`
	if t.Kind == rel.Date {
		return sqlgen.Cast(s.timestampOf(marked, pattern), "DATE", false)
	}
	// 下午3时4分 becomes 3:4 PM.
	marked = "regexp_replace(regexp_replace(" + marked + `, r'(\d)时(\d\d?)分\z', '$1:$2'), r'(\d)时(\d\d?)分(\d\d?)秒', '$1:$2:$3')`
	marked = "regexp_replace(regexp_replace(" + marked + `, r'上午 ?([\d:.]+) ?', '$1AM'), r'下午 ?([\d:.]+) ?', '$1PM')`
	const clock = `,?[ T]? ?(?<h>\d\d?):(?<mi>\d\d?)(?::(?<s>[0-5]?\d))?(?:\.(?<f>\d{1,6})\d{0,3})? ?(?<half>AM|PM|am|pm)?`
	return s.timestampOf(marked, pattern+`(?:`+clock+zonePattern+`?)?`)
}

// timeParts holds, for each part of a strftime format, how Spark writes it and the pattern that reads it.
var timeParts = map[string]struct{ write, read string }{
	"%Y": {"yyyy", `(?<y>\d{4})`}, "%y": {"yy", `(?<y>\d\d)`},
	"%m": {"MM", `(?<mo>\d\d?+)`}, "%-m": {"M", `(?<mo>\d\d?+)`},
	"%b": {"MMM", `(?<mo>(?=[a-zA-Z]{3}(?![a-z]))` + monthName + `)`}, "%B": {"MMMM", `(?<mo>` + monthName + `)`},
	"%d": {"dd", `(?<d>\d\d?+)`}, "%-d": {"d", `(?<d>\d\d?+)`},
	"%H": {"HH", `(?<h>\d\d?+)`}, "%-H": {"H", `(?<h>\d\d?+)`}, "%I": {"hh", `(?<h>\d\d?+)`}, "%p": {"a", `(?<half>AM|PM)`},
	"%M": {"mm", `(?<mi>\d\d?+)`}, "%S": {"ss", `(?<s>[0-5]?\d)(?:[.,](?<f>\d{1,6})\d*)?`},
	"%f": {"SSSSSS", ""}, "%a": {"EEE", ""}, "%A": {"EEEE", ""}, "%j": {"DDD", ""}, "%z": {"", zonePattern},
}

var (
	formatPart = lazy.Regexp(`%[-:]?.?|[^%]+`)
	shorthands = strings.NewReplacer("%%", "%%", "%F", "%Y-%m-%d", "%T", "%H:%M:%S", "%:z", "%z")
	fractions  = strings.NewReplacer("%%", "%%", "%S.%f", "%S", "%S,%f", "%S")
)

// writeTime returns a timestamp in a strftime format.
func (s *spark) writeTime(value, format string) string {
	return s.let(value, func(value string) string {
		parts := []string{"if(" + value + " IS NULL, NULL, '')"}
		for _, part := range formatPart().FindAllString(shorthands.Replace(format), -1) {
			if pattern := timeParts[part].write; pattern != "" {
				parts = append(parts, "date_format("+value+", '"+pattern+"')")
			} else if part == "%%" || part[0] != '%' {
				parts = append(parts, s.Text(strings.TrimPrefix(part, "%")))
			} else {
				s.refuse("it does not write %s in a date's format", part)
			}
		}
		return "concat(" + strings.Join(parts, ", ") + ")"
	})
}

// readTime reads text in a strftime format. It gives a timestamp, or null.
func (s *spark) readTime(text, format string) string {
	pattern := ""
	for _, part := range formatPart().FindAllString(fractions.Replace(shorthands.Replace(format)), -1) {
		if read := timeParts[part].read; read != "" && !strings.Contains(pattern, read[:strings.Index(read, ">")+1]) {
			pattern += read
		} else if part == "%%" || part[0] != '%' {
			pattern += strings.ReplaceAll(javaLiteral(strings.TrimPrefix(part, "%")), javaRune(' '), " +")
		} else {
			s.refuse("it does not read %s in a date's format", part)
		}
	}
	return s.timestampOf(text, pattern)
}

func (s *spark) strptime(call rel.Call, args []string) string {
	format := s.constant(call, 1, "format")
	if strings.Contains(format, "z") && call.T.Kind != rel.Timestamp {
		return s.refuseWith(Refuse("strptime() reads no offset there").Hintf("use a cast step"))
	}
	return s.let(args[0], func(text string) string {
		value := s.readTime("trim("+text+")", format)
		invalid := s.raise("", text, fault{reason: " is not a date in format " + format})
		return "CASE WHEN " + text + " IS NOT NULL THEN coalesce(" + value + ", " + invalid + ") END"
	})
}
