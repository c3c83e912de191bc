package kettle_test

import (
	"net"
	"net/url"
	"strings"
	"testing"

	"decant/engine/spec"
	"decant/sessions/kettle"
	"decant/sources/database/dbtest"
)

func TestMain(m *testing.M) {
	defer dbtest.Stop()
	m.Run()
}

// shop writes a transformation beside a SQLite file, whose table items has the rows 1,tea and 2,rice.
func shop(t *testing.T, hops string, parts ...string) (path string, items *spec.Value) {
	t.Helper()
	text := transformation(hops, append(parts, "<connection>name=«c» type=«SQLITE» database=«shop.db»</connection>")...)
	checkDamaged(t, text)
	path = write(t, "t.ktr", text, "items.csv", "id,name,kind\n1,tea,dry\n2,rice,dry\n")
	items = spec.Mapping("database", beside(path, "shop.db"), "table", "items")
	transfer(t, spec.Mapping("file", beside(path, "items.csv")), items.With("keys", spec.Of([]string{"id"})))
	return path, items
}

func keyed(name, kind, options, values string) string {
	return step(name, kind, "connection=«c» "+options+"<lookup>table=«items» <key>name=«k» field=«id» condition=«=»</key>"+values+"</lookup>")
}

func TestKeyedOutputs(t *testing.T) {
	t.Parallel()
	input := grid("g", "k:Integer|v:String", "2|oats", "3|salt", "2|rye", "3|milk")
	const values = "<value>name=«id» rename=«k» update=«N»</value><value>name=«name» rename=«v» update=«Y»</value>"
	for output, want := range map[string]string{
		keyed("o", "InsertUpdate", "", values):            "1,tea,dry\n2,rye,dry\n3,milk,\n",
		keyed("o", "Update", "error_ignored=«Y»", values): "1,tea,dry\n2,rye,dry\n",
		keyed("o", "Delete", "", ""):                      "1,tea,dry\n",
	} {
		path, items := shop(t, "g>o", input, output)
		rows(t, path)
		if got := transfer(t, items, nil); got != "id,name,kind\n"+want {
			t.Errorf("%s left %q, want %q", output, got, want)
		}
	}
	path, _ := shop(t, "g>o", input, keyed("o", "Update", "", values))
	stops(t, path, `no row with the key "3"`)
}

func TestRefusedInputsAndOutputs(t *testing.T) {
	t.Parallel()
	const both = "<value>name=«id» rename=«k»</value><value>name=«name» rename=«v» update=«N»</value>"
	remove := keyed("p", "Delete", "", "")
	for says, parts := range map[string][]string{
		"writes to the same place":     {keyed("o", "Update", "", ""), remove},
		"would not see those rows":     {keyed("o", "DBLookup", "", ""), remove},
		"inserted but not updated":     {keyed("o", "InsertUpdate", "", both), dummy("p")},
		"without their keys":           {keyed("o", "InsertUpdate", "", ""), dummy("p")},
		"option update_bypassed":       {keyed("o", "InsertUpdate", "update_bypassed=«Y»", "<value>name=«id» rename=«k»</value>"), dummy("p")},
		`changes the key "id"`:         {keyed("o", "Update", "", "<value>name=«id» rename=«v»</value>"), dummy("p")},
		"key condition LIKE":           {strings.Replace(remove, "<condition>=", "<condition>LIKE", 1), dummy("o")},
		"would replace all its sheets": {step("o", "TypeExitExcelWriterStep", "header=«Y» <file>name=«b» if_file_exists=«reuse»</file>"), dummy("p")},
	} {
		path, _ := shop(t, "g>o g>p", append(parts, grid("g", "k:Integer|v:String"))...)
		if _, err := kettle.Import(path, nil); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestDatabaseLookup(t *testing.T) {
	t.Parallel()
	input := grid("g", "k:Integer|kind:String", "02|dry", "3|wet", "|")
	const name = "<value>name=«name» rename=«item» default=«none» type=«String»</value>"
	byKind := func(options string) string {
		return step("l", "DBLookup", "connection=«c» <lookup>table=«items» <key>name=«kind» field=«kind» condition=«=»</key>"+options+name+"</lookup>")
	}
	for lookup, want := range map[string]string{
		keyed("l", "DBLookup", "cache=«Y»", name):                 "02,dry,rice\n3,wet,none\n,,none\n",
		keyed("l", "DBLookup", "", "eat_row_on_failure=«Y»"+name): "02,dry,rice\n",
		byKind(""):                  "02,dry,tea\n3,wet,none\n,,none\n",
		byKind("orderby=«id desc»"): "02,dry,rice\n3,wet,none\n,,none\n",
	} {
		path, _ := shop(t, "g>l", input, lookup)
		if got := rows(t, path)[0]; got != "k,kind,item\n"+want {
			t.Errorf("%s gave %q, want %q", lookup, got, want)
		}
	}
	path, _ := shop(t, "g>l>bad l>good", input, keyed("l", "DBLookup", "", name), dummy("bad"), dummy("good"), errorHop("l", "bad"))
	if got := rows(t, path)[1]; got != "k,kind,errors,why,fields,codes\n3,wet,1,No lookup found,,DBL001\n,,1,No lookup found,,DBL001\n" {
		t.Errorf("the error hop got %q", got)
	}
	path, _ = shop(t, "g>l", input, byKind("fail_on_multiple=«Y»"))
	stops(t, path, "does not hold")
}

func TestLookupStopsWhereMySQLsCollationWouldDecide(t *testing.T) {
	t.Parallel()
	db := dbtest.MariaDB(t)
	db.Run(t, "CREATE TABLE items (id varchar(9) PRIMARY KEY, name text); INSERT INTO items VALUES ('a', 'tea'), ('', 'blank')")
	address, err := url.Parse(db.URL)
	if err != nil {
		t.Fatal(err)
	}
	host, port, _ := net.SplitHostPort(db.Address)
	looksUp := func(keys ...string) string {
		return write(t, "t.ktr", transformation("g>l", grid("g", "k:String", keys...), keyed("l", "DBLookup", "", "<value>name=«name»</value>"),
			"<connection>name=«c» type=«MYSQL» server=«"+host+"» port=«"+port+"» database=«"+db.Name+"» username=«"+address.User.Username()+"»</connection>"))
	}
	if got := rows(t, looksUp("a", "b", ""))[0]; got != "k,name\na,tea\nb,\n,\n" {
		t.Errorf("got %q", got)
	}
	stops(t, looksUp("a", "A"), "does not hold")
}
