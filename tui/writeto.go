package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"go.yaml.in/yaml/v3"

	"decant/engine/spec"
	"decant/engine/web"
	"decant/sessions"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/tui/form"
)

// writeElsewhere offers the other places that the write dialog can write to, or run on.
func (d *formDialog) writeElsewhere(m *model) tea.Cmd {
	toTable := func(m *model, connection *yaml.Node) tea.Cmd {
		m.dialogs = nil
		return m.tableForm(connection)
	}
	return m.push(newPicker("Write to", slices.Concat([]entry{
		{name: "file", about: "CSV, TSV, JSON, Parquet, a workbook or Markdown", choose: func(m *model) tea.Cmd {
			m.dialogs = nil
			return m.outputForm(m.proposedFile(), "")
		}},
		{name: "table", about: "A table of MySQL, MariaDB, PostgreSQL or SQLite", words: []string{"database", "数据库"},
			choose: func(m *model) tea.Cmd { return toTable(m, m.recipe().Source()) }},
		{name: "cluster", about: "Send the full run to Apache Spark", words: []string{"spark", "集群"},
			choose: func(m *model) tea.Cmd { return m.clusterForm(d.form.Values()) }},
	}, savedConnections(toTable))))
}

func (m *model) proposedFile() *yaml.Node {
	return spec.Mapping("file", spec.Plain(m.session.Title(m.recipe()))+"-out.csv")
}

// tableForm is the write dialog for a new table, in the database that some fields name, if they name one.
func (m *model) tableForm(connection *yaml.Node) tea.Cmd {
	name := m.session.Title(m.recipe()) + "_out"
	fields := spec.Mapping("database", cmp.Or(spec.GetText(connection, "database"), "mysql://"))
	fields = spec.With(fields, "password", spec.Get(connection, "password"))
	return m.outputForm(spec.With(fields, "table", spec.Scalar(spec.Plain(name))), "")
}

type cluster struct {
	Cluster string      `spec:"required" help:"The Spark Connect server, as in sc://host:15002"`
	Token   spec.Secret `help:"Its token, if it wants one; never saved"`
}

// clusterForm asks for a cluster, and then for what it writes: the table that output names, or else a folder.
func (m *model) clusterForm(output *yaml.Node) tea.Cmd {
	f := form.New(spec.Describe(&cluster{}), spec.Mapping("cluster", "sc://"))
	return m.pushForm(&formDialog{title: "Run on a cluster", form: f, accept: func(m *model, values *yaml.Node) tea.Cmd {
		address := strings.TrimSpace(spec.GetText(values, "cluster"))
		if host, ok := strings.CutPrefix(address, "sc://"); !ok || host == "" {
			return m.complain(errors.New("a cluster is written as sc://host:15002"))
		} else if token := spec.GetText(values, "token"); token != "" {
			if !strings.Contains(host, "/") {
				address += "/"
			}
			address += ";token=" + web.Escape(token)
		}
		if spec.Get(output, "database") == nil {
			output = sources.Locate(m.session.Title(m.recipe()) + "-out")
		}
		m.dialogs = nil
		return m.outputForm(output, address)
	}})
}

// hostOf returns a cluster's address without its options, among which may be a token.
func hostOf(cluster string) string {
	host, _, _ := strings.Cut(cluster, ";")
	return strings.TrimSuffix(host, "/")
}

// writeOn runs a recipe on a cluster. Its rows never come here, so there is no count of them.
func (m *model) writeOn(cluster string, r *recipe.Recipe) tea.Cmd {
	report, session := &sessions.Report{}, m.session
	return m.run(func() string { return "running on " + hostOf(cluster) + "…" },
		func(ctx context.Context) error { return session.RunOn(ctx, cluster, r, report) },
		func(m *model) tea.Cmd { return m.tell("the cluster wrote " + report.Output + warnings(report)) })
}
