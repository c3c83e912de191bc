package mysql

import (
	"os"
	"path/filepath"
	"testing"

	"decant/sources/database/driver"
)

func TestOptionFileServesItsOwnAccount(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("MYSQL_PWD", "")
	text := "!includedir /x\r\n[mysqld]\r\nuser=mysql\r\n[client]\r\nuser = etl # note\r\nhost=db\r\npassword=\"a#b\\\\\"\r\n"
	if err := os.WriteFile(filepath.Join(home, ".my.cnf"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ user, host, want string }{{"", "", `a#b\`}, {"etl", "db", `a#b\`}, {"root", "db", ""}, {"etl", "other", ""}} {
		full, err := Dialect{}.Complete(driver.Endpoint{User: c.user, Host: c.host})
		if err != nil || full.Password != c.want {
			t.Errorf("%s@%s: got %q, %v; want %q", c.user, c.host, full.Password, err, c.want)
		}
	}
}

func TestOptionFileIsReadAsTheClientReadsIt(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("MYSQL_PWD", "")
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(home, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("more.cnf", "[client]\npassword=included")
	for _, c := range []struct{ text, host, want string }{
		{"[client]\nsocket=/s\n[mysql]\nhost=127.0.0.1\nport=7", "", "127.0.0.1 7 "},
		{"[client]\nsocket=/s\nhost=localhost", "", "/s 3306 "},
		{"[Client] # mine\nport=7\nloose-password=p", "db", "db 7 p"},
		{"[client]\nhost=localhost\npassword=p", "127.0.0.1", "127.0.0.1 3306 p"},
		{"!include " + filepath.Join(home, "more.cnf"), "db", "db 3306 included"},
		{"!includedir " + home, "db", "db 3306 included"},
	} {
		write(".my.cnf", c.text)
		e, err := Dialect{}.Complete(driver.Endpoint{Host: c.host})
		if got := e.Host + " " + e.Port + " " + e.Password; err != nil || got != c.want {
			t.Errorf("%q: got %q, %v; want %q", c.text, got, err, c.want)
		}
	}
}
