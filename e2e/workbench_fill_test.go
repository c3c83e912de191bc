package e2e

import (
	"strings"
	"testing"
)

func TestWorkbenchFillsAColumnByExample(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "id,name\n1,Omar Haddad\n"+strings.Repeat("2,Jian Wu\n", 300)+"3,Eva Maria Berg\n4,张 三\n")
	s := openScreen(t, folder, "in.csv").shows("303 rows")
	s.press("a", "快速填充", enter).shows("Type what the new column should hold")
	s.press("Haddad").shows("= split_part(name, ' ', -1)", "Jian Wu Wu", "1 of 303 rows in doubt", `"Berg" or "Maria"?`)
	s.press("\t", "nobody").shows("no formula gives all")
	s.press(enter, ctrlU, "Maria", down).shows("= split_part(name, ' ', 2)", "张 三 › 三", "no doubt about any of 303 rows")
	s.press(enter, ctrlU, "name", enter).shows(`Replace the column "name"?`).press("n")
	s.press(enter, ctrlU, "second", enter).shows("step 1 of 1")
	if got := s.written(folder); !strings.HasSuffix(got, "2,Jian Wu,Wu\n3,Eva Maria Berg,Maria\n4,张 三,三\n") {
		t.Errorf("got %q", got)
	}
}

func TestWorkbenchFillShowsBothChoicesOfADoubt(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "contact,city\n\"Haddad, Omar\",Santa Cruz de la Sierra\n\"Lindqvist, Eva Maria\",Oslo\n\"Wu, Jian\",Pune\n")
	s := openScreen(t, folder, "in.csv").shows("3 rows")
	s.press("F", "Omar HADDAD").shows(`Oslo ? "Maria LINDQVIST" or "Eva LINDQVIST"?`)
}

func TestWorkbenchFillSaysHowFarItLooked(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "day,n\n"+strings.Repeat("2025-03-04,7\n2024-12-31,8\n", 50_001))
	s := openScreen(t, folder, "in.csv").shows("100,002 rows")
	s.press("F", "2025年3月4日").shows("2024年12月31日", "any of the first 100,000 rows")
	s.press(escape).shows("100,002 rows").lacks("new column")
}
