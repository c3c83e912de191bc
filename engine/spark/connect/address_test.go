package connect

import "testing"

func TestTokenLeavesTheMachineOnlyOverTLS(t *testing.T) {
	t.Setenv(TokenVariable, "")
	for url, want := range map[string]bool{
		"sc://spark.example": false, "sc://spark.example/;token=a": true, "sc://spark.example:443/;use_ssl=true": true,
		"sc://localhost/;token=a": false, "sc://[::1]:1/;token=a": false,
	} {
		if address, err := Parse(url); err != nil || address.tls != want {
			t.Errorf("%s: TLS is %t, with the error %v", url, address.tls, err)
		}
	}
	t.Setenv(TokenVariable, "a")
	if _, err := Parse("sc://spark.example/;use_ssl=false"); err == nil {
		t.Error("a token would be sent in the clear")
	}
}
