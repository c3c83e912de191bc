package database_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"decant/engine/spec"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay/replaytest"
	"decant/sources/database"
	"decant/sources/database/dbtest"
)

func TestMain(m *testing.M) {
	defer dbtest.Stop()
	m.Run()
}

type opener func(testing.TB) dbtest.Database

var (
	servers = map[string]opener{"mariadb": dbtest.MariaDB, "mysql": dbtest.MySQL, "postgresql": dbtest.PostgreSQL}
	all     = map[string]opener{
		"mariadb": dbtest.MariaDB, "mysql": dbtest.MySQL, "postgresql": dbtest.PostgreSQL, "sqlite": dbtest.SQLite,
		"mariadb-strict": func(t testing.TB) dbtest.Database {
			db, _ := dbtest.StrictMariaDB(t)
			return db
		},
	}
)

func on(t *testing.T, kinds map[string]opener, test func(t *testing.T, kind string, db dbtest.Database)) {
	t.Parallel()
	for kind, open := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, kind, open(t))
		})
	}
}

// replay runs a recipe in which ${db} is a database and in.csv holds some text, and returns what it prints.
func replay(ctx context.Context, t *testing.T, url, text, input string) (string, error) {
	t.Helper()
	folder := t.TempDir()
	text = "version: 1\nparams: {db: '" + url + "', who: \"O'Hara\\\\\", n: 2, day: 2025-01-02}\n" + text
	for name, content := range map[string]string{"r.yaml": text, "in.csv": input} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r, err := recipe.Load(filepath.Join(folder, "r.yaml"))
	if err != nil {
		return "", err
	}
	out, _, err := replaytest.Run(ctx, r, planner.Options{})
	return out, err
}

// read returns what a source with some more fields gives, which more of the recipe may follow.
func read(t *testing.T, url, fields string, more ...string) (string, error) {
	t.Helper()
	return replay(t.Context(), t, url, "source: {database: '${db}', "+fields+"}\n"+strings.Join(more, "\n"), "")
}

// write sends CSV to an output with some more fields.
func write(t *testing.T, url, fields, input string, more ...string) error {
	t.Helper()
	text := "source: {file: in.csv, delimiter: ',', header: 1}\noutput: {database: '${db}', " + fields + "}\n"
	_, err := replay(t.Context(), t, url, text+strings.Join(more, "\n"), input)
	return err
}

func resolve(t *testing.T, url string) database.Address {
	t.Helper()
	address, err := database.Resolve(url, "", spec.Params{})
	succeeds(t, err)
	return address
}

func succeeds(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(strings.ToLower(err.Error()), strings.ToLower(words)) {
		t.Errorf("got error %v, want one with %q", err, words)
	}
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if strings.TrimSpace(got) != strings.TrimSpace(want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func reads(t *testing.T, url, fields, want string, more ...string) {
	t.Helper()
	got, err := read(t, url, fields, more...)
	if err != nil {
		t.Errorf("%s: %v", fields, err)
		return
	}
	same(t, got, want)
}
