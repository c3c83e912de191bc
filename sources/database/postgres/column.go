package postgres

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"decant/engine/rel"
	"decant/sources/database/driver"
)

// The types of columns, from the server's pg_type.
const (
	oidBool, oidBytea, oidInt8, oidInt2, oidInt4, oidJSON, oidFloat4, oidFloat8 = 16, 17, 20, 21, 23, 114, 700, 701
	oidDate, oidTimestamp, oidTimestamptz, oidNumeric, oidJSONB                 = 1082, 1114, 1184, 1700, 3802
	oidTime, oidInterval, oidText, oidChar, oidVarchar, oidUUID                 = 1083, 1186, 25, 1042, 1043, 2950
)

var comparisons = map[uint32]driver.Comparison{
	oidInt2: driver.AsNumber, oidInt4: driver.AsNumber, oidInt8: driver.AsNumber, oidNumeric: driver.AsNumber,
	oidDate: driver.AsTime, oidTimestamp: driver.AsTime, oidTimestamptz: driver.AsInstant,
	oidText: driver.AsText, oidChar: driver.AsText, oidVarchar: driver.AsText, oidUUID: driver.AsUUID,
}

func newColumn(field pgconn.FieldDescription) driver.Column {
	c := driver.Column{Column: rel.Column{Name: field.Name, Type: rel.Of(rel.Text)}, Compares: comparisons[field.DataTypeOID]}
	switch field.DataTypeOID {
	case oidBool:
		c.Type = rel.Of(rel.Boolean)
		c.Format = func(out, text []byte) []byte { return strconv.AppendBool(out, text[0] == 't') }
	case oidBytea:
		c.Type = driver.BinaryType()
	case oidInt2, oidInt4:
		c.Type = rel.Of(rel.Integer)
	case oidInt8:
		c.Type = rel.Exact(0)
	case oidFloat4, oidFloat8:
		c.Type = rel.Of(rel.Float)
	case oidNumeric:
		const header = 4
		modifier := int(field.TypeModifier) - header
		if digits, scale := modifier>>16, modifier&0xffff; modifier >= 0 && scale <= digits {
			c.Type = driver.DecimalType(digits, scale)
		} else {
			c.Type = rel.Type{} // only the cells tell its scale
		}
	case oidDate: // infinity is no date
		c.Type = rel.Type{Kind: rel.Date, HasInvalid: true}
	case oidTimestamp, oidTimestamptz:
		c.Type = rel.Type{Kind: rel.Timestamp, HasInvalid: true, Zoned: field.DataTypeOID == oidTimestamptz}
	case oidTime:
		c.Type = rel.Type{Kind: rel.Duration, Clock: true}
	case oidInterval: // some may count months
		c.Type = rel.Type{Kind: rel.Duration, HasInvalid: true}
	case oidJSON, oidJSONB:
		c.Type = rel.Of(rel.JSON)
	}
	return c
}

// tablesOf names the user's tables that fields come from.
func (c *conn) tablesOf(fields []pgconn.FieldDescription) (map[uint32]driver.TableName, error) {
	const firstUserOID = 16384
	var oids []string
	for _, field := range fields {
		if field.TableOID >= firstUserOID {
			oids = append(oids, fmt.Sprint(field.TableOID))
		}
	}
	if len(oids) == 0 {
		return nil, nil
	}
	rows, err := driver.Texts(c, "SELECT c.oid, nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "+
		"WHERE c.oid IN ("+strings.Join(oids, ",")+")")
	c.busy.Store(true) // the end of that query cleared it
	tables := map[uint32]driver.TableName{}
	for _, row := range rows {
		oid, _ := strconv.ParseUint(row[0], 10, 32) // the server wrote it
		tables[uint32(oid)] = driver.TableName{Schema: row[1], Name: row[2]}
	}
	return tables, err
}
