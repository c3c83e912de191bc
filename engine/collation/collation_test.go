package collation

import (
	"bytes"
	"strings"
	"testing"

	"decant/engine"
)

func TestKeysRiseWithTheText(t *testing.T) {
	for order, rising := range map[string]string{
		"natural":    "2 10 a a0 a0b a1 A2 a０３ a10 a99999999 a100000000 a12345678901234567890 ab B1 v1.9 v1.10",
		"de":         "a10 a2 Apfel Äpfel apple öl Zoo",
		"sv":         "apple Zoo Äpfel öl",
		"nb":         "apple Zoo Ære øl år",
		"es":         "nube ñu oso",
		"zh":         "Zoo 阿杰 北京 长春 长沙 陈 成都 重庆 李娜 刘 卢 吕 上海 深圳 沈阳 王芳 厦门 张伟",
		"zh_CN":      "阿杰 重庆 李娜 张伟",
		"zh-TW":      "一 三 王 李",
		"zh natural": "2号楼 10号楼 北9 北10 南1",
	} {
		parsed, err := Parse(order)
		if err != nil {
			t.Fatal(err)
		}
		words, column := strings.Fields(rising), engine.NewBuilder(1)
		for _, word := range words {
			column.AddRow([]engine.Cell{column.AddString(word, engine.Bare)}, 0)
		}
		keys := New(parsed).Keys(engine.Vector{}, column.Batch().Columns[0])
		for i := 1; i < len(words); i++ {
			if bytes.Compare(keys.Bytes(i-1), keys.Bytes(i)) >= 0 {
				t.Errorf("%s: %s does not come before %s", order, words[i-1], words[i])
			}
		}
	}
}

func TestOtherWordsAreRefused(t *testing.T) {
	for _, order := range []string{"german", "asc", "xx", "de sv", "true"} {
		if parsed, err := Parse(order); err == nil {
			t.Errorf("%s gave %v", order, parsed)
		}
	}
}
