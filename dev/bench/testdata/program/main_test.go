package main

import (
	"flag"
	"testing"

	"github.com/fluxstack/fluxstack/synthtest"
)

var _ = flag.Bool("update", false, "rewrite the snapshot")

func TestSnapshot(t *testing.T) { synthtest.App(t, build)["s0"].Snapshot() }
