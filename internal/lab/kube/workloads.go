package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// Workloads steers RunWorkloads. Its functions are called from several goroutines, and must not change the object.
type Workloads struct {
	// Hold keeps an object's rollout in progress for as long as it returns true.
	// Left out, nothing is held.
	Hold func(*unstructured.Unstructured) bool
	// OnJob is called once for a Job, just before it completes, to do what its pod would.
	OnJob func(*unstructured.Unstructured)
}

const recheck = 200 * time.Millisecond

// ref names an object; key is "namespace/name".
type ref struct {
	resource schema.GroupVersionResource
	key      string
}

type kubelet struct {
	Workloads
	cluster *Cluster
	stores  map[schema.GroupVersionResource]cache.Store
	queue   workqueue.TypedDelayingInterface[ref]
	ranJobs sync.Map // Set of types.UID.
	rolled  sync.Map // A Deployment's types.UID to its replicaSet.

	mu sync.Mutex
	// waiting maps an absent object to the workloads whose pods need it.
	waiting map[ref]map[ref]bool
}

// RunWorkloads stands in for the kubelet and the workload controllers. It
// writes the status that a real cluster would reach, but only once the pods
// could start, so that a mistake in ordering hangs here as it would there.
func (c *Cluster) RunWorkloads(ctx context.Context, options Workloads) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	k := &kubelet{
		Workloads: options,
		cluster:   c,
		stores:    map[schema.GroupVersionResource]cache.Store{},
		queue:     workqueue.NewTypedDelayingQueue[ref](),
		waiting:   map[ref]map[ref]bool{},
	}
	context.AfterFunc(ctx, k.queue.ShutDown)

	informers := map[schema.GroupVersionResource]cache.SharedInformer{
		services: c.watchObjects(services, "spec.type=LoadBalancer"),
	}
	for _, resource := range []schema.GroupVersionResource{deployments, statefulSets, daemonSets, jobs, claims} {
		informers[resource] = c.watchObjects(resource, "")
	}
	for _, resource := range []schema.GroupVersionResource{secrets, configMaps, accounts} {
		informers[resource] = c.watchNames(resource)
	}
	var running sync.WaitGroup
	for resource, informer := range informers {
		k.stores[resource] = informer.GetStore()
		// This fails only on an informer that has stopped.
		_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { k.changed(resource, object) },
			UpdateFunc: func(_, object any) { k.changed(resource, object) },
		})
		running.Go(func() { informer.RunWithContext(ctx) })
	}
	for range 4 {
		running.Go(func() { k.work(ctx) })
	}

	stop = func() {
		cancel()
		running.Wait()
	}
	c.onStop(stop)
	return stop
}

func (k *kubelet) changed(resource schema.GroupVersionResource, object any) {
	key, err := cache.MetaNamespaceKeyFunc(object)
	if err != nil {
		return
	}
	self := ref{resource, key}
	if _, hasStatus := object.(*unstructured.Unstructured); hasStatus {
		k.queue.Add(self)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for waiter := range k.waiting[self] {
		k.queue.Add(waiter)
	}
	delete(k.waiting, self)
}

func (k *kubelet) work(ctx context.Context) {
	for {
		item, shutdown := k.queue.Get()
		if shutdown {
			return
		}
		// After a conflict the watch brings the newer object.
		if err := k.reconcile(ctx, item); err != nil && ctx.Err() == nil && !apierrors.IsConflict(err) {
			k.log(item, err)
			k.queue.AddAfter(item, time.Second)
		}
		k.queue.Done(item)
	}
}

func (k *kubelet) reconcile(ctx context.Context, item ref) error {
	cached, exists, err := k.stores[item.resource].GetByKey(item.key)
	if err != nil || !exists {
		return err
	}
	object := cached.(*unstructured.Unstructured)
	if object.GetDeletionTimestamp() != nil || item.resource == jobs && !jobPending(object) {
		return nil
	}
	needs, err := podNeeds(object)
	if err != nil {
		return err
	}
	ready := k.present(item, needs)
	if k.Hold != nil && k.Hold(object) {
		ready = false
		k.queue.AddAfter(item, recheck)
	}

	var status fields
	switch item.resource {
	case deployments:
		if err := k.roll(ctx, object, ready); err != nil {
			return err
		}
		status = deploymentStatus(object, ready)
	case statefulSets:
		status = statefulSetStatus(object, ready)
	case daemonSets:
		status = daemonSetStatus(object, ready)
	case jobs:
		if ready && k.OnJob != nil {
			if _, ran := k.ranJobs.LoadOrStore(object.GetUID(), true); !ran {
				k.OnJob(object)
			}
		}
		status = jobStatus(object, ready)
	case claims:
		status = claimStatus(object, ready)
	case services:
		status = loadBalancerStatus(ready)
	}
	return k.setStatus(ctx, item.resource, object, status)
}

// present reports whether everything in needs exists. If not, waiter is queued when the first absent one appears.
func (k *kubelet) present(waiter ref, needs []ref) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, need := range needs {
		if _, exists, _ := k.stores[need.resource].GetByKey(need.key); !exists {
			if k.waiting[need] == nil {
				k.waiting[need] = map[ref]bool{}
			}
			k.waiting[need][waiter] = true
			return false
		}
	}
	return true
}

// setStatus writes the given fields, unless the object has them already or has changed since it was read.
func (k *kubelet) setStatus(ctx context.Context, resource schema.GroupVersionResource, object *unstructured.Unstructured, status fields) error {
	if len(status) == 0 || covers(object.Object["status"], status) {
		return nil
	}
	patch, err := json.Marshal(fields{"metadata": fields{"resourceVersion": object.GetResourceVersion()}, "status": status})
	if err != nil {
		return err
	}
	_, err = k.cluster.Client.Resource(resource).Namespace(object.GetNamespace()).
		Patch(ctx, object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager}, "status")
	return err
}

// covers reports whether have holds all of want. The server leaves out counts of zero.
func covers(have, want any) bool {
	switch want := want.(type) {
	case fields:
		have, _ := have.(fields)
		for name, value := range want {
			if !covers(have[name], value) {
				return false
			}
		}
		return true
	case []any:
		have, _ := have.([]any)
		if len(have) != len(want) {
			return false
		}
		for i := range want {
			if !covers(have[i], want[i]) {
				return false
			}
		}
		return true
	default:
		return have == want || have == nil && want == int64(0)
	}
}

func (k *kubelet) log(item ref, problem error) {
	if log, err := os.OpenFile(k.cluster.path("workloads.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintf(log, "%s %s: %v\n", item.resource.Resource, item.key, problem)
		log.Close()
	}
}
