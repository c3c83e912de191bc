package database

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"slices"

	"decant/engine/diag"
)

// tlsConfig gives PostgreSQL's TLS options their meaning for MySQL. Optional says that a server without TLS will do.
func (a Address) tlsConfig() (config *tls.Config, optional bool, err error) {
	mode, authority := a.options.Get("sslmode"), a.options.Get("sslrootcert")
	if authority != "" && (mode == "" || mode == "require") {
		mode = "verify-ca"
	}
	mode = cmp.Or(mode, "prefer")
	if modes := []string{"disable", "prefer", "require", "verify-ca", "verify-full"}; !slices.Contains(modes, mode) {
		return nil, false, diag.Unknown("sslmode", mode, modes)
	}
	if mode == "disable" || a.onSocket() {
		return nil, true, nil
	}
	config = &tls.Config{ServerName: a.host, InsecureSkipVerify: mode != "verify-full"}
	if authority != "" {
		text, err := os.ReadFile(authority)
		config.RootCAs = x509.NewCertPool()
		if err != nil {
			return nil, false, err
		}
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, false, fmt.Errorf("%s holds no certificate", authority)
		}
	}
	if mode == "verify-ca" {
		config.VerifyConnection = func(state tls.ConnectionState) error {
			options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
			for _, certificate := range state.PeerCertificates[1:] {
				options.Intermediates.AddCert(certificate)
			}
			_, err := state.PeerCertificates[0].Verify(options)
			return err
		}
	}
	if path := a.options.Get("sslcert"); path != "" {
		certificate, err := tls.LoadX509KeyPair(path, cmp.Or(a.options.Get("sslkey"), path))
		config.Certificates = []tls.Certificate{certificate}
		if err != nil {
			return nil, false, err
		}
	}
	return config, mode == "prefer", nil
}
