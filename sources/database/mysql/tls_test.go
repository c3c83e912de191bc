package mysql

import (
	"io"
	"net"
	"net/url"
	"strings"
	"testing"

	"decant/engine/diag"
	"decant/sources/database/driver"
)

func TestFailedTLSNamesItsCureUnlessItIsRequired(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	// MySQL 5.7.20 offers TLS, and answers a hello that it cannot read with an error packet in plain text.
	greeting := "\x0a5.7.20\x00\x01\x00\x00\x00scramble\x00\xff\xff\x21\x02\x00\xff\x81\x15" + strings.Repeat("\x00", 10) +
		"scramble1234\x00mysql_native_password\x00"
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			_, _ = client.Write(newPacket(0, []byte(greeting)))
			_, _ = io.CopyN(io.Discard, client, headerSize+sslRequestSize+1)
			_, _ = client.Write(newPacket(2, []byte("\xff\x13\x04Bad handshake")))
			_, _ = io.Copy(io.Discard, client)
			_ = client.Close()
		}
	}()
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	for mode, advises := range map[string]bool{"prefer": true, "require": false} {
		_, err := logIn(t.Context(), driver.Endpoint{Host: host, Port: port, TLS: url.Values{"sslmode": {mode}}})
		if err == nil || !strings.Contains(err.Error(), "TLS") || strings.Contains(diag.From(err).Hint, "sslmode=disable") != advises {
			t.Errorf("%s: got %v", mode, err)
		}
	}
}
