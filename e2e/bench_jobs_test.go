package e2e

import "strings"

// benchJob is one job, as decant's recipe and as each peer would be given it by hand.
// A peer with nothing written for it sits the job out.
type benchJob struct {
	name, recipe string
	format       string // of the output; csv if empty
	duckdb       string // a query
	polars       string // a lazy frame
	miller       string // verbs and a file
}

const (
	meltMonths   = "\nsteps:\n- unpivot: {columns: ['month*'], key: month, value: visits}"
	duckdbMelt   = " UNPIVOT INCLUDE NULLS (visits FOR month IN (COLUMNS('^month')))"
	polarsMelt   = ".unpivot(index=['page', 'name'], variable_name='month', value_name='visits')"
	claimFields  = ", fields: {total: $.total, title: '$.items[*].claim.title', item: '$.items[*].claim.lines[*].item', fee: '$.items[*].claim.lines[*].fee'}}"
	duckdbShape  = ", maximum_object_size = 2000000000, columns = {total: 'INT', items: 'STRUCT(claim STRUCT(title TEXT, lines STRUCT(item TEXT, fee TEXT)[]))[]'})"
	duckdbClaims = "SELECT total, title, line.item, line.fee FROM (SELECT total, it.claim.title, unnest(it.claim.lines) line FROM (SELECT total, unnest(items) it FROM read_json("
	polarsClaims = "pl.read_json('claims.json').lazy().explode('items').select('total', pl.col('items').struct.field('claim').struct.unnest())" +
		".explode('lines').select('total', 'title', pl.col('lines').struct.field('item', 'fee'))"
	duckdbDocument = duckdbClaims + "'claims.json'" + duckdbShape + "))"
)

var benchJobs = []benchJob{
	{
		name: "unpivot", recipe: "source: {file: visits.csv}" + meltMonths,
		duckdb: "FROM 'visits.csv'" + duckdbMelt, polars: "pl.scan_csv('visits.csv')" + polarsMelt,
		miller: "reshape -r ^month -o month,visits visits.csv",
	},
	{
		name: "mysql", recipe: "source: {database: '${env:DB}', table: visits}" + meltMonths,
		duckdb: "FROM read_csv('/dev/stdin', delim = '\t', header = true, auto_detect = false, columns = {page: 'INT', name: 'TEXT', " +
			strings.ReplaceAll(numberedNames("month", 12), ",", ": 'INT', ") + ": 'INT'})" + duckdbMelt,
		polars: "pl.read_csv(sys.stdin.buffer.read(), separator='\t').lazy()" + polarsMelt,
	},
	{
		name: "json-document", recipe: "source: {file: claims.json" + claimFields,
		duckdb: duckdbDocument, polars: polarsClaims,
	},
	{
		name: "json-pages", recipe: "source: {file: pages.json" + claimFields,
		duckdb: duckdbClaims + "'pages.json'" + duckdbShape + "))",
	},
	{
		name: "concat", recipe: "source: {file: sales.csv}\nsteps:\n- group: {by: [buyer], aggregates: [{name: items, op: concat, column: item}]}",
		duckdb: "SELECT buyer, string_agg(item, ',' ORDER BY sale) FROM 'sales.csv' GROUP BY buyer ORDER BY min(sale)",
		polars: "pl.scan_csv('sales.csv').group_by('buyer', maintain_order=True).agg(pl.col('item').str.join(','))",
		miller: "cut -f buyer,item then nest --ivar , -f item sales.csv",
	},
	{
		name: "join", recipe: "source: {file: sales.csv}\nsteps:\n- filter: {where: qty > 2}\n- join: {with: {file: buyers.csv}, keys: [buyer], kind: inner}\n" +
			"- derive: {name: paid, formula: qty * price}\n- group: {by: [town, item], aggregates: [{op: sum, column: paid}]}",
		duckdb: "SELECT town, item, sum(qty * price::DECIMAL(9, 2)) FROM 'sales.csv' JOIN 'buyers.csv' USING (buyer) WHERE qty > 2 GROUP BY ALL",
		polars: "pl.scan_csv('sales.csv').filter(pl.col('qty') > 2).join(pl.scan_csv('buyers.csv'), on='buyer')" +
			".group_by('town', 'item').agg((pl.col('qty') * pl.col('price')).sum())",
	},
	{
		name: "sort", recipe: "source: {file: sales.csv}\nsteps:\n- sort: {by: [price]}",
		duckdb: "FROM 'sales.csv' ORDER BY price, sale", polars: "pl.scan_csv('sales.csv').sort('price', maintain_order=True)",
		miller: "sort -nf price sales.csv",
	},
	{
		name: "unpivot-filter", recipe: "source: {file: visits.csv}" + meltMonths + "\n- filter: {where: visits > 500}",
		duckdb: "FROM 'visits.csv'" + duckdbMelt + " WHERE visits > 500", polars: "pl.scan_csv('visits.csv')" + polarsMelt + ".filter(pl.col('visits') > 500)",
	},
	{
		name: "formula", recipe: "source: {file: sales.csv}\nsteps:\n- derive: {name: paid, formula: qty * price}",
		duckdb: "SELECT *, qty * price::DECIMAL(9, 2) FROM 'sales.csv'",
		polars: "pl.scan_csv('sales.csv').with_columns(paid=pl.col('qty') * pl.col('price'))",
		miller: "put '$paid = $qty * $price' sales.csv",
	},
	{
		name: "pivot", recipe: "source: {file: sales.csv}\nsteps:\n- pivot: {by: [buyer], key: item, value: qty, op: sum}",
		duckdb: "PIVOT 'sales.csv' ON item USING sum(qty) GROUP BY buyer",
		polars: "pl.read_csv('sales.csv', columns=['buyer', 'item', 'qty']).pivot('item', index='buyer', values='qty', aggregate_function='sum').lazy()",
	},
	{
		name: "quoted-chinese", recipe: "source: {file: reviews.csv}\nsteps:\n- filter: {where: stars > 1}",
		duckdb: "FROM 'reviews.csv' WHERE stars > 1", polars: "pl.scan_csv('reviews.csv').filter(pl.col('stars') > 1)",
		miller: "filter '$stars > 1' reviews.csv",
	},
	{
		name: "2000-columns", recipe: "source: {file: wide.csv}\nsteps:\n- unpivot: {keep: [id]}",
		duckdb: "FROM 'wide.csv' UNPIVOT INCLUDE NULLS (value FOR key IN (COLUMNS('^c')))", polars: "pl.scan_csv('wide.csv').unpivot(index='id')",
	},
	{
		name: "long-cells", recipe: "source: {file: long.csv}\nsteps:\n- filter: {where: score > 20}",
		duckdb: "FROM 'long.csv' WHERE score > 20", polars: "pl.scan_csv('long.csv').filter(pl.col('score') > 20)",
	},
	{
		name: "json-filter-path", recipe: "source: {file: claims.json, fields: {total: $.total, title: '$.items[*].claim.title', " +
			"item: '$.items[*].claim.lines[?@.fee >= 0].item', fee: '$.items[*].claim.lines[?@.fee >= 0].fee'}}",
		duckdb: duckdbDocument + " WHERE line.fee::DOUBLE >= 0", polars: polarsClaims + ".filter(pl.col('fee') >= 0)",
	},
	{
		name: "json-descend-extract", recipe: "source: {file: claims.json, fields: {total: $.total, title: $.items..claim.title, lines: $.items..claim.lines}}\n" +
			"steps:\n- extract: {column: lines, fields: {item: '$[*].item', fee: '$[*].fee'}}",
		duckdb: duckdbDocument, polars: polarsClaims,
	},
	{name: "parquet-in", recipe: "source: {file: sales.parquet}", duckdb: "FROM 'sales.parquet'", polars: "pl.scan_parquet('sales.parquet')"},
	{name: "parquet-out", recipe: "source: {file: sales.csv}", format: "parquet", duckdb: "FROM 'sales.csv'", polars: "pl.scan_csv('sales.csv')"},
	// The peers read and write workbooks only with add-ons.
	{name: "xlsx-in", recipe: "source: {file: sheet.xlsx}"},
	{name: "xlsx-out", recipe: "source: {file: sheet.csv}", format: "xlsx"},
	{name: "ten-rows", recipe: "source: {file: ten.csv}\nsteps:\n- filter: {where: qty >= 0}", duckdb: "FROM 'ten.csv'"},
}
