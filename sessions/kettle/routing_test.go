package kettle_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"decant/sessions/kettle"
)

func dummy(name string) string { return step(name, "Dummy", "") }

// errorHop returns the error handling that sends a step's errors to another, with all four fields.
func errorHop(from, to string) string {
	return "<step_error_handling><error>source_step=«" + from + "» target_step=«" + to + "» is_enabled=«Y» nr_valuename=«errors»" +
		" descriptions_valuename=«why» fields_valuename=«fields» codes_valuename=«codes»</error></step_error_handling>"
}

// stops checks that a transformation is imported, and that its run fails.
func stops(t *testing.T, path, says string) {
	t.Helper()
	imported, err := kettle.Import(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	if out, err := replay(t, imported.Recipe); err == nil || !strings.Contains(err.Error(), says) || out != "" {
		t.Errorf("got %q and %v, want an error with %q", out, err, says)
	}
}

func TestSwitchCase(t *testing.T) {
	t.Parallel()
	const hops = "g>s>x s>y s>z"
	switches := func(body string, cases ...string) string {
		for i, c := range cases {
			value, target, _ := strings.Cut(c, ">")
			cases[i] = "value=«" + value + "» target_step=«" + target + "»"
		}
		return step("s", "SwitchCase", "fieldname=«v» default_target_step=«z» "+body+list("case", cases...)) + dummy("x") + dummy("y") + dummy("z")
	}
	words := grid("g", "id:Integer|v:String", "1|ab", "2|b", "3|", "4|07")
	gives(t, "text", "id,v 1,ab 2,b / id,v 2,b / id,v 3, 4,07", hops, words, switches("case_value_type=«None»", "ab>x", "b>x", "b>y", "7>y"))
	gives(t, "null", "id,v 3, / id,v / id,v 1,ab 2,b 4,07", hops, words, switches("", ">x"))
	gives(t, "contains", "id,v 1,ab / id,v 2,b / id,v 3, 4,07", hops, words, switches("use_contains=«Y»", "a>x", "b>y"))
	gives(t, "converted", "v 07 / v 8 / v 9", hops, grid("g", "v:String", "07", "8", "9"), switches("case_value_type=«Integer»", "7>x", "8>y"))
}

func TestAbort(t *testing.T) {
	t.Parallel()
	pipeline := func(threshold string) string {
		return write(t, "t.ktr", transformation("g>f>stop f>out", grid("g", "n:Integer", "1", "2", "3"), textOutput("out"),
			step("f", "FilterRows", "send_true_to=«stop» send_false_to=«out»"+aboveOne),
			step("stop", "Abort", "row_threshold=«"+threshold+"» message=«too many» always_log_rows=«Y» abort_option=«ABORT_WITH_ERROR»")))
	}
	path := pipeline("2")
	rows(t, path)
	wrote(t, path, "out.csv", "n\n1\n")
	path = pipeline("1")
	stops(t, path, "table stop: assert")
	if _, err := os.Stat(filepath.Join(filepath.Dir(path), "out.csv")); err == nil {
		t.Error("the aborted run wrote its output")
	}
}

func TestSetVariablesTakesOneRow(t *testing.T) {
	t.Parallel()
	set := step("s", "SetVariable", "use_formatting=«Y»"+fields("field_name=«n» variable_name=«N»"))
	gives(t, "one", "n 1", "g>s", grid("g", "n:Integer", "1"), set)
	stops(t, write(t, "t.ktr", transformation("g>s", grid("g", "n:Integer", "1", "2"), set)), "assert")
}

func TestStepsThatArePassedOver(t *testing.T) {
	t.Parallel()
	input := grid("g", "k:String|n:Integer", "a|0", "a|2", "b|-1", "a|1")
	const all = "k,n a,0 a,2 b,-1 a,1"
	gives(t, "log", all, "g>s", input, step("s", "WriteToLog", "displayHeader=«Y» limitRows=«Y» limitRowsNumber=«1»"))
	gives(t, "result", all, "g>s", input, step("s", "RowsToResult", ""))
	gives(t, "wait", all, "g>s", input, step("s", "BlockUntilStepsFinish", ""))
}

func TestMergeRows(t *testing.T) {
	t.Parallel()
	const columns = "k:Integer|v:Number|note:String"
	gives(t, "flags", "k,v,note,flag ,1,new,identical 2,1,old,deleted 3,1.50,new,identical 3,,new,changed 3,3,new,new 10,1,new,new", "old>m new>m",
		grid("old", columns, "|1|old", "2|1|old", "3|1.5|old", "3|2|old"),
		grid("new", columns, "|1|new", "3|1.50|new", "3||new", "3|3|new", "10|1|new"),
		step("m", "MergeRows", "reference=«old» compare=«new» <compare/> flag_field=«flag» <keys>key=«k»</keys> <values>value=«v»</values>"))
}

func TestValidator(t *testing.T) {
	t.Parallel()
	input := grid("g", "s:String|n:Integer", "ab|5", "|5", "xyz|10", "ab|")
	rules := "<validator_field>name=«s» null_allowed=«N» max_length=«2» start_string_not_allowed=«x» error_description=«bad»</validator_field>" +
		"<validator_field>name=«n» null_allowed=«Y» data_type=«Integer» data_type_verified=«Y» max_value=«9» error_code=«BIG»</validator_field>"
	const passed = "s,n ab,5 ab, / s,n,errors,why,fields,codes ,5,1,bad,s,KVD001 "
	for name, c := range map[string]struct{ options, want string }{
		"first": {"", "xyz,10,1,bad,s,KVD002"},
		"each":  {"validate_all=«Y»", "xyz,10,1,bad,s,KVD002 xyz,10,1,bad,s,KVD011 xyz,10,1,n·is·greater·than·9,n,BIG"},
		"all":   {"validate_all=«Y» concat_errors=«Y» concat_separator=«|»", "xyz,10,3,bad|bad|n·is·greater·than·9,s|s|n,KVD002|KVD011|BIG"},
	} {
		gives(t, name, passed+c.want, "g>v>bad v>good", input, step("v", "Validator", c.options+rules), dummy("bad"), dummy("good"), errorHop("v", "bad"))
	}
	for rule, want := range map[string]string{
		"<allowed_value>value=«07» value=«b»</allowed_value>":          "07 b",
		"is_sourcing_values=«Y» sourcing_step=«h» sourcing_field=«ok»": "ab",
		"only_numeric_allowed=«Y»":                                     "07",
		"regular_expression=«[a-z]»":                                   "b",
		"min_value=«ab» end_string=«b» min_length=«2»":                 "ab",
	} {
		hops := "g>v>good v>bad"
		if strings.Contains(rule, "sourcing") {
			hops += " h>v"
		}
		got := rows(t, write(t, "t.ktr", transformation(hops, grid("g", "s:String", "07", "ab", "b"), grid("h", "ok:String", "ab", "ab", "7"),
			step("v", "Validator", "<validator_field>name=«s» "+rule+"</validator_field>"), dummy("good"), dummy("bad"), errorHop("v", "bad"))))[0]
		if strings.Join(strings.Fields(got)[1:], " ") != want {
			t.Errorf("%s passed %q, want %s", rule, got, want)
		}
	}
	listed := func(name string) string {
		return "<validator_field>name=«" + name + "» null_allowed=«Y» is_sourcing_values=«Y» sourcing_step=«h» sourcing_field=«ok»</validator_field>"
	}
	gives(t, "grouped limit, leading space and two lists", `n,a,b "333,333",x, / n "111,111" "444,444" "555,555"`, "g>v>good h>v>bad",
		grid("g", "n:Integer:#,##0|a:String|b:String", "111,111|x|x", "333,333|x|", "444,444|x|y", "555,555| x|x"), grid("h", "ok:String", "x", " x"),
		step("v", "Validator", listed("a")+listed("b")+
			"<validator_field>name=«n» data_type=«Integer» conversion_mask=«#,##0» min_value=«200,000»</validator_field>"+
			"<validator_field>name=«a» start_string_not_allowed=« »</validator_field>"),
		dummy("good"), step("bad", "SelectValues", fields("name=«n»")), errorHop("v", "bad"))
	stops(t, write(t, "t.ktr", transformation("g>v", input, step("v", "Validator", rules))), "does not hold")
}
