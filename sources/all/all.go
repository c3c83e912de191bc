// Package all registers every kind of source and output.
package all

import (
	_ "decant/sources/database" // MySQL, MariaDB, PostgreSQL and SQLite
	_ "decant/sources/file"     // files, globs and pipes
	_ "decant/sources/http"     // services and files on the web
	_ "decant/sources/inline"   // rows written in the recipe
)
