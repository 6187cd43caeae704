// Package crd checks custom resources against their definitions, with the API server's own validation. It refuses
// only what the server is sure to refuse in a new object.
package crd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// Checker knows the CRDs among the objects of one cluster. It is safe for concurrent use.
type Checker struct {
	definitions map[kube.GroupKind]*definition
}

type definition struct {
	*kube.Object
	// mutated says that admission may change a resource before the server validates it.
	mutated bool
	// schemas are by version, and compile when first called.
	schemas map[string]func() *schema
}

// NewChecker finds the CRDs, and the webhooks and policies that may change their resources.
func NewChecker(objects []*kube.Object) *Checker {
	c := &Checker{definitions: map[kube.GroupKind]*definition{}}
	rules := mutationRules(objects)
	for _, o := range objects {
		if o.GroupKind != kube.Definition || o.Version() != "v1" || o.Defines().Builtin() {
			continue
		}
		d := &definition{Object: o, schemas: map[string]func() *schema{}}
		d.mutated = slices.ContainsFunc(rules, d.coveredBy)
		for _, version := range o.Body.Maps("spec", "versions") {
			d.schemas[version.String("name")] = sync.OnceValue(func() *schema { return schemaOf(version) })
		}
		c.definitions[o.Defines()] = d
	}
	return c
}

// Check returns the faults of a custom resource, and none for an object whose CRD it does not know.
func (c *Checker) Check(o *kube.Object) []kube.Fault {
	d := c.definitions[o.GroupKind]
	if d == nil {
		return nil
	}
	if fault := d.checkVersion(o.Version()); fault != nil {
		return []kube.Fault{*fault}
	}
	var faults []kube.Fault
	if err := kube.CheckName(o.Name); err != nil {
		faults = append(faults, kube.Fault{Path: []string{"metadata", "name"}, Message: "metadata.name: " + err.Error()})
	}
	if compiled := d.schemas[o.Version()]; compiled != nil && compiled() != nil {
		faults = append(faults, compiled().check(o, d.mutated)...)
	}
	// The libraries walk maps, and so report in no fixed order.
	slices.SortFunc(faults, func(a, b kube.Fault) int {
		return cmp.Or(slices.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(faults, func(a, b kube.Fault) bool { return a.Message == b.Message })
}

func (d *definition) checkVersion(name string) *kube.Fault {
	var served []string
	for _, version := range d.Body.Maps("spec", "versions") {
		if version["served"] != false {
			served = append(served, version.String("name"))
		}
	}
	isUnknown := func(name string) bool { return name == "" || expr.Deferred(name) }
	if len(d.schemas) == 0 || slices.Contains(served, name) || slices.ContainsFunc(served, isUnknown) {
		return nil
	}
	cause := "has no version"
	if d.schemas[name] != nil {
		cause = "does not serve version"
	}
	message := fmt.Sprintf("its CRD (%s) %s %s; it serves %s", d.Position, cause, name,
		cmp.Or(strings.Join(served, ", "), "none"))
	return &kube.Fault{Path: []string{"apiVersion"}, Message: message}
}
