package e2e

import (
	"strings"
	"testing"
)

const shopJSON = `{"shop":"北京店","orders":[{"id":1,"customer":"c2","lines":[{"sku":"茶","n":2},{"sku":"米","n":1}]},` +
	`{"id":2,"customer":"c1","lines":[]}],"customers":{"c1":{"name":"Ada"},"c2":{"name":"小林"}},"staff":[{"name":"Noor"}]}`

func pasted(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

// replaysAs checks that the grid shows some rows, and that the recipe then saved gives them too.
func (s *screen) replaysAs(t *testing.T, folder, name, want string) {
	t.Helper()
	s.showsRows(want).saves(name)
	expectRows(t, replay(t, folder, nil, name), want)
}

func TestWorkbenchTreeWritesPaths(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "shop.json", shopJSON)
	s := openScreen(t, folder, "shop.json").shows("Which list holds the rows?", "customers list by id", "sku 茶, 米", "2 rows × 3 columns")
	s.press("sku", " ").shows("3 rows × 1 column").press("shop", " ").shows("北京店 米")
	s.press(enter).lacks("Which list").press("t").shows("[x] sku", "[x] shop", "[ ] id").press("id", " ", enter).lacks("[x]")
	s.replaysAs(t, folder, "shop.yaml", "shop,sku,id\n北京店,茶,1\n北京店,米,1\n北京店,,2\n")
}

func TestWorkbenchTreeJoinsSiblingLists(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "shop.json", shopJSON)
	s := openScreen(t, folder, "shop.json").shows("Which list")
	s.press("id", " ", "customer", " ", "customers", " ").shows("enter joins orders and customers")
	s.press(enter).shows("100% customer = key", "1 c2 c2 小林").press(enter).lacks("Matches among")
	s.replaysAs(t, folder, "shop.yaml", "id,customer,key,name\n1,c2,c2,小林\n2,c1,c1,Ada\n")
}

func TestWorkbenchSuggestionsLeadTheMenu(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "q1_in,q1_out,q2_in,q2_out,doc,tags,who\n"+
		"1,2,3,NA,\"{\"\"a\"\":7,\"\"b\"\":8}\",x|y,Ada \n5,6,7,8,\"{\"\"a\"\":9}\",z|y,Lin\n")
	s := openScreen(t, folder, "in.csv").shows("2 rows × 7 columns")
	s.press("a").shows("▸ unpivot q1_in … q2_out repeat", "extract doc holds JSON", "split tags holds lists", "clean who has stray spaces",
		"nulls q2_out is numbers but for NA", "shop month1 month2", "shop month count")
	s.press(down, down, down, down, enter).shows("q2_out NA").press(enter).lacks("Words for null")
	s.shows("exact").press("a", enter).shows("4 rows × 6 columns").press(enter).lacks("Name pattern").shows("exact")
	s.press("a", enter).shows("Tick the values in doc").press("a", " ", enter).lacks("Tick the")
	s.shows("Extract", "exact").saves("in.yaml")
	expectRows(t, replay(t, folder, nil, "in.yaml"),
		"a,tags,who,q,in,out\n7,x|y,Ada ,1,1,2\n7,x|y,Ada ,2,3,\n9,z|y,Lin,1,5,6\n9,z|y,Lin,2,7,8\n")
}

func TestWorkbenchOneKeySteps(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "城市,qty,size,x,y\n北京,5,1,a,a\nO'Fallon,20,NA,a,a\n,11,1,a,a\nPune,7,1,a,a\nOslo,9,2,a,a\n")
	s := openScreen(t, folder, "in.csv").shows("5 rows × 5 columns")
	s.press("！").shows("4 rows × 5 columns").lacks("北京 5")
	s.press(right, right, down, "=").shows("2 rows × 5 columns")
	s.press(left, "s").shows("step 3 of 3", "exact").press("O").shows("step 3 of 3", "exact")
	s.press("$", "-").shows("× 4 columns").press("-").shows("× 3 columns", "step 4 of 4")
	s.press("r", ctrlU, "大小", enter).lacks("New name")
	s.replaysAs(t, folder, "in.yaml", "城市,qty,大小\n,11,1\nPune,7,1\n")
}

func TestWorkbenchMergingLookAlikes(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "city\nNew York\nnew  york\nNew York\nNew Yorc\n北京\n北 京\nChicago\nChicgo\n")
	s := openScreen(t, folder, "in.csv").shows("8 rows")
	s.press("m").shows(`[x] "New York" ×2 ← "new␣␣york" ×1`, `[ ] "Chicago" ×1 ← "Chicgo" ×1`)
	s.press(down, tab).shows(`[x] "北 京" ×1 ←`).press(tab, down, " ", enter).lacks("Merge look")
	s.replaysAs(t, folder, "in.yaml", "city\nNew York\nNew York\nNew York\nNew York\n北京\n北京\nChicago\nChicgo\n")
	if saved := readFile(t, folder, "in.yaml"); !strings.Contains(saved, "new  york: New York") {
		t.Errorf("the recipe has no plain map of values:\n%s", saved)
	}
}

func TestWorkbenchChangingTheSourceMapsColumns(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "jan.csv", "city,qty\nOslo,20\nPune,1\n", "二月.csv", "城市,Qty\n上海,30\n北京,40\n广州,2\n",
		"r.yaml", "version: 1\nsource: {file: jan.csv}\nsteps:\n- filter: {where: qty > 9}\n- sort: {by: [city]}\n")
	s := openScreen(t, folder, "r.yaml").shows("1 row × 2 columns")
	s.press("o").shows("二月.csv").press("二", enter).shows("Columns are missing", "qty Qty", "city 城市")
	s.press(enter).lacks("Columns are missing").showsRows("city,qty\n上海,30\n北京,40\n").press(ctrlS).shows("decant run r.yaml")
	expectRows(t, replay(t, folder, nil, "r.yaml"), "city,qty\n上海,30\n北京,40\n")
}

func TestWorkbenchJoinFormAndItsOtherSide(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "orders.csv", "n,客户\n1,c7\n2,c9\n3,c8\n4,c7\n", "people.csv", "id,city,junk\nc7,北京,1\nc8,Oslo,2\n")
	s := openScreen(t, folder, "orders.csv").shows("4 rows")
	s.press("a", "join", enter).shows("enter to browse").press(enter, "peo", enter).shows("75% 客户 = id", "4 rows × 5 columns")
	s.press(ctrlO).shows("n junk").press(ctrlO).shows("客户 id")
	s.press(up, enter).shows("the other side", "2 rows × 3 columns").press("$", "-").shows("× 2 columns")
	s.press(escape).shows("4 rows × 4 columns", "75%").press(enter).lacks("75%")
	s.replaysAs(t, folder, "orders.yaml", "n,客户,id,city\n1,c7,c7,北京\n2,c9,,\n3,c8,c8,Oslo\n4,c7,c7,北京\n")
}

func TestWorkbenchPasteAndChineseInForms(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "城市,数量,备注\n北京,5,a\n上海,20,b\n广州,30,c\n")
	s := openScreen(t, folder, "in.csv").shows("3 rows")
	s.press("a", "筛选", enter, ctrlU, "coalesce(round(").shows("round(number").press(")").shows("coalesce(value, …)")
	// Were the line break lost, the comment would swallow the second condition.
	s.press(ctrlU, pasted("数量 > 9 -- 大单\rand 城市 <> '广州'\r"), enter).shows("1 row × 3 columns")
	s.press("a", "select", enter, ctrlU, pasted("备注\t数量\r"), "，城", tab, enter)
	s.replaysAs(t, folder, "in.yaml", "备注,数量,城市\nb,20,上海\n")
}
