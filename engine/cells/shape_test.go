package cells

import (
	"math/rand/v2"
	"testing"
	"time"

	"decant/engine/rel"
)

func TestShapesAgreeWithTheScanner(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	const signs = "0123456789-:T /\xb0\xff"
	for i := range 30000 {
		moment := time.Unix(random.Int64N(4e11)-7e10, int64(i%2*random.IntN(1e9))).UTC()
		if got := string(AppendTimestamp(AppendDate(nil, moment), moment)); got != moment.Format(DateLayout)+moment.Format(TimestampLayout) {
			t.Fatalf("%v is written %s", moment, got)
		}
		text := moment.AppendFormat(nil, []string{time.DateOnly, time.DateTime, "2006-01-02T15:04:05"}[i%3])
		text[random.IntN(len(text))] = signs[random.IntN(len(signs))]
		var got, want DateTime
		if ok := got.Parse(text); ok != want.scan(text) || ok && got != want {
			t.Fatalf("%q is read as %v, %t, want %v", text, got, ok, want)
		}
	}
}

func TestShapeOfAFormat(t *testing.T) {
	var read DateTime
	if !NewShape("%d日%m月%Y %H:%M").Parse([]byte("29日02月2024 23:59"), &read) || read.Wall(rel.Plain, nil) != time.Date(2024, 2, 29, 23, 59, 0, 0, time.UTC) {
		t.Errorf("read %v", read)
	}
	for _, format := range []string{"%Y-%m", "%Y%m%d%d", "%Y%m%d%z", "%Y%m%d%", "%y%m%d", "%Y%-m%d"} {
		if NewShape(format) != nil {
			t.Errorf("%s has a shape", format)
		}
	}
}
