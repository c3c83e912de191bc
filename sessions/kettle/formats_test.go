package kettle_test

import (
	"path/filepath"
	"testing"

	"decant/engine/spec"
	"decant/sessions/recipe"
)

// transfer copies a source to an output, and returns what that prints.
func transfer(t *testing.T, source, output *spec.Value) string {
	t.Helper()
	printed, err := replay(t, recipe.New(recipe.Source{Fields: source}).WithOutputs(recipe.NewOutput(output)))
	if err != nil {
		t.Fatal(err)
	}
	return printed
}

func beside(path, name string) string { return filepath.Join(filepath.Dir(path), name) }

func orders() string {
	return grid("g", "code:String|sum:Number|day:Date:dd/MM/yyyy|paid:Boolean", "007|2.50|02/01/2025|Y", "|||", "Total|2.50|31/12/2025|N")
}

func TestExcelOutAndIn(t *testing.T) {
	t.Parallel()
	out := write(t, "t.ktr", transformation("g>x", orders(), step("x", "TypeExitExcelWriterStep",
		"header=«Y» makeSheetActive=«Y» startingCell=«A1» <file>name=«book» extension=«xls» sheetname=«订单» if_file_exists=«new»</file>"+
			fields("name=«paid»", "name=«code» title=«编号»", "name=«sum»", "name=«day»"))))
	rows(t, out)
	book := beside(out, "book.xlsx")
	if got := transfer(t, spec.Mapping("file", book, "sheet", "订单", "totals", "keep"), nil); got != "paid,编号,sum,day\ntrue,007,2.5,2025-01-02\nfalse,Total,2.5,2025-12-31\n" {
		t.Errorf("wrote %q", got)
	}
	input := func(options string) string {
		return step("in", "ExcelInput", "<file>name=«"+book+"»</file>"+options+
			fields("name=«c» type=«String»", "name=«n» type=«Integer»", "name=«d» type=«Date» format=«yyyyMMdd»"))
	}
	gives(t, "named sheet", "c,n,d,sheet,row 007,3,20250102,订单,1 Total,3,20251231,订单,2", "",
		input("header=«Y» noempty=«Y» sheetfield=«sheet» rownumfield=«row»"+list("sheet", "name=«订单» startrow=«0» startcol=«1»")))
	gives(t, "all sheets", "c,n,d ,, Total,3,20251231", "", input(list("sheet", "name=«» startrow=«2» startcol=«1»")))
}

func TestParquetOutAndIn(t *testing.T) {
	t.Parallel()
	out := write(t, "t.hpl", asHop.Replace(transformation("g>p", orders(), step("p", "ParquetFileOutput",
		"filename_base=«rows» filename_include_copy=«Y» compression_codec=«SNAPPY»"+
			fields("source_field=«code» target_field=«id»", "source_field=«day»", "source_field=«sum»", "source_field=«paid»")))))
	rows(t, out)
	gives(t, "read", "k,code,day,sum,paid 1,007,2025.01.02,2.5,Y 1,,,, 1,Total,2025.12.31,2.5,N", "g>p>s",
		grid("g", "f:String|k:Integer", beside(out, "rows-00.parquet.snappy")+"|1"),
		step("p", "ParquetFileInput", "filename_field=«f»"+fields("source_field=«id» target_field=«code» target_type=«String»",
			"source_field=«day» target_type=«Date» target_format=«yyyy.MM.dd»", "source_field=«sum» target_type=«Number»",
			"source_field=«paid» target_type=«Boolean»")),
		step("s", "SelectValues", "<fields><remove>name=«f»</remove></fields>"))
}

func TestJSONOutput(t *testing.T) {
	t.Parallel()
	path := write(t, "t.ktr", transformation("g>j", orders(), step("j", "JsonOutput",
		"operation_type=«writetofile» jsonBloc=«data» nrRowsInBloc=«0» <file>name=«out» extension=«js»</file>"+
			fields("name=«code» element=«id»", "name=«sum» element=«sum»", "name=«day» element=«day»", "name=«paid» element=«paid»"))))
	rows(t, path)
	wrote(t, path, "out.js", `{"data":[{"id":"007","sum":2.5,"day":"02/01/2025","paid":true},{"id":null,"sum":null,"day":null,"paid":null},`+
		`{"id":"Total","sum":2.5,"day":"31/12/2025","paid":false}]}`+"\n")
}

func TestXMLInput(t *testing.T) {
	t.Parallel()
	file := write(t, "a.xml", `<shop><order id="01"><who> A </who><line sku="x"><price unit="EUR">1.50</price><tag>a</tag><tag>b</tag></line>
<line sku="y"><price>2</price><tag kind="none"/></line></order><order id="02"/><order id="03"><line sku="z"/></order></shop>`)
	input := func(loop string, declared ...string) string {
		return step("x", "getXMLData", "<file>name=«"+file+"»</file> loopxpath=«"+loop+"»"+fields(declared...))
	}
	gives(t, "lines", "id,who,sku,price,tag 01,·A·,x,1.5,a 01,·A·,y,2, 03,,z,,", "", input("/shop/order/line", "name=«id» xpath=«../@id»",
		"name=«who» xpath=«../who»", "name=«sku» xpath=«sku» element_type=«attribut»", "name=«price» xpath=«price» type=«Number»", "name=«tag» xPath=«./tag»"))
	gives(t, "the element itself", `tag a b `, "", input("/shop/order/line/tag", "name=«tag» xpath=«.»"))
	stops(t, write(t, "t.ktr", transformation("", input("/shop/order", "name=«l» xpath=«line»"))), "l has elements inside it")
}
