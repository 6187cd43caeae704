package kube_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/internal/kube"
	"github.com/fluxstack/fluxstack/internal/problem"
	"github.com/fluxstack/fluxstack/internal/testkit"
)

func TestCanonicalIsWhatTheServerEchoes(t *testing.T) {
	o := kube.NewObject(body(t, "{apiVersion: v1, kind: Pod, spec: {hostPID: false, newer: 1, overhead: {cpu: 0.5, memory: 1024Mi}}}"), problem.Position{})
	testkit.Equal(t, kube.Map(kube.Canonical(&o)), body(t, "{apiVersion: v1, kind: Pod, spec: {newer: 1, overhead: {cpu: 500m, memory: 1Gi}}}"))
}
