package sessions

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay/replaytest"
)

func TestUnpivotProposals(t *testing.T) {
	kind, err := steps.Find("unpivot")
	if err != nil {
		t.Fatal(err)
	}
	// Each case is a header, and the first two lines that the proposal makes of a row 0, 1, 2…
	for header, want := range map[string]string{
		"id,month1,month2,month10":             "id,month,value 0,1,1",
		"id,q1_sales,q1_cost,q2_sales,q2_cost": "id,q,sales,cost 0,1,1,2",
		"id,a2023,b2023,a2024,b2024":           "id,year,a,b 0,2023,1,2",
		"id,x_10,x_11,y_10,y_11":               "id,key,x,y 0,10,1,3",
		"shop,Jan,Feb,March,market":            "shop,market,month,value 0,4,Jan,1",
		"id,sales_jan,sales_feb":               "id,month,sales 0,jan,1",
		"id,jan in,jan out,feb in,feb out":     "id,month,in,out 0,jan,1,2",
		"id,2025-01-31,2025-02-28":             "id,date,value 0,2025-01-31,1",
		"id,1/22/20,1/23/20":                   "id,date,value 0,1/22/20,1",
		"id,2023Q4,2024Q1":                     "id,quarter,value 0,2023Q4,1",
		"id,2023,2024":                         "id,year,value 0,2023,1",
		"门店,1月,2月,12月":                         "门店,月,value 0,1,1",
		"门店,一月,十一月,十二月":                        "门店,月份,value 0,一月,1",
		"门店,一月销量,一月成本,二月销量,二月成本":               "门店,key,销量,成本 0,一月,1,2",
		"门店,1月销量,1月成本,2月销量,2月成本":               "门店,key,销量,成本 0,1月,1,2",
	} {
		t.Run(header, func(t *testing.T) {
			names, path := strings.Split(header, ","), filepath.Join(t.TempDir(), "in.csv")
			if err := os.WriteFile(path, []byte(header+"\n"+"0,1,2,3,4"[:2*len(names)-1]+"\n"), 0o600); err != nil {
				t.Fatal(err)
			}
			fields := kind.Propose(steps.View{Columns: rel.Untyped(names)})
			r := recipe.New(recipe.Source{Fields: spec.Mapping("file", path, "header", "1")})
			r = r.WithMain(r.Main().WithSteps([]recipe.Step{recipe.NewStep("unpivot", fields)}))
			out, _, err := replaytest.Run(t.Context(), r, planner.Options{})
			if err != nil {
				t.Fatalf("%s: %v", fields.Fingerprint(), err)
			}
			if got := strings.Join(strings.Split(out, "\n")[:2], " "); got != want {
				t.Errorf("%s gives %s, want %s", fields.Fingerprint(), got, want)
			}
		})
	}
}
