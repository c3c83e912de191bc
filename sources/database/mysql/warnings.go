package mysql

import "decant/sources/database/driver"

// warning is a row of SHOW WARNINGS, which is all that the server says of many a changed value.
type warning struct{ level, code, message string }

// lastWarnings returns those of the connection's last statement.
func lastWarnings(c driver.Conn) ([]warning, error) {
	rows, err := driver.Texts(c, "SHOW WARNINGS")
	warnings := make([]warning, len(rows))
	for i, row := range rows {
		warnings[i] = warning{level: row[0], code: row[1], message: row[2]}
	}
	return warnings, err
}

// isMisreading reports whether a value was truncated or is wrong for its type.
func (w warning) isMisreading() bool { return w.code == "1292" || w.code == "1525" }
