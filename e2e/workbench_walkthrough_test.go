package e2e

import (
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"decant/sources/database/dbtest"
)

// showsRows waits for a grid that has the header and rows of some CSV.
func (s *screen) showsRows(text string) *screen {
	s.t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		s.t.Fatal(err)
	}
	var phrases []string
	for _, record := range records {
		for i, cell := range record {
			if cell == "" {
				record[i] = "∅"
			}
		}
		phrases = append(phrases, strings.Join(record, " "))
	}
	// A sign before a column's name says that the step added or changed it.
	s.until(phrases[0], func(text string) bool {
		return strings.Contains(strings.NewReplacer("+", "", "*", "").Replace(text), phrases[0])
	})
	return s.shows(append(phrases[1:], fmt.Sprintf("× %d column", len(records[0])), fmt.Sprintf("· %d row", len(records)-1), "exact")...)
}

// saves saves under the name that is proposed, and quits.
func (s *screen) saves(name string) {
	s.t.Helper()
	s.press(ctrlS).shows("Save the recipe", name).press(enter).shows("decant run " + name).press("q")
	if status := s.exits(); status != 0 {
		s.t.Fatalf("exit status %d", status)
	}
}

func expectRows(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("the replay gave\n%s\nand the preview\n%s", got, want)
	}
}

func TestWorkbenchWideToLongByKeys(t *testing.T) {
	t.Parallel()
	db, folder := dbtest.MariaDB(t), t.TempDir()
	var months, values string
	want := "catalogid,catalogname,month,count\n"
	for month := 1; month <= 12; month++ {
		months += fmt.Sprintf(", month%d bigint", month)
		values += fmt.Sprintf(", %d", month*11)
		want += fmt.Sprintf("007,栏目一,%d,%d\n", month, month*11)
	}
	db.Run(t, "CREATE TABLE agenda (n int); CREATE TABLE catalog_traffic (catalogid varchar(9) PRIMARY KEY, catalogname varchar(9)"+months+");"+
		"INSERT INTO catalog_traffic VALUES ('007', '栏目一'"+values+");"+
		"CREATE USER IF NOT EXISTS etl@'%' IDENTIFIED BY 'p@ss:w/rd'; GRANT SELECT ON *.* TO etl@'%'")

	s := openScreen(t, folder)
	s.shows("database").press("database", enter).shows("Connect to a database")
	s.press(strings.Replace(db.URL, db.Name+"@", "etl@", 1), tab, "wrong", enter).shows("Access denied")
	s.press(ctrlU, "p@ss:w/rd", enter).shows("2 tables").press("traffic", enter).shows("1 row × 14 columns")
	s.press("a", "列转行", enter).shows("Columns to rows month*", `Name pattern month(\d+)`, "Values go in count")
	s.press(enter).lacks("Name pattern").showsRows(want).saves("catalog_traffic.yaml")

	if saved := readFile(t, folder, "catalog_traffic.yaml"); strings.Contains(saved, "w/rd") {
		t.Errorf("the password was saved:\n%s", saved)
	}
	expectRows(t, replay(t, folder, []string{"MYSQL_PWD=p@ss:w/rd"}, "catalog_traffic.yaml"), want)
}

func TestWorkbenchKeysAndValuesByKeys(t *testing.T) {
	t.Parallel()
	db, folder := dbtest.MariaDB(t), t.TempDir()
	db.Run(t, "CREATE TABLE person (id int PRIMARY KEY, name varchar(9), age int);"+
		"INSERT INTO person VALUES (2, '小林', NULL), (1, 'Ada', 36), (3, 'Noor', 9)")
	const want = "key,values\nid,\"1,2,3\"\nname,\"Ada,小林,Noor\"\nage,\"36,9\"\n"

	s := openScreen(t, folder, db.URL)
	s.shows("1 table").press("query", enter).shows("A SELECT").press("select * from person order by id", enter).shows("3 rows × 3 columns")
	s.press("a", "melt", enter).shows("9 rows × 2 columns").press(enter)
	s.press("a", "group", enter).shows("concat").press(enter).lacks("Work out").showsRows(want).saves("recipe.yaml")
	expectRows(t, replay(t, folder, nil, "recipe.yaml"), want)
}

func TestWorkbenchNestedJSONByKeys(t *testing.T) {
	t.Parallel()
	const pages = `{"count":3,"items":[{"form":{"title":"出差","details":[{"kind":"bus","fee":2.50},{"kind":"inn","fee":80}]}},` +
		`{"form":{"title":"草稿","details":[]}}]}{"count":3,"items":[{"form":{"title":"Tea","details":[{"fee":4}]}}]}`
	const want = "count,title,kind,fee\n3,出差,bus,2.50\n3,出差,inn,80\n3,草稿,,\n3,Tea,,4\n"
	folder := folderWith(t, "pages.json", pages, "later.json", `{"items":[{"form":{"title":"B","details":[{"kind":"x","fee":1}]}}],"count":1}`)

	s := openScreen(t, folder, "pages.json")
	s.shows("3 rows × 2 columns").press("p").shows("filename pages.json").press(enter).lacks("Time zone")
	s.press("e").shows("${filename}").moveTo("Columns to take")
	s.press("count", tab, "$.count", tab, "title", tab, "$.items..form.title", tab, "details", tab, "$.items..form.details")
	s.shows("count title details").press(enter).lacks("Columns to take")
	s.press("a", "extract", enter).shows("column details").press(enter).lacks("JSON column").showsRows(want).saves("pages.yaml")

	expectRows(t, replay(t, folder, nil, "pages.yaml"), want)
	expectRows(t, replay(t, folder, nil, "pages.yaml", "--set", "filename=later.json"), "count,title,kind,fee\n1,B,x,1\n")
}

// moveTo goes down a form to the named field, past fields of one row.
func (s *screen) moveTo(field string) *screen {
	s.t.Helper()
	s.shows("esc back") // the form is open
	for tries := 0; !strings.Contains(squeeze(s.text()), "▸ "+field); tries++ {
		before := fieldInFocus(s.text())
		s.press(down).until("another field", func(string) bool { return fieldInFocus(s.text()) != before })
		if tries > 50 {
			s.t.Fatalf("no field %s:\n%s", field, s.text())
		}
	}
	return s
}

// fieldInFocus returns the label of a form's field in focus. The rest of a screen also changes as previews arrive.
func fieldInFocus(text string) string {
	label, _, _ := strings.Cut(text[strings.LastIndex(text, "▸ ")+1:], "  ")
	return label
}

func TestWorkbenchEditingSteps(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "城市,qty\n北京,5\nOslo,20\nPune,11\n", "r.yaml", `# Weekly.
version: 1
source: {file: in.csv} # from the depot
steps:
  # small orders are noise
  - filter: {where: qty > 9}
  - sort: {by: [qty]}
`)
	s := openScreen(t, folder, "r.yaml").showsRows("城市,qty\nPune,11\nOslo,20\n")
	s.press("[").shows("step 1 of 2").press("x").shows("off", "北京 5").press("x").lacks("北京")
	s.press("e", backspace, "15").shows("1 row × 2 columns").press(escape).shows("2 rows × 2 columns")

	s.press("[").shows("北京 5").press(right, "a", "rename", enter, tab, ctrlU, "n", enter)
	s.shows("Rename", `step 2: no column "qty"`, "✗", "Sort by qty")
	s.press("}", "}").showsRows("城市,n\nPune,11\nOslo,20\n").lacks("✗")
	s.press("d").lacks("Rename").press("u").shows("Rename").press("U").lacks("Rename").press("u").shows("Rename")
	s.press(ctrlS).shows("decant run r.yaml").press("q").exits()

	saved := readFile(t, folder, "r.yaml")
	for _, kept := range []string{"# Weekly.", "# from the depot", "# small orders are noise\n  - filter", "qty: integer"} {
		if !strings.Contains(saved, kept) {
			t.Errorf("the saved recipe lacks %q:\n%s", kept, saved)
		}
	}
	expectRows(t, replay(t, folder, nil, "r.yaml"), "城市,n\nPune,11\nOslo,20\n")
}

func TestWorkbenchDemos(t *testing.T) {
	t.Parallel()
	for demo, want := range map[string]string{"wide": "72 rows × 4 columns", "keys": "小林,Ada,阿杰,Noor", "nested": "4 上海出差 酒店 420.50"} {
		t.Run(demo, func(t *testing.T) {
			t.Parallel()
			openScreen(t, t.TempDir(), "demo").shows("Nested JSON").press(demo, enter).shows(want, "exact")
		})
	}
}
