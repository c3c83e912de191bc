package sparksql

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// Spark's own parsers are lenient in other places than the local engine's, so text is cut into
// pieces by a pattern: year, month, day, hour, minute, second, AM or PM, zone, and its sign, hours and minutes.

const (
	monthName = `(?i:jan(?:u|ua|uar|uary)?|feb(?:r|ru|rua|ruar|ruary)?|mar(?:c|ch)?|apr(?:i|il)?|may|june?|july?|aug(?:u|us|ust)?|` +
		`sep(?:t|te|tem|temb|tembe|tember)?|oct(?:o|ob|obe|ober)?|nov(?:e|em|emb|embe|ember)?|dec(?:e|em|emb|embe|ember)?)`
	zonePattern = `(?<zone>Z|UTC|(?<sign>[-+])(?<zh>[01]\d|2[0-3])(?::?(?<zm>[0-5]\d))?)`
	timePieces  = "${y};${mo};${d};0${h};0${mi};0${s}.${f};${half};${zone};${sign}1;0${zh};0${zm}"
)

var pieceName = regexp.MustCompile(`\$\{(\w+)\}`)

// timestampOf reads text by a pattern whose groups are named as in timePieces. It gives the wall-clock time, or null.
func (s *spark) timestampOf(text, pattern string) string {
	replacement := pieceName.ReplaceAllStringFunc(timePieces, func(piece string) string {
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
	formatPart = regexp.MustCompile(`%[-:]?.?|[^%]+`)
	shorthands = strings.NewReplacer("%%", "%%", "%F", "%Y-%m-%d", "%T", "%H:%M:%S", "%:z", "%z")
	fractions  = strings.NewReplacer("%%", "%%", "%S.%f", "%S", "%S,%f", "%S")
)

// writeTime returns a timestamp in a strftime format.
func (s *spark) writeTime(value, format string) string {
	return s.let(value, func(value string) string {
		parts := []string{"if(" + value + " IS NULL, NULL, '')"}
		for _, part := range formatPart.FindAllString(shorthands.Replace(format), -1) {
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
	for _, part := range formatPart.FindAllString(fractions.Replace(shorthands.Replace(format)), -1) {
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

// unit returns the singular of the unit of time that a call names first.
func (s *spark) unit(call rel.Call) string {
	return strings.TrimSuffix(strings.ToLower(s.constant(call, 0, "unit")), "s")
}

var dateParts = map[string]string{
	"year": "year(@1)", "quarter": "quarter(@1)", "month": "month(@1)", "week": "weekofyear(@1)", "day": "day(@1)",
	"isodow": "weekday(@1) + 1", "dow": "dayofweek(@1) - 1", "doy": "dayofyear(@1)", "isoyear": "extract(YEAROFWEEK FROM @1)",
	"hour": "hour(@1)", "minute": "minute(@1)", "second": "second(@1)",
}

func (s *spark) datePart(call rel.Call, args []string) string {
	unit := call.Name
	if len(args) > 1 {
		unit = s.unit(call)
	}
	if dateParts[unit] == "" {
		return s.refuse("it has no date part %q", unit)
	}
	return s.fill(dateParts[unit], args[len(args)-1])
}

// unitCounts holds, for each unit, a count that rises by one wherever a timestamp crosses into the next such unit.
var unitCounts = map[string]string{
	"year": "year(@1)", "quarter": "year(@1) * 4 + quarter(@1)", "month": "year(@1) * 12 + month(@1)", "day": "unix_date(date(@1))",
	"hour": "floor(unix_seconds(@1) / 3600)", "minute": "floor(unix_seconds(@1) / 60)", "second": "unix_seconds(@1)",
}

func (s *spark) dateDiff(call rel.Call, args []string) string {
	count := func(unit string, arg int) string {
		return "(" + s.fill(unitCounts[unit], sqlgen.Cast(args[arg], "TIMESTAMP", false)) + ")"
	}
	unit := s.unit(call)
	if unitCounts[unit] == "" {
		return s.refuse("date_diff() has no unit %q there", unit)
	}
	return count(unit, 2) + " - " + count(unit, 1)
}

func (s *spark) dateTrunc(call rel.Call, args []string) string {
	unit := s.unit(call)
	if unitCounts[unit] == "" && unit != "week" {
		return s.refuse("date_trunc() has no unit %q there", unit)
	}
	return "date_trunc('" + unit + "', " + args[1] + ")"
}

// span is an interval, whose months and days have no fixed length.
type span struct{ months, days, micros int64 }

var spanUnits = map[string]span{
	"year": {months: 12}, "quarter": {months: 3}, "month": {months: 1}, "week": {days: 7}, "day": {days: 1},
	"hour": {micros: 3600e6}, "minute": {micros: 60e6}, "second": {micros: 1e6}, "millisecond": {micros: 1e3},
}

// spanOf reads the constant of a rel.Interval, such as '1 month 3 days'.
func (s *spark) spanOf(call rel.Call) (total span) {
	text := s.constant(call, 0, "text")
	words := strings.Fields(strings.ToLower(text))
	for i := 0; i == 0 || i < len(words); i += 2 {
		pair := slices.Concat(words[i:], []string{"", ""})
		count, err := strconv.ParseInt(pair[0], 10, 32)
		unit, known := spanUnits[strings.TrimSuffix(pair[1], "s")]
		if err != nil || !known {
			s.refuse("an interval is whole numbers of years, months, weeks, days, hours, minutes or seconds there, not %q", text)
		}
		total = span{total.months + count*unit.months, total.days + count*unit.days, total.micros + count*unit.micros}
	}
	return total
}

// times returns the interval that is count times the span.
func (p span) times(count string) string {
	return fmt.Sprintf("make_interval(0, int(%[1]s * %[2]d), 0, int(%[1]s * %[3]d), 0, 0, %[1]s * CAST(%[4]de-6BD AS DECIMAL(18,6)))",
		count, p.months, p.days, p.micros)
}

func (s *spark) timeBucket(call rel.Call, args []string) string {
	interval, isConstant := call.Args[0].(rel.Call)
	if !isConstant || interval.Name != rel.Interval || len(args) != 3 {
		return s.refuse("time_bucket() takes a constant interval and an origin there")
	}
	size := s.spanOf(interval)
	if size.months > 0 {
		months := func(at string) string { return strings.ReplaceAll(unitCounts["month"], "@1", at) }
		return s.fill("timestampadd(MONTH, -pmod("+months("@1")+" - ("+months("@2")+"), "+fmt.Sprint(size.months)+"), date_trunc('month', @1))",
			args[1], args[2])
	}
	micros := cmp.Or(size.days*24*spanUnits["hour"].micros+size.micros, 1)
	return s.fill("timestamp_micros(unix_micros(@1) - pmod(unix_micros(@1) - unix_micros(@2), "+fmt.Sprint(micros)+"))", args[1], args[2])
}

// timeArithmetic writes + or - where a date, a timestamp or an interval takes part.
func (s *spark) timeArithmetic(call rel.Call, args []string) string {
	left, right := call.Args[0].Type().Kind, call.Args[len(args)-1].Type().Kind
	if call.Name == "+" && right.IsTime() {
		left, right = right, left
		args = []string{args[1], args[0]}
	}
	switch {
	case call.Name != "+" && call.Name != "-":
	case left == rel.Date && right == rel.Integer:
		return "date_add(" + args[0] + ", int(" + call.Name + args[1] + "))"
	case left == rel.Date && right == rel.Date:
		return "datediff(" + args[0] + ", " + args[1] + ")"
	case left.IsTime() && right == rel.Other:
		return sqlgen.Cast(args[0], "TIMESTAMP", false) + " " + call.Name + " " + args[1]
	}
	return s.refuseWith(Refuse("it has no %s %s %s", left, call.Name, right).Hintf("date_diff() counts the time between two timestamps"))
}

// zoneOf returns the zone that the arguments of rel.ToClock or rel.ToInstant name, or else the recipe's.
func (s *spark) zoneOf(args []string) string {
	if len(args) > 1 {
		return args[1]
	}
	return s.Text(s.Zone.String())
}

func (s *spark) toClock(_ rel.Call, args []string) string {
	return "from_utc_timestamp(" + args[0] + ", " + s.zoneOf(args) + ")"
}

// toInstant first tries the next day's offset, since Spark takes the earlier of two instants with one clock time.
func (s *spark) toInstant(_ rel.Call, args []string) string {
	const later = "to_utc_timestamp(@1 + INTERVAL 24 HOURS, @2) - INTERVAL 24 HOURS"
	return s.fill("if(from_utc_timestamp("+later+", @2) = @1, "+later+", to_utc_timestamp(@1, @2))", args[0], s.zoneOf(args))
}

// readInstant stops at a clock time that stands for two instants, since parsing has dropped the cell's offset.
func (s *spark) readInstant(call rel.Call, args []string) string {
	return s.let(args[0], func(clock string) string {
		instant := "to_utc_timestamp(" + clock + ", " + s.zoneOf(nil) + ")"
		twice := s.raise("cannot run on a cluster: it does not compute on ", text(clock), fault{
			reason: ", which the recipe's clocks show twice", hint: "leave timezone out, or run the recipe locally",
		})
		return "if(" + s.toInstant(call, []string{clock}) + " <> " + instant + ", " + twice + ", " + instant + ")"
	})
}

func (s *spark) atOffsetOf(_ rel.Call, args []string) string {
	const moved = "timestamp_micros(unix_micros(@1) + unix_micros(@2) - unix_micros(from_utc_timestamp(@2, @3)))"
	return s.fill(moved, args[0], args[1], s.zoneOf(nil))
}

func (s *spark) moveInstant(call rel.Call, args []string) string {
	sign := " + "
	if call.Name == rel.Earlier {
		sign = " - "
	}
	interval, _ := call.Args[1].(rel.Call)
	size := spanUnits[strings.TrimSuffix(strings.TrimPrefix(interval.Name, "to_"), "s")]
	if interval.Name == rel.Interval {
		size = s.spanOf(interval)
	}
	onCalendar := size.months != 0 || size.days != 0
	switch {
	case onCalendar == (size.micros != 0):
		return s.refuse("outside UTC, it moves an instant by whole days or by hours and less, one at a time")
	case onCalendar:
		return s.let(args[0], func(start string) string {
			moved := s.toInstant(call, []string{s.toClock(call, []string{start}) + sign + args[1]})
			return "if(" + start + sign + args[1] + " = " + start + ", " + start + ", " + moved + ")"
		})
	}
	return args[0] + sign + args[1]
}

func (s *spark) spellInstant(call rel.Call, args []string) string {
	return s.let(args[0], func(instant string) string {
		offset := func(secondsLater string) string {
			at := "timestamp_seconds(unix_seconds(" + instant + ") + " + secondsLater + ")"
			return "(unix_seconds(" + s.toClock(call, []string{at}) + ") - unix_seconds(" + at + "))"
		}
		return s.let(offset("-86400")+" - "+offset("86400"), func(back string) string {
			twice := back + " > 0 AND " + offset("-"+back) + " <> " + offset(back)
			suffix := s.fill("format_string('%s%02d:%02d', if(@1 < 0, '-', '+'), abs(@1) div 3600, abs(@1) % 3600 div 60)", offset("0"))
			return "concat(" + text(s.toClock(call, []string{instant})) + ", if(" + twice + ", " + suffix + ", ''))"
		})
	})
}
