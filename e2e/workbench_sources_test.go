package e2e

import (
	"archive/zip"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/traditionalchinese"

	"decant/sources/database/dbtest"
)

func TestWorkbenchChoosingAMemberAndAnEncoding(t *testing.T) {
	t.Parallel()
	const want = "城市,數量\n臺北,5\n"
	big5, err := traditionalchinese.Big5.NewEncoder().String(want)
	var archive strings.Builder
	writer := zip.NewWriter(&archive)
	for name, text := range map[string]string{"a.csv": "first\n1\n", "b.csv": big5} {
		member, _ := writer.Create(name)
		_, _ = member.Write([]byte(text))
	}
	if err != nil || writer.Close() != nil {
		t.Fatal("no archive", err)
	}
	folder := folderWith(t, "in.zip", archive.String())
	s := openScreen(t, folder).shows("in.zip").press("in.z", enter).shows("Which member", "first")
	s.press(down, enter).shows("This is not UTF-8", "▸ gb18030").press(down).shows("▸ big5", "臺北 5")
	s.press(enter).lacks("gb18030").replaysAs(t, folder, "in.yaml", want)
}

func TestWorkbenchPasswordsAndSavedConnections(t *testing.T) {
	t.Parallel()
	db, folder := dbtest.MariaDB(t), t.TempDir()
	db.Run(t, "CREATE TABLE 订单 (id int PRIMARY KEY, city varchar(9)); INSERT INTO 订单 VALUES (1, '北京'), (2, 'Oslo');"+
		"CREATE USER IF NOT EXISTS clerk@'%' IDENTIFIED BY 's3${cret'; GRANT ALL ON *.* TO clerk@'%'")
	url := strings.Replace(db.URL, db.Name+"@", "clerk@", 1)

	s := openScreen(t, folder, url).shows("Password for mysql://clerk@").press("wrong", enter).shows("Access denied")
	s.press(ctrlU, "s3${cret", enter).shows("1 table").press("save", enter, "店", enter).shows("database: 店")
	s.press(ctrlU, "订单", enter).shows("2 rows").press("!").shows("1 row × 2").autosaves("filter").dies(syscall.SIGKILL)
	if kept := stateOf(t, folder) + readFile(t, folder, ".config", "decant", "connections.yaml"); strings.Contains(kept, "cret") {
		t.Errorf("the password was kept: %s", kept)
	}

	s = openScreen(t, folder, url).shows("Restore them?").press("y").shows("Password for").press("s3${cret", enter).shows("1 row × 2")
	s.press("w", ctrlT, "table", enter).shows("订单_out").press(enter).shows("wrote 1 row to 订单_out")
	s.press("w").shows("订单_out").moveTo("If it exists").press("r", enter).shows("removes the rows").press("y").shows("wrote 1 row")
	s.press(ctrlS, enter).shows("MYSQL_PWD=… decant run 订单.yaml").press("q").exits()
	expectRows(t, replay(t, folder, []string{"MYSQL_PWD=s3${cret"}, url, "--table", "订单_out"), "id,city\n2,Oslo\n")

	openScreen(t, folder).shows("店 mysql://clerk@").press("店", enter).shows("Password for").press("s3${cret", enter).shows("2 tables")
	command := exec.Command(binary, "订单.yaml")
	command.Dir, command.Env = folder, append(environment(folder), "MYSQL_PWD=s3${cret")
	startScreen(t, command, 80, 24).shows("the password in MYSQL_PWD to 127.0.0.1").press("y").shows("1 row × 2")
}

func TestWorkbenchAPagedServiceByKeys(t *testing.T) {
	t.Parallel()
	url, asked := service(t, func(r *http.Request) string {
		offset, _ := strconv.Atoi(r.URL.Query().Get("offset"))
		if r.URL.Query().Get("api_key") != "k-123456" {
			return `{"error":"who?"}`
		}
		if offset >= 2 {
			return `{"total":2,"items":[]}`
		}
		return fmt.Sprintf(`{"total":2,"offset":%d,"items":[{"n":%[1]d,"城市":"北京"}]}`, offset)
	})
	folder := t.TempDir()
	s := openScreen(t, folder).shows("An HTTP service").press("url", enter, url+"/list?api_key=k-123456").shows("ctrl+p paging", "k-123456")
	expectRequests(t, asked, 0)
	s.press(ctrlP).shows("Paging offset", "$.total").press(enter).shows("saved as ${env:", "2 rows × 2 columns")

	s.press("t").shows("[x] 城市", "2 columns · from the first rows")
	before := asked.Load()
	s.press("城市", " ").shows("ctrl+r previews")
	expectRequests(t, asked, before)
	s.press(enter).showsRows("n\n0\n1\n").press(ctrlS, enter).shows("=… decant run")
	saved := readFile(t, folder, "list.yaml")
	_, variable, _ := strings.Cut(saved, "${env:")
	variable, _, _ = strings.Cut(variable, "}")
	if strings.Contains(saved, "k-123456") {
		t.Errorf("the token was saved:\n%s", saved)
	}
	s.shows(variable + "=…")
	expectRows(t, replay(t, folder, []string{variable + "=k-123456"}, "list.yaml"), "n\n0\n1\n")
}

func TestWorkbenchChoosingASheet(t *testing.T) {
	t.Parallel()
	folder, book := t.TempDir(), excelize.NewFile()
	_, err := book.NewSheet("二月")
	if err := errors.Join(err, book.SetSheetCol("Sheet1", "A1", &[]any{"月份", "一月"}), book.SetSheetCol("二月", "A1", &[]any{"城市", "北京"}),
		book.SaveAs(filepath.Join(folder, "in.xlsx"))); err != nil {
		t.Fatal(err)
	}
	s := openScreen(t, folder, "in.xlsx").shows("Which sheet", "一月").press(enter).lacks("Which sheet")
	s.press("o").shows("Another sheet").press(enter).shows("Which sheet").press("二", enter).lacks("Which sheet")
	s.replaysAs(t, folder, "in.yaml", "城市\n北京\n")
}

func TestWorkbenchBrowsingToADatabaseFromARecipeElsewhere(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", cities)
	for _, inner := range []string{"数据", "jobs"} {
		if err := os.Mkdir(filepath.Join(folder, inner), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	replay(t, folder, nil, "in.csv", "-o", "数据/shop.db")
	rewrite(t, folder, "jobs/r.yaml", "version: 1\nsource: {inline: [{城市: 上海, qty: 1}]}\n")
	s := openScreen(t, folder, "jobs/r.yaml").shows("上海").press("o", "nothing.csv", enter).shows("there is no file nothing.csv")
	s.press(ctrlU, "数", enter).shows("▸ shop.db").press(enter).shows("1 table").press(enter).showsRows(cities).press(ctrlS).shows("saved")
	expectRows(t, replay(t, folder, nil, "jobs/r.yaml"), cities)
}

func TestWorkbenchAClusterThatFailsIsToldWithoutItsToken(t *testing.T) {
	t.Parallel()
	url, _ := service(t, func(*http.Request) string { return "no cluster" })
	host, folder := strings.TrimPrefix(url, "http://"), folderWith(t, "in.csv", cities)
	s := openScreen(t, folder, "in.csv").shows("3 rows").press("w", ctrlT, "cluster", enter, host, tab, "t0ken", enter)
	s.shows("Run on sc://"+host+",", "in-out").press(enter).until("the fault", func(text string) bool {
		return strings.Count(text, host) > 1 && !strings.Contains(text, "running on")
	})
	s.press(escape).lacks("Run on").press("q").exits()
	if _, err := os.Stat(filepath.Join(folder, "in-out")); err == nil || strings.Contains(s.sent(), "t0ken") {
		t.Error("the run was made here, or its token was shown")
	}
}

func TestWorkbenchOpeningATransformation(t *testing.T) {
	t.Parallel()
	const transformation = `<transformation><info><name>t</name></info>
<step><name>网格</name><type>DataGrid</type><fields><field><name>城市</name><type>String</type></field></fields>
<data><line><item>北京</item></line></data></step></transformation>`
	folder := folderWith(t, "load.ktr", transformation)
	openScreen(t, folder, "load.ktr").replaysAs(t, folder, "load.yaml", "城市\n北京\n")
}

func TestWorkbenchOpeningATransformationWithATodo(t *testing.T) {
	t.Parallel()
	const transformation = `<transformation><order><hop><from>grid</from><to>my script</to></hop></order>
<step><name>grid</name><type>DataGrid</type><fields><field><name>city</name><type>String</type></field></fields>
<data><line><item>Oslo</item></line></data></step><step><name>my script</name><type>ScriptValueMod</type></step></transformation>`
	openScreen(t, folderWith(t, "load.ktr", transformation), "load.ktr").shows("todo", "ScriptValueMod was not imported", "Oslo")
}
