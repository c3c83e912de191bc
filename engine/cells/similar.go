package cells

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"decant/engine/rel"
)

// Score returns the share of the longer of two texts that needs no edit, out of rel.FullScore.
func Score(edits, length, otherLength int) int {
	longer := max(length, otherLength)
	return rel.FullScore * max(longer-edits, 0) / longer
}

// NameSize is the size of a text that AppendLoose gave, in characters.
type NameSize struct {
	Length int32
	// Common is how many of them are in words that the names of many firms have, and so tell none from another.
	Common int32
}

// commonCredit is how many characters the common words of two names count as, all together.
const commonCredit = 2

// Score returns how alike two names are that lie some edits apart. It leaves most of their common words out of
// the lengths, so it is never higher than the function Score gives.
func (n NameSize) Score(edits int, other NameSize) int {
	discount := max(min(n.Common, other.Common)-commonCredit, 0)
	return Score(edits, int(n.Length-discount), int(other.Length-discount))
}

// commonWords are found anywhere in a name. Of two that start alike, the longer comes first.
const commonWords = `limited incorporated corporation company holdings holding group international enterprises industries
	partners associates services solutions systems technologies technology consulting management investments trading gmbh
	有限 责任 責任 股份 分公司 公司 集团 集團 控股 合伙 企业 企業 株式会社 株式會社 国际 國際 科技 技术 技術 信息 网络 網絡 电子 電子
	贸易 貿易 商贸 商貿 进出口 实业 實業 发展 發展 投资 投資 管理 咨询 服务 服務 工程 建筑 机械 设备 物流 文化 传媒 银行 銀行 中国 中國
	北京 上海 天津 重庆 广州 深圳 杭州 南京 苏州 成都 武汉 西安 东莞 佛山 宁波 青岛 香港 广东 江苏 浙江 山东 省 市`

// commonEndings are too short to be told from a part of another word, except at the end of a name.
var commonEndings = []string{"ltd", "llc", "llp", "inc", "plc", "corp", "pty", "pvt", "pte", "co"}

var commonWordsByStart = sync.OnceValue(func() map[rune][]string {
	byStart := map[rune][]string{}
	for word := range strings.FieldsSeq(commonWords) {
		first, _ := utf8.DecodeRuneInString(word)
		byStart[first] = append(byStart[first], word)
	}
	return byStart
})

// MeasureName measures a text that AppendLoose gave.
func MeasureName(text string) NameSize {
	length := utf8.RuneCountInString(text)
	own, byStart := 0, commonWordsByStart()
	for rest := withoutCommonEndings(text); rest != ""; {
		first, size := utf8.DecodeRuneInString(rest)
		words := byStart[first]
		if at := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(rest, word) }); at >= 0 {
			size = len(words[at])
		} else {
			own++
		}
		rest = rest[size:]
	}
	return NameSize{Length: int32(length), Common: int32(length - own)}
}

func withoutCommonEndings(text string) string {
	for {
		bare := strings.TrimRight(text, ".,")
		at := slices.IndexFunc(commonEndings, func(ending string) bool { return strings.HasSuffix(bare, ending) })
		if at < 0 {
			return text
		}
		text = strings.TrimRight(strings.TrimSuffix(bare, commonEndings[at]), ".,")
	}
}
