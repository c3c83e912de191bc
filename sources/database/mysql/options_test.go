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
