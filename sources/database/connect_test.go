package database_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"decant/sources/database"
	"decant/sources/database/dbtest"
)

func TestPasswordIsAskedForWhenNeeded(t *testing.T) {
	on(t, servers, func(t *testing.T, kind string, db dbtest.Database) {
		const password = "p@ss/w:r#d? 密"
		user, scheme := "me@"+db.Name, "postgresql"
		if kind == "mariadb" {
			scheme = "mysql"
			db.Run(t, fmt.Sprintf("CREATE TABLE t (j json); INSERT INTO t VALUES ('[1]'); CREATE USER '%s' IDENTIFIED BY '%s'; GRANT SELECT ON t TO '%[1]s'", user, password))
		} else {
			db.Run(t, fmt.Sprintf(`CREATE TABLE t AS SELECT '[1]'::json j; CREATE USER "%s" PASSWORD '%s'; GRANT SELECT ON t TO "%[1]s"`, user, password))
		}
		url := func(secret string) string { return scheme + "://" + user + secret + "@" + db.Address + "/" + db.Name }
		for _, secret := range []string{"", ":marker"} {
			_, err := read(t, url(secret), "table: t")
			if _, needed := errors.AsType[*database.PasswordNeeded](err); !needed || strings.Contains(err.Error(), "marker") {
				t.Errorf("got %v", err)
			}
		}
		succeeds(t, write(t, db.URL, "table: t, mode: replace", "j\n[2]\n")) // the grant outlasts it
		reads(t, url(":"+password), "table: t", `{"j":[2]}`, asJSON)
		ctx := database.WithPrompt(t.Context(), func(context.Context, string) (string, error) { return password, nil })
		j, err := database.DescribeJDBC(ctx, resolve(t, url("")), database.Selection{Table: "t"})
		succeeds(t, err)
		same(t, j.User+" "+j.Password, user+" "+password)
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

func TestJDBCTellsTheKeysRange(t *testing.T) {
	on(t, servers, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (-3), (40)")
		j, err := database.DescribeJDBC(t.Context(), resolve(t, db.URL), database.Selection{Table: "t"})
		succeeds(t, err)
		same(t, fmt.Sprintln(j.URL(), j.Split, j.Low, j.High), "jdbc:"+j.Kind+"://"+db.Address+"/"+db.Name+" id -3 40")
	})
}
