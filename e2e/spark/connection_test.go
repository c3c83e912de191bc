package spark

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay"
	"decant/sessions/replay/replaytest"
	"decant/sources/database/dbtest"
)

// front starts a proxy of the cluster, as a site puts before it. It returns the server and the cluster's options.
func front(t *testing.T, secure bool) (*httptest.Server, string) {
	address, options, _ := strings.Cut(strings.TrimPrefix(clusterURL(t, "1MB"), "sc://"), "/")
	var plain http.Protocols
	plain.SetUnencryptedHTTP2(true)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	proxy.Transport, proxy.ErrorLog = &http.Transport{Protocols: &plain}, log.New(io.Discard, "", 0)
	server := httptest.NewUnstartedServer(proxy)
	t.Cleanup(server.Close)
	server.Config.ErrorLog, server.EnableHTTP2 = proxy.ErrorLog, secure
	if secure {
		server.StartTLS()
	} else {
		server.Config.Protocols = &plain
		server.Start()
	}
	return server, options
}

func TestTLS(t *testing.T) {
	server, options := front(t, true)
	roots := filepath.Join(t.TempDir(), "roots.pem")
	if err := os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSL_CERT_FILE", roots) // it is read once, and this is the first use of TLS
	r, address := load(t, nil, "source: {inline: [{a: 1}]}\n"), "sc://"+server.Listener.Addr().String()+"/"+options
	agree(t, address+";use_ssl=true", r)
	fails(t, strings.Replace(address, "127.0.0.1", "localhost", 1)+";use_ssl=true", r, "cannot reach", "certificate")
	fails(t, address, r, "cannot reach")
}

func TestWrongToken(t *testing.T) {
	address := clusterURL(t, "1MB")
	if !strings.Contains(address, ";token=") {
		t.Skip("this cluster asks for no token")
	}
	told := fails(t, address+";token=not-the-one", load(t, nil, "source: {inline: [{a: 1}]}\n"), "wants a valid token")
	if strings.Contains(told, "not-the-one") {
		t.Errorf("the error shows the token: %s", told)
	}
}

// endless returns a recipe whose source has no end to speak of, and a wait until so many tasks read it.
func endless(t *testing.T) (r *recipe.Recipe, await func(tasks string)) {
	db := dbtest.PostgreSQL(t)
	const query = "SELECT generate_series(1, 1000000000000) AS n"
	r = load(t, nil, fmt.Sprintf("source: {database: %q, query: %q}\noutput: {file: out}\n", db.URL, query))
	return r, func(tasks string) {
		db.Await(t, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE '%JDBC%' "+
			"AND xact_start IS NOT NULL AND query NOT LIKE '%1=0%'", tasks)
	}
}

// start replays a recipe in the background, and returns where its error arrives.
func start(ctx context.Context, r *recipe.Recipe, options planner.Options) <-chan error {
	ended := make(chan error, 1)
	go func() {
		_, _, err := replaytest.Run(ctx, r, options)
		ended <- err
	}()
	return ended
}

func TestInterruptStopsTheJob(t *testing.T) {
	address := clusterURL(t, "1MB")
	r, await := endless(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	ended := start(ctx, r, optionsFor(t, address))
	await("1")
	interrupt()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the run ended with %v", err)
	}
	await("0")
	if _, err := os.Stat(filepath.Join(r.Folder, "out")); err == nil {
		t.Error("the interrupted run has left its folder")
	}
}

func TestLostConnection(t *testing.T) {
	server, options := front(t, false)
	r, await := endless(t)
	ended := start(t.Context(), r, optionsFor(t, "sc://"+server.Listener.Addr().String()+"/"+options))
	await("1")
	server.CloseClientConnections()
	if err := <-ended; err == nil || !strings.Contains(err.Error(), "lost the connection to sc://") {
		t.Errorf("the run ended with %v", err)
	}
	await("0")
}

func TestFailedTaskShowsNoPassword(t *testing.T) {
	address, db := clusterURL(t, "1MB"), dbtest.PostgreSQL(t)
	const password = "open-sesame"
	// Only the cluster's reading fails, and with a message that holds the password.
	db.Run(t, "CREATE VIEW v AS SELECT (CASE WHEN current_setting('application_name') LIKE '%JDBC%' THEN '"+password+"' ELSE '1' END)::int AS n")
	r := load(t, nil, fmt.Sprintf("source: {database: %q, password: %s, table: v}\n", db.URL, password))
	p := planner.New(t.Context(), optionsFor(t, address))
	defer p.Close()
	plan, err := replay.Explain(t.Context(), p, r)
	if err != nil || !strings.Contains(plan, "jdbc:postgresql:") {
		t.Errorf("explain gave %q, %v", plan, err)
	}
	if told := plan + fails(t, address, r, "failed", "invalid input syntax"); strings.Contains(told, password) {
		t.Errorf("the password is in %s", told)
	}
}
