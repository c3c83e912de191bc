package file

import (
	"fmt"
	"strings"
	"testing"
)

// checkTexts reads each case from a file of a name, as it is found and then as saving pins it. " / " parts the lines.
func checkTexts(t *testing.T, name string, cases []layoutCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			fields := fieldsFor(fileWith(t, name, strings.ReplaceAll(c.text, " / ", "\n")+"\n"), c.fields)
			r := readSource(fields)
			if reason, fails := strings.CutPrefix(c.want, "fails: "); fails {
				if !strings.Contains(r.String(), reason) {
					t.Errorf("got  %.300q\nwant %.300q", r, c.want)
				}
				return
			}
			if r.String() != c.want || !strings.Contains(r.notes(), c.says) {
				t.Fatalf("got  %.300q\nwant %.300q, %q", r, c.want, c.says)
			}
			if again := readSource(r.pinned(fields)).String(); again != c.want {
				t.Errorf("pinned, got %.300q", again)
			}
		})
	}
}

func TestDialectsAreFound(t *testing.T) {
	many := strings.Repeat("1,a,2 / ", 1500)
	checkTexts(t, "in.csv", []layoutCase{
		{"plain quotes", "id\tt\ty / 1\t\"A\t2 / 2\t\"B\" live\t3", "", `id·t·y / 1·"A·2 / 2·"B" live·3`, "plain characters"},
		{"a pair of stray quotes", "id\tt\ty / 1\t\"A\t2 / 2\tB\t3 / 3\t12\"\t4", "", `id·t·y / 1·"A·2 / 2·B·3 / 3·12"·4`, "plain characters"},
		{"such a pair, late", "id,t,y / " + many + `1,"A,2 / 3,12",4`, "", "id·t·y / " + strings.Repeat("1·a·2 / ", 1500) + "1·A,2\n3,12·4", "quote: none"},
		{"an odd quote, late", "id,t,y / " + many + `1,"A" b,2`, "", "fails: escape: none", ""},
		{"an open quote", `k,v / 1,"a / 2,b`, "", "fails: never closed", ""},
		{"single quotes", `id,name / 1,'Lee, Ann' / 2,'O''Hara'`, "", "id·name / 1·Lee, Ann / 2·O'Hara", "quoted with '"},
		{"apostrophes", `id,name / '007,'tis / '008,dogs'`, "", "id·name / '007·'tis / '008·dogs'", ""},
		{"MySQL", `id,t,n / 1,"24\" \\ x\ty",\N / 2,a\,b\ / c,"\N"`, "", "id·t·n / 1·24\" \\ x\ty·␀ / 2·a,b\nc·\\N", "escapes"},
		{"nulls among numbers", "id\tyear / a\t\\N / b\t1999 / c\t\\N", "", "id·year / a·␀ / b·1999 / c·␀", "escapes"},
		{"a lone null", `id,v / a,\N / b,5`, "", `id·v / a·\N / b·5`, ""},
		{"folders", `p,q / "C:\dir\",C:\new\ / "D:\temp\",x`, "", `p·q / C:\dir\·C:\new\ / D:\temp\·x`, ""},
		{"loose quotes", `"id","t","n" / "1","He said "no", and left","a ""b""" / "2","12"","x" / "3","two / lines","y"`, "",
			"id·t·n / 1·He said \"no\", and left·a \"b\" / 2·12\"·x / 3·two\nlines·y", "not doubled"},
		{"wrapped rows", `"id,t,n" / "1,""a, b"",2" / "2,c,3"`, "", "id·t·n / 1·a, b·2 / 2·c·3", "whole row"},
		{"some wrapped rows", `id,t,n / "1,""a, b"",2" / 2,c,3`, "", "id·t·n / 1·a, b·2 / 2·c·3", "whole row"},
		{"one quoted column", `"Last, First" / "Lee, Ann" / "Tran, Bo"`, "", "Last, First / Lee, Ann / Tran, Bo", ""},
		{"single spaces", `x y name / 1 2.5 "a b" / 3 4 c`, "", "x·y·name / 1·2.5·a b / 3·4·c", "spaces"},
		{"runs of spaces", "# x y /   1.5   2 /  10.5\t 3 ", "", "x·y / 1.5·2 / 10.5·3", "spaces"},
		{"runs of tabs", "name\t\tn / Ann Lee\t1 / Bo\t\t\t2", "", "name·n / Ann Lee·1 / Bo·2", "run of tabs"},
		{"words of one column", "full name / Ann Lee / Bo Tran", "", "full name / Ann Lee / Bo Tran", ""},
		{"phone numbers", "phone / 49 30 1234 / 49 40 5678", "", "phone / 49 30 1234 / 49 40 5678", ""},
		{"another delimiter in the header", "a,b,c / 1;2;3 / 4;5;6", "", "a·b·c / 1·2·3 / 4·5·6", "another delimiter"},
		{"spaces in the header", "x y / 1\t2 / 3\t4", "", "x·y / 1·2 / 3·4", "another delimiter"},
		{"a name short", "s1;s2 / a;1,5;2 / b;3,5;4", "", "column_1·s1·s2 / a·1,5·2 / b·3,5·4", ""},
		{"a header after #", "# by Ann / #id,v / 1,2 / 3,4", "", "#id·v / 1·2 / 3·4", ""},
		{"a wrong quote", "a,b", "quote: ab", "fails: quote is none", ""},
	})
}

func TestDialectsHoldAcrossBlocks(t *testing.T) {
	const rows = 30_000
	for name, row := range map[string][2]string{
		"backslash": {"%d,\"a\\\"\\\nb\",c\\\nd\n", "%d·a\"\nb·c\nd"},
		"loose":     {"%d,\"a \"b\" c\",\"d\ne\"\n", "%d·a \"b\" c·d\ne"},
		"single":    {"%d,'a,\n\"b','c'\n", "%d·a,\n\"b·c"},
	} {
		var text, want strings.Builder
		for i := range rows {
			fmt.Fprintf(&text, row[0], i)
			fmt.Fprintf(&want, " / "+row[1], i)
		}
		if got := readSource(fieldsFor(fileWith(t, "in.csv", "n,s,t\n"+text.String()), "")).String(); got != "n·s·t"+want.String() {
			t.Errorf("%s: got %.200q", name, got)
		}
	}
}

func TestAlignedColumnsAreFound(t *testing.T) {
	const processes = "USER   VSZ   RSS TTY     TIME CMD / root  1670 11000 ?       0:05 init -x / root     0     0 ?       0:00 kthread / ann    789  4567 pts/0  10:00 ps / "
	const people = "NAME      STATE   SUM / Ann Lee   WA     12.5 / "
	checkTexts(t, "in.txt", []layoutCase{
		{"an empty cell", people + "Bo                  8", "", "NAME·STATE·SUM / Ann Lee·WA·12.5 / Bo·␀·8", ""},
		{"ps", "  PID TTY          TIME CMD /     1 ?        00:00:01 init -x / 12345 pts/0    00:00:00 ps", "",
			"PID·TTY·TIME·CMD / 1·?·00:00:01·init -x / 12345·pts/0·00:00:00·ps", ""},
		{"df", "Filesystem  Size  Used Use% Mounted on / overlay      98G   12G  13% /a / tmpfs        64M     0   0% /dev", "",
			"Filesystem·Size·Used·Use%·Mounted on / overlay·98G·12G·13%·/a / tmpfs·64M·0·0%·/dev", ""},
		{"ps with a row that is too wide", "USER   VSZ   RSS TTY    CMD / root  1670 11000 ?      init / root     0     0 ?      kthread / ann   4567 234567 pts/0 vi / ann    789  4567 pts/0  ps", "",
			"USER·VSZ·RSS·TTY·CMD / root·1670·11000·?·init / root·0·0·?·kthread / ann·4567·234567·pts/0·vi / ann·789·4567·pts/0·ps", ""},
		{"ps with a row that is pushed aside", processes + "ann  45678901 234567 pts/0 1:23 vi a  b", "format: fixed",
			"USER·VSZ·RSS·TTY·TIME·CMD / root·1670·11000·?·0:05·init -x / root·0·0·?·0:00·kthread / ann·789·4567·pts/0·10:00·ps / ann·45678901·234567·pts/0·1:23·vi a  b", ""},
		{"such a row with a word too many", processes + "Ann Lee 45678901 234567 pts/0 1:23 vi", "format: fixed", "fails: runs over the edge", ""},
		{"a page number above the header", "item          kind     sum / item 1        k        120 /  / Page 1 of 9 / item          kind     sum / item 2        k         80 / item 3        k          5", "",
			"item·kind·sum / item 1·k·120 / item 2·k·80 / item 3·k·5", "between pages"},
		{"kubectl", "NAME    RESTARTS      NOMINATED NODE / web-1   2 (3h ago)    <none> / db      0             <none>", "",
			"NAME·RESTARTS·NOMINATED NODE / web-1·2 (3h ago)·<none> / db·0·<none>", ""},
		{"psql", " id | name / ----+------ /   1 | a|b /   2 | / (2 rows)", "", "id·name / 1·a|b / 2·␀", ""},
		{"mysql", "+----+------+ / | id | name | / +----+------+ / |  1 | 张三 | / |  2 | Bo   | / +----+------+ / 2 rows in set (0.00 sec)", "",
			"id·name / 1·张三 / 2·Bo", ""},
		{"a report", "FIRST BANK OF SOMEWHERE     Page 1 /  / Date        Payee         Amount / ----------  ----------  -------- / " +
			"2025-03-01  Corner shop     4.50 / 2025-03-02  Cafe        1,003.00 /             Total       1,007.50 /  / Printed on 3 March by the bank", "",
			"Date·Payee·Amount / 2025-03-01·Corner shop·4.50 / 2025-03-02·Cafe·1,003.00", "total"},
		{"wide characters", "姓名      城市  金额 / 欧阳小明  北京    12 / Bo        Rome     3", "", "姓名·城市·金额 / 欧阳小明·北京·12 / Bo·Rome·3", ""},
		{"a late row over an edge", people + strings.Repeat("Bo        IL        8 / ", 1500) + "Cy de la Pazzo WA   1", "", "fails: in.txt:1503: this line runs over", ""},
		{"pinned edges", people + "Cy de la Pazzo WA   1", "widths: [10, 6, 5], aligned: true", "fails: in.txt:3: this line runs over", ""},
		{"stated widths", "ab 012 / cde345", "widths: [3, 3], header: false", "column_1·column_2 / ab·012 / cde·345", ""},
		{"bytes", "é 1 / abc2", "widths: [3, 1], widths_in: bytes, header: false", "column_1·column_2 / é·1 / abc·2", ""},
		{"inside a character", "abé1", "widths: [3, 2], widths_in: bytes, header: false", "fails: inside a character", ""},
		{"beyond the widths", "ab1 / cd2 / ef3x", "widths: [2, 1], header: false", "fails: in.txt:3: this line has text beyond", ""},
	})
}

func TestTextThatIsNoTable(t *testing.T) {
	same := func(name, text string) layoutCase { return layoutCase{name, text, "", "line / " + text, ""} }
	checkTexts(t, "in.log", []layoutCase{
		same("Python", "2025-03-01 10:00:00,123 INFO started / 2025-03-01 10:00:01,456 WARNING slow"),
		same("syslog", "Jan  4 10:00:00 host cron[1]: ran /  / Jan  4 10:00:01 host sshd[2]: in, out"),
		same("brackets", "[2025-03-01 10:00:00] up / [2025-03-01 10:00:01] down"),
		same("prose", "It was late, and the shop had shut. / Nobody came, so we all went home. / The end"),
		{"delimited", "at;what / 2025-03-01 10:00:00;it went well today", "", "at·what / 2025-03-01 10:00:00·it went well today", ""},
		{"a list", "full name / Ann Lee / Bo", "", "full name / Ann Lee / Bo", ""},
		{"logfmt", `a=1 m="x \"y\"\n" /  / a= t=p t=q`, "", "a·m·t·t_2 / 1·x \"y\"\n·␀·␀ / ␀·␀·p·q", ""},
		{"no logfmt", "a=1 b=2 / panic: no / a=3 b=4", "", "fails: in.log:2: this line is no logfmt", ""},
		{"rejected", "a=1 b=2 / panic: no / a=3 b=4", "on_bad_row: reject", "a·b / 1·2 / 3·4", ""},
	})
}

func TestAStatedQuoteSettlesACellThatLooksLikeRows(t *testing.T) {
	path := fileWith(t, "in.csv", "id,t,y\n1,\"A,2\n3,12\",4\n")
	for fields, warns := range map[string]bool{"": true, `quote: '"'`: false} {
		if r := readSource(fieldsFor(path, fields)); len(r.rows) != 1 || strings.Contains(r.notes(), "look like rows") != warns {
			t.Errorf("{%s}: %s\n%s", fields, r, r.notes())
		}
	}
}
