// Command generate writes the month-end workbook of the examples, with the untidiness of a real one. Its figures are made up.
package main

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/xuri/excelize/v2"
)

func main() {
	book := excelize.NewFile()
	var errs []error
	for month := time.January; month <= time.December; month++ {
		errs = append(errs, addSheet(book, month))
	}
	if err := errors.Join(append(errs, book.DeleteSheet("Sheet1"), book.SaveAs("month-end.xlsx"))...); err != nil {
		log.Fatal(err)
	}
}

func addSheet(book *excelize.File, month time.Month) error {
	rows := [][]any{{"Sales in " + month.String() + " 2025"}, {}}
	if month%4 == 0 {
		rows = append(rows, []any{"Draft: not yet checked"}, nil)
	}
	rows = append(rows, []any{"Sales Region", "Product Name", "Units Sold", "Net Amount"})
	allUnits, allCents := 0, 0
	for r, region := range []string{"North", "South", "华东"} {
		for p, product := range []string{"Tea", "Rice", "Honey"} {
			units := 5 + (7*int(month)+11*r+3*p)%23 + 10*r
			cents := units * []int{1250, 480, 2199}[p]
			row := []any{nil, product, units, float64(cents) / 100}
			if p == 0 { // A region is named once, above its products.
				row[0] = region
			}
			if (int(month)+r+p)%5 == 0 {
				row[1] = product + " "
			}
			rows = append(rows, row)
			allUnits, allCents = allUnits+units, allCents+cents
		}
	}
	rows = append(rows, []any{"Total", nil, allUnits, float64(allCents) / 100}, nil, []any{"Amounts are net of tax."})
	name := month.String()[:3]
	_, err := book.NewSheet(name)
	for i, row := range rows {
		err = errors.Join(err, book.SetSheetRow(name, fmt.Sprintf("A%d", i+1), &row))
	}
	return err
}
