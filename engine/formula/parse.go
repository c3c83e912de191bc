package formula

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/spec"
	"decant/engine/sqlgen"
)

// syntax is a node of the tree that json_serialize_sql gives.
type syntax struct {
	Class, Type, Alias string
	Location           json.RawMessage `json:"query_location"`

	ColumnNames []string `json:"column_names"`
	Identifier  string
	Literal     struct{ Kind, Text string }

	FunctionName string `json:"function_name"`
	Arguments    []struct {
		Name       string
		Expression *syntax
	}
	Children            []*syntax
	Left, Right         *syntax
	Input, Lower, Upper *syntax
	Child               *syntax
	TypeExpr            *syntax     `json:"type_expr"`
	TypeName            string      `json:"type_name"`
	TryCast             bool        `json:"try_cast"`
	Else                *syntax     `json:"else_expr"`
	Checks              []caseCheck `json:"case_checks"`
}

type caseCheck struct {
	When *syntax `json:"when_expr"`
	Then *syntax `json:"then_expr"`
}

const (
	opening         = "SELECT "
	maxFormulaBytes = 64 << 10
)

func (s *syntax) offset() int {
	offset, _ := strconv.Atoi(string(s.Location))
	return offset - len(opening)
}

// serialize returns one cell: the syntax tree of a formula, as JSON.
func serialize(ctx context.Context, conn *duck.Conn, formula string) ([][]string, error) {
	return conn.Strings(ctx, "SELECT CAST(json_serialize_sql("+sqlgen.DuckDB{}.Text(opening+formula)+
		", skip_empty := true, skip_null := true, skip_default := true) AS VARCHAR)")
}

// Warm has DuckDB build its parsers, which takes several milliseconds the first time.
func Warm(conn *duck.Conn) { _, _ = serialize(context.Background(), conn, "1") }

func (b *binder) parse(ctx context.Context, params spec.Params) (*syntax, error) {
	if len(b.formula) > maxFormulaBytes {
		return nil, diag.Usagef("the formula is longer than the limit of %d KB", maxFormulaBytes>>10)
	}
	marked, err := b.markParams(params)
	if err != nil {
		return nil, err
	}
	rows, err := serialize(ctx, b.conn, marked)
	if err != nil {
		return nil, err
	}
	var parsed struct {
		Message    string `json:"error_message"`
		Position   string
		Statements []struct{ Node map[string]json.RawMessage }
	}
	if err := json.Unmarshal([]byte(rows[0][0]), &parsed); err != nil {
		return nil, diag.Usagef("the formula cannot be read: %w", err)
	}
	if duck.IsTooDeep(parsed.Message) {
		return nil, diag.Usagef("%s", duck.TooDeep)
	}
	if parsed.Message != "" {
		offset, _ := strconv.Atoi(parsed.Position)
		return nil, b.unparsed(offset-len(opening), parsed.Message)
	}
	var list []*syntax
	if len(parsed.Statements) == 1 && onlySelects(parsed.Statements[0].Node) {
		err = json.Unmarshal(parsed.Statements[0].Node["select_list"], &list)
	}
	if err != nil || len(list) != 1 || list[0].Alias != "" {
		return nil, b.notOneExpression()
	}
	return list[0], nil
}

// onlySelects reports whether a SELECT has a select list and no other clause.
func onlySelects(node map[string]json.RawMessage) bool {
	for part := range node {
		switch part {
		case "type", "cte_map", "select_list", "aggregate_handling", "from_table":
		default:
			return false
		}
	}
	return strings.Contains(string(node["from_table"]), `"type":"EMPTY"`) && !strings.Contains(string(node["from_table"]), "table")
}

// markParams puts a SQL parameter in the place of each ${name}, padded to the same length so that
// offsets stay right. Values go into the tree after parsing, so none is ever read as SQL.
func (b *binder) markParams(params spec.Params) (string, error) {
	stem := sqlgen.FreeParameter(b.formula)
	b.params = map[string]string{}
	return params.Expand(b.formula, func(p spec.Param) string {
		marker := stem + strconv.Itoa(len(b.params)) + "_"
		marker += strings.Repeat("_", max(len(p.Name)+len("${}")-len(marker), 0))
		b.params[marker] = p.Value
		return marker
	})
}

// withParams puts the values of parameters into quoted text.
func (b *binder) withParams(text string) string {
	var pairs []string
	for marker, value := range b.params {
		pairs = append(pairs, marker, value)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
