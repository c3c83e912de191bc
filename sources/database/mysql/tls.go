package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"os"
	"slices"

	"decant/engine/diag"
	"decant/sources/database/driver"
)

// tlsConfig gives PostgreSQL's TLS options their meaning for MySQL. Optional says that a server without TLS will do.
func tlsConfig(e driver.Endpoint) (config *tls.Config, optional bool, err error) {
	mode := e.TLS.Get("sslmode")
	authority := e.TLS.Get("sslrootcert")
	if authority != "" && (mode == "" || mode == "require") {
		mode = "verify-ca"
	}
	mode = cmp.Or(mode, "prefer")
	if modes := []string{"disable", "prefer", "require", "verify-ca", "verify-full"}; !slices.Contains(modes, mode) {
		return nil, false, diag.Unknown("sslmode", mode, modes)
	}
	if mode == "disable" || e.OnSocket() {
		return nil, true, nil
	}
	config = &tls.Config{ServerName: e.Host, InsecureSkipVerify: mode != "verify-full"}
	if authority != "" {
		text, err := os.ReadFile(authority)
		if err != nil {
			return nil, false, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, false, diag.Errorf("%s holds no certificate", authority)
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
	if path := e.TLS.Get("sslcert"); path != "" {
		certificate, err := tls.LoadX509KeyPair(path, cmp.Or(e.TLS.Get("sslkey"), path))
		if err != nil {
			return nil, false, err
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, mode == "prefer", nil
}
