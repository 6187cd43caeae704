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

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/manifest"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Set is a set of objects.
type Set struct {
	kit.Construct
	constructs.IConstruct
}

// New adds a set. What only the whole stack can show, such as an object in two sets or a dependency cycle,
// is reported when the stack is synthesized.
func New(scope constructs.Construct, id string, config Config) (*Set, error) {
	spec := kit.Spec{
		Kind: "manifestset", Config: &config,
		Cluster: config.Cluster, DependsOn: config.DependsOn, Overrides: config.Overrides,
	}
	set := &Set{}
	if err := kit.Build(set, scope, id, spec, func(b *kit.Builder) { addObjects(b, id, config) }); err != nil {
		return nil, err
	}
	return set, nil
}

func addObjects(b *kit.Builder, id string, config Config) {
	changes := changesOf(config)
	found := prepare(b, config, changes, read(b, id, config, changes))
	options := engineOptions(b, config)
	timeout := b.Duration("timeout", config.Timeout)
	waits := kit.OnByDefault(config.Wait)
	objects := make([]apply.Object, len(found))
	for i, m := range found {
		objects[i] = apply.Object{
			Object: m.Object, Options: options, SkipRollout: !waits, Timeout: timeout,
			Locate: m.Locate, Hook: m.Hook, Supplied: m.Supplied, RestartOnChange: config.RestartOnChange,
		}
	}
	if len(found) == 0 && b.Problems == nil {
		b.Problems.Field("sources", "hold no objects; an empty set would plan to delete everything")
	}
	applyRules(b, config, objects)
	finishCharts(b, found, objects)
	addChartNamespaces(b, config, options)
	for _, object := range objects {
		b.AddObject(object)
	}
	takeOver(b, config.TakeOver)
}

func read(b *kit.Builder, id string, config Config, changes *manifest.Changes) []*manifest.Object {
	input := manifest.Input{Exclude: config.Exclude, Vars: declare(b, config.Vars), Changes: changes}
	hasFiles := false
	for _, source := range config.Sources {
		input.Sources = append(input.Sources, manifest.Source{
			Path: source.Path, URL: source.URL, Inline: source.Inline, FS: source.FS, Objects: source.Objects,
			Chart: source.Chart.source(id, config.Namespace),
		})
		hasFiles = hasFiles || source.Path != "" || source.FS != nil
	}
	if len(config.Sources) == 0 {
		b.Problems.Field("sources", "is required; an empty set would plan to delete everything")
	} else if len(config.Exclude) > 0 && !hasFiles {
		b.Problems.Field("exclude", "leaves out files, and no source is a path; to leave out objects, use filter")
	}
	found := manifest.Read(b, input)
	for _, m := range found {
		placeInChartNamespace(m, config.Namespace)
	}
	return found
}

func engineOptions(b *kit.Builder, config Config) *apply.Options {
	problem.OneOf(&b.Problems, "engine", config.Engine, Native, Kubectl, Helm, Kubernetes)
	b.Problems.Add("namespace", kube.CheckNamespace(config.Namespace))
	b.Problems.Add("bundle", kube.CheckNamespace(config.Bundle))
	options := &apply.Options{
		Engine: engineOf(b, config), Namespace: config.Namespace, Scopes: scopes(b, config), Teardown: config.Teardown,
		AllowUnknownFields: config.AllowUnknownFields,
		Bundle:             cmp.Or(config.Bundle, kube.Slug(b.TreePath, '-')), MinParts: config.Parts, HandOver: config.HandOver,
	}
	for _, phase := range slices.Sorted(maps.Keys(config.Parts)) {
		problem.OneOf(&b.Problems, "parts", phase, apply.Phases()...)
		if count := config.Parts[phase]; count < 1 || count > apply.MaxParts || bits.OnesCount(uint(count)) != 1 {
			b.Problems.Field("parts."+phase, "%d is not a power of two up to %d", count, apply.MaxParts)
		}
	}
	if config.RestartOnChange && options.Engine != apply.Native {
		b.Problems.Field("restartOnChange", "needs engine native")
	}
	if config.Engine != Helm && (config.Bundle != "" || config.Parts != nil || config.HandOver) {
		b.Problems.Field("engine", "must be helm for bundle, parts or handOver")
	}
	return options
}

func scopes(b *kit.Builder, config Config) map[kube.GroupKind]kube.Scope {
	byKind := map[kube.GroupKind]kube.Scope{}
	for _, name := range slices.Sorted(maps.Keys(config.Scopes)) {
		problem.OneOf(&b.Problems, "scopes."+name, config.Scopes[name], Namespaced, ClusterScoped)
		kind := kube.ParseGroupKind(name)
		byKind[kind] = kube.Scope(config.Scopes[name])
		if kind.Builtin() && kind.BuiltinScope() != byKind[kind] {
			b.Problems.Field("scopes."+name, "is a built-in kind, whose scope is %s; leave it out", kind.BuiltinScope())
		}
	}
	return byKind
}

func engineOf(b *kit.Builder, config Config) apply.Engine {
	return cmp.Or(apply.Engine(config.Engine), b.Cluster.Engine)
}

var wholeResource = regexp.MustCompile(`^(module\.[\w-]+\.)*[a-z0-9]+_\w+\.[\w-]+$|^module\.[\w-]+(\.module\.[\w-]+)*$`)

// takeOver forgets the old addresses and lets the new ones adopt. Moving them would need a map from each
// index to its object, and one slip in that would replace an object.
func takeOver(b *kit.Builder, addresses []string) {
	for _, address := range addresses {
		if !wholeResource.MatchString(address) {
			b.Problems.Field("takeOver",
				"%q is not a resource or a module; write it with no index, such as kubectl_manifest.docs", address)
		}
	}
	b.TakeOver(addresses...)
}
