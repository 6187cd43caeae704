package main

import (
	"testing"

	"github.com/fluxstack/fluxstack/synthtest"
)

func TestSnapshot(t *testing.T) { synthtest.App(t, build)["s0"].Snapshot() }
