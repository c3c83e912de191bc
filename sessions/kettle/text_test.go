package kettle_test

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"hash/adler32"
	"hash/crc32"
	"strings"
	"testing"
)

func TestConcatFields(t *testing.T) {
	t.Parallel()
	concat := func(options, target string, declared ...string) string {
		if declared != nil {
			options += fields(declared...)
		}
		return step("s", "ConcatFields", "separator=«;» enclosure=«'» "+options+
			"<ConcatFields>targetFieldName=«"+target+"» removeSelectedFields=«Y»</ConcatFields>")
	}
	input := grid("g", "a:String|i:Integer: #|d:Date:dd/MM/yyyy", " x;y |7|02/01/2025", "|-7|")
	gives(t, "all fields", "a ·x;y·;·7;02/01/2025 ;-·7;", "g>s", input, concat("", "a"))
	gives(t, "trimmed", "d,c 02/01/2025,x;y;7 ,-;-·7", "g>s", input,
		concat("", "c", "name=«a» trim_type=«both» nullif=«-»", "name=«i» trim_type=«left»"))
	masked := []string{"name=«a» length=«3» trim_type=«left»", "name=«d» format=«yyyy»"}
	givesIn(t, ".ktr", "own masks", "i,c 7,'x;y';2025 -7,;", input, concat("enclosure_fix_disabled=«N»", "c", masked...))
	givesIn(t, ".hpl", "own masks", "i,c 7,x;y·;02/01/2025 -7,;", input, concat("enclosure_fix_disabled=«N»", "c", masked...))
	quotes := grid("g", "a:String|b:String", "it's|")
	givesIn(t, ".ktr", "forced", "c 'it''s';", quotes, concat("enclosure_forced=«Y»", "c"))
	givesIn(t, ".hpl", "forced", "c 'it's';''", quotes, concat("force_enclosure=«Y»", "c"))
	givesIn(t, ".hpl", "skipped", "c 'it's'", quotes, concat("force_enclosure=«Y» skip_value_empty=«Y»", "c"))
}

func TestStringOperations(t *testing.T) {
	t.Parallel()
	input := grid("g", "a:String", "\t o'NEIL-maß_x 7\u3000", "12", " ")
	for options, want := range map[string]string{
		"trim_type=«both» lower_upper=«upper»":                                     "O'NEIL-MASS_X·7 12 ",
		"trim_type=«both» init_cap=«yes» digits=«remove_digits»":                   "O'Neil-Maß_x·  ",
		"trim_type=«both» padding_type=«left» pad_char=«0» pad_len=«4»":            "o'NEIL-maß_x·7 0012 ",
		"trim_type=«both» padding_type=«left» pad_char=«ab» pad_len=«5»":           "o'NEIL-maß_x·7 bab12 ",
		"trim_type=«both» padding_type=«right» pad_char=«ab» pad_len=«5»":          "o'NEIL-maß_x·7 12aba ",
		"trim_type=«both» mask_xml=«escapesql» remove_special_characters=«espace»": "o''NEIL-maß_x7 12 ",
		"digits=«digits_only» init_cap=«no» mask_xml=«none»":                       "7 12 ",
	} {
		gives(t, options, "a "+want, "g>s", input, step("s", "StringOperations", fields("in_stream_name=«a» "+options)))
	}
	gives(t, "from the row as it came", "a,b,c X,x,x", "g>s", grid("g", "a:String", "x"), step("s", "StringOperations",
		fields("in_stream_name=«a» lower_upper=«upper»", "in_stream_name=«a» out_stream_name=«b»",
			"in_stream_name=«a» out_stream_name=«c» trim_type=«left»")))
}

func TestStringsCut(t *testing.T) {
	t.Parallel()
	for bounds, want := range map[[2]int]string{
		{0, 3}: "007 北京", {3, 9}: "abc ", {3, 1}: " ", {2, 0}: " ", {0, 0}: "007abc 北京", {0, -3}: "abc 北京",
		{-1, -4}: "7ab 北", {-4, -1}: " ", {1, -1}: "007abc 北京",
	} {
		gives(t, fmt.Sprint(bounds), "a "+want, "g>s", grid("g", "a:String", "007abc", "北京"),
			step("s", "StringCut", fields(fmt.Sprintf("in_stream_name=«a» cut_from=«%d» cut_to=«%d»", bounds[0], bounds[1]))))
	}
}

func TestRegexEvaluation(t *testing.T) {
	t.Parallel()
	input := grid("g", "a:String|k:String", "X-007|old", "x-1 more|old", "|old", "-5|old")
	evaluation := func(script, options string, declared ...string) string {
		return step("s", "RegexEval", "matcher=«a» script=«"+script+"» allowcapturegroups=«Y» "+options+fields(declared...))
	}
	gives(t, "groups", "a,k,ok,k_1,n X-007,old,Y,X,7 x-1·more,old,N,?, ,old,N,, -5,old,Y,?,5", "g>s", input,
		evaluation(`([a-z]*)-(\d+)`, "resultfieldname=«ok» caseinsensitive=«Y»", "name=«k» ifnull=«?»", "name=«n» type=«Integer»"))
	gives(t, "replacing", "a,k X,007 x-1·more,old ,old ,5", "g>s", input, evaluation(`(\w*)-(\d+)`, "replacefields=«Y»", "name=«a»", "name=«k»"))
	gives(t, "a group that is left out", "a,k X-007,X x-1·more,old ,old -5,old", "g>s", input,
		evaluation(`(\w)?-\d+`, "replacefields=«Y»", "name=«k»"))
	var many []string
	for _, name := range "bcdefghijkl" {
		many = append(many, "name=«"+string(name)+"»")
	}
	gives(t, "many groups", "a,b,c,d,e,f,g,h,i,j,k,l 0123456789x,0,1,2,3,4,5,6,7,8,9,x", "g>s", grid("g", "a:String", "0123456789x"),
		evaluation(strings.Repeat("(.)", 11), "", many...))
}

func TestChecksums(t *testing.T) {
	t.Parallel()
	checksum := func(kind, options string) string {
		return step("s", "CheckSum", "resultfieldName=«c» compatibilityMode=«N» checksumtype=«"+kind+"» "+options)
	}
	const hex = "resultType=«hexadecimal» evaluationMethod=«NATIVE_STRINGS»"
	input := grid("g", "s:String|i:Integer|b:Boolean", "北京|01|Y")
	const head, hashed = "s,i,b,c 北京,01,Y,", "北京1true"
	gives(t, "MD5", fmt.Sprintf("%s%x", head, md5.Sum([]byte(hashed))), "g>s", input, checksum("MD5", hex))
	gives(t, "SHA-1", fmt.Sprintf("%s%x", head, sha1.Sum([]byte(hashed))), "g>s", input, checksum("SHA-1", hex))
	bytes := strings.ReplaceAll(strings.Trim(fmt.Sprint(sha256.Sum256([]byte("x"))), "[]"), " ", "-")
	givesIn(t, ".hpl", "bytes", "s,c x,"+bytes+" ,", grid("g", "s:String", "x", ""), checksum("SHA-256", "resultType=«string»"))
	long := strings.Repeat("北京", 400) // Both sums of Adler-32 wrap.
	for kind, sum := range map[string]func([]byte) uint32{"CRC32": crc32.ChecksumIEEE, "ADLER32": adler32.Checksum} {
		gives(t, kind, fmt.Sprint("s,i,b,c 北京,1,Y,", sum([]byte(hashed))), "g>s", input, checksum(kind, hex))
		givesIn(t, ".hpl", kind, fmt.Sprintf("s,c 007,%d , %s,%d", sum([]byte("007")), long, sum([]byte(long))),
			grid("g", "s:String", "007", "", long), checksum(kind, hex))
		givesIn(t, ".hpl", kind, fmt.Sprint("i,c 12,", sum([]byte("12"))), grid("g", "i:Integer", "12"), checksum(kind, hex))
	}
	gaps := grid("g", "a:String|b:String", "|x", "|")
	givesIn(t, ".hpl", "nulls", fmt.Sprintf("a,b,c ,x,%x ,,", md5.Sum([]byte("x"))), gaps, checksum("MD5", hex))
	givesIn(t, ".ktr", "nulls", fmt.Sprintf("a,b,c ,x,%x ,,%x", md5.Sum([]byte("null-x")), md5.Sum([]byte("null-null"))), gaps,
		checksum("MD5", hex+" fieldSeparatorString=«-»"))
	givesIn(t, ".ktr", "bytes of values", fmt.Sprintf("%s%x", head, md5.Sum([]byte(hashed))), input,
		checksum("MD5", "resultType=«hexadecimal» oldChecksumBehaviour=«N»"))
}
