package steps

import (
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/web"
)

func init() {
	register(Kind{
		Name: "fetch", Rank: 75,
		Summary: "Read the file or URL that a column names, for each row",
		Details: "It reaches only the folder or the origin that it names, whatever a cell, a link or a redirect says. " +
			"Rows keep their order, and a null or empty name gives null. Each URL is asked for once, and a first preview fetches 20 rows.",
		Aliases: []string{"http", "download", "rest client", "http client", "load file", "read file", "api", "请求", "下载", "读取文件"},
		New:     func() Step { return &fetchStep{} },
		Says:    says("Fetch {column}"),
		Propose: proposeFetch,
		Server:  func(fields *spec.Value) string { return spec.AsWritten[fetchStep](fields).Origin },
		Example: Example{
			Input:  "id,path\n1,a.json\n2,b.json\n",
			Fields: "{column: path, folder: ., name: order}",
			Files:  map[string]string{"a.json": "[1, 2]\n", "b.json": "[3]\n"},
			Output: "id,path,order\n1,a.json,\"[1,2]\"\n2,b.json,[3]\n",
		},
	})
}

type fetchStep struct {
	Column      spec.Column `label:"Paths or URLs in" spec:"required" help:"The column that holds paths or URLs"`
	Folder      spec.File   `label:"Within folder" help:"The folder that paths are relative to, and cannot leave"`
	Origin      string      `label:"Or within URL" help:"Instead of a folder, the URL that cells are relative to; they cannot leave its origin"`
	Name        string      `label:"New column" default:"content" help:"The new column's name"`
	As          string      `label:"Read as" default:"json" choices:"json|text" form:"more" help:"What the new column holds"`
	OnMissing   string      `label:"If not found" default:"fail" choices:"fail|blank" means:"fail=stop the run|blank=leave the cell empty" form:"more" help:"What a missing file or a 404 does"`
	Concurrency int         `label:"At once" default:"4" form:"more" help:"The most that are read at once, up to 32"`
	web.Options
}

func (s *fetchStep) Build(_ Env, in rel.Node) (rel.Node, error) {
	column, err := s.Column.In(in.Schema())
	if err != nil {
		return nil, err
	}
	if (s.Folder == "") == (s.Origin == "") {
		return nil, diag.Usagef("give the folder or the origin that may be read, and not both")
	}
	if s.Concurrency < 1 || s.Concurrency > web.MaxConcurrency {
		return nil, diag.Usagef("concurrency is from 1 to %d", web.MaxConcurrency)
	}
	node := &web.Fetch{
		Unary: rel.Over(in), Column: column, Added: rel.Column{Name: s.Name, Type: rel.Of(rel.JSON)},
		From: web.Folder(s.Folder), Concurrency: s.Concurrency, BlankMissing: s.OnMissing == "blank",
	}
	if s.As == "text" {
		node.Added.Type = rel.Of(rel.Text)
	}
	if s.Origin != "" {
		node.From, err = web.NewService(s.Origin, s.Options)
	}
	return node, err
}
