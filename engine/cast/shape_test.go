package cast

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ncruces/go-strftime"

	"decant/engine/rel"
)

func TestShapesReadAsTheirFormats(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	const signs = "0123456789-:/. _"
	for _, format := range []string{"%d/%m/%Y", "%Y%m%d", "%m.%d.%Y %H:%M", "%Y%m%d_%H%M%S", "%H:%M:%S %d-%m-%Y", "%Y年%m月%d日"} {
		shaped, err := New(rel.Column{}, rel.Conversion{To: rel.Timestamp, Format: format}, time.UTC)
		if err != nil || shaped.shape == nil {
			t.Fatalf("%s has no shape: %v", format, err)
		}
		plain := *shaped
		plain.shape = nil
		for range 5000 {
			text := strftime.AppendFormat(nil, format, time.Unix(random.Int64N(3e11)-6e10, 0).UTC())
			text[random.IntN(len(text))] = signs[random.IntN(len(signs))]
			got, err := shaped.readFormatted(text)
			if want, failure := plain.readFormatted(text); !got.Equal(want) || (err == nil) != (failure == nil) {
				t.Fatalf("%q in %s is %v, %v; want %v, %v", text, format, got, err, want, failure)
			}
		}
	}
}
