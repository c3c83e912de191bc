package kettle_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"decant/sessions/kettle"
)

// givesIn is gives for one spelling, .ktr or .hpl, and for the steps g and s.
func givesIn(t *testing.T, extension, name, want string, parts ...string) {
	t.Helper()
	t.Run(name+extension, func(t *testing.T) {
		t.Parallel()
		text := transformation("g>s", parts...)
		if extension == ".hpl" {
			text = asHop.Replace(text)
		}
		printed := strings.ReplaceAll(rows(t, write(t, "t"+extension, text))[0], " ", "·")
		if got := strings.TrimSuffix(strings.ReplaceAll(printed, "\n", " "), " "); got != want {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	})
}

// queried returns the step g, which reads a query and so gives fields of unknown types.
func queried(sql string) string {
	return "<connection>name=«c» type=«SQLITE» database=«" + "${Internal.Entry.Current.Directory}/empty.db»</connection>" +
		step("g", "TableInput", "connection=«c» sql=«"+sql+"»")
}

func TestValueMapper(t *testing.T) {
	t.Parallel()
	mapper := func(options string, pairs ...string) string {
		var entries []string
		for _, pair := range pairs {
			source, target, _ := strings.Cut(pair, ">")
			entries = append(entries, fmt.Sprintf("source_value=«%s» target_value=«%s»", source, target))
		}
		return step("s", "ValueMapper", "field_to_use=«a» "+options+fields(entries...))
	}
	codes := grid("g", "a:String|i:Integer", "BE|1", "be|2", "|3", "PT|4", "007|5")
	gives(t, "in place", "a,i it's,1 be,2 ,3 ,4 01,5", "g>s", codes, mapper("", "BE>x", "PT>", "007>01", "BE>it's"))
	gives(t, "null takes no default", "a,i,b BE,1,x be,2,? ,3, PT,4, 007,5,?", "g>s", codes,
		mapper("target_field=«b» non_match_default=«?»", "BE>x", "PT>"))
	gives(t, "null has an entry", "a,i,b BE,1,x be,2, ,3,none PT,4, 007,5,", "g>s", codes, mapper("target_field=«b»", ">none", "BE>x"))
	gives(t, "integers", "a,b 01,one 2,", "g>s", grid("g", "a:Integer", "01", "2"), mapper("target_field=«b»", "1>one"))
	var pairs []string
	for n := range 1500 {
		pairs = append(pairs, fmt.Sprintf("k%d>v%[1]d", n))
	}
	givesIn(t, ".ktr", "a long list", "a v1499 x", grid("g", "a:String", "k1499", "x"), mapper("", pairs...))
	numbers := grid("g", "a:Number", "1", "2", "2.50")
	givesIn(t, ".ktr", "numbers", "a,b 1, 2,two 2.50,more", numbers, mapper("target_field=«b»", "1>one", "2.0>two", "2.5>more"))
	givesIn(t, ".hpl", "numbers", "a,b 1,one 2,two 2.50,more", numbers, mapper("target_field=«b»", "1>one", "2.0>two", "2.5>more"))
	variable := "<info>" + list("parameter", "name=«V» default_value=«v»") + "</info>"
	givesIn(t, ".ktr", "variable", "a [${V}]", variable, grid("g", "a:String", "x"), mapper("", "x>[${V}]"))
	givesIn(t, ".hpl", "variable", "a [v]", variable, grid("g", "a:String", "x"), mapper("", "x>[${V}]"))
	givesIn(t, ".hpl", "kept", "a,i,b BE,1,x be,2,be ,3, PT,4,PT 007,5,007", codes,
		mapper("target_field=«b» non_match_default=«?» keep_original_value_on_non_match=«Y»", "BE>x"))
	givesIn(t, ".hpl", "typed", "a,b y,Y n,N", grid("g", "a:String", "y", "n"),
		mapper("target_field=«b» target_type=«Boolean» non_match_default=«false»", "y>true"))
}

func TestNumberRange(t *testing.T) {
	t.Parallel()
	ranges := func(rules ...string) string {
		for i, rule := range rules {
			p := strings.Split(rule, "|")
			rules[i] = fmt.Sprintf("lower_bound=«%s» upper_bound=«%s» value=«%s»", p[0], p[1], p[2])
		}
		return step("s", "NumberRange", "inputField=«a» outputField=«r» fallBackValue=«?»"+list("rule", rules...))
	}
	input := grid("g", "a:Number", "-3", "10", "49.99", "50", "")
	gives(t, "apart", "a,r -3,low 10,mid 49.99,mid 50,? ,?", "g>s", input, ranges("-1.7976931348623157E308|10.0|low", "10.0|50.0|mid"))
	gives(t, "overlapping", `a,r -3,low 10,"low,high" 49.99,high 50,high ,?`, "g>s", input, ranges("|20|low", "10||high"))
	gives(t, "of text", "a,r 9,low 10,?", "g>s", grid("g", "a:String", "9", "10"), ranges("|10|low"))
}

func TestNullsAndConstants(t *testing.T) {
	t.Parallel()
	input := grid("g", "s:String|i:Integer|n:Number|b:Boolean|d:Date:dd/MM/yyyy", "007|22|1.50|N|02/01/2025", "||||")
	const head, first = "s,i,n,b,d ", "007,22,1.50,N,02/01/2025"
	gives(t, "if null by field", head+first+" 01,9,0.5,Y,31/12/1999", "g>s", input, step("s", "IfNull", "selectFields=«Y»"+
		fields("name=«s» value=«01»", "name=«i» value=«9»", "name=«n» value=«0.5»", "name=«b» value=«true»",
			"name=«d» value=«1999-12-31» mask=«yyyy-MM-dd»")))
	gives(t, "if null by type", head+first+` "",999,,,`, "g>s", input, step("s", "IfNull", "selectValuesType=«Y» replaceAllByValue=«?»"+
		list("valuetype", "name=«Integer» value=«999» mask=«#»", "name=«String» set_type_empty_string=«Y»")))
	gives(t, "if null for all", "a,b x,0 0,5", "g>s", grid("g", "a:String|b:Integer", "x|", "|5"), step("s", "IfNull", "replaceAllByValue=«0»"))
	gives(t, "null if", head+",,,, ,,,,", "g>s", input, step("s", "NullIf", fields("name=«s» value=«007»", "name=«i» value=«22»",
		"name=«n» value=«1.5»", "name=«b» value=«false»", "name=«d» value=«02/01/2025»")))
	gives(t, "null if not", head+first+" ,,,,", "g>s", input, step("s", "NullIf", fields("name=«s» value=«7»", "name=«i» value=«2»",
		"name=«n» value=«1»", "name=«b» value=«true»", "name=«d» value=«01/02/2025»")))
	gives(t, "set constant", "s,n,d ${x},,31/12/1999", "g>s", grid("g", "s:String|n:Number|d:Date:dd/MM/yyyy", "a|1|"),
		step("s", "SetValueConstant", fields("name=«s» value=«${x}»", "name=«n»", "name=«d» value=«19991231» mask=«yyyyMMdd»")))
	gives(t, "set field", "a,b,d,e y,y,03/02/2025,2025-02-03", "g>s",
		grid("g", "a:String|b:String|d:Date:dd/MM/yyyy|e:Date:yyyy-MM-dd", "x|y||2025-02-03"),
		step("s", "SetValueField", fields("name=«a» replaceby=«b»", "name=«b» replaceby=«a»", "name=«d» replaceby=«e»")))
}

func TestCoalesce(t *testing.T) {
	t.Parallel()
	input := grid("g", "a:String|b:String|i:Integer|n:Number", "x|y|1|2.5", "|z||2.5", "||3|")
	gives(t, "types", "a,b,i,n,t,m,w x,y,1,2.5,x,1,3 ,z,,2.5,z,2.5,3 ,,3,,3,3,3", "g>s", input, step("s", "Coalesce", "empty_is_null=«Y»"+
		fields("name=«t» input=«a, b, i»", "name=«m» input=«i,n»", "name=«w» input=«n,i» type=«Integer»")))
	gives(t, "from the row as it came", "a,i,n,c x,1,2.5,x z,,2.5, ,3,,", "g>s", input,
		step("s", "Coalesce", fields("name=«a» input=«a,b» remove=«Y»", "name=«c» input=«a»")))
}

func TestValuesAfterAQuery(t *testing.T) {
	t.Parallel()
	input := queried("select 1 n, '007' s union all select null, '' union all select 2, null")
	for want, last := range map[string]string{
		"n,s\n1,007\n0,0\n2,0\n":          step("s", "IfNull", "selectFields=«Y»"+fields("name=«n» value=«0»", "name=«s» value=«0»")),
		"n,s\n,007\n,\n2,\n":              step("s", "NullIf", fields("name=«n» value=«1»", "name=«s»")),
		"n,s\none,007\n,\"\"\n2,\n":       step("s", "ValueMapper", "field_to_use=«n»"+fields("source_value=«1» target_value=«one»")),
		"n,s,c\n1,007,1\n,\"\",\n2,,2\n":  step("s", "Coalesce", "empty_is_null=«Y»"+fields("name=«c» input=«n,s»")),
		"n,s,r\n1,007,low\n,\"\",\n2,,\n": step("s", "NumberRange", "inputField=«n» outputField=«r»"+list("rule", "upper_bound=«2» value=«low»")),
		"n,s\n1,07\n,\n2,\n":              step("s", "StringCut", fields("in_stream_name=«s» cut_from=«1» cut_to=«9»")),
		"n,s\n1,7\n,\"\"\n2,\n":           step("s", "RegexEval", "matcher=«s» script=«0*(.)» allowcapturegroups=«Y» replacefields=«Y»"+fields("name=«s»")),
		"n,a,b\n,007,\"\"\n2,,\n":         step("s", "Flattener", "field_name=«s»"+fields("name=«a»", "name=«b»")),
		"c\n1-007\n-\n2-\n": step("s", "ConcatFields", "separator=«-»"+fields("name=«n»", "name=«s»")+
			"<ConcatFields>targetFieldName=«c» removeSelectedFields=«Y»</ConcatFields>"),
	} {
		if got := rows(t, write(t, "t.ktr", transformation("g>s", input, last), "empty.db", ""))[0]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSystemInfo(t *testing.T) {
	t.Parallel()
	info := step("s", "SystemInfo", fields("name=«now» type=«system date (fixed)»", "name=«a» type=«yesterday end»",
		"name=«b» type=«today start»", "name=«c» type=«next month start»", "name=«d» type=«last month end»"))
	got := strings.Split(strings.Split(rows(t, write(t, "t.ktr", transformation("", info)))[0], "\n")[1], ",")
	const layout = "2006/01/02 15:04:05.000"
	now, err := time.Parse(layout, got[0])
	if err != nil {
		t.Fatal(err)
	}
	day := now.Truncate(24 * time.Hour)
	month := day.AddDate(0, 0, 1-day.Day())
	for i, want := range []time.Time{day.Add(-time.Millisecond), day, month.AddDate(0, 1, 0), month.Add(-time.Millisecond)} {
		if got[i+1] != want.Format(layout) {
			t.Errorf("got %s, want %s", got[i+1], want.Format(layout))
		}
	}
}

func TestValuesThatAreRefused(t *testing.T) {
	t.Parallel()
	for says, last := range map[string]string{
		`"?" is no integer`:  step("s", "IfNull", "replaceAllByValue=«?»"),
		"differ in type":     step("s", "SetValueField", fields("name=«a» replaceby=«i»")),
		"checksum SHA-512":   step("s", "CheckSum", "checksumtype=«SHA-512» resultfieldName=«c»"),
		"compatibility mode": step("s", "CheckSum", "checksumtype=«MD5» resultfieldName=«c» resultType=«hexadecimal»"+fields("name=«a»")),
		"escapehtml":         step("s", "StringOperations", fields("in_stream_name=«a» mask_xml=«escapehtml»")),
		"option canoneq":     step("s", "RegexEval", "script=«a» matcher=«a» resultfieldname=«r» canoneq=«Y»"),
		"1 fields for 2":     step("s", "RegexEval", "script=«(a)(b)» matcher=«a» allowcapturegroups=«Y»"+fields("name=«p»")),
	} {
		if got := refusals(t, write(t, "t.ktr", transformation("g>s", grid("g", "a:String|i:Integer", "x|1"), last))); !strings.Contains(got, says) {
			t.Errorf("got %q, want %q", got, says)
		}
	}
}

func refusals(t *testing.T, path string) string {
	t.Helper()
	_, err := kettle.Import(path, nil)
	return fmt.Sprint(err)
}
