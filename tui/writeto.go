package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/spec"
	"decant/engine/web"
	"decant/sessions/recipe"
	"decant/sessions/replay"
	"decant/sessions/workspace"
	"decant/sources"
	"decant/tui/form"
)

// writeElsewhere offers the other places that the write dialog can write to, or run on.
func (d *formDialog) writeElsewhere(m *model) tea.Cmd {
	toTable := func(m *model, connection *spec.Value) tea.Cmd {
		m.dialogs = nil
		return m.tableForm(connection)
	}
	return m.push(newPicker("Write to", slices.Concat([]entry{
		{name: "file", about: "CSV, TSV, JSON, Parquet, a workbook or Markdown", choose: func(m *model) tea.Cmd {
			m.dialogs = nil
			return m.outputForm(m.proposedFile(), "")
		}},
		{name: "table", about: "A table of MySQL, MariaDB, PostgreSQL or SQLite", words: []string{"database", "数据库"},
			choose: func(m *model) tea.Cmd { return toTable(m, m.recipe().Main().Source.Fields) }},
		{name: "cluster", about: "Send the full run to Apache Spark", words: []string{"spark", "集群"},
			choose: func(m *model) tea.Cmd { return m.clusterForm(d.form.Values()) }},
	}, savedConnections(toTable))))
}

func (m *model) proposedFile() *spec.Value {
	return spec.Mapping("file", spec.Plain(workspace.Title(m.recipe(), m.start.Options.Set))+"-out.csv")
}

// tableForm is the write dialog for a new table, in the database that some fields name, if they name one.
func (m *model) tableForm(connection *spec.Value) tea.Cmd {
	name := workspace.Title(m.recipe(), m.start.Options.Set) + "_out"
	fields := spec.Mapping("database", cmp.Or(connection.Get("database").Text(), "mysql://"))
	fields = fields.With("password", connection.Get("password"))
	return m.outputForm(fields.With("table", spec.Scalar(spec.Plain(name))), "")
}

type cluster struct {
	Cluster string      `spec:"required" help:"The Spark Connect server, as in sc://host:15002"`
	Token   spec.Secret `help:"Its token, if it wants one; never saved"`
}

// clusterForm asks for a cluster, and then for what it writes: the table that output names, or else a folder.
func (m *model) clusterForm(output *spec.Value) tea.Cmd {
	f := form.New(spec.Describe(&cluster{}), spec.Mapping("cluster", "sc://"))
	return m.pushForm(&formDialog{title: "Run on a cluster", form: f, accept: func(m *model, values *spec.Value) tea.Cmd {
		address := strings.TrimSpace(values.Get("cluster").Text())
		if host, ok := strings.CutPrefix(address, "sc://"); !ok || host == "" {
			return m.complain(errors.New("a cluster is written as sc://host:15002"))
		} else if token := values.Get("token").Text(); token != "" {
			if !strings.Contains(host, "/") {
				address += "/"
			}
			address += ";token=" + web.Escape(token)
		}
		if output.Get("database") == nil {
			output = sources.Named(workspace.Title(m.recipe(), m.start.Options.Set) + "-out")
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
	report, session := &replay.Report{}, m.session
	return m.run(func() string { return "running on " + hostOf(cluster) + "…" },
		func(ctx context.Context) error { return session.RunOn(ctx, cluster, r, report) },
		func(m *model) tea.Cmd { return m.tell("the cluster wrote " + report.Output + warnings(report)) })
}
