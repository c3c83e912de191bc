package database

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/adrg/xdg"

	"decant/engine/spec"
)

func TestPasswordIsFoundInAnySpelling(t *testing.T) {
	for text, want := range map[string][3]string{
		"mysql://etl:p@ss/w:r#d?x@db:3307/shop":                 {"mysql://etl@db:3307/shop", "etl", "p@ss/w:r#d?x"},
		"mysql://me@corp:100%@db/shop":                          {"mysql://me@corp@db/shop", "me@corp", "100%"},
		"mysql://a%3Ab:%E5%AF%86@[::1]:1/shop":                  {"mysql://a%3Ab@[::1]:1/shop", "a:b", "密"},
		"postgres://db:1/shop?password=a@b&c&user=me@corp":      {"postgres://db:1/shop?user=me@corp", "me@corp", "a@b&c"},
		"jdbc:mysql://etl@db/shop?sslmode=require&Password=a:b": {"jdbc:mysql://etl@db/shop?sslmode=require", "etl", "a:b"},
		"mysql+pymysql://etl:x?user=y@db/shop":                  {"mysql+pymysql://etl@db/shop", "etl", "x?user=y"},
	} {
		clean, _ := SplitPassword(text)
		a, err := Resolve(text, "", spec.Params{})
		if got := [3]string{clean, a.endpoint.User, a.endpoint.Password}; err != nil || got != want || a.endpoint.Database != "shop" {
			t.Errorf("%s: got %q, %q, %v; want %q", text, got, a.endpoint.Database, err, want)
		}
	}
}

func TestMalformedAddressKeepsItsSecret(t *testing.T) {
	for _, text := range []string{
		"etl:marker@tcp(db)/shop", "host=db password=marker", "oracle://etl:marker@db/shop", "mysql://etl:marker/shop",
		"mysql://db/shop?pasword=marker", "mysql:/etl:marker@db",
	} {
		if _, err := Resolve(text, "", spec.Params{}); err == nil || strings.Contains(err.Error(), "marker") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestParametersInAddressAreValues(t *testing.T) {
	params := spec.Params{Folder: "recipes", Values: map[string]spec.Param{
		"odd": {Value: "a@b/c?host=d %41"}, "typed": {Value: "x.db", Outside: true},
	}}
	a, err := Resolve("mysql://${odd}:${odd}@db/${odd}", "", params)
	odd := params.Values["odd"].Value
	if e := a.endpoint; err != nil || e.User != odd || e.Password != odd || e.Database != odd || e.Host != "db" {
		t.Errorf("got %#v, %v", a, err)
	}
	for text, want := range map[string]string{
		"x.SQLite": "recipes/x.SQLite", "sqlite://data": "recipes/data", "sqlite:///x": "/x", "${typed}": "x.db",
	} {
		if a, err := Resolve(text, "", params); err != nil || a.File != want {
			t.Errorf("%s: got %q, %v; want %q", text, a.File, err, want)
		}
	}
}

func TestSavedConnections(t *testing.T) {
	t.Cleanup(xdg.Reload)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	xdg.Reload()
	if err := Save("仓库", "mysql://etl:marker@db/shop"); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(savedPath())
	if want := "version: 1\nconnections:\n  仓库: mysql://etl@db/shop\n"; string(text) != want {
		t.Errorf("saved %q, want %q", text, want)
	}
	if info, _ := os.Stat(savedPath()); info.Mode() != 0o600 {
		t.Errorf("mode %s", info.Mode())
	}
	a, err := Resolve("db://仓库", "typed", spec.Params{})
	if err != nil || a.String() != "mysql://etl@db/shop" || a.endpoint.Password != "typed" {
		t.Errorf("got %s, %v", a, err)
	}
	if err := os.WriteFile(savedPath(), []byte("version: 2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if Save("other", "mysql://db/shop") == nil {
		t.Error("a later version's file was overwritten")
	}
}

// The sample is a file as users have it, so it is never edited.
func TestConnectionsOfVersion1Open(t *testing.T) {
	folder, err := filepath.Abs("testdata/version1")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(xdg.Reload)
	t.Setenv("XDG_CONFIG_HOME", folder)
	xdg.Reload()
	for name, want := range map[string]string{
		"local": "mysql://me@corp@/shop?socket=/run/mysqld/mysqld.sock", "notes": "/srv/notes.data", "shop": "/srv/shop.db",
		"仓库": "postgresql://etl@warehouse:6432/sales verify-full /etc/ssl/ca.pem",
	} {
		a, err := Resolve(name, "", spec.Params{})
		got := strings.TrimSpace(a.String() + " " + a.endpoint.TLS.Get("sslmode") + " " + a.endpoint.TLS.Get("sslrootcert"))
		if err != nil || got != want {
			t.Errorf("%s is %s, %v; want %s", name, got, err, want)
		}
	}
}
