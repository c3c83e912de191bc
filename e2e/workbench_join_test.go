package e2e

import "testing"

func TestWorkbenchProposesAReconciliation(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "bank.csv", "paid,amount\n2025-03-04,500.00\n2025-03-11,500.00\n2025-03-20,75.00\n",
		"ledger.csv", "due,amount,invoice\n2025-03-01,500,A\n2025-03-03,500,B\n2025-03-10,500,C\n2025-03-02,75,D\n")
	s := openScreen(t, folder, "bank.csv").shows("3 rows")
	s.press("a", "join", enter, enter, "led", enter).shows("paid within 3 days of due", "5 rows × 5 columns")
	// The next proposal takes back all that this one filled in.
	s.press(ctrlO).shows("7 rows × 4 columns").press(ctrlO).shows("5 rows × 5 columns").press(enter)
	s.replaysAs(t, folder, "bank.yaml", "paid,amount,due,invoice,side\n2025-03-04,500.00,2025-03-03,B,both\n2025-03-11,500.00,2025-03-10,C,both\n"+
		"2025-03-20,75.00,,,left\n,500,2025-03-01,A,right\n,75,2025-03-02,D,right\n")
}

func TestWorkbenchShowsDoubtfulPairsAsTheThresholdMoves(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "who\nZürich Re\nGlobex Limted\nInitach\nAcne Inds\n",
		"firms.csv", "who,id\nZürich Re,1\nGlobex Limited,2\nInitech,3\nAcme Ind.,4\n")
	s := openScreen(t, folder, "in.csv").shows("4 rows")
	s.press("a", "join", enter, enter, "fir", enter).shows("who is like who").press(ctrlO)
	s.shows("2 taken, 1 not", "✓ 0.92 Globex Limted ~ Globex Limited", "✓ 0.85 Initach", "✗ 0.75 Acne Inds ~ Acme Ind.")
	s.press(tab, tab, tab, "0.9").shows("1 taken, 2 not", "✗ 0.85 Initach").press(enter)
	s.replaysAs(t, folder, "in.yaml", "who,right_who,id\nZürich Re,Zürich Re,1\nGlobex Limted,Globex Limited,2\nInitach,,\nAcne Inds,,\n")
}

func TestWorkbenchFuzzyJoinStartsOnText(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "day,payer\n2025-03-04,Globex Limted\n2025-03-05,Initech\n", "firms.csv", "name,id\nGlobex Limited,1\nInitech,2\n")
	s := openScreen(t, folder, "in.csv").shows("2 rows")
	s.press("a", "fuzzy", enter, "firms.csv").shows("payer name similar", "✓ 0.92 Globex Limted ~ Globex Limited")
}

func TestWorkbenchOffersTheBestKeyFirstToAJoinThatHasAnother(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "id,city\n1,Oslo\n2,Pune\n", "other.csv", "id,city\n1,Oslo\n2,Lima\n",
		"r.yaml", "version: 1\nsource: {file: in.csv}\nsteps: [{join: {with: {file: other.csv}, keys: [city]}}]\n")
	s := openScreen(t, folder, "r.yaml").shows("exact")
	s.press("e").shows("100% id = id").lacks("› 100%")
	s.press(ctrlO).shows("› 100% id = id", "Join other on id")
}
