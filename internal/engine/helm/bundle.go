// Package helm is engine helm: a few Helm releases, called a bundle, for each set of objects.
package helm

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/engine/registry"
)

// Engine implements engine.Engine.
type Engine struct{ *registry.Shared }

func (e Engine) Place(objects []*engine.Object) map[*engine.Object]engine.Placed {
	var bundled []*engine.Object
	placed := e.PlaceEach(objects, func(o *engine.Object) engine.Placed {
		bundled = append(bundled, o)
		return engine.Placed{}
	})
	bundles, inventory := byBundleAndPhase(bundled), newInventory()
	var all []*tf.Resource
	for _, name := range slices.Sorted(maps.Keys(bundles)) {
		// The order of the phases after config is left to the edges between objects.
		var earlier []*tf.Resource
		for _, phase := range apply.Phases() {
			var releases []*tf.Resource
			g, parts := e.divide(group{bundle: name, phase: phase}, bundles[name][phase], inventory)
			for i, part := range parts {
				if part == nil {
					continue
				}
				release := e.release(g, i, part, earlier)
				releases = append(releases, release)
				for _, it := range part {
					placed[it.Object] = engine.Placed{Resource: release, Phase: phase}
				}
			}
			all = append(all, releases...)
			if releases != nil && (phase == apply.BasePhase || phase == apply.ConfigPhase) {
				earlier = releases
			}
		}
	}
	if all != nil || e.Keep[apply.KeepBundles] {
		e.guard(inventory, all)
	}
	return placed
}

func byBundleAndPhase(objects []*engine.Object) map[string]map[string][]registry.Item {
	bundles := map[string]map[string][]registry.Item{}
	encode := func(o **engine.Object) registry.Item { return registry.NewItem(*o, (*o).Options.HandOver) }
	for _, it := range iter.Map(objects, encode) {
		name, phase := it.Options.Bundle, phaseOf(it.GroupKind)
		if bundles[name] == nil {
			bundles[name] = map[string][]registry.Item{}
		}
		bundles[name][phase] = append(bundles[name][phase], it)
	}
	return bundles
}

// Helm stores a release gzipped and in base64, in a Secret of at most 1 MiB. That leaves 768 KiB.
const (
	partBytes       = 660 << 10
	loneObjectBytes = 750 << 10
)

func fits(items []registry.Item) bool {
	limit, size := partBytes, 0
	if len(items) == 1 {
		limit = loneObjectBytes
	}
	for _, it := range items {
		size += len(it.JSON)
	}
	if size <= limit {
		return true
	}
	var compressed bytes.Buffer
	writer, _ := flate.NewWriter(&compressed, flate.BestSpeed) // fails only on a bad level
	for _, it := range items {
		_, _ = writer.Write([]byte(it.JSON)) // it writes to memory
		if compressed.Len() > limit {
			return false
		}
	}
	_ = writer.Close()
	return compressed.Len() <= limit
}

// Helm's wait reads only 2.5 workloads a second for each release, whatever the provider's limits say. Eight
// releases still all fit in Terraform's ten slots, so none can block another.
const manyRollouts, partsForManyRollouts = 50, 8

func leastParts(phase string, items []registry.Item) int {
	count, rollouts := 1, 0
	for _, it := range items {
		count = max(count, it.Options.MinParts[phase])
		if it.AwaitsRollout() {
			rollouts++
		}
	}
	if rollouts > manyRollouts {
		return max(count, partsForManyRollouts)
	}
	return count
}

// split doubles the number of parts until each fits a release.
func (e Engine) split(items []registry.Item, count int) [][]registry.Item {
	for ; ; count *= 2 {
		parts := make([][]registry.Item, count)
		for _, it := range items {
			digest := it.Digest(e.Name)
			part := binary.BigEndian.Uint32(digest[:]) % uint32(count)
			parts[part] = append(parts[part], it)
		}
		tooLarge := slices.Index(iter.Map(parts, func(part *[]registry.Item) bool { return fits(*part) }), false)
		if tooLarge < 0 {
			return parts
		}
		if part := parts[tooLarge]; len(part) == 1 || count >= apply.MaxParts {
			largest := slices.MaxFunc(part, func(a, b registry.Item) int { return len(a.JSON) - len(b.JSON) })
			e.Out.Refuse(largest.Object, "is too large for a Helm release; use engine: kubectl or native")
			return parts
		}
	}
}

var bundleKind = kube.GroupKind{Group: "fluxstack", Kind: "Bundle"}

// group is one phase of one bundle, split into a number of parts.
type group struct {
	bundle, phase string
	count         int
}

func (g group) String() string { return fmt.Sprintf("%s (%s: %d)", g.bundle, g.phase, g.count) }

func (g group) partName(part int) string {
	if g.count == 1 {
		return g.bundle + "-" + g.phase
	}
	return fmt.Sprintf("%s-%s-%dof%d", g.bundle, g.phase, part+1, g.count)
}

func (e Engine) partLabel(g group, part int) string {
	return bundleKind.Named("", g.partName(part)).Label(e.Name)
}

// divide splits a phase into parts, and notes them in the inventory.
func (e Engine) divide(g group, items []registry.Item, inventory *inventory) (group, [][]registry.Item) {
	if items == nil {
		return g, nil
	}
	slices.SortFunc(items, applyOrder)
	parts := e.split(items, leastParts(g.phase, items))
	// When a phase outgrows its parts, the new releases adopt its objects, and the old ones are let go.
	for former := (group{g.bundle, g.phase, 1}); former.count < len(parts); former.count *= 2 {
		inventory.Outgrown = append(inventory.Outgrown, former.String())
		for part := range former.count {
			e.Out.Forgets = append(e.Out.Forgets, (&tf.HelmRelease{}).Type()+"."+e.partLabel(former, part))
		}
	}
	g.count = len(parts)
	inventory.add(g, items)
	return g, parts
}

func (e Engine) release(g group, index int, part []registry.Item, earlier []*tf.Resource) *tf.Resource {
	label, name := e.partLabel(g, index), apply.ReleaseName(e.Stack, g.partName(index))
	block := e.Chart(label, withSpacers(name, part))
	block.Name, block.RetryFailed = name, true
	// A renamed stack would otherwise uninstall everything.
	block.Lifecycle = &tf.Lifecycle{IgnoreChanges: []string{"name", "namespace"}}
	for _, it := range part {
		block.WaitForJobs = block.WaitForJobs || it.Awaited && it.GroupKind == kube.Job
		// For custom resources, the wait is for their finalizers when the release is removed.
		block.Wait = block.Wait || block.WaitForJobs || it.AwaitsRollout() || it.GroupKind == kube.Definition || !it.Builtin()
	}
	unawaited := slices.IndexFunc(part, func(it registry.Item) bool { return it.RollsOut() && it.SkipRollout })
	if unawaited >= 0 && block.Wait {
		e.Out.Refuse(part[unawaited].Object,
			"Helm waits for all of a bundle's workloads or for none; use engine: kubectl or native, or another set")
	}
	return e.AddRelease(label, block, slices.Clone(earlier)...)
}
