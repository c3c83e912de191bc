package database_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sources"
	"decant/sources/database"
	"decant/sources/database/dbtest"
)

func TestPasswordIsAskedForWhenNeeded(t *testing.T) {
	on(t, servers, func(t *testing.T, kind string, db dbtest.Database) {
		const password = "p@ss/w:r#d? 密"
		user, scheme := "me@"+db.Name, "postgresql"
		if kind != "postgresql" {
			scheme = "mysql"
			db.Run(t, fmt.Sprintf("CREATE TABLE t (j json); INSERT INTO t VALUES ('[1]'); "+
				"CREATE USER '%s' IDENTIFIED BY '%s'; GRANT SELECT ON t TO '%[1]s'", user, password))
		} else {
			db.Run(t, fmt.Sprintf(`CREATE TABLE t AS SELECT '[1]'::json j;
				CREATE USER "%s" PASSWORD '%s'; GRANT SELECT ON t TO "%[1]s"`, user, password))
		}
		url := func(secret string) string { return scheme + "://" + user + secret + "@" + db.Address + "/" + db.Name }
		for _, secret := range []string{"", ":marker"} {
			_, err := read(t, url(secret), "table: t")
			if _, needed := errors.AsType[*database.PasswordNeeded](err); !needed || strings.Contains(err.Error(), "marker") {
				t.Errorf("got %v", err)
			}
			if hint := diag.From(err).Hint; !strings.HasPrefix(hint, "the password comes from") {
				t.Errorf("got the hint %q", hint)
			}
		}
		succeeds(t, write(t, db.URL, "table: t, mode: replace", "j\n[2]\n")) // the grant outlasts it
		reads(t, url(":"+password), "table: t", `{"j":[2]}`, asJSON)
		env := sources.Env{AskPassword: func(context.Context, string) (string, error) { return password, nil }}
		address, err := database.Connection{Database: spec.Template(url(""))}.Resolve(env)
		succeeds(t, err)
		j, err := database.ReadOverJDBC(t.Context(), address, database.Selection{Table: "t"})
		succeeds(t, err)
		same(t, j.Options["user"]+" "+j.Options["password"], user+" "+password)
	})
}

func TestUnixSocket(t *testing.T) {
	on(t, servers, func(t *testing.T, _ string, db dbtest.Database) {
		reads(t, strings.Replace(db.URL, "127.0.0.1", "", 1)+"?socket="+db.Socket, "query: SELECT 1 n", "n\n1")
	})
}

func TestTLS(t *testing.T) {
	t.Parallel()
	db, certificate := dbtest.StrictMariaDB(t)
	const query = `query: "SELECT variable_value <> '' secure FROM information_schema.session_status WHERE variable_name = 'ssl_cipher'"`
	byName := strings.Replace(db.URL, "127.0.0.1", "localhost", 1)
	reads(t, db.URL, query, "secure\n1")
	reads(t, db.URL+"?sslmode=disable", query, "secure\n0")
	reads(t, db.URL+"?sslmode=verify-full&sslrootcert="+certificate, query, "secure\n1")
	reads(t, byName+"?sslrootcert="+certificate, query, "secure\n1")
	for url, words := range map[string]string{
		db.URL + "?sslmode=verify-ca": "certificate", byName + "?sslmode=verify-full&sslrootcert=" + certificate: "certificate",
		dbtest.MariaDB(t).URL + "?sslmode=require": "TLS", dbtest.PostgreSQL(t).URL + "?sslmode=require": "TLS",
	} {
		_, err := read(t, url, query)
		fails(t, err, words)
	}
}

// An account with another method than the server's default takes more packets to log in.
func TestLoginOverTLSMaySwitchItsMethod(t *testing.T) {
	t.Parallel()
	db, _ := dbtest.StrictMariaDB(t)
	db.Run(t, fmt.Sprintf(`INSTALL SONAME 'auth_ed25519';
		ALTER USER %s@localhost IDENTIFIED VIA ed25519 USING PASSWORD('right') REQUIRE SSL`, db.Name))
	url := func(password string) string {
		return "mysql://" + db.Name + ":" + password + "@" + db.Address + "/" + db.Name
	}
	reads(t, url("right"), "query: SELECT 1.10 n", "n\n1.10")
	for _, refused := range []string{url("wrong"), url("right") + "?sslmode=disable"} {
		_, err := read(t, refused, "query: SELECT 1")
		fails(t, err, "access denied")
	}
}

func TestClusterIsToldTheKeysRange(t *testing.T) {
	on(t, servers, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (-3), (40)")
		j, err := database.ReadOverJDBC(t.Context(), resolve(t, db.URL), database.Selection{Table: "t"})
		succeeds(t, err)
		url, _, _ := strings.Cut(j.Options["url"], "?")
		scheme, _, _ := strings.Cut(db.URL, ":")
		same(t, fmt.Sprintln(url, j.Options["lowerBound"], j.Options["upperBound"]), "jdbc:"+scheme+"://"+db.Address+"/"+db.Name+" -3 40")
		db.Run(t, "CREATE TABLE named (k varchar(3) PRIMARY KEY); CREATE TABLE bare (k int)")
		db.Run(t, "INSERT INTO named VALUES ('b'), ('a'); INSERT INTO bare VALUES (1)")
		for want, selection := range map[string]database.Selection{
			"-3|-3": {Table: "t"}, "a\nb": {Table: "named"}, "1": {Table: "bare"}, "40\n-3": {Query: "SELECT id FROM t ORDER BY id DESC;"},
		} {
			j, err := database.ReadOverJDBC(t.Context(), resolve(t, db.URL), selection)
			succeeds(t, err)
			if got := db.Text(t, "SELECT * FROM "+j.Options["dbtable"]); !strings.HasPrefix(got, want) {
				t.Errorf("%v gives %q, want it to start %q", selection, got, want)
			}
		}
	})
}
