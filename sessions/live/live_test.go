package live

import "testing"

// A journal is stored under its run's identity, so a run that the first release began has to have the same one.
func TestIdentityIsThatOfJournalVersion1(t *testing.T) {
	for want, set := range map[string]map[string]string{
		"55cb267f9d179a7a6364e2356f78aaed2eb318dacd3928e6753398587722741b": nil,
		"dcb1b12ea0351b035ed8ea29710b561b345c6b923ebb00d63a04d35efa8bbfe5": {"shop": "7", "day": "2025-01-02"},
	} {
		if got := identity("id\x00", "/jobs/r.yaml", "/jobs/out.csv", set); got != want {
			t.Errorf("with %v: got %s, want %s", set, got, want)
		}
	}
}
