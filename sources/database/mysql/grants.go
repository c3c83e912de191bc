package mysql

import (
	"regexp"
	"slices"
	"strings"

	"decant/sources/database/driver"
)

// grantLine takes double quotes too, in which ANSI_QUOTES puts the names.
var grantLine = regexp.MustCompile("^(GRANT|REVOKE) (.*) ON (\\*|`(?:[^`]|``)*`|\".*\")\\.(\\*|`(?:[^`]|``)*`) (?:TO|FROM) ")

// granted reports whether the account surely has one of some privileges on a table, or on every user's table if it names none.
func granted(c driver.Conn, table driver.TableName, privileges ...string) (bool, error) {
	lines, err := driver.FirstColumn(c, "SHOW GRANTS")
	wanted := func(privilege string) bool {
		return privilege == "ALL PRIVILEGES" || slices.Contains(privileges, privilege)
	}
	var global, revoked bool
	for _, line := range lines {
		parts := grantLine.FindStringSubmatch(line)
		if parts == nil || !slices.ContainsFunc(strings.Split(parts[2], ", "), wanted) {
			continue
		}
		verb, schema, name := parts[1], strings.ReplaceAll(parts[3], `\_`, "_"), parts[4]
		switch {
		case schema == "*":
			global = true
		case table.Schema == "":
			revoked = revoked || verb == "REVOKE" && !slices.Contains([]string{"mysql", "sys"}, schema[1:len(schema)-1])
		case schema != quoter.Quote(table.Schema):
		case verb == "REVOKE": // a partial revoke takes a schema out of a global grant
			revoked = true
		case name == "*" || name == quoter.Quote(table.Name):
			return true, nil
		}
	}
	return global && !revoked, err
}
