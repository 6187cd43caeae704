package plan

import (
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/engine/helm"
	"github.com/fluxstack/fluxstack/internal/engine/kubectl"
	"github.com/fluxstack/fluxstack/internal/engine/kubernetes"
	"github.com/fluxstack/fluxstack/internal/engine/native"
	"github.com/fluxstack/fluxstack/internal/engine/registry"
)

type namedEngine struct {
	name apply.Engine
	engine.Engine
}

// enginesFor is the table of engines. A new one needs its package, a line here, and its name in package apply.
func enginesFor(cluster *engine.Cluster, out *engine.Output) []namedEngine {
	shared := registry.New(cluster, out)
	return []namedEngine{
		{apply.Native, &native.Engine{Cluster: cluster, Out: out}},
		{apply.Kubectl, kubectl.Engine{Shared: shared}},
		{apply.Kubernetes, kubernetes.Engine{Shared: shared}},
		{apply.Helm, helm.Engine{Shared: shared}},
	}
}
