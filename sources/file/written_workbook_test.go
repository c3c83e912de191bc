package file

import (
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/xuri/excelize/v2"

	"decant/engine/rel"
)

func TestAWrittenWorkbookShowsCellsAsTheyWere(t *testing.T) {
	amounts := func(unit string, scale int) rel.Type {
		return rel.Type{Kind: rel.Decimal, Scale: scale, Amounts: true, Unit: unit}
	}
	schema := rel.Schema{
		{Name: "city", Type: rel.Of(rel.Text)}, {Name: "usd", Type: amounts("$", 2)}, {Name: "eur", Type: amounts("€", 2)},
		{Name: "share", Type: amounts("%", 3)}, {Name: "net", Type: rel.Exact(2)},
	}
	rows := [][]string{{"内蒙古自治区呼和浩特", "$1,200.50", "12.50 €", "12.5%", "3.10"}, {"Oslo", "-$3.00", "7", "100.0%", "2.5"}}
	path := filepath.Join(t.TempDir(), "out.xlsx")
	must(t, writeRows(fieldsFor(path, "sheet: Sales"), schema, rows))
	book, err := excelize.OpenFile(path)
	must(t, err)
	shown, err := book.GetRows("Sales")
	must(t, err)
	if !reflect.DeepEqual(shown[1:], rows) {
		t.Errorf("it shows %q", shown)
	}
	if width, err := book.GetColWidth("Sales", "A"); err != nil || width != 22 {
		t.Errorf("ten Chinese characters get the width %v, %v", width, err)
	}
	if names := book.GetDefinedName(); len(names) != 1 || names[0].RefersTo != "'Sales'!$A$1:$E$3" {
		t.Errorf("the filter is over %v", names)
	}
	check(t, fieldsFor(path, ""), "city·usd·eur·share·net / 内蒙古自治区呼和浩特·1200.5·12.5·0.125·3.1 / Oslo·-3·7·1·2.5", "")
}

func TestALateNumberHasRoomInItsColumn(t *testing.T) {
	const late = "123456789012345"
	path := filepath.Join(t.TempDir(), "out.xlsx")
	must(t, writeRows(fieldsFor(path, ""), rel.Schema{{Name: "n", Type: rel.Exact(0)}}, append(slices.Repeat([][]string{{"1"}}, 30_000), []string{late})))
	book, err := excelize.OpenFile(path)
	must(t, err)
	if width, err := book.GetColWidth("Sheet1", "A"); err != nil || int(width) <= len(late) {
		t.Errorf("the width is %v, %v", width, err)
	}
}
