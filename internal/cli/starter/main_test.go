package main

import (
	"flag"
	"testing"

	"github.com/fluxstack/fluxstack/synthtest"
)

// After a change that you meant, rewrite the snapshots with `go test . -update`. synthtest reads this flag.
var _ = flag.Bool("update", false, "rewrite the snapshots")

func TestStacks(t *testing.T) {
	for _, stack := range synthtest.App(t, build) {
		stack.Snapshot()
	}
}
