package steps

import "testing"

func TestSnakeCase(t *testing.T) {
	for name, want := range map[string]string{
		"Shop Name": "shop_name", " Unit  Price ($) ": "unit_price", "unitPrice": "unit_price", "OrderID": "order_id",
		"HTTPStatus": "http_status", "userIDs": "user_ids", "URLsFound": "urls_found", "IsActive": "is_active",
		"Q1 Sales": "q1_sales", "Q1Sales": "q1_sales", "B2B": "b2b", "address2": "address2", "2024-01": "2024_01",
		"date.entered": "date_entered", "__x__y": "x_y", "Customer's\nname": "customers_name", "Margin%": "margin_percent",
		"Größe": "größe", "Cafe\u0301 Crème": "café_crème", "ÉtatCivil": "état_civil", "İl": "il", "m²": "m2",
		"金额（元）": "金额_元", "客户ＩＤ": "客户id", "订单\u3000日期": "订单_日期", "कुल राशि": "कुल_राशि", "#": "#",
	} {
		if got := snakeCase(name); got != want || snakeCase(got) != got {
			t.Errorf("%q became %q, and then %q; want %q", name, got, snakeCase(got), want)
		}
	}
}
