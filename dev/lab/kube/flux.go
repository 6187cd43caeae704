package kube

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxstack/fluxstack/dev/lab/proc"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
)

// FluxTools are the programs that RunFlux and FluxChart need.
var FluxTools = []string{"flux", "source-controller", "kustomize-controller"}

type controller struct {
	name string
	// storage is the folder that it serves artifacts from, if any.
	storage string
	// watches holds the v1 kinds, by group, without which it would exit.
	watches map[string][]string
}

// RunFlux runs Flux's real source and kustomize controllers outside the
// cluster, each for as long as a Deployment of its name would have a pod.
func (c *Cluster) RunFlux(ctx context.Context) (stop func(), err error) {
	storage := c.path("artifacts")
	if err := os.MkdirAll(storage, 0o700); err != nil {
		return nil, err
	}
	const sourceGroup = "source.toolkit.fluxcd.io"
	sources := []string{"GitRepository", "OCIRepository", "Bucket", "HelmRepository", "HelmChart", "ExternalArtifact"}
	controllers := []controller{{
		name:    "source-controller",
		storage: storage,
		watches: map[string][]string{sourceGroup: sources},
	}, {
		name:    "kustomize-controller",
		watches: map[string][]string{sourceGroup: sources, "kustomize.toolkit.fluxcd.io": {"Kustomization"}},
	}}
	for _, controller := range controllers {
		if _, err := tools.Path(controller.name); err != nil {
			return nil, err
		}
	}

	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, controller := range controllers {
		running.Go(func() { c.supervise(ctx, controller) })
	}
	stop = func() {
		cancel()
		running.Wait()
	}
	c.onStop(stop)
	return stop, nil
}

func (c *Cluster) supervise(ctx context.Context, controller controller) {
	informer := c.watchObjects(deployments, "metadata.name="+controller.name)
	var watching sync.WaitGroup
	watching.Go(func() { informer.RunWithContext(ctx) })
	defer watching.Wait()

	var process *proc.Process
	for {
		wanted := ctx.Err() == nil && slices.ContainsFunc(informer.GetStore().List(), func(cached any) bool {
			deployment := cached.(*unstructured.Unstructured)
			replicas, _, _ := unstructured.NestedInt64(deployment.Object, "spec", "replicas")
			return deployment.GetDeletionTimestamp() == nil && replicas > 0
		})
		switch {
		case process != nil && (!wanted || process.Exited()):
			process.Stop()
			process = nil
		case process == nil && wanted && c.serves(ctx, controller.watches):
			process, _ = c.spawnController(controller) // Tried again on the next turn, as a pod would be.
		}
		if ctx.Err() != nil && process == nil {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func (c *Cluster) spawnController(controller controller) (*proc.Process, error) {
	args := []string{
		"--metrics-addr=0", "--health-addr=0", "--events-addr=", "--log-encoding=console",
		"--min-retry-delay=200ms", "--max-retry-delay=2s", "--requeue-dependency=500ms",
	}
	if controller.storage != "" {
		// A port chosen any earlier could be another test's by now.
		ports, err := freePorts(1)
		if err != nil {
			return nil, err
		}
		address := "127.0.0.1:" + ports[0]
		args = append(args, "--storage-path="+controller.storage, "--storage-addr="+address, "--storage-adv-addr="+address)
	}
	return c.spawn(controller.name, args...)
}

func (c *Cluster) serves(ctx context.Context, groups map[string][]string) bool {
	for group, kinds := range groups {
		served, err := c.discover(ctx, schema.GroupVersion{Group: group, Version: "v1"})
		if err != nil || slices.ContainsFunc(kinds, func(kind string) bool { return served[kind].Name == "" }) {
			return false
		}
	}
	return true
}
