package kettle_test

import (
	"fmt"
	"strings"
	"testing"
)

// gives checks a transformation's rows in both spellings. In want, a space ends a line and " / " an end's rows.
func gives(t *testing.T, name, want, hops string, parts ...string) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		text := transformation(hops, parts...)
		checkDamaged(t, text)
		for _, path := range []string{write(t, "t.ktr", text), write(t, "t.hpl", asHop.Replace(text))} {
			printed := strings.ReplaceAll(strings.Join(rows(t, path), "/\n"), " ", "·")
			if got := strings.TrimSuffix(strings.ReplaceAll(printed, "\n", " "), " "); got != want {
				t.Fatalf("got  %s\nwant %s", got, want)
			}
		}
	})
}

func TestLiteralRows(t *testing.T) {
	t.Parallel()
	gives(t, "grid", "a,b,c null,Y,02.01.25 ${x},,", "", grid("g", "a:String|b:Boolean|c:Date:dd.MM.yy", "null|true|02.01.25", "${x}"))
	gives(t, "empty grid", "a", "", grid("g", "a:String"))
	gives(t, "generated", "n,c 5,007 7,007 5,007", "g>n>c", step("g", "RowGenerator", "limit=«3»"),
		step("n", "Sequence", "valuename=«n» use_counter=«Y» start_at=«5» increment_by=«2» max_value=«8»"),
		step("c", "Constant", fields("name=«c» type=«String» nullif=«007»")))
	gives(t, "many of a kind", `a,d,e `+strings.TrimSpace(strings.Repeat(`1.5,10/05/2021,"" `, 12)), "",
		step("g", "RowGenerator", "limit=«12»"+
			fields("name=«a» type=«Number» nullif=«1.5»", "name=«d» type=«Date» format=«dd/MM/yyyy» nullif=«10/05/2021»",
				"name=«e» type=«String» set_empty_string=«Y»")))
	gives(t, "many", "rows 5000", "g>s", step("g", "RowGenerator", "limit=«5000»"),
		step("s", "GroupBy", fields("aggregate=«rows» type=«COUNT_ANY»")))
	gives(t, "variables", "a,b,c it's!,12,", "g>v",
		"<info>"+list("parameter", "name=«A» default_value=«it's»", "name=«B» default_value=«012»", "name=«C»")+"</info>",
		step("g", "GetVariable", fields("name=«a» variable=«${A}!»")),
		step("v", "GetVariable", fields("name=«b» variable=«%%B%%» type=«Integer»", "name=«c» variable=«${C}»")))
	gives(t, "dealt", "a 1 3 / a 2", "g>x g>y", grid("g", "a:Integer", "1", "2", "3"), step("x", "Dummy", ""), step("y", "Dummy", ""))
	gives(t, "merged", "a,b 1,2 3,4", "g>x h>x", grid("g", "a:Integer|b:Integer", "1|2"),
		grid("h", "b:Integer|a:Integer", "3|4"), step("x", "Dummy", ""))
}

func TestFilterRows(t *testing.T) {
	t.Parallel()
	input := grid("g", "id:Integer|n:Integer|s:String|d:Date:dd/MM/yyyy", "1|5|ab|02/01/2025", "2|||", "3|10|9|01/02/2025")
	is := func(left, function, kind, constant string) string {
		return fmt.Sprintf("leftvalue=«%s» function=«%s» <value>type=«%s» text=«%s»</value>", left, function, kind, constant)
	}
	for condition, want := range map[string]string{
		is("n", "&lt;>", "Integer", "5"): "2 3", "negated=«Y»" + is("n", ">", "Integer", "5"): "1 2",
		is("s", ">", "String", "10"): "1 3", is("s", "IS NULL", "", ""): "2", is("n", "IN LIST", "String", "7;10"): "3",
		is("s", "LIKE", "String", "?b%"): "1", is("s", "REGEXP", "String", "a"): "", is("s", "STARTS WITH", "String", "a"): "1",
		is("d", ">", "Date", "2025/01/15 00:00:00.000"): "3", "leftvalue=«id» function=«>=» rightvalue=«n»": "2",
		list("condition", is("id", "=", "Integer", "1"), "operator=«OR»"+is("id", "=", "Integer", "3"),
			"operator=«AND NOT»"+is("n", "=", "Integer", "5")): "3",
	} {
		gives(t, condition, strings.TrimSpace("id "+want), "g>f>s", input,
			step("f", "FilterRows", "<compare><condition>"+condition+"</condition></compare>"),
			step("s", "SelectValues", fields("name=«id»")))
	}
	gives(t, "both ways", "a 1 / a  2", "g>f>no f>yes", grid("g", "a:Integer", "1", "", "2"), step("no", "Dummy", ""),
		step("yes", "Dummy", ""),
		step("f", "FilterRows", "send_true_to=«yes» send_false_to=«no» <compare><condition>"+is("a", "=", "Integer", "1")+
			"</condition></compare>"))
}

func TestGrouping(t *testing.T) {
	t.Parallel()
	input := grid("g", "k:String|n:Integer|s:String", "b|1|", "b|2|y", "a|10|x", "B|4|x", "|7|z")
	const byK = "<group><field>name=«k»</field></group>"
	of := func(kind, subject string) string {
		return fmt.Sprintf("aggregate=«%s» type=«%s» subject=«%s» valuefield=«+»", strings.ToLower(kind), kind, subject)
	}
	sort := step("o", "SortRows", fields("name=«k» ascending=«Y» case_sensitive=«N»"))
	gives(t, "runs", `k,average,concat_comma b,1,"1,·2" a,10,10 B,4,4 ,7,7`, "g>s", input,
		step("s", "GroupBy", byK+fields(of("AVERAGE", "n"), of("CONCAT_COMMA", "n"))))
	gives(t, "sorted without case", "k,sum ,7 a,10 B,7", "g>o>s", input, sort, step("s", "GroupBy", byK+fields(of("SUM", "n"))))
	gives(t, "in memory", "k,count_all b,1 a,1 B,1 ,1", "g>s", input, step("s", "MemoryGroupBy", byK+fields(of("COUNT_ALL", "s"))))
	gives(t, "in SQL", "first,concat_distinct y,1+2+4+7+10", "g>s", input,
		step("s", "GroupBy", fields(of("FIRST", "s"), of("CONCAT_DISTINCT", "n"))))
	gives(t, "all rows", "k,n,s,sum,cum_sum,i ,7,z,7,7,1 a,10,x,10,10,1 b,1,,7,1,1 b,2,y,7,3,2 B,4,x,7,7,3", "g>o>s", input, sort,
		step("s", "GroupBy", "all_rows=«Y» add_linenr=«Y» linenr_fieldname=«i»"+byK+fields(of("SUM", "n"), of("CUM_SUM", "n"))))
	gives(t, "no rows", "count_any", "g>s", grid("g", "k:String"), step("s", "GroupBy", fields(of("COUNT_ANY", ""))))
	gives(t, "always a row", "k,count_any ,0", "g>s", grid("g", "k:String"),
		step("s", "GroupBy", "give_back_row=«Y»"+byK+fields(of("COUNT_ANY", ""))))
	gives(t, "unique and its errors", "k,n,s b,1, a,10,x B,4,x ,7,z / k,n,s b,2,y", "g>u>bad u>good", input,
		step("bad", "Dummy", ""), step("good", "Dummy", ""),
		step("u", "Unique", "reject_duplicate_row=«Y»"+fields("name=«k»")),
		"<step_error_handling><error>source_step=«u» target_step=«bad» is_enabled=«Y»</error></step_error_handling>")

	target := func(name, key, op string) string {
		return fmt.Sprintf("field_name=«n» key_value=«%s» target_name=«%s» target_type=«Integer» target_aggregation_type=«%s»",
			key, name, op)
	}
	const labelled = "key_field=«s»" + byK
	gives(t, "last wins", "k,X a,2 b, a,4", "g>s", grid("g", "k:String|s:String|n:Integer", "a|x|1", "a|x|2", "b|other|3", "a|x|4"),
		step("s", "Denormaliser", labelled+fields(target("X", "x", "-"))))
	gives(t, "other fields", "k,more,X,total,ys a,q,,1,0", "g>s", grid("g", "k:String|s:String|n:Integer|more:String", "a|x|1|p", "a|x||q"),
		step("s", "Denormaliser", labelled+fields(target("X", "x", "-"), target("total", "x", "SUM"), target("ys", "y", "COUNT_ALL"))))
}

func TestJoins(t *testing.T) {
	t.Parallel()
	left, right := grid("l", "k:Number|v:String", "|n", "1.0|a", "3|c", "4|d"),
		grid("r", "k:Integer|v:String", "|N", "1|A", "1|AA", "2|B", "4|")
	gives(t, "lookup", "k,v,w ,n,N 1.0,a,AA 3,c,? 4,d,", "r>j l>j", left, right,
		step("j", "StreamLookup", "from=«r» <lookup><key>name=«k» field=«k»</key><value>name=«v» rename=«w» default=«?» type=«String»</value></lookup>"))
	for kind, want := range map[string]string{"INNER": "", "FULL OUTER": ",,2,B 3,c,, "} {
		gives(t, kind, "k,v,k_1,v_1 ,n,,N 1.0,a,1,A 1.0,a,1,AA "+want+"4,d,4,", "r>j l>j", left, right,
			step("j", "MergeJoin", "join_type=«"+kind+"» step1=«l» step2=«r» <keys_1>key=«k»</keys_1><keys_2>key=«k»</keys_2>"))
	}
}

func TestTextSteps(t *testing.T) {
	t.Parallel()
	one := func(cell string) string { return grid("g", "a:String|z:Integer", cell+"|0") }
	gives(t, "by id", "x,y,z 2,A=1,0", "g>s", one("A=1;B=2"), step("s", "FieldSplitter", "splitfield=«a» delimiter=«;»"+
		fields("name=«x» id=«B=» idrem=«Y» type=«Integer»", "name=«y» id=«A=» type=«String»")))
	gives(t, "enclosed", "x,y,w,z 007,'p:q',none,0", "g>s", one("007:'p:q'::more"),
		step("s", "FieldSplitter", "splitfield=«a» delimiter=«:» enclosure=«'»"+
			fields("name=«x» type=«String»", "name=«y» type=«String»", "name=«w» type=«String» ifnull=«none»")))
	gives(t, "into rows", "a,z,p,n x;'y;z',0,x,1 x;'y;z',0,y;z,2", "g>s", one("x;'y;z'"),
		step("s", "SplitFieldToRows3", "splitfield=«a» delimiter=«;» enclosure=«'» newfield=«p» rownum=«Y» rownum_field=«n»"))
	for options, want := range map[string]string{
		"replace_string=«AB» replace_by_string=«-»": "-··-c", "replace_string=«ab» whole_word=«yes»": "··abc",
		`use_regex=«yes» replace_string=«(a)(b)» replace_by_string=«$2$1»`: "ba··bac",
		`use_regex=«Y» replace_string=«\s*» replace_by_string=«_»`:         "_a_b__a_b_c_",
		"replace_string=«c» replace_field_by_string=«z»":                   "ab··ab0",
	} {
		gives(t, options, "a,z "+want+",0", "g>s", one("ab  abc"), step("s", "ReplaceString", fields("in_stream_name=«a» "+options)))
	}
	gives(t, "JSON in a field", `a,z,n "[1,2]",0,1 "[1,2]",0,2`, "g>s", one("[1,2]"),
		step("s", "JsonInput", "IsInFields=«Y» valueField=«a»"+fields("name=«n» path=«$.[*]» type=«Integer»")))
	gives(t, "select", "c2,copy,a 2.5,2.5,1", "g>s", grid("g", "b|a|c", "2|1|2.5"),
		step("s", "SelectValues", "<fields><field>name=«c»</field>"+
			"<field>name=«c» rename=«copy»</field> select_unspecified=«Y» <remove>name=«b»</remove>"+
			"<meta>name=«c» rename=«c2» type=«Number»</meta><meta>name=«copy» type=«Number»</meta></fields>"))
}

func TestNumberMasks(t *testing.T) {
	t.Parallel()
	for mask, want := range map[string]string{
		"0.00": "0.50 -1234.12 10.00", "#.##": "0.5 -1234.12 10", "#.0#": ".5 -1234.12 10.0", "#": "0 -1234 10",
		"000.0;-000.0": "000.5 -1234.1 010.0",
	} {
		gives(t, mask, "a "+want, "g>s", grid("g", "a:Number", "0.5", "-1234.125", "10"),
			step("s", "SelectValues", "<fields><meta>name=«a» type=«String» conversion_mask=«"+mask+"»</meta></fields>"))
	}
}

func TestCalculator(t *testing.T) {
	t.Parallel()
	input := grid("g", "i:Integer|j:Integer|x:Number|s:String|d:Date:yyyy-MM-dd|e:Date:yyyy-MM-dd HH:mm",
		"7|2|2.345|a1|2025-01-31|2025-02-02 06:30")
	for calculation, want := range map[string]string{
		"DIVIDE i j Number": "3", "DIVIDE x j Number": "1.1725", "ADD i x Number": "9", "MULTIPLY x i Integer": "16",
		"ADD s i String":          "a17",
		"SQUARE_ROOT i - Integer": "3", "PERCENT_1 j i Integer": "28", "ROUND_2 x j Number": "2.35",
		"ROUND_STD_2 x j Number": "2.35", "ROUND_1 x - Integer": "2",
		"REMAINDER i j Integer": "1", "NVL s i String": "a1", "GET_ONLY_DIGITS s - Integer": "1", "STRING_LEN s - Integer": "2",
		"LEVENSHTEIN_DISTANCE s s Integer": "0",
		"ADD_MONTHS d j Date":              "2025/03/31·00:00:00.000", "ADD_DAYS d j Date": "2025/02/02·00:00:00.000",
		"ADD_SECONDS e i Date": "2025/02/02·06:30:07.000",
		"ADD_HOURS d j Date":   "2025/01/31·02:00:00.000", "REMOVE_TIME_FROM_DATE e - Date": "2025/02/02·00:00:00.000",
		"DAY_OF_WEEK e - Integer":  "1",
		"WEEK_OF_YEAR d - Integer": "5", "WEEK_OF_YEAR e - Integer": "6", "YEAR_OF_DATE_ISO8601 e - Integer": "2025",
		"ADD_MINUTES e j Date":  "2025/02/02·06:32:00.000",
		"DATE_DIFF e d Integer": "2", "DATE_DIFF_HR e d Integer": "54", "DAY_OF_YEAR e - Integer": "33", "CONSTANT 1.50 - Number": "1.50",
	} {
		p := strings.Fields(calculation)
		gives(t, calculation, "out "+want, "g>c>s", input, step("s", "SelectValues", fields("name=«out»")), step("c", "Calculator",
			fmt.Sprintf("<calculation>field_name=«out» calc_type=«%s» field_a=«%s» field_b=«%s» value_type=«%s»</calculation>",
				p[0], p[1], p[2], p[3])))
	}
}

func TestNormaliserPlacesFieldsAsEachToolDoes(t *testing.T) {
	t.Parallel()
	text := transformation("g>s", grid("g", "a:String|b:Integer|c:Number:0.0|d:Boolean", "p|2|3|true"),
		step("s", "Normaliser", "typefield=«t»"+
			fields("name=«a» value=«A» norm=«x»", "name=«b» value=«A» norm=«y»", "name=«d» value=«B» norm=«y»", "name=«c» value=«B» norm=«x»")))
	checkDamaged(t, text)
	for path, want := range map[string]string{write(t, "t.ktr", text): "B,Y,3", write(t, "t.hpl", asHop.Replace(text)): "B,3,Y"} {
		if got := byValue(t, rows(t, path)[0]); got != strings.ReplaceAll("t,x,y\nA,p,2\n"+want, ",", "|") {
			t.Errorf("%s gave %q; want its last row to be %s", path, got, want)
		}
	}
}
