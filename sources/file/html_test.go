package file

import (
	"strings"
	"testing"
)

func TestWebPagesAreRead(t *testing.T) {
	const head = "<table><tr><th>k<th>v"
	const two = `<table id=first><caption> In  stock </caption><tr><th>k<th>v<tr><td>a<td>1</table>` + head + `<tr><td>b<td>2</table>`
	for _, c := range []struct{ name, page, fields, want, says string }{
		{"cells as written", head + "<tr><td>0012<td>1.50<tr><td>&nbsp;<td>2</table>", "", "k·v / 0012·1.50 / ␀·2", ""},
		{"text as shown", head + "<TR><TD> a \n <b>b</b>&amp;c <br> d<p>e</p><td>10<sup>2</sup><tr><td><pre>x  y</pre><td>1</table>", "",
			"k·v / a b&c\nd\ne·10^2 / x  y·1", ""},
		{"hidden spans", head + `<tr><td>a<td><span style="display: none">00<span>1</span>2</span><span>1</span>2<tr hidden><td>b<span hidden>!<td>3</table>`, "",
			"k·v / a·12 / b·3", ""},
		{"a span from above the range", head + "<tr><td rowspan=3>a<td>1<tr><td>2<tr><td>3<tr><td><td>4</table>", "range: A3:B5, header: false",
			"column_1·column_2 / a·2 / a·3 / ␀·4", "filled 2 merged cells"},
		{"scripts", "<script>'<table><tr><td>x'</script>" + head + "<tr><td>a<style>td{}</style><!-- <td> --><td>1</table>", "", "k·v / a·1", ""},
		{"spans", `<table><thead><tr><th colspan=3>Report<tr><th rowspan=2>area<th colspan=2>Men<tr><th>new<th>old</thead>` +
			`<tr><td rowspan=2>North<td rowspan=2>5<td>1<tr><td>2<tr><td colspan=2>South<td>4</table>`, "",
			"area·Men new·Men old / North·5·1 / North·␀·2 / South·␀·4", "in.html[1]:5: filled 1 merged cell"},
		{"a span ends with its section", head + "<tbody><tr><td rowspan=0>a<td>1<tr><td>2<tbody><tr><td>b<td>4</table>", "",
			"k·v / a·1 / a·2 / b·4", "merged"},
		{"numbers in th", "<table><tr><th>7<th>3.5<tr><td>1<td>2.5<tr><td>2<td>4.5</table>", "", "7·3.5 / 1·2.5 / 2·4.5", ""},
		{"no header", "<table><td>1<td>2.5<tr><td>2<td>4.5</table>", "", "column_1·column_2 / 1·2.5 / 2·4.5", "reads like"},
		{"a footer written first", head + "<tfoot><tr><td>Total<td>3<tbody><tr><td>a<td>1<tr><td>b<td>2</table>", "", "k·v / a·1 / b·2", "in.html[1]:4"},
		{"layout", "<table><tr><td>Home<td>About<tr><td>" + head + "<tr><td>a<td>1</table></table>", "", "k·v / a·1", "(page layout): 1"},
		{"a table in a cell", head + "<tr><td><table><tr><td>a<td>b<tr><td>c</table><td>1</table>", "", "k·v / a b\nc·1", "inside a cell"},
		{"several", two, "", "fails: several sheets: In stock, 2", ""},
		{"by caption", two, "sheet: In stock", "k·v / a·1", ""},
		{"by id and number", two, "sheet: [2, first], sheet_column: s", "k·v·s / b·2·2 / a·1·In stock", ""},
		{"a name with a wildcard", strings.Replace(two, " In  stock ", "*", 1), `sheet: "*"`, "k·v / a·1", ""},
		{"cut off", head + "<tr><td>a<td>1", "", "k·v / a·1", "ends inside the table"},
		{"no table", "<p>Sign in", "", "fails: no table", ""},
		{"a declared encoding", "<meta charset=gbk>" + head + "<tr><td>\xc3\xfb<td>1</table>", "", "k·v / 名·1", ""},
		{"declared Latin", "<meta charset=iso-8859-1>" + head + "<tr><td>\xe9<td>1</table>", "", "k·v / é·1", ""},
		{"a named encoding", "<meta charset=gbk>" + head + "<tr><td>名<td>1</table>", "encoding: utf-8", "k·v / 名·1", ""},
		{"late UTF-8", strings.Repeat(" ", 2000) + head + "<tr><td>名<td>1</table>", "", "k·v / 名·1", ""},
		{"an unknown encoding", head + "<tr><td>\xc3\xfb<td>1</table>", "", "fails: in.html[1]:2: the text is not UTF-8", ""},
		{"too deep", strings.Repeat("<table><td>", 200), "", "fails: limit", ""},
	} {
		t.Run(c.name, func(t *testing.T) { check(t, fieldsFor(fileWith(t, "in.html", c.page), c.fields), c.want, c.says) })
	}
}

func TestAWebPageIsKnownByItsContent(t *testing.T) {
	const table = "<table><tr><td>k<td>v<tr><td>a<td>1</table>"
	for _, start := range []string{"", "<!DOCTYPE html>", "<?xml version='1.0'?>\n<html>", "<h1>Stock</h1>"} {
		check(t, fieldsFor(fileWith(t, "in.xls", start+table), ""), "k·v / a·1", "")
	}
}

func TestATableFarDownAPageIsNotLostInSilence(t *testing.T) {
	const rows = 200_000
	path := fileWith(t, "in.html", "<table><tr><th>k<th>v<tr><td rowspan=60000>a<td>1"+strings.Repeat("<tr><td>1", 59_999)+
		strings.Repeat("<tr><td>a<td>1", rows-60_000)+"</table><table><tr><th>k<th>v<tr><td>b<td>2</table>")
	first := "k·v" + strings.Repeat(" / a·1", rows)
	if r := readSource(fieldsFor(path, "")); r.String() != first || !strings.Contains(r.notes(), "more tables") {
		t.Errorf("got %.80q, with the notes %q", r, r.notes())
	}
	if r := readSource(fieldsFor(path, `sheet: "*"`)); r.String() != first+" / b·2" {
		t.Errorf("stacked, got %.80q", r)
	}
}
