package kettle_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"decant/engine/spec"
	"decant/internal/shareddata"
	"decant/sessions/kettle"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay/replaytest"
)

var shortTag = regexp.MustCompile(`\b(\w+)=«([^»]*)»`)

// step returns a step's XML. In its body, tag=«text» is short for an element.
func step(name, kind, body string) string {
	return fmt.Sprintf("<step><name>%s</name><type>%s</type>%s</step>", name, kind, shortTag.ReplaceAllString(body, "<$1>$2</$1>"))
}

// list wraps each item in a tag, and all of them in that tag's plural.
func list(tag string, items ...string) string {
	return "<" + tag + "s><" + tag + ">" + strings.Join(items, "</"+tag+"><"+tag+">") + "</" + tag + "></" + tag + "s>"
}

func fields(items ...string) string { return list("field", items...) }

// grid returns a Data grid. Its columns are written name:Type:mask, and | stands between cells.
func grid(name, columns string, rows ...string) string {
	var declared []string
	for column := range strings.SplitSeq(columns, "|") {
		parts := append(strings.SplitN(column, ":", 3), "", "")
		declared = append(declared, fmt.Sprintf("name=«%s» type=«%s» format=«%s»", parts[0], parts[1], parts[2]))
	}
	data := ""
	for _, row := range rows {
		data += "<line><item>" + strings.ReplaceAll(row, "|", "</item><item>") + "</item></line>"
	}
	return step(name, "DataGrid", fields(declared...)+"<data>"+data+"</data>")
}

// transformation returns the XML of some steps, with hops written "a>b>c d>c".
func transformation(hops string, parts ...string) string {
	order := ""
	for chain := range strings.FieldsSeq(hops) {
		names := strings.Split(chain, ">")
		for i := range names[1:] {
			order += fmt.Sprintf("<hop><from>%s</from><to>%s</to><enabled>Y</enabled></hop>", names[i], names[i+1])
		}
	}
	return "<transformation><order>" + order + "</order>" +
		shortTag.ReplaceAllString(strings.Join(parts, ""), "<$1>$2</$1>") + "</transformation>"
}

var asHop = strings.NewReplacer("transformation>", "pipeline>", "step>", "transform>", "step1>", "transform1>", "step2>",
	"transform2>", "step_error", "transform_error")

// write puts files, given as names and texts in turn, in a new folder, and returns the first one's path.
func write(t *testing.T, files ...string) string {
	t.Helper()
	folder := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(folder, pair[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, files[0])
}

// rows imports a file, saves the recipe in another folder, and returns what it prints, and then the rows of each end that it does not write.
func rows(t *testing.T, path string) []string {
	t.Helper()
	imported, err := kettle.Import(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	saved := filepath.Join(t.TempDir(), "r.yaml")
	if err := imported.Recipe.MovedTo(saved).Save(); err != nil {
		t.Fatal(err)
	}
	r, err := recipe.Load(saved)
	if err != nil {
		t.Fatal(err)
	}
	runs := []*recipe.Recipe{r}
	for _, end := range imported.Ends[1:] {
		if !slices.ContainsFunc(r.Outputs(), func(output recipe.Output) bool { return output.From == end }) {
			runs = append(runs, r.WithOutputs(recipe.Output{From: end, Fields: spec.Mapping("file", "-")}))
		}
	}
	var printed []string
	for _, r := range runs {
		out, err := replay(t, r)
		if err != nil {
			text, _ := r.Text()
			t.Fatalf("%v\n%s", err, text)
		}
		printed = append(printed, out)
	}
	return printed
}

func replay(t *testing.T, r *recipe.Recipe) (string, error) {
	out, _, err := replaytest.Run(t.Context(), r, planner.Options{})
	return out, err
}

func TestHopPipelinesGiveTheirExpectedRows(t *testing.T) {
	t.Parallel()
	folder := shareddata.Path(t, "hop")
	for pipeline, golden := range map[string]string{
		"0003-field-splitter-delimiter": "split-fields-delimiter", "0006-groupby-basics": "groupby-basic",
		"0019-split-field-to-rows-basic": "", "0020-row-normaliser-multiple-targets": "", "0021-row-denormaliser": "",
		"0030-data-grid": "", "0034-unique-rows": "", "0057-filter-rows-basic": "",
	} {
		t.Run(pipeline, func(t *testing.T) {
			if golden == "" {
				golden = pipeline[len("0000-"):]
			}
			expected, err := os.ReadFile(filepath.Join(folder, "datasets", "golden-"+golden+".csv"))
			if err != nil {
				t.Fatal(err)
			}
			if got, want := byValue(t, rows(t, filepath.Join(folder, pipeline+".hpl"))[0]), byValue(t, string(expected)); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

// byValue returns CSV with every number in one format.
func byValue(t *testing.T, text string) string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, record := range records {
		for i, cell := range record {
			if number, _, err := big.ParseFloat(strings.TrimSpace(cell), 10, 128, big.ToNearestEven); err == nil {
				record[i] = number.Text('f', -1)
			}
		}
		lines = append(lines, strings.Join(record, "|"))
	}
	return strings.Join(lines, "\n")
}

func TestFilesInAndOut(t *testing.T) {
	t.Parallel()
	const here = "${Internal.Entry.Current.Directory}"
	path := write(t, "t.ktr", transformation("in>out",
		"<info><parameters><parameter>name=«DIR» default_value=«"+here+`\data»</parameter></parameters></info>`,
		step("in", "TextFileInput", "separator=«$[09]» enclosure=«\"» header=«Y» nr_headerlines=«2» rownum=«Y» rownum_field=«n»"+
			`<file>name=«${DIR}\a.txt» filemask=«» name=«${DIR}» filemask=«b.*\.txt» type=«CSV»</file>`+fields(
			"name=«who» type=«String» trim_type=«both» repeat=«Y»", "name=«sum» type=«Number» decimal=«,» group=«.» nullif=«n/a»",
			"name=«day» type=«Date» format=«yyyyMMdd»", "name=«ok» type=«Boolean» ifnull=«N»")),
		step("out", "TextFileOutput", "separator=«;» enclosure=«\"» header=«Y» format=«DOS» <file>name=«"+here+"/out.txt»</file>"+fields(
			"name=«n» type=«Integer» format=«000»", "name=«WHO» type=«String»",
			"name=«sum» type=«Number» format=«#,##0.00» decimal=«.» group=«,» nullif=«-»",
			"name=«day» type=«Date» format=«d MMM yyyy»", "name=«ok» type=«Boolean»"))),
		"data/a.txt", "title\nw\tx\ty\tz\n 张 \t1.234,125\t20250102\tyes\n\tN/A\t\t\n\n\t\t\t\n", "data/b1.txt",
		"title\nw\tx\ty\tz\n007\t-0,5\t20251231\t1\n")
	rows(t, path)
	const want = "n;who;sum;day;ok\r\n001;张;1,234.12;2 Jan 2025;Y\r\n002;张;-;;N\r\n003;张;-;;N\r\n004;007;-0.50;31 Dec 2025;Y\r\n"
	if got, err := os.ReadFile(filepath.Join(filepath.Dir(path), "out.txt")); err != nil || string(got) != want {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}

func TestCSVFieldsTakeTheirOwnColumnsAndThenTheOthers(t *testing.T) {
	t.Parallel()
	path := write(t, "t.ktr", transformation("", step("in", "CsvInput",
		"filename=«${Internal.Entry.Current.Directory}${file.separator}a.csv» separator=«,» enclosure=«\"» header=«Y»"+
			fields("name=«renamed»", "name=«a»", "name=«last»"))), "a.csv", "a,b,c\n1,2,3\n")
	if got := rows(t, path)[0]; got != "renamed,a,last\n2,1,3\n" {
		t.Errorf("got %q", got)
	}
}

func TestVariableThatIsAPieceOfSQLIsPasted(t *testing.T) {
	t.Parallel()
	const query = "select * from (select 1 id, 'a' k union select 2, 'b' union select 3, 'c') where k &lt;> '${NOT}' and "
	for condition, value := range map[string]string{"id in (${V})": "1, 2", "k = ${V}": "'b'", "%%V%%": "id = 2", "id = ${V}": "2"} {
		path := write(t, "t.ktr", transformation("",
			"<info>"+list("parameter", "name=«V» default_value=«"+value+"»", "name=«NOT» default_value=«a»")+"</info>",
			"<connection>name=«c» type=«SQLITE» database=«empty.db»</connection>",
			step("in", "TableInput", "connection=«c» variables_active=«Y» sql=«"+query+condition+"»")), "empty.db", "")
		if got := rows(t, path)[0]; got != "id,k\n2,b\n" {
			t.Errorf("%s gave %q", condition, got)
		}
	}
}

func TestPartsOfAKeptFieldComeLast(t *testing.T) {
	t.Parallel()
	path := write(t, "t.hpl", asHop.Replace(transformation("g>s", grid("g", "whole:String|other:String", "'a;b';2|x"),
		step("s", "FieldSplitter", "splitfield=«whole» delimiter=«;» enclosure=«'» keep_split_field=«Y»"+
			fields("name=«p»", "name=«q» type=«Integer»")))))
	if got := rows(t, path)[0]; got != "whole,other,p,q\n'a;b';2,x,'a;b',2\n" {
		t.Errorf("got %q", got)
	}
}

func TestJSONFiles(t *testing.T) {
	t.Parallel()
	paths := fields("name=«id» path=«$.data.[*].the-id» type=«Integer»", "name=«tag» path=«data[*].tag» type=«String»")
	files := []string{"a.json", `{"data":[{"the-id":1,"tag":"x"},{"the-id":2}]}`, "b.json", `{"data":[{"the-id":"3","tag":7}]}`}
	for want, parts := range map[string][]string{
		"id,tag\n1,x\n2,\n3,7\n": {"j", step("j", "JsonInput", "<file>name=«a.json» name=«b.json»</file>"+paths)},
		"k,id,tag\n5,1,x\n5,2,\n6,3,7\n": {"g>j", grid("g", "f:String|k:Integer", "a.json|5", "b.json|6"),
			step("j", "JsonInput", "IsInFields=«Y» IsAFile=«Y» valueField=«f» removeSourceField=«Y»"+paths)},
	} {
		if got := rows(t, write(t, append([]string{"t.ktr", transformation(parts[0], parts[1:]...)}, files...)...))[0]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTablesInAndOut(t *testing.T) {
	t.Parallel()
	path := write(t, "t.ktr", transformation("in>turn>out", "<info>"+list("parameter", "name=«LEAST» default_value=«2»")+"</info>",
		"<connection>name=«c» type=«SQLITE» database=«${Internal.Entry.Current.Directory}/shop.db»</connection>",
		step("in", "TableInput", "connection=«c» variables_active=«Y» limit=«0» sql=«select * from sales where qty >= ${LEAST} and shop &lt;> '${LEAST}' order by shop»"),
		step("turn", "Denormaliser", "key_field=«item» <group><field>name=«shop»</field></group>"+
			fields("field_name=«qty» key_value=«tea» target_name=«tea» target_type=«Integer» target_aggregation_type=«SUM»")),
		step("out", "TableOutput", "connection=«c» table=«totals» truncate=«Y» specify_fields=«Y»"+
			fields("stream_name=«tea» column_name=«n»", "stream_name=«shop» column_name=«shop»"))))
	shop := filepath.Join(filepath.Dir(path), "shop.db")
	for table, text := range map[string]string{"sales": "shop,item,qty\nb,tea,2\na,tea,1\na,tea,3\nb,tea,5\n",
		"totals": "shop,n\nold,0\n"} {
		transfer(t, spec.Mapping("file", write(t, "rows.csv", text)), spec.Mapping("database", shop, "table", table))
	}
	rows(t, path)
	if got := transfer(t, spec.Mapping("database", shop, "table", "totals"), nil); got != "shop,n\na,3\nb,7\n" {
		t.Errorf("got %q", got)
	}
}

func TestPasswordsAreNotCopied(t *testing.T) {
	t.Parallel()
	const secret = "2be98afc86aa7f2e4"
	input := step("in", "TableInput", "connection=«sales db» sql=«select * from ${TABLE}»  variables_active=«Y»")
	parameters := "<info>" + list("parameter", "name=«TABLE» default_value=«t»", "name=«KEY» default_value=«"+secret+"»") + "</info>"
	connection := func(password string) string {
		return "<connection>name=«sales db» server=«db» type=«MYSQL» access=«Native» database=«demo?useSSL=true&amp;password=" + secret +
			"» port=«3306» username=«a@b» password=«" + password + "»</connection>"
	}
	for _, c := range []struct{ variable, path string }{
		{"SALES_DB_PASSWORD_0F75E3DF", write(t, "t.ktr", transformation("", parameters, connection("Encrypted "+secret), input))},
		{"KEY", write(t, "t.ktr", transformation("", parameters, connection("${KEY}"), input))},
		{"SALES_DB_PASSWORD_0F75E3DF", write(t, "sub/t.hpl", asHop.Replace(transformation("", parameters, input)), "metadata/rdbms/sales db.json",
			`{"rdbms":{"MYSQL":{"hostname":"db","port":"3306","databaseName":"demo","attributes":{"EXTRA_OPTION_MYSQL.sslMode":"REQUIRED"},"username":"a@b","password":"`+secret+`"}}}`)},
	} {
		imported, err := kettle.Import(c.path, nil)
		if err != nil {
			t.Fatal(err)
		}
		text, _ := imported.Recipe.Text()
		notes := strings.Join(imported.Notes, "\n")
		if strings.Contains(string(text)+notes, secret) || !strings.Contains(notes, "variable "+c.variable) {
			t.Errorf("the notes are %s, and the recipe\n%s", notes, text)
		}
		for _, want := range []string{"${env:" + c.variable + "}", "mysql://a%40b@db:3306/demo?sslmode=require", "select * from t"} {
			if !strings.Contains(string(text), want) {
				t.Errorf("no %s in\n%s", want, text)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	after := func(kind, body string) string {
		return transformation("g>s", grid("g", "a:String", "x"), step("s", kind, body))
	}
	for says, text := range map[string]string{
		`step "s" (ScriptValueMod)`:  after("ScriptValueMod", ""),
		"option append":              after("TextFileOutput", "separator=«;» <file>name=«o» append=«Y»</file>"),
		"option some_new_option":     after("Dummy", "some_new_option=«Y»"),
		"option collator_enabled":    after("SortRows", fields("name=«a» collator_enabled=«Y»")),
		"3 copies":                   after("Sequence", "valuename=«n» copies=«3»"),
		"calculation SOUNDEX":        after("Calculator", "<calculation>field_name=«b» calc_type=«SOUNDEX» field_a=«a»</calculation>"),
		"aggregate MODE":             after("GroupBy", fields("aggregate=«b» subject=«a» type=«MODE»")),
		`no field "b"`:               after("SelectValues", fields("name=«b»")),
		"regular expression":         after("ReplaceString", fields("in_stream_name=«a» use_regex=«yes» replace_string=«a(?=b)»")),
		"ww in the date mask":        after("SelectValues", "<fields><meta>name=«a» type=«Date» conversion_mask=«ww»</meta></fields>"),
		"in the locale de":           after("SelectValues", "<fields><meta>name=«a» conversion_mask=«EEE» date_format_locale=«de»</meta></fields>"),
		"--set SEP=":                 after("FieldSplitter", "splitfield=«a» delimiter=«${SEP}»"+fields("name=«b»")),
		`connection "c" is neither`:  after("TableOutput", "connection=«c» table=«t»"),
		"make a loop":                transformation("a>b>a", step("a", "Dummy", ""), step("b", "Dummy", "")),
		"names a step that is not":   transformation("a>b", step("a", "Dummy", "")),
		"t.ktr:2: this is not valid": "<transformation>\n<step></transformation>",
		"invalid character entity":   `<!DOCTYPE t [<!ENTITY x SYSTEM "other.txt">]><transformation>&x;</transformation>`,
		"depth limit":                strings.Repeat("<a>", kettle.MaxDepth+1),
		"larger than the limit":      strings.Repeat(" ", kettle.MaxBytes+1),
		"jobs and workflows":         "<job/>",
	} {
		if _, err := kettle.Import(write(t, "t.ktr", text), nil); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestProblemKeepsItsStepReasonAndHintApart(t *testing.T) {
	t.Parallel()
	text := transformation("g>s", grid("g", "total:String", "x"), step("s", "SelectValues", fields("name=«totl»")))
	_, err := kettle.Import(write(t, "t.ktr", text), nil)
	refusal, ok := errors.AsType[*kettle.Refusal](err)
	if !ok || len(refusal.Problems) != 1 {
		t.Fatalf("got %v, want one problem", err)
	}
	got := refusal.Problems[0]
	if got.Steps[0].Name != `step "s" (SelectValues)` || got.Reason != `there is no field "totl"` || got.Hint != `did you mean "total"?` {
		t.Errorf("got %#v", got)
	}
}

// checkDamaged imports a transformation with each of its tags left out in turn.
// Files are edited by hand, and written by many versions, so any tag may be missing or blank.
func checkDamaged(t *testing.T, text string) {
	t.Helper()
	path := write(t, "t.ktr", "")
	for _, leaf := range regexp.MustCompile(`<\w+>[^<]+</\w+>`).FindAllStringIndex(text, -1) {
		if err := os.WriteFile(path, []byte(text[:leaf[0]]+text[leaf[1]:]), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := kettle.Import(path, nil); err != nil && strings.Contains(err.Error(), "would not be valid") {
			t.Errorf("without %s: %v", text[leaf[0]:leaf[1]], err)
		}
	}
}
