package main

import (
	"testing"

	"github.com/fluxstack/fluxstack/synthtest"
)

// After a change that you meant, rewrite the snapshots with `go test . -update`.
func TestStacks(t *testing.T) {
	for _, stack := range synthtest.App(t, build) {
		stack.Snapshot()
	}
}
