package steps

import (
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "sql", Rank: 61,
		Summary: "Run a SQL query over the rows",
		Details: "The query is one SELECT in DuckDB's SQL, over the table input and any under tables; it reaches no file and no network. " +
			"Columns are typed, so 1.10 comes out as 1.1, and reading an odd word among numbers stops the run. " +
			"Times with an offset are TIMESTAMPTZ, in the recipe's timezone. " +
			"Rows come in the query's order, which after a join or a group is only fixed by ORDER BY. " +
			"Names that differ only by case are refused. SQL's own casts round. Lists and structs come out as JSON. " +
			"A parameter is a constant: ${n} is a number if it is spelt as one and otherwise text, and '${n}' is always text. " +
			"The query runs on one core, so that it gives the same rows each time. " +
			"It may take a third of the memory limit, and spills to disk beyond that. Spilling can change the last digits of a sum of floats.",
		Aliases: []string{"query", "duckdb", "execute sql", "select from", "查询", "SQL查询", "执行SQL"},
		New:     func() Step { return &sqlStep{} },
		Says:    says("SQL {query}"),
		Propose: func(View) *spec.Value { return spec.Mapping("query", "select * from input") },
		Example: Example{
			Input:  "shop,qty\nA,2\nB,5\nA,1\n",
			Fields: `{query: "select shop, sum(qty) as total from input group by shop order by total desc"}`,
			Output: "shop,total\nB,5\nA,3\n",
		},
	})
}

type sqlStep struct {
	Query  spec.Template         `label:"SQL" spec:"required" form:"code" help:"One SELECT, in which the rows so far are the table input"`
	Tables spec.Map[spec.Source] `label:"More tables" form:"more" help:"More tables: a name for each source, which may have steps of its own"`
}

func (s *sqlStep) Build(env Env, in rel.Node) (rel.Node, error) {
	tables := []rel.Table{{Name: "input", Rows: in}}
	for _, entry := range s.Tables {
		rows, err := env.Open(entry.Value)
		if err != nil {
			return nil, err
		}
		tables = append(tables, rel.Table{Name: entry.Key, Rows: rows})
	}
	return env.Query(s.Query, tables)
}
