package kube

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

const (
	recheck = 200 * time.Millisecond
	// standInWorkers exceeds the controllers' workers, so that pods do not queue here.
	standInWorkers = 32
)

// ref names an object.
type ref struct {
	resource schema.GroupVersionResource
	cache.ObjectName
}

// standIn hands each changed pod, claim and load balancer to the code that plays its part.
type standIn struct {
	Workloads
	cluster   *Cluster
	informers map[schema.GroupVersionResource]cache.SharedInformer
	queue     workqueue.TypedDelayingInterface[ref]
	ranJobs   sync.Map // Set of the pods' types.UID.

	mu sync.Mutex
	// waiting maps an absent object to the pods that need it.
	waiting map[ref]map[ref]bool
}

func newStandIn(c *Cluster, options Workloads) *standIn {
	return &standIn{
		Workloads: options,
		cluster:   c,
		informers: map[schema.GroupVersionResource]cache.SharedInformer{
			pods:       c.watchCore(pods, &corev1.Pod{}, fields.Everything()),
			claims:     c.watchCore(claims, &corev1.PersistentVolumeClaim{}, fields.Everything()),
			services:   c.watchCore(services, &corev1.Service{}, fields.OneTermEqualSelector("spec.type", "LoadBalancer")),
			secrets:    c.watchNames(secrets),
			configMaps: c.watchNames(configMaps),
		},
		queue:   workqueue.NewTypedDelayingQueue[ref](),
		waiting: map[ref]map[ref]bool{},
	}
}

// run returns once ctx has ended and its work has stopped.
func (s *standIn) run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	context.AfterFunc(ctx, s.queue.ShutDown)

	for resource, informer := range s.informers {
		// This fails only on an informer that has stopped.
		_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { s.changed(resource, object) },
			UpdateFunc: func(_, object any) { s.changed(resource, object) },
		})
		running.Go(func() { informer.RunWithContext(ctx) })
	}
	for ctx.Err() == nil {
		err := s.cluster.registerNode(ctx)
		if err == nil {
			break
		}
		s.cluster.logf("register the node: %v", err)
		time.Sleep(recheck)
	}
	// A cache that is still filling would report objects as absent.
	for _, informer := range s.informers {
		cache.WaitForCacheSync(ctx.Done(), informer.HasSynced)
	}
	for range standInWorkers {
		running.Go(func() { s.work(ctx) })
	}
}

func (s *standIn) changed(resource schema.GroupVersionResource, object any) {
	name, err := cache.ObjectToName(object)
	if err != nil {
		return
	}
	self := ref{resource, name}
	s.queue.Add(self)

	s.mu.Lock()
	defer s.mu.Unlock()
	for waiter := range s.waiting[self] {
		s.queue.Add(waiter)
	}
	delete(s.waiting, self)
}

func (s *standIn) work(ctx context.Context) {
	for {
		item, shutdown := s.queue.Get()
		if shutdown || ctx.Err() != nil {
			return
		}
		err := s.reconcile(ctx, item)
		// The watch brings the newer object.
		outdated := apierrors.IsConflict(err) || apierrors.IsNotFound(err)
		if err != nil && !outdated && ctx.Err() == nil {
			s.cluster.logf("%s %s: %v", item.resource.Resource, item.ObjectName, err)
			s.queue.AddAfter(item, recheck)
		}
		s.queue.Done(item)
	}
}

func (s *standIn) reconcile(ctx context.Context, item ref) error {
	switch object := s.cached(item).(type) {
	case *corev1.Pod:
		return s.syncPod(ctx, item, object)
	case *corev1.PersistentVolumeClaim:
		return s.cluster.bindClaim(ctx, object)
	case *corev1.Service:
		return s.cluster.addressLoadBalancer(ctx, object)
	}
	return nil
}

// cached returns nil for an absent object.
func (s *standIn) cached(item ref) any {
	object, _, _ := s.informers[item.resource].GetStore().GetByKey(item.String())
	return object
}

// absent returns the needs that are not met, and has pod queued when one of them is.
func (s *standIn) absent(pod ref, needs []need) (unmet []need) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, need := range needs {
		wanted := ref{need.resource, cache.NewObjectName(pod.Namespace, need.name)}
		if s.cached(wanted) != nil {
			continue
		}
		if s.waiting[wanted] == nil {
			s.waiting[wanted] = map[ref]bool{}
		}
		s.waiting[wanted][pod] = true
		unmet = append(unmet, need)
	}
	return unmet
}
