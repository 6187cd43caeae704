// Package manifestset applies any YAML that kubectl applies, in the right order and with nothing lost.
//
// An object's Terraform address comes from its cluster, group, kind, namespace and name alone, so files
// and sets can be rearranged freely.
package manifestset

import (
	"cmp"
	"maps"
	"math/bits"
	"regexp"
	"slices"

	"github.com/aws/constructs-go/constructs/v10"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/kube"
)

// Set is a set of objects.
type Set struct{ cdk.Construct }

// New adds a set. What only the whole stack can show, such as an object in two sets or a dependency cycle,
// is reported when the stack is synthesized.
func New(scope constructs.Construct, id string, config Config) (*Set, error) {
	spec := cdk.Spec{Kind: "manifestset", Config: &config, Cluster: config.Cluster, DependsOn: config.DependsOn, Overrides: config.Overrides}
	c, err := cdk.Build(scope, id, spec, func(b *cdk.Builder) {
		vars := declare(b, config.Vars)
		found := manifests(b, readSources(b, config), vars)
		found = prepare(b, config, found)
		options, timeout := engineOptions(b, config), b.Duration("timeout", config.Timeout)
		for _, m := range found {
			b.Objects = append(b.Objects, &engine.Object{Object: m.Object, Options: options, AwaitRollout: cdk.OnByDefault(config.Wait), Timeout: timeout})
		}
		if len(found) == 0 && b.Problems == nil {
			b.Problems.Field("sources", "hold no objects; an empty set would plan to delete everything")
		}
		applyRules(b, config)
		takeOver(b, config.TakeOver)
	})
	if err != nil {
		return nil, err
	}
	return &Set{c}, nil
}

func engineOptions(b *cdk.Builder, config Config) *engine.Options {
	problem.OneOf(&b.Problems, "engine", config.Engine, Native, Kubectl, Helm, Kubernetes)
	b.Problems.Add("namespace", kube.CheckNamespace(config.Namespace))
	b.Problems.Add("bundle", kube.CheckNamespace(config.Bundle))
	options := &engine.Options{
		Engine: engineOf(b, config), Namespace: config.Namespace, Scopes: map[kube.GroupKind]kube.Scope{},
		Teardown: config.Teardown,
		Bundle:   cmp.Or(config.Bundle, kube.Slug(b.TreePath, '-')), MinParts: config.Parts, HandOver: config.HandOver,
	}
	for _, kind := range slices.Sorted(maps.Keys(config.Scopes)) {
		problem.OneOf(&b.Problems, "scopes."+kind, config.Scopes[kind], Namespaced, ClusterScoped)
		options.Scopes[kube.ParseGroupKind(kind)] = kube.Scope(config.Scopes[kind])
	}
	for _, phase := range slices.Sorted(maps.Keys(config.Parts)) {
		problem.OneOf(&b.Problems, "parts", phase, engine.Phases...)
		if count := config.Parts[phase]; count < 1 || count > engine.MaxParts || bits.OnesCount(uint(count)) != 1 {
			b.Problems.Field("parts."+phase, "%d is not a power of two up to %d", count, engine.MaxParts)
		}
	}
	if config.Engine != Helm && (config.Bundle != "" || config.Parts != nil || config.HandOver) {
		b.Problems.Field("engine", "must be helm for bundle, parts or handOver")
	}
	return options
}

func engineOf(b *cdk.Builder, config Config) engine.Name {
	return cmp.Or(engine.Name(config.Engine), b.Cluster.Engine)
}

var wholeResource = regexp.MustCompile(`^(module\.[\w-]+\.)*[a-z0-9]+_\w+\.[\w-]+$|^module\.[\w-]+(\.module\.[\w-]+)*$`)

// takeOver forgets the old addresses and lets the new ones adopt. Moving them would need a map from each
// index to its object, and one slip in that would replace an object.
func takeOver(b *cdk.Builder, addresses []string) {
	for _, address := range addresses {
		if !wholeResource.MatchString(address) {
			b.Problems.Field("takeOver", "%q is not a resource or a module; write it with no index, such as kubectl_manifest.docs", address)
		}
	}
	b.TakesOver, b.Forgets = addresses, slices.Clone(addresses)
}
