package plan

import (
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// Object is an object as the stack applies it: with its namespace settled, and as policies have left it.
type Object struct {
	kube.Object
	Cluster string
	// Address is that of the resource that applies it.
	Address string
}

// Objects lists the stack's objects, in an order in which Terraform could apply them.
func (a *Assembly) Objects() (objects []Object) {
	for _, step := range a.Steps {
		for _, o := range step.Objects {
			objects = append(objects, Object{Object: o.Object.Object, Cluster: step.cluster.Name, Address: step.Address()})
		}
	}
	return objects
}

// Owners returns, by address, the units on whose behalf the stack has each resource. What serves a whole cluster
// belongs to the cluster's unit.
func (a *Assembly) Owners() map[string][]*Unit {
	owners := map[string][]*Unit{}
	add := func(r *tf.Resource, units ...*Unit) {
		for _, u := range units {
			if !slices.Contains(owners[r.Address()], u) {
				owners[r.Address()] = append(owners[r.Address()], u)
			}
		}
	}
	for _, step := range a.Steps {
		if step.Resource != nil {
			add(step.Resource, step.Units...)
		}
		if step.guards != nil {
			add(step.guards.Before, step.Units...)
			add(step.guards.After, step.Units...)
		}
	}
	for _, step := range a.Steps {
		if step.cluster != nil && step.Resource != nil && owners[step.Address()] == nil {
			add(step.Resource, step.cluster.Unit)
		}
	}
	for r, u := range a.unordered {
		add(r, u)
	}
	return owners
}
