// Package cluster is the sources.Backend that runs recipes on Spark. It tells the cluster
// how to read each source and write each output itself, and refuses what it could not.
package cluster

import (
	"context"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spark"
	"decant/sources"
)

// Unconnected is the URL of a backend that writes Spark SQL and has no cluster to run it on.
const Unconnected = spark.Unconnected

// At checks a URL such as sc://host:15002, and returns the constructor of its backend, which connects on first use.
// The backend plans from each source's first rows, which it gives to the local engine.
func At(url string) (func(local engine.Backend) sources.Backend, error) {
	newEngine, err := spark.At(url)
	if err != nil {
		return nil, err
	}
	return func(local engine.Backend) sources.Backend { return &backend{remote: newEngine(), local: local} }, nil
}

// backend runs plans on the remote engine. The local one works out the first rows, for planning.
type backend struct {
	remote *spark.Engine
	local  engine.Backend
}

func (b *backend) Close() {
	b.local.Close()
	b.remote.Close()
}

func (*backend) MayRefuse() bool { return true }

func (b *backend) Check(plan rel.Node, pass engine.Pass) error {
	_, err := b.check(plan, pass)
	return err
}

// check also reports whether the first rows of the plan's sources are all that they have.
func (b *backend) check(plan rel.Node, pass engine.Pass) (small bool, err error) {
	pass.Log = pass.Log.Fresh().For(diag.Step{}) // the planner gives the error its place
	return b.remote.Check(plan, pass)
}

// Sample runs the node over the sources' first rows, which are on this machine.
// Where all rows are wanted, the cluster sends a summary of them, so that no large input comes here.
func (b *backend) Sample(ctx context.Context, node rel.Node, pass engine.Pass, visit engine.Emit) (whole bool, err error) {
	small, err := b.check(node, pass)
	if err != nil {
		return false, err
	}
	if _, wantsFirst := node.(*rel.Limit); !pass.Head && !small && !wantsFirst {
		return true, b.remote.Summarize(ctx, node, pass, visit)
	}
	pass.Head = !small
	_, err = b.local.Sample(ctx, node, pass, visit)
	return small, err
}

func (b *backend) Collect(ctx context.Context, node rel.Node, pass engine.Pass, visit engine.Emit) error {
	if pass.Head {
		return b.local.Collect(ctx, node, pass, visit)
	}
	small, err := b.check(node, pass)
	if err != nil {
		return err
	}
	if small {
		return b.local.Collect(ctx, node, pass, visit)
	}
	if _, counted := node.(*rel.Limit); !counted { // repeats may be left out, so only distinct rows travel
		node = &rel.Aggregate{Unary: rel.Over(node), Keys: node.Schema().Refs(node.Schema().All())}
	}
	rows, err := b.remote.Rows(ctx, node, pass, rel.UseCell)
	if err != nil {
		return err
	}
	return engine.Each(ctx, rows, visit)
}

func (b *backend) Rows(ctx context.Context, plan rel.Node, pass engine.Pass, use rel.Use) (engine.Stream, error) {
	return b.remote.Rows(ctx, plan, pass, use)
}

func (b *backend) Explain(plan rel.Node, pass engine.Pass, use rel.Use) (string, error) {
	return b.remote.Explain(plan, pass, use, nil)
}
