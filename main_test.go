package main

import (
	"flag"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/stacks"
	"github.com/fluxstack/fluxstack/synthtest"
)

var _ = flag.Bool("update", false, "rewrite the snapshots")

func TestTheExampleProjectMatchesItsSnapshots(t *testing.T) {
	project, err := stacks.Load(stacks.FileName)
	testkit.OK(t, err)
	for _, stack := range synthtest.App(t, func(app cdktf.App) error {
		_, err := project.Build(app)
		return err
	}) {
		stack.Snapshot()
		stack.SnapshotTerraform()
	}
}
